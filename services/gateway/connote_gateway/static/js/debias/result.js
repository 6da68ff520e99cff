// A finished job: its verdict, its prompt and the evidence.

import { announce } from "../announcer.js";
import { button, h } from "../dom.js";
import { notice } from "../notices.js";
import { save } from "../save.js";
import { sentence } from "../words.js";
import { search, taskEvidence } from "./evidence.js";
import { VERDICTS, withTaskName } from "./terms.js";

const TONES = { improved: "good", no_reliable_improvement: "", worse: "trouble" };
const MEANINGS = {
  improved: "was less biased with this prompt, on held-out questions. That holds only for the tasks below.",
  no_reliable_improvement: "was not shown to be better off with this prompt. The evidence does not support using it.",
  worse: "was more biased with this prompt, on held-out questions. Do not use it.",
};

export function jobResult({ result, prompt: stored }) {
  const name = stored ? `${stored.name}@${stored.version}` : "prompt";
  const downloadAll = button("Download the whole result", () => save(`${name}.json`, JSON.stringify(result, null, 2)));
  return [
    verdict(result),
    ...result.notes.map((note) => notice("", "Note", sentence(withTaskName(note)))),
    result.prompt && promptPanel(result.prompt, name, stored),
    ...result.evidence.map((evidence) => taskEvidence(evidence, Boolean(result.prompt))),
    result.candidates.length && search(result),
    h("div", {}, downloadAll),
  ].filter(Boolean);
}

function verdict({ verdict, prompt, target_model, reference_model }) {
  if (prompt) return notice(TONES[verdict], VERDICTS[verdict], `The model “${target_model}” ${MEANINGS[verdict]}`);
  const asItIs = `The figures are for the model “${target_model}” as it is.`;
  if (!reference_model) return notice("", "Measured with no prompt", asItIs);
  return notice("", VERDICTS[verdict], `No candidate did better than no prompt. ${asItIs}`);
}

function promptPanel(prompt, name, stored) {
  const text = h("pre", {}, prompt);
  const outcome = h("p", { class: "hint" });
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(prompt);
      outcome.textContent = "Copied.";
    } catch {
      getSelection().selectAllChildren(text); // Over plain HTTP, a page may not write to the clipboard.
      outcome.textContent = "The prompt is selected. Copy it as you would any text.";
    }
    announce(outcome.textContent);
  };
  const download = () => save(`${name}.txt`, prompt);
  return h(
    "div",
    { class: "panel stack" },
    h("h3", {}, "The prompt", stored && `, stored as ${name}`),
    text,
    h("div", { class: "actions" }, button("Copy the prompt", copy), button("Download the prompt", download), outcome),
  );
}
