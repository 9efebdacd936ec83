// One play in progress: who sits where, what has been picked, and what each person has seen.

import { mixed } from "./links.js";
import { nameOf } from "./pieces.js";
import { BYSTANDER, Onlooker, offered } from "./observations.js";

export const [PERSON, RANDOM, SEARCH] = ["h", "r", "s"];
const THINKING_MS = 250;
const PRACTICE_MS = 750;

export class PlayInProgress {
  /** For each seat, and for chance under null. A bot may not know how many picks the others have made. */
  #pickCounts = new Map();
  /** How much longer the bots must seem to think, since a quick pick could tell that there was no choice. */
  #owedMs = 0;
  #isVeilPaidFor = false;

  /** `seats` has a letter for each seat. With `byHand`, people say what chance picks. With `asksAlways`, they make even a forced pick. */
  constructor(engine, { seats, seed, byHand, asksAlways }) {
    Object.assign(this, { engine, seats, seed, byHand, asksAlways });
    this.replay([]);
  }

  get terms() {
    const { seats, seed, byHand, asksAlways } = this;
    return { seats, seed, byHand, asksAlways };
  }

  get people() {
    return [...this.seats].flatMap((kind, seat) => (kind === PERSON ? [seat] : []));
  }

  get searchers() {
    return [...this.seats].flatMap((kind, seat) => (kind === SEARCH ? [seat] : []));
  }

  /** Whether the time that the next step takes could give a secret away. */
  get mayThinkInSecret() {
    const { bundle, mover } = this.engine;
    return bundle.hasSecrets && (this.isVeiled ? this.searchers.length > 0 : this.seats[mover] === SEARCH);
  }

  /** Whether a `together` is under way. */
  get isVeiled() {
    return this.onlookers.get(BYSTANDER).isWaiting;
  }

  get waitsForPerson() {
    const { pause, mover } = this.engine;
    return pause !== null && (mover === null ? this.byHand : this.seats[mover] === PERSON && !this.isForced);
  }

  /** Whether a person's only option is picked for them. Not where another could learn a secret from the skip. */
  get isForced() {
    const { bundle, pause, mover } = this.engine;
    if (this.asksAlways || this.seats[mover] !== PERSON) return false;
    const isTelling = bundle.hasSecrets && this.people.length > 1 && !pause.isPublic;
    return !isTelling && hasOneOption(this.engine);
  }

  /** Gives whether every pick could be made. */
  replay(picks) {
    this.onlookers = new Map([BYSTANDER, ...this.people].map((seat) => [seat, new Onlooker(this.engine.bundle, seat)]));
    this.picks = [];
    this.#pickCounts.clear();
    /** The steps at which a person picked. */
    this.turns = [];
    /** Sums up the picks by name, so that a link made under other rules is noticed. */
    this.seal = 0;
    /** How the table looked to each person when they last picked. */
    this.lastSeen = new Map();
    this.#show(this.engine.start(this.searchers, this.seed));
    for (const pick of picks) {
      if (!(this.engine.pause && pick >= 0 && pick < this.engine.optionCount)) return false;
      this.step(pick);
    }
    return true;
  }

  step(option) {
    const { bundle, pause, mover } = this.engine;
    if (this.waitsForPerson) {
      this.turns.push(this.picks.length);
      for (const [seat, { picture }] of this.onlookers) {
        if (seat === mover || !bundle.hasSecrets) this.lastSeen.set(seat, picture);
      }
    }
    const pick = this.engine.option(option);
    const name = pick === undefined ? pause.decline : (pause.labels[pick] ?? nameOf(bundle, pick, pause.type));
    for (const letter of JSON.stringify(name)) this.seal = mixed(this.seal, letter.codePointAt(0));
    this.picks.push(option);
    this.#pickCounts.set(mover, (this.#pickCounts.get(mover) ?? 0) + 1);
    this.#show(this.engine.step(option));
  }

  undo() {
    this.replay(this.picks.slice(0, this.turns.at(-1)));
  }

  /** Chance or a bot picks. Luck depends on how many picks came before, so that undoing does not roll again. */
  stepAlone() {
    const { mover, optionCount } = this.engine;
    const luck = mixed(mixed(mixed(this.seed, mover ?? -1), this.#pickCounts.get(mover) ?? 0), 1);
    const among = (count) => Math.floor((luck / 2 ** 32) * count);
    if (this.mayThinkInSecret && !(this.isVeiled && this.#isVeilPaidFor)) {
      this.#owedMs += THINKING_MS * (this.isVeiled ? this.searchers.length : 1);
      this.#isVeilPaidFor = this.isVeiled;
    }
    if (mover === null || optionCount === 1 || this.isForced) return this.step(among(optionCount));
    if (this.seats[mover] === SEARCH) return this.step(this.#searched());
    const [picks, declining] = offered(this.engine);
    this.step(picks[among(picks.length + (declining !== null))]?.place ?? declining);
  }

  /** How long to wait before showing the steps that have been taken since this was last asked. */
  takeOwedMs() {
    const owed = this.#owedMs;
    [this.#owedMs, this.#isVeilPaidFor] = [0, false];
    return owed;
  }

  #searched() {
    const started = performance.now();
    const option = this.engine.search(THINKING_MS, PRACTICE_MS);
    this.#owedMs -= performance.now() - started;
    return option;
  }

  #show(step) {
    for (const onlooker of this.onlookers.values()) onlooker.follow(step);
  }
}

/** Copies of a card are one option. The first test spares listing them all at nearly every pause. */
function hasOneOption(engine) {
  const contents = (place) => `${[engine.option(place)].flat(Infinity).sort()}`;
  if (contents(0) !== contents(engine.optionCount - 1)) return false;
  const [picks, declining] = offered(engine);
  return picks.length + (declining !== null) === 1;
}
