"""Which options a strategy prefers at a choice.

The lines are taken as written. Only a copy of a formula has meanings and types, one for each choice that the
checker takes it to fit, so `Game.wishes` is used to look those up, and for nothing else.
"""

from contextlib import suppress

from rulecheck.meaning.game import Role
from rulecheck.syntax import nodes

from .copies import Copy, as_card
from .storage import Local
from .values import Fault, Parts, rank


class Advisor:
    def __init__(self, reader, pause):
        self._reader, self._game, self._choice = reader, reader.game, pause.choice
        self._names, self._clauses = pause.names, getattr(pause.choice, "clauses", [])
        self._parts = [self._game.meanings[clause.name] for clause in self._clauses]
        self._options = {key: option for key, (option, _) in pause.options().items()}
        self._values = {key: option for key, option in self._options.items() if not isinstance(option, str)}
        self._rule = next((rule for rule in self._game.procedures if self._choice in rule.walk()), None)

    def preferred(self, strategy):
        """The spellings of the options, or `random` or `search`."""
        for line in strategy.tactics:
            if line.rule is None:
                return line.bot
            if line.rule.word != self._asker():
                continue
            if line.bot and self._is_tried(line):
                return line.bot
            for preference in line.preferences:
                if (found := self._found(preference, line)) and self._is_tried(line):
                    return sorted(found)
        return "random"

    def _asker(self):
        """None for the order of a trigger."""
        if not isinstance(self._rule, nodes.Effect):
            return self._rule and self._rule.name.word
        return as_card(next(x.value for symbol, x in self._names.items() if symbol.name == "this")).name

    def _is_tried(self, line):
        if not line.when:
            return True
        with suppress(Fault):
            return self._in_view([line.when]) and self._reader.real(self._checked(line.when), self._names)
        return False

    def _found(self, preference, line):
        if line.when and not self._in_view([line.when]):
            return []
        if isinstance(preference, nodes.Text) and preference.value in self._labels():
            return [key for key, option in self._options.items() if option == preference.value]
        if isinstance(preference, nodes.Name) and preference.word in self._questions():
            is_asked = any(part.name == preference.word for part in self._parts)
            return self._highest(line) if is_asked else []
        return self._equal_to(preference)

    def _labels(self):
        branches = self._choice.branches if isinstance(self._choice, nodes.Menu) else [self._choice.decline]
        return [branch.label for branch in branches if branch]

    def _questions(self):
        choices = (node for node in self._rule.walk() if isinstance(node, nodes.Choose))
        return [clause.name.word for choice in choices for clause in choice.clauses]

    def _highest(self, line):
        if not self._in_view([line.where, *line.keys] if line.where else line.keys, self._parts):
            return []
        marks, real = {}, self._reader.real
        for key, option in self._values.items():
            names = self._names | dict(zip(self._parts, map(Local, _parts_of(option)), strict=True))
            with suppress(Fault):
                if not line.where or real(self._checked(line.where), names):
                    marks[key] = [real(self._checked(each), names) for each in line.keys]
        highest = max(marks.values(), default=None)
        return [key for key, mark in marks.items() if mark == highest]

    def _equal_to(self, preference):
        formulas = getattr(preference, "items", None) if self._parts[1:] else [preference]
        if not isinstance(formulas, list) or len(formulas) != len(self._parts):
            return []
        if not all(map(self._fits, formulas, self._clauses)) or not self._in_view(formulas):
            return []
        try:
            wanted = [self._reader.value(self._checked(formula), self._names) for formula in formulas]
        except Fault:
            return []
        return [key for key, option in self._values.items() if all(map(_is, _parts_of(option), wanted))]

    def _fits(self, formula, clause):
        """Whether it has the type of the options, as it is read here or at any other choice."""
        copies, types = self._copies(formula), self._game.types
        return self._choice in copies or any(
            types[copy].plain == types[clause].plain for copy in copies.values()
        )

    def _in_view(self, formulas, parts=()):
        known = {symbol.name for symbol in (*self._names, *parts)}
        return all(
            any(self._variables(copy) <= known for copy in self._copies(formula).values())
            for formula in formulas
        )

    def _variables(self, formula):
        meanings, written = self._game.meanings, list(formula.walk())
        own = {meanings[node.name] for node in written if isinstance(node, nodes.Clause)}
        read = {meanings[node] for node in written if node in meanings} - own
        return {symbol.name for symbol in read if symbol.role in (Role.FIXED, Role.STATE, Role.ZONE)}

    def _checked(self, formula):
        copy = self._copies(formula).get(self._choice)
        assert copy, f"`{formula.span.text}` fits line {self._choice.span.line}, but was not checked for it"
        return copy

    def _copies(self, formula):
        """By their choices."""
        return {
            choice: copy
            for choice, wishes in self._game.wishes.items()
            for wish in wishes
            for copy in wish.formulas
            if copy.span == formula.span
        }


def _parts_of(option):
    return option if isinstance(option, Parts) else [option]


def _is(option, wanted):
    """A card stands for every copy of it, and a copy for its card where cards are on offer."""
    if not (_has_copies(option) and _has_copies(wanted)):
        option, wanted = as_card(option), as_card(wanted)
    return rank(option) == rank(wanted)


def _has_copies(value):
    return any(map(_has_copies, value)) if isinstance(value, tuple) else isinstance(value, Copy)
