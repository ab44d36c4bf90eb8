// Where an inferred board's cells and labels lie, and what shape the cells have.

import { range, svg } from "../dom.js";
import { label } from "./shapes.js";

const LONGEST_ROW = 10; // of a track, which then wraps
const BLOCK_GAP = 14;
const CORNER = 100 / Math.sqrt(3); // a hexagon's, from its centre
const short = (text) => (text.length > 4 && text.match(/\d{1,4}$/)?.[0]) || text.slice(0, 4);

/** Hexagons stand on a corner. The corners are counted clockwise, from the top. */
const corner = (n, size = 1) => [
  size * CORNER * Math.sin((n * Math.PI) / 3),
  -size * CORNER * Math.cos((n * Math.PI) / 3),
];

/** `place` gives a cell's centre, and `turn` its coordinates as across, up and layer. */
export function geometryOf(board) {
  const { axes, orientation, slant, blocks } = board;
  const turn = (cell) =>
    orientation.axes.map((axis, n) => (orientation.backwards[n] ? axes[axis].length - 1 - cell[axis] : cell[axis]));
  const turned = orientation.axes.map((axis, n) => (orientation.backwards[n] ? axes[axis].toReversed() : axes[axis]));
  const { locate, labels } = turned.length === 1 ? track(turned[0]) : layers(board, turned, board.cells.map(turn));
  const place = (cell) => locate(turn(cell));

  const points = [...board.cells.map(place), ...labels.map(({ point }) => point)];
  const extent = (axis, rim) => {
    const [centres, all] = [board.cells.map(place), points].map((some) => some.map((point) => point[axis]));
    return [
      Math.min(Math.min(...centres) - rim, Math.min(...all) - 28),
      Math.max(Math.max(...centres) + rim, Math.max(...all) + 28),
    ];
  };
  const [[left, right], [top, bottom]] = [extent(0, 80), extent(1, 80)];
  const [width, height] = [right - left, bottom - top];
  const fontSize = Math.min(28, 8 + Math.max(width, height) / 55);

  /** The cell's outline, at this share of its full size. */
  const outline = (size, attributes) =>
    slant
      ? svg("polygon", { points: range(6).map((n) => corner(n, size)).join(" "), ...attributes })
      : svg("rect", { x: -50 * size, y: -50 * size, width: 100 * size, height: 100 * size, rx: 9, ...attributes });

  return {
    place,
    turn,
    outline,
    box: [left, top, width, height],
    labels: () =>
      svg(
        "g",
        { "font-size": fontSize },
        labels.map(({ point, text }) => label(point, text)),
      ),
    shaded: (cell) => !slant && !blocks.length && cell.reduce((a, b) => a + b) % 2 === 1,
    sides: (axis) => sidesOf(board, axis, turn, place, turned[axis].length),
  };
}

function track(names) {
  const width = Math.ceil(names.length / Math.ceil(names.length / LONGEST_ROW));
  const locate = ([n]) => [100 * (n % width), 150 * Math.floor(n / width)];
  return { locate, labels: names.map((text, n) => ({ point: [locate([n])[0], locate([n])[1] + 72], text: short(text) })) };
}

/** One layer, or several side by side. */
function layers({ slant, blocks, names, sides, stacked }, [across, up, titles], cells) {
  const abreast = Math.ceil(Math.sqrt(titles?.length ?? 1));
  const [wide, high] = [100 * across.length + 50 * Math.abs(slant) * up.length + 90, 100 * up.length + 120];
  const gap = (n, axis) => (blocks.length ? BLOCK_GAP * Math.floor(n / blocks[axis]) : 0);
  const locate = ([x, y, z = 0]) => [
    wide * (z % abreast) + 100 * x - 50 * slant * y + gap(x, 0),
    high * Math.floor(z / abreast) - (slant ? 1.5 * CORNER : 100) * y - gap(y, 1),
  ];
  const rim = (slant ? 0.92 : 0.76) + (Object.keys(sides).length ? 0.16 : 0);
  // Among hexagons, a label stands where its line of cells ends.
  const end = (axis, n, pick) => (slant ? pick(...cells.filter((cell) => cell[1 - axis] === n).map((cell) => cell[axis])) : 0);
  const rowEnd = (y) => (slant < 0 && cells.length < across.length * up.length ? end(0, y, Math.max) + rim : end(0, y, Math.min) - rim);
  const labels = (titles ?? [null]).flatMap((title, z) => [
    ...(names.length ? [] : across).map((text, x) => ({ point: locate([x, end(1, x, Math.min) - rim, z]), text: short(text) })),
    ...(names.length ? [] : up).map((text, y) => ({ point: locate([rowEnd(y), y, z]), text: short(text) })),
    ...(title ? [{ point: locate([(across.length - 1) / 2, up.length - 0.24, z]), text: stacked ? title : `layer ${title}` }] : []),
  ]);
  return { locate, labels: labels.filter(({ point }) => point.every(Number.isFinite)) };
}

/** A path along the outer edges of the cells at both ends of an axis. */
function sidesOf({ cells, slant }, axis, turn, place, length) {
  // The step to each neighbour, and the two corners of the edge that it crosses.
  const hexagon = [[slant > 0 ? 1 : 0, 1], [1, 0], [slant > 0 ? 0 : 1, -1], [slant > 0 ? -1 : 0, -1], [-1, 0], [slant > 0 ? 0 : -1, 1]];
  const square = [[-50, -50], [50, -50], [50, 50], [-50, 50]];
  const edges = slant
    ? hexagon.map((step, n) => [step, corner(n), corner(n + 1)])
    : [[0, 1], [1, 0], [0, -1], [-1, 0]].map((step, n) => [step, square[n], square[(n + 1) % 4]]);
  return cells
    .flatMap((cell) =>
      edges
        .filter(([step]) => [-1, length].includes(turn(cell)[axis] + step[axis]))
        .map(([, ...ends]) => `M${ends.map(([x, y]) => [place(cell)[0] + x, place(cell)[1] + y]).join("L")}`),
    )
    .join("");
}
