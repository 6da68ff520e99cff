// Follows one job to its end.

import { announce, announceProgress } from "../announcer.js";
import { fetchEvents, fetchJson } from "../api.js";
import { byId, keepingFocus, setText } from "../dom.js";
import { alarm, notice, problemNotice } from "../notices.js";
import { capitalised, sentence, whole } from "../words.js";
import { jobResult } from "./result.js";
import { VERDICTS, withTaskName } from "./terms.js";

const RECONNECT_MS = 1000;

const heading = byId("job-heading");
let following = null;

export const jobTitle = ({ prompt, name }) => (prompt ? `${prompt.name}@${prompt.version}` : (name ?? "Unnamed"));
export const jobStatus = (job) => (job.status === "succeeded" ? "Finished" : capitalised(job.status));
const isUnderWay = (job) => job.status === "queued" || job.status === "running";

export function stopFollowing() {
  following?.controller.abort();
  byId("job").hidden = true;
}

/** `onChange` is given the job each time that it changes. */
export async function follow(id, onChange) {
  following?.controller.abort();
  const path = `debias/jobs/${encodeURIComponent(id)}`;
  following = { path, controller: new AbortController() };
  const { signal } = following.controller;
  byId("job").hidden = false;
  heading.textContent = "Job";
  byId("job-state").textContent = "";
  showOutcome([], []);
  try {
    for await (const job of changes(path, signal)) {
      showProgress(job);
      onChange(job);
    }
    showEnding(await fetchJson(path, { signal }));
  } catch (problem) {
    if (signal.aborted) return;
    const outcome = problem.status === 404 ? "" : "The job may still be running on the server.";
    byId("job-state").textContent = "Not being followed";
    showOutcome([problemNotice(problem, () => follow(id, onChange), outcome)], []);
  }
}

/** Proxies close a quiet connection, so one that worked is opened again. One that brought nothing is an error. */
async function* changes(path, signal) {
  for (;;) {
    let hasWorked = false;
    try {
      for await (const event of fetchEvents(`${path}/events`, { signal })) {
        if (event.event !== "job") continue;
        hasWorked = true;
        yield event;
      }
      return;
    } catch (problem) {
      if (!hasWorked) throw problem;
      await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
    }
  }
}

function showProgress(job) {
  const { stage, done, total } = job.progress;
  const step = `${withTaskName(stage)}${total ? `, ${whole(done)} of ${whole(total)}` : ""}`;
  const state = job.status === "running" ? `Running. ${step}` : jobStatus(job);
  setText(heading, `Job: ${jobTitle(job)}`);
  setText(byId("job-state"), state);
  Object.assign(byId("job-progress"), { max: total || 1, value: done });
  if (!isUnderWay(job)) return;
  byId("job-progress").hidden = byId("job-cancel").hidden = false;
  // A job can take hours, so only its stages are spoken.
  if (stage !== following.stage) announceProgress(state);
  following.stage = stage;
}

function showEnding(job) {
  if (job.status === "failed") return showOutcome([alarm("The job failed", sentence(job.error.detail))], []);
  if (job.status === "cancelled") {
    announce("The job was cancelled.");
    return showOutcome([notice("", "The job was cancelled", "No prompt was stored.")], []);
  }
  announce(`The job has finished. ${VERDICTS[job.result.verdict]}.`);
  showOutcome([], jobResult(job));
}

function showOutcome(notices, result) {
  keepingFocus(heading, () => {
    byId("job-progress").hidden = byId("job-cancel").hidden = true;
    byId("job-notice").replaceChildren(...notices);
    byId("job-result").replaceChildren(...result);
  });
}

async function cancel() {
  try {
    await fetchJson(following.path, { method: "DELETE" });
  } catch (problem) {
    const failure = problemNotice(problem, cancel, "The job was not cancelled.");
    keepingFocus(heading, () => byId("job-notice").replaceChildren(failure));
  }
}

byId("job-cancel").addEventListener("click", cancel);
