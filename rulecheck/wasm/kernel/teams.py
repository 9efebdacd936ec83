"""How each team fared at an ending."""

from rulecheck.wasm.kernel.memory import at, g, rules


def team_outcome(seat: int, code: int) -> int:
    """For a team's first seat, the team's number above `at.team_won` or `at.team_played`. Otherwise 0.

    `code` is the play's outcome. Teams count from 1, and 0 is for the players who have none.
    """
    g.fault = -1
    team, has_won = rules.team(seat), 0
    for other in range(at.players):
        if rules.team(other) == team:
            if other < seat:
                return 0
            has_won |= code >> (other + 3) & 1
    number = 0 if team == at.no_team else team - at.lowest_team + 1
    return number << 3 | (at.team_won if has_won else at.team_played)
