// The <rulecheck-play> element: a table at which people and bots play.

import { Choice } from "./choice.js";
import { Engine } from "./engine.js";
import { loadKit } from "./kits.js";
import { make, piece, seatPiece } from "./pieces.js";
import { nearest, seating, setupForm } from "./setup.js";
import { BYSTANDER } from "./sights.js";
import { PERSON, SEARCH, Sitting, packPicks, unpackPicks } from "./sitting.js";
import { tabletop } from "./tabletop.js";
import { prompt, ruleInForce, storyPanel, tellEnding } from "./telling.js";

const BOT_PAUSE_MS = 350;
const BURST_MS = 40;
const LINK_PAUSE_MS = 150;
const MOST_TOLD = 150;
const MOST_DICE = 10;

export class PlayElement extends HTMLElement {
  #menu;
  #configuration;
  #sitting;
  #toolbarFor;
  #choice = null;
  /** The seat whose view is on the screen, when people take turns at it. */
  #atScreen = BYSTANDER;
  #notice = "";
  #timer;
  #linkTimer;
  #openings = 0;
  #status = make("div.status", { role: "status" });
  #body = make("div");

  connectedCallback() {
    this.#menu = JSON.parse(this.dataset.menu);
    this.replaceChildren(this.#body, this.#status);
    // By the time of the event, the link to the play in progress may have been written over the new one.
    addEventListener("hashchange", ({ newURL }) => newURL.includes("seed=") && this.#restore(newURL));
    this.#restore(location.href);
  }

  get sitting() {
    return this.#sitting;
  }

  async #restore(address) {
    const link = new URLSearchParams(new URL(address).hash.slice(1));
    const { configurations } = this.#menu;
    const named = configurations.find(({ name }) => name === link.get("game"));
    const terms = { seats: link.get("seats") || PERSON + SEARCH, byHand: link.get("chance") === "hand" };
    if (link.has("seed")) terms.seed = Number(link.get("seed")) >>> 0;
    if (!(await this.#open(named ?? configurations[0], terms))) return;
    const isWhole = this.#sitting.replay(unpackPicks(link.get("picks") ?? ""));
    const isSealed = !link.has("seal") || link.get("seal") === this.#sitting.seal.toString(36);
    if (link.has("game") && !(named && isWhole && isSealed)) {
      this.#sitting.replay([]);
      this.#notice = "This link is damaged, or was made under other rules, so here is a new game.";
    }
    this.#goOn();
  }

  /** Gives whether the table is laid: another game may have been asked for in the meantime. */
  async #open(configuration, { seats, byHand, seed = crypto.getRandomValues(new Uint32Array(1))[0] }) {
    const opening = ++this.#openings;
    clearTimeout(this.#timer);
    clearTimeout(this.#linkTimer);
    this.ariaBusy = "true";
    try {
      const isSame = configuration === this.#configuration;
      const engine = isSame ? this.#sitting.engine : await Engine.of(await loadKit(configuration.kit));
      if (opening !== this.#openings) return false;
      this.#sitting = new Sitting(engine, { seats: seating(engine.kit, seats), seed, byHand });
      [this.#configuration, this.#atScreen, this.#notice] = [configuration, BYSTANDER, ""];
      return true;
    } catch (problem) {
      this.#body.prepend(make("p.notice", { role: "alert" }, problem.message));
      this.ariaBusy = "false";
      return false;
    }
  }

  async #newGame(configuration, changed) {
    const { seats, byHand } = this.#sitting;
    const earlier = this.#configuration.settings;
    if (!(await this.#open(configuration, { seats, byHand }))) return;
    const others = this.#menu.settings.filter(({ name }) => name !== changed && configuration.settings[name] !== earlier[name]);
    if (others.length) this.#notice = `To go with that, these changed too: ${others.map(({ label }) => label).join(", ")}.`;
    this.#goOn();
  }

  #setSeats(seats, byHand) {
    const { engine, seed, picks } = this.#sitting;
    this.#sitting = new Sitting(engine, { seats, seed, byHand });
    this.#sitting.replay(picks);
    this.#atScreen = BYSTANDER;
    this.#goOn();
  }

  /** Lets chance and the bots move until a person must, in bursts that keep the page alive. */
  #goOn(mayBotMove = false) {
    clearTimeout(this.#timer);
    const [sitting, started] = [this.#sitting, performance.now()];
    const { engine } = sitting;
    const isAlone = () => engine.pause !== null && !sitting.waitsForPerson;
    const isHurried = matchMedia("(prefers-reduced-motion: reduce)").matches;
    while (isAlone() && performance.now() - started < BURST_MS) {
      if (engine.mover !== null && engine.optionCount > 1 && !isHurried) {
        if (!mayBotMove) break;
        mayBotMove = false;
      }
      sitting.stepAlone();
    }
    const pick = (option) => this.#change(() => sitting.step(option));
    this.#choice = sitting.waitsForPerson ? new Choice(engine, pick, () => this.#draw()) : null;
    if (isAlone()) this.#timer = setTimeout(() => this.#goOn(true), isHurried || engine.mover === null ? 0 : BOT_PAUSE_MS);
    this.ariaBusy = `${isAlone()}`;
    this.#draw();
    // Browsers refuse to rewrite the address many times a second.
    clearTimeout(this.#linkTimer);
    this.#linkTimer = setTimeout(() => history.replaceState(null, "", this.#link()), LINK_PAUSE_MS);
  }

  #change(act) {
    this.#notice = "";
    act();
    this.#goOn();
  }

  #link() {
    const { seats, seed, byHand, picks, seal } = this.#sitting;
    const chance = byHand ? "hand" : "auto";
    const parts = { game: this.#configuration.name, seats, chance, seed, seal: seal.toString(36), picks: packPicks(picks) };
    return new URL(`#${new URLSearchParams(parts)}`, location.href).href;
  }

  async #copyLink() {
    history.replaceState(null, "", this.#link());
    try {
      await navigator.clipboard.writeText(this.#link());
      this.#notice = "The link is copied. It brings back this play, with every seat's secrets.";
    } catch {
      this.#notice = "The address of this page is now the link. It brings back this play, with every seat's secrets.";
    }
    this.#draw();
  }

  /** Whose view to show, and who must be handed the screen first, if anybody. */
  #viewer() {
    const { people, engine, waitsForPerson } = this.#sitting;
    if (people.length < 2) return [people[0] ?? BYSTANDER, null];
    const asked = waitsForPerson ? engine.mover : null;
    if (asked === null) return [engine.kit.hasSecrets && !engine.pause ? BYSTANDER : this.#atScreen, null];
    if (!engine.kit.hasSecrets || asked === this.#atScreen) return [asked, null];
    this.#atScreen = BYSTANDER;
    return [BYSTANDER, asked];
  }

  #draw() {
    const sitting = this.#sitting;
    const { kit, pause, mover, ending } = sitting.engine;
    const [seat, next] = this.#viewer();
    const { view, story } = sitting.onlookers.get(seat);
    const choice = next === null ? this.#choice : null;
    choice?.beginDrawing();
    // A score could give away what is hidden.
    const scores = kit.hasSecrets ? [] : sitting.engine.scores();
    const captions = [...sitting.seats].map((kind, at) => {
      const role = kind !== PERSON ? "bot" : at === seat && (sitting.people.length > 1 ? "in view" : "you");
      return [role, Number.isFinite(scores[at]) && `score ${scores[at]}`].filter(Boolean).join(" · ");
    });
    const turn = make("div.turn", {}, ending ? tellEnding(kit, ending) : this.#asking(next, choice), this.#dice(story));
    this.#replace(
      this.#notice ? make("p.notice", {}, this.#notice) : "",
      make(
        "div.play",
        {},
        tabletop(kit, view, { before: sitting.lastSeen.get(seat), choice, mover, captions }),
        make(
          "div.side",
          {},
          turn,
          next === null && ruleInForce(kit, (pause ?? ending).rule),
          storyPanel(kit, story.slice(-MOST_TOLD)),
        ),
      ),
    );
    if (ending || sitting.waitsForPerson) this.#status.textContent = this.#notice || turn.querySelector("p").textContent;
  }

  #asking(next, choice) {
    const { engine } = this.#sitting;
    const { kit, pause, mover } = engine;
    if (next === null) return [make("p.prompt", {}, prompt(kit, pause, mover, engine.bags())), choice?.panel()];
    const click = () => this.#change(() => (this.#atScreen = next));
    return [
      make("p.prompt", {}, "Hand the screen to ", seatPiece(kit, next)),
      make("div.options", {}, make("button.action", { "data-handover": true, click }, "Show my view")),
    ];
  }

  /** The dice that have been rolled since the choice before last. */
  #dice(story) {
    const isRoll = ({ pause, isUnseen }) => pause?.kind === "roll" && pause.type.isDie && !isUnseen;
    const lately = story.slice(-2 * MOST_DICE);
    const rolls = lately.slice(0, lately.findLastIndex(isRoll) + 1);
    const run = rolls.slice(rolls.findLastIndex((sight) => !isRoll(sight)) + 1).slice(-MOST_DICE);
    const faces = run.map(({ pick, pause }) => piece(this.#sitting.engine.kit, pick, pause.type));
    return run.length > 0 && make("div.group.tray", {}, make("span.label", {}, "Last roll"), faces);
  }

  #toolbar() {
    const sitting = this.#sitting;
    const { configurations } = this.#menu;
    const tool = (name, click) => make("button.tool", { name, click }, name);
    const form = setupForm(this.#menu, this.#configuration, sitting, {
      setSetting: (name, value) => this.#newGame(nearest(configurations, this.#configuration.settings, name, value), name),
      setSeats: (seats, byHand) => this.#setSeats(seats, byHand),
    });
    return make(
      "div.toolbar",
      {},
      tool("New game", () => this.#newGame(this.#configuration)),
      tool("Undo", () => this.#change(() => sitting.undo())),
      tool("Copy link", () => this.#copyLink()),
      make("details.setup", { "data-pile": "setup" }, make("summary", { name: "setup" }, "Options and players"), form),
    );
  }

  /** Swaps the contents, keeping open what was open and leaving the keyboard somewhere useful. */
  #replace(...contents) {
    const body = this.#body;
    const focused = body.contains(document.activeElement) ? document.activeElement : null;
    const opened = [...body.querySelectorAll("details[open]")].map(({ dataset }) => dataset.pile);
    // The toolbar stays while a sitting lasts: an open list of options would close if it were replaced.
    if (this.#toolbarFor !== this.#sitting) body.replaceChildren(this.#toolbar(), make("div"));
    this.#toolbarFor = this.#sitting;
    body.querySelector("[name=Undo]").disabled = !this.#sitting.turns.length;
    body.lastChild.replaceChildren(...contents);
    for (const details of body.querySelectorAll("details")) details.open = opened.includes(details.dataset.pile);
    if (!focused || (focused.isConnected && !focused.disabled)) return;
    const mark = ["name", "data-part", "data-cell"].find((key) => focused.hasAttribute(key));
    const same = mark && `[${mark}="${CSS.escape(focused.getAttribute(mark))}"]:not(:disabled)`;
    const wanted = [same, ".rc-grid button:enabled", ".rc-options :is(button, input):enabled", ".rc-turn"];
    body.querySelector(".rc-turn").tabIndex = -1;
    wanted.map((selector) => selector && body.querySelector(selector)).find(Boolean).focus({ preventScroll: true });
  }
}
