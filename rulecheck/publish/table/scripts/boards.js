// Draws grids and maps, with everything that the rules keep on their places and links.

import { isMarker, markerMarks, marksOf, siteOf } from "./marks.js";
import { colouring, isOnGrid, make, wordsFor } from "./pieces.js";

const GLYPH = /^\p{So}\uFE0F?$/u;
const SHAPES = ["block", "ringed", "diamond"];
const KEY_STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** One for each board. A grid has one more for each other index of a table on its cells, such as a seat. */
export function boards(bundle, view, before, choice, locals) {
  const found = new Map();
  const titleOf = (indices) => indices.map(({ type, value }) => wordsFor(bundle, value, type)).join(", ");
  const boardFor = (kind, title = "") => {
    const name = bundle.kinds[kind].board;
    const key = `${name} ${title}`;
    if (!found.has(key)) found.set(key, { name, title, singledOut: [...locals, ...(choice?.settled ?? [])], place: new Map(), link: new Map() });
    return found.get(key);
  };
  const put = (board, kind, at, marks, { place }) => {
    const sites = board[bundle.kinds[kind].form];
    if (!sites.has(at)) sites.set(at, { marks: [], isFresh: false });
    sites.get(at).marks.push(...marks);
    sites.get(at).isFresh ||= Boolean(before) && before[place].key !== view[place].key;
  };
  for (const form of ["place", "link"]) {
    for (const thing of bundle.things) {
      const site = siteOf(bundle, thing);
      const kind = bundle.kinds[site?.type.kind];
      if (kind?.form !== form) continue;
      const others = thing.indices.filter((index) => index !== site);
      const isApart = isOnGrid(bundle, site.type) && (form === "place" || found.has(`${kind.board} ${titleOf(others)}`));
      const marks = marksOf(bundle, thing, view, isApart ? [] : others);
      if (thing.table.isUnlisted && !marks.length) continue;
      put(boardFor(site.type.kind, isApart ? titleOf(others) : ""), site.type.kind, site.value, marks, thing);
    }
  }
  for (const thing of bundle.things.filter((thing) => isMarker(bundle, thing))) {
    const { kind } = thing.table.type;
    const board = boardFor(kind);
    const marks = markerMarks(bundle, thing, view);
    for (const at of marks.length ? [view[thing.place].value ?? []].flat() : []) put(board, kind, at, marks, thing);
  }
  // Even an empty board is always there, so that the table does not shift when a place is asked for.
  for (const kind of Object.keys(bundle.kinds).filter((kind) => bundle.kinds[kind].layout)) {
    if (![...found.values()].some(({ name }) => name === kind)) boardFor(kind);
  }
  return [...found.values()].map((board) => drawBoard(bundle, board, choice));
}

function drawBoard(bundle, board, choice) {
  const { layout, links } = bundle.kinds[board.name];
  const [left, top, width, height] = layout.box;
  signLinks(board);
  const percent = (length, whole) => `${+((100 * length) / whole).toFixed(3)}%`;
  const position = (x, y) => `left: ${percent(x - left, width)}; top: ${percent(y - top, height)}`;
  /** Puts a face on the board, in a button if it can be clicked. */
  const stand = (kind, value, face, [x, y], size = 1) => {
    const isSettled = board.singledOut.some((part) => (part.type.item ?? part.type).kind === kind && [part.value].flat().includes(value));
    const button = choice?.siteButton(kind, value, face) || choice?.backButton?.(kind, value, face);
    // A place that cannot be picked is marked too, so that the keyboard can stay on it.
    Object.assign((button || face).dataset, { site: `${kind} ${value}`, x, y });
    if (!button) face.tabIndex = -1;
    const attributes = { style: `${position(x, y)}; --rc-size: ${size}`, "data-settled": isSettled, "data-at": `${kind} ${value}` };
    return make(kind === board.name ? "span.place" : "span.link", attributes, button || face);
  };
  const places = layout.places.map(([at, centre]) => stand(board.name, at, drawPlace(bundle, board, at), centre));
  const { lines, handles } = drawLinks(bundle, board, choice, stand);
  const drawing = (layer, paths) => make(`svg.${layer}`, { viewBox: layout.box.join(" "), "aria-hidden": "true" }, paths);
  const attributes = {
    "data-form": layout.form,
    style: `--rc-width: ${width}; --rc-height: ${height}`,
    keydown: (event) => moveFocus(event, layout.form),
  };
  const whole = make(
    "div.grid",
    attributes,
    drawing("lines", [layout.seams && make("path.seam", { d: layout.seams }), lines]),
    places,
    layout.labels.map(([text, x, y]) => make("span.edge", { style: position(x, y), "aria-hidden": "true" }, text)),
    handles,
  );
  const figures = bundle.kinds[links]?.figures;
  const notes = [layout.note, figures && `Numbers on links: ${figures}`].filter(Boolean);
  const key = [...legend(board), ...notes.map((note) => make("span.label", {}, note))];
  return make(
    "figure.board",
    {},
    board.title && make("figcaption", {}, board.title),
    make("div.scroller", { "data-pile": `${board.name} ${board.title}` }, whole),
    key.length > 0 && make("div.legend", {}, key),
  );
}

