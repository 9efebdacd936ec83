// Keeps the latest plays in the browser, as links, so that leaving one never loses it.

const MOST_KEPT = 8;

export class SavedPlays {
  #key = `rulecheck:${location.pathname}`;
  /** Stands in where the browser stores nothing. */
  #inMemory = [];

  /** The latest first. Each has an `id`, a `link`, a `time`, and `isUnderWay` if somebody may want it back. */
  get all() {
    try {
      const stored = JSON.parse(localStorage.getItem(this.#key)) ?? this.#inMemory;
      return stored.filter((play) => typeof play?.link === "string");
    } catch {
      return this.#inMemory;
    }
  }

  /** The saved play with this link, or else a new record. */
  recordFor(link) {
    const found = this.all.find((play) => play.link === link);
    return found ?? { id: crypto.getRandomValues(new Uint32Array(1))[0], isUnderWay: false };
  }

  others({ id }) {
    return this.all.filter((play) => play.id !== id && play.isUnderWay);
  }

  save(record) {
    this.#inMemory = [{ ...record, time: Date.now() }, ...this.others(record)].slice(0, MOST_KEPT);
    try {
      localStorage.setItem(this.#key, JSON.stringify(this.#inMemory));
    } catch {
      // Storage is full or switched off. The page's address still holds the play.
    }
  }
}
