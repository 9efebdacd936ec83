"""Looks for candidates that make one obligation's event impossible.

Any guess that the solver is offered may lead it astray, and costs obligations of its own. So the offers start
with nothing but the statement itself, and widen step by step.
"""

from collections.abc import Sequence

from rulecheck.machine.storage import Table, Use
from rulecheck.proofs.induction.bounding import Bounding
from rulecheck.proofs.induction.candidates import Candidate, Status
from rulecheck.proofs.induction.context import FEWEST_SAMPLES, SHORT_CANDIDATE, ProofContext
from rulecheck.proofs.induction.obligations import Obligation
from rulecheck.smt.lemmas import NO_SLICE, TABLES_ONLY, Slice, unknowns_in
from rulecheck.smt.solver import FAR, NEAR, Answer
from rulecheck.smt.terms import FALSE, LADDER, TRUE, Tier

_LARGEST_CORE_TO_TRIM = 8


class Discharge:
    def __init__(self, context: ProofContext, bounding: Bounding, obligation: Obligation) -> None:
        self._bounding = bounding
        self._context, self._obligation, self._candidates = (
            context,
            obligation,
            context.candidates(obligation.cutpoint),
        )
        self._marks = obligation.bad.marks | obligation.when.marks
        self._subject = obligation.serves.expr.reads if obligation.serves else obligation.about
        self._slice = context.cutpoints.slice_for(self._subject) if self._subject else NO_SLICE
        self._near = self._marks & ~self._slice.far | self._slice.near
        self._is_claimed = not obligation.serves or obligation.serves.is_claimed
        statement = obligation.serves.term if obligation.serves else obligation.bad
        self._has_loops = any(term.instance or term.search for term in unknowns_in(statement))

    def find(self) -> bool:
        """Notes what it finds in the obligation."""
        obligation, candidates = self._obligation, self._candidates
        obligation.uses = obligation.answer = None
        if obligation.bad & obligation.when is FALSE:
            obligation.uses = ()
            return True
        if self._context.effort.works_back:
            is_carried = not obligation.serves or candidates.is_true(obligation.serves.expr)
            return (is_carried and self._by_wording()) or self._by_working_back()
        if self._by_other_claims() or self._by_wording() or self._by_trusted() or self._by_clocks():
            return True
        # A statement that has just failed before the step is unlikely to hold after it.
        if obligation.serves and candidates.has_failed(obligation.serves.expr):
            if self._has_loops:
                return False
            if obligation.bad is ~candidates.reader.holds(obligation.serves.expr):
                return self._ask(self._offered(), Tier.OUTLINE).is_no
        if self._has_loops and self._by_learning(Tier.ITEMS, self._trusted()):
            return True
        return self._by_proved() or self._by_near_guesses() or self._by_numbers() or self._by_any_guesses()

    def _by_other_claims(self) -> bool:
        """A limit on a zone's size may follow, with no induction, from which cards the zone can hold."""
        if not (self._obligation.parts and self._obligation.when is TRUE and self._is_about_sizes()):
            return False
        proved = self._candidates.proved(self._tables(self._slice.near))
        return bool(proved) and self._ask(proved, Tier.OUTLINE).is_no

    def _by_wording(self) -> bool:
        """Most steps leave a statement alone, or test it themselves."""
        if (itself := self._itself()) and self._obligation.is_contradicted_by(itself):
            self._obligation.uses = tuple(itself)
        return self._obligation.uses is not None

    def _by_working_back(self) -> bool:
        """A statement that the solver can do without would start a needless chain, so each is earned."""
        candidates, tables = self._candidates, self._tables(self._marks)
        known = [*candidates.in_use(tables), *candidates.guards(tables)]
        if self._ask(known, Tier.SUPPLY, TABLES_ONLY).is_no or (
            self._has_loops and self._ask(known, Tier.ITEMS).is_no
        ):
            return True
        needed = sorted(self._context.needed(self._obligation), key=lambda candidate: candidate.expr.weight)
        offer = list(dict.fromkeys([*known, *needed]))
        return (
            self._ask(offer, Tier.SUPPLY, TABLES_ONLY).is_no
            or self._ask(offer, Tier.ITEMS).is_no
            or self._ask(offer, Tier.SUPPLY).is_no
            or self._by_itself()
            or self._ask(offer, Tier.DETAIL).is_no
        )

    def _by_itself(self) -> bool:
        """With loops written out, each further hint is a burden, even one that is true and proved."""
        if not (self._has_loops and self._obligation.serves and (itself := self._itself())):
            return False
        guards = self._candidates.guards(self._tables(self._marks))
        return self._ask(list(dict.fromkeys([*itself, *guards])), Tier.DETAIL).is_no

    def _by_trusted(self) -> bool:
        tier, sliced = (Tier.ITEMS, NO_SLICE) if self._has_loops else (Tier.OUTLINE, self._slice)
        return (
            self._ask(self._itself(), tier, sliced).is_no
            or self._ask(self._trusted(), Tier.ITEMS, sliced).is_no
        )

    def _by_clocks(self) -> bool:
        table, effort = self._obligation.bounded, self._context.effort
        if not (table and (effort.sums or effort.lessons)) or self._candidates.unreached():
            return False
        clocks = self._bounding.clock_tables
        offer = [
            *self._trusted(),
            *(c for c in self._candidates.numeric(clocks) if c.expr.reads <= clocks - {table}),
        ]
        # Each slot has two ends, and may pass each in more than one way.
        for _ in range(4 * table.size):
            offer += (each for each in self._candidates.sums({table}) if each not in offer)
            if self._ask(offer, Tier.SUPPLY, TABLES_ONLY).is_no:
                return True
            if (found := self._bounding.by_clocks(self._obligation, offer)) is None or found in offer:
                break
            offer.append(found)
        return False

    def _by_proved(self) -> bool:
        proved = [] if self._obligation.serves else self._candidates.proved(self._tables(self._marks))
        if not proved or self._candidates.unreached():
            return not self._obligation.serves and self._ask([], Tier.SUPPLY, TABLES_ONLY).is_no
        return self._ask(proved, Tier.SUPPLY, TABLES_ONLY).is_no or self._ask(proved, Tier.LINKS).is_no

    def _by_near_guesses(self) -> bool:
        """Ignores the parts of the state that the statement is not about."""
        tries = [(False, Tier.OUTLINE)]
        if self._marks & self._slice.far:
            tries.append((False, Tier.LINKS) if self._has_loops else (True, Tier.OUTLINE))
        return any(
            self._ask(
                self._context.offered(self._obligation.cutpoint, self._near, is_generous), tier, self._slice
            ).is_no
            for is_generous, tier in tries
        )

    def _by_numbers(self) -> bool:
        is_numeric = self._obligation.serves and not self._has_loops
        return bool(is_numeric) and self._ask(self._offered(), Tier.SUPPLY, TABLES_ONLY).is_no

    def _by_any_guesses(self) -> bool:
        obligation, effort = self._obligation, self._context.effort
        if (
            self._ask(self._offered(), Tier.OUTLINE).is_no
            or (answer := self._ask(self._offered(), Tier.LINKS)).is_no
        ):
            return True
        if obligation.serves and obligation.bad is TRUE and not effort.tests_reachability:
            return False
        if self._is_claimed:
            cutpoints = self._context.cutpoints
            self._marks |= cutpoints.marks_of(cutpoints.sizes_beside(self._tables(obligation.bad.marks)))
        if not obligation.serves and self._by_sums():
            return True
        if self._by_learning(Tier.LINKS if self._has_loops else Tier.OUTLINE):
            return True
        top = effort.claimed if self._is_claimed else effort.guessed
        counts_cards = self._is_about_sizes() and any(term.instance for term in answer.question.unknowns)
        is_deep = self._has_loops or not obligation.serves or (self._is_claimed and counts_cards)
        for tier in LADDER[Tier.SUPPLY : (top if is_deep else min(top, Tier.SUPPLY)) + 1]:
            if tier is Tier.DETAIL and self._is_claimed and self._by_itself():
                return True
            if (answer := self._ask(self._offered(), tier)).verdict != "maybe":
                break
        return answer.is_no

    def _by_sums(self) -> bool:
        context, cutpoints = self._context, self._context.cutpoints
        self._marks |= cutpoints.marks_of(x for x in cutpoints.machine.tables if not x.lasting)
        for _ in range(context.effort.sums * cutpoints.machine.players):
            offer = self._offered()
            if any(self._ask(offer, tier).is_no for tier in (Tier.LINKS, Tier.SUPPLY, Tier.DETAIL)):
                return True
            if (found := self._bounding.against(self._obligation, offer)) is None or found in offer:
                break
            self._marks |= cutpoints.marks_of(found.expr.reads)
        return False

    def _by_learning(self, tier: Tier, start: list[Candidate] | None = None) -> bool:
        """Finds short clauses that tell the solver's counterexample from every sampled state."""
        context, obligation, candidates, tables = (
            self._context,
            self._obligation,
            self._candidates,
            self._tables(self._marks),
        )
        for _ in range(context.effort.lessons if len(candidates.samples) >= FEWEST_SAMPLES else 0):
            offer = (
                self._offered()
                if start is None
                else list(dict.fromkeys([*start, *candidates.learned(tables)]))
            )
            answer = self._ask(offer, tier)
            if answer.verdict != "maybe":
                return answer.is_no
            probe = context.clauses.probe(candidates, tables, answer.question)
            given = [obligation.when, *(candidate.term for candidate in offer)]
            model = context.solver.ask(obligation.bad, given, tier, probe.watched).model
            lessons = probe.lessons(model, self._tables(obligation.bad.marks)) if model else []
            context.solver.spend(len(probe.watched) / 10)
            if not [
                candidate
                for candidate in map(candidates.learn, lessons)
                if candidate and candidate not in offer
            ]:
                break
        return False

    def _itself(self) -> list[Candidate]:
        """What the obligation is to keep true, as it stood before the step."""
        if (serves := self._obligation.serves) and serves.kin is not None:
            earlier = serves.kin.get(self._obligation.cutpoint)
            return [earlier] if earlier and earlier.status is not Status.FAILED else []
        if serves and self._is_made_by_the_step(serves):
            return []
        parts = [serves.expr] if serves else self._obligation.parts
        adopted = (self._candidates.adopt(part, self._is_claimed, is_needed=True) for part in parts)
        return list(dict.fromkeys(filter(None, adopted)))

    def _is_made_by_the_step(self, candidate: Candidate) -> bool:
        return self._context.candidates(candidate.cutpoint).is_guard(
            candidate.expr
        ) and not self._candidates.is_guard(candidate.expr)

    def _trusted(self) -> list[Candidate]:
        itself, serves = self._itself(), self._obligation.serves
        so_far = self._candidates.so_far(serves) if serves and not itself else []
        others = self._candidates.trusted(self._tables(self._marks if self._has_loops else self._near))
        return list(dict.fromkeys([*itself, *so_far, *others]))

    def _offered(self) -> list[Candidate]:
        return self._context.offered(self._obligation.cutpoint, self._marks)

    def _tables(self, marks: int) -> set[Table]:
        return self._context.cutpoints.tables_in(marks)

    def _is_about_sizes(self) -> bool:
        return any(table.use is Use.SIZES for table in self._subject)

    def _ask(self, offer: Sequence[Candidate], tier: Tier, sliced: Slice = NO_SLICE) -> Answer:
        obligation, solver = self._obligation, self._context.solver
        goal, given = (obligation.when, []) if obligation.bad is TRUE else (obligation.bad, [obligation.when])

        def core_of(answer: Answer) -> list[Candidate]:
            return [candidate for candidate in offer if candidate.term in answer.used]

        hints = [candidate.term for candidate in offer]
        answer = solver.ask(goal, given, tier, hints=hints, sliced=sliced)
        # All the lemmas of the tier were too much for the solver, but it may need few of them.
        if answer.verdict == "unsure" and tier is not Tier.OUTLINE and not sliced.is_faint:
            answer = solver.pursue(goal, given, hints, FAR if tier >= Tier.SUPPLY else NEAR)
        core = core_of(answer)
        # Each candidate that is not yet proved costs many obligations, so it pays to do without it. The least
        # likely go first.
        doubtful = [
            candidate
            for candidate in reversed(core)
            if candidate.status is Status.IDLE and not candidate.is_inherited
        ]
        for candidate in doubtful[:_LARGEST_CORE_TO_TRIM]:
            safe = [other for other in offer if other.status is Status.PROVED and other not in core]
            if candidate in core and (len(core) > 1 or (safe and candidate.expr.weight > SHORT_CANDIDATE)):
                others = [*safe, *(other for other in core if other is not candidate)]
                hints = [other.term for other in others]
                if answer.question.is_on_demand:
                    smaller = solver.again(answer, hints)
                else:
                    smaller = solver.ask(goal, given, tier, hints=hints, sliced=sliced)
                answer, core = (smaller, core_of(smaller)) if smaller.is_no else (answer, core)
        if answer.is_no:
            obligation.uses, obligation.answer = tuple(core), answer
        return answer
