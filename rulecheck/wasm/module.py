"""Writes a whole module: one game's rules, and the parts of the kernel that are asked for."""

import re
from collections.abc import Callable, Sequence

from rulecheck.diagnostics import Span
from rulecheck.machine import build
from rulecheck.machine.events import MOST_VALUES
from rulecheck.machine.expr import Expr
from rulecheck.machine.program import Claim, Pause
from rulecheck.machine.shapes import Many, collection
from rulecheck.wasm import text as w
from rulecheck.wasm.assembler import assemble
from rulecheck.wasm.expressions import Function
from rulecheck.wasm.layout import CHANCE, CHOICE, FAULTED, STATE, WEIGHTED, Layout, depth_of
from rulecheck.wasm.minds import describe_to_bots, reserve_for_bots
from rulecheck.wasm.packing import Packing
from rulecheck.wasm.picks import Picks
from rulecheck.wasm.probes import Probe, probe_functions
from rulecheck.wasm.steps import Records, Steps
from rulecheck.wasm.strategies import strategy_functions
from rulecheck.wasm.writer import Visit

PAGE = 1 << 16
RULES = ("start", "options", "step", "mover", "score")
_INLINED_PAUSES = 4
_HOST = f'(import "host" "observe" (func $host_observe (param{" i64" * (2 + MOST_VALUES)})))\n'
"""It is given the event's number, its audience and its values."""


def module_text(
    layout: Layout,
    records: Records,
    kernel: Sequence[str],
    headings: Sequence[Sequence[Expr]],
    probes: Sequence[Probe] = (),
) -> str:
    """`kernel` names the functions to export. `goal_features` reads the numbers in one of the `headings`."""
    layout.at["has_bots"] = has_bots = "think" in kernel
    layout.at |= {"studies": "study" in kernel, "has_line_up": has_bots or bool(layout.machine.strategies)}
    writer = _ModuleWriter(layout, records)
    own = writer.rules(headings, has_bots or "simulate" in kernel)
    functions = [*own, *(probe_functions(layout, probes) if probes else []), *layout.functions]
    if has_bots:
        describe_to_bots(layout, writer.picked_apart)
        reserve_for_bots(layout)
    packing = Packing(layout)
    called = re.findall(r"call \$(\w+)", "".join(functions))
    support = assemble([*kernel, *called], layout.at)
    functions += [*support.values(), *(packing.functions() if "expand" in support else [])]
    exports = "".join(
        f'(export "{name}" (func ${name}))\n' for name in (*RULES, *kernel, *["probe"] * bool(probes))
    )
    pool = "\\" + layout.pool.hex("\\") if layout.pool else ""
    pages = layout.size // PAGE + 2
    memory = f'(memory (export "memory") {pages})\n(data (i32.const {layout.pool_start}) "{pool}")\n'
    imports = _HOST if records is Records.OBSERVATIONS else ""
    return f"(module\n{imports}{memory}{exports}" + "\n".join(functions) + ")\n"


