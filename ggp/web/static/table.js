// The screen of an open game. The server says what is true and what is legal; a view draws it.

import { connect, NO_ANSWER, openTable } from "./api.js";
import { rememberTable } from "./carry_on.js";
import { capitalised, complain, confirmed, counted, fill, html, icon, toast } from "./dom.js";
import { graphPanel } from "./graph.js";
import { bare, naturally, termOf } from "./kif.js";
import { handoverScreen, newsOf } from "./overlays.js";
import { analysisPanel, historyPanel, movesPanel, seatsPanel, statusOf, stepButtons } from "./panels.js";
import { reloadNotice } from "./reloading.js";
import { showRules } from "./rules.js";
import { store, stored } from "./storage.js";
import { keyList, press, toolButtons, toolsOf } from "./tools.js";
import { colourOf, createView, playersOf, titleOf } from "./views/index.js";
import { showWhy } from "./why.js";

export async function showTable(screen, leaving, id) {
  let table, refusal;
  function showInstead(text) {
    table = null;
    screen.className = "empty";
    fill(screen, html("h1", null, text), html("a", { class: "button primary", href: "#/" }, "Pick a game"));
  }
  const link = connect(id, {
    receive(message) {
      if (message.type === "setup") {
        if (table?.setup.revision !== message.revision) table = new TableScreen(screen, id, message, link);
      } else if (message.type === "state") table.update(message);
      else {
        refusal = message.error;
        if (table) toast(refusal);
      }
    },
    online: (online) => (table || online ? screen.classList.toggle("offline", !online) : showInstead(NO_ANSWER)),
    turnedAway: () => showInstead(refusal),
  });
  leaving.addEventListener("abort", link.close);
  document.addEventListener("keydown", (event) => table?.state && press(table, event), { signal: leaving });
  const keepView = () => table?.view.keep && store("sessionStorage", `view ${id}`, table.view.keep());
  window.addEventListener("pagehide", keepView, { signal: leaving });
  leaving.addEventListener("abort", keepView);
}

