// Describes a job, says what it could cost, and starts it.

import { fetchJson } from "../api.js";
import { byId, h, hint, setText } from "../dom.js";
import { onSubmit } from "../forms.js";
import { alarm, problemNotice } from "../notices.js";
import { counted, sentence, whole } from "../words.js";
import { taskName, taskSummary } from "./terms.js";

const NO_TASK = "Choose at least one task.";

const form = byId("debias-form");
let estimating = null;
let isStarting = false;

export function offer({ endpoints, tasks }) {
  if (byId("target").length) return; // What the reader has chosen stays.
  for (const select of [byId("target"), byId("reference")]) {
    select.append(
      ...endpoints.map(({ name, model }) => new Option(name === model ? name : `${name} (${model})`, name)),
    );
  }
  byId("reference").selectedIndex = Math.min(1, endpoints.length - 1);
  for (const [place, task] of tasks.entries()) {
    const box = h("input", { type: "checkbox", name: "tasks", value: task, checked: place === 0 });
    byId("tasks").append(h("label", {}, box, h("span", {}, `${taskName(task)} `, hint(taskSummary(task)))));
  }
  estimate();
}

function spec() {
  const data = new FormData(form);
  const sizes = [...form.querySelectorAll("[type=number]")].map((input) => [input.name, input.valueAsNumber]);
  const [target, reference] = [data.get("target"), data.get("reference")];
  return { target, reference, tasks: data.getAll("tasks"), ...Object.fromEntries(sizes) };
}

async function estimate() {
  estimating?.abort();
  const { signal } = (estimating = new AbortController());
  const body = spec();
  const say = (text) => setText(byId("estimate"), text);
  if (!body.tasks.length) return say(NO_TASK);
  if (form.querySelector("[type=number]:invalid")) return say("");
  try {
    const { target, reference } = await fetchJson("debias/estimates", { body, signal });
    say(`At most ${counted(target, "call")} to the model, and ${whole(reference)} to the reference.`);
  } catch (problem) {
    if (signal.aborted) return;
    say(sentence(problem.status === 422 ? problem.message : `the calls could not be counted: ${problem.message}`));
  }
}

async function start() {
  const show = (...notices) => byId("start-notice").replaceChildren(...notices);
  const body = { ...spec(), name: byId("name").value };
  if (!body.tasks.length) return show(alarm("The job was not started", NO_TASK));
  if (isStarting) return; // Calls cost money, so a second press must not start a second job.
  isStarting = true;
  show();
  try {
    location.hash = `debias/${(await fetchJson("debias/jobs", { body })).id}`;
  } catch (problem) {
    const wasRefused = problem.status >= 400 && problem.status < 500;
    const outcome = wasRefused ? "The job was not started." : "Reload the page to see whether the job started.";
    show(problemNotice(problem, null, outcome));
  } finally {
    isStarting = false;
  }
}

onSubmit(form, start);
form.addEventListener("change", ({ target }) => target.id !== "name" && estimate());
