// The debias view: what this server offers, the reader's jobs, and the one that the address names.

import { fetchJson } from "../api.js";
import { byId, h, hint, keepingFocus, setText } from "../dom.js";
import { notice, problemNotice } from "../notices.js";
import { offer } from "./form.js";
import { follow, jobStatus, jobTitle, stopFollowing } from "./job.js";

const NO_ENDPOINTS = "Whoever runs it can list models in a file, and name that file in CONNOTE_ENDPOINTS.";
const WHEN = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

const heading = byId("debias-view").querySelector("h1");
let shownId;

export async function enterDebias(jobId) {
  shownId = jobId;
  keepingFocus(heading, stopFollowing);
  if (!(await load()) || !jobId || jobId !== shownId) return;
  follow(jobId, updateLink);
  byId("job-heading").focus();
}

/** Returns whether the view can be used. */
async function load() {
  try {
    const [options, { jobs }] = await Promise.all([fetchJson("debias/options"), fetchJson("debias/jobs")]);
    if (!options.endpoints.length)
      return close(notice("", "This server has no language models to debias", NO_ENDPOINTS));
    offer(options);
    keepingFocus(heading, () => {
      byId("debias-notice").replaceChildren();
      byId("jobs").replaceChildren(...(jobs.length ? jobs.map(jobLink) : [h("li", { class: "none" }, "None yet.")]));
    });
    byId("debias-columns").hidden = false;
    return true;
  } catch (problem) {
    // A new key reloads the view by itself.
    return close(problemNotice(problem, problem.status === 401 ? null : () => enterDebias(shownId)));
  }
}

function close(reason) {
  keepingFocus(heading, () => {
    stopFollowing();
    byId("debias-notice").replaceChildren(reason);
    byId("debias-columns").hidden = true;
  });
  return false;
}

function jobLink(job) {
  const link = { id: `link-${job.id}`, href: `#debias/${job.id}`, "aria-current": job.id === shownId && "true" };
  const status = h("span", { class: "status" }, jobStatus(job));
  const details = hint(`${job.target} · ${WHEN.format(new Date(job.created))} · `, status);
  return h("li", {}, h("a", link, h("strong", {}, jobTitle(job)), " ", details));
}

function updateLink(job) {
  const link = byId(`link-${job.id}`);
  if (!link) return;
  setText(link.querySelector("strong"), jobTitle(job));
  setText(link.querySelector(".status"), jobStatus(job));
}

// Each key has its own jobs.
addEventListener("key-changed", () => byId("debias-view").hidden || enterDebias(shownId));
