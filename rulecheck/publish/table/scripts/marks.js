// Works out what each thing puts on the places and links of a board.

import { isOnGrid, lookOf, thingName, wordsFor } from "./pieces.js";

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
  return isSite(bundle, table.type) && !indices.some(({ type }) => isSite(bundle, type));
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
  return [{ sign, look: lookOf(bundle, owner, { kind: "Player" }), words, meaning: words, table, isMarker: true }];
}

/**
 * Seats are counters; other named values may colour the ground. `others` are the indices that the board's
 * title does not give: they lend their colour to a number or a flag.
 */
export function marksOf(bundle, { table }, { value, isHidden, size }, others) {
  const [{ type }, name] = [table, thingName(bundle, table, others)];
  if (isHidden) return table.zone && !size ? [] : [{ sign: "?", words: `${name} hidden`, meaning: "hidden", table }];
  const tint = others.map((index) => lookOf(bundle, index.value, index.type)).find(Boolean);
  const counts = new Map();
  for (const item of [value].flat()) counts.set(item, (counts.get(item) ?? 0) + 1);
  return [...counts].flatMap(([item, count]) => {
    if (item === null || (item === 0 && !type.kind && !table.zone)) return [];
    const [look, said] = [lookOf(bundle, item, type), wordsFor(bundle, item, type)];
    const mark = { table, count, words: `${name}: ${said}${count > 1 ? ` ×${count}` : ""}` };
    if (type.isBool) return [{ ...mark, sign: initial(table.label), look: tint, words: name, meaning: name, isFlag: true }];
    if (!look || isOnGrid(bundle, type)) return [{ ...mark, sign: said, look: tint, isAmount: true, meaning: tint && name }];
    if (type.kind === "Player") return [{ ...mark, sign: `${item + 1}`, look, meaning: said, isSeat: true }];
    return [{ ...mark, sign: look.short, look, meaning: said, isGround: !others.length && isGround(bundle, table) }];
  });
}

function initial(label) {
  return [...label][0].toUpperCase();
}

/** Tiles, and terrain that every place has, fill their place. Other pieces stand on it. */
function isGround(bundle, { zone, type }) {
  return !zone && (!("none" in type) || bundle.kinds[type.kind].form === "cards");
}
