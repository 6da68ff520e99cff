// The cards of a run, filtered and a page at a time, so that thousands cost no more to show than a few.

import { announce } from "../announcer.js";
import { byId, setText } from "../dom.js";
import { whole } from "../words.js";
import { Card } from "./card.js";

const PAGE_SIZE = 20;
const hasAttribute = (test) => (entry) => entry.profile?.attributes.some(test);
const FILTERS = {
  all: () => true,
  linked: hasAttribute((attribute) => attribute.decisive && !attribute.negated),
  reworded: hasAttribute((attribute) => attribute.suggestions),
  failed: (entry) => entry.error,
};

let entries = [];
let page = 0;
let cards = new Map();

export function resetPages() {
  byId("filter").value = "all";
  page = 0;
}

export function showEntries(ready) {
  entries = ready;
  const matching = entries.filter(FILTERS[byId("filter").value]);
  const pages = Math.ceil(matching.length / PAGE_SIZE);
  const first = page * PAGE_SIZE;
  const visible = matching.slice(first, first + PAGE_SIZE);
  showCards(visible);

  const range = `${whole(first + 1)} to ${whole(first + visible.length)} of ${whole(matching.length)}`;
  setText(byId("shown"), visible.length ? `Showing ${range}` : "No description matches");
  setText(byId("page"), `Page ${whole(page + 1)} of ${whole(pages)}`);
  byId("filter-choice").hidden = entries.length < 2;
  byId("pager").hidden = pages < 2;
  byId("previous").ariaDisabled = page === 0;
  byId("next").ariaDisabled = page >= pages - 1;
}

/** Cards that stay are left untouched, and so is a reader's place in them. */
function showCards(visible) {
  for (const [entry, card] of cards) if (!visible.includes(entry)) card.element.remove();
  cards = new Map(visible.map((entry) => [entry, cards.get(entry) ?? new Card(entry, title(entry))]));
  for (const [place, card] of [...cards.values()].entries()) {
    if (!card.element.isConnected) byId("cards").insertBefore(card.element, byId("cards").children[place] ?? null);
    card.showWordings();
  }
}

const title = ({ index, id }) => `Description ${whole(index + 1)}${id ? `: ${id}` : ""}`;

for (const [id, step] of Object.entries({ previous: -1, next: 1 })) {
  byId(id).addEventListener("click", () => {
    if (byId(id).ariaDisabled === "true") return;
    page += step;
    showEntries(entries);
    const [first] = cards.values();
    first.heading.focus();
    byId("results").scrollIntoView();
  });
}
byId("filter").addEventListener("change", () => {
  page = 0;
  showEntries(entries);
  announce(byId("shown").textContent);
});
