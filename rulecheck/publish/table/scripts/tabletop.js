// Draws a view of the table: the boards, what lies in the middle, and each seat's own things.

import { boards } from "./boards.js";
import { copiesIn, copyCard, placesOf } from "./copies.js";
import { siteOf } from "./marks.js";
import { faceDown, lookOf, make, piece, seatPiece, wordsFor } from "./pieces.js";

const MOST_LAID_OUT = 7;
const MOST_LISTED = 16;
const MOST_ROWS = 6;

/** What has changed since `before` is marked. With a `choice`, whatever can be picked is a button. */
export function tabletop(bundle, view, { before, choice, mover, captions = [], locals = [] }) {
  const area = (owner, heading) => {
    const things = bundle.things.filter((thing) => thing.owner === owner && isListed(bundle, thing));
    const tables = [...new Set(things.map((thing) => thing.table))];
    const parts = tables.map((table) => ({ table, things: things.filter((thing) => thing.table === table) }));
    const drawn = (wanted) => parts.filter(wanted).map((part) => drawTable(bundle, part, view, before, choice));
    if (!parts.length && !captions[owner]) return null;
    return make(
      "section.area",
      { "data-to-move": owner !== null && owner === mover },
      heading,
      make("div.zones", {}, drawn(({ table }) => table.zone)),
      make("div.counters", {}, drawn(({ table }) => !table.zone)),
    );
  };
  const seats = bundle.kinds.Player.values.map((_, seat) =>
    area(seat, make("header", {}, seatPiece(bundle, seat), make("small", {}, captions[seat]))),
  );
  return make("div.tabletop", {}, boards(bundle, view, before, choice, locals), area(null), make("div.seats", {}, seats));
}

/** A zone with state is listed even if it is on a board, where its cards have no room for that. */
function isListed(bundle, thing) {
  return thing.table.zone?.places || !("partOf" in thing.table || siteOf(bundle, thing));
}

function drawTable(bundle, { table, things }, view, before, choice) {
  const isBlank = ({ place }) => {
    const { value, size, isHidden } = view[place];
    return table.zone ? !size : isHidden || value === null || (value === 0 && !table.type.kind);
  };
  // A long table, such as a flag for each card, shows only the entries that hold something.
  const shown = things.length > MOST_ROWS ? things.filter((thing) => !isBlank(thing)) : things;
  if (!shown.length) {
    const words = view[things[0].place].isHidden && !table.zone ? "hidden" : "none";
    return make("div.thing", { "data-empty": true }, make("span.label", {}, table.label), make("span.none", {}, words));
  }
  return shown.map((thing) => {
    const now = view[thing.place];
    const owning = thing.indices.find(({ type }) => type.kind === "Player");
    const others = thing.indices.filter((index) => index !== owning);
    const label = [table.label, ...others.map(({ type, value }) => wordsFor(bundle, value, type))].join(" · ");
    const hasChanged = ({ place }) => Boolean(before) && before[place].key !== view[place].key;
    const isFresh = [thing, ...(table.zone?.places ? placesOf(bundle, thing).flat() : [])].some(hasChanged);
    const contents = table.zone
      ? drawCopies(bundle, thing, view, hasChanged, choice) || drawBag(bundle, thing, now, choice)
      : drawEntry(bundle, table, now, things.length);
    const count = table.zone && now.size > 1 && !now.isHidden && ` (${now.size})`;
    const attributes = { "data-thing": thing.place, "data-fresh": isFresh, "data-empty": isIdle(table, now) };
    return make("div.thing", attributes, make("span.label", {}, label, count), contents);
  });
}

function isIdle({ zone, type }, { value, size }) {
  return zone ? !size : value === null || (type.isBool && value === 0);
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
  if (choice?.takesFrom(thing, value)) {
    const drawn = items.map((item) => [item, piece(bundle, item, type)]);
    return make("span.group", {}, drawn.map(([item, face]) => choice.button(item, face, thing.table) || face));
  }
  const top = order && order[0] !== null && make("small.top", {}, "top");
  const isSmall = size > (thing.table.audiences ? MOST_LISTED : MOST_LAID_OUT);
  const all = make("span.group", {}, top, items.map((item) => piece(bundle, item, type, isSmall)));
  if (size <= MOST_LISTED) return all;
  const summary = make("summary", {}, top ? ["On top: ", piece(bundle, items[0], type, true)] : "Look through");
  return make("details.pile", { "data-pile": thing.place }, summary, all);
}
