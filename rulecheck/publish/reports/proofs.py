"""The Proofs page: each check and claim, its verdicts, and the plays behind them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from markupsafe import Markup

from rulecheck.checking.results import Evidence, Finding, GameReport, Move, Result
from rulecheck.diagnostics import listing
from rulecheck.machine.program import Settings
from rulecheck.meaning.game import FAULTS, Game
from rulecheck.publish.english import tell_expression
from rulecheck.publish.reports import verdicts
from rulecheck.publish.reports.narration import ReportNarrator
from rulecheck.publish.reports.verdicts import Verdict, verdict_of
from rulecheck.publish.table import stepper
from rulecheck.publish.text.cards import block_of, card_anchor, card_named, row_of, written_on
from rulecheck.publish.text.markup import Files, text
from rulecheck.publish.text.names import anchor, title_of
from rulecheck.publish.text.prose import prose_html
from rulecheck.publish.text.variants import tell_value, variants
from rulecheck.report.summary import merged_findings
from rulecheck.syntax import nodes as n

_MOST_CELLS = 128
_OF_PLAY = ("endless", "trap", "unwinnable", "idle_seat")
"""The checks whose findings are no one rule's fault."""
_OPENINGS = {
    "decreasing": "This number falls with each lap of its loop",
    "always": "At every point of every play",
    "finally": "Whenever the game ends",
    "possible": "At some point of some play",
    "theorem": "Of the components and numbers alone",
    "check": "At one point",
}


@dataclass
class Play:
    label: str
    moves: tuple[Move, ...]
    loop_from: int | None
    stepper: Markup
    """Empty if the game is beyond the engine that runs in the page."""


@dataclass
class Case:
    """A finding or a witness."""

    result: Result
    finding: Finding
    among: list[Settings]
    holder: Markup
    """The rule or card that it is in, as a link."""
    prose: Markup
    plays: list[Play]


@dataclass
class Share:
    """The configurations in which a check has one verdict."""

    verdict: Verdict
    among: list[Settings]
    methods: str


@dataclass
class Entry:
    """A check or a claim."""

    name: str
    sentence: str
    results: list[Result]
    prose: Markup = field(default_factory=Markup)
    source: str = ""
    findings: list[Case] = field(default_factory=list)
    witness: Case | None = None

    @property
    def verdict(self) -> Verdict:
        return verdicts.worst(self.results)

    @property
    def shares(self) -> Iterator[Share]:
        for verdict in verdicts.VERDICTS:
            if found := [result for result in self.results if verdict_of(result) == verdict]:
                methods = dict.fromkeys(verdicts.METHODS.get(r.method, r.method) for r in found if r.method)
                yield Share(verdict, [r.config for r in found if r.config], listing(methods, "or"))

    @property
    def cells(self) -> list[Verdict]:
        """A verdict for each configuration, where they differ and are few enough to show."""
        cells = [verdict_of(result) for result in self.results]
        is_whole = not self.results[0].is_oversight
        return cells if is_whole and len(set(cells)) > 1 and len(cells) <= _MOST_CELLS else []

    @property
    def doubts(self) -> list[tuple[Evidence, list[Settings]]]:
        """Each reason for an unknown, with the configurations that have it. The evidence is the first's."""
        found: dict[str, tuple[Evidence, list[Settings]]] = {}
        for result in self.results:
            if result.evidence:
                among = found.setdefault(result.evidence.reason, (result.evidence, []))[1]
                among += [result.config] if result.config else []
        return list(found.values())


def pages(game: Game, report: GameReport) -> Files:
    page = _Page(game, report)
    entries = [page.entry(check, results) for check, results in verdicts.by_check(report).items()]
    flawed = [entry for verdict in verdicts.VERDICTS[:2] for entry in entries if entry.verdict == verdict]
    proved = [entry for entry in entries if entry.verdict == verdicts.PROVED]
    usual = {result.check for result in report.results if result.findings and _is_usual(game, result)}
    exceptions: dict[str, list[Result]] = {repr(settings): [] for settings in report.configurations}
    for result in report.results:
        if result.config and result.status != "proved":
            exceptions[repr(result.config)].append(result)
    return page.files | ReportNarrator(game, report).page(
        "proofs.md",
        report=report,
        sections={
            "Flaws found": [entry for entry in flawed if entry.name in usual],
            "Flaws found with other readings": [entry for entry in flawed if entry.name not in usual],
            "Not settled": [entry for entry in entries if entry.verdict == verdicts.UNKNOWN],
            "Proved of this game": [entry for entry in proved if entry.name in game.claims],
            "Proved: the standard checks": [entry for entry in proved if entry.name not in game.claims],
        },
        has_faults=any(entry.name in FAULTS for entry in flawed),
        configurations=list(zip(report.configurations, exceptions.values(), strict=True)),
    )


