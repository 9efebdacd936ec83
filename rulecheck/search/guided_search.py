"""Searches with the fast engine. Whatever it finds is played again in the Python engine before it counts."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from rulecheck.budget import Budget
from rulecheck.diagnostics import Contradiction
from rulecheck.goals import ENDLESS, TRAP, Goal, Ledger, Sighting, site_goal
from rulecheck.machine.program import Check
from rulecheck.machine.storage import Use
from rulecheck.python.engine import Engine, Position
from rulecheck.search.goal_features import GoalFeatures, Heading
from rulecheck.search.plays import LONGEST_PLAY, Explorer
from rulecheck.search.referee import Trail, picks_of
from rulecheck.wasm import exhaustive
from rulecheck.wasm.engine import NativeEngine, Outgrown
from rulecheck.wasm.exhaustive import NativeSearch
from rulecheck.wasm.layout import MOST_CELLS
from rulecheck.wasm.steps import Records

_MEMORY = 1_000 << 20
_FIRST_ARCHIVE, _LARGEST_ARCHIVE = 8 << 20, 200 << 20
_MOST_HEADINGS = 200
_MOST_SAMPLES = 600
_SAMPLED_SLOTS = 40_000_000
_FUEL_PER_UNIT = 4_000_000
"""A unit of budget is about a thousandth of a second."""


class GuidedSearch:
    def __init__(self, engine: Engine, ledger: Ledger, explorer: Explorer) -> None:
        """Raises `Outgrown` if the game is too large for the fast engine."""
        self._engine, self._ledger, self._explorer, machine = engine, ledger, explorer, engine.machine
        goal_features = GoalFeatures(machine)
        self._headings: dict[Heading, list[Goal]] = {}
        for goal in ledger.open:
            for heading in goal_features.headings(goal):
                if heading in self._headings or len(self._headings) < _MOST_HEADINGS:
                    self._headings.setdefault(heading, []).append(goal)
        kernel = [*exhaustive.KERNEL, "scout"]
        self._native = native = NativeEngine(
            machine, Records.FIRSTS, kernel, list(self._headings), is_metered=True
        )
        native.set(cells=native.reserve(24 * MOST_CELLS), cell_table=native.reserve(4 << 17))
        native.set(visits=native.reserve(8 << 16), most_steps=LONGEST_PLAY)
        self._events = self._name_events()
        self._effort, self._archived = 100, 0

    def list_positions(self, budget: Budget, more: Budget) -> None:
        """Searches nearest first. `more` is spent as well if the search is catching up with what it finds."""
        self._watch_claims(every=True)
        with suppress(Outgrown):
            found = NativeSearch(self._native, _MEMORY, keeps_edges=True)
            try:
                found.extend(None, lambda: self._may_go_on(budget), 200)
                found.extend(
                    None, lambda: self._may_go_on(more) and found.positions < 2 * found.explored, 2_000
                )
            finally:
                self._note_listed(found)
            # Like the clock, a short memory makes this a result that another run might better.
            Budget.timeouts += found.was_refused
            if found.is_complete:
                self._note_loops(found, more)

    def play(self, budget: Budget, wanted: set[Goal] | None) -> None:
        """Makes plays until the budget is spent, or nothing that is wanted is still open."""
        native, ledger, plays = self._native, self._ledger, self._native["plays"]
        with suppress(Outgrown):
            while (wanted is None or wanted.intersection(ledger.open)) and self._may_go_on(budget):
                goals = set(ledger.goals) - {ENDLESS} if wanted is None else wanted.intersection(ledger.open)
                self._watch_claims(every=False)
                native.set(shortest_loop=LONGEST_PLAY if ENDLESS in goals else 0)
                for place, served in enumerate(self._headings.values()):
                    native.bytes[native.at["headings"] + place] = not goals.isdisjoint(served)
                self._extend_archive()
                fuel = native.fuel_used
                native.call("scout", 1, self._effort)
                self._effort *= (
                    2 if native.fuel_used - fuel < 20 * _FUEL_PER_UNIT and not native["news"] else 1
                )
                if native["news"]:
                    picks = native.numbers(native.at["trail"], native["steps"], "I")
                    moments = self._fresh_moments()
                    is_loop = native["shortest_loop"] == len(picks)
                    last = len(picks) if is_loop else max(moments.values(), default=1) - 1
                    self._follow(
                        picks[:last], {e: moment - 1 for e, moment in moments.items()}, "random", is_loop
                    )
        ledger.plays += native["plays"] - plays
        ledger.longest_play = max(ledger.longest_play, native["longest"])

    def sample(self, budget: Budget) -> dict[int, list[Position]]:
        """Makes more plays, and gives a fair sample of the states met at each pause, ending and loop head."""
        native, machine, stops = self._native, self._engine.machine, self._native.layout.stops
        size = native.at["state_size"]
        most = max(30, min(_MOST_SAMPLES, _SAMPLED_SLOTS // len(stops) // len(machine.initial)))
        area = native.reserve(len(stops) * most * size)
        native.set(most_steps=max(200, min(LONGEST_PLAY, self._ledger.longest_play) // 3))
        native.set(samples=area, met=native.reserve(8 * len(stops)), sample_size=most)
        self.play(budget, None)
        found = {}
        for place, (block, met) in enumerate(
            zip(stops, native.numbers(native["met"], len(stops)), strict=True)
        ):
            live = machine.blocks[block].live
            tables = [x for x in machine.tables if (x.lasting or x in live) and x.use is not Use.ORDER]
            starts = (area + size * (place * most + entry) for entry in range(min(met, most)))
            distinct = {bytes(native.bytes[start : start + size]): start for start in starts}
            found[block] = [native.state_at(start, block, tables) for start in distinct.values()]
        native.set(samples=0, last_sampled=0, most_steps=LONGEST_PLAY)
        return {block: samples for block, samples in found.items() if samples}

    def _extend_archive(self) -> None:
        """The plays so far stay where they are, and new ones go to a fresh stretch as large again."""
        native = self._native
        size = min(max(_FIRST_ARCHIVE, self._archived), _LARGEST_ARCHIVE - self._archived)
        if size and native["archive_end"] - native["archive"] < _FIRST_ARCHIVE // 2:
            native.set(archive=(start := native.reserve(size)), archive_end=start + size)
            self._archived += size

    def _may_go_on(self, budget: Budget) -> bool:
        budget.spend(self._native.fuel_since_asked() / _FUEL_PER_UNIT + 0.2)
        return not budget.is_spent

    def _name_events(self) -> dict[int, Goal]:
        machine, layout = self._engine.machine, self._native.layout
        events = {site: site_goal(machine, site, "fault") for site in machine.fault_sites}
        checks = (a.site for block in machine.blocks.values() for a in block.actions if isinstance(a, Check))
        events |= {site: site_goal(machine, site, "broken") for site in checks}
        for claim in machine.claims:
            events[claim.site] = Goal("broken", claim.name)
            events[layout.possible_event(claim.site)] = Goal("possible", claim.name)
        events |= {layout.win_event(seat): Goal("win", number=seat) for seat in range(machine.players)}
        return events | {layout.block_event(number): Goal("block", number=number) for number in machine.marks}

    def _watch_claims(self, every: bool) -> None:
        """An unsettled claim is read at each position. The rest, even if proved, are read in some plays."""
        native, ledger = self._native, self._ledger
        unsettled = {
            goal.name for goal in ledger.open if every or goal.kind == "possible" or goal in ledger.obstacles
        }
        for place, claim in enumerate(self._engine.machine.claims):
            native.bytes[native.at["claims"] + place] = (
                claim.name in unsettled and not native["samples"]
            ) or every
        for event, goal in self._events.items():
            # A mark here says that the event is no news. The listing wants each event's shortest play.
            is_old = goal in ledger.seen and (not every or goal.kind == "block" or ledger.seen[goal].shortest)
            native.bytes[native.at["firsts"] + 8 * event : native.at["firsts"] + 8 * event + 8] = (
                -2 * is_old
            ).to_bytes(8, "little", signed=True)

    def _fresh_moments(self) -> dict[int, int]:
        moments = self._native.numbers(self._native.at["firsts"], self._native.layout.events)
        return {event: moment for event, moment in enumerate(moments) if moment not in (0, -2)}

    def _follow(
        self, picks: Sequence[int], steps: dict[int, int], method: str, is_loop: bool = False
    ) -> tuple[Position, Trail] | None:
        """`steps` says after how many steps each event should have happened."""
        end = self._explorer.follow(picks, set(steps.values()), method, is_loop)
        for event in steps:
            if self._events.get(event) not in self._ledger.seen:
                raise Contradiction(f"the Python engine does not confirm {self._events.get(event, event)}")
        return end

    def _note_listed(self, found: NativeSearch) -> None:
        ledger = self._ledger
        for event, moment in sorted(self._fresh_moments().items(), key=lambda entry: entry[1]):
            node, pick = divmod(max(moment, 1 << 24), 1 << 24)
            picks = found.route(node - 1) + ([pick - 1] if pick else [])
            if ledger.improves(self._events[event], len(picks)):
                self._follow(picks, {event: len(picks)}, "exhaustive")
        ledger.searched(found.depth - 1, found.positions, found.is_complete)

    def _note_loops(self, found: NativeSearch, budget: Budget) -> None:
        ledger = self._ledger

        def stays(every_choice: bool, every_chance: bool) -> bytes | None:
            return found.escaping(every_choice, every_chance, lambda: self._may_go_on(budget))

        finite = stays(True, True)
        free = finite if finite is None or 0 not in finite else stays(False, False)
        for goal, marks in ((ENDLESS, finite), (TRAP, free)):
            if marks is not None and 0 not in marks:
                ledger.ruled_out(goal, "exhaustive")
        if (
            free is not None
            and 0 in free
            and (end := self._follow(found.route(free.index(0)), {}, "exhaustive"))
        ):
            ledger.saw(TRAP, Sighting(picks_of(end[1]), "exhaustive", shortest=True))
        willed = stays(True, False) if finite is not None and 0 in finite else None
        if finite is not None and willed is not None:
            ledger.seen.pop(ENDLESS, None)
            self._follow(found.loop_within(willed if 0 in willed else finite), {}, "exhaustive", is_loop=True)
            ledger.seen[ENDLESS] = replace(ledger.seen[ENDLESS], needs="will" if 0 in willed else "luck")
