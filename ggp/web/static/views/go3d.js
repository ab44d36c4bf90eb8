// Go3D: a lattice that can be turned, and is played one layer at a time. A cell is [x, y, z], counted from 1.

import { fill, html, range, svg } from "../dom.js";
import { argumentsOf } from "../kif.js";
import { Camera } from "./camera.js";
import { at, BADGE, BLACK, drawing, hintMarks, label, same, WHITE } from "./shapes.js";

export const title = "Go3D";
export const blurb = "Go, in a cube";
export const colours = [BLACK, WHITE];
export const sample = {
  options: { size: 3 },
  facts: [
    "2 2 2 black",
    "1 1 2 white",
    "3 2 2 white",
    "2 1 1 black",
    "1 3 3 black",
    "3 3 3 white",
    "3 1 1 white",
    "1 2 1 black",
  ].map((stone) => `(cell ${stone})`),
};

const KEYS = [
  ["A D ← →", "yaw"],
  ["W S ↑ ↓", "pitch"],
  ["+ −", "zoom"],
  ["PgUp PgDn [ ] 9 0", "layer"],
  ["P Space", "pass"],
  ["G", "territory"],
  ["H", "grid"],
  ["T", "XY or ZY layers"],
  ["F", "axes"],
  ["J", "pillars"],
  ["O", "perspective"],
];
const SWITCHES = { g: "territory", h: "grid", f: "axes", j: "pillars", o: "perspective" };
const TURNS = {
  a: [-1, 0],
  ArrowLeft: [-1, 0],
  d: [1, 0],
  ArrowRight: [1, 0],
  w: [0, 1],
  ArrowUp: [0, 1],
  s: [0, -1],
  ArrowDown: [0, -1],
};
const ZOOMS = { "+": 1.1, "=": 1.1, "-": 1 / 1.1, _: 1 / 1.1 };
const CLIMBS = { PageUp: 1, "]": 1, 0: 1, PageDown: -1, "[": -1, 9: -1 };
const [X, Z] = [0, 2];

const placing = ({ term }) => term[0] === "place";
const cellOf = ({ term }) => term.slice(1);
const stonesIn = (facts) => argumentsOf(facts, "cell").map(([x, y, z, colour]) => ({ cell: [x, y, z], colour }));

/** The colour of the stones nearest to a point, in steps along the lattice; nothing if both colours are as near. */
function influenceAt(cell, stones) {
  const distances = stones.map((stone) =>
    stone.cell.reduce((sum, value, axis) => sum + Math.abs(value - cell[axis]), 0),
  );
  const least = Math.min(...distances);
  const nearest = new Set(stones.filter((_, index) => distances[index] === least).map(({ colour }) => colour));
  return least > 0 && nearest.size === 1 ? [...nearest][0] : null;
}

