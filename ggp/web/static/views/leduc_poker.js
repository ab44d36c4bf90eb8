// Leduc poker: a card for each player, the board's card, and the pot.

import { capitalised, counted, range, svg } from "../dom.js";
import { argumentsOf } from "../kif.js";
import { at, drawing, label } from "./shapes.js";

export const title = "Leduc Poker";
export const blurb = "Six cards and a bluff";
export const colours = ["#4a9df5", "#f2708f"];
export const sample = {};

const FIGURES = { jack: "♞", queen: "♛", king: "♚" };
const SUITS = { hearts: "♥\uFE0E", spades: "♠\uFE0E" };
const BETS = ["fold", "check", "call", "raise"];
const OUTLINE = { x: -56, y: -78, width: 112, height: 156, rx: 12 };

/** `face` is as in "king_of_hearts", or only the rank, which is all that a player is told. Without it, the back. */
function card(face) {
  const [rank, suit] = face?.split("_of_") ?? [];
  return svg(
    "g",
    { class: ["piece playing-card", suit], "data-card": rank ?? "back" },
    svg("rect", OUTLINE),
    rank
      ? [
          label([-34, -54], rank[0].toUpperCase(), "rank"),
          label([0, 12], FIGURES[rank], "figure"),
          suit && label([34, -54], SUITS[suit], "rank"),
        ]
      : svg("rect", { x: -47, y: -69, width: 94, height: 138, rx: 7, class: "back" }),
  );
}

const chips = (count, colour) =>
  range(count).map((n) => svg("ellipse", { cy: -7 * n, rx: 30, ry: 12, fill: colour, class: "poker-chip" }));

function name([kind, ...words]) {
  if (kind === "did") return `${words.join(" ")}s`;
  const short = ([rank, suit]) => (suit ? rank[0].toUpperCase() + SUITS[suit] : rank);
  return [kind, ...words.map((word) => short(word.split("_of_")))].join(" ");
}

export function create({ roles, humans, thumbnail }) {
  function draw(scene) {
    if (thumbnail) {
      const fanned = (face, angle) => svg("g", { transform: `rotate(${angle} 0 150)` }, card(face));
      return drawing([-125, -115, 250, 250], fanned(null, -13), fanned("king_of_hearts", 11));
    }
    const near = scene.viewer ?? (humans.length === 1 ? humans[0] : 0);
    const seen = scene.seen?.slice(0, scene.ply).flat() ?? [];
    const of = (relation, seat) => argumentsOf(scene.facts, relation).find(([role]) => role === roles[seat]);
    const only = (facts, relation) => argumentsOf(facts, relation)[0]?.[0];
    const moves = scene.last.map(({ seat, move }) => [roles[seat], move]);
    const heard = argumentsOf(scene.seen?.[scene.ply - 1] ?? [], "did");
    const board = only([...scene.facts, ...seen], "board");
    const paid = range(2).map((seat) => of("paid", seat)?.[1] ?? 0);
    const place = (seat) => (seat === near ? 1 : -1);
    const player = (seat) => {
      const said = [...moves, ...heard].find(([role]) => role === roles[seat])?.[1];
      const held = of("holds", seat)?.[1] ?? (seat === scene.viewer ? only(seen, "card") : null);
      return at(
        [0, 190 * place(seat)],
        null,
        svg("g", { class: of("folded", seat) && "folded" }, scene.ply ? card(held) : null),
        label([-150, -16], capitalised(roles[seat]), "on-felt"),
        said && label([-150, 22], `${said}s`, "said"),
        at([150, 22], null, chips(paid[seat], colours[seat]), label([0, 36], paid[seat], "on-felt")),
      );
    };
    return drawing(
      [-270, -310, 540, 620],
      svg("rect", { x: -260, y: -300, width: 520, height: 600, rx: 110, class: "poker-table", fill: "url(#felt)" }),
      range(2).map(player),
      board ? card(board) : svg("rect", { ...OUTLINE, class: "no-card" }),
      label([150, -16], "Pot", "on-felt"),
      label([150, 22], counted(paid[0] + paid[1], "chip"), "said"),
      scene.ply > 0 && label([-150, 0], `Round ${only(scene.facts, "round")}`, "on-felt"),
    );
  }

  return {
    draw,
    name,
    prompt: ({ moves }) => ({ moves: moves.toSorted((a, b) => BETS.indexOf(a.name) - BETS.indexOf(b.name)) }),
  };
}
