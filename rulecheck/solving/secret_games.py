"""Solves a contest with secrets.

The bounds are what the best reply to each camp's strategy gets. So they hold whatever the linear program did,
and meet only at an equilibrium.
"""

import random
from collections.abc import Callable
from fractions import Fraction

from rulecheck.budget import Budget
from rulecheck.machine.runtime import unordered
from rulecheck.machine.shapes import Value
from rulecheck.solving import linear_program
from rulecheck.solving.contests import Contest
from rulecheck.solving.findings import PRECISION, TIE, Findings, FirstChoice
from rulecheck.solving.game_tree import GameTree
from rulecheck.solving.knowledge_graph import Histories, KnowledgeGraph, State
from rulecheck.solving.limits import Limits
from rulecheck.solving.sequence_form import Behaviour, Plan
from rulecheck.solving.spots import Spot, first_choices

_SHARE_OF_A_PART = 1 / 30
"""A tree that is cut short gives only bounds, which are not worth a linear program of the full size."""


class SecretGame:
    def __init__(self, graph: KnowledgeGraph, contest: Contest, limits: Limits, findings: Findings) -> None:
        self._graph, self._contest, self._limits = graph, contest, limits
        self.findings, self.start = findings, Spot(graph.engine)
        self._behaviours: list[Behaviour] = [{}, {}]
        self._followed = self.start, graph.start, graph.first_histories

    def solve(self, budget: Budget) -> None:
        found = self.findings
        self._tree = tree = self._walk(budget)
        found.fault = tree.fault
        if all(form.sets for form in tree.forms) and tree.paid and not linear_program.is_installed():
            found.stops.add("extra")
            return
        if not tree.paid:
            return
        self._behaviours = [
            form.behaviour(plan) for form, plan in zip(tree.forms, self._plans(), strict=True)
        ]
        self._certify([form.plan(mix) for form, mix in zip(tree.forms, self._behaviours, strict=True)])
        if self._has_team:
            found.stops.add("team_secrets")

    def pick(self, spot: Spot, chance: random.Random) -> Value:
        picks, shares = self.mix(spot)
        return chance.choices(picks, shares)[0]

    @property
    def _has_team(self) -> bool:
        contest = self._contest
        sides = contest.side, *(() if contest.is_against_all else contest.rivals)
        return any(len(side) > 1 for side in sides)

    def _walk(self, budget: Budget) -> GameTree:
        whole = budget.left
        tree = GameTree(self._graph, self._contest, self._limits, budget)
        self.findings.positions = tree.plays
        if tree.stop is None:
            return tree
        self.findings.stops.add(tree.stop)
        self.findings.can_loop = self._graph.has_loop()
        if not (tree.paid and all(form.sets for form in tree.forms)):
            return tree
        del tree
        part = Budget((whole - budget.left) * _SHARE_OF_A_PART, self._limits.seconds)
        return GameTree(self._graph, self._contest, self._limits, part)

    def _plans(self) -> list[Plan]:
        """Each camp plays as if all that is unknown will go against it."""
        tree, forms, seconds = self._tree, self._tree.forms, self._limits.seconds / 2
        if not all(form.sets for form in forms):
            idle = [[1.0] * form.size for form in forms]
            terms = [((own, theirs, -gain) for theirs, own, gain in tree.gains(1 - c)) for c in (0, 1)]
            return [forms[c].best_reply(terms[c], idle[1 - c], float(TIE)) for c in (0, 1)]
        first, second = linear_program.equilibrium(forms[0], forms[1], tree.gains(1), seconds)
        if tree.unknown:
            second, _ = linear_program.equilibrium(forms[1], forms[0], tree.gains(0), seconds)
        return [first, second]

    def _certify(self, plans: list[Plan]) -> None:
        tree, found = self._tree, self.findings
        high, loss = (Fraction(tree.forms[c].replies(tree.gains(c), plans[1 - c])[0]) for c in (0, 1))
        least, most = self._contest.limits
        # Sums of floats can cross by a rounding error.
        found.low, found.high = sorted(min(max(bound, least), most) for bound in (-loss, high))
        is_short = found.high < most - PRECISION, found.low > least + PRECISION
        first, second = (False if is_short[c] else self._is_certain(c, plans[c]) or None for c in (0, 1))
        found.forces = first, second

    def _is_certain(self, camp: int, plan: Plan) -> bool:
        """It counts plays instead of weighing them, so that no rounding can hide a way to miss."""
        misses = ((pair[camp], pair[1 - camp], 1.0) for pair in self._tree.misses[camp])
        return not self._tree.forms[1 - camp].replies(misses, plan)[0]

    def describe(self, budget: Budget) -> None:
        """Adds the first picks to findings that are exact."""
        found, seen = self.findings, set()
        spots, has_all = first_choices(self.start, self._knowledge)
        for spot in spots:
            assert spot.seat is not None
            state, histories = self._follow(spot)
            known = self._tree.known(spot.seat, histories, state)
            if known not in seen and (not self._contest.is_against_all or spot.seat in self._contest.side):
                seen.add(known)
                shares = dict(zip(*self.mix(spot), strict=True))
                offered = self._graph.model.offered(spot.position, list(spot.weights))
                best = sorted((p for p in shares if shares[p]), key=_place_among(offered))
                found.first_choices.append(FirstChoice(spot, best, [], [shares[pick] for pick in best]))
        found.has_all_first_choices = has_all

    def _knowledge(self, spot: Spot) -> Histories:
        return self._follow(spot)[1]

    def mix(self, spot: Spot) -> tuple[list[Value], list[float]]:
        """Where the tree was cut short, any pick keeps to the bounds."""
        assert spot.seat is not None
        state, histories = self._follow(spot)
        behaviour = self._behaviours[self._contest.camp(spot.seat)]
        even = [1 / len(state.picks)] * len(state.picks)
        return state.picks, behaviour.get(self._tree.known(spot.seat, histories, state), even)

    def _follow(self, spot: Spot) -> tuple[State, Histories]:
        """It goes on from the last spot that it was asked about, if that is on the way."""
        graph, way, (last, state, histories) = self._graph, list[Value](), self._followed
        passed = spot
        while passed is not last and passed.earlier:
            way.append(passed.pick)
            passed = passed.earlier
        if passed is not last:
            state, histories = graph.start, graph.first_histories
        for pick in reversed(way):
            # A person is offered collections sorted, if their order might tell a secret.
            step = graph.step(state, list(map(unordered, state.picks)).index(unordered(pick)))
            state, histories = step.after, graph.extended(histories, step)
        self._followed = spot, state, histories
        return state, histories


def _place_among(offered: list[Value]) -> Callable[[Value], int]:
    places = {unordered(pick): place for place, pick in enumerate(offered)}
    return lambda pick: places[unordered(pick)]
