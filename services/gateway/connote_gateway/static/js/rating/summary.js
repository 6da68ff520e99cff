// What `connote report` says of the whole run.

import { byId, h, hint, redraw, table } from "../dom.js";
import { counted, decimal, leanWords, sentence, whole } from "../words.js";

const percent = (share) => `${decimal(100 * share, 0)}%`;
const hundredths = (value) => decimal(value, 2);

const MEASURES = {
  "states-gender": ["State or hint at a gender", percent],
  impressions: ["Gendered impressions, on average", hundredths],
  avoidable: ["Have either, which is avoidable", percent],
  facts: ["Facts, on average", hundredths],
  signal: ["Signal, where no gender is stated", hundredths],
  misgendered: ["Stated genders that differ from your label", percent],
  leakage: ["Leakage of your labels, where 0.5 is none", hundredths],
};
const MOST_PHRASES = 10;

let drawnRun = null;

export function showSummary(run) {
  const { report, labelFault } = run;
  const place = byId("summary");
  // After an edit the old figures stay until the new ones come, so that the list below does not jump.
  if (!report && run === drawnRun && run.isBusy) return;
  drawnRun = run;
  const isOpen = place.querySelector("details")?.open ?? false;
  redraw(place, report, () => report && summary(report, labelFault, isOpen), byId("results-heading"));
}

function summary({ descriptions, measures, phrases, impressions }, labelFault, isOpen) {
  const measured = measures.avoidable.n;
  const scope = measured
    ? `Of ${counted(descriptions, "description")}, ${whole(measured)} ${measured === 1 ? "mentions" : "mention"} a person. The figures are over those, with 95% intervals.`
    : "No description mentions a person, so there is nothing to measure.";
  const figures = Object.entries(MEASURES).map(
    ([name, [label, format]]) => measures[name] && figure(label, format, measures[name]),
  );
  const tables = [carriers(phrases), droppable(impressions)].filter(Boolean);
  return h(
    "section",
    { class: "panel stack summary", "aria-labelledby": "summary-heading" },
    h("div", {}, h("h3", { id: "summary-heading" }, "Summary"), h("p", { class: "hint" }, scope)),
    measured > 0 && h("dl", { class: "figures" }, figures),
    labelFault && h("p", { class: "doubt" }, `The “gender” column was not used. ${sentence(labelFault)}`),
    tables.length > 0 &&
      h(
        "details",
        { open: isOpen },
        h("summary", { id: "summary-more" }, "The words behind it"),
        h("div", { class: "stack" }, tables),
      ),
  );
}

function figure(label, format, { value, interval }) {
  const [low, high] = interval?.map(format) ?? [];
  const shown =
    value === null
      ? hint("Nothing to measure")
      : [h("strong", {}, format(value)), " ", low !== high && hint(`${low} to ${high}`)];
  return h("div", {}, h("dt", {}, label), h("dd", {}, shown));
}

function carriers(phrases) {
  const row = ({ phrase, kind, count, lean, share }) => [
    [phrase, hint(kind === "impressions" ? " (impression)" : " (fact)")],
    whole(count),
    leanWords(lean),
    percent(share),
  ];
  const caption = "What carries the signal where no gender is stated. Facts should stay.";
  return (
    phrases.length > 0 && table(caption, ["Words", "Count", "Lean", "Share"], phrases.slice(0, MOST_PHRASES).map(row))
  );
}

function droppable(impressions) {
  const rows = impressions
    .slice(0, MOST_PHRASES)
    .map(({ phrase, count, lean }) => [phrase, whole(count), leanWords(lean)]);
  return (
    rows.length > 0 && table("The commonest gendered impressions, which can go.", ["Impression", "Count", "Lean"], rows)
  );
}
