"""Who sees an entry, and the audience of an expression: the table under "Where options come from"."""

from rulecheck.meaning.game import Role
from rulecheck.syntax import nodes

from .storage import Local
from .values import Fault

_VARYING = object()
"""The value of a roll yet to be made, of a comprehension's variable, and of a parameter given one, a fault or
a rule's result."""


class Audiences:
    def __init__(self, reader, top_level):
        self.reader, self.game, self._top_level = reader, reader.game, top_level
        self.everybody = frozenset(reader.components.players)
        self.of_local_state = {}

    def seers(self, entry):
        """By its mark, and as the teams are now."""
        match entry.mark:
            case nodes.Visibility.PUBLIC:
                return self.everybody
            case nodes.Visibility.OWNER:
                return frozenset([entry.owner])
            case nodes.Visibility.OTHERS:
                return self.everybody - {entry.owner}
            case nodes.Visibility.TEAM:
                side = self._side(entry.owner)
                mates = (p for p in self.everybody if side is not None and self._side(p) == side)
                return frozenset([entry.owner, *mates])
        return frozenset()

    def _side(self, player):
        try:
            return self.reader.team(player, self._top_level)
        except Fault:
            return None

    def of(self, expr, names):
        symbol = self.game.meanings.get(expr.name if isinstance(expr, nodes.Index | nodes.Apply) else expr)
        if self.game.called_rule(expr) or self.game.is_built_in(expr, "after"):
            return self._of_all_named(expr, names)
        if isinstance(names.get(symbol), Local):
            return names[symbol].audience
        if symbol in names:
            return self.of_entries(self._entries(expr, names))
        if symbol and symbol.role is Role.DEFINE:
            return self.of(symbol.node.value, self._inside(symbol.node, expr, names))
        match expr:
            case nodes.Listed():
                return self._shared(self.of(item, names) for item in expr.items)
            case nodes.Conditional():
                return self.of(expr.then, names) & self.of(expr.otherwise, names)
            case nodes.Binary(operator="+") if self.game.types[expr].form == "many":
                return self.of(expr.left, names) & self.of(expr.right, names)
            case nodes.Binary(operator="-") if self.game.types[expr].form == "many":
                return self.of(expr.left, names)
            case nodes.Binary(operator="*") if self.game.types[expr].form == "many":
                return self.of(expr.right, names)
            case nodes.Item():
                return self.of(expr.items, names)
            case nodes.Attribute(name=nodes.Name(word="card")) if self.game.copies_in(
                self.game.types[expr.owner]
            ):
                return self.of(expr.owner, names)
            case nodes.Apply() if self.game.is_built_in(expr, "subsets") or self.game.is_built_in(
                expr, "top"
            ):
                return self.of(expr.arguments[0], names)
            case nodes.Comprehension() if _function(expr) in (None, "first", "the", "best", "min", "max"):
                return self.of(expr.body, self._with_variables(expr.clauses, names))
            case nodes.Comprehension() if _function(expr) == "reach":
                found = self.of(expr.body, self._with_variables(expr.clauses, names))
                return found & self.of(expr.clauses[0].items, names)
        return self.everybody

    def of_variable(self, clause, names):
        symbol, audience = self.game.meanings[clause.name], self.of(clause.items, names)
        return audience & self._narrowed(
            clause.condition, {symbol}, names | {symbol: Local(_VARYING, audience)}
        )

    def of_roll(self, roll, next_line, names):
        """If the next line puts it away whole, only those who see where it goes."""
        symbol, audience = self.game.meanings[roll.clause.name], self.of_variable(roll.clause, names)
        match next_line:
            case nodes.Move(origin=None, pieces=nodes.Name() as value, target=place):
                pass
            case nodes.Assign(operator="=", value=nodes.Name() as value, target=place):
                pass
            case _:
                return audience
        if self.game.meanings[value] is not symbol or self.game.field_of(place):
            return audience
        entries = self._entries(place, names | {symbol: Local(_VARYING, audience)})
        return audience & self._shared(map(self.seers, entries))

    def of_parts(self, clauses, names):
        inner = self._with_variables(clauses, names)
        return self._shared(inner[self.game.meanings[clause.name]].audience for clause in clauses)

    def _with_variables(self, clauses, names):
        for clause in clauses:
            names = names | {
                self.game.meanings[clause.name]: Local(_VARYING, self.of_variable(clause, names))
            }
        return names

    def _inside(self, define, call, names):
        given = zip(define.parameters, getattr(call, "arguments", []), strict=True)
        return names | {self.game.meanings[p.name]: self._passed(p, e, names) for p, e in given}

    def _narrowed(self, test, subjects, names, is_denied=False):
        """What a test narrows a variable to. `subjects` are the symbols that count as that variable."""

        def is_subject(expr):
            return self.game.meanings.get(expr) in subjects

        def of_each(tests, subjects=subjects, names=names):
            return self._shared(self._narrowed(each, subjects, names, is_denied) for each in tests)

        def of_items(form, tests):
            found = set(subjects)
            for clause in form.clauses:
                if self.game.meanings.get(clause.items) in found:
                    found.add(self.game.meanings[clause.name])
            return of_each(tests, found, self._with_variables(form.clauses, names))

        match test:
            case nodes.Unary(operator="not"):
                return self._narrowed(test.operand, subjects, names, not is_denied)
            case nodes.Binary(operator="in") if is_subject(test.left) and not is_denied:
                return self.of(test.right, names)
            case nodes.Binary(operator="has") if is_subject(test.right) and not is_denied:
                return self.of(test.left, names)
            case nodes.Binary(operator="==" | "!=") if is_denied == (test.operator == "!="):
                sides = (test.left, test.right), (test.right, test.left)
                return self._shared(self.of(other, names) for one, other in sides if is_subject(one))
            case nodes.Binary(operator="and" | "or"):
                return of_each([test.left, test.right])
            case nodes.Conditional():
                return of_each([test.then, test.otherwise])
            case nodes.Binary(operator=">" | ">=") if _function(test.left) == "count":
                return of_items(test.left, [clause.condition for clause in test.left.clauses])
            case nodes.Comprehension() if _function(test) == "any":
                return of_items(test, [test.body, *(clause.condition for clause in test.clauses)])
            case nodes.Comprehension() if _function(test) == "all":
                return of_items(test, [test.body])
            case nodes.Apply() if (symbol := self.game.meanings[test.name]).role is Role.DEFINE:
                given = zip(symbol.node.parameters, test.arguments, strict=True)
                passed = {self.game.meanings[p.name] for p, e in given if is_subject(e)}
                return of_each([symbol.node.value], passed, self._inside(symbol.node, test, names))
        return self.everybody

    def of_entries(self, entries):
        return self._shared(self.seers(e) & self.of_local_state.get(e, self.everybody) for e in entries)

    def _of_all_named(self, expr, names):
        found = [names[symbol] for symbol in self._used_by(expr) if symbol in names]
        return self._shared(
            x.audience if isinstance(x, Local) else self.of_entries(x.values()) for x in found
        )

    def _used_by(self, expr):
        """The symbols that it names, and the top-level ones named by anything that it runs or reads."""
        found = list({self.game.meanings.get(node) for node in expr.walk()} - {None})
        for symbol in found:
            for body in self.game.bodies(symbol):
                named = {self.game.meanings.get(node) for node in body.walk()} - {None, *found}
                found += [other for other in named if self.game.symbols.get(other.name) is other]
        return found

    def _shared(self, audiences):
        return self.everybody.intersection(*audiences)

    def _entries(self, expr, names):
        if isinstance(expr, nodes.Index) and _VARYING in (self._value(i, names) for i in expr.indices):
            return self.reader.entries(expr.name, names)
        try:
            return self.reader.entries(expr, names)
        except Fault:
            return self.reader.entries(expr.name, names)

    def _passed(self, parameter, expr, names):
        if parameter.is_zone:
            return dict(enumerate(self._entries(expr, names)))
        return Local(self._value(expr, names, parameter.type), self.of(expr, names))

    def _value(self, expr, names, type=None):
        mentioned = (names.get(self.game.meanings.get(node)) for node in expr.walk())
        if any(isinstance(local, Local) and local.value is _VARYING for local in mentioned):
            return _VARYING
        if any(symbol.role is Role.RULE for symbol in self._used_by(expr)):
            return _VARYING
        try:
            value = self.reader.value(expr, names)
            return self.reader.components.fit(value, type) if type else value
        except Fault:
            return _VARYING


class Unwatched(Audiences):
    """For when nobody is there to see: while the table is set out, and inside a formula."""

    def seers(self, entry):
        return self.everybody

    def of(self, expr, names):
        return self.everybody


def _function(expr):
    """The word before a comprehension, or None for one in square brackets."""
    return expr.function and expr.function.word if isinstance(expr, nodes.Comprehension) else ""
