// Light or dark. It runs before the first paint, so that the other theme never flashes.

import { stored } from "./storage.js";

const theme = stored("localStorage", "connote-theme");
const choice = document.getElementById("theme");

document.documentElement.dataset.theme = choice.value = theme.get();
choice.addEventListener("change", () => {
  theme.set(choice.value);
  document.documentElement.dataset.theme = choice.value;
});
