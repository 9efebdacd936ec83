"""What a condition, an assignment or a pick makes true, and which such facts every way to a block gives."""

from collections.abc import Iterable, Iterator
from functools import cache, reduce
from operator import or_

from rulecheck.machine import build
from rulecheck.machine.build import NO_ITEMS, const, load, make, negate
from rulecheck.machine.expr import Expr, Loop, fixed_items, form_of, only_item
from rulecheck.machine.program import Action, Assign, Copy, Exit, Fork, Jump, Machine, Pause, Transfer
from rulecheck.machine.shapes import Many, Scalar, collection, scalar
from rulecheck.machine.storage import Table, Use
from rulecheck.smt.expressions import is_loop_of_loops
from rulecheck.value_types import BOOL

_MOST_CASES = 12
HEAVIEST = 400
Facts = dict[Expr, None]


def parts_of(condition: Expr, truth: bool = True, by_cases: bool = True) -> Iterator[Expr]:
    """Smaller statements that follow from the condition's having this truth. A short loop has cases."""
    op, args = condition.op, condition.args
    if op == "not":
        yield from parts_of(args[0], not truth, by_cases)
    elif op == ("and" if truth else "or"):
        yield from parts_of(args[0], truth, by_cases)
        yield from parts_of(args[1], truth, by_cases)
    elif (
        op == "any"
        and not truth
        and by_cases
        and not is_loop_of_loops(condition)
        and (cases := _cases(condition))
    ):
        for case in cases:
            yield from parts_of(case, truth)
    elif not condition.is_const:
        yield condition if truth else negate(condition)


def _cases(loop: Expr) -> list[Expr]:
    if not isinstance(loop, Loop) or len(values := fixed_items(loop.args[1]) or ()) > _MOST_CASES:
        return []
    variable = loop.variable
    return [build.rewrite(loop.args[2], {variable: const(value, variable.shape)}) for value in values]


def is_within(part: Expr, whole: Expr) -> Expr:
    return make("same", make("minus", part, whole), NO_ITEMS)


def single_piece(move: Transfer) -> Expr | None:
    if move.pieces.op == "const" and len(move.pieces.value) == 1:
        return const(move.pieces.value[0])
    return only_item(move.pieces)


def is_usable(expr: Expr, live: Iterable[Table]) -> bool:
    """Whether it means something where just these locals are still needed."""
    return all((table.lasting or table in live) and table.use is not Use.ORDER for table in expr.reads)


def is_fit(expr: Expr) -> bool:
    return bool(expr.reads) and not expr.free and expr.weight <= HEAVIEST


def about_local(table: Table, value: Expr) -> Iterator[Expr]:
    local = load(table)
    if value.op == "first":
        yield negate(make("has", value.args[0], local))
        return
    if isinstance(table.shape, Scalar):
        yield make("eq" if table.use is Use.FIXED else "le", local, value)
        if value.op in ("only", "least", "greatest"):
            yield make("has", value.args[0], local)
        return
    yield make("same", local, value) if table.use is Use.FIXED else is_within(local, value)
    if value.op == "gather" and value.args[2].op == "if":
        yield is_within(local, value.args[1])
    for source in (e for e in value.walk() if e.op == "bag" and not e.free and e is not value):
        if source.zone.piece.type == table.type.inner:
            yield is_within(local, source)


def about_pick(pause: Pause) -> Iterator[Expr]:
    if pause.labels:
        for entry in pause.items.walk():
            yield from parts_of(entry.args[0]) if entry.op == "if" and not entry.free else ()
        return
    pick, items = load(pause.store), pause.any_order or pause.items
    if pause.store.shape != pause.variable.shape and isinstance(pause.store.shape, Scalar):
        pick = build.within(pick, scalar(pause.variable.shape), pause.site)
    if pause.route:
        yield make("has", build.bag(pause.route[1].zone, pause.route[1].row), pick)
    elif items.op == "subsets":
        yield is_within(pick, items.args[0])
    elif not isinstance(collection(items.shape).item, Many):
        yield make("has", items, pick)
    if not pause.condition.is_const:
        yield from parts_of(build.rewrite(pause.condition, {pause.variable: pick}))


def _of_each_item(table: Table, value: Expr) -> Iterator[Expr]:
    """What the filter of `[x for x in ... where ...]` says of each item of the result."""
    tests: list[Expr] = []
    while value.op in ("gather", "let", "if"):
        if value.op == "if" and value.args[2] is not NO_ITEMS:
            return
        tests += parts_of(value.args[0], by_cases=False) if value.op == "if" else ()
        value = value.args[1 if value.op == "if" else 2]
    if (made := only_item(value)) and made.op == "var":
        item = build.item_var(load(table))
        for test in (test for test in tests if test.free == {made}):
            yield negate(make("any", item, load(table), negate(build.rewrite(test, {made: item}))))


