// The start screen: a game, its options, and who plays each role.

import { ask, forgetTable, openedTables, openTable } from "./api.js";
import { capitalised, counted, dropdown, fill, html, icon, toast } from "./dom.js";
import { naturally } from "./kif.js";
import { loadRecord } from "./records.js";
import { blurbOf, colourOf, thumbnail, titleOf } from "./views/index.js";

// These outlast the screen, so that coming back to it finds it as it was left.
let chosen = null;
const drafts = new Map(); // by game: its options, and the seats once the user has touched them

/** Makes the start screen offer a game against a run. */
export function propose(game, options, run) {
  chosen = game;
  drafts.set(game, { options, opponent: { player: "run", run }, seats: null });
}

export async function showStart(screen, leaving) {
  const games = await ask("games");
  const form = html("form", { class: "setup card", onsubmit: (event) => (event.preventDefault(), start()) });
  const resumable = html("section", { class: "resumable" });
  let game, draft, offer, seats, loading, busy;

  async function choose(next) {
    game = next;
    chosen = game.id;
    if (!drafts.has(chosen)) drafts.set(chosen, { options: { ...game.options }, seats: null });
    draft = drafts.get(chosen);
    const mine = (loading = ask(`games/${encodeURIComponent(game.id)}/players?${new URLSearchParams(draft.options)}`));
    const answer = await mine.catch((error) => toast(error.message));
    if (mine !== loading || !answer) return;
    offer = answer;
    const usual = (seat) => (seat ? (draft.opponent ?? offer.default) : { player: "human" });
    seats = offer.roles.map((_, seat) => settled(draft.seats?.[seat] ?? usual(seat), offer));
    draw();
  }

  function setSeat(seat, change) {
    draft.seats = seats = seats.with(seat, settled({ ...seats[seat], ...change }, offer));
    draw();
  }

  const machinesOnly = () => seats.every((seat) => seat.player !== "human");
  const wanted = () => ({
    game: game.id,
    options: draft.options,
    seats,
    paused: machinesOnly() && draft.pace === "step",
  });

  async function start() {
    if (busy) return;
    busy = true;
    try {
      await loading;
      draw();
      await openTable(wanted());
    } catch (error) {
      toast(error.message);
    }
    busy = false;
    draw();
  }

  function draw() {
    const options = Object.entries(game.option_values).map(([name, values]) =>
      dropdown(
        capitalised(name),
        `option-${name}`,
        values.toSorted(byNumber).map((v) => [v, v]),
        draft.options[name],
        (value) => {
          draft.options = { ...draft.options, [name]: value };
          choose(game);
        },
      ),
    );
    const paces = [
      ["run", "Running"],
      ["step", "One move for each press of Space"],
    ];
    fill(
      form,
      html("h2", null, titleOf(game)),
      html("p", { class: "muted" }, summaryOf(game)),
      options.length > 0 && html("div", { class: "fields" }, options),
      seats.map((choice, seat) => seatFields(game, offer, choice, seat, (change) => setSeat(seat, change))),
      machinesOnly() && dropdown("Pace", "pace", paces, draft.pace, (pace) => (draft.pace = pace)),
      html(
        "button",
        { class: ["primary", busy && "busy"], "data-key": "start" },
        busy ? "Loading the rules" : ["Play", html("kbd", null, "Enter")],
      ),
      busy &&
        html(
          "p",
          { class: "muted late" },
          "Rules are compiled the first time they are played, which can take a minute.",
        ),
      html(
        "button",
        { type: "button", class: "quiet", "data-key": "load", onclick: () => loadRecord(wanted()) },
        icon("load"),
        "Load a record",
      ),
    );
  }

  const first =
    games.find(({ id }) => id === chosen) ??
    games.find(({ own }) => own) ??
    games.find(({ view }) => view === "breakthrough");
  const cards = games.map((one) => gameCard(one, one === first, () => choose(one)));
  screen.className = "start";
  fill(
    screen,
    html(
      "div",
      { class: "shelf" },
      html("h1", null, "Pick a game"),
      html("div", { class: "games", role: "radiogroup", "aria-label": "Game" }, cards),
    ),
    form,
    resumable,
  );
  const enter = (event) =>
    event.key === "Enter" && !event.target.closest("button, a") && (event.preventDefault(), start());
  document.addEventListener("keydown", enter, { signal: leaving });
  screen.querySelector(":checked").focus({ preventScroll: true });
  await Promise.all([choose(first), listOpenGames(resumable)]);
}

const byNumber = (a, b) => Number(a) - Number(b) || naturally(a, b);

const summaryOf = ({ description, view }) => (view ? capitalised(description.replace(/^[\w ]+: /, "")) : description);

/** A choice of player, with whatever this game does not offer replaced by what it does. */
function settled(choice, offer) {
  const kind = offer.players.find(({ id }) => id === choice.player);
  if (!kind) return settled(offer.default, offer);
  const seat = { player: kind.id, strength: choice.strength in kind.strengths ? choice.strength : kind.usual };
  if (kind.id !== "run") return seat;
  const run = offer.runs.find(({ id }) => id === choice.run) ?? offer.runs[0];
  const known = generationsOf(run).some(([name]) => name === choice.generation);
  return { ...seat, run: run.id, generation: known ? choice.generation : "latest" };
}

const generationsOf = (run) => [
  ["latest", `Latest (gen${run.generations.at(-1)})`],
  ["best", "Best rated"],
  ...run.generations.toReversed().map((number) => [`gen${number}`, `gen${number}`]),
];

function seatFields(game, offer, choice, seat, change) {
  const strengths = Object.entries(offer.players.find(({ id }) => id === choice.player).strengths);
  const run = offer.runs.find(({ id }) => id === choice.run);
  const field = (name, choices) =>
    dropdown(capitalised(name), `${name}-${seat}`, choices, choice[name], (value) => change({ [name]: value }));
  const chip = html("i", { class: "chip", style: { "--colour": colourOf({ ...game, roles: offer.roles }, seat) } });
  return html(
    "fieldset",
    null,
    html("legend", null, chip, capitalised(offer.roles[seat])),
    html(
      "div",
      { class: "fields" },
      field(
        "player",
        offer.players.map(({ id, title }) => [id, title]),
      ),
      strengths.length > 0 && field("strength", strengths),
      run && [
        field(
          "run",
          offer.runs.map(({ id }) => [id, id]),
        ),
        field("generation", generationsOf(run)),
      ],
    ),
  );
}

function gameCard(game, checked, choose) {
  return html(
    "label",
    { class: "game-card", "data-game": game.id },
    html("input", { type: "radio", name: "game", checked, onchange: choose }),
    html("div", { class: ["thumbnail", game.view], "aria-hidden": "true" }, thumbnail(game)),
    html("strong", null, titleOf(game)),
    html("small", null, game.own && !game.view ? "Your rule file" : blurbOf(game)),
  );
}

async function listOpenGames(section) {
  const found = await Promise.all(
    openedTables().map((id) =>
      ask(`tables/${id}`).then(
        (table) => ({ id, ...table }),
        (error) => void (error.status === 404 && forgetTable(id)),
      ),
    ),
  );
  const links = found
    .filter((table) => table?.state.history.length)
    .map(({ id, setup, state }) =>
      html(
        "a",
        { href: `#/game/${id}` },
        html("strong", null, titleOf(setup)),
        html("span", { class: "muted" }, setup.seats.map(({ player }) => player).join(" v ")),
        html("small", null, state.over ? "finished" : counted(state.history.length, "ply", "plies")),
        icon("forward"),
      ),
    );
  if (links.length) fill(section, html("h3", null, "Carry on"), links);
}
