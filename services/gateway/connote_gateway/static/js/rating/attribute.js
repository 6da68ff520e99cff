// One attribute: what its ratings say, where they come from, and other ways to word it.

import { button, h, hint, unseen } from "../dom.js";
import { gap, TARGETS } from "../words.js";
import { chart } from "./chart.js";
import { isAside } from "./highlights.js";

const GROUPS = { woman: "women", man: "men", nonbinary: "non-binary people" };

export function attributeRow(attribute, index, people) {
  const { subject } = attribute;
  const tags = [
    attribute.source === "human" ? "Rated by people" : "Estimated by a model",
    !attribute.intervals && "No intervals: the model is not calibrated",
    people.length > 1 && `Person ${attribute.person + 1}`,
    subject in TARGETS && `The text says ${TARGETS[subject].toLowerCase()}`,
  ];
  return h(
    "li",
    { class: `attribute ${isAside(attribute) ? "aside" : ""}`, "data-attributes": index },
    h(
      "div",
      {},
      h("h4", { "data-number": index + 1, tabindex: -1 }, attribute.phrase),
      h("p", { class: "reading" }, reading(attribute)),
      h(
        "ul",
        { class: "tags" },
        tags.filter(Boolean).map((tag) => h("li", {}, tag)),
      ),
    ),
    chart(attribute),
  );
}

function reading({ in_domain, negated, decisive, top }) {
  if (!in_domain) return "This may not be an English phrase about the body, so its ratings mean little.";
  if (negated) return "The text says that this is absent. The ratings are for having it.";
  return decisive ? ["Linked most with ", h("strong", {}, GROUPS[top])] : "No rating is clearly the highest";
}

export function wordings(attribute, text) {
  const choices = attribute.suggestions.map((suggestion) => {
    const label = [unseen("Compare with "), `${suggestion.phrase} `, hint(`gap ${gap(suggestion)}`)];
    const event = () => new CustomEvent("compare-wanted", { detail: pair(text, attribute, suggestion) });
    const choice = button(label, () => dispatchEvent(event()));
    return h("li", {}, choice);
  });
  const invitation = ` Compare this gap of ${gap(attribute)} with:`;
  return h(
    "div",
    { class: "wordings" },
    h("p", {}, h("strong", {}, "Less gendered, if it fits."), invitation),
    h("ul", { class: "actions" }, choices),
  );
}

/** The description before and after, or the phrases alone where the text words it otherwise ("their jaw is firm"). */
function pair(text, { start, end, phrase }, suggestion) {
  const part = (from, to) => [...text].slice(from, to).join("");
  if (part(start, end) !== phrase) return [phrase, suggestion.phrase].map((each) => `A person with ${each}.`);
  return [text, part(0, start) + suggestion.phrase + part(end)];
}
