"""Functions of collections."""

from rulecheck.built_ins.record import BuiltIn, Expansion, Typing
from rulecheck.diagnostics import Code
from rulecheck.machine import build
from rulecheck.machine.build import const, make
from rulecheck.machine.expr import Expr
from rulecheck.machine.limits import MOST_ITEMS
from rulecheck.machine.shapes import collection
from rulecheck.value_types import NUMBER, Type, many


def _items(call: Typing) -> Type:
    call.item(0)
    return NUMBER


def _items_and_sizes(call: Typing) -> Type:
    item = call.item(0, call.hint.inner.inner)
    call.expect_range(1, "the sizes of the subsets")
    return many(many(item))


def _subsets(call: Expansion) -> Expr:
    items = call.value(0)
    if collection(items.shape).most > MOST_ITEMS:
        message = f"`subsets` takes at most {MOST_ITEMS:,} items, and this could have more"
        call.refuse(0, Code.TOO_LARGE, message, "select from a smaller collection")
    fewest, most = call.ends(1)
    return build.subsets(items, call.at_least(1, fewest, 0, "the smallest size"), most)


def _items_and_groups(call: Typing) -> Type:
    call.expect_constant(1, many(many(call.item(0))), "the list of groups")
    return NUMBER


def _most_groups(call: Expansion) -> Expr:
    items, groups = call.value(0), call.constant(1)
    if () in groups:
        call.refuse(1, Code.BAD_CONSTANT, "one of these groups is empty", "leave it out")
    return make("most_groups", items, const(groups))


BUILT_INS = [
    BuiltIn("size(items)", _items, lambda call: make("size", call.value(0)), None),
    BuiltIn("subsets(items, 1..3)", _items_and_sizes, _subsets, None, hands_on=(0,)),
    BuiltIn(
        "most_groups(items, groups)",
        _items_and_groups,
        _most_groups,
        "the most groups that can be made at once from {}, each being one of {}",
    ),
]
