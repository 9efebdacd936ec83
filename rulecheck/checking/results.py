"""What `check` reports. Everything here is plain data in the game's own words."""

from dataclasses import dataclass, field
from typing import Any, Literal

from rulecheck.diagnostics import Span
from rulecheck.machine.program import Settings
from rulecheck.syntax.traces import TRACE_FORMAT

FORMAT = TRACE_FORMAT
"""A result is also a trace."""
Status = Literal["proved", "violated", "unknown"]
Json = dict[str, Any]


@dataclass(frozen=True)
class Move:
    """One step of a play."""

    by: str
    pick: Any
    line: int
    shown: str = ""
    telling: str = ""
    """The step as a sentence, with `{}` where the pick goes."""

    def __str__(self) -> str:
        return self.telling.replace("{}", self.shown, 1)

    def to_json(self) -> Json:
        return {"by": self.by, "pick": self.pick, "line": self.line}


@dataclass(frozen=True)
class Finding:
    """One way in which a check is violated, or the witness of a claim."""

    message: str
    method: str
    span: Span
    rules: tuple[str, ...] = ()
    """The rules in which it happens."""
    prose: str = ""
    values: tuple[tuple[str, str], ...] = ()
    trace: tuple[Move, ...] | None = None
    shortest: bool = False
    loop_from: int | None = None
    twin: tuple[Move, ...] | None = None
    """For a leak or an exposed pick, the play to compare it with."""
    twin_title: str = "The play that looks the same"
    is_claim: bool = False
    """Whether its line stands outside any rule, so that `rules` says only where play was."""
    expected: str | None = None
    """The reason that an `expect` gives for it."""
    help: str = ""

    def to_json(self) -> Json:
        found: Json = {
            "method": self.method,
            "expected": self.expected is not None,
            "line": self.span.line or None,
            "trace": [move.to_json() for move in self.trace or ()],
            "message": self.message,
            "source": self.span.source.path,
            "rule": self.rules[0] if self.rules else None,
            "values": dict(self.values),
            "shortest": self.shortest,
        }
        if self.help:
            found["help"] = self.help
        if self.loop_from is not None:
            found["loop_from"] = self.loop_from
        if self.twin is not None:
            found["twin"] = [move.to_json() for move in self.twin]
        return found


@dataclass(frozen=True)
class Evidence:
    """How hard an unknown verdict was tried."""

    reason: str
    depth: int = 0
    plays: int = 0
    longest_play: int = 0
    values: dict[str, str] = field(default_factory=dict)
    """A state, which play may never reach, from which one step breaks it."""
    help: str = ""

    def to_json(self) -> Json:
        return {key: value for key, value in vars(self).items() if value or key != "help"}


@dataclass(frozen=True)
class Result:
    """The verdict on one check or claim in one configuration."""

    file: str
    config: Settings | None
    check: str
    status: Status
    method: str | None
    level: Literal["error", "warning"]
    line: int | None = None
    findings: tuple[Finding, ...] = ()
    """Those that were not expected come first."""
    witness: Finding | None = None
    evidence: Evidence | None = None
    """Also given beside findings, if the same check is unknown in some other rule."""
    is_oversight: bool = False
    """If so, the check has no result where nothing was found, and that does not show it to hold there."""

    @property
    def expected(self) -> bool:
        return bool(self.findings) and all(finding.expected is not None for finding in self.findings)

    @property
    def fails(self) -> bool:
        return self.status == "violated" and self.level == "error" and not self.expected

    def to_json(self, finding: Finding | None = None) -> Json:
        finding = finding or next(iter(self.findings), self.witness)
        found: Json = {
            "file": self.file,
            "config": self.config,
            "check": self.check,
            "status": self.status,
            "method": self.method,
            "level": self.level,
            "expected": False,
            "line": self.line,
            "trace": [],
        }
        found |= finding.to_json() if finding else {}
        if len(self.findings) > 1:
            found["also"] = [other.to_json() for other in self.findings if other is not finding]
        return found | ({"evidence": self.evidence.to_json()} if self.evidence else {})


@dataclass(frozen=True)
class ExampleResult:
    title: str
    span: Span
    failure: Finding | None
    kind: Literal["example", "witness"] = "example"

    def to_json(self) -> Json:
        found = {"file": self.span.source.path, "title": self.title, "line": self.span.line}
        return found | {"passed": not self.failure, "failure": self.failure and self.failure.to_json()}


@dataclass(frozen=True)
class StaleExpectation:
    check: str
    span: Span


@dataclass
class GameReport:
    title: str
    file: str
    configurations: list[Settings]
    defaults: Settings
    covered: str
    """Which configurations were checked, in words."""
    results: list[Result] = field(default_factory=list)
    examples: list[ExampleResult] = field(default_factory=list)
    stale: list[StaleExpectation] = field(default_factory=list)
    blocks: int = 0
    blocks_run: int = 0
    blocks_not_run: list[Span] = field(default_factory=list)
    certificates: list[dict[str, str]] = field(default_factory=list)
    """For each configuration, the names and texts of its proofs, if they were asked for."""
    is_remembered: bool = False
    total: int = 0
    """How many configurations the pinned settings allow. It is 0 if only the examples were run."""
    is_defaults_only: bool = False
    """Whether one configuration is all that was asked for."""

    @property
    def left_out(self) -> int:
        return max(0, self.total - len(self.configurations))

    @property
    def is_sample(self) -> bool:
        """Whether less was checked than was asked for."""
        return bool(self.left_out) and not self.is_defaults_only

    @property
    def omission(self) -> str:
        verb = "was" if self.left_out == 1 else "were"
        return (
            f"{self.left_out:,} of {self.total:,} configurations {verb} not checked" if self.left_out else ""
        )


@dataclass
class Report:
    games: list[GameReport]
    was_interrupted: bool = False

    @property
    def results(self) -> list[Result]:
        return [result for game in self.games for result in game.results]

    @property
    def passed(self) -> bool:
        """Whether there is no unexpected error, failed example or stale `expect`."""
        broken = any(game.stale or any(example.failure for example in game.examples) for game in self.games)
        return not broken and not any(result.fails for result in self.results)

    @property
    def is_settled(self) -> bool:
        """Whether nothing is unknown, and every configuration that was asked for was checked."""
        return not any(game.is_sample or any(r.evidence for r in game.results) for game in self.games)

    def to_json(self) -> Json:
        return {
            "format": FORMAT,
            "interrupted": self.was_interrupted,
            "results": [result.to_json() for result in self.results],
            "examples": [example.to_json() for game in self.games for example in game.examples],
            "stale": [
                {"file": stale.span.source.path, "line": stale.span.line, "check": stale.check}
                for game in self.games
                for stale in game.stale
            ],
            "coverage": [
                {
                    "file": game.file,
                    "covered": game.covered,
                    "configurations": game.configurations,
                    "total": game.total,
                    "left_out": game.left_out,
                    "blocks": game.blocks,
                    "blocks_run": game.blocks_run,
                    "not_run": [{"file": s.source.path, "line": s.line} for s in game.blocks_not_run],
                }
                for game in self.games
            ],
        }
