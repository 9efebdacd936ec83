"""The Balance page: what happens when bots play, for each number of players."""

import re
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path

from markupsafe import Markup

from rulecheck.checking.results import GameReport
from rulecheck.diagnostics import counted
from rulecheck.lowering.lower import lower
from rulecheck.lowering.settings import configure
from rulecheck.machine.words import spell
from rulecheck.meaning.game import Game
from rulecheck.playtest.balance import earnest
from rulecheck.playtest.edges import Verdict
from rulecheck.playtest.effects import Json
from rulecheck.playtest.playtest import MOST_STEPS
from rulecheck.publish.reports import charts
from rulecheck.publish.reports.charts import Row
from rulecheck.publish.reports.narration import ReportNarrator
from rulecheck.publish.reports.trials import Trial
from rulecheck.publish.text.looks import look_of
from rulecheck.publish.text.markup import Files, verbatim
from rulecheck.publish.text.names import title_of, words_of
from rulecheck.publish.text.prose import prose_html, summary
from rulecheck.report import balance_findings as said
from rulecheck.report import edges
from rulecheck.report.balance import ENDINGS
from rulecheck.report.balance_tables import wins_against
from rulecheck.syntax import nodes as n

_IN_BRIEF = {Verdict.EDGE: "Yes", Verdict.NO_EDGE: "No sign of it", Verdict.TOO_FEW: "Too few plays"}
_MOST_MATCHES = 3
_FEWEST_FOR_LEADS = 50
_BOTS = {"search": "Search bot", "random": "Random bot"}


def pages(game: Game, report: GameReport, trials: list[Trial]) -> Files:
    narrator = ReportNarrator(game, report)
    return narrator.page(
        "balance.md",
        tables=[Table(game, trial, narrator) for trial in trials],
        most_steps=MOST_STEPS,
        charts=charts,
        edges=edges,
        said=said,
        percent=edges.percent,
    )


def _cut_off(match: Json) -> list[Row]:
    """Without it, plays that took too long would look like losses."""
    return [Row("Cut off before the end", match["unfinished"])] * bool(match["unfinished"]["count"])


