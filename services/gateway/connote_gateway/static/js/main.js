// Shows the view that the address names: #rate, #compare, #debias, #debias/JOB or #debias/prompts/NAME@VERSION.

import { enterDebias, leaveDebias } from "./debias/view.js";
import { byId } from "./dom.js";
import "./rating/compare-view.js";
import "./rating/rate-view.js";
import { meetServer } from "./server.js";

function showView() {
  const [name, ...path] = location.hash.slice(1).split("/");
  const view = byId(`${name}-view`) ?? byId("rate-view");
  const wasHidden = view.hidden;
  for (const link of document.querySelectorAll(".masthead nav a")) {
    const linked = byId(`${link.hash.slice(1)}-view`);
    linked.hidden = linked !== view;
    link.ariaCurrent = linked === view ? "page" : null;
  }
  document.title = `${view.dataset.title} · Connote`;
  if (name === "debias") enterDebias(path);
  else leaveDebias();
  return wasHidden ? view : null;
}

addEventListener("hashchange", () => showView()?.querySelector("h1").focus());
byId("skip").addEventListener("click", (event) => {
  event.preventDefault(); // The address names the view, so it must not change.
  byId("main").focus();
});
showView();
meetServer();
