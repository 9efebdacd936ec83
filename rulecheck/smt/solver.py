"""Asks Z3 whether some terms can all be true."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from rulecheck.smt.lemmas import Question
from rulecheck.smt.terms import FALSE, Term, Tier, every, made_so_far, truth
from rulecheck.smt.text import Writer

Model = dict[Term, int]
EFFORT = 3_000_000
"""Z3's own count of work for one question. Unlike a time limit, it gives the same answers on any machine."""
_MOST_TRIES = 150
_VALUES_AT_ONCE = 100


class Search(Protocol):
    """An unknown that is pinned down one lemma at a time, each ruling out a wrong model."""

    @property
    def watched(self) -> Sequence[Term]: ...

    def lemma(self, model: Model, solver: "Solver") -> Term | None:
        """A true lemma that the model breaks, TRUE if the model is right, or None if that is not known."""


@dataclass(frozen=True)
class Answer:
    verdict: Literal["no", "maybe", "yes", "unsure"]
    """`maybe` has a model that the lemmas left out might forbid. `unsure` has none: the solver gave up."""
    model: Model = field(default_factory=dict)
    question: Question | None = None

    @property
    def is_no(self) -> bool:
        return self.verdict == "no"


class Solver:
    def __init__(self, spend: Callable[[float], None] = lambda work: None, effort: int = EFFORT) -> None:
        """`spend` is told of the work done, in units of about a thousandth of a second. It may raise."""
        import z3

        self._z3, self._context = z3, z3.Context()
        self._writer, self._spend, self._effort = Writer(), spend, effort
        self._answers: dict[object, Answer] = {}
        self._work, self._made = 0, made_so_far()
        self._helper: Solver | None = None
        # Z3's older arithmetic solver takes about two thirds of the time on these small, bounded problems.
        self._run("(set-option :smt.arith.solver 2)")

    def refute(
        self,
        goal: Term,
        given: Sequence[Term],
        top: Tier = Tier.EXACT,
        watched: Sequence[Term] = (),
    ) -> Answer:
        """Try to show that `goal` cannot hold together with `given`, with ever more lemmas."""
        answer = Answer("unsure")
        for tier in list(Tier)[: top + 1]:
            found = self.ask(goal, given, tier, watched)
            if found.verdict != "maybe":
                return answer if found.verdict == "unsure" else found
            answer = found
        return answer

    def ask(
        self,
        goal: Term,
        given: Sequence[Term] = (),
        tier: Tier = Tier.EXACT,
        watched: Sequence[Term] = (),
    ) -> Answer:
        if every([goal, *given]) is FALSE:
            return Answer("no")
        question = Question(self._pace)
        question.pose(truth(goal), list(map(truth, given)), tier)
        question.explain(watched, tier if tier is Tier.EXACT else Tier.OUTLINE)
        key = (frozenset(question.assertions), tuple(watched), tier >= Tier.EXACT)
        if key not in self._answers:
            # Definitions made here last, and those made while solving go with the `pop`.
            self._run("\n".join([*self._writer.define([*question.assertions, *watched]), "(push)"]))
            known = self._writer.extent
            try:
                self._answers[key] = self._solve(question, tier, watched)
            finally:
                self._run("(pop)")
                self._writer.forget_since(known)
        return self._answers[key]

    def _pace(self) -> None:
        if (made := made_so_far()) > self._made + 500:
            self._spend((made - self._made) / 25)
            self._made = made

    def _solve(self, question: Question, tier: Tier, watched: Sequence[Term]) -> Answer:
        self._load(question, watched, 0, 0)
        for _ in range(_MOST_TRIES):
            verdict = self._check()
            if verdict != "sat":
                return Answer("no", question=question) if verdict == "unsat" else Answer("unsure")
            model = self._model(watched)
            searches = [term.search for term in question.unknowns if term.search and tier >= Tier.EXACT]
            if not searches:
                return Answer("yes" if tier >= Tier.EXACT and question.is_whole else "maybe", model)
            self._helper = helper = self._helper or Solver(self._spend)
            values = self._model([term for search in searches for term in search.watched])
            lemmas = [search.lemma(values, helper) for search in searches]
            fresh = [lemma for lemma in lemmas if lemma is not None and not lemma.is_const]
            if not any(lemma not in question.assertions for lemma in fresh):
                is_right = question.is_whole and not fresh and all(lemma is not None for lemma in lemmas)
                return Answer("yes" if is_right else "maybe", model)
            known = len(question.unknowns), len(question.assertions)
            question.add(fresh, tier)
            self._load(question, (), *known)
        return Answer("unsure")

    def _load(self, question: Question, watched: Sequence[Term], unknowns: int, assertions: int) -> None:
        """Send all but the first `unknowns` and `assertions`, which the solver has already."""
        writer, fresh = self._writer, list(question.assertions)[assertions:]
        terms = list(question.unknowns)[unknowns:]
        needed = [other for term in terms if term.search for other in term.search.watched]
        lines = writer.define([*fresh, *terms, *watched, *needed])
        lines += [writer.bounds(term) for term in terms]
        lines += [f"(assert {writer.truth(term)})" for term in fresh]
        self._run("\n".join(lines))
        self._spend(len(lines) / 100)

    def _check(self) -> str:
        reply = self._run(
            f"(set-option :rlimit {self._effort})(check-sat)(set-option :rlimit 0)(get-info :rlimit)"
        )
        work = int(re.findall(r"\d+", reply)[-1])
        spent, self._work = work - self._work, work
        self._spend(0.5 + spent / 6_000)
        return reply.split()[0]

    def _model(self, terms: Sequence[Term]) -> Model:
        model = {term: term.low for term in terms if term.is_const}
        asked = [term for term in dict.fromkeys(terms) if not term.is_const]
        # Each request sets the model up afresh, so many values are asked for as the digits of one number.
        for start in range(0, len(asked), _VALUES_AT_ONCE):
            digits, code = asked[start : start + _VALUES_AT_ONCE], "0"
            for term in reversed(digits):
                code = f"(+ {self._writer.number(term)} (* {term.high - term.low + 1} {code}))"
            number = int(re.sub(r"[()\s]", "", self._run(f"(eval {code} :completion true)")))
            for term in digits:
                number, digit = divmod(number - term.low, term.high - term.low + 1)
                model[term] = term.low + digit
            assert number == 0, "a term has left its bounds"
        self._spend(len(asked) / 100)
        return model

    def _run(self, commands: str) -> str:
        reply: str = self._z3.Z3_eval_smtlib2_string(self._context.ref(), commands)
        return reply
