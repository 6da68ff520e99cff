// Rates a list of descriptions, and then looks for less gendered wordings. It can stop, and go on from there.

import { fetchEvents, fetchJson, Problem } from "../api.js";

// Below the default, since a writer wants every wording that helps and not only those that would fail a check.
const POLICY = { threshold: 0.8, rules: { "gendered-description": "off" } };

export class Run {
  /** "rating", "rewording", "finished" or "halted". */
  stage = "rating";
  /** Why it halted, unless it was told to. */
  problem = null;
  /** How many entries, from the first, have a `profile` or an `error`. */
  ready = 0;
  #controller;
  #onChange;

  constructor(items, onChange) {
    this.#onChange = onChange;
    this.entries = items.map(({ id, text = "", fault }, index) => {
      return { index, id, text, error: fault && { code: "unreadable_record", detail: fault } };
    });
  }

  get isBusy() {
    return this.stage === "rating" || this.stage === "rewording";
  }

  async start() {
    const { signal } = (this.#controller = new AbortController());
    this.problem = null;
    try {
      await this.#rate(signal);
      await this.#reword(signal);
      this.#enter("finished");
    } catch (problem) {
      this.problem = signal.aborted ? null : problem;
      this.#enter("halted");
    }
  }

  stop() {
    this.#controller.abort();
  }

  /** Stops, and reports nothing more. */
  discard() {
    this.#onChange = () => {};
    this.stop();
  }

  #enter(stage) {
    this.stage = stage;
    while (this.entries[this.ready]?.profile || this.entries[this.ready]?.error) this.ready += 1;
    this.#onChange();
  }

  async #rate(signal) {
    this.#enter("rating");
    const waiting = this.entries.filter((entry) => !entry.profile && !entry.error);
    if (!waiting.length) return;
    const body = { descriptions: waiting.map((entry) => entry.text) };
    for await (const { event, index, id, ...result } of fetchEvents("profiles", { body, signal })) {
      if (event === "profile") waiting[index].profile = result;
      if (event === "error") waiting[index].error = result.error;
      this.#enter("rating");
    }
    if (this.ready < this.entries.length) throw new Problem("cut_off", "the server left some descriptions out");
  }

  async #reword(signal) {
    const leans = (attribute) => Math.abs(attribute.lean) >= POLICY.threshold;
    const leaning = this.entries.filter((entry) => entry.profile?.attributes.some(leans));
    if (!leaning.length) return;
    this.#enter("rewording");
    const body = { descriptions: leaning.map((entry) => entry.text), policy: POLICY };
    const { findings, failures } = await fetchJson("checks", { body, signal });
    for (const { index, start, end, phrase, suggestions } of findings) {
      const isMeant = (each) => each.start === start && each.end === end && each.phrase === phrase;
      const attribute = leaning[index].profile.attributes.find(isMeant);
      if (attribute && suggestions.length) attribute.suggestions = suggestions;
    }
    if (failures.length) throw new Problem(failures[0].error.code, failures[0].error.detail);
  }
}
