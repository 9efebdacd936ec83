"""Reads verdicts off a configuration's ledger."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from rulecheck.budget import Budget
from rulecheck.checking.costs import Cost
from rulecheck.checking.expectations import Expectations, refuted
from rulecheck.checking.findings import Narrator
from rulecheck.checking.results import Evidence, Finding, Result, Status
from rulecheck.diagnostics import listing
from rulecheck.goals import ENDLESS, LEAK, TRAP, Goal, Ledger, Obstacle, Sighting
from rulecheck.machine.program import premise_name
from rulecheck.meaning.game import FAULTS, WARNINGS, Game
from rulecheck.proofs.induction.heritage import NO_HERITAGE, Heritage
from rulecheck.python.engine import Engine
from rulecheck.syntax import nodes as n

_METHODS = ("static", "induction", "exhaustive")


@dataclass
class Verdicts:
    results: list[Result] = field(default_factory=list)
    blocks: set[int] = field(default_factory=set)
    """The blocks that this configuration's machine holds."""
    blocks_run: set[int] = field(default_factory=set)
    blocks_dead: dict[int, str] = field(default_factory=dict)
    refuted: set[int] = field(default_factory=set)
    """The expectations whose finding is proved not to occur here, by their place in the file."""
    premises: dict[str, str | None] = field(default_factory=dict)
    """For each claim in force: `witness` if a play meets its condition, or how it was shown that none does.
    """
    consulted: frozenset[str] = frozenset()
    """The options and rulings that the machine depends on."""
    cost: Cost = field(default_factory=Cost)
    certificates: dict[str, str] = field(default_factory=dict)
    heritage: Heritage = NO_HERITAGE
    was_cut_short: bool = False
    """Whether the clock stopped some of the work."""

    @property
    def is_settled(self) -> bool:
        has_open_blocks = bool(self.blocks - self.blocks_run - self.blocks_dead.keys())
        return not (
            has_open_blocks or None in self.premises.values() or any(r.evidence for r in self.results)
        )


def weakest(methods: list[str]) -> str:
    """The one method to name for a proof with several parts."""
    return max(methods, key=_METHODS.index, default="static")


