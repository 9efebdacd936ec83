// The <rulecheck-steps> element: a recorded play to step through, with nothing hidden.

import { Engine } from "./engine.js";
import { loadKit } from "./kits.js";
import { make } from "./pieces.js";
import { watchedStep } from "./sights.js";
import { unpackPicks } from "./sitting.js";
import { tabletop } from "./tabletop.js";
import { prompt, ruleInForce, storyPanel, tellEnding } from "./telling.js";

const LINES_TOLD = 6;

export class StepsElement extends HTMLElement {
  connectedCallback() {
    const watcher = new IntersectionObserver((sightings) => {
      if (!sightings.some(({ isIntersecting }) => isIntersecting)) return;
      watcher.disconnect();
      this.#open().catch((problem) => this.replaceChildren(make("p.notice", { role: "alert" }, problem.message)));
    });
    watcher.observe(this);
  }

  async #open() {
    const engine = await Engine.of(await loadKit(this.dataset.kit));
    const frames = [undefined, ...unpackPicks(this.dataset.picks)].map((option) => {
      const { move, after } = watchedStep(engine, option);
      const { pause, mover, ending } = engine;
      return { move, view: after, pause, mover, ending, bags: pause && engine.bags() };
    });
    const last = frames.length - 1;
    const slider = make("input", { type: "range", min: 0, max: last, "aria-label": "Step" });
    const [count, picture] = [make("span.count", { role: "status" }), make("div.play")];
    const goTo = (wanted) => {
      const step = (slider.value = this.dataset.step = Math.max(0, Math.min(last, wanted)));
      count.textContent = step ? `Step ${step} of ${last}` : "The start";
      picture.replaceChildren(...this.#picture(engine.kit, frames, step));
    };
    slider.addEventListener("input", () => goTo(slider.valueAsNumber));
    const tool = (name, wanted) => make("button.tool", { name, click: () => goTo(wanted(slider.valueAsNumber)) }, name);
    const tools = [
      tool("Start", () => 0),
      tool("Back", (step) => step - 1),
      tool("Next", (step) => step + 1),
      tool("Next choice", (step) => {
        const found = frames.findIndex(({ move }, at) => at > step && move.mover !== null);
        return found < 0 ? last : found;
      }),
      tool("End", () => last),
    ];
    this.replaceChildren(make("div.toolbar", {}, last > 0 && [tools, slider], count), picture);
    goTo(last);
  }

  #picture(kit, frames, step) {
    const { view, pause, mover, ending, bags } = frames[step];
    const moves = frames.slice(Math.max(1, step - LINES_TOLD + 1), step + 1).map(({ move }) => move);
    const loopFrom = Number(this.dataset.loopFrom);
    const loop =
      step === frames.length - 1 && loopFrom >= 0
        ? `This is the same position as ${loopFrom ? `after step ${loopFrom}` : "at the start"}, so play can go round for ever.`
        : step === loopFrom && "The loop starts here.";
    const now = ending ? tellEnding(kit, ending) : make("p.prompt", {}, "Next: ", prompt(kit, pause, mover, bags));
    return [
      tabletop(kit, view, { before: frames[step - 1]?.view, mover }),
      make(
        "div.side",
        {},
        make("div.turn", {}, now, loop && make("p", {}, loop)),
        storyPanel(kit, moves),
        ruleInForce(kit, (pause ?? ending).rule),
      ),
    ];
  }
}
