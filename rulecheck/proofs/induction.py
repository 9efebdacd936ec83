"""Builds an inductive invariant backwards from a goal.

A duty is something that must not happen at one place. The solver is offered the hunches for that place and
says which it needs. Each of those then gives a duty to every step that leads there. A hunch whose duty
fails is withdrawn, and whatever rested on it looks for other support. The proof is done when no duty is open.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from rulecheck.diagnostics import Contradiction
from rulecheck.machine.expr import Expr
from rulecheck.machine.storage import Table, Use
from rulecheck.proofs.clauses import ClauseFinder
from rulecheck.proofs.hunches import Hunch, Hunches, Materials, Slots, Standing
from rulecheck.proofs.places import START, Edge, Place, Places
from rulecheck.proofs.twins import borrowed
from rulecheck.search.budget import Spent
from rulecheck.smt import terms as t
from rulecheck.smt.lemmas import NO_BLUR, Blur, unknowns_in
from rulecheck.smt.solver import Answer, Solver
from rulecheck.smt.terms import LADDER, TRUE, Term, Tier

_LARGEST_CORE_TO_TRIM = 8
_SHORT = 30
_ECHO = 0.25
_FEWEST_SAMPLES = 24


class Effort(NamedTuple):
    guessed: Tier
    """The most lemmas for a duty that serves a mere hunch."""
    claimed: Tier
    """The most for a goal's own duty, or one that serves a claim."""
    lessons: int
    """How many times one duty may learn clauses from a counterexample."""
    doubts_places: bool = False
    """Whether to work hard at showing that a place which play has not reached cannot be reached."""


@dataclass(eq=False)
class Duty:
    place: Place
    bad: Term
    when: Term = TRUE
    """The condition of the step, where that is kept apart from `bad`."""
    serves: Hunch | None = None
    edge: Edge | None = None
    about: frozenset[Table] = frozenset()
    """If it is a goal's own, the tables that the goal is about, where that is known."""
    parts: tuple[Expr, ...] = ()
    """If it is a claim's own, the statements that the claim is made of."""
    uses: tuple[Hunch, ...] | None = None
    """None until it is done."""
    answer: Answer | None = None
    """None if what it uses contradicts it word for word."""

    @property
    def is_done(self) -> bool:
        return self.uses is not None and all(hunch.standing is not Standing.FAILED for hunch in self.uses)


