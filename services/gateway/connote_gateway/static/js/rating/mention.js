// One attribute or cue: what its ratings say, where they come from, and other ways to word it.

import { button, h, hint, unseen } from "../dom.js";
import { leanSize, quoted } from "../words.js";
import { chart } from "./chart.js";
import { isAside, isImpression } from "./kinds.js";
import { droppedWords, rewritten } from "./rewriting.js";

const GROUPS = { woman: "women", man: "men", nonbinary: "non-binary people" };
const KINDS = { clothing: "Fact: clothing", accessory: "Fact: accessory", "cultural-dress": "Fact: cultural dress" };

export function mentionRow(mention, index) {
  const tags = [
    mention.source === "human" ? "Rated by people" : "Estimated by a model",
    !mention.intervals && "No intervals: the model is not calibrated",
  ];
  const kind = isImpression(mention) ? "Impression" : (KINDS[mention.category] ?? "Fact");
  const classes = ["mention", isAside(mention) && "aside", isImpression(mention) && "impression"];
  return h(
    "li",
    { class: classes.filter(Boolean).join(" "), "data-mentions": index },
    h(
      "div",
      {},
      h("h5", { "data-number": index + 1, tabindex: -1 }, mention.phrase),
      h("p", { class: "reading" }, reading(mention)),
      h(
        "ul",
        { class: "tags" },
        h("li", { class: "kind" }, kind),
        tags.filter(Boolean).map((tag) => h("li", {}, tag)),
      ),
    ),
    chart(mention),
  );
}

function reading({ in_domain, negated, decisive, top }) {
  if (!in_domain) return "This may not be an English phrase about how someone looks, so its ratings mean little.";
  if (negated) return "The text says that this is absent. The ratings are for having it.";
  return decisive ? ["Linked most with ", h("strong", {}, GROUPS[top])] : "No rating is clearly the highest";
}

export const hasSuggestions = (mention) => "suggestions" in mention || "rewrite" in mention;

/** `take` is given the whole description, reworded. Without it, the suggestions are only listed. */
export function suggestions(mention, text, take) {
  const offer = (verb, label, rewrite) => {
    const next = take && rewrite && rewritten(text, rewrite);
    return h("li", {}, next ? button([verb, label], () => take(next)) : label);
  };
  const synonyms = (mention.suggestions ?? []).map((suggestion) =>
    offer(unseen("Use "), [`${suggestion.phrase} `, hint(`lean ${leanSize(suggestion)}`)], suggestion.rewrite),
  );
  const canDrop = take && mention.rewrite && rewritten(text, mention.rewrite);
  const drop = canDrop && offer("", `Drop ${quoted(droppedWords(text, mention))}`, mention.rewrite);
  const [title, reason] =
    "rewrite" in mention
      ? [
          "An impression can go.",
          `Dropping it loses nothing that is visible.${take && !drop ? " Use Edit to take it out." : ""}`,
        ]
      : ["Less gendered, if it fits.", `Yours leans ${leanSize(mention)}. ${take ? "Use instead:" : "Others:"}`];
  return h(
    "div",
    { class: "wordings" },
    h("p", {}, h("strong", {}, title), ` ${reason}`),
    Boolean(drop || synonyms.length) && h("ul", { class: "actions" }, drop || null, synonyms),
  );
}
