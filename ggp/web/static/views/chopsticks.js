// Chopsticks: four hands. A hand is [seat, side].

import { capitalised, range, svg } from "../dom.js";
import { argumentsOf } from "../kif.js";
import { picker } from "./picking.js";
import { arrow, at, drawing, hintMarks, label, same, target } from "./shapes.js";

export const title = "Chopsticks";
export const blurb = "Give fingers away";
export const colours = ["#4a9df5", "#f2708f"];

const showing = (...fingers) => ({
  facts: ["first left", "first right", "second left", "second right"].map((hand, n) => `(hand ${hand} ${fingers[n]})`),
});

export const sample = showing(1, 2, 1, 1);
export const classic = { title: "Classic Chopsticks", blurb: "Knock both hands out", sample: showing(3, 2, 4, 1) };

const SKINS = [
  ["#f3c6a0", "#cf9670"],
  ["#c68e63", "#96623e"],
];
const FINGERS = [
  { x: -45, length: 112, lean: -7 },
  { x: -15, length: 124, lean: -1 },
  { x: 15, length: 114, lean: 5 },
  { x: 44, length: 90, lean: 13 },
];

/** A right hand that points up, from the index finger to the little one, with the thumb tucked in. */
function hand(seat, raised) {
  const [skin, crease] = SKINS[seat];
  const finger = ({ x, length, lean }, n) => {
    const height = n < raised ? length : 26;
    const transform = `translate(${x} ${-34 + (n === 3 ? 8 : 0)}) rotate(${n < raised ? lean : 0})`;
    return svg(
      "g",
      { transform },
      svg("rect", { x: -14.5, y: -height, width: 29, height: height + 40, rx: 14.5 }),
      n < raised && svg("rect", { x: -8, y: 7 - height, width: 16, height: 19, rx: 7, class: "nail" }),
      n < raised && svg("path", { d: `M-6 ${-0.45 * height}h12`, class: "crease" }),
    );
  };
  return svg(
    "g",
    { class: "hand", fill: skin, stroke: crease },
    FINGERS.map(finger).reverse(),
    svg("path", { d: "M-52 62Q-88 30-86-4Q-84-22-68-20Q-56-18-50 10Z" }),
    svg("path", { d: "M-59.5-30V26Q-58 60-40 80V112H40V80Q58 56 58.5 20V-22" }),
    svg("rect", { x: -50, y: 96, width: 100, height: 44, rx: 11, fill: colours[seat], stroke: "none" }),
  );
}

export function create({ roles, humans, thumbnail }) {
  const near = same(humans, [1]) ? 1 : 0;
  const facing = (seat) => (seat === near ? 1 : -1);
  const place = ([seat, side]) => [
    facing(seat) * (side === "left" ? -150 : 150),
    facing(seat) * (thumbnail ? 175 : 190),
  ];
  const handsOf = ({ term, seat }) =>
    term[0] === "tap"
      ? [
          [seat, term[1]],
          [1 - seat, term[2]],
        ]
      : [];
  const reach = (move) => handsOf(move).map((one) => [place(one)[0], 0.45 * place(one)[1]]);

  function draw(scene) {
    const picking = picker(scene, handsOf);
    const hands = (facts) =>
      argumentsOf(facts, "hand").map(([role, side, raised]) => [[role === "first" ? 0 : 1, side], raised]);
    const changed = hands(scene.added).map(([one]) => one);
    const pad = (attributes, seat) =>
      svg("rect", { x: -115, y: seat === near ? -172 : -156, width: 230, height: 328, rx: 34, ...attributes });
    const drawn = ([one, raised]) => {
      const [seat, side] = one;
      const isNew = changed.some((other) => same(other, one));
      return at(
        place(one),
        { class: "piece" },
        !thumbnail && pad({ class: ["pad", isNew && "changed", same(scene.selection[0], one) && "held"] }, seat),
        svg(
          "g",
          { class: [!raised && "out", isNew && scene.fresh && "landing"] },
          svg(
            "g",
            { transform: `scale(${facing(seat) * (side === "left" ? -1 : 1)} ${facing(seat)})` },
            hand(seat, raised),
          ),
          !thumbnail && label([0, facing(seat) * 28], raised, "fingers"),
          !thumbnail && label([0, facing(seat) * 118], side, "cuff"),
        ),
      );
    };
    const clickable = (one, kind) => target(place(one), one, () => picking.click(one), pad({ class: kind }, one[0]));
    return drawing(
      thumbnail ? [-320, -320, 640, 640] : [-300, -400, 600, 800],
      hands(scene.facts).map(drawn),
      !thumbnail && range(2).map((seat) => label([0, facing(seat) * 378], capitalised(roles[seat]), "owner")),
      scene.last
        .map(reach)
        .filter((ends) => ends.length)
        .map((ends) => arrow(...ends, { class: "last-arrow" }, 50)),
      picking.starts.map((one) => clickable(one, "area")),
      scene.selection.length > 0 && picking.next.map((one) => clickable(one, "area reachable")),
      hintMarks(scene.hints, reach),
    );
  }

  return {
    draw,
    name: ([kind, a, b]) => (kind === "tap" ? `tap ${a} → ${b}` : kind === "split" ? `split ${a} | ${b}` : kind),
    prompt: ({ moves, selection }) => ({
      text: selection.length ? "Now tap one of theirs." : "Choose one of your hands.",
      moves: moves.filter(({ term }) => term[0] !== "tap"),
    }),
  };
}