function drawPlace(bundle, board, at) {
  const { layout, values } = bundle.kinds[board.name];
  const { marks = [], isFresh } = board.place.get(at) ?? {};
  const [place, isMap] = [values[at], layout.form === "map"];
  const ground = marks.find((mark) => mark.isGround);
  const standing = dressed(bundle, marks.filter((mark) => mark !== ground));
  const label = [isMap ? place.label : place.name, ...factsOf(place), ...marks.map((mark) => mark.words)].join(", ");
  // Two bare letters on one place would not say which is the ground.
  const onGround = (mark) => (ground && mark.isFlag && !mark.look ? { ...mark, isChip: true } : mark);
  const style = colouring(ground?.look ?? (isMap ? place : undefined));
  return make(
    "span.square",
    { style, title: [label, ...marks.flatMap(({ facts }) => facts ?? [])].join("\n"), role: "img", "aria-label": label, "data-fresh": isFresh },
    ground && make("span.ground", {}, make("b", {}, ground.sign), make("span", {}, ground.meaning)),
    standing.map(onGround).map(drawMark),
  );
}

/** A flag changes the shape of the piece on its place, and a direction turns that piece into an arrow. */
function dressed(bundle, marks) {
  const pieces = marks.filter(({ look, isAmount, isFlag }) => look && !isAmount && !isFlag);
  const wearer = pieces.find(({ isMarker }) => !isMarker) ?? pieces[0];
  if (!wearer) return marks;
  const flags = bundle.tables.filter(({ type, axes, isUnlisted }) => type.isBool && !isUnlisted && axes.length === 1 && bundle.kinds[axes[0].type.kind]?.layout);
  const flag = marks.find(({ isFlag, table }) => isFlag && flags.slice(0, SHAPES.length).includes(table));
  const arrow = marks.find(({ isArrow }) => isArrow);
  // The key reads the same marks.
  if (flag) Object.assign(flag, { shape: SHAPES[flags.indexOf(flag.table)], sign: "" });
  return marks.filter((mark) => mark !== flag && mark !== arrow).map((mark) => (mark === wearer ? { ...mark, shape: flag?.shape, arrow: arrow?.sign } : mark));
}

function drawMark({ look, sign, count, isAmount, isChip, shape, arrow }) {
  const copies = count > 1 && make("small", {}, `×${count}`);
  const attributes = { style: colouring(look), "data-chip": isChip, "data-amount": isAmount, "data-glyph": !copies && GLYPH.test(sign), "data-shape": shape, "data-arrow": arrow };
  return make(look ? "span.counter" : "span.sign", attributes, sign, copies);
}

function factsOf({ facts = [] }) {
  return facts.map(([name, fact]) => `${name}: ${fact}`);
}

