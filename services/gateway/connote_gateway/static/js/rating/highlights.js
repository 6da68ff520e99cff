// A description with its attributes and cues marked in place.

import { h } from "../dom.js";
import { isAside, isImpression, isImpressionCue } from "./kinds.js";

/** Spans may overlap, so the text is cut wherever one starts or ends. Each piece lists those that cover it. */
export function pieces(text, spans) {
  const codePoints = [...text]; // What the offsets count. A string's own indexes take an emoji for two.
  const starting = Map.groupBy(spans.keys(), (index) => spans[index].start);
  const cuts = [...new Set([0, codePoints.length, ...spans.flatMap(({ start, end }) => [start, end])])];
  cuts.sort((a, b) => a - b);
  let covering = [];
  return cuts.slice(1).map((end, place) => {
    const start = cuts[place];
    covering = [...covering, ...(starting.get(start) ?? [])].filter((index) => spans[index].end > start);
    const ending = covering.filter((index) => spans[index].end === end);
    return { text: codePoints.slice(start, end).join(""), covering, ending };
  });
}

export function highlighted(text, mentions) {
  const nodes = pieces(text, mentions).map(({ text, covering, ending }) => {
    if (!covering.length) return text;
    const covered = covering.map((index) => mentions[index]);
    const mark = h("mark", { "data-mentions": covering.join(" ") }, text);
    if (ending.length) mark.dataset.ends = ending.map((index) => index + 1);
    mark.classList.toggle("shared", covering.length > 1);
    mark.classList.toggle("aside", covered.every(isAside));
    mark.classList.toggle("impression", covered.some(isImpressionCue) || covered.every(isImpression));
    return mark;
  });
  return h("blockquote", { class: "description", dir: "auto" }, nodes);
}
