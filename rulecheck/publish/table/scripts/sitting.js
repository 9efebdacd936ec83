// One play in progress: who sits where, what has been picked, and the link that brings it back.

import { nameOf } from "./pieces.js";
import { BYSTANDER, Onlooker, watchedStep } from "./sights.js";

export const [PERSON, RANDOM, SEARCH] = ["h", "r", "s"];
const THINKING_MS = 250;
const MOST_ROUNDS = 20000;

function mixed(code, number) {
  code = Math.imul(code ^ number, 0x9e3779b1);
  code = Math.imul(code ^ (code >>> 15), 0x85ebca6b);
  return (code ^ (code >>> 13)) >>> 0;
}

export class Sitting {
  /** `seats` has a letter for each seat. With `byHand`, people say what chance picks. */
  constructor(engine, { seats, seed, byHand }) {
    Object.assign(this, { engine, seats, seed, byHand });
    this.replay([]);
  }

  get people() {
    return [...this.seats].flatMap((kind, seat) => (kind === PERSON ? [seat] : []));
  }

  get waitsForPerson() {
    const { pause, mover } = this.engine;
    return pause !== null && (mover === null ? this.byHand : this.seats[mover] === PERSON);
  }

  /** Gives whether every pick could be made. */
  replay(picks) {
    this.onlookers = new Map([BYSTANDER, ...this.people].map((seat) => [seat, new Onlooker(this.engine.kit, seat)]));
    this.picks = [];
    /** The steps at which a person picked. */
    this.turns = [];
    /** Sums up the picks by name, so that a link made under other rules is noticed. */
    this.seal = 0;
    /** How the table looked to each person when they last picked. */
    this.lastSeen = new Map();
    this.#show(watchedStep(this.engine));
    for (const pick of picks) {
      if (!(this.engine.pause && pick >= 0 && pick < this.engine.optionCount)) return false;
      this.step(pick);
    }
    return true;
  }

  step(option) {
    const { kit, mover } = this.engine;
    if (this.waitsForPerson) {
      this.turns.push(this.picks.length);
      for (const [seat, { view }] of this.onlookers) {
        if (seat === mover || mover === null || !kit.hasSecrets) this.lastSeen.set(seat, view);
      }
    }
    const step = watchedStep(this.engine, option);
    const { pause, pick } = step.move;
    const name = pick === undefined ? pause.decline : (pause.labels[pick] ?? nameOf(kit, pick, pause.type));
    for (const letter of JSON.stringify(name)) this.seal = mixed(this.seal, letter.codePointAt(0));
    this.picks.push(option);
    this.#show(step);
  }

  undo() {
    this.replay(this.picks.slice(0, this.turns.at(-1)));
  }

  /** Chance or a bot picks. Luck depends on the step's number, so that undoing does not roll again. */
  stepAlone() {
    const { engine } = this;
    const luck = mixed(mixed(this.seed, this.picks.length), 1);
    let option = Math.floor((luck / 2 ** 32) * engine.optionCount);
    if (this.seats[engine.mover] === SEARCH && engine.optionCount > 1) {
      const started = performance.now();
      for (let rounds = 16; rounds < MOST_ROUNDS && performance.now() - started < THINKING_MS; rounds *= 3) {
        option = engine.search(luck, rounds);
      }
    }
    this.step(option);
  }

  #show(step) {
    for (const onlooker of this.onlookers.values()) onlooker.follow(step);
  }
}

/** One character for a small number, and `.` on both sides of a larger one. */
export function packPicks(picks) {
  return picks.map((pick) => (pick < 36 ? pick.toString(36) : `.${pick.toString(36)}.`)).join("");
}

export function unpackPicks(text) {
  return [...text.matchAll(/\.(\w+)\.|(.)/g)].map((found) => parseInt(found[1] ?? found[2], 36));
}
