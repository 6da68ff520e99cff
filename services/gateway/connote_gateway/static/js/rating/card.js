// One description with its attributes, or the reason why it has none.

import { button, h } from "../dom.js";
import { notice } from "../notices.js";
import { sentence, whole } from "../words.js";
import { attributeRow, wordings } from "./attribute.js";
import { highlighted } from "./highlights.js";

// A whole chapter can be one description.
const ROWS_AT_A_TIME = 25;
const QUOTED_CHARACTERS = 200;

export class Card {
  #entry;
  #rows = h("ol", { class: "attributes" });
  #more = button("", () => this.#showMore()[0].querySelector("h4").focus());

  constructor(entry, title) {
    this.#entry = entry;
    this.heading = h("h3", { tabindex: -1 }, title);
    this.element = h("article", { class: "card panel" }, this.heading, entry.error ? failure(entry) : this.#body());
    this.element.addEventListener("pointerover", (event) => this.#point(event.target));
    this.element.addEventListener("pointerleave", () => this.#point(this.element));
    if (entry.profile) this.#showMore();
  }

  /** Wordings come after the ratings. They are added in place, so that no reader loses theirs. */
  showWordings() {
    for (const [index, row] of [...this.#rows.children].entries()) {
      const attribute = this.#entry.profile.attributes[index];
      if (attribute.suggestions && !row.querySelector(".wordings")) row.append(wordings(attribute, this.#entry.text));
    }
  }

  #body() {
    const { text, profile } = this.#entry;
    const none = h("p", { class: "hint" }, text.trim() ? "No physical attributes were found." : "It is empty.");
    return [highlighted(text, profile.attributes), profile.attributes.length ? [this.#rows, this.#more] : none];
  }

  #showMore() {
    const { attributes, people } = this.#entry.profile;
    const shown = this.#rows.children.length;
    const next = attributes.slice(shown, shown + ROWS_AT_A_TIME);
    const rows = next.map((attribute, place) => attributeRow(attribute, shown + place, people));
    this.#rows.append(...rows);
    this.showWordings();
    const left = attributes.length - shown - next.length;
    if (left) this.#more.textContent = `Show more attributes (${whole(left)} left)`;
    else this.#more.remove();
    return rows;
  }

  /** Lights a mark and its row together. Their numbers tell the same without a pointer. */
  #point(target) {
    const indexes = target.closest("[data-attributes]")?.dataset.attributes.split(" ") ?? [];
    for (const each of this.element.querySelectorAll(".pointed")) each.classList.remove("pointed");
    for (const index of indexes) {
      for (const each of this.element.querySelectorAll(`[data-attributes~="${index}"]`)) each.classList.add("pointed");
    }
  }
}

function failure({ text, error }) {
  const start = [...text].slice(0, QUOTED_CHARACTERS).join("");
  return [
    h("blockquote", { class: "description", dir: "auto" }, start, start !== text && "…"),
    notice("trouble", "This could not be rated", sentence(error.detail)),
  ];
}
