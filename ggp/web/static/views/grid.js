// Any game with an inferred board, of one to three dimensions. The server says on which cells each fact and move lies.

import { html, svg } from "../dom.js";
import { wordsOf } from "../kif.js";
import { factGroups } from "./facts.js";
import { geometryOf } from "./geometry.js";
import { picker } from "./picking.js";
import { meantMove, refusing } from "./refusing.js";
import { at, drawing, hintMarks, label, same, sliding, target } from "./shapes.js";
import { tokensFor } from "./tokens.js";

const MOST_BUTTONS = 24;

const cellsOf = ({ cells }) => cells;
const middle = ([a, b]) => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];

export function create({ board, roles, colours }) {
  const { place, turn, outline, box, labels, shaded, sides } = geometryOf(board);
  const tokens = tokensFor(board, roles, colours);
  const relationOf = (kind) => wordsOf(kind)[0];
  const ownRelation = relationOf(Object.keys(board.looks)[0] ?? "");
  const pointed = board.dots || board.links.length > 0; // its cells are points on lines, and not tiles
  const hasRoomBelow = ([x, y]) => !board.slant && !board.cells.some((cell) => same(cell, [x, y - 1]));

  function pieces(scene) {
    const marks = Object.entries(scene.marks).flatMap(([fact, [kind, named]]) => {
      const cells = board.boxes.includes(kind) ? named.map((cell) => cell.map((n) => n + 0.5)) : named;
      const minor = !board.stacked && relationOf(kind) !== ownRelation;
      return tokens.get(kind) ? [{ fact, cells, minor, token: tokens.get(kind) }] : [];
    });
    const lines = marks.filter(({ cells, token }) => !token.onCell || !same(cells[0], cells.at(-1)));
    const singles = marks.filter((mark) => !lines.includes(mark));
    const piece = (mark) => {
      const [cell] = mark.cells;
      const from = scene.last.find(({ cells }) => cells.length > 1 && same(cells[1], cell))?.cells[0];
      const motion =
        scene.fresh &&
        scene.added.includes(mark.fact) &&
        (from ? sliding(place(from), place(cell)) : { class: "landing" });
      const sharing = singles.filter(({ cells }) => same(cells[0], cell));
      const drawn = svg("g", { transform: slotOf(mark, sharing) }, mark.token.draw());
      return at(place(cell), { class: "piece" }, svg("title", null, mark.fact), svg("g", motion || null, drawn));
    };
    return [lines.map(line), singles.toSorted((a, b) => a.minor - b.minor).map(piece)];
  }

  /** A line between dots, or a wall across the way from one cell to its neighbour. */
  function line({ fact, cells, token }) {
    const title = svg("title", null, fact);
    if (token.fence) {
      const [wide, high] = token.fence.map((n) => 92 * n);
      const bar = svg("path", { class: "link wall", d: `M${-wide} ${-high}L${wide} ${high}`, stroke: token.colour });
      return at(place(cells[0].map((n) => n + 0.5)), { class: "piece" }, title, bar);
    }
    const [a, b] = cells.map(place);
    const ends = token.wall ? [a, [a[0] + 100 * token.wall[0], a[1] - 100 * token.wall[1]]] : [a, b];
    const [x, y] = [ends[1][0] - a[0], ends[1][1] - a[1]];
    if (board.dots || cells.length > 2 || Math.hypot(x, y) > 150)
      return svg("polyline", { class: "piece link", points: cells.map(place).join(" "), stroke: token.colour }, title);
    if (Math.hypot(x, y) > 120)
      return at(middle(ends), { class: "piece" }, title, svg("circle", { r: 20, fill: token.colour, class: "token" }));
    const reach = board.slant ? 0.26 : 0.46;
    const d = `M${-y * reach} ${x * reach}L${y * reach} ${-x * reach}`;
    return at(middle(ends), { class: "piece" }, title, svg("path", { class: "link wall", d, stroke: token.colour }));
  }

  /** Where each move is one number and lands in a column of its own, the whole column takes the click. */
  function columns(scene) {
    const [across] = board.orientation.axes;
    const placed = scene.moves.filter(({ cells }) => cells.length > 0);
    const dropped = ({ term, cells: [cell], named }) =>
      !named && term.length === 2 && cell.length === 2 && same(term[1], board.axes[across][cell[across]].toLowerCase());
    const [top, bottom] = [Math.min, Math.max].map((end) => end(...board.cells.map((cell) => place(cell)[1])));
    const area = { x: -50, y: -50, width: 100, height: bottom - top + 100, class: "area" };
    const apart = new Set(placed.map(({ cells: [cell] }) => turn(cell)[0])).size === placed.length;
    return (
      !board.slant &&
      apart &&
      placed.every(dropped) &&
      placed.map((move) => target([place(move.cells[0])[0], top], move.move, () => scene.play(move), svg("rect", area)))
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
        return target(middle([a, b]), move.move, () => scene.play(move), svg("circle", { r: 32, class: "area" }), pencil);
      });
  }

  function draw(scene) {
    const picking = picker(scene, cellsOf);
    const taken = new Set(
      Object.values(scene.marks).flatMap(([kind, cells]) =>
        tokens.get(kind)?.onCell && cells.length === 1 && !board.dots ? [String(cells)] : [],
      ),
    );
    const clickable = (cell, mark) =>
      target(place(cell), cell, () => picking.click(cell), outline(1, { class: "area" }), mark);
    const mark = (cell) =>
      svg("circle", taken.has(String(cell)) ? { r: 45, class: "movable" } : { r: 10, class: "destination on-tile" });
    const tile = (cell, kind) =>
      at(
        place(cell),
        null,
        pointed ? svg("circle", { r: board.dots ? 24 : 46, class: kind }) : outline(0.96, { class: kind }),
      );
    const peg = (cell) => at(place(cell), null, svg("circle", { r: board.dots ? 10 : 17, class: "peg" }));
    const name = ([cell, text]) =>
      at(place(cell), null, label([0, pointed ? 32 : hasRoomBelow(cell) ? 60 : 33], text.slice(0, 12), "cell-name"));
    const listed = scene.facts.filter((fact) => !Object.hasOwn(scene.marks, fact));
    const drawn = drawing(
      box,
      labels(),
      Object.entries(board.sides).map(([kind, axis]) =>
        svg("path", { class: "owned-side", d: sides(axis), stroke: tokens.get(kind)?.colour }),
      ),
      board.links.map((ends) => svg("polyline", { class: "way", points: ends.map(place).join(" ") })),
      !board.dots && board.cells.map((cell) => (pointed ? peg(cell) : tile(cell, ["tile", shaded(cell) && "odd"]))),
      scene.last.flatMap(cellsOf).map((cell) => tile(cell, "last")),
      scene.selection.map((cell) => tile(cell, "selected")),
      !board.blocks.length && board.names.map(name),
      pieces(scene),
      board.dots && board.cells.map(peg),
      columns(scene),
      scene.selection.length > 0 && [...picking.starts, ...scene.selection].map((cell) => clickable(cell)),
      picking.next.map((cell) => clickable(cell, mark(cell))),
      board.dots && links(scene),
      hintMarks(scene.hints, ({ cells }) => cells.map(place)),
    );
    const refuse = (cell) => {
      const words = meantMove(board, [...scene.selection, cell], scene.moves) ?? meantMove(board, [cell], scene.moves);
      if (words) scene.refuse(words);
    };
    return html(
      "div",
      { class: "inferred" },
      refusing(drawn, board.cells, place, refuse),
      factGroups(listed, scene).length > 0 && html("div", { class: "relations" }, factGroups(listed, scene)),
    );
  }

  function prompt(scene) {
    const { next, complete } = picker(scene, cellsOf);
    const selecting = scene.selection.length > 0;
    // Among moves that name their cells, one such as castling is easily overlooked.
    const unusual = scene.moves.filter(({ named, cells }) => !named && cells.length > 0);
    const moves = [...complete, ...(!selecting && scene.moves.some(({ named }) => named) ? unusual : [])];
    const choose = `${selecting ? "Now choose" : "Choose"} a marked cell`;
    if (moves.length > MOST_BUTTONS * (1 + selecting))
      return { text: `${next.length ? `${choose}, or` : "Choose"} from the list of legal moves.` };
    return { text: next.length ? `${choose}${moves.length ? ", or" : "."}` : "Choose:", moves };
  }

  return { draw, prompt };
}

/** Several things on one cell share it. One of another relation is a badge on the cell's own piece. */
function slotOf(mark, sharing) {
  const equals = sharing.filter(({ minor }) => minor === mark.minor);
  const slot = equals.indexOf(mark);
  if (mark.minor && equals.length < sharing.length) return `translate(${30 - 30 * slot} -30) scale(0.45)`;
  const side = Math.ceil(Math.sqrt(equals.length));
  const shift = [slot % side, equals.length === 2 ? slot : Math.floor(slot / side)];
  return `translate(${shift.map((n) => (100 * (n + 0.5)) / side - 50)}) scale(${1 / side})`;
}
