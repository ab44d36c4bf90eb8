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
