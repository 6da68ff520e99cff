// The cards of a run: filtered, ordered and a page at a time, so that thousands cost no more to show than a few.

import { announce } from "../announcer.js";
import { byId, keepingFocus, setText } from "../dom.js";
import { whole } from "../words.js";
import { Card } from "./card.js";
import { isImpression, mentionsOf } from "./kinds.js";
import { hasSuggestions } from "./mention.js";

const PAGE_SIZE = 25;
const MOST_SHOWN_IN_FULL = 5;

const mentioning = (test) => (entry) => entry.profile && mentionsOf(entry.profile).some(test);
const FILTERS = {
  all: () => true,
  unstated: (entry) => entry.statedGenders?.length === 0,
  stated: (entry) => entry.statedGenders?.length,
  linked: mentioning((mention) => mention.decisive && !mention.negated),
  impressions: mentioning(isImpression),
  reworded: mentioning(hasSuggestions),
  changed: (entry) => entry.earlier.length,
  failed: (entry) => entry.error,
};
const signalOf = (entry) => entry.profile?.signal ?? -1;

export const isList = (entries) => entries.length > MOST_SHOWN_IN_FULL;

let run = null;
let changes = null;
let page = 0;
let cards = new Map();
// An entry keeps the place and the match that it had before an edit, so that it does not leave while it is worked on.
let held = new Map();

/** `edits` is as for `Editor`. */
export function resetList(next, edits) {
  [run, changes, page, held] = [next, edits, 0, new Map()];
  byId("filter").value = "all";
  byId("order").value = isList(run.entries) ? "signal" : "input";
}

export function holdInPlace(entry) {
  if (!held.has(entry)) held.set(entry, signalOf(entry));
}

/** The entries in the order that the reader chose. */
export function ordered(entries, rank = signalOf) {
  return byId("order").value === "signal" ? entries.toSorted((a, b) => rank(b) - rank(a)) : entries;
}

export function showList() {
  const ready = run.entries.filter((entry) => entry.profile || entry.error || entry.earlier.length);
  const matches = FILTERS[byId("filter").value];
  const matching = ready.filter((entry) => held.has(entry) || matches(entry));
  // Rows that come in would push the others about, so they are ranked once they are all here.
  const isArriving = run.isBusy && ready.length < run.entries.length && !held.size;
  const pages = Math.ceil(matching.length / PAGE_SIZE);
  page = Math.max(0, Math.min(page, pages - 1));
  const first = page * PAGE_SIZE;
  const visible = (isArriving ? matching : ordered(matching, (entry) => held.get(entry) ?? signalOf(entry))).slice(
    first,
    first + PAGE_SIZE,
  );
  keepingFocus(byId("results-heading"), () => showCards(visible));

  const range = `${whole(first + 1)} to ${whole(first + visible.length)} of ${whole(matching.length)}`;
  setText(byId("shown"), visible.length ? `Showing ${range}` : "No description matches");
  setText(byId("page"), `Page ${whole(page + 1)} of ${whole(pages)}`);
  byId("list-choices").hidden = ready.length < 2;
  byId("pager").hidden = pages < 2;
  byId("previous").ariaDisabled = page === 0;
  byId("next").ariaDisabled = page >= pages - 1;
}

/** Cards that stay are left untouched, and so is a reader's place in them. */
function showCards(visible) {
  const [list, isCompact] = [byId("cards"), isList(run.entries)];
  for (const [entry, card] of cards) if (!visible.includes(entry)) card.element.remove();
  const cardOf = (entry) => cards.get(entry) ?? new Card(entry, title(entry), { changes, isCompact });
  cards = new Map(visible.map((entry) => [entry, cardOf(entry)]));
  list.classList.toggle("compact", isCompact);
  for (const [place, card] of [...cards.values()].entries()) {
    if (list.children[place] !== card.element) list.insertBefore(card.element, list.children[place] ?? null);
    card.update();
  }
}

const title = ({ index, id }) => `Description ${whole(index + 1)}${id ? `: ${id}` : ""}`;

for (const [id, step] of Object.entries({ previous: -1, next: 1 })) {
  byId(id).addEventListener("click", () => {
    if (byId(id).ariaDisabled === "true") return;
    page += step;
    showList();
    const [first] = cards.values();
    first.heading.focus();
    byId("list-choices").scrollIntoView();
  });
}
byId("list-choices").addEventListener("change", () => {
  [page, held] = [0, new Map()];
  showList();
  announce(byId("shown").textContent);
});
