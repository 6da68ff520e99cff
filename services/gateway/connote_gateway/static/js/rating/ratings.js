// The attributes and cues of one description, under the people whom they describe.

import { button, h } from "../dom.js";
import { whole } from "../words.js";
import { hasSuggestions, mentionRow, suggestions } from "./mention.js";
import { personHeading } from "./person.js";

// A whole chapter can be one description.
const ROWS_AT_A_TIME = 25;

/** `mentions` are in the order of their numbers. `take` is as for `suggestions`. */
export function ratings({ text, profile }, mentions, take) {
  const lists = new Map();
  const more = button("", () => showMore()[0].querySelector("h5").focus());
  const element = h("div", { class: "ratings" }, more);
  let shown = 0;

  function listOf(person) {
    if (!lists.has(person)) {
      lists.set(person, h("ol", { class: "mentions" }));
      more.before(personHeading(person, profile.people), lists.get(person));
    }
    return lists.get(person);
  }

  function showMore() {
    const rows = mentions.slice(shown, shown + ROWS_AT_A_TIME).map((mention) => {
      const row = listOf(mention.person).appendChild(mentionRow(mention, shown++));
      if (hasSuggestions(mention)) row.append(suggestions(mention, text, take));
      return row;
    });
    if (shown < mentions.length) more.textContent = `Show more ratings (${whole(mentions.length - shown)} left)`;
    else more.remove();
    return rows;
  }

  showMore();
  return element;
}
