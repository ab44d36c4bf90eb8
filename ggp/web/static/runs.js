// The runs tab: the curves of `ggp report`, fetched again every few seconds.

import { ask } from "./api.js";
import { chart } from "./chart.js";
import { counted, fill, html } from "./dom.js";
import { propose } from "./start.js";

const REFRESH = 2000;
const COLOURS = ["#ffc05c", "#5cc8ff", "#ff7eab", "#6fe0a8", "#b79cff", "#ff8f66", "#d8e26b", "#a9b4c8"];

export async function showRuns(screen, leaving) {
  const shown = new Map(); // by run, once the user has said
  const colours = new Map();
  let runs, seen;

  function draw() {
    screen.className = runs.length ? "runs" : "empty";
    if (!runs.length) {
      const advice = [
        "Start one with ",
        html("code", null, "ggp train breakthrough"),
        ", and its curves will grow here.",
      ];
      return fill(screen, html("h1", null, "No runs yet"), html("p", { class: "muted" }, advice));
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
      const fetched = document.hidden && runs ? runs : await ask("runs");
      if (seen !== (seen = JSON.stringify(fetched))) {
        runs = fetched;
        draw();
      }
    } catch (error) {
      if (!runs) fill(screen, html("p", { class: "empty" }, error.message));
    }
    await new Promise((resolve) => setTimeout(resolve, REFRESH));
  }
}

function runCard(run, colour, checked, toggle) {
  const play = () => (propose(run.game, run.options, run.id), (location.hash = "#/"));
  const minutes = run.minutes < 10 ? run.minutes.toFixed(1) : Math.round(run.minutes);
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
    html("small", null, `gen${run.generation} · ${counted(run.games, "game")} · ${minutes} min`),
    run.game != null && html("button", { "data-key": `play ${run.id}`, onclick: play }, "Play it"),
  );
}