class Table:
    """What the page shows of one number of players, in the names that the rulebook uses."""

    def __init__(self, game: Game, trial: Trial, narrator: ReportNarrator) -> None:
        self._game, self._narrator, self._words = game, narrator, lower(game, trial.settings).words
        self._aids = {node.name.word: node for node in game.aids if isinstance(node, n.Measure | n.Strategy)}
        self.trial, self.players = trial, int(trial.settings["players"])
        self.seats = {f"P{seat + 1}": look_of(self._words, "Player", seat) for seat in range(self.players)}
        self.report: Json = trial.report or {}
        """Its own figures are those of random play."""
        self.earnest = earnest(self.report) if self.report else None
        self.figures = self.earnest or self.report
        """The best that there are."""

    def findings(self) -> Iterator[Markup]:
        """One for each subject."""
        report, figures = self.report, self.figures
        if self.trial.solution:
            yield self.best_play()[0]
        if report["faults"]["count"] == report["plays"]:
            yield self._told("The rules broke down in every random play.")
        fairness = list(said.fairness(report, {seat: look.label for seat, look in self.seats.items()}))
        # The report begins with who played, and a reader wants first to know what came of it.
        how = self._told(fairness.pop(0)) if report["skilled"] else Markup()
        yield _glossed(self._told(*fairness), how)
        if self.has_telling_cards:
            yield self._told(*said.of_cards(report, self.card))
        elif report["cards"]:
            yield self._told("There are too few plays to tell which cards are strong.")
        if report["tournament"]:
            yield self._told(*self._of_strategies(), *said.of_tournament(report["tournament"]))
        setting = "" if self.earnest else "In random play, "
        for name, measure in figures["measures"].items():
            for sentence in said.of_measures({"measures": {name: measure}}):
                yield _glossed(self._told(setting + sentence), summary(self._game, self._aids[name].prose))
        leads = [*said.of_leads(figures), *filter(None, [self.doubt_of_leads])]
        yield from filter(None, [self._told(*leads), self._told(*said.of_skill(report))])

    @property
    def doubt_of_leads(self) -> str:
        plays = self.figures["plays"]
        is_thin = self.figures["leads"] and plays < _FEWEST_FOR_LEADS
        return f"That is from only {counted(plays, 'play')}, too few to rely on." if is_thin else ""

    def _of_strategies(self) -> Iterator[str]:
        """How the designer's own plans fare against each other, if there are few enough to list."""
        own, matches = set(self._game.strategies), self.report["tournament"]["matches"]
        between = [match for match in matches if {match["bot"], match["against"]} <= own]
        for match in between if len(between) <= _MOST_MATCHES else ():
            sides = [(f"`{match['bot']}`", match["wins"]), (f"`{match['against']}`", match["rival_wins"])]
            (ahead, more), (behind, less) = sides[::-1] if match["ahead"] == "rival" else sides
            crowd = f"With one seat on {sides[0][0]} and the rest on {sides[1][0]}, " * (self.players > 2)
            gap = f"{edges.percent(more['rate'] or 0)} against {edges.percent(less['rate'] or 0)}"
            if match["ahead"]:
                yield f"{crowd}{ahead} wins more often than {behind}, {gap}."
            elif match["verdict"] == Verdict.NO_EDGE:
                yield f"{crowd}{ahead} and {behind} differ by no more than luck could explain, {gap}."

    @property
    def has_telling_cards(self) -> bool:
        return charts.is_telling(self.report["cards"])

    @property
    def has_telling_choices(self) -> bool:
        return self.has_telling_cards or bool(self.other_choices())

    def best_play(self) -> list[Markup]:
        """The main finding comes first."""
        assert self.trial.solution
        return [self._narrator.sentence(s.removesuffix(".")) for s in self.trial.solution.sentences]

    def forced_line(self) -> list[Markup]:
        """The last is how it ends."""
        solution = self.trial.solution
        lines = solution.line_text if solution and self.forcing_seats else []
        return [self._narrator.sentence(line.removesuffix(".")) for line in lines]

    @property
    def forcing_seats(self) -> list[str]:
        sides = self.trial.solution.sides if self.trial.solution else []
        return next((side.name.split("+") for side in sides if side.forces_win), [])

    def command(self) -> str:
        """Seats the bot that plays best wherever the win can be forced."""
        usual = configure(self._game, {})
        pins = [
            f"{name}={spell(value)}"
            for name, value in self.trial.settings.items()
            if usual.get(name) != value
        ]
        flags = [
            *(("--set", pin) for pin in pins),
            *(("--bot", f"{seat}=best") for seat in self.forcing_seats),
        ]
        words = (word for flag in flags for word in flag)
        return shlex.join(["rulecheck", "play", Path(self._game.source.path).name, *words])

    def order_in_brief(self) -> str:
        """Whether the turn order matters, for a cell of the table that sums the page up."""
        edge = self.earnest and self.earnest["edges"]["order"]
        if edge and edge["verdict"] == Verdict.EDGE and "wins_by_team" in self.figures:
            return "It or the teams do"
        return _IN_BRIEF[edge["verdict"]] if edge else "-"

    def order_rows(self, figures: Json) -> list[Row]:
        shares = enumerate(figures["wins_by_order"])
        return [Row(f"{edges.ordinal(place)} player wins", share) for place, share in shares]

    def result_rows(self, figures: Json) -> list[Row]:
        """That no play broke down or ran on is worth a line. That none was tied is not."""
        wins, is_by_team = figures["wins"], "wins_by_team" in figures
        rows = [
            Row(f"{look.label} wins", wins[seat], "seat", look.colour) for seat, look in self.seats.items()
        ]
        shown = (key for key in ENDINGS if figures[key]["count"] or key in ("faults", "unfinished"))
        return rows + [
            Row(ENDINGS[key], figures[key], key) for key in shown if key != "shared" or not is_by_team
        ]

    def team_rows(self, figures: Json) -> list[Row]:
        shares = figures.get("wins_by_team", {}).items()
        return [Row(edges.team_wins(team if team == "none" else self.value(team)), s) for team, s in shares]

    def role_rows(self, role: str) -> list[Row]:
        return [Row(self.value(name), share) for name, share in self.figures["roles"][role].items()]

    def measure_rows(self) -> list[Row]:
        """Those that are true or false, and that had a value in some play."""
        shares = {
            name: m for name, m in self.figures["measures"].items() if m["kind"] == "share" and m["plays"]
        }
        return [Row(title_of(name), m | {"rate": m["value"]}, "search") for name, m in shares.items()]

    def lead_rows(self) -> list[Row]:
        return [Row("Half-time leader loses", self.figures["leads"]["comebacks"], "search")]

    def duel_rows(self) -> list[Row]:
        duel = self.report["search"]
        usual = Row("A random bot in its place", {"rate": duel["random_rate"]})
        return [Row(_BOTS["search"], duel, "search"), *_cut_off(duel), usual]

    def rung_rows(self, rung: Json) -> list[Row]:
        below = said.rung_name(rung["against"]) if rung["against"] else _BOTS["random"]
        above = Row(said.rung_name(rung["rounds"]), rung["wins"], "search")
        return [above, Row(below, rung["rival_wins"]), *_cut_off(rung)]

    def tournament_rows(self, bot: str) -> list[Row]:
        shares = wins_against(self.report["tournament"], self.players)
        rivals = (other for other in self.report["tournament"]["bots"] if other != bot)
        return [Row(f"Against {words_of(self.bot(other))}", shares[bot, other], "search") for other in rivals]

    def other_choices(self) -> list[Json]:
        """Those that the chart of cards does not already cover."""
        judged = {(card["file"], card["line"], card["pick"], card["name"]) for card in self.report["cards"]}
        return [
            choice
            for choice in self.report["choices"]
            if charts.is_telling(choice["options"])
            if any(
                (choice["file"], choice["line"], choice["pick"], o["name"]) not in judged
                for o in choice["options"]
            )
        ]

    def card_rules(self) -> list[str]:
        return list(dict.fromkeys(card["rule"] for card in self.report["cards"]))

    def bot(self, name: str) -> str:
        return _BOTS.get(name) or title_of(name)

    def prose(self, aid: str) -> Markup:
        node = self._aids.get(aid)
        return prose_html(self._game, node.prose if node else None, self.trial.settings)

    def card(self, name: str) -> str:
        return self._label(name, self._words.cards)

    def value(self, name: str) -> str:
        """A number stays one, even if some card is called that."""
        return name if name.isdigit() else self._label(name, self._words.members.keys())

    def _label(self, name: str, kinds: Iterable[str]) -> str:
        """A name that several types show in different ways is left as it is."""
        words = self._words
        labels = {words.labels.get((kind, name)) for kind in kinds if name in words.members.get(kind, ())}
        return (labels.pop() if len(labels) == 1 else None) or name.replace("_", " ")

    def _told(self, *sentences: str) -> Markup:
        """The report puts the name of a rule, measure or strategy in backticks. Here it becomes words."""
        names = "|".join(map(re.escape, [*self._aids, *self._game.procedures.values()]))
        told = []
        for sentence in sentences:
            opening, *pieces = re.split(f"`({names})`", " ".join(sentence.split()))
            line = verbatim(opening)
            for name, after in zip(pieces[::2], pieces[1::2], strict=True):
                words = words_of(name) if line else title_of(name)
                line += Markup("<em>{}</em>{}").format(verbatim(words), verbatim(after))
            told.append(line)
        return Markup(" ").join(told)


def _glossed(finding: Markup, gloss: Markup) -> Markup:
    return Markup('{} <span class="rs-aside rs-gloss">{}</span>').format(finding, gloss) if gloss else finding
