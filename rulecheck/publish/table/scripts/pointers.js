// Finds where on the table an option can be picked, when it is no place itself but names one.

import { isMarker, siteOf } from "./marks.js";

const MOST_TRIED = 40;

/**
 * For each place of a board, the option that it stands for: a whole column or row, or else where the option
 * would put something and no other would. `placeOf` gives the module's option, if this pick settles it.
 */
export function placesFor(engine, { type, points, readouts }, picks, placeOf) {
  const { bundle } = engine;
  const form = bundle.kinds[type.kind]?.form;
  const isDirection = form === "direction";
  const isAbstract = !type.item && !type.isBool && !type.isDie && (!type.kind || (form === "word" && type.kind !== "Player"));
  const mayTry = readouts?.canForesee && picks.length <= MOST_TRIED && picks.every((pick) => placeOf(pick) !== undefined);
  const found = mayTry && (isDirection || (isAbstract && picks.length > 1)) ? arrivals(engine, picks, placeOf) : [];
  const isWhole = isDirection || picks.every((pick) => found.some((arrival) => arrival.pick === pick));
  const landings = isWhole ? found : [];
  if (!points?.lines) return landings.map((landing) => ({ ...landing, isLanding: true }));
  return points.lines.flatMap((line, at) => {
    const pick = picks.find(({ value }) => value === line);
    const isLanding = landings.some((landing) => landing.pick === pick && landing.kind === points.board && landing.at === at);
    return pick ? [{ kind: points.board, at, pick, isLanding, isPassive: !isLanding && landings.length > 0 }] : [];
  });
}

function arrivals(engine, picks, placeOf) {
  const { bundle } = engine;
  const [now, found] = [engine.table(), new Map()];
  const things = bundle.things.filter(({ table }) => !table.audiences && !table.isUnlisted);
  for (const pick of picks) {
    const { after } = engine.trial(placeOf(pick));
    for (const thing of things.filter(({ place }) => after[place].key !== now[place].key)) {
      const site = arrivalOf(bundle, thing, now[thing.place], after[thing.place]);
      if (bundle.kinds[site?.type.kind]?.form !== "place") continue;
      const key = `${site.type.kind} ${site.value}`;
      found.set(key, found.has(key) && found.get(key)?.pick !== pick ? null : { kind: site.type.kind, at: site.value, pick });
    }
  }
  return [...found.values()].filter(Boolean);
}

function arrivalOf(bundle, thing, old, { value, size }) {
  const { zone, type } = thing.table;
  if (isMarker(bundle, thing)) return !zone && value !== null ? { type, value } : undefined;
  const isFilled = zone ? size > old.size : type.kind ? value !== null : value > old.value;
  return isFilled ? siteOf(bundle, thing) : undefined;
}
