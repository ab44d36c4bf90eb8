// Breakthrough: pawns on a chequered board, turned so that a lone human plays up it.

import { range, svg } from "../dom.js";
import { argumentsOf } from "../kif.js";
import { picker } from "./picking.js";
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
  sliding,
  square,
  target,
  WHITE,
} from "./shapes.js";

export const title = "Breakthrough";
export const blurb = "Race to the far row";
export const colours = [WHITE, BLACK];
export const sample = { options: { size: 5 }, facts: pictured("bb.bb", "b.bb.", ".bw..", "w..ww", "ww.ww") };

const PAWN =
  "M-8-12A15 15 0 1 1 8-12Q17-10 17-5Q17-2 9-2Q10 14 22 23Q28 27 28 33Q28 37 24 37" +
  "H-24Q-28 37-28 33Q-28 27-22 23Q-10 14-9-2Q-17-2-17-5Q-17-10-8-12Z";

const pawn = (colour, attributes) =>
  svg(
    "g",
    attributes,
    svg("ellipse", { cx: 2, cy: 36, rx: 36, ry: 9, fill: "url(#shadow)" }),
    svg("path", { d: PAWN, class: `pawn ${colour}`, fill: `url(#${colour})` }),
  );

const cellsOf = ({ term }) => [term.slice(1, 3), term.slice(3, 5)];

export function create({ options, humans, thumbnail }) {
  const size = Number(options.size);
  const turned = same(humans, [1]);
  const place = (x, y) => (turned ? [100 * (size - x) + 50, 100 * y - 50] : [100 * x - 50, 100 * (size - y) + 50]);
  const cells = range(size, 1).flatMap((x) => range(size, 1).map((y) => [x, y]));

  function draw(scene) {
    const { box, frame } = framed(size, place, !thumbnail);
    const picking = picker(scene, cellsOf);
    const pawns = argumentsOf(scene.facts, "cell");
    const [from, to] = scene.last.length ? cellsOf(scene.last[0]) : [];
    const occupied = (cell) => pawns.some(([x, y]) => same([x, y], cell));
    const destination = (cell) =>
      svg("circle", occupied(cell) ? { r: 44, class: "capture" } : { r: 14, class: "destination" });
    const board = drawing(
      box,
      frame,
      cells.map(([x, y]) => at(place(x, y), null, square({ class: (x + y) % 2 ? "light" : "dark" }))),
      from && [from, to].map((cell) => at(place(...cell), null, square({ class: "last" }))),
      scene.selection.map((cell) => at(place(...cell), null, square({ class: "selected" }))),
      pawns.map(([x, y, colour]) =>
        at(
          place(x, y),
          { class: "piece" },
          pawn(colour, scene.fresh && same([x, y], to) ? sliding(place(...from), place(x, y)) : null),
        ),
      ),
      picking.starts.map((cell) => target(place(...cell), cell, () => picking.click(cell), square({ class: "area" }))),
      scene.selection.length > 0 &&
        picking.next.map((cell) =>
          target(place(...cell), cell, () => picking.click(cell), square({ class: "area" }), destination(cell)),
        ),
      hintMarks(scene.hints, (move) => cellsOf(move).map((cell) => place(...cell))),
    );
    const tried = (cell) => [...scene.selection.flat(), ...cell, "?x", "?y"].slice(0, 4);
    return refusing(board, cells, (cell) => place(...cell), (cell) => scene.refuse?.(["move", ...tried(cell)]));
  }

  return {
    draw,
    name: ([kind, x1, y1, x2, y2]) => (kind === "move" ? `${letter(x1)}${y1}–${letter(x2)}${y2}` : kind),
    prompt: ({ selection }) => ({ text: selection.length ? "Now choose where it goes." : "Choose a pawn." }),
  };
}
