"""Finds out whether what never happens in the configurations checked can happen in another.

Configurations that agree on every setting which the rules consult are the same game, so one stands for all.
"""

import heapq
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Literal, NamedTuple

from rulecheck.budget import Budget, Spent
from rulecheck.checking.configurations import Space, default_first, thinned
from rulecheck.checking.costs import HEAVY_UNIT, OVERHEAD
from rulecheck.checking.investigation import FIRST_SEARCH, glance, investigate
from rulecheck.checking.result_cache import Options
from rulecheck.checking.sweep import Checked
from rulecheck.checking.verdicts import Verdicts, weakest
from rulecheck.diagnostics import PastLimit, RulesError
from rulecheck.lowering.lower import components, lower_theorem
from rulecheck.lowering.settings import Setting
from rulecheck.machine.program import Settings
from rulecheck.meaning.game import Game
from rulecheck.proofs.theorems import decide
from rulecheck.python.stepping import StepTooLong
from rulecheck.syntax import nodes as n

_WORK = 150_000
_WORK_IF_QUICK = 1_500_000
_VISIT = 20
_THEOREM = 200


class Doubt(NamedTuple):
    """A block that did not run or was switched off, a premise not met, or an `expect` not borne out."""

    kind: Literal["idle", "absent", "premise", "expect"]
    subject: int | str


@dataclass
class Elsewhere:
    """A doubt that is in neither `never` nor `happens` is not settled."""

    never: dict[Doubt, str] = field(default_factory=dict)
    """Those that no configuration bears out, each with its proof's method."""
    happens: set[Doubt] = field(default_factory=set)
    is_whole: bool = False
    """Whether the check itself covered every configuration."""
    tried_all_ends: bool = False
    """Whether nothing is left untried but the inner values of long ranges."""
    was_cut_short: bool = False


def look_elsewhere(
    game: Game, checked: Sequence[Checked], doubts: set[Doubt], options: Options
) -> Iterator[Elsewhere]:
    is_quick = any(found.cost.quick is not None for _, found in checked)
    effort, answer = max(1, options.effort), Elsewhere()

    def survey() -> _Survey:
        budget = Budget((_WORK_IF_QUICK if is_quick else _WORK) * effort, 100 * effort)
        return _Survey(game, checked, replace(options, certifies=False), budget, answer)

    expectations = sorted(doubt for doubt in doubts if doubt.kind == "expect")
    # Rules that do not compile with other settings say nothing of what happens with them.
    with suppress(Spent, RulesError, PastLimit, StepTooLong):
        shared = survey()
        for doubt in expectations:
            shared.expectation(doubt)
    with suppress(Spent, RulesError, PastLimit, StepTooLong):
        survey().play(doubts - {*expectations})
    answer.was_cut_short = Budget.timeouts > 0
    yield answer


