// Replaces what the table shows, and leaves the keyboard, the open piles and the scrolling as they were.

const AREAS = [".rc-toolbar", ".rc-turn", ".rc-board", ".rc-tabletop", ".rc-side"];
const MARKS = ["name", "data-site", "data-part", "data-pick", "data-confirm", "data-back", "href", "aria-label"];

export class Redrawer {
  #root;
  /** Where the keyboard was. It is kept while there is nothing there to press, as when a bot moves. */
  #spot = null;
  #standIn = null;

  constructor(root) {
    this.#root = root;
  }

  redraw(change) {
    const [root, focused] = [this.#root, document.activeElement];
    const piles = (selector) => [...root.querySelectorAll(`${selector}[data-pile]`)];
    const opened = new Map(piles("details").map(({ dataset, open }) => [dataset.pile, open]));
    const scrolled = new Map(piles("div").map(({ dataset, scrollLeft, scrollTop }) => [dataset.pile, [scrollLeft, scrollTop]]));
    const hasFocus = root.contains(focused);
    if (hasFocus && focused !== this.#standIn) this.#spot = this.#spotOf(focused);
    change();
    for (const details of piles("details")) details.open = opened.get(details.dataset.pile) ?? false;
    for (const part of piles("div")) if (scrolled.get(part.dataset.pile)?.some(Boolean)) part.scrollTo(...scrolled.get(part.dataset.pile));
    if (hasFocus && !(focused.isConnected && !focused.disabled)) this.#refocus();
  }

  #spotOf(element) {
    const area = AREAS.find((selector) => element.closest(selector)) ?? "";
    const mark = MARKS.find((key) => element.hasAttribute(key));
    const same = mark && `${area} [${mark}="${CSS.escape(element.getAttribute(mark))}"]`;
    return { area, same, nth: same ? [...this.#root.querySelectorAll(same)].indexOf(element) : 0 };
  }

  #refocus() {
    const [root, { area, same, nth }] = [this.#root, this.#spot];
    const alike = same ? [...root.querySelectorAll(same)].filter((element) => !element.disabled) : [];
    const kept = alike[nth] ?? alike[0];
    // The button of a hand-over is never among these, or a repeated key would press it.
    const usable = (within) => root.querySelector(`${within} :is(.rc-pick, .rc-options :is(button, input)):enabled:not([data-back], [data-passive])`);
    // A place that has been played on keeps the keyboard for as long as there is something to pick around it.
    const isStranded = kept?.matches("span[data-site]") && !usable(".rc-board") && usable(".rc-turn");
    const target = (!isStranded && kept) || usable(area) || usable(".rc-board") || usable(".rc-turn");
    this.#standIn = target ? null : root.querySelector(".rc-turn");
    (target || this.#standIn).focus({ preventScroll: true });
  }
}
