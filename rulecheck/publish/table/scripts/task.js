// Tells the player who is asked what to do: the question, the rule behind it, and the figures that bear on it.

import { make, piece, seatPiece, wordsFor } from "./pieces.js";

const BOUNDS = { "==": "exactly", "<": "less than", "<=": "at most", ">": "more than", ">=": "at least" };

/** `part` is the question, or that part of it which is being asked. */
export function taskPrompt(bundle, mover, { isSecret }, { asked, whence, which }) {
  const what = [asked || (asked === "" ? "one" : "an option"), whence, which].filter(Boolean).join(" ");
  return [seatPiece(bundle, mover), `, ${isSecret ? "secretly choose" : "choose"} ${what}.`];
}

/** The designer's own words for the rule in force. A narrow screen has room only for those nearest to the choice. */
export function taskRule(bundle, { rule }) {
  if (rule === undefined) return null;
  const { title, link, prose } = bundle.rules[rule];
  // The publisher made this HTML from prose, with raw HTML and script links switched off.
  const parts = prose.map((html) => Object.assign(make("div"), { innerHTML: withFullStop(html) }));
  return make("div.rule.task", {}, parts, make("a", { href: link, target: "_blank" }, title));
}

/** In the rulebook a colon leads on to the steps, which are not shown here. */
function withFullStop(html) {
  return html.replace(/:(\s*(<\/p>)?\s*)$/, ".$1");
}

function mayRead(probe, { knows }) {
  return Boolean(probe) && probe.doubts.every((slot) => knows?.(slot));
}

/** The locals that this seat may know of, each with its value, or with one for each seat. */
export function localsAt(engine, question) {
  const seats = engine.bundle.kinds.Player.values.map((_, seat) => seat);
  const read = ({ label, type, probe, isEach }) =>
    isEach
      ? seats.map((seat) => ({ label: `${label} of ${wordsFor(engine.bundle, seat, { kind: "Player" })}`, type, value: engine.probe(probe.number, type, seat) }))
      : [{ label, type, value: engine.probe(probe.number, type) }];
  const isNews = ({ type, value }) =>
    (value ?? []).length !== 0 && !(type.isBool && !value) && !(type.kind === "Player" && value === engine.mover);
  return (question?.readouts?.locals ?? []).filter(({ probe }) => mayRead(probe, question)).flatMap(read).filter(isNews);
}

/** Those locals that the board does not show, and the numbers on the table that the options depend on. */
export function factsRow(bundle, locals, { watched = [] }, picture, mover) {
  const things = watched.map(({ table, row }) => bundle.things[bundle.tables[table].first + (row === "own" ? mover : row)]);
  const numbers = things
    .filter(({ table, place }) => !table.isUnlisted && !picture[place].isHidden)
    .map(({ table: { label, type }, place }) => ({ label, type, value: picture[place].value }));
  const facts = [...locals.filter(({ type }) => !(type.item && bundle.kinds[type.item.kind]?.board)), ...numbers].map(({ label, type, value }) =>
    type.isBool
      ? make("span.badge", {}, label)
      : make("span.fact", {}, make("span.label", {}, label), piece(bundle, value, type, Boolean(type.item) || type.isDie)),
  );
  return facts.length > 0 && make("div.facts", {}, facts);
}

/** What a pick must satisfy. For a `selection`, also whether it does, and how near it has come. */
export function demandsOn(engine, question, selection) {
  const { about, demands = [], readouts } = question;
  const found = demands.map((words, at) => {
    const { test, total, operator, target } = (selection && readouts?.totals?.[at]) || {};
    const read = (probe) => (mayRead(probe, question) ? engine.probe(probe.number, {}, selection) : undefined);
    const [holds, now, wanted] = [test, total, target].map(read);
    const need = wanted === undefined ? "" : `${BOUNDS[operator]} ${wanted}`;
    return { words, isMet: mayRead(test, question) ? holds === 1 : undefined, now, need };
  });
  return about ? [...found, { words: about }] : found;
}

export function demandList(demands) {
  const items = demands.flatMap(({ words, isMet }) => (words ? make("li", { "data-met": isMet !== undefined && `${isMet}` }, words) : []));
  return items.length > 0 && make("ul.demands", {}, items);
}

/** The running totals, and why the selection cannot be confirmed yet. `missing` has each number of pieces that might complete it. */
export function selectionState(demands, missing) {
  const gauges = demands.filter(({ now }) => now !== undefined);
  const totals = gauges.map(({ now, need, isMet }) => ["Total ", make("b", {}, `${now}`), need && isMet === false ? `: it must be ${need}. ` : ". "]);
  const fewest = Math.min(...missing);
  const isExplained = gauges.some(({ need, isMet }) => need && isMet === false);
  return make("span.total", { id: "rc-total" }, totals, fewest > 0 && !isExplained && `Select ${missing.length > 1 ? "at least " : ""}${fewest} more.`);
}
