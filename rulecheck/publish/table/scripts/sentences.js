// Puts the entries of a story into words.

import { cardOf } from "./condensing.js";
import { copiesIn, copyToken } from "./copies.js";
import { siteOf } from "./marks.js";
import { isCount } from "./net_changes.js";
import { make, piece, seatPiece, wordsFor } from "./pieces.js";

const MOST_NAMED = 8;
const MOST_SHOWN = 16;

export function sentence(bundle, entry) {
  const tellers = {
    pick: tellPick,
    rolls: tellRolls,
    move: (_, { gloss }) => [tellMove(bundle, entry), gloss && [` (revealed ${gloss.label}: `, valueWords(bundle, gloss.value, gloss.type), ")"]],
    travel: tellTravel,
    placing: tellPlacing,
    changes: tellChanges,
    score: tellScore,
    exposure: tellExposure,
    announcement: (_, { label, value, type }) => [`revealed (${label}): `, valueWords(bundle, value, type)],
    Named: (_, { words, values, types }) => [words, valueWords(bundle, values[0], types[0])],
    Ranked: tellRanking,
    Tested: tellTest,
    Ended: () => [],
  };
  const [first, ...rest] = [tellers[entry.kind](bundle, entry)].flat(Infinity).filter((part) => part);
  const opening = typeof first === "string" ? first[0].toUpperCase() + first.slice(1) : first;
  return first ? make("span.sentence", {}, opening, rest, ". ") : null;
}

export function causeTitle(bundle, { form, title, values, types }) {
  if (form === "card") return valueWords(bundle, ...cardOf(bundle, { values, types }));
  return form === "rule" ? title : `${title} (${wordsFor(bundle, values[0], types[0])})`;
}

function inWords(parts) {
  return parts.map((part, at) => [at === 0 ? null : at < parts.length - 1 ? ", " : " and ", part]);
}

function agreeing(verb, isPlural) {
  return isPlural ? ({ is: "are", goes: "go" }[verb] ?? verb.slice(0, -1)) : verb;
}

/** A long collection is only counted, and named when it is pointed at. */
function valueWords(bundle, value, type, actor) {
  if (type.parts) return value.map((part, at) => [at > 0 && ", ", valueWords(bundle, part, type.parts[at])]);
  if (type.item?.item) return value.length ? value.map((inner, at) => [at > 0 && "; ", valueWords(bundle, inner, type.item)]) : "nothing";
  if (type.item) return piecesOf(bundle, value, type.item, Infinity);
  const kind = value !== null && bundle.kinds[type.kind];
  // A mere state, such as `Beaten`, would look like a piece if it had a colour.
  if (kind?.form === "word" && !type.isDie && type.kind !== "Player" && !isPieceKind(bundle, type)) return make("b", {}, wordsFor(bundle, value, type));
  if (kind?.form !== "copy") return piece(bundle, value, type, true);
  const cards = bundle.kinds[kind.cards].values.length;
  const holder = bundle.tables[bundle.tables.find(({ name, zone }) => zone && name === type.kind).zone.places.tables[0]];
  return copyOf(bundle, bundle.things[holder.first + Math.floor(value / cards)], value % cards, kind.cards, actor);
}

function isPieceKind(bundle, { kind }) {
  return bundle.kinds[kind].hasText || bundle.tables.some((table) => table.type.kind === kind && (table.zone || siteOf(bundle, bundle.things[table.first])));
}

function copyOf(bundle, { owner }, card, kind, actor) {
  return [owner !== null && (owner === actor ? "their " : [seatPiece(bundle, owner), "’s "]), piece(bundle, card, { kind }, true)];
}

/** A piece that is null was not seen. */
function piecesOf(bundle, pieces, type, most = MOST_NAMED, areUnseen = false) {
  const counts = Map.groupBy(pieces, (each) => each);
  const [one, many] = bundle.kinds[type.kind]?.nouns ?? ["a piece", "pieces"];
  const counted = (count) => (count === 1 ? one : `${count} ${many}`);
  if (counts.size > most) return make("abbr", { title: wordsFor(bundle, pieces, { item: type }) }, counted(pieces.length));
  const isRepeated = type.kind && !type.isDie;
  const parts = [...(isRepeated ? counts : pieces.map((each) => [each, [each]]))].map(([each, { length }]) =>
    each === null && areUnseen ? counted(length) : [length > 1 && `${length} × `, valueWords(bundle, each, type)],
  );
  return parts.length ? inWords(parts) : "nothing";
}

