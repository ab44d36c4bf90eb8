// Saving a game as a record, and loading one.

import { ask, openTable } from "./api.js";
import { complain, html, toast } from "./dom.js";

export function saveRecord(id, label) {
  const download = `${label.replace(/[^\w.]+/g, "-")}.record`;
  const save = (text) => html("a", { href: URL.createObjectURL(new Blob([text])), download }).click();
  ask(`tables/${id}/record`).then(save, complain);
}

/** It opens paused. `wanted` gives the game unless the record names another, and who may play on. */
export function loadRecord(wanted) {
  const input = html("input", { type: "file", onchange: () => load(input.files[0], wanted) });
  input.click();
}

async function load(file, wanted) {
  try {
    const { text: record } = await ask("records", file);
    const named = gameNamedIn(record, await ask("games"), wanted) ?? wanted;
    const same =
      named.game === wanted.game && Object.entries(named.options).every(([k, v]) => wanted.options?.[k] === v);
    const seats = same ? wanted.seats : null;
    await openTable({ game: named.game, options: named.options, seats, paused: true, record });
  } catch (error) {
    toast(error.message.replace(/^record:/, () => `${file.name}:`));
  }
}

function gameNamedIn(record, games, wanted) {
  const [, name, settings = ""] = record.match(/^; game: (.+?)(?::([^:\n]*=.*))?$/m) ?? [];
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
