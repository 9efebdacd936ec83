"""Builds the machine for a whole game, or for one of its examples."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache, partial

from rulecheck.diagnostics import Code, Diagnostic, RulesError, error
from rulecheck.lowering.audiences import Audiences
from rulecheck.lowering.calls import Exits
from rulecheck.lowering.components import Components, type_of
from rulecheck.lowering.context import Context
from rulecheck.lowering.expressions import Translator, translate
from rulecheck.lowering.graph import Graph
from rulecheck.lowering.observing import Observer
from rulecheck.lowering.pauses import Pauses
from rulecheck.lowering.premises import premise
from rulecheck.lowering.routines import lower_routine
from rulecheck.lowering.statements import Statements
from rulecheck.lowering.strategies import strategy_of
from rulecheck.lowering.subroutines import Subroutines, most_runs
from rulecheck.machine import flow
from rulecheck.machine.build import FALSE, TRUE, ZERO, const, load, make, negate
from rulecheck.machine.events import Allied
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import (
    PLAYING,
    Assign,
    Check,
    Claim,
    Copy,
    Finish,
    Machine,
    Measure,
    Observe,
    Settings,
    premise_name,
)
from rulecheck.machine.shapes import TRUTH
from rulecheck.machine.storage import Use
from rulecheck.meaning.game import Game, Role
from rulecheck.meaning.given_plays import given_plays
from rulecheck.meaning.nesting import depth_of
from rulecheck.passes import ALL_PASSES, ON_MACHINES, Pass
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL

Watch = Callable[[Machine], None]
"""Shown the machine before each pass."""


def components(
    game: Game, settings: Settings, passes: Collection[Pass] = ALL_PASSES, left_open: Collection[str] = ()
) -> Components:
    parts = Components(game, settings, translate, passes, left_open)
    parts.routines = cache(partial(lower_routine, parts))
    return parts


def lower(
    game: Game, settings: Settings, passes: Collection[Pass] = ALL_PASSES, strategies: Collection[str] = ()
) -> Machine:
    """A strategy may keep locals alive, so only those named are lowered. They stay in the order written."""
    parts = components(game, settings, passes)
    for node in game.aids:
        if isinstance(node, n.Strategy) and node.name.word in strategies:
            parts.machine.strategies[node.name.word] = strategy_of(node, render(parts, node.prose))
    return assemble(parts)


def assemble(
    parts: Components,
    for_comparing: bool = False,
    watch: Watch | None = None,
    lowering: type[Statements] = Statements,
) -> Machine:
    """A machine for comparing has no claims."""
    pauses = _pauses(parts)
    graph, statements = pauses.graph, lowering(parts, pauses, for_comparing)
    exits = Exits(graph.label())
    _set_up(parts, statements, exits)
    if not for_comparing:
        _claims(parts, graph, pauses)
        parts.machine.given_plays = given_plays(parts.game)
    statements.play(exits)
    graph.resume(exits.ending)
    _scores(parts, graph)
    parts.machine.teams, parts.machine.team_type = parts.teams.of_seats, parts.teams.type
    for action in pauses.arriving:
        graph.do(action)
    machine = _finished(parts, pauses, watch)
    if not for_comparing:
        _measures(parts)
    return machine


def lower_example(game: Game, settings: Settings, example: n.Example) -> Machine:
    """An ending only ends the example's current statement, so that the checks after it still run."""
    parts = components(game, settings)
    pauses = _pauses(parts)
    graph, statements = pauses.graph, Statements(parts, pauses)
    _set_up(parts, statements, Exits(-1))
    context = Context()
    for statement in example.body.statements:
        exits = Exits(graph.label())
        context = statements.statement(statement, context.citing(statement.prose), exits)
        graph.resume(exits.ending)
    return _finished(parts, pauses)


def lower_theorem(parts: Components, theorem: n.Claim) -> Expr:
    return Translator(parts, Context(prose=theorem.prose, folding=False)).plain(theorem.condition)


def render(parts: Components, prose: n.Prose | None) -> str:
    """Prose with its constants filled in."""
    pieces = [
        part if isinstance(part, str) else parts.show(parts.value(part), parts.game.types[part])
        for part in (prose.parts if prose else [])
    ]
    return "".join(pieces).strip()


@contextmanager
def _attempt(problems: list[Diagnostic]) -> Iterator[None]:
    try:
        yield
    except RulesError as problem:
        problems += problem.diagnostics


@lru_cache(maxsize=4)
def _prose_with_constants(game: Game) -> list[n.Prose]:
    nodes = (node for declaration in game.declarations for node in declaration.walk())
    proses = (node.prose for node in nodes if isinstance(node, n.Described) and node.prose)
    return [prose for prose in proses if not all(isinstance(part, str) for part in prose.parts)]