def _is_usual(game: Game, result: Result) -> bool:
    """Whether it is for the default readings."""
    return not result.config or all(
        result.config[ruling.name.word] == ruling.readings[0].name.word for ruling in game.all(n.Ruling)
    )


class _Page:
    def __init__(self, game: Game, report: GameReport) -> None:
        self._game, self._findings = game, merged_findings(report)
        self._rules = game.procedures
        self.files: Files = {}

    def entry(self, check: str, results: list[Result]) -> Entry:
        game = self._game
        if claim := game.claims.get(check):
            entry = Entry(
                check, self._claimed(claim), results, prose_html(game, claim.prose), claim.span.text
            )
        else:
            entry = Entry(check, verdicts.BUILT_IN[check][1], results)
        for group in (group for group in self._findings if group[0][0].check == check):
            entry.findings.append(self._case(*group[0], [r.config for r, _ in group if r.config]))
        entry.witness = next((self._case(r, r.witness, []) for r in results if r.witness), None)
        return entry

    def _claimed(self, claim: n.Claim | n.Check) -> str:
        if isinstance(claim, n.Claim):
            return f"{_OPENINGS[claim.kind]}: {tell_expression(self._game, claim.condition)}."
        # Several `check` lines can share a name, and the verdict is on them all.
        return " ".join(
            dict.fromkeys(
                f"{_OPENINGS[type(node).__name__.lower()]} in “{title_of(name)}”: "
                f"{tell_expression(self._game, node.condition)}."
                for rule, name in self._rules.items()
                for node in rule.walk()
                if isinstance(node, n.Check)
                and node.name
                and claim.name
                and node.name.word == claim.name.word
            )
        )

    def _case(self, result: Result, finding: Finding, among: list[Settings]) -> Case:
        settings, plays = result.config, []
        if settings and finding.trace is not None:
            label = "the shortest play" if finding.shortest else "the play"
            plays = [self._play(label, settings, finding.trace, finding.loop_from)]
            if finding.twin is not None:
                plays[0].label = "one play"
                plays.append(self._play(finding.twin_title.lower(), settings, finding.twin, None))
        is_placed = (
            result.findings and finding.rules and not finding.is_claim and result.check not in _OF_PLAY
        )
        holder, prose = self._holder(finding, settings) if is_placed else (Markup(), Markup())
        return Case(result, finding, among, holder, prose, plays)

    def _holder(self, finding: Finding, settings: Settings | None) -> tuple[Markup, Markup]:
        """The rule or card on which the finding's line is written, or else the one that used its formula."""
        game, link = self._game, Markup('{} <a href="index.html#{}">{}</a>')
        rules = {rule.name.word: rule for rule in game.all(n.Rule)}
        rule = next((r for r in rules.values() if any(node.span == finding.span for node in r.walk())), None)
        cards = (card_named(game, name, finding.span) for name in finding.rules)
        if not rule and (card := next(filter(None, cards), None)):
            kind, row, block = card.type.name, row_of(game, card), block_of(game, card.type.name, card.name)
            assert block
            prose = self._prose_at(block, finding)
            told = (
                written_on(game, kind, row, settings)
                if prose is block.prose
                else prose_html(game, prose, settings)
            )
            label = text(tell_value(variants(game).parts(), card.index, card.type))
            return link.format("On the card", card_anchor(game, kind, card.name), label), told
        if not (rule := rule or rules.get(finding.rules[0])):
            return Markup(), Markup()
        holder = link.format("In the rule", anchor("rule", rule.name.word), text(title_of(rule.name.word)))
        return holder, prose_html(game, self._prose_at(rule, finding), settings)

    def _prose_at(self, rule: n.Rule | n.Card, finding: Finding) -> n.Prose | None:
        """The innermost prose above the finding's line."""
        around = (node for node in rule.walk() if isinstance(node, n.Described) and node.prose)
        proses = [node.prose for node in around if any(part.span == finding.span for part in node.walk())]
        return proses[-1] if proses else rule.prose

    def _play(self, label: str, settings: Settings, moves: tuple[Move, ...], loop_from: int | None) -> Play:
        widget, files = stepper(self._game, settings, [move.pick for move in moves], loop_from)
        self.files |= files
        return Play(label, moves, loop_from, widget)
