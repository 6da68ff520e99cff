// A file in the place of the text box: what the server read in it, and the choice of its columns.

import { byId, h, keepingFocus, setText } from "../dom.js";
import { readFile, snapshot } from "../files.js";
import { clearFaults } from "../forms.js";
import { alarm, problemNotice } from "../notices.js";
import { counted, sentence } from "../words.js";

const PREVIEW_CHARACTERS = 120;
const MOST_WARNINGS = 5;
const TOO_LARGE = "Split it, or use the command connote report.";

const form = byId("rate-form");
const [textField, idField, split] = [byId("field"), byId("id-field"), byId("file-split")];
// `{file, choices, reading}`, or null while the text box is in use.
let loaded = null;
let asking = null;
let pending = Promise.resolve();

export const hasFile = () => Boolean(loaded);

/** The descriptions as last read, or null if they could not be. */
export async function fileSource() {
  await pending;
  if (!loaded?.reading?.descriptions.length) return null;
  return { name: loaded.file.name, items: loaded.reading.descriptions };
}

export function loadFile(file) {
  pending = read(file, null);
}

export function refuseFile(title, text) {
  byId("file-notice").replaceChildren(alarm(title, text));
}

export function removeFile() {
  asking?.abort();
  loaded = null;
  show();
}

/** With no `choices` the file is new. It is rated at once, unless the reader had a doubt for the user to settle. */
async function read(original, choices) {
  asking?.abort();
  const { signal } = (asking = new AbortController());
  keepingFocus(byId("file-choose"), () =>
    byId("file-notice").replaceChildren(h("p", { class: "hint" }, "Reading the file…")),
  );
  try {
    const file = choices ? original : await snapshot(original);
    loaded = { file, choices: choices ?? {}, reading: await readFile(file, choices ?? {}, signal) };
  } catch (problem) {
    if (signal.aborted) return;
    if (choices) Object.assign(loaded, { choices, reading: null });
    if (choices) byId("file-reading").replaceChildren();
    if (![413, 422].includes(problem.status)) {
      const retry = () => (pending = read(original, choices));
      return byId("file-notice").replaceChildren(problemNotice(problem, retry, `“${original.name}” was not read.`));
    }
    const advice = problem.status === 413 && !problem.message.includes("connote") ? TOO_LARGE : "";
    return refuseFile(`“${original.name}” cannot be used`, `${inPageWords(problem.message)} ${advice}`);
  }
  show();
  if (choices) return;
  if (loaded.reading.warnings.length && !loaded.reading.needs_field) byId("file-reading").focus();
  else form.querySelector(".primary").click();
}

/** The reader's messages name the command's flags. The page has controls for two, and advice on others is left out. */
function inPageWords(message) {
  const controls = byId("field-choices").hidden ? {} : { "--field": "“Text column”", "--id-field": "“Id column”" };
  const named = message.replace(/--[a-z-]+/g, (flag) => controls[flag] ?? flag);
  return sentence(named.replace(/;[^;]* --[a-z][^;]*/g, ""));
}

function show() {
  clearFaults(form);
  if (loaded) showReading(loaded);
  keepingFocus(byId(loaded ? "file-remove" : "text"), () => {
    byId("file-notice").replaceChildren();
    byId("typed").hidden = byId("split").hidden = Boolean(loaded);
    byId("loaded").hidden = !loaded;
  });
}

function showReading({ file, choices, reading }) {
  const { descriptions, warnings, fields, field, id_field, needs_field } = reading;
  const options = (first, chosen) => [
    new Option(first, ""),
    ...[...new Set([...fields, chosen ?? []].flat())].map((name) => new Option(name, name)),
  ];
  setText(byId("file-name"), file.name);
  textField.replaceChildren(...options("Choose…", field));
  idField.replaceChildren(...options("None", id_field));
  [textField.value, idField.value, split.value] = [field ?? "", id_field ?? "", choices.split ?? "line"];
  byId("field-choices").hidden = !needs_field && !field;
  byId("file-split-choice").hidden = !reading.is_plain_text;

  const first = [...(descriptions.find(({ text }) => text?.trim())?.text ?? "")];
  const preview = first.slice(0, PREVIEW_CHARACTERS).join("") + (first.length > PREVIEW_CHARACTERS ? "…" : "");
  const found = `${counted(descriptions.length, "description")}.${preview && ` The first is “${preview}”`}`;
  const lines = needs_field ? ["It is not clear which column holds the descriptions."] : [found];
  const doubts = warnings.slice(0, MOST_WARNINGS).map((warning) => h("p", { class: "doubt" }, inPageWords(warning)));
  byId("file-reading").replaceChildren(h("p", {}, lines), ...doubts);
}

for (const [name, select] of Object.entries({ field: textField, id_field: idField, split })) {
  select.addEventListener("change", () => {
    if (select === textField && !select.value) return;
    pending = read(loaded.file, { ...loaded.choices, [name]: select.value });
  });
}
byId("file-remove").addEventListener("click", removeFile);
