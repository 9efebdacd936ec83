// Puts moves, reveals, endings and the rule in force into words.

import { indicesOf } from "./kits.js";
import { make, piece, seatPiece, thingName } from "./pieces.js";

const MOST_REVEALED = 12;

export function storyPanel(kit, sights) {
  if (!sights.length) return null;
  const title = "What has happened, latest first";
  const lines = make("ul", {}, storyLines(kit, sights).reverse());
  return make("section.story", { tabindex: 0, "aria-label": title }, make("span.label", {}, title), lines);
}

/** A line for each sight. Draws in a row between the same two places share one. */
function storyLines(kit, sights) {
  const runs = [];
  for (const sight of sights) {
    const last = runs.at(-1)?.[0];
    const isAlike = (key) => JSON.stringify(last[key]) === JSON.stringify(sight[key]);
    const isMore = sight.pause?.kind === "draw" && last?.pause?.kind === "draw";
    if (isMore && ["bags", "isUnseen", "isLate"].every(isAlike)) runs.at(-1).push(sight);
    else runs.push([sight]);
  }
  return runs.map((run) => make("li", {}, run[0].isLate && "Now shown: ", tell(kit, run)));
}

function tell(kit, run) {
  const [{ reveal, pause, mover, bags, isUnseen }] = run;
  if (reveal) return tellReveal(kit, run[0]);
  const picks = isUnseen ? make("em", {}, "unseen") : make("span.group", {}, run.map((sight) => picked(kit, sight)));
  if (pause.kind === "draw") return [`${run.length > 1 ? `${run.length} drawn` : "Drawn"} ${route(kit, bags)}: `, picks];
  if (pause.kind === "roll") return [`Rolled ${rolled(pause)}: `, picks];
  if (isUnseen) return [seatPiece(kit, mover), " chooses in secret"];
  const subject = pause.subject && run[0].pick !== undefined && ` (${pause.subject})`;
  return [seatPiece(kit, mover), " chooses ", picks, subject || null];
}

function picked(kit, { pause, pick }) {
  if (pick === undefined) return make("q", {}, pause.decline);
  return pause.labels.length ? make("q", {}, pause.labels[pick]) : piece(kit, pick, pause.type, true);
}

function rolled({ die, subject }) {
  return die ? `the ${die}` : `for ${subject}`;
}

function route(kit, bags) {
  const [origin, target] = bags.map(({ table, row }) =>
    thingName(kit, kit.tables[table], row === null ? [] : indicesOf(kit.tables[table], row)),
  );
  return `from ${origin} to ${target}`;
}

function tellReveal(kit, { reveal, values, shown }) {
  if (values) return [`Revealed: ${reveal.label}: `, values.map((value) => piece(kit, value, reveal.type, true))];
  if (shown.length > MOST_REVEALED) return `Revealed: ${shown[0][0].table.label}`;
  const parts = shown.map(([{ table, indices }, value], place) => [
    `${place ? "; " : ""}${thingName(kit, table, indices)} `,
    piece(kit, value, table.zone ? { item: table.type } : table.type, true),
  ]);
  return ["Revealed: ", parts];
}

export function prompt(kit, pause, mover, bags) {
  if (pause.kind === "draw") return `Chance draws ${route(kit, bags)}`;
  if (pause.kind === "roll") return `Chance rolls ${rolled(pause)}`;
  return [seatPiece(kit, mover), pause.secret ? " secretly chooses" : " chooses", pause.asked ? ` ${pause.asked}` : null];
}

export function tellEnding(kit, { how, winners, scores, check, message }) {
  const seats = (winners ?? []).map((seat, place) => [place ? " and " : null, seatPiece(kit, seat)]);
  const words = {
    won: [seats, seats.length > 1 ? " win." : " wins."],
    tie: "The game is a tie.",
    lose: "Everybody loses.",
    fault: `The rules break down here: ${message}.`,
    "too large": "This step is too large to follow in a browser.",
  };
  const result = how === "won" ? winners.map((seat) => `P${seat + 1}`).join("+") : how === "fault" ? `!${check}` : how;
  const points = (scores ?? []).map((score, seat) => make("span", {}, seatPiece(kit, seat), ` ${score ?? "no score"} `));
  return make("div.ending", { "data-result": result }, make("p.prompt", {}, words[how]), make("div.group", {}, points.length > 0 && make("span.label", {}, "Scores"), points));
}

export function ruleInForce(kit, number) {
  if (number === undefined) return null;
  const { title, link, html } = kit.rules[number];
  const text = make("div");
  // The publisher made this HTML from prose, with raw HTML and script links switched off.
  text.innerHTML = html;
  return make("aside.rule", {}, make("a", { href: link, target: "_blank" }, `Rule: ${title}`), text);
}
