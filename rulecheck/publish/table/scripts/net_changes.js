// Sums up a run of changes to state as what a player would see: pieces that move, come and go, and new values.

import { siteOf } from "./marks.js";

export function isSame(one, other) {
  return JSON.stringify(one) === JSON.stringify(other);
}

/** What lies on the places of a board is told by its pieces, and the same change to several entries is told once. */
export function netChanges(bundle, { changes, inOrder, stretch }) {
  const isPiece = ({ place }) => {
    const thing = bundle.things[place];
    return thing.indices.length === 1 && siteOf(bundle, thing) && thing.table.type.kind;
  };
  const touched = new Set(inOrder.filter(isPiece).map(({ place }) => siteKey(bundle, place)));
  // A group's number is no news, but its breaking up is.
  const isNews = ({ place, to }) => !bundle.things[place].table.isTag || (to === null && !touched.has(siteKey(bundle, place)));
  const net = [...changes.values()].filter((change) => !isSame(change.from, change.to) && isNews(change));
  const convoy = convoyIn(bundle, inOrder.filter(isPiece));
  const isLeft = ({ place }) => !convoy?.places.has(place);
  const alike = Map.groupBy(net.filter((change) => !isPiece(change)), ({ place, from, to }) => {
    const { table } = bundle.things[place];
    return JSON.stringify([table.name, isCount(table.type, from, to) ? to - from : [to]]);
  });
  const others = [...alike.values()].map((changes) => ({ kind: "changes", changes }));
  return [...(convoy ? [convoy.travel] : []), ...pieceChanges(bundle, net.filter(isPiece).filter(isLeft)), ...others].map((entry) => ({ ...entry, stretch }));
}

function siteKey(bundle, place) {
  return JSON.stringify(bundle.things[place].indices[0]);
}

/** Like pieces that move one after another. Some land where others stood, so the net changes would not show it. */
function convoyIn(bundle, changes) {
  const tableOf = ({ place }) => bundle.things[place].table;
  if (!changes.length || changes.some((change) => tableOf(change) !== tableOf(changes[0]))) return null;
  const [homes, values] = [new Map(), new Set()];
  for (let at = 0; at + 1 < changes.length; at++) {
    const [arrival, departure] = changes[at].to === null ? [changes[at + 1], changes[at]] : [changes[at], changes[at + 1]];
    if (arrival.to === null || departure.to !== null || arrival.to !== departure.from || arrival.place === departure.place) continue;
    homes.set(arrival.place, homes.get(departure.place) ?? departure.place);
    homes.delete(departure.place);
    values.add(arrival.to);
    at++;
  }
  const [value, starts] = [[...values][0], new Set(homes.values())];
  const endsAs = (place) => changes.findLast((change) => change.place === place).to;
  const isClean = [...homes.keys()].every((place) => endsAs(place) === value) && [...starts].every((place) => homes.has(place) || endsAs(place) === null);
  if (homes.size < 2 || values.size > 1 || !isClean) return null;
  const { type } = tableOf(changes[0]);
  const end = (place) => {
    const { from } = changes.find((change) => change.place === place);
    return { site: bundle.things[place].indices[0], from: from === null || starts.has(place) ? [] : [{ value: from, type }] };
  };
  const travel = { kind: "travel", piece: [{ value, type }], origins: [...homes.values()].map(end), targets: [...homes.keys()].map(end) };
  return { travel, places: new Set([...homes].flat()) };
}

export function isCount({ kind, isBool, item }, from, to) {
  return !kind && !isBool && !item && from !== null && to !== null;
}

/** A piece is all that the named values on a place say, such as a colour and a rank. */
function pieceChanges(bundle, changes) {
  const sites = [...Map.groupBy(changes, ({ place }) => siteKey(bundle, place)).values()].map((own) => {
    const parts = (side) => own.flatMap((change) => (change[side] === null ? [] : [{ value: change[side], type: bundle.things[change.place].table.type }]));
    return { site: bundle.things[own[0].place].indices[0], from: parts("from"), to: parts("to") };
  });
  const [emptied, filled] = [sites.filter(({ to }) => !to.length), sites.filter(({ to }) => to.length)];
  const isPartOf = (parts, whole) => parts.every((part) => whole.some((other) => isSame(part, other)));
  const moves = [...Map.groupBy(emptied, ({ from }) => JSON.stringify(from)).values()].flatMap((origins) => {
    const targets = filled.filter(({ to }) => isPartOf(to, origins[0].from));
    return targets.length === origins.length ? [{ kind: "travel", piece: origins[0].from, origins, targets }] : [];
  });
  const left = sites.filter((site) => !moves.some(({ origins, targets }) => origins.includes(site) || targets.includes(site)));
  const groups = [...Map.groupBy(left, ({ from, to }) => JSON.stringify([from, to])).values()];
  return [...moves, ...groups.map((sites) => ({ kind: "placing", sites, from: sites[0].from, to: sites[0].to }))];
}
