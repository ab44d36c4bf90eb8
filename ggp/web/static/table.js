// The screen of an open game. The server says what is true and what is legal; a view draws it.

import { connect, forgetTable, loaded, openTable, rememberTable } from "./api.js";
import { fill, html, icon, toast } from "./dom.js";
import { bare, naturally, termOf } from "./kif.js";
import { analysisPanel, historyPanel, keyList, movesPanel, seatsPanel, statusOf } from "./panels.js";
import { loadRecord, saveRecord } from "./records.js";
import { colourOf, createView, titleOf } from "./views/index.js";

export async function showTable(screen, leaving, id) {
  let table, refusal;
  const link = connect(id, {
    receive(message) {
      if (table) table.unanswered = false;
      if (message.type === "setup") table ??= new TableScreen(screen, id, message, link.send);
      else if (message.type === "state") table.update(message);
      else {
        refusal = message.error;
        if (table) toast(refusal);
      }
    },
    online: (online) => screen.classList.toggle("offline", !online),
    turnedAway() {
      if (table) forgetTable(id);
      table = null;
      screen.className = "empty";
      fill(screen, html("h1", null, refusal), html("a", { class: "button primary", href: "#/" }, "Pick a game"));
    },
  });
  leaving.addEventListener("abort", link.close);
  document.addEventListener("keydown", (event) => table?.state && table.press(event), { signal: leaving });
}

const leave = () => (location.hash = "#/");

class TableScreen {
  constructor(screen, id, setup, send) {
    Object.assign(this, { id, setup, send, selection: [], drawn: new Map() });
    this.humans = setup.seats.flatMap(({ human }, seat) => (human ? [seat] : []));
    this.colours = setup.roles.map((_, seat) => colourOf(setup, seat));
    this.view = createView({ ...setup, humans: this.humans, colours: this.colours }, () => this.drawBoard(false));
    const names = ["tools", "board", "prompt", "keys", "status", "seats", "analysis", "moves", "history"];
    const part = (this.part = Object.fromEntries(names.map((name) => [name, html("div", { class: name })])));
    rememberTable(id);
    part.status.role = "status";
    new ResizeObserver(() => this.scrollHistory()).observe(part.history);
    const changed = setup.label
      .slice(setup.name.length + 1)
      .replaceAll("=", " ")
      .replaceAll(",", ", ");
    document.title = `${titleOf(setup)} · ggp`;
    screen.className = "table";
    fill(
      screen,
      html(
        "div",
        { class: "heading" },
        html(
          "a",
          { class: "button quiet", href: "#/", "aria-label": "Leave the game", title: "Leave the game (Q)" },
          icon("back"),
        ),
        html("h1", null, titleOf(setup)),
        html("span", { class: "muted" }, changed, setup.engine === "prolog" && " on Prolog"),
        html("span", { class: "reconnecting" }, "Reconnecting…"),
      ),
      part.tools,
      html("section", { class: ["stage", setup.view] }, part.board, part.prompt),
      html("aside", null, part.status, part.seats, part.analysis, part.moves, part.history),
      part.keys,
    );
  }

  update(state) {
    const before = this.state;
    this.state = state;
    const moved = before?.turn !== state.turn;
    if (moved || String(before.waiting) !== String(state.waiting)) this.selection = [];
    // A part is drawn again only when what it shows has changed, which spares animations and scroll positions.
    const position = [state.turn, this.actingSeat()];
    const stale = (name, ...shown) => this.drawn.get(name) !== this.drawn.set(name, JSON.stringify(shown)).get(name);
    if (stale("board", position, state.analysis)) this.drawBoard(moved && before?.ply === state.ply - 1);
    if (stale("moves", position, state.waiting)) this.drawMoves();
    if (stale("history", state.turn)) this.drawHistory();
    if (stale("tools", state.can_undo, state.analysing, state.running, state.over, this.canStep())) this.drawTools();
    fill(this.part.status, statusOf(this));
    fill(this.part.seats, seatsPanel(this));
    fill(this.part.analysis, analysisPanel(this));
  }

  /** The human whose move the board takes. Where several move at once, they choose one after another. */
  actingSeat() {
    return this.state.waiting.find((seat) => this.humans.includes(seat));
  }

  get live() {
    return this.state.ply === this.state.history.length;
  }

  canStep() {
    return this.live && this.state.waiting.some((seat) => !this.humans.includes(seat));
  }

  nameOf(move) {
    return this.view.name?.(termOf(move)) ?? bare(move);
  }

  movesOf(seat) {
    const moves = (this.state.legal[seat] ?? []).map((legal) => this.described({ ...legal, seat }));
    return moves.sort((a, b) => naturally(a.name, b.name));
  }

  described(move) {
    return { ...move, term: termOf(move.move), name: this.nameOf(move.move) };
  }

  play({ seat, move }) {
    if (this.unanswered) return; // a double click is one move
    this.unanswered = true;
    this.send({ type: "move", turn: this.state.turn, role: this.setup.roles[seat], move });
  }

  act(type) {
    this.send({ type, turn: this.state.turn });
  }

  seek(ply) {
    if (ply >= 0 && ply <= this.state.history.length && ply !== this.state.ply) this.send({ type: "seek", ply });
  }

