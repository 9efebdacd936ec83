"""The audience of an expression: the manual's table under "Where options come from"."""

from rulecheck.meaning.game import Role
from rulecheck.syntax import nodes

from .storage import Local
from .values import Fault

_VARYING = object()
"""The value of a comprehension's variable, and of a parameter that is given one or a fault."""


class Audiences:
    def __init__(self, reader):
        self.reader, self.game = reader, reader.game
        self.everybody = frozenset(reader.components.players)
        self.of_local_state = {}

    def of(self, expr, names):
        symbol = self.game.meanings.get(expr.name if isinstance(expr, nodes.Index | nodes.Apply) else expr)
        if isinstance(names.get(symbol), Local):
            return names[symbol].audience
        if symbol in names:
            entries = self._entries(expr, names)
            return self._shared(e.seers & self.of_local_state.get(e, self.everybody) for e in entries)
        if symbol and symbol.role is Role.DEFINE:
            given = zip(symbol.node.parameters, getattr(expr, "arguments", []), strict=True)
            passed = {self.game.meanings[p.name]: self._passed(p, e, names) for p, e in given}
            return self.of(symbol.node.value, names | passed)
        match expr:
            case nodes.Listed():
                return self._shared(self.of(item, names) for item in expr.items)
            case nodes.Conditional():
                return self.of(expr.then, names) & self.of(expr.otherwise, names)
            case nodes.Binary(operator="+") if self.game.types[expr].form == "many":
                return self.of(expr.left, names) & self.of(expr.right, names)
            case nodes.Binary(operator="-") if self.game.types[expr].form == "many":
                return self.of(expr.left, names)
            case nodes.Apply() if self.game.is_built_in(expr, "subsets"):
                return self.of(expr.arguments[0], names)
            case nodes.Comprehension() if _gives_its_items(expr):
                for clause in expr.clauses:
                    variable = Local(_VARYING, self.of_variable(clause, names))
                    names = names | {self.game.meanings[clause.name]: variable}
                return self.of(expr.body, names)
        return self.everybody

    def of_variable(self, clause, names):
        symbol, audience = self.game.meanings[clause.name], self.of(clause.items, names)
        names = names | {symbol: Local(_VARYING, audience)}
        for test in _sides(clause.condition):
            match test:
                case nodes.Binary(operator="in") if self.game.meanings.get(test.left) is symbol:
                    audience &= self.of(test.right, names)
        return audience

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
        try:
            value = self.reader.value(expr, names)
            return self.reader.components.fit(value, type) if type else value
        except Fault:
            return _VARYING


def _gives_its_items(comprehension):
    function = comprehension.function
    return function is None or function.word in ("first", "the", "best", "min", "max")


def _sides(condition):
    if isinstance(condition, nodes.Binary) and condition.operator == "and":
        return _sides(condition.left) + _sides(condition.right)
    return [condition]
