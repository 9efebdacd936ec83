"""Holds the Python engine to the reference, and the other engines and the prover to its exhaustive search."""

import random
import signal
import tempfile
import traceback
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from math import inf
from pathlib import Path
from time import process_time
from unittest.mock import patch

import test_wasm_agrees
from reference.components import Components
from reference.exploration import Tree
from reference.leaks import sure_leak

from rulecheck.budget import Budget, Spent
from rulecheck.goals import ENDLESS, LEAK, TRAP, Ledger, Sighting, goals_of
from rulecheck.knowledge.leaks import LeakSearch
from rulecheck.knowledge.secrecy.proof import prove_secrecy
from rulecheck.knowledge.twins import TwinSearch
from rulecheck.lowering.lower import components, lower, lower_theorem
from rulecheck.machine.evaluate import Evaluator, TooLong
from rulecheck.machine.runtime import Fault
from rulecheck.proofs.bounded import BoundedSearch
from rulecheck.proofs.induction.prover import Prover
from rulecheck.proofs.induction.rounds import BACKWARD, COUNTING, INHERITED, LEARNING, ROUNDS
from rulecheck.proofs.theorems import decide
from rulecheck.python.engine import Engine
from rulecheck.search.exhaustive import Exhaustive
from rulecheck.search.guided_search import GuidedSearch
from rulecheck.search.plays import Explorer
from rulecheck.smt.solver import Answer, Solver
from rulecheck.smt.terms import Tier, TooLarge
from rulecheck.syntax import nodes
from rulecheck.wasm.engine import Outgrown

from .against_reference import compare_aids, compare_plays
from .games import load, machine_of, write
from .random_picks import compare_picks
from .solver_steps import compare_steps
from .verdicts import compare_verdicts

_POSITIONS = 40
_SECONDS = 20
"""Only a net. Counted work is the real limit, so that a seed gives the same run on any machine."""


@dataclass
class Report:
    counts: Counter = field(default_factory=Counter)
    seconds: Counter = field(default_factory=Counter)
    disagreements: dict = field(default_factory=dict)
    """The traceback of each comparison that failed, by its name."""


def compare(files, seed, only=None):
    report, trial = Report(Counter(games=1)), None
    for name in ["load", *_stages(only)]:
        started = process_time()
        try:
            if name == "load":
                trial = Trial(files, seed, report.counts)
            elif name == "search":
                trial.search()
            else:
                with _within(_SECONDS if name in ON_LARGE_BOARDS else 3, report.counts):
                    getattr(trial, name)()
        except Exception:
            report.disagreements[name] = traceback.format_exc()
        report.seconds[name] += process_time() - started
        if report.counts["refused"] or report.disagreements.keys() & {"load", "search"}:
            break
    return report


def _stages(only):
    if only == "large":
        return ON_LARGE_BOARDS
    if only in (*WITH_REFERENCE, *ON_LARGE_BOARDS, "leak", "aids"):
        return [only]
    return ["search", *([only] if only else COMPARISONS)]


@contextmanager
def _within(seconds, counts):
    """A budget is charged only when the solver is asked, and some formulas take minutes to build."""

    def interrupt(*_):
        counts["cut short"] = 1
        raise Spent

    earlier = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 1)
    try:
        with suppress(Spent):
            yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)


def few_plays(engine, ledger, seed, count):
    """An explorer that has made some plays, each of them at random."""
    explorer, chance = Explorer(engine, ledger), random.Random(seed)
    for _ in range(count):
        picks = []
        with suppress(Fault):
            position = engine.stepper.start()
            while len(picks) < 30 and not engine.stepper.is_over(position):
                picks.append(chance.randrange(len(options := engine.stepper.options(position))))
                position = engine.stepper.step(position, options[picks[-1]])
        explorer.follow(picks, set(), "random", False)
    return explorer


def prove_alone(machine, samples, work, rounds=ROUNDS):
    """What the prover makes of a game when no search has told it anything."""
    ledger = Ledger(goals_of(machine))
    prover = Prover(Engine(machine), ledger, samples)
    for plan in rounds:
        prover.attempt(plan, set(ledger.open), Budget(work, _SECONDS))
    return ledger


def is_proved_secret(machine):
    return prove_secrecy(machine, Budget(6_000, _SECONDS), 3_000) is True