class Judge:
    def __init__(self, game: Game, engine: Engine, ledger: Ledger) -> None:
        self._game, self._machine, self._ledger = game, engine.machine, ledger
        self._narrator = Narrator(game, engine)
        self._expectations = Expectations(game, engine.machine.settings)
        self._told: dict[Goal, tuple[Sighting, Finding]] = {}

    def is_expected(self, goal: Goal) -> bool:
        """Whether an `expect` foresees the finding that this goal can give."""
        return self._expectations.reason(goal.check, (goal.rule,)) is not None

    def verdicts(self) -> Verdicts:
        ledger = self._ledger
        results = [self._safety(name, self._goals("fault", name)) for name in FAULTS]
        results += [self._safety("trap", [TRAP]), self._safety("endless", [ENDLESS]), self._unwinnable()]
        results.append(self._safety("leak", [LEAK]))
        for name, claim in self._game.claims.items():
            kind = claim.kind if isinstance(claim, n.Claim) else "check"
            if isinstance(claim, n.Claim) and kind == "possible":
                results.append(self._possible(claim))
            elif kind != "theorem":
                results.append(self._safety(name, self._goals("broken", name), claim.span.line))
        return Verdicts(
            results,
            {goal.number for goal in self._goals("block")},
            {goal.number for goal in ledger.seen if goal.kind == "block"},
            {goal.number: method for goal, method in ledger.never.items() if goal.kind == "block"},
            refuted(self._game, results, ledger),
            {
                name: "witness" if goal in ledger.seen else ledger.never.get(goal)
                for name in self._game.claims
                if (goal := Goal("possible", premise_name(name))) in ledger.goals
            },
            frozenset(self._machine.consulted),
            was_cut_short=Budget.timeouts > 0,
        )

    def _goals(self, kind: str, name: str = "") -> list[Goal]:
        return [goal for goal in self._ledger.goals if (goal.kind, goal.name) == (kind, name)]

    def _finding(self, goal: Goal) -> Finding:
        sighting = self._ledger.seen[goal]
        if goal not in self._told or self._told[goal][0] != sighting:
            self._told[goal] = sighting, self._narrator.sighted(goal, sighting)
        return self._told[goal][1]

    def _safety(self, name: str, goals: list[Goal], line: int | None = None) -> Result:
        ledger = self._ledger
        findings = [self._finding(goal) for goal in goals if goal in ledger.seen]
        method = weakest([ledger.never[goal] for goal in goals if goal in ledger.never])
        return self._result(name, line, findings, [goal for goal in goals if goal in ledger.open], method)

    def _unwinnable(self) -> Result:
        ledger, goals, findings = self._ledger, self._goals("win"), []
        if losers := [goal for goal in goals if goal in ledger.never]:
            seats = listing(f"P{goal.number + 1}" for goal in losers)
            message = "nobody can ever win" if losers == goals else f"{seats} can never win"
            method, play = weakest([ledger.never[goal] for goal in losers]), self._game.play
            findings = [replace(self._narrator.proved(message, method, play.body.span), rules=("play",))]
        unsettled = [] if losers else [goal for goal in goals if goal in ledger.open]
        result = self._result("unwinnable", None, findings, unsettled, "witness")
        if result.status == "proved":
            quickest = min(goals, key=lambda goal: len(ledger.seen[goal].picks))
            return replace(result, witness=replace(self._finding(quickest), method="witness"))
        return result

    def _possible(self, claim: n.Claim) -> Result:
        ledger, name = self._ledger, claim.name.word
        goal, faulting = Goal("possible", name), self._goals("broken", name)
        findings = [self._finding(fault) for fault in faulting if fault in ledger.seen]
        if goal in ledger.never:
            message = f"`{name}` is true in no play"
            findings.append(self._narrator.proved(message, ledger.never[goal], claim.span, claim.prose))
        unsettled = [other for other in (goal, *faulting) if other in ledger.open]
        result = self._result(name, claim.span.line, findings, unsettled, "witness")
        if result.status == "proved":
            return replace(result, witness=replace(self._finding(goal), method="witness"))
        return result

    def _result(
        self, name: str, line: int | None, findings: list[Finding], unsettled: list[Goal], method: str
    ) -> Result:
        ledger, evidence = self._ledger, None
        findings = self._expectations.mark(name, findings)
        if unsettled:
            obstacles = [
                ledger.obstacles.get(goal, Obstacle("the time ran out before a proof")) for goal in unsettled
            ]
            # The values that are shown belong to the first place that is named.
            obstacles.sort(key=lambda obstacle: not obstacle.values)
            reason = _joined(obstacle.reason for obstacle in obstacles)
            advice = "; ".join(dict.fromkeys(obstacle.advice for obstacle in obstacles if obstacle.advice))
            # A leak takes two plays, so having been through every single one says nothing of it.
            depth = 0 if LEAK in unsettled else max(0, ledger.depth)
            evidence = Evidence(
                reason, depth, ledger.plays, ledger.longest_play, dict(obstacles[0].values), advice
            )
        status: Status = "violated" if findings else "unknown" if unsettled else "proved"
        return Result(
            self._game.source.path,
            self._machine.settings,
            name,
            status,
            findings[0].method if findings else None if unsettled else method,
            "warning" if name in WARNINGS else "error",
            findings[0].span.line if findings else line,
            tuple(findings),
            evidence=evidence,
        )


def _joined(reasons: Iterable[str]) -> str:
    """Those that differ only in their line are said once."""
    places: dict[str, dict[str, None]] = {}
    for reason in reasons:
        words, place = (
            found.groups() if (found := re.fullmatch(r"(.* at )(.+:\d+)", reason)) else (reason, "")
        )
        places.setdefault(words, {})[place] = None
    return "; ".join(words + listing(lines) for words, lines in places.items())
