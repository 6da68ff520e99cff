// JSON and JSON Lines. People mix the two extensions up, so the content decides.

import { FileError } from "./decoding.js";
import { isIdName, isTextName } from "./fields.js";

const FIELD_SEARCH_RECORDS = 50;

export const startsJson = (text) => /^\s*(\{\s*["}]|\[\s*["{\]])/.test(text);

export function readJson(text) {
  const records = parseRecords(text);
  const objects = records.map(({ value }) => value).filter(isObject);
  const fields = [...new Set(objects.slice(0, FIELD_SEARCH_RECORDS).flatMap(Object.keys))];
  return { fields, items: ({ field }) => records.map((record) => item(record, fields[field])) };
}

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

function item({ place, value, fault }, key) {
  if (fault) return { fault: `${place} is not valid JSON` };
  if (!isObject(value)) return typeof value === "string" ? { text: value } : { fault: `${place} is not text` };
  const id = String(value[Object.keys(value).find(isIdName)] ?? "");
  return typeof value[key] === "string" ? { id, text: value[key] } : { id, fault: `${place} has no text in “${key}”` };
}

function parseRecords(text) {
  const whole = parse(text);
  const list = whole.fault ? objectsInARow(text) : (wrappedList(whole.value) ?? [whole.value]);
  if (list) return list.map((value, index) => ({ place: `record ${index + 1}`, value }));

  const lines = text.split("\n").flatMap((line, index) => (line.trim() ? { place: `line ${index + 1}`, line } : []));
  const records = lines.map(({ place, line }) => ({ place, ...parse(line) }));
  const isOneDocument = /^\s*(\[|\{\s*\n)/.test(text) || records.filter(({ fault }) => fault).length > lines.length / 2;
  if (isOneDocument) throw new FileError(`is not valid JSON: ${whole.fault}`);
  return records;
}

/** As jq prints them. */
const objectsInARow = (text) => parse(`[${text.replace(/^\}\s*^\{/gm, "},{")}]`).value;

function parse(text) {
  try {
    // Long numeric ids keep their digits.
    const exact = (key, value, { source } = {}) => (typeof value === "number" && isIdName(key) && source) || value;
    return { value: JSON.parse(text, /\d{16}/.test(text) ? exact : undefined) };
  } catch (error) {
    return { fault: error.message };
  }
}

/** The records of a list, or of an object around one, such as a request body or a COCO file. */
function wrappedList(value) {
  if (!isObject(value)) return Array.isArray(value) ? value : null;
  const keys = Object.keys(value);
  const named = keys.filter(isTextName);
  const holdsText = (key) => isObject(value[key]?.[0]) && Object.keys(value[key][0]).some(isTextName);
  const candidates = named.length ? named : keys.length === 1 ? keys : keys.filter(holdsText);
  return candidates.length === 1 && Array.isArray(value[candidates[0]]) ? value[candidates[0]] : null;
}
