"""Refuses a game that is too large to build, before the building takes long."""

from collections.abc import Iterator
from math import comb

from rulecheck.diagnostics import Code, RulesError, Span, error
from rulecheck.machine import build
from rulecheck.machine.evaluate import Evaluator, TooLong
from rulecheck.machine.expr import Expr
from rulecheck.machine.limits import MOST_ITEMS, MOST_LAPS, MOST_OPTIONS
from rulecheck.machine.runtime import Fault
from rulecheck.machine.shapes import Value, collection, scalar
from rulecheck.meaning.game import Game, Role
from rulecheck.syntax import nodes as n
from rulecheck.value_types import Type

MOST_STATEMENTS = 50_000
MOST_PARTS = 500_000
HEAVIEST = 50_000
DEEPEST_COLLECTION = 10
MOST_CONSTANT_STEPS = 1_000_000
MOST_LAID_CELLS = 1_000_000

# After this many parts the game is sized up from its text, which takes no account of what settings and
# constants cut away. So a game that they cut down this far is accepted whatever its text says.
_TRIAL_PARTS = 10_000
_FOLDING_STEPS = 20_000
_FREE_STEPS = 100
_ITEMS_IN_A_STEP = 2


def too_many_statements(span: Span) -> RulesError:
    message = f"with every rule written out at each call, the game has over {MOST_STATEMENTS:,} statements"
    return error(Code.TOO_LARGE, span, message, "call long rules from fewer places, or from a loop")


def too_heavy(span: Span) -> RulesError:
    message = f"with every `define` written out, this expression has over {HEAVIEST:,} parts"
    return error(Code.TOO_LARGE, span, message, "work out part of it beforehand with `let`")


def _too_many_parts(span: Span) -> RulesError:
    message = f"with every rule and `define` written out at each use, the game has over {MOST_PARTS:,} parts"
    return error(Code.TOO_LARGE, span, message, "use long ones in fewer places, and keep results with `let`")


class Allowance:
    """The work that building one machine may still take."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._parts = 0
        self._steps = MOST_CONSTANT_STEPS
        self._refusal: RulesError | None = None
        self._sizes: dict[n.Node, tuple[int, int]] = {}

    def write(self, node: n.Node) -> None:
        """Counts a statement, or a part of an expression, that is being written out."""
        self._parts += 1
        if self._parts == _TRIAL_PARTS:
            self._size_up()
        elif self._parts == MOST_PARTS:
            self._refusal = _too_many_parts(node.span)
        if self._refusal:
            raise self._refusal

    def evaluate(self, expr: Expr, span: Span) -> Value:
        """A game's constants share their steps, but short ones are free, so that a sheet may be long."""
        evaluator = _Metered(steps := self._steps + _FREE_STEPS, steps)
        try:
            value = evaluator.value(expr)
        except TooLong:
            message = f"with this one, the constants take over {MOST_CONSTANT_STEPS:,} steps to work out"
            help = "make it smaller, or make it a `define`, which is worked out only when it is used"
            # Every later constant would fail too, and be blamed for it.
            self._refusal = error(Code.TOO_LARGE, span, message, help)
            raise self._refusal from None
        self._steps = min(self._steps, evaluator.left)
        require_few_items(value, span)
        return value

    def _size_up(self) -> None:
        play = self._game.play
        try:
            for node in self._game.declarations:
                is_only_called = (
                    isinstance(node, n.Rule | n.Define) and node is not play and not self._nests(node)
                )
                if not is_only_called or (isinstance(node, n.Define) and node.is_score):
                    self._size(node)
        except RulesError as refusal:
            self._refusal = refusal

    def _nests(self, node: n.Node | None) -> bool:
        return isinstance(node, n.Rule) and node.nests is not None

    def _size(self, root: n.Node) -> tuple[int, int]:
        """Its statements and its parts, with every rule and define written out."""
        if root not in self._sizes:
            statements = parts = 0
            for node in _written(root):
                statements, parts = statements + isinstance(node, n.Statement), parts + 1
                symbol = self._game.meanings.get(node)
                if (
                    symbol
                    and symbol.role in (Role.RULE, Role.DEFINE)
                    and symbol.node not in (None, root)
                    and not self._nests(symbol.node)
                ):
                    assert symbol.node
                    inner = self._size(symbol.node)
                    statements, parts = statements + inner[0], parts + inner[1]
                if isinstance(node, n.Comprehension) and _retested(node.keys) > 2 * HEAVIEST:
                    raise too_heavy(node.span)
                if statements > MOST_STATEMENTS:
                    raise too_many_statements(node.span)
                # The text has a name for each use of a define, which the expression has not.
                if parts > 2 * HEAVIEST and isinstance(root, n.Define):
                    raise too_heavy(root.value.span)
                if parts > MOST_PARTS:
                    raise _too_many_parts(node.span)
            self._sizes[root] = statements, parts
        return self._sizes[root]


