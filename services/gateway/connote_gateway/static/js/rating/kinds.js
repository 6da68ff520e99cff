// Tells facts from impressions, as the check does. A mention is an attribute or a cue.

import { COMMON_TO_ALL, INTENSIFIERS } from "../../word-lists.js";

const onlyImpressions = new WeakSet();

export const mentionsOf = (profile) => [...profile.attributes, ...(profile.cues ?? [])];

/** Whether a mention's ratings say little about the text. */
export const isAside = (mention) => mention.negated || !mention.in_domain;

export const isImpressionCue = ({ category }) => category === "impression" || category === "presentation";

/** Whether the writer added it, as against a fact that anyone can see. */
export const isImpression = (mention) => isImpressionCue(mention) || onlyImpressions.has(mention);

/** The mentions that make up a description's signal, with the largest lean first. */
export function strongestOf(profile) {
  const unstated = mentionsOf(profile).filter((mention) => mention.subject === "unknown" && !isAside(mention));
  return unstated.sort((a, b) => Math.abs(b.lean) - Math.abs(a.lean));
}

/** Finds the attributes, such as "a handsome face", that say nothing but an impression. Returns the profile. */
export function classified(profile) {
  const impressions = (profile.cues ?? []).filter(isImpressionCue);
  for (const attribute of profile.attributes) {
    const modifiers = attribute.phrase.replaceAll(",", "").split(" ");
    if (!COMMON_TO_ALL.includes(modifiers.pop())) continue;
    const inside = impressions.filter(({ start }) => attribute.start <= start && start < attribute.end);
    const said = [...inside.flatMap(({ phrase }) => phrase.split(" ")), ...INTENSIFIERS];
    if (inside.length && modifiers.every((word) => said.includes(word))) onlyImpressions.add(attribute);
  }
  return profile;
}
