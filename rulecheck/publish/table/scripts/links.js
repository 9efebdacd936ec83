// Writes a play's picks into a link, and reads them back.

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

export function unpackPicks(text) {
  return [...text.matchAll(/\.(\w+)\.|(.)/g)].map((found) => parseInt(found[1] ?? found[2], 36));
}

function shifted(text, key, sign) {
  const count = LETTERS.length;
  const shift = (letter, at) => LETTERS[(LETTERS.indexOf(letter) + count + sign * (mixed(key, at) % count)) % count];
  return [...text].map(shift).join("");
}

/** Where there are secrets, a glance at the address must tell neither the picks nor how many there were. */
export function picksForLink(picks, seal, hasSecrets) {
  const text = packPicks(picks);
  if (!hasSecrets) return { picks: text };
  return { masked: shifted(text.padEnd(PADDED_TO * Math.ceil((text.length + 1) / PADDED_TO), "-"), seal, 1) };
}

export function picksInLink(link) {
  const unmasked = shifted(link.get("masked") ?? "", parseInt(link.get("seal"), 36), -1);
  return unpackPicks(link.get("picks") ?? unmasked.replace(/-+$/, ""));
}
