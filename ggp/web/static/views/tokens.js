// Drawing what the server says that each kind of fact looks like.

import { svg } from "../dom.js";
import { BLACK, label, shadow, WHITE } from "./shapes.js";

const FIGURES = { king: "♚", queen: "♛", rook: "♜", bishop: "♝", knight: "♞", pawn: "♟\uFE0E", crown: "♛" };
const STROKES = new Map(
  Object.entries({ x: "M-26-26L26 26M26-26L-26 26", o: "M-29 0a29 29 0 1 0 58 0a29 29 0 1 0-58 0" }),
);
const NEUTRAL = ["#7d8aa3", "#9a86b8", "#6fa39b", "#b39468", "#a87c86", "#87a06e"];
const NUMBER = "#cbd3e1";
const WALL = "#d9b77c";
const NAMED_COLOURS = {
  black: BLACK,
  white: WHITE,
  red: "#ee5d5d",
  blue: "#4a9df5",
  green: "#46c08a",
  yellow: "#f5cf4a",
  orange: "#f59a4a",
  teal: "#3cc4c4",
  cyan: "#4fd6ee",
  magenta: "#e267d2",
  purple: "#a47cf0",
  pink: "#f2708f",
  brown: "#a9744a",
  grey: "#9aa3b2",
};

/** The server gives a colour as a name, or as #rrggbb. */
export const paint = (colour) => NAMED_COLOURS[colour] ?? colour;

const isDark = (colour) =>
  [0.3, 0.59, 0.11].reduce((sum, weight, n) => sum + weight * parseInt(colour.substr(1 + 2 * n, 2), 16), 0) < 105;

/** For each kind, its look with a `colour` and a `draw` function; null for a kind that says that a cell is empty. */
export function tokensFor({ looks }, roles, colours) {
  const onCell = ({ wall, fence }) => !wall && !fence;
  const unowned = Object.values(looks).filter((look) => onCell(look) && !(look.owner || look.blank || look.colour));
  return new Map(
    Object.entries(looks).map(([kind, look]) => {
      const numbered = /^-?\d+$/.test(look.glyph ?? look.caption) && NUMBER;
      const neutral = numbered || NEUTRAL[unowned.indexOf(look) % NEUTRAL.length] || WALL;
      const colour = paint(look.colour) ?? colours[roles.indexOf(look.owner)] ?? neutral;
      return [kind, look.blank ? null : { ...look, colour, onCell: onCell(look), draw: () => token(look, colour) }];
    }),
  );
}

function token({ owner, caption, glyph, figure, colour: own }, colour) {
  const dark = isDark(colour);
  // A chess piece is filled with its own colour: on a disc, it would have to take the other side's.
  const chessPiece = glyph ? /^[♔-♟]\uFE0E?$/.test(glyph) && glyph : figure !== "crown" && FIGURES[figure];
  if (chessPiece) {
    const filled = chessPiece.replace(/^[♔-♙]/, (hollow) => String.fromCharCode(hollow.charCodeAt(0) + 6));
    return svg("text", { class: ["chess-piece", dark && "outlined"], style: { fill: colour } }, `${filled[0]}\uFE0E`);
  }
  if (!glyph && STROKES.has(caption)) return [dark && WHITE, colour].map((stroke, n) => stroke && svg("path", { d: STROKES.get(caption), class: ["glyph", !n && "rim"], stroke }));
  const lines = glyph ? [glyph] : figure ? [FIGURES[figure]] : linesOf(caption);
  const longest = Math.max(...lines.map((line) => [...line].length));
  const size = Math.min((glyph || figure ? 48 : 40) / Math.sqrt(lines.length), 108 / longest);
  const text = lines.map((line, n) => label([0, size * (n - (lines.length - 1) / 2)], line, ["caption", dark && "pale"]));
  const round = Boolean(owner || own);
  const body = (attributes) =>
    svg("rect", { x: -39, y: -39, width: 78, height: 78, rx: round ? 39 : 14, ...attributes });
  return [
    round && shadow(39),
    body({ fill: colour }),
    round && body({ fill: "url(#gloss)", class: "token" }),
    longest > 0 && svg("g", { "font-size": size }, text),
  ];
}

/** At most three short lines. */
function linesOf(text) {
  const pieces = (word) => word.match(new RegExp(`.{1,${Math.ceil(word.length / Math.ceil(word.length / 7))}}`, "gu"));
  return (text.length > 4 ? text.split(/[ _]/).filter(Boolean).flatMap(pieces) : [text]).slice(0, 3);
}
