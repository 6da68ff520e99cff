// One description with its ratings, or the reason why it has none. In a list it starts as one short row.

import { button, h, keepingFocus, unseen } from "../dom.js";
import { notice } from "../notices.js";
import { decimal, quoted, sentence } from "../words.js";
import { Editor } from "./editor.js";
import { highlighted } from "./highlights.js";
import { mentionsOf, strongestOf } from "./kinds.js";
import { hasSuggestions } from "./mention.js";
import { ratings } from "./ratings.js";

const QUOTED_CHARACTERS = 200;
// The signal at which a row's bar is full.
const FULL_SIGNAL = 6;
// A row may cut off a longer description, so it also names the words that lean most.
const ROW_CHARACTERS = 80;

export class Card {
  #entry;
  #editor;
  #isOpen;
  #toggle;
  #drawn = [];
  #standing = h("p", { class: "standing" });
  #text = h("div", { class: "text" });
  #details = h("div");

  /** With `changes`, the description can be edited. */
  constructor(entry, title, { changes = null, isCompact = false } = {}) {
    this.#entry = entry;
    this.#isOpen = !isCompact;
    this.#editor = changes && new Editor(entry, this, changes);
    this.#toggle = isCompact && button(["Details", unseen(` of description ${entry.index + 1}`)], () => this.#flip());
    this.heading = h("h3", { tabindex: -1 }, title);
    const top = h("div", { class: "card-top" }, this.heading, this.#standing, this.#toggle);
    this.element = h("article", { class: "card panel" }, top, this.#text, this.#editor?.element, this.#details);
    this.element.addEventListener("pointerover", (event) => this.#point(event.target));
    this.element.addEventListener("pointerleave", () => this.#point(this.element));
    this.update();
  }

  /** Draws again only what has changed, so that a reader keeps their place. */
  update() {
    const { text, profile, error, statedGenders } = this.#entry;
    const mentions = profile ? mentionsOf(profile).sort((a, b) => a.start - b.start || a.end - b.end) : [];
    const state = [text, profile, error, this.#isOpen, mentions.some(hasSuggestions), statedGenders?.join() ?? ""];
    if (state.every((part, place) => part === this.#drawn[place])) return;
    this.#drawn = state;
    keepingFocus(this.heading, () => {
      this.element.classList.toggle("closed", !this.#isOpen);
      if (this.#toggle) this.#toggle.ariaExpanded = this.#isOpen;
      if (this.#editor) this.#editor.element.hidden = !this.#isOpen || Boolean(error && !this.#entry.earlier.length);
      this.#editor?.update();
      this.#standing.replaceChildren(...standing(this.#entry));
      this.#text.replaceChildren(highlighted(error ? beginning(text) : text, mentions));
      this.#details.replaceChildren(...[this.#body(mentions)].filter(Boolean));
    });
  }

  #body(mentions) {
    const { text, profile, error } = this.#entry;
    if (error) return notice("trouble", "This could not be rated", sentence(error.detail));
    if (!this.#isOpen) return profile && text.length > ROW_CHARACTERS && leaders(profile);
    if (mentions.length) return ratings(this.#entry, mentions, this.#editor?.take);
    const nothing = text.trim() ? "It says nothing of how anyone looks." : "It is empty.";
    return h("p", { class: "hint" }, profile ? nothing : "It has not been rated yet.");
  }

  #flip() {
    this.#isOpen = !this.#isOpen;
    this.update();
  }

  /** Lights a mark and its row together. Their numbers tell the same without a pointer. */
  #point(target) {
    const indexes = target.closest("[data-mentions]")?.dataset.mentions.split(" ") ?? [];
    for (const each of this.element.querySelectorAll(".pointed")) each.classList.remove("pointed");
    for (const index of indexes) {
      for (const each of this.element.querySelectorAll(`[data-mentions~="${index}"]`)) each.classList.add("pointed");
    }
  }
}

function standing({ profile, statedGenders = [] }) {
  if (!profile) return [];
  const bar = h("span", { class: "bar" });
  bar.style.setProperty("--share", `${100 * Math.min(profile.signal / FULL_SIGNAL, 1)}%`);
  const words = [...new Set(statedGenders.map((word) => word.toLowerCase()))].slice(0, 3);
  return [
    ...(words.length ? [h("span", {}, `Gender words: ${quoted(words)}. `)] : []),
    h("span", { class: "signal" }, "Signal ", h("strong", {}, decimal(profile.signal)), bar),
  ];
}

function leaders(profile) {
  const phrases = strongestOf(profile)
    .slice(0, 3)
    .map(({ phrase }) => phrase);
  return phrases.length > 0 && h("p", { class: "hint leaders" }, `Leaning most: ${quoted([...new Set(phrases)])}`);
}

function beginning(text) {
  const start = [...text].slice(0, QUOTED_CHARACTERS).join("");
  return start === text ? text : `${start}…`;
}
