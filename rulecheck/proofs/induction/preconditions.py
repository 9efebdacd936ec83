"""Follows the text backwards from a fault or a statement, to the states at earlier stops that lead there."""

from collections.abc import Iterable, Iterator
from functools import cache

from rulecheck.machine import build, flow
from rulecheck.machine.build import const, load, make, negate
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import Action, BagRef, Check, Exit, Fail, Observe, Pause, Transfer
from rulecheck.proofs.induction.cubes import Cube, form
from rulecheck.proofs.induction.facts import is_within, single_piece
from rulecheck.proofs.induction.hazards import hazards
from rulecheck.proofs.induction.preimages import before_action, before_exit, before_sweep
from rulecheck.smt.steps import TransitionSystem

_MOST_CUBES = 12
"""At one block."""
Found = dict[int, list[Cube]]
"""By stop."""


class Preconditions:
    def __init__(self, stepper: TransitionSystem) -> None:
        self._stepper, self._machine = stepper, stepper.machine
        self._sources: dict[int, list[int]] = {number: [] for number in self._machine.blocks}
        for number in sorted(flow.reachable([0], self._onward)):
            for target in dict.fromkeys(self._onward(number)):
                self._sources[target].append(number)
        self.of_breach, self.of_site = cache(self._of_breach), cache(self._of_site)
        self.work = 0
        """How many times a cube has been taken through a block."""

    def _of_breach(self, statement: Expr, stop: int) -> Found:
        """The states from which one step can come to the stop with the statement false."""
        return self._spread({}, self._entering(_breaches(statement), stop))

    def _of_site(self, site: int) -> Found:
        """The states in which, or in the step from which, the fault can happen or the claim fail."""
        machine, found, pending = self._machine, Found(), list[tuple[int, Cube]]()
        for claim in (claim for claim in machine.claims if claim.site == site and claim.kind != "possible"):
            found = dict.fromkeys(self._stepper.stops, _breaches(claim.condition))
        for number, block in machine.blocks.items():
            for place, part in enumerate(block.parts):
                if cubes := [*self._events(part, site)]:
                    pending += ((number, cube) for cube in _before(cubes, block.actions[:place]))
        return self._spread(found, pending)

    def _events(self, part: Action | Exit, site: int) -> Iterator[Cube]:
        if isinstance(part, Observe) or site not in ([part.site] if isinstance(part, Check) else part.sites):
            return
        for event in _own_events(part, site):
            yield from Cube().where(event)
        read = part.expressions
        if isinstance(part, Pause):
            read = [*(expr for expr in read if expr is not part.condition), _has_option(part)]
        found = (
            hazard for expr in read for at, hazard in hazards(expr) if at == site or isinstance(part, Check)
        )
        for cube in (cube for hazard in found for cube in Cube().where(hazard)):
            # All but the last are only the tests on the way to the part that faults.
            yield Cube(cube.needs[-1:], cube.needs[-2::-1] + cube.guards)

    def _spread(self, found: Found, start: Iterable[tuple[int, Cube]]) -> Found:
        """Each cube stands at the start of its block. The latest block is taken first, so that ways meet."""
        stepper, waiting = self._stepper, dict[int, dict[object, Cube]]()
        for number, cube in start:
            _join(waiting.setdefault(number, {}), cube)
        while inner := waiting.keys() - stepper.stops:
            latest = max(inner, key=stepper.ranks.__getitem__)
            for number, cube in self._entering(list(waiting.pop(latest).values()), latest):
                _join(waiting.setdefault(number, {}), cube)
        return found | {stop: list(cubes.values()) for stop, cubes in waiting.items()}

    def _entering(self, cubes: list[Cube], target: int) -> Iterator[tuple[int, Cube]]:
        for source in self._sources[target]:
            block, sweep = self._machine.blocks[source], self._stepper.sweeps.get(source)
            for cube in cubes[:_MOST_CUBES]:
                self.work += 1
                if sweep:
                    earlier = before_sweep(cube, sweep)
                else:
                    earlier = _before(before_exit(cube, block.exit, target), block.actions)
                yield from ((source, each) for each in earlier)

    def _onward(self, number: int) -> list[int]:
        sweep = self._stepper.sweeps.get(number)
        return [sweep.onward] if sweep else self._machine.blocks[number].exit.targets


def _own_events(part: Action | Exit, site: int) -> Iterator[Expr]:
    match part:
        case Check():
            yield negate(part.condition)
        case Fail() if part.site == site:
            yield build.TRUE
        case Pause() if part.site == site:
            yield negate(
                make("or", _has_option(part), part.decline.condition if part.decline else build.FALSE)
            )
        case Transfer(origin=BagRef() as origin) if part.missing == site:
            held, piece = build.bag(origin.zone, origin.row), single_piece(part)
            yield negate(make("has", held, piece) if piece else is_within(part.pieces, held))
        case Transfer(target=BagRef() as target) if part.full == site and target.row:
            total = make("add", load(target.zone.sizes, target.row), make("size", part.pieces))
            yield make("lt", const(target.zone.capacity), total)


def _has_option(pause: Pause) -> Expr:
    return make("any", pause.variable, pause.any_order or pause.items, pause.condition)


def is_untouched(cube: Cube, statement: Expr) -> bool:
    """Whether the cube is of states in which the statement is false already."""
    needs = set(map(form, cube.needs))
    return any(needs.issuperset(map(form, breach.needs)) for breach in _breaches(statement))


@cache
def _breaches(statement: Expr) -> list[Cube]:
    return Cube().where(negate(statement))


def _before(cubes: list[Cube], actions: list[Action]) -> list[Cube]:
    for action in reversed(actions):
        cubes = [earlier for cube in cubes[:_MOST_CUBES] for earlier in before_action(cube, action)]
    return cubes


def _join(cubes: dict[object, Cube], cube: Cube) -> None:
    """Ways that need the same become one, with the tests that they share."""
    key = frozenset(map(form, cube.needs)) or frozenset(map(form, cube.guards[:1]))
    if other := cubes.get(key):
        shared = set(map(form, cube.guards))
        cube = Cube(other.needs, tuple(guard for guard in other.guards if form(guard) in shared))
    cubes[key] = cube
