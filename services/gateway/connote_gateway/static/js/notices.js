// Messages that stay on the page until their cause is gone.

import { apiKey } from "./api.js";
import { button, h } from "./dom.js";
import { counted, sentence } from "./words.js";

const TITLES = {
  cut_off: "The answer was cut off",
  unreachable: "The server cannot be reached",
  shutting_down: "The server stopped",
  413: "That is too much for one request",
  429: "The server is busy",
  503: "The server is not ready",
};
// Sending the same request again would not help.
const FINAL_STATUSES = [400, 404, 413, 422];

/** `tone` is "trouble", "good" or "". */
export function notice(tone, title, text, action = null) {
  return h("div", { class: `notice ${tone}` }, h("strong", {}, `${title} `), h("p", {}, text), action);
}

/** A notice of trouble that a screen reader speaks at once. */
export function alarm(title, text, action = null) {
  return h("div", { role: "alert" }, notice("trouble", title, text, action));
}

/** Says why a request failed, and offers the way on. `outcome` says where that leaves the work. */
export function problemNotice(problem, retry = null, outcome = "") {
  if (problem.status === 401) return keyNotice(retry, outcome);
  const title = TITLES[problem.code] ?? TITLES[problem.status] ?? "The request failed";
  const wait = problem.retryAfter ? `Wait ${counted(problem.retryAfter, "second")} before you try again.` : "";
  const again = retry && !FINAL_STATUSES.includes(problem.status) && button("Try again", () => retry());
  return alarm(title, `${sentence(problem.message)} ${outcome} ${wait}`, again);
}

/** The request is tried again as soon as the key changes, wherever that is done. */
function keyNotice(retry, outcome) {
  const title = apiKey.get() ? "The server did not accept your API key" : "This server needs an API key";
  const ask = button("Enter an API key", () => dispatchEvent(new Event("key-wanted")));
  const element = alarm(title, `Whoever runs the server can give you one. ${outcome}`, ask);
  element.className = "wants-key";
  addEventListener("key-changed", () => element.isConnected && retry?.(), { once: true });
  return element;
}
