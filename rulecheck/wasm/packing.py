"""Packs a position into as few bits as its shapes allow."""

from dataclasses import dataclass, replace

from rulecheck.machine.shapes import Many, Scalar
from rulecheck.wasm import text as w
from rulecheck.wasm.expressions import Function
from rulecheck.wasm.layout import SHORT_NONE, STATE, Layout

_MOST_PACKED = 600
"""A larger position is kept as it lies, since packing it would cost more to compile than it saves."""


@dataclass(frozen=True)
class _Slot:
    address: int
    width: int
    shape: Scalar
    shift: int = 0
    """How many low bits are always 0."""

    @property
    def bits(self) -> int:
        return (self.shape.count - 1 >> self.shift).bit_length()


class Packing:
    def __init__(self, layout: Layout) -> None:
        self._layout, at = layout, layout.at
        self._slots = [_Slot(STATE, 4, Scalar(0, max(layout.machine.blocks)))]
        for table in layout.in_positions:
            field = layout.fields[table]
            shape, shift = (
                (Scalar(0, at["store_end"]), 3) if isinstance(table.shape, Many) else (table.shape, 0)
            )
            shape = shape if field.none is None else replace(shape, none=SHORT_NONE)
            addresses = range(field.address, field.address + field.width * table.size, field.width)
            self._slots += [_Slot(address, field.width, shape, shift) for address in addresses]
        self._is_packed = len(self._slots) <= _MOST_PACKED
        self.stride = (
            (sum(slot.bits for slot in self._slots) + 7) // 8 if self._is_packed else at["position_size"]
        )
        self.stride = max(1, self.stride)
        at |= {"stride": self.stride, "last_word": (self.stride - 1) // 8 * 8}
        at["last_mask"] = (1 << 8 * (self.stride - at["last_word"])) - 1

    def functions(self) -> list[str]:
        pack, unpack = Function(self._layout), Function(self._layout)
        if not self._is_packed:
            ends = "(i32.wrap_i64 (local.get $packed))", f"(i32.const {STATE})"
            there, back = (f"(memory.copy {a} {b} (i32.const {self.stride}))" for a, b in (ends, ends[::-1]))
            return [pack.finish("pack", "packed", there), unpack.finish("unpack", "packed", back)]
        words = [w.const(0) for _ in range((self.stride + 7) // 8)]
        back, used = "", 0
        for slot in self._slots:
            word, offset = divmod(used, 64)
            code = self._code(slot)
            found = w.op("shr_u", w.load(8, 8 * word, w.get("$packed")), offset) if slot.bits else w.const(0)
            if slot.bits:
                words[word] = w.op("or", words[word], w.op("shl", code, offset))
            if offset + slot.bits > 64:
                words[word + 1] = w.op("shr_u", code, 64 - offset)
                found = w.op("or", found, w.op("shl", w.load(8, 8 * word + 8, w.get("$packed")), 64 - offset))
            back += w.store(
                slot.width, slot.address, None, self._value(slot, w.op("and", found, (1 << slot.bits) - 1))
            )
            used += slot.bits
        there = "".join(w.store(8, 8 * place, w.get("$packed"), word) for place, word in enumerate(words))
        return [pack.finish("pack", "packed", there), unpack.finish("unpack", "packed", back)]

    def _code(self, slot: _Slot) -> str:
        value, shape = w.load(slot.width, slot.address), slot.shape
        if shape.none is None or shape.none == shape.low - 1:
            return w.op("shr_u", w.op("sub", value, shape.least), slot.shift)
        return f"(select {w.const(0)} {w.op('sub', value, shape.low - 1)} {w.op('eq', value, shape.none)})"

    def _value(self, slot: _Slot, code: str) -> str:
        shape = slot.shape
        if shape.none is None or shape.none == shape.low - 1:
            return w.op("add", w.op("shl", code, slot.shift), shape.least)
        return f"(select {w.const(shape.none)} {w.op('add', code, shape.low - 1)} {w.op('eqz', code)})"
