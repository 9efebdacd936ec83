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

export function seating(bundle, wanted) {
  return Array.from({ length: bundle.players }, (_, seat) =>
    wanted[seat] in SITTERS ? wanted[seat] : wanted.at(-1) === PERSON ? PERSON : SEARCH,
  ).join("");
}

export function setupForm({ settings: menus }, configuration, playInProgress, { setSetting, setSeats }) {
  const { bundle } = playInProgress.engine;
  const field = (label, name, values, current, change) => {
    const options = values.map(([value, words]) => make("option", { value, selected: value === current }, words));
    const select = make("select", { name, change: () => change(select.value) }, options);
    return make("label", {}, make("span", {}, label), select);
  };
  const settings = menus.map(({ name, label, values }) =>
    field(label, name, values, configuration.settings[name], (value) => setSetting(name, value)),
  );
  const sitters = Object.entries(SITTERS);
  const seats = bundle.kinds.Player.values.map(({ label }, seat) =>
    field(label, `seat ${seat + 1}`, sitters, playInProgress.seats[seat], (kind) =>
      setSeats([...playInProgress.seats].with(seat, kind).join(""), playInProgress.byHand),
    ),
  );
  const ways = [["auto", "At random"], ["hand", "Picked by hand"]];
  const chance = field("Dice and draws", "by chance", ways, playInProgress.byHand ? "hand" : "auto", (way) =>
    setSeats(playInProgress.seats, way === "hand"),
  );
  return [
    settings.length > 0 && make("fieldset", {}, make("legend", {}, "Options (a change starts a new game)"), settings),
    make("fieldset", {}, make("legend", {}, "Who plays"), seats, chance),
  ];
}
