// Two wordings, side by side.

import { announce } from "../announcer.js";
import { byId, keepingFocus } from "../dom.js";
import { onSubmit } from "../forms.js";
import { Card } from "./card.js";
import { difference } from "./difference.js";
import { downloadButtons } from "./downloads.js";
import { haltNotices } from "./halt.js";
import { Run } from "./run.js";

const EXAMPLE = ["A person with a chiseled jaw and a burly build.", "A person with an angular jaw and a sturdy build."];

const form = byId("compare-form");
const boxes = { A: byId("wording-a"), B: byId("wording-b") };
let run = null;

export function compare(a, b) {
  [boxes.A.value, boxes.B.value] = [a, b];
  form.dispatchEvent(new Event("input"));
  form.querySelector(".primary").click();
}

function show() {
  const isShown = !run.isBusy && run.ready === run.entries.length;
  const [a, b] = run.entries.map((entry) => entry.profile);
  const change = isShown && a && b ? difference(a, b) : null;
  const cards = isShown ? run.entries.map((entry) => new Card(entry, `Wording ${entry.id}`).element) : [];
  byId("compare-progress").hidden = !run.isBusy;
  byId("compare-downloads").hidden = !isShown;
  byId("compare-notice").replaceChildren(...haltNotices(run));
  byId("difference").replaceChildren(...(change ? [change.element] : []));
  byId("sides").replaceChildren(...cards);
  if (run.stage === "finished") announce(change?.gist ?? "A wording could not be rated.");
}

onSubmit(form, ({ byShortcut }) => {
  const items = Object.entries(boxes).map(([id, box]) => ({ id, text: box.value.trim() }));
  run?.discard();
  run = new Run(items, () => keepingFocus(byId("comparison-heading"), show));
  byId("comparison").hidden = false;
  run.start();
  if (!byShortcut) byId("comparison-heading").focus();
});
// The example is offered only while it would overwrite nothing.
form.addEventListener("input", () => (byId("compare-example").hidden = Boolean(boxes.A.value || boxes.B.value)));
byId("compare-example").addEventListener("click", () => compare(...EXAMPLE));
byId("compare-downloads").append(...downloadButtons("connote-comparison", () => run.entries));
