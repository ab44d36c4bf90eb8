// Pieces of drawing that the views share. A cell is 100 units wide, and a point is [x, y].

import { percent, range, svg } from "../dom.js";

export const BLACK = "#23262e";
export const WHITE = "#f4f0e6";
export const BADGE = 27; // the radius of a hint's

export const drawing = (box, ...children) => svg("svg", { class: "drawing", viewBox: box.join(" ") }, children);

export const at = ([x, y], attributes, ...children) =>
  svg("g", { transform: `translate(${x} ${y})`, ...attributes }, children);

export const label = ([x, y], text, kind = "coordinate") => svg("text", { x, y, class: kind }, String(text));

export const same = (a, b) => String(a) === String(b);

export const letter = (number) => String.fromCharCode(96 + number);

export const shadow = (radius) =>
  svg("circle", { cx: 0.08 * radius, cy: 0.16 * radius, r: 1.16 * radius, fill: "url(#shadow)" });

/** `colour` is "black" or "white". */
export const stone = (colour, radius, attributes) =>
  svg(
    "g",
    { class: "piece" },
    svg("g", attributes, shadow(radius), svg("circle", { r: radius, fill: `url(#${colour})` })),
  );

export const square = (attributes) => svg("rect", { x: -50, y: -50, width: 100, height: 100, ...attributes });

/** Attributes that slide a piece at `to` in from `from`. */
export const sliding = (from, to) => ({
  class: "sliding",
  style: { "--x": `${from[0] - to[0]}px`, "--y": `${from[1] - to[1]}px` },
});

/** Something to click. Its name is for tests and tooltips. */
export const target = (point, name, onclick, ...children) =>
  at(point, { class: "target", "data-target": name, onclick }, children);

export function arrow(from, to, attributes, gap = 0) {
  const length = Math.hypot(to[0] - from[0], to[1] - from[1]) - gap;
  const angle = (Math.atan2(to[1] - from[1], to[0] - from[0]) * 180) / Math.PI;
  const d = `M${gap} -6H${length - 22}V-17L${length} 0L${length - 22} 17V6H${gap}Z`;
  return svg("path", { d, transform: `translate(${from}) rotate(${angle})`, ...attributes });
}

/** The analysis' best moves. `pathOf` gives a move's points: its badge lies on the last, after an arrow if it has more. */
export function hintMarks(hints, pathOf, size = 1) {
  const placed = hints.map((hint) => ({ ...hint, path: pathOf(hint) })).filter(({ path }) => path?.length);
  const marks = placed.map(({ path, share, rank }, index) => {
    const covered = placed.slice(0, index).some((better) => same(better.path.at(-1), path.at(-1)));
    return svg(
      "g",
      { class: ["hint", rank === 0 && "best"] },
      path.length > 1 && arrow(path.at(-2), path.at(-1), {}, 22),
      !covered &&
        at(
          path.at(-1),
          null,
          svg(
            "g",
            { transform: `scale(${size})` },
            svg("circle", { r: BADGE }),
            label([0, 0], percent(share), "share"),
          ),
        ),
    );
  });
  return marks.reverse();
}

/** A wooden frame around `size` cells a side, with letters and numbers. `place` gives a cell's centre. */
export function framed(size, place, labelled) {
  const side = 100 * size;
  const rim = labelled ? 42 : 16;
  return {
    box: [-rim, -rim, side + 2 * rim, side + 2 * rim],
    frame: [
      svg("rect", { x: -rim, y: -rim, width: side + 2 * rim, height: side + 2 * rim, rx: 22, fill: "url(#walnut)" }),
      labelled &&
        range(size, 1).map((n) => [
          label([place(n, 1)[0], side + 21], letter(n), "on-wood"),
          label([-21, place(1, n)[1]], n, "on-wood"),
        ]),
    ],
  };
}

/** Facts for a sample position, from rows of "b", "w" and ".", the top row first. */
export const pictured = (...rows) =>
  rows.flatMap((row, y) =>
    [...row].flatMap((mark, x) =>
      mark === "." ? [] : [`(cell ${x + 1} ${rows.length - y} ${mark === "b" ? "black" : "white"})`],
    ),
  );
