// A button that copies text.

import { announce } from "./announcer.js";
import { button, h } from "./dom.js";

const FEEDBACK_MS = 3000;

/** `source()` returns the element that holds the text. `onCopied` is given that text once it is on the clipboard. */
export function copyButton(label, source, onCopied = () => {}) {
  const outcome = h("span", { class: "hint" });
  let timer;
  async function copy() {
    const element = source();
    const text = element.value ?? element.textContent;
    clearTimeout(timer);
    try {
      await navigator.clipboard.writeText(text);
      outcome.textContent = "Copied.";
      timer = setTimeout(() => outcome.replaceChildren(), FEEDBACK_MS);
      onCopied(text);
    } catch {
      // Over plain HTTP, a page may not write to the clipboard.
      if (element.select) element.select();
      else getSelection().selectAllChildren(element);
      outcome.textContent = "It is selected. Copy it as you would any text.";
    }
    announce(outcome.textContent);
  }
  return [button(label, copy), outcome];
}
