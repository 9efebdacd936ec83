"""Works a term out for every value of the one small number that it depends on.

The shape of a board comes as constant tables, read at entries of other tables: the link between a cell and
its second neighbour, say. Trying each cell settles at once what would cost the solver a search.
"""

from collections.abc import Iterable
from functools import cache

from rulecheck.smt import terms as t
from rulecheck.smt.terms import FALSE, Term
from rulecheck.smt.valuation import Valuation

_MOST_VALUES = 400


def is_entry(term: Term) -> bool:
    """Whether it is an entry of a constant table."""
    return isinstance(term.data, tuple) and term.data[0] == "table"


def entry_at(entry: Term, index: int) -> int:
    values: tuple[int, ...] = entry.data[1]
    return values[min(max(0, index), len(values) - 1)]


@cache
def base_of(term: Term) -> Term:
    """The innermost part with few values that fixes the term's value, or else the term itself."""
    if term.op == "forall" or (term.op == "unknown" and not is_entry(term)):
        return term
    bases = {base_of(arg) for arg in term.args if not arg.is_const}
    base = bases.pop() if len(bases) == 1 else term
    return base if base.high - base.low < _MOST_VALUES else term


@cache
def column(term: Term) -> tuple[int, ...]:
    """Its value for each value of its base."""
    base = base_of(term)
    return tuple(_Point({base: value})[term] for value in range(base.low, base.high + 1))


def pruned(test: Term) -> Term:
    """FALSE if no value of some base passes all the parts of the test that it fixes."""
    groups: dict[Term, list[Term]] = {}
    for part in t.conjuncts(test):
        groups.setdefault(base_of(part), []).append(part)
    return test if all(_can_hold(group) for base, group in groups.items() if base not in group) else FALSE


def _can_hold(tests: Iterable[Term]) -> bool:
    return any(map(all, zip(*map(column, tests), strict=True)))


class _Point(Valuation):
    def _value(self, term: Term) -> int:
        return entry_at(term, self[term.args[0]]) if is_entry(term) else super()._value(term)
