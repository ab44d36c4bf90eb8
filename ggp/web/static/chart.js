// A line chart against the time of training. As in `ggp report`, a colour is a run and a dash pattern is a figure.

import { html, meter, range, svg } from "./dom.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [400, 236, 44, 14, 10, 38];
const DASHES = ["none", "7 5", "1 5", "9 4 1 4", "14 5", "4 3", "1 9"];

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;

/** Round numbers that span the values. */
function ticksOver(values) {
  const low = values.reduce((a, b) => Math.min(a, b), 0);
  const high = values.reduce((a, b) => Math.max(a, b), 0) || (low ? 0 : 1);
  const rough = (high - low) / 5;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 2.5, 5, 10].find((factor) => factor * unit >= rough);
  const first = Math.floor(low / step);
  return range(Math.ceil(high / step - 1e-9) - first + 1, first).map((count) => count * step);
}

const scale = (ticks, from, to) => (value) => from + ((to - from) * (value - ticks[0])) / (ticks.at(-1) - ticks[0]);

/** For runs of one generation, whose lines would be dots that nobody could tell apart. */
function bars(title, lines) {
  const longest = title.endsWith("%") ? 100 : Math.max(...lines.map(({ points }) => points[0][1])) || 1;
  return lines.map(({ run, colour, name, points: [[, value, generation]] }) =>
    html(
      "div",
      { class: "bar", title: run },
      html("span", null, name, html("small", null, ` gen${generation}`)),
      html("b", null, compact(value)),
      meter(Math.max(0, value / longest), colour),
    ),
  );
}

/** Each line has a `run`, a `colour`, a `name`, and `points` of minutes, value, generation and perhaps an interval. */
export function chart(title, lines) {
  const heading = html("h3", null, title);
  const points = lines.flatMap((line) => line.points);
  if (!points.length) return null;
  if (lines.every((line) => line.points.length === 1))
    return html("figure", { class: "card" }, heading, bars(title, lines));

  const [unit, perMinute] = points.every(([minutes]) => minutes < 1) ? ["seconds", 60] : ["minutes", 1];
  const across = ticksOver(points.map(([minutes]) => perMinute * minutes));
  const up = ticksOver(
    title.endsWith("%") ? [100] : points.flatMap(([, value, , ...interval]) => [value, ...interval]),
  );
  const x = (minutes) => scale(across, LEFT, WIDTH - RIGHT)(perMinute * minutes);
  const y = scale(up, HEIGHT - BOTTOM, TOP);
  const names = [...new Set(lines.map(({ name }) => name))];
  const dashes = (name) => DASHES[names.indexOf(name) % DASHES.length];

  const drawn = lines.map(({ run, colour, name, points }) =>
    svg(
      "g",
      { class: "line", color: colour },
      svg("polyline", {
        points: points.map(([minutes, value]) => [x(minutes), y(value)]).join(" "),
        "stroke-dasharray": dashes(name),
      }),
      points.map(([minutes, value, generation, low, high], index) => [
        low != null && svg("path", { class: "interval", d: `M${x(minutes)} ${y(low)}V${y(high)}` }),
        svg(
          "circle",
          { cx: x(minutes), cy: y(value), r: 3, class: (low != null || index === points.length - 1) && "marked" },
          svg("title", null, `${run}, gen${generation}\n${name || title}: ${compact(value)}`),
        ),
      ]),
    ),
  );
  const sample = (name) =>
    svg("svg", { viewBox: "0 0 26 4" }, svg("path", { d: "M1 2H25", "stroke-dasharray": dashes(name) }));
  return html(
    "figure",
    { class: "card" },
    heading,
    svg(
      "svg",
      { class: "plot", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": title },
      up.map((tick) => [
        svg("path", { class: "rule", d: `M${LEFT} ${y(tick)}H${WIDTH - RIGHT}` }),
        svg("text", { x: LEFT - 8, y: y(tick) + 4, "text-anchor": "end" }, compact(tick)),
      ]),
      across.map((tick) =>
        svg("text", { x: x(tick / perMinute), y: HEIGHT - BOTTOM + 17, "text-anchor": "middle" }, compact(tick)),
      ),
      svg("text", { x: (WIDTH + LEFT - RIGHT) / 2, y: HEIGHT - 3, "text-anchor": "middle" }, `${unit} of training`),
      drawn,
    ),
    html(
      "figcaption",
      null,
      names.filter(Boolean).map((name) => html("span", null, sample(name), name)),
    ),
  );
}
