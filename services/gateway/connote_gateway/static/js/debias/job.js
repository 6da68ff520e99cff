// One job: how far it has got, and how it ended.

import { announce, announceProgress } from "../announcer.js";
import { fetchJson } from "../api.js";
import { button, byId, keepingFocus, redraw, setText } from "../dom.js";
import { alarm, notice, problemNotice } from "../notices.js";
import { capitalised, sentence, whole } from "../words.js";
import { propose } from "./form.js";
import { releaseOf } from "./prompts.js";
import { runResult } from "./result.js";
import { settingsPanel } from "./settings.js";
import { started, startJob } from "./starting.js";
import { plainWords, promptLabel, VERDICTS, withTaskName } from "./terms.js";

const heading = byId("job-heading");
// What is on show: `{path, stage, hasEnded}`.
let shown = null;

export const jobTitle = ({ prompt, name }) => (prompt ? promptLabel(prompt) : (name ?? "Unnamed"));
export const jobStatus = (job) => (job.status === "succeeded" ? "Finished" : capitalised(job.status));
export const isUnderWay = (job) => job.status === "queued" || job.status === "running";

/** Opens the section for a job or a stored prompt, or with no path, closes it. `refreshDetail` fills it. */
export function openDetail([first, label]) {
  const path = label ? `prompts/${label}` : first && `debias/jobs/${first}`;
  shown = path ? { path, id: first, isPrompt: Boolean(label) } : null;
  byId("job").hidden = !shown;
  heading.textContent = label ? "Prompt" : "Job";
  byId("job-state").textContent = "";
  redraw(byId("job-settings"), null, () => [], heading);
  showOutcome([], []);
  byId("again-notice").replaceChildren();
  if (shown) heading.focus();
}

/** `jobs` is the server's latest list. A failure that may pass is thrown, for the view to report and try again. */
export async function refreshDetail(jobs, signal) {
  const detail = shown;
  if (!detail || detail.hasEnded) return;
  const listed = jobs.find(({ id }) => id === detail.id);
  if (listed && isUnderWay(listed)) return showProgress(listed);
  try {
    const record = await fetchJson(detail.path, { signal });
    if (detail !== shown) return;
    if (detail.isPrompt) showPrompt(record);
    else if (isUnderWay(record)) return showProgress(record);
    else showEnding(record);
  } catch (problem) {
    if (![404, 422].includes(problem.status)) throw problem;
    const title = `There is no such ${detail.isPrompt ? "prompt" : "job"}`;
    if (detail === shown) showOutcome([alarm(title, "Check the address, and your API key if you use one.")], []);
  }
  detail.hasEnded = true;
}

function showProgress(job) {
  const { stage, done, total } = job.progress;
  const step = `${withTaskName(stage)}${total ? `, ${whole(done)} of ${whole(total)}` : ""}`;
  const state = job.status === "running" ? `Running. ${step}` : jobStatus(job);
  setText(heading, `Job: ${jobTitle(job)}`);
  setText(byId("job-state"), state);
  showSettings(specOf(job), job.settings?.images);
  Object.assign(byId("job-progress"), { max: total || 1, value: done });
  if (!isUnderWay(job)) return;
  byId("job-progress").hidden = byId("job-cancel").hidden = false;
  // A job can take hours, so only its stages are spoken.
  if (stage !== shown.stage) announceProgress(state);
  shown.stage = stage;
}

/** As much of the job's request as is known. */
function specOf({ id, target, settings, result }) {
  const { images, tasks = [], ...rest } = settings ?? {};
  return result?.spec ?? started.get(id)?.body ?? { target, tasks: images ? [] : tasks, ...rest };
}

function showSettings(spec, imageCount) {
  const shorter = { ...spec, images: spec.images && { ...spec.images, uploads: null } };
  const wasOpen = byId("job-settings").firstChild?.open;
  const build = () => Object.assign(settingsPanel(shorter, imageCount), { open: wasOpen });
  redraw(byId("job-settings"), shorter, build, heading);
}

function showEnding(job) {
  showProgress(job);
  const again = runAgainButtons(job);
  if (job.status === "failed") {
    return showOutcome([alarm("The job failed", sentence(plainWords(job.error.detail)))], [], again);
  }
  if (job.status === "cancelled") {
    announce("The job was cancelled.");
    return showOutcome([notice("", "The job was cancelled", "No prompt was stored.")], [], again);
  }
  announce(`The job has finished. ${VERDICTS[job.result.verdict]}.`);
  const release = job.prompt && releaseOf(job.prompt);
  showOutcome([], runResult(job.result, job.prompt, release, started.get(job.id)?.pictures), again);
}

function showPrompt(stored) {
  heading.textContent = `Prompt: ${promptLabel(stored)}`;
  showSettings(stored.result.spec);
  showOutcome([], runResult(stored.result, stored, releaseOf(stored)), runAgainButtons(stored));
}

function showOutcome(notices, result, again = []) {
  keepingFocus(heading, () => {
    byId("job-progress").hidden = byId("job-cancel").hidden = true;
    byId("job-again").replaceChildren(...again);
    byId("job-notice").replaceChildren(...notices);
    byId("job-result").replaceChildren(...result);
  });
}

function runAgainButtons(job) {
  const sent = started.get(job.id);
  const request = { ...(sent?.body ?? specOf(job)), name: job.name };
  const lacksImages = request.images ? !request.images.set && !request.images.uploads?.length : job.settings?.images;
  // The form is the only way to upload images, and it cannot describe a job that only measures a prompt.
  if (byId("debias-form").hidden || (lacksImages && request.prompt != null)) return [];
  const run = (fresh) => {
    const body = { ...request, fresh };
    if (lacksImages) return propose(body, "The server keeps no uploads. Choose the images again, then start the job.");
    if (!sent && !job.result) return propose(body, "Check the sizes and limits, then start the job.");
    startJob(body, sent?.pictures, byId("again-notice"));
  };
  return [button("Run again", () => run(false)), button("Run again with fresh replies", () => run(true))];
}

async function cancel() {
  try {
    await fetchJson(shown.path, { method: "DELETE" });
  } catch (problem) {
    const failure = problemNotice(problem, cancel, "The job was not cancelled.");
    failure.classList.add("outage");
    keepingFocus(heading, () => byId("job-notice").replaceChildren(failure));
  }
  dispatchEvent(new Event("debias-changed"));
}

byId("job-cancel").addEventListener("click", cancel);
