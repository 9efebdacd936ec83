"""Writes `preferred`, which picks as one of the designer's strategies would."""

from collections.abc import Callable

from rulecheck.machine.program import Bot, Preference
from rulecheck.wasm import text as w
from rulecheck.wasm.expressions import Function
from rulecheck.wasm.layout import DECLINE, STATE, Layout

EVENLY, PICKED, SEARCH = range(3)
_ANSWERS: dict[Bot, int] = {"random": EVENLY, "search": SEARCH}


def strategy_functions(layout: Layout) -> list[str]:
    machine, functions, by_strategy = layout.machine, list[str](), dict[int, str]()
    for place, (name, strategy) in enumerate(machine.strategies.items()):
        by_pause = {}
        for number, pause in machine.pauses.items():
            if preferences := pause.preferences.get(name):
                f, own = Function(layout), f"preferred_{place}_{number}"
                body = _Chooser(f).code(preferences) + _give(_ANSWERS[strategy.otherwise])
                functions.append(f.finish(own, "luck", body))
                by_pause[number] = f"(return_call ${own} {w.get('$luck')})"
        by_strategy[place] = w.switch(w.load(4, STATE), by_pause) + _give(_ANSWERS[strategy.otherwise])
    if by_strategy:
        body = w.switch(w.get("$strategy"), by_strategy)
        functions.append(Function(layout).finish("preferred", "strategy luck", body))
    return functions


def _give(answer: int) -> str:
    return f"(return {w.const(answer)})"


class _Chooser:
    """For one strategy at one pause. The places of the best options so far are kept in `at.weights`."""

    def __init__(self, f: Function) -> None:
        self._f, self._at = f, f.layout.at
        self._count, self._place, self._ties = f.local(), f.local(), f.local()

    def code(self, preferences: list[Preference]) -> str:
        # If the options fault, so will the even pick that is made instead.
        listing = w.put(self._count, w.call("options"))
        listing += w.when(w.op("le_s", w.get(self._count), 0), _give(EVENLY))
        return listing + "".join(map(self._tried, preferences))

    def _tried(self, preference: Preference) -> str:
        f, applies = self._f, self._f.local()
        code = w.put(applies, 0) + self._safely(lambda: w.put(applies, f.value(preference.when)))
        match preference.wants:
            case "declining":
                last = self._option(w.op("sub", w.get(self._count), 1))
                body = w.when(w.op("eq", last, DECLINE), w.set_register("pick", DECLINE) + _give(PICKED))
            case "values":
                body = self._among_values(preference)
            case bot:
                body = _give(_ANSWERS[bot])
        return code + w.when(w.op("ne", w.get(applies), 0), body)

    def _among_values(self, preference: Preference) -> str:
        place, ties = w.get(self._place), w.get(self._ties)
        weighing = self._safely(lambda: self._weighed(preference))
        each = w.when(w.op("ne", self._option(place), DECLINE), weighing) + w.bump(self._place, 1)
        code = w.put(self._ties, 0) + w.put(self._place, 0)
        code += w.repeat(self._f.label(), w.op("lt_u", place, w.get(self._count)), each)
        lucky = w.op("shr_u", w.op("mul", w.op("shr_u", w.get("$luck"), 32), ties), 32)
        pick = self._option(w.load(4, self._at["weights"], w.scaled(lucky, 4)))
        return code + w.when(w.op("ne", ties, 0), w.set_register("pick", pick) + _give(PICKED))

    def _weighed(self, preference: Preference) -> str:
        """Every key is read before any is compared, so that a fault does not depend on the other options."""
        f, ties, lead = self._f, w.get(self._ties), self._f.local()
        code = f.bind(preference.option, self._option(w.get(self._place)))
        code += f.sharing([preference.test, *preference.keys])
        test, pairs = f.test(preference.test), [(f.local(), f.local()) for _ in preference.keys]
        body = "".join(w.put(own, f.value(key)) for (own, _), key in zip(pairs, preference.keys, strict=True))
        f.sharing(())
        body += w.put(lead, w.number(w.op("eqz", ties)))
        for own, best in pairs:
            body += w.when(w.op("eqz", w.get(lead)), w.put(lead, w.op("sub", w.get(own), w.get(best))))
        new_best = w.put(self._ties, 0) + "".join(w.put(best, w.get(own)) for own, best in pairs)
        noted = w.store(4, self._at["weights"], w.scaled(ties, 4), w.get(self._place)) + w.bump(self._ties, 1)
        body += w.when(w.op("gt_s", w.get(lead), 0), new_best) + w.when(w.op("ge_s", w.get(lead), 0), noted)
        return code + w.when(test, body)

    def _safely(self, write: Callable[[], str]) -> str:
        """Goes on after a fault. The lists that were made are given back, but not those among the options."""
        top = self._f.local()
        start = w.put(top, w.register("top")) + w.set_register("metered", 0)
        return start + self._f.attempt(write, lambda: "") + w.set_register("top", w.get(top))

    def _option(self, place: str) -> str:
        return w.load(8, self._at["options"], w.scaled(place, 8))
