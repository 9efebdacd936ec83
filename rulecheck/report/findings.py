"""Prints one finding: where, why, the play that leads to it, and the values at fault."""

from collections.abc import Sequence
from itertools import groupby

from rich.console import Console
from rich.text import Text

from rulecheck.checking.results import Finding, Move
from rulecheck.diagnostics import Span, counted, printable
from rulecheck.report.printing import say

_COLOURS = {"error": "bold red", "warning": "bold yellow", "expected": "bold cyan"}
_MOST_VALUES = 16
_LONGEST_VALUE = 300


def show_heading(console: Console, level: str, subject: str, scope: str = "") -> None:
    console.print()
    rest = printable(f" {subject}"), "bold"
    console.print(
        Text.assemble((f"{level}:", _COLOURS[level]), rest, printable(f", {scope}" if scope else ""))
    )


def show_place(console: Console, span: Span, rule: str = "") -> None:
    if span.line:
        console.print(
            Text(printable(f"  {span.source.path}:{span.line}" + (f", in {rule}" if rule else ""))),
            soft_wrap=True,
        )
        say(console, f"{span.line} | {span.source.line(span.line).strip()}", "dim", 2)


def show_finding(console: Console, finding: Finding, setting: str = "", most_lines: int = 30) -> None:
    say(console, f"{finding.message[:1].upper()}{finding.message[1:]}.", indent=2)
    if finding.expected is not None:
        say(console, f"Expected: {finding.expected}", "cyan", 2)
    show_place(console, finding.span, finding.rules[0] if finding.rules and not finding.is_claim else "")
    if finding.prose:
        say(console, finding.prose, "italic", 2)
    if finding.help and finding.expected is None:
        say(console, f"help: {finding.help}", indent=2)
    if finding.trace is None:
        if not finding.help and finding.method not in ("example", "replay"):
            say(console, f"Shown by {method_name(finding.method)}.", indent=2)
    elif most_lines:
        title = "The shortest play" if finding.shortest else "The play"
        steps = counted(len(finding.trace), "step") if finding.trace else "before anyone moves"
        say(
            console,
            f"{title} ({', '.join(filter(None, [setting, steps]))}){':' if finding.trace else '.'}",
            indent=2,
        )
        show_moves(console, finding.trace, finding.loop_from, most_lines)
    if finding.twin is not None and most_lines:
        pairs = enumerate(zip(finding.trace or (), finding.twin, strict=False), 1)
        forks = [step for step, (one, other) in pairs if (one.by, one.pick) != (other.by, other.pick)]
        where = f", which first differs at step {forks[0]}" if forks else ""
        say(console, f"{finding.twin_title}{where}:", indent=2)
        show_moves(console, finding.twin, None, most_lines)
    if finding.values:
        say(console, "Values:", indent=2)
    for name, value in finding.values[:_MOST_VALUES]:
        say(console, f"{name} = {value[:_LONGEST_VALUE]}{'...' * (len(value) > _LONGEST_VALUE)}", indent=4)
    if len(finding.values) > _MOST_VALUES:
        say(console, f"and {len(finding.values) - _MOST_VALUES} more", "dim", 4)


def show_moves(console: Console, moves: Sequence[Move], loop_from: int | None, most_lines: int) -> None:
    lines, done = [], 0
    start = len(moves) if loop_from is None else loop_from
    for _, run in groupby(
        enumerate(moves), key=lambda step: (step[1].telling, step[1].line, step[0] >= start)
    ):
        group = [move for _, move in run]
        picks = [move.shown for move in group]
        is_repeated = len(picks) > 2 and len(set(picks)) == 1
        told = group[0].telling.replace("{}", picks[0] if is_repeated else ", ".join(picks), 1)
        told += f", {len(picks)} times" if is_repeated else ""
        steps = f"{done + 1}-{done + len(group)}" if len(group) > 1 else f"{done + 1}"
        lines += ["and then, over and over:"] if done == start else []
        lines.append(f"{steps:>5}. {told} (line {group[0].line})")
        done += len(group)
    if len(lines) > most_lines:
        head = most_lines // 4
        lines[head : head + len(lines) - most_lines + 1] = ["  ... (replay shows every step)"]
    for line in lines:
        say(console, line, indent=2)


def method_name(method: str) -> str:
    names = {
        "exhaustive": "exhaustive search",
        "static": "static argument",
        "solver": "the solver",
        "witness": "a play",
    }
    return names.get(method, method)
