// Arranges a story's entries in turns and paragraphs, and says once what the rules did bit by bit.

import { siteOf } from "./marks.js";
import { isSame, netChanges } from "./net_changes.js";

const MOST_BETWEEN = 8;

/** Each has its `seat`, if it is somebody's turn, and its entries. Where the rules mark no turns, a new chooser begins one. */
export function turnsOf(bundle, entries) {
  const hasTurns = bundle.events.some(({ note }) => note === "TurnBegun");
  const turns = [{ entries: [], isSetUp: hasTurns }];
  let chooser;
  for (const entry of entries) {
    const last = turns.at(-1);
    if (entry.isNamingLast) last.seat = entry.seat;
    else if (entry.kind === "turn") turns.push({ seat: entry.seat, number: turns.length, entries: [] });
    else if (hasTurns || entry.kind !== "pick" || [chooser, null].includes(entry.seat)) last.entries.push(entry);
    else turns.push({ entries: [entry], seat: (chooser = entry.seat) });
  }
  return turns.filter(({ entries }) => entries.length);
}

/** The card of an effect. Its copies act as one. */
export function cardOf(bundle, { values: [value], types: [type] }) {
  const { cards } = bundle.kinds[type.kind];
  return cards ? [value % bundle.kinds[cards].values.length, { kind: cards }] : [value, type];
}

/** A paragraph has one cause. A turn's points are told together at its end. */
export function paragraphsOf(bundle, entries) {
  const runs = [];
  const keyOf = (cause) => JSON.stringify([cause?.title, cause?.form === "card" ? cardOf(bundle, cause) : cause?.values]);
  for (const entry of entries.filter(({ kind }) => kind !== "score")) {
    const [last, isPick] = [runs.at(-1), entry.kind === "pick" && entry.seat !== null];
    // The order of effects is no effect's doing.
    const cause = isPick && bundle.kinds[entry.type?.kind]?.form === "effect" ? null : entry.cause;
    const before = last?.entries.at(-1);
    const opening = last?.entries[0];
    const isRepeat = opening?.kind === "pick" && opening.seat === entry.seat && opening.subject === entry.subject && !opening.label && !entry.label;
    const isFresh = isPick && !cause && !isRepeat && !(before?.kind === "pick" && before.seat === entry.seat);
    if (last && !isFresh && keyOf(last.cause) === keyOf(cause)) last.entries.push(entry);
    else runs.push({ cause, entries: [entry] });
  }
  const deeds = withPicksFolded(bundle, runs.flatMap((run) => condensed(bundle, run.entries).map((entry) => ({ ...entry, run }))));
  const paragraphs = [...Map.groupBy(deeds, ({ run }) => run)].map(([{ cause }, entries]) => ({ cause, entries: joined(bundle, entries) }));
  const scores = [...Map.groupBy(entries.filter(({ kind }) => kind === "score"), ({ seat }) => seat).values()]
    .map((own) => ({ ...own.at(-1), from: own[0].from }))
    .filter((score) => score.from !== score.to && !entries.some((entry) => repeats(bundle, entry, score)));
  return scores.length ? [...paragraphs, { entries: scores }] : paragraphs;
}

/** Whether the score is only a counter that has been told of already. */
function repeats(bundle, { kind, place, from, to }, score) {
  const thing = kind === "change" && bundle.things[place];
  return thing && thing.owner === score.seat && !thing.table.type.kind && to === score.to && from === score.from;
}

function condensed(bundle, entries) {
  const found = [];
  for (const entry of entries) {
    const last = found.at(-1);
    if (entry.kind === "change") {
      if (last?.kind !== "changes" || last.stretch !== entry.stretch) found.push({ kind: "changes", stretch: entry.stretch, changes: new Map(), inOrder: [] });
      const { changes, inOrder } = found.at(-1);
      inOrder.push(entry);
      const key = `${entry.place} ${entry.card}`;
      changes.set(key, { ...entry, from: changes.has(key) ? changes.get(key).from : entry.from });
    } else if (entry.kind === "move") {
      addMove(bundle, found, entry);
    } else if (entry.kind === "exposure" && last?.kind === "exposure") {
      found.splice(-1, 1, { ...last, shown: [...new Map([...last.shown, ...entry.shown])] });
    } else if (entry.kind === "pick" && entry.seat === null && last?.kind === "rolls" && last.rolls[0].die === entry.die && (entry.die || last.rolls[0].subject === entry.subject)) {
      last.rolls.push(entry);
    } else if (entry.kind === "pick" && entry.seat === null) {
      found.push({ kind: "rolls", stretch: entry.stretch, rolls: [entry] });
    } else if (!(entry.kind === "Tested" && last?.kind === "Tested" && isSame([last.sentences, last.values], [entry.sentences, entry.values]))) {
      found.push(entry);
    }
  }
  return gathered(found.flatMap((entry) => (entry.kind === "changes" ? netChanges(bundle, entry) : entry)));
}

/** Moves from three or more bags of a zone to one place, as when a trick is taken, are told as one. */
function gathered(entries) {
  const keyOf = ({ kind, origin, target, isDraw }) => kind === "move" && origin && !isDraw && JSON.stringify([origin.table, target]);
  const runs = [];
  for (const entry of entries) {
    if (keyOf(entry) && runs.length && keyOf(runs.at(-1)[0]) === keyOf(entry)) runs.at(-1).push(entry);
    else runs.push([entry]);
  }
  return runs.flatMap((run) => (run.length < 3 ? run : { ...run[0], origin: { ...run[0].origin, row: null }, pieces: run.flatMap(({ pieces }) => pieces) }));
}

