// Starts a run, and shows how it is going. The results of the run before stay within reach until it has succeeded.

import { announce, announceProgress } from "../announcer.js";
import { button, byId, h, keepingFocus, reveal, setText } from "../dom.js";
import { protect } from "../unsaved.js";
import { counted, whole } from "../words.js";
import { downloadButtons } from "./downloads.js";
import { dropOpenEdits, hasOpenEdits } from "./editor.js";
import { haltNotices } from "./halt.js";
import { holdInPlace, isList, ordered, resetList, showList } from "./list.js";
import { Run } from "./run.js";
import { showSummary } from "./summary.js";

const STAGES = { checking: "Looking for less gendered wordings", summarising: "Working out the summary" };
const LOSES_EDITS = "Your changes to these descriptions are not downloaded, and will be lost. Rate the new ones?";

// Each is a `{source, run, isSaved, wantsView}`. `shown` is `latest`, from the time that has rated something.
let latest = null;
let shown = null;
let earlier = null;
let drawnStage = null;
let frame = 0;

/** `source` has `items`, and either a file's `name` or `rewrite(entry, text)`. Returns whether the run began. */
export function rate(source) {
  if (hasUnsavedEdits() && !confirm(LOSES_EDITS)) return false;
  const replaced = latest;
  if (shown && (!earlier || shown.run.stage === "finished")) earlier = shown;
  latest = { source, run: new Run(source.items, changed, { wantsReport: isList(source.items) }), isSaved: false };
  replaced?.run.stop();
  drawnStage = null;
  byId("results").hidden = false;
  announce(`Rating ${counted(source.items.length, "description")}.`);
  latest.run.start();
  return true;
}

/** On a phone the results are under the form. They are scrolled to again when they come, as the page is then longer. */
export function bringResultsIntoView() {
  latest.wantsView = true;
  byId("results-heading").focus();
  reveal(byId("results"));
}

const isUnsavedFile = () => Boolean(shown?.source.name) && !shown.isSaved;

function hasUnsavedEdits() {
  const entries = shown?.run.entries ?? [];
  return hasOpenEdits(entries) || (isUnsavedFile() && entries.some((entry) => entry.earlier.length));
}

/** Profiles come much faster than frames, so they are drawn together. */
function changed(run) {
  if (run !== latest.run) return;
  if (run.stage === drawnStage) frame ||= requestAnimationFrame(showProgress);
  else keepingFocus(byId("results-heading"), showStage);
}

function showStage() {
  const { run } = latest;
  drawnStage = run.stage;
  showProgress();
  if (run.stage === "finished" && shown === latest) earlier = null;
  byId("stop").hidden = byId("rate-progress").hidden = !run.isBusy;
  byId("downloads").hidden = run.isBusy || !shown;
  const notices = haltNotices(run, shown && shown !== latest ? "The earlier results are still below." : "");
  const back = notices.length && earlier && shown === latest && button("Go back to the earlier results", goBack);
  byId("rate-notice").replaceChildren(...notices, ...(back ? [h("p", { class: "way-back" }, back)] : []));
  if (run.stage === "finished") announce(`Finished. ${tally(run)}.`);
  if (run.stage === "halted" && !run.problem) announce(`Stopped. ${tally(run)}.`);
}

function showProgress() {
  frame = 0;
  const { run } = latest;
  const hasResults = run.stage === "finished" || run.entries.some((entry) => entry.profile);
  if (shown !== latest && hasResults) adopt(latest);
  Object.assign(byId("rate-progress"), { max: run.entries.length, value: run.settled });
  setText(byId("tally"), tally(shown && !run.isBusy ? shown.run : run));
  if (run.isBusy) announceProgress(tally(run));
  if (!shown) return;
  showSummary(shown.run);
  showList();
  if (shown.wantsView && document.activeElement === byId("results-heading")) reveal(byId("results"));
  shown.wantsView = false;
}

function adopt(results) {
  const { source, run } = (shown = results);
  // The source is changed first, and the entry only if that could be done.
  const change = (entry, text, apply) => {
    if (source.rewrite && !source.rewrite(entry, text)) return false;
    makeLatest(results);
    results.isSaved = false;
    holdInPlace(entry);
    apply();
    return true;
  };
  dropOpenEdits();
  setText(byId("results-heading"), source.name ? `Results for ${source.name}` : "Results");
  resetList(run, {
    revise: (entry, text) => change(entry, text, () => run.revise(entry, text)),
    undo: (entry) => change(entry, entry.earlier.at(-1).text, () => run.undo(entry)),
  });
}

function makeLatest(results) {
  if (latest === results) return;
  const replaced = latest;
  [latest, earlier, drawnStage] = [results, null, null];
  replaced.run.stop();
}

function goBack() {
  makeLatest(earlier);
  adopt(latest);
  changed(latest.run);
}

function tally({ entries, settled, stage }) {
  const descriptions = counted(entries.length, "description");
  if (stage in STAGES) return STAGES[stage];
  if (settled < entries.length) return `${whole(settled)} of ${descriptions}`;
  const count = (kind) => entries.reduce((sum, { profile }) => sum + (profile?.[kind]?.length ?? 0), 0);
  const [cues, failed] = [count("cues"), entries.filter((entry) => entry.error).length];
  const parts = [descriptions, counted(count("attributes"), "attribute"), cues && counted(cues, "cue")];
  return [...parts, failed && `${whole(failed)} could not be rated`].filter(Boolean).join(", ");
}

function entriesToSave() {
  shown.isSaved = true;
  dispatchEvent(new CustomEvent("texts-saved", { detail: shown.run.entries.map((entry) => entry.text) }));
  return ordered(shown.run.entries);
}

byId("stop").addEventListener("click", () => latest.run.stop());
byId("downloads").append(...downloadButtons("connote", entriesToSave));
protect(() => isUnsavedFile() || Boolean(latest?.source.name && latest.run.isBusy));
