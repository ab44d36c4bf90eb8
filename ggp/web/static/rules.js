// How to play a game: its rule file's leading comment, and the rules themselves.

import { ask } from "./api.js";
import { complain, dialog, html } from "./dom.js";

/** Prose is wrapped anew; a table or a diagram, which is lined up with spaces, is not. */
const paragraph = (text) => html(/ {3}/.test(text) ? "pre" : "p", null, text);

/** With a `line`, it opens at that line of the rules. */
export async function showRules(game, title, line) {
  const rules = await ask(`games/${encodeURIComponent(game)}/rules`).catch(complain);
  if (!rules || document.querySelector("dialog.rules")) return;
  const lines = rules.text.split("\n").map((text, n) => html("li", { "aria-current": n + 1 === line && "true" }, text));
  dialog(
    "rules",
    html("header", null, html("h2", null, title), html("button", null, "Close")),
    (rules.comment || "A comment at the top of the rule file would be shown here.").split(/\n{2,}/).map(paragraph),
    html(
      "details",
      { open: Boolean(line) || !rules.comment },
      html("summary", null, "The rules, in GDL"),
      html("ol", null, lines),
    ),
  );
  lines[line - 1]?.scrollIntoView({ block: "center" });
}
