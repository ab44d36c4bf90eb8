// Which view draws a game.
//
// A view's module has `create(setup, redraw)`, and for a bundled game a `title`, a `blurb`, the roles' `colours`, and a
// `sample` position for the start screen. What `create` returns has:
//   draw(scene)               an element
//   prompt(scene)             {text, moves}: what to do now, and the moves that need a button under the board
//   name(term), scoreDetail(state, seat), controls(), keys, press(key, repeated)      all optional
//   keep()                    optional: how the board is being looked at, which a reload hands back as `setup.kept`
// A scene is the server's state with `moves` (those the human may make), `last`, `hints` (the analysis' best moves),
// `fresh` (whether to animate the last move), `selection`, `select(selection)`, `play(move)`, and
// `refuse(words)` for the words of a move that was clicked but is not legal, with variables for what is not known.
// No view works out a rule: it can only play one of `moves`.

import { html } from "../dom.js";
import * as abalone from "./abalone.js";
import * as breakthrough from "./breakthrough.js";
import * as chopsticks from "./chopsticks.js";
import * as dotsAndBoxes from "./dots_and_boxes.js";
import * as facts from "./facts.js";
import * as go3d from "./go3d.js";
import * as grid from "./grid.js";
import * as hex from "./hex.js";
import * as leducPoker from "./leduc_poker.js";
import * as pig from "./pig.js";
import * as reversi from "./reversi.js";
import { paint } from "./tokens.js";

// The server names a view only for a game that has the bundled game's very rules.
const VIEWS = {
  abalone,
  breakthrough,
  chopsticks,
  chopsticks_classic: { ...chopsticks, ...chopsticks.classic },
  dots_and_boxes: dotsAndBoxes,
  go3d,
  hex,
  leduc_poker: leducPoker,
  pig,
  reversi,
};

const SEAT_COLOURS = ["#4a9df5", "#f2708f", "#46c08a", "#f5cf4a", "#a47cf0", "#f59a4a", "#3cc4c4", "#a9b4c8"];
const CHANCE_COLOUR = "#7d8aa3";

export function colourOf({ view, roles, chance, role_colours: given }, seat) {
  if (seat === chance) return CHANCE_COLOUR;
  if (VIEWS[view]) return VIEWS[view].colours[seat];
  const named = roles.map((_, other) => paint(given[other]));
  const free = SEAT_COLOURS.filter((colour) => !named.includes(colour));
  return named[seat] ?? free[named.slice(0, seat).filter((colour, other) => !colour && other !== chance).length % free.length];
}

/** The seats of all roles but chance. */
export const playersOf = ({ roles, chance }) => [...roles.keys()].filter((seat) => seat !== chance);

export const titleOf = ({ name, view }) => (name === view && VIEWS[view] ? VIEWS[view].title : name);

export const blurbOf = ({ view }) => VIEWS[view]?.blurb;

export const createView = (setup, redraw) => (VIEWS[setup.view] ?? (setup.board ? grid : facts)).create(setup, redraw);

export function thumbnail(game) {
  const view = VIEWS[game.view];
  if (!view)
    return html(
      "code",
      null,
      game.roles.slice(0, 4).map((role) => html("div", null, "(role ", html("b", null, role), ")")),
    );
  const { options, facts } = view.sample;
  const scene = { facts, added: [], removed: [], moves: [], last: [], hints: [], selection: [], score: [0, 0] };
  return view.create({ options, roles: game.roles, humans: [], colours: view.colours, thumbnail: true }).draw(scene);
}
