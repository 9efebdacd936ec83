// Runs a game's WebAssembly module, and reads its memory where the bundle says that things lie.

const DECLINED = -(2n ** 63n) + 1n;
const FAULTED = -1;
const ROUNDS = 5000n;
const WORK_AT_ONCE = 500000n;
export const MOST_NOTES = 20000;
const LANDMARKS = ["TurnBegun", "Scored", "Ended"];
const ENDINGS = { 1: "won", 2: "tie", 3: "lose" };

/** How a thing stands. It has no value if it is hidden, and in its order a shuffled piece is null. */
export function standing({ value, size, order = null }) {
  return { value, size, order, isHidden: value === undefined, key: JSON.stringify([{ value }, size, order]) };
}

/** The parts of a pick, from the one number that holds them. It can be too large for a float. */
function unpacked(number, digits) {
  const parts = [];
  for (const [offset, radix, hasNone] of digits.toReversed()) {
    const digit = Number(number % BigInt(radix));
    parts.unshift(hasNone && digit === 0 ? null : digit + offset);
    number /= BigInt(radix);
  }
  return parts;
}

export class Engine {
  static async of(bundle) {
    const engine = new Engine(bundle);
    const host = { observe: (...details) => (engine.#listener ? engine.#listener(...details) : engine.#record(...details)) };
    engine.#rules = (await WebAssembly.instantiate(bundle.module, { host })).exports;
    engine.#memory = new DataView(engine.#rules.memory.buffer);
    return engine;
  }

  #rules;
  #memory;
  #events = null;
  /** A trial has no story. */
  #isReal = true;
  #isCutShort = false;
  #latest = [];
  /** Takes the events in place of `#events`, while a step is gone through again. */
  #listener = null;

  constructor(bundle) {
    this.bundle = bundle;
    /** The pause at which play stands, or null once it has stopped. */
    this.pause = null;
    /** The seat that must choose, or null for chance. */
    this.mover = null;
    this.optionCount = 0;
    this.ending = null;
  }

  /** These two give the step as a referee sees it: every event on the way, and how things stand afterwards. */
  start(searchers = [], seed = 0) {
    this.#rules.forget_kept(0n);
    this.#rules.open_play(BigInt(seed));
    for (const seat of searchers) this.#rules.seat_searcher(BigInt(seat), ROUNDS);
    return this.#repeatable(() => this.#rules.watched_start(), () => this.#rules.start());
  }

  step(option) {
    const pick = () => this.#rules.option(BigInt(option));
    return this.#repeatable(
      () => this.#rules.watched_step(pick()),
      () => {
        this.#rules.options();
        this.#rules.step(pick());
      },
    );
  }

  /** A value, or undefined for the option of declining. */
  option(place) {
    const pick = this.#rules.option(BigInt(place));
    return pick === DECLINED ? undefined : this.#value(pick, this.pause.type);
  }

  /** The events that an option would bring, without taking it. */
  preview(option) {
    return this.trial(option).events;
  }

  /** The step that an option would be, without taking it. */
  trial(option) {
    const [{ pause, mover, optionCount, ending }, latest] = [this, this.#latest];
    const saved = this.#state.slice();
    const step = this.#advance(() => this.#rules.step(this.#rules.option(BigInt(option))), false);
    this.#state.set(saved);
    this.#rules.options();
    this.#latest = latest;
    Object.assign(this, { pause, mover, optionCount, ending });
    return step;
  }

  /** Reads one of the bundle's formulas, for a number or a list of numbers. It gives undefined at a fault. */
  probe(number, type, argument = 0) {
    const { faultAt, spareAt } = this.bundle;
    const isList = Array.isArray(argument);
    if (isList) [argument.length, ...argument].forEach((item, at) => this.#memory.setBigInt64(spareAt + 8 * at, BigInt(item), true));
    this.#memory.setBigInt64(faultAt, -1n, true);
    const raw = this.#rules.probe(BigInt(number), BigInt(isList ? spareAt : argument));
    return this.#number(faultAt, 8) < 0 ? this.#value(raw, type) : undefined;
  }

  /** For each of the bundle's things, how it now stands. One that has not changed keeps its object. */
  table() {
    this.#latest = this.bundle.things.map(({ table, row }, place) => {
      const found = standing(table.zone ? this.#bag(table, row) : { value: this.#entry(table, row) });
      return this.#latest[place]?.key === found.key ? this.#latest[place] : found;
    });
    return this.#latest;
  }

  scores() {
    return Array.from({ length: this.bundle.scored }, (_, seat) => {
      this.#memory.setBigInt64(this.bundle.faultAt, -1n, true);
      const score = Number(this.#rules.score(BigInt(seat)));
      return this.#number(this.bundle.faultAt, 8) < 0 ? score : null;
    });
  }

  /** The option that the asked seat's search bot picks. Before its first pick it also practises. */
  search(thinkingMs, practiceMs) {
    let started = performance.now();
    for (;;) {
      const option = Number(this.#rules.think(WORK_AT_ONCE));
      if (option >= 0) return option;
      if (performance.now() - started >= (this.#rules.is_practising() ? practiceMs : thinkingMs)) {
        this.#rules.hurry();
        started = performance.now();
      }
    }
  }

  get #state() {
    return new Uint8Array(this.#memory.buffer, this.bundle.stateAt, this.bundle.stateSize);
  }

  /** Adds `repeat`, which runs the step again and hands over its events one by one, with no note left out. */
  #repeatable(run, runAgain) {
    const before = this.#state.slice();
    const step = this.#advance(run);
    const repeat = (follow) => {
      const [now, kept] = [this.#state.slice(), step.events.filter(({ note }) => !note).values()];
      this.#listener = (number, ...details) => {
        const event = this.bundle.events[Number(number)];
        follow(event.note ? this.#observed(event, ...details) : kept.next().value);
      };
      this.#state.set(before);
      try {
        runAgain();
      } finally {
        this.#listener = null;
        this.#state.set(now);
        if (this.pause) this.#rules.options();
      }
    };
    return { ...step, repeat };
  }

  #advance(run, isReal = true) {
    this.#isReal = isReal;
    const events = (this.#events = []);
    this.pause = this.mover = this.ending = null;
    this.#isCutShort = false;
    let [labels, scores] = [[], null];
    try {
      const block = Number(run());
      this.optionCount = block < 0 ? block : Number(this.#rules.options());
      if (this.optionCount > 0) {
        const seat = Number(this.#rules.mover());
        [this.pause, this.mover] = [this.bundle.pauses[block], seat < 0 ? null : seat];
        labels = this.#labels();
        scores = this.scores();
      } else {
        this.ending = this.#ending(this.optionCount);
      }
    } catch (problem) {
      if (!(problem instanceof WebAssembly.RuntimeError)) throw problem;
      this.ending = { how: "too large" };
    }
    this.#events = null;
    const { pause, mover, ending } = this;
    return { events, after: this.table(), pause, mover, ending, labels, isCutShort: this.#isCutShort, scores: ending ? ending.scores : scores };
  }

  /** Those that are on offer. Declining is the last option. */
  #labels() {
    const { labels, decline } = this.pause;
    const places = labels.length ? [...Array(this.optionCount).keys()] : decline ? [this.optionCount - 1] : [];
    return places.map((place) => this.option(place)).flatMap((value) => (value === undefined ? decline : (labels[value] ?? [])));
  }

  #ending(status) {
    if (status === FAULTED) return { how: "fault", ...this.bundle.faults[this.#number(this.bundle.faultAt, 8)] };
    if (status < 0) return { how: "too large" };
    const how = ENDINGS[this.#entry(this.bundle.ending, 0)];
    return { how, winners: this.#entry(this.bundle.winners, 0), scores: this.scores() };
  }

  /** A step that runs away could fill the memory with notes. The story can do without them. */
  #record(number, ...details) {
    const event = this.bundle.events[Number(number)];
    if (event.note && !this.#isReal) return;
    const room = LANDMARKS.includes(event.note) ? 2 * MOST_NOTES : MOST_NOTES;
    if (event.note && this.#events?.length > room) this.#isCutShort = true;
    else this.#events?.push(this.#observed(event, ...details));
  }

  /** Lists last only as long as the call, so they are read here. */
  #observed(event, audience, ...raw) {
    return {
      ...event,
      audience: this.#value(audience, { item: {} }),
      values: event.types.map((type, at) => this.#value(raw[at], type)),
      now: event.kind === "Exposed" || event.kind === "VeilDrawn" ? this.table() : null,
    };
  }

  #bag(table, row) {
    const { counts, low, kinds, order } = table.zone;
    const size = this.#entry(table.sizes, row);
    const value = [];
    for (let kind = 0; kind < kinds && value.length < size; kind++) {
      const copies = this.#entry(counts, row * kinds + kind);
      for (let copy = 0; copy < copies; copy++) value.push(low + kind);
    }
    const known = (entry) => (entry !== null && entry >= low && entry < low + kinds ? entry : null);
    return { value, size, order: order && this.#entry(order, row).map(known) };
  }

  #entry({ address, width, type }, row) {
    return this.#value(this.#number(address + width * row, width), type);
  }

  #value(raw, type) {
    if (type.parts) return unpacked(BigInt(raw), type.digits);
    const number = Number(raw);
    if (!type.item) return number === type.none ? null : number;
    const length = this.#number(number, 8);
    return Array.from({ length }, (_, at) => this.#value(this.#number(number + 8 + 8 * at, 8), type.item));
  }

  #number(address, width) {
    if (width === 1) return this.#memory.getInt8(address);
    if (width === 2) return this.#memory.getInt16(address, true);
    return width === 4 ? this.#memory.getInt32(address, true) : Number(this.#memory.getBigInt64(address, true));
  }
}
