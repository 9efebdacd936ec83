// Answers questions about the ways that play might go, from the outline that story/outline.py makes.

/** Where a step stops for all to see. A pause inside `together` is no such place. */
function isStop(block) {
  return block.isEnd || (block.pause && !block.pause.isVeiled);
}

function writesOf(block) {
  return [...block.steps.flatMap(({ flows = [] }) => flows.map(([table]) => table)), ...(block.pause ? [block.pause.store] : [])];
}

function reachable(starts, following) {
  const found = new Set(starts);
  for (const number of found) for (const next of following(number)) found.add(next);
  return found;
}

function sourcesAmong(blocks, numbers) {
  const sources = new Map();
  for (const number of numbers) {
    for (const next of blocks[number].next) sources.get(next)?.push(number) ?? sources.set(next, [number]);
  }
  return (number) => sources.get(number) ?? [];
}

export class Outline {
  #detours = new Map();
  #goingOn;

  constructor(described) {
    Object.assign(this, described, { marked: new Set(described.marked) });
    const numbers = Object.keys(this.blocks).map(Number);
    this.#goingOn = reachable(numbers.filter((number) => this.blocks[number].pause), sourcesAmong(this.blocks, numbers));
  }

  /**
   * All that can happen from a block's fork until its ways meet again at `join`, and the `stops` that they can
   * come to first. Any choice of `join` is sound, as long as it depends on nothing but the block.
   */
  detour(from) {
    if (this.#detours.has(from)) return this.#detours.get(from);
    const [inside, stops, ahead] = [new Set(), new Set(), new Set()];
    const meet = (number) => {
      if (isStop(this.blocks[number])) stops.add(number);
      else if (!inside.has(number)) ahead.add(number);
    };
    // A way that can only end the game never meets the others.
    const rank = (number) => (this.#goingOn.has(number) ? this.blocks[number].rank : -1);
    this.blocks[from].next.forEach(meet);
    while (ahead.size > 1) {
      const first = [...ahead].reduce((one, other) => (rank(other) < rank(one) ? other : one));
      ahead.delete(first);
      inside.add(first);
      this.blocks[first].next.forEach(meet);
    }
    const blocks = [...inside].map((number) => this.blocks[number]);
    const detour = {
      join: [...ahead][0],
      stops: [...stops],
      writes: new Set(blocks.flatMap(writesOf)),
      kinds: new Set(blocks.flatMap(({ steps }) => steps.flatMap(({ kind }) => kind ?? []))),
      isVeiled: blocks.some(({ pause }) => pause),
    };
    this.#detours.set(from, detour);
    return detour;
  }

  /** The stops that `fit` among those that play can come to next, and what it may write on the way to them. */
  onward(starts, fits) {
    const found = [...reachable(starts, (number) => (isStop(this.blocks[number]) ? [] : this.blocks[number].next))];
    const stops = found.filter((number) => isStop(this.blocks[number]) && fits(number));
    const sources = sourcesAmong(this.blocks, found.filter((number) => !isStop(this.blocks[number])));
    const passed = reachable(stops.flatMap(sources), sources);
    const writes = [...passed].flatMap((number) => writesOf(this.blocks[number]));
    return { stops, writes, resets: new Set([...passed].flatMap((number) => this.#resets(number, starts, stops, passed, writes))) };
  }

  /** The tables that get a constant here and nothing elsewhere, if every way to the stops leads through this block. */
  #resets(number, starts, stops, passed, writes) {
    const isReset = ([table, reads]) => !reads.length && !this.marked.has(table) && writes.indexOf(table) === writes.lastIndexOf(table);
    const tables = this.blocks[number].steps.flatMap(({ flows = [] }) => flows.filter(isReset).map(([table]) => table));
    if (!tables.length) return [];
    const around = reachable(starts, (other) => (other !== number && passed.has(other) ? this.blocks[other].next : []));
    return stops.some((stop) => around.has(stop)) ? [] : tables;
  }
}