/** Such as `P2’s hand`. */
function thingWords(bundle, thing, actor) {
  const { table, indices, owner } = thing;
  const site = siteOf(bundle, thing);
  const others = indices.filter((index) => index !== indices.find(({ type }) => type.kind === "Player"));
  const whose = owner === null ? "the " : owner === actor ? "their " : [seatPiece(bundle, owner), "’s "];
  return [whose, table.noun, others.map((index) => [index === site ? " on " : index.type.kind || index.type.isBool ? " for " : " ", valueWords(bundle, index.value, index.type)])];
}

function bagOf(bundle, { table, row }, actor) {
  const { first, axes, nouns } = bundle.tables[table];
  return row === null ? `the ${axes[0].type.kind === "Player" ? "players’ " : ""}${nouns}` : thingWords(bundle, bundle.things[first + row], actor);
}

/** A name of a letter or two, or that of the type, says nothing. */
function roleOf(subject, type) {
  const isIdle = !subject || subject.length < 3;
  return isIdle || subject.toLowerCase() === (type?.item ?? type)?.kind?.toLowerCase() ? null : subject;
}

function tellPick(bundle, pick) {
  const [chooser, role] = [seatPiece(bundle, pick.seat), roleOf(pick.subject)];
  if (!pick.isSeen) return [chooser, " chooses in secret", role && ` (${role})`];
  return [chooser, " chooses ", inWords([pick, ...(pick.more ?? [])].flatMap((each) => pickedParts(bundle, each)))];
}

function pickedParts(bundle, { seat, label, value, type, subject }) {
  if (label !== undefined) return [`“${label}”`];
  const names = subject?.split(", ") ?? [];
  return (type.parts ?? [type]).map((declared, at) => {
    const each = type.parts ? value[at] : value;
    // The type of a part that is `none` may be a secret.
    const part = each === null ? {} : declared;
    const name = bundle.kinds[part.kind]?.form !== "pattern" && roleOf(names[at], part);
    return [valueWords(bundle, each, part, seat), name && (part.isBool ? ` for “${name}”` : ` (${name})`)];
  });
}

function tellRolls(bundle, { rolls, turnOf }) {
  const [{ die, subject, type }] = rolls;
  const role = roleOf(subject, type);
  const faces = inWords(rolls.map(({ isSeen, value, type }) => (isSeen ? valueWords(bundle, value, type) : "something in secret")));
  const told = die || type?.isDie ? [rolls.length > 1 && (die ?? "die") === "die" ? "the dice roll " : `the ${die ?? "die"} rolls `, faces] : [type && !type.kind ? "the roll is " : "chance picks ", faces, role && !/^(roll|face|die|pips)/.test(role) && ` (${role})`];
  return [Number.isInteger(turnOf) && ["on ", seatPiece(bundle, turnOf), "’s turn, "], told];
}

function tellMove(bundle, { pieces, type, origin, target, isDraw, by, isBrief }) {
  const { tables, things } = bundle;
  const what = piecesOf(bundle, pieces, type, MOST_NAMED, true);
  const actor = by ?? (isDraw && target ? things[tables[target.table].first + target.row].owner : null);
  const giver = origin && origin.row !== null ? things[tables[origin.table].first + origin.row].owner : null;
  const [from, to] = [origin && bagOf(bundle, origin, actor), target && bagOf(bundle, target, actor ?? giver)];
  const way = [from && [" from ", from], to && [" to ", to]];
  if (actor !== null) {
    const verb = isDraw ? " draws " : from && to ? " moves " : from ? " removes " : " adds ";
    return [seatPiece(bundle, actor), verb, what, isDraw && tables[target.table].noun === "hand" ? way[0] : way];
  }
  const isMany = pieces.length > 1;
  const staysWithOwner = giver !== null && target && things[tables[target.table].first + target.row].owner === giver;
  if (isBrief && staysWithOwner) return [what, ` ${agreeing("goes", isMany)} to `, bagOf(bundle, target)];
  const verb = isDraw ? `${agreeing("is", isMany)} drawn` : to ? agreeing("goes", isMany) : `${agreeing("is", isMany)} removed`;
  return [what, ` ${verb}`, way];
}

