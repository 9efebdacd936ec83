"""Puts checks and verdicts into a player's words."""

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass

from rulecheck.checking.results import GameReport, Result
from rulecheck.publish.text.names import title_of


@dataclass(frozen=True)
class Verdict:
    name: str
    sign: str
    label: str


VIOLATED = Verdict("violated", "✗", "Violated")
EXPECTED = Verdict("expected", "!", "Expected flaw")
UNKNOWN = Verdict("unknown", "?", "Unknown")
PROVED = Verdict("proved", "✓", "Proved")
VERDICTS = (VIOLATED, EXPECTED, UNKNOWN, PROVED)
"""The worst first."""

BUILT_IN = {
    "stuck": ("Is there always a move?", "A player who is asked to choose always has something to pick."),
    "shortage": (
        "Are there always enough pieces?",
        "Whatever must be drawn, moved or rolled is there when it is needed.",
    ),
    "range": (
        "Does everything stay within its limits?",
        "No number or supply goes past its limits, and no rule asks for something that does not exist.",
    ),
    "ambiguous": (
        "Is it always clear who or what is meant?",
        "Where a rule means one player or piece, exactly one fits.",
    ),
    "no_result": (
        "Does every ending have a result?",
        "The game never just stops without a win, a tie or a loss.",
    ),
    "runaway": (
        "Does every rule finish?",
        "No rule repeats for ever without a choice, roll or draw, or sets itself off more often than it may.",
    ),
    "trap": (
        "Does an ending stay within reach?",
        "Whatever has happened so far, play can still come to a stop.",
    ),
    "endless": (
        "Must the game end?",
        "Play stops at last, whatever the players and the luck do.",
    ),
    "unwinnable": ("Can every seat win?", "For each seat at the table, there is some play that it wins."),
    "leak": (
        "Do secrets stay secret?",
        "Nobody can learn something hidden from who is asked next, or from their own options.",
    ),
    "dead_rule": ("Is every rule used?", "Each rule, and each branch of it, comes up in some play."),
    "missing_effect": (
        "Does every card do something?",
        "Each card that has text is named by a rule or has effects.",
    ),
    "vacuous": ("Does every claim apply?", "No claim is true only because it never applies."),
    "idle_seat": ("Does every seat take part?", "Each seat is asked to choose in some play."),
    "ignored_pick": ("Does every choice count?", "What is picked can make a difference."),
    "exposed": (
        "Do secret picks stay off the table?",
        "The next player to choose cannot read a secret pick from what lies face up.",
    ),
    "order_matters": (
        "Are simultaneous turns fair to every seat?",
        "The same picks have the same outcome, whoever is dealt with first.",
    ),
}
"""For each check, its question, and what holds if it is proved."""

METHODS = {
    "static": "static argument",
    "exhaustive": "exhaustive search",
    "induction": "induction",
    "solver": "the Z3 solver",
    "witness": "plays in which it happens",
    "random": "random play",
    "hypothesis": "random play",
    "bounded": "a solver's search of short plays",
}


def verdict_of(result: Result) -> Verdict:
    return EXPECTED if result.expected else next(v for v in VERDICTS if v.name == result.status)


def by_check(report: GameReport) -> dict[str, list[Result]]:
    checks = dict.fromkeys(result.check for result in report.results)
    return {check: [result for result in report.results if result.check == check] for check in checks}


def worst(results: Sequence[Result]) -> Verdict:
    return min(map(verdict_of, results), key=VERDICTS.index)


def tally(report: GameReport) -> list[tuple[Verdict, int]]:
    """How many checks have each verdict as their worst. A flaw does not hide an unknown beside it."""
    counts = Counter[Verdict]()
    for results in by_check(report).values():
        counts.update({worst(results), *(UNKNOWN for result in results if result.evidence)})
    return [(verdict, counts[verdict]) for verdict in reversed(VERDICTS) if counts[verdict]]


def heading_of(check: str, claims: Container[str]) -> str:
    """A claim may have the name of a warning that is not reserved."""
    return BUILT_IN[check][0] if check in BUILT_IN and check not in claims else f"“{title_of(check)}”"
