// Draws a story: the whole of it by turns, its latest result, and why the game ended.

import { cardOf, paragraphsOf, turnsOf } from "./condensing.js";
import { siteOf } from "./marks.js";
import { make, seatPiece } from "./pieces.js";
import { causeTitle, sentence } from "./sentences.js";

const MOST_TURNS = 40;
const MOST_PARAGRAPHS = 60;
const MOST_SENTENCES = 30;
const LATEST_PARAGRAPHS = 3;
const LATEST_SENTENCES = 4;
const [NOTHING, ROUTINE, PLAIN, NOTABLE, DECISIVE] = [0, 1, 2, 3, 4];
/** By their first entries. The table is drawn at every click, and only the last turn can have changed. */
const drawnTurns = new WeakMap();

/** In an endless play, the turns after the step `loopFrom` are marked as those that come round again. */
export function storyPanel(bundle, entries, loopFrom = Infinity) {
  const turns = turnsOf(bundle, entries).slice(-MOST_TURNS);
  if (!turns.length) return null;
  const title = "What has happened, latest turn first";
  let named = null;
  const told = turns.map((turn) => {
    const [first, last] = [turn.entries[0], turn.entries.at(-1)];
    const known = drawnTurns.get(first);
    if (known?.last !== last || known.seat !== turn.seat) {
      drawnTurns.set(first, { last, seat: turn.seat, ...drawTurn(bundle, turn, turn.number ? null : named, last.stretch > loopFrom) });
    }
    ({ named } = drawnTurns.get(first));
    return drawnTurns.get(first).element;
  });
  return make("section.story", { tabindex: 0, "aria-label": title }, make("span.label", {}, title), told.reverse());
}

/** A rule is not named again while it goes on, so it gives the last that was `named`. */
function drawTurn(bundle, turn, named, isInLoop) {
  const paragraphs = paragraphsOf(bundle, turn.entries);
  const lines = paragraphs.slice(-MOST_PARAGRAPHS).map(({ cause, entries }) => {
    const isNamed = cause?.form === "rule" && cause.title === named;
    named = cause ? cause.title : named;
    return drawParagraph(bundle, { cause: isNamed ? null : cause, entries }, "li");
  });
  const list = make("ul", {}, paragraphs.length > MOST_PARAGRAPHS && make("li", {}, "…"), lines);
  const heading = [isInLoop && make("span.in-loop", {}, "↻ repeats"), turnHeading(bundle, turn)];
  return { named, element: make("div.told-turn", { "data-in-loop": isInLoop }, heading, list) };
}

/** The most that matters of what has happened since the seat's last pick, short enough to stay in view on a phone. */
export function lastResult(bundle, entries, seat) {
  const own = entries.findLastIndex((entry) => entry.kind === "pick" && entry.seat === seat);
  const turns = turnsOf(bundle, entries.slice(Math.max(own, 0))).slice(-bundle.players - 1);
  const named = new Set();
  // With no headings here, nothing else would say whose a roll is.
  const withTurns = (turn) =>
    paragraphsOf(bundle, turn.entries).map(({ cause, entries }) => ({ cause, entries: entries.map((entry) => ({ ...entry, turnOf: turn.number && turn.seat })) }));
  const paragraphs = turns.flatMap(withTurns).map(({ cause, entries }) => {
    const effect = cause && cause.form !== "rule" && JSON.stringify(cause.title ?? cardOf(bundle, cause));
    const isNews = effect && !named.has(effect);
    named.add(effect);
    const kept = weightiest(entries, LATEST_SENTENCES, (entry) => weightOf(bundle, entry, seat));
    return { cause, entries: kept, weight: Math.max(...kept.map((entry) => weightOf(bundle, entry, seat)), isNews ? DECISIVE : 0) };
  });
  const told = weightiest(paragraphs, LATEST_PARAGRAPHS, ({ weight }) => weight).map((each) => drawParagraph(bundle, each, "p", true));
  return told.some(Boolean) ? make("div.last-result", { role: "group", "aria-label": "Last result" }, told) : null;
}

/** In their order. Of those that weigh the same, the later are kept. */
function weightiest(items, most, weight) {
  const kept = new Set(items.toReversed().toSorted((one, other) => weight(other) - weight(one)).slice(0, most));
  return items.filter((item) => kept.has(item));
}

/** What decides something comes first, then what the others did or did to this seat, and routine last. */
function weightOf(bundle, entry, seat) {
  const { kind, by, isDraw, target, pieces, changes } = entry;
  const { things, tables } = bundle;
  if (kind === "Ended" || entry.isReason) return NOTHING;
  if (["Ranked", "Tested", "exposure"].includes(kind) || (kind === "Named" && entry.types[0].kind)) return DECISIVE;
  if (kind === "pick" || by !== undefined) return (by ?? entry.seat) === seat ? ROUTINE : NOTABLE;
  if (kind === "changes") return changes.some(({ place, from, to }) => siteOf(bundle, things[place]) || (things[place].owner === seat && to < from)) ? NOTABLE : PLAIN;
  if (kind !== "move") return kind === "announcement" ? PLAIN : NOTABLE;
  const isTurnedUp = isDraw && target && things[tables[target.table].first + target.row].owner === null;
  return isTurnedUp ? NOTABLE : isDraw || pieces.includes(null) ? ROUTINE : PLAIN;
}

/** The designer's words for the rule that ended the game, and the test or the ranking that settled it. */
export function whyItEnded(bundle, entries, { winners }) {
  const last = entries.filter(({ stretch }) => stretch === entries.at(-1).stretch);
  const end = last.findIndex(({ kind }) => kind === "Ended");
  if (!winners) return null;
  const start = last.slice(0, end).findLastIndex(({ kind, isReason }) => kind !== "Ranked" && !isReason) + 1;
  const reasons = end < 0 ? [] : last.slice(start, end).map((entry) => sentence(bundle, entry));
  const prose = last[end]?.prose || (end < 0 ? bundle.endings : "");
  return (prose !== "" || reasons.some(Boolean)) && make("p.why", {}, reasons, prose !== "" && make("q", {}, prose));
}

function turnHeading(bundle, { seat, number, isSetUp }) {
  if (isSetUp) return make("div.turn-heading", {}, "Setting up");
  return number && make("div.turn-heading", {}, seat === null ? "Next turn" : [seatPiece(bundle, seat), "’s turn"]);
}

function drawParagraph(bundle, { cause, entries }, tag, isBrief = false) {
  const sentences = entries.slice(-MOST_SENTENCES).map((entry) => sentence(bundle, { ...entry, isBrief }));
  if (!sentences.some(Boolean)) return null;
  const title = cause && make("b.cause", {}, causeTitle(bundle, cause), ": ");
  // What the rules do to a board by themselves is what a new player least expects.
  const isSurprise = cause?.form === "pattern" || entries.every(({ kind, by }) => ["placing", "travel"].includes(kind) && by === undefined);
  const why = !isBrief && isSurprise && cause?.prose && make("small.prose", {}, cause.prose);
  return make(tag, {}, title, entries.length > MOST_SENTENCES && "… ", sentences, why);
}
