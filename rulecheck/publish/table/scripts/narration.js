// Puts questions, endings and the rule in force into words.

import { indicesOf } from "./bundles.js";
import { make, seatPiece, thingName } from "./pieces.js";

function rolled(die, subject) {
  return die ? ` the ${die}` : subject ? ` for ${subject}` : "";
}

function way(bundle, ends) {
  const name = ({ table, row }) =>
    thingName(bundle, bundle.tables[table], row === null ? [] : indicesOf(bundle.tables[table], row));
  return ends.flatMap((end, place) => (end ? [`${place ? "to" : "from"} ${name(end)}`] : [])).join(" ");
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
  const seats = (winners ?? []).map((seat, place) => [place > 0 && (place < winners.length - 1 ? ", " : " and "), seatPiece(bundle, seat)]);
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
