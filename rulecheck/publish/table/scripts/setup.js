// The form for a new game: the settings, and who sits at each seat.

import { make } from "./pieces.js";
import { PERSON, RANDOM, SEARCH } from "./play_in_progress.js";

const SITTERS = { [PERSON]: "Person", [RANDOM]: "Bot, picking at random", [SEARCH]: "Bot, thinking ahead" };

/** The published configuration that has this value, and otherwise differs least from the current one. */
export function nearest(configurations, current, name, value) {
  const distance = ({ settings }) => Object.keys(settings).filter((key) => settings[key] !== current[key]).length;
  const having = configurations.filter(({ settings }) => settings[name] === value);
  return having.sort((one, other) => distance(one) - distance(other))[0];
}

/** The published configuration that is nearest to what the reader has picked in the rulebook, if they have. */
export function readersConfiguration(configurations) {
  let picked;
  try {
    // As in static/rulebook.js.
    picked = JSON.parse(localStorage.getItem(`rulecheck-settings:${location.pathname.replace(/[^/]*$/, "")}`));
  } catch {
    // The browser refuses storage.
  }
  if (!picked) return undefined;
  const playersLast = Object.entries(picked).toSorted(([one], [other]) => (one === "players") - (other === "players"));
  return playersLast.reduce((found, [name, value]) => nearest(configurations, found.settings, name, `${value}`) ?? found, configurations[0]);
}

export function seating(bundle, wanted) {
  return Array.from({ length: bundle.players }, (_, seat) =>
    wanted[seat] in SITTERS ? wanted[seat] : wanted.at(-1) === PERSON ? PERSON : SEARCH,
  ).join("");
}

export function setupForm({ settings: menus, configurations }, configuration, playInProgress, { setSetting, setTerms }) {
  const { bundle } = playInProgress.engine;
  const field = (label, name, values, current, change) => {
    const options = values.map(([value, words]) => make("option", { value, selected: value === current }, words));
    const select = make("select", { name, change: () => change(select.value) }, options);
    return make("label", {}, make("span", {}, label), select);
  };
  const settings = menus.map(({ name, label, values }) => {
    const breaks = (value) => nearest(configurations, configuration.settings, name, value).breakdown;
    const isTelling = !values.every(([value]) => breaks(value));
    const marked = values.map(([value, words]) => [value, isTelling && breaks(value) ? `${words} (can break down)` : words]);
    return field(label, name, marked, configuration.settings[name], (value) => setSetting(name, value));
  });
  const sitters = Object.entries(SITTERS);
  const seats = bundle.kinds.Player.values.map(({ label }, seat) =>
    field(label, `seat ${seat + 1}`, sitters, playInProgress.seats[seat], (kind) =>
      setTerms({ seats: [...playInProgress.seats].with(seat, kind).join("") }),
    ),
  );
  const ways = [["auto", "At random"], ["hand", "Picked by hand"]];
  const chance = field("Dice and draws", "by chance", ways, playInProgress.byHand ? "hand" : "auto", (way) =>
    setTerms({ byHand: way === "hand" }),
  );
  const manners = [["skip", "Is picked for me"], ["ask", "Waits for my click"]];
  const forced = field("An only option", "forced pick", manners, playInProgress.asksAlways ? "ask" : "skip", (manner) =>
    setTerms({ asksAlways: manner === "ask" }),
  );
  return [
    settings.length > 0 && make("fieldset", {}, make("legend", {}, "Options (a change starts a new game)"), settings),
    make("fieldset", {}, make("legend", {}, "Who plays"), seats, chance, forced),
  ];
}

/** The unfinished plays that were left for another. */
export function earlierPlays(plays, resume) {
  const when = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  const buttons = plays.map(({ link, time }) => make("button.tool", { "data-resume": true, click: () => resume(link) }, when(time)));
  return plays.length > 0 && make("fieldset", {}, make("legend", {}, "Go back to an unfinished game"), buttons);
}

export function breakdownWarning({ breakdown }) {
  return breakdown && make("p.notice", { "data-breakdown": true }, `${breakdown} `, make("a", { href: "proofs.html" }, "See how."));
}
