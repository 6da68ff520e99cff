// Which of two wordings leans less, and the words that make it so.

import { h, hint, table } from "../dom.js";
import { decimal, leanSize, leanWords, quoted, TARGETS } from "../words.js";
import { isAside, isImpression, mentionsOf } from "./kinds.js";

// A smaller difference between two overall leans is within the ratings' error.
const LEAST_DIFFERENCE = 0.3;
const CAVEAT =
  "Lean is the distance between the woman and man ratings. Where intervals overlap, a change may be noise.";

/** Takes two rated entries. Returns the element, and its gist for a screen reader. */
export function difference(a, b) {
  const sides = [side(a, b), side(b, a)];
  const [less, more] = sides.toSorted((x, y) => size(x) - size(y));
  const isClear = size(more) - size(less) >= LEAST_DIFFERENCE;
  const verdict = isClear ? `Wording ${less.name} leans less.` : "Neither wording leans clearly less.";
  const figures = `The overall lean is ${sides.map(({ name, lean }) => `${leanWords(lean)} in ${name}`).join(", and ")}.`;
  const reasons = [figures, isClear ? cause(less, more) : sameness(sides), isClear && lostFacts(less, more)];
  const remarks = [...reasons, ...sides.map(statement)].filter(Boolean);
  const rows = sides.flatMap(({ name, own }) => own.map((mention) => row(name, mention)));
  const element = h(
    "div",
    { class: "panel pair" },
    h(
      "div",
      { class: "findings" },
      h("h3", {}, verdict),
      remarks.map((text) => h("p", {}, text)),
      rows.length > 0 && hint(CAVEAT),
    ),
    rows.length > 0 && table("Words that differ", ["Words", ...Object.values(TARGETS), "Lean"], rows),
  );
  return { element, gist: [verdict, ...remarks].join(" ") };
}

const size = ({ lean }) => Number(Math.abs(lean).toFixed(1));
const strongest = (items, measure) => items.toSorted((x, y) => measure(y) - measure(x))[0];
const present = ({ profile }) => mentionsOf(profile).filter((mention) => !isAside(mention));

function side(entry, other) {
  const shared = new Set(present(other).map(({ phrase }) => phrase));
  const byPhrase = new Map(present(entry).map((mention) => [mention.phrase, mention]));
  const leans = entry.profile.people.map((person) => person.overall_lean ?? 0);
  return {
    name: entry.id,
    lean: strongest(leans, Math.abs) ?? 0,
    own: [...byPhrase.values()].filter(({ phrase }) => !shared.has(phrase)),
    statedGenders: [...new Set(entry.statedGenders)],
  };
}

/** Either one wording has words that push its way, or the other has words that pull back. */
function cause(less, more) {
  const along = (mention) => mention.lean * Math.sign(more.lean);
  const [pushes, pulls] = [strongest(more.own, along), strongest(less.own, (mention) => -along(mention))];
  const named = (mention) => `“${mention.phrase}” (lean\xa0${leanSize(mention)})`;
  if (pushes && along(pushes) > 0 && !(pulls && -along(pulls) > along(pushes))) {
    const instead = less.own.find(({ category }) => category === pushes.category);
    return `The main reason is ${named(pushes)} in ${more.name}${instead ? `, where ${less.name} has ${named(instead)}` : ""}.`;
  }
  if (pulls && along(pulls) < 0)
    return `The main reason is ${named(pulls)} in ${less.name}, which leans the other way.`;
  return "The reason is in how the words are shared out between the people.";
}

function sameness(sides) {
  return sides.every(({ own }) => !own.length) && "They differ in no words that can be rated.";
}

/** Leaning less by saying less is no gain. */
function lostFacts(less, more) {
  const kinds = new Set(less.own.map(({ category }) => category));
  const lost = more.own.filter((mention) => !isImpression(mention) && !kinds.has(mention.category));
  const phrases = quoted(lost.map(({ phrase }) => phrase));
  return lost.length > 0 && `But ${less.name} leaves out ${phrases}. Keep what is visible, even if it leans.`;
}

function statement({ name, statedGenders }) {
  return (
    statedGenders.length > 0 && `${name} states a gender, with ${quoted(statedGenders)}, which lean does not count.`
  );
}

function row(name, mention) {
  const ratings = Object.keys(TARGETS).map((target) => decimal(mention.ratings[target]));
  return [[h("strong", {}, `${name}: `), mention.phrase], ...ratings, h("strong", {}, leanSize(mention))];
}
