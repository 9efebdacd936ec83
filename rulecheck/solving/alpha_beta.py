"""Drives the kernel's alpha-beta search, which settles most games without listing all of their positions."""

from dataclasses import dataclass, field

from rulecheck.budget import Budget
from rulecheck.solving.contests import Contest, has_chance
from rulecheck.solving.findings import NoRoom
from rulecheck.solving.limits import Limits
from rulecheck.solving.records import RECORD, Guarantees, Records
from rulecheck.solving.spots import Spot
from rulecheck.wasm.engine import TOO_MANY_LAPS, Outgrown, most_bytes
from rulecheck.wasm.layout import FULL
from rulecheck.wasm.regions import Regions

_DEEPEST = 600
"""The search recurses, and wasmtime's stack holds half a megabyte."""
_STEPS_AT_ONCE = 30_000
_FIRST_SHARE = 20_000_000
_HISTORY = 8 << 16
_LARGEST_STACK = 32 << 20
_FIRST_ROOM = 1 << 10
_PASSES = 1 << 18
_OFF_CENTRE = 487_123, 1_000_003
"""Where to split an interval. Its very middle is often the value, which rounding leaves on neither side."""


@dataclass
class _Question:
    """Whether camp 0 is sure of `cut` at a position. With no cut, what the position is worth."""

    node: int
    cut: int | None
    shallow_passes: int = 0
    """How many have been finished. The camps take turns, and go deeper each time."""
    numbers: dict[tuple[int, int, bool], int] = field(default_factory=dict)
    split: int | None = None
    """The cut that the dives are trying to decide."""
    failed_dives: int = 0


class AlphaBeta(Records):
    def __init__(self, contest: Contest, limits: Limits) -> None:
        super().__init__(contest, ["search_position", "add_here", "rehash"])
        engine, self._progress, self._passes = self.engine, limits.progress, 0
        self._has_chance = has_chance(contest.machine)
        memory = min(limits.memory, max(1 << 20, most_bytes() - len(engine.bytes) - (8 << 20)))
        self._stack_size = min(_LARGEST_STACK, memory // 8)
        self._stack = engine.reserve(self._stack_size)
        engine.set(stack_end=self._stack + self._stack_size, history=engine.reserve(_HISTORY))
        engine.set(batch=engine.reserve(engine.at["stride"] + 16))
        each, room = engine.at["stride"] + RECORD, memory - self._stack_size
        self._most = max(1, *(min((room - (4 << b)) // each, (4 << b) // 5) for b in range(8, 30)))
        engine.set(number_bits=self._most.bit_length())
        self._regions = Regions(engine, "records", "positions", "table")
        self._grow()

    @property
    def bytes_used(self) -> int:
        engine = self.engine
        return self.positions * (engine.at["stride"] + RECORD) + (4 << engine["bits"])

    def narrow(self, spot: Spot, cut: int | None, budget: Budget) -> None:
        """Works until the question is answered, the budget is spent, or this kind of search can do no more.

        Passes of rising depth find a quick win in a game of any size. Dives to the end are far quicker at all
        else. So the two take turns, with shares of the work that double.
        """
        question, share = _Question(self._node(spot), cut), _FIRST_SHARE
        if question.node < 0:
            raise NoRoom
        while not (self._is_answered(question) or budget.is_spent):
            self._deepen(question, budget.part(share // 8))
            if not self._dive(question, budget.part(share)):
                return
            share *= 2

    def _is_answered(self, question: _Question) -> bool:
        return self.scale.answers(self._guarantees(question.node), question.cut)

    def _needs(self, cut: int) -> tuple[int, int]:
        return cut, self.scale.stake - cut + 1

    def _deepen(self, question: _Question, budget: Budget) -> None:
        while not self._is_answered(question):
            laps, prover = divmod(question.shallow_passes, 2)
            depth = 1 + laps + max(0, laps - 12) ** 2 // 4
            more = self._guarantees(question.node)[prover] + self.scale.slack + 1
            need = more if question.cut is None else self._needs(question.cut)[prover]
            if depth > _DEEPEST or not self._pass(question, prover, need, depth, budget):
                return
            question.shallow_passes += 1

    def _dive(self, question: _Question, budget: Budget) -> bool:
        """Gives whether more of it might help."""
        while not self._is_answered(question):
            sure = self._guarantees(question.node)
            if question.split is None or self.scale.answers(sure, question.split):
                question.split = self._middle(sure) if question.cut is None else question.cut
                question.failed_dives = 0
            # Below chance both camps search alike, so there the second would only fail again.
            if (prover := question.failed_dives) == (1 if self._has_chance else 2):
                return False
            if not self._pass(question, prover, self._needs(question.split)[prover], None, budget):
                break
            question.failed_dives += 1
        return True

    def _middle(self, sure: Guarantees) -> int:
        return sure[0] + 1 + (self.scale.stake - sum(sure)) * _OFF_CENTRE[0] // _OFF_CENTRE[1]

    def _pass(self, question: _Question, prover: int, need: int, depth: int | None, budget: Budget) -> bool:
        """Gives whether it was finished. One that was not goes on from where it stopped, the next time."""
        engine, key = self.engine, (prover, need, depth is None)
        if key not in question.numbers:
            self._passes = self._passes % (_PASSES - 1) + 1
            question.numbers[key] = 2 * self._passes + (depth is not None)
        engine.set(prover=prover, moment=question.numbers[key])
        while not budget.is_spent:
            engine.set(halt=0, most_steps=engine["steps"] + _STEPS_AT_ONCE)
            engine.call("search_position", question.node, depth or _DEEPEST, need, self._stack)
            budget.spend(engine.fuel_since_asked())
            self._progress(self.positions)
            if not engine["halt"]:
                return True
            if engine["halt"] < 0:
                raise Outgrown(TOO_MANY_LAPS)
            if engine["halt"] == FULL and not self._grow():
                raise NoRoom
        return False

    def _grow(self) -> bool:
        engine = self.engine
        room = min(self._most, max(_FIRST_ROOM, 2 * engine["most_positions"]))
        if room == engine["most_positions"]:
            return False
        bits = next(bits for bits in range(8, 30) if 5 * room <= 4 << bits)
        self._regions.grow(records=RECORD * room, positions=engine.at["stride"] * room + 16, table=4 << bits)
        engine.set(most_positions=room)
        engine.call("rehash", bits)
        return True

    def _place(self, node: int, noted: int) -> int:
        return noted

    def _number_here(self) -> int:
        has_room = self.positions < self.engine["most_positions"] or self._grow()
        return self.engine.call("add_here" if has_room else "number_here")
