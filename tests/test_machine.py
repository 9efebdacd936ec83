"""The machine is closed: it is valid around every pass, it prints, and its bounds are safe."""

import itertools
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest
from generated.games import generate, load
from support import CASES, SPEC, TESTS

from rulecheck.checking.games import load_one, main_files
from rulecheck.diagnostics import RulesError
from rulecheck.lowering.lower import assemble, components, lower
from rulecheck.lowering.settings import configure
from rulecheck.machine import build
from rulecheck.machine.evaluate import Evaluator
from rulecheck.machine.operations import OPERATIONS, Operator
from rulecheck.machine.printing import machine_text
from rulecheck.machine.program import Assign, Jump
from rulecheck.machine.runtime import Fault
from rulecheck.machine.shapes import Many, Scalar, shape_of
from rulecheck.machine.totality import is_sound
from rulecheck.machine.validation import problems
from rulecheck.passes import ALL_PASSES, Pass
from rulecheck.wasm.layout import Layout
from rulecheck.wasm.module import module_text
from rulecheck.wasm.steps import Records

FILES = [file for folder in (SPEC, CASES, TESTS / "games") for file in main_files(folder)]
EACH_PASS = """
    grid Cell: 3 by 3
    cards Card(value: 1..3):
        A * 2: 1
        B * 2: 3
    zone deck of Card ordered hidden = all
    state total: 0..99 = 0
    play:
        total = sum(k for k in 1..3)
        for p in Player:
            total += 1
        P1 chooses cell in Cell
        total += count(line for line in lines(Cell, 3) where cell in line)
        P2 chooses some in subsets(deck, 1..3) where sum(c.value for c in some) == 2
        remove some from deck
        trigger dawn()
        P1 chooses home in Sea
        if size(region(home)) < 81 - size(region(home)):
            lose
        tie
    grid Sea: 9 by 9
    state dry[Sea]: bool = false
    define region(c: Sea) = reach(b for a in [c] for b in neighbours(a) where not dry[b])
    zone shelf of Card = [A]
    event dawn
    card A:
        on dawn while in shelf:
            dry[Sea.a1] = true
"""


def problems_of(game, passes):
    found = []
    parts = components(game, configure(game, {}), passes)
    return problems(assemble(parts, watch=lambda machine: found.extend(problems(machine)))) + found


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_a_machine_is_valid_around_every_pass(file):
    assert problems_of(load_one(file), ALL_PASSES) == []


@pytest.mark.slow
@pytest.mark.parametrize("passes", [ALL_PASSES, ()], ids=["optimised", "plain"])
def test_generated_machines_are_valid(passes):
    checked = 0
    for seed in range(25):
        try:
            assert problems_of(load(generate(random.Random(seed))), passes) == [], seed
            checked += 1
        except RulesError:
            continue
    assert checked >= 20


def test_the_validator_finds_a_broken_machine(write):
    game = load_one(Path(write(EACH_PASS)))
    machine = lower(game, configure(game, {}))
    total = next(table for table in machine.tables if table.name == "total")
    loose = build.var(Scalar(0, 100))
    machine.blocks[0].actions += [Assign(total, loose, loose)]
    machine.blocks[0].exit = Jump(-1)
    assert {problem.removeprefix("block 0: ") for problem in problems(machine)} == {
        "there is no block -1",
        "an index may lie outside `total`",
        "a value may not fit `total`",
        "a variable is not bound",
    }


def code_of(game, passes):
    machine = lower(game, configure(game, {}), passes)
    return machine_text(machine), module_text(Layout(machine), Records.USES, ["simulate"], [])


@pytest.mark.parametrize("name", Pass)
def test_each_pass_can_be_switched_off(name, write):
    classics = (TESTS.parent / "examples" / "classics" / name for name in ("go", "othello", "chess"))
    games = map(load_one, [Path(write(EACH_PASS)), *classics])
    assert any(code_of(game, ALL_PASSES) != code_of(game, ALL_PASSES - {name}) for game in games)


