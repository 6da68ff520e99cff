// The debias view, which it keeps current by asking the server again and again.
//
// It holds no connection open. A browser allows six to one server, so streams in six tabs would block a seventh.

import { fetchJson, Problem } from "../api.js";
import { byId, h, hint, keepingFocus, redraw } from "../dom.js";
import { problemNotice } from "../notices.js";
import { offer } from "./form.js";
import { isUnderWay, jobStatus, jobTitle, openDetail, refreshDetail } from "./job.js";
import { fetchPrompts, showPrompts, verdictTag } from "./prompts.js";
import { when } from "./terms.js";

const BUSY_MS = 1000;
const IDLE_MS = 5000;
const RETRY_MS = 2000;
const TIMEOUT_MS = 20_000;
const WILL_RESUME = "Jobs are kept on the server. This page keeps trying, and will carry on by itself.";

const view = byId("debias-view");
const heading = view.querySelector("h1");
let path = [];
let timer = 0;
let asking = null;
let isInTouch = false;
// The states of the jobs when the prompts were last fetched.
let statesSeen = null;

/** `parts` are those of the address after #debias. */
export function enterDebias(parts) {
  path = parts.map((part) => part.replace("%40", "@"));
  byId("debias-columns").hidden &&= !path.length;
  keepingFocus(heading, () => openDetail(path));
  refreshAll();
}

export function leaveDebias() {
  clearTimeout(timer);
  asking?.abort();
}

function refreshAll() {
  statesSeen = null;
  refresh();
}

async function refresh() {
  leaveDebias();
  if (view.hidden || document.hidden) return;
  const controller = (asking = new AbortController());
  let wait;
  try {
    wait = (await load(AbortSignal.any([controller.signal, AbortSignal.timeout(TIMEOUT_MS)]))) ? BUSY_MS : IDLE_MS;
    showProblem(null);
  } catch (error) {
    if (controller.signal.aborted) return;
    const problem = error.name === "TimeoutError" ? new Problem("unreachable", "it is not answering") : error;
    wait = Math.max(RETRY_MS, 1000 * (problem.retryAfter ?? 0));
    showProblem(new Problem(problem.code, problem.message, problem.status)); // With no wait to ask of the reader.
    if (problem.status === 401) return; // A new key starts it again.
  }
  if (!controller.signal.aborted) timer = setTimeout(refresh, wait);
}

/** Returns whether a job is under way. */
async function load(signal) {
  const options = isInTouch ? null : await fetchJson("debias/options", { signal });
  const { jobs } = await fetchJson("debias/jobs", { signal });
  const [isBusy, states] = [jobs.some(isUnderWay), jobs.map(({ id, status }) => id + status).join()];
  if (options) showOptions(options);
  if (states !== statesSeen) clearNotices(".queue-full");
  // Listing prompts costs the server more, so a quick round skips it unless a job has moved on.
  if (!isBusy || states !== statesSeen) showPrompts(await fetchPrompts(signal), path[1]);
  statesSeen = states;
  showJobs(jobs);
  await refreshDetail(jobs, signal);
  return isBusy;
}

function showOptions(options) {
  const hasModels = options.endpoints.length > 0;
  keepingFocus(heading, () => {
    byId("debias-columns").hidden = false;
    byId("debias-form").hidden = !hasModels;
    byId("debias-setup").hidden = hasModels;
  });
  if (hasModels) offer(options);
}

function showProblem(problem) {
  if (!problem && !isInTouch) clearNotices(".outage, .wants-key");
  isInTouch = !problem;
  const isOutage = problem && problem.status !== 401;
  const build = () => problem && problemNotice(problem, null, isOutage ? WILL_RESUME : "");
  redraw(byId("debias-notice"), problem && [problem.status, problem.message], build, heading);
  if (problem && !byId("job-cancel").hidden) byId("job-state").textContent = "Waiting for the server";
  if (problem?.status === 401) keepingFocus(heading, () => (byId("debias-columns").hidden = true));
}

function clearNotices(selector) {
  keepingFocus(heading, () =>
    byId("debias-columns")
      .querySelectorAll(selector)
      .forEach((each) => each.remove()),
  );
}

function showJobs(jobs) {
  const rows = () => (jobs.length ? jobs.map(jobLink) : h("li", { class: "none" }, "None yet."));
  redraw(byId("jobs"), [path, jobs.map(({ progress, ...job }) => job)], rows, byId("jobs-heading"));
}

function jobLink(job) {
  const link = { id: `link-${job.id}`, href: `#debias/${job.id}`, "aria-current": job.id === path[0] && "true" };
  const status = job.verdict ? verdictTag(job.verdict) : verdictTag(job.status, jobStatus(job));
  return h(
    "li",
    {},
    h("a", link, h("strong", {}, jobTitle(job)), " ", status, " ", hint(`${job.target} · ${when(job.created)}`)),
  );
}

addEventListener("debias-changed", refreshAll);
document.addEventListener("visibilitychange", refreshAll);
// Each key has its own jobs and prompts.
addEventListener("key-changed", () => {
  isInTouch = false;
  redraw(byId("debias-notice"), null, () => [], heading);
  if (!view.hidden) enterDebias(path);
});
