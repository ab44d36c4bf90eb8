// What stands beside the board: the status, the players, the analysis, the legal moves and the moves so far.

import { capitalised, counted, html, icon, meter, percent } from "./dom.js";
import { use } from "./tools.js";

const MOST_LISTED = 2000;

const listed = (names) => new Intl.ListFormat("en").format(names);
const chip = (table, seat) => html("i", { class: "chip", style: { "--colour": table.colours[seat] } });

function resultOf(table) {
  if (!table.state.goals) return "Play cannot go on, and the rules give no result";
  const goals = table.players.map((seat) => table.state.goals[seat]);
  if (goals.includes(null)) return "Over, but the rules give no single goal";
  if (goals.length === 1) return goals[0] === 100 ? "Solved!" : `Over, with ${goals[0]} of 100`;
  const seats = table.players.filter((_, index) => goals[index] === Math.max(...goals));
  const leaders = seats.map((seat) => table.roleOf(seat));
  if (leaders.length === 1 && table.you !== undefined)
    return seats[0] === table.you ? "You win" : `You lose: ${leaders[0]} wins`;
  if (leaders.length === 1) return `${leaders[0]} wins`;
  if (leaders.length < goals.length) return `A draw between ${listed(leaders)}`;
  return goals[0] === 50 ? "A draw" : `A draw: everyone gets ${goals[0]}`;
}

function headlineOf(table) {
  const { state } = table;
  const names = (seats) => listed(seats.map((seat) => table.roleOf(seat)));
  const acting = table.actingSeat();
  if (state.over) return resultOf(table);
  if (state.handover !== null) return `${names([state.handover])} to move`;
  if (acting !== undefined) return acting === table.you && table.live ? "Your move" : `${names([acting])} to move`;
  if (state.thinking.length) return `${names(state.thinking)} ${state.thinking.length > 1 ? "are" : "is"} thinking`;
  if (state.waiting.length) return `${names(state.waiting)} to move`;
  if (state.seen) return table.live ? "Waiting" : "Looking back";
  return state.legal[table.setup.chance]?.length > 1 ? "Chance to move" : "Nobody has a choice";
}

/** The one thing most worth saying about the game as a whole, and the label and action of a button for it. */
function noteOf(table) {
  const { state, setup, humans } = table;
  const run = () => table.run(true);
  if (state.trouble) return [state.trouble, "Try again", run];
  const place = `Ply ${state.ply} of ${state.history.length}.`;
  if (!table.live) return state.final ? [place] : [place, "Play from here", () => table.branch()];
  if (state.over) return [null, state.recorded ? "New game" : "Play again", () => use(table, "restart")];
  if (!state.running && humans.length && table.canStep()) {
    const machine = setup.seats.find(({ human }, seat) => !human && state.waiting.includes(seat));
    return [machine ? `Paused. Next to move: ${machine.title}.` : "Paused.", "Play on", run];
  }
  return [state.movers.length > 1 ? "All choose at once, in secret." : null];
}

export function statusOf(table) {
  const { state } = table;
  const [note, label, act] = noteOf(table);
  const played = state.last.map(({ seat, move }) => `${table.roleOf(seat)} played ${table.nameOf(move)}`);
  const seen = (state.seen?.[state.ply - 1] ?? []).map((percept) => `“${table.nameOf(percept)}”`);
  const last = [...played, ...(seen.length ? [`${table.roleOf(state.viewer)} saw ${listed(seen)}`] : [])].join(" · ");
  const busy = state.thinking.length > 0 || (state.seen && state.running && !state.trouble && table.canStep());
  const reason = ({ text, line }) => [
    html(
      "button",
      { class: "link reason", title: `Show the rule, at line ${line}`, onclick: () => table.showRules(line) },
      capitalised(text),
    ),
    " ",
  ];
  return html(
    "div",
    { class: ["card", state.over && "result"] },
    html("h2", { class: table.actingSeat() === undefined && busy && "busy" }, headlineOf(table)),
    act && html("button", { "data-key": "note", onclick: act }, label),
    html(
      "p",
      { class: "muted" },
      state.reasons?.map(reason),
      note && html("span", { class: "note" }, note, " "),
      html("span", { class: "last-move" }, last || (state.ply ? `Ply ${state.ply}` : "The game begins")),
    ),
  );
}

