// Shows on the table what a story has just told: pieces on their way, the patterns that acted, and what won.
// It reads nothing but the story, so it can give away nothing that the story does not.

import { paragraphsOf } from "./condensing.js";
import { siteOf } from "./marks.js";
import { make, piece } from "./pieces.js";

const MOVE_MS = 450;
const STAGGER_MS = 140;
const MOST_MOVES = 10;
const MOST_IN_FLIGHT = 4;
const lastShown = new WeakMap();

/** Call it after each drawing. Nothing moves if the `play` is another than last time, as after an undo. */
export function showMoves(root, bundle, entries, play) {
  const stretch = entries.findLast(({ isOpen }) => !isOpen)?.stretch ?? -1;
  const last = lastShown.get(root);
  lastShown.set(root, { play, stretch: entries.length ? stretch : Infinity });
  // A card that is still on its way must not outlast the view that it was shown to.
  if (!entries.length) root.querySelector(".rc-stage")?.remove();
  for (const { values, types } of entries.filter((entry) => entry.stretch === stretch && entry.kind === "Ended")) {
    for (const element of placesAt(root, values[0] ?? [], types[0]?.item)) element.dataset.won = "";
  }
  if (last?.play !== play || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const fresh = entries.filter((entry) => entry.stretch > last.stretch && entry.stretch <= stretch && entry.kind !== "turn");
  const stage = new Stage(root, bundle);
  const acts = paragraphsOf(bundle, fresh).flatMap(({ cause, entries }) => [
    ...(cause?.form === "pattern" ? [(delay) => stage.flash(placesAt(root, cause.values[0], cause.types[0].item), delay)] : []),
    ...entries.flatMap((entry) => stage.actOf(entry) ?? []),
  ]);
  acts.slice(-MOST_MOVES).forEach((act, at) => act(at * STAGGER_MS));
}

function placesAt(root, values, type) {
  return values.flatMap((value) => [...root.querySelectorAll(`[data-at="${CSS.escape(`${type.kind} ${value}`)}"]`)]);
}

/** What moves is a stand-in on a layer of its own, so that it outlasts the next drawing and takes no click. */
class Stage {
  #root;
  #bundle;

  constructor(root, bundle) {
    [this.#root, this.#bundle] = [root, bundle];
  }

  actOf(entry) {
    const at = ({ site }) => placesAt(this.#root, [site.value], site.type)[0];
    const face = ([{ value, type }]) => piece(this.#bundle, value, type, true);
    if (entry.kind === "move" && entry.origin && entry.target) {
      const [from, to] = [entry.origin, entry.target].map((end) => this.#bag(end));
      const faces = entry.pieces.slice(0, MOST_IN_FLIGHT).map((value) => (value === null ? make("span.card.back") : face([{ value, type: entry.type }])));
      return (delay) => faces.forEach((each, nth) => this.#fly(each, from, to, delay + (nth * STAGGER_MS) / 3));
    }
    if (entry.kind === "travel") return (delay) => entry.origins.forEach((origin, nth) => this.#slide(at(origin), at(entry.targets[nth]), delay));
    if (entry.kind === "placing" && entry.to.length) return (delay) => entry.sites.forEach((site) => this.#pop(at(site), delay));
    if (entry.kind === "placing") return (delay) => entry.sites.forEach((site) => this.#fade(face(entry.from), at(site), delay));
    const { type } = entry.kind === "changes" ? this.#bundle.things[entry.changes[0].place].table : {};
    if (!["place", "link"].includes(this.#bundle.kinds[type?.kind]?.form)) return null;
    return (delay) => entry.changes.forEach(({ from, to }) => this.#slide(...[from, to].map((value) => at({ site: { value, type } })), delay));
  }

  flash(places, delay) {
    for (const place of places) this.#play(make("span.flash"), place, [{ opacity: 0 }, { opacity: 0.8 }, { opacity: 0 }], delay, true);
  }

  #bag({ table, row }) {
    const thing = this.#bundle.things[this.#bundle.tables[table].first + (row ?? 0)];
    const site = siteOf(this.#bundle, thing);
    return this.#root.querySelector(`[data-thing="${thing.place}"]`) ?? (site && placesAt(this.#root, [site.value], site.type)[0]);
  }

  #fly(face, from, to, delay) {
    if (!from || !to) return;
    const start = offset(from, to);
    this.#play(face, to, [{ translate: start, opacity: 0.4 }, { opacity: 1, offset: 0.2 }, { opacity: 1, offset: 0.85 }, { translate: "0 0", opacity: 0 }], delay);
  }

  #fade(face, place, delay) {
    if (place) this.#play(face, place, [{ opacity: 1 }, { opacity: 0, scale: 1.6 }], delay);
  }

  /** The piece that has arrived starts from where it was. */
  #slide(from, to, delay) {
    if (!from || !to) return;
    to.animate([{ zIndex: 3 }, { zIndex: 3 }], { duration: MOVE_MS + delay });
    standingOn(to)?.animate([{ translate: offset(from, to) }, { translate: "0 0" }], timing(delay));
  }

  #pop(place, delay) {
    standingOn(place)?.animate([{ scale: 0.2, opacity: 0 }, { scale: 1, opacity: 1 }], { ...timing(delay), duration: MOVE_MS / 2 });
  }

  #play(face, where, frames, delay, fills = false) {
    const layer = this.#root.querySelector(".rc-stage") ?? this.#root.appendChild(make("div.stage", { "aria-hidden": "true" }));
    const [box, corner] = [where, layer].map((element) => element.getBoundingClientRect());
    const size = fills ? `width: ${box.width}px; height: ${box.height}px` : "";
    const style = `left: ${box.x + box.width / 2 - corner.x}px; top: ${box.y + box.height / 2 - corner.y}px; ${size}`;
    const ghost = layer.appendChild(make("span.ghost", { style }, face));
    ghost.animate(frames, { ...timing(delay), fill: "none" }).onfinish = () => ghost.remove();
  }
}

function standingOn(place) {
  return [...(place?.querySelectorAll(".rc-counter, .rc-ground, .rc-sign") ?? [])].findLast((mark, at, all) => mark.matches(".rc-counter") || !all.some((other) => other.matches(".rc-counter")));
}

function timing(delay) {
  return { duration: MOVE_MS, delay, easing: "ease-in-out", fill: "backwards" };
}

/** From the middle of one element to that of the other. */
function offset(from, to) {
  const [one, other] = [from, to].map((element) => element.getBoundingClientRect());
  return `${one.x + one.width / 2 - other.x - other.width / 2}px ${one.y + one.height / 2 - other.y - other.height / 2}px`;
}
