// Turns the notes and notices of one stretch into entries, and adds whatever else is seen to have changed.
// So a change is told even where its cause is a secret.

export class Ledger {
  #bundle;
  #before;
  #after;
  /** How each thing stands after the changes that have been told. */
  #values = new Map();
  /** For each bag, how many more of each piece it has by those changes; under null, of pieces in all. */
  #gains = new Map();
  /** The tables that may have changed unseen. Only where they end up can be told. */
  #gaps = new Set();

  /** With nothing `before`, the table is only being laid. */
  constructor(bundle, before, after) {
    [this.#bundle, this.#before, this.#after] = [bundle, before, after];
  }

  gap(table) {
    if (table === undefined || this.#gaps.has(table)) return [];
    this.#gaps.add(table);
    return [{ kind: "gap", table }];
  }

  noticed(notice, subject, viewer) {
    const { kind, route, isSeen, value, pieces, origin, target, seat } = notice;
    if (kind === "move") return this.#moved({ pieces, origin, target });
    // What is revealed is told as that, and not as a change too.
    for (const [place, shown] of notice.shown ?? []) if (this.#bundle.things[place].table.audiences) this.#values.set(place, shown);
    if (kind === "exposure") return this.#bundle.things[notice.shown[0][0]].table.isUntold ? [] : [{ ...notice, viewer }];
    if (kind !== "pick" || !route.length) return [{ ...notice, subject }];
    return this.#moved({ pieces: [isSeen ? value : null], origin: route[0], target: route[1], isDraw: true, seat });
  }

  noted(note) {
    const { values } = note;
    if (note.note === "Shifted") {
      const [origin, target] = note.ends.map((table, end) => (table === null ? null : { table, row: values[1 + end] < 0 ? null : values[1 + end] }));
      return values[0].length && this.#before ? this.#moved({ pieces: values[0], origin, target }) : [];
    }
    if (note.note !== "Wrote") return note.note === "Tested" && !values[0] ? [] : [{ ...note, kind: note.note }];
    const table = this.#bundle.tables[note.table];
    const holder = this.#holderOf(table);
    if (!this.#before) return [];
    if (this.#gaps.has(note.table) || (holder && this.#gaps.has(this.#bundle.tables.indexOf(holder)))) return this.gap(note.table);
    const rows = values[0] < 0 ? [...Array(table.rows).keys()] : [values[0]];
    return rows.flatMap((row) => this.#changed(table.first + row, values[1]));
  }

  /** Puts each change that is left over at its table's gap, or else at the end. */
  completed(entries) {
    const { things, tables } = this.#bundle;
    const left = this.#before ? [...this.#movesLeft(), ...things.flatMap((thing) => this.#changeLeft(thing))] : [];
    const tablesOf = ({ place, origin, target }) => (place === undefined ? [origin?.table, target?.table] : [tables.indexOf(things[place].table)]);
    const byGap = Map.groupBy(left, (entry) => tablesOf(entry).find((table) => this.#gaps.has(table)));
    return [...entries.flatMap((entry) => (entry.kind === "gap" ? (byGap.get(entry.table) ?? []) : entry)), ...(byGap.get(undefined) ?? [])];
  }

  #valueAt(place) {
    return this.#values.has(place) ? this.#values.get(place) : this.#before[place].value;
  }

  /** For the state of copies, the table that says which card lies in each place. */
  #holderOf(table) {
    const { tables } = this.#bundle;
    return "partOf" in table ? tables[tables[table.partOf].zone.places.tables[0]] : null;
  }

  #changed(place, to) {
    const [{ table, row }, from] = [this.#bundle.things[place], this.#valueAt(place)];
    this.#values.set(place, to);
    const holder = this.#holderOf(table);
    const card = holder && this.#valueAt(holder.first + row);
    if (table.isUntold || from === undefined || JSON.stringify(from) === JSON.stringify(to)) return [];
    return holder && (holder === table || !Number.isInteger(card)) ? [] : [{ kind: "change", place, from, to, card }];
  }

  #changeLeft({ table, row, place }) {
    const [holder, { value }] = [this.#holderOf(table), this.#after[place]];
    if (table.zone || value === undefined || holder === table) return [];
    if (!this.#values.has(place) && this.#before[place].key === this.#after[place].key) return [];
    return holder && this.#valueAt(holder.first + row) !== this.#after[holder.first + row].value ? [] : this.#changed(place, value);
  }

  #gain(place, piece, amount) {
    if (!this.#gains.has(place)) this.#gains.set(place, new Map());
    const gains = this.#gains.get(place);
    for (const key of new Set([piece, null])) gains.set(key, (gains.get(key) ?? 0) + amount);
  }

  /** Pieces that come from whichever bag has them are told bag by bag, if the bags can be seen. */
  #moved(move) {
    const { tables } = this.#bundle;
    const found = new Map();
    for (const piece of move.pieces) {
      const origin = move.origin && { ...move.origin, row: move.origin.row ?? this.#rowWith(tables[move.origin.table], piece) };
      for (const [end, amount] of [[origin, -1], [move.target, 1]]) {
        if (end && end.row !== null) this.#gain(tables[end.table].first + end.row, piece, amount);
      }
      if (!found.has(origin?.row)) found.set(origin?.row, { ...move, origin, pieces: [] });
      found.get(origin?.row).pieces.push(piece);
    }
    return [...found.values()].flatMap((each) => this.#listed(each));
  }

  #listed(move) {
    const { tables } = this.#bundle;
    const [origin, target] = [move.origin, move.target].map((end) => (end && !tables[end.table].isUntold ? end : null));
    const { type } = tables[(move.origin ?? move.target).table];
    return origin || target ? [{ ...move, kind: "move", origin, target, type }] : [];
  }

  #rowWith({ first, rows }, piece) {
    const holds = (place) => (this.#before?.[place].value ?? []).filter((each) => each === piece).length + (this.#gains.get(place)?.get(piece) ?? 0) > 0;
    return [...Array(rows).keys()].find((row) => holds(first + row)) ?? null;
  }

  /** What has left one bag and come to another is taken to have moved, where no other bag comes into question. */
  #movesLeft() {
    const shifts = this.#bundle.things.flatMap((thing) => (thing.table.zone ? this.#shiftsLeft(thing) : []));
    const moves = new Map();
    const add = (pieces, from, to) => {
      const key = `${from?.place} ${to?.place}`;
      if (!moves.has(key)) moves.set(key, { pieces: [], origin: from?.end, target: to?.end });
      moves.get(key).pieces.push(...pieces);
    };
    for (const isExact of [true, false]) {
      const partners = (one) => shifts.filter((other) =>
        one.amount * other.amount < 0 && one.kind === other.kind && (isExact ? one.piece === other.piece && one.piece !== null : one.piece === null || other.piece === null));
      for (const one of shifts) {
        const others = partners(one);
        if (others.length !== 1) continue;
        const [from, to] = one.amount < 0 ? [one, others[0]] : [others[0], one];
        const count = Math.min(-from.amount, to.amount);
        add(Array(count).fill(from.piece ?? to.piece), from, to);
        [from.amount, to.amount] = [from.amount + count, to.amount - count];
      }
    }
    for (const one of shifts) if (one.amount) add(Array(Math.abs(one.amount)).fill(one.piece), ...(one.amount < 0 ? [one] : [undefined, one]));
    return [...moves.values()].flatMap((move) => this.#listed(move));
  }

  #shiftsLeft({ table, row, place }) {
    const [before, after, told] = [this.#before[place], this.#after[place], this.#gains.get(place)];
    if (!told && before.key === after.key) return [];
    const about = { place, kind: table.type.kind, end: { table: this.#bundle.tables.indexOf(table), row } };
    const inAll = after.size - before.size - (told?.get(null) ?? 0);
    const amounts = new Map([...(told ?? [])].flatMap(([piece, amount]) => (piece === null ? [] : [[piece, -amount]])));
    for (const [{ value = [] }, sign] of [[before, -1], [after, 1]]) for (const piece of value) amounts.set(piece, (amounts.get(piece) ?? 0) + sign);
    // Pieces may have come or gone unseen before the bag came into view.
    const isSeen = !before.isHidden && !after.isHidden && [...amounts.values()].reduce((sum, amount) => sum + amount, 0) === inAll;
    return (isSeen ? [...amounts] : [[null, inAll]]).flatMap(([piece, amount]) => (amount ? [{ ...about, piece, amount }] : []));
  }
}