export function seatsPanel(table) {
  const { state, setup } = table;
  const rows = table.players.map((seat) => {
    const { player, title } = setup.seats[seat];
    const detail = table.view.scoreDetail?.(state, seat);
    const goal = state.goals?.[seat];
    const chosen = state.movers.includes(seat) && !state.waiting.includes(seat);
    return html(
      "div",
      { class: ["seat", state.waiting.includes(seat) && "to-move"] },
      chip(table, seat),
      html(
        "div",
        null,
        html(
          "strong",
          null,
          table.roleOf(seat),
          goal != null && html("em", null, `goal ${goal}`),
          chosen && html("em", null, "has chosen"),
        ),
        html(
          "small",
          { title: !state.recorded && player },
          state.recorded?.[seat] ?? (seat === table.you ? "You" : title),
        ),
        detail && html("small", { class: "detail" }, detail),
      ),
      state.score && html("b", { class: "score", title: "Score" }, String(state.score[seat])),
    );
  });
  return html("div", { class: "card" }, rows);
}

export function analysisPanel(table) {
  const { analysing, analysis, over, seen, viewer } = table.state;
  if (!analysing || over || (seen && viewer === null)) return null;
  const { values, best = [], error } = analysis ?? {};
  const bar = (seat) =>
    html(
      "div",
      { class: "estimate" },
      html("span", null, chip(table, seat), table.roleOf(seat)),
      meter(values?.[seat] ?? 0),
      html("b", null, values ? percent(values[seat]) : "…"),
    );
  const advice = ({ seat, moves }) =>
    html(
      "p",
      { class: "advice" },
      best.length > 1 && chip(table, seat),
      moves.slice(0, 3).map(([move, share]) => html("span", null, table.nameOf(move), html("b", null, percent(share)))),
    );
  return html(
    "div",
    { class: "card" },
    html("h3", null, "Win estimate", html("small", { title: table.setup.analyst }, table.setup.analyst_title)),
    error
      ? html("p", { class: "note" }, error)
      : [table.players.map(bar), best.length ? best.map(advice) : html("p", { class: "advice" })],
  );
}

export function movesPanel(table) {
  const acting = table.actingSeat();
  const seat = acting ?? table.state.waiting[0];
  const moves = table.movesOf(seat);
  const button = (move) =>
    html("button", { title: move.move, disabled: acting === undefined, onclick: () => table.play(move) }, move.name);
  const shown = html("div", { class: "list" }, moves.slice(0, MOST_LISTED).map(button));
  const narrow = ({ target }) =>
    shown.replaceChildren(
      ...moves
        .filter(({ name }) => name.includes(target.value))
        .slice(0, MOST_LISTED)
        .map(button),
    );
  return html(
    "div",
    { class: "card" },
    html(
      "h3",
      null,
      "Legal moves",
      html("small", null, seat === undefined ? "none" : `${moves.length} for ${table.setup.roles[seat]}`),
    ),
    moves.length > MOST_LISTED &&
      html("input", {
        placeholder: "Search",
        "aria-label": "Search the moves",
        oninput: narrow,
        onkeydown: (event) => event.stopPropagation(),
      }),
    shown,
  );
}

const arrow = (name, label, off, act) =>
  html(
    "button",
    { class: "quiet", "data-key": label, "aria-label": label, title: label, disabled: off, onclick: act },
    icon(name),
  );

export function stepButtons(table) {
  const atStart = table.state.ply === 0;
  return [
    arrow("first", "To the start", atStart, () => table.seekBy(-Infinity)),
    arrow("back", "Back", atStart, () => table.seekBy(-1)),
    arrow("forward", "Forward", table.live, () => table.seekBy(1)),
    arrow("last", "To the end", table.live, () => table.seekBy(Infinity)),
  ];
}

/** `pager` is for a record with several games. */
export function historyPanel(table, pager) {
  const { ply, history, seen } = table.state;
  const row = (moves, index) =>
    html(
      "li",
      { "aria-current": index + 1 === ply && "step", onclick: () => table.seek(() => index + 1) },
      html("small", null, String(index + 1)),
      html(
        "div",
        null,
        moves.map(([seat, move]) => html("span", { title: move }, chip(table, seat), table.nameOf(move))),
        seen?.[index].map((percept) => html("span", { class: "percept" }, icon("seen"), table.nameOf(percept))),
      ),
    );
  const long = (moves) => moves.length > 1 || moves.some(([, move]) => table.nameOf(move).length > 12);
  const wide = seen || history.some(long);
  return html(
    "div",
    { class: "card" },
    html(
      "h3",
      null,
      history.length ? counted(history.length, "ply", "plies") : "Moves",
      pager &&
        html(
          "nav",
          null,
          arrow("back", "Previous game", pager.number === 1, () => pager.turnTo(pager.number - 1)),
          `Game ${pager.number} of ${pager.games}`,
          arrow("forward", "Next game", pager.number === pager.games, () => pager.turnTo(pager.number + 1)),
        ),
    ),
    html("ol", { class: wide && "wide" }, history.map(row)),
  );
}
