"""Finds the blocks that run in no play of any configuration."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rulecheck.checking.elsewhere import Doubt, Elsewhere
from rulecheck.checking.expectations import Expectations
from rulecheck.checking.results import Evidence, Finding, GameReport, Result, Status
from rulecheck.checking.verdicts import Verdicts, weakest
from rulecheck.diagnostics import Span, counted, listing
from rulecheck.meaning.game import Game
from rulecheck.syntax import nodes as n

_MOST_PLACES = 12


class Blocks:
    """What became of each block in the configurations checked."""

    def __init__(self, game: Game, verdicts: Sequence[Verdicts]) -> None:
        self._game, self._verdicts, self._blocks = game, verdicts, list(game.blocks.items())
        self._names = {rule: [name] for rule, name in game.procedures.items()}
        for block in game.all(n.Card):
            cards = [game.meanings[card].name for card in block.cards]
            self._names |= {line: cards for line in block.abilities if isinstance(line, n.Effect)}
        # What a formula works out leaves no record, so such a block may matter without ever running.
        # A `check` is tested only where it really runs.
        formulas = self._formulas = game.rules_in_formulas()
        judged = {
            number
            for number, (block, rule) in enumerate(self._blocks)
            if rule not in formulas or any(isinstance(line, n.Check) for line in block.statements)
        }
        self._run = set[int]().union(*(v.blocks_run for v in verdicts)) & judged
        self._lowered = set[int]().union(*(v.blocks for v in verdicts)) & judged
        self._is_finished = all(v.results for v in verdicts)
        called, scenery = {game.play, *game.rules_run_by([game.play])}, game.rules_run_by(game.all(n.Example))
        self._uncalled: set[int] = set()
        self.doubts: set[Doubt] = set()
        """The blocks that are proved never to run here, but which other settings may run."""
        for number, (_, rule) in enumerate(self._blocks if self._is_finished else ()):
            if number not in judged:
                continue
            if number in self._lowered:
                if all(number in v.blocks_dead or number not in v.blocks for v in verdicts):
                    self.doubts.add(Doubt("idle", number))
            elif rule in called:
                self.doubts.add(Doubt("absent", number))
            elif rule not in scenery:
                self._uncalled.add(number)

    def judge(self, report: GameReport, elsewhere: Elsewhere) -> tuple[Result, set[int]]:
        """Gives the verdict on `dead_rule` and the expectations that it disproves. Fills in the coverage."""
        dead, doubted, excused = dict.fromkeys(self._uncalled, "static"), set[int](), set[int]()
        for doubt in self.doubts:
            number = int(doubt.subject)
            is_switched_off = doubt.kind == "absent" and not elsewhere.tried_all_ends
            if method := elsewhere.never.get(doubt):
                here = [v.blocks_dead[number] for v in self._verdicts if number in v.blocks_dead]
                dead[number] = weakest([method, *here])
            else:
                (excused if doubt in elsewhere.happens or is_switched_off else doubted).add(number)
        counted_in = (self._lowered | dead.keys() | doubted) - excused
        idle = sorted(counted_in - self._run)
        report.blocks, report.blocks_run = len(counted_in), len(self._run)
        report.blocks_not_run = self._spans(idle)
        reasons = []
        if unsettled := self._spans([b for b in idle if b not in dead and b not in doubted]):
            reasons.append(f"no play has yet run {_places(unsettled)}")
        if doubted:
            reasons.append(
                f"only settings that were not checked could run {_places(self._spans(sorted(doubted)))}"
            )
        if not (reasons or self._is_finished):
            reasons.append("the time ran out")
        findings, evidence = self._findings(report, dead), Evidence("; ".join(reasons)) if reasons else None
        status: Status = "violated" if findings else "unknown" if evidence else "proved"
        method_used = findings[0].method if findings else None if evidence else "witness"
        line = findings[0].span.line if findings else None
        result = Result(
            report.file, None, "dead_rule", status, method_used, "warning", line, findings, None, evidence
        )
        # A block that is switched off here may be dead where it is on.
        suspects = {name for number in {*idle, *excused} for name in self._names[self._blocks[number][1]]}
        disproved = {
            place
            for place, e in enumerate(self._game.all(n.Expect))
            if e.check.word == "dead_rule" and not (e.rule.word in suspects if e.rule else suspects)
        }
        return result, disproved

    def _spans(self, numbers: Sequence[int]) -> list[Span]:
        return [self._blocks[number][0].span for number in numbers]

    def _findings(self, report: GameReport, dead: dict[int, str]) -> tuple[Finding, ...]:
        blocks, findings = self._blocks, []
        inner = {node for number in dead for s in blocks[number][0].statements for node in s.walk()}
        expectations = [Expectations(self._game, settings) for settings in report.configurations if dead]
        for number in sorted(number for number in dead if blocks[number][0] not in inner):
            block, rule = blocks[number]
            names = listing(f"`{name}`" for name in self._names[rule])
            whole = f"the rule {names}" if isinstance(rule, n.Rule) else f"this effect of {names}"
            message = f"{whole if block is rule.body else 'this block'} never runs"
            message += " outside `after`, so its `check` is never tested" * (rule in self._formulas)
            finding = Finding(message, dead[number], block.span, tuple(self._names[rule]))
            reasons = (e.reason("dead_rule", finding.rules) for e in expectations)
            findings.append(replace(finding, expected=next((r for r in reasons if r is not None), None)))
        return tuple(sorted(findings, key=lambda finding: finding.expected is not None))


def _places(spans: Sequence[Span]) -> str:
    places = [f"{Path(span.source.path).name}:{span.line}" for span in spans[:_MOST_PLACES]]
    places += [f"{len(spans) - _MOST_PLACES} more"] if len(spans) > _MOST_PLACES else []
    return f"{counted(len(spans), 'block')}: {listing(places)}"
