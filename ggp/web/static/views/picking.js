// Making a move by clicking its cells in order. The selection is the cells clicked so far.

import { same } from "./shapes.js";

export function picker(scene, cellsOf) {
  const through = (cells) =>
    scene.moves.filter((move) => cells.every((cell, index) => same(cellsOf(move)[index], cell)));
  const following = (cells) => {
    const next = through(cells)
      .map((move) => cellsOf(move)[cells.length])
      .filter(Boolean);
    return [...new Map(next.map((cell) => [String(cell), cell])).values()];
  };
  const { selection } = scene;
  const next = following(selection);
  return {
    next,
    starts: following([]),
    /** Moves that the selection spells out, but does not tell apart; with none, those that have no cell. */
    complete: through(selection).filter((move) => cellsOf(move).length === selection.length),
    click(cell) {
      const goesOn = next.some((other) => same(other, cell));
      if (!goesOn && selection.some((other) => same(other, cell))) return scene.select([]);
      const cells = goesOn ? [...selection, cell] : [cell];
      const moves = through(cells);
      // A click that only misses the selected piece's marked cells never makes some other move.
      const meant = goesOn && moves.length === 1 && cellsOf(moves[0]).length === cells.length;
      if (meant) scene.play(moves[0]);
      else scene.select(moves.length ? cells : []);
    },
  };
}
