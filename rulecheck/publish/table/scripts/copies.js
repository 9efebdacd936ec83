// Draws the pieces of a zone with state: each as a card, with its state on it.

import { card, make, piece, wordsFor } from "./pieces.js";

/** The things that say what lies in a bag's places. Each place has its card, and then its state. */
export function placesOf(bundle, { table, row }) {
  const { tables, room } = table.zone.places;
  const thing = (number, place) => bundle.things[bundle.tables[number].first + row * room + place];
  return Array.from({ length: room }, (_, place) => tables.map((number) => thing(number, place)));
}

/** The copies in a bag, or null if some place is out of view. `valueOf` gives undefined for a thing that is. */
export function copiesIn(bundle, bag, valueOf) {
  const places = placesOf(bundle, bag);
  if (places.some(([holder]) => valueOf(holder) === undefined)) return null;
  return places.flatMap(([holder, ...fields], at) => {
    const value = valueOf(holder);
    const copy = holder.row * bag.table.zone.kinds + value;
    const state = fields.map((thing) => ({ thing, words: stateWords(bundle, thing.table, valueOf(thing)) }));
    return value === null ? [] : [{ value, copy, number: at + 1, state: state.filter(({ words }) => words) }];
  });
}

/** Nothing for a flag that is down, or for state that starts blank and still is. */
function stateWords(bundle, { label, type, initial }, value) {
  if (value === undefined) return `${label} hidden`;
  if (value === initial && (value === null || (value === 0 && !type.kind))) return "";
  return type.isBool && value !== null ? (value ? label : "") : `${label} ${wordsFor(bundle, value, type)}`;
}

/** `isFresh` says whether a thing has just changed. */
export function copyCard(bundle, table, { value, number, state }, isFresh) {
  const badges = state.map(({ thing, words }) => make("span.badge", { "data-fresh": isFresh(thing) }, words));
  const place = make("span.place-number", { title: `Place ${number}` }, `#${number}`);
  return card(bundle, value, table.type, make("span.state", {}, badges, place));
}

/** For a line of text. */
export function copyToken(bundle, table, { value, number, state }) {
  const told = [`#${number}`, ...state.map(({ words }) => words)].join(", ");
  return make("span", {}, piece(bundle, value, table.type, true), ` (${told})`);
}
