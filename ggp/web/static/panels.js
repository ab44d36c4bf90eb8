// What stands beside the board: the status, the players, the analysis, the legal moves and the moves so far.

import { capitalised, counted, html, icon, percent } from "./dom.js";

const MOST_LISTED = 2000;

const listed = (names) => new Intl.ListFormat("en").format(names);
const chip = (table, seat) => html("i", { class: "chip", style: { "--colour": table.colours[seat] } });
const roleOf = (table, seat) => capitalised(table.setup.roles[seat]);

function resultOf(table) {
  const { goals } = table.state;
  if (!goals) return "Play cannot go on, and the rules give no result";
  if (goals.includes(null)) return "Over, but the rules give no single goal";
  if (goals.length === 1) return goals[0] === 100 ? "Solved!" : `Over, with ${goals[0]} of 100`;
  const leaders = goals.flatMap((goal, seat) => (goal === Math.max(...goals) ? [roleOf(table, seat)] : []));
  if (leaders.length === 1) return `${leaders[0]} wins`;
  if (leaders.length < goals.length) return `A draw between ${listed(leaders)}`;
  return goals[0] === 50 ? "A draw" : `A draw: everyone gets ${goals[0]}`;
}

export function statusOf(table) {
  const { state, humans, live } = table;
  const names = (seats) => listed(seats.map((seat) => roleOf(table, seat)));
  const acting = table.actingSeat();
  let headline = state.waiting.length ? `${names(state.waiting)} to move` : "Nobody has a choice";
  if (state.over) headline = resultOf(table);
  else if (acting !== undefined) headline = humans.length === 1 && live ? "Your move" : `${names([acting])} to move`;
  else if (state.thinking.length)
    headline = `${names(state.thinking)} ${state.thinking.length > 1 ? "are" : "is"} thinking`;

  const last = state.last.map(({ seat, move }) => `${roleOf(table, seat)} played ${table.nameOf(move)}`).join(" · ");
  const note = (text, label, act) =>
    html(
      "p",
      { class: "note" },
      html("span", null, text),
      act && html("button", { "data-key": "note", onclick: act }, label),
    );
  return html(
    "div",
    { class: ["card", state.over && "result"] },
    html("h2", { class: acting === undefined && state.thinking.length > 0 && "busy" }, headline),
    html("p", { class: "muted" }, last || (state.ply ? `Ply ${state.ply}` : "The game begins")),
    state.movers.length > 1 && note("All choose at once, in secret."),
    !live &&
      note(`Looking at ply ${state.ply} of ${state.history.length}.`, "Play from here", () => table.act("branch")),
    state.trouble && note(state.trouble, "Try again", () => table.send({ type: "run", on: true })),
    state.over && note("", "Play again", () => table.use("restart")),
  );
}

export function seatsPanel(table) {
  const { state, setup } = table;
  const rows = setup.seats.map(({ player, human }, seat) => {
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
          roleOf(table, seat),
          goal != null && html("em", null, `goal ${goal}`),
          chosen && html("em", null, "has chosen"),
        ),
        html("small", { title: player }, human ? (table.humans.length === 1 ? "you" : "human") : player),
        detail && html("small", { class: "detail" }, detail),
      ),
      state.score && html("b", { class: "score", title: "Score" }, String(state.score[seat])),
    );
  });
  return html("div", { class: "card" }, rows);
}

export function analysisPanel(table) {
  const { analysing, analysis, over } = table.state;
  if (!analysing || over) return null;
  const { values, best = [], error } = analysis ?? {};
  const bar = (_, seat) =>
    html(
      "div",
      { class: "estimate" },
      html("span", null, chip(table, seat), roleOf(table, seat)),
      html("div", { class: "meter" }, html("i", { style: { width: percent(values?.[seat] ?? 0) } })),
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
    html("h3", null, "Win estimate", html("small", { title: table.setup.analyst }, table.setup.analyst)),
    error
      ? html("p", { class: "note" }, error)
      : [table.setup.roles.map(bar), best.length ? best.map(advice) : html("p", { class: "advice" })],
  );
}

export function movesPanel(table) {
  const acting = table.actingSeat();
  const seat = acting ?? table.state.waiting[0];
  if (seat === undefined) return null;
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
    html("h3", null, "Legal moves", html("small", null, `${moves.length} for ${table.setup.roles[seat]}`)),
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

/** `pager` is for a record with several games. */
export function historyPanel(table, pager) {
  const { ply, history } = table.state;
  const arrow = (name, label, off, act) =>
    html(
      "button",
      { class: "quiet", "data-key": label, "aria-label": label, title: label, disabled: off, onclick: act },
      icon(name),
    );
  const jump = (name, label, to) =>
    arrow(name, label, to === ply || to < 0 || to > history.length, () => table.seek(to));
  const row = (moves, index) =>
    html(
      "li",
      { "aria-current": index + 1 === ply && "step", onclick: () => table.seek(index + 1) },
      html("small", null, String(index + 1)),
      html(
        "div",
        null,
        moves.map(([seat, move]) => html("span", { title: move }, chip(table, seat), table.nameOf(move))),
      ),
    );
  const wide = history.some((moves) => moves.length > 1 || moves.some(([, move]) => table.nameOf(move).length > 12));
  return html(
    "div",
    { class: "card" },
    html(
      "h3",
      null,
      history.length ? counted(history.length, "ply", "plies") : "Moves",
      html(
        "nav",
        null,
        jump("first", "To the start", 0),
        jump("back", "Back", ply - 1),
        jump("forward", "Forward", ply + 1),
        jump("last", "To the end", history.length),
      ),
    ),
    pager &&
      html(
        "h3",
        null,
        `Game ${pager.number} of ${pager.games}`,
        html(
          "nav",
          null,
          arrow("back", "Previous game", pager.number === 1, () => pager.turnTo(pager.number - 1)),
          arrow("forward", "Next game", pager.number === pager.games, () => pager.turnTo(pager.number + 1)),
        ),
      ),
    html("ol", { class: wide && "wide" }, history.map(row)),
  );
}

/** From pairs of keys, parted by spaces, and what they do. */
export const keyList = (pairs) =>
  pairs.map(([keys, meaning]) =>
    html(
      "span",
      null,
      keys.split(" ").map((key) => html("kbd", null, key)),
      meaning,
    ),
  );