/** A map's links are always drawn, and a grid's where something lies on them or they can be clicked. */
function drawLinks(bundle, board, choice, stand) {
  const { layout, links: kind } = bundle.kinds[board.name];
  const isMap = layout.form === "map";
  const [under, lines, handles] = [[], [], []];
  for (const [at, link] of bundle.kinds[kind]?.values.entries() ?? []) {
    const { marks = [], isFresh } = board.link.get(at) ?? {};
    const built = marks.find((mark) => mark.isFlag || (mark.look && !mark.isAmount && !mark.isMarker));
    const tags = marks.filter(({ sign }) => sign);
    const label = [link.label, ...factsOf(link), ...marks.map((mark) => mark.words)].join(", ");
    const face = make(
      "span.handle",
      { title: label, role: "img", "aria-label": label },
      link.figure !== undefined && !built && make("span.figure", {}, `${link.figure}`),
      tags.map(drawMark),
    );
    const handle = stand(kind, at, face, link.handle, link.room);
    const button = handle.querySelector("button:enabled");
    const isSettled = handle.hasAttribute("data-settled") || button?.ariaPressed === "true";
    if (isMap || marks.length || button || isSettled) handles.push(handle);
    const d = (built?.table.isBarrier && link.across) || link.along;
    if (built && !isFresh && !isMap) under.push(make("path.casing", { d }));
    if (isFresh) under.push(make("path.fresh", { d: built || isMap ? d : link.across || d }));
    if (isMap && (button || isSettled)) {
      under.push(make("path.open", { d, "data-settled": isSettled, click: () => button?.click() }));
    }
    if (built) lines.push(make("path.built", { d, style: colouring(built.look) }));
    // A pale colour needs an edge.
    else if (isMap && link.isColoured) lines.push(make("path.edge", { d }), make("path.way", { d, style: colouring(link) }));
    else if (isMap) lines.push(make("path.way", { d }));
  }
  return { lines: [under, lines], handles };
}

/** On a link a bare number would pass for a length, and a plain line says all about the only flag. */
function signLinks({ link }) {
  const marks = [...link.values()].flatMap(({ marks }) => marks);
  const flags = new Set(marks.filter(({ isFlag }) => isFlag).map(({ table }) => table));
  for (const mark of marks) if (mark.isSeat) Object.assign(mark, { sign: `P${mark.sign}`, meaning: mark.words });
  for (const [first] of [...link.values()].map(({ marks }) => marks)) {
    if (first?.isFlag && !first.look && flags.size === 1) first.sign = "";
  }
}

function legend({ place, link }) {
  const entries = new Map();
  for (const sites of [place, link]) {
    for (const { sign, look, meaning, isFlag, key, shape } of [...sites.values()].flatMap(({ marks }) => marks)) {
      const shown = key ?? sign;
      const isLine = isFlag && sites === link;
      if (meaning && meaning !== shown) entries.set(`${shown} ${meaning}`, { shown, look, meaning, isLine, shape });
    }
  }
  return [...entries.keys()].sort().map((name) => {
    const { shown, look, meaning, isLine, shape } = entries.get(name);
    return make("span", {}, make("span.key", { style: colouring(look), "data-line": isLine, "data-shape": shape }, shown), ` ${meaning}`);
  });
}

/** An arrow key goes to the nearest button in its direction. */
function moveFocus(event, form) {
  const [step, from] = [KEY_STEPS[event.key], event.target.dataset];
  if (!step || !from.site) return;
  event.preventDefault();
  // Rows of hexes and of links are staggered, and going straight up would miss every other one.
  const isStaggered = step[1] !== 0 && (form === "hexes" || event.target.closest(".rc-link"));
  const straightness = form === "map" ? 1.5 : isStaggered ? 0.8 : 1000;
  const distance = ({ dataset: { x, y } }) => {
    const [across, down] = [x - from.x, y - from.y];
    const ahead = across * step[0] + down * step[1];
    return ahead > 0.01 ? ahead + straightness * Math.abs(across * step[1] + down * step[0]) : Infinity;
  };
  const ahead = [...event.currentTarget.querySelectorAll("button:enabled:not([data-passive])")].filter((b) => distance(b) < Infinity);
  ahead.sort((one, other) => distance(one) - distance(other))[0]?.focus();
}
