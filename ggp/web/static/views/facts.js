// Any game without a board: its facts, relation by relation, and its moves as buttons.

import { html, percent } from "../dom.js";
import { bare, naturally, wordsOf } from "../kif.js";

const MOST_BUTTONS = 60; // with more, the list of legal moves serves

/** Less those that are hidden. Those that the last move brought about stand out. */
export function factGroups(facts, { added, hidden }) {
  const groups = new Map();
  const [fresh, unlisted] = [new Set(added), new Set(hidden)];
  for (const fact of facts.filter((one) => !unlisted.has(one)).sort(naturally)) {
    const [relation] = wordsOf(fact);
    if (!groups.has(relation)) groups.set(relation, []);
    groups
      .get(relation)
      .push(
        html("span", { class: ["fact", fresh.has(fact) && "new"] }, bare(fact).slice(relation.length).trim() || "true"),
      );
  }
  return [...groups].map(([relation, members]) =>
    html("div", { class: "relation" }, html("b", null, relation), html("div", null, members)),
  );
}

export function create({ roles, colours }) {
  function draw(scene) {
    const button = (move) => {
      const hint = scene.hints.find((one) => one.move === move.move);
      const attributes = {
        "data-target": move.move,
        class: hint?.rank === 0 && "advised",
        onclick: () => scene.play(move),
      };
      return html("button", attributes, move.name, hint && html("small", null, percent(hint.share)));
    };
    const groups = factGroups(scene.facts, scene);
    const chip = html("i", { class: "chip", style: { "--colour": colours[scene.seat] } });
    return html(
      "div",
      { class: "plain" },
      html("h3", null, scene.seen ? `What ${roles[scene.viewer]} can tell` : "What is true"),
      html(
        "div",
        { class: "relations" },
        groups.length ? groups : html("p", { class: "muted" }, "Nothing yet."),
      ),
      scene.moves.length > 0 &&
        scene.moves.length <= MOST_BUTTONS && [
          html("h3", null, html("span", null, chip, `Moves for ${roles[scene.seat]}`)),
          html("div", { class: "choices" }, scene.moves.map(button)),
        ],
    );
  }
  return {
    draw,
    prompt: ({ moves }) => ({ text: moves.length > MOST_BUTTONS && "Choose from the list of legal moves." }),
  };
}
