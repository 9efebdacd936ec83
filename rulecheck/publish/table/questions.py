"""Describes each pause for a page: exactly, and as far as a seat can tell it from the others."""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from markupsafe import Markup

from rulecheck.checking.results import Json
from rulecheck.knowledge.dependence import Dependence
from rulecheck.machine.program import Machine, Pause, Site
from rulecheck.machine.storage import Table
from rulecheck.meaning.game import Game, Symbol
from rulecheck.publish.english import tell_statement
from rulecheck.publish.english.grammar import one
from rulecheck.publish.english.naming import named, noun_of
from rulecheck.publish.table.kinds import Kinds
from rulecheck.publish.text.cards import block_of, card_anchor, card_named, row_of, written_on
from rulecheck.publish.text.looks import look_of
from rulecheck.publish.text.markup import text
from rulecheck.publish.text.names import anchor, words_of
from rulecheck.publish.text.prose import prose_html
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, Type

T = TypeVar("T")


class Questions:
    def __init__(self, game: Game, machine: Machine, kinds: Kinds, numbers: dict[Table, int]) -> None:
        """`numbers` says which of the page's tables each of the machine's belongs to."""
        self._game, self._machine, self._kinds, self._numbers = game, machine, kinds, numbers
        self._statements = {
            node.span: node
            for rule in game.procedures
            for node in rule.walk()
            if isinstance(node, n.Choose | n.Menu | n.Roll | n.Draw | n.Trigger)
        }
        self._rule_numbers: dict[tuple[str | Symbol, n.Node | None], int] = {}
        self.rules: list[Json] = []

    def pauses(self) -> dict[int, Json]:
        """`exact` is for a referee or a plain pause, `common` for the chooser, `noticed` for onlookers."""
        pauses, dependence = self._machine.pauses, Dependence(self._machine)
        steered = [pause for number, pause in pauses.items() if number not in dependence.plain]
        asked = self._shared(_linked([pause for pause in steered if pause.who], _signs))
        noticed = self._shared(_linked(steered, lambda pause: [(pause.kind, pause.type.plain)]))
        labels = list(dict.fromkeys(label for pause in pauses.values() for label in pause.labels))
        found = {}
        for number, pause in pauses.items():
            is_plain, exact = number in dependence.plain, self._question([pause])
            keeps_order = is_plain and bool(pause.labels or pause.items.reads.isdisjoint(dependence.secret))
            is_public = is_plain and pause.is_open and pause.reads.isdisjoint(dependence.secret)
            seen = noticed.get(pause, exact)
            found[number] = {
                "kind": pause.kind,
                "subject": words_of(pause.subject),
                "labels": pause.labels,
                "ranks": [labels.index(label) for label in pause.labels],
                "decline": pause.decline and pause.decline.label,
                "route": [self._numbers[end.zone.sizes] for end in pause.route or ()],
                "isPlain": is_plain,
                "isPublic": is_public,
                "isSorted": not keeps_order,
                "exact": exact | {"rule": self.rule(self._machine.sites[pause.site])},
                "common": asked.get(pause),
                "noticed": {"type": self._kinds.type(pause.type.plain, seen["isDie"]), "die": seen["die"]},
                "type": self._kinds.type(pause.type),
            }
        return found

    def rule(self, site: Site) -> int:
        """The rule's prose or the card's text, then the prose nearest to the site or else its statement."""
        name, node = site.rule, site.prose or self._statements.get(site.span)
        if card := card_named(self._game, name, site.span):
            return self._card(card, site)
        if (name, node) not in self._rule_numbers:
            game, settings = self._game, self._machine.settings
            opening = next((rule.prose for rule in game.all(n.Rule) if rule.name.word == name), None)
            parts = dict.fromkeys([opening, node if isinstance(node, n.Prose) else None])
            html = Markup().join(prose_html(game, part, settings) for part in parts)
            if isinstance(node, n.Statement):
                html += text(_told(game, node))
            link = f"index.html#{anchor('rule', name or 'play')}"
            self._rule_numbers[name, node] = len(self.rules)
            self.rules.append({"title": f"Rule: {words_of(name or 'play')}", "link": link, "html": html})
        return self._rule_numbers[name, node]

    def _card(self, card: Symbol, site: Site) -> int:
        game, settings, kind = self._game, self._machine.settings, card.type.name
        block = block_of(game, kind, card.name)
        prose = None if block and site.prose is block.prose else site.prose
        node = prose or self._statements.get(site.span)
        if (card, node) not in self._rule_numbers:
            html = written_on(game, kind, row_of(game, card), settings) + prose_html(game, prose, settings)
            html += text(_told(game, node)) if isinstance(node, n.Statement) else ""
            title = f"Effect of {look_of(self._machine.words, kind, card.index).label}"
            self._rule_numbers[card, node] = len(self.rules)
            self.rules.append(
                {"title": title, "link": f"index.html#{card_anchor(game, kind, card.name)}", "html": html}
            )
        return self._rule_numbers[card, node]

    def _shared(self, groups: list[list[Pause]]) -> dict[Pause, Json]:
        found: dict[Pause, Json] = {}
        for group in groups:
            found |= dict.fromkeys(group, self._question(group))
        return found

    def _question(self, pauses: Sequence[Pause]) -> Json:
        """What is true of all these pauses."""
        nodes = [self._statements.get(self._machine.sites[pause.site].span) for pause in pauses]
        is_die = all(map(self._is_die, pauses, nodes))
        dice = (words_of(node.clause.items.span.text) if isinstance(node, n.Roll) else None for node in nodes)
        # The types of pauses that go together may differ, but the number of parts does not.
        parts = zip(*map(self._parts, pauses, nodes), strict=False)
        return _agreed([self._whole(pause) for pause in pauses]) | {
            "parts": [_agreed(part) for part in parts],
            "isSecret": all(isinstance(node, n.Choose | n.Menu) and node.secretly for node in nodes),
            "isDie": is_die,
            "die": _common(dice) if is_die else None,
        }

    def _whole(self, pause: Pause) -> Json:
        if pause.type.form == "tuple":
            return {"asked": "", "sources": []}
        asked = "" if pause.labels else self._asked(pause.subject, pause.type)
        return {"asked": asked, "sources": self._sources(pause, pause.type)}

    def _parts(self, pause: Pause, node: n.Node | None) -> Iterator[Json]:
        clauses = node.clauses if isinstance(node, n.Choose) and pause.type.form == "tuple" else []
        for clause, type in zip(clauses, pause.type.parts, strict=False):
            meanings = filter(None, map(self._game.meanings.get, clause.items.walk()))
            sources = self._sources(pause, type, {symbol.name for symbol in meanings})
            yield {"asked": self._asked(clause.name.word, type), "sources": sources}

    def _is_die(self, pause: Pause, node: n.Node | None) -> bool:
        return any(self._kinds.holds_dice(end.zone.sizes) for end in pause.route or ()) or (
            isinstance(node, n.Roll | n.Choose)
            and pause.type.form != "tuple"
            and self._kinds.names_a_die(
                (node.clauses[0] if isinstance(node, n.Choose) else node.clause).items
            )
        )

    def _asked(self, subject: str, type: Type) -> str:
        """Words that follow `chooses`."""
        if not subject:
            return ""
        if type == BOOL:
            return f"yes or no for “{words_of(subject)}”"
        if type.form == "named" and type.name not in self._game.kinds:
            return "which effect to resolve next"
        is_letter = len(subject.rstrip("0123456789")) == 1
        return one(noun_of(self._game, type) if is_letter else named(self._game, subject, type))

    def _sources(self, pause: Pause, type: Type, names: Container[str] | None = None) -> list[Json]:
        """The bags whose pieces can be clicked: the chooser's `own`, a fixed row, or any that fits."""
        piece = (type.inner if type.form == "many" else type).plain
        found = []
        for bag in pause.items.walk() if pause.who else ():
            if bag.op != "bag" or (names is not None and bag.zone.name not in names):
                continue
            if bag.zone.piece.type == piece and bag.zone.sizes in self._numbers:
                row = bag.args[0] if bag.args else None
                which = "own" if row is pause.who else row.value if row and row.op == "const" else None
                found.append({"table": self._numbers[bag.zone.sizes], "row": which})
        return found


