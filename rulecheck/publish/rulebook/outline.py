"""Works out the order in which a player meets a game's rules, from how they call each other."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from functools import cache, partial
from pathlib import Path

from rulecheck.meaning.abilities import hears
from rulecheck.meaning.game import Game, Role
from rulecheck.publish.english.bookkeeping import is_unlisted
from rulecheck.publish.rulebook.source import headings
from rulecheck.publish.text.names import title_of
from rulecheck.syntax import nodes as n
from rulecheck.value_types import NUMBER, PLAYER


class Phase(Enum):
    SET_UP = 0
    PLAY = 1
    END = 2


OTHER_RULES = "Other rules"
_PHASE_WORDS = {
    Phase.SET_UP: re.compile(r"(?i)\bset(ting)?[ _-]?up\b|^preparation"),
    Phase.END: re.compile(
        r"(?i)^(the )?(end|ending|scoring|winning|game end|end of (the )?game)( and \w+)?$"
    ),
}
_NO_CHAPTER = re.compile(
    r"(?i)^(the )?(components|pieces|options|settings|rulings|claims|(worked )?examples)$"
)


@dataclass
class Chapter:
    title: str
    entries: list[n.Declaration] = field(default_factory=list)


class Outline:
    def __init__(self, game: Game) -> None:
        self.game = game
        self.uses, self._runs = cache(self._uses), cache(self._callees)
        self.headings = {d: "" if _NO_CHAPTER.match(h) else h for d, h in headings(game).items()}
        self.frames = self._frames()
        """`play`, and the rules to which it hands the whole game."""
        self.steps = self._split(self.frames[-1].body.statements)
        self.reached = {phase: self.reach(self.steps[phase]) for phase in Phase}
        self.reached[Phase.END] |= self.reach(define for define in game.all(n.Define) if define.is_score)
        self.reached[Phase.SET_UP] |= self.reach(define for define in game.all(n.Define) if define.is_team)
        self.turn = self._turn()
        self.chapters: dict[Phase, list[Chapter]] = {phase: [] for phase in Phase}
        self._arrange()

    def reach(self, roots: Iterable[n.Node]) -> dict[n.Declaration, None]:
        """The declarations that these use, directly or not, each before those that it uses itself."""
        found: dict[n.Declaration, None] = {}

        def visit(node: n.Node) -> None:
            if isinstance(node, n.Define):
                found[node] = None
            for used in sorted(self.uses(node), key=lambda used: isinstance(used, n.Rule)):
                if used not in found:
                    found[used] = None
                    visit(used)

        for root in roots:
            visit(root)
        return found

    def contains(self, node: n.Node, *kinds: type[n.Node]) -> bool:
        """Whether it, or a rule that it runs, has such a statement."""
        return any(
            isinstance(inner, kinds) for outer in (node, *self.run_by([node])) for inner in outer.walk()
        )

    def run_by(self, roots: Iterable[n.Node]) -> list[n.Procedure]:
        """The rules and effects that these carry out, directly or not, but not what a formula tries out."""
        found = list(dict.fromkeys(rule for root in roots for rule in self._runs(root)))
        for caller in found:
            found += [rule for rule in self._runs(caller) if rule not in found]
        return found

    def is_used(self, declaration: n.Declaration) -> bool:
        return any(declaration in reached for reached in self.reached.values())

    def is_assumed(self, declaration: n.Declaration) -> bool:
        """Whether it is marked so, or comes from a file whose `use` is."""
        files = (
            Path(use.span.source.path).parent / use.file.value for use in self.game.all(n.Use) if use.assumed
        )
        return declaration.assumed or Path(declaration.span.source.path) in files

    def is_number(self, declaration: n.Declaration) -> bool:
        """Whether it is a constant number that play uses."""
        is_number = isinstance(declaration, n.Let) and self.game.meanings[declaration.name].type == NUMBER
        return is_number and self.is_used(declaration)

    @property
    def placed(self) -> set[n.Declaration]:
        return {entry for chapters in self.chapters.values() for c in chapters for entry in c.entries}

    def _uses(self, node: n.Node) -> list[n.Declaration]:
        """An event or a bonus uses whatever the cards' lines for it do."""
        lines = self.game.bodies(self.game.meanings[node.name]) if isinstance(node, n.Event | n.Bonus) else []
        symbols = (self.game.meanings.get(inner) for root in (node, *lines) for inner in root.walk())
        used = (s.node for s in symbols if s and self.game.symbols.get(s.name) is s and s.node is not node)
        return [found for found in dict.fromkeys(used) if isinstance(found, n.Declaration)]

    def _callees(self, node: n.Node) -> list[n.Procedure]:
        calls = (inner for inner in node.walk() if isinstance(inner, n.Apply))
        called = (self.game.called_rule(call) for call in calls if call not in self.game.formula_calls)
        rules = (rule.node for rule in called if rule)
        effects = (
            ability.node
            for trigger in node.walk()
            if isinstance(trigger, n.Trigger) and (event := self.game.named_by(trigger.call))
            for ability in self.game.abilities.get(event, ())
            if hears(self.game, trigger, ability)
        )
        return [found for found in dict.fromkeys([*rules, *effects]) if isinstance(found, n.Procedure)]

    def _frames(self) -> list[n.Rule]:
        frames = [self.game.play]
        while len(body := frames[-1].body.statements) == 1 and isinstance(body[0], n.Call):
            callee = self.game.called_rule(body[0].call)
            if not callee or not isinstance(callee.node, n.Rule) or callee.parameters or callee.node.nests:
                break
            frames.append(callee.node)
        return frames

    def _split(self, statements: list[n.Statement]) -> dict[Phase, list[n.Statement]]:
        """Play proper runs from the first loop in which somebody acts to the last statement where they do."""
        places = range(len(statements))
        acting = [at for at in places if self.contains(statements[at], n.Choose, n.Menu)]
        acting = acting or [at for at in places if self.contains(statements[at], n.Roll, n.Draw)]
        acting = acting or [at for at in places if self.contains(statements[at], n.While, n.Repeat)] or [0]
        loops = [at for at in acting if isinstance(statements[at], n.While | n.Repeat | n.For)]
        long_loops = [at for at in loops if not self._is_once_round(statements[at])]
        later = [at for at in acting if not _PHASE_WORDS[Phase.SET_UP].search(statements[at].span.text)]
        start = (long_loops or later or acting)[0]
        end = max(start, (long_loops or acting)[-1]) + 1
        return {
            Phase.SET_UP: statements[:start],
            Phase.PLAY: statements[start:end],
            Phase.END: statements[end:],
        }

    def _is_once_round(self, loop: n.Statement) -> bool:
        return isinstance(loop, n.For) and self.game.meanings[loop.clause.name].type == PLAYER

    def _turn(self) -> n.Rule | None:
        run = self.run_by(self.steps[Phase.PLAY])
        rules = [rule for rule in self.reached[Phase.PLAY] if isinstance(rule, n.Rule) and rule in run]
        acting = [rule for rule in rules if self.contains(rule, n.Choose, n.Menu, n.Roll, n.Draw)]
        named = [rule for rule in acting if "turn" in rule.name.word.lower().split("_")]
        turns = [rule for rule in rules if self.game.turn_taker(self.game.meanings[rule.name])]
        return next(iter(turns or named or acting), None)

    def _phase(self, declaration: n.Declaration) -> Phase:
        for phase, words in _PHASE_WORDS.items():
            if words.search(self.headings[declaration]) and declaration is not self.turn:
                return phase
        if isinstance(declaration, n.Define) and declaration.is_team:
            return Phase.SET_UP
        if declaration in self._deciders():
            return Phase.END
        return next(
            (p for p in (Phase.PLAY, Phase.SET_UP, Phase.END) if declaration in self.reached[p]), Phase.PLAY
        )

    def _deciders(self) -> list[n.Declaration]:
        """The score, and the rules that do nothing but see whether the game is over."""
        busy = (n.Assign, n.Move, n.Choose, n.Menu, n.Roll, n.Draw, n.Call, n.Trigger)
        return [
            *(define for define in self.game.all(n.Define) if define.is_score),
            *(
                rule
                for rule in self.game.all(n.Rule)
                if rule not in self.reached[Phase.SET_UP] or rule in self.reached[Phase.PLAY]
                if any(isinstance(node, n.End) for node in rule.walk()) and not self.contains(rule, *busy)
            ),
        ]

    def _is_entry(self, declaration: n.Declaration) -> bool:
        """Whether it is told among the rules, wherever it stands."""
        if isinstance(declaration, n.Rule):
            return declaration not in self.frames and self.is_used(declaration)
        if isinstance(declaration, n.Define | n.Let) and self.is_used(declaration):
            is_told = declaration.prose is not None and not self.is_number(declaration)
            return is_told or (
                isinstance(declaration, n.Define) and (declaration.is_score or declaration.is_team)
            )
        return False

    def _arrange(self) -> None:
        declarations = self.game.declarations
        met = [self.turn] if self.turn else []
        order = dict.fromkeys([*met, *self.reach(met), *(d for p in Phase for d in self.reached[p])])
        entries = [declaration for declaration in order if self._is_entry(declaration)]
        phases = {entry: self._phase(entry) for entry in entries}
        shapes = [pattern for pattern in self.game.all(n.Pattern) if pattern.prose]
        titles = {self.headings[entry] for entry in (*entries, *shapes) if _has_prose(entry)} - {""}
        for declaration in declarations:
            title = self.headings[declaration]
            is_aside = isinstance(declaration, n.Note | n.Pattern) or (
                isinstance(declaration, n.Zone | n.State)
                and declaration.prose is not None
                and not is_unlisted(self.game, self.game.meanings[declaration.name])
            )
            if is_aside and title in titles:
                phases[declaration] = next(
                    (phases[e] for e in entries if self.headings[e] == title), Phase.PLAY
                )
                entries.append(declaration)
        for phase in (Phase.SET_UP, Phase.END):
            own = sorted((e for e in entries if phases[e] is phase), key=lambda e: self._rank(e, phase))
            self.chapters[phase] = [Chapter("", own)]
        opening = self.headings[self.turn] if self.turn else ""
        by_title = {
            title: Chapter(title)
            for title in (opening, *map(self.headings.get, declarations))
            if title in titles
        }
        lead, rest = by_title.pop(opening, Chapter("")), Chapter(OTHER_RULES if by_title else "")
        for entry in (entry for entry in entries if phases[entry] is Phase.PLAY):
            title = self.headings[entry]
            is_lead = entry is self.turn or (title == opening and title in titles)
            (lead if is_lead else by_title.get(title, rest)).entries.append(entry)
        for chapter in by_title.values():
            # What a thing is comes before what is done with it.
            chapter.entries.sort(
                key=lambda e: len(declarations) if isinstance(e, n.Rule | n.Note) else declarations.index(e)
            )
            chapter.entries.sort(key=partial(_is_not_namesake, chapter.title))
        lead.title = ""
        self.chapters[Phase.PLAY] = [c for c in (lead, *by_title.values(), rest) if c.entries]

    def _rank(self, entry: n.Declaration, phase: Phase) -> tuple[bool, int]:
        order = list(self.reached[phase])
        return not isinstance(entry, n.Rule), order.index(entry) if entry in order else len(order)

    def depths(self) -> dict[n.Declaration, int]:
        """How many rules or terms lie between a turn, or the steps of `play`, and each that is used."""
        roots = [*([self.turn] if self.turn else []), *(node for own in self.steps.values() for node in own)]
        found = dict.fromkeys((used for root in roots for used in self.uses(root)), 1)
        for node in (waiting := list(found)):
            fresh = [used for used in self.uses(node) if used not in found]
            found |= dict.fromkeys(fresh, found[node] + 1)
            waiting += fresh
        return found

    def settings_of(self, declaration: n.Declaration) -> list[str]:
        """The settings that it reads itself, or through formulas that have no prose of their own."""
        found: dict[str, None] = {}
        waiting, seen = [declaration], {declaration}
        while waiting:
            node = waiting.pop(0)
            # What only a claim or a range reads makes no difference to a player.
            asides = (aside for aside in node.walk() if isinstance(aside, n.Check | n.TypeExpr))
            skipped = {inner for aside in asides for inner in aside.walk()}
            for symbol in (self.game.meanings.get(inner) for inner in node.walk() if inner not in skipped):
                if not symbol or self.game.symbols.get(symbol.name) is not symbol or symbol.node in seen:
                    continue
                if symbol.role is Role.SETTING:
                    found[symbol.name] = None
                elif isinstance(symbol.node, n.Define | n.Let) and not self._is_entry(symbol.node):
                    seen.add(symbol.node)
                    waiting.append(symbol.node)
        return list(found)


def is_named_after(chapter: str, rule: str) -> bool:
    """As `Trading` is after `Trade`."""
    return chapter in (rule, f"{rule.removesuffix('e')}ing", f"{rule}{rule[-1]}ing")


def _is_not_namesake(title: str, entry: n.Declaration) -> bool:
    """A chapter that is named after a rule opens with it."""
    return not (isinstance(entry, n.Rule) and is_named_after(title, title_of(entry.name.word)))


def _has_prose(declaration: n.Declaration) -> bool:
    return any(isinstance(node, n.Described) and node.prose for node in declaration.walk())
