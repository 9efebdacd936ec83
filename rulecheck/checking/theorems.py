"""Checks a game's theorems. One that reads the same in several configurations is decided once."""

from collections.abc import Hashable, Iterator
from functools import partial

from rulecheck.checking.expectations import Expectations
from rulecheck.checking.results import Evidence, Finding, Result
from rulecheck.checking.telling import culprits
from rulecheck.lowering.lower import components, lower_theorem, render
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import Settings
from rulecheck.meaning.game import Game
from rulecheck.meaning.types import UNKNOWN
from rulecheck.proofs.theorems import decide
from rulecheck.search.budget import Budget
from rulecheck.syntax import nodes as n
from rulecheck.work.jobs import Job, Outcome


class Theorems:
    def __init__(self, game: Game, configurations: list[Settings]) -> None:
        self._game = game
        self.jobs: list[Job] = []
        self._numbers: dict[tuple[str, n.Claim], int] = {}
        forms: dict[Hashable, int] = {}
        claims = [claim for claim in game.all(n.Claim) if claim.kind == "theorem"]
        for settings in configurations if claims else []:
            parts = components(game, settings)
            for claim in claims:
                form = (claim, _form(lower_theorem(parts, claim)))
                if form not in forms:
                    forms[form] = len(self.jobs)
                    self.jobs.append(partial(_decide, game, settings, claim))
                self._numbers[repr(settings), claim] = forms[form]

    def results(
        self, settings: Settings, expectations: Expectations, outcomes: list[Outcome]
    ) -> list[Result]:
        results = []
        for (key, claim), number in self._numbers.items():
            if key == repr(settings):
                holds, finding = outcomes[number].latest or (None, None)
                name, line = claim.name.word, claim.span.line
                result = partial(Result, self._game.source.path, settings, name, level="error", line=line)
                if finding is None:
                    evidence = Evidence("the solver gave up, and there are too many cases to try")
                    results.append(result(status="unknown", method=None, evidence=evidence))
                elif holds:
                    witness = finding if finding.values else None
                    results.append(result(status="proved", method=finding.method, witness=witness))
                else:
                    findings = tuple(expectations.mark(name, [finding]))
                    results.append(result(status="violated", method=finding.method, findings=findings))
        return results


def _form(root: Expr) -> Hashable:
    numbers = {expr: number for number, expr in enumerate(root.walk())}
    return tuple((e.op, e.data, e.shape, *map(numbers.__getitem__, e.args)) for e in numbers)


def _decide(game: Game, settings: Settings, claim: n.Claim) -> Iterator[tuple[bool, Finding]]:
    parts = components(game, settings)
    theorem, machine, name = lower_theorem(parts, claim), parts.machine, claim.name.word
    decision = decide(theorem, Budget(60_000, 80))
    if decision.truth is None:
        return
    named = ((*variable.data, value) for variable, value in decision.example)
    values = [(word, parts.show(value, type)) for word, type, value in named if word and type != UNKNOWN]
    for kind in game.kinds if decision.method == "exhaustive" else ():
        parts.members(kind)
    values = culprits(machine, theorem, ()) if decision.method == "exhaustive" else values
    message = f"`{name}` is {'true' if decision.truth else 'false'}"
    if decision.fault:
        site = machine.sites[decision.fault.site]
        told = site.message(decision.fault.value, machine.words)
        message = f"reading `{name}` gives a `{site.check}` fault at line {site.span.line}: {told}"
    prose = " ".join(render(parts, claim.prose).split())
    yield decision.truth, Finding(message, decision.method, claim.span, prose=prose, values=tuple(values))
