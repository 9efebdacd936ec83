"""Describes each pause for a page: its question, and how a seat can tell it from the others."""

from collections.abc import Container, Iterator
from dataclasses import replace

from markupsafe import Markup

from rulecheck.checking.results import Json
from rulecheck.lowering.components import Components
from rulecheck.machine import build
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import Fork, Jump, Pause, Site
from rulecheck.machine.storage import Table, Use
from rulecheck.meaning.game import Game, Symbol
from rulecheck.optimiser.formulas import replaced
from rulecheck.publish.english import tell_statement
from rulecheck.publish.table.insight import Insight
from rulecheck.publish.table.kinds import Kinds
from rulecheck.publish.table.pointing import Entry, Line, pointed_at
from rulecheck.publish.table.prompts import Demands, asked_for, whence
from rulecheck.publish.table.readouts import Readouts
from rulecheck.publish.text.cards import block_of, card_anchor, card_named, row_of, written_on
from rulecheck.publish.text.looks import look_of
from rulecheck.publish.text.markup import plain_lines, text
from rulecheck.publish.text.names import anchor, words_of
from rulecheck.publish.text.prose import prose_html, sentences
from rulecheck.syntax import nodes as n
from rulecheck.value_types import NUMBER, Type


class Questions:
    def __init__(self, parts: Components, kinds: Kinds, numbers: dict[Table, int]) -> None:
        """`numbers` says which of the page's tables each of the machine's belongs to."""
        self._parts, self._kinds, self._numbers = parts, kinds, numbers
        self._game, self._machine = parts.game, parts.machine
        nodes = [node for rule in self._game.procedures for node in rule.walk()]
        self._statements = {
            node.span: node
            for node in nodes
            if isinstance(node, n.Choose | n.Menu | n.Roll | n.Draw | n.Trigger)
        }
        self._claims = {node.prose for node in nodes if isinstance(node, n.Check) and node.prose}
        self._insight, self._demands = Insight(self._machine), Demands(parts)
        self.readouts = Readouts(parts, kinds, self._insight, self._demands)
        self._on_boards = {table for table in numbers if kinds.is_on_a_board(table) and not table.audiences}
        self._rule_numbers: dict[tuple[str | Symbol, n.Node | None], int] = {}
        self.rules: list[Json] = []

    def pauses(self) -> dict[int, Json]:
        """`exact` is for whoever knows that play stands here. Onlookers have what is `noticed`."""
        pauses, dependence = self._machine.pauses, self._insight.dependence
        questions = {number: self._question(number, pause) for number, pause in pauses.items()}
        dice: dict[tuple[str, Type], set[tuple[bool, str | None]]] = {}
        for number in pauses.keys() - dependence.plain:
            alike = dice.setdefault((pauses[number].kind, pauses[number].type.plain), set())
            alike.add((questions[number]["isDie"], questions[number]["die"]))
        labels = list(dict.fromkeys(label for pause in pauses.values() for label in pause.labels))
        found = {}
        for number, pause in pauses.items():
            is_plain, exact = number in dependence.plain, questions[number]
            keeps_order = is_plain and bool(pause.labels or pause.items.reads.isdisjoint(dependence.secret))
            is_public = is_plain and pause.is_open and pause.reads.isdisjoint(dependence.secret)
            seen = {(exact["isDie"], exact["die"])} if is_plain else dice[pause.kind, pause.type.plain]
            noticed = self._kinds.type(pause.type.plain, all(is_die for is_die, _ in seen))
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
                "exact": exact,
                "noticed": {"type": noticed, "die": exact["die"] if len(seen) == 1 else None},
                "type": self._kinds.type(pause.type),
                "signs": self._signs(pause),
            }
        return found

    def flow(self) -> dict[int, list[int]]:
        """Where each block can lead, if a seat may have to work out where play stands."""
        is_needed = self._machine.pauses.keys() - self._insight.dependence.plain
        return {number: block.exit.targets for number, block in self._machine.blocks.items() if is_needed}

    def rule(self, site: Site) -> int:
        """The rule's prose or the card's text, then the prose nearest to the site or else its statement."""
        name, node = site.rule, site.prose or self._statements.get(site.span)
        if card := card_named(self._game, name, site.span):
            return self._card(card, site)
        if (name, node) not in self._rule_numbers:
            game, settings = self._game, self._machine.settings
            opening = next((rule.prose for rule in game.all(n.Rule) if rule.name.word == name), None)
            parts = dict.fromkeys([opening, node if isinstance(node, n.Prose) else None])
            prose = [prose_html(game, part, settings) for part in parts if part]
            html = Markup().join(prose) + text(_told(game, node) if isinstance(node, n.Statement) else "")
            link = f"index.html#{anchor('rule', name or 'play')}"
            self._rule_numbers[name, node] = len(self.rules)
            title = f"Rule: {words_of(name or 'play')}"
            self.rules.append({"title": title, "link": link, "html": html, "prose": prose})
        return self._rule_numbers[name, node]

    def _card(self, card: Symbol, site: Site) -> int:
        game, settings, kind = self._game, self._machine.settings, card.type.name
        block = block_of(game, kind, card.name)
        prose = None if block and site.prose is block.prose else site.prose
        node = prose or self._statements.get(site.span)
        if (card, node) not in self._rule_numbers:
            said = [written_on(game, kind, row_of(game, card), settings), prose_html(game, prose, settings)]
            html = Markup().join(said) + text(_told(game, node) if isinstance(node, n.Statement) else "")
            link = f"index.html#{card_anchor(game, kind, card.name)}"
            title = f"Effect of {look_of(self._machine.words, kind, card.index).label}"
            self._rule_numbers[card, node] = len(self.rules)
            self.rules.append({"title": title, "link": link, "html": html, "prose": [*filter(None, said)]})
        return self._rule_numbers[card, node]

    def _question(self, number: int, pause: Pause) -> Json:
        site = self._machine.sites[pause.site]
        node = self._statements.get(site.span)
        is_die = self._is_die(pause, node)
        # The prose of a claim just above says nothing of the choice.
        rule = self.rule(replace(site, prose=None) if site.prose in self._claims else site)
        found: Json = {
            "asked": "which effect to resolve next" if isinstance(node, n.Trigger) else "",
            "sources": [],
            "parts": [],
            "rule": rule,
            "isSecret": isinstance(node, n.Choose | n.Menu) and node.secretly,
            "isDie": is_die,
            "die": words_of(node.clause.items.span.text) if is_die and isinstance(node, n.Roll) else None,
            "watched": list(self._watched(pause)),
        }
        readouts: Json = {"locals": self.readouts.locals(number, pause)}
        if isinstance(node, n.Menu):
            found["notes"] = {branch.label: self._note(branch) for branch in node.branches}
        elif isinstance(node, n.Choose) and pause.type.form == "tuple":
            found["parts"] = [
                self._part(pause, node, *pair) for pair in zip(node.clauses, pause.type.parts, strict=True)
            ]
        elif isinstance(node, n.Choose):
            found |= self._part(pause, node, node.clauses[0], pause.type)
            readouts["totals"] = self.readouts.totals(number, pause, node)
        if isinstance(node, n.Choose) and self._on_boards:
            readouts["canForesee"] = self._insight.can_foresee(number, self._on_boards)
        return found | {"readouts": readouts}

    def _part(self, pause: Pause, node: n.Choose, clause: n.Clause, type: Type) -> Json:
        game, meanings = self._game, filter(None, map(self._game.meanings.get, clause.items.walk()))
        names = {symbol.name for symbol in meanings} if len(node.clauses) > 1 else None
        demands = self._demands.of(node, clause)
        return {
            "asked": asked_for(game, node, clause),
            "whence": whence(game, node, clause),
            "which": " and ".join(demand.relative for demand in demands if demand.relative),
            "sources": self._sources(pause, type, names),
            "about": self._demands.about(clause.items),
            "demands": [demand.words for demand in demands],
            "points": self._points(pointed_at(game, node, clause)),
        }

    def _points(self, target: Line | Entry | None) -> Json | None:
        if isinstance(target, Line):
            self._kinds.type(self._game.symbols[target.grid].type)
            return {"board": target.grid, "lines": self._parts.attribute(*target), "noun": target.attribute}
        return target._asdict() if target else None

    def _note(self, branch: n.Branch) -> str:
        """One sentence: from its own prose, or that of its first step, or of the one rule that it runs."""
        first, *others = branch.body.statements if branch.body else [branch]
        rule = self._game.called_rule(first.call) if isinstance(first, n.Call) and not others else None
        prose = branch.prose or (not isinstance(first, n.Check) and first.prose) or None
        prose = prose or (rule.node.prose if rule and isinstance(rule.node, n.Rule) else None)
        opening = next(iter(plain_lines(prose_html(self._game, prose, self._machine.settings))), "")
        return sentences(opening)[0]

    def _watched(self, pause: Pause) -> Iterator[Json]:
        """The chooser's own numbers and the common ones, where the options depend on them."""
        loads = (node for root in (pause.items, pause.condition) for node in root.walk() if node.op == "load")
        for load in dict.fromkeys(loads) if pause.who else ():
            table, row = load.table, _row(pause, load.args[0])
            is_number = table.use is Use.STATE and table.type == NUMBER and table in self._numbers
            if is_number and (row == "own" if table.axes else row is not None):
                yield {"table": self._numbers[table], "row": row if table.axes else 0}

    def _signs(self, pause: Pause) -> Json:
        """What can be seen of it from outside, and where each label leads."""
        leads = {label: self._branch(pause, value) for value, label in enumerate(pause.labels)}
        leads |= {pause.decline.label: pause.decline.target} if pause.decline else {}
        return {
            "who": pause.who.value if pause.who and pause.who.op == "const" else None,
            "isOpen": pause.is_open,
            "isVeiled": pause.is_veiled,
            "isFromOneBag": pause.items.op == "bag",
            "canAlwaysDecline": bool(pause.decline and pause.decline.condition is build.TRUE),
            "leads": list(leads.items()),
            "target": pause.target,
        }

    def _branch(self, pause: Pause, value: int) -> int:
        number, picked = pause.target, {build.load(pause.store): build.const(value)}
        for _ in self._machine.blocks:
            exit = self._machine.blocks[number].exit
            if isinstance(exit, Jump):
                number = exit.target
            elif isinstance(exit, Fork) and exit.condition.reads == {pause.store}:
                if (test := replaced(exit.condition, picked)).op != "const":
                    break
                number = exit.then if test.value else exit.otherwise
            else:
                break
        return number

    def _is_die(self, pause: Pause, node: n.Node | None) -> bool:
        return any(self._kinds.holds_dice(end.zone.sizes) for end in pause.route or ()) or (
            isinstance(node, n.Roll | n.Choose)
            and pause.type.form != "tuple"
            and self._kinds.names_a_die(
                (node.clauses[0] if isinstance(node, n.Choose) else node.clause).items
            )
        )

    def _sources(self, pause: Pause, type: Type, names: Container[str] | None = None) -> list[Json]:
        """The bags whose pieces can be clicked: the chooser's `own`, a fixed row, `all`, or any that fits."""
        piece = (type.inner if type.form == "many" else type).plain
        found = []
        for bag in pause.items.walk() if pause.who else ():
            if bag.op != "bag" or (names is not None and bag.zone.name not in names):
                continue
            if bag.zone.piece.type == piece and bag.zone.sizes in self._numbers:
                row = _row(pause, bag.args[0]) if bag.args else "all"
                found.append({"table": self._numbers[bag.zone.sizes], "row": row})
        return found


def _row(pause: Pause, index: Expr) -> int | str | None:
    return "own" if index is pause.who else index.value if index.op == "const" else None


def _told(game: Game, node: n.Statement) -> str:
    """A trigger's blocks are not shown, so the words that lead into them are left out."""
    if isinstance(node, n.Trigger):
        node = replace(node, if_cancelled=None, unless_cancelled=None)
    return tell_statement(game, node)