class Induction:
    def __init__(self, places: Places, materials: Materials, solver: Solver) -> None:
        self.places, self._materials, self.solver = places, materials, solver
        self.effort = Effort(Tier.OUTLINE, Tier.OUTLINE, 0)
        self._samples: dict[Place, list[Slots]] = {}
        for block, samples in materials.samples.items():
            for slots in samples if block in places.keys else ():
                self._samples.setdefault(places.of(block, slots), []).append(slots)
        if missed := self._samples.keys() - places.arriving.keys():
            raise Contradiction(f"a play reaches block {min(missed).block}, to which no step seems to lead")
        self._borrowed: dict[Place, list[Slots]] = {}
        for block, lent in borrowed(
            places.machine, materials.samples, places.keys.keys() - {START.block}, _FEWEST_SAMPLES
        ).items():
            for slots in lent:
                self._borrowed.setdefault(places.of(block, slots), []).append(slots)
        self.hunches, self.duties_of = cache(self._hunches), cache(self._duties_of)
        self._clauses = ClauseFinder(materials)
        self.patience = float("inf")
        """How many hunches may fail in one attempt at a proof."""
        self.first_failure: Duty | None = None
        """In the last proof, the first step that broke a claim, or else the goal's own duty."""

    def begin(self, effort: Effort) -> None:
        """With more effort than before, the hunches that failed are tried again."""
        for place in self.places.arriving if effort != self.effort else ():
            self.hunches(place).forgive()
        self.effort = effort

    def prove(self, duties: Sequence[Duty]) -> list[Duty] | None:
        """Gives all the duties that the proof adds to what was proved before, or None if there is none."""
        self.first_failure, setbacks = None, 0.0
        for duty in duties:
            # Something that has been proved since the last try may now give a shorter way.
            duty.uses = None if duty.parts else duty.uses
        while True:
            walked, is_changed = [], False
            for duty in self.closure(duties):
                walked.append(duty)
                if not duty.is_done and not self._discharge(duty):
                    is_changed = True
                    if not duty.serves or (duty.serves.is_claimed and not self.first_failure):
                        self.first_failure = self.first_failure or duty
                    if not duty.serves:
                        return None
                    # A proof that is going to succeed seldom has to take much back. One wrong guess falls at
                    # place after place, which is quick.
                    setbacks += _ECHO if self.hunches(duty.place).has_failed(duty.serves.expr) else 1
                    self._withdraw(duty.serves, duty)
                    if setbacks > self.patience:
                        raise Spent
                    break
            if not is_changed:
                return walked

    def closure(self, duties: Sequence[Duty], past_proved: bool = False) -> Iterator[Duty]:
        """These duties and those of every hunch that they rest on. One that is not done leads no further."""
        pending, met = list(reversed(duties)), set[Hunch]()
        while pending:
            yield (duty := pending.pop())
            for hunch in duty.uses or () if duty.is_done else ():
                if hunch not in met and (past_proved or hunch.standing is not Standing.PROVED):
                    met.add(hunch)
                    hunch.standing = Standing.NEEDED if hunch.standing is Standing.IDLE else hunch.standing
                    pending += reversed(self.duties_of(hunch))

    def offered(self, place: Place, marks: int, is_generous: bool = True) -> list[Hunch]:
        """Unless it is generous, only those that are short or in use, since they are the easiest to prove."""
        hunches, tables = self.hunches(place), self.places.tables_in(marks)
        unpaid, self._materials.unpaid = self._materials.unpaid, 0
        self.solver.spend(unpaid)
        if unreached := hunches.unreached():
            return [unreached]
        guessed = sorted(hunches.guessed(tables), key=lambda hunch: (not hunch.is_claimed, hunch.expr.weight))
        short = [hunch for hunch in guessed if hunch.expr.weight <= _SHORT or hunch.is_claimed]
        more = [*hunches.numeric(tables), *guessed] if is_generous else []
        return list(dict.fromkeys([*self._in_use(hunches, tables), *short, *more]))

    def _hunches(self, place: Place) -> Hunches:
        samples = self._samples.get(place, []), self._borrowed.get(place, [])
        return Hunches(place, self.places, self._materials, *samples)

    def _duties_of(self, hunch: Hunch) -> list[Duty]:
        edges = self.places.arriving[hunch.place]
        return [Duty(edge.source, ~edge.after.holds(hunch.expr), edge.when, hunch, edge) for edge in edges]

    def _in_use(self, hunches: Hunches, tables: set[Table]) -> list[Hunch]:
        return [hunch for hunch in hunches.in_use if not tables.isdisjoint(hunch.expr.reads)]

    def _discharge(self, duty: Duty) -> bool:
        """Tries the cheapest questions first."""
        duty.uses = duty.answer = None
        hunches, marks = self.hunches(duty.place), duty.bad.marks | duty.when.marks
        if self._by_other_claims(duty, hunches) or self._by_wording(duty, hunches):
            return True
        is_claimed = not duty.serves or duty.serves.is_claimed
        top = self.effort.claimed if is_claimed else self.effort.guessed
        subject = duty.serves.term if duty.serves else duty.bad
        has_loops = any(term.instance or term.search for term in unknowns_in(subject))
        tables = duty.serves.expr.reads if duty.serves else duty.about
        blur = self.places.blur_beyond(tables) if tables else NO_BLUR
        near = marks & ~blur.far | blur.near
        itself = self._itself(duty, hunches)
        # Any guess that the solver is offered may lead it astray, so first it must try without.
        tier, early_blur = (Tier.ITEMS, NO_BLUR) if has_loops else (Tier.OUTLINE, blur)
        if self._by_solver(duty, itself, tier, early_blur).is_no:
            return True
        so_far = [] if itself or not duty.serves else hunches.so_far(duty.serves)
        trusted = list(
            dict.fromkeys(
                [*itself, *so_far, *hunches.trusted(self.places.tables_in(marks if has_loops else near))]
            )
        )
        if self._by_solver(duty, trusted, Tier.ITEMS, early_blur).is_no:
            return True
        if duty.serves and hunches.has_failed(duty.serves.expr) and has_loops:
            return False
        if has_loops and self._by_learning(duty, hunches, marks, Tier.ITEMS, trusted):
            return True
        if (
            duty.serves
            and hunches.has_failed(duty.serves.expr)
            and duty.bad is ~hunches.reader.holds(duty.serves.expr)
        ):
            return self._by_solver(duty, self.offered(duty.place, marks), Tier.OUTLINE).is_no
        proved = [
            h for h in self._in_use(hunches, self.places.tables_in(marks)) if h.standing is Standing.PROVED
        ]
        if (
            proved
            and not duty.serves
            and not hunches.unreached()
            and self._by_solver(duty, proved, Tier.OUTLINE).is_no
        ):
            return True
        cheap = [(False, Tier.OUTLINE), (False, Tier.LINKS) if has_loops else (True, Tier.OUTLINE)]
        for is_generous, tier in cheap if marks & blur.far else cheap[:1]:
            if self._by_solver(duty, self.offered(duty.place, near, is_generous), tier, blur).is_no:
                return True
        for tier in (Tier.OUTLINE, Tier.LINKS):
            answer = self._by_solver(duty, self.offered(duty.place, marks), tier)
            if answer.is_no:
                return True
        if duty.serves and duty.bad is TRUE and not self.effort.doubts_places:
            return False
        if self._by_learning(duty, hunches, marks, Tier.LINKS if has_loops else Tier.OUTLINE):
            return True
        is_deep = (
            has_loops
            or not duty.serves
            or (
                is_claimed
                and any(x.use is Use.SIZES for x in tables)
                and any(u.instance for u in answer.question.unknowns)
            )
        )
        for tier in LADDER[Tier.SUPPLY : (top if is_deep else min(top, Tier.SUPPLY)) + 1]:
            answer = self._by_solver(duty, self.offered(duty.place, marks), tier)
            if answer.verdict != "maybe":
                break
        return answer.is_no

    def _by_other_claims(self, duty: Duty, hunches: Hunches) -> bool:
        """A limit on a zone's size may follow, with no induction, from which cards the zone can hold."""
        if not (duty.parts and duty.when is TRUE and any(table.use is Use.SIZES for table in duty.about)):
            return False
        tables = self.places.tables_in(self.places.blur_beyond(duty.about).near)
        proved = [hunch for hunch in self._in_use(hunches, tables) if hunch.standing is Standing.PROVED]
        return bool(proved) and self._by_solver(duty, proved, Tier.OUTLINE).is_no

    def _by_wording(self, duty: Duty, hunches: Hunches) -> bool:
        """Most steps leave a statement alone, or test it themselves."""
        if duty.bad & duty.when is t.FALSE:
            duty.uses = ()
            return True
        same = self._itself(duty, hunches)
        if same and _contradicts(same, duty):
            duty.uses = tuple(same)
        return duty.uses is not None

    def _itself(self, duty: Duty, hunches: Hunches) -> list[Hunch]:
        """What the duty is to keep true, as it stood before the step."""
        if duty.serves:
            return list(
                filter(None, [hunches.adopt(duty.serves.expr, duty.serves.is_claimed, is_needed=True)])
            )
        return list(
            dict.fromkeys(
                filter(None, (hunches.adopt(part, is_claimed=True, is_needed=True) for part in duty.parts))
            )
        )

    def _by_solver(self, duty: Duty, offer: Sequence[Hunch], tier: Tier, blur: Blur = NO_BLUR) -> Answer:
        def ask(hunches: Sequence[Hunch]) -> tuple[Answer, list[Hunch]]:
            goal, given = (duty.when, []) if duty.bad is TRUE else (duty.bad, [duty.when])
            answer = self.solver.ask(goal, given, tier, hints=[hunch.term for hunch in hunches], blur=blur)
            return answer, [hunch for hunch in hunches if hunch.term in answer.used]

        answer, core = ask(offer)
        # Each hunch that is not yet proved costs many duties, so it pays to do without it. The least likely
        # go first.
        doubtful = [hunch for hunch in reversed(core) if hunch.standing is Standing.IDLE]
        for hunch in doubtful[:_LARGEST_CORE_TO_TRIM]:
            safe = [other for other in offer if other.standing is Standing.PROVED and other not in core]
            if hunch in core and (len(core) > 1 or (safe and hunch.expr.weight > _SHORT)):
                smaller = ask([*safe, *(other for other in core if other is not hunch)])
                answer, core = smaller if smaller[0].is_no else (answer, core)
        if answer.is_no:
            duty.uses, duty.answer = tuple(core), answer
        return answer

    def _by_learning(
        self, duty: Duty, hunches: Hunches, marks: int, tier: Tier, start: list[Hunch] | None = None
    ) -> bool:
        """Finds short clauses that tell the solver's counterexample from every sampled state."""
        for _ in range(self.effort.lessons if len(hunches.samples) >= _FEWEST_SAMPLES else 0):
            tables = self.places.tables_in(marks)
            offer = (
                self.offered(duty.place, marks)
                if start is None
                else list(dict.fromkeys([*start, *hunches.learned(tables)]))
            )
            answer = self._by_solver(duty, offer, tier)
            if answer.verdict != "maybe":
                return answer.is_no
            probe = self._clauses.probe(hunches, self.places.tables_in(marks), answer.question)
            given = [duty.when, *(hunch.term for hunch in offer)]
            model = self.solver.ask(duty.bad, given, tier, probe.watched).model
            lessons = probe.lessons(model, self.places.tables_in(duty.bad.marks)) if model else []
            self.solver.spend(len(probe.watched) / 10)
            if not [hunch for hunch in map(hunches.learn, lessons) if hunch and hunch not in offer]:
                break
        return False

    def _withdraw(self, hunch: Hunch, duty: Duty) -> None:
        hunch.standing, hunches, edge = Standing.FAILED, self.hunches(hunch.place), duty.edge
        is_first_visit = hunch.term is t.FALSE
        if edge and (hunch.bound or hunch.is_equation or is_first_visit):
            values = [edge.after.number(measure) for measure in hunches.measures]
            given = [duty.when, *(other.term for other in self.offered(duty.place, -1))]
            guesses = hunches.guessed(self.places.tables_in(-1)) if is_first_visit else []
            # With no samples to go by, one state that the solver finds rules out most of the wild guesses.
            truths = {
                g: edge.after.holds(g.expr) for g in guesses if not g.is_claimed and g.expr.weight <= _SHORT
            }
            answer = self.solver.ask(duty.bad, given, Tier.OUTLINE, [*values, *truths.values()])
            if answer.verdict == "maybe":
                point = [answer.model[value] for value in values]
                if is_first_visit:
                    hunches.start_from(hunches.samples, point)
                hunches.weaken(hunch, point)
                for guess in (g for g, truth in truths.items() if not answer.model[truth]):
                    guess.standing = Standing.FAILED if guess.standing is Standing.IDLE else guess.standing


