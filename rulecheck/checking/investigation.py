"""Works on one configuration, the cheap engines first."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from rulecheck.budget import Budget
from rulecheck.cache import Cache
from rulecheck.checking.result_cache import Options, remembered, text_key
from rulecheck.checking.verdicts import Judge, Verdicts
from rulecheck.goals import ENDLESS, LEAK, TRAP, Goal, Ledger, Obstacle, Sighting, goals_of
from rulecheck.knowledge.dependence import Dependence
from rulecheck.knowledge.leaks import LeakSearch
from rulecheck.lowering.lower import lower
from rulecheck.machine.program import Settings
from rulecheck.meaning.game import Game
from rulecheck.proofs.bounded import BoundedSearch
from rulecheck.proofs.induction.certificates import certificate
from rulecheck.proofs.induction.prover import ROUNDS, Prover
from rulecheck.python.engine import Engine, Position
from rulecheck.python.stepping import StepTooLong
from rulecheck.search.exhaustive import Exhaustive, probe
from rulecheck.search.guided_search import GuidedSearch
from rulecheck.search.plays import Explorer
from rulecheck.search.shrink import shrink
from rulecheck.wasm.engine import Outgrown

_SAFETY = ("fault", "broken")
_SHORT_PLAY = 30
_SMALL_GAME = 60
_FEW_SAMPLES = 40
_LAST_RESORT = 130
_FEWEST_GOALS = 4
"""A small budget must last for this many hard goals."""
_SPARED = Obstacle("no proof was found in the first configuration, so none was sought in the others")


def investigate(game: Game, settings: Settings, options: Options) -> Iterator[Verdicts]:
    def work(store: Cache) -> Iterator[Verdicts]:
        engine = Engine(lower(game, settings))
        ledger = Ledger(goals_of(engine.machine))
        judge = Judge(game, engine, ledger)
        investigation = Investigation(engine, ledger, judge, options, store)
        yield judge.verdicts()
        for _ in investigation.stages():
            yield judge.verdicts()
        if options.certifies:
            yield replace(judge.verdicts(), certificates=investigation.certificates())

    return remembered(repr((text_key(game), settings)), options, lambda found: found.is_settled, work)


class Investigation:
    """Each budget is a count of work, and then a limit in seconds that a run should never meet."""

    def __init__(
        self, engine: Engine, ledger: Ledger, judge: Judge, options: Options, store: Cache | None = None
    ) -> None:
        self._options, self._store = options, store
        self._prover: Prover | None = None
        self._engine, self._ledger, self._judge = engine, ledger, judge
        self._explorer = Explorer(engine, ledger)
        self._guided: GuidedSearch | None = None

    def stages(self) -> Iterator[None]:
        """Pauses whenever there may be something new to report."""
        ledger = self._ledger
        with suppress(StepTooLong):
            Exhaustive(self._engine, ledger).extend(Budget(4_000, 4))
        self._explorer.explore(100, Budget(12_000, 10))
        with suppress(StepTooLong):
            self._settle_leak()
        yield
        if set(ledger.open) - {LEAK}:
            with suppress(Outgrown):
                self._guided = GuidedSearch(self._engine, ledger, self._explorer)
                self._guided.list_positions(Budget(100, 5), self._budget(3_000, 30))
            self._play(set(ledger.open), Budget(300, 10))
            self._play(self._likely(), self._budget(1_500, 20))
            self._play(
                {g for g in self._likely() if g.kind == "win" and not self._judge.is_expected(g)},
                self._budget(6_000, 40),
            )
            yield
        if set(ledger.open) - {LEAK}:
            yield from self._prove()
        self._search_bounded()
        yield
        for goal, sighting in list(ledger.seen.items()):
            if goal.kind in (*_SAFETY, "possible", "endless") and not (sighting.shortest or goal.is_premise):
                work = 8_000 if goal.kind == "possible" or self._judge.is_expected(goal) else 60_000
                ledger.saw(goal, shrink(self._engine, goal, sighting, Budget(work, 20)))
        yield

    def _samples(self) -> dict[int, list[Position]]:
        samples = {block: list(found) for block, found in self._explorer.samples.items()}
        for block, found in self._guided.sample(Budget(300, 10)).items() if self._guided else ():
            known, room = samples.get(block, []), max(len(found) // 4, _FEW_SAMPLES)
            samples[block] = list(dict.fromkeys([*found, *known[:: 1 + len(known) // room]]))
        return samples

    def _prove(self) -> Iterator[None]:
        ledger, effort = self._ledger, self._options.effort
        spared = {goal for goal in ledger.goals if goal.name in self._options.spared}
        self._prover = prover = Prover(self._engine.machine, ledger, self._samples(), self._store)
        budget = self._budget(self._options.proof_work, 200)
        work_factor = effort * self._options.proof_work / Options.proof_work
        for plan in ROUNDS:
            if plan is ROUNDS[2]:
                self._play(self._open_but_blocks(), self._budget(1_500, 20))
                self._probe()
            # The last round tells more places apart, which can give a loop a ranking but is too slow for a
            # game's.
            unranked = {ENDLESS} if plan is ROUNDS[-1] else prover.unranked
            unproved = set(ledger.open) - self._likely() - {TRAP, LEAK} - unranked
            # Hard work pays where a proof is nearly whole. Where much is open, it mostly finds nothing more.
            if plan.is_last_resort and len(unproved) * prover.size > _LAST_RESORT * work_factor:
                break
            if (
                (unproved - spared or plan in ROUNDS[:2])
                and set(ledger.open) - {LEAK}
                and not budget.is_spent
            ):
                scaled = replace(
                    plan,
                    share=int(min(plan.share, self._options.proof_work / _FEWEST_GOALS) * effort),
                    patience=int(plan.patience * max(1, effort)),
                )
                prover.attempt(scaled, unproved, budget, spared)
                yield
        ledger.obstacles |= dict.fromkeys(spared.intersection(ledger.open), _SPARED)

    def certificates(self) -> dict[str, str]:
        """For each goal that induction ruled out, a file's name and text."""
        found, title = {}, f"{self._engine.machine.title}, {self._engine.machine.settings}"
        for goal, proof in self._prover.proofs.items() if self._prover else ():
            number = str(goal.number + 1) if goal.kind in ("win", "block") else ""
            name = "-".join(filter(None, [goal.name or goal.kind, goal.rule, number]))
            found[name] = certificate(f"{title}: {name}", *proof)
        return found

    def _budget(self, work: float, seconds: float) -> Budget:
        return Budget(work * self._options.effort, seconds * self._options.effort)

    def _open_but_blocks(self) -> set[Goal]:
        return {goal for goal in self._ledger.open if goal.kind not in ("block", "trap", "leak")}

    def _likely(self) -> set[Goal]:
        """The open goals that the designer believes can happen."""
        expected, hoped = self._judge.is_expected, ("possible", "win", "block")
        return {goal for goal in self._ledger.open if expected(goal) != (goal.kind in hoped)} - {TRAP, LEAK}

    def _play(self, wanted: set[Goal], budget: Budget) -> None:
        if self._guided:
            with suppress(StepTooLong):
                self._guided.play(budget, wanted - {TRAP, LEAK})

    def _settle_leak(self) -> None:
        engine, ledger = self._engine, self._ledger
        if Dependence(engine.machine).cannot_leak:
            ledger.ruled_out(LEAK, "static")
            return
        found = LeakSearch(engine, Budget(20_000, 10)).exhaust()
        found = found or LeakSearch(engine, Budget(30_000, 10)).sample() or False
        if isinstance(found, Sighting):
            ledger.saw(LEAK, found)
        elif found:
            ledger.ruled_out(LEAK, "exhaustive")
        else:
            ledger.obstacles[LEAK] = Obstacle(
                "the rules act on hidden things, and there are too many plays to compare"
            )

    def _probe(self) -> None:
        """A trap or a loop is likeliest where a play would not end, or has only just ended."""
        ledger, explorer = self._ledger, self._explorer
        for start in explorer.unfinished[:3] + explorer.endgames[: 20 * (ENDLESS in ledger.open)]:
            if TRAP in ledger.open or ENDLESS in ledger.open:
                probe(self._engine, ledger, start, "hypothesis", Budget(2_000, 2))

    def _search_bounded(self) -> None:
        ledger, search = self._ledger, BoundedSearch(self._engine, self._ledger)
        wanted = [goal for goal in ledger.open if goal.kind in (*_SAFETY, "possible") and not goal.is_premise]
        others = [goal for goal in ledger.open if goal.kind in ("win", "block")]
        for goal, sighting in ledger.seen.items():
            is_short = not sighting.shortest and len(sighting.picks) <= _SHORT_PLAY
            others += (
                [goal] if goal.kind in _SAFETY and is_short and not self._judge.is_expected(goal) else []
            )
        is_small = len(self._engine.machine.blocks) <= _SMALL_GAME
        if wanted or others:
            search.search(
                wanted + others,
                self._budget(5_000 if is_small else 1_000, 30) if wanted else self._budget(500, 5),
            )
        for start in search.reached[:5]:
            if TRAP in ledger.open or ENDLESS in ledger.open:
                probe(self._engine, ledger, start, "bounded", Budget(2_000, 2))
