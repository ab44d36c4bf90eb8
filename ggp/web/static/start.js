// The start screen: a game, its options, and who plays each role.

import { ask, openTable } from "./api.js";
import { listOpenGames } from "./carry_on.js";
import { capitalised, dropdown, fill, html, icon } from "./dom.js";
import { naturally } from "./kif.js";
import { afterPress } from "./presses.js";
import { loadRecord } from "./records.js";
import { showRules } from "./rules.js";
import { blurbOf, colourOf, playersOf, thumbnail, titleOf } from "./views/index.js";

const SLOW = 400; // milliseconds
const POLLING = 1500;

// These outlast the screen, so that coming back to it finds it as it was left.
let chosen = null;
const drafts = new Map(); // by game: its options, its first opponent, and the seats once the user has touched them

/** Makes the start screen offer a game against a run. */
export function propose(game, options, run) {
  chosen = game;
  drafts.set(game, { options, opponent: { player: "run", run }, seats: null });
}

export async function showStart(screen, leaving) {
  const games = await ask("games");
  const form = html("form", { class: "setup card", onsubmit: (event) => (event.preventDefault(), start()) });
  const resumable = html("section", { class: "resumable" });
  let game, draft, offer, seats, loading, busy, failure;

  async function choose(next) {
    game = next;
    chosen = game.id;
    if (!drafts.has(chosen)) drafts.set(chosen, { options: { ...game.options }, seats: null });
    draft = drafts.get(chosen);
    if ((draft.version ??= game.version) !== game.version)
      Object.assign(draft, { options: { ...game.options }, version: game.version });
    const mine = (loading = ask(`games/${encodeURIComponent(game.id)}/players?${new URLSearchParams(draft.options)}`));
    // Rules with percepts are compiled first, since not every player can play them.
    const slow = setTimeout(() => mine === loading && ((seats = failure = null), afterPress(draw)), SLOW);
    const answer = await mine.catch((error) => error);
    clearTimeout(slow);
    if (mine !== loading) return;
    failure = null;
    if (answer instanceof Error) [seats, failure] = [null, answer.message];
    else {
      offer = answer;
      draft.firstDefault ??= offer.default;
      seats = playersOf(offer).map((_, seat) => settled(asked(seat, offer.default), offer));
    }
    afterPress(draw);
  }

  const asked = (seat, usual) => draft.seats?.[seat] ?? (seat ? (draft.opponent ?? usual) : { player: "human" });

  function setSeat(seat, change) {
    draft.seats = seats = seats.with(seat, settled({ ...seats[seat], ...change }, offer));
    failure = null;
    draw();
  }

  const machinesOnly = () => seats?.every((seat) => seat.player !== "human");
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
      await (seats ? loading : choose(game));
      if (seats) {
        failure = null;
        draw();
        await openTable(wanted());
      }
    } catch (error) {
      failure = error.message;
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
      html(
        "p",
        { class: "muted" },
        summaryOf(game),
        " ",
        html(
          "button",
          { type: "button", class: "link", onclick: () => showRules(game.id, titleOf(game)) },
          "How to play",
        ),
      ),
      options.length > 0 && html("div", { class: "fields" }, options),
      seats?.map((choice, seat) => [
        seatFields(game, offer, choice, seat, (change) => setSeat(seat, change)),
        warning(replacement(asked(seat, draft.firstDefault), choice, offer)),
      ]),
      machinesOnly() && dropdown("Pace", "pace", paces, draft.pace, (pace) => (draft.pace = pace)),
      failure && html(failure.includes("\n") ? "pre" : "p", { class: "warning", role: "alert" }, failure),
      html(
        "button",
        { class: ["primary", busy && "busy"], "data-key": "start" },
        busy ? "Getting ready" : ["Play", html("kbd", null, "Enter")],
      ),
      (busy || !(seats || failure)) &&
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
    event.key === "Enter" && !event.target.closest("button, a, dialog") && (event.preventDefault(), start());
  document.addEventListener("keydown", enter, { signal: leaving });
  screen.querySelector(":checked").focus({ preventScroll: true });
  if (games.some(({ version }) => version !== null)) followFiles(games, leaving);
  await Promise.all([choose(first), listOpenGames(resumable)]);
}

/** Shows the screen anew when a rule file has been saved. */
function followFiles(games, leaving) {
  const saved = (latest) => games.some(({ id, version }) => latest.find((game) => game.id === id)?.version !== version);
  const look = async () => {
    const latest = document.hidden || leaving.aborted ? games : await ask("games").catch(() => games);
    if (leaving.aborted) return;
    if (saved(latest)) window.dispatchEvent(new Event("hashchange"));
    else setTimeout(look, POLLING);
  };
  setTimeout(look, POLLING);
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

const warning = (text) => text && html("p", { class: "warning", role: "alert" }, text);

/** What to tell a user who had a net that these options do not have. */
function replacement(asked, given, offer) {
  if ((asked.run ? offer.runs : offer.players).some(({ id }) => id === (asked.run ?? asked.player))) return null;
  const missing = asked.run ?? (asked.player === "pretrained" ? "The pretrained net" : "Your player");
  const instead = given.run ?? offer.players.find(({ id }) => id === given.player).title;
  return `${missing} was trained with other options. ${instead} plays instead.`;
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
  const role = playersOf(offer)[seat];
  const chip = html("i", { class: "chip", style: { "--colour": colourOf({ ...game, ...offer }, role) } });
  return html(
    "fieldset",
    null,
    html("legend", null, chip, capitalised(offer.roles[role])),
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
    html(
      "small",
      null,
      game.run ? `The rules of ${game.run}` : game.own && !game.view ? "Your rule file" : blurbOf(game),
    ),
  );
}