def _contradicts(hunches: Sequence[Hunch], duty: Duty) -> bool:
    known = {part for term in (duty.when, *(hunch.term for hunch in hunches)) for part in t.conjuncts(term)}
    return t.FALSE in known or duty.bad & duty.when is t.FALSE or known.issuperset(t.conjuncts(~duty.bad))


def certify(induction: Induction, own: Sequence[Duty], checker: Solver) -> bool:
    """Checks a proof afresh from the steps, trusting none of the search's bookkeeping.

    Then it counts as proved.
    """
    duties = list(induction.closure(own))
    invariant = {
        hunch for duty in duties for hunch in duty.uses or () if hunch.standing is not Standing.PROVED
    }
    done = {(duty.place, duty.bad, duty.when) for duty in duties}
    for hunch in invariant:
        for edge in induction.places.arriving[hunch.place]:
            if (edge.source, ~edge.after.holds(hunch.expr), edge.when) not in done:
                raise Contradiction("a proof leaves a step out")
    for duty in duties:
        terms = {hunch.term for hunch in duty.uses or () if hunch.place == duty.place}
        if duty.uses is None or (duty.answer is None and not _contradicts(duty.uses, duty)):
            raise Contradiction("a proof has a gap")
        if duty.answer and not terms.issuperset(duty.answer.used):
            raise Contradiction("a proof assumes what it does not prove")
        if duty.answer and not checker.confirms(duty.answer):
            return False
    for hunch in invariant:
        hunch.standing = Standing.PROVED
    return True
