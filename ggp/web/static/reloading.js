// What became of the last save of a game's rule file.

import { capitalised, html } from "./dom.js";
import { showWhy } from "./why.js";

const MOST_SHOWN = 20;

function problem({ severity, message, line, column, source }) {
  const characters = [...(source ?? "")]; // as the server counts them
  const [before, rest] = [characters.slice(0, column - 1).join(""), characters.slice(column - 1).join("")];
  const [word] = rest.match(/^(\(?[^\s()]+|.?)/u);
  return html(
    "li",
    { class: severity },
    html("p", null, html("b", null, capitalised(severity), line && ` at line ${line}`, ": "), message),
    source && html("pre", null, before.trimStart(), html("mark", null, word), rest.slice(word.length)),
  );
}

export function reloadNotice(table) {
  const { loading, notes, problems, goal } = table.state.reload ?? {};
  if (loading) return html("div", { class: "card" }, html("p", { class: "busy" }, "Reloading the rules"));
  if (!notes?.length) return null;
  const failed = problems.some(({ severity }) => severity === "error");
  const hide = ({ target }) => target.closest(".card").remove();
  return html(
    "div",
    { class: ["card", failed && "failed", notes.length === 1 && !problems.length && "passing"], role: "alert" },
    html(
      "header",
      null,
      html("p", null, notes.join(" ")),
      goal && html("button", { onclick: () => showWhy(table, goal) }, "Why?"),
      html("button", { class: "quiet", onclick: hide }, "Hide"),
    ),
    problems.length > 0 && html("ul", null, problems.slice(0, MOST_SHOWN).map(problem)),
  );
}
