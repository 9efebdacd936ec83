"""Schedules the searches in one configuration, the cheap engines first."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from rulecheck.budget import STOPWATCH, Budget
from rulecheck.checking import stages
from rulecheck.checking.costs import Cost, Meter, setup_cost
from rulecheck.checking.leaking import LeakCheck
from rulecheck.checking.proving import certificates, prove, prove_again
from rulecheck.checking.result_cache import Options, remembered, text_key
from rulecheck.checking.stages import Stage
from rulecheck.checking.verdicts import Judge, Verdicts
from rulecheck.goals import ENDLESS, LEAK, TRAP, Goal, Ledger, goals_of
from rulecheck.lowering.lower import lower
from rulecheck.machine.program import Settings
from rulecheck.meaning.game import Game
from rulecheck.proofs.bounded import BoundedSearch
from rulecheck.proofs.induction.heritage import NO_HERITAGE
from rulecheck.proofs.induction.prover import Prover
from rulecheck.python.engine import Engine, Position
from rulecheck.python.stepping import StepTooLong
from rulecheck.search.exhaustive import Exhaustive, probe
from rulecheck.search.given_plays import try_given_plays
from rulecheck.search.guided_search import GuidedSearch
from rulecheck.search.plays import Explorer
from rulecheck.search.referee import Trail
from rulecheck.search.shrink import shrink
from rulecheck.wasm.engine import Outgrown

_SAFETY = ("fault", "broken")
_SHORT_PLAY = 30
_SMALL_GAME = 60
_FEW_SAMPLES = 40
FIRST_SEARCH = stages.FIRST_LISTING.work


def glance(game: Game, settings: Settings, search: float) -> Verdicts:
    """What an exhaustive search of this much work shows, with none of the heavy engines."""
    investigation = Investigation(game, settings, Options())
    investigation.glance(search)
    return investigation.verdicts()


def investigate(game: Game, settings: Settings, options: Options) -> Iterator[Verdicts]:
    def work() -> Iterator[Verdicts]:
        investigation = Investigation(game, settings, options)
        yield investigation.verdicts()
        for _ in investigation.stages():
            yield investigation.verdicts()
        certificates = investigation.certificates() if options.certifies else {}
        heritage = investigation.prover.heritage if investigation.prover else NO_HERITAGE
        yield replace(investigation.verdicts(), certificates=certificates, heritage=heritage)

    return remembered(repr((text_key(game), settings)), options, lambda found: found.is_settled, work)


class Investigation:
    def __init__(self, game: Game, settings: Settings, options: Options) -> None:
        self._options = options
        self._engine = Engine(lower(game, settings))
        self._ledger = Ledger(goals_of(self._engine.machine))
        self._judge = Judge(game, self._engine, self._ledger)
        self._explorer = Explorer(self._engine, self._ledger)
        self._guided: GuidedSearch | None = None
        self.prover: Prover | None = None
        self._meter = Meter()
        self._leak = LeakCheck(game, self._engine, self._ledger, self._meter, options.effort)
        self._quick_work: float | None = None

    def verdicts(self) -> Verdicts:
        setup = setup_cost(self._engine.machine)
        quick = None if self._quick_work is None else setup + self._quick_work
        return replace(self._judge.verdicts(), cost=Cost(setup, setup + self._meter.total, quick))

    def certificates(self) -> dict[str, str]:
        return certificates(self.prover, self._engine.machine) if self.prover else {}

    def glance(self, search: float) -> None:
        if search and self._list_positions(search):
            self._shorten()

    def stages(self) -> Iterator[None]:
        """Pauses whenever there may be something new to report."""
        ledger, options = self._ledger, self._options
        self._list_positions(FIRST_SEARCH)
        has_compared_plays = not set(ledger.open) - {LEAK}
        try_given_plays(self._engine, ledger)
        with self._stage(stages.HYPOTHESIS) as budget:
            self._explorer.explore(100, budget)
        if not has_compared_plays:
            with suppress(StepTooLong):
                self._settle_leak()
        elif LEAK in ledger.open:
            with suppress(StepTooLong):
                self._settle_leak(is_listed=True)
        yield
        if set(ledger.open) - {LEAK}:
            with suppress(Outgrown, StepTooLong), self._stage(stages.LISTING) as budget:
                self._guided = GuidedSearch(self._engine, ledger, self._explorer)
                self._guided.list_positions(budget, self._budget(stages.LISTING_ON))
                if set(ledger.open) == {LEAK}:
                    self._settle_leak(is_listed=True)
            self._play(set(ledger.open), stages.RANDOM_PLAYS)
            self._play(self._likely(), stages.GUIDED_PLAYS)
            self._play(
                {g for g in self._likely() if g.kind == "win" and not self._judge.is_expected(g)},
                stages.SEEKING_WINS,
            )
            with suppress(StepTooLong):
                self._settle_leak()
            yield
        if set(ledger.open) - {LEAK}:
            with STOPWATCH.timing("writing the steps as formulas"):
                self.prover = Prover(self._engine, ledger, self._samples(), options.only, options.heritage)
            wanted = set(ledger.open) - self._likely()
            prove_again(
                self.prover, options.heritage, wanted, options.effort, self._budget(stages.INHERITING)
            )
            budget = self._budget(options.proving)
            yield from prove(
                self.prover, ledger, self._options.effort, budget, self._likely, self._search_harder
            )
        self._search_bounded()
        # A report gives the advice of the first configuration in which a check is unknown.
        if self.prover:
            fresh = {goal for goal in ledger.open if (goal.check, goal.rule) not in options.heritage.unproved}
            self.prover.advise(fresh - self._likely(), self._budget(stages.ADVISING))
        yield
        self._shorten()
        yield

    def _list_positions(self, work: float) -> bool:
        """Also looks for a leak, if only that is left. Gives whether everything is settled."""
        ledger = self._ledger
        stage = stages.FIRST_LISTING._replace(work=int(work), seconds=int(work / 1_000) + 1)
        with suppress(StepTooLong), self._stage(stage) as budget:
            Exhaustive(self._engine, ledger).extend(budget)
            if not set(ledger.open) - {LEAK}:
                self._settle_leak()
        self._quick_work = None if ledger.open else self._meter.total
        return not ledger.open

    def _shorten(self) -> None:
        ledger = self._ledger
        for goal, sighting in list(ledger.seen.items()):
            if goal.kind in (*_SAFETY, "possible", "endless") and not (sighting.shortest or goal.is_premise):
                is_news = goal.kind != "possible" and not self._judge.is_expected(goal)
                with self._stage(stages.SHORTEN_FAULT if is_news else stages.SHORTEN_OTHER) as budget:
                    ledger.saw(goal, shrink(self._engine, goal, sighting, budget))

    def _samples(self) -> dict[int, list[Position]]:
        samples = {block: list(found) for block, found in self._explorer.samples.items()}
        with self._stage(stages.SAMPLING) as budget:
            more = self._guided.sample(budget) if self._guided else {}
        for block, found in more.items():
            known, room = samples.get(block, []), max(len(found) // 4, _FEW_SAMPLES)
            samples[block] = list(dict.fromkeys([*found, *known[:: 1 + len(known) // room]]))
        return samples

    def _search_harder(self) -> None:
        self._play(self._open_but_blocks(), stages.GUIDED_PLAYS)
        self._probe()

    def _budget(self, stage: Stage) -> Budget:
        effort = self._options.effort if stage.grows else 1
        return self._meter.budget(stage.work * effort, stage.seconds * effort, stage.unit)

    @contextmanager
    def _stage(self, stage: Stage) -> Iterator[Budget]:
        with STOPWATCH.timing(stage.name):
            yield self._budget(stage)

    def _open_but_blocks(self) -> set[Goal]:
        return {goal for goal in self._ledger.open if goal.kind not in ("block", "trap", "leak")}

    def _likely(self) -> set[Goal]:
        """The open goals that the designer believes can happen."""
        expected, hoped = self._judge.is_expected, ("possible", "win", "block")
        return {goal for goal in self._ledger.open if expected(goal) != (goal.kind in hoped)} - {TRAP, LEAK}

    def _play(self, wanted: set[Goal], stage: Stage) -> None:
        if self._guided:
            with suppress(StepTooLong), self._stage(stage) as budget:
                self._guided.play(budget, wanted - {TRAP, LEAK})

    def _settle_leak(self, is_listed: bool = False) -> None:
        with STOPWATCH.timing("leaks"):
            self._leak.settle(is_listed)

    def _probe(self) -> None:
        """A trap or a loop is likeliest where a play would not end, or has only just ended."""
        ledger, explorer = self._ledger, self._explorer
        for start in explorer.unfinished[:3] + explorer.endgames[: 20 * (ENDLESS in ledger.open)]:
            self._probe_from(start, "hypothesis")

    def _probe_from(self, start: tuple[Position, Trail], method: str) -> None:
        if TRAP in self._ledger.open or ENDLESS in self._ledger.open:
            with self._stage(stages.PROBING) as budget:
                probe(self._engine, self._ledger, start, method, budget)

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
            stage = stages.BOUNDED_SMALL if is_small else stages.BOUNDED_LARGE
            with self._stage(stage if wanted else stages.BOUNDED_ASIDE) as budget:
                search.search(wanted + others, budget)
        for start in search.reached[:5]:
            self._probe_from(start, "bounded")
