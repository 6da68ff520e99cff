// Bytes to text, whatever the encoding and line ends.

/** A file that cannot be read. The message follows the file's name. */
export class FileError extends Error {}

const SAMPLE_BYTES = 4096;
const SIGNATURES = {
  "PK\x03\x04": "is an Excel, Word or ZIP file. Save it as CSV or text",
  "\xd0\xcf\x11\xe0": "is an Excel or Word file. Save it as CSV or text",
  "\x1f\x8b": "is compressed. Unpack it first",
  "%PDF-": "is a PDF. Save it as text",
  "{\\rtf": "is rich text. Save it as plain text",
  "\x89PNG": "is an image. Connote reads descriptions, not pictures",
  "\xff\xd8\xff": "is an image. Connote reads descriptions, not pictures",
  "\xff\xfe\0\0": "is in UTF-32. Save it as UTF-8",
  "\0\0\xfe\xff": "is in UTF-32. Save it as UTF-8",
};
const CONTROL_CHARACTERS = /[\0-\x08\x0e-\x19\x1c-\x1f]/g;

export function decode(bytes, warn) {
  const sample = String.fromCharCode(...bytes.subarray(0, SAMPLE_BYTES));
  for (const [signature, fault] of Object.entries(SIGNATURES)) {
    if (sample.startsWith(signature)) throw new FileError(fault);
  }
  const wide = wideEncoding(sample);
  const text = wide ? new TextDecoder(wide).decode(bytes) : narrowText(bytes, warn);
  // A stray control character occurs in real exports; random bytes have about one in ten.
  const start = text.slice(0, SAMPLE_BYTES);
  if (start.match(CONTROL_CHARACTERS)?.length > Math.max(2, start.length / 30))
    throw new FileError("is not a text file");
  // Files that were joined end to end have a byte order mark at the start of each part.
  return text.replace(/\r\n?/g, "\n").replace(/^\ufeff/gm, "");
}

function wideEncoding(sample) {
  if (sample.startsWith("\xff\xfe")) return "utf-16le";
  if (sample.startsWith("\xfe\xff")) return "utf-16be";
  // Without a mark, English in UTF-16 has a zero in every other byte.
  const zeros = [0, 0];
  for (const { index } of sample.matchAll(/\0/g)) zeros[index % 2] += 1;
  if (Math.max(...zeros) <= sample.length / 4 || Math.min(...zeros) >= sample.length / 20) return null;
  return zeros[1] > zeros[0] ? "utf-16le" : "utf-16be";
}

/** Line by line, so that one line from an old program does not garble the others. */
function narrowText(bytes, warn) {
  const [utf8, windows] = [new TextDecoder("utf-8", { fatal: true }), new TextDecoder("windows-1252")];
  const lines = [];
  for (let start = 0, end; start < bytes.length; start = end) {
    end = bytes.indexOf(0x0a, start) + 1 || bytes.length;
    try {
      lines.push(utf8.decode(bytes.subarray(start, end)));
    } catch {
      warn("Some of it is not UTF-8, and was read as Windows-1252.");
      lines.push(windows.decode(bytes.subarray(start, end)));
    }
  }
  return lines.join("");
}
