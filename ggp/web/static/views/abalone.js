// Abalone: marbles on a hexagon. A cell is [row, diagonal], both counted from 1.

import { range, svg } from "../dom.js";
import { argumentsOf } from "../kif.js";
import { arrow, at, BLACK, drawing, hintMarks, label, letter, same, sliding, stone, target, WHITE } from "./shapes.js";

export const title = "Abalone";
export const blurb = "Push six marbles off";
export const colours = [BLACK, WHITE];

const STEPS = {
  east: [0, 1],
  west: [0, -1],
  northwest: [1, 0],
  southeast: [-1, 0],
  northeast: [1, 1],
  southwest: [-1, -1],
};
const ARROWS = { east: "→", west: "←", northwest: "↖", southeast: "↘", northeast: "↗", southwest: "↙" };
const CELLS = range(9, 1).flatMap((row) =>
  range(9, 1).flatMap((diagonal) => (Math.abs(row - diagonal) < 5 ? [[row, diagonal]] : [])),
);

export const sample = {
  facts: CELLS.flatMap(([row, diagonal]) => {
    const black = row < 3 || (row === 3 && diagonal > 2 && diagonal < 6);
    return black
      ? [`(cell ${letter(row)} ${diagonal} black)`, `(cell ${letter(10 - row)} ${10 - diagonal} white)`]
      : [];
  }),
};

const cellOf = (row, diagonal) => [row.charCodeAt(0) - 96, diagonal];
const shifted = ([row, diagonal], [rows, diagonals], times = 1) => [row + times * rows, diagonal + times * diagonals];
const middleOf = (a, b) => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];
const among = (cells, cell) => cells.some((other) => same(other, cell));
const rolling = ({ term }) => term[0] === "move";
const stepOf = ({ term }) => STEPS[term[5]];

/** The one to three cells from one end to the other. */
function between(first, last) {
  const middle = middleOf(first, last);
  return same(first, last) ? [first] : middle.every(Number.isInteger) ? [first, middle, last] : [first, last];
}

const lineOf = ({ term }) => between(cellOf(term[1], term[2]), cellOf(term[3], term[4]));

/** Where a move's arrow starts: at the front of a line that moves along itself, else at its middle. */
function originOf(move) {
  const line = lineOf(move);
  const fronts = line.filter((cell) => !among(line, shifted(cell, stepOf(move))));
  return fronts.length === 1 ? fronts[0] : middleOf(line[0], line.at(-1));
}

const hexagon = (radius) =>
  range(6)
    .map((n) => [radius * Math.cos((n * Math.PI) / 3), radius * Math.sin((n * Math.PI) / 3)])
    .join(" ");

