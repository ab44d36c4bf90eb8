// What keeps a press from being lost, or from counting twice.

// A second click on these would land on whatever the first one put there.
const ONCE = ".board, .moves, .status, [data-move], dialog button";
const SAME_SPOT = 16; // pixels; a phone also counts quick taps on different cells as a double click
const DOUBLE_TAP = 300; // milliseconds; not every browser counts taps

let released = Promise.resolve();
let lastClick, touching;

/** A button that is drawn anew while it is held gets no click, so drawing waits until it is let go. */
export const afterPress = (draw) => released.then(draw);

document.addEventListener("pointerdown", ({ button, target, pointerType }) => {
  touching = pointerType === "touch";
  if (button || !target.closest("button, li, .target")) return;
  const held = new AbortController();
  released = new Promise((resolve) => {
    for (const end of ["pointerup", "pointercancel", "contextmenu"])
      document.addEventListener(end, () => (held.abort(), setTimeout(resolve)), { signal: held.signal });
  });
});

function repeats(click, last) {
  if (!click.detail || !last || Math.hypot(click.x - last.x, click.y - last.y) > SAME_SPOT) return false;
  return click.detail > 1 || (touching && click.timeStamp - last.timeStamp < DOUBLE_TAP);
}

document.addEventListener(
  "click",
  (event) => {
    const again = repeats(event, lastClick);
    lastClick = event;
    // The dialog that a first click opened would take the second for a click outside it.
    if (again && (event.target.closest(ONCE) || event.target.matches("dialog"))) event.stopPropagation();
    // Space belongs to the game, not to the button that the mouse last pressed.
    if (event.detail) document.activeElement?.closest("button")?.blur();
  },
  { capture: true },
);

// Held on a move's button, Enter would play on for both sides.
document.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
