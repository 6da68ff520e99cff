// Starts a job, and remembers what it was asked, so that it can be run again.

import { fetchJson } from "../api.js";
import { problemNotice } from "../notices.js";
import { plainProblem } from "./terms.js";

/** By job, `{body, pictures}`. The server does not give uploads back. */
export const started = new Map();
let isStarting = false;

/** Goes to the new job, or else says why not in `place`. Returns whether it started. */
export async function startJob(body, pictures, place) {
  if (isStarting) return false; // Calls cost money, so a second press must not start a second job.
  isStarting = true;
  place.replaceChildren();
  try {
    const { id } = await fetchJson("debias/jobs", { body });
    started.set(id, { body, pictures });
    location.hash = `debias/${id}`;
    return true;
  } catch (problem) {
    const wasRefused = problem.status >= 400 && problem.status < 500;
    const outcome = wasRefused
      ? "The job was not started."
      : "If the job started all the same, it will be under Your jobs.";
    const failure = problemNotice(plainProblem(problem), null, outcome);
    failure.classList.toggle("outage", !wasRefused);
    failure.classList.toggle("queue-full", problem.code === "too_many_jobs");
    place.replaceChildren(failure);
    if (!wasRefused) dispatchEvent(new Event("debias-changed"));
    return false;
  } finally {
    isStarting = false;
  }
}
