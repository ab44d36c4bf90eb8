// A click on the board that makes no move, which the page then offers to explain.

const REACH = 60; // from a cell's centre

/** Calls `refuse` with the cell nearest to a click that hits no target. Returns the drawing. */
export function refusing(drawing, cells, place, refuse) {
  drawing.addEventListener("click", ({ target, x, y }) => {
    if (target.closest(".target") || !cells.length) return;
    const point = new DOMPoint(x, y).matrixTransform(drawing.getScreenCTM().inverse());
    const distance = (cell) => Math.hypot(place(cell)[0] - point.x, place(cell)[1] - point.y);
    const nearest = cells.reduce((a, b) => (distance(b) < distance(a) ? b : a));
    if (distance(nearest) < REACH) refuse(nearest);
  });
  return drawing;
}

/** The words of the move that these cells were most likely meant as, by the server's `forms`, if any. */
export function meantMove({ forms, axes }, cells, legal) {
  const uses = ({ name }) => legal.filter(({ term }) => term[0] === name.toLowerCase()).length;
  const fitting = forms.filter((form) => form.cells >= cells.length);
  const [form] = fitting.sort((a, b) => uses(b) - uses(a) || a.cells - b.cells);
  const written = ({ cell, axis, words }) =>
    cells[cell] && (words ? words[cells[cell]] : axes[axis][cells[cell][axis]]);
  const parts = form?.parts.map((part, n) => (typeof part === "string" ? part : (written(part) ?? `?${n / 2}`)));
  return parts?.join("").split(" ");
}
