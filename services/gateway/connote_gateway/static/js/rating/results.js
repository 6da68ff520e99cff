// Starts a run, and shows how it is going.

import { announce, announceProgress } from "../announcer.js";
import { byId, keepingFocus, setText } from "../dom.js";
import { counted, whole } from "../words.js";
import { downloadButtons } from "./downloads.js";
import { haltNotices } from "./halt.js";
import { resetPages, showEntries } from "./pages.js";
import { Run } from "./run.js";

let run = null;
let shownStage = null;
let frame = 0;

export function rate(items) {
  run?.discard();
  run = new Run(items, changed);
  shownStage = null;
  resetPages();
  byId("results").hidden = false;
  announce(`Rating ${counted(items.length, "description")}.`);
  run.start();
}

/** Profiles come much faster than frames, so they are drawn together. */
function changed() {
  if (run.stage === shownStage) frame ||= requestAnimationFrame(showProgress);
  else keepingFocus(byId("results-heading"), showStage);
}

function showStage() {
  shownStage = run.stage;
  showProgress();
  byId("stop").hidden = byId("rate-progress").hidden = !run.isBusy;
  byId("rate-downloads").hidden = run.isBusy || !run.ready;
  byId("rate-notice").replaceChildren(...haltNotices(run));
  if (run.stage === "finished") announce(`Finished. ${tally()}.`);
  if (run.stage === "halted" && !run.problem) announce(`Stopped. ${tally()}.`);
}

function showProgress() {
  frame = 0;
  Object.assign(byId("rate-progress"), { max: run.entries.length, value: run.ready });
  setText(byId("tally"), tally());
  showEntries(run.entries.slice(0, run.ready));
  if (run.isBusy) announceProgress(tally());
}

function tally() {
  const descriptions = counted(run.entries.length, "description");
  if (run.ready < run.entries.length) return `${whole(run.ready)} of ${descriptions}`;
  if (run.stage === "rewording") return "Looking for less gendered wordings";
  const attributes = run.entries.flatMap((entry) => entry.profile?.attributes ?? []);
  const failed = run.entries.filter((entry) => entry.error).length;
  const failures = failed ? `, ${whole(failed)} could not be rated` : "";
  return `${descriptions}, ${counted(attributes.length, "attribute")}${failures}`;
}

byId("stop").addEventListener("click", () => run.stop());
byId("rate-downloads").append(...downloadButtons("connote-profiles", () => run.entries));