def _handed_on(fact: Expr, assign: Assign) -> Iterator[Expr]:
    """What holds of each item of a list holds of each item of a copy, and of the first."""
    loop = fact.args[0] if fact.op == "not" else fact
    source = assign.value.args[0] if assign.value.op == "first" else assign.value
    if loop is fact or loop.op != "any" or source.op != "load":
        return
    if source is loop.args[1] and source.table.size == 1:
        local = load(assign.table)
        item = build.item_var(local) if source is assign.value else local
        body = build.rewrite(loop.args[2], {loop.variable: item})
        yield from (
            [negate(make("any", item, local, body))] if source is assign.value else parts_of(body, False)
        )


def _survives_rest(fact: Expr, table: Table) -> bool:
    """Whether it says that something holds of each item of the list, or that the list lies within another."""
    if fact.op == "not" and fact.args[0].op == "any":
        _, items, other = fact.args[0].args
    elif fact.op == "same" and fact.args[0].op == "minus" and fact.args[1].is_const:
        items, other = fact.args[0].args
    else:
        return False
    return items.op == "load" and table not in other.reads


class Guards:
    """For each block, the facts that every way to it has made true and has not touched since."""

    def __init__(self, machine: Machine) -> None:
        self._known: dict[object, Expr] = {}
        self._made = cache(lambda part: self._facts(_made_by(part)))
        self._handed_on = cache(lambda fact, assign: self._facts(_handed_on(fact, assign)))
        self._tested = cache(lambda test, truth: self._facts(parts_of(test, truth, by_cases=False)))
        self._in_case = cache(lambda fact, test: self._facts(_in_case(fact, test)))
        self.at: dict[int, Facts] = {0: {}}
        pending = [0]
        while pending:
            block = machine.blocks[number := pending.pop()]
            facts = reduce(self._after, block.actions, self.at[number])
            for target, known in self._leaving(facts, block.exit):
                earlier, live = self.at.get(target), machine.blocks[target].live
                kept = {f: None for f in known if (earlier is None or f in earlier) and is_usable(f, live)}
                if earlier is None or len(kept) < len(earlier):
                    self.at[target] = kept
                    pending.append(target)

    def _facts(self, found: Iterable[Expr]) -> Facts:
        return {self._known.setdefault(form_of(fact), fact): None for fact in found if is_fit(fact)}

    def _leaving(self, facts: Facts, exit: Exit) -> Iterator[tuple[int, Facts]]:
        if isinstance(exit, Jump):
            yield exit.target, facts
        elif isinstance(exit, Fork):
            for target, truth in ((exit.then, True), (exit.otherwise, False)):
                tested = self._tested(exit.condition, truth)
                cases = (self._in_case(fact, test) for test in tested for fact in facts)
                yield target, reduce(or_, filter(None, cases), facts | tested)
        elif isinstance(exit, Pause):
            facts = _without(facts, {exit.store})
            yield exit.target, facts | self._made(exit)
            yield from [(exit.decline.target, facts)] if exit.decline else []

    def _after(self, facts: Facts, action: Action) -> Facts:
        if isinstance(action, Transfer):
            return _without(facts, action.writes)
        if not isinstance(action, Assign | Copy):
            return facts
        kept = _without(facts, {action.table})
        if isinstance(action, Copy) or action.table.size > 1:
            return kept
        if action.table in action.value.reads:
            is_rest = action.value.op == "rest"
            return kept | {fact: None for fact in facts if is_rest and _survives_rest(fact, action.table)}
        return reduce(or_, [self._handed_on(fact, action) for fact in kept], kept | self._made(action))


def _in_case(fact: Expr, test: Expr) -> Iterator[Expr]:
    """What a fact comes to once a test has fixed a name in it. That may outlast the name, and the rest."""
    name, value = (test.args[0], build.FALSE) if test.op == "not" else (test, build.TRUE)
    if test.op == "eq":
        name, value = sorted(test.args, key=lambda side: side.is_const)
    if name.op != "load" or name.table.size > 1 or name.table not in fact.reads or not value.is_const:
        return
    # A look-ahead cannot be rewritten.
    if (test.op == "eq" or name.table.type == BOOL) and not any(part.op == "run" for part in fact.walk()):
        yield from parts_of(build.rewrite(fact, {name.table: value}), by_cases=False)


def _without(facts: Facts, changed: set[Table]) -> Facts:
    return {fact: None for fact in facts if changed.isdisjoint(fact.reads)}


def _made_by(part: Assign | Pause) -> list[Expr]:
    if isinstance(part, Pause):
        return [] if part.labels or part.kind == "draw" else list(about_pick(part))
    is_list_to_go = part.table.use is Use.COUNTER and isinstance(part.table.shape, Many)
    if not (is_list_to_go or part.table.use is Use.FIXED):
        return []
    found = [*about_local(part.table, part.value), *_of_each_item(part.table, part.value)]
    if part.table.type == BOOL and part.table.use is Use.FIXED:
        unset = negate(load(part.table))
        found += (make("or", unset, piece) for piece in parts_of(part.value, by_cases=False))
    return found
