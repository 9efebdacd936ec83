// Draws single values: cards, dice, seats and plain words. A designer's text only ever becomes text nodes.

const ARROWS = { north: "↑", east: "→", south: "↓", west: "←", northeast: "↗", southeast: "↘", southwest: "↙", northwest: "↖" };
const DRAWN = new Set(["svg", "path"]);
const PIPS = [[4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];

/** `make("p.note", {title}, ...children)`. Attributes and children that are false, null or missing are left out. */
export function make(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = DRAWN.has(name) ? document.createElementNS("http://www.w3.org/2000/svg", name) : document.createElement(name);
  if (classes.length) element.classList.add(...classes.map((word) => `rc-${word}`));
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(key, value);
    else if (isGiven(value)) element.setAttribute(key, value === true ? "" : value);
  }
  element.append(...children.flat(Infinity).filter(isGiven));
  return element;
}

function isGiven(value) {
  return value !== false && value !== null && value !== undefined;
}

export function lookOf(bundle, value, type) {
  return value === null ? undefined : bundle.kinds[type.kind]?.values[value];
}

/** Whether the type's values are named after cells, and so have no look of their own. */
export function isOnGrid(bundle, type) {
  const board = bundle.kinds[type.kind]?.board;
  return board !== undefined && bundle.kinds[board].layout.form !== "map";
}

export function colouring(look) {
  return look && `--rc-colour: ${look.colour}; --rc-ink: ${look.ink}`;
}

/** As a trace names it. */
export function nameOf(bundle, value, type) {
  if (type.parts) return value.map((part, at) => nameOf(bundle, part, type.parts[at]));
  if (type.item) return value.map((item) => nameOf(bundle, item, type.item));
  return lookOf(bundle, value, type)?.name ?? (type.isBool && value !== null ? value === 1 : value);
}

export function wordsFor(bundle, value, type) {
  if (value === null) return "none";
  if (type.item) return value.map((item) => wordsFor(bundle, item, type.item)).join(", ") || "nothing";
  return lookOf(bundle, value, type)?.label ?? (type.isBool ? (value ? "yes" : "no") : `${value}`);
}

/** Nothing for a value that is no direction. */
export function arrowOf(bundle, value, type) {
  return bundle.kinds[type.kind]?.form === "direction" ? ARROWS[lookOf(bundle, value, type)?.name] : undefined;
}

export function seatPiece(bundle, seat) {
  return piece(bundle, seat, { kind: "Player" });
}

/** A small piece fits in a line of text. */
export function piece(bundle, value, type, isSmall = false) {
  if (type.parts) {
    return make("span.parts", {}, value.map((part, at) => [at > 0 && ", ", piece(bundle, part, type.parts[at], isSmall)]));
  }
  if (type.item) {
    const items = value.map((item) => piece(bundle, item, type.item, isSmall));
    return make("span.group", {}, items.length ? items : make("span.none", {}, "nothing"));
  }
  const words = wordsFor(bundle, value, type);
  if (value === null) return make("span.none", {}, words);
  const look = lookOf(bundle, value, type);
  const form = type.isDie ? "die" : bundle.kinds[type.kind]?.form;
  const attributes = { style: colouring(look), title: titleOf(words, look), "data-small": isSmall };
  if (form === "die") {
    const spots = !look && PIPS[value - 1];
    if (!spots) return make("span.die", attributes, words);
    const face = Array.from({ length: 9 }, (_, at) => make("i", { "data-pip": spots.includes(at) }));
    return make("span.die.pips", { ...attributes, role: "img", "aria-label": words }, face);
  }
  if (!isSmall && (form === "cards" || form === "word") && bundle.kinds[type.kind].hasFaces) return card(bundle, value, type);
  if (!isSmall && form === "effect") {
    const { text } = bundle.kinds[type.kind].effects[look.effect];
    return make("span.card.wordy", attributes, make("span.card-name", {}, words), cardText(text));
  }
  if (form === "direction") return make("span.word", {}, `${arrowOf(bundle, value, type)} ${words}`);
  return look && !isOnGrid(bundle, type) ? make("span.token", { ...attributes, "data-corner": look.face?.corner || null }, words) : make("span.word", {}, words);
}

function titleOf(words, look) {
  const facts = (look?.facts ?? []).map(([name, fact, more]) => `${name}: ${fact}${more ? ` (${more})` : ""}`);
  return [words, ...facts, ...(look?.text ?? []).map(([, line]) => line)].join("\n");
}

/** All the cards of a type are wide if any has long lines. One with no face of its own shows its name. */
export function card(bundle, value, type, footer) {
  const look = lookOf(bundle, value, type);
  const { title, corner, art, body = [], foot } = look?.face ?? { title: wordsFor(bundle, value, type) };
  return make(
    bundle.kinds[type.kind]?.isWide ? "span.card.wordy" : "span.card",
    { style: colouring(look), title: titleOf(look?.label ?? title, look) },
    make("span.card-name", {}, make("span", {}, title), corner ? make("b.corner", {}, corner) : null),
    art ? make("img.art", { src: art, alt: "" }) : null,
    body.length > 0 && cardText(body.map((line) => [0, line])),
    foot ? make("span.card-foot", {}, foot) : null,
    footer,
  );
}

function cardText(lines) {
  return make("span.card-text", {}, lines.map(([depth, line]) => make("span", { style: `--rc-depth: ${depth}` }, line)));
}

/** Every card that says more than its name, for reading those that the table draws small. */
export function cardList(bundle) {
  const isTelling = ({ face }) => face.body.length > 0 || face.corner;
  const kinds = Object.entries(bundle.kinds).filter(([, { hasFaces, values }]) => hasFaces && values.some(isTelling));
  const summary = make("summary", { name: "cards" }, "Cards");
  // There can be thousands, so they are drawn only when they are asked for.
  const groups = () => kinds.map(([kind, { values }]) => make("div.group", {}, values.map((_, value) => card(bundle, value, { kind }))));
  const toggle = ({ target }) => target.childElementCount === 1 && target.append(...groups());
  return kinds.length > 0 && make("details.setup.card-list", { "data-pile": "cards", toggle }, summary);
}

export function faceDown(size) {
  return make("span.card.back", { role: "img", "aria-label": `${size} face down` }, `${size}`);
}

/** Such as `hand of P2`. */
export function thingName(bundle, table, indices) {
  const parts = indices.map(({ type, value }) => wordsFor(bundle, value, type));
  return parts.length ? `${table.label} of ${parts.join(", ")}` : table.label;
}
