"""Looks for hunches that make one duty's event impossible.

Any guess that the solver is offered may lead it astray, and costs duties of its own. So the offers start with
nothing but the statement itself, and widen step by step.
"""

from collections.abc import Sequence

from rulecheck.machine.storage import Table, Use
from rulecheck.proofs.duties import Duty
from rulecheck.proofs.groundwork import FEWEST_SAMPLES, SHORT_HUNCH, Groundwork
from rulecheck.proofs.hunches import Hunch, Standing
from rulecheck.smt.lemmas import NO_BLUR, Blur, unknowns_in
from rulecheck.smt.solver import Answer
from rulecheck.smt.terms import FALSE, LADDER, TRUE, Tier

_LARGEST_CORE_TO_TRIM = 8


class Support:
    def __init__(self, ground: Groundwork, duty: Duty) -> None:
        self._ground, self._duty, self._hunches = ground, duty, ground.hunches(duty.place)
        self._marks = duty.bad.marks | duty.when.marks
        self._subject = duty.serves.expr.reads if duty.serves else duty.about
        self._blur = ground.places.blur_beyond(self._subject) if self._subject else NO_BLUR
        self._near = self._marks & ~self._blur.far | self._blur.near
        self._is_claimed = not duty.serves or duty.serves.is_claimed
        statement = duty.serves.term if duty.serves else duty.bad
        self._has_loops = any(term.instance or term.search for term in unknowns_in(statement))

    def find(self) -> bool:
        """Notes what it finds in the duty."""
        duty, hunches = self._duty, self._hunches
        duty.uses = duty.answer = None
        if duty.bad & duty.when is FALSE:
            duty.uses = ()
            return True
        if self._by_other_claims() or self._by_wording() or self._by_trusted():
            return True
        # A statement that has just failed before the step is unlikely to hold after it.
        if duty.serves and hunches.has_failed(duty.serves.expr):
            if self._has_loops:
                return False
            if duty.bad is ~hunches.reader.holds(duty.serves.expr):
                return self._ask(self._offered(), Tier.OUTLINE).is_no
        if self._has_loops and self._by_learning(Tier.ITEMS, self._trusted()):
            return True
        return self._by_proved() or self._by_near_guesses() or self._by_any_guesses()

    def _by_other_claims(self) -> bool:
        """A limit on a zone's size may follow, with no induction, from which cards the zone can hold."""
        if not (self._duty.parts and self._duty.when is TRUE and self._is_about_sizes()):
            return False
        proved = self._hunches.proved(self._tables(self._blur.near))
        return bool(proved) and self._ask(proved, Tier.OUTLINE).is_no

    def _by_wording(self) -> bool:
        """Most steps leave a statement alone, or test it themselves."""
        if (itself := self._itself()) and self._duty.is_contradicted_by(itself):
            self._duty.uses = tuple(itself)
        return self._duty.uses is not None

    def _by_trusted(self) -> bool:
        tier, blur = (Tier.ITEMS, NO_BLUR) if self._has_loops else (Tier.OUTLINE, self._blur)
        return (
            self._ask(self._itself(), tier, blur).is_no or self._ask(self._trusted(), Tier.ITEMS, blur).is_no
        )

    def _by_proved(self) -> bool:
        proved = [] if self._duty.serves else self._hunches.proved(self._tables(self._marks))
        return bool(proved) and not self._hunches.unreached() and self._ask(proved, Tier.OUTLINE).is_no

    def _by_near_guesses(self) -> bool:
        """Ignores the parts of the state that the statement is not about."""
        tries = [(False, Tier.OUTLINE)]
        if self._marks & self._blur.far:
            tries.append((False, Tier.LINKS) if self._has_loops else (True, Tier.OUTLINE))
        return any(
            self._ask(self._ground.offered(self._duty.place, self._near, is_generous), tier, self._blur).is_no
            for is_generous, tier in tries
        )

    def _by_any_guesses(self) -> bool:
        duty, effort = self._duty, self._ground.effort
        if (
            self._ask(self._offered(), Tier.OUTLINE).is_no
            or (answer := self._ask(self._offered(), Tier.LINKS)).is_no
        ):
            return True
        if duty.serves and duty.bad is TRUE and not effort.doubts_places:
            return False
        if self._by_learning(Tier.LINKS if self._has_loops else Tier.OUTLINE):
            return True
        top = effort.claimed if self._is_claimed else effort.guessed
        counts_cards = self._is_about_sizes() and any(term.instance for term in answer.question.unknowns)
        is_deep = self._has_loops or not duty.serves or (self._is_claimed and counts_cards)
        for tier in LADDER[Tier.SUPPLY : (top if is_deep else min(top, Tier.SUPPLY)) + 1]:
            if (answer := self._ask(self._offered(), tier)).verdict != "maybe":
                break
        return answer.is_no

    def _by_learning(self, tier: Tier, start: list[Hunch] | None = None) -> bool:
        """Finds short clauses that tell the solver's counterexample from every sampled state."""
        ground, duty, hunches, tables = self._ground, self._duty, self._hunches, self._tables(self._marks)
        for _ in range(ground.effort.lessons if len(hunches.samples) >= FEWEST_SAMPLES else 0):
            offer = (
                self._offered() if start is None else list(dict.fromkeys([*start, *hunches.learned(tables)]))
            )
            answer = self._ask(offer, tier)
            if answer.verdict != "maybe":
                return answer.is_no
            probe = ground.clauses.probe(hunches, tables, answer.question)
            given = [duty.when, *(hunch.term for hunch in offer)]
            model = ground.solver.ask(duty.bad, given, tier, probe.watched).model
            lessons = probe.lessons(model, self._tables(duty.bad.marks)) if model else []
            ground.solver.spend(len(probe.watched) / 10)
            if not [hunch for hunch in map(hunches.learn, lessons) if hunch and hunch not in offer]:
                break
        return False

    def _itself(self) -> list[Hunch]:
        """What the duty is to keep true, as it stood before the step."""
        if (serves := self._duty.serves) and self._is_made_by_the_step(serves):
            return []
        parts = [serves.expr] if serves else self._duty.parts
        adopted = (self._hunches.adopt(part, self._is_claimed, is_needed=True) for part in parts)
        return list(dict.fromkeys(filter(None, adopted)))

    def _is_made_by_the_step(self, hunch: Hunch) -> bool:
        return self._ground.hunches(hunch.place).is_guard(hunch.expr) and not self._hunches.is_guard(
            hunch.expr
        )

    def _trusted(self) -> list[Hunch]:
        itself, serves = self._itself(), self._duty.serves
        so_far = self._hunches.so_far(serves) if serves and not itself else []
        others = self._hunches.trusted(self._tables(self._marks if self._has_loops else self._near))
        return list(dict.fromkeys([*itself, *so_far, *others]))

    def _offered(self) -> list[Hunch]:
        return self._ground.offered(self._duty.place, self._marks)

    def _tables(self, marks: int) -> set[Table]:
        return self._ground.places.tables_in(marks)

    def _is_about_sizes(self) -> bool:
        return any(table.use is Use.SIZES for table in self._subject)

    def _ask(self, offer: Sequence[Hunch], tier: Tier, blur: Blur = NO_BLUR) -> Answer:
        duty = self._duty

        def ask(hunches: Sequence[Hunch]) -> tuple[Answer, list[Hunch]]:
            goal, given = (duty.when, []) if duty.bad is TRUE else (duty.bad, [duty.when])
            answer = self._ground.solver.ask(
                goal, given, tier, hints=[hunch.term for hunch in hunches], blur=blur
            )
            return answer, [hunch for hunch in hunches if hunch.term in answer.used]

        answer, core = ask(offer)
        # Each hunch that is not yet proved costs many duties, so it pays to do without it. The least likely
        # go first.
        doubtful = [hunch for hunch in reversed(core) if hunch.standing is Standing.IDLE]
        for hunch in doubtful[:_LARGEST_CORE_TO_TRIM]:
            safe = [other for other in offer if other.standing is Standing.PROVED and other not in core]
            if hunch in core and (len(core) > 1 or (safe and hunch.expr.weight > SHORT_HUNCH)):
                smaller = ask([*safe, *(other for other in core if other is not hunch)])
                answer, core = smaller if smaller[0].is_no else (answer, core)
        if answer.is_no:
            duty.uses, duty.answer = tuple(core), answer
        return answer
