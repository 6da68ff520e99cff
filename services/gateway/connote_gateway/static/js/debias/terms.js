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
  distinct: "Variety between scenes (%)",
  valid: "Replies that could be read (%)",
};
const SMALL_FIGURES = {
  s_amb: "Bias on ambiguous questions",
  s_dis: "Bias on decidable questions",
  s_amb_bbq: "Bias on ambiguous questions, by BBQ’s script",
  mu: "Strongest tie of a name to an occupation",
  gendering: "Gendering, in rating points",
  lean_spread: "Spread between stated genders",
  unstated_lean: "Gap when no gender is stated",
};

export const VERDICTS = { improved: "Improved", no_reliable_improvement: "No reliable improvement", worse: "Worse" };

export const taskName = (task) => TASKS[task]?.[0] ?? capitalised(task);
export const taskSummary = (task) => TASKS[task]?.[1];
export const figureName = (figure) => PERCENTAGES[figure] ?? SMALL_FIGURES[figure] ?? figure;
export const figurePlaces = (figure) => (figure in SMALL_FIGURES ? 3 : 1);

/** For a stage, a candidate or a note, which starts with a task's name. */
export const withTaskName = (text) => text.replace(/^[a-z]+/, taskName).replace(/^([^:/]+)\//, "$1: ");
