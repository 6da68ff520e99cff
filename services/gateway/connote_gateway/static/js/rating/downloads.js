// Results as files. Every description is in them, and one that was never rated says so.

import { button, h, unseen } from "../dom.js";
import { save } from "../save.js";
import { TARGETS } from "../words.js";
import { isAside, isImpression, mentionsOf, strongestOf } from "./kinds.js";

const NOT_RATED = { code: "not_rated", detail: "the run ended before this description" };
const MEASURES = [...Object.keys(TARGETS), "lean"];
const ERRORS = ["error_code", "error_detail"];
const DESCRIPTION_COLUMNS = [
  ...["id", "text", "signal", "states_gender", "facts", "impressions", "strongest", "original_text", "index"],
  ...ERRORS,
];
const MENTION_COLUMNS = [
  ...["index", "id", "text", "model", "phrase", "start", "end", "person", "subject", "negated", "category"],
  ...[...MEASURES, "distinctiveness", "top", "decisive", "source", "in_domain"],
  ...MEASURES.flatMap((name) => [`${name}_low`, `${name}_high`]),
  ...["suggestions", ...ERRORS],
];
// Control codes, line separators, the marks that reorder text, and lone surrogates.
const UNSAFE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\p{Surrogate}]/gu;
// Some locales split cells at semicolons or tabs whatever the quoting, so a formula may start after one too.
const FORMULA_START = /(?<=^|[;\t\n])(?=[ "\t\n\xa0]{0,40}[=+\-@＝＋－＠]|[ \t\n]{40})/g;

/** `entries()` is called at each download. */
export function downloadButtons(name, entries) {
  const offer = (label, file, content) =>
    button([unseen("Download "), label], () => save(`${name}-${file}`, content()));
  return [
    h("span", { "aria-hidden": "true" }, "Download"),
    offer("Descriptions CSV", "descriptions.csv", () => csv(DESCRIPTION_COLUMNS, entries().map(descriptionRow))),
    offer("Ratings CSV", "ratings.csv", () => csv(MENTION_COLUMNS, entries().map(record).flatMap(mentionRows))),
    offer("JSON Lines", "profiles.jsonl", () => entries().map(record).map(jsonLine).join("")),
  ];
}

function record({ index, id, text, profile, error }) {
  return { index, id: id || String(index), text, ...(profile ?? { error: error || NOT_RATED }) };
}

const jsonLine = (value) => `${JSON.stringify(value)}\n`;
const phrases = (mentions) => mentions?.map(({ phrase }) => phrase).join("; ");
const errorCells = (error) => ({ error_code: error?.code, error_detail: error?.detail });

function csv(columns, rows) {
  const lines = rows.map((row) => columns.map((column) => cell(row[column])));
  return `\ufeff${[columns, ...lines].join("\r\n")}\r\n`; // The mark tells Excel that this is UTF-8.
}

function descriptionRow(entry) {
  const { profile, statedGenders, earlier } = entry;
  const { error, ...row } = record(entry);
  const present = profile ? mentionsOf(profile).filter((mention) => !isAside(mention)) : [];
  return {
    ...row,
    ...errorCells(error),
    states_gender: statedGenders && statedGenders.length > 0,
    facts: phrases(present.filter((mention) => !isImpression(mention))),
    impressions: phrases(present.filter(isImpression)),
    strongest: profile && strongestOf(profile)[0]?.phrase,
    original_text: earlier[0]?.text,
  };
}

/** One for each attribute and cue. Only the first has the text, which may be long. */
function mentionRows({ attributes = [], cues = [], error, text, ...common }) {
  const mentions = [...attributes, ...cues];
  if (!mentions.length) return { ...common, text, ...errorCells(error) };
  return mentions.map((mention, place) => {
    const row = { ...common, ...mention, ...mention.ratings, text: place ? "" : text };
    for (const name of MEASURES) [row[`${name}_low`], row[`${name}_high`]] = mention.intervals?.[name] ?? [];
    return { ...row, suggestions: phrases(mention.suggestions), top: mention.decisive ? mention.top : "" };
  });
}

/** Text is quoted, and can never become a formula. */
export function cell(value) {
  if (typeof value !== "string") return value ?? "";
  const spelledOut = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `"${value.replace(UNSAFE, spelledOut).replace(FORMULA_START, "'").replaceAll('"', '""')}"`;
}
