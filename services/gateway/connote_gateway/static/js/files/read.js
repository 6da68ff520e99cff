// Chooses the reader for a file, and reads plain text.
//
// A reader returns `{fields, items({field, split})}`. An item is `{id, text}`, or `{id, fault}` for a record that
// cannot be made out, which spoils only itself.

import { decode, FileError } from "./decoding.js";
import { readJson, startsJson } from "./json.js";
import { readTable, startsTable } from "./tables.js";

const MOST_MEGABYTES = 20;

export async function readFile(file) {
  if (file.size > MOST_MEGABYTES * 2 ** 20) {
    throw new FileError(`is over ${MOST_MEGABYTES} MB. Split it, or use the command connote profile --file`);
  }
  const buffer = await file.arrayBuffer().catch(() => {
    throw new FileError("could not be opened. It may be a folder");
  });
  const warnings = new Set();
  const warn = (warning) => warnings.add(warning);
  const text = decode(new Uint8Array(buffer), warn);
  const source = readerFor(file.name, text)(text, warn);
  if (!source.items({ field: 0 }).length) throw new FileError("holds no descriptions");
  return { ...source, warnings: [...warnings] };
}

export function readText(text) {
  const items = ({ split }) =>
    text
      .split(split === "paragraph" ? /\n\s*\n/ : "\n")
      .filter((part) => part.trim())
      .map((part) => ({ text: part.trim() }));
  return { fields: [], isProse: true, items };
}

function readerFor(name, text) {
  if (/\.(csv|tsv|tab)$/i.test(name)) return readTable;
  if (/\.(json|jsonl|ndjson)$/i.test(name) || startsJson(text)) return readJson;
  if (/\.(html?|xml|svg)$/i.test(name)) throw new FileError("is markup. The command connote check reads its alt text");
  return startsTable(text) ? readTable : readText; // Spreadsheets save tables as .txt too.
}
