"""Small pieces of WebAssembly text. Values are `i64`, and tests are `i32`."""

from collections.abc import Mapping

from rulecheck.wasm.assembler import registers

_LOADS = {1: "i64.load8_s", 2: "i64.load16_s", 4: "i64.load32_s", 8: "i64.load"}
_STORES = {1: "i64.store8", 2: "i64.store16", 4: "i64.store32", 8: "i64.store"}


def const(number: int) -> str:
    return f"(i64.const {number})"


def op(name: str, *operands: str | int) -> str:
    return f"(i64.{name} {_all(operands)})"


def call(name: str, *operands: str | int) -> str:
    return f"(call ${name} {_all(operands)})"


def _all(operands: tuple[str | int, ...]) -> str:
    return " ".join(const(operand) if isinstance(operand, int) else operand for operand in operands)


def get(local: str) -> str:
    return f"(local.get {local})"


def put(local: str, value: str | int) -> str:
    return f"(local.set {local} {_all((value,))})"


def bump(local: str, amount: str | int) -> str:
    return put(local, op("add", get(local), amount))


def _address(base: int, offset: str | None) -> str:
    if offset is None or base < 0:
        return f"(i32.const {base})" if offset is None else f"(i32.wrap_i64 {op('add', offset, base)})"
    return f"offset={base} (i32.wrap_i64 {offset})"


def load(width: int, base: int, offset: str | None = None) -> str:
    """`offset` must not be negative unless `base` is."""
    return f"({_LOADS[width]} {_address(base, offset)})"


def store(width: int, base: int, offset: str | None, value: str | int) -> str:
    return f"({_STORES[width]} {_address(base, offset)} {_all((value,))})"


def copy(target: int, origin: int, size: int) -> str:
    """A short copy is written out, since `memory.copy` calls the host."""
    if size > 256:
        return f"(memory.copy (i32.const {target}) (i32.const {origin}) (i32.const {size}))"
    code, done = "", 0
    for width in (16, 8, 4, 2, 1):
        while size - done >= width:
            whole = f"(v128.store (i32.const {target + done}) (v128.load (i32.const {origin + done})))"
            code += whole if width == 16 else store(width, target + done, None, load(width, origin + done))
            done += width
    return code


def register(name: str) -> str:
    return load(8, registers()[name])


def set_register(name: str, value: str | int) -> str:
    return store(8, registers()[name], None, value)


def scaled(index: str, width: int) -> str:
    return index if width == 1 else op("mul", index, width)


def number(test: str) -> str:
    return f"(i64.extend_i32_u {test})"


def select(test: str, then: str | int, otherwise: str | int) -> str:
    """Reads both."""
    return f"(select {_all((then, otherwise))} {test})"


def when(test: str, then: str, otherwise: str = "") -> str:
    return f"(if {test} (then {then})" + (f" (else {otherwise}))" if otherwise else ")")


def then_value(statements: str, value: str) -> str:
    return f"(block (result i64) {statements} {value})"


def repeat(label: str, test: str, body: str) -> str:
    """`body` for as long as `test` holds. The test is written twice, so it should be short."""
    return when(test, f"(loop {label} {body} (br_if {label} {test}))")


def switch(index: str, cases: Mapping[int, str]) -> str:
    """Each case must return. With no case for the index, it does nothing."""
    if len(cases) < 3:
        return " ".join(when(op("eq", index, key), case) for key, case in cases.items())
    depths = {key: depth for depth, key in enumerate(cases)}
    table = " ".join(str(depths.get(key, len(cases))) for key in range(max(cases) + 2))
    ends = " ".join(f"end {case}" for case in cases.values())
    return f"{'block ' * (len(cases) + 1)}(br_table {table} (i32.wrap_i64 {index})) {ends} end"
