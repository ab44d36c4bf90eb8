// The games that this browser has played in, and their list on the start screen.

import { ask } from "./api.js";
import { counted, fill, html, icon } from "./dom.js";
import { store, stored } from "./storage.js";
import { playersOf, titleOf } from "./views/index.js";

const MOST_FINISHED = 4; // in the list; every game under way is there

/** Their ids, the latest first. */
const remembered = () => stored("localStorage", "tables") ?? [];

const remember = (ids) => store("localStorage", "tables", ids);

export const rememberTable = (id) => remember([...new Set([id, ...remembered()])]);

const forget = (id) => remember(remembered().filter((other) => other !== id));

const link = ({ id, setup, state }) =>
  html(
    "a",
    { href: `#/game/${id}` },
    html("strong", null, titleOf(setup)),
    html("span", { class: "muted" }, playersOf(setup).map((seat) => setup.seats[seat].title).join(" v ")),
    html("small", null, state.over ? "finished" : counted(state.history.length, "ply", "plies")),
    icon("forward"),
  );

export async function listOpenGames(section) {
  const found = await Promise.all(
    remembered().map((id) =>
      ask(`tables/${id}`).then(
        (table) => [{ id, ...table }],
        (error) => (error.status === 404 && forget(id), []),
      ),
    ),
  );
  const tables = found.flat().filter(({ state }) => state.history.length || state.can_redo);
  const finished = tables.filter(({ state }) => state.over);
  const listed = [...tables.filter(({ state }) => !state.over), ...finished.slice(0, MOST_FINISHED)];
  if (listed.length) fill(section, html("h3", null, "Carry on"), listed.map(link));
}
