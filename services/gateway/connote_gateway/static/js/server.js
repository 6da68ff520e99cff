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

function showAbout({ version, model }) {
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
    if (problem.status === 401) {
      byId("key-notice").replaceChildren(alarm("The server did not accept that key", "Check it, and try again."));
      return;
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
