// The <rulecheck-play> element: a table at which people and bots play.

import { choiceAt } from "./choice_in_parts.js";
import { Engine } from "./engine.js";
import { loadBundle } from "./bundles.js";
import { Handover } from "./handover.js";
import { readLink, writeLink } from "./links.js";
import { showMoves } from "./motion.js";
import { BYSTANDER } from "./observations.js";
import { guardPage } from "./page_guards.js";
import { cardList, make, seatPiece } from "./pieces.js";
import { PERSON, PlayInProgress, SEARCH } from "./play_in_progress.js";
import { Redrawer } from "./redrawing.js";
import { SavedPlays } from "./saved_plays.js";
import { REFEREE, drawScreen } from "./screen.js";
import { breakdownWarning, earlierPlays, nearest, readersConfiguration, seating, setupForm } from "./setup.js";

const BOT_PAUSE_MS = 350;
const FORCED_PAUSE_MS = 900;
const BURST_MS = 40;
const LINK_PAUSE_MS = 150;

export class PlayElement extends HTMLElement {
  #menu;
  #configuration;
  #playInProgress;
  #toolbarFor;
  #choice = null;
  /** Who has taken the screen, by the button of a hand-over. In a game with secrets, only their view is drawn. */
  #atScreen = BYSTANDER;
  #handover = new Handover(this);
  #notice = "";
  #timer;
  #linkTimer;
  #openings = 0;
  #status = make("div.status", { role: "status" });
  #body = make("div");
  #redrawer = new Redrawer(this.#body);
  #saved = new SavedPlays();
  /** What is saved of the play in progress. */
  #record;
  /** The link to the unfinished play that this one has just replaced. */
  #left = null;

