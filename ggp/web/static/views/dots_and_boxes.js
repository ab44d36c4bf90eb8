// Dots and Boxes: ink on paper.

import { range, svg } from "../dom.js";
import { argumentsOf } from "../kif.js";
import { refusing } from "./refusing.js";
import { at, drawing, hintMarks, label, letter, same, target } from "./shapes.js";

export const title = "Dots and Boxes";
export const blurb = "Close the most boxes";
export const colours = ["#3f8ae0", "#ec6a5c"];
export const sample = {
  options: { rows: 3, columns: 3 },
  facts: [
    ...[
      "1 3 2 3",
      "1 4 2 4",
      "1 3 1 4",
      "2 3 2 4",
      "2 2 3 2",
      "2 3 3 3",
      "2 2 2 3",
      "3 2 3 3",
      "3 1 4 1",
      "4 1 4 2",
      "3 4 4 4",
      "1 1 1 2",
    ].map((ends) => `(line ${ends})`),
    "(box 1 3 first)",
    "(box 2 2 second)",
  ],
};

export function create({ options, roles, thumbnail }) {
  const [rows, columns] = [Number(options.rows), Number(options.columns)];
  const place = (x, y) => [100 * (x - 1), 100 * (rows + 1 - y)];
  const middleOf = ([x1, y1, x2, y2]) => place((x1 + x2) / 2, (y1 + y2) / 2);
  const stroke = ([x1, , x2], attributes) => svg("path", { d: x1 === x2 ? "M0-50V50" : "M-50 0H50", ...attributes });
  const rim = thumbnail ? 36 : 58;
  const box = [-rim, -rim, 100 * columns + 2 * rim, 100 * rows + 2 * rim];

  function draw(scene) {
    const [last] = scene.last;
    const won = scene.fresh ? argumentsOf(scene.added, "box") : [];
    const owned = ([x, y, role]) => {
      const seat = roles.findIndex((name) => name.toLowerCase() === role);
      return at(
        place(x + 0.5, y + 0.5),
        { class: "piece", color: colours[seat] },
        svg(
          "g",
          { class: won.some((other) => same(other, [x, y, role])) && "landing" },
          svg("rect", { x: -40, y: -40, width: 80, height: 80, rx: 10, class: "box" }),
          label([0, 0], seat + 1, "box-owner"),
        ),
      );
    };
    const line = (ends) =>
      at(
        middleOf(ends),
        null,
        stroke(ends, { class: "ink", color: same(ends, last?.term.slice(1)) && colours[last.seat] }),
      );
    const board = drawing(
      box,
      svg("rect", { x: box[0], y: box[1], width: box[2], height: box[3], rx: 20, class: "paper" }),
      !thumbnail && range(columns + 1, 1).map((x) => label([place(x, 1)[0], 100 * rows + 34], letter(x), "on-paper")),
      !thumbnail && range(rows + 1, 1).map((y) => label([-34, place(1, y)[1]], y, "on-paper")),
      argumentsOf(scene.facts, "box").map(owned),
      scene.moves.map((move) => {
        const ends = move.term.slice(1);
        const area = svg("path", { d: "M-50 0L0-50 50 0 0 50Z", class: "unseen" });
        const drawn = [
          stroke(ends, { class: "pencil" }),
          stroke(ends, { class: "ink ghost", color: colours[move.seat] }),
        ];
        return target(middleOf(ends), ends, () => scene.play(move), area, drawn);
      }),
      argumentsOf(scene.facts, "line").map(line),
      range(columns + 1, 1).map((x) =>
        range(rows + 1, 1).map((y) => at(place(x, y), null, svg("circle", { r: 8.5, class: "dot" }))),
      ),
      hintMarks(scene.hints, ({ term }) => [middleOf(term.slice(1))], 0.75),
    );
    const lines = argumentsOf(scene.facts, "line");
    return refusing(board, lines, middleOf, (ends) => scene.refuse?.(["draw", ...ends]));
  }

  return {
    draw,
    name: ([kind, x1, y1, x2, y2]) => (kind === "draw" ? `${letter(x1)}${y1}–${letter(x2)}${y2}` : kind),
    prompt: () => ({ text: "Draw a line between two dots." }),
  };
}
