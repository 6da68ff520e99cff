// The controls that change one description: edit, undo and copy.

import { announce } from "../announcer.js";
import { copyButton } from "../clipboard.js";
import { button, h, keepingFocus, setText, unseen } from "../dom.js";
import { onSubmit } from "../forms.js";
import { alarm } from "../notices.js";
import { protect } from "../unsaved.js";
import { decimal } from "../words.js";
import { mentionsOf } from "./kinds.js";

const CHANGED_SINCE = "You have changed this description in the text box. Rate the text again, then make this change.";

// Words that are typed and not yet applied, by entry. They outlast the card, which goes when the page is turned.
const drafts = new Map();
export const hasOpenEdits = (entries) => entries.some((entry) => drafts.has(entry));
export const dropOpenEdits = () => drafts.clear();
protect(() => drafts.size > 0);

export class Editor {
  #entry;
  #card;
  #changes;
  #note = h("p", { class: "hint change" });
  #notice = h("div");
  #form = h("div");
  #undo = button("Undo", () => this.#apply(() => this.#changes.undo(this.#entry), "The change is undone."));
  #edit;

  /** `changes` has `revise(entry, text)` and `undo(entry)`, which return false if the source has moved on. */
  constructor(entry, card, changes) {
    [this.#entry, this.#card, this.#changes] = [entry, card, changes];
    const which = () => unseen(` description ${entry.index + 1}`);
    const onCopied = (text) => dispatchEvent(new CustomEvent("texts-saved", { detail: [text] }));
    const copy = copyButton(["Copy", which()], () => card.element.querySelector(".description"), onCopied);
    this.#edit = button(["Edit", which()], () => this.#open().focus());
    this.#undo.append(unseen(" the change to"), which());
    const actions = h("div", { class: "actions small" }, this.#undo, this.#edit, copy);
    this.element = h("div", { class: "editor" }, this.#note, actions, this.#form, this.#notice);
    if (drafts.has(entry)) this.#open();
  }

  take = (text) => this.#apply(() => this.#changes.revise(this.#entry, text), "The description is changed.");

  update() {
    const { earlier, profile } = this.#entry;
    const [before, now] = [earlier[0]?.profile?.signal, profile?.signal];
    const effect = before != null && now != null ? ` The signal went from ${decimal(before)} to ${decimal(now)}.` : "";
    const isUnmasked = now > before + 0.05 && mentionsOf(profile).length < mentionsOf(earlier[0].profile).length;
    setText(this.#note, `Changed.${effect}${isUnmasked ? " The words that went were leaning the other way." : ""}`);
    this.#note.hidden = this.#undo.hidden = !earlier.length;
  }

  #apply(change, message) {
    const isDone = change();
    this.#notice.replaceChildren(...(isDone ? [] : [alarm("Nothing was changed", CHANGED_SINCE)]));
    if (!isDone) return false;
    this.#card.update();
    this.#card.heading.focus();
    announce(message);
    return true;
  }

  #open() {
    const entry = this.#entry;
    const id = `edit-${entry.index}`;
    const box = h("textarea", { id, rows: 4, required: true, "data-error": "Type the description." });
    box.value = drafts.get(entry) ?? entry.text;
    box.addEventListener("input", () => drafts.set(entry, box.value));
    const close = () => {
      drafts.delete(entry);
      this.#edit.hidden = false;
      keepingFocus(this.#edit, () => this.#form.replaceChildren());
    };
    const form = h(
      "form",
      { class: "stack", novalidate: true },
      h("div", { class: "field" }, h("label", { for: id }, `Edit description ${entry.index + 1}`), box),
      h("div", { class: "actions" }, h("button", { class: "primary" }, "Rate the change"), button("Cancel", close)),
    );
    onSubmit(form, () => (box.value.trim() === entry.text || this.take(box.value.trim())) && close());
    this.#form.replaceChildren(form);
    this.#edit.hidden = true;
    return box;
  }
}
