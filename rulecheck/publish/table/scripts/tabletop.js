// Draws a view of the table: the boards, what lies in the middle, and each seat's own things.

import { boards } from "./boards.js";
import { copiesIn, copyCard, placesOf } from "./copies.js";
import { isShownAsArrows, siteOf } from "./marks.js";
import { faceDown, lookOf, make, piece, seatPiece, wordsFor } from "./pieces.js";

const MOST_LAID_OUT = 7;
const MOST_LISTED = 16;
const MOST_ROWS = 6;
const LONGEST_STRIP = 32;
const MOST_COLUMNS = 8;
const MOST_WIDE = 5;
const MOST_STACKS = 48;
const MOST_AT_REST = 3;

/** What has changed since `before` is marked. With a `choice`, whatever can be picked is a button. */
export function tabletop(bundle, view, { before, choice, mover, captions = [], locals = [] }) {
  const area = (owner, heading) => {
    const things = bundle.things.filter((thing) => thing.owner === owner && isListed(bundle, thing));
    const tables = [...new Set(things.map((thing) => thing.table))];
    const parts = tables.map((table) => ({ table, things: things.filter((thing) => thing.table === table) }));
    const drawn = (wanted) => parts.filter(wanted).map((part) => drawTable(bundle, part, view, before, choice));
    const isLaidOut = ({ table, things }) => table.zone && (things.length > 1 || !view[things[0].place].isHidden || !view[things[0].place].size);
    if (!parts.length && !captions[owner]) return null;
    return make(
      "section.area",
      { "data-to-move": owner !== null && owner === mover },
      make("div.counters", {}, heading, drawn((part) => !isLaidOut(part))),
      make("div.zones", {}, drawn(isLaidOut)),
    );
  };
  const seats = bundle.kinds.Player.values.map((_, seat) =>
    area(seat, make("header", {}, seatPiece(bundle, seat), make("small", {}, captions[seat]))),
  );
  return make("div.tabletop", {}, boards(bundle, view, before, choice, locals), area(null), make("div.seats", {}, seats));
}

/** A zone with state is listed even if it is on a board, where its cards have no room for that. */
function isListed(bundle, thing) {
  if (thing.table.isUnlisted || isShownAsArrows(bundle, thing.table)) return false;
  return thing.table.zone?.places || !("partOf" in thing.table || siteOf(bundle, thing));
}

function drawTable(bundle, { table, things }, view, before, choice) {
  const hasChanged = ({ place }) => Boolean(before) && before[place].key !== view[place].key;
  const othersOf = ({ indices }) => indices.filter((index) => index !== indices.find(({ type }) => type.kind === "Player"));
  const indexWords = (thing) => othersOf(thing).map(({ type, value }) => wordsFor(bundle, value, type));
  const drawThing = (thing, label) => {
    const now = view[thing.place];
    const isFresh = [thing, ...(table.zone?.places ? placesOf(bundle, thing).flat() : [])].some(hasChanged);
    const contents = table.zone
      ? drawCopies(bundle, thing, view, hasChanged, choice) || drawBag(bundle, thing, now, choice)
      : drawEntry(bundle, table, now, things.length);
    const count = table.zone && now.size > 1 && !now.isHidden && ` (${now.size})`;
    const isFlag = table.type.isBool && !table.zone && now.value === 1;
    const attributes = { "data-thing": thing.place, "data-fresh": isFresh, "data-empty": Boolean(table.zone) && !now.size };
    const face = make("div.thing", attributes, isFlag ? make("span.badge", {}, label) : [make("span.label", {}, label, count), contents]);
    return choice?.entryButton(thing, face) || face;
  };
  const isCounted = !table.type.kind && !table.type.isBool && !("none" in table.type);
  if (things.length > 1 && things.length <= LONGEST_STRIP && othersOf(things[0]).length === 1 && (table.zone ? isRow(table) : isCounted)) {
    const entries = things.map((thing) => drawThing(thing, indexWords(thing)[0]));
    const columns = Math.ceil(entries.length / Math.ceil(entries.length / MOST_COLUMNS));
    return make("div.strip", {}, make("span.label", {}, table.label), make("div.entries", { style: `--rc-columns: ${columns}` }, entries));
  }
  // A long table, such as a count for each card, shows only the entries that hold something.
  const isBlank = ({ value, size, isHidden }) => (table.zone ? !size : isHidden || (isCounted && value === 0));
  const shown = things.filter(({ place }) => !isIdle(table, view[place]) && !(things.length > MOST_ROWS && isBlank(view[place])));
  return shown.map((thing) => drawThing(thing, [table.label, ...indexWords(thing)].join(" · ")));
}

