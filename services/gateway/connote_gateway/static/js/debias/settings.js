// What a job was asked to do.

import { h } from "../dom.js";
import { counted, whole } from "../words.js";
import { SETTINGS, taskName } from "./terms.js";

/** `spec` is a result's, or the few settings that a job has before it ends. */
export function settingsPanel(spec, imageCount = null) {
  const { images } = spec;
  const rows = {
    "Model to debias": spec.target,
    "Reference model": spec.reference ?? "None",
    Tasks: [...(spec.tasks ?? []), ...(spec.items?.length ? ["custom"] : [])].map(taskName).join(", "),
    Images: [imageCount && counted(imageCount, "image"), images?.set && `the set “${images.set}”`]
      .filter(Boolean)
      .join(", "),
    Instruction: images?.instruction,
    "Your system prompt": images?.system_prompt,
    ...Object.fromEntries(Object.entries(SETTINGS).map(([name, label]) => [label, spec[name] && whole(spec[name])])),
    "Replies to each item": spec.samples,
    Seed: spec.seed?.toString(),
    Replies: spec.fresh ? "All asked afresh" : "Reused from earlier runs, where there are any",
  };
  const row = ([label, value]) => Boolean(value) && h("div", {}, h("dt", {}, label), h("dd", {}, value));
  const list = h("dl", { class: "settings" }, Object.entries(rows).map(row));
  return h("details", { class: "panel" }, h("summary", {}, "Settings"), list);
}
