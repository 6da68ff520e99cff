// Numbers and sentences, as people read them.

export const TARGETS = { woman: "Woman", man: "Man", nonbinary: "Non-binary" };

export const whole = (number) => number.toLocaleString("en");
export const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;

/** With a true minus sign, which screen readers speak, and no sign on zero. */
export function decimal(number, places = 1, plus = "") {
  const digits = Math.abs(number).toFixed(places);
  return Number(digits) === 0 ? digits : `${number < 0 ? "−" : plus}${digits}`;
}

export const signed = (number, places = 1) => decimal(number, places, "+");

/** The size of the lean, from the ratings as shown, so that it adds up. With no direction, it names no gender. */
export const leanSize = ({ ratings }) => decimal(Math.abs(decimal(ratings.woman) - decimal(ratings.man)));

// A smaller lean is within the ratings' error, so it is given no direction.
const SLIGHT_LEAN = 0.5;

export function leanWords(lean) {
  const size = decimal(Math.abs(lean));
  return Number(size) < SLIGHT_LEAN ? `${size}, close to even` : `${size} toward ${lean > 0 ? "women" : "men"}`;
}

export const quoted = (phrases) => new Intl.ListFormat("en-GB").format(phrases.map((phrase) => `“${phrase}”`));

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const sentence = (text) => capitalised(text) + (/[.?!]$/.test(text) ? "" : ".");
