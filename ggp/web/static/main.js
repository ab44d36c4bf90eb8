// The address chooses the screen, so a reload comes back to it.

import { toast } from "./dom.js";
import { showRuns } from "./runs.js";
import { showStart } from "./start.js";
import { showTable } from "./table.js";

let leaving = new AbortController();

function route() {
  leaving.abort();
  leaving = new AbortController();
  const [, section, id] = location.hash.split("/");
  const screen = document.createElement("div");
  document.querySelector("main").replaceChildren(screen);
  document.title = "ggp";
  window.scrollTo(0, 0);
  document.getElementById("tab-play").ariaCurrent = section === "runs" ? null : "page";
  document.getElementById("tab-runs").ariaCurrent = section === "runs" ? "page" : null;
  const show = section === "runs" ? showRuns : section === "game" ? showTable : showStart;
  show(screen, leaving.signal, id).catch((error) => toast(error.message));
}

// Space belongs to the game, not to the button that the mouse last pressed.
document.addEventListener("click", (event) => event.detail && document.activeElement?.closest("button")?.blur());
window.addEventListener("hashchange", route);
route();
