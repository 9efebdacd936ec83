"""Puts an invariant into the language of the rules, as far as lowering has left the words for it."""

from rulecheck.machine import build
from rulecheck.machine.expr import Bag, Const, Expr, Load, Loop, Var, fixed_items
from rulecheck.machine.program import Assign, Machine
from rulecheck.machine.storage import Axis, Table, Use
from rulecheck.proofs.induction.cutpoints import START, Cutpoint
from rulecheck.value_types import BOOL, NUMBER, PLAYER, UNKNOWN, Type, many

_SIGNS = {"or": 1, "and": 2, "==": 4, "!=": 4, "<": 4, "<=": 4, "in": 4, "not in": 4, "..": 5}
_SIGNS |= {"+": 6, "-": 6, "*": 7, "/": 7, "mod": 7}
"""How tightly each binds."""
_NEGATION, _ATOM = 3, 8
_INFIX = {"add": "+", "sub": "-", "mul": "*", "div": "/", "mod": "mod", "concat": "+", "minus": "-"}
_INFIX |= {"eq": "==", "same": "==", "lt": "<", "le": "<=", "and": "and", "or": "or", "range": ".."}
_CALLS = {"min": "min", "max": "max", "size": "size", "only": "the", "least": "min", "greatest": "max"}
_Phrase = tuple[str, int]


def place_of(machine: Machine, cutpoint: Cutpoint, word: str = "at") -> str:
    if cutpoint == START:
        return f"{word} the start"
    pause, loops = machine.pauses.get(cutpoint.block), machine.blocks[cutpoint.block].loops
    span = machine.sites[pause.site].span if pause else loops[-1].span if loops else None
    if not (pause or cutpoint.block in machine.spinning):
        return f"{word} the end"
    line = f" at {span.file_name}:{span.line}" if span else ""
    return f"{word} the {pause.kind if pause else 'loop'}{line}"