/** A seat by itself is a counter of theirs. */
function partsOf(bundle, parts, isMany, actor) {
  const [first, ...others] = parts.toSorted((one, other) => (other.type.kind === "Player") - (one.type.kind === "Player"));
  const named = (some) => some.map(({ value, type }, at) => [at > 0 && " ", valueWords(bundle, value, type)]);
  if (first.type.kind !== "Player") return named([first, ...others]);
  const what = others.length ? named(others) : isMany ? "pieces" : "piece";
  return first.value !== actor ? [seatPiece(bundle, first.value), "’s ", what] : [others.length ? "their " : "a ", what];
}

function sitesOf(bundle, sites) {
  const names = sites.map(({ site }) => valueWords(bundle, site.value, site.type));
  return names.length > MOST_SHOWN ? `${names.length} places` : inWords(names);
}

function tellTravel(bundle, { piece: parts, origins, targets, by }) {
  const isMany = origins.length > 1;
  const what = partsOf(bundle, parts, isMany, by);
  const taken = targets.filter(({ from }) => from.length).map((target) => [partsOf(bundle, target.from, false), isMany && [" on ", sitesOf(bundle, [target])]]);
  const opening = by === undefined ? [what, ` ${agreeing("moves", isMany)}`] : [seatPiece(bundle, by), " moves ", what];
  return [opening, " from ", sitesOf(bundle, origins), " to ", sitesOf(bundle, targets), taken.length > 0 && [", taking ", inWords(taken)]];
}

function tellPlacing(bundle, { sites, from, to, by }) {
  const [where, isMany] = [sitesOf(bundle, sites), sites.length > 1];
  const [old, fresh] = [from, to].map((parts) => parts.length > 0 && partsOf(bundle, parts, isMany, by));
  if (by !== undefined) return [seatPiece(bundle, by), " puts ", fresh, " on ", where];
  if (!old) return [fresh, ` ${agreeing("goes", isMany)} on `, where];
  if (!fresh) return [old, " on ", where, ` ${agreeing("is", isMany)} removed`];
  return [old, " on ", where, ` ${agreeing("becomes", isMany)} `, to.length === 1 && to[0].type.kind === "Player" ? [seatPiece(bundle, to[0].value), "’s"] : fresh];
}

/** The changes are alike, and to one table. */
function tellChanges(bundle, { changes, by }) {
  const [{ place, from, to }] = changes;
  const { table, indices } = bundle.things[place];
  const { type, label, noun } = table;
  const cards = "partOf" in table && bundle.tables[table.partOf].type.kind;
  const holder = ({ place, card }) => {
    const thing = bundle.things[place];
    return cards ? copyOf(bundle, thing, card, cards) : indexWords(bundle, thing);
  };
  const isMany = changes.length > 1;
  const holders = (more = () => null) => (changes.length > MOST_SHOWN ? `${changes.length} of them` : inWords(changes.map((change) => [holder(change), more(change)])));
  const isMarker = ["place", "link"].includes(bundle.kinds[type.kind]?.form) && changes.every((change) => change.from === from) && from !== null && to !== null;
  const way = () => [" from ", valueWords(bundle, from, type), " to ", valueWords(bundle, to, type)];
  if (table.isTag) return [holders(), ` ${agreeing("is", isMany)} no longer part of ${table.oneOf}`];
  if (by !== undefined && type.isBool) return [seatPiece(bundle, by), ` puts ${table.oneOf} on `, holders()];
  if (by !== undefined) {
    const what = thingWords(bundle, bundle.things[place], by);
    return [seatPiece(bundle, by), isMarker ? [" moves ", what, way()] : [" chooses ", valueWords(bundle, to, type), " as ", what]];
  }
  if (type.isBool && to !== null) {
    if (!indices.length) return [to ? "now: " : "no longer: ", label];
    return [holders(), ` ${agreeing("is", isMany)} ${to ? "now" : "no longer"} `, table.isAdjective ? label : `marked “${label}”`];
  }
  const link = siteOf(bundle, bundle.things[place]) || cards ? "on" : "of";
  const one = cards ? [`the ${noun} on `, holder(changes[0])] : thingWords(bundle, bundle.things[place]);
  const subject = isMany ? [`the ${noun} ${link} `, holders()] : one;
  if (isCount(type, from, to)) {
    const verb = ` ${agreeing(to > from ? "rises" : "falls", table.isPlural)}`;
    const amount = ` by ${Math.abs(to - from)}`;
    if (changes.every((change) => change.to === to)) return [subject, verb, from !== 0 && amount, " to ", valueWords(bundle, to, type)];
    return [`the ${noun}${verb}${amount} ${link === "on" ? "on" : "for"} `, holders((change) => ` (now ${change.to})`)];
  }
  if (isMarker) return [subject, ` ${agreeing("moves", table.isPlural)}`, way()];
  return [subject, ` ${agreeing("is", table.isPlural)} now `, valueWords(bundle, to, type)];
}