export function create({ humans, thumbnail }) {
  const facing = same(humans, [1]) ? -1 : 1;
  const place = ([row, diagonal]) => [facing * 100 * (diagonal - 5 - (row - 5) / 2), facing * 86.6 * (5 - row)];

  /** The selection grows while it is part of a line that can move. Two ends select the marble between them too. */
  function toggle(scene, lines, cell) {
    const { selection } = scene;
    if (among(selection, cell)) {
      const rest = selection.filter((other) => !same(other, cell));
      return scene.select(rest.length === 2 && between(...rest).length === 3 ? [] : rest);
    }
    const holding = lines.filter((line) => [...selection, cell].every((one) => among(line, one)));
    const ends = holding[0]?.filter((one) => among([...selection, cell], one));
    scene.select(ends ? between(ends[0], ends.at(-1)) : [cell]);
  }

  const directions = ({ moves, selection }) => moves.filter(rolling).filter((move) => same(lineOf(move), selection));

  function draw(scene) {
    const lines = scene.moves.filter(rolling).map(lineOf);
    const marbles = argumentsOf(scene.facts, "cell").map(([row, diagonal, colour]) => [cellOf(row, diagonal), colour]);
    const last = scene.last.find(rolling);
    const arrived = last ? lineOf(last).map((cell) => shifted(cell, stepOf(last))) : [];
    const moved = [...arrived, ...argumentsOf(scene.added, "cell").map(([row, diagonal]) => cellOf(row, diagonal))];
    const slide = (cell) =>
      scene.fresh && among(moved, cell) ? sliding(place(shifted(cell, stepOf(last), -1)), place(cell)) : null;
    const chevron = (cell) =>
      arrow(place(shifted(cell, stepOf(last), -0.26)), place(shifted(cell, stepOf(last), 0.26)), {
        class: "last-arrow",
      });
    const direction = (move) => {
      const [from, to] = [place(originOf(move)), place(shifted(originOf(move), stepOf(move)))];
      const [x, y] = [0.22 * (to[0] - from[0]), 0.22 * (to[1] - from[1])];
      const drawn = [
        svg("circle", { r: 33, class: "direction" }),
        arrow([-x, -y], [x, y], { class: "direction-arrow" }),
      ];
      return target(to, move.term[5], () => scene.play(move), svg("circle", { r: 48, class: "unseen" }), drawn);
    };
    // Each side's trophies lie in the corner at its right hand.
    const trophies = (seat) =>
      range(6).map((n) => {
        const side = facing * (seat ? -1 : 1);
        const point = [side * (372 + 25 * n), side * (452 - 43.3 * n)];
        return at(
          point,
          null,
          svg("circle", { r: 21, class: "tray" }),
          n < scene.score[seat] && stone(seat ? "black" : "white", 19),
        );
      });
    return drawing(
      thumbnail ? [-545, -480, 1090, 960] : [-555, -485, 1110, 970],
      svg("polygon", { points: hexagon(510), class: "hexagon", fill: "url(#walnut)", stroke: "url(#walnut)" }),
      svg("polygon", { points: hexagon(444), class: "hexagon", fill: "url(#oak)", stroke: "url(#oak)" }),
      !thumbnail && [
        range(9, 1).map((row) =>
          label(place([row, Math.max(1, row - 4) - 1.03]), letter(row).toUpperCase(), "on-wood"),
        ),
        range(9, 1).map((diagonal) => label(place([Math.max(1, diagonal - 4) - 1.03, diagonal]), diagonal, "on-wood")),
        [0, 1].map(trophies),
      ],
      CELLS.map((cell) => at(place(cell), null, svg("circle", { r: 33, fill: "url(#hollow)" }))),
      marbles.map(([cell, colour]) => at(place(cell), null, stone(colour, 44, slide(cell)))),
      arrived.map(chevron),
      scene.selection.map((cell) => at(place(cell), null, svg("circle", { r: 46, class: "ring" }))),
      CELLS.filter((cell) => lines.some((line) => among(line, cell))).map((cell) =>
        target(
          place(cell),
          `${letter(cell[0])}${cell[1]}`,
          () => toggle(scene, lines, cell),
          svg("circle", { r: 47, class: "area" }),
        ),
      ),
      !scene.selection.length &&
        hintMarks(scene.hints, (move) => {
          if (!rolling(move)) return null;
          const line = lineOf(move);
          const inline = among(line, originOf(move)) && line.some((cell) => among(line, shifted(cell, stepOf(move))));
          const tail = inline ? shifted(originOf(move), stepOf(move), 1 - line.length) : originOf(move);
          return [place(tail), place(shifted(originOf(move), stepOf(move)))];
        }),
      !scene.selection.length &&
        scene.hints
          .slice(0, 1)
          .filter(rolling)
          .flatMap(lineOf)
          .map((cell) => at(place(cell), null, svg("circle", { r: 46, class: "ring advised" }))),
      directions(scene).map(direction),
    );
  }

  function name([kind, row1, diagonal1, row2, diagonal2, direction]) {
    if (kind !== "move") return kind;
    const ends = new Set([`${row1}${diagonal1}`, `${row2}${diagonal2}`]);
    const seen = Object.keys(STEPS).find((other) => same(STEPS[other], shifted([0, 0], STEPS[direction], facing)));
    return `${[...ends].join("–").toUpperCase()} ${ARROWS[seen]}\uFE0E`;
  }

  function prompt(scene) {
    if (!scene.moves.some(rolling)) return { text: "No marble can move.", moves: scene.moves };
    if (!scene.selection.length) return { text: "Select one, two or three marbles in a line." };
    return {
      text: directions(scene).length
        ? "Choose a direction, or change the selection."
        : "These cannot move. Add a marble in line.",
    };
  }

  return { draw, name, prompt };
}