def test_compile_prints_the_machine(cli, write):
    run = cli("compile", write(EACH_PASS), "--to", "machine")
    assert run.code == 0
    assert "table total[1]: 0..99" in run.out
    assert re.search(r"choice by 0 cell#\d+ in range\(0, 8\) where 1 !stuck@13", run.out)
    assert [cli("compile", "game.rules", "--to", "machine", "--out", "m.txt").code for _ in range(2)] == [
        0,
        0,
    ]


def test_expressions_that_are_written_alike_are_one_object():
    x, y = build.var(Scalar(0, 9)), build.var(Scalar(0, 9))
    assert build.make("add", x, build.const(3)) is build.make("add", x, build.const(3))
    assert build.make("add", x, build.const(3)) is not build.make("add", y, build.const(3))
    assert build.const(-1) is not build.const(-1, Scalar(0, 1, -1))


def holds(shape, value):
    if isinstance(shape, Scalar):
        return shape.holds(value)
    most = max(map(value.count, value), default=0)
    is_in_order = not shape.ascending or list(value) == sorted(value)
    fits = shape.fewest <= len(value) <= shape.most and most <= shape.copies and is_in_order
    return fits and all(holds(shape.item, item) for item in value)


@pytest.mark.parametrize("op", [op for op in get_args(Operator) if op != "most_groups"])
def test_an_operation_keeps_within_its_bounds(op):
    lists = [items for size in (1, 2) for items in itertools.product((0, 1, 2), repeat=size)]
    numbers = (0, 1) if op == "not" else (-3, -1, 0, 2)
    sorts = {
        "number": (Scalar(min(numbers), max(numbers)), numbers),
        "items": (Many(Scalar(0, 2), 1, 2, 2), lists),
    }
    operands = [sorts.get(sort, sorts["number"]) for sort in OPERATIONS[op].operands or ("any", "any")]
    if op in ("div", "mod"):
        operands[1] = Scalar(1, 3), (1, 2, 3)
    bounds = OPERATIONS[op].bounds(*(shape for shape, _ in operands))
    for values in itertools.product(*(values for _, values in operands)):
        result = OPERATIONS[op].evaluate(*values)
        assert holds(bounds, result), values
        assert holds(OPERATIONS[op].bounds(*(shape_of(value, Scalar(0, -1)) for value in values)), result), (
            values
        )


def test_is_sound_says_whether_an_expression_faults():
    x = build.var(Scalar(0, 3, -1))
    guarded = build.within(x, Scalar(1, 2), 0)
    up_to = build.make("range", build.ONE, build.within(x, Scalar(0, 3), 0))
    cases = [
        guarded,
        build.make("or", build.make("eq", x, build.const(3)), build.make("eq", guarded, build.ONE)),
        build.make("if", build.make("eq", x, build.ZERO), x, guarded),
        build.select("only", up_to, 0),
        build.select("least", build.mapped(up_to, lambda item: build.within(item, Scalar(1, 2), 0)), 0),
    ]
    for expr, value in itertools.product(cases, x.shape.values):
        evaluator = Evaluator()
        evaluator.bound[x] = value
        said = evaluator.value(is_sound(expr))
        try:
            evaluator.value(expr)
            assert said
        except Fault:
            assert not said


def test_the_manuals_new_built_in_takes_one_file(tmp_path):
    manual = (TESTS.parent / "docs" / "architecture.md").read_text(encoding="utf-8")
    module, test = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    for folder in ("rulecheck", "grammar"):
        shutil.copytree(TESTS.parent / folder, tmp_path / folder)
    shutil.copy(TESTS / "support.py", tmp_path)
    (tmp_path / "rulecheck" / "built_ins" / "clamp.py").write_text(module, encoding="utf-8")
    done = subprocess.run(
        [sys.executable, "-c", f"{test}\ntest_clamp()"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
