"""Prints a game's report: the findings first, and then one table of verdicts."""

import shlex
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from rich.console import Console
from rich.text import Text

from rulecheck.checking.results import Evidence, Finding, GameReport, Result
from rulecheck.diagnostics import counted, listing, printable
from rulecheck.meaning.game import FAULTS, MISSING_EFFECT
from rulecheck.report.findings import method_name, show_finding, show_heading, show_place
from rulecheck.report.printing import say, show_table
from rulecheck.report.scope import scope, setting_list

Occurrence = tuple[Result, Finding]
STALE_ADVICE = "This is proved not to happen. Remove the line, or correct its `in` or `when`."
_MOST_CARDS = 3
_STYLES = {"violated": "red", "unknown": "yellow", "expected": "cyan", "proved": "green"}


def merged_findings(game: GameReport) -> list[list[Occurrence]]:
    """Each finding with all of its occurrences, the shortest play first; errors come before the rest."""
    groups: dict[object, list[Occurrence]] = {}
    for result in game.results:
        for finding in result.findings:
            place = None if result.check in ("endless", "trap") else finding.span
            groups.setdefault((result.check, place, finding.expected), []).append((result, finding))
    for group in groups.values():
        group.sort(key=lambda found: len(found[1].trace or ()))
    return sorted(groups.values(), key=lambda g: (g[0][1].expected is not None, g[0][0].level != "error"))


def scope_of(group: list[Occurrence], game: GameReport) -> str:
    configurations = [result.config for result, _ in group if result.config]
    words = scope(configurations, game.configurations) if configurations else ""
    return words.removesuffix(" only") if group[0][0].is_oversight else words


def show_game(console: Console, game: GameReport, traces: dict[int, Path]) -> None:
    console.print(Text.assemble((printable(game.title), "bold"), printable(f"  {game.file}")), soft_wrap=True)
    say(console, f"Checked {game.covered}.")
    for example in game.examples:
        if example.failure:
            show_heading(console, "error", f'the {example.kind} "{example.title}" fails')
            show_finding(console, example.failure)
    for stale in game.stale:
        show_heading(console, "error", f"`expect {stale.check}` is stale")
        say(console, STALE_ADVICE, indent=2)
        show_place(console, stale.span)
    groups = merged_findings(game)
    # A sheet that is still being worked through may have a hundred such cards.
    cards = [group for group in groups if group[0][0].check == MISSING_EFFECT and not group[0][0].config]
    for group in (group for group in groups if group not in cards[_MOST_CARDS:]):
        result, finding = group[0]
        level = result.level if finding.expected is None else "expected"
        show_heading(console, level, result.check, scope_of(group, game))
        setting = setting_list(result.config, game.defaults) if result.config else ""
        show_finding(console, finding, setting, 8 if level == "expected" else 30)
        if id(finding) in traces:
            _show_replay(console, "Replay it", traces[id(finding)])
        if cards[_MOST_CARDS:] and group is cards[_MOST_CARDS - 1]:
            more = [other[0][1] for other in cards[_MOST_CARDS:]]
            names = (other.rules[0] + " (expected)" * (other.expected is not None) for other in more)
            say(console, f"The same goes for {listing(names)}.", indent=2)
    _show_unknown(console, game)
    if game.is_remembered and any(result.evidence for result in game.results):
        console.print()
        say(
            console, "Nothing has changed since the last check. To try again, use `--effort 3` or `--strict`."
        )
    console.print()
    if game.results:
        show_table(console, ["Check", "Verdict", "Proved by"], list(_verdict_rows(game)))
    for result, witness in witnesses(game):
        if id(witness) in traces:
            _show_replay(
                console,
                "See a win" if result.check == "unwinnable" else f"See {result.check}",
                traces[id(witness)],
            )
    if any(result.check in FAULTS and result.status == "violated" for result in game.results):
        say(console, "Where a fault cuts play short, the other verdicts hold only up to that fault.")
    passed = sum(not example.failure for example in game.examples)
    examples = f"{passed} of {counted(len(game.examples), 'example')} passed. " if game.examples else ""
    coverage = f"Plays ran {game.blocks_run} of {counted(game.blocks, 'rule block')}." if game.results else ""
    say(console, examples + coverage or "There are no examples.")


def witnesses(game: GameReport) -> list[Occurrence]:
    first: dict[str, Occurrence] = {}
    for result in game.results:
        if result.witness:
            first.setdefault(result.check, (result, result.witness))
    return list(first.values())


def _show_replay(console: Console, words: str, path: Path) -> None:
    console.print(Text(printable(f"  {words}: rulecheck replay {shlex.quote(str(path))}")), soft_wrap=True)


def by_check(game: GameReport) -> dict[str, list[Result]]:
    found: dict[str, list[Result]] = {}
    for result in game.results:
        found.setdefault(result.check, []).append(result)
    return found


def _show_unknown(console: Console, game: GameReport) -> None:
    for check, results in by_check(game).items():
        unsettled = [result for result in results if result.evidence]
        if unsettled and (evidence := unsettled[0].evidence):
            where = (
                scope([r.config for r in unsettled if r.config], game.configurations)
                if results[0].config
                else ""
            )
            console.print()
            console.print(
                Text.assemble(
                    ("unknown:", "bold yellow"),
                    (f" {check}", "bold"),
                    printable(f", {where}" if where else ""),
                )
            )
            show_evidence(console, evidence)


def show_evidence(console: Console, evidence: Evidence) -> None:
    say(console, f"{evidence.reason[:1].upper()}{evidence.reason[1:]}.", indent=2)
    if evidence.values:
        say(
            console,
            "It would break from a position like this one, which no play is known to reach:",
            indent=2,
        )
        say(console, ", ".join(f"{name} = {value}" for name, value in evidence.values.items()), indent=4)
    if evidence.plays:
        tried = f"{counted(evidence.plays, 'play')} of up to {counted(evidence.longest_play, 'step')}"
        every = f", and every play of up to {counted(evidence.depth, 'step')}" if evidence.depth else ""
        say(console, f"Tried {tried}{every}.", indent=2)
    if evidence.help:
        say(console, f"help: {evidence.help}", indent=2)


def _verdict_rows(game: GameReport) -> Iterator[list[str | Text]]:
    for check, results in by_check(game).items():
        counts = Counter("expected" if result.expected else result.status for result in results)
        verdicts = [
            Text(word if len(counts) == 1 else f"{word} in {counts[word]}", style)
            for word, style in _STYLES.items()
            if counts[word]
        ]
        methods = dict.fromkeys(method_name(r.method) for r in results if r.status == "proved" and r.method)
        yield [check, Text(", ").join(verdicts), listing(methods, "or") if methods else ""]