def _retested(keys: list[n.Expr]) -> int:
    """`best` tests all the earlier keys again for each key."""
    return len(keys) * sum(1 for key in keys for _ in key.walk()) // 2


def _written(root: n.Node) -> Iterator[n.Node]:
    """An `expect` names a rule without running it."""
    return iter(()) if isinstance(root, n.Expect) else root.walk()


class _Metered(Evaluator):
    """Also counts the items handled, since one step can search or copy a long collection."""

    def __init__(self, steps: int, steps_for_items: int) -> None:
        super().__init__(effort=steps)
        self._items = steps_for_items * _ITEMS_IN_A_STEP

    @property
    def left(self) -> int:
        return min(self._effort, self._items // _ITEMS_IN_A_STEP)

    def value(self, expr: Expr) -> Value:
        found = Evaluator.value(self, expr)
        if type(found) is tuple:
            self._items -= len(found)
            if self._items < 0:
                raise TooLong
        return found


def folded(expr: Expr, span: Span) -> Expr:
    """The expression as a constant, if it is one that is quick to work out and does not fault."""
    if expr.is_const or expr.free or expr.reads or expr.op in ("range", "subsets"):
        return expr
    try:
        value = _Metered(_FOLDING_STEPS, MOST_CONSTANT_STEPS // 4).value(expr)
    except (Fault, TooLong):
        return expr
    require_few_items(value, span)
    return build.const(value, expr.shape)


def require_few_items(value: Value, span: Span) -> None:
    count, waiting = 0, [value]
    while waiting:
        if isinstance(items := waiting.pop(), tuple):
            count += len(items)
            waiting += items if items and isinstance(items[0], tuple) else ()
        if count > MOST_ITEMS:
            message = f"this constant holds over {MOST_ITEMS:,} items"
            raise error(Code.TOO_LARGE, span, message, "make it smaller, or loop over a range")


def require_shallow(type: Type, span: Span) -> None:
    for _ in range(DEEPEST_COLLECTION):
        type = type.inner
    if type.form == "many":
        message = f"collections are nested more than {DEEPEST_COLLECTION} deep"
        raise error(Code.TOO_LARGE, span, message, "join them with `+` instead of listing them")


def fewest_items(items: Expr) -> int:
    """How many items a collection is sure to have. Beyond `MOST_LAPS`, it may be far more."""
    if items.op != "subsets" or items.limit:
        return collection(items.shape).fewest
    source, low, high = items.args
    kinds = collection(source.shape).fewest // max(1, collection(source.shape).copies)
    count = 0
    for size in range(scalar(low.shape).high, min(scalar(high.shape).low, kinds) + 1):
        count += comb(kinds, min(size, kinds - size, 30))
        if count > MOST_LAPS:
            break
    return count


def require_short(items: Expr, span: Span, noun: str = "items") -> None:
    """For a collection that play has to list in full."""
    if fewest_items(items) > MOST_OPTIONS:
        help = "offer fewer, or split it into several smaller steps" if noun == "options" else "use fewer"
        raise error(Code.TOO_LARGE, span, f"this makes over {MOST_OPTIONS:,} {noun}", help)


def require_few_laps(laps: int, span: Span) -> None:
    if laps > MOST_LAPS:
        message = f"with the loops around it, this goes round over {MOST_LAPS:,} times in one step"
        raise error(Code.TOO_LARGE, span, message, "loop over fewer items, or use fewer loops")


def require_few_cells(count: int, span: Span, what: str) -> None:
    if count > MOST_LAID_CELLS:
        message = f"{what} add up to over {MOST_LAID_CELLS:,} cells"
        raise error(Code.TOO_LARGE, span, message, "use a smaller shape or a smaller grid")
