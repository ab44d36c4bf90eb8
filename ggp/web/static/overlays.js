// What chance and secrets add to any board: the latest roll or percepts above it, and the screen that covers it.

import { html, icon } from "./dom.js";

/** A bundled game's view shows these in its own way. */
export function newsOf(table, fresh) {
  const { state, setup } = table;
  if (setup.view || (!state.seen && setup.chance === null)) return null;
  const rolls = (moves) => moves.flatMap(([seat, move]) => (seat === setup.chance ? [move] : []));
  const plies = (state.seen ?? state.history.map(rolls)).slice(0, state.ply);
  const latest = plies.findLast((terms) => terms.length) ?? [];
  const [shape, title] = state.seen ? ["seen", "Last seen"] : ["chance", "Chance's last move"];
  return html(
    "div",
    { class: latest === plies.at(-1) && ["new", fresh && "fresh"], title },
    latest.map((term) => html("span", null, icon(shape), table.nameOf(term))),
  );
}

/** Stands in for the board while no human's view may be shown. */
export function handoverScreen(table) {
  const seat = table.state.handover;
  if (seat === null) return html("div", { class: "handover muted" }, "Nothing is shown until a person is to move.");
  const look = () => table.act("look", { role: table.setup.roles[seat] });
  return html(
    "div",
    { class: "handover" },
    html("i", { class: "chip", style: { "--colour": table.colours[seat] } }),
    html("h2", null, `Hand over to ${table.roleOf(seat)}`),
    html("p", { class: "muted" }, "Everyone else, look away."),
    html("button", { class: "primary", onclick: look }, `Show ${table.roleOf(seat)}'s view`),
  );
}
