// Where descriptions come from: typed, pasted, or in a file.

import { dropImages } from "../debias/form.js";
import { byId } from "../dom.js";
import { onSubmit } from "../forms.js";
import { addExample, draftSource } from "./draft.js";
import { fileSource, hasFile, loadFile, refuseFile, removeFile } from "./file-source.js";
import { bringResultsIntoView, rate } from "./results.js";

const form = byId("rate-form");

function load(files) {
  if (files.length > 1) refuseFile("Drop one file at a time", `${files.length} files were dropped together.`);
  else loadFile(files[0]);
}

onSubmit(form, async ({ byShortcut }) => {
  if (!hasFile()) removeFile(); // Which also clears the message about a file that was refused.
  const source = hasFile() ? await fileSource() : draftSource();
  if (source && rate(source) && !byShortcut) bringResultsIntoView();
});
byId("rate-example").addEventListener("click", () => {
  removeFile();
  addExample();
  form.querySelector(".primary").click();
});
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
    document.body.classList.toggle("dragging", type === "dragover");
    const files = [...event.dataTransfer.files];
    if (type !== "drop" || (files.some((file) => file.type.startsWith("image/")) && dropImages(files))) return;
    location.hash = "rate";
    load(files);
  });
}
