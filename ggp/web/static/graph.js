// Each player's expected goal over the game, with the moves that lost most. A click goes to that position.

import { html, percent, svg } from "./dom.js";

export function graphPanel(table) {
  const { graph, history, ply } = table.state;
  if (!graph) return null;
  // Both run from 0 to 100, so that they serve as percentages too.
  const x = (at) => (100 * at) / Math.max(1, history.length);
  const y = (value) => 100 * (1 - value);
  const seatOf = ({ role }) => table.setup.roles.indexOf(role);
  const goTo = ({ currentTarget, clientX }) => {
    const { left, width } = currentTarget.firstChild.getBoundingClientRect();
    table.seek(() => Math.round(((clientX - left) / width) * history.length));
  };
  const line = (seat) => {
    const points = graph.values.flatMap((values, at) => (values[seat] === null ? [] : [[x(at), y(values[seat])]]));
    return svg("polyline", { points: points.join(" "), stroke: table.colours[seat] });
  };
  const mark = (mistake) => {
    const value = graph.values[mistake.ply][seatOf(mistake)] ?? graph.values[mistake.ply - 1][seatOf(mistake)];
    return svg("circle", { cx: `${x(mistake.ply)}%`, cy: `${y(value)}%`, r: 4 });
  };
  const button = (mistake) =>
    html(
      "button",
      {
        class: "quiet mistake",
        "data-key": `mistake ${mistake.ply} ${mistake.role}`,
        title: `${table.roleOf(seatOf(mistake))} should have played ${table.nameOf(mistake.best)}`,
        onclick: () => table.seek(() => mistake.ply - 1),
      },
      html("small", null, String(mistake.ply)),
      html("i", { class: "chip", style: { "--colour": table.colours[seatOf(mistake)] } }),
      table.nameOf(mistake.move),
      html("b", null, `−${percent(mistake.loss)}`),
    );
  const done = graph.values.length > history.length;
  const verdict = graph.mistakes.length ? "Lost most:" : "No move has lost much.";
  const note = graph.error ?? (done ? verdict : `Analysing ${graph.values.length + 1} of ${history.length + 1}…`);
  return [
    html(
      "div",
      { class: "values", onclick: goTo },
      svg(
        "svg",
        { role: "img", "aria-label": "Each player's expected goal over the game" },
        svg(
          "svg",
          { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
          svg("path", { class: "even", d: "M0 50H100" }),
          svg("path", { class: "now", d: `M${x(ply)} 0V100` }),
          table.players.map(line),
        ),
        graph.mistakes.map(mark),
      ),
    ),
    html("p", null, html("span", { class: graph.error ? "note" : "muted" }, note), graph.mistakes.map(button)),
  ];
}