class _Survey:
    def __init__(
        self, game: Game, checked: Sequence[Checked], options: Options, budget: Budget, answer: Elsewhere
    ) -> None:
        self._game, self._budget, self._answer = game, budget, answer
        self._space, self._options = Space(game, {}), options
        self._price = OVERHEAD + max(found.cost.total for _, found in checked)
        self._known: dict[tuple[str, ...], dict[tuple[object, ...], Verdicts]] = {}
        for settings, found in checked:
            if found.results:
                self._remember(settings, found)

    def expectation(self, doubt: Doubt) -> None:
        expect = self._game.all(n.Expect)[int(doubt.subject)]
        claim = self._game.claims.get(expect.check.word)

        def visit(settings: Settings) -> set[str] | None:
            parts = components(self._game, settings)
            if expect.condition is not None and parts.value(expect.condition) != 1:
                return parts.machine.consulted
            if isinstance(claim, n.Claim) and claim.kind == "theorem":
                self._budget.charge(_THEOREM)
                decision = decide(lower_theorem(parts, claim), Budget(FIRST_SEARCH / HEAVY_UNIT, 20))
                return parts.machine.consulted if decision.truth and not decision.fault else None
            found = self._verdicts(settings, FIRST_SEARCH, lambda v: doubt.subject in v.refuted)
            is_disproved = doubt.subject in found.refuted
            return parts.machine.consulted | found.consulted if is_disproved else None

        if self._each_game(visit):
            self._answer.never[doubt] = "exhaustive"

    def play(self, doubts: set[Doubt]) -> None:
        methods: dict[Doubt, list[str | None]] = {doubt: [] for doubt in doubts}

        def visit(settings: Settings) -> set[str] | None:
            needs_search = any(doubt.kind != "absent" for doubt in methods)
            found = self._verdicts(
                settings, FIRST_SEARCH * needs_search, lambda v: all(_outcome(d, v) for d in methods)
            )
            for doubt in list(methods):
                methods[doubt].append(method := _outcome(doubt, found))
                if method == "witness":
                    self._answer.happens.add(doubt)
                    del methods[doubt]
            return set(found.consulted) if methods else None

        if methods and self._each_game(visit, self._note_ends):
            for doubt, found in methods.items():
                if None not in found:
                    self._answer.never[doubt] = weakest([method for method in found if method])

    def _note_ends(self) -> None:
        self._answer.tried_all_ends = True

    def _each_game(
        self, visit: Callable[[Settings], set[str] | None], after_ends: Callable[[], None] = lambda: None
    ) -> bool:
        """`visit` gives the settings that it consulted, or None to stop. Gives whether it never stopped.

        Those with few changes come first, and those with an inner value of a long range last.
        """
        order, starts = count(), (Settings({"players": players}) for players in self._space.menus)
        waiting: list[tuple[bool, int, int, Iterator[Settings]]] = [(False, 0, next(order), starts)]
        while waiting:
            is_inner, depth, place, group = heapq.heappop(waiting)
            if (fixed := next(group, None)) is None:
                continue
            if is_inner:
                after_ends()
            # A ruling's readings are tried one after another, but long ranges take turns.
            heapq.heappush(waiting, (is_inner, depth, next(order) if is_inner else place, group))
            self._budget.charge(_VISIT)
            players = int(fixed["players"])
            if (consulted := visit(self._space.defaults(players) | fixed)) is None:
                return False
            for setting in self._space.menus[players]:
                if setting.name in consulted and setting.name not in fixed:
                    for inner in (False, True):
                        others = _varied(fixed, setting, inner)
                        heapq.heappush(waiting, (is_inner or inner, depth + 1, next(order), others))
                    fixed = fixed | {setting.name: setting.default}
        return True

    def _verdicts(self, settings: Settings, search: float, is_enough: Callable[[Verdicts], bool]) -> Verdicts:
        for names, known in self._known.items():
            if found := known.get(tuple(settings[name] for name in names)):
                return found
        found = glance(self._game, settings, search)
        self._budget.spend(found.cost.total)
        if not (found.is_settled or is_enough(found)) and self._budget.covers(self._price):
            *_, found = investigate(self._game, settings, self._options)
            self._budget.spend(OVERHEAD + found.cost.total)
        return self._remember(settings, found)

    def _remember(self, settings: Settings, found: Verdicts) -> Verdicts:
        names = ("players", *sorted(found.consulted))
        self._known.setdefault(names, {})[tuple(settings[name] for name in names)] = found
        return found


def _varied(fixed: Settings, setting: Setting, is_inner: bool) -> Iterator[Settings]:
    ends = default_first(thinned(setting))
    values = (value for value in setting.values if value not in ends) if is_inner else ends[1:]
    return (fixed | {setting.name: value} for value in values)


def _outcome(doubt: Doubt, found: Verdicts) -> str | None:
    """`witness` if it happens here, the method of the proof that it does not, or None."""
    if doubt.kind == "premise":
        return found.premises.get(str(doubt.subject), "static")
    if doubt.subject not in found.blocks:
        return "static"
    if doubt.kind == "absent" or doubt.subject in found.blocks_run:
        return "witness"
    return found.blocks_dead.get(int(doubt.subject))