class TableScreen {
  constructor(screen, id, setup, link) {
    Object.assign(this, { id, setup, link, selection: [], drawn: new Map() });
    this.humans = setup.seats.flatMap(({ human }, seat) => (human ? [seat] : []));
    this.players = playersOf(setup);
    this.colours = setup.roles.map((_, seat) => colourOf(setup, seat));
    const kept = stored("sessionStorage", `view ${id}`);
    const viewed = { ...setup, humans: this.humans, colours: this.colours, kept };
    this.view = createView(viewed, () => this.drawBoard(false));
    const names = "tools reload news board prompt keys status seats analysis graph moves history steps".split(" ");
    const part = (this.part = Object.fromEntries(names.map((name) => [name, html("div", { class: name })])));
    part.status.role = "status";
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
        html("button", { class: "quiet", onclick: () => this.showRules() }, icon("rules"), "How to play"),
      ),
      html("p", { class: "warning reconnecting", role: "alert" }, NO_ANSWER, " Reconnecting…"),
      part.tools,
      html("section", { class: ["stage", setup.view] }, part.news, part.board, part.prompt, part.graph),
      part.reload,
      html(
        "aside",
        null,
        html("div", null, part.status, part.seats, part.analysis, part.moves),
        part.history,
        part.steps,
      ),
      part.keys,
    );
  }

  update(state) {
    const before = this.state;
    this.state = state;
    const moved = before?.turn !== state.turn;
    if (moved || String(before.waiting) !== String(state.waiting)) this.selection = [];
    if (moved && state.history.length && !state.recorded) rememberTable(this.id);
    // A part is drawn again only when what it shows has changed, which spares animations and scroll positions.
    const position = [state.turn, this.actingSeat(), state.handover];
    const stale = (name, ...shown) => this.drawn.get(name) !== this.drawn.set(name, JSON.stringify(shown)).get(name);
    const fresh = moved && before?.ply === state.ply - 1;
    if (stale("board", position, state.analysis)) this.drawBoard(fresh);
    if (stale("news", state.turn, state.viewer)) fill(this.part.news, newsOf(this, fresh));
    if (stale("reload", state.reload)) fill(this.part.reload, reloadNotice(this));
    if (stale("moves", position, state.waiting)) this.drawMoves();
    if (stale("tools", toolsOf(this))) {
      fill(this.part.tools, toolButtons(this));
      fill(this.part.keys, keyList(this));
    }
    fill(this.part.status, statusOf(this));
    fill(this.part.seats, seatsPanel(this));
    fill(this.part.analysis, analysisPanel(this));
    if (stale("graph", state.turn, state.graph)) fill(this.part.graph, graphPanel(this));
    if (stale("history", state.turn, state.viewer)) this.drawHistory(); // last, as it measures its own height
  }

  /** The human whose move the board takes. Where several move at once, they choose one after another. */
  actingSeat() {
    if (this.state.final && !this.live) return undefined;
    return this.state.waiting.find((seat) => this.humans.includes(seat));
  }

  get live() {
    return this.state.ply === this.state.history.length;
  }

  /** The seat of the one human, unless the game is somebody else's, from a record. */
  get you() {
    return this.humans.length === 1 && !this.state.recorded ? this.humans[0] : undefined;
  }

  canStep() {
    const { over, waiting, handover } = this.state;
    const noHuman = !waiting.length && handover === null;
    return this.live && !over && (noHuman || waiting.some((seat) => !this.humans.includes(seat)));
  }

  roleOf(seat) {
    return seat === this.setup.chance ? "Chance" : capitalised(this.setup.roles[seat]);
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

  showRules(line) {
    showRules(this.setup.wanted.game, titleOf(this.setup), line);
  }

  /** Looking back, the move that was played there only steps forward. */
  play({ seat, move }) {
    const { turn, ply, history } = this.state;
    const played = history[ply];
    if (played?.length === 1 && played[0][1] === move) return this.seek(() => ply + 1);
    this.link.inTurn(() => {
      if (turn !== this.state.turn || !this.state.waiting.includes(seat)) return; // picked from an older board
      this.atLastPly("Play this move instead", () => {
        this.link.send({ type: "move", turn, role: this.setup.roles[seat], move });
        if (!this.state.running) this.run(true);
      });
    });
  }

  /** For whatever makes the position shown the game's last. If later moves would go, the user is asked first. */
  async atLastPly(answer, act) {
    if (this.live) return act();
    if (document.querySelector("dialog")) return;
    const { turn, ply, history } = this.state;
    const question = `You are looking back. This drops the game's last ${counted(history.length - ply, "ply", "plies")}.`;
    if ((await confirmed(question, answer)) && turn === this.state.turn) act();
  }

  act(type, fields) {
    this.link.send({ type, turn: this.state.turn, ...fields });
  }

  branch() {
    this.link.inTurn(() => this.atLastPly("Play from here", () => this.act("branch")));
  }

  run(on) {
    this.link.send({ type: "run", on });
  }

  /** `to` gives a ply from the one shown. */
  seek(to) {
    this.link.inTurn(() => {
      const ply = Math.max(0, Math.min(to(this.state.ply), this.state.history.length));
      if (ply !== this.state.ply && this.state.handover === null) this.link.send({ type: "seek", ply });
    });
  }

  seekBy(plies) {
    this.seek((ply) => ply + plies);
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
      refuse: (words) => this.refuse(`(${words.join(" ")})`),
    };
  }

  drawBoard(fresh) {
    const scene = this.scene(fresh);
    const covered = scene.seen && scene.viewer === null;
    const drawing = covered ? handoverScreen(this) : this.view.draw(scene);
    if (this.part.board.firstChild !== drawing) fill(this.part.board, drawing);
    this.part.board.dataset.ply = scene.ply;
    if (covered) drawing.querySelector("button")?.focus({ preventScroll: true });
    const button = (move) => html("button", { "data-move": move.move, onclick: () => this.play(move) }, move.name);
    const { text, moves = [] } = scene.moves.length ? this.view.prompt(scene) : {};
    fill(this.part.prompt, this.view.controls?.(), text && html("span", null, text), moves.map(button));
  }

  /** Offers the reason, in place of the prompt's words. */
  refuse(move) {
    const seat = this.actingSeat();
    if (seat === undefined || this.state.seen || this.state.legal[seat].some((one) => one.move === move)) return;
    const prompt = this.part.prompt.querySelector(":scope > span") ?? this.part.prompt.appendChild(html("span"));
    const why = () => showWhy(this, `(legal ${this.setup.roles[seat]} ${move})`);
    const words = move.includes("?") ? "No such move is legal. " : `${this.nameOf(move)} is not legal. `;
    fill(prompt, words, html("button", { class: "link", onclick: why }, "Why not?"));
  }

  drawMoves() {
    const focused = this.part.moves.contains(document.activeElement);
    this.movesHadFocus = focused || (this.movesHadFocus && document.activeElement === document.body);
    fill(this.part.moves, movesPanel(this));
    if (this.movesHadFocus) this.part.moves.querySelector("button:enabled")?.focus({ preventScroll: true });
  }

  /** The list stays where it was scrolled to, and moves only as far as it must to show the current ply. */
  drawHistory() {
    const { wanted, games } = history.state?.record ?? {};
    const turnTo = (record_game) => openTable({ ...wanted, record_game }).catch(complain);
    const scrolled = this.part.history.querySelector("ol")?.scrollTop ?? 0;
    fill(this.part.history, historyPanel(this, games && { number: wanted.record_game ?? 1, games, turnTo }));
    fill(this.part.steps, stepButtons(this));
    const list = this.part.history.querySelector("ol");
    const { offsetTop: top = 0, offsetHeight: height = 0 } = list.querySelector("[aria-current]") ?? {};
    list.scrollTop = Math.min(top, Math.max(scrolled, top + height - list.clientHeight));
  }

  /** At a new table, so that one key cannot wipe a game out. */
  newGame() {
    const { history, can_redo, recorded, running } = this.state;
    if (!history.length && !can_redo && !recorded) return this.act("restart");
    openTable({ ...this.setup.wanted, paused: !this.humans.length && !running }).catch(complain);
  }
}
