// What one seat sees of a play. It follows search/views.py, and the tests compare the two.

import { indicesOf } from "./kits.js";

/** Somebody at no seat, who sees only what everybody does. */
export const BYSTANDER = -1;

function maySee(table, owner, seat) {
  return table.seenBy === "public" || (table.seenBy === "seen by owner" && owner === seat);
}

/** Makes one step, and gives it as the referee saw it. With no option, it starts the game. */
export function watchedStep(engine, option) {
  if (option === undefined) return { events: engine.start(), after: engine.table() };
  const move = { pause: engine.pause, mover: engine.mover, pick: engine.option(option), bags: engine.bags() };
  return { move, events: engine.step(option), after: engine.table() };
}

export class Onlooker {
  #kit;
  #earlier = null;
  #revealed = new Map();
  #veils = 0;
  /** Who last chose under the veil. What follows is seen by them alone until it lifts. */
  #actor = null;
  #heldBack = [];

  constructor(kit, seat) {
    this.#kit = kit;
    this.seat = seat;
    /** For each thing, how it stands; of a hidden one, only its size. */
    this.view = kit.things.map(() => ({ isHidden: true, size: 0 }));
    /** The moves and reveals that this seat has noticed. */
    this.story = [];
  }

  follow({ move, events, after }) {
    if (move) {
      if (this.#veils && move.mover !== null) this.#actor = move.mover;
      const isSeen = this.#seesPick(move);
      if (!isSeen || this.#isBlind()) this.story.push({ ...move, pick: null, isUnseen: true });
      if (isSeen) this.#notice(move);
    }
    for (const event of events) {
      if (event.kind === "reveal") {
        this.#reveal(event);
        continue;
      }
      this.#look(event.table);
      this.#veils += event.drawn ? 1 : -1;
      if (!this.#veils) {
        this.story.push(...this.#heldBack.splice(0));
        this.#actor = null;
      }
    }
    this.#look(after);
  }

  #isBlind() {
    return this.#veils > 0 && this.#actor !== null && this.#actor !== this.seat;
  }

  #notice(sight) {
    if (this.#isBlind()) this.#heldBack.push({ ...sight, isLate: true });
    else this.story.push(sight);
  }

  #seesPick({ pause, mover, pick, bags }) {
    if (mover === this.seat || pause.secret) return mover === this.seat;
    const sees = ({ table: number, row }) => {
      const table = this.#kit.tables[number];
      const owner = row === null ? null : indicesOf(table, row).find(({ type }) => type.kind === "Player");
      return maySee(table, owner?.value, this.seat);
    };
    return pick === undefined || (pause.kind === "draw" ? bags.some(sees) : bags.every(sees));
  }

  #reveal({ reveal, row, table, audience, values }) {
    const isToAll = new Set(audience).size === this.#kit.players;
    if (!isToAll && !audience.includes(this.seat)) return;
    const things = this.#kit.things.filter(
      (thing) => thing.table === this.#kit.tables[reveal.table] && (row === null || thing.row === row),
    );
    for (const { place } of things) this.#revealed.set(place, `${table[place].value}`);
    this.#notice({ reveal, values, shown: things.map((thing) => [thing, table[thing.place].value]) });
  }

  #look(table) {
    const earlier = this.#earlier;
    this.#earlier = table;
    if (this.#isBlind()) return;
    for (const [place, value] of this.#revealed) {
      if (`${table[place].value}` !== value) this.#revealed.delete(place);
    }
    this.view = this.#kit.things.map(({ table: declared, owner, place }) => {
      const now = table[place];
      const isSeen = maySee(declared, owner, this.seat);
      if (!isSeen && this.#revealed.has(place)) return { value: now.value, size: now.size, key: `${now.value}` };
      // Under a veil, only the changes of one's own making show.
      const isAsItWas = this.#veils && earlier?.[place].key === now.key;
      if (isSeen) return isAsItWas && !this.#revealed.has(place) ? this.view[place] : now;
      if (isAsItWas) return this.view[place];
      const size = this.#veils && earlier?.[place].size === now.size ? this.view[place].size : now.size;
      return { isHidden: true, size, key: `${size} hidden` };
    });
  }
}
