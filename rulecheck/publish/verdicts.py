"""Puts checks, verdicts and configurations into a player's words."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from rulecheck.checking.results import GameReport, Result
from rulecheck.diagnostics import Span
from rulecheck.machine.program import Settings
from rulecheck.meaning.game import Game
from rulecheck.publish.markup import text
from rulecheck.publish.prose import anchor
from rulecheck.report.scope import scope, setting_list
from rulecheck.syntax import nodes as n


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
    "runaway": ("Does every rule finish?", "No rule repeats for ever without a choice, roll or draw."),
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
    "vacuous": ("Does every claim apply?", "No claim is true only because it never applies."),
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


def spoken(name: str) -> str:
    return capital(name.replace("_", " ").strip() or name)


def capital(words: str) -> str:
    return words[:1].upper() + words[1:]


def heading_of(check: str) -> str:
    return BUILT_IN[check][0] if check in BUILT_IN else f"“{spoken(check)}”"


class Teller:
    """Tells of one game's report, with links from any page in that game's folder."""

    def __init__(self, game: Game, report: GameReport) -> None:
        self._report, self._folder = report, Path(game.source.path).parent
        self._pages = {r.name.word: anchor("ruling", r.name.word) for r in game.all(n.Ruling)}
        self._pages |= {o.name.word: anchor("option", o.name.word) for o in game.all(n.Option)}
        self._files = {declaration.span.source.path for declaration in game.declarations}

    def sentence(self, message: str) -> Markup:
        """A message of the checker's. It names no folder of the machine that published it."""
        for path in sorted(self._files, key=len, reverse=True):
            message = message.replace(path, self._file_name(path))
        pieces = f"{capital(message)}.".split("`")
        return Markup().join(
            Markup("<code>{}</code>").format(text(piece)) if place % 2 else _spaced(piece)
            for place, piece in enumerate(pieces)
        )

    def place(self, span: Span) -> str:
        return f"{self._file_name(span.source.path)}, line {span.line}"

    def scope(
        self, among: Sequence[Settings], checked: Sequence[Settings] = (), counts: bool = False
    ) -> Markup:
        checked = checked or self._report.configurations
        told = scope(among, checked).removesuffix(" only")
        is_counted = counts and told.startswith("with")
        return self._linked(
            f"in {len(among)} of {len(checked)} configurations, {told}" if is_counted else told
        )

    def settings(self, settings: Settings, leaving_out: str = "") -> Markup:
        shown = {name: value for name, value in settings.items() if name != leaving_out}
        return self._linked(setting_list(shown, self._report.defaults))

    def plain_settings(self, settings: Settings) -> str:
        return setting_list(settings, self._report.defaults).replace("_", " ")

    def _file_name(self, path: str) -> str:
        file = Path(path)
        return file.relative_to(self._folder).as_posix() if file.is_relative_to(self._folder) else file.name

    def _linked(self, words: str) -> Markup:
        pieces = re.split(r"(\w+)(?= = )", words)
        return Markup().join(
            Markup('<a href="rulings.html#{}">{}</a>').format(
                self._pages[piece], text(piece.replace("_", " "))
            )
            if place % 2 and piece in self._pages
            else _spaced(piece.replace("_", " "))
            for place, piece in enumerate(pieces)
        )


def _spaced(words: str) -> Markup:
    """As `text`, but with the spaces at either end kept."""
    return " " * words.startswith(" ") + text(words) + " " * (words.endswith(" ") and words != " ")