function tellScore(bundle, { seat, from, to }) {
  const amount = Math.abs(to - from);
  return [seatPiece(bundle, seat), ` ${to > from ? "scores" : "loses"} ${amount} point${amount > 1 ? "s" : ""} (now ${to})`];
}

/** Who else was shown a thing can be a secret, so a private look names only the seat whose story it is. */
function tellExposure(bundle, { shown, viewer }) {
  const inPlaces = new Map(shown);
  const whole = shown.filter(([place]) => !("partOf" in bundle.things[place].table));
  if (!whole.length) return [];
  return [...Map.groupBy(whole, ([place]) => bundle.things[place].table)].map(([table, own], at) => {
    const only = own.length === 1 && bundle.things[own[0][0]];
    const what = only ? thingWords(bundle, only) : bagOf(bundle, { table: bundle.tables.indexOf(table), row: null });
    const isLook = table.isShownToSome && viewer >= 0 && only.owner !== viewer;
    const opening = [at > 0 && ". ", isLook ? [seatPiece(bundle, viewer), " sees ", what] : [at ? "Revealed" : "revealed", only ? [table.zone ? " in " : " as ", what] : ` (${table.label})`]];
    if (own.length > MOST_SHOWN) return opening;
    const alike = Map.groupBy(own, ([place, value]) => (table.zone ? place : JSON.stringify(value)));
    const parts = [...alike.values()].map((entries, nth) => {
      const [[place, value]] = entries;
      const copies = table.zone?.places && copiesIn(bundle, bundle.things[place], (part) => inPlaces.get(part.place));
      const contents = copies?.length
        ? inWords(copies.map((copy) => copyToken(bundle, table, copy)))
        : valueWords(bundle, value, table.zone ? { item: table.type } : table.type);
      return [nth > 0 && "; ", contents, !only && [" for ", inWords(entries.map(([place]) => indexWords(bundle, bundle.things[place])))]];
    });
    return [opening, ": ", parts];
  });
}

function indexWords(bundle, { indices }) {
  return indices.map(({ value, type }, at) => [at > 0 && " ", valueWords(bundle, value, type)]);
}

function tellRanking(bundle, { label, isReversed, values: [seats, keys] }) {
  return seats.length > 1 && [label, isReversed && " (lowest is best)", ": ", seats.map((seat, at) => [at > 0 && ", ", seatPiece(bundle, seat), ` ${isReversed ? 0 - keys[at] : keys[at]}`])];
}

function tellTest(bundle, { sentences, hasFigures, values, types }) {
  const parts = sentences[values[0] - 1].map((part) => (typeof part === "string" ? part : valueWords(bundle, values[part], types[part])));
  return [parts, hasFigures && ` (${values.at(-2)} against ${values.at(-1)})`];
}
