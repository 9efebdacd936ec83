"""Turns states that lead to a fault into a statement that rules them out, and that is short enough to prove.

This is backward reachability with approximations. A cube loses the literals that the samples do not need, and
gets one back each time that the shorter statement fails. Every literal has come from the way to the fault,
so the luck of the samples can mislead it only about those.
"""

from collections import Counter
from collections.abc import Iterable, Iterator

from rulecheck.machine.build import negate
from rulecheck.machine.expr import Expr
from rulecheck.machine.storage import Use
from rulecheck.proofs.induction.atoms import Atoms
from rulecheck.proofs.induction.candidates import Candidate, Candidates, Status
from rulecheck.proofs.induction.cubes import Cube, denial, in_order, summed

_MOST_NEEDS = 4
_MOST_RETRIES = 2
_MOST_ALIKE = 4
Literals = list[Expr]


def excluding(cubes: Iterable[Cube], candidates: Candidates, atoms: Atoms) -> list[Candidate]:
    # A borrowed sample is made up, so it may keep a statement long, but may not do away with it.
    wary, bold = _Generaliser(candidates, atoms, True), _Generaliser(candidates, atoms, False)
    found = (expr for cube in cubes for expr in wary.statements(cube) or bold.statements(cube))
    # A number that a loop keeps moving would give a new statement about the same things for each lap.
    about = Counter(each.expr.reads for each in candidates.known if each.status is Status.NEEDED)
    fresh = (expr for expr in found if about[expr.reads] < _MOST_ALIKE)
    return list(dict.fromkeys(filter(None, (candidates.adopt(expr, is_needed=True) for expr in fresh))))


class _Generaliser:
    def __init__(self, candidates: Candidates, atoms: Atoms, borrows: bool) -> None:
        self._candidates, self._atoms, self._borrows = candidates, atoms, borrows

    def statements(self, cube: Cube) -> list[Expr]:
        needs, guards = (list(filter(self._candidates.can_read, group)) for group in cube)
        if any(self._candidates.is_guard(negate(literal)) for literal in needs + guards):
            return []
        subject = {table for literal in needs for table in literal.reads}
        guards.sort(key=lambda guard: subject.isdisjoint(guard.reads))
        # Just which lap it is would take a statement for each. Whether a loop has passed the item takes one.
        plain, tests = ([x for x in group if not _counts_laps(x)] for group in (needs, guards))
        starts = [[*plain, way] for way in self._ways_round(needs, guards)]
        for extra in ([], tests) if any(literal.free for literal in plain) else ():
            if some := list(filter(None, (self._shortest(start, extra) for start in starts or [plain]))):
                return some
        return list(filter(None, [self._shortest(needs, guards)]))

    def _ways_round(self, needs: Literals, guards: Literals) -> Literals:
        """That the innermost loop has passed one of the items, or has not, if the cube allows it."""
        laps, items = list(filter(_counts_laps, needs + guards)), {x for need in needs for x in need.free}
        tests = [
            x for item in in_order(items) for x in self._atoms.progress(item) if self._candidates.can_read(x)
        ]
        subject = {table for literal in needs if literal not in laps for table in literal.reads}
        counters = {x for literal in laps for x in literal.reads if subject & self._atoms.changed_beside(x)}
        tests = [test for test in tests if not counters.isdisjoint(test.reads)]
        if self._is_out(laps):
            # No sample has come this far round the loop.
            return tests
        may_be = {way: not self._is_out([*laps, way]) for test in tests for way in (test, negate(test))}
        is_last_lap = any(not may_be[negate(test)] for test in tests)
        return [
            way for way, is_possible in may_be.items() if is_possible and (way in tests or not is_last_lap)
        ]

    def _shortest(self, needs: Literals, guards: Literals) -> Expr | None:
        """The guards come with the likeliest to matter first."""
        spare = [x for x in needs if _says_which(x)]
        spare += [x for x in reversed(needs[_MOST_NEEDS:]) if not (x in spare or _counts_laps(x))]
        if not (kept := next(filter(self._is_out, [needs, needs + guards]), None)):
            return None
        for literal in [x for x in guards[::-1] + spare if x in kept]:
            fewer = [other for other in kept if other is not literal]
            kept = fewer if self._is_out(fewer) else kept
        # A test of something else would only split a statement that has failed into halves that fail.
        subject = {name for literal in kept for name in literal.reads | literal.free}
        near = [x for x in guards if x not in kept and not subject.isdisjoint(x.reads | x.free)]
        whole = list(dict.fromkeys([*needs, *kept]))
        tries = [*_widened(needs, guards), kept, whole, *([*whole, guard] for guard in near[:_MOST_RETRIES])]
        statements = map(denial, filter(self._is_out, tries))
        return next((each for each in statements if not self._candidates.is_fallen(each)), None)

    def _is_out(self, literals: Literals) -> bool:
        return bool(literals) and self._candidates.is_true(denial(literals), self._borrows)


def _widened(needs: Literals, guards: Literals) -> Iterator[Literals]:
    """Turns "under two cards, with over one lap to go" into "fewer cards than laps to go"."""
    for guard in guards if len(needs) == 1 and not needs[0].free else ():
        is_going_on = guard.op == "lt" and guard.args[0].is_const and _counts_laps(guard)
        if is_going_on and not _counts_laps(needs[0]) and (both := summed(needs[0], guard)):
            yield [both]


def _says_which(literal: Expr) -> bool:
    """Whether it only says how an item was worked out. What is true of that one is often true of all."""
    sides = {side.op for side in literal.args}
    return literal.op == "eq" and "var" in sides and not sides <= {"var", "load"}


def _counts_laps(literal: Expr) -> bool:
    return any(x.use is Use.COUNTER for x in literal.reads) and not any(x.lasting for x in literal.reads)
