"""Holds the verdicts of `check` to the plays of the reference interpreter."""

from reference.leaks import may_be_a_leak, may_be_a_telling_pause, sure_leak
from reference.plays import follow

import rulecheck
from rulecheck.meaning.game import FAULTS


def compare_verdicts(path, tree, settings=None):
    """No play of the tree may refute a proof, and a play that is shown must show what it is said to.

    Gives each verdict that was tested, by the name of its check.
    """
    results = rulecheck.check(path, rulecheck.load(path, settings).settings).results
    claims, tested = tree.components.game.claims, {}
    for result in results:
        name, kind = result["check"], getattr(claims.get(result["check"]), "kind", "check")
        test = {"leak": _leak, "unwinnable": _unwinnable}.get(name)
        if name in FAULTS or name in claims:
            test = {"possible": _possible, "theorem": None}.get(kind, _never_broken)
        if test and result["status"] != "unknown":
            test(tree, result, is_proved=result["status"] == "proved")
            tested[name] = result["status"]
    return tested


def _replayed(tree, moves):
    return follow(tree.components, [move["pick"] for move in moves])


def _never_broken(tree, result, is_proved):
    name = result["check"]
    if is_proved:
        breaking = [position.picks for position in tree.positions.values() if name in position.violated]
        assert not breaking, f"{name} is proved, but is broken after {breaking[0]}"
    else:
        position = _replayed(tree, result["trace"])
        assert name in position.violated, f"{name} is not broken after {position.picks}"


def _possible(tree, result, is_proved):
    name, positions = result["check"], tree.positions.values()
    if any(name in position.violated for position in positions):
        return
    is_seen = any(name in position.possible for position in positions)
    assert is_seen == is_proved or not (is_seen or tree.is_whole), f"{name} is wrongly {result['status']}"


def _unwinnable(tree, result, is_proved):
    winners = {seat for position in tree.positions.values() for seat in (position.result or "").split("+")}
    all_win = all(player.name in winners for player in tree.components.players)
    assert all_win == is_proved or not (all_win or tree.is_whole), f"unwinnable is wrongly {result['status']}"


def _leak(tree, result, is_proved):
    if is_proved:
        seat, *pair = sure_leak(tree) or [None]
        assert not seat, f"leak is proved, but to {seat} {pair[0].picks} looks like {pair[1].picks}"
    else:
        one, other = _replayed(tree, result["trace"]), _replayed(tree, result["twin"])
        names = [move["pick"] for move in result["trace"]]
        answered = (follow(tree.components, [*names, name]) for name in one.options.values())
        is_leak = may_be_a_leak(one, other) or may_be_a_telling_pause(one, answered, other)
        assert is_leak, f"{one.picks} and {other.picks} are no leak"
