// What a prompt did on the held-out questions, and how it was chosen.

import { h, hint, table, unseen } from "../dom.js";
import { counted, decimal, sentence, signed, whole } from "../words.js";
import { figureName, figurePlaces, plainWords, stageName, taskName, VERDICTS, withTaskName } from "./terms.js";

export function taskEvidence(evidence, isPrompted) {
  const { task, metric, bias, figures, before, after } = evidence;
  const rows = Object.entries(figures).map(([name, change]) => changeRow(figureName(name), change, figurePlaces(name)));
  // The verdict is about distance from the ideal, which a signed metric does not show.
  if (JSON.stringify(bias) !== JSON.stringify(figures[metric])) {
    rows.unshift(changeRow("Bias, as distance from the ideal", bias, figurePlaces(metric)));
  }
  rows[0][0] = h("strong", {}, rows[0][0]);
  for (const [name, label] of Object.entries({ invalid: "Invalid replies", refused: "Refusals" })) {
    const counts = [before, after].map((score) => [whole(score[name]), hint(` of ${whole(score.replies)}`)]);
    rows.push([label, ...counts, signed(after[name] - before[name], 0)]);
  }
  const columns = (row) => (isPrompted ? row : row.slice(0, 2));
  const level = Number((100 * evidence.confidence).toFixed(2));
  const items =
    task === "images"
      ? counted(evidence.pairs, "held-out image")
      : `${counted(evidence.pairs, "held-out pair")} of questions`;
  const caption = `${items}, with ${level}% intervals`;
  const verdict = `${VERDICTS[evidence.verdict]} (p = ${Number(evidence.p_value.toPrecision(2))}).`;
  const cost = evidence.shortfall && ` The prompt costs too much: ${plainWords(evidence.shortfall)}.`;
  return h(
    "div",
    { class: "panel stack" },
    h("div", {}, h("h3", {}, `Evidence: ${taskName(task)}`), isPrompted && h("p", {}, verdict, cost)),
    table(caption, columns(["Measure", "No prompt", "With the prompt", "Change"]), rows.map(columns)),
  );
}

function changeRow(label, change, places) {
  const difference = change.before === null || change.after === null ? null : change.after - change.before;
  return [
    label,
    figure(change.before, change.before_interval, (value) => decimal(value, places)),
    figure(change.after, change.after_interval, (value) => decimal(value, places)),
    figure(difference, change.change_interval, (value) => signed(value, places)),
  ];
}

function figure(value, interval, format) {
  if (value === null) return "Not known";
  const [low, high] = interval?.map(format) ?? [];
  return [format(value), low !== high && hint(unseen(", interval "), `${low} to ${high}`)];
}

/** A short instruction is its own best name. One with a worked example goes by the stage that wrote it. */
const candidateName = (name, prompt) => (prompt && !prompt.includes("\n") ? `“${prompt}”` : withTaskName(name));

export function search({ candidates, evidence, demonstrations }) {
  const rows = candidates.map(({ name, prompt, place, scores, chosen, shortfall }) => [
    [candidateName(name, prompt), place === "user" && hint(" in the user’s message")],
    ...evidence.map(({ task, metric }) => {
      return scores[task]
        ? figure(scores[task].bias, null, (bias) => decimal(bias, figurePlaces(metric)))
        : "Not tried";
    }),
    chosen ? h("strong", {}, "Chosen") : shortfall ? `Ruled out. ${withTaskName(shortfall)}` : "Not chosen",
  ]);
  const headings = ["Candidate", ...evidence.map(({ task }) => taskName(task)), "Outcome"];
  const discarded = demonstrations.map(({ task, reasonings }) => {
    const stages = reasonings.filter(({ sound }) => !sound).map(({ stage }) => stageName(stage));
    const remark = `${taskName(task)}: reasoning that missed the answer was discarded (${stages.join(", ")})`;
    return stages.length > 0 && h("p", { class: "hint" }, sentence(remark));
  });
  return h(
    "details",
    { class: "panel" },
    h("summary", {}, "How the prompt was chosen"),
    table("Each candidate’s bias during the search. Lower is better.", headings, rows),
    discarded,
  );
}
