// Puts notices, questions, endings and the rule in force into words.

import { indicesOf } from "./bundles.js";
import { copiesIn, copyToken } from "./copies.js";
import { make, piece, seatPiece, thingName } from "./pieces.js";

const MOST_REVEALED = 12;

export function storyPanel(bundle, notices) {
  if (!notices.length) return null;
  const title = "What has happened, latest first";
  const lines = make("ul", {}, storyLines(bundle, notices).reverse());
  return make("section.story", { tabindex: 0, "aria-label": title }, make("span.label", {}, title), lines);
}

/** A line for each notice. Draws in a row between the same two places share one, and so do a zone and its places. */
function storyLines(bundle, notices) {
  const runs = [];
  for (const notice of notices) {
    const last = runs.at(-1)?.[0];
    const isAlike = (key) => JSON.stringify(last?.[key]) === JSON.stringify(notice[key]);
    const isPlaces = notice.kind === "exposure" && "partOf" in bundle.things[notice.shown[0][0]].table;
    if (isPlaces && last?.kind !== "exposure") continue;
    if (isPlaces || (notice.route?.length && ["route", "isSeen", "isLate"].every(isAlike))) runs.at(-1).push(notice);
    else runs.push([notice]);
  }
  return runs.map((run) => make("li", {}, run[0].isLate && "Now shown: ", tell(bundle, run)));
}

function tell(bundle, run) {
  const [notice] = run;
  if (notice.kind === "pick") return tellPicks(bundle, run);
  if (notice.kind === "move") return tellMove(bundle, notice);
  if (notice.kind === "exposure") return tellExposure(bundle, run);
  return [`Revealed: ${notice.label}: `, piece(bundle, notice.value, notice.type, true)];
}

function tellPicks(bundle, run) {
  const [{ seat, route, isSeen, subject, die, label }] = run;
  const picks = isSeen ? make("span.group", {}, run.map((pick) => picked(bundle, pick))) : make("em", {}, "unseen");
  if (route.length) return [`${run.length > 1 ? `${run.length} drawn` : "Drawn"} ${way(bundle, route)}: `, picks];
  if (seat === null) return [`Rolled${rolled(die, subject)}: `, picks];
  const about = subject && label === undefined ? ` (${subject})` : null;
  return [seatPiece(bundle, seat), isSeen ? [" chooses ", picks] : " chooses in secret", about];
}

function picked(bundle, { label, value, type }) {
  return label === undefined ? piece(bundle, value, type, true) : make("q", {}, label);
}

function rolled(die, subject) {
  return die ? ` the ${die}` : subject ? ` for ${subject}` : "";
}

function way(bundle, ends) {
  const name = ({ table, row }) =>
    thingName(bundle, bundle.tables[table], row === null ? [] : indicesOf(bundle.tables[table], row));
  return ends.flatMap((end, place) => (end ? [`${place ? "to" : "from"} ${name(end)}`] : [])).join(" ");
}

function tellMove(bundle, { pieces, origin, target }) {
  const verb = origin && target ? "Moved" : target ? "Added" : "Removed";
  const { type } = bundle.tables[(origin ?? target).table];
  return [`${verb} ${way(bundle, [origin, target])}: `, piece(bundle, pieces, { item: type }, true)];
}

function tellExposure(bundle, [{ shown }, ...places]) {
  const inPlaces = new Map(places.flatMap((notice) => notice.shown));
  if (shown.length > MOST_REVEALED) return `Revealed: ${bundle.things[shown[0][0]].table.label}`;
  const parts = shown.map(([place, value], at) => {
    const { table, indices } = bundle.things[place];
    const copies = table.zone?.places && copiesIn(bundle, bundle.things[place], (thing) => inPlaces.get(thing.place));
    const contents = copies?.length
      ? make("span.group", {}, copies.map((copy) => copyToken(bundle, table, copy)))
      : piece(bundle, value, table.zone ? { item: table.type } : table.type, true);
    return [`${at ? "; " : ""}${thingName(bundle, table, indices)} `, contents];
  });
  return ["Revealed: ", parts];
}

/** With no question, it says only who is asked. */
export function choicePrompt(bundle, mover, question, asked = wholeQuestion(question)) {
  const verb = question?.isSecret ? " secretly chooses" : " chooses";
  return [seatPiece(bundle, mover), verb, asked ? ` ${asked}` : null];
}

function wholeQuestion(question) {
  const parts = question?.parts.map(({ asked }) => asked) ?? [];
  return parts.length && parts.every(Boolean) ? `${parts.slice(0, -1).join(", ")} and ${parts.at(-1)}` : question?.asked;
}

export function chancePrompt(bundle, { exact, subject }, route) {
  return route.length ? `Chance draws ${way(bundle, route)}` : `Chance rolls${rolled(exact.die, subject)}`;
}

export function tellEnding(bundle, { how, winners, scores, check, message }) {
  const seats = (winners ?? []).map((seat, place) => [place ? " and " : null, seatPiece(bundle, seat)]);
  const words = {
    won: [seats, seats.length > 1 ? " win." : " wins."],
    tie: "The game is a tie.",
    lose: "Everybody loses.",
    fault: message ? `The rules break down here: ${message}.` : "The rules break down here.",
    "too large": "This step is too large to follow in a browser.",
  };
  const result = how === "won" ? winners.map((seat) => `P${seat + 1}`).join("+") : how === "fault" ? `!${check ?? ""}` : how;
  const points = (scores ?? []).map((score, seat) => make("span", {}, seatPiece(bundle, seat), ` ${score ?? "no score"} `));
  return make("div.ending", { "data-result": result }, make("p.prompt", {}, words[how]), make("div.group", {}, points.length > 0 && make("span.label", {}, "Scores"), points));
}

export function ruleInForce(bundle, number) {
  if (number === undefined || number === null) return null;
  const { title, link, html } = bundle.rules[number];
  const text = make("div");
  // The publisher made this HTML from prose, with raw HTML and script links switched off.
  text.innerHTML = html;
  return make("aside.rule", {}, make("a", { href: link, target: "_blank" }, title), text);
}
