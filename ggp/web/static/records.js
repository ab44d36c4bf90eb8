// Saving a game as a record, and loading one.

import { ask, openTable } from "./api.js";
import { html, toast } from "./dom.js";

export const saveRecord = (id, label) =>
  html("a", { href: `api/tables/${id}/record`, download: `${label.replace(/[^\w.]+/g, "-")}.record` }).click();

/** It opens as a game of its own. `wanted` gives the players, and the game unless the record names another. */
export function loadRecord(wanted) {
  const input = html("input", { type: "file", onchange: () => load(input.files[0], wanted) });
  input.click();
}

async function load(file, wanted) {
  try {
    const record = await file.text();
    const named = gameNamedIn(record, await ask("games"), wanted) ?? wanted;
    const same =
      named.game === wanted.game && Object.entries(named.options).every(([k, v]) => wanted.options?.[k] === v);
    const seats = same ? wanted.seats : null;
    const paused = Boolean(seats?.every((seat) => seat.player !== "human"));
    await openTable({ game: named.game, options: named.options, seats, paused, record });
  } catch (error) {
    toast(error.message.replace(/^record:/, () => `${file.name}:`));
  }
}

function gameNamedIn(record, games, wanted) {
  const [, name, settings = ""] = record.match(/^; game: (.+?)(?::([^:\r\n]*=.*))?\r?$/m) ?? [];
  const namesakes = games.filter((game) => game.name === name);
  const game = namesakes.find(({ id }) => id === wanted.game) ?? namesakes[0];
  if (!game) return null;
  const defaults = Object.entries(game.option_values).map(([option, values]) => [option, values[0]]);
  const given = settings
    .split(",")
    .filter(Boolean)
    .map((setting) => setting.split("="));
  return { game: game.id, options: Object.fromEntries([...defaults, ...given]) };
}