  connectedCallback() {
    this.#menu = JSON.parse(this.dataset.menu);
    this.replaceChildren(this.#body, this.#status);
    guardPage();
    // By the time of the event, the link to the play in progress may have been written over the new one.
    addEventListener("hashchange", ({ newURL }) =>
      newURL.includes("seed=") ? this.#restore(new URL(newURL).hash.slice(1)) : this.#writeAddress(),
    );
    this.addEventListener("keydown", ({ key }) => key === "Escape" && this.querySelector("[data-back]")?.click());
    // The Back button can bring the page up as it was left.
    addEventListener("pagehide", () => this.#playInProgress && this.#cover());
    this.#restore(location.hash.includes("=") ? location.hash.slice(1) : this.#latestLink());
  }

  /** A play that is over or not begun gives way to settings that the reader has picked in the rulebook since. */
  #latestLink() {
    const [latest] = this.#saved.all;
    const wanted = readersConfiguration(this.#menu.configurations)?.name;
    const isNew = wanted && wanted !== latest?.readersPick;
    return isNew && !latest?.isUnderWay ? `game=${wanted}` : (latest?.link ?? "");
  }

  get playInProgress() {
    return this.#playInProgress;
  }

  async #restore(link) {
    const { game, picks, seal, seats = PERSON + SEARCH, ...terms } = readLink(link);
    const { configurations } = this.#menu;
    const named = configurations.find(({ name }) => name === game);
    this.#left = null;
    if (!(await this.#open(named ?? configurations[0], { seats, ...terms }))) return;
    const play = this.#playInProgress;
    const isWhole = play.replay(picks) && (seal ?? play.seal) === play.seal;
    if (game !== undefined && !(named && isWhole)) {
      play.replay([]);
      this.#notice = "This link is damaged, or was made under other rules, so here is a new game.";
    } else {
      this.#record = { ...this.#saved.recordFor(link), isUnderWay: play.turns.length > 0 };
    }
    this.#cover();
  }

  /** Gives whether the table is laid: another game may have been asked for in the meantime. */
  async #open(configuration, { seats, seed = crypto.getRandomValues(new Uint32Array(1))[0], ...terms }) {
    const opening = ++this.#openings;
    clearTimeout(this.#timer);
    clearTimeout(this.#linkTimer);
    this.ariaBusy = "true";
    try {
      const isSame = configuration === this.#configuration;
      const engine = isSame ? this.#playInProgress.engine : await Engine.of(await loadBundle(configuration.bundle));
      if (opening !== this.#openings) return false;
      this.#playInProgress = new PlayInProgress(engine, { seats: seating(engine.bundle, seats), seed, ...terms });
      [this.#configuration, this.#notice, this.#record] = [configuration, "", this.#saved.recordFor(null)];
      if (configuration.goal) document.querySelector(".rc-goal > span")?.replaceChildren(configuration.goal);
      this.#coverIfShared();
      return true;
    } catch (problem) {
      this.#body.prepend(make("p.notice", { role: "alert" }, problem.message));
      this.ariaBusy = "false";
      return false;
    }
  }

  async #newGame(configuration, changed) {
    const [earlier, { engine, terms }] = [this.#configuration.settings, this.#playInProgress];
    const left = this.#record.isUnderWay && !engine.ending ? this.#record.link : this.#left;
    if (!(await this.#open(configuration, { ...terms, seed: undefined }))) return;
    this.#left = left;
    const others = this.#menu.settings.filter(({ name }) => name !== changed && configuration.settings[name] !== earlier[name]);
    if (others.length) this.#notice = `To go with that, these changed too: ${others.map(({ label }) => label).join(", ")}.`;
    this.#goOn();
  }

  #setTerms(changed) {
    const { engine, terms, picks } = this.#playInProgress;
    this.#playInProgress = new PlayInProgress(engine, { ...terms, ...changed });
    this.#playInProgress.replay(picks);
    this.#cover();
  }

  #cover() {
    this.#atScreen = BYSTANDER;
    this.#goOn();
  }

  /** Somebody who plays alone keeps the screen. */
  #coverIfShared() {
    const { people } = this.#playInProgress;
    if (people.length !== 1 || people[0] !== this.#atScreen) this.#atScreen = BYSTANDER;
  }

  #undo() {
    this.#coverIfShared();
    this.#change(() => this.#playInProgress.undo());
  }

  /** Lets chance and the bots move until a person must, in bursts that keep the page alive. */
  #goOn(isResumed = false) {
    clearTimeout(this.#timer);
    const [play, started] = [this.#playInProgress, performance.now()];
    const { engine } = play;
    const isAlone = () => engine.pause !== null && !play.waitsForPerson;
    const isHurried = matchMedia("(prefers-reduced-motion: reduce)").matches;
    // A wait must not tell how many options a bot has, nor how many steps its part of a `together` takes.
    const isPaced = () =>
      !isHurried && engine.mover !== null && !play.isVeiled && (engine.bundle.hasSecrets || engine.optionCount > 1 || play.isForced);
    const wasVeiled = play.isVeiled;
    let mayBotMove = isResumed;
    while (isAlone() && performance.now() - started < BURST_MS) {
      if (!isResumed && play.mayThinkInSecret) break;
      if (isPaced()) {
        if (!mayBotMove) break;
        mayBotMove = false;
      }
      play.stepAlone();
    }
    this.#choice = null;
    this.ariaBusy = `${isAlone()}`;
    this.#save();
    if (isAlone()) this.#timer = setTimeout(() => this.#goOn(true), !isPaced() ? 0 : play.isForced ? FORCED_PAUSE_MS : BOT_PAUSE_MS);
    if (isAlone() && isResumed && wasVeiled && play.isVeiled) return;
    const owedMs = play.takeOwedMs();
    if (owedMs > 0) {
      clearTimeout(this.#timer);
      this.ariaBusy = "true";
      this.#timer = setTimeout(() => this.#goOn(), owedMs);
      return;
    }
    this.#draw();
    // Browsers refuse to rewrite the address many times a second.
    clearTimeout(this.#linkTimer);
    this.#linkTimer = setTimeout(() => this.#writeAddress(), LINK_PAUSE_MS);
  }

  #change(act) {
    this.#notice = "";
    act();
    this.#goOn();
  }

  #pick(option) {
    [this.#record.isUnderWay, this.#left] = [true, null];
    this.#change(() => this.#playInProgress.step(option));
  }

  #save() {
    const play = this.#playInProgress;
    this.#record.link = writeLink(this.#configuration.name, play);
    const readersPick = readersConfiguration(this.#menu.configurations)?.name;
    this.#saved.save({ ...this.#record, readersPick, isUnderWay: this.#record.isUnderWay && !play.engine.ending });
  }

  #writeAddress() {
    if (this.#record?.link) history.replaceState(null, "", `#${this.#record.link}`);
  }

  async #copyLink() {
    this.#writeAddress();
    try {
      await navigator.clipboard.writeText(location.href);
      this.#notice = "The link is copied. It brings back this play, with every seat's secrets.";
    } catch {
      this.#notice = "The address of this page is now the link. It brings back this play, with every seat's secrets.";
    }
    this.#draw();
  }

  /** Who must have the screen for play to go on, or null if it may stay where it is. */
  #needed() {
    const { people, engine, waitsForPerson } = this.#playInProgress;
    const { pause, mover, ending } = engine;
    const alone = people.length === 1 ? people[0] : null;
    if (ending) return ending.how === "fault" ? REFEREE : (alone ?? BYSTANDER);
    if (!waitsForPerson) return this.#atScreen === REFEREE ? BYSTANDER : null;
    return mover ?? (!pause.isPublic ? REFEREE : this.#atScreen === REFEREE ? null : alone);
  }

  /** Whose view to show, and who must be handed the screen first, if anybody. */
  #viewer() {
    const { people, engine, waitsForPerson } = this.#playInProgress;
    if (!engine.bundle.hasSecrets) {
      return [people.length === 1 ? people[0] : ((waitsForPerson ? engine.mover : null) ?? BYSTANDER), null];
    }
    const needed = this.#needed() ?? this.#atScreen;
    if (needed === this.#atScreen) return [needed, null];
    this.#atScreen = BYSTANDER;
    return [BYSTANDER, needed === BYSTANDER ? null : needed];
  }

  #draw() {
    const play = this.#playInProgress;
    const { engine } = play;
    const [seat, next] = this.#viewer();
    const [screen, told] = drawScreen(play, seat, {
      handing: next === null ? null : this.#handing(next),
      remarks: [
        this.#notice !== "" && make("p.notice", {}, this.#notice),
        this.#left && make("p.notice", {}, "This is a new game. ", this.#resumeButton()),
      ],
      choiceFor: (question) => (this.#choice ??= choiceAt(engine, question, (option) => this.#pick(option), () => this.#draw())),
    });
    this.#replace(screen);
    // Of a result that is too long for its room, the end matters most.
    for (const result of screen.querySelectorAll(".rc-last-result")) {
      result.onscroll = () => result.toggleAttribute("data-scrolled", result.scrollTop > 0);
      result.scrollTop = result.scrollHeight;
    }
    showMoves(this, engine.bundle, told, play.onlookers);
    this.#handover.standClear();
    const said = [".rc-prompt", ".rc-total"].map((selector) => screen.querySelector(selector)?.textContent ?? "").join(" ");
    this.#status.textContent = engine.ending || play.waitsForPerson ? this.#notice || said.trim() : "";
  }

  #resumeButton() {
    return make("button.tool", { name: "resume", click: () => this.#restore(this.#left) }, "Back to the one you left");
  }

  #handing(next) {
    const { bundle, ending } = this.#playInProgress.engine;
    const isAlone = this.#playInProgress.people.length === 1;
    const [words, action] =
      next !== REFEREE
        ? [[isAlone ? "You play as " : "Hand the screen to ", seatPiece(bundle, next)], "Show my view"]
        : ending
          ? ["The reason may give away secrets", "Show the reason"]
          : ["Hand the screen to whoever picks for chance", "Show what chance can pick"];
    const button = this.#handover.button(action, () => this.#change(() => (this.#atScreen = next)));
    return [make("p.prompt", {}, words), make("div.handover", {}, button)];
  }

  #toolbar() {
    const playInProgress = this.#playInProgress;
    const { configurations } = this.#menu;
    const tool = (name, click) => make("button.tool", { name, click }, name);
    const form = setupForm(this.#menu, this.#configuration, playInProgress, {
      setSetting: (name, value) => this.#newGame(nearest(configurations, this.#configuration.settings, name, value), name),
      setTerms: (changed) => this.#setTerms(changed),
    });
    const earlier = earlierPlays(this.#saved.others(this.#record), (link) => this.#restore(link));
    return make(
      "div.toolbar",
      {},
      tool("New game", () => this.#newGame(this.#configuration)),
      tool("Undo", () => this.#undo()),
      tool("Copy link", () => this.#copyLink()),
      make("details.setup", { "data-pile": "setup" }, make("summary", { name: "setup" }, "Options", make("span.wide", {}, " and players")), form, earlier),
      cardList(playInProgress.engine.bundle),
      breakdownWarning(this.#configuration),
    );
  }

  #replace(contents) {
    const [body, play] = [this.#body, this.#playInProgress];
    this.#redrawer.redraw(() => {
      // The toolbar stays while a play lasts: an open list of options would close if it were replaced.
      if (this.#toolbarFor !== play) body.replaceChildren(this.#toolbar(), make("div"));
      this.#toolbarFor = play;
      // Whether anybody has picked yet can be a secret.
      body.querySelector("[name=Undo]").disabled = !play.turns.length && !play.engine.bundle.hasSecrets;
      body.lastChild.replaceChildren(contents);
    });
  }
}
