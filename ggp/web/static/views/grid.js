// Any game with an inferred board, of one to three dimensions. The server says on which cells each fact and move lies.

import { html, svg } from "../dom.js";
import { factGroups } from "./facts.js";
import { picker } from "./picking.js";
import { at, drawing, hintMarks, label, same, sliding, square, target } from "./shapes.js";
import { tokensFor } from "./tokens.js";

const LONGEST_ROW = 10; // of a track, which then wraps
const MOST_BUTTONS = 24;
const RIM = 56;
const TILE = { x: -48, y: -48, width: 96, height: 96, rx: 9 };

/** Where each cell lies, and the labels. The second axis runs up, and a third lays its layers side by side. */
function layoutOf(axes) {
  const [across, up, layers] = axes;
  const short = (text) => text.slice(0, 4);
  if (!up) {
    const width = Math.ceil(across.length / Math.ceil(across.length / LONGEST_ROW));
    const place = ([n]) => [100 * (n % width) + 50, 150 * Math.floor(n / width) + 50];
    const labels = across.map((text, n) => label([place([n])[0], place([n])[1] + 72], short(text)));
    return { place, labels, width: 100 * width, height: place([across.length - 1])[1] + 50 };
  }
  const count = layers?.length ?? 1;
  const abreast = Math.ceil(Math.sqrt(count));
  const [wide, high] = [100 * across.length + 90, 100 * up.length + 120];
  const place = ([x, y, z = 0]) => [
    wide * (z % abreast) + 100 * x + 50,
    high * Math.floor(z / abreast) + 100 * (up.length - y) - 50,
  ];
  const labels = (layers ?? [null]).map((layer, z) => [
    across.map((text, x) => label(place([x, -0.76, z]), short(text))),
    up.map((text, y) => label(place([-0.76, y, z]), short(text))),
    layer && label(place([(across.length - 1) / 2, up.length - 0.24, z]), `layer ${layer}`),
  ]);
  return { place, labels, width: wide * abreast - 90, height: high * Math.ceil(count / abreast) - 120 };
}

const cellsOf = ({ cells }) => cells;

