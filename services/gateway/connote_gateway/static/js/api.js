// Calls the gateway. Paths are relative, so that the page works under a prefix.

import { stored } from "./storage.js";

export const apiKey = stored("sessionStorage", "connote-api-key");

/** A failed request. Its status is 0 when no whole answer came. */
export class Problem extends Error {
  constructor(code, detail, status = 0, retryAfter = 0) {
    super(detail);
    Object.assign(this, { code, status, retryAfter });
  }
}

const cutOff = () => new Problem("cut_off", "the connection ended before the server had finished");

export async function fetchJson(path, options = {}) {
  const response = await send(path, "application/json", options);
  return response.json().catch(() => {
    options.signal?.throwIfAborted();
    throw cutOff();
  });
}

/** Yields each event before `done`, and throws if `done` never comes. */
export async function* fetchEvents(path, options = {}) {
  const response = await send(path, "application/x-ndjson", options);
  try {
    for await (const line of lines(response.body)) {
      options.signal?.throwIfAborted();
      const event = JSON.parse(line);
      if (event.event === "done") return;
      yield event;
    }
  } catch {
    options.signal?.throwIfAborted();
  }
  throw cutOff();
}

async function send(path, accept, { body, method = body ? "POST" : "GET", key = apiKey.get(), signal }) {
  const headers = { Accept: accept };
  const isFile = body instanceof Blob;
  if (body) headers["Content-Type"] = isFile ? "application/octet-stream" : "application/json";
  if (key) headers.Authorization = `Bearer ${key}`;
  const request = { method, headers, body: isFile ? body : JSON.stringify(body), signal, cache: "no-store" };
  const response = await fetch(`v1/${path}`, request).catch(() => {
    signal?.throwIfAborted();
    throw new Problem("unreachable", "check your connection, and that the server is running");
  });
  if (response.ok) return response;
  // A proxy's error page is not JSON.
  const problem = await response.json().catch(() => null);
  const detail = typeof problem?.detail === "string" ? problem.detail : `it answered with status ${response.status}`;
  throw new Problem(problem?.code, detail, response.status, Number(response.headers.get("Retry-After")) || 0);
}

async function* lines(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const parts = (unfinished + chunk.value).split("\n");
    unfinished = parts.pop();
    yield* parts.filter((line) => line.trim());
  }
  if (unfinished) yield unfinished;
}
