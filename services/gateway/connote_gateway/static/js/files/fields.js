// Which column, or key, holds the text and which the id.

const TEXT_NAME = /^(text|(image)?description|alt|alt(ernative)?text|caption|sentence|content)s?$/;

/** Makes "Alt Text", "alt_text" and "altText" one name. */
const plain = (name) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

export const isTextName = (name) => TEXT_NAME.test(plain(name));
export const isIdName = (name) => plain(name) === "id";

/** The position of the one field that can be meant, or -1. */
export function textField(names) {
  const usual = names.filter(isTextName);
  const candidates = usual.length ? usual : names.filter((name) => !isIdName(name));
  return candidates.length === 1 ? names.indexOf(candidates[0]) : -1;
}