/** Numbered bags, such as the slots of a market, lie side by side. */
function isRow({ axes, rows }) {
  return rows / (axes.find(({ type }) => type.kind === "Player")?.values.length ?? 1) <= MOST_LAID_OUT;
}

/** State that says nothing just now: `none`, `false`, or a shift of 0. */
function isIdle({ zone, type, isSigned }, { value }) {
  return !zone && (value === null || (value === 0 && (type.isBool || isSigned)));
}

function drawEntry(bundle, { type }, { value, isHidden }, rows) {
  if (isHidden) return make("span.none", {}, "hidden");
  const isReadable = rows <= MOST_ROWS && lookOf(bundle, value, type)?.text;
  return piece(bundle, value, type, !type.isDie && !isReadable);
}

function drawCopies(bundle, thing, view, hasChanged, choice) {
  const { table } = thing;
  const copies = table.zone.places && copiesIn(bundle, thing, ({ place }) => view[place].value);
  if (!copies?.length || view[thing.place].isHidden) return null;
  const drawn = copies.map((each) => {
    const face = copyCard(bundle, table, each, hasChanged);
    return (choice?.copiesOf === table.name && choice.button(each.copy, face)) || face;
  });
  return make("span.group", {}, drawn);
}

function drawBag(bundle, thing, { value, size, order, isHidden }, choice) {
  const { type } = thing.table;
  if (!size) return make("span.none", {}, "empty");
  if (isHidden) return faceDown(size);
  const known = (order ?? []).filter((item) => item !== null);
  const shuffled = [...value];
  for (const item of known) shuffled.splice(shuffled.indexOf(item), 1);
  const items = [...known, ...shuffled];
  const isOffered = choice?.takesFrom(thing, value);
  const offer = (item, face) => (isOffered && choice.button(item, face, thing.table)) || face;
  const kinds = [...new Set(items)];
  const isSelecting = isOffered && choice.isSelecting;
  if (!order && size > MOST_LAID_OUT && kinds.length <= Math.min(MOST_STACKS, size * 0.7) && !isSelecting) {
    const count = (item) => make("small", {}, `×${items.filter((each) => each === item).length}`);
    const isSmall = kinds.length > mostShownWhole(bundle, thing.table);
    return make("span.group", {}, kinds.map((item) => make("span.stack", {}, offer(item, piece(bundle, item, type, isSmall)), count(item))));
  }
  const isSmall = size > mostShownWhole(bundle, thing.table);
  const top = order && order[0] !== null && size > 1 && make("small.top", {}, "top");
  const all = make("span.group", {}, top, items.map((item) => offer(item, piece(bundle, item, type, isSmall))));
  if (isOffered || size <= (top && isSmall ? MOST_AT_REST : MOST_LISTED)) return all;
  const summary = make("summary", { name: `pile ${thing.place}` }, top ? ["On top: ", piece(bundle, items[0], type, true)] : "Look through");
  return make("details.pile", { "data-pile": thing.place }, summary, all);
}

const mostWhole = new WeakMap();

/** Cards that somebody holds or may choose among are shown whole. Those that have been put by soon shrink to their names. */
function mostShownWhole({ pauses, tables, kinds }, table) {
  if (!mostWhole.has(table)) {
    const sources = Object.values(pauses).flatMap(({ exact }) => [exact, ...exact.parts].flatMap(({ sources }) => sources));
    const whenOffered = kinds[table.type.kind]?.isWide ? MOST_WIDE : MOST_COLUMNS;
    mostWhole.set(table, table.audiences ? MOST_LISTED : sources.some((source) => tables[source.table] === table) ? whenOffered : MOST_AT_REST);
  }
  return mostWhole.get(table);
}
