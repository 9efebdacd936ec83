// The <rulecheck-steps> element: a recorded play to step through, with nothing hidden.

import { typeOf } from "./choice.js";
import { Engine } from "./engine.js";
import { loadBundle } from "./bundles.js";
import { unpackPicks } from "./links.js";
import { chancePrompt, choicePrompt, ruleInForce, storyPanel, tellEnding } from "./narration.js";
import { routeOf } from "./observations.js";
import { make } from "./pieces.js";
import { tabletop } from "./tabletop.js";

const LINES_TOLD = 6;

/** Takes an option, and gives the step with a notice of the pick that leaves nothing out. */
function refereedStep(engine, option) {
  const { pause, mover } = engine;
  const value = engine.option(option);
  const { events, after } = engine.step(option);
  const label = value === undefined ? pause.decline : pause.labels[value];
  const { die, isDie } = pause.exact;
  const about = { subject: pause.subject, die, type: typeOf(pause, isDie), route: routeOf(engine.bundle, events) };
  return { after, move: { kind: "pick", seat: mover, isSeen: true, label, value, ...about } };
}

export class StepsElement extends HTMLElement {
  connectedCallback() {
    const watcher = new IntersectionObserver((entries) => {
      if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
      watcher.disconnect();
      this.#open().catch((problem) => this.replaceChildren(make("p.notice", { role: "alert" }, problem.message)));
    });
    watcher.observe(this);
  }

  async #open() {
    const engine = await Engine.of(await loadBundle(this.dataset.bundle));
    const frames = [undefined, ...unpackPicks(this.dataset.picks)].map((option) => {
      const { move, after } = option === undefined ? engine.start() : refereedStep(engine, option);
      const { pause, mover, ending } = engine;
      return { move, view: after, pause, mover, ending };
    });
    for (const [step, frame] of frames.entries()) {
      frame.route = frames[step + 1]?.move.route ?? (frame.pause && routeOf(engine.bundle, engine.preview(0)));
    }
    const last = frames.length - 1;
    const slider = make("input", { type: "range", min: 0, max: last, "aria-label": "Step" });
    const [count, picture] = [make("span.count", { role: "status" }), make("div.play")];
    const goTo = (wanted) => {
      const step = (slider.value = this.dataset.step = Math.max(0, Math.min(last, wanted)));
      count.textContent = step ? `Step ${step} of ${last}` : "The start";
      picture.replaceChildren(...this.#picture(engine.bundle, frames, step));
    };
    slider.addEventListener("input", () => goTo(slider.valueAsNumber));
    const tool = (name, wanted) => make("button.tool", { name, click: () => goTo(wanted(slider.valueAsNumber)) }, name);
    const tools = [
      tool("Start", () => 0),
      tool("Back", (step) => step - 1),
      tool("Next", (step) => step + 1),
      tool("Next choice", (step) => {
        const found = frames.findIndex(({ move }, at) => at > step && move.seat !== null);
        return found < 0 ? last : found;
      }),
      tool("End", () => last),
    ];
    this.replaceChildren(make("div.toolbar", {}, last > 0 && [tools, slider], count), picture);
    goTo(last);
  }

  #picture(bundle, frames, step) {
    const { view, pause, mover, ending, route } = frames[step];
    const moves = frames.slice(Math.max(1, step - LINES_TOLD + 1), step + 1).map(({ move }) => move);
    const loopFrom = Number(this.dataset.loopFrom);
    const loop =
      step === frames.length - 1 && loopFrom >= 0
        ? `This is the same position as ${loopFrom ? `after step ${loopFrom}` : "at the start"}, so play can go round for ever.`
        : step === loopFrom && "The loop starts here.";
    const next = pause && (mover === null ? chancePrompt(bundle, pause, route) : choicePrompt(bundle, mover, pause.exact));
    const now = ending ? tellEnding(bundle, ending) : make("p.prompt", {}, "Next: ", next);
    return [
      tabletop(bundle, view, { before: frames[step - 1]?.view, mover }),
      make(
        "div.side",
        {},
        make("div.turn", {}, now, loop && make("p", {}, loop)),
        storyPanel(bundle, moves),
        ruleInForce(bundle, (pause?.exact ?? ending).rule),
      ),
    ];
  }
}
