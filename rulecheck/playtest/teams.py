"""Counts wins by team. A team wins a play if a winner is on it when the play ends."""

from collections.abc import Mapping
from typing import TypeVar

from rulecheck.machine.program import Machine
from rulecheck.machine.shapes import none_of
from rulecheck.machine.words import spell
from rulecheck.wasm.engine import TeamResult

_Amount = TypeVar("_Amount")


def wins_by_team(
    machine: Machine, results: Mapping[TeamResult, _Amount], zero: _Amount
) -> dict[str, _Amount]:
    """Every team that saw an ending, by name. Players with no team are listed only if they ever win."""
    teams = {team for team, has_won in results if has_won or team != none_of(machine.team_type)}
    return {
        spell(machine.words.name(team, machine.team_type)): results.get(TeamResult(team, True), zero)
        for team in sorted(teams, key=lambda team: (team == none_of(machine.team_type), team))
    }
