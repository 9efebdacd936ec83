// Works out which question a seat is being asked, where a secret may have steered play.
// Where the story cannot say, as inside `together`, it follows every path through the rules that fits the picks
// that the seat has noticed, and tells only what those agree on.

import { offered } from "./observations.js";

const followed = new WeakMap();

/** As much as the seat that is asked can know of its question. It `knows` some of the locals that are in doubt. */
export function questionFor(onlooker, engine) {
  const knows = onlooker.story.certainty;
  if (engine.pause.isPlain || knows) return { ...engine.pause.exact, knows };
  const [picks, declining] = offered(engine);
  const pauses = possiblePauses(engine.bundle, onlooker).filter((pause) => couldAsk(pause, onlooker, engine, picks, declining));
  if (pauses.length === 1) return pauses[0].exact;
  const questions = pauses.map(({ exact }) => exact);
  const parts = questions[0].parts.map((_, at) => agreed(questions.map(({ parts }) => parts[at])));
  return { ...agreed(questions), parts, readouts: undefined };
}

function agreed([first, ...others]) {
  const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);
  const shared = Object.entries(first).filter(([key, value]) => others.every((other) => isSame(other[key], value)));
  const sources = first.sources.filter((source) => others.every(({ sources }) => sources.some((other) => isSame(other, source))));
  return { ...Object.fromEntries(shared), sources };
}

function possiblePauses(bundle, onlooker) {
  if (!followed.has(onlooker)) followed.set(onlooker, { count: 0, pauses: pausesAfter(bundle, [0]) });
  const progress = followed.get(onlooker);
  for (const notice of onlooker.notices.slice(progress.count)) {
    if (notice.kind !== "pick" || notice.isLate) continue;
    const starts = progress.pauses.filter((pause) => couldGive(pause, notice)).flatMap((pause) => waysOn(pause, notice));
    progress.pauses = pausesAfter(bundle, starts);
  }
  progress.count = onlooker.notices.length;
  return progress.pauses;
}

/** A pause inside `together` can pass unnoticed, or be told of out of turn. */
function pausesAfter({ flow, pauses }, starts) {
  const reached = new Set(starts);
  for (const block of reached) {
    if (pauses[block]?.signs.isVeiled ?? true) for (const target of flow[block]) reached.add(target);
  }
  return [...reached].flatMap((block) => pauses[block] ?? []);
}

function waysOn({ signs: { leads, target } }, { isSeen, label }) {
  const labelled = leads.filter(([own]) => !isSeen || own === label).map(([, block]) => block);
  return isSeen && label !== undefined ? labelled : [target, ...labelled];
}

function couldGive(pause, { seat, route, isSeen, label, value, type }) {
  const { who, isOpen, leads } = pause.signs;
  if ((seat !== null) !== (pause.kind === "choice") || (who ?? seat) !== seat) return false;
  if (`${pause.route}` !== `${route.map(({ table }) => table)}`) return false;
  if (!isSeen) return !isOpen;
  if (label !== undefined) return leads.some(([own]) => own === label);
  return !pause.labels.length && (isBlank(value) || formOf(pause.type) === formOf(type));
}

function couldAsk(pause, onlooker, { bundle, pause: asked, mover }, picks, declining) {
  const { who, canAlwaysDecline } = pause.signs;
  if (pause.kind !== "choice" || (who ?? mover) !== mover || pause.subject !== asked.subject) return false;
  if (declining === null ? canAlwaysDecline : pause.decline !== asked.decline) return false;
  if (asked.labels.length) return picks.every(({ value }) => pause.labels.includes(asked.labels[value]));
  if (picks.every(({ value }) => isBlank(value))) return true;
  return formOf(pause.type) === formOf(asked.type) && couldHold(bundle, pause, onlooker, picks);
}

/** False if the options must all lie in a bag that is in view, and they do not. */
function couldHold({ tables }, { signs, exact: { sources } }, { seat, picture }, picks) {
  const [source] = sources;
  if (!signs.isFromOneBag || signs.isVeiled || !source || [null, "all"].includes(source.row)) return true;
  const { value: contents } = picture[tables[source.table].first + (source.row === "own" ? seat : source.row)];
  return !contents || picks.every(({ value }) => contents.includes(value));
}

/** Such a value does not show its type, and nor do the parts of a pick, since any may be `none`. */
function isBlank(value) {
  return value === null || (Array.isArray(value) && value.every(isBlank));
}

function formOf({ item, parts, kind, isBool }) {
  return item ? `[${formOf(item)}]` : parts ? parts.length : (kind ?? Boolean(isBool));
}
