// Applies the check's edits. Their offsets count code points.

const wordsOf = (text) => text.match(/[\p{L}\p{N}'’-]+/gu) ?? [];
const GRAMMAR = /^(?:an?|the|and|but|with|is|are|was|has|have|looks?|very|their|s?he|they)$/i;

export function rewritten(text, rewrite) {
  const points = [...text];
  const [before, after] = [points.slice(0, rewrite.start).join(""), points.slice(rewrite.end).join("")];
  // A sentence that goes takes the spaces after it along.
  return (rewrite.text ? before + rewrite.text + after : before + after.replace(/^[^\S\n]+/, "")).trim();
}

/** What an impression's edit takes out. It may be more than this one, since it clears the whole sentence. */
export function droppedWords(text, { start, end, rewrite }) {
  const part = (from, to) => [...text].slice(from, to).join("");
  if (!rewrite.text) return [part(rewrite.start, rewrite.end)];
  const kept = Map.groupBy(wordsOf(rewrite.text), (word) => word.toLowerCase());
  const gone = wordsOf(part(rewrite.start, rewrite.end)).filter((word) => !kept.get(word.toLowerCase())?.pop());
  const telling = gone.filter((word) => !GRAMMAR.test(word));
  return telling.length ? telling : [part(start, end)];
}
