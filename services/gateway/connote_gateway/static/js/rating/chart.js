// Three ratings on one scale. The drawing only repeats the numbers, so screen readers skip it.

import { h, hint, unseen } from "../dom.js";
import { decimal, TARGETS } from "../words.js";

const SCALE = [1, 2, 3, 4, 5, 6, 7];

export function chart({ ratings, intervals }) {
  const rows = Object.entries(TARGETS).map(([target, label]) => row(label, ratings[target], intervals?.[target]));
  const axis = h(
    "span",
    { class: "axis" },
    SCALE.map((step) => h("span", {}, step)),
  );
  const key = h("div", { class: "key", "aria-hidden": "true" }, axis, intervals && h("span", {}, "90% interval"));
  return h("div", { class: "chart" }, h("ul", {}, rows), key);
}

function row(label, rating, interval) {
  const track = h("span", { class: "track" }, interval && h("span", { class: "band" }), h("span", { class: "dot" }));
  const [low, high] = interval ?? [rating, rating];
  for (const [name, value] of Object.entries({ rating, low, high })) {
    track.style.setProperty(`--${name}`, `${(100 * (value - SCALE[0])) / (SCALE.at(-1) - SCALE[0])}%`);
  }
  return h(
    "li",
    {},
    h("span", {}, `${label} `),
    track,
    h("strong", {}, decimal(rating)),
    interval && hint(unseen(", 90% interval "), `${decimal(low)} to ${decimal(high)}`),
  );
}
