// How a kind of fact looks on an inferred board, going by its words and by who puts it there.

import { svg } from "../dom.js";
import { wordsOf } from "../kif.js";
import { BLACK, label, shadow } from "./shapes.js";

const NOTHING = /^(b|e|blank|empty|none|nil|free|open|clear|-)$/;
const FIGURES = new Map(Object.entries({ king: "♚", queen: "♛", rook: "♜", bishop: "♝", knight: "♞", pawn: "♟\uFE0E" }));
const STROKES = new Map(Object.entries({ x: "M-26-26L26 26M26-26L-26 26", o: "M-29 0a29 29 0 1 0 58 0a29 29 0 1 0-58 0" }));
const NEUTRAL = ["#7d8aa3", "#9a86b8", "#6fa39b", "#b39468", "#a87c86", "#87a06e"];

/** For each kind, its `colour` and a `draw` function; null for a kind that only says that a cell is empty. */
export function tokensFor(kinds, roles, colours) {
  const folded = roles.map((role) => role.toLowerCase());
  const described = Object.entries(kinds).map(([kind, owner]) => {
    const [relation, ...words] = wordsOf(kind).filter((word) => word !== "_");
    const named = folded.findIndex((role) => words.includes(role));
    const seat = named >= 0 ? named : roles.indexOf(owner);
    const rest = words.filter((word) => !folded.includes(word));
    return { kind, relation, seat, words: rest, blank: seat < 0 && words.length === 1 && NOTHING.test(words[0]) };
  });
  const drawn = described.filter(({ blank }) => !blank);
  return new Map(
    described.map((one) => {
      if (one.blank) return [one.kind, null];
      const siblings = drawn.filter(({ seat }) => seat === one.seat);
      const colour = colours[one.seat] ?? NEUTRAL[siblings.indexOf(one) % NEUTRAL.length];
      const text = one.words.join(" ") || one.relation;
      const plain = one.seat >= 0 && siblings.length === 1 && !FIGURES.has(text);
      return [one.kind, { colour, draw: () => token(text, colour, one.seat >= 0, plain) }];
    }),
  );
}

function token(text, colour, owned, plain) {
  if (STROKES.has(text)) return svg("path", { d: STROKES.get(text), class: "glyph", stroke: colour });
  const figure = [...FIGURES].find(([name]) => text.includes(name))?.[1];
  const short = text.includes(" ") && text.length > 5 ? text.split(" ").map((word) => (/^\d+$/.test(word) ? word : word[0])).join("") : text;
  const shown = figure ?? (short.length > 6 ? `${short.slice(0, 5)}…` : short);
  const body = (attributes) => (owned ? svg("circle", { r: 39, ...attributes }) : svg("rect", { x: -38, y: -38, width: 76, height: 76, rx: 14, ...attributes }));
  const caption = label([0, 0], shown, colour === BLACK ? "caption pale" : "caption");
  caption.setAttribute("font-size", figure ? 56 : Math.min(42, 112 / shown.length));
  return [owned && shadow(39), body({ fill: colour }), owned && body({ fill: "url(#gloss)" }), !plain && caption];
}
