"""Tables at the end of an engine's memory, which grow as they fill."""

from rulecheck.wasm.engine import NativeEngine

_LINE = 64


class Regions:
    """Each has its address in a register. One grows by moving up those after it, so none may hold addresses.

    Nothing else may be reserved while they can still grow.
    """

    def __init__(self, engine: NativeEngine, *registers: str) -> None:
        """They start empty, in this order."""
        self._engine, self._start = engine, len(engine.bytes)
        self._sizes, self._end = dict.fromkeys(registers, 0), self._start
        engine.set(**dict.fromkeys(registers, self._start))

    def grow(self, **sizes: int) -> None:
        """Contents are kept and new bytes are zero. If the memory cannot be had, nothing changes."""
        engine, old = self._engine, self._sizes
        assert self._end == len(engine.bytes)
        new = {name: max(size, -(-sizes.get(name, 0) // _LINE) * _LINE) for name, size in old.items()}
        written, end = self._start + sum(old.values()), self._start + sum(new.values())
        if end > self._end:
            engine.reserve(end - self._end)
        for name in reversed(old):
            origin, target = engine[name], end - new[name]
            if target != origin:
                engine.bytes[target : target + old[name]] = engine.bytes[origin : origin + old[name]]
                engine.set(**{name: target})
            # Pages that were never written are left alone, and so take no room on most systems.
            if (stale := min(end, written) - target - old[name]) > 0:
                engine.clear(target + old[name], stale)
            end = target
        self._sizes, self._end = new, len(engine.bytes)

    def swap(self, first: str, second: str) -> None:
        """Each takes the other's place and contents."""
        other = {first: second, second: first}
        self._sizes = {other.get(name, name): size for name, size in self._sizes.items()}
        self._engine.set(**{first: self._engine[second], second: self._engine[first]})
