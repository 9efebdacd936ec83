"""Lowers a rule that nests, or an event with long effects, once, and links its calls through a bounded stack.

While the rules are lowered, a call is only a jump to the place where it will return. That shows which of
the caller's locals live across it. Linking stores those in the callee's frame and takes them back afterwards,
so that the back ends see plain blocks, and equal positions still have equal slots.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from rulecheck.diagnostics import Span
from rulecheck.lowering.components import Components
from rulecheck.lowering.context import Context
from rulecheck.lowering.graph import Graph
from rulecheck.machine import build, flow
from rulecheck.machine.build import NO_ITEMS, ZERO, const, load, lookup, make
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import Assign, Block, Cycle, Exit, Fail, Fork, Jump, Pause
from rulecheck.machine.shapes import Many, Scalar, Shape, blank
from rulecheck.machine.storage import Axis, Table, Use
from rulecheck.meaning.game import Symbol
from rulecheck.meaning.nesting import depth_of
from rulecheck.value_types import NUMBER, UNKNOWN, Type, many, named

_DEEPEST = 200
# No designer's name has a space.
_CARD_IN_LOOP = named("card in a loop")


class Argument(NamedTuple):
    value: Expr
    shape: Shape
    """What the parameter has room for."""
    name: str = ""
    type: Type = UNKNOWN


class Callee(NamedTuple):
    symbol: Symbol
    variant: Hashable
    """All else that its blocks depend on, besides the shapes of its arguments."""
    ending: int
    veils: int
    make_outputs: Callable[[], list[Table]]
    lower: Callable[[list[Expr], list[Table]], None]
    """Is given the parameters and the outputs."""


@dataclass(eq=False)
class _Site:
    caller: "_Subroutine | None"
    block: int
    onward: int
    span: Span
    context: Context
    too_deep: Fail | None


@dataclass(eq=False)
class _Subroutine:
    symbol: Symbol
    depth: Table | None
    """How many runs of it are under way, if that can be more than one."""
    levels: Counter[Symbol]
    incoming: list[Table]
    outputs: list[Table]
    entry: int
    end: int
    sites: list[_Site] = field(default_factory=list)

    @property
    def is_spliced(self) -> bool:
        """With one call and no depth to count, it is simply part of its caller."""
        return len(self.sites) == 1 and not self.sites[0].too_deep


class Subroutines:
    def __init__(self, parts: Components, graph: Graph) -> None:
        self._parts, self._graph, self._blocks = parts, graph, graph.flowgraph.blocks
        self._made: dict[Hashable, _Subroutine] = {}
        self._depths: dict[tuple[Symbol, int], Table] = {}
        self._lowering: list[_Subroutine] = []
        self._owners: dict[int, _Subroutine] = {}
        self._too_deep: dict[_Site, Symbol] = {}
        """The calls that may be too deep, each with what it calls."""

    def call(
        self, callee: Callee, arguments: Sequence[Argument], span: Span, context: Context
    ) -> list[Table]:
        """Gives the outputs, which hold their values until the next call."""
        graph, symbol, caller = self._graph, callee.symbol, self._lowering[-1] if self._lowering else None
        depth, levels = self._depth(symbol, callee.ending), Counter(caller.levels if caller else ())
        # A collection, or the `together` loops around, may grow at each level, so each is lowered apart.
        if depth and (
            callee.veils or any(argument.name and isinstance(argument.shape, Many) for argument in arguments)
        ):
            levels[symbol] += 1
        is_beyond = depth is not None and levels[symbol] > self._most_runs(symbol)
        site = _Site(
            caller, -1, -1, span, context, Fail(-1) if is_beyond or (depth and depth_of(symbol)) else None
        )
        if depth and site.too_deep:
            self._too_deep[site] = symbol
            self._blocks[failure := graph.label()].exit = site.too_deep
            graph.unless(
                build.FALSE if is_beyond else make("lt", load(depth), const(self._most_runs(symbol))), failure
            )
        if not graph.reachable:
            return callee.make_outputs()
        shapes = tuple(argument.shape for argument in arguments)
        key = (symbol, callee.variant, callee.ending, callee.veils, shapes, frozenset(levels.items()))
        if is_new := key not in self._made:
            incoming = [self._parts.table("", Use.LOCAL, a.type, a.shape) for a in arguments]
            self._made[key] = _Subroutine(
                symbol, depth, levels, incoming, callee.make_outputs(), graph.label(), graph.label()
            )
        subroutine = self._made[key]
        subroutine.sites.append(site)
        site.block, site.onward = graph.label(), graph.label()
        graph.resume(site.block)
        for table, argument in zip(subroutine.incoming, arguments, strict=True):
            graph.do(Assign(table, ZERO, argument.value))
        graph.resume(site.onward)
        # Linking adds to that block, and a position must have no actions.
        graph.resume(graph.label())
        if is_new:
            self._lower(subroutine, callee, arguments)
        return subroutine.outputs

    def _lower(self, subroutine: _Subroutine, callee: Callee, arguments: Sequence[Argument]) -> None:
        graph, first = self._graph, len(self._blocks)
        self._lowering.append(subroutine)
        with graph.apart(subroutine.entry):
            given = zip(subroutine.incoming, arguments, strict=True)
            callee.lower([graph.keep(load(table), a.name, a.type) for table, a in given], subroutine.outputs)
            graph.resume(subroutine.end)
        self._lowering.pop()
        self._owners |= dict.fromkeys([subroutine.entry, subroutine.end], subroutine)
        for number in range(first, len(self._blocks)):
            self._owners.setdefault(number, subroutine)

    def _depth(self, symbol: Symbol, ending: int) -> Table | None:
        """An ending leaves the stack as it stands, so each statement of an example has its own."""
        if symbol in self._parts.game.nesting and (symbol, ending) not in self._depths:
            self._depths[symbol, ending] = self._frame(NUMBER, Scalar(0, self._most_runs(symbol)))
        return self._depths.get((symbol, ending))

    def _frame(self, type: Type, shape: Shape, *axes: Axis) -> Table:
        table = self._parts.table("", Use.LOCAL, type, shape, axes)
        table.is_frame = True
        return table

    def _most_runs(self, symbol: Symbol) -> int:
        nesting = self._parts.game.nesting
        if depth_of(symbol):
            return most_runs(self._parts, symbol) if symbol in nesting else 1
        # Between two of its runs lies one of something that has a depth.
        return 1 + sum(most_runs(self._parts, other) for other in nesting if depth_of(other)) * (
            symbol in nesting
        )

    def link(self, unsaved: set[Table]) -> None:
        """Also finds the loops that spin. `unsaved` are the locals that belong to no one rule."""
        graph, blocks = self._graph.flowgraph, self._blocks
        shared = [subroutine for subroutine in self._made.values() if not subroutine.is_spliced]
        for subroutine in self._made.values():
            if subroutine.is_spliced:
                blocks[subroutine.sites[0].block].exit = Jump(subroutine.entry)
                blocks[subroutine.end].exit = Jump(subroutine.sites[0].onward)
        self._nest_loops()
        flow.find_spinning(graph)
        saved = (
            self._saved(shared, unsaved.union(*(s.outputs for s in self._made.values()))) if shared else {}
        )
        addresses = {subroutine: self._link(subroutine, saved) for subroutine in shared}
        self._explain_depths(addresses)
        for number, owner in self._owners.items():
            if isinstance(pause := blocks[number].exit, Pause):
                pause.is_in_subroutine = self._host(owner) is not None
        flow.drop_unreachable(graph)
        graph.spinning = {head: loop for head, loop in graph.spinning.items() if head in graph.blocks}

    def _nest_loops(self) -> None:
        """A runaway loop is told from those inside it by its depth, so a callee's must lie deeper."""
        own = {number: self._blocks[number].loops for number in self._owners}
        around: dict[_Subroutine, tuple[Cycle, ...]] = {}

        def loops_at(site: _Site) -> tuple[Cycle, ...]:
            return (
                loops_around(site.caller) + own[site.block] if site.caller else self._blocks[site.block].loops
            )

        def loops_around(subroutine: _Subroutine) -> tuple[Cycle, ...]:
            if subroutine.is_spliced:
                return loops_at(subroutine.sites[0])
            if subroutine not in around:
                around[subroutine] = ()
                around[subroutine] = (Cycle(subroutine.entry, None),) * max(
                    len(loops_at(s)) for s in subroutine.sites
                )
            return around[subroutine]

        for number, owner in self._owners.items():
            self._blocks[number].loops = loops_around(owner) + own[number]

    def _host(self, subroutine: _Subroutine | None) -> _Subroutine | None:
        return self._host(subroutine.sites[0].caller) if subroutine and subroutine.is_spliced else subroutine

    def _saved(self, shared: list[_Subroutine], unsaved: set[Table]) -> dict[_Site, list[Table]]:
        live, written = (
            flow.live_on_entry(self._graph.flowgraph, set()),
            dict[_Subroutine | None, set[Table]](),
        )
        for number, block in self._blocks.items():
            written.setdefault(self._host(self._owners.get(number)), set()).update(
                *(p.writes for p in block.parts)
            )
        sites = [site for subroutine in shared for site in subroutine.sites]
        across = {site: (live[site.onward] & written[self._host(site.caller)]) - unsaved for site in sites}
        # No callee writes these, and they are wanted whichever call it was.
        outermost = frozenset.intersection(
            *(across[site] for site in sites if self._host(site.caller) is None)
        )
        return {
            site: sorted(tables - outermost, key=lambda table: table.base) for site, tables in across.items()
        }

    def _link(self, subroutine: _Subroutine, saved: dict[_Site, list[Table]]) -> Table:
        """Gives its stack of return addresses, which count from 1."""
        blocks, depth, runs = self._blocks, subroutine.depth, self._most_runs(subroutine.symbol)
        frame = build.clamped(load(depth), 0, runs - 1) if depth else ZERO

        @cache
        def stack(shape: Shape, number: int) -> Table:
            return self._frame(UNKNOWN, shape, Axis(NUMBER, Scalar(0, runs - 1)))

        def counted(step: int) -> list[Assign]:
            return (
                [Assign(depth, ZERO, build.clamped(make("add", load(depth), const(step)), 0, runs))]
                if depth
                else []
            )

        addresses = stack(Scalar(0, len(subroutine.sites)), -1)
        for address, site in enumerate(subroutine.sites, 1):
            call, onward, used = blocks[site.block], blocks[site.onward], Counter[Shape]()
            for table, index in ((t, const(index)) for t in saved[site] for index in range(t.size)):
                slot = stack(table.shape, used[table.shape])
                used[table.shape] += 1
                call.actions.append(Assign(slot, frame, load(table, index)))
                onward.actions[:0] = [
                    Assign(table, index, load(slot, frame)),
                    Assign(slot, frame, const(blank(slot.shape), slot.shape)),
                ]
            call.actions += [Assign(addresses, frame, const(address)), *counted(1)]
            call.exit = Jump(subroutine.entry)
            for loop in call.loops:
                loop.calls = True
        end, address_now = blocks[subroutine.end], self._parts.table("", Use.LOCAL, NUMBER, addresses.shape)
        end.actions = [
            *counted(-1),
            Assign(address_now, ZERO, load(addresses, frame)),
            Assign(addresses, frame, ZERO),
        ]
        end.exit = self._dispatch(load(address_now), [site.onward for site in subroutine.sites], 1, end.loops)
        # Calls and returns can each follow one another without a pause.
        self._graph.flowgraph.spinning |= {
            head: Cycle(head, None) for head in (subroutine.entry, subroutine.end)
        }
        return addresses

    def _dispatch(self, address: Expr, targets: list[int], first: int, loops: tuple[Cycle, ...]) -> Exit:
        if len(targets) == 1:
            return Jump(targets[0])
        half, sides = len(targets) // 2, []
        for start, some in ((first, targets[:half]), (first + half, targets[half:])):
            exit = self._dispatch(address, some, start, loops)
            self._blocks[number := len(self._blocks)] = Block(loops, exit=exit)
            sides.append(number)
        return Fork(make("lt", address, const(first + half)), *sides)

    def _cards_at(self, site: _Site) -> tuple[str, ...]:
        outer = self._cards_at(site.caller.sites[0]) if site.caller and site.caller.is_spliced else ()
        return outer + site.context.cards

    def _explain_depths(self, addresses: dict[_Subroutine, Table]) -> None:
        """The return addresses tell which cards' effects are under way."""
        in_loops = [
            site
            for s in addresses
            if s.depth
            for site in s.sites
            if (host := self._host(site.caller)) and host.depth
        ]
        running = {site: self._cards_at(site) for site in (*in_loops, *self._too_deep)}
        names = (
            self._parts.machine.words.members.setdefault(_CARD_IN_LOOP.name, [])
            if any(running.values())
            else []
        )
        names += sorted({card for cards in running.values() for card in cards} - set(names))
        numbers = {site: tuple(map(names.index, cards)) for site, cards in running.items()}
        trails = []
        for subroutine, stack in addresses.items():
            by_address = [(), *(numbers[site] if site in in_loops else () for site in subroutine.sites)]
            frame = build.item_var(frames := make("range", ZERO, const(stack.size - 1)))
            trails.append(make("gather", frame, frames, lookup(by_address, load(stack, frame))))
        for site, symbol in self._too_deep.items():
            assert site.too_deep
            message = f"`{symbol.name}` would nest more than {self._most_runs(symbol)} deep"
            trail = build.balanced("concat", [*trails, const(numbers[site])], NO_ITEMS)
            if trail is NO_ITEMS:
                site.too_deep.site = self._parts.site("runaway", site.span, site.context, message)
                continue
            site.too_deep.value = build.named(
                trail,
                lambda cards: build.filtered(
                    const(tuple(range(len(names)))), lambda card: make("has", cards, card)
                ),
            )
            message += ", going round the cards "
            site.too_deep.site = self._parts.site(
                "runaway", site.span, site.context, message, "", many(_CARD_IN_LOOP)
            )


def most_runs(parts: Components, symbol: Symbol) -> int:
    written = depth_of(symbol)
    assert written
    return parts.number(written, 1, _DEEPEST, "a depth")
