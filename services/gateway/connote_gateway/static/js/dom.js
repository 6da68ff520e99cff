// Builds elements. A string always becomes text, never markup.

export const byId = (id) => document.getElementById(id);

/** An `on…` attribute is a listener. Attributes and children that are false or null are left out. */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (isPresent(value)) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity).filter(isPresent)) element.append(child);
  return element;
}

const isPresent = (value) => value !== false && value != null;

export const button = (label, onclick) => h("button", { type: "button", onclick }, label);
export const hint = (...text) => h("span", { class: "hint" }, text);
export const unseen = (text) => h("span", { class: "unseen" }, text);

/** Each row starts with its heading. The frame takes the focus, so that a keyboard can scroll a wide table. */
export function table(caption, headings, rows) {
  const row = ([heading, ...cells]) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, heading),
      cells.map((cell) => h("td", {}, cell)),
    );
  return h(
    "div",
    { class: "scroller", role: "group", "aria-label": caption, tabindex: 0 },
    h(
      "table",
      {},
      h("caption", {}, caption),
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          headings.map((heading) => h("th", { scope: "col" }, heading)),
        ),
      ),
      h("tbody", {}, rows.map(row)),
    ),
  );
}

/** Writes only a change, since any write can make a screen reader lose its place. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** If `change` takes away the control that has the focus, the focus goes to `fallback`. */
export function keepingFocus(fallback, change) {
  const focused = document.activeElement;
  change();
  if (!focused.checkVisibility()) fallback.focus();
}

const drawn = new WeakMap();

/**
 * Fills `container` with `build(data)`, unless it already shows that data. The focus goes back to the element that
 * has the same id, or else to `fallback`.
 */
export function redraw(container, data, build, fallback) {
  const signature = JSON.stringify(data);
  if (drawn.get(container) === signature) return;
  drawn.set(container, signature);
  const focused = container.contains(document.activeElement) && document.activeElement;
  container.replaceChildren(...[build(data)].flat(Infinity).filter(isPresent));
  if (focused) (byId(focused.id) ?? fallback).focus({ preventScroll: Boolean(byId(focused.id)) });
}

/** Scrolls to an element that starts in the lower half of the window or outside it, as results do on a phone. */
export function reveal(element) {
  const { top } = element.getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) element.scrollIntoView();
}
