// Offers the module's options. A collection, or a shape on a board, is put together piece by piece.

import { arrowOf, make, nameOf, piece, wordsFor } from "./pieces.js";
import { placesFor } from "./pointers.js";
import { demandList, demandsOn, selectionState } from "./task.js";

const MOST_NUMBER_BUTTONS = 40;
const MOST_SHAPE_BUTTONS = 4;

/** The type of a pause's options, drawn as dice or not. */
export function typeOf({ type }, isDie) {
  const marked = (inner) => (inner.item ? { item: marked(inner.item) } : { ...inner, isDie: true });
  return isDie ? marked(type) : type;
}

export class Choice {
  #engine;
  #bundle;
  #pause;
  #sources;
  #mover;
  #options = [];
  #declining;
  /** The type of the parts from which an option is put together, or null if one click picks it. */
  #partType = null;
  #selected = [];
  #open = new Set();
  #drawn = new Map();
  /** The places that stand for options of another type, by kind and number. */
  #pointers = new Map();
  #pick;
  #redraw;

  /** `offer` has the `picks` and the place of `declining`, and as much as the chooser may know of the pause. */
  constructor(engine, offer, pick, redraw) {
    const { bundle } = (this.#engine = engine);
    const { type, labels, decline, picks, declining, mover, sources } = offer;
    [this.#bundle, this.#mover, this.#sources, this.#pick, this.#redraw] = [bundle, mover, sources, pick, redraw];
    this.#pause = { type, labels, decline };
    this.#declining = declining;
    /** The question, or the part of it that is being asked. */
    this.part = { ...offer };
    const sizes = new Set(picks.map(({ value }) => value?.length));
    if (type.item && sizes.size === 1 && [...sizes][0] > 1) this.part.asked = offer.asked?.replace(/^some /, `${[...sizes][0]} `);
    // Options that name no piece do not tell their type, so the way in which they are offered must not either.
    const isBlank = picks.every(({ value }) => value === null || value.length === 0);
    const kind = isBlank ? null : bundle.kinds[type.kind];
    if (kind?.form === "pattern") this.#partType = { kind: kind.board };
    else if (type.item && (isBlank || !type.item.item)) this.#partType = type.item;
    for (const { place, value } of picks) {
      const parts = kind?.form === "pattern" ? (kind.values[value]?.cells ?? []) : this.#partType ? value : [value];
      this.#options.push({ place, value, parts });
    }
    const clicked = (this.#partType ?? type).kind;
    /** The zone with state whose copies are clicked on the table, if any. */
    this.copiesOf = !isBlank && bundle.kinds[clicked]?.form === "copy" ? clicked : null;
    /** The kind of the places or links that are clicked on a board, if any. */
    this.onBoard = !isBlank && ["place", "link"].includes(bundle.kinds[clicked]?.form) ? clicked : null;
    const placeOf = offer.placeOf ?? (({ place }) => place);
    for (const pointer of isBlank || labels.length ? [] : placesFor(engine, offer, picks, placeOf)) {
      this.#pointers.set(`${pointer.kind} ${pointer.at}`, pointer);
    }
    this.#narrow();
  }

  /** Whether pieces are selected one by one. */
  get isSelecting() {
    return Boolean(this.#partType);
  }

  /** Call before drawing, so that the copies of a piece are counted afresh. */
  beginDrawing() {
    this.#drawn.clear();
  }

  /** Whether the pieces of a bag that is in view can be clicked. */
  takesFrom({ table, row }, contents) {
    const holdsAll = () => this.#options.every(({ parts }) => parts.every((part) => contents.includes(part)));
    const isRow = (wanted) => (wanted === null ? holdsAll() : wanted === "all" || row === (wanted === "own" ? this.#mover : wanted));
    const isSource = (source) => this.#bundle.tables[source.table] === table && isRow(source.row);
    return this.#options.length > 0 && this.#sources.some(isSource);
  }

  /** Wraps a place or a link in a button, if it is an option or stands for one. */
  siteButton(kind, at, face) {
    if (this.onBoard === kind) return this.button(at, face);
    const pointer = this.#pointers.get(`${kind} ${at}`);
    if (!pointer) return null;
    const { pick: { value }, isLanding, isPassive } = pointer;
    const button = this.button(value, face);
    // The keyboard needs only one stop for each option.
    if (isPassive) Object.assign(button, { tabIndex: -1 }).dataset.passive = "";
    if (isLanding) button.append(make("span.landing", { "aria-hidden": "true" }, arrowOf(this.#bundle, value, this.#pause.type)));
    button.ariaLabel = `${this.part.points?.noun ?? ""} ${wordsFor(this.#bundle, value, this.#pause.type)}: ${face.ariaLabel}`.trim();
    return button;
  }

  /** Wraps an entry of some state or zone in a button, if its index is an option. */
  entryButton({ table, indices }, face) {
    const { points } = this.part;
    const index = this.#bundle.tables.find(({ name }) => name === points?.table)?.isIndexedBy[points.axis];
    const axis = table.isIndexedBy.indexOf(index);
    if (axis < 0 || this.#partType || this.onBoard || this.#sources.length) return null;
    const isOwn = indices.every(({ type, value }, other) => other === axis || (type.kind === "Player" && value === this.#mover));
    return isOwn && this.button(indices[axis].value, face);
  }

  /** Wraps a drawn piece in a button, if it has a part in this choice. `area` tells its showings apart. */
  button(value, face, area = face) {
    const name = JSON.stringify(nameOf(this.#bundle, value, this.#partType ?? this.#pause.type));
    if (!this.#partType) {
      const option = this.#options.find((option) => option.value === value);
      return option && make("button.pick", { "data-pick": name, click: () => this.#pick(option.place) }, face);
    }
    if (!this.#drawn.has(area)) this.#drawn.set(area, []);
    const earlier = copies(this.#drawn.get(area), value);
    this.#drawn.get(area).push(value);
    const isSelected = earlier < copies(this.#selected, value);
    const attributes = {
      "data-part": name,
      "aria-pressed": `${isSelected}`,
      disabled: !isSelected && !this.#open.has(value),
      click: () => this.#toggle(value, isSelected),
    };
    return make("button.pick", attributes, face);
  }

  panel(...more) {
    const { decline } = this.#pause;
    const declining = this.#declining !== null && this.#action(decline, this.#declining, decline);
    const hint = (this.onBoard || this.part.points?.lines) && `${this.#partType ? "Select them" : "Pick it"} on the board.`;
    const isCollection = this.#partType && this.#pause.type.item;
    const demands = this.#options.length ? demandsOn(this.#engine, this.part, isCollection && this.#selected.toSorted((a, b) => a - b)) : [];
    return [
      demandList(demands),
      make(
        "div.options",
        {},
        hint && make("p.hint", {}, hint),
        this.#partType ? this.#assembly(demands) : this.#singles(),
        declining,
        more,
      ),
    ];
  }

  #singles() {
    const [bundle, { type, labels }, options] = [this.#bundle, this.#pause, this.#options];
    if (labels.length) return options.map(({ place, value }) => this.#branch(labels[value], place));
    if (!type.kind && !type.item && options.length > MOST_NUMBER_BUTTONS) return this.#numberField();
    const listed = options.filter(({ value }) => !(this.onBoard || this.part.points?.lines?.includes(value)) || value === null);
    return listed.length > 0 && make("div.pool", { "data-pile": "pool" }, listed.map(({ value }) => this.button(value, piece(bundle, value, type))));
  }

  #branch(label, place) {
    const note = Object.hasOwn(this.part.notes ?? {}, label) && this.part.notes[label];
    const button = this.#action(label, place, label);
    return note ? make("div.branch", {}, button, make("span.hint", {}, note)) : button;
  }

  #numberField() {
    const values = this.#options.map(({ value }) => value).filter((value) => value !== null);
    const [min, max] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
    const field = make("input", { type: "number", min, max, value: min, required: true, "aria-label": "Number" });
    field.addEventListener("input", () => field.setCustomValidity(""));
    const submit = (event) => {
      event.preventDefault();
      const option = this.#options.find(({ value }) => value === field.valueAsNumber);
      if (option) return this.#pick(option.place);
      field.setCustomValidity("The rules do not allow this number now.");
      field.reportValidity();
    };
    const form = make("form", { submit }, field, make("button.action", {}, "Confirm"), ` ${min} to ${max}`);
    return [form, this.button(null, piece(this.#bundle, null, this.#pause.type))];
  }

  #assembly(demands) {
    const [bundle, { type }] = [this.#bundle, this.#pause];
    const most = new Map();
    for (const { parts } of this.onBoard ? [] : this.#options) {
      for (const part of parts) most.set(part, Math.max(most.get(part) ?? 0, copies(parts, part)));
    }
    const pool = [...most].sort(([a], [b]) => a - b).flatMap(([part, count]) => Array(count).fill(part));
    const buttons = pool.map((part) => this.button(part, piece(bundle, part, this.#partType), this));
    if (!this.#options.length) return [];
    if (!type.item) return this.#shapes();
    const exact = this.#candidates().find(({ parts }) => parts.length === this.#selected.length);
    const words = this.#selected.length || !exact ? "Confirm" : "Choose none";
    const confirm = { "data-confirm": true, "aria-describedby": "rc-total", disabled: !exact, click: () => this.#pick(exact.place) };
    const missing = [...new Set(this.#candidates().map(({ parts }) => parts.length - this.#selected.length))];
    return [
      pool.length > 0 && make("div.pool", { "data-pile": "pool" }, buttons),
      make("button.action", confirm, words),
      selectionState(demands, missing),
    ];
  }

  #shapes() {
    const [bundle, { type }, candidates] = [this.#bundle, this.#pause, this.#candidates()];
    const shown = candidates.filter(
      ({ parts }) => parts.length === this.#selected.length || candidates.length <= MOST_SHAPE_BUTTONS,
    );
    return shown.map(({ place, value }) => this.#action(piece(bundle, value, type), place, nameOf(bundle, value, type)));
  }

  #action(face, place, name) {
    return make("button.action", { "data-pick": JSON.stringify(name), click: () => this.#pick(place) }, face);
  }

  #toggle(value, isSelected) {
    if (isSelected) this.#selected.splice(this.#selected.indexOf(value), 1);
    else this.#selected.push(value);
    this.#narrow();
    this.#redraw();
  }

  #candidates() {
    const selected = this.#selected;
    return this.#options.filter(({ parts }) => selected.every((part) => copies(parts, part) >= copies(selected, part)));
  }

  /** Works out which parts can still be added on the way to some option. */
  #narrow() {
    this.#open.clear();
    for (const { parts } of this.#partType ? this.#candidates() : []) {
      for (const part of parts) if (copies(parts, part) > copies(this.#selected, part)) this.#open.add(part);
    }
  }
}

function copies(items, wanted) {
  return items.reduce((count, item) => count + (item === wanted), 0);
}
