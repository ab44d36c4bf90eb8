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
  restart: "M12 5v14M5 12h14",
  save: "M12 4v11M7 11l5 5 5-5M5 20h14",
  load: "M12 16V5M7 9l5-5 5 5M5 20h14",
  analyse: "M5 20v-6M12 20V5M19 20V10",
  run: "M7 4l13 8-13 8z",
  pause: "M8 5v14M16 5v14",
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

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const range = (count, first = 0) => Array.from({ length: count }, (_, index) => first + index);

export const percent = (share) => `${Math.round(100 * share)}%`;

export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