def _told(game: Game, node: n.Statement) -> str:
    """A trigger's blocks are not shown, so the words that lead into them are left out."""
    if isinstance(node, n.Trigger):
        node = replace(node, if_cancelled=None, unless_cancelled=None)
    return tell_statement(game, node)


def _common(values: Iterable[T]) -> T | None:
    first, *others = values
    return first if all(other == first for other in others) else None


def _agreed(questions: Sequence[Json]) -> Json:
    first, *others = (question["sources"] for question in questions)
    return {
        "asked": _common(question["asked"] for question in questions),
        "sources": [source for source in first if all(source in other for other in others)],
    }


def _signs(pause: Pause) -> list[Hashable]:
    """Two pauses with one of these in common might put the same question with the same options."""
    if pause.labels:
        return list(pause.labels)
    if pause.type.form == "tuple":
        # Neither the way in which a pick is packed shows, nor the type of a part that is `none`.
        return [pause.subject]
    # Declining, `none` and an empty collection look the same whatever the type.
    may_be_blank = pause.decline or pause.type.form in ("optional", "many")
    return [(pause.subject, pause.type.plain), *([(pause.subject, None)] if may_be_blank else [])]


def _linked(pauses: list[Pause], signs: Callable[[Pause], list[Hashable]]) -> list[list[Pause]]:
    """The connected components, where a shared sign links two pauses."""
    bearers = defaultdict(list)
    for pause in pauses:
        for sign in signs(pause):
            bearers[sign].append(pause)
    groups, placed = [], set()
    for start in pauses:
        if start not in placed:
            placed.add(start)
            groups.append(group := [start])
            for pause in group:
                for sign in signs(pause):
                    fresh = [other for other in bearers.pop(sign, []) if other not in placed]
                    placed.update(fresh)
                    group += fresh
    return groups
