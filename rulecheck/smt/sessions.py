"""Keeps one Z3 context for many questions, so that a term is written and parsed only once.

Earlier questions change Z3's work and its models. The same questions in the same order get the same replies,
so no reply may come from anywhere else, such as a cache.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal

from rulecheck.budget import STOPWATCH
from rulecheck.smt.lemmas import Slice
from rulecheck.smt.terms import Term, const
from rulecheck.smt.text import Writer

Verdict = Literal["sat", "unsat", "unknown"]
_VERDICTS: dict[int, Verdict] = {1: "sat", -1: "unsat", 0: "unknown"}
WORK = "rlimit-count"
_PER_UNIT = {WORK: 28_000, "propagations": 6_000, "added-eqs": 600}
"""How many of each take a thousandth of a second. The first alone can be out by a factor of eight."""
_MOST_WORK_BY_NODES = 4 * 10**10
"""A unit of Z3's work takes longer in a large question, where the simplex has longer rows."""
_VALUES_AT_ONCE = 100
_TRIES_TO_RAISE = 16


class Session:
    def __init__(self, is_searching: bool) -> None:
        """A search's answers are checked again, so it can save time by reusing one solver."""
        import z3

        # Otherwise each model gets a tidied copy of every definition so far. A solver has no such options.
        z3.set_param("model.user_functions", False, "model.compact", False)
        self.z3, self.is_searching, self.context = z3, is_searching, z3.Context()
        self._parser = z3.ParserContext(self.context)
        self._writers: dict[Slice | None, Writer] = {}
        self._switches: dict[str, Any] = {}
        self._solver: Any = None
        self._effort, self._counts = 0, Counter[str]()

    @property
    def size(self) -> int:
        """How many terms it holds."""
        return sum(map(len, self._writers.values()))

    @contextmanager
    def exchange(self, sliced: Slice) -> Iterator["Exchange"]:
        if (key := sliced if sliced.far else None) not in self._writers:
            self._writers[key] = sliced.writer(f"s{len(self._writers)}")
        if self._solver is None:
            self._solver, self._effort = self.z3.SimpleSolver(ctx=self.context), 0
            self._counts = Counter({WORK: self._counts[WORK]})
            # Z3's older arithmetic solver takes about two thirds of the time on these small problems.
            self._solver.set("arith.solver", 2, "ctrl_c", False)
        self._solver.push()
        exchange = Exchange(self, self._solver, self._writers[key])
        try:
            yield exchange
        finally:
            exchange.close()
            if self.is_searching and not exchange.was_cut_short:
                self._solver.pop(self._solver.num_scopes())
            else:
                self._solver = None

    def parse(self, definitions: Sequence[str], formula: str) -> Any:
        return self._parser.from_string(f"{''.join(definitions)}(assert {formula})")[0]

    def switch(self, name: str) -> Any:
        """A flag by which a hint is assumed, and known again in an unsat core."""
        if name not in self._switches:
            self._switches[name] = self.parse([f"(declare-const {name} Bool)"], name)
        return self._switches[name]

    def check(self, switches: Sequence[Any], effort: int) -> tuple[Verdict, Counter[str]]:
        """Also gives Z3's counts of what it did."""
        if effort != self._effort:
            self._solver.set("rlimit", effort)
        assumed = (self.z3.Ast * len(switches))(*(switch.ast for switch in switches))
        said = self.z3.Z3_solver_check_assumptions(
            self.context.ref(), self._solver.solver, len(assumed), assumed
        )
        counted = re.findall(rf":({'|'.join(_PER_UNIT)}) +(\d+)", repr(self._solver.statistics()))
        before, self._counts = self._counts, Counter({name: int(count) for name, count in counted})
        self._effort = effort
        return _VERDICTS[said], self._counts - before


