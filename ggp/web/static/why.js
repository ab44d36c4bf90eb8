// Asking the rules about the position shown: what holds there, and why or why not.

import { ask } from "./api.js";
import { counted, dialog, fill, html } from "./dom.js";

const MARKS = { holds: "✓", fails: "✗", untried: "?" };

/** A button in a dialog closes it, unless it keeps its click to itself. */
const staying = (act) => (event) => (event.stopPropagation(), act());

/** A browser would break a line after a variable's question mark. */
const unbroken = (text) => text.split(/( )/).map((word) => (word.includes("?") ? html("i", null, word) : word));

export function showWhy(table, first) {
  if (document.querySelector("dialog")) return;
  const input = html("input", {
    "aria-label": "A condition",
    placeholder: "A condition, as in a rule",
    autofocus: true,
    autocapitalize: "off",
    spellcheck: "false",
  });
  const result = html("div", { class: "answer", "aria-live": "polite" });
  const title = html("h2", null, `Ask the rules about ply ${table.state.ply}`);
  const asked = []; // for going back

  async function find(goal) {
    input.value = goal;
    const mine = asked.push(goal);
    result.classList.add("stale");
    const answer = await ask(`tables/${table.id}/why`, { goal }).catch((error) => error);
    if (mine !== asked.length) return;
    if ("ply" in answer) title.textContent = `Ask the rules about ply ${answer.ply}`; // a machine may have moved
    result.classList.remove("stale");
    fill(result, answer instanceof Error ? html("p", { class: "warning" }, answer.message) : drawn(answer, goal));
  }

  const goalButton = (goal, kind, text = goal) => html("button", { class: kind, onclick: staying(() => find(goal)) }, html("span", null, unbroken(text)));

  const row = ({ depth, kind, text, remark, line, goal }) =>
    html(
      "li",
      { class: kind, style: { "--depth": depth } },
      kind === "rule"
        ? html("button", { class: "link", onclick: staying(() => table.showRules(line)) }, `line ${line}`)
        : html("b", { title: kind }, MARKS[kind]),
      html("span", null, kind in MARKS ? goalButton(goal, "link", text) : unbroken(text), remark && html("small", null, remark)),
    );

  const drawn = ({ holds, verdict, rows, answers, count }, goal) => [
    count > 0 &&
      goal.includes("?") && [
        html("h3", null, counted(count, "answer"), count > answers.length && html("small", null, "the first are shown")),
        html("div", { class: "goals" }, answers.map((answer) => goalButton(answer))),
      ],
    html(
      "p",
      { class: ["verdict", holds ? "holds" : "fails"] },
      verdict,
      asked.length > 1 && html("button", { class: "link", onclick: staying(() => find(asked.splice(-2)[0])) }, "Back"),
    ),
    html("ol", null, rows.map(row)),
  ];

  const { state, setup } = table;
  const role = setup.roles[state.movers[0]] ?? "?role";
  const usual = [`(legal ${role} ?move)`, "(true ?fact)", "terminal", "(goal ?role ?value)", !table.live && "(next ?fact)"];
  dialog(
    "why",
    html("header", null, title, html("button", null, "Close")),
    html(
      "form",
      { onsubmit: (event) => (event.preventDefault(), find(input.value)) },
      input,
      html("button", { onclick: staying(() => {}) }, "Ask"),
    ),
    html("div", { class: "goals" }, usual.filter(Boolean).map((goal) => goalButton(goal))),
    result,
  );
  if (first) find(first);
}