export function create({ options, roles, thumbnail, kept = {} }, redraw) {
  const size = Number(options.size);
  const line = range(size, 1);
  const cells = line.flatMap((x) => line.flatMap((y) => line.map((z) => [x, y, z])));
  const spacing = 2 / (size - 1);
  const radius = Math.min(0.27 * spacing, 0.24);
  const camera = Object.assign(new Camera(), kept.camera);
  const shown = kept.shown ?? { territory: false, grid: true, axes: false, pillars: false, perspective: true };
  const root = drawing(thumbnail ? [-450, -450, 900, 900] : [-500, -480, 1000, 1000]);
  let scene, stones, influence, hovered, waiting;
  let across = kept.across ?? Z; // the axis that the layers are stacked along
  let layer = kept.layer ?? Math.ceil(size / 2);

  const see = (cell) => camera.project(cell.map((value) => (value - 1) * spacing - 1));
  const inLayer = (cell) => cell[across] === layer;
  const playable = () => scene.moves.filter(placing).filter((move) => inLayer(cellOf(move)));
  const segment = (from, to) => `M${see(from).point}L${see(to).point}`;

  /** The analysis' badges can be clicked on any layer, and lie over the points of this one. */
  function nearestCell(point) {
    if (!point) return null;
    const distanceTo = (cell) => Math.hypot(...see(cell).point.map((value, axis) => value - point[axis]));
    const badges = scene.hints.filter(placing).map(cellOf);
    const nearest =
      badges.find((cell) => distanceTo(cell) <= BADGE * camera.zoom) ??
      [...badges, ...cells.filter(inLayer)].reduce((a, b) => (distanceTo(b) < distanceTo(a) ? b : a));
    const reach = 0.5 * spacing * see(nearest).scale;
    return distanceTo(nearest) < reach ? nearest : null;
  }

  function nearestMove(point) {
    const cell = nearestCell(point);
    return cell && scene.moves.find((move) => same(cellOf(move), cell));
  }

  function click(point) {
    if (nearestMove(point)) scene.play(nearestMove(point));
    else if (nearestCell(point)) scene.refuse(["place", ...nearestCell(point)]);
  }

  function lattice(active) {
    const edges = range(3).flatMap((axis) =>
      cells
        .filter((cell) => cell[axis] === 1 && (axis !== across && inLayer(cell)) === active)
        .map((cell) => segment(cell, cell.with(axis, size))),
    );
    return svg("path", { class: active ? "layer-lines" : "lattice", d: edges.join("") });
  }

  function plane(axis, level, kind) {
    const [low, high] = [1 - 0.14 / spacing, size + 0.14 / spacing];
    const corners = [
      [low, low],
      [high, low],
      [high, high],
      [low, high],
    ].map((corner) => corner.toSpliced(axis, 0, level));
    return svg("polygon", { class: kind, points: corners.map((corner) => see(corner).point).join(" ") });
  }

  function axes() {
    const out = 1 - 0.24 / spacing;
    return [
      [1, out, 1],
      [out, 1, 1],
      [out, size + 1 - out, 1],
    ].map((start, axis) => {
      const outward = start.map((value) => (value < 1 ? -1 : value > size ? 1 : 0) / spacing);
      const beside = (value, gap) => see(start.map((other, n) => other + gap * outward[n]).with(axis, value)).point;
      return svg(
        "g",
        { class: `axis ${"xyz"[axis]}` },
        svg("path", { d: segment(start, start.with(axis, size)) }),
        line.map((value) => label(beside(value, 0.11), value, "tick")),
        label(beside((size + 1) / 2, 0.3), "XYZ"[axis], "axis-name"),
      );
    });
  }

  /** Whatever stands on points, as pairs of a cell and a function that draws it at a size. */
  function things() {
    const last = scene.last.filter(placing).map(cellOf);
    const ball = (r, attributes) => svg("circle", { r, ...attributes });
    const stone = ({ cell, colour }) => [
      cell,
      (r) => [
        ball(r, {
          class: ["piece", `stone ${colour}`, inLayer(cell) && !thumbnail && "near"],
          fill: `url(#${colour})`,
        }),
        same(last[0], cell) && ball(0.28 * r, { class: "last-dot" }),
      ],
    ];
    const spot = (move) => [
      cellOf(move),
      (r) =>
        move === hovered
          ? ball(r, { class: "hovered", fill: `url(#${roles[move.seat].toLowerCase()})`, "data-target": cellOf(move) })
          : ball(0.2 * r, { class: "spot", "data-target": cellOf(move) }),
    ];
    const tint = ([cell, colour]) => [
      cell,
      (r) =>
        svg("rect", {
          x: -0.33 * r,
          y: -0.33 * r,
          width: 0.66 * r,
          height: 0.66 * r,
          rx: 0.15 * r,
          class: `territory ${colour}`,
        }),
    ];
    return [...(shown.territory ? influence.map(tint) : []), ...stones.map(stone), ...playable().map(spot)];
  }

  function paint() {
    camera.perspective = shown.perspective;
    root.classList.toggle("pointing", Boolean(hovered));
    // The active layer is glass: what lies beyond it is painted first, and the rest over it.
    const centre = Array(3).fill((size + 1) / 2);
    const towards = Math.sign(see(centre).depth - see(centre.with(across, size)).depth);
    const sorted = things().map(([cell, drawn]) => ({
      ...see(cell),
      drawn,
      beyond: (cell[across] - layer) * towards < 0,
    }));
    sorted.sort((a, b) => b.depth - a.depth);
    const painted = (beyond) =>
      sorted
        .filter((thing) => thing.beyond === beyond)
        .map(({ point, scale, drawn }) => at(point, null, drawn(radius * scale)));
    const foot = (cell) => cell.with(Z, 1);
    fill(
      root,
      plane(Z, 1, "floor"),
      shown.grid && lattice(false),
      shown.axes && axes(),
      shown.pillars &&
        svg("path", { class: "pillars", d: stones.map(({ cell }) => segment(foot(cell), cell)).join("") }),
      painted(true),
      plane(across, layer, "layer"),
      shown.grid && lattice(true),
      painted(false),
      hintMarks(scene.hints, (move) => placing(move) && [see(cellOf(move)).point], camera.zoom),
    );
  }

  function repaintSoon() {
    waiting ??= requestAnimationFrame(() => ((waiting = null), paint()));
  }

  function draw(next) {
    if (next.facts !== scene?.facts) {
      stones = stonesIn(next.facts);
      influence = cells.map((cell) => [cell, influenceAt(cell, stones)]).filter(([, colour]) => colour);
    }
    scene = next;
    hovered = null;
    paint();
    return root;
  }

  /** The cube turns with them, as upright layers would be edge-on from the usual angle. */
  function switchLayers() {
    across = across === Z ? X : Z;
    camera.turn(across === X ? 0.7 : -0.7, 0);
  }

  function press(key, repeated) {
    const pass = scene.moves.find((move) => !placing(move));
    if (key in TURNS) camera.turn(...TURNS[key].map((sign) => 0.08 * sign));
    else if (key in ZOOMS) camera.magnify(ZOOMS[key]);
    else if (key in CLIMBS) layer = Math.min(size, Math.max(1, layer + CLIMBS[key]));
    else if (key in SWITCHES) shown[SWITCHES[key]] = !shown[SWITCHES[key]];
    else if (key === "t") switchLayers();
    else if ((key === "p" || key === " ") && pass) repeated || scene.play(pass);
    else return false;
    if (key in TURNS || key in ZOOMS) repaintSoon();
    else redraw();
    return true;
  }

  function controls() {
    const button = (key, attributes, content) =>
      html("button", { class: "small", "data-key": key, onclick: () => press(key), ...attributes }, content);
    return [
      html(
        "div",
        { class: "layers" },
        button("[", { "aria-label": "Layer down" }, "−"),
        html("output", null, `${across === Z ? "z" : "x"} = ${layer}`),
        button("]", { "aria-label": "Layer up" }, "+"),
        button("t", { title: "Switch between XY and ZY layers" }, across === Z ? "XY" : "ZY"),
      ),
      Object.entries(SWITCHES).map(([key, name]) =>
        button(key, { class: "small switch", "aria-pressed": String(shown[name]) }, name),
      ),
    ];
  }

  function scoreDetail({ facts, score }, seat) {
    const own = stonesIn(facts).filter(({ colour }) => colour === roles[seat].toLowerCase()).length;
    const komi = seat ? Number(options.komi) : 0;
    return `stones ${own} · territory ${score[seat] - own - komi}${komi ? ` · komi ${komi}` : ""}`;
  }

  if (!thumbnail) {
    root.classList.add("turnable");
    camera.follow(root, {
      moved: repaintSoon,
      click,
      hover: (point) => hovered !== (hovered = nearestMove(point)) && repaintSoon(),
    });
  }
  return {
    draw,
    press,
    controls,
    scoreDetail,
    keys: KEYS,
    keep: () => ({ camera, shown, across, layer }),
    name: ([kind, ...cell]) => (kind === "place" ? cell.join(",") : kind),
    prompt: ({ moves }) => ({ moves: moves.filter((move) => !placing(move)) }),
  };
}
