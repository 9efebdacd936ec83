// The button that uncovers somebody's secrets. Nothing that was aimed at the screen before it can press it.

import { make } from "./pieces.js";

const QUIET_MS = 600;
const CLEARANCE_PX = 32;
const MOST_MARGIN_PX = 320;

export class Handover {
  #button = null;
  #timer;
  #lastPress = null;
  /** Where the screen was pressed last before the button appeared. */
  #avoided = null;
  #isJustUsed = false;

  constructor(element) {
    const listen = (target, name, listener) => target.addEventListener(name, listener, { capture: true });
    listen(window, "pointerdown", ({ clientX, clientY }) => {
      this.#lastPress = { x: clientX, y: clientY };
      this.#wait();
    });
    listen(window, "keydown", () => this.#wait());
    // A held key, or the rest of a double click on the button, would make a move in the view that it uncovers.
    listen(element, "keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
    listen(element, "click", (event) => {
      this.#isJustUsed &&= event.detail > 1;
      if (this.#isJustUsed) event.stopPropagation();
    });
  }

  /** It stays disabled until hands have been off the screen and keys for a moment. */
  button(words, uncover) {
    const click = () => {
      this.#isJustUsed = true;
      uncover();
    };
    this.#button = make("button.action", { "data-handover": true, disabled: true, click }, words);
    this.#avoided = this.#lastPress;
    this.#wait();
    return this.#button;
  }

  /** Moves the button from under the last press, since slow clicks on one spot outlast any wait. */
  standClear() {
    if (!this.#avoided || !this.#button?.isConnected) return;
    const [{ x, y }, { style }] = [this.#avoided, this.#button];
    const isClear = () => {
      const { left, right, top, bottom } = this.#button.getBoundingClientRect();
      return Math.max(left - x, x - right, top - y, y - bottom) >= CLEARANCE_PX;
    };
    // At the foot of a narrow screen the panel grows upward, so a margin on either side may be the one that helps.
    for (let margin = CLEARANCE_PX; margin <= MOST_MARGIN_PX; margin += CLEARANCE_PX) {
      for (const sides of [`${margin}px 0 0`, `0 0 ${margin}px`]) if (!isClear()) style.margin = sides;
    }
  }

  #wait() {
    if (!this.#button?.disabled) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.standClear();
      this.#button.disabled = false;
    }, QUIET_MS);
  }
}