def _set_up(parts: Components, statements: Statements, exits: Exits) -> None:
    """Work out every component, used or not, so that a mistake in any of them is reported."""
    game, problems = parts.game, list[Diagnostic]()
    for name, kind in game.kinds.items():
        with _attempt(problems):
            parts.members(name)
            if kind.is_map:
                parts.board(name)
        if isinstance(kind.node, n.Members):
            for row in kind.node.rows:
                for value, attribute in zip(row.values, kind.node.attributes, strict=True):
                    with _attempt(problems):
                        parts.value(value, type_of(attribute))
    for symbol in game.symbols.values():
        with _attempt(problems):
            if symbol.role is Role.ZONE:
                parts.zone(symbol)
            elif symbol.role is Role.STATE:
                parts.state(symbol)
            elif symbol.role in (Role.CONSTANT, Role.DIE, Role.TYPE):
                parts.constant(symbol)
            elif depth_of(symbol):
                most_runs(parts, symbol)
    for prose in _prose_with_constants(game):
        with _attempt(problems):
            render(parts, prose)
    if problems:
        raise RulesError(*problems)
    waiting = {parts.state(game.meanings[node.name]): node for node in game.all(n.State)}
    for table, node in list(waiting.items()):
        t = Translator(parts, Context(prose=node.prose))
        if node.initial not in game.pictures and (early := t.value(node.initial).reads & waiting.keys()):
            message = (
                f"`{table.name}` starts from `{min(other.name for other in early)}`, which has no value yet"
            )
            raise error(Code.CIRCULAR, node.initial.span, message, "declare that state first")
        statements.initialise(t, node, table, exits)
        del waiting[table]


def _claims(parts: Components, graph: Graph, pauses: Pauses) -> None:
    game, machine = parts.game, parts.machine
    looking_back: list[Claim] = []
    for node in (claim for claim in game.all(n.Claim) if claim.kind != "theorem"):
        context = Context(prose=node.prose)
        condition = Translator(parts, context).plain(node.condition)
        claim = Claim(
            node.kind, node.name.word, condition, parts.site(node.name.word, node.span, context, "")
        )
        is_about_steps = any(isinstance(e, n.Apply) and game.is_built_in(e, "before") for e in node.walk())
        (looking_back if is_about_steps else machine.claims).append(claim)
        if (
            node.kind != "possible"
            and not is_about_steps
            and (applies := premise(Translator(parts, context), node.condition))
        ):
            ended = make("lt", const(PLAYING), load(machine.ending)) if node.kind == "finally" else TRUE
            name = premise_name(claim.name)
            site = parts.site(name, node.span, context, "")
            machine.claims.append(Claim("possible", name, make("and", ended, applies), site))
    if looking_back:
        # The copies are made on leaving a position and are dead at the next, so positions stay as they were.
        stepped = parts.table("", Use.LOCAL, BOOL, TRUTH)
        graph.do(Assign(stepped, ZERO, FALSE))
        pauses.departing += [
            Assign(stepped, ZERO, TRUE),
            *(Copy(copy, t) for t, copy in parts.earlier.items()),
        ]
        pauses.arriving += [
            Check(make("or", negate(load(stepped)), c.condition), c.site) for c in looking_back
        ]


def _scores(parts: Components, graph: Graph) -> None:
    for node in (node for node in parts.game.all(n.Define) if node.is_score):
        t, score = Translator(parts, Context(rule="score", prose=node.prose)), parts.game.meanings[node.name]
        for seat in range(parts.machine.players):
            value = t.present(
                t.call(score, [const(seat)]), score.type, node.value, f"the score of P{seat + 1}"
            )
            parts.machine.scores.append(value)
            if value.can_fault:
                graph.keep(value)


def _measures(parts: Components) -> None:
    """They come last and consult no setting, so that the rest of the machine is the same without them."""
    machine, consulted = parts.machine, set(parts.machine.consulted)
    for node in (node for node in parts.game.aids if isinstance(node, n.Measure)):
        value = Translator(parts, Context(prose=node.prose)).plain(node.value)
        type = parts.game.types[node.value].plain
        machine.measures[node.name.word] = Measure(value, type, render(parts, node.prose))
    machine.consulted = consulted


def _pauses(parts: Components) -> Pauses:
    graph = Graph(parts, parts.machine)
    observer, declared = Observer(graph, Audiences(parts, graph)), parts.game.declarations
    marks = {node.visibility for node in declared if isinstance(node, n.State | n.Zone)}
    if parts.teams.can_change and n.Visibility.TEAM in marks:
        seats = range(parts.machine.players)
        observer.before_looking = [
            Observe(Allied(), const((seat,)), (parts.teams.side_of(seat),)) for seat in seats
        ]
    return Pauses(graph, observer, Subroutines(parts, graph), list(observer.before_looking))


def _finished(parts: Components, pauses: Pauses, watch: Watch | None = None) -> Machine:
    graph, machine = pauses.graph, parts.machine
    graph.resume(graph.label())
    graph.leave(Finish())
    pauses.subroutines.link({machine.ending, machine.winners}.union(*(a.writes for a in pauses.departing)))
    for name, optimise in ON_MACHINES.items():
        if name in parts.passes:
            if watch:
                watch(machine)
            optimise(machine)
    flow.find_needs(machine)
    return machine
