"""Tells of the checker's messages and of configurations, on the pages that show its report."""

import re
from collections.abc import Sequence
from typing import Any

from markupsafe import Markup

from rulecheck.checking.results import GameReport
from rulecheck.diagnostics import Span
from rulecheck.machine.program import Settings
from rulecheck.meaning.game import Game
from rulecheck.publish.english.grammar import capitalised
from rulecheck.publish.reports import verdicts
from rulecheck.publish.text.clauses import without_references
from rulecheck.publish.text.markup import Files, fill, text
from rulecheck.publish.text.names import anchor, place_of, without_folders
from rulecheck.publish.text.variants import variants
from rulecheck.report.scope import scope, setting_list
from rulecheck.syntax import nodes as n
from rulecheck.value_types import PLAYER


class ReportNarrator:
    """Tells of one game's report, with links from any page in that game's folder."""

    def __init__(self, game: Game, report: GameReport) -> None:
        self._game, self._report = game, report
        self._pages = {r.name.word: anchor("ruling", r.name.word) for r in game.all(n.Ruling)}
        self._pages |= {o.name.word: anchor("option", o.name.word) for o in game.all(n.Option)}

    def page(self, name: str, **values: Any) -> Files:
        return {name: fill(name, tell=self, verdicts=verdicts, title=self._game.title, **values)}

    def sentence(self, message: str) -> Markup:
        """A message of the checker's. It names no folder of the machine that published it."""
        pieces = f"{capitalised(without_folders(self._game, message))}.".split("`")
        return Markup().join(
            Markup("<code>{}</code>").format(text(piece)) if place % 2 else _spaced(self._seated(piece))
            for place, piece in enumerate(pieces)
        )

    def heading(self, check: str) -> str:
        return verdicts.heading_of(check, self._game.claims)

    def excuse(self, reason: str) -> str:
        """The text of an `expect`."""
        return without_references(self._game, reason)

    def place(self, span: Span) -> str:
        return place_of(self._game, span)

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

    def _seated(self, words: str) -> str:
        """The checker calls the seats P1, P2 and so on, but the other pages use the designer's labels."""
        labels = variants(self._game).parts().machine.words.labels
        return re.sub(r"\bP\d+\b", lambda seat: labels.get((PLAYER.name, seat[0])) or seat[0], words)

    def _linked(self, words: str) -> Markup:
        words = re.sub(r"= (true|false)\b", lambda value: "= on" if value[1] == "true" else "= off", words)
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
