// Two wordings, side by side.

import { announce } from "../announcer.js";
import { byId, keepingFocus, reveal } from "../dom.js";
import { onSubmit } from "../forms.js";
import { protect } from "../unsaved.js";
import { Card } from "./card.js";
import { difference } from "./difference.js";
import { downloadButtons } from "./downloads.js";
import { haltNotices } from "./halt.js";
import { Run } from "./run.js";

const EXAMPLE = ["A person with a chiseled jaw and a burly build.", "A person with an angular jaw and a sturdy build."];

const form = byId("compare-form");
const boxes = { A: byId("wording-a"), B: byId("wording-b") };
let run = null;
let compared = null;
let saved = [];
let wantsView = false;

function show() {
  const isWhole = !run.isBusy && run.settled === run.entries.length;
  const isKept = !isWhole && compared;
  byId("compare-progress").hidden = !run.isBusy;
  byId("compare-notice").replaceChildren(...haltNotices(run, isKept ? "The earlier comparison is still below." : ""));
  if (!isWhole) return;
  compared = run.entries;
  const change = compared.every((entry) => entry.profile) ? difference(...compared) : null;
  byId("compare-downloads").hidden = false;
  byId("difference").replaceChildren(...(change ? [change.element] : []));
  byId("sides").replaceChildren(...compared.map((entry) => new Card(entry, `Wording ${entry.id}`).element));
  if (run.stage === "finished") announce(change?.gist ?? "A wording could not be rated.");
  if (wantsView) reveal(byId("comparison"));
}

const typed = () => Object.values(boxes).map((box) => box.value.trim());

function entriesToSave() {
  saved = compared.map((entry) => entry.text);
  return compared;
}

onSubmit(form, ({ byShortcut }) => {
  const items = Object.entries(boxes).map(([id, box]) => ({ id, text: box.value.trim() }));
  const replaced = run;
  run = new Run(items, (changed) => changed === run && keepingFocus(byId("comparison-heading"), show));
  replaced?.stop();
  wantsView = !byShortcut;
  byId("comparison").hidden = false;
  run.start();
  if (!byShortcut) byId("comparison-heading").focus();
});
// The example is offered only while it would overwrite nothing.
form.addEventListener("input", () => (byId("compare-example").hidden = typed().some(Boolean)));
byId("compare-example").addEventListener("click", () => {
  [boxes.A.value, boxes.B.value] = EXAMPLE;
  form.dispatchEvent(new Event("input"));
  form.querySelector(".primary").click();
});
byId("compare-downloads").append(...downloadButtons("connote-comparison", entriesToSave));
protect(() => typed().some((text) => text && !saved.includes(text) && !EXAMPLE.includes(text)));
