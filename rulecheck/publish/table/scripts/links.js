// Writes a play as a link, and reads it back.

const LETTERS = "0123456789abcdefghijklmnopqrstuvwxyz.-";
const PADDED_TO = 128;

export function mixed(code, number) {
  code = Math.imul(code ^ number, 0x9e3779b1);
  code = Math.imul(code ^ (code >>> 15), 0x85ebca6b);
  return (code ^ (code >>> 13)) >>> 0;
}

/** One character for a small number, and `.` on both sides of a larger one. */
function packPicks(picks) {
  return picks.map((pick) => (pick < 36 ? pick.toString(36) : `.${pick.toString(36)}.`)).join("");
}

/** Older links end with their picks, and a chat program may have cut off the last `.`. */
export function unpackPicks(text) {
  return [...text.matchAll(/\.(\w+)(?:\.|$)|(.)/g)].map((found) => parseInt(found[1] ?? found[2], 36));
}

function shifted(text, key, sign) {
  const count = LETTERS.length;
  const shift = (letter, at) => LETTERS[(LETTERS.indexOf(letter) + count + sign * (mixed(key, at) % count)) % count];
  return [...text].map(shift).join("");
}

/** Where there are secrets, a glance at the address must tell neither the picks nor how many there were. */
function picksForLink(picks, seal, hasSecrets) {
  const text = packPicks(picks);
  if (!hasSecrets) return { picks: text };
  return { masked: shifted(text.padEnd(PADDED_TO * Math.ceil((text.length + 1) / PADDED_TO), "-"), seal, 1) };
}

/** What follows the `#`. The seal comes last, so that a link ends in a letter or a digit. */
export function writeLink(game, { seats, seed, byHand, asksAlways, picks, seal, engine }) {
  const terms = { game, seats, chance: byHand ? "hand" : "auto", ...(asksAlways && { forced: "ask" }), seed };
  return `${new URLSearchParams({ ...terms, ...picksForLink(picks, seal, engine.bundle.hasSecrets), seal: seal.toString(36) })}`;
}

/** Whatever the link leaves out is undefined. */
export function readLink(text) {
  const link = new URLSearchParams(text);
  // This stops at any punctuation that the link has picked up from a sentence around it.
  const seal = link.has("seal") ? parseInt(link.get("seal"), 36) : undefined;
  const unmasked = shifted(link.get("masked") ?? "", seal, -1).replace(/-+$/, "");
  return {
    game: link.get("game") ?? undefined,
    seats: link.get("seats") || undefined,
    seed: link.has("seed") ? Number(link.get("seed")) >>> 0 : undefined,
    byHand: link.get("chance") === "hand",
    asksAlways: link.get("forced") === "ask",
    picks: unpackPicks(link.get("picks") ?? unmasked),
    seal,
  };
}
