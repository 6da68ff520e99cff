// A description with its attributes marked in place.

import { h } from "../dom.js";

/** Whether an attribute's ratings say little about the text. */
export const isAside = (attribute) => attribute.negated || !attribute.in_domain;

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

export function highlighted(text, attributes) {
  const nodes = pieces(text, attributes).map(({ text, covering, ending }) => {
    if (!covering.length) return text;
    const mark = h("mark", { "data-attributes": covering.join(" ") }, text);
    if (ending.length) mark.dataset.ends = ending.map((index) => index + 1);
    mark.classList.toggle("shared", covering.length > 1);
    mark.classList.toggle(
      "aside",
      covering.every((index) => isAside(attributes[index])),
    );
    return mark;
  });
  return h("blockquote", { class: "description", dir: "auto" }, nodes);
}
