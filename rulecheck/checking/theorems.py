"""Checks a game's theorems. One that reads the same in several configurations is decided once."""

from collections.abc import Iterator
from functools import partial

from rulecheck.budget import Budget
from rulecheck.checking.expectations import Expectations
from rulecheck.checking.narration import culprits
from rulecheck.checking.result_cache import Options, remembered
from rulecheck.checking.results import Evidence, Finding, Result
from rulecheck.lowering.lower import components, lower_theorem, render
from rulecheck.machine.expr import Expr, Select, Within
from rulecheck.machine.program import Machine, Settings
from rulecheck.meaning.game import Game
from rulecheck.proofs.theorems import decide, is_universal
from rulecheck.syntax import nodes as n
from rulecheck.value_types import UNKNOWN, Type
from rulecheck.work.jobs import Job, Outcome

Told = tuple[bool | None, str, str, tuple[tuple[str, str], ...]]
"""Whether it holds, the message, the method, and the values that show it."""


class Theorems:
    def __init__(self, game: Game, configurations: list[Settings], options: Options) -> None:
        self._game = game
        self.jobs: list[Job] = []
        self._numbers: dict[tuple[str, n.Claim], tuple[int, str]] = {}
        forms: dict[str, int] = {}
        claims = [claim for claim in game.all(n.Claim) if claim.kind == "theorem"]
        for settings in configurations if claims else []:
            parts = components(game, settings)
            for claim in claims:
                form = _form(claim, lower_theorem(parts, claim), parts.machine)
                if form not in forms:
                    forms[form] = len(self.jobs)
                    self.jobs.append(
                        partial(
                            remembered,
                            form,
                            options,
                            _is_decided,
                            partial(_decide, game, settings, claim, options.effort),
                        )
                    )
                self._numbers[repr(settings), claim] = (
                    forms[form],
                    " ".join(render(parts, claim.prose).split()),
                )

    def results(
        self, settings: Settings, expectations: Expectations, outcomes: list[Outcome]
    ) -> list[Result]:
        results = []
        for (key, claim), (number, prose) in self._numbers.items():
            if key == repr(settings):
                holds, message, method, values = outcomes[number].latest or (None, "", "", ())
                finding = Finding(message, method, claim.span, prose=prose, values=values)
                name, line = claim.name.word, claim.span.line
                result = partial(Result, self._game.source.path, settings, name, level="error", line=line)
                if holds is None:
                    evidence = Evidence("the solver gave up, and there are too many cases to try")
                    results.append(result(status="unknown", method=None, evidence=evidence))
                elif holds:
                    witness = finding if finding.values else None
                    results.append(result(status="proved", method=finding.method, witness=witness))
                else:
                    findings = tuple(expectations.mark(name, [finding]))
                    results.append(result(status="violated", method=finding.method, findings=findings))
        return results


def _form(claim: n.Claim, root: Expr, machine: Machine) -> str:
    """All that a theorem's outcome depends on, down to the words in which it is told."""
    numbers = {expr: number for number, expr in enumerate(root.walk())}
    nodes = [(e.op, _details(e, machine), e.shape, *map(numbers.__getitem__, e.args)) for e in numbers]
    names = {
        kind: machine.words.members.get(kind) for e in numbers if e.op == "var" for kind in _kinds(e.type)
    }
    return repr((claim.name.word, nodes, names, machine.words.labels))


def _details(expr: Expr, machine: Machine) -> object:
    if not isinstance(expr, Within | Select):
        return expr.payload
    site = machine.sites[expr.site]
    return site.span.line, site.before, site.after, expr.allowed if expr.op == "within" else ""


def _kinds(type: Type) -> list[str]:
    return _kinds(type.inner) if type.parts else [type.name]


def _is_decided(outcome: Told) -> bool:
    return outcome[0] is not None


def _decide(game: Game, settings: Settings, claim: n.Claim, effort: float) -> Iterator[Told]:
    parts = components(game, settings)
    theorem, machine, name = lower_theorem(parts, claim), parts.machine, claim.name.word
    decision = decide(theorem, Budget(150_000 * effort, 200 * effort))
    if decision.truth is None:
        return
    named = ((variable.name, variable.type, value) for variable, value in decision.example)
    values = [(word, parts.show(value, type)) for word, type, value in named if word and type != UNKNOWN]
    if decision.method == "exhaustive" and not (decision.truth and is_universal(theorem)):
        for kind in game.kinds:
            parts.members(kind)
        values = culprits(machine, theorem, ())
    message = f"`{name}` is {'true' if decision.truth else 'false'}"
    if decision.fault:
        site = machine.sites[decision.fault.site]
        told = site.message(decision.fault.value, machine.words)
        message = f"reading `{name}` gives a `{site.check}` fault at line {site.span.line}: {told}"
    yield decision.truth, message, decision.method, tuple(values)
