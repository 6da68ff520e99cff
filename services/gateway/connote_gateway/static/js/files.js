// Has the server read a file, so that the page and the command line agree on what is in it.

import { fetchJson, Problem } from "./api.js";
import { limits } from "./server.js";

/** `choices` are the route's `field`, `id_field` and `split`. Those left out are found by the reader. */
export function readFile(file, choices = {}, signal = undefined) {
  // Only the ending tells the reader anything, and a name in a URL would reach a proxy's log.
  const query = new URLSearchParams({ name: `file${file.name.match(/(\.\w{1,10}){1,2}$/)?.[0] ?? ""}`, ...choices });
  return fetchJson(`descriptions?${query}`, { body: file, signal });
}

/** A copy in memory, which can be read again after the file has changed on disk. */
export async function snapshot(file) {
  if (file.size > limits.max_body_bytes) {
    const limit = `${Number((limits.max_body_bytes / 2 ** 20).toPrecision(3))} MiB`;
    throw new Problem("body_too_large", `it is over the server’s limit of ${limit}`, 413);
  }
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Problem("invalid_input", "it could not be opened, and may be a folder", 422);
  });
  return new File([bytes], file.name);
}
