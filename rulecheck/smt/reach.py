"""What can be reached from some starts. Unless that is plain, it is an unknown with lemmas of closure."""

from collections.abc import Hashable, Iterable
from contextlib import suppress

from rulecheck.smt import terms as t
from rulecheck.smt.constants import constant
from rulecheck.smt.sequences import Body, Counted, Seq, Value, number, sequence
from rulecheck.smt.terms import ZERO, Term, Tier

_KNOWN: dict[Hashable, Seq] = {}


def reached(starts: Seq, body: Body, kinds: range) -> Seq:
    every = Counted(kinds, t.const(len(kinds)), lambda _: t.ONE, starts.marks)
    with suppress(_NotPlain):
        return sequence(
            constant(tuple(sorted(item.low for item in in_waves(starts, body) if item.low in kinds)))
        )
    if (key := (starts, body.key(every), kinds)) not in _KNOWN:
        _KNOWN[key] = _Closure(key, starts, body, kinds, body.probe(every)[1])
    return _KNOWN[key]


class _NotPlain(Exception):
    pass


def in_waves(starts: Seq, body: Body) -> list[Term]:
    """For when all that it meets is constant."""
    found: list[Term] = []
    wave = _plain(starts)
    while wave:
        found += (ordered := list(map(t.const, sorted(wave))))
        wave = set().union(*(_plain(sequence(body.at(item))) for item in ordered)) - {
            item.low for item in found
        }
    return found


def _plain(items: Seq) -> set[int]:
    if not (
        items.size.is_const and all(count.is_const and number(item).is_const for count, item in items.entries)
    ):
        raise _NotPlain
    return {number(item).low for count, item in items.entries if count.low > 0}


class _Closure(Counted):
    def __init__(self, key: Hashable, starts: Seq, body: Body, kinds: range, marks: int) -> None:
        self._key, self._starts, self._body = key, starts, body
        size = t.unknown((key, "size"), 0, len(kinds), marks, self._explain_size)
        super().__init__(kinds, size, self._member, marks)
        self._all = list(map(t.const, kinds))

    def _member(self, item: Term) -> Term:
        return t.unknown((self._key, "has"), 0, 1, self.marks, self._explain_member, (item,), is_truth=True)

    def _is_start(self, item: Value) -> Term:
        return self._starts.count(item) > 0

    def _explain_member(self, member: Term, tier: Tier) -> Iterable[Term]:
        if tier is Tier.OUTLINE:
            is_kind = (member.args[0] >= 0) & (member.args[0] < len(self._all))
            yield (is_kind & self._is_start(member.args[0])).implies(member)
            yield member <= self.size
        if tier is Tier.LINKS:
            # Whatever is not a start was given by the body for something. That need not be a member here,
            # or each member would call for another without end.
            origin = t.unknown((self._key, "origin"), 0, len(self._all) - 1, self.marks, args=member.args)
            is_given = sequence(self._body.at(origin)).count(member.args[0]) > 0
            is_kind = (member.args[0] >= 0) & (member.args[0] < len(self._all))
            yield (member & is_kind).implies(self._is_start(member.args[0]) | is_given)

    def _explain_size(self, size: Term, tier: Tier) -> Iterable[Term]:
        if tier is Tier.OUTLINE and self._starts.is_short:
            yield from (
                (count > 0).implies(self.count(item) >= self._is_kind(item))
                for count, item in self._starts.entries
            )
        if tier is Tier.DETAIL:
            yield size.equals(t.total(map(self._member, self._all)))
            yield from self._definition()

    def _is_kind(self, item: Value) -> Term:
        return (number(item) >= 0) & (number(item) < len(self._all))

    def _definition(self) -> Iterable[Term]:
        """The set is closed, and each member is a start or comes from one of an earlier wave."""
        waves = [t.unknown((self._key, "wave", item), 0, len(self._all), self.marks) for item in self._all]
        reasons: list[list[Term]] = [[self._is_start(item)] for item in self._all]
        for origin in self._all:
            for count, given in sequence(self._body.at(origin)).entries:
                target = number(given)
                for item in self._all[max(0, target.low) : max(0, target.high + 1)]:
                    if (leads := self._member(origin) & (count > 0) & target.equals(item)) is not ZERO:
                        yield leads.implies(self._member(item))
                        reasons[item.low].append(leads & (waves[origin.low] < waves[item.low]))
        yield from (self._member(item).equals(t.some(reasons[item.low])) for item in self._all)
