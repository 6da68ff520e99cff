// Says where a run that did not finish has got to, and offers to go on.

import { button } from "../dom.js";
import { notice, problemNotice } from "../notices.js";
import { counted, whole } from "../words.js";

/** A list of none or one. `more` is added to what it says. */
export function haltNotices(run, more = "") {
  if (run.stage !== "halted") return [];
  const outcome = `${progress(run)} ${more}`.trim();
  const resume = () => run.start();
  if (run.problem) return [problemNotice(run.problem, resume, outcome)];
  return [notice("", "Stopped", outcome, button("Go on", resume))];
}

function progress({ entries, settled }) {
  if (!entries.some((entry) => entry.profile)) return "Nothing was rated.";
  if (settled < entries.length) {
    return `The results are incomplete: ${whole(settled)} of ${counted(entries.length, "description")}.`;
  }
  const isChecked = entries.every((entry) => entry.error || entry.statedGenders);
  return `The ratings are complete, but ${isChecked ? "the summary is" : "the suggestions are"} missing.`;
}
