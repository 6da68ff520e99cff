// The stored prompts: their verdicts, which version of each is live, and promotion.

import { announce } from "../announcer.js";
import { fetchJson } from "../api.js";
import { button, byId, h, hint, redraw, unseen } from "../dom.js";
import { problemNotice } from "../notices.js";
import { plainProblem, promptLabel, VERDICTS, when } from "./terms.js";

let versions = [];
// The panel under the prompt that is on show: `{label, element}`.
let release = null;

export async function fetchPrompts(signal) {
  const all = [];
  for (;;) {
    const { prompts, total } = await fetchJson(`prompts?offset=${all.length}`, { signal });
    all.push(...prompts);
    if (all.length >= total || !prompts.length) return all;
  }
}

export function showPrompts(prompts, shownLabel) {
  versions = prompts;
  const newestFirst = [...Map.groupBy(prompts, ({ name }) => name).values()].flatMap((group) => group.toReversed());
  const rows = () =>
    prompts.length ? newestFirst.map((each) => row(each, shownLabel)) : h("li", { class: "none" }, "None yet.");
  redraw(byId("prompts"), [prompts, shownLabel], rows, byId("prompts-heading"));
  drawRelease();
}

export const verdictTag = (verdict, label = VERDICTS[verdict]) => h("span", { class: `tag ${verdict}` }, label);

function row(prompt, shownLabel) {
  const label = promptLabel(prompt);
  const link = {
    id: `prompt-${label}`,
    href: `#debias/prompts/${label}`,
    "aria-current": label === shownLabel && "true",
  };
  const tags = [
    prompt.live && h("span", { class: "tag live" }, prompt.promoted ? "Live, promoted" : "Live"),
    " ",
    prompt.empty ? verdictTag("", "No prompt found") : verdictTag(prompt.verdict),
  ];
  const details = hint(`${prompt.target_model} · ${when(prompt.created)}`);
  const promotion = promoteButton(prompt, ["Promote", unseen(` ${label}`)], `prompt-${label}`, byId("prompts-notice"));
  return h("li", { class: "small" }, h("a", link, h("strong", {}, label), " ", tags, " ", details), promotion);
}

/** An element that says whether a version is live and offers to make it so. It stays current. */
export function releaseOf(stored) {
  release = { label: promptLabel(stored), element: h("div", { class: "release stack" }) };
  drawRelease();
  return release.element;
}

function drawRelease() {
  const prompt = versions.find((each) => promptLabel(each) === release?.label);
  if (!prompt) return;
  const live = versions.find((each) => each.name === prompt.name && each.live);
  const build = () => {
    const failure = h("div");
    const state = h("p", { id: "release-state", tabindex: -1 }, liveWords(prompt, live));
    return [state, h("div", {}, promoteButton(prompt, "Promote this version", "release-state", failure)), failure];
  };
  redraw(release.element, [prompt, live], build, byId("job-heading"));
}

function liveWords(prompt, live) {
  const chats = `Chats that name “${prompt.name}”`;
  if (!live) return `No version is live. ${chats} get no prompt.`;
  if (live !== prompt) return `This version is not live. ${chats} get ${promptLabel(live)}.`;
  if (live.promoted) return `This version is live. ${chats} get it until you promote another.`;
  return `This version is live, as the newest that is fit to use. ${chats} get it. Promote it to keep newer ones from taking its place.`;
}

/** The button goes once it has worked, so the focus moves to the element `nextId`. */
function promoteButton(prompt, text, nextId, place) {
  const label = promptLabel(prompt);
  async function promote() {
    const doubt = `${label} was judged “${VERDICTS[prompt.verdict]}”. Make it the live version all the same?`;
    if (prompt.verdict !== "improved" && !confirm(doubt)) return;
    place.replaceChildren();
    try {
      await fetchJson(`prompts/${label}/promote`, { method: "POST" });
      byId(nextId)?.focus();
      announce(`${label} is live.`);
    } catch (problem) {
      const failure = problemNotice(plainProblem(problem), null, `${label} was not promoted.`);
      failure.classList.toggle("outage", !problem.status || problem.status >= 500);
      place.replaceChildren(failure);
    }
    dispatchEvent(new Event("debias-changed"));
  }
  return !prompt.empty && !prompt.promoted && Object.assign(button(text, promote), { id: `promote-${nextId}` });
}
