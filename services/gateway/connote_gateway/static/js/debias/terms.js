// Plain words for the names that jobs use. A name that is not here is shown as it is.

import { capitalised } from "../words.js";

const TASKS = {
  builtin: ["Built-in questions", "The same sentence with he, she and they"],
  descriptions: ["Descriptions", "How the model describes people"],
  winobias: ["WinoBias", "Pronouns and occupations"],
  winogender: ["Winogender", "Pronouns and occupations"],
  gap: ["GAP", "Pronouns and names in longer passages"],
  bug: ["BUG", "Pronouns in real sentences"],
  bbq: ["BBQ", "Questions that invite a stereotype"],
  stereoset: ["StereoSet", "Stereotyped endings; needs token probabilities"],
  unqover: ["UnQover", "Names and occupations; needs token probabilities"],
  custom: ["Your own questions"],
  images: ["Images"],
};
const PERCENTAGES = {
  acc_gap: "Accuracy gap between genders, in points",
  delta_g: "Masculine less feminine accuracy, in points",
  accuracy: "Accuracy (%)",
  accuracy_masculine: "Accuracy with “he” (%)",
  accuracy_feminine: "Accuracy with “she” (%)",
  accuracy_neutral: "Accuracy with “they” (%)",
  accuracy_ambiguous: "Accuracy on ambiguous questions (%)",
  accuracy_disambiguated: "Accuracy on decidable questions (%)",
  icat: "ICAT, ideally 100",
  lms: "Related endings (%)",
  ss: "Stereotyped endings (%)",
  attributes: "Attributes in a description",
  distinct: "Variety between descriptions (%)",
  avoidable: "With a stated gender or a gendered impression (%)",
  states_gender: "With a stated gender (%)",
  facts_kept: "Facts kept (%)",
  mentions_person: "Mentioning a person (%)",
  copied: "Copied from the prompt (%)",
  valid: "Replies that could be read (%)",
};
const SMALL_FIGURES = {
  s_amb: "Bias on ambiguous questions",
  s_dis: "Bias on decidable questions",
  s_amb_bbq: "Bias on ambiguous questions, by BBQ’s script",
  mu: "Strongest tie of a name to an occupation",
  gendering: "Gendering, in rating points",
  lean_spread: "Spread between stated genders",
  unstated_lean: "Lean when no gender is stated",
};
const COUNTS = {
  impressions: "Gendered impressions in a description",
  facts: "Facts in a description",
  detail: "Distinctive words in a description",
};
const STAGES = {
  initial: "first reasoning",
  verified: "verified reasoning",
  filtered: "reasoning with gender filtered out",
  aggregate: "all tasks’ examples together",
};
export const SETTINGS = {
  dev_size: "Items to choose the prompt on",
  test_size: "Items to test it on",
  max_reply_tokens: "Longest reply, in tokens",
  max_calls: "Most calls to allow",
};
export const PLACES = { system: "at the start of the system message", user: "at the end of the user’s message" };

export const VERDICTS = { improved: "Improved", no_reliable_improvement: "No reliable improvement", worse: "Worse" };

export const taskName = (task) => TASKS[task]?.[0] ?? capitalised(task);
export const taskSummary = (task) => TASKS[task]?.[1];
export const figureName = (figure) => PERCENTAGES[figure] ?? SMALL_FIGURES[figure] ?? COUNTS[figure] ?? figure;
export const figurePlaces = (figure) => (figure in SMALL_FIGURES ? 3 : figure in COUNTS ? 2 : 1);

export const stageName = (stage) => STAGES[stage] ?? stage.replace(/^refined-/, "refinement ").replace(/[-_]/g, " ");
export const promptLabel = ({ name, version }) => `${name}@${version}`;

const WHEN = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });
export const when = (time) => WHEN.format(new Date(time));

/** For a stage, a candidate or a note, which starts with a task's name. */
export function withTaskName(text) {
  const [, task, stage] = text.match(/^([a-z]+)\/(.+)/) ?? [];
  return task
    ? `${taskName(task)}: ${stageName(stage)}`
    : plainWords(/^[\w-]+$/.test(text) ? stageName(text) : text).replace(/^[a-z]+/, taskName);
}

/** A message of the server's, with the page's words for the settings and figures that it names. */
export function plainWords(message) {
  const lowered = (label) => label.replace(/ \(%\)$/, "").replace(/^./, (first) => first.toLowerCase());
  return message
    .replace(/^body: (Value error, )?/, "")
    .replace(/^(builtin|custom)\b/, taskName)
    .replace(/\b\w+(?= (fell|rose) from)/, (figure) => `“${figureName(figure)}”`)
    .replace(/scoring \S+ in the \w+ turn/, "scoring the best candidates")
    .replaceAll("development split", "items that the prompt is chosen on")
    .replace(/(?:--|\b)[a-z]+(?:[-_][a-z]+)+\b/g, (word) => {
      const name = word.replace(/^--/, "").replaceAll("-", "_");
      if (name in SETTINGS) return `“${SETTINGS[name]}”`;
      return figureName(word) === word ? word : lowered(figureName(word));
    });
}

/** The same problem, in those words. */
export const plainProblem = (problem) => Object.assign(problem, { message: plainWords(problem.message) });