  /** What a view draws from: see views/index.js. */
  scene(fresh) {
    const { state } = this;
    const seat = this.actingSeat();
    const advice = state.analysis?.best?.find((best) => best.seat === (seat ?? state.movers[0]));
    const advised = advice ? this.movesOf(advice.seat) : [];
    return {
      ...state,
      fresh,
      seat,
      moves: this.movesOf(seat),
      last: state.last.map((move) => this.described(move)),
      hints: (advice?.moves ?? [])
        .filter(([, share], rank) => rank === 0 || (rank < 3 && share >= 0.02))
        .map(([move, share], rank) => ({ ...advised.find((legal) => legal.move === move), share, rank })),
      selection: this.selection,
      select: (selection) => ((this.selection = selection), this.drawBoard(false)),
      play: (move) => this.play(move),
    };
  }

  drawBoard(fresh) {
    const scene = this.scene(fresh);
    const drawing = this.view.draw(scene);
    if (this.part.board.firstChild !== drawing) fill(this.part.board, drawing);
    this.part.board.dataset.ply = scene.ply;
    const button = (move) => html("button", { "data-move": move.move, onclick: () => this.play(move) }, move.name);
    const { text, moves = [] } = scene.moves.length ? this.view.prompt(scene) : {};
    fill(this.part.prompt, this.view.controls?.(), text && html("span", null, text), moves.map(button));
  }

  drawMoves() {
    const focused = this.part.moves.contains(document.activeElement);
    this.movesHadFocus = focused || (this.movesHadFocus && document.activeElement === document.body);
    fill(this.part.moves, movesPanel(this));
    if (this.movesHadFocus) this.part.moves.querySelector("button:enabled")?.focus({ preventScroll: true });
  }

  drawHistory() {
    const { id, wanted, games } = loaded;
    const number = wanted?.record_game ?? 1;
    const turnTo = (record_game) => openTable({ ...wanted, record_game }).catch((error) => toast(error.message));
    fill(this.part.history, historyPanel(this, id === this.id && games > 1 && { number, games, turnTo }));
    this.scrollHistory();
  }

  scrollHistory() {
    const list = this.part.history.querySelector("ol");
    if (list) list.scrollTop = (list.querySelector("[aria-current]")?.offsetTop ?? 0) - list.clientHeight / 2;
  }

  tools() {
    const { state, setup } = this;
    const watching = !this.humans.length;
    const { wanted } = setup;
    const run = () => this.send({ type: "run", on: !state.running });
    const analyse = () => this.send({ type: "analyse", on: !state.analysing });
    return [
      (watching || !state.running) && {
        name: "run",
        icon: state.running ? "pause" : "run",
        label: state.running ? "Pause" : "Run",
        key: "r",
        off: state.over,
        act: run,
      },
      watching && { name: "step", label: "Step", key: " ", off: !this.canStep(), act: () => this.step() },
      { name: "undo", label: "Undo", key: "u", off: !state.can_undo, act: () => this.act("undo") },
      { name: "restart", label: "New game", key: "n", act: () => this.newGame(wanted) },
      { name: "analyse", label: "Analysis", key: "e", pressed: state.analysing, act: analyse },
      { name: "save", label: "Save", act: () => saveRecord(this.id, setup.label) },
      { name: "load", label: "Load", act: () => loadRecord(wanted) },
    ].filter(Boolean);
  }

  step() {
    if (this.state.running) this.send({ type: "run", on: false });
    else this.act("step");
  }

  /** At a new table, so that one key cannot wipe a game out. */
  newGame(wanted) {
    if (!this.state.history.length) return this.act("restart");
    openTable({ ...wanted, paused: !this.humans.length && !this.state.running }).catch((error) => toast(error.message));
  }

  drawTools() {
    const tools = this.tools();
    const button = (tool) =>
      html(
        "button",
        {
          "data-key": tool.name,
          disabled: tool.off,
          "aria-pressed": tool.pressed?.toString(),
          onclick: () => this.use(tool.name),
        },
        icon(tool.icon ?? tool.name),
        tool.label,
      );
    fill(this.part.tools, tools.map(button));
    const keys = tools
      .filter(({ key }) => key)
      .map(({ key, label }) => [key === " " ? "Space" : key.toUpperCase(), label.toLowerCase()]);
    const stepping = this.view.press ? ", ." : "← →";
    fill(this.part.keys, keyList([...(this.view.keys ?? []), ...keys, [stepping, "step through"], ["Q Esc", "leave"]]));
  }

  use(name) {
    const tool = this.tools().find((one) => one.name === name);
    if (tool && !tool.off) tool.act();
  }

  press(event) {
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const typed = event.getModifierState("AltGraph"); // as [ and ] are on many keyboards
    if (((event.ctrlKey || event.altKey) && !typed) || event.metaKey || (key === " " && event.target.closest("button")))
      return;
    const { ply, history } = this.state;
    const back = () => this.seek(ply - 1);
    const on = () => this.seek(ply + 1);
    const tool = this.tools().find((one) => one.key === key);
    const action = tool
      ? () => event.repeat || this.use(tool.name)
      : {
          ",": back,
          ArrowLeft: back,
          ".": on,
          ArrowRight: on,
          Home: () => this.seek(0),
          End: () => this.seek(history.length),
          q: leave,
          Escape: () => (this.selection.length ? this.scene().select([]) : leave()),
        }[key];
    const handled = this.view.press?.(key, event.repeat);
    if (!handled) action?.();
    if (handled || action) event.preventDefault();
  }
}
