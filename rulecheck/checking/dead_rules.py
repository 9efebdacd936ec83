"""Finds the blocks that run in no play of any configuration checked."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from rulecheck.budget import Budget
from rulecheck.checking.configurations import nearby
from rulecheck.checking.expectations import Expectations
from rulecheck.checking.results import Evidence, Finding, GameReport, Result, Status
from rulecheck.checking.verdicts import Verdicts, weakest
from rulecheck.diagnostics import RulesError, counted, listing
from rulecheck.lowering.lower import lower
from rulecheck.meaning.game import Game
from rulecheck.syntax import nodes as n


def judge_blocks(game: Game, report: GameReport, verdicts: Sequence[Verdicts]) -> tuple[Result, set[int]]:
    """Gives the verdict on `dead_rule` and the expectations that it disproves, and fills in the coverage."""
    blocks = list(game.blocks.items())
    run = set[int]().union(*(v.blocks_run for v in verdicts))
    lowered = set[int]().union(*(v.blocks for v in verdicts))
    absent = {number for number, (block, _) in enumerate(blocks) if number not in lowered}
    absent -= {number for number in absent if blocks[number][1] in _scenery(game)}
    counted_in = lowered | _never_switched_on(game, absent) if all(v.results for v in verdicts) else lowered
    idle = sorted(counted_in - run)
    dead = [b for b in idle if all(v.results and (b in v.blocks_dead or b not in v.blocks) for v in verdicts)]
    inner = {node for number in dead for s in blocks[number][0].statements for node in s.walk()}
    checked, findings = report.configurations, []
    others = islice(nearby(game), len(checked) + 1) if dead else ()
    is_partial = any(settings not in checked for settings in others)
    for number in (number for number in dead if blocks[number][0] not in inner):
        block, rule = blocks[number]
        message = f"the rule `{rule.name.word}` never runs" if block is rule.body else "this block never runs"
        message += " with the settings checked, though it may with others" * is_partial
        method = weakest([v.blocks_dead[number] for v in verdicts if number in v.blocks_dead])
        findings.append(Finding(message, method, block.span, (rule.name.word,)))
    expectations = [Expectations(game, settings) for settings in report.configurations]
    for place, finding in enumerate(findings):
        reasons = (e.reason("dead_rule", finding.rules) for e in expectations)
        findings[place] = replace(finding, expected=next((r for r in reasons if r is not None), None))
    findings.sort(key=lambda finding: finding.expected is not None)
    report.blocks, report.blocks_run = len(counted_in), len(run)
    report.blocks_not_run = [blocks[number][0].span for number in idle]
    evidence = None
    if unsettled := [blocks[number][0].span for number in idle if number not in dead]:
        places = [f"{Path(span.source.path).name}:{span.line}" for span in unsettled[:12]]
        places += [f"{len(unsettled) - 12} more"] if len(unsettled) > 12 else []
        evidence = Evidence(f"no play has yet run {counted(len(unsettled), 'block')}: {listing(places)}")
    elif not all(v.results for v in verdicts):
        evidence = Evidence("the time ran out")
    status: Status = "violated" if findings else "unknown" if evidence else "proved"
    method_used = findings[0].method if findings else None if evidence else "witness"
    line = findings[0].span.line if findings else None
    result = Result(
        report.file, None, "dead_rule", status, method_used, "warning", line, tuple(findings), None, evidence
    )
    suspects = {blocks[number][1].name.word for number in idle}
    disproved = {
        place
        for place, e in enumerate(game.all(n.Expect))
        if e.check.word == "dead_rule" and not (e.rule.word in suspects if e.rule else suspects)
    }
    return result, disproved


def _scenery(game: Game) -> set[n.Rule]:
    """The rules that examples use and play does not."""

    def called(roots: Sequence[n.Node]) -> set[n.Rule]:
        found, pending = set[n.Rule](), list(roots)
        while pending:
            for node in pending.pop().walk():
                symbol = game.called_rule(node) if isinstance(node, n.Apply) else None
                if symbol and isinstance(symbol.node, n.Rule) and symbol.node not in found:
                    found.add(symbol.node)
                    pending.append(symbol.node)
        return found

    return called(game.all(n.Example)) - called([game.play])


def _never_switched_on(game: Game, absent: set[int]) -> set[int]:
    """Of the blocks that lowering left out, those that no other setting brings back."""
    budget, left = Budget(200, 3), set(absent)
    for settings in nearby(game) if absent else ():
        if not left:
            break
        if budget.is_spent:
            # Some setting not yet tried may switch them on, unless their rule is never called at all.
            used = {
                game.called_rule(node)
                for rule in game.all(n.Rule)
                for node in rule.walk()
                if isinstance(node, n.Apply)
            }
            uncalled = {rule for rule in game.all(n.Rule) if game.meanings.get(rule.name) not in used} - {
                game.play
            }
            return {
                number
                for number, rule in enumerate(game.blocks.values())
                if number in left and rule in uncalled
            }
        budget.spend(1)
        with suppress(RulesError):
            left -= lower(game, settings).marks
    return left
