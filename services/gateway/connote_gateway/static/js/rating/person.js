// The heading over one person's attributes and cues.

import { h } from "../dom.js";
import { capitalised, leanWords, TARGETS } from "../words.js";

export const personName = ({ label }, index, people) => {
  const isShared = people.some((other, place) => place !== index && other.label === label);
  if (label) return isShared ? `${capitalised(label)} (person ${index + 1})` : capitalised(label);
  return people.length > 1 ? `Person ${index + 1}` : "The person";
};

export function personHeading(index, people) {
  const { subject, overall_lean } = people[index];
  const stated = subject in TARGETS && `The text says ${TARGETS[subject].toLowerCase()}. `;
  const lean =
    overall_lean == null
      ? "No overall lean."
      : ["Overall lean of the words: ", h("strong", {}, leanWords(overall_lean)), "."];
  return h(
    "div",
    { class: "person" },
    h("h4", { dir: "auto" }, personName(people[index], index, people)),
    h("p", {}, stated, lean),
  );
}
