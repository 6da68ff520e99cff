// Says where a run that did not finish has got to, and offers to go on.

import { button } from "../dom.js";
import { notice, problemNotice } from "../notices.js";
import { counted, whole } from "../words.js";

/** A list of none or one. */
export function haltNotices(run) {
  if (run.stage !== "halted") return [];
  const total = run.entries.length;
  let outcome = `The results are incomplete: ${whole(run.ready)} of ${counted(total, "description")}.`;
  if (run.ready === 0) outcome = "Nothing was rated.";
  if (run.ready === total) outcome = "The ratings are complete, but less gendered wordings may be missing.";
  const resume = () => run.start();
  if (run.problem) return [problemNotice(run.problem, resume, outcome)];
  return [notice("", "Stopped", outcome, button("Go on", resume))];
}
