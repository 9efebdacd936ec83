// Draws what one viewer may see of a play: the table, the question, and the story so far.

import { questionFor } from "./bearings.js";
import { chancePrompt, choicePrompt, ruleInForce, tellEnding } from "./narration.js";
import { BYSTANDER, routeOf } from "./observations.js";
import { make, piece, seatPiece } from "./pieces.js";
import { PERSON } from "./play_in_progress.js";
import { tabletop } from "./tabletop.js";
import { factsRow, localsAt, taskPrompt, taskRule } from "./task.js";
import { lastResult, storyPanel, whyItEnded } from "./telling.js";

const MOST_DICE = 10;
const MOST_SINCE_ROLL = 8;
/** Whoever picks for chance or looks into a fault. Either can give away anybody's secrets. */
export const REFEREE = -2;

/**
 * `handing` stands in for the question while the screen waits for somebody else. `choiceFor` is given the question
 * if the viewer must answer it. Gives the element, and the entries of the story that it tells.
 */
export function drawScreen(play, seat, { handing, remarks, choiceFor }) {
  const { engine } = play;
  const { bundle, pause } = engine;
  const onlooker = play.onlookers.get(seat === REFEREE ? BYSTANDER : seat);
  const { mover, question: known } = seat === REFEREE ? { mover: null, question: pause?.exact } : onlooker.asked(engine);
  const question = mover === seat ? questionFor(onlooker, engine) : known;
  const isCovered = handing || (seat === BYSTANDER && bundle.hasSecrets && play.people.length > 0 && pause);
  const [picture, notices, told] = isCovered ? [onlooker.unmarked, [], []] : [onlooker.picture, onlooker.notices, onlooker.story.entries];
  const choice = play.waitsForPerson && !handing ? choiceFor(question) : null;
  choice?.beginDrawing();
  const locals = isCovered ? [] : localsAt(engine, question);
  const ending = engine.ending && endingFor(engine, seat);
  const turn = make(
    "div.turn",
    { tabindex: -1 },
    remarks,
    ending && [tellEnding(bundle, ending), whyItEnded(bundle, told, ending)],
    handing ?? (pause && make("p.prompt", {}, promptFor(play, onlooker, mover, question, choice))),
    !isCovered && question && factsRow(bundle, locals, question, picture, mover),
    choice && taskRule(bundle, question),
    choice?.panel(),
    diceTray(bundle, notices),
    lastResult(bundle, told, seat),
  );
  const before = play.lastSeen.get(onlooker.seat);
  const table = tabletop(bundle, picture, { before, choice, mover, locals, captions: seatCaptions(play, seat, onlooker) });
  const rule = !handing && !choice && ruleInForce(bundle, (ending ?? question)?.rule);
  return [make("div.play", {}, table, make("div.side", {}, turn, rule, storyPanel(bundle, told))), told];
}

function seatCaptions({ engine, seats, people }, seat, { story }) {
  const { hasSecrets, teams } = engine.bundle;
  // A score could give away what is hidden.
  const scores = hasSecrets ? story.scores : engine.scores();
  return [...seats].map((kind, at) => {
    const role = kind !== PERSON ? "bot" : at === seat && (people.length > 1 ? "in view" : "you");
    const team = teams.length > 0 && teams[at] !== "none" && `team ${teams[at]}`;
    return [role, team, Number.isFinite(scores[at]) && `score ${scores[at]}`].filter(Boolean).join(" · ");
  });
}

function endingFor({ bundle, ending }, seat) {
  if (!bundle.hasSecrets || seat === REFEREE) return ending;
  return { how: ending.how, winners: ending.winners, scores: bundle.hasOpenScores ? ending.scores : [] };
}

function promptFor(play, onlooker, mover, question, choice) {
  const { engine } = play;
  const { bundle, pause } = engine;
  if (mover !== null && choice) return taskPrompt(bundle, mover, question, choice.part);
  if (mover === onlooker.seat && play.isForced) return [seatPiece(bundle, mover), " has only one option."];
  if (mover !== null) return choicePrompt(bundle, mover, question);
  if (choice) return chancePrompt(bundle, pause, pause.route.length ? routeOf(bundle, engine.preview(0)) : []);
  return onlooker.isWaiting ? "Waiting for the others" : "Chance decides";
}

/** The latest run of rolls, while it is still news. */
function diceTray(bundle, notices) {
  const isRoll = ({ kind, seat, route, type }) => kind === "pick" && seat === null && !route.length && type?.isDie;
  const lately = notices.slice(-MOST_DICE - MOST_SINCE_ROLL);
  if (!lately.slice(-MOST_SINCE_ROLL).some(isRoll)) return null;
  const rolls = lately.slice(0, lately.findLastIndex(isRoll) + 1);
  const run = rolls.slice(rolls.findLastIndex((notice) => !isRoll(notice)) + 1).slice(-MOST_DICE);
  return make("div.group.tray", {}, make("span.label", {}, "Last roll"), run.map(({ value, type }) => piece(bundle, value, type)));
}
