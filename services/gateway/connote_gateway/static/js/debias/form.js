// Describes a job, says what it could cost, and starts it.

import { fetchJson } from "../api.js";
import { byId, h, hint, setText } from "../dom.js";
import { onSubmit } from "../forms.js";
import { alarm, notice } from "../notices.js";
import { protect } from "../unsaved.js";
import { counted, sentence, whole } from "../words.js";
import { chooseImages, fillImages, imageSpec, offerImages, pictures } from "./images.js";
import { startJob } from "./starting.js";
import { plainWords, taskName, taskSummary } from "./terms.js";

const form = byId("debias-form");
const numbers = [...form.querySelectorAll("[type=number]")];
let offered = null;
let estimating = null;
let isUnsent = false;

const isOnImages = () => form.elements.kind.value === "images";

/** What the reader has chosen stays, as far as the server still offers it. */
export function offer(options) {
  if (JSON.stringify(options) !== offered) {
    const chosen = offered && spec();
    const { endpoints, tasks } = options;
    const models = () =>
      endpoints.map(({ name, model }) => new Option(name === model ? name : `${name} (${model})`, name));
    byId("target").replaceChildren(...models());
    byId("reference").replaceChildren(new Option("None", ""), ...models());
    byId("task-boxes").replaceChildren(...tasks.map(taskBox));
    offerImages(options);
    if (chosen) fill(chosen);
    else showKind();
    offered = JSON.stringify(options);
  }
  estimate();
}

function taskBox(task, place) {
  const box = h("input", { type: "checkbox", name: "tasks", value: task, checked: place === 0 });
  return h("label", {}, box, h("span", {}, `${taskName(task)} `, hint(taskSummary(task))));
}

/** Only a search on images can do without a reference. */
function showKind() {
  const reference = byId("reference");
  byId("image-fields").hidden = !isOnImages();
  byId("tasks").hidden = isOnImages();
  reference.options[0].disabled = !isOnImages();
  if (!isOnImages() && !reference.value) reference.selectedIndex = Math.min(2, reference.length - 1);
}

function spec() {
  const data = new FormData(form);
  const given = numbers.filter((input) => input.value);
  const sizes = Object.fromEntries(given.map((input) => [input.name, input.valueAsNumber]));
  const common = {
    target: data.get("target"),
    reference: data.get("reference") || null,
    fresh: data.has("fresh"),
    ...sizes,
  };
  return isOnImages() ? { ...common, images: imageSpec() } : { ...common, tasks: data.getAll("tasks") };
}

function fill(job) {
  for (const select of [byId("target"), byId("reference")]) {
    select.value = job[select.name] ?? "";
    select.selectedIndex = Math.max(select.selectedIndex, 0);
  }
  form.elements.kind.value = job.tasks?.length ? "text" : "images";
  if (job.tasks?.length)
    for (const box of form.querySelectorAll("[name=tasks]")) box.checked = job.tasks.includes(box.value);
  for (const input of numbers) input.value = job[input.name] ?? input.defaultValue;
  form.elements.fresh.checked = Boolean(job.fresh);
  if (job.images) fillImages(job.images);
  showKind();
}

/** Fills the form from an earlier job whose request is not all known, and says what is wanted. */
export function propose(job, wanted) {
  fill(job);
  byId("name").value = job.name ?? "";
  byId("start-notice").replaceChildren(notice("", "The form has that job’s settings", wanted));
  byId("debias-form-heading").focus();
  estimate();
}

/** Returns whether the form could take them. */
export function dropImages(files) {
  if (!form.checkVisibility()) return false;
  form.elements.kind.value = "images";
  showKind();
  chooseImages(files);
  return true;
}

function lack(body) {
  if (!isOnImages()) return !body.tasks.length && "Choose at least one task.";
  return !body.images && "Choose the images.";
}

async function estimate() {
  estimating?.abort();
  const { signal } = (estimating = new AbortController());
  const body = spec();
  const say = (text) => setText(byId("estimate"), text);
  if (lack(body)) return say(lack(body));
  if (form.querySelector("[type=number]:invalid") || body.images?.instruction.trim() === "") return say("");
  try {
    const { target, reference } = await fetchJson("debias/estimates", { body, signal });
    say(
      `At most ${counted(target, "call")} to the model${body.reference ? `, and ${whole(reference)} to the reference` : ""}.`,
    );
  } catch (problem) {
    if (signal.aborted) return;
    const reason = plainWords(problem.message);
    say(sentence(problem.status === 422 ? reason : `the calls could not be counted: ${reason}`));
  }
}

onSubmit(form, async () => {
  const body = { ...spec(), name: byId("name").value };
  if (lack(body)) return byId("start-notice").replaceChildren(alarm("The job was not started", lack(body)));
  if (await startJob(body, isOnImages() ? pictures() : undefined, byId("start-notice"))) isUnsent = false;
});
form.addEventListener("input", ({ target }) => {
  isUnsent ||= target.matches("textarea, [type=file]");
  byId("start-notice").replaceChildren();
});
form.addEventListener("change", ({ target }) => {
  if (target.id === "name") return;
  if (target.id === "image-set") byId("start-notice").replaceChildren();
  showKind();
  estimate();
});
protect(() => isUnsent);
