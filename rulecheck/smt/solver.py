"""Asks Z3 whether some terms can all be true. Each question goes to it as a script that stands alone."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal, NamedTuple, Protocol

from rulecheck.cache import Cache
from rulecheck.smt.checking import Checking, assumptions
from rulecheck.smt.lemmas import NO_SLICE, Overgrown, Question, Slice, statements
from rulecheck.smt.refinement import Refinement
from rulecheck.smt.sessions import OPTIONS, Dialogue, Reply, Sessions, values_of, work_done
from rulecheck.smt.terms import FALSE, LADDER, Term, Tier, every, made_so_far, some, truth
from rulecheck.smt.text import Writer
from rulecheck.smt.valuation import Valuation

Model = dict[Term, int]
EFFORT = 3_000_000
"""Z3's own count of work for one question. Unlike a time limit, it gives the same answers on any machine."""
_MOST_TRIES = 150
_LINES_PER_UNKNOWN = 5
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
        cache: Cache | None = None,
    ) -> None:
        """`spend` is told of the work done, in units of about a thousandth of a second. It may raise."""
        self.spend, self.effort, self._cache = spend, effort, cache or Cache()
        self._answers: dict[object, Answer] = {}
        self.sessions = Sessions(lambda work: self.spend(work), self._cache)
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
        question, dialogue = (
            Question(self.pace, NO_SLICE, self.most_unknowns, is_on_demand=True),
            Dialogue(self.sessions),
        )
        question.pose(goal, given, hints, Tier.OUTLINE)
        refinement, writer = Refinement(question, goal, given, hints), question.writer()
        opening = [OPTIONS, "(push)", *writer.define(hints), *assumptions(hints, writer)]
        told, declared, size, work = 0, 0, 0, 0
        for _ in range(reach.rounds):
            unknowns, fresh = list[Term](question.unknowns), list(question.assertions)[told:]
            lines = [*opening, *statements(writer, fresh, unknowns[declared:])]
            opening, told, declared, size = [], len(question.assertions), len(unknowns), size + len(lines)
            if size > _LINES_PER_UNKNOWN * self.most_unknowns or work >= self.effort:
                break
            checking = Checking(len(hints), self.effort - work, unknowns, writer)
            script = "\n".join([*lines, checking.command])
            verdict, numbers, spent = dialogue.ask(
                [script],
                len(lines) + len(unknowns) // 2,
                partial(checking.reply, script),
            )
            work += spent
            if verdict != "sat":
                used = tuple(hints[place] for place in numbers)
                return Answer("no" if verdict == "unsat" else "unsure", {}, question, used)
            model = Valuation(dict(zip(unknowns, numbers, strict=True)))
            is_refined = refinement.refine(model, reach.depth)
            self.spend(len(model) / _READINGS_PER_UNIT)
            if not is_refined:
                return Answer("maybe", model, question)
        return Answer("unsure", question=question)

    def again(self, answer: Answer, hints: Sequence[Term]) -> Answer:
        """The same question with some of the hints that it had."""
        question, writer = answer.question, answer.question.writer()
        lines = [*question.script(writer), *writer.define(hints)]
        verdict, numbers, _ = self._reply(lines, [], hints, writer)
        used = tuple(hints[place] for place in numbers)
        return Answer("no" if verdict == "unsat" else "unsure", {}, question, used)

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
        asked, writer = list(dict.fromkeys([*events, *watched])), question.writer()
        lines = [*question.script(writer), *writer.define(asked)]
        if self._is_too_large(question, lines):
            return [], False

        def work_out() -> Reply:
            run, left, numbers, verdict = self.sessions.open(), events, list[int](), "unsat"
            run(f"{OPTIONS}(push){''.join(lines)}")
            while left:
                wanted = f"(assert (or false {' '.join(map(writer.truth, left))}))"
                said = run(f"{wanted}(set-option :rlimit {self.effort})(check-sat)(set-option :rlimit 0)")
                if (verdict := said.split()[0]) != "sat":
                    break
                numbers += (values := values_of(asked, writer, run))
                happened = {term for term, value in zip(asked, values, strict=True) if value}
                left = [event for event in left if event not in happened]
            return Reply(verdict, numbers, work_done(run) + 100 * len(numbers))

        names = [f"examples {self.effort} {len(events)}", *map(writer.number, asked)]
        verdict, numbers, _ = self.sessions.remembered([*lines, *names], len(lines), work_out)
        starts = range(0, len(numbers), len(asked))
        models = [dict(zip(asked, numbers[start:], strict=False)) for start in starts]
        return models, verdict != "unknown"

    def _is_too_large(self, question: Question, lines: Sequence[str]) -> bool:
        if is_large := max(len(question.unknowns), len(lines) / _LINES_PER_UNKNOWN) > self.most_unknowns:
            self.spend(len(lines) / 100)
        return is_large

    def confirms(self, answer: Answer) -> bool:
        """Whether a `no` holds on its own script, with only the hints that it names."""
        return (
            self._reply(
                answer.question.script(answer.question.writer(), answer.used), [], [], Writer()
            ).verdict
            == "unsat"
        )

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
            asked, writer = [term for term in dict.fromkeys(wanted) if not term.is_const], question.writer()
            lines = [*question.script(writer), *writer.define([*hints, *asked])]
            if self._is_too_large(question, lines):
                break
            verdict, numbers, _ = self._reply(lines, asked, hints, writer, highest)
            if verdict != "sat":
                used = tuple(hints[place] for place in numbers)
                return Answer("no" if verdict == "unsat" else "unsure", {}, question, used)
            model = {term: term.low for term in wanted} | dict(zip(asked, numbers, strict=True))
            answer = Answer(
                "yes"
                if tier >= Tier.EXACT and question.is_whole and question.sliced == NO_SLICE
                else "maybe",
                model,
                question,
            )
            if not searches:
                return answer
            self._helper = self._helper or Solver(lambda work: self.spend(work), cache=self._cache)
            lemmas = [search.lemma(model, self._helper) for search in searches]
            fresh = [lemma for lemma in lemmas if lemma is not None and not lemma.is_const]
            if all(lemma in question.assertions for lemma in fresh):
                is_right = not fresh and all(lemma is not None for lemma in lemmas)
                return answer if is_right else replace(answer, verdict="maybe")
            question.add(fresh, tier)
        return Answer("unsure")

    def _reply(
        self,
        lines: list[str],
        asked: Sequence[Term],
        hints: Sequence[Term],
        writer: Writer,
        highest: Term | None = None,
    ) -> Reply:
        lines += assumptions(hints, writer)
        checking = Checking(len(hints), self.effort, asked, writer, highest)
        # `push` selects the incremental solver, which spends no time on preparing a small question.
        script = "\n".join([OPTIONS, "(push)", *lines, checking.command])
        names = [*map(writer.number, asked), *(["highest"] if highest is not None else [])]
        return self.sessions.remembered(
            [script, *names],
            len(lines),
            lambda: checking.reply(script, self.sessions.open()),
        )
