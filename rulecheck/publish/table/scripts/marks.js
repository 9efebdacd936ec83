// Works out what each thing puts on the places and links of a board.

import { arrowOf, isOnGrid, lookOf, thingName, wordsFor } from "./pieces.js";

function isSite(bundle, type) {
  return ["place", "link"].includes(bundle.kinds[type.kind]?.form);
}

/** The index that says on which place or link a thing lies. What lies between two of a map's is on neither. */
export function siteOf(bundle, { table, indices }) {
  if ("partOf" in table) return undefined;
  const [site, another] = indices.filter(({ type }) => isSite(bundle, type));
  return another && !isOnGrid(bundle, site.type) ? undefined : site;
}

/** Whether its value says where something stands, as a pawn's does. */
export function isMarker(bundle, { table, indices }) {
  return !table.isUnlisted && isSite(bundle, table.type) && !indices.some(({ type }) => isSite(bundle, type));
}

/** The state of a copy is marked with its card, and so not at all for a place that is empty or out of view. */
export function markerMarks(bundle, { table, row, owner, indices }, view) {
  if ("partOf" in table) {
    const cards = bundle.tables[bundle.tables[table.partOf].zone.places.tables[0]];
    const look = lookOf(bundle, view[cards.first + row].value ?? null, cards.type);
    if (!look) return [];
    const words = `${look.label} (${indices.map(({ type, value }) => wordsFor(bundle, value, type)).join(", ")})`;
    return [{ sign: look.short, look, words, meaning: look.label, table, isMarker: true }];
  }
  const words = thingName(bundle, table, indices);
  const sign = owner === null ? initial(table.label) : `${owner + 1}`;
  const facing = table.isIndexedBy.length === 1 ? facingOf(bundle, table.isIndexedBy[0], indices[0].value, view) : null;
  const mark = { sign, look: lookOf(bundle, owner, { kind: "Player" }), words, meaning: words, table, isMarker: true };
  return facing ? [mark, facing] : [mark];
}

/** The state that gives a direction to each value of a type, as it is written. */
function facingTable(bundle, written) {
  const gives = ({ isIndexedBy, isUnlisted, zone, type }) =>
    `${isIndexedBy}` === written && !isUnlisted && !zone && bundle.kinds[type.kind]?.form === "direction";
  return bundle.tables.find(gives);
}

/** Whether it gives directions to numbers that stand for pieces on a board, so that a list of it would say nothing. */
export function isShownAsArrows(bundle, table) {
  const isOnBoard = ({ holds, axes }) => holds === `${table.isIndexedBy}` && axes.some(({ type }) => isSite(bundle, type));
  return table === facingTable(bundle, `${table.isIndexedBy}`) && !table.axes[0]?.type.kind && bundle.tables.some(isOnBoard);
}

function facingOf(bundle, written, value, view) {
  const table = facingTable(bundle, written);
  const way = table && view[table.first + table.axes[0].values.indexOf(value)]?.value;
  return Number.isInteger(way) ? arrowMark(bundle, table, way) : null;
}

function arrowMark(bundle, table, way) {
  return { sign: arrowOf(bundle, way, table.type), words: `${table.label}: ${wordsFor(bundle, way, table.type)}`, meaning: table.label, key: "▲", table, isArrow: true };
}

/**
 * Seats are counters; other named values may colour the ground. `others` are the indices that the board's
 * title does not give: they lend their colour to a number or a flag.
 */
export function marksOf(bundle, { table, place }, view, others) {
  const { value, isHidden, size } = view[place];
  const [{ type }, name] = [table, thingName(bundle, table, others)];
  if (isHidden) return table.isUnlisted || (table.zone && !size) ? [] : [{ sign: "?", words: `${name} hidden`, meaning: "hidden", table }];
  const counts = new Map();
  for (const item of [value].flat()) counts.set(item, (counts.get(item) ?? 0) + 1);
  return [...counts].flatMap(([item, count]) => {
    if (item === null || (item === 0 && !type.kind && !table.zone)) return [];
    const facing = type.kind === "Player" ? null : facingOf(bundle, table.holds, item, view);
    // A number that only leads to a direction is no news by itself.
    if (!type.kind && facingTable(bundle, table.holds)) return facing ? [{ ...facing, meaning: `${table.label}, with its ${facing.table.label}` }] : [];
    if (table.isUnlisted) return [];
    if (arrowOf(bundle, item, type)) return [arrowMark(bundle, table, item)];
    return [markOf(bundle, table, item, count, others), ...(facing ? [facing] : [])];
  });
}

function markOf(bundle, table, item, count, others) {
  const [{ type }, name] = [table, thingName(bundle, table, others)];
  const tint = others.map((index) => lookOf(bundle, index.value, index.type)).find(Boolean);
  const [look, said] = [lookOf(bundle, item, type), wordsFor(bundle, item, type)];
  const mark = { table, count, words: `${name}: ${said}${count > 1 ? ` ×${count}` : ""}` };
  if (type.isBool) return { ...mark, sign: initial(table.label), look: tint, words: name, meaning: name, isFlag: true };
  if (!look || isOnGrid(bundle, type)) return { ...mark, sign: letterOf(bundle, table) + said, key: `${letterOf(bundle, table)}#`, look: tint, isAmount: true, meaning: name };
  if (type.kind === "Player") return { ...mark, sign: `${item + 1}`, look, meaning: said, isSeat: true };
  const facts = look.face && [...look.face.body, look.face.foot].filter(Boolean);
  const fillsPlace = !others.length && isGround(bundle, table);
  return { ...mark, facts, sign: look.short, look: fillsPlace ? groundLook(bundle, table, look) : look, meaning: said, isGround: fillsPlace };
}

/** Ground is paler if it would have a seat's colour, so that their pieces stand out on it. */
function groundLook({ kinds }, { type }, look) {
  const isShared = kinds[type.kind].values.some(({ colour }) => kinds.Player.values.some((seat) => seat.colour === colour));
  return isShared ? { colour: `color-mix(in srgb, ${look.colour} 40%, white)`, ink: "#000" } : look;
}

function initial(label) {
  return [...label][0].toUpperCase();
}

/** Tiles fill their place, and so does terrain that every place has or that seats build on. Other pieces stand on it. */
function isGround(bundle, table) {
  const { zone, type } = table;
  const isBuiltOn = onSameBoard(bundle, table).some((other) => other.type.kind === "Player");
  return !zone && (!("none" in type) || bundle.kinds[type.kind].form === "cards" || isBuiltOn);
}

function onSameBoard({ tables }, { isIndexedBy }) {
  return tables.filter((other) => !other.isUnlisted && `${other.isIndexedBy}` === `${isIndexedBy}`);
}

/** Where places have several numbers, those after the first are told apart by a letter. */
function letterOf(bundle, table) {
  const numbers = onSameBoard(bundle, table).filter(({ type, zone, holds }) => !type.kind && !type.isBool && !zone && !facingTable(bundle, holds));
  return numbers.indexOf(table) > 0 ? initial(table.label) : "";
}
