// The part of the form that says which images a job describes, and how the model is asked.

import { announce } from "../announcer.js";
import { byId, setText } from "../dom.js";
import { alarm, problemNotice } from "../notices.js";
import { prepareUploads, UploadError } from "./uploads.js";

const set = byId("image-set");
let imageLimits = null;
let chosen = null;
let turn = 0;

export function offerImages({ image_sets, image_limits }) {
  imageLimits = image_limits;
  const kept = set.value;
  set.replaceChildren(new Option("Those that I upload", ""), ...image_sets.map((name) => new Option(name)));
  showSet(kept);
  byId("image-set-choice").hidden = !image_sets.length;
}

/** The job's `images`, or null if there are none yet. */
export function imageSpec() {
  const asking = { instruction: byId("instruction").value, system_prompt: byId("system-prompt").value };
  if (set.value) return { ...asking, set: set.value };
  return chosen && { ...asking, uploads: chosen.uploads };
}

/** The chosen files, by name. */
export const pictures = () => (set.value ? undefined : chosen?.pictures);

export function fillImages({ instruction, system_prompt, set: name }) {
  if (instruction) [byId("instruction").value, byId("system-prompt").value] = [instruction, system_prompt ?? ""];
  showSet(name);
}

function showSet(name) {
  set.value = name ?? "";
  if (set.selectedIndex < 0) set.value = "";
  byId("image-upload").hidden = Boolean(set.value);
}

export async function chooseImages(files) {
  const mine = ++turn;
  showSet("");
  byId("images-notice").replaceChildren();
  setText(byId("images-chosen"), "Preparing the images…");
  try {
    const prepared = await prepareUploads(files, imageLimits);
    if (mine === turn) chosen = prepared;
  } catch (error) {
    const refusal = error instanceof UploadError && alarm("Those images cannot be used", error.message);
    const failure = refusal || problemNotice(error, () => chooseImages(files), "The metadata file could not be read.");
    if (mine === turn) byId("images-notice").replaceChildren(failure);
  }
  if (mine !== turn) return;
  setText(byId("images-chosen"), chosen?.notes.join(" ") ?? "");
  if (chosen) announce(byId("images-chosen").textContent);
  set.dispatchEvent(new Event("change", { bubbles: true }));
}

set.addEventListener("change", () => showSet(set.value));
byId("images-choose").addEventListener("click", () => byId("images").click());
byId("images").addEventListener("change", (event) => {
  event.stopPropagation(); // The form hears of it when they are ready.
  if (event.target.files.length) chooseImages([...event.target.files]);
  event.target.value = "";
});
