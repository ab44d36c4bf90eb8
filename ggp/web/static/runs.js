// The runs tab: the curves of `ggp report`, fetched again every few seconds.

import { ask } from "./api.js";
import { chart } from "./chart.js";
import { counted, fill, html } from "./dom.js";
import { afterPress } from "./presses.js";
import { propose } from "./start.js";

const REFRESH = 2000;
const COLOURS = ["#ffc05c", "#5cc8ff", "#ff7eab", "#6fe0a8", "#b79cff", "#ff8f66", "#d8e26b", "#a9b4c8"];

export async function showRuns(screen, leaving) {
  const shown = new Map(); // by run, once the user has said
  const colours = new Map();
  let runs, seen, failure;

  function draw() {
    screen.className = runs.length ? "runs" : "empty";
    if (!runs.length) {
      const advice = [
        "Start one with ",
        html("code", null, "ggp train breakthrough"),
        ", and its curves will grow here.",
      ];
      return fill(screen, html("h1", null, failure ?? "No runs yet"), html("p", { class: "muted" }, advice));
    }
    for (const run of runs) {
      if (!colours.has(run.id)) colours.set(run.id, COLOURS[colours.size % COLOURS.length]);
      if (!shown.has(run.id)) shown.set(run.id, run.label === runs[0].label);
    }
    const chosen = runs.filter(({ id }) => shown.get(id));
    const linesOf = (title) =>
      chosen.flatMap((run) =>
        Object.entries(run.panels[title]).map(([name, points]) => ({
          run: run.id,
          colour: colours.get(run.id),
          name,
          points,
        })),
      );
    const toggle = (run) => (shown.set(run.id, !shown.get(run.id)), draw());
    fill(
      screen,
      html(
        "aside",
        null,
        html("h1", null, "Training runs"),
        failure && html("p", { class: "warning", role: "alert" }, failure),
        runs.map((run) => runCard(run, colours.get(run.id), shown.get(run.id), toggle)),
      ),
      html(
        "div",
        { class: "charts" },
        Object.keys(runs[0].panels).map((title) => chart(title, linesOf(title))),
      ),
    );
  }

  while (!leaving.aborted) {
    try {
      if (!document.hidden || !runs) [runs, failure] = [await ask("runs"), null];
    } catch (error) {
      // Nobody can tell now which runs are training.
      [runs, failure] = [(runs ?? []).map((run) => ({ ...run, training: false })), error.message];
    }
    if (seen !== (seen = JSON.stringify([runs, failure]))) afterPress(draw);
    await new Promise((resolve) => setTimeout(resolve, REFRESH));
  }
}

function runCard(run, colour, checked, toggle) {
  const play = () => (propose(run.game, run.options, run.id), (location.hash = "#/"));
  const time = run.minutes < 2 ? `${Math.ceil(60 * run.minutes)} s` : `${Math.round(run.minutes)} min`;
  return html(
    "div",
    { class: "run card", style: { "--colour": colour } },
    html(
      "label",
      null,
      html("input", { type: "checkbox", checked, "data-key": run.id, onchange: () => toggle(run) }),
      html("strong", null, run.id),
    ),
    html("small", null, run.label, run.training && html("em", null, "training")),
    html("small", null, `gen${run.generation} · ${counted(run.games, "game")} · ${time}`),
    run.game != null && html("button", { "data-key": `play ${run.id}`, onclick: play }, "Play it"),
  );
}
