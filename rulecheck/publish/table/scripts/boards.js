// Draws grids, with everything that the rules keep on their cells.

import { colouring, lookOf, make, thingName, wordsFor } from "./pieces.js";

const KEY_STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export function cellIndex(bundle, thing) {
  return thing.indices.find(({ type }) => bundle.kinds[type.kind]?.form === "cell");
}

/** One board for each grid, and one more for each other index of a table on it, such as a seat. */
export function boards(bundle, view, before, choice) {
  const found = new Map();
  const boardFor = (grid, others) => {
    const title = others.map(({ type, value }) => wordsFor(bundle, value, type)).join(", ");
    const key = `${grid} ${title}`;
    if (!found.has(key)) found.set(key, { grid, title, cells: bundle.kinds[grid].values.map(() => []) });
    return found.get(key);
  };
  for (const thing of bundle.things) {
    const cell = cellIndex(bundle, thing);
    if (cell) boardFor(cell.type.kind, thing.indices.filter((index) => index !== cell)).cells[cell.value].push(thing);
  }
  for (const thing of bundle.things.filter((thing) => isMarker(bundle, thing))) {
    const { cells } = boardFor(thing.table.type.kind, []);
    for (const cell of [view[thing.place].value ?? []].flat()) cells[cell].push(thing);
  }
  if (choice?.grid && ![...found.values()].some(({ grid }) => grid === choice.grid)) boardFor(choice.grid, []);
  return [...found.values()].map((board) => drawBoard(bundle, board, view, before, choice));
}

/** Whether its value says where something stands, as a pawn's does. */
function isMarker(bundle, thing) {
  return bundle.kinds[thing.table.type.kind]?.form === "cell" && !cellIndex(bundle, thing);
}

function drawBoard(bundle, { grid, title, cells }, view, before, choice) {
  const { columns, rows, values } = bundle.kinds[grid];
  const legend = new Map();
  const squares = cells.map((things, cell) => {
    const marks = things.flatMap((thing) => marksOf(bundle, thing, view[thing.place]));
    for (const { sign, look, meaning } of marks) if (meaning) legend.set(`${sign} ${meaning}`, { sign, look, meaning });
    const ground = marks.find((mark) => mark.isGround);
    const standing = marks.filter((mark) => mark !== ground);
    const label = [values[cell].name, ...marks.map((mark) => mark.words)].join(", ");
    const isFresh = before && things.some(({ place }) => before[place].key !== view[place].key);
    const square = make(
      "span.square",
      { style: colouring(ground?.look), title: label, role: "img", "aria-label": label, "data-fresh": isFresh },
      ground && make("span.ground", {}, make("b", {}, ground.sign), make("span", {}, ground.meaning)),
      standing.map(({ look, sign }) => make(look ? "span.counter" : "span.sign", { style: colouring(look) }, sign)),
    );
    const button = choice?.grid === grid && choice.button(cell, square);
    if (button) button.dataset.cell = cell;
    return button || square;
  });
  const lines = [];
  for (let row = rows; row > 0; row--) {
    lines.push(make("span.edge", {}, `${row}`), squares.slice((row - 1) * columns, row * columns));
  }
  const letters = values.slice(0, columns).map(({ name }) => make("span.edge", {}, name.slice(0, -1)));
  const attributes = { style: `--rc-columns: ${columns}`, keydown: (event) => moveFocus(event, columns, rows) };
  const key = [...legend].sort().map(([, { sign, look, meaning }]) =>
    make("span", {}, make("span.key", { style: colouring(look) }, sign), ` ${meaning}`),
  );
  return make(
    "figure.board",
    {},
    title && make("figcaption", {}, title),
    make("div.scroller", {}, make("div.grid", attributes, lines, make("span"), letters)),
    key.length > 0 && make("div.legend", {}, key),
  );
}

/** What one thing puts on a square. Seats and markers are counters; other named values colour the ground. */
function marksOf(bundle, thing, { value, isHidden, size }) {
  const { table, owner, indices } = thing;
  if (isMarker(bundle, thing)) {
    const look = owner === null ? undefined : bundle.kinds.Player.values[owner];
    const words = thingName(bundle, table, indices);
    return [{ sign: owner === null ? initial(table.label) : `${owner + 1}`, look, words, meaning: words }];
  }
  if (isHidden) return table.zone && !size ? [] : [{ sign: "?", words: `${table.label} hidden`, meaning: "hidden" }];
  const { type } = table;
  return [value].flat().flatMap((item) => {
    if (item === null || (item === 0 && !type.kind && !table.zone)) return [];
    const [look, said] = [lookOf(bundle, item, type), wordsFor(bundle, item, type)];
    const words = `${table.label}: ${said}`;
    if (type.isBool) return [{ sign: initial(table.label), words: table.label, meaning: table.label }];
    if (!look || bundle.kinds[type.kind].grid) return [{ sign: said, words }];
    if (type.kind === "Player") return [{ sign: `${item + 1}`, look, words, meaning: said }];
    return [{ sign: look.short, look, words, meaning: said, isGround: isGround(bundle, table) }];
  });
}

function initial(label) {
  return [...label][0].toUpperCase();
}

/** An arrow key goes to the nearest square in its direction that can be picked. */
function moveFocus(event, columns, rows) {
  const [step, from] = [KEY_STEPS[event.key], Number(event.target.dataset.cell)];
  if (!step || Number.isNaN(from)) return;
  event.preventDefault();
  const distance = (button) => {
    const cell = Number(button.dataset.cell);
    const [across, up] = [(cell % columns) - (from % columns), Math.floor(cell / columns) - Math.floor(from / columns)];
    const ahead = across * step[0] + up * step[1];
    return ahead > 0 ? ahead + (columns + rows) * Math.abs(across * step[1] + up * step[0]) : Infinity;
  };
  const ahead = [...event.currentTarget.querySelectorAll("button:enabled")].filter((b) => distance(b) < Infinity);
  ahead.sort((one, other) => distance(one) - distance(other))[0]?.focus();
}

/** Tiles, and terrain that every square has, fill their square. Other pieces stand on it. */
function isGround(bundle, { zone, type }) {
  return !zone && (!("none" in type) || bundle.kinds[type.kind].form === "cards");
}
