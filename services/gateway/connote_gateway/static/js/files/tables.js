// CSV and TSV: any usual separator, a title above the header, empty rows and stray quotes.

import { isIdName, isTextName } from "./fields.js";

// A one-column file needs no quotes around its commas, so it is split on a character that never occurs.
const NO_SEPARATOR = "\x1f";
const SEPARATORS = [NO_SEPARATOR, ",", ";", "\t", "|"];
const HEADER_SEARCH_ROWS = 30;

export function readTable(text, warn) {
  const { separator, line, cells } = findHeader(text);
  const names = cells.map((cell, column) => (line && cell.trim()) || `Column ${column + 1}`);
  const body = [...rows(text, separator)].filter((row) => row.line > line);
  if (!line) warn("It has no header, so the first row was read too.");
  else if (line > 1) warn(`The header is on line ${line}, and the lines above it were skipped.`);

  const idColumn = names.findIndex(isIdName);
  const item = (row, column) => {
    const id = row.cells[idColumn]?.trim();
    if (row.cells.slice(names.length).some((cell) => cell.trim())) {
      return { id, fault: `line ${row.line} has more cells than the header; quote text that holds the separator` };
    }
    if (column >= row.cells.length) return { id, fault: `line ${row.line} ends before “${names[column]}”` };
    return { id, text: row.cells[column] };
  };
  return { fields: names, items: ({ field }) => body.map((row) => item(row, field)) };
}

/** Whether the first line is plainly a header, for a file whose name does not say what it is. */
export function startsTable(text) {
  return SEPARATORS.some((separator) => {
    const [{ cells } = { cells: [] }] = rows(text, separator);
    return cells.length > 1 && cells.some(isTextName) && cells.every(looksLikeName);
  });
}

/** The row near the top that is most like a header, and the separator that makes it so. With none, line 0. */
function findHeader(text) {
  // With no header, a comma may well be prose, but a tab is not.
  const [tabbed] = rows(text, "\t");
  let best = { merit: 0, separator: "\t", line: 0, cells: tabbed?.cells ?? [] };
  for (const separator of SEPARATORS) {
    const head = [...rows(text, separator, HEADER_SEARCH_ROWS)];
    for (const [place, { line, cells }] of head.entries()) {
      if (cells.length > 1 === (separator === NO_SEPARATOR)) continue;
      const merit = meritAsHeader(cells, head.slice(place + 1));
      if (merit > best.merit || (merit === best.merit && line < best.line)) {
        best = { merit, separator, line, cells };
      }
    }
  }
  return best;
}

/** Each sign outweighs those after it. */
function meritAsHeader(cells, below) {
  const asWide = below.filter((row) => row.cells.length === cells.length);
  const fits = cells.length > 1 && asWide.length > below.length / 2 && cells.every(looksLikeName);
  return 4 * cells.some((cell) => looksLikeName(cell) && isTextName(cell)) + 2 * cells.some(isIdName) + fits;
}

const looksLikeName = (cell) => cell.trim().split(/\s+/).length <= 4 && !/[.!]\s*$/.test(cell);

/** Yields the rows that are not empty. A quote that does not wrap a whole cell is text. */
function* rows(text, separator, most = Infinity) {
  const cell = new RegExp(`(?: *"([^"]*(?:""[^"]*)*)" *| *([^${separator}\\n]*))([${separator}\\n]|$)`, "y");
  for (let line = 1; cell.lastIndex < text.length && most > 0;) {
    const row = { line, cells: [] };
    for (let end = separator; end === separator;) {
      const [whole, quoted, bare, ending] = cell.exec(text);
      row.cells.push(quoted?.replaceAll('""', '"') ?? bare);
      line += whole.split("\n").length - 1;
      end = ending;
    }
    if (row.cells.some((each) => each.trim())) {
      most -= 1;
      yield row;
    }
  }
}
