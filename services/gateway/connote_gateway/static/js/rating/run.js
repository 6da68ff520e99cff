// Takes descriptions through the server: ratings, then suggestions, then a summary. It can stop and go on from there.

import { fetchEvents, fetchJson, Problem } from "../api.js";
import { classified, isImpressionCue, mentionsOf } from "./kinds.js";

// The threshold is below the default, since a writer wants every wording that helps, not only those that fail a check.
const POLICY = { threshold: 0.8, rules: { "gendered-description": "off", "stated-gender": "warning" } };
// These are the description's own fault. Any other failure may pass, so the description is sent again.
const FINAL_CODE = /^(invalid_|too_many_|unreadable_)|_too_long$/;

const isSettled = ({ profile, error }) => Boolean(profile || (error && FINAL_CODE.test(error.code)));
const asProblem = ({ code, detail }) => new Problem(code, detail);

export class Run {
  /** "rating", "checking", "summarising", "finished" or "halted". */
  stage = "rating";
  /** Why it halted, unless it was told to. */
  problem = null;
  report = null;
  /** Why the report is without the measures that need gender labels, if the items had some. */
  labelFault = null;
  #controller;
  #onChange;
  #wantsReport;

  /**
   * An item is `{text, id?, gender?, error?}`. Its entry gains a `profile` or an `error`, and then `statedGenders`,
   * the words that state one. `earlier` holds what each edit replaced.
   */
  constructor(items, onChange, { wantsReport = false } = {}) {
    this.#onChange = onChange;
    this.#wantsReport = wantsReport;
    this.entries = items.map((item, index) => ({ ...item, text: item.text ?? "", index, earlier: [] }));
  }

  get isBusy() {
    return this.stage !== "finished" && this.stage !== "halted";
  }

  get settled() {
    return this.entries.filter(isSettled).length;
  }

  async start() {
    this.#controller?.abort();
    const controller = (this.#controller = new AbortController());
    this.problem = null;
    // A few descriptions that keep failing must not cost the others their suggestions and their summary.
    let firstFailure = null;
    try {
      firstFailure = await this.#rate(controller.signal);
      const checkFailure = await this.#check(controller.signal);
      firstFailure ??= checkFailure;
      await this.#summarise(controller.signal);
      if (firstFailure) throw firstFailure;
      this.#enter("finished");
    } catch (problem) {
      if (controller !== this.#controller) return;
      this.problem = controller.signal.aborted ? null : (firstFailure ?? problem);
      this.#enter("halted");
    }
  }

  stop() {
    this.#controller.abort();
  }

  /** Gives a description new words, and rates those. */
  revise(entry, next) {
    const { text, profile, error, statedGenders } = entry;
    entry.earlier.push({ text, profile, error, statedGenders });
    this.#replace(entry, { text: next, profile: undefined, error: undefined, statedGenders: undefined });
  }

  undo(entry) {
    this.#replace(entry, entry.earlier.pop());
  }

  #replace(entry, state) {
    Object.assign(entry, state);
    this.report = null;
    this.start();
  }

  #enter(stage) {
    this.stage = stage;
    this.#onChange(this);
  }

  /** Returns the problem of a description that failed for a reason that may pass, as `#check` does. */
  async #rate(signal) {
    this.#enter("rating");
    const waiting = this.entries.filter((entry) => !isSettled(entry));
    if (!waiting.length) return null;
    const body = { descriptions: waiting.map((entry) => entry.text) };
    this.report = null;
    for await (const { event, index, id, error, ...profile } of fetchEvents("profiles", { body, signal })) {
      if (event === "profile") Object.assign(waiting[index], { profile: classified(profile), error: undefined });
      if (event === "error") waiting[index].error = error;
      this.#onChange(this);
    }
    const left = waiting.find((entry) => !isSettled(entry));
    return left && asProblem(left.error ?? { code: "cut_off", detail: "the server left some descriptions out" });
  }

  async #check(signal) {
    const waiting = this.entries.filter((entry) => entry.profile && !entry.statedGenders);
    if (!waiting.length) return null;
    this.#enter("checking");
    const body = { descriptions: waiting.map((entry) => entry.text), policy: POLICY };
    const { findings, notes = [], failures } = await fetchJson("checks", { body, signal });
    signal.throwIfAborted();
    const remarks = Map.groupBy([...findings, ...notes], ({ index }) => index);
    const passing = failures.filter(({ error }) => !FINAL_CODE.test(error.code));
    const unchecked = new Set(passing.map(({ index }) => index));
    for (const [index, entry] of waiting.entries())
      if (!unchecked.has(index)) annotate(entry, remarks.get(index) ?? []);
    return passing[0] && asProblem(passing[0].error);
  }

  async #summarise(signal) {
    const rated = this.entries.filter((entry) => entry.profile);
    if (!this.#wantsReport || this.report || !rated.length) return;
    this.#enter("summarising");
    const ask = (descriptions) => fetchJson("reports", { body: { descriptions }, signal });
    const report = await ask(rated.map(({ text, gender }) => ({ text, gender: gender ?? undefined }))).catch(
      (problem) => {
        // A column of that name may hold codes, or something else. The other measures do not need it.
        if (problem.status !== 422 || !rated.some(({ gender }) => gender)) throw problem;
        this.labelFault = problem.message;
        return ask(rated.map(({ text }) => text));
      },
    );
    signal.throwIfAborted();
    this.report = report;
  }
}

/** Puts what the check found on the attributes and cues that it is about. */
function annotate(entry, remarks) {
  entry.statedGenders = remarks.filter(({ rule }) => rule === "stated-gender").map(({ phrase }) => phrase);
  const mentions = mentionsOf(entry.profile);
  for (const { rule, start, end, phrase, suggestions, rewrite } of remarks) {
    const inside = mentions.filter((each) => start <= each.start && each.start < end);
    const named = inside.find((each) => each.phrase === phrase);
    if (named && suggestions.length) named.suggestions = suggestions;
    if (!rewrite && rule !== "gendered-impression") continue;
    // A null rewrite marks an impression that can go, though the check could not mend the sentence.
    for (const cue of inside.filter(isImpressionCue)) cue.rewrite ??= rewrite;
  }
}
