// What a screen reader is told without the focus moving.

import { byId, h } from "./dom.js";

const QUIET_MS = 10_000;
let quietUntil = 0;

export function announce(message) {
  quietUntil = performance.now() + QUIET_MS;
  // A new node is read out even when its words are the same as the last.
  byId("announcer").replaceChildren(h("p", {}, message));
}

/** Dropped unless nothing has been said for a while. */
export function announceProgress(message) {
  if (performance.now() >= quietUntil) announce(message);
}
