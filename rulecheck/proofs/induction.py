"""Finds an inductive invariant by Houdini's method: guess freely, then drop what some step can break."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import product
from typing import Any, NamedTuple

from rulecheck.machine.runtime import Fault
from rulecheck.machine.shapes import scalar
from rulecheck.proofs.beliefs import Beliefs, Statement
from rulecheck.proofs.guesses import Guess, Guesses
from rulecheck.proofs.measures import Measure, Measures
from rulecheck.proofs.places import START, Place, Places
from rulecheck.python.compiling import Readings
from rulecheck.search.goals import Contradiction, Goal
from rulecheck.smt import terms as t
from rulecheck.smt.expressions import Reader
from rulecheck.smt.lemmas import unknowns_in
from rulecheck.smt.sequences import number
from rulecheck.smt.solver import Answer, Solver
from rulecheck.smt.state import State
from rulecheck.smt.terms import TRUE, ZERO, Term, Tier

Slots = Sequence[Any]
_SAMPLES_PER_GUESS = 40
_SHORT_GUESS = 30


@dataclass(frozen=True, eq=False)
class Edge:
    source: Place
    target: Place
    when: Term
    after: Reader


@dataclass
class Materials:
    """What the guesses at each place are made from."""

    guesses: Guesses
    measures: Measures
    readings: Readings
    samples: dict[int, list[Any]]
    """States that play has reached, by block."""
    proved: dict[int, list[Guess]]
    """What an earlier round has shown, by block."""
    truisms: set[Term] = field(default_factory=set)
    """Guesses that are true of any state, and so are no use as invariants."""


class Tiers(NamedTuple):
    """How many lemmas a belief gets before it is dropped. Most get only the outline."""

    items: Tier
    """For a short one that speaks of the items of a long collection."""
    wanted: Tier
    """For one that serves a goal which is still open."""


class Induction:
    def __init__(
        self,
        places: Places,
        materials: Materials,
        wanted: set[Goal],
        uses: Callable[[Measure], bool],
        tiers: Tiers,
    ) -> None:
        self.places, self._materials, self._uses = places, materials, uses
        self.tiers = tiers
        self.beliefs: dict[Place, Beliefs] = {START: Beliefs([], [])}
        self.edges: dict[Place, dict[Place, Edge]] = {}
        self.breaks: dict[Goal, tuple[Edge, Term]] = {}
        """For a goal whose guess had to go, the step that broke it and how."""
        self.wanted = set(wanted)
        self._given: dict[Place, list[Term]] = {}
        self._tiers: dict[tuple[Edge, Term], Tier] = {}
        self._samples: dict[Place, list[Slots]] = {}
        for block, samples in materials.samples.items():
            for slots in samples:
                self._samples.setdefault(places.of(block, slots), []).append(slots)

    def run(self, new_solver: Callable[[], Solver]) -> Solver:
        """Ends only when a fresh solver, which it gives, has checked every step and dropped nothing."""
        self._settle(new_solver(), is_thorough=False)
        while self._settle(solver := new_solver(), is_thorough=True):
            pass
        if missed := self._samples.keys() - self.beliefs.keys():
            raise Contradiction(f"a play reaches block {min(missed).block}, which was proved unreachable")
        return solver

    def given(self, place: Place) -> list[Term]:
        """The invariant at a place."""
        if place not in self._given:
            reader = Reader(self.places.state(place))
            found = [reader.holds(guess.expr) for guess in self._materials.proved.get(place.block, [])]
            found += [statement.holds for statement in self.beliefs[place].statements(reader)]
            self._given[place] = list(dict.fromkeys(part for term in found for part in t.conjuncts(term)))
        return self._given[place]

    def _settle(self, solver: Solver, is_thorough: bool) -> bool:
        """Gives whether anything changed. Unless thorough, it takes the wanted guesses on trust."""
        changed, unchecked = False, set(self.beliefs) if is_thorough else set[Place]()
        pending, waiting = ([], set[Place]()) if is_thorough else ([START], {START})
        while pending or unchecked:
            is_hard = not pending
            place = min(unchecked) if is_hard else heappop(pending)
            (unchecked if is_hard else waiting).discard(place)
            for target in self._visit(place, solver, is_hard):
                changed = True
                self._given.pop(target, None)
                unchecked |= {target} if is_thorough else set()
                if target not in waiting:
                    waiting.add(target)
                    heappush(pending, target)
        return changed

    def _visit(self, place: Place, solver: Solver, is_hard: bool) -> Iterator[Place]:
        """Gives each place whose beliefs it weakens."""
        edges = self.edges.setdefault(place, {})
        for block, (when, state) in self.places.step(place).arrivals.items():
            yield from self._discover(place, block, when, state, solver)
        for edge in list(edges.values()):
            while self._weaken(edge, solver, is_hard):
                yield edge.target

    def _discover(
        self, place: Place, block: int, when: Term, state: State, solver: Solver
    ) -> Iterator[Place]:
        tables, edges = self.places.keys[block], self.edges[place]
        keys = [number(state[table].read(ZERO)) for table in tables]

        def leads_to(target: Place) -> Term:
            return t.every(key.equals(value) for key, value in zip(keys, target.values, strict=True))

        # Where no play has been, it is worth some effort to show that none can go.
        top = Tier.OUTLINE if block in self._materials.samples else self.tiers.items
        while True:
            elsewhere = when & ~t.some(leads_to(target) for target in edges if target.block == block)
            answer = solver.refute(elsewhere, self.given(place), top, keys)
            if answer.is_no:
                return
            values: Any = [tuple(answer.model[key] for key in keys)] if answer.verdict != "unsure" else None
            for found in values or product(*(scalar(table.shape).values for table in tables)):
                if (target := Place(block, found)) not in edges:
                    after = Reader(self.places.settled(target, state))
                    edges[target] = Edge(place, target, when & leads_to(target), after)
                    if target not in self.beliefs:
                        self.beliefs[target] = self._first_beliefs(edges[target], solver)
                        yield target
            if not values:
                return

    def _first_beliefs(self, edge: Edge, solver: Solver) -> Beliefs:
        materials, block = self._materials, edge.target.block
        samples, reader = self._samples.get(edge.target, []), Reader(self.places.state(edge.target))
        tried = samples or materials.samples.get(block, [])
        tried = tried[:: 1 + len(tried) // _SAMPLES_PER_GUESS]
        known = {
            TRUE,
            *materials.truisms,
            *(reader.holds(guess.expr) for guess in materials.proved.get(block, [])),
        }
        guesses: dict[Term, Guess] = {}
        for guess in materials.guesses.at(block):
            if self._is_true_of(guess, tried) and (term := reader.holds(guess.expr)) not in known:
                first = guesses.setdefault(term, guess)
                guesses[term] = Guess(first.expr, first.goals | guess.goals)
        measures: dict[Term, Measure] = {}
        for measure in filter(self._uses, materials.measures.at(block)):
            if not (term := measure.read(reader)).is_const:
                measures.setdefault(term, measure)
        beliefs = Beliefs(guesses.values(), list(measures.values()))
        readings = [materials.readings[measure.expr] for measure in beliefs.measures]
        points = list(dict.fromkeys(tuple(int(read(slots)) for read in readings) for slots in samples))
        if readings and not points:
            watched = [measure.read(edge.after) for measure in beliefs.measures]
            model = solver.ask(edge.when, self.given(edge.source), Tier.OUTLINE, watched).model
            points = [tuple(model[term] for term in watched)] if len(model) >= len(set(watched)) else []
        if points:
            beliefs.start_from(points, [materials.measures.limits(measure) for measure in beliefs.measures])
        return beliefs

    def _is_true_of(self, guess: Guess, samples: list[Slots]) -> bool:
        try:
            return not samples or all(map(self._materials.readings[guess.expr], samples))
        except Fault:
            return False

    def _effort(self, statement: Statement) -> Tier:
        if self._is_wanted(statement):
            return self.tiers.wanted
        is_short = isinstance(statement.source, Guess) and statement.source.expr.weight <= _SHORT_GUESS
        is_about_items = is_short and any(term.instance for term in unknowns_in(statement.holds))
        return self.tiers.items if is_about_items else Tier.OUTLINE

    def _is_wanted(self, statement: Statement) -> bool:
        return isinstance(statement.source, Guess) and bool(statement.source.goals & self.wanted)

    def _weaken(self, edge: Edge, solver: Solver, is_hard: bool) -> bool:
        """Gives true after dropping something that the step can break, and false if it keeps all there is."""
        given, beliefs = self.given(edge.source), self.beliefs[edge.target]
        known = {*given, *t.conjuncts(edge.when)}
        pending = [
            statement
            for statement in beliefs.statements(edge.after)
            if not known.issuperset(t.conjuncts(statement.holds))
            and (is_hard or not self._is_wanted(statement))
        ]
        hard = [statement for statement in pending if (edge, statement.holds) in self._tiers]
        pending = [statement for statement in pending if (edge, statement.holds) not in self._tiers]
        while pending:
            watched = [term for statement in pending for term in (statement.holds, statement.witness)]
            broken = edge.when & t.some(~statement.holds for statement in pending)
            answer = solver.ask(broken, given, Tier.OUTLINE, watched)
            if answer.is_no:
                break
            failing = [s for s in pending if answer.verdict == "unsure" or not answer.model[s.holds]]
            if light := [statement for statement in failing if self._effort(statement) is Tier.OUTLINE]:
                self._give_up(beliefs, light, answer)
                return True
            hard += failing
            pending = [statement for statement in pending if statement not in failing]
        lost = [statement for statement in hard if not self._is_kept(edge, statement, solver)]
        beliefs.drop(lost)
        return bool(lost)

    def _give_up(self, beliefs: Beliefs, statements: list[Statement], answer: Answer) -> None:
        if answer.verdict == "unsure":
            beliefs.drop(statements)
        else:
            beliefs.weaken((statement, answer.model[statement.witness]) for statement in statements)

    def _is_kept(self, edge: Edge, statement: Statement, solver: Solver) -> bool:
        key, top = (edge, statement.holds), self._effort(statement)
        given = [*self.given(edge.source), edge.when]
        for tier in list(Tier)[self._tiers.get(key, Tier.LINKS) : top + 1]:
            answer = solver.ask(~statement.holds, given, tier)
            if answer.is_no:
                self._tiers[key] = tier
                return True
            if answer.verdict != "maybe":
                break
        if isinstance(statement.source, Guess):
            for goal in statement.source.goals & self.wanted:
                self.breaks.setdefault(goal, (edge, edge.when & ~statement.holds))
                self.wanted.discard(goal)
        return False
