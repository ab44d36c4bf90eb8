// What can be done with an open game besides moving: the buttons above the board, and the keys.

import { html, icon } from "./dom.js";
import { loadRecord, saveRecord } from "./records.js";
import { showWhy } from "./why.js";

export function toolsOf(table) {
  const { state, setup } = table;
  const watching = !table.humans.length;
  const run = () => table.run(!state.running);
  const step = () => (state.running ? table.run(false) : table.act("step"));
  const undo = () => table.atLastPly("Undo from here", () => table.act("undo"));
  const analyse = () => table.link.send({ type: "analyse", on: !state.analysing });
  const [shape, label] = state.running ? ["pause", "Pause"] : ["run", "Run"];
  return [
    watching && { name: "run", icon: shape, label, key: "r", off: state.over, act: run },
    watching && { name: "step", label: "Step", key: " ", off: !table.canStep(), act: step },
    { name: "undo", label: "Undo", key: "u", off: !state.can_undo, act: undo },
    { name: "redo", label: "Redo", key: "y", off: !state.can_redo, act: () => table.act("redo") },
    { name: "restart", label: "New", key: "n", act: () => table.newGame() },
    { name: "analyse", label: "Analysis", key: "e", pressed: state.analysing, act: analyse },
    { name: "why", label: "Why", key: "i", off: Boolean(state.seen), act: () => showWhy(table) },
    { name: "save", label: "Save", off: Boolean(state.seen), act: () => saveRecord(table.id, setup.label) },
    { name: "load", label: "Load", act: () => loadRecord(setup.wanted) },
  ].filter(Boolean);
}

export function use(table, name) {
  const act = () => {
    const tool = toolsOf(table).find((one) => one.name === name);
    if (!tool.off) tool.act();
  };
  // A second step waits for the machine to finish the first.
  table.link.inTurn(act, () => name !== "step" || table.state.running || !table.state.thinking.length);
}

export const toolButtons = (table) =>
  toolsOf(table).map(({ name, label, off, pressed, icon: shape = name }) =>
    html(
      "button",
      { "data-key": name, disabled: off, "aria-pressed": pressed?.toString(), onclick: () => use(table, name) },
      icon(shape),
      label,
    ),
  );

export function keyList(table) {
  const tools = toolsOf(table)
    .filter(({ key }) => key)
    .map(({ key, label }) => [key === " " ? "Space" : key.toUpperCase(), label.toLowerCase()]);
  const stepping = table.view.press ? ", ." : "← →";
  const kbd = (key) => html("kbd", null, key);
  return [...(table.view.keys ?? []), ...tools, [stepping, "step through"], ["Q Esc", "leave"]].map(([keys, meaning]) =>
    html("span", null, keys.split(" ").map(kbd), meaning),
  );
}

const leave = () => (location.hash = "#/");

export function press(table, event) {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const typed = event.getModifierState("AltGraph"); // as [ and ] are on many keyboards
  if (((event.ctrlKey || event.altKey) && !typed) || event.metaKey) return;
  if (document.querySelector("dialog") || (key === " " && event.target.closest("button"))) return;
  const back = () => table.seekBy(-1);
  const on = () => table.seekBy(1);
  const tool = toolsOf(table).find((one) => one.key === key);
  const action = tool
    ? () => event.repeat || use(table, tool.name)
    : {
        ",": back,
        ArrowLeft: back,
        ".": on,
        ArrowRight: on,
        Home: () => table.seekBy(-Infinity),
        End: () => table.seekBy(Infinity),
        "?": () => table.showRules(),
        q: leave,
        Escape: () => (table.selection.length ? table.scene().select([]) : leave()),
      }[key];
  const handled = table.view.press?.(key, event.repeat);
  if (!handled) action?.();
  if (handled || action) event.preventDefault();
}
