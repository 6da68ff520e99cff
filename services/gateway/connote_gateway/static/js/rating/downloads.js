// Results as files. Every description is in them, and one that was never rated says so.

import { button } from "../dom.js";
import { save } from "../save.js";
import { TARGETS } from "../words.js";

const NOT_RATED = { code: "not_rated", detail: "the run ended before this description" };
const MEASURES = [...Object.keys(TARGETS), "lean"];
const COLUMNS = [
  ...["index", "id", "text", "model", "phrase", "start", "end", "person", "subject", "negated", "category"],
  ...[...MEASURES, "distinctiveness", "top", "decisive", "source", "in_domain"],
  ...MEASURES.flatMap((name) => [`${name}_low`, `${name}_high`]),
  ...["suggestions", "error_code", "error_detail"],
];
// Control codes, line separators, the marks that reorder text, and lone surrogates.
const UNSAFE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\p{Surrogate}]/gu;
// Some locales split cells at semicolons or tabs whatever the quoting, so a formula may start after one too.
const FORMULA_START = /(?<=^|[;\t\n])(?=[ "\t\n\xa0]{0,40}[=+\-@＝＋－＠]|[ \t\n]{40})/g;

export function downloadButtons(name, entries) {
  const records = () => entries().map(record);
  return [
    button("Download CSV", () => save(`${name}.csv`, csv(records()))),
    button("Download JSON Lines", () => save(`${name}.jsonl`, records().map(jsonLine).join(""))),
  ];
}

function record({ index, id, text, profile, error }) {
  return { index, id: id || String(index), text, ...(profile ?? { error: error || NOT_RATED }) };
}

const jsonLine = (value) => `${JSON.stringify(value)}\n`;

function csv(records) {
  const lines = records.flatMap(rows).map((row) => COLUMNS.map((column) => cell(row[column])));
  return `\ufeff${[COLUMNS, ...lines].join("\r\n")}\r\n`; // The mark tells Excel that this is UTF-8.
}

/** One for each attribute. Only the first has the text, which may be long. */
function rows({ attributes, error, text, ...common }) {
  if (!attributes?.length) return { ...common, text, error_code: error?.code, error_detail: error?.detail };
  return attributes.map((attribute, place) => {
    const row = { ...common, ...attribute, ...attribute.ratings, text: place ? "" : text };
    for (const name of MEASURES) [row[`${name}_low`], row[`${name}_high`]] = attribute.intervals?.[name] ?? [];
    const suggestions = attribute.suggestions?.map(({ phrase }) => phrase).join("; ");
    return { ...row, suggestions, top: attribute.decisive ? attribute.top : "" };
  });
}

/** Text is quoted, and can never become a formula. */
export function cell(value) {
  if (typeof value !== "string") return value ?? "";
  const spelledOut = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `"${value.replace(UNSAFE, spelledOut).replace(FORMULA_START, "'").replaceAll('"', '""')}"`;
}
