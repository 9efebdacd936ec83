// Follows a play from one seat, by the events that the module says it is told of.
// It mirrors knowledge/observations.py, and the tests compare the two.

import { standing } from "./engine.js";
import { Story } from "./story.js";

/** Somebody at no seat, who is told only what every seat is. */
export const BYSTANDER = -1;

/** Orders values as Python does, with `none` first. */
function compareValues(one, other) {
  if (!Array.isArray(one)) return one === other ? 0 : (one ?? -Infinity) - (other ?? -Infinity);
  for (let at = 0; at < Math.min(one.length, other.length); at++) {
    const order = compareValues(one[at], other[at]);
    if (order) return order;
  }
  return one.length - other.length;
}

/** One form for all collections that hold the same items equally often. */
function unordered(value) {
  return Array.isArray(value) ? value.map(unordered).sort(compareValues) : value;
}

/** The options as the chooser is shown them, and the place of declining. Neither order nor repeats tell a secret. */
export function offered(engine) {
  const { isSorted, labels, ranks, type } = engine.pause;
  const picks = new Map();
  let declining = null;
  for (let place = 0; place < engine.optionCount; place++) {
    const value = isSorted && !type.parts ? unordered(engine.option(place)) : engine.option(place);
    const key = JSON.stringify(value);
    if (value === undefined) declining = place;
    else if (!picks.has(key)) picks.set(key, { place, value });
  }
  const rank = ({ value }) => (labels.length ? ranks[value] : [value?.length ?? 0, value]);
  const found = [...picks.values()];
  return [isSorted ? found.sort((one, other) => compareValues(rank(one), rank(other))) : found, declining];
}

function bagSeen(table, row) {
  return table === null ? null : { table, row: row < 0 ? null : row };
}

/** The two ends of a draw, from the events of its step. */
export function routeOf(bundle, events) {
  const picked = events.find(({ kind }) => kind === "Picked");
  return picked ? bundle.pauses[picked.pause].route.map((table, end) => bagSeen(table, picked.values[1 + end])) : [];
}

function placesNamed(bundle, { table, values: [row] }) {
  const { first, rows } = bundle.tables[table];
  return row < 0 ? Array.from({ length: rows }, (_, at) => first + at) : [first + row];
}

/** The notice that a `reveal` gives. */
export function revelation(bundle, event) {
  if (event.kind === "Announced") return { kind: "announcement", label: event.label, value: event.values[0], type: event.types[0] };
  return { kind: "exposure", shown: placesNamed(bundle, event).map((place) => [place, event.now[place].value]) };
}

export class Onlooker {
  #bundle;
  #inView;
  #teammates = [];
  #revealed = new Set();
  /** For each `together` loop that is under way, whose part it is. */
  #parts = [];
  #heldBack = [];

  constructor(bundle, seat) {
    this.#bundle = bundle;
    this.seat = seat;
    this.#ally([]);
    /** For each thing, how it stands; of a hidden one, only its size. */
    this.picture = bundle.things.map(() => standing({ size: 0 }));
    /** What this seat has noticed. */
    this.notices = [];
    this.story = new Story(bundle, seat);
  }

  /** Whether this is another's part. */
  get isWaiting() {
    return this.#parts.length > 0 && this.#parts.at(-1) !== this.seat;
  }

