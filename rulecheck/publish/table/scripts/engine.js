// Runs a game's WebAssembly module, and reads its memory where the kit says that things lie.

const DECLINED = -(2n ** 63n) + 1n;
const FAULTED = -1;
const TREE_PAGES = 64;
const LONGEST_ROLLOUT = 400n;
const ENDINGS = { 1: "won", 2: "tie", 3: "lose" };

export class Engine {
  static async of(kit) {
    const engine = new Engine(kit);
    const host = {
      reveal: (...details) => engine.#events?.push(engine.#revealed(...details)),
      veil: (drawn) => engine.#events?.push({ kind: "veil", drawn: drawn > 0n, table: engine.table() }),
    };
    engine.#rules = (await WebAssembly.instantiate(kit.module, { host })).exports;
    engine.#tree = BigInt(engine.#rules.memory.grow(TREE_PAGES) * 65536);
    engine.#memory = new DataView(engine.#rules.memory.buffer);
    return engine;
  }

  #rules;
  #memory;
  #tree;
  #events = null;
  #latest = [];

  constructor(kit) {
    this.kit = kit;
    /** The pause at which play stands, or null once it has stopped. */
    this.pause = null;
    /** The seat that must choose, or null for chance. */
    this.mover = null;
    this.optionCount = 0;
    this.ending = null;
  }

  /** These two give the reveals and veils on the way to the next pause. */
  start() {
    this.#rules.forget_kept(0n);
    return this.#advance(() => this.#rules.start());
  }

  step(option) {
    return this.#advance(() => this.#rules.step(this.#rules.option(BigInt(option))));
  }

  /** A value, or undefined for the option of declining. */
  option(place) {
    const pick = this.#rules.option(BigInt(place));
    return pick === DECLINED ? undefined : this.#value(pick, this.pause.type);
  }

  /** The bags that the pause takes from or draws to. A row of null stands for all of a zone's bags. */
  bags() {
    return this.pause.bags.map(({ table, heading }) => ({
      table,
      row: heading === null ? null : Number(this.#rules.goal_features(BigInt(heading))),
    }));
  }

  /** For each of the kit's things, how it now stands. One that has not changed keeps its object. */
  table() {
    this.#latest = this.kit.things.map(({ table, row }, place) => {
      const found = table.zone ? this.#bag(table, row) : { value: this.#entry(table, row) };
      found.key = `${found.value} ${found.order}`;
      return this.#latest[place]?.key === found.key ? this.#latest[place] : found;
    });
    return this.#latest;
  }

  scores() {
    return Array.from({ length: this.kit.scored }, (_, seat) => {
      this.#memory.setBigInt64(this.kit.faultAt, -1n, true);
      const score = Number(this.#rules.score(BigInt(seat)));
      return this.#number(this.kit.faultAt, 8) < 0 ? score : null;
    });
  }

  /** The option that the module's tree search likes best. It reads the whole state, hidden or not. */
  search(seed, rounds) {
    const end = this.#tree + BigInt(TREE_PAGES * 65536);
    this.#rules.search(BigInt(seed), BigInt(rounds), LONGEST_ROLLOUT, this.#tree, end);
    this.#rules.options();
    const children = this.#number(Number(this.#tree) + 8, 4);
    let best = 0;
    for (let place = 1; children && place < this.optionCount; place++) {
      if (this.#number(children + 16 * place, 4) > this.#number(children + 16 * best, 4)) best = place;
    }
    return best;
  }

  #advance(run) {
    const events = (this.#events = []);
    this.pause = this.mover = this.ending = null;
    try {
      const block = Number(run());
      this.optionCount = block < 0 ? block : Number(this.#rules.options());
      if (this.optionCount > 0) {
        const seat = Number(this.#rules.mover());
        [this.pause, this.mover] = [this.kit.pauses[block], seat < 0 ? null : seat];
      } else {
        this.ending = this.#ending(this.optionCount);
      }
    } catch (problem) {
      if (!(problem instanceof WebAssembly.RuntimeError)) throw problem;
      this.ending = { how: "too large" };
    }
    this.#events = null;
    return events;
  }

  #ending(status) {
    if (status === FAULTED) return { how: "fault", ...this.kit.faults[this.#number(this.kit.faultAt, 8)] };
    if (status < 0) return { how: "too large" };
    const how = ENDINGS[this.#entry(this.kit.ending, 0)];
    return { how, winners: this.#entry(this.kit.winners, 0), scores: this.scores() };
  }

  #revealed(number, row, value, audience) {
    const reveal = this.kit.reveals[Number(number)];
    const event = { kind: "reveal", reveal, row: row < 0n ? null : Number(row), table: this.table() };
    event.audience = this.#value(audience, this.kit.winners.type);
    if (reveal.local) {
      const entries = Array.from({ length: reveal.local.rows }, (_, at) => this.#entry(reveal.local, at));
      event.values = event.row === null ? entries : [entries[event.row]];
    } else if (reveal.table === null) {
      event.values = [this.#value(value, reveal.type)];
    }
    return event;
  }

  #bag(table, row) {
    const { counts, low, kinds, order } = table.zone;
    const size = this.#entry(table.sizes, row);
    const value = [];
    for (let kind = 0; kind < kinds && value.length < size; kind++) {
      const copies = this.#entry(counts, row * kinds + kind);
      for (let copy = 0; copy < copies; copy++) value.push(low + kind);
    }
    return { value, size, order: order && this.#entry(order, row) };
  }

  #entry({ address, width, type }, row) {
    return this.#value(this.#number(address + width * row, width), type);
  }

  #value(raw, type) {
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
