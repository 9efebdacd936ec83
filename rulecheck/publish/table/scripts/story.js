// Keeps one seat's account of a play: what happened, in order, as entries that sentences.js puts into words.

import { GuardedStretch, OpenStretch } from "./certainty.js";
import { Ledger } from "./ledger.js";

const MOST_WRITES = 400;

/** Of a table that is written over and over in one stretch, only the outcome is told. */
function withoutScratchWork(items) {
  const writes = Map.groupBy(items, ({ note }) => note?.table);
  return items.map((item) => (item.note?.note === "Wrote" && writes.get(item.note.table).length > MOST_WRITES ? { gap: item.note.table } : item));
}

export class Story {
  #bundle;
  #seat;
  #settled = [];
  #stretch;
  #count = 0;
  /** How things stood as the stretch began. */
  #start = { picture: null, cause: null, scores: null, turn: undefined, notices: 0 };
  #now;
  /** What each pick was for, where the seat knows. */
  #subjects = new WeakMap();
  #latest = null;

  /** With no seat it is a referee's. */
  constructor(bundle, seat) {
    [this.#bundle, this.#seat] = [bundle, seat];
    this.#stretch = bundle.outline && seat !== undefined ? GuardedStretch.first(bundle, seat) : new OpenStretch();
  }

  /** The last stretch may say more once the next pick has shown where play stood. */
  get entries() {
    this.#latest ??= this.#now ? [...this.#settled, ...this.#account(this.#told()).entries] : [];
    return this.#latest;
  }

  /** The latest that the seat may know. Inside `together` they stay as they were. */
  get scores() {
    return this.#now?.scores ?? this.#start.scores ?? [];
  }

  /** If the seat can tell at which pause play stands, a test of whether it knows the local in a slot. */
  get certainty() {
    const { pauses, unknown } = this.#told();
    if (!unknown || pauses.length !== 1) return null;
    return (slot) => ![...unknown].includes(this.#bundle.outline.atSlot[slot]);
  }

  /** `heard` has the notice that each event gave. The rest is the seat's view after the step. */
  follow(step, heard, { picture, notices }) {
    const [pick] = heard.values();
    if (this.#now?.sight.question) this.#subjects.set(pick, this.#now.sight.question.subject);
    if (this.#now && !this.#now.sight.isWaiting) this.#settle(pick);
    const { pause, mover, labels, ending, scores } = step;
    const isFault = ending !== null && !ending.winners;
    const follow = (event) => this.#stretch.follow(event, heard.get(event));
    // A secret may be what made the step long, so a seat must not be told less for that. At a fault it gets no notes anyway.
    if (step.isCutShort && this.#stretch instanceof GuardedStretch && !isFault) {
      step.repeat(follow);
    } else {
      if (step.isCutShort) this.#stretch.giveUp();
      step.events.forEach(follow);
    }
    const isWaiting = this.#seat !== undefined && Boolean(pause && this.#bundle.outline?.blocks[pause.number].pause.isVeiled);
    if (isWaiting) this.#stretch.passVeiled(pause.number);
    const sight = {
      isWaiting,
      isFault,
      isOver: ending !== null,
      isChance: mover === null,
      question: mover !== null && mover === this.#seat && { subject: pause.subject, labels },
      pause: pause?.number,
    };
    const isScored = !sight.isWaiting && (this.#bundle.hasOpenScores || this.#seat === undefined);
    this.#now = { sight, mover, picture, notices, noticeCount: notices.length, scores: (isScored && scores) || null };
    this.#latest = null;
  }

  #told(pick) {
    const { sight, notices, noticeCount } = this.#now;
    return this.#stretch.told({ ...sight, pick }, notices.slice(this.#start.notices, noticeCount));
  }

  #settle(pick) {
    const told = this.#told(pick);
    const { entries, cause, scores, turn } = this.#account(told);
    for (const entry of entries) this.#settled.push(entry);
    const subjects = new Set(told.pauses.map((number) => this.#bundle.pauses[number].subject));
    if (subjects.size === 1) this.#subjects.set(pick, [...subjects][0]);
    const { picture, noticeCount } = this.#now;
    this.#start = { picture, cause: told.isWhole ? cause : null, scores, turn, notices: noticeCount };
    this.#stretch = this.#stretch.next(told, pick);
    this.#count++;
  }

  #account({ items, pauses }) {
    const [start, now] = [this.#start, this.#now];
    const ledger = new Ledger(this.#bundle, start.picture, now.picture);
    let { cause, scores, turn } = start;
    let entries = [];
    const score = (latest) => {
      const changed = (scores ?? []).flatMap((from, seat) => ([latest[seat], null].includes(from) || latest[seat] === null ? [] : [seat]));
      entries.push(...changed.map((seat) => ({ kind: "score", seat, from: scores[seat], to: latest[seat] })));
      scores = latest;
    };
    for (const { note, notice, gap, isAstray } of withoutScratchWork(items)) {
      const add = (found) => entries.push(...found.map((entry) => ({ ...entry, cause: isAstray ? null : cause })));
      if (notice) add(ledger.noticed(notice, this.#subjects.get(notice) ?? notice.subject, this.#seat));
      else if (!note) entries.push(...ledger.gap(gap));
      else if (note.note === "Cause") cause = note.form ? note : null;
      else if (note.note === "Scored") now.scores && score(note.values[0]);
      else if (note.note === "TurnBegun") entries.push({ kind: "turn", seat: (turn = note.values[0]) });
      else add(ledger.noted(note));
    }
    entries = ledger.completed(entries);
    if (now.scores) score(now.scores);
    // If the start of a turn could not be followed, whose it is shows when they are asked.
    const isOnTurn = this.#seat !== undefined && pauses.length > 0 && pauses.every((number) => this.#bundle.outline?.blocks[number]?.pause?.isOnTurn);
    if (isOnTurn && turn !== now.mover) entries.push({ kind: "turn", seat: now.mover, isNamingLast: turn === null });
    const marks = { stretch: this.#count, isOpen: now.sight.isWaiting };
    return { entries: entries.map((entry) => Object.assign(entry, marks)), cause, scores, turn: isOnTurn ? now.mover : turn };
  }
}
