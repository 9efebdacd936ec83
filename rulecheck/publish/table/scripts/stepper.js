// The <rulecheck-steps> element: a recorded play to step through, with nothing hidden.

import { typeOf } from "./choice.js";
import { Engine } from "./engine.js";
import { loadBundle } from "./bundles.js";
import { unpackPicks } from "./links.js";
import { showMoves } from "./motion.js";
import { chancePrompt, choicePrompt, ruleInForce, tellEnding } from "./narration.js";
import { revelation, routeOf } from "./observations.js";
import { make } from "./pieces.js";
import { Story } from "./story.js";
import { tabletop } from "./tabletop.js";
import { lastResult, storyPanel, whyItEnded } from "./telling.js";

/** Takes an option, or with none starts play, and tells the story of it with nothing left out. */
function refereedStep(engine, story, option) {
  const { bundle, pause, mover } = engine;
  const value = pause && engine.option(option);
  const step = pause ? engine.step(option) : engine.start();
  const reveals = step.events.filter(({ kind }) => kind === "Announced" || kind === "Exposed");
  const heard = new Map(reveals.map((event) => [event, revelation(bundle, event)]));
  const move = pause && {
    kind: "pick",
    seat: mover,
    isSeen: true,
    value,
    label: value === undefined ? pause.decline : pause.labels[value],
    subject: pause.subject,
    die: pause.exact.die,
    type: typeOf(pause, pause.exact.isDie),
    route: routeOf(bundle, step.events),
  };
  const picked = move ? [[{}, move]] : [];
  story.follow({ ...step, events: [...picked.map(([event]) => event), ...step.events] }, new Map([...picked, ...heard]), { picture: step.after, notices: [] });
  return { move, view: step.after, pause: step.pause, mover: step.mover, ending: step.ending };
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
    const story = new Story(engine.bundle);
    const frames = [undefined, ...unpackPicks(this.dataset.picks)].map((option) => refereedStep(engine, story, option));
    for (const [step, frame] of frames.entries()) {
      frame.route = frames[step + 1]?.move.route ?? (frame.pause && routeOf(engine.bundle, engine.preview(0)));
    }
    const last = frames.length - 1;
    const slider = make("input", { type: "range", min: 0, max: last, "aria-label": "Step" });
    const [count, picture] = [make("span.count", { role: "status" }), make("div.play")];
    const goTo = (wanted) => {
      const step = (slider.value = this.dataset.step = Math.max(0, Math.min(last, wanted)));
      count.textContent = step ? `Step ${step} of ${last}` : "The start";
      const told = story.entries.filter(({ stretch }) => stretch <= step);
      picture.replaceChildren(...this.#picture(engine.bundle, frames, step, told));
      showMoves(this, engine.bundle, told, story);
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

  #picture(bundle, frames, step, told) {
    const { view, pause, mover, ending, route } = frames[step];
    const loopFrom = Number(this.dataset.loopFrom);
    const loop =
      step === frames.length - 1 && loopFrom >= 0
        ? `This is the same position as ${loopFrom ? `after step ${loopFrom}` : "at the start"}, so play can go round for ever.`
        : step === loopFrom && "The loop starts here.";
    const next = pause && (mover === null ? chancePrompt(bundle, pause, route) : choicePrompt(bundle, mover, pause.exact));
    const now = ending ? [tellEnding(bundle, ending), whyItEnded(bundle, told, ending)] : make("p.prompt", {}, "Next: ", next);
    return [
      tabletop(bundle, view, { before: frames[step - 1]?.view, mover }),
      make(
        "div.side",
        {},
        make("div.turn", {}, lastResult(bundle, told.filter(({ stretch }) => stretch === step)), now, loop && make("p", {}, loop)),
        // Where a play stops, the rule in force is the one at issue. In a loop no one rule is.
        step === frames.length - 1 && !loop && ruleInForce(bundle, (pause?.exact ?? ending).rule),
        storyPanel(bundle, told, loopFrom),
      ),
    ];
  }
}
