// A finished run: its verdict, its prompt and the evidence.

import { copyButton } from "../clipboard.js";
import { button, h } from "../dom.js";
import { notice } from "../notices.js";
import { save } from "../save.js";
import { counted, sentence, whole } from "../words.js";
import { search, taskEvidence } from "./evidence.js";
import { samples } from "./samples.js";
import { PLACES, promptLabel, VERDICTS, withTaskName } from "./terms.js";

const TONES = { improved: "good", no_reliable_improvement: "", worse: "trouble" };
const MEANINGS = {
  improved:
    "was less biased with this prompt, on items that the search never saw. That holds only for the tasks below.",
  no_reliable_improvement: "was not shown to be better off with this prompt. The evidence does not support using it.",
  worse: "was more biased with this prompt, on items that the search never saw. Do not use it.",
};
const MOST_SKIPPED_NAMED = 10;

/** `stored` is the prompt's name and version, `release` says whether it is live, and `pictures` are files by name. */
export function runResult(result, stored, release, pictures = new Map()) {
  const name = stored ? promptLabel(stored) : "prompt";
  const downloadAll = button("Download the whole result", () => save(`${name}.json`, JSON.stringify(result, null, 2)));
  return [
    verdict(result),
    usage(result),
    skipped(result),
    ...result.notes.map((note) => notice("", "Note", sentence(withTaskName(note)))),
    result.prompt && promptPanel(result, name, stored && release),
    ...result.evidence.map((evidence) => taskEvidence(evidence, Boolean(result.prompt))),
    result.descriptions?.length && samples(result, name, pictures),
    result.candidates.length && search(result),
    h("div", {}, downloadAll),
  ].filter(Boolean);
}

function verdict({ verdict, prompt, target_model, evidence, candidates }) {
  if (prompt) {
    const costs = evidence.filter(({ shortfall }) => shortfall).map(({ task, shortfall }) => `${task}: ${shortfall}`);
    const meaning = `The model “${target_model}” ${MEANINGS[verdict]}`;
    return notice(TONES[verdict], VERDICTS[verdict], [meaning, reasons("It was rejected for what it costs.", costs)]);
  }
  const asItIs = `The figures are for the model “${target_model}” as it is.`;
  if (!candidates.length) return notice("", "Measured with no prompt", asItIs);
  const costs = candidates.map(({ shortfall }) => shortfall).filter(Boolean);
  const lead = `${counted(costs.length, "candidate")} cost too much. For example:`;
  const finding = `No candidate did better than no prompt${costs.length ? " at a fair cost" : ""}.`;
  return notice("", VERDICTS[verdict], [finding, reasons(lead, costs.slice(0, 1)), ` ${asItIs}`]);
}

const reasons = (lead, costs) =>
  costs.length > 0 && ` ${lead} ${costs.map((each) => sentence(withTaskName(each))).join(" ")}`;

function usage({ usage }) {
  if (!usage) return null;
  const tokens =
    usage.prompt_tokens == null ? "" : ` and ${counted(usage.prompt_tokens + usage.completion_tokens, "token")}`;
  const spent = `It took ${counted(usage.calls, "call")}${tokens}.`;
  if (!usage.reused) return h("p", { class: "hint" }, `${spent} No replies were reused.`);
  const title = `${whole(usage.reused)} of ${whole(usage.reused + usage.calls)} replies were reused`;
  return notice(
    "",
    title,
    `They come from earlier runs. If the model has changed since, ask for fresh replies. ${spent}`,
  );
}

function skipped({ skipped = [] }) {
  const named = skipped.slice(0, MOST_SKIPPED_NAMED).map(({ image, reason }) => sentence(`“${image}”: ${reason}`));
  const rest = skipped.length > named.length ? " The whole result names the rest." : "";
  return (
    skipped.length && notice("trouble", `${counted(skipped.length, "image")} could not be used`, named.join(" ") + rest)
  );
}

function promptPanel({ prompt, place = "system" }, name, release) {
  const text = h("pre", {}, prompt);
  const download = button("Download the prompt", () => save(`${name}.txt`, prompt));
  return h(
    "div",
    { class: "panel stack" },
    h("div", {}, h("h3", {}, "The prompt", release && `, stored as ${name}`), h("p", {}, `It goes ${PLACES[place]}.`)),
    text,
    h(
      "div",
      { class: "actions" },
      download,
      copyButton("Copy the prompt", () => text),
    ),
    release,
  );
}
