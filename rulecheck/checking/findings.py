"""Makes findings out of replayed plays."""

from dataclasses import replace
from math import inf

from rulecheck.budget import Budget
from rulecheck.checking.inquest import Scene, scene_of
from rulecheck.checking.narration import Values, culprits, table_values, tell_play, with_sizes
from rulecheck.checking.results import Finding
from rulecheck.diagnostics import Contradiction, Span, counted
from rulecheck.goals import ENDLESS, LEAK, TRAP, Goal, Sighting
from rulecheck.knowledge.leaks import LeakSearch
from rulecheck.lowering.lower import components, render
from rulecheck.machine.evaluate import Evaluator
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import Check, Pause, Site, Transfer
from rulecheck.machine.storage import Table
from rulecheck.meaning.game import Game
from rulecheck.python.engine import Engine, Position
from rulecheck.search.replay import Playback, confirm, replayed
from rulecheck.syntax.nodes import Prose

_NEEDS = {
    "will": "the players can keep it going by themselves, whatever chance does",
    "luck": "it takes endless luck: the players cannot keep any play going by themselves",
    "": "this loop takes endless luck; whether the players have one of their own is not settled",
}


class Narrator:
    def __init__(self, game: Game, engine: Engine) -> None:
        self._engine, self._machine = engine, engine.machine
        self._game, self._parts = game, components(game, engine.machine.settings)

    def prose(self, prose: Prose | None) -> str:
        return " ".join(render(self._parts, prose).split())

    def sighted(self, goal: Goal, sighting: Sighting) -> Finding:
        if goal == LEAK:
            plays = [replayed(self._engine, picks) for picks in (sighting.picks, sighting.twin)]
            if not (leak := self.leaked(plays[0], plays[1], sighting.method)):
                raise Contradiction("the two plays of a leak can be told apart")
            return replace(leak, shortest=sighting.shortest)
        finding = self.happened(goal, confirm(self._engine, goal, sighting.picks), sighting.method)
        if goal == ENDLESS:
            finding = replace(finding, message=f"{finding.message}: {_NEEDS[sighting.needs]}")
        return replace(finding, shortest=sighting.shortest)

    def leaked(self, play: Playback, twin: Playback, method: str) -> Finding | None:
        engine = self._engine
        found = LeakSearch(engine, Budget(inf, inf)).confirm(tuple(play.picks), tuple(twin.picks))
        if found is None:
            return None
        ends = [each.positions[-1] for each in (play, twin)]
        one, other_end = found.asked
        if one.seat != other_end.seat:
            asked = ("nobody" if each.seat is None else f"P{each.seat + 1}" for each in found.asked)
            told = "sees that {} is asked after one and {} after the other".format(*asked)
        elif one.options != other_end.options:
            offered = ([engine.show(p.positions[-1], pick) for pick in p.options] for p in (play, twin))
            lists = (f"[{', '.join(names[:8])}{', ...' * (len(names) > 8)}]" for names in offered)
            told = "has the options {} after one and {} after the other".format(*lists)
        else:
            told = f"is asked for `{one.subject}` after one and `{other_end.subject}` after the other"
        pause = engine.pauses.get(ends[0][0]) or engine.pauses[ends[1][0]]
        site, message = (
            self._machine.sites[pause.site],
            f"P{found.seat + 1} cannot tell two plays apart, yet {told}",
        )
        trace, other = (tell_play(engine, each.positions, each.picks) for each in (play, twin))
        return Finding(
            message, method, site.span, (site.rule,), self.prose(site.prose), trace=trace, twin=other
        )

    def proved(self, message: str, method: str, span: Span, prose: Prose | None = None) -> Finding:
        """Something that never happens."""
        return Finding(message, method, span, prose=self.prose(prose))

    def happened(self, goal: Goal, play: Playback, method: str) -> Finding:
        event, machine = play.events[goal], self._machine
        trace = tell_play(self._engine, play.positions, play.picks)
        if event.site is None:
            return replace(self._standing(goal, play, method), trace=trace)
        site = machine.sites[event.site]
        if goal.kind == "fault" and event.fault:
            number = event.fault.site
            scene = scene_of(number, (part for part in machine.parts if number in part.sites), event.slots)
            message, values = site.message(event.fault.value, machine.words), self._at_fault(number, scene)
            message += ", while looking ahead" * any(routine.writes for routine in scene.routines)
        else:
            condition = self._condition(event.site)
            values = culprits(machine, condition, event.slots) + self._values(
                site, condition.reads, event.slots
            )
            subject = f"`{site.check}`" if site.check else "this `check`"
            message = f"{subject} is {'true' if goal.kind == 'possible' else 'false'}"
            if (
                not event.fault
                and condition.op == "lt"
                and any(table.is_lap_start for table in condition.reads)
            ):
                now, earlier = map(Evaluator(event.slots).value, condition.args)
                message = (
                    f"the `decreasing` number was {earlier} when this lap began, and is {now} at its end"
                )
            if event.fault:
                cause = machine.sites[event.fault.site]
                told = cause.message(event.fault.value, machine.words)
                message = f"reading {subject} gives a `{cause.check}` fault at line {cause.span.line}: {told}"
        rules = (site.rule or self._rule_at(play, len(play.positions) - 1),)
        return Finding(
            message,
            method,
            site.span,
            rules,
            self.prose(site.prose),
            tuple(values),
            trace,
            is_claim=not site.rule,
        )

    def _standing(self, goal: Goal, play: Playback, method: str) -> Finding:
        """A finding about where play stands, and not about one line."""
        last = len(play.positions) - 1
        pause = self._engine.pauses.get(play.positions[last][0])
        if pause is None:
            return Finding(f"P{goal.number + 1} wins", method, self._game.play.body.span)
        site, start = self._machine.sites[pause.site], last if goal == TRAP else play.loop_from or 0
        rules = tuple(dict.fromkeys(self._rule_at(play, step) for step in range(start, last + 1)))
        if goal == TRAP:
            state = [table for table in self._machine.tables if table.lasting]
            values = tuple(table_values(self._machine, state, play.positions[last]))
            message = "from here the game can never end"
            return Finding(message, method, site.span, rules, self.prose(site.prose), values)
        message = f"the last {counted(last - start, 'step').removeprefix('1 ')} can be repeated for ever"
        return Finding(message, method, site.span, rules, self.prose(site.prose), loop_from=start)

    def _rule_at(self, play: Playback, step: int) -> str:
        pause = self._engine.pauses.get(play.positions[step][0]) if step >= 0 else None
        return self._machine.sites[pause.site].rule if pause else "play"

    def _condition(self, site: int) -> Expr:
        checks = (a for block in self._machine.blocks.values() for a in block.actions if isinstance(a, Check))
        return next(c.condition for group in (self._machine.claims, checks) for c in group if c.site == site)

    def _at_fault(self, number: int, scene: Scene) -> Values:
        machine, tables = self._machine, set[Table]()
        for block in machine.blocks.values():
            for part in block.parts:
                if number in part.sites:
                    tables |= part.reads
                    if isinstance(part, Transfer) and part.origin:
                        tables.add(part.origin.zone.counts)
                    if isinstance(part, Pause):
                        tables |= {table for table in block.live if table.size == 1}
        for head, loop in machine.spinning.items():
            if loop.runaway == number:
                inside = (block for block in machine.blocks.values() if loop in block.loops)
                read = {table for block in inside for part in block.parts for table in part.reads}
                tables |= {table for table in read if table.lasting or table in machine.blocks[head].live}
        for routine in scene.routines[-1:]:
            at_fault = (part for part in routine.parts if number in part.sites)
            tables |= {*routine.parameters, *(table for part in at_fault for table in part.reads)}
        items = [
            (variable.name, machine.words.show(value, variable.type))
            for variable, value in scene.names
            if variable.name and variable.type.is_settled
        ]
        return list(dict.fromkeys([*items, *self._values(machine.sites[number], tables, tuple(scene.slots))]))

    def _values(self, site: Site, tables: set[Table] | frozenset[Table], slots: Position) -> Values:
        return [*site.constants, *table_values(self._machine, with_sizes(self._machine, tables), slots)]
