// Hands the reader a file.

import { announce } from "./announcer.js";
import { h } from "./dom.js";

const TIME_TO_SAVE_MS = 60_000;

export function save(name, text) {
  const url = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  h("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), TIME_TO_SAVE_MS);
  announce(`Downloading ${name}.`);
}
