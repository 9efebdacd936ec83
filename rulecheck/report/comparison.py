"""Prints what `diff` found."""

from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.text import Text

from rulecheck.comparing.results import (
    CellChange,
    Comparison,
    Difference,
    SettingChange,
    Trial,
    VerdictChange,
    VerdictChanges,
)
from rulecheck.comparing.versions import Version
from rulecheck.diagnostics import counted, listing, printable
from rulecheck.lowering.settings import configure
from rulecheck.machine.program import Settings
from rulecheck.report.findings import show_moves
from rulecheck.report.printing import say, show_table
from rulecheck.report.scope import scope, setting_list
from rulecheck.report.shifts import show_shifts

_COLOURS = {"equivalent": "bold green", "different": "bold red", "unknown": "bold yellow"}
_PROOFS = {
    "static": "the rules compile to the same steps",
    "exhaustive": "every position that play can reach was compared",
}
_MOST_LINES = 30
_MOST_VALUES = 8
_LONGEST_VALUE = 60


class ComparisonReport:
    def __init__(self, console: Console, versions: Sequence[Version], found: Comparison) -> None:
        self._out, self._versions, self._found = console, versions, found
        self._labels = [version.label for version in versions]
        self._defaults = configure(versions[1].game, {})

    def show(self, traces: Sequence[Path]) -> None:
        out, found, (old, new) = self._out, self._found, self._versions
        readings = f"{next(iter(old.held))} = {old.label} against {new.label}" if old.held else ""
        say(out, f"{new.game.title}: {readings or f'{old.name} (old) against {new.name} (new)'}", "bold")
        if found.settings:
            self._heading("Settings")
        for change in found.settings:
            say(out, self._setting_change(change), indent=2)
        if found.cells:
            self._heading("Sheets")
        for cell in found.cells[:_MOST_LINES]:
            say(out, _cell_change(cell), indent=2)
        if len(found.cells) > _MOST_LINES:
            say(out, f"and {len(found.cells) - _MOST_LINES:,} more, which `--json` lists", "dim", 2)
        for difference in filter(None, (found.difference, found.sight)):
            self._difference(difference)
        for path in traces:
            out.print(Text(printable(f"  rulecheck replay {path}"), "dim"), soft_wrap=True)
        if not traces and any(d and len(d.new.trace) > _MOST_LINES for d in (found.difference, found.sight)):
            say(out, "`--traces FOLDER` saves the play for `rulecheck replay`.", "dim", 2)
        if found.verdict == "unknown":
            self._how_far()
        if found.verdicts:
            self._verdicts(found.verdicts)
        if found.shifts:
            show_shifts(out, found.shifts, self._labels, self._settings(found.shifts.shift["config"]))
        out.print()
        say(out, self._summary(), _COLOURS[found.verdict])

    def _heading(self, text: str) -> None:
        self._out.print()
        say(self._out, text, "bold")

    def _settings(self, settings: Settings) -> str:
        held = self._versions[1].held
        return setting_list(
            {name: value for name, value in settings.items() if name not in held}, self._defaults
        )

    def _setting_change(self, change: SettingChange) -> str:
        kept = "is as set" if change.name in self._found.pinned else "stays at its default"
        return {
            "added": f"`{change.name}` is new ({change.new}). It {kept} in this comparison.",
            "removed": f"`{change.name}` is gone ({change.old}). In the old version it {kept}.",
            "values": f"`{change.name}` could be {change.old}, and can now be {change.new}.",
            "default": f"The default of `{change.name}` was {change.old}, and is now {change.new}.",
        }[change.change]

    def _difference(self, difference: Difference) -> None:
        out, moves = self._out, difference.new.trace
        steps = f"After {counted(len(moves), 'step')}" if moves else "Before anyone moves"
        self._heading(f"{steps}, {difference.message}")
        settings = self._settings(difference.new.config)
        if self._is_by_defaults(difference.old.config, difference.new.config):
            settings += ", each version's own defaults"
        title = "The shortest play" if difference.shortest else "A play, which may not be the shortest"
        say(out, f"{title} ({settings}):" if moves else f"With {settings}:", indent=2)
        show_moves(out, moves, None, _MOST_LINES)
        if difference.twin is not None:
            say(out, "The other play:", indent=2)
            show_moves(out, difference.twin, None, _MOST_LINES)
        for label, standing in zip(self._labels, (difference.old, difference.new), strict=True):
            span = standing.span
            say(out, f"{label}: {standing.says}.", "cyan", 2)
            place = f"    {span.source.path}:{span.line}" + (f", in {standing.rule}" if standing.rule else "")
            out.print(Text(printable(place)), soft_wrap=True)
            say(out, f"{span.line} | {span.source.line(span.line).strip()}", "dim", 4)
        if difference.state:
            say(out, "The state differs too:", indent=2)
        for name, *values in difference.state[:_MOST_VALUES]:
            old, new = (
                value if len(value) <= _LONGEST_VALUE else f"{value[:_LONGEST_VALUE]}..." for value in values
            )
            say(out, f"{name} = {old} ({self._labels[0]}), {new} ({self._labels[1]})", indent=4)
        if len(difference.state) > _MOST_VALUES:
            say(out, f"and {len(difference.state) - _MOST_VALUES} more", "dim", 4)

    def _how_far(self) -> None:
        trials = [trial for trial in self._found.trials if trial.verdict == "unknown"]
        if not trials:
            return
        self._heading("How far the search went")
        trials.sort(key=lambda trial: -trial.plays)
        rows = [[self._settings(trial.new), *_reach(trial)] for trial in trials[:_MOST_VALUES]]
        show_table(
            self._out, ["Configuration", "Every play up to", "Positions", "Random plays", "Longest"], rows
        )
        if len(trials) > len(rows):
            say(self._out, f"and {len(trials) - len(rows)} more, with fewer plays", "dim")
        if any(trial.same_moves for trial in trials):
            say(
                self._out,
                "Where every play was compared, it is still unknown whether each seat sees the same.",
            )

    def _verdicts(self, verdicts: VerdictChanges) -> None:
        out, checked = self._out, verdicts.configurations
        where = self._settings(checked[0]) if len(checked) == 1 else counted(len(checked), "configuration")
        self._heading(f"Verdicts ({where}{f'; effort {verdicts.effort:g}' if verdicts.effort != 1 else ''})")
        groups: dict[object, list[VerdictChange]] = {}
        for change in sorted(verdicts.changes, key=lambda change: change.change == "unsettled"):
            groups.setdefault((change.check, change.old, change.new), []).append(change)
        rows = []
        for first, *others in groups.values():
            among = [change.config for change in (first, *others) if change.config]
            notes = [scope(among, checked) if among else "", first.message]
            rows.append([first.check, first.old or "-", first.new or "-", "; ".join(filter(None, notes))])
        if rows:
            show_table(out, ["Check", *self._labels, ""], rows)
        else:
            say(out, f"None of the {verdicts.compared:,} changed.", indent=2)
        if any(change.change == "unsettled" for change in verdicts.changes):
            say(out, "Where one side is unknown, nothing need have changed.", indent=2)
        if verdicts.unknown_in_both:
            say(
                out,
                f"Unknown in both, so a change would not show: {listing(verdicts.unknown_in_both)}.",
                indent=2,
            )
        if len(checked) == 1 and (verdicts.effort < 1 or self._found.total > 1):
            say(out, "`--verdicts full` checks as `rulecheck check` does.", "dim", 2)

    def _is_by_defaults(self, old: Settings, new: Settings) -> bool:
        return any(old[c.name] != new[c.name] for c in self._found.settings if c.change == "default")

    def _summary(self) -> str:
        found = self._found
        if not found.total:
            return "Different: the versions have no number of players in common."
        among = counted(found.total, "shared configuration" if found.settings else "configuration")
        among += f" with {listing(found.pinned)} set" if found.pinned else ""
        if found.verdict == "equivalent":
            return self._equivalent(among)
        proved = f" Proved the same in {found.proved:,} of {among}." if found.proved else ""
        if found.verdict == "unknown" and found.proved == found.total:
            return (
                f"Unknown: given the same settings, the versions are proved the same in all {among}. "
                "But a default has changed, and there is no proof that this makes no difference."
            )
        if found.verdict == "unknown":
            searched = sum(trial.verdict == "unknown" for trial in found.trials)
            where = f" in a search of {searched:,} of {among}" if found.total > 1 and searched else ""
            advice = "A higher `--effort` looks further."
            return f"Unknown: no difference was found{where}, but there is no proof.{proved} {advice}"
        differing = [trial for trial in found.trials if trial.found]
        shared = [trial for trial in differing if not self._is_by_defaults(trial.old, trial.new)]
        what = "Different" if found.difference else "Different in what the players see"
        if not shared:
            what += " when each version has its own defaults"
        elif found.total > 1:
            what += (
                f" in {'at least ' * (len(shared) + found.proved < found.total)}{len(shared):,} of {among}"
            )
        is_seen_only = all(trial.same_moves for trial in differing)
        return f"{what}.{' The options and endings are proved the same there.' * is_seen_only}{proved}"

    def _equivalent(self, among: str) -> str:
        found = self._found
        where = f" in {'all' if found.total > 1 else 'the'} {among}"
        where *= bool(found.total > 1 or found.settings or found.pinned)
        proofs = listing((words for method, words in _PROOFS.items() if method in found.methods), "or")
        lone = [c.name for c in found.settings if c.change != "default" and c.name not in found.pinned]
        caveat = f" Not compared: the values of {listing(lone)} that only one version has." if lone else ""
        return f"Equivalent{where}: {proofs}.{caveat}"


def _reach(trial: Trial) -> list[str]:
    depth = "its end" if trial.same_moves else counted(trial.depth, "step") if trial.depth >= 0 else "-"
    return [depth, f"{trial.positions:,}", f"{trial.plays:,}", counted(trial.longest_play, "step")]


def _cell_change(change: CellChange) -> str:
    if change.change != "changed":
        return f"{change.sheet}: the row {change.row} is {'new' if change.change == 'added' else 'gone'}."
    quote = '"' * (change.column == "text")
    old, new = (f"{quote}{value}{quote}" if value else "empty" for value in (change.old, change.new))
    return f"{change.sheet}, row {change.row}: `{change.column}` was {old}, and is now {new}."
