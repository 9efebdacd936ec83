"""Asks Z3 whether some terms can all be true."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, Protocol

from rulecheck.smt.lemmas import NO_SLICE, Overgrown, Question, Slice
from rulecheck.smt.refinement import Refinement
from rulecheck.smt.sessions import Exchange, Session, Verdict
from rulecheck.smt.terms import FALSE, LADDER, Term, Tier, every, made_so_far, some, truth
from rulecheck.smt.valuation import Valuation

Model = dict[Term, int]
EFFORT = 3_000_000
"""Z3's own count of work for one question. Unlike a time limit, it gives the same answers on any machine."""
_MOST_TRIES = 150
_NODES_PER_UNKNOWN = 6
_MOST_TERMS_KEPT = 100_000
_READINGS_PER_UNIT = 150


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
    question: Question = field(default_factory=Question)
    used: tuple[Term, ...] = ()
    """For a `no`, the hints that it rests on."""

    @property
    def is_no(self) -> bool:
        return self.verdict == "no"


class Reach(NamedTuple):
    """How far to pursue a question."""

    depth: float
    rounds: int


NEAR, FAR = Reach(8, 12), Reach(16, 30)


class Solver:
    def __init__(
        self,
        spend: Callable[[float], None] = lambda work: None,
        effort: int = EFFORT,
        is_searching: bool = False,
    ) -> None:
        """`spend` is told of the work done, in units of about a thousandth of a second. It may raise.

        If it `is_searching`, for a proof that will be checked again, it is quicker and gives up sooner.
        """
        self.spend, self.effort, self._is_searching = spend, effort, is_searching
        self._answers: dict[object, Answer] = {}
        self._session: Session | None = None
        self._made = made_so_far()
        self.most_unknowns = float("inf")
        """It gives up at once on a larger question."""
        self._helper: Solver | None = None

    def refute(
        self, goal: Term, given: Sequence[Term], top: Tier = Tier.EXACT, watched: Sequence[Term] = ()
    ) -> Answer:
        """Try to show that `goal` cannot hold together with `given`, with ever more lemmas."""
        answer = Answer("unsure")
        for tier in LADDER[: top + 1]:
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
        hints: Sequence[Term] = (),
        sliced: Slice = NO_SLICE,
        highest: Term | None = None,
    ) -> Answer:
        """`hints` are assumed like `given`, but the answer says which of them were needed.

        A model makes `highest` as high as it can be.
        """
        watched = [*watched, highest] if highest is not None else watched
        if every([goal, *given]) is FALSE:
            return Answer("no", question=Question(assertions=dict.fromkeys(map(truth, [goal, *given]))))
        with suppress(Overgrown):
            return self._ask(goal, given, tier, watched, hints, sliced, highest)
        return Answer("unsure")

    def _ask(
        self,
        goal: Term,
        given: Sequence[Term],
        tier: Tier,
        watched: Sequence[Term],
        hints: Sequence[Term],
        sliced: Slice,
        highest: Term | None,
    ) -> Answer:
        is_thin = tier is Tier.OUTLINE or sliced.is_faint or watched
        question = Question(self.pace, sliced, self.most_unknowns / (1 if is_thin or not hints else 2))
        question.pose(truth(goal), list(map(truth, given)), hints, tier)
        question.watch(watched, tier)
        key = (
            frozenset(question.assertions),
            tuple(watched),
            tuple(hints),
            tier >= Tier.EXACT,
            self.effort,
            sliced,
            highest,
        )
        if key not in self._answers:
            self._answers[key] = self._solve(question, tier, watched, hints, highest)
        return self._answers[key]

    def pursue(self, goal: Term, given: Sequence[Term], hints: Sequence[Term], reach: Reach) -> Answer:
        """Like `ask`, with lemmas on demand."""
        if every([goal, *given]) is FALSE:
            return self.ask(goal, given)
        if (key := (goal, tuple(given), tuple(hints), reach, self.effort)) not in self._answers:
            try:
                self._answers[key] = self._pursue(truth(goal), list(map(truth, given)), hints, reach)
            except Overgrown:
                self._answers[key] = Answer("unsure")
        return self._answers[key]

    def _pursue(self, goal: Term, given: list[Term], hints: Sequence[Term], reach: Reach) -> Answer:
        question = Question(self.pace, NO_SLICE, self.most_unknowns, is_on_demand=True)
        question.pose(goal, given, hints, Tier.OUTLINE)
        refinement = Refinement(question, goal, given, hints)
        with self._exchange(question, hints) as exchange:
            for _ in range(reach.rounds):
                if self._is_too_large(question, exchange) or exchange.work >= self.effort:
                    break
                if (verdict := exchange.check(self.effort - exchange.work)) != "sat":
                    return _without_model(verdict, question, hints, exchange)
                unknowns, told = list[Term](question.unknowns), len(question.assertions)
                model = Valuation(zip(unknowns, exchange.values(unknowns), strict=True))
                is_refined = refinement.refine(model, reach.depth)
                self.spend(1 + len(model) / _READINGS_PER_UNIT + len(unknowns) / 120)
                if not is_refined:
                    return Answer("maybe", model, question)
                exchange.tell(list(question.assertions)[told:], list(question.unknowns)[len(unknowns) :])
        return Answer("unsure", question=question)

    def again(self, answer: Answer, hints: Sequence[Term]) -> Answer:
        """The same question with some of the hints that it had."""
        with self._exchange(answer.question, hints) as exchange:
            return _without_model(exchange.check(self.effort), answer.question, hints, exchange)

    def examples(
        self,
        events: Sequence[Term],
        given: Sequence[Term],
        tier: Tier,
        watched: Sequence[Term] = (),
        sliced: Slice = NO_SLICE,
    ) -> tuple[list[Model], bool]:
        """Models that between them show each event that can happen, and whether the others surely cannot."""
        events = [event for event in dict.fromkeys(events) if event is not FALSE]
        if every([some(events), *given]) is FALSE:
            return [], True
        question = Question(self.pace, sliced, self.most_unknowns)
        try:
            question.pose(some(events), list(map(truth, given)), (), tier)
            question.watch([*events, *watched], tier)
        except Overgrown:
            return [], False
        asked, models, verdict = list(dict.fromkeys([*events, *watched])), list[Model](), "unsat"
        with self._exchange(question) as exchange:
            if self._is_too_large(question, exchange):
                return [], False
            while events and (verdict := exchange.check(self.effort)) == "sat":
                models.append(model := dict(zip(asked, exchange.values(asked), strict=True)))
                self.spend(len(asked) / 200)
                events = [event for event in events if not model[event]]
                exchange.tell([some(events)])
        return models, verdict != "unknown"

    def confirms(self, answer: Answer) -> bool:
        """Whether a `no` holds with only the hints that it names."""
        with self._exchange(answer.question) as exchange:
            exchange.tell(answer.used)
            return exchange.check(self.effort) == "unsat"

    @contextmanager
    def _exchange(self, question: Question, hints: Sequence[Term] = ()) -> Iterator[Exchange]:
        if not self._session or self._session.size > _MOST_TERMS_KEPT:
            self._session = Session(self._is_searching)
        with self._session.exchange(question.sliced) as exchange:
            exchange.tell(list(question.assertions), list(question.unknowns), hints)
            yield exchange
            size = exchange.size
        self.spend(1 + size / 200 + exchange.cost * (0.7 + size / 5_000))

    def _is_too_large(self, question: Question, exchange: Exchange) -> bool:
        return max(len(question.unknowns), exchange.size / _NODES_PER_UNKNOWN) > self.most_unknowns

    def charge_to(self, spend: Callable[[float], None]) -> None:
        self.spend, self._made = spend, made_so_far()

    def pace(self) -> None:
        """Charges for the terms that have been made since the last time."""
        if (made := made_so_far()) > self._made + 500:
            work, self._made = (made - self._made) / 25, made
            self.spend(work)

    def _solve(
        self,
        question: Question,
        tier: Tier,
        watched: Sequence[Term],
        hints: Sequence[Term],
        highest: Term | None,
    ) -> Answer:
        for _ in range(_MOST_TRIES):
            searches = [term.search for term in question.unknowns if term.search and tier >= Tier.EXACT]
            wanted = [*watched, *(term for search in searches for term in search.watched)]
            asked = [term for term in dict.fromkeys(wanted) if not term.is_const]
            with self._exchange(question, hints) as exchange:
                if self._is_too_large(question, exchange):
                    break
                verdict = exchange.check(self.effort)
                if verdict == "sat" and highest is not None and not highest.is_const:
                    verdict = exchange.maximise(highest, self.effort)
                if verdict != "sat":
                    return _without_model(verdict, question, hints, exchange)
                model = {term: term.low for term in wanted} | dict(
                    zip(asked, exchange.values(asked), strict=True)
                )
            answer = Answer(
                "yes"
                if tier >= Tier.EXACT and question.is_whole and question.sliced == NO_SLICE
                else "maybe",
                model,
                question,
            )
            if not searches:
                return answer
            self._helper = self._helper or Solver(
                lambda work: self.spend(work), is_searching=self._is_searching
            )
            lemmas = [search.lemma(model, self._helper) for search in searches]
            fresh = [lemma for lemma in lemmas if lemma is not None and not lemma.is_const]
            if all(lemma in question.assertions for lemma in fresh):
                is_right = not fresh and all(lemma is not None for lemma in lemmas)
                return answer if is_right else replace(answer, verdict="maybe")
            question.add(fresh, tier)
        return Answer("unsure")


def _without_model(verdict: Verdict, question: Question, hints: Sequence[Term], exchange: Exchange) -> Answer:
    if verdict != "unsat":
        return Answer("unsure", question=question)
    return Answer("no", question=question, used=tuple(hints[place] for place in exchange.core()))
