// Hex: stones on a rhombus of hexagons, whose sides have their owners' colours.

import { range, svg } from "../dom.js";
import { argumentsOf } from "../kif.js";
import { refusing } from "./refusing.js";
import { at, drawing, hintMarks, label, letter, same, shadow, target } from "./shapes.js";

export const title = "Hex";
export const blurb = "Join your two sides";
export const colours = ["#ee5d5d", "#4a9df5"];
export const sample = {
  options: { size: 4 },
  facts: ["1 3 red", "2 3 red", "3 2 red", "2 2 blue", "4 2 blue", "3 4 blue"].map((stone) => `(cell ${stone})`),
};

const ROW = 86.6; // from one to the next
const RIM = 125;
const HEXAGON = "M0-57.7L50-28.9V28.9L0 57.7L-50 28.9V-28.9Z";

const placing = ({ term }) => term[0] === "place";
const place = ([row, column]) => [100 * column + 50 * row, ROW * row];

export function create({ options, thumbnail }) {
  const size = Number(options.size);
  const line = range(size, 1);
  const cells = line.flatMap((row) => line.map((column) => [row, column]));
  const [[left, top], [right, bottom]] = [place([1, 1]), place([size, size])];
  const box = [left - RIM - 25, top - RIM, right - left + 2 * RIM + 50, bottom - top + 2 * RIM];

  /** Four triangles from the centre, of which only the rims show. */
  function sides() {
    const [near, far] = [0.05, size + 0.95];
    const corners = [[near, near], [near, far], [far, far], [far, near]].map(place);
    const centre = place([(size + 1) / 2, (size + 1) / 2]);
    return corners.map((corner, n) =>
      svg("polygon", { points: [centre, corner, corners[(n + 1) % 4]].join(" "), fill: colours[n % 2], class: "side" }),
    );
  }

  function draw(scene) {
    const last = scene.last.filter(placing).map(({ term }) => term.slice(1));
    const stone = ([row, column, role]) =>
      at(
        place([row, column]),
        { class: "piece" },
        svg(
          "g",
          { class: scene.fresh && same(last[0], [row, column]) && "landing" },
          shadow(38),
          svg("circle", { r: 38, fill: colours[Number(role === "blue")] }),
          svg("circle", { r: 38, fill: "url(#gloss)" }),
        ),
      );
    const empty = (move) =>
      target(
        place(move.term.slice(1)),
        move.term.slice(1),
        () => scene.play(move),
        svg("path", { d: HEXAGON, class: "area" }),
        svg("circle", { r: 38, class: "ghost", fill: colours[move.seat] }),
      );
    const board = drawing(
      box,
      sides(),
      !thumbnail && line.map((n) => [label(place([-0.25, n + 0.12]), letter(n), "beside-hex"), label(place([n, -0.25]), n, "beside-hex")]),
      cells.map((cell) => at(place(cell), null, svg("path", { d: HEXAGON, class: "hex-cell" }))),
      argumentsOf(scene.facts, "cell").map(stone),
      last.map((cell) => at(place(cell), null, svg("circle", { r: 9, fill: "#fff" }))),
      scene.moves.filter(placing).map(empty),
      hintMarks(scene.hints, (move) => placing(move) && [place(move.term.slice(1))]),
    );
    return refusing(board, cells, place, (cell) => scene.refuse?.(["place", ...cell]));
  }

  return {
    draw,
    name: ([kind, row, column]) => (kind === "place" ? `${letter(column)}${row}` : kind),
    prompt({ moves }) {
      const others = moves.filter((move) => !placing(move));
      return { text: `Place a stone on an empty cell${others.length ? ", or" : "."}`, moves: others };
    },
  };
}
