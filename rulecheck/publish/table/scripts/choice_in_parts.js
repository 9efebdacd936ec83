// Asks for a pick one part at a time. The module hears nothing until the pick is whole.

import { Choice, typeOf } from "./choice.js";
import { offered } from "./observations.js";
import { make, piece } from "./pieces.js";
import { localsAt } from "./task.js";

/** The choice at which play stands. `question` is as much as the chooser may know of the pause. */
export function choiceAt(engine, question, pick, redraw) {
  const { pause, mover } = engine;
  const [picks, declining] = offered(engine);
  const { labels, decline } = pause;
  const offer = { ...question, type: typeOf(pause, question.isDie), labels, decline, picks, declining, mover, singledOut: localsAt(engine, question) };
  return new (pause.type.parts && picks.length ? ChoiceInParts : Choice)(engine, offer, pick, redraw);
}

class ChoiceInParts {
  #engine;
  #offer;
  #pick;
  #redraw;
  /** For each click so far and one more: the options that are left, and the part at which they differ. */
  #stages;
  /** The choice of that part. */
  #current;

  constructor(engine, offer, pick, redraw) {
    [this.#engine, this.#offer, this.#pick, this.#redraw] = [engine, offer, pick, redraw];
    this.#stages = [stageOf(offer.picks)];
    this.#ask();
  }

  get part() {
    return this.#current.part;
  }

  get isSelecting() {
    return this.#current.isSelecting;
  }

  get onBoard() {
    return this.#current.onBoard;
  }

  get copiesOf() {
    return this.#current.copiesOf;
  }

  /** The parts that are settled, each with its type. */
  get settled() {
    const { picks, part } = this.#stages.at(-1);
    return picks[0].value.slice(0, part).map((value, at) => ({ value, type: this.#offer.type.parts[at] }));
  }

  beginDrawing() {
    this.#current.beginDrawing();
  }

  takesFrom(thing, contents) {
    return this.#current.takesFrom(thing, contents);
  }

  button(value, face, area) {
    return this.#current.button(value, face, area);
  }

  siteButton(kind, at, face) {
    return this.#current.siteButton(kind, at, face);
  }

  entryButton(thing, face) {
    return this.#current.entryButton(thing, face);
  }

  /** If the last click was on this place or link, wraps it in a button that takes the click back. */
  backButton(kind, value, face) {
    const last = this.settled[this.#stages.at(-2)?.part];
    if (last?.type.kind !== kind || last.value !== value) return null;
    return make("button.pick", { "data-back": true, "aria-pressed": "true", click: () => this.#back() }, face);
  }

  panel() {
    const settled = this.settled.map(({ value, type }) => piece(this.#engine.bundle, value, type, true));
    const back = { "data-back": true, disabled: this.#stages.length === 1, click: () => this.#back() };
    const soFar = make("span.group", {}, make("span.label", {}, "So far"), settled);
    return this.#current.panel(settled.length > 0 && make("div.so-far", {}, soFar, make("button.tool", back, "Back")));
  }

  #ask() {
    const { picks, part } = this.#stages.at(-1);
    const { type, parts, declining } = this.#offer;
    const byValue = new Map();
    for (const pick of picks) {
      if (!byValue.has(pick.value[part])) byValue.set(pick.value[part], []);
      byValue.get(pick.value[part]).push(pick);
    }
    const ways = [...byValue.values()].map((left) => ({ place: left, value: left[0].value[part] }));
    const placeOf = ({ place: left }) => (left.length === 1 ? left[0].place : undefined);
    const offer = { ...this.#offer, asked: undefined, ...parts[part], type: type.parts[part], picks: ways, placeOf };
    offer.singledOut = [...offer.singledOut, ...this.settled];
    const go = (left) => (left === declining ? this.#pick(declining) : this.#narrowTo(left));
    this.#current = new Choice(this.#engine, offer, go, this.#redraw);
  }

  #narrowTo(picks) {
    if (picks.length === 1) return this.#pick(picks[0].place);
    this.#stages.push(stageOf(picks));
    this.#ask();
    this.#redraw();
  }

  #back() {
    this.#stages.pop();
    this.#ask();
    this.#redraw();
  }
}

/** An only option is still for its player to pick, by its last part. */
function stageOf(picks) {
  const [{ value: first }] = picks;
  const part = first.findIndex((value, at) => picks.some((pick) => pick.value[at] !== value));
  return { picks, part: part < 0 ? first.length - 1 : part };
}
