// Building elements. Strings only ever become text nodes and attribute values, so a rule file's text stays text.

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style")
      for (const [key, setting] of Object.entries(value)) element.style.setProperty(key, setting);
    else if (name === "class") element.setAttribute(name, [value].flat().filter(Boolean).join(" "));
    else element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child != null && child !== false);

export const html = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Replaces the children. The keyboard's focus passes to the new element with the same `data-key`. */
export function fill(parent, ...children) {
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  parent.replaceChildren(...present(children));
  if (key) parent.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

/** `choices` are pairs of a value and its label. */
export function dropdown(label, key, choices, current, change) {
  const options = choices.map(([value, text]) => html("option", { value, selected: value === current }, text));
  const select = html("select", { "data-key": key, onchange: () => change(select.value) }, options);
  return html("label", { class: "field" }, html("span", null, label), select);
}

const ICONS = {
  back: "M15 5l-7 7 7 7",
  forward: "M9 5l7 7-7 7",
  first: "M17 5l-7 7 7 7M6 5v14",
  last: "M7 5l7 7-7 7M18 5v14",
  undo: "M9 14L4 9l5-5M4 9h10a6 6 0 010 12h-3",
  redo: "M15 14l5-5-5-5M20 9H10a6 6 0 000 12h3",
  rules: "M8.5 8.5a3.5 3.5 0 115.2 3c-1.1.7-1.7 1.4-1.7 3M12 19v.1",
  why: "M10.5 4a6.5 6.5 0 100 13a6.5 6.5 0 000-13M15.5 15.5L20 20",
  restart: "M12 5v14M5 12h14",
  save: "M12 4v11M7 11l5 5 5-5M5 20h14",
  load: "M12 16V5M7 9l5-5 5 5M5 20h14",
  analyse: "M5 20v-6M12 20V5M19 20V10",
  run: "M7 4l13 8-13 8z",
  pause: "M8 5v14M16 5v14",
  chance: "M7 3h10a4 4 0 014 4v10a4 4 0 01-4 4H7a4 4 0 01-4-4V7a4 4 0 014-4zM8 8h.1M12 12h.1M16 16h.1",
  seen: "M2 12q10-14 20 0q-10 14-20 0zM12 10.5a1.5 1.5 0 100 3a1.5 1.5 0 000-3",
  step: "M5 5l10 7-10 7zM19 5v14",
};

export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));

let toastTimer;

export function toast(text) {
  const box = document.getElementById("toast");
  box.textContent = text;
  box.hidden = false;
  box.onclick = () => (box.hidden = true);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(box.onclick, 4000 + 40 * text.length);
}

export const complain = (error) => toast(error.message);

/** Shows a modal dialog, and resolves to whether a button with the value "yes" closed it. */
export function dialog(kind, ...children) {
  const onclick = ({ target }) => (target === box || target.closest("button")) && box.close(target.value);
  const box = html("dialog", { class: kind, onclick }, html("div", null, children));
  document.querySelector("main").append(box);
  box.showModal();
  return new Promise((resolve) => (box.onclose = () => (box.remove(), resolve(box.returnValue === "yes"))));
}

export const confirmed = (question, yes) =>
  dialog(
    "question",
    html("p", null, question),
    html("button", { autofocus: true }, "Cancel"),
    html("button", { value: "yes", class: "primary" }, yes),
  );

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const range = (count, first = 0) => Array.from({ length: count }, (_, index) => first + index);

export const percent = (share) => `${Math.round(100 * share)}%`;

export const meter = (share, colour) =>
  html("div", { class: "meter" }, html("i", { style: { width: percent(share), background: colour ?? "" } }));

export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