function addMove(bundle, found, move) {
  const last = found.at(-1);
  const isAlike = (...keys) => keys.every((key) => isSame(last[key], move[key]));
  if (last?.kind !== "move") return found.push(move);
  if (isAlike("origin", "target", "isDraw")) return found.splice(-1, 1, { ...move, pieces: [...last.pieces, ...move.pieces] });
  const goesOn = !move.isDraw && isSame(last.target ?? null, move.origin ?? null) && isAlike("pieces") && !move.pieces.includes(null);
  const isBack = isSame(last.origin, move.target) || (!last.origin && !move.target);
  return goesOn && !isBack && !last.isDraw ? found.splice(-1, 1, { ...move, origin: last.origin }) : found.push(move);
}

/** A pick is not told by itself if what comes of it says the same. */
function withPicksFolded(bundle, entries) {
  const found = [...entries];
  for (const [at, pick] of found.entries()) {
    const rolled = pick?.kind === "rolls" && pick.rolls.at(-1);
    const next = found[at + 1];
    if (rolled && next?.kind === "changes" && next.changes.length === 1 && isKept(bundle, rolled, next.changes[0])) found[at + 1] = null;
    if (pick?.kind !== "pick" || pick.label !== undefined) continue;
    const ahead = found.slice(at + 1, at + 1 + MOST_BETWEEN).filter(Boolean);
    const isOwnDoing = ({ kind, run, stretch }) => kind !== "pick" && stretch === pick.stretch && (run === pick.run || (run.cause?.form ?? "rule") === "rule");
    const end = ahead.findIndex((entry) => !isOwnDoing(entry));
    const result = ahead.slice(0, end < 0 ? undefined : end).find((entry) => comesOf(bundle, pick, entry));
    if (!result) continue;
    found.splice(found.indexOf(result), 1, null);
    found[at] = { ...result, by: pick.seat, run: pick.run };
  }
  return found.filter(Boolean);
}

/** Joins a seat's picks or like moves in a row, and a draw with a word that is revealed straight after it. */
function joined(bundle, entries) {
  const found = [];
  for (const entry of entries) {
    const last = found.at(-1);
    const isAlike = (...keys) => keys.every((key) => isSame(last?.[key], entry[key]));
    const isGloss = entry.kind === "announcement" && bundle.kinds[entry.type.kind]?.form === "word";
    const isOpenPick = (each) => each?.kind === "pick" && each.isSeen;
    if (isOpenPick(entry) && isOpenPick(last) && last.seat === entry.seat) found.splice(-1, 1, { ...last, more: [...(last.more ?? []), entry] });
    else if (entry.by !== undefined && entry.kind === "move" && isAlike("kind", "by", "origin", "target")) found.splice(-1, 1, { ...last, pieces: [...last.pieces, ...entry.pieces] });
    else if (isLaidDown(last, entry)) found.splice(-1, 1, entry);
    else if (isGloss && last?.isDraw && !last.gloss && last.stretch === entry.stretch) found.splice(-1, 1, { ...last, gloss: entry });
    else found.push(entry);
  }
  return found;
}

/** A piece that leaves its bag only to go on the board has not been removed from the game. */
function isLaidDown(move, placing) {
  if (move?.kind !== "move" || move.target || move.pieces.length !== 1 || placing.kind !== "placing") return false;
  return placing.sites.length === 1 && placing.to.some(({ value, type }) => value === move.pieces[0] && type.kind === move.type.kind);
}

function isKept(bundle, { value, type, isSeen }, { place, to }) {
  const { table, indices } = bundle.things[place];
  return isSeen && !indices.length && to === value && table.type.kind === type.kind && table.type.isDie === type.isDie;
}

function comesOf(bundle, { isSeen, value, type, seat }, entry) {
  const isAt = ({ site }, at = value, { kind } = type) => site.value === at && site.type.kind === kind;
  if (entry.kind === "move" && !isSeen) {
    const table = bundle.tables[entry.origin?.table];
    return !entry.isDraw && table?.audiences && entry.origin.row !== null && bundle.things[table.first + entry.origin.row].owner === seat;
  }
  if (!isSeen) return false;
  if (entry.kind === "move") {
    return !entry.isDraw && (type.item ?? type).kind === entry.type.kind && !type.parts && isSame([value].flat().toSorted(), entry.pieces.toSorted());
  }
  if (entry.kind === "changes") {
    const [{ place, from, to }, another] = entry.changes;
    const { table, indices } = bundle.things[place];
    const site = indices.length === 1 && siteOf(bundle, bundle.things[place]);
    if (site && table.type.isBool) return !another && to === 1 && !table.isAdjective && isAt({ site });
    const isStep = bundle.kinds[type.kind]?.form === "direction" && bundle.kinds[table.type.kind]?.form === "place" && ![from, to].includes(null);
    return !another && !("partOf" in table) && (isStep || (to === value && type.kind && table.type.kind === type.kind));
  }
  // Such as a column, which says less than the place where the piece lands.
  const isOwn = (parts) => Number.isInteger(value) && !type.kind && !type.isBool && parts.some((part) => part.type.kind === "Player" && part.value === seat);
  if (entry.kind === "placing") return !entry.from.length && entry.sites.length === 1 && (isAt(entry.sites[0]) || isOwn(entry.to));
  if (entry.kind !== "travel" || entry.targets.length > 1) return false;
  const ends = [entry.origins[0], entry.targets[0]];
  return type.parts ? ends.every((end) => type.parts.some((part, at) => isAt(end, value[at], part))) : isAt(ends[1]);
}
