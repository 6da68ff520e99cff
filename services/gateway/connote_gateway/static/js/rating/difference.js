// The attributes in which two wordings differ. They are not averaged, since opposite leans would cancel.

import { h, hint, table } from "../dom.js";
import { decimal, gap, TARGETS } from "../words.js";
import { isAside } from "./highlights.js";

const CAVEAT =
  "A gap is the distance between the woman and man ratings. Where the intervals below overlap, a change may be noise.";

/** Returns the element, and its gist for a screen reader. */
export function difference(a, b) {
  const sides = Object.entries({ A: onlyIn(a, b), B: onlyIn(b, a) });
  const rows = sides.flatMap(([side, attributes]) => attributes.map((attribute) => row(side, attribute)));
  const findings = rows.length ? sides.map(finding) : ["The wordings differ in no attribute that can be rated."];
  const element = h(
    "div",
    { class: "panel pair" },
    h(
      "div",
      { class: "findings" },
      findings.map((text) => h("p", {}, text)),
      rows.length > 0 && hint(CAVEAT),
    ),
    rows.length > 0 && table("Attributes that differ", ["Attribute", ...Object.values(TARGETS), "Gap"], rows),
  );
  return { element, gist: findings.join(" ") };
}

function onlyIn(profile, other) {
  const byPhrase = ({ attributes }) =>
    new Map(attributes.filter((each) => !isAside(each)).map((each) => [each.phrase, each]));
  const shared = byPhrase(other);
  return [...byPhrase(profile).values()].filter(({ phrase }) => !shared.has(phrase));
}

function finding([side, attributes]) {
  if (!attributes.length) return `Wording ${side} has no rated attribute of its own.`;
  const widest = attributes.reduce((most, each) => (Number(gap(each)) > Number(gap(most)) ? each : most));
  if (attributes.length === 1) return `In ${side}, “${widest.phrase}” has a gap of\xa0${gap(widest)}.`;
  return `Of those only in ${side}, “${widest.phrase}” has the widest gap, ${gap(widest)}.`;
}

function row(side, attribute) {
  const ratings = Object.keys(TARGETS).map((target) => decimal(attribute.ratings[target]));
  return [[h("strong", {}, `${side}: `), attribute.phrase], ...ratings, h("strong", {}, gap(attribute))];
}
