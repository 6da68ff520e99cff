// Which server this is, and the API key that it may want.

import { announce } from "./announcer.js";
import { apiKey, fetchJson } from "./api.js";
import { byId, keepingFocus } from "./dom.js";
import { clearFaults, onSubmit } from "./forms.js";
import { alarm, problemNotice } from "./notices.js";

const dialog = byId("key-dialog");

export async function meetServer() {
  byId("key-open").hidden = !apiKey.get();
  try {
    showAbout(await fetchJson("info"));
  } catch (problem) {
    // Any other fault is reported by the request that it stops.
    if (problem.status !== 401) return;
    byId("key-open").hidden = false;
    byId("server-notice").replaceChildren(problemNotice(problem));
  }
}

/** The server's own limits, once it has told them. */
export const limits = { max_body_bytes: 8 * 2 ** 20 };

function showAbout({ version, model, limits: stated }) {
  Object.assign(limits, stated);
  byId("about").textContent = `Version ${version}, with the model ${model.name}.`;
}

function askForKey() {
  byId("key-forget").hidden = !apiKey.get();
  byId("key-notice").replaceChildren();
  clearFaults(byId("key-form"));
  dialog.showModal();
}

async function useKey() {
  const key = byId("key").value.trim();
  try {
    showAbout(await fetchJson("info", { key }));
  } catch (problem) {
    // Only a key that the server knows can be over its limit.
    if (problem.code !== "rate_limited") {
      const refusal = alarm("The server did not accept that key", "Check it, and try again.");
      const doubt = () => problemNotice(problem, null, "The key could not be checked, and is not in use yet.");
      return byId("key-notice").replaceChildren(problem.status === 401 ? refusal : doubt());
    }
  }
  apiKey.set(key);
  dialog.close();
  byId("key-open").hidden = false;
  keepingFocus(byId("main"), () => byId("server-notice").replaceChildren());
  announce("The API key is in use.");
  dispatchEvent(new Event("key-changed"));
}

addEventListener("key-wanted", askForKey);
onSubmit(byId("key-form"), useKey);
dialog.addEventListener("close", () => byId("key-form").reset());
byId("key-open").addEventListener("click", askForKey);
byId("key-close").addEventListener("click", () => dialog.close());
byId("key-forget").addEventListener("click", () => {
  apiKey.set("");
  dialog.close();
  announce("The API key is forgotten.");
  dispatchEvent(new Event("key-changed"));
});