class Wording:
    def __init__(self, machine: Machine) -> None:
        self._machine, self._names = machine, dict[Var, tuple[str, Type]]()
        self._is_exact = True

    def text(self, statement: Expr) -> str:
        """Whatever has no name in the rules is described between angle brackets."""
        self._names, self._is_exact = {}, True
        return self._say(statement, BOOL)

    def number(self, value: Expr) -> str:
        return self._say(value, NUMBER)

    def line(self, statement: Expr) -> str | None:
        """The text, if a designer could write it."""
        text = self.text(statement)
        return text if self._is_exact else None

    def _say(self, expr: Expr, type: Type = UNKNOWN, tightness: int = 0) -> str:
        text, own = self._phrase(expr, type)
        return f"({text})" if own < tightness else text

    def _phrase(self, expr: Expr, type: Type) -> _Phrase:
        args = expr.args
        if type == NUMBER and self._type(expr) == BOOL and not expr.is_const:
            return f"1 if {self._say(expr, BOOL, 1)} else 0", 0
        match expr:
            case Const():
                return self._constant(expr, type), _ATOM
            case Var():
                return self._names.get(expr, (expr.name, type))[0], _ATOM
            case Load():
                return self._load(expr.table, args[0]), _ATOM
            case Bag():
                return expr.zone.name + (self._index(expr.zone.sizes.axes, args[0]) if args else ""), _ATOM
            case Loop() if (
                expr.op == "any"
                and not expr.variable.name
                and expr.args[2].op == "eq"
                and (lap := self._passed(expr))
            ):
                return lap, _ATOM
            case Loop():
                return self._loop(expr, expr.op, args[2]), _ATOM
        if expr.op == "not":
            return self._negated(args[0])
        if expr.op in _INFIX:
            return self._infix(_INFIX[expr.op], *args)
        if expr.op == "has":
            return self._infix("in", args[1], args[0])
        if expr.op == "if":
            test, then, otherwise = self._say(args[0], BOOL, 1), *(self._say(a, type, 1) for a in args[1:])
            return f"{then} if {test} else {otherwise}", 0
        if expr.op == "within":
            return self._phrase(args[0], type)
        if expr.op == "let" and args[0] in args[2].free:
            return self._phrase(build.rewrite(args[2], {expr.variable: args[1]}), type)
        if expr.op == "let":
            ending = "is in range" if args[1].op == "within" else "can be read"
            return self._described(f"{self._say(args[1])} {ending}"), _ATOM
        listed = ", ".join(self._say(arg, type.inner if expr.op == "list" else UNKNOWN) for arg in args)
        if expr.op == "list" or expr.op in _CALLS:
            return f"[{listed}]" if expr.op == "list" else f"{_CALLS[expr.op]}({listed})", _ATOM
        return self._described(f"{'entry' if expr.op == 'lookup' else expr.op} for {listed}"), _ATOM

    def _negated(self, test: Expr) -> _Phrase:
        if test.op in ("eq", "same"):
            return self._infix("!=", *test.args)
        if test.op in ("lt", "le", "has"):
            return self._infix({"lt": "<=", "le": "<", "has": "not in"}[test.op], *reversed(test.args))
        if test.op == "and":
            return self._infix("or", *map(build.negate, test.args))
        if test.op == "any":
            return self._loop(test, "all", build.negate(test.args[2])), _ATOM
        return f"not {self._say(test, BOOL, _NEGATION)}", _NEGATION

    def _infix(self, sign: str, left: Expr, right: Expr) -> _Phrase:
        types = [self._type(left), self._type(right)]
        known = next((type for type in types if type != UNKNOWN), NUMBER)
        if sign.endswith("in"):
            types = [types[0] if types[1] == UNKNOWN else types[1].inner] * 2
            types[1] = many(types[0])
        elif sign in ("and", "or") or (sign in ("==", "!=") and len(set(types) - {UNKNOWN}) < 2):
            types = [BOOL if sign in ("and", "or") else known] * 2
        else:
            self._is_exact &= all(type.plain.form != "named" for type in types)
            types = [known if known.form == "many" else NUMBER] * 2
        own = _SIGNS[sign]
        sides = (
            self._say(left, types[0], own + (own == 4)),
            self._say(right, types[1], own + (sign not in ("+", "and", "or"))),
        )
        return (sign if sign == ".." else f" {sign} ").join(sides), own

    def _loop(self, loop: Loop, word: str, body: Expr) -> str:
        variable, items = loop.variable, loop.args[1]
        type = variable.type if variable.type != UNKNOWN else self._type(items).inner
        for read in (e for e in body.walk() if e.op == "load" and e.args[0] is variable):
            type = read.table.axes[0].type if type == UNKNOWN and len(read.table.axes) == 1 else type
        taken = {name for other, (name, _) in self._names.items() if other in loop.free} | {
            table.name for table in self._machine.tables
        }
        names = (variable.name or "x", *(f"x{number or ''}" for number in range(len(taken) + 3)))
        self._names[variable] = next(name for name in names if name not in taken), type
        members = self._machine.words.members.get(type.name, ())
        is_whole = members and list(fixed_items(items) or ()) == list(range(len(members)))
        among = type.written if is_whole else self._say(items, many(type), _SIGNS[".."])
        source = f"for {self._names[variable][0]} in {among}"
        if word == "gather":
            self._is_exact = False
        if word == "sum" and self._type(body) == BOOL:
            return f"count({self._names[variable][0]} {source} where {self._say(body, BOOL, 1)})"
        return f"{word}({self._say(body, NUMBER if word == 'sum' else BOOL, 1)} {source})"

    def _passed(self, loop: Loop) -> str | None:
        """That a loop over a fixed list has already had an item."""
        counters, (visited, item) = [x for x in loop.args[1].reads if x.use is Use.COUNTER], loop.args[2].args
        if len(counters) != 1 or visited.op != "lookup" or not (found := self._counting(counters[0])):
            return None
        return self._described(
            f"the loop at line {found[1]} has passed {self._say(item, PLAYER if item.is_const else UNKNOWN)}"
        )

    def _constant(self, value: Const, type: Type) -> str:
        if type.is_settled and (type.form == "many") == isinstance(value.value, tuple):
            name = self._machine.words.name(value.value, type)
            return _spelled(name)
        return _spelled(value.value)

    def _load(self, table: Table, index: Expr) -> str:
        if table.use is Use.COUNTS:
            width = table.axes[-1].shape.count
            row, kind = _split(index, width)
            card = self._place(table.axes[-1], kind)
            return f"count(c for c in {table.name}{self._index(table.axes[:-1], row)} where c == {card})"
        entry = (table.name or self._unnamed(table)) + self._index(table.axes, index)
        return f"size({entry})" if table.use is Use.SIZES else entry

    def _index(self, axes: tuple[Axis, ...], index: Expr) -> str:
        places = []
        for axis in reversed(axes[1:]):
            index, place = _split(index, axis.shape.count)
            places.append(self._place(axis, place))
        places += (self._place(axis, index) for axis in axes[:1])
        return f"[{', '.join(reversed(places))}]" if axes else ""

    def _place(self, axis: Axis, place: Expr) -> str:
        if place.op == "const":
            return self._constant(build.const(axis.values[place.value]), axis.type)
        self._is_exact &= axis.members is None
        is_shifted = place.op == "sub" and place.args[1] is build.const(axis.shape.low)
        value = place.args[0] if is_shifted else build.make("add", place, build.const(axis.shape.low))
        return self._say(value, axis.type)

    def _unnamed(self, table: Table) -> str:
        for kept in (a for a in self._machine.actions if isinstance(a, Assign) and a.table is table):
            if table.is_lap_start:
                return self._described(f"{self._say(kept.value, NUMBER)} when the lap began")
        found = self._counting(table)
        return self._described("{} at line {}".format(*found) if found else f"value {table.base}")

    def _counting(self, table: Table) -> tuple[str, int] | None:
        """What a loop keeps in the table, and the loop's line."""
        for block in self._machine.blocks.values():
            for action in (a for a in block.actions if isinstance(a, Assign) and a.table is table):
                if table in action.value.reads and block.loops and (span := block.loops[-1].span):
                    return {"add": "laps done", "sub": "laps left"}.get(
                        action.value.op, "still to come"
                    ), span.line
        return None

    def _described(self, words: str) -> str:
        self._is_exact = False
        return f"<{words}>"

    def _type(self, expr: Expr) -> Type:
        match expr:
            case Var():
                return self._names.get(expr, ("", expr.type))[1]
            case Load():
                return NUMBER if expr.table.use in (Use.COUNTS, Use.SIZES) else expr.table.type
            case Bag():
                return many(expr.zone.piece.type)
        if expr.op in ("within", "concat", "minus", "if"):
            return self._type(expr.args[expr.op == "if"])
        if expr.op in ("eq", "same", "lt", "le", "has", "not", "and", "or", "any"):
            return BOOL
        return NUMBER if expr.op in ("add", "sub", "mul", "div", "mod", "size", "sum") else UNKNOWN


def _split(index: Expr, width: int) -> tuple[Expr, Expr]:
    """The row and the place in it, from the arithmetic that lowering joins them with."""
    size = build.const(width)
    if index.op == "mul" and index.args[1] is size:
        return index.args[0], build.ZERO
    for row, place in (index.args, index.args[::-1]) if index.op == "add" else ():
        if row.op == "mul" and row.args[1] is size:
            return row.args[0], place
        if row.op == "const" and not row.value % width:
            return build.const(row.value // width), place
    return build.make("div", index, size), build.make("mod", index, size)


def _spelled(name: object) -> str:
    if isinstance(name, list | tuple):
        return f"[{', '.join(map(_spelled, name))}]"
    if isinstance(name, str):
        return name if name.isidentifier() else f'"{name}"'
    return str(name).lower()
