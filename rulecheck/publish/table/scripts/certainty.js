// Works out which of the module's notes a seat could have worked out for itself.
//
// It is a hybrid information-flow monitor. It follows the real play through the outline while every test reads only
// what the seat knows. At any other test it looks away until the ways meet, and takes as unknown all that either way
// might write. So it does the same in any two plays that the seat cannot tell apart.
//
// A stretch is the play from one pause to the next, leaving out those inside `together`. It gives items in order:
// a `note`, a `notice`, or a `gap`, which is a table that may have changed there in a way that cannot be told.

import { MOST_NOTES } from "./engine.js";
import { Outline } from "./outline.js";

const NO_CAUSE = { note: { note: "Cause", values: [] } };
const outlines = new WeakMap();

/** For a game in which all lies face up, and for a referee. */
export class OpenStretch {
  #items = [];
  #isWhole = true;

  giveUp() {
    this.#isWhole = false;
  }

  follow(event, notice) {
    if (notice) this.#items.push({ notice });
    if (!event.note || event.note === "Reached") return;
    const isDetail = ["Wrote", "Shifted", "Cause"].includes(event.note);
    this.#items.push(event.audience.length && (this.#isWhole || !isDetail) ? { note: event } : event.note === "Cause" ? NO_CAUSE : { gap: event.table });
  }

  told({ isFault, pause }) {
    // A move is noted before it is made, and may be the one that cannot be.
    const last = isFault ? this.#items.findLastIndex(({ note }) => note?.note !== "Cause") : -1;
    const items = this.#items.filter(({ note }, at) => at !== last || note?.note !== "Shifted");
    return { items, isWhole: this.#isWhole, pauses: [pause] };
  }

  next() {
    return new OpenStretch();
  }
}

export class GuardedStretch {
  static first(bundle, seat) {
    if (!outlines.has(bundle)) outlines.set(bundle, new Outline(bundle.outline));
    return new GuardedStretch(bundle, seat, outlines.get(bundle).marked, []);
  }

  #bundle;
  #seat;
  #outline;
  #unknown;
  /** The formulas that have been shown since anything that they read was written. */
  #shown;
  #exposedRows = new Map();
  #items = [];
  /** The forks that the seat cannot follow, and at which play may have gone to a pause or an ending. */
  #forks = [];
  /** The kinds of notice of which the seat cannot say where each was given. */
  #blurred = new Set();
  #kinds = new Map();
  #veiledNotices = [];
  #veils = 0;
  #firstVeiled;
  #block = null;
  #stepsDone = 0;
  #detour = null;
  #wasNoticed = false;
  /** A fork that stands for not following play at all. */
  #outset;
  #hasGivenUp = false;

