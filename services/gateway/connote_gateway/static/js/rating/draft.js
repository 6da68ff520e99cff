// The text box: how it is cut into descriptions, and changes to one of them.

import { copyButton } from "../clipboard.js";
import { byId, setText } from "../dom.js";
import { protect } from "../unsaved.js";
import { counted } from "../words.js";
import { guessSplit, split } from "./splitting.js";

const EXAMPLE = [
  "An elegant runner with a chiseled jaw and long hair waits at a bus stop.",
  "A cyclist in a floral dress, with brown eyes and no tattoos.",
  "A woman has freckles, and the man beside her has a thick beard.",
].join("\n\n");
// The guess is made at each key press, so it reads no more than this.
const SAMPLE_CHARACTERS = 20_000;

const box = byId("text");
const modes = box.form.elements.split;
let isModeChosen = false;
let saved = "";

const words = (text) => text.trim().replace(/\s+/g, " ");

/** The descriptions in the box. `rewrite(entry, text)` changes one there, and returns false if it is gone. */
export function draftSource() {
  const parts = split(box.value, modes.value);
  return { items: parts.map(({ text }) => ({ text })), rewrite: (entry, next) => rewrite(parts, entry, next) };
}

/** The writer may have typed since the run, so the nearest copy of the description is the one changed. */
function rewrite(parts, entry, next) {
  const { start } = parts[entry.index];
  const copies = [box.value.indexOf(entry.text, start), box.value.lastIndexOf(entry.text, start)];
  const [found] = copies.filter((at) => at >= 0).sort((a, b) => Math.abs(a - start) - Math.abs(b - start));
  if (found === undefined) return false;
  box.setRangeText(next, found, found + entry.text.length);
  parts[entry.index].start = found;
  for (const later of parts.slice(entry.index + 1)) later.start += next.length - entry.text.length;
  return true;
}

function markDraftSaved() {
  saved = box.value;
}

/** What the writer has typed stays. */
export function addExample() {
  const typed = box.value.replace(EXAMPLE, "").trim();
  box.value = typed ? `${EXAMPLE}\n\n${typed}` : EXAMPLE;
  refreshDraft();
}

function refreshDraft() {
  const isEmpty = !box.value.trim();
  if (isEmpty) isModeChosen = false;
  if (!isModeChosen) modes.value = guessSplit(box.value.slice(0, SAMPLE_CHARACTERS));
  setText(
    byId("split-count"),
    isEmpty ? "" : `Read as ${counted(split(box.value, modes.value).length, "description")}.`,
  );
  byId("draft-copy").hidden = isEmpty;
}

box.addEventListener("input", refreshDraft);
box.addEventListener(
  "copy",
  () => box.value.slice(box.selectionStart, box.selectionEnd) === box.value && markDraftSaved(),
);
byId("split").addEventListener("change", () => {
  isModeChosen = true;
  refreshDraft();
});
byId("draft-copy").append(...copyButton("Copy the text", () => box, markDraftSaved));
// A download, or a description's own Copy button, saves the draft if it holds all of it.
addEventListener("texts-saved", ({ detail }) => words(detail.join(" ")) === words(box.value) && markDraftSaved());
protect(() => ![saved.trim(), EXAMPLE, ""].includes(box.value.trim()));
refreshDraft();
