"""Draws one card large, with a line from each of its parts to what that part is."""

from collections.abc import Callable

from markupsafe import Markup

from rulecheck.lowering.components import Components
from rulecheck.publish.rulebook.card_figures import label_of, printed_labels
from rulecheck.publish.rulebook.figures import INK, PAPER, QUIET, WIDTH, Figure, boxed, element, words
from rulecheck.publish.text.faces import Face, face_of
from rulecheck.publish.text.names import words_of
from rulecheck.syntax import nodes as n

_WIDE, _HIGH, _PAD, _GAP = 120, 150, 7, 26


def labelled_card(parts: Components, node: n.Members, remark: Callable[[str], str]) -> Figure:
    """The card that shows the most. `remark` gives more words for an attribute, by its name."""
    kind = node.name.word
    faces = (face_of(parts, kind, index) for index in range(len(node.rows)))
    face = max(faces, key=lambda face: (len(face.fields), 0 < len(face.body) < 200), default=None)
    if not face or not (face.corner or face.body or len(face.fields) > 1):
        return Figure()
    ink = face.look.ink
    corner = words(face.corner, 16, _WIDE / 2, ink, is_bold=True)
    title = words(face.title, 20 if len(face.title) <= 4 else 13, _WIDE - 2 * _PAD, ink, True, True)
    body = words(face.body, 10, _WIDE - 3 * _PAD, is_centred=True)
    body = boxed(body, 4, PAPER, "none", (_WIDE - 2 * _PAD, 0)) if body else body
    foot = words(face.foot, 11, _WIDE - 2 * _PAD, ink, True, True)
    shown = {"corner": corner, "title": title, "body": body, "foot": foot}
    height = max(_HIGH, sum(part.height + _PAD for part in shown.values()) + _PAD)
    spare = (height - 2 * _PAD - sum(part.height for part in shown.values())) / 3
    svg = element(
        "rect", x=1, y=1, width=_WIDE - 2, height=height - 2, rx=9, fill=face.look.colour, stroke=INK
    )
    y, floor, told = float(_PAD), 0.0, []
    for slot, part in shown.items():
        x = _PAD if slot == "corner" else (_WIDE - part.width) / 2
        meaning = words("\n".join(_meanings(parts, node, face, slot, remark)), 11, WIDTH - _WIDE - _GAP)
        if part and meaning:
            top = max(floor, y + part.height / 2 - meaning.height / 2)
            ends = f"M{x + part.width + 2:.0f} {y + part.height / 2:.0f}H{_WIDE + 6}"
            ends += f"L{_WIDE + _GAP - 4} {top + meaning.height / 2:.0f}"
            svg += element("path", d=ends, fill="none", stroke=PAPER, stroke_width=2.5, stroke_opacity=0.6)
            svg += element("path", d=ends, fill="none", stroke=QUIET) + meaning.at(_WIDE + _GAP, top)
            floor = top + meaning.height + 5
            told.append(f"{slot.capitalize()}, “{part.told}”: {meaning.told}.")
        svg += part.at(x, y) if part else Markup()
        y += part.height + spare
    return Figure(WIDTH, max(height, floor), svg, " ".join(["A card.", *told]))


def _meanings(
    parts: Components, node: n.Members, face: Face, slot: str, remark: Callable[[str], str]
) -> list[str]:
    values, holes = dict(face.fields), _holes(parts, node, face).get(slot, [])
    found = []
    for path in holes:
        label = label_of(path[-1])
        if label in values and len(label) > 1:
            whose = "".join(f" of its {words_of(word)}" for word in reversed(path[:-1]))
            found.append(
                printed_labels(parts.game, node.name.word).get(label, label) + whose + remark(path[0])
            )
    if slot == "title" and (not holes or ["name"] in holes):
        return ["Name", *found]
    is_listed = all(line.partition(":")[0] in values for line in face.body.splitlines())
    has_text = ["text"] in holes or (slot == "body" and not holes)
    return (
        [*found, "What it does"] if (has_text and not is_listed) or (slot == "body" and not found) else found
    )


def _holes(parts: Components, node: n.Members, face: Face) -> dict[str, list[list[str]]]:
    """What each part of the card shows. With no `display` line, that is read back from the face."""
    if layout := parts.game.layout_of(node.name.word):
        return {
            slot.name.word: [[name.word for name in hole.names] for hole in slot.wording.holes]
            for slot in layout.slots
        }
    found: dict[str, list[list[str]]] = {"corner": [], "body": [], "foot": []}
    for word in (attribute.name.word for attribute in node.attributes):
        label = label_of(word)
        lines = {"foot": face.foot.split(" · "), "body": face.body.splitlines()}
        slots = (slot for slot, own in lines.items() if any(line.partition(":")[0] == label for line in own))
        found[next(slots, "corner")].append([word])
    found["body"].append(["text"])
    return found
