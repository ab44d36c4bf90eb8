// The address chooses the screen, so a reload comes back to it.

import { fill, html } from "./dom.js";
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
  show(screen, leaving.signal, id).catch((error) => {
    screen.className = "empty";
    fill(screen, html("h1", null, error.message), html("button", { class: "primary", onclick: route }, "Try again"));
  });
}

window.addEventListener("hashchange", route);
route();
