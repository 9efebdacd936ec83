"""Writes a whole machine as one SMT-LIB script."""

import re
from collections.abc import Iterator

from rulecheck.machine.program import Machine
from rulecheck.machine.storage import Table, Use
from rulecheck.smt import terms as t
from rulecheck.smt.lemmas import Question
from rulecheck.smt.sequences import Value, sequence
from rulecheck.smt.state import Anything, Contents, blanked, concrete, kinds_of, length_of
from rulecheck.smt.steps import ENTRY, TransitionSystem
from rulecheck.smt.terms import Term, Tier, TooLarge
from rulecheck.smt.text import Writer

_MOST_ROWS = 32
_HEADER = """\
; A game's steps as constraints, written by rulecheck. A place is a pause, an ending or the head of a loop.
;
; |x|                  a slot before the step; the assertions say only that the state is well formed
; |at 7: pick|         what is picked at place 7, and |at 7: declines| whether the player declines
; |at 7: to 9|         whether the step from place 7 leads to place 9
; |at 7: to 9: x|      the new value of each slot that this changes
; |at 7: fault ...|    whether that fault happens; likewise broken, possible, win and block
;
; A long table or zone is given at one free index, |i|, and a zone as the count of one free kind, |kind|.
; A list is given as entries: |x#0| is a value and |x#0 times| how often it comes.
(set-logic ALL)"""
Named = Iterator[tuple[str, Term]]
_TAKEN = re.compile(
    r"i|kind|_|[tf]\d+|as|par|match|exists|forall|ite|xor|div|abs|distinct|select|store|pi|euler|exp"
)
"""Names that the script or the solver has a use for."""


def script(machine: Machine) -> str:
    named = {
        re.sub(r"[^ -{}~]|\\", lambda found: f"<{ord(found[0]):x}>", name): term
        for name, term in _named(machine)
    }
    question, writer = Question(), Writer()
    question.explain(named.values(), Tier.QUANTIFIED)
    lines = [_HEADER, *question.script(writer), *writer.define(named.values())]
    if not question.is_whole:
        lines.append(
            "; Some loops are too long to write out. Their results are left free, within their bounds."
        )
    for name, term in named.items():
        sort, body = ("Bool", writer.truth(term)) if term.is_truth else ("Int", writer.number(term))
        lines.append(f"(define-fun |{name}| () {sort} {body})")
    return "\n".join([*lines, ""])


def _named(machine: Machine) -> Named:
    stepper, free = TransitionSystem(machine, is_exact=True), Anything(machine).state
    index, kind = t.unknown("i", 0, len(machine.initial)), t.unknown("kind", -(10**15), 10**15)
    yield from [("i", index), ("kind", kind)]

    def slots(prefix: str, table: Table, contents: Contents) -> Named:
        name = {Use.SIZES: "size of ", Use.ORDER: "order of "}.get(table.use, "") + table.name
        name += "" if table.lasting else f"@{table.base}"
        rows = length_of(table)
        for row in map(t.const, range(rows)) if rows <= _MOST_ROWS else [index]:
            label = f"{prefix}{name}" + ("" if rows == 1 else f"[{row.low if row.is_const else 'i'}]")
            if table.use is not Use.COUNTS:
                yield from _flattened(label, contents.read(row))
            elif kinds_of(table):
                yield f"{label} of kind", sequence(contents.read(row)).count(kind)

    for table in machine.tables:
        yield from slots(" " * bool(_TAKEN.fullmatch(table.name)), table, free[table])
    for start in (ENTRY, *sorted(stepper.stops)):
        live = machine.blocks[start].live if start != ENTRY else frozenset()
        state = {table: free[table] if table.lasting or table in live else blanked(table) for table in free}
        state = concrete(machine, machine.initial) if start == ENTRY else state
        step, at = stepper.run(start, state, (stepper, start)), f"at {'start' if start == ENTRY else start}: "
        if step.pick is not None:
            yield from [*_flattened(f"{at}pick", step.pick), (f"{at}declines", step.declines)]
        for happening in dict.fromkeys([*step.before, *step.during]):
            what, number = happening
            site = machine.sites[number] if what not in ("win", "block") else None
            words = f"{site.check}, line {site.span.line}, site {number}" if site else str(number)
            when = step.before.get(happening, t.FALSE) | step.during.get(happening, t.FALSE)
            yield f"{at}{what} {words}", when
        for target, (when, after) in step.arrivals.items():
            yield f"{at}to {target}", when
            for table, contents in after.items():
                is_needed = table.lasting or table in machine.blocks[target].live
                if is_needed and contents is not free[table]:
                    yield from slots(f"{at}to {target}: ", table, contents)


def _flattened(name: str, value: Value) -> Named:
    if isinstance(value, Term):
        yield name, value
        return
    yield f"{name} size", value.size
    try:
        for place, (count, item) in enumerate(value.entries):
            yield from [(f"{name}#{place} times", count), *_flattened(f"{name}#{place}", item)]
    except TooLarge:
        return