class Exchange:
    """One question, to which more may be added after each reply."""

    def __init__(self, session: Session, solver: Any, writer: Writer) -> None:
        self._session, self._solver, self._writer = session, solver, writer
        self._told, self._switches = session.z3.Goal(ctx=session.context), list[Any]()
        self._model: Any = None
        self.work, self.cost = 0, 0.0
        """In the units of `effort`, and in those of a budget."""
        self.was_cut_short = False

    @property
    def size(self) -> int:
        """Of all that it has been told, in nodes."""
        return int(self._session.z3.Z3_goal_num_exprs(self._session.context.ref(), self._told.goal))

    def tell(
        self, assertions: Sequence[Term], unknowns: Sequence[Term] = (), hints: Sequence[Term] = ()
    ) -> None:
        writer, names = self._writer, [f"h{len(self._switches) + place}" for place in range(len(hints))]
        self._switches += map(self._session.switch, names)
        definitions = writer.define([*assertions, *unknowns, *hints])
        parts = [*map(writer.bounds, unknowns), *map(writer.truth, assertions)]
        parts += (f"(=> {name} {writer.truth(hint)})" for name, hint in zip(names, hints, strict=True))
        formula, z3 = self._session.parse(definitions, f"(and true {' '.join(parts)})"), self._session.z3
        z3.Z3_goal_assert(formula.ctx_ref(), self._told.goal, formula.ast)
        z3.Z3_solver_assert(formula.ctx_ref(), self._solver.solver, formula.ast)

    def check(self, effort: int) -> Verdict:
        if self._session.is_searching:
            effort = min(effort, _MOST_WORK_BY_NODES // max(1, self.size))
        with STOPWATCH.solving():
            verdict, counts = self._session.check(self._switches, max(1, effort))
        self.work += counts[WORK]
        self.cost += sum(counts[name] / many for name, many in _PER_UNIT.items())
        self.was_cut_short |= verdict == "unknown"
        self._model = None
        return verdict

    def close(self) -> None:
        """Z3 reuses the numbers of freed terms, so when they are freed must not be left to the collector."""
        del self._solver, self._told, self._model

    def core(self) -> list[int]:
        """The places of the hints that an `unsat` rests on."""
        return sorted(map(int, re.findall(r"\bh(\d+)", self._solver.unsat_core().sexpr())))

    def values(self, terms: Sequence[Term]) -> list[int]:
        """Each call to Z3 is slow, so many values are asked for as the digits of one number."""
        starts = range(0, len(terms), _VALUES_AT_ONCE)
        return [value for at in starts for value in self._digits(terms[at : at + _VALUES_AT_ONCE])]

    def maximise(self, term: Term, effort: int) -> Verdict:
        """After a `sat`, leaves a model in which the term is highest. The top is often met, so is first."""
        writer = self._writer

        def reaches(least: int) -> Verdict:
            self._solver.push()
            self._solver.add(
                self._session.parse([], f"(>= {writer.number(term)} {writer.number(const(least))})")
            )
            return self.check(effort // _TRIES_TO_RAISE)

        (low,), high = self.values([term]), term.high
        middle, is_shown = high, True
        for tried in range(_TRIES_TO_RAISE):
            if low >= high:
                break
            if is_shown := reaches(middle) == "sat":
                (low,) = self.values([term])
            else:
                self._solver.pop()
                high = middle - 1
            middle = low + 1 if tried == 0 else (low + high + 1) // 2
        return "sat" if is_shown else reaches(low)

    def _digits(self, terms: Sequence[Term]) -> list[int]:
        definitions, code, values = self._writer.define(terms), "0", []
        for term in reversed(terms):
            code = f"(+ {self._writer.number(term)} (* {term.high - term.low + 1} {code}))"
        self._model = self._solver.model() if self._model is None else self._model
        number = self._model.eval(self._session.parse(definitions, f"(= {code} 0)").arg(0), True).as_long()
        for term in terms:
            number, digit = divmod(number - term.low, term.high - term.low + 1)
            values.append(term.low + digit)
        assert number == 0, "a term has left its bounds"
        return values