class Trial:
    def __init__(self, files, seed, counts):
        self.files, self.seed, self.counts, self.game = files, seed, counts, load(files)
        self.machine = machine_of(self.game)
        counts["refused"] += self.machine is None

    def reference(self):
        tree = Tree(Components(self.game), random.Random(self.seed), _POSITIONS)
        compare_plays(self.game, self.machine, tree)
        if sure_leak(tree):
            assert not is_proved_secret(self.machine), "the static argument misses a leak"
            self.counts["reference games that leak"] += 1
        self.counts["reference positions"] += len(tree.positions)
        self.counts["reference games in full"] += tree.is_whole

    def aids(self):
        """Only for a game that has been given measures and strategies."""
        tree = Tree(Components(self.game), random.Random(self.seed), _POSITIONS)
        self.counts.update(compare_aids(self.game, self.machine.settings, tree))

    def verdicts(self):
        """Only for games that the reference can play in full, since `check` is quick on those."""
        tree = Tree(Components(self.game), random.Random(self.seed), _POSITIONS * 5)
        if tree.is_whole:
            with tempfile.TemporaryDirectory() as folder:
                tested = compare_verdicts(write(self.files, Path(folder)), tree)
            self.counts["verdicts"] += len(tested)
            self.counts.update(
                f"verdicts of {name} {tested.get(name, 'unknown')}" for name in ("leak", "range")
            )

    def search(self):
        machine, counts = self.machine, self.counts
        self.engine, self.truth = Engine(machine), Ledger(goals_of(machine))
        search = Exhaustive(self.engine, self.truth)
        search.extend(Budget(6_000, _SECONDS))
        self.is_whole = search.atlas is None or search.atlas.is_complete
        counts["too large"] += not self.is_whole
        counts["positions"] += self.truth.positions * self.is_whole
        counts.update(f"games with {name}" for name in {g.name for g in self.truth.seen if g.kind == "fault"})

    def wasm(self):
        with suppress(Outgrown):
            self.counts["wasm steps"] += test_wasm_agrees.compare_plays(self.machine, self.seed, 60)

    def optimised(self):
        self.counts["optimised steps"] += test_wasm_agrees.compare_plays(self.machine, self.seed, 80)

    def unoptimised(self):
        machine = lower(self.game, self.machine.settings, passes=())
        self.counts["unoptimised steps"] += test_wasm_agrees.compare_plays(machine, self.seed + 1, 80)

    def picks(self):
        self.counts.update(compare_picks(self.machine, self.seed, 60))

    def listing(self):
        """Takes a second and larger module, so only every fourth game has it."""
        if self.seed % 4 or not self.is_whole:
            return
        ledger, truth = Ledger(goals_of(self.machine)), self.truth
        with suppress(Outgrown):
            guided = GuidedSearch(self.engine, ledger, Explorer(self.engine, ledger))
            guided.list_positions(Budget(2_000, _SECONDS), Budget(2_000, _SECONDS))
        if ledger.never or not set(ledger.open) - {LEAK}:
            assert ledger.positions == truth.positions, (ledger.positions, truth.positions)
            assert not ledger.never.keys() & truth.seen.keys(), ledger.never.keys() & truth.seen.keys()
            self.counts["listings"] += 1
        self._agrees_on_sightings(ledger)

    def z3(self):
        with suppress(TooLarge):
            for _ in compare_steps(self.engine, random.Random(self.seed), Budget(80, _SECONDS)):
                self.counts["z3 steps"] += 1

    def prover(self):
        """A search that was cut short still refutes a proof of whatever it saw."""
        machine, truth = self.machine, self.truth
        plays = few_plays(self.engine, Ledger(goals_of(machine)), self.seed, 4 * (self.seed % 2))
        ledger = prove_alone(machine, plays.samples, 150)
        wrong = ledger.never.keys() & truth.seen.keys()
        assert not wrong, f"proved, but reached by play: {[(goal, truth.seen[goal].picks) for goal in wrong]}"
        assert not ledger.seen.keys() & truth.never.keys(), f"seen, but never reached: {ledger.seen}"
        self.counts["goals proved"] += len(ledger.never)
        self.counts["claims proved"] += sum(goal.kind in ("broken", "possible") for goal in ledger.never)
        self.counts["goals that hold"] += len(truth.never)
        self.counts["goals reached"] += len(truth.seen)

    def counting(self):
        """The forward analysis, the weighted sums and the way out, together or one of them alone."""
        plain = replace(COUNTING, effort=COUNTING.effort._replace(sums=0), forward=0, escapes=False)
        alone = {
            "all counting": COUNTING,
            "forward analysis": replace(plain, forward=COUNTING.forward),
            "weighted sums": replace(plain, effort=COUNTING.effort),
            "ways out": replace(plain, escapes=True),
        }
        name = list(alone)[self.seed % 4]
        goals = [TRAP] if name == "ways out" else goals_of(self.machine)
        plays = few_plays(self.engine, Ledger(goals_of(self.machine)), self.seed, self.seed % 3 * 3)
        prover = Prover(self.engine, ledger := Ledger(goals), plays.samples)
        prover.attempt(alone[name], set(goals), Budget(600, _SECONDS))
        self._agrees_on_proofs(ledger, name)
        if name == "all counting":
            heir = Prover(self.engine, ledger := Ledger(goals), {}, heritage=prover.heritage)
            heir.attempt(INHERITED, set(goals), Budget(200, _SECONDS))
            self._agrees_on_proofs(ledger, "inheritance")

    def backward(self):
        """Working back alone. With few samples or none, it is offered the wildest statements."""
        goals = goals_of(self.machine)
        plays = few_plays(self.engine, Ledger(goals), self.seed, self.seed % 3 * 3)
        prover = Prover(self.engine, ledger := Ledger(goals), plays.samples)
        prover.attempt(BACKWARD, set(goals), Budget(400, _SECONDS))
        self._agrees_on_proofs(ledger, "working back")

    def on_demand(self):
        """Lemmas on demand alone, which a small game would never need."""
        goals, ask = goals_of(self.machine), Solver.ask

        def never_whole(solver, goal, given=(), tier=Tier.EXACT, *more, **named):
            return Answer("unsure") if "hints" in named else ask(solver, goal, given, tier, *more, **named)

        plays = few_plays(self.engine, Ledger(goals), self.seed, self.seed % 3 * 3)
        prover = Prover(self.engine, ledger := Ledger(goals), plays.samples)
        with patch.object(Solver, "ask", never_whole):
            prover.attempt(LEARNING, set(goals), Budget(400, _SECONDS))
        self._agrees_on_proofs(ledger, "lemmas on demand")

    def methods(self):
        """One of the prover's methods, each in its turn."""
        [self.counting, self.counting, self.backward, self.on_demand][self.seed // 4 % 4]()

    def _agrees_on_proofs(self, ledger, method):
        assert not (wrong := ledger.never.keys() & self.truth.seen.keys()), f"proved by {method}: {wrong}"
        self.counts[f"goals proved by {method}"] += len(ledger.never)
        self.counts["traps met in counting"] += TRAP in self.truth.seen
        self.counts["endless games shown free of traps"] += (
            TRAP in ledger.never and ENDLESS in self.truth.seen
        )

    def bounded(self):
        ledger = Ledger(goals_of(self.machine))
        goals = [goal for goal in ledger.goals if goal.kind != "block" and goal not in (ENDLESS, TRAP, LEAK)]
        if self.seed % 2:
            # With a long play to improve on, it has to say whether a shorter one exists.
            few_plays(self.engine, ledger, self.seed, 2)
        BoundedSearch(self.engine, ledger).search(goals, Budget(60, _SECONDS))
        self.counts["shortest plays"] += self._agrees_on_sightings(ledger)

    def _agrees_on_sightings(self, ledger):
        """Gives the number of plays that were rightly called shortest."""
        count = 0
        for goal, sighting in ledger.seen.items():
            assert goal not in self.truth.never, f"seen, but never reached: {goal}"
            if sighting.shortest and goal.kind != "block" and (best := self.truth.seen.get(goal)):
                assert len(sighting.picks) <= len(best.picks), f"{goal}: {sighting} is longer than {best}"
                count += 1
        return count

    def leak(self):
        """The proof and the search for twins, each alone, against following all that a player can know."""
        engine, is_proved = Engine(self.machine), is_proved_secret(self.machine)
        search = LeakSearch(engine, Budget(2_000, _SECONDS))
        truth = search.exhaust()
        if is_proved:
            assert not isinstance(truth, Sighting), f"proved free of leaks, but: {truth}"
            self.counts["leak proofs"] += truth
        elif truth is True:
            self.counts["leak proofs missed"] += 1
        if truth is True:
            return
        twins = TwinSearch(engine)
        if found := twins.find(Budget(1_000, _SECONDS)):
            assert not is_proved, f"proved free of leaks, but: {found.sighting}"
            seen = twins.shortened(found, Budget(300, _SECONDS), 300).sighting
            assert LeakSearch(engine, Budget(inf, inf)).confirm(seen.picks, seen.twin), f"no leak: {seen}"
        if truth:
            self.counts["leaks found by twins" if found else "leaks missed by twins"] += 1

    def theorems(self):
        for claim in (claim for claim in self.game.all(nodes.Claim) if claim.kind == "theorem"):
            theorem = lower_theorem(components(self.game, self.machine.settings), claim)
            try:
                truth = bool(Evaluator(effort=200_000).value(theorem))
            except Fault:
                truth = False
            except TooLong:
                continue
            decision = decide(theorem, Budget(200, _SECONDS))
            assert decision.truth in (None, truth), f"{claim.name.word} is {truth}, but: {decision}"
            self.counts["theorems solved"] += decision.method == "solver" and decision.truth is not None


METHODS = ("counting", "backward", "on_demand")
WITH_REFERENCE = ("reference", "verdicts")
ON_LARGE_BOARDS = ("optimised", "unoptimised", "picks")
"""These need no search. `large` stands for all of them."""
COMPARISONS = (
    *WITH_REFERENCE,
    "wasm",
    "listing",
    "z3",
    "prover",
    "methods",
    "bounded",
    "leak",
    "theorems",
)