  constructor(bundle, seat, unknown, shown) {
    [this.#bundle, this.#seat, this.#outline] = [bundle, seat, outlines.get(bundle)];
    [this.#unknown, this.#shown] = [new Set(unknown), new Set(shown)];
    this.#outset = { at: 0, starts: [0], unknown };
  }

  /** For a step that runs away and ends in a fault. */
  giveUp() {
    [this.#forks, this.#block, this.#detour] = [[this.#outset], null, null];
    this.#hasGivenUp = true;
  }

  follow(event, notice) {
    if (this.#hasGivenUp) return;
    if (event.note === "Reached") return this.#reach(event.values[0]);
    const step = this.#nextEvent();
    if (notice) this.#kinds.set(notice, step.kind);
    this.#veils += (event.kind === "VeilDrawn") - (event.kind === "VeilLifted");
    if (this.#detour) return;
    const isKnown = this.#knows(step.reads);
    if (event.note) return this.#note(event, step, isKnown);
    if (event.kind === "VeilDrawn") this.#firstVeiled ??= this.#items.length;
    if (step.kind !== undefined && !isKnown) this.#blur(step.kind);
    if (this.#veils) this.#veiledNotices.push(...(notice ? [notice] : []));
    else if (!this.#blurred.has(step.kind) && notice) this.#notice(notice, event, step);
    this.#release();
  }

  /** `sight` is what the seat can tell of where play has stopped, and `notices` are in the order that it got them. */
  told(sight, notices) {
    const fits = (number) => looksLike(this.#bundle, number, sight);
    if (!sight.isWaiting && !sight.isFault) this.#leave();
    const fork = this.#forks.find(({ stops, isVeiled }) => !stops || (sight.isWaiting ? isVeiled : stops.some(fits)));
    const end = sight.isFault ? 0 : Math.min(fork?.at ?? Infinity, sight.isWaiting ? (this.#firstVeiled ?? Infinity) : Infinity);
    // Only what the seat is sure of counts towards the limit, so passing it tells no secret.
    const isTooLong = Math.min(end, this.#items.length) > MOST_NOTES;
    const lost = isTooLong ? this.#outset : fork;
    const sure = this.#items.slice(0, isTooLong ? lost.at : end);
    const placed = new Set(sure.flatMap(({ notice, veiled }) => veiled ?? notice ?? []));
    const blurred = new Set(sure.flatMap(({ blurred }) => blurred ?? []));
    const others = notices.filter((notice) => !placed.has(notice));
    const inOrder = (wanted, among = others) => among.filter(wanted).map((notice) => ({ notice, isAstray: among === others }));
    const items = sure.flatMap((item) =>
      item.veiled ? inOrder((notice) => item.veiled.includes(notice), notices)
      : "blurred" in item ? inOrder((notice) => this.#kinds.get(notice) === item.blurred)
      : item,
    );
    items.push(...inOrder((notice) => !blurred.has(this.#kinds.get(notice))));
    if (sight.isWaiting || sight.isFault) return { items, isWhole: false, pauses: [] };
    if (!lost) return { items, isWhole: true, pauses: [sight.pause], unknown: this.#unknown, shown: this.#shown };
    const { stops, writes, resets } = this.#outline.onward(lost.starts, fits);
    return { items, isWhole: false, pauses: stops, unknown: [...lost.unknown, ...writes].filter((table) => !resets.has(table)), shown: [] };
  }

  /** The stretch that follows, given what was `told` of this one. Everybody has had a look at the table. */
  next({ pauses, unknown, shown }, pick) {
    const next = new GuardedStretch(this.#bundle, this.#seat, unknown, shown);
    for (const table of this.#outline.faceUp) next.#unknown.delete(table);
    next.#resume(pauses, pick);
    return next;
  }

  #resume(pauses, pick) {
    const blocks = pauses.map((number) => this.#outline.blocks[number]);
    const [{ pause }] = blocks;
    for (const table of pause.who) if (blocks.every((block) => block.pause.who.includes(table))) this.#unknown.delete(table);
    if (!blocks.some(({ pause }) => pause.isInSubroutine)) for (const table of this.#outline.frames) this.#unknown.delete(table);
    for (const { pause } of blocks) this.#write(pause.store, blocks.length === 1 && pick.isSeen && pause.isWhole);
    this.#add({ notice: pick });
    this.#outset = { at: 1, starts: blocks.flatMap(({ next }) => next), unknown: [...this.#unknown] };
    if (blocks.length > 1) {
      this.#forks.push(this.#outset);
      this.#detour = {};
    } else if (pause.mayDeclineUnseen && !pick.isSeen) {
      this.#fork(pauses[0]);
    }
  }

  /** Play has come to a pause inside `together`, whose pick the seat will not know. */
  passVeiled(number) {
    if (this.#hasGivenUp) return;
    this.#reach(number);
    if (!this.#detour) this.#write(this.#outline.blocks[number].pause.store, false);
  }

  #reach(number) {
    this.#leave();
    [this.#block, this.#stepsDone] = [number, 0];
    if (this.#detour?.join !== number) return;
    this.#detour = null;
    this.#release();
  }

  /** Does the rest of the block. */
  #leave() {
    if (this.#block === null) return;
    this.#nextEvent();
    const { test, next } = this.#outline.blocks[this.#block];
    if (!this.#detour && next.length > 1 && !(test && this.#knows(test))) this.#fork(this.#block);
    this.#block = null;
  }

  #nextEvent() {
    const { steps } = this.#outline.blocks[this.#block];
    while (this.#stepsDone < steps.length) {
      const step = steps[this.#stepsDone++];
      if (!step.flows) return step;
      if (this.#detour) continue;
      for (const [table, isKnown] of step.flows.map(([table, reads]) => [table, this.#knows(reads)])) this.#write(table, isKnown);
    }
    return null;
  }

  #fork(number) {
    const { stops, isVeiled, writes, kinds } = (this.#detour = this.#outline.detour(number));
    // Only the first pass through a fork can be the one at which the seat loses track.
    if ((stops.length || isVeiled) && !this.#forks.some((fork) => fork.number === number)) {
      this.#forks.push({ number, at: this.#items.length, starts: this.#outline.blocks[number].next, unknown: [...this.#unknown], stops, isVeiled });
    }
    for (const kind of kinds) this.#blur(kind);
    for (const table of writes) {
      this.#write(table, false);
      if (table < this.#bundle.tables.length) this.#add({ gap: table });
    }
  }

  #add(...items) {
    if (this.#items.length <= MOST_NOTES) this.#items.push(...items);
  }

  #knows(data) {
    const { formulas } = this.#outline;
    return data.every((datum) => (formulas[datum] ? this.#shown.has(datum) || this.#knows(formulas[datum]) : !this.#unknown.has(datum)));
  }

  /** What lies face down is not spoken of, even if it could be worked out. */
  #write(table, isKnown) {
    if (isKnown && !this.#outline.marked.has(table)) this.#unknown.delete(table);
    else this.#unknown.add(table);
    this.#exposedRows.delete(table);
    for (const formula of this.#shown) if (this.#outline.formulas[formula].includes(table)) this.#shown.delete(formula);
  }

  #note(event, step, isKnown) {
    const tables = [event.table, ...(event.ends ?? [])].filter(Number.isInteger);
    const isMarked = tables.some((table) => this.#bundle.tables[table].audiences);
    if (isKnown && event.audience.length && !isMarked && !this.#veils) this.#add({ note: event });
    else if (this.#isCountable(event, step)) this.#add({ note: { ...event, values: event.values.with(0, event.values[0].map(() => null)) } });
    else if (tables.length && !this.#wasNoticed) this.#add(...tables.map((gap) => ({ gap })));
    else if (event.note === "Cause" && !this.#veils) this.#add(NO_CAUSE);
    else if (event.note === "TurnBegun" && !this.#veils) this.#add({ note: { ...event, values: [null] } });
    this.#wasNoticed = false;
  }

  /** Whether it is a move of a known number of pieces, between bags that the seat is sure not to see. */
  #isCountable({ ends, values, audience }, { readsToCount }) {
    const isUnseen = (number, end) => {
      const { audiences, isSharedWithTeam } = this.#bundle.tables[number] ?? {};
      const viewers = audiences?.[values[1 + end]];
      return number === null || (viewers && !isSharedWithTeam && !viewers.includes(this.#seat));
    };
    return readsToCount && this.#knows(readsToCount) && audience.length > 0 && ends.every(isUnseen) && this.#seat >= 0;
  }

  #notice(notice, event, { shows, exposes }) {
    if (this.#items[0]?.notice === notice) return;
    this.#add({ notice });
    this.#wasNoticed = notice.kind === "move";
    if (shows in this.#outline.formulas) this.#shown.add(shows);
    else this.#unknown.delete(shows);
    if (exposes === undefined) return;
    const rows = this.#exposedRows.get(exposes) ?? new Set();
    for (const [place] of notice.shown) rows.add(place);
    this.#exposedRows.set(exposes, rows);
    if (rows.size === this.#bundle.tables[event.table].rows) this.#unknown.delete(exposes);
  }

  #blur(kind) {
    if (!this.#blurred.has(kind)) this.#add({ blurred: kind });
    this.#blurred.add(kind);
  }

  #release() {
    if (this.#veils || !this.#veiledNotices.length) return;
    this.#add({ veiled: this.#veiledNotices.splice(0).filter((notice) => !this.#blurred.has(this.#kinds.get(notice))) });
  }
}

/** Whether a stop could be the one at which play stands, for all that the seat can see of it and of its pick. */
function looksLike(bundle, number, { isOver, isChance, question, pick }) {
  const pause = bundle.pauses[number];
  if (!pause || isOver) return !pause && isOver;
  if (isChance !== (pause.kind !== "choice")) return false;
  const hasLabel = (label) => pause.decline === label || pause.labels.includes(label);
  if (question && (question.subject !== pause.subject || !question.labels.every(hasLabel))) return false;
  if (!pick) return true;
  if (`${pick.route.map(({ table }) => table)}` !== `${pause.route}`) return false;
  const { isOpen, isPrivate } = bundle.outline.blocks[number].pause;
  if (!pick.isSeen) return !isOpen;
  if (pick.label !== undefined) return hasLabel(pick.label);
  if (isPrivate && !question) return false;
  // `none` and an empty collection look the same whatever their type.
  const sort = ({ item, kind, parts }) => (item ? `${sort(item)}[]` : parts ? "parts" : `${kind}`);
  return !pause.labels.length && (pick.value === null || !`${pick.value}` || sort(pick.type) === sort(pause.type));
}