export function create({ board, roles, colours }) {
  const { place, labels, width, height } = layoutOf(board.axes);
  const tokens = tokensFor(board, roles, colours);

  function pieces(scene) {
    const marks = Object.entries(scene.marks).flatMap(([fact, [kind, named]]) => {
      const cells = board.boxes.includes(kind) ? named.map((cell) => cell.map((n) => n + 0.5)) : named;
      return tokens.get(kind) ? [{ fact, cells, token: tokens.get(kind) }] : [];
    });
    const lines = marks.filter(({ cells }) => !same(cells[0], cells.at(-1)));
    const singles = marks.filter((mark) => !lines.includes(mark));
    const piece = (mark) => {
      const [cell] = mark.cells;
      const sharing = singles.filter(({ cells }) => same(cells[0], cell));
      const side = Math.ceil(Math.sqrt(sharing.length));
      const slot = sharing.indexOf(mark);
      const shift = [slot % side, sharing.length === 2 ? slot : Math.floor(slot / side)].map(
        (n) => (100 * (n + 0.5)) / side - 50,
      );
      const from = scene.last.find(({ cells }) => cells.length > 1 && same(cells.at(-1), cell))?.cells[0];
      const motion =
        scene.fresh &&
        scene.added.includes(mark.fact) &&
        (from ? sliding(place(from), place(cell)) : { class: "landing" });
      const drawn = svg("g", { transform: `translate(${shift}) scale(${1 / side})` }, mark.token.draw());
      return at(place(cell), { class: "piece" }, svg("title", null, mark.fact), svg("g", motion || null, drawn));
    };
    return [
      lines.map(({ cells, token }) =>
        svg("polyline", { class: "piece link", points: cells.map(place).join(" "), stroke: token.colour }),
      ),
      singles.map(piece),
    ];
  }

  /** Where each move is one number and lands in a column of its own, the whole column takes the click. */
  function columns(scene) {
    const dropped = scene.moves.filter(
      ({ term, cells }) => term.length === 2 && cells.length === 1 && cells[0].length === 2,
    );
    const named = dropped.every(({ term, cells }) => same(term[1], board.axes[0][cells[0][0]].toLowerCase()));
    const area = { x: -50, y: 50 - height, width: 100, height, class: "area" };
    return (
      named &&
      dropped.map((move) => target(place([move.cells[0][0], 0]), move.move, () => scene.play(move), svg("rect", area)))
    );
  }

  /** A line between neighbouring dots takes one click, as well as one on each end. */
  function links(scene) {
    const neighbours = ({ cells: [a, b, more] }) => b && !more && Math.abs(a[0] - b[0]) + Math.abs(a[1] - b[1]) === 1;
    const alone = (move) =>
      scene.moves.filter(({ cells }) => same(cells, move.cells) || same(cells.toReversed(), move.cells)).length === 1;
    return scene.moves
      .filter(neighbours)
      .filter(alone)
      .map((move) => {
        const [a, b] = move.cells.map(place);
        const pencil = svg("path", { class: "link unlinked", d: a[0] === b[0] ? "M0-34V34" : "M-34 0H34" });
        return target(
          [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2],
          move.move,
          () => scene.play(move),
          svg("circle", { r: 32, class: "area" }),
          pencil,
        );
      });
  }

  function draw(scene) {
    const picking = picker(scene, cellsOf);
    const taken = new Set(
      Object.values(scene.marks).flatMap(([kind, cells]) =>
        tokens.get(kind) && cells.length === 1 && !board.dots ? [String(cells)] : [],
      ),
    );
    const clickable = (cell, mark) =>
      target(place(cell), cell, () => picking.click(cell), square({ class: "area" }), mark);
    const mark = (cell) =>
      svg("circle", taken.has(String(cell)) ? { r: 45, class: "movable" } : { r: 10, class: "destination on-tile" });
    const tile = (cell, kind) =>
      at(
        place(cell),
        null,
        svg(
          "rect",
          board.dots ? { x: -24, y: -24, width: 48, height: 48, rx: 24, class: kind } : { ...TILE, class: kind },
        ),
      );
    const loose = scene.facts.filter((fact) => !Object.hasOwn(scene.marks, fact));
    return html(
      "div",
      { class: "inferred" },
      drawing(
        [-RIM, -RIM, width + 2 * RIM, height + 2 * RIM],
        svg("g", { "font-size": Math.min(24, 8 + Math.max(width, height) / 60) }, labels),
        !board.dots && board.cells.map((cell) => tile(cell, cell.reduce((a, b) => a + b) % 2 ? "tile odd" : "tile")),
        scene.last.flatMap(cellsOf).map((cell) => tile(cell, "last")),
        scene.selection.map((cell) => tile(cell, "selected")),
        pieces(scene),
        board.dots && board.cells.map((cell) => at(place(cell), null, svg("circle", { r: 10, class: "peg" }))),
        columns(scene),
        scene.selection.length > 0 && [...picking.starts, ...scene.selection].map((cell) => clickable(cell)),
        picking.next.map((cell) => clickable(cell, mark(cell))),
        board.dots && links(scene),
        hintMarks(scene.hints, ({ cells }) => cells.map(place)),
      ),
      loose.length > 0 && html("div", { class: "relations" }, factGroups(loose, scene.added)),
    );
  }

  function prompt(scene) {
    const { next, complete } = picker(scene, cellsOf);
    if (!scene.selection.length && complete.length > MOST_BUTTONS)
      return { text: "Choose from the list of legal moves." };
    const text = next.length
      ? `${scene.selection.length ? "Now choose" : "Choose"} a marked cell${complete.length ? ", or" : "."}`
      : "Choose:";
    return { text, moves: complete };
  }

  return { draw, prompt };
}
