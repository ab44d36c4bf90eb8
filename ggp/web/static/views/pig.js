// Pig: the die, and for each player a track to the target and the rolls of their latest turn.

import { capitalised, range, svg } from "../dom.js";
import { argumentsOf, termOf } from "../kif.js";
import { at, drawing, label } from "./shapes.js";

export const title = "Pig";
export const blurb = "Roll again, or hold?";
export const colours = ["#4a9df5", "#f2708f"];
export const sample = {};

const CHANCE = 2;
const TRACK = 500;
const MOST_ROLLS = 11; // that fit under a track
const PIPS = ["4", "26", "246", "0268", "02468", "023568"]; // for each face, places in a 3 by 3 grid

/** It is 100 wide, and blank without a `face`. */
const die = (face, scale, attributes) =>
  svg(
    "g",
    { transform: `scale(${scale})`, class: ["die", face === 1 && "lost"] },
    svg(
      "g",
      attributes,
      svg("rect", { x: -50, y: -50, width: 100, height: 100, rx: 19 }),
      [...(PIPS[face - 1] ?? "")].map((n) =>
        svg("circle", { cx: 26 * (n % 3) - 26, cy: 26 * Math.floor(n / 3) - 26, r: 9 }),
      ),
    ),
  );

/** For each player, the faces of their latest turn; and whose the last roll was. */
function rollsOf({ history, ply }) {
  const rolls = [[], []];
  let [seat, ended] = [0, false];
  for (const [kind, face] of history.slice(0, ply).map(([[, move]]) => termOf(move))) {
    if (ended) rolls[(seat = 1 - seat)] = [];
    if (kind === "die") rolls[seat].push(face);
    ended = kind === "hold" || face === 1;
  }
  return { rolls, roller: seat };
}

const bankedBy = (facts, role) => argumentsOf(facts, "banked").find(([owner]) => owner === role)[1];

export function create({ roles, options, thumbnail }) {
  function track(scene, seat, rolls) {
    const [banked, total] = [bankedBy(scene.facts, roles[seat]), scene.score[seat]];
    const bar = (points, attributes) =>
      svg("rect", { y: 30, width: (TRACK * points) / options.target, height: 18, rx: 9, ...attributes });
    return at(
      [-TRACK / 2, seat ? 165 : -270],
      { class: "track" },
      svg("rect", { x: -22, y: -34, width: TRACK + 44, height: 146, rx: 22, class: "pad" }),
      label([0, 0], capitalised(roles[seat]), "owner from-left"),
      label([TRACK, 0], total > banked ? `${banked} + ${total - banked}` : banked, "points from-right"),
      bar(options.target, { fill: "#ffffff14" }),
      bar(total, { fill: colours[seat], opacity: 0.4 }),
      bar(banked, { fill: colours[seat] }),
      rolls.slice(-MOST_ROLLS).map((face, n) => at([18 + 42 * n, 80], null, die(face, 0.35))),
    );
  }

  function draw(scene) {
    if (thumbnail) return drawing([-90, -90, 180, 180], svg("g", { transform: "rotate(-14)" }, die(5, 1.1)));
    const { rolls, roller } = rollsOf(scene);
    const face = rolls[roller].at(-1);
    const rolled = scene.last[0]?.seat === CHANCE;
    const roll = face === 1 ? "rolls 1, and loses the turn" : `rolls ${face}`;
    const verb = rolled ? roll : scene.last[0]?.name.concat("s");
    return drawing(
      [-285, -310, 570, 595],
      range(2).map((seat) => track(scene, seat, rolls[seat])),
      at([0, -40], { class: "piece" }, die(rolled && face, 1.6, { class: rolled ? scene.fresh && "tumbling" : "out" })),
      label([0, 85], verb ? `${capitalised(roles[roller])} ${verb}` : `Play to ${options.target}`, "owner"),
    );
  }

  return { draw, prompt: ({ moves }) => ({ moves: moves.toReversed() }) };
}
