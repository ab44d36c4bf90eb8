// How a kind of fact looks on an inferred board, going by its words and by who puts it there.

import { svg } from "../dom.js";
import { wordsOf } from "../kif.js";
import { BLACK, label, shadow } from "./shapes.js";

const FIGURES = new Map(
  Object.entries({ king: "♚", queen: "♛", rook: "♜", bishop: "♝", knight: "♞", pawn: "♟\uFE0E" }),
);
const STROKES = new Map(
  Object.entries({ x: "M-26-26L26 26M26-26L-26 26", o: "M-29 0a29 29 0 1 0 58 0a29 29 0 1 0-58 0" }),
);
const NEUTRAL = ["#7d8aa3", "#9a86b8", "#6fa39b", "#b39468", "#a87c86", "#87a06e"];

/** For each kind, its `colour` and a `draw` function; null for a kind that only says that a cell is empty. */
export function tokensFor({ kinds, blanks }, roles, colours) {
  const folded = roles.map((role) => role.toLowerCase());
  const described = Object.entries(kinds).map(([kind, owner]) => {
    const [relation, ...words] = wordsOf(kind).filter((word) => word !== "_");
    const named = folded.findIndex((role) => words.includes(role));
    const seat = named >= 0 || roles.length === 1 ? named : roles.indexOf(owner);
    const rest = words.filter((word) => !folded.includes(word));
    return { kind, relation, seat, words: rest, blank: blanks.includes(kind) };
  });
  const drawn = described.filter(({ blank }) => !blank);
  const oneKindEach = roles.every((_, seat) => drawn.filter((one) => one.seat === seat).length <= 1);
  return new Map(
    described.map((one) => {
      if (one.blank) return [one.kind, null];
      const siblings = drawn.filter(({ seat }) => seat === one.seat);
      const colour = colours[one.seat] ?? NEUTRAL[siblings.indexOf(one) % NEUTRAL.length];
      const text = one.words.join(" ") || one.relation;
      const plain = one.seat >= 0 && oneKindEach && !FIGURES.has(text);
      return [one.kind, { colour, draw: () => token(text, colour, one.seat >= 0, plain) }];
    }),
  );
}

function token(text, colour, owned, plain) {
  if (STROKES.has(text)) return svg("path", { d: STROKES.get(text), class: "glyph", stroke: colour });
  const figure = [...FIGURES].find(([name]) => text.includes(name))?.[1];
  const lines = figure ? [figure] : linesOf(text);
  const size = figure
    ? 56
    : Math.min(40 / Math.sqrt(lines.length), 108 / Math.max(...lines.map((line) => line.length)));
  const caption = lines.map((line, n) =>
    label([0, size * (n - (lines.length - 1) / 2)], line, colour === BLACK ? "caption pale" : "caption"),
  );
  const body = (attributes) =>
    svg("rect", { x: -39, y: -39, width: 78, height: 78, rx: owned ? 39 : 14, ...attributes });
  return [
    owned && shadow(39),
    body({ fill: colour }),
    owned && body({ fill: "url(#gloss)", class: "token" }),
    !plain && svg("g", { "font-size": size }, caption),
  ];
}

/** At most three short lines. */
function linesOf(text) {
  const pieces = (word) => word.match(new RegExp(`.{1,${Math.ceil(word.length / Math.ceil(word.length / 7))}}`, "gu"));
  return (text.length > 4 ? text.split(/[ _]/).filter(Boolean).flatMap(pieces) : [text]).slice(0, 3);
}