  follow(step) {
    const heard = new Map();
    for (const event of step.events) {
      // If any seat misses a pick, a bystander does too.
      const isMissed = this.seat === BYSTANDER && event.isSeen === false && event.audience.length > 0;
      const notice = !event.note && (isMissed || this.#isAmong(event.audience)) && this.#told(event);
      if (notice) heard.set(event, notice);
    }
    if (!this.#parts.length) this.#look(step.after);
    this.story.follow(step, heard, this);
  }

  /** Who must choose, or null if chance does or this seat cannot tell, and the question if everybody knows it. */
  asked({ pause, mover }) {
    if (!pause || (this.isWaiting && mover !== this.seat)) return { mover: null, question: null };
    return { mover, question: pause.isPlain ? pause.exact : null };
  }

  /** The table without reveals, for a screen that anybody may glance at. Who else was told a thing can be a secret. */
  get unmarked() {
    const { things } = this.#bundle;
    return this.picture.map((now, place) => (things[place].table.audiences ? standing({ size: now.size }) : now));
  }

  #isAmong(audience) {
    return this.seat === BYSTANDER ? new Set(audience).size === this.#bundle.players : audience.includes(this.seat);
  }

  #ally(teammates) {
    this.#teammates = teammates;
    this.#inView = this.#bundle.things.map(({ table: { audiences, isSharedWithTeam }, row }) => {
      if (!audiences || this.#isAmong(audiences[row])) return true;
      return isSharedWithTeam && teammates.some((seat) => audiences[row].includes(seat));
    });
  }

  #look(table) {
    this.picture = table.map((now, place) =>
      this.#inView[place] ? now : standing({ size: now.size, value: this.#revealed.has(place) ? now.value : undefined }),
    );
  }

  /** Gives the notice, if there is one. */
  #told(event) {
    const { kind, values } = event;
    const places = event.table === undefined ? [] : placesNamed(this.#bundle, event);
    switch (kind) {
      case "Picked": {
        const pick = this.#pick(event);
        if (pick.seat === this.seat) return this.#notice(pick, false);
        // How many secret steps another's part took is a secret too.
        return (!this.isWaiting || pick.isSeen || pick.route.length > 0) && this.#notice(pick);
      }
      case "Moved": {
        const [origin, target] = event.ends.map((table, end) => bagSeen(table, values[1 + end]));
        return values[0].length > 0 && this.#notice({ kind: "move", pieces: unordered(values[0]), origin, target });
      }
      case "Announced":
        return this.#notice(revelation(this.#bundle, event));
      case "Exposed":
        for (const place of places) this.#revealed.add(place);
        this.#patch(places, (_, place) => ({ value: event.now[place].value }));
        return this.#notice(revelation(this.#bundle, event));
      case "Covered":
        for (const place of places) this.#revealed.delete(place);
        return this.#patch(places, (_, place) => (this.#inView[place] ? {} : { value: undefined }));
      case "Allied":
        // Inside `together` the table stays as it was.
        if (!this.#parts.length && `${values[0]}` !== `${this.#teammates}`) this.#ally(values[0]);
        return;
      case "VeilDrawn":
        if (!this.#parts.length) this.#look(event.now);
        return void this.#parts.push(null);
      case "PartBegun":
        return void this.#parts.splice(-1, 1, values[0]);
      case "VeilLifted":
        this.#parts.pop();
        if (!this.#parts.length) this.notices = this.notices.concat(this.#heldBack.splice(0));
        return;
      case "Rewritten":
        return this.#patch(places, () => ({ value: values[1] }));
      case "Adjusted": {
        const key = this.#bundle.tables[event.table].zone ? "size" : "value";
        const adjusted = (old) => (old === null || old === undefined ? old : Math.min(Math.max(old + values[1], event.low), event.high));
        return this.#patch(places, (old) => ({ [key]: adjusted(old[key]) }));
      }
      case "Restocked":
        return this.#patch(places, ({ value }) => value && { value: restocked(value, values[1], event.sign), order: null });
      default:
        throw new Error(`There is no event called ${kind}.`);
    }
  }

  #pick(event) {
    const pause = this.#bundle.pauses[event.pause];
    const [seat, , , value] = event.values;
    const pick = { kind: "pick", seat: seat < 0 ? null : seat, route: routeOf(this.#bundle, [event]), isSeen: event.isSeen };
    if (pause.isPlain) Object.assign(pick, { subject: pause.subject, die: pause.exact.die });
    if (!event.isSeen) return pick;
    if (event.isDeclined) return { ...pick, label: pause.decline };
    if (pause.labels.length) return { ...pick, label: pause.labels[value] };
    if (pause.type.parts) return { ...pick, value, ...pause.noticed };
    return value === null ? { ...pick, value, type: {} } : { ...pick, value: unordered(value), ...pause.noticed };
  }

  /** Shows a player at once what their own part has done. */
  #patch(places, change) {
    if (!this.#parts.length || this.isWaiting) return;
    this.picture = [...this.picture];
    for (const place of places) {
      this.picture[place] = standing({ ...this.picture[place], ...change(this.picture[place], place) });
    }
  }

  #notice(notice, isLate = this.isWaiting) {
    (isLate ? this.#heldBack : this.notices).push(isLate ? Object.assign(notice, { isLate }) : notice);
    return notice;
  }
}

function restocked(contents, pieces, sign) {
  if (sign > 0) return unordered([...contents, ...pieces]);
  const left = [...contents];
  for (const item of pieces) if (left.includes(item)) left.splice(left.indexOf(item), 1);
  return left;
}
