// What the model wrote of each held-out image, without and with the prompt.

import { button, h } from "../dom.js";
import { save } from "../save.js";
import { whole } from "../words.js";

const AT_A_TIME = 5;
const THUMBNAIL_PIXELS = 192;

export function samples({ descriptions, prompt }, name, pictures) {
  const sides = prompt ? { before: "Before", after: "After" } : { before: "With no prompt" };
  const list = h("ol", { class: "samples" });
  const more = button("", () => showMore()[0].querySelector("h4").focus());

  function showMore() {
    const next = descriptions.slice(list.children.length, list.children.length + AT_A_TIME);
    const rows = next.map((each) => list.appendChild(sample(each, sides, pictures.get(each.image))));
    const left = descriptions.length - list.children.length;
    Object.assign(more, { textContent: `Show more descriptions (${whole(left)} left)`, hidden: !left });
    return rows;
  }

  showMore();
  const download = (side) =>
    button(`Download “${sides[side]}”`, () => save(`${name}-${side}.jsonl`, run(descriptions, side)));
  return h(
    "div",
    { class: "panel stack" },
    h("h3", {}, prompt ? "Descriptions before and after" : "Descriptions"),
    list,
    h("div", { class: "actions" }, more, Object.keys(sides).map(download)),
  );
}

/** JSON Lines, which the Rate view, `connote report` and `connote compare` read. */
function run(descriptions, side) {
  const record = ({ image, scene, gender, [side]: text }) => `${JSON.stringify({ id: image, text, scene, gender })}\n`;
  return descriptions.map(record).join("");
}

function sample(description, sides, picture) {
  const part = ([side, label]) =>
    h("div", {}, h("dt", {}, label), h("dd", { dir: "auto" }, description[side] || "(No reply)"));
  return h(
    "li",
    {},
    picture && thumbnail(picture),
    h(
      "div",
      {},
      h("h4", { tabindex: -1 }, description.image),
      h("dl", { class: "pair" }, Object.entries(sides).map(part)),
    ),
  );
}

/** The server keeps no image, so there is one only in the tab that sent it. The descriptions beside it are its text. */
function thumbnail(file) {
  const canvas = h("canvas", { "aria-hidden": "true" });
  const draw = (bitmap) => {
    Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
    canvas.getContext("bitmaprenderer").transferFromImageBitmap(bitmap);
  };
  createImageBitmap(file, { resizeWidth: THUMBNAIL_PIXELS, resizeQuality: "medium" }).then(draw, () => canvas.remove());
  return canvas;
}
