// Reversi: discs on green felt.

import { range, svg } from "../dom.js";
import { argumentsOf } from "../kif.js";
import { refusing } from "./refusing.js";
import {
  at,
  BLACK,
  drawing,
  framed,
  hintMarks,
  letter,
  pictured,
  same,
  shadow,
  square,
  target,
  WHITE,
} from "./shapes.js";

export const title = "Reversi";
export const blurb = "Outflank and flip";
export const colours = [BLACK, WHITE];
export const sample = { options: { size: 5 }, facts: pictured("..w..", ".bwb.", "bbwww", ".wbb.", "..b..") };

const placing = ({ term }) => term[0] === "move";

/** The other colour shows at a disc's lower rim. */
const flat = (colour, motion) =>
  svg(
    "g",
    { class: ["piece disc", colour, motion] },
    shadow(40),
    svg("circle", { r: 40, cy: 2, class: "underside" }),
    svg("circle", { r: 40, cy: -2, class: "face" }),
    svg("circle", { r: 31, cy: -2, class: "groove" }),
  );

export function create({ options, roles, thumbnail }) {
  const size = Number(options.size);
  const side = 100 * size;
  const place = (x, y) => [100 * x - 50, 100 * (size - y) + 50];
  const cells = range(size, 1).flatMap((x) => range(size, 1).map((y) => [x, y]));
  const pointOf = ({ term }) => place(term[1], term[2]);

  function draw(scene) {
    const { box, frame } = framed(size, place, !thumbnail);
    const changed = scene.fresh ? argumentsOf(scene.added, "cell") : [];
    const last = scene.last.filter(placing).map(pointOf);
    const disc = ([x, y, colour]) => {
      const moving = changed.some((cell) => same(cell, [x, y, colour]));
      return at(place(x, y), null, flat(colour, moving && (same(last[0], place(x, y)) ? "landing" : "flipping")));
    };
    const board = drawing(
      box,
      frame,
      svg("rect", { width: side, height: side, rx: 4, fill: "url(#felt)" }),
      svg("path", {
        class: "felt-lines",
        d: range(size - 1, 1)
          .map((n) => `M${100 * n} 0V${side}M0 ${100 * n}H${side}`)
          .join(""),
      }),
      size >= 8 &&
        [200, side - 200].flatMap((cx) =>
          [200, side - 200].map((cy) => svg("circle", { cx, cy, r: 7, class: "felt-dot" })),
        ),
      argumentsOf(scene.facts, "cell").map(disc),
      last.map((point) => at(point, null, svg("circle", { r: 9, class: "last-dot" }))),
      scene.moves
        .filter(placing)
        .map((move) =>
          target(
            pointOf(move),
            move.term.slice(1),
            () => scene.play(move),
            square({ class: "area" }),
            svg("circle", { r: 13, class: "destination on-felt" }),
            svg("circle", { r: 41, class: "ghost", fill: `url(#${roles[move.seat].toLowerCase()})` }),
          ),
        ),
      hintMarks(scene.hints, (move) => placing(move) && [pointOf(move)]),
    );
    return refusing(board, cells, (cell) => place(...cell), (cell) => scene.refuse?.(["move", ...cell]));
  }

  return {
    draw,
    name: ([kind, x, y]) => (kind === "move" ? `${letter(x)}${y}` : kind),
    prompt: ({ moves }) =>
      moves.some(placing) ? { text: "Place a disc on a marked square." } : { text: "No disc can be placed.", moves },
  };
}
