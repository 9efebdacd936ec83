// Finds where on the table an option can be picked, when it is no place itself but names one.

import { isMarker, siteOf } from "./marks.js";
import { lookOf } from "./pieces.js";

const MOST_TRIED = 40;
const FARTHEST_NEIGHBOUR = 1.5;
/** The cosine of the angle by which a neighbour may be off its direction, as those of a hex are. */
const LEAST_ALIGNMENT = 0.9;

/**
 * The places that stand for options: a whole column or row, the neighbours of the places that are `singledOut`,
 * or else where an option would put something and no other would. `placeOf` gives the module's option, if this pick settles it.
 */
export function placesFor(engine, { type, points, readouts, singledOut }, picks, placeOf) {
  const { bundle } = engine;
  const form = bundle.kinds[type.kind]?.form;
  const isDirection = form === "direction";
  const anchor = singledOut.findLast(({ type }) => bundle.kinds[(type.item ?? type).kind]?.form === "place");
  if (isDirection && anchor) return unshared(neighbours(bundle, anchor, type, picks)).map((each) => ({ ...each, isLanding: true }));
  const isAbstract = !type.item && !type.isBool && !type.isDie && (!type.kind || (form === "word" && type.kind !== "Player"));
  const mayTry = readouts?.canForesee && picks.length <= MOST_TRIED && picks.every((pick) => placeOf(pick) !== undefined);
  const found = mayTry && (isDirection || (isAbstract && picks.length > 1)) ? unshared(arrivals(engine, picks, placeOf)) : [];
  const isWhole = isDirection || picks.every((pick) => found.some((arrival) => arrival.pick === pick));
  const landings = isWhole ? found : [];
  if (!points?.lines) return landings.map((landing) => ({ ...landing, isLanding: true }));
  return points.lines.flatMap((line, at) => {
    const pick = picks.find(({ value }) => value === line);
    const isLanding = landings.some((landing) => landing.pick === pick && landing.kind === points.board && landing.at === at);
    return pick ? [{ kind: points.board, at, pick, isLanding, isPassive: !isLanding && landings.length > 0 }] : [];
  });
}

/** Without the places that several options would claim. */
function unshared(claims) {
  const found = new Map();
  for (const claim of claims) {
    const key = `${claim.kind} ${claim.at}`;
    found.set(key, found.has(key) && found.get(key)?.pick !== claim.pick ? null : claim);
  }
  return [...found.values()].filter(Boolean);
}

function neighbours(bundle, anchor, type, picks) {
  const [{ kind }, starts] = [anchor.type.item ?? anchor.type, [anchor.value].flat()];
  const centres = new Map(bundle.kinds[kind].layout.places);
  return picks.flatMap((pick) => {
    const has = (word) => lookOf(bundle, pick.value, type)?.name.includes(word) ?? false;
    const [east, south] = [has("east") - has("west"), has("south") - has("north")];
    const isAhead = ([x, y], [fromX, fromY]) => {
      const distance = Math.hypot(x - fromX, y - fromY);
      return distance < FARTHEST_NEIGHBOUR && (x - fromX) * east + (y - fromY) * south > LEAST_ALIGNMENT * distance * Math.hypot(east, south);
    };
    const ahead = [...centres].filter(([at, centre]) => !starts.includes(at) && starts.some((start) => isAhead(centre, centres.get(start))));
    return ahead.map(([at]) => ({ kind, at, pick }));
  });
}

function arrivals(engine, picks, placeOf) {
  const [{ bundle }, now] = [engine, engine.table()];
  const things = bundle.things.filter(({ table }) => !table.audiences && !table.isUnlisted);
  return picks.flatMap((pick) => {
    const { after } = engine.trial(placeOf(pick));
    const changed = things.filter(({ place }) => after[place].key !== now[place].key);
    // Where a pawn has moved, whatever else happens follows from that.
    const pawns = changed.filter((thing) => isMarker(bundle, thing));
    const sites = (pawns.length ? pawns : changed).map((thing) => arrivalOf(bundle, thing, now[thing.place], after[thing.place]));
    return sites.filter((site) => bundle.kinds[site?.type.kind]?.form === "place").map(({ type, value }) => ({ kind: type.kind, at: value, pick }));
  });
}

function arrivalOf(bundle, thing, old, { value, size }) {
  const { zone, type } = thing.table;
  if (isMarker(bundle, thing)) return !zone && value !== null ? { type, value } : undefined;
  const isFilled = zone ? size > old.size : type.kind ? value !== null : value > old.value;
  return isFilled ? siteOf(bundle, thing) : undefined;
}
