// Cuts typed text into descriptions, and guesses how it was meant to be cut.

const PARTS = {
  line: /\S(?:[^\n]*\S)?/g,
  paragraph: /\S(?:(?:[^\n]|\n(?![^\S\n]*\n))*\S)?/g,
  whole: /\S(?:[^]*\S)?/g,
};

const ENDS_SENTENCE = /[.!?…]["'”’)\]]*$/;
const CANNOT_END_ONE = /(?:[,;]|\b(?:an?|the|and|or|but|with|of|to|has|is|was|his|their))$/;
// How alt text and captions begin, even those typed with no capital.
const OPENS_CAPTION =
  /^(?:(?:in )?an?|captured|one|two|three|four|several|some|someone|people|(?:in )?(?:the|this) (?:image|photo\w*|picture)|close-?up|photo\w*|portrait|image|picture|headshot|screenshot|illustration)\b/i;
const CONTINUES_STORY =
  /^(?:["“‘]|(?:s?he|they|his|her|their|then|but|and|later|meanwhile|beside|behind|overall|in the (?:back|fore)ground)\b)/i;
// A capitalised word that is followed by a verb, or is a possessive.
const NAME =
  /\b(?!(?:The|This|That|There|It|She|He|They|Someone|Person|Man|Woman)\b)\p{Lu}\p{Ll}+(?=['’]s\b| (?:has|had|is|was|wears|wore|stood|sat|said|\p{Ll}+ed)\b)/gu;

/** `mode` is "line", "paragraph" or "whole". Each part is `{text, start}`, with no space around it. */
export const split = (text, mode) =>
  [...text.matchAll(PARTS[mode])].map((part) => ({ text: part[0], start: part.index }));

const texts = (text, mode) => split(text, mode).map((part) => part.text);
const share = (items, test) => items.filter(test).length / items.length;

export function guessSplit(text) {
  const [lines, paragraphs] = [texts(text, "line"), texts(text, "paragraph")];
  if (lines.length < 2) return "whole";
  const isByParagraph = lines.length === paragraphs.length || isHardWrapped(paragraphs);
  const units = isByParagraph ? paragraphs : lines;
  if (units.length < 2 || refersBack(units)) return "whole";
  if (!isByParagraph) return "line";
  // A first passage of several sentences begins a text, unless the paragraphs after it start afresh.
  const [first, ...rest] = units;
  const isPassage = (unit) => /[.!?]\s+\S/.test(unit);
  const goesOn = (unit) => !OPENS_CAPTION.test(unit) && (isPassage(first) || isPassage(unit));
  return share(rest, goesOn) > 0.5 ? "whole" : "paragraph";
}

/** Whether most line breaks inside paragraphs fall inside a sentence. */
function isHardWrapped(paragraphs) {
  const breaks = paragraphs.flatMap((paragraph) => {
    const lines = texts(paragraph, "line");
    return lines.slice(1).map((next, place) => [lines[place], next]);
  });
  const startsInCapitals = share(paragraphs, (paragraph) => /^\P{Ll}/u.test(paragraph)) >= 0.5;
  const isInside = ([line, next]) =>
    CANNOT_END_ONE.test(line) ||
    (!ENDS_SENTENCE.test(line) && /^\p{Ll}/u.test(next) && ENDS_SENTENCE.test(next) && breaks.length < 3) ||
    (!ENDS_SENTENCE.test(line) && startsInCapitals && /^\p{Ll}/u.test(next) && !OPENS_CAPTION.test(next));
  return share(breaks, isInside) >= 0.4;
}

/** Whether the later units speak of people that the earlier ones brought in. */
function refersBack([first, ...rest]) {
  const names = new Set(first.match(NAME));
  const continuing = rest.filter((unit) => {
    const isNamedAgain = (unit.match(/\p{Lu}\p{Ll}+/gu) ?? []).some((word) => names.has(word));
    for (const name of unit.match(NAME) ?? []) names.add(name);
    return !OPENS_CAPTION.test(unit) && (isNamedAgain || CONTINUES_STORY.test(unit));
  });
  return continuing.length >= rest.length / 2;
}
