// Submits forms. A field's fault is written beside it, since the browser's own bubbles vanish and ignore zoom.

import { h } from "./dom.js";

/** `submit` is told whether the shortcut was used. If so, the writer is still at work and the focus should stay. */
export function onSubmit(form, submit) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (isValid(form)) submit({ byShortcut: !event.submitter });
  });
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    const isShortcut = event.ctrlKey || event.metaKey;
    if (isShortcut || (event.repeat && !event.target.matches("textarea"))) event.preventDefault();
    if (isShortcut && !event.repeat) form.requestSubmit();
  });
  // Like a held key, a double click counts once, even if the server has answered in between.
  form.querySelector(".primary").addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
  form.addEventListener("input", () => clearFaults(form));
}

export function clearFaults(form) {
  for (const field of form.querySelectorAll("[aria-invalid]")) {
    field.removeAttribute("aria-invalid");
    describe(field, (ids) => ids.filter((id) => id !== `${field.id}-error`));
  }
  for (const message of form.querySelectorAll(".field-error")) message.remove();
}

function isValid(form) {
  clearFaults(form);
  const isBlank = (field) => field.required && !field.value.trim();
  const inUse = [...form.elements].filter((field) => !field.closest("[hidden]"));
  const faulty = inUse.filter((field) => !field.validity.valid || isBlank(field));
  for (const field of faulty) {
    const message = h("p", { class: "field-error", id: `${field.id}-error` });
    message.append(field.dataset.error ?? field.validationMessage);
    field.closest(".field").append(message);
    field.closest("details")?.setAttribute("open", "");
    field.setAttribute("aria-invalid", "true");
    describe(field, (ids) => [message.id, ...ids]);
  }
  if (faulty[0] === document.activeElement) faulty[0].blur(); // So that its message is read out.
  faulty[0]?.focus();
  return !faulty.length;
}

function describe(field, change) {
  field.setAttribute("aria-describedby", change(field.getAttribute("aria-describedby")?.match(/\S+/g) ?? []).join(" "));
}