class _ModuleWriter:
    def __init__(self, layout: Layout, records: Records) -> None:
        self._layout, self._machine, self._records = layout, layout.machine, records
        self._steps = Steps(layout, records)
        self._block = w.load(4, STATE)
        self.picked_apart: set[int] = set()
        """The pauses that have a quicker way to pick than to list the options."""

    def rules(self, headings: Sequence[Sequence[Expr]], is_played_at_random: bool) -> list[str]:
        layout, machine, steps = self._layout, self._machine, self._steps
        self._describe_blocks()
        layout.at["heading_count"] = len(headings)
        new_step = (
            w.set_register("laps", 0) + w.set_register("spins", 0) + w.store(8, layout.at["watch"], None, 0)
            if machine.spinning
            else ""
        )
        unmetered = w.set_register("metered", 0) if machine.spans else ""
        new_step += unmetered
        afresh, picks = unmetered + w.set_register("top", layout.at["arena"]), Picks()
        self._by_pause("options", "", afresh, picks.options)
        if is_played_at_random:
            self.picked_apart = self._by_pause(
                "pick", "luck", afresh, picks.pick, f"(return_call $pick_from_list {w.get('$luck')})"
            )
            self._function("passes", "test pick", lambda f: self._passes(f, picks))
            layout.at["is_counted"] = int(picks.is_counted)
        self._by_pause("step", "pick", new_step, steps.resume)
        self._function("start", "", lambda f: f"{self._reset(f)} {new_step} (return_call $block_0)")
        self._function("mover", "", self._mover)
        self._function("claims", "", self._claims)
        scores = {seat: f"(return {steps.reading(score)})" for seat, score in enumerate(machine.scores)}
        self._function("score", "seat", lambda f: w.switch(w.get("$seat"), scores))
        teams = {seat: f"(return {steps.reading(team)})" for seat, team in enumerate(machine.teams)}
        self._function("team", "seat", lambda f: w.switch(w.get("$seat"), teams))
        self._function("goal_features", "heading", lambda f: self._goal_features(headings))
        steps.functions += strategy_functions(layout)
        steps.write_blocks()
        return steps.functions

    def _function(self, name: str, parameters: str, write: Callable[[Function], str]) -> None:
        f = Function(self._layout)
        self._steps.functions.append(f.finish(name, parameters, write(f)))

    def _by_pause(
        self,
        name: str,
        parameter: str,
        start: str,
        write: Callable[[Function, Pause], str | None],
        otherwise: str = "",
    ) -> set[int]:
        pauses, f, cases = self._machine.pauses, Function(self._layout), dict[int, str]()
        for number, pause in pauses.items():
            own = f if len(pauses) <= _INLINED_PAUSES else Function(self._layout)
            if (code := write(own, pause)) is not None and own is not f:
                self._steps.functions.append(own.finish(f"{name}_{number}", parameter, code))
                code = f"(return_call ${name}_{number} {w.get('$' + parameter) if parameter else ''})"
            cases |= {} if code is None else {number: code}
        self._steps.functions.append(
            f.finish(name, parameter, start + w.switch(self._block, cases) + otherwise)
        )
        return set(cases)

    def _passes(self, f: Function, picks: Picks) -> str:
        cases = {
            number: f"{f.sharing([test])} {f.bind(pick, w.get('$pick'))} (return {f.value(test)})"
            for number, (pick, test) in enumerate(picks.tests, 1)
        }
        return f"{w.switch(w.get('$test'), cases)} (return {w.const(1)})"

    def _describe_blocks(self) -> None:
        layout, machine = self._layout, self._machine
        kinds, depths, statements = ([0] * (max(machine.blocks) + 1) for _ in range(3))
        places: dict[Span, int] = {}
        for number, pause in machine.pauses.items():
            has_repeats = collection(pause.items.shape).copies > 1
            kinds[number] = CHOICE if pause.kind == "choice" else WEIGHTED if has_repeats else CHANCE
            depths[number] = depth_of(pause.variable.shape)
            statements[number] = places.setdefault(machine.sites[pause.site].span, len(places) + 1)
        layout.at |= {"kinds": layout.array(kinds, 1), "depths": layout.array(depths, 1)}
        stops = {number: place for place, number in enumerate(layout.stops)}
        layout.at["stops"] = layout.array([stops.get(number, 0) for number in range(len(kinds))], 4)
        layout.at["statements"] = layout.array(statements, 4)

    def _reset(self, f: Function) -> str:
        layout, initial = self._layout, self._machine.initial
        size, image = layout.at["state_size"], layout.data(bytes(layout.numbers(initial)))
        code = w.copy(STATE, image, size) + w.set_register("top", layout.at["arena"])
        for table in self._machine.tables:
            for slot in table.slots if isinstance(table.shape, Many) else ():
                if initial[slot]:
                    kept = w.call("kept", layout.constant(initial[slot]), depth_of(table.shape) - 1)
                    code += w.store(*f.slot(table, build.const(slot - table.base)), kept)
        return code

    def _mover(self, f: Function) -> str:
        cases = {
            n: f"(return {f.value(pause.who)})" for n, pause in self._machine.pauses.items() if pause.who
        }
        return f"{w.switch(self._block, cases)} (return {w.const(-1)})"

    def _claims(self, f: Function) -> str:
        if self._records is not Records.FIRSTS:
            return ""
        layout, machine = self._layout, self._machine
        anywhere, at_the_end = (
            "",
            f.loops.each(
                build.load(machine.winners),
                Visit(lambda s: f"(drop {w.call('note', w.op('add', s, layout.win_event(0)))})"),
            ),
        )
        for place, claim in enumerate(machine.claims):
            is_wanted = w.op("or", w.load(1, layout.at["claims"] + place), w.register("reads_all"))
            code = w.when(w.op("ne", is_wanted, 0), self._claim(f, claim))
            at_the_end += code if claim.kind == "finally" else ""
            anywhere += code if claim.kind != "finally" else ""
        return anywhere + w.when(w.op("eqz", w.load(1, layout.at["kinds"], self._block)), at_the_end)

    def _claim(self, f: Function, claim: Claim) -> str:
        steps, truth = self._steps, f.local()
        if claim.kind != "possible":
            return w.when(w.op("ne", steps.reading(claim.condition), 1), steps.note(claim.site))
        is_true = w.when(w.op("eq", w.get(truth), 1), steps.note(self._layout.possible_event(claim.site)))
        faults = w.when(w.op("eq", w.get(truth), FAULTED), steps.note(claim.site))
        return w.put(truth, steps.reading(claim.condition)) + is_true + faults

    def _goal_features(self, headings: Sequence[Sequence[Expr]]) -> str:
        readings = {number: self._steps.reading(number) for heading in headings for number in heading}
        cases = {}
        for place, heading in enumerate(headings):
            code = w.const(0)
            for number in heading:
                code = w.op("add", w.op("mul", code, 1_000_003), readings[number])
            cases[place] = f"(return {code})"
        return w.switch(w.get("$heading"), cases)
