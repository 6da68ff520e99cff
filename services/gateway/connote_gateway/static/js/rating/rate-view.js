// Where descriptions come from: typed, pasted, or in a file.

import { byId, keepingFocus } from "../dom.js";
import { FileError } from "../files/decoding.js";
import { textField } from "../files/fields.js";
import { readFile, readText } from "../files/read.js";
import { clearFaults, onSubmit } from "../forms.js";
import { alarm } from "../notices.js";
import { sentence } from "../words.js";
import { rate } from "./results.js";

const EXAMPLE = [
  "A person with a chiseled jaw and long hair waits at a bus stop.",
  "A runner with a petite frame, brown eyes and no tattoos.",
  "She has freckles, and the man beside her has a thick beard.",
].join("\n\n");

const form = byId("rate-form");
let loaded = null;

function rateSource() {
  const source = loaded ?? readText(byId("text").value);
  byId("file-notice").replaceChildren();
  rate(source.items({ field: Number(byId("field").value), split: form.elements.split.value }));
}

async function load(files) {
  if (files.length > 1) return refuse("Drop one file at a time", `${files.length} files were dropped together.`);
  const [file] = files;
  try {
    use(await readFile(file), file.name);
  } catch (error) {
    const fault = error instanceof FileError ? error.message : `could not be read: ${error.message}`;
    return refuse("That file cannot be used", sentence(`“${file.name}” ${fault}`));
  }
  form.requestSubmit();
}

function refuse(title, text) {
  byId("file-notice").replaceChildren(alarm(title, text));
}

/** Puts a file in the place of the text box, or with null, the text box back. */
function use(source, name = "") {
  loaded = source;
  const { fields = [], warnings = [], isProse = !source } = source ?? {};
  clearFaults(form);
  byId("file-notice").replaceChildren();
  byId("file-name").textContent = name;
  byId("file-notes").textContent = warnings.join(" ");
  byId("field").replaceChildren(new Option("Choose…", ""), ...fields.map((field, place) => new Option(field, place)));
  byId("field").selectedIndex = textField(fields) + 1;
  keepingFocus(byId(source ? "file-remove" : "text"), () => {
    byId("typed").hidden = Boolean(source);
    byId("loaded").hidden = !source;
    byId("field-choice").hidden = fields.length < 2;
    byId("split").hidden = !isProse;
  });
}

onSubmit(form, ({ byShortcut }) => {
  rateSource();
  if (!byShortcut) byId("results-heading").focus();
});
byId("rate-example").addEventListener("click", () => {
  use(null);
  // What the writer has typed stays.
  const typed = byId("text").value.replace(EXAMPLE, "").trim();
  byId("text").value = typed ? `${EXAMPLE}\n\n${typed}` : EXAMPLE;
  form.querySelector(".primary").click();
});
byId("file-remove").addEventListener("click", () => use(null));
byId("file-choose").addEventListener("click", () => byId("file").click());
byId("file").addEventListener("change", ({ target }) => {
  if (target.files.length) load([...target.files]);
  target.value = ""; // So that the same file can be chosen again after an edit.
});

// A file may be dropped anywhere, since the browser would otherwise leave the page to show it.
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    form.classList.toggle("dragging", type === "dragover");
    if (type !== "drop") return;
    location.hash = "rate";
    load([...event.dataTransfer.files]);
  });
}
