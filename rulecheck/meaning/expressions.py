"""Gives each expression a type and each name in it a meaning."""

from functools import partial

from rulecheck.built_ins import FUNCTIONS
from rulecheck.diagnostics import Code, counted, error, listing, suggest
from rulecheck.meaning import advice, purity
from rulecheck.meaning.call_typing import CallTyping, Checks
from rulecheck.meaning.copies import fitted
from rulecheck.meaning.game import Role, Symbol
from rulecheck.meaning.mismatches import mismatch
from rulecheck.meaning.pictures import is_picture, picture_words
from rulecheck.meaning.scope import CELL_NAME, Scope
from rulecheck.meaning.signatures import AGGREGATES, ENDING_VALUES, USAGE
from rulecheck.syntax import nodes as n
from rulecheck.value_types import (
    BOOL,
    NUMBER,
    PLAYER,
    UNKNOWN,
    Type,
    common,
    many,
    optional,
)


def infer(scope: Scope, expr: n.Expr, hint: Type = UNKNOWN) -> Type:
    """The expression's type. `hint` only settles names that several types share, `none` and `[]`."""
    found = UNKNOWN
    with scope.world.attempt():
        found = _infer(scope, expr, hint)
    scope.world.game.types[expr] = found
    return found


def expect(scope: Scope, expr: n.Expr, wanted: Type) -> Type:
    found = fitted(scope, expr, infer(scope, expr, wanted), wanted)
    is_bare_none = isinstance(expr, n.Literal) and expr.value is None
    if common(found, wanted) is None or (is_bare_none and wanted.form not in ("optional", "unknown")):
        scope.world.problems += mismatch(scope, expr, found, wanted).diagnostics
        return wanted
    return found


def items_of(scope: Scope, expr: n.Expr, hint: Type = UNKNOWN) -> Type:
    """The type of a collection's items."""
    found = expect(scope, expr, many(UNKNOWN)) if hint == UNKNOWN else infer(scope, expr, many(hint))
    if found.form not in ("many", "unknown"):
        scope.world.problems += mismatch(scope, expr, found, many(UNKNOWN)).diagnostics
        return UNKNOWN
    return found.inner


def bind(scope: Scope, clause: n.Clause, is_fed_back: bool = False) -> Symbol:
    """Check `x in items where condition`, and declare `x` in `scope`."""
    item = items_of(scope, clause.items)
    symbol = scope.declare(clause.name, Role.FIXED, item.plain if is_fed_back else item)
    if clause.condition:
        expect(scope, clause.condition, BOOL)
    return symbol


def check_picture(scope: Scope, picture: n.Expr, table: Symbol) -> None:
    assert isinstance(picture, n.Apply)
    game = scope.world.game
    scope.find(picture.name)
    grid = game.kinds.get(table.axes[0].name) if len(table.axes) == 1 else None
    if grid is None or not isinstance(grid.node, n.Grid) or table.role is not Role.STATE:
        help = "a picture goes with state that has one entry for each cell of a grid"
        raise error(Code.BAD_PICTURE, picture.span, f"`{table.name}` is not a board", help)
    rows = picture_words(picture, picture.arguments, is_even=grid.node.rows is not None)
    blank = None if table.type.form != "number" and table.type != BOOL else table.type == NUMBER and 0
    literals = {".": blank, "true": True, "false": False, "none": None}

    def entry_for(word: n.Name) -> n.Expr:
        if word.word.isdecimal() and table.type.plain.form != "named":
            return n.Literal(word.span, int(word.word))
        return n.Literal(word.span, literals[word.word]) if word.word in literals else word

    game.pictures[picture] = [list(map(entry_for, row)) for row in rows]
    for row in game.pictures[picture]:
        for entry in row:
            expect(scope, entry, table.type)


def check_arguments(scope: Scope, call: n.Apply, callee: Symbol) -> None:
    names = ", ".join(parameter.name for parameter in callee.parameters)
    _expect_count(call, len(callee.parameters), f"{callee.name}({names})")
    for argument, parameter in zip(call.arguments, callee.parameters, strict=True):
        expect(scope, argument, parameter.type)
        if (
            parameter.role is Role.ZONE
            and zone_of(scope, argument)
            and scope.world.game.copies_in(scope.world.game.types[argument])
        ):
            message = f"`{argument.span.text}` has state on each copy, so it cannot be passed as a zone"
            raise error(
                Code.WRONG_TYPE, argument.span, message, "pass its index, and name the zone in the rule"
            )


def zone_of(scope: Scope, expr: n.Expr, may_be_several: bool = False) -> Symbol | None:
    """The zone that a checked expression names, or None after a mistake that is already reported."""
    game = scope.world.game
    if game.types[expr] == UNKNOWN:
        return None
    symbol = game.meanings.get(expr.name if isinstance(expr, n.Index) else expr)
    if symbol is None or symbol.role is not Role.ZONE:
        zones = [f"`{zone.name.word}`" for zone in game.all(n.Zone)]
        help = f"name a zone: {listing(zones, 'or')}" if zones else "declare one with `zone`"
        raise error(Code.WRONG_TYPE, expr.span, f"`{expr.span.text}` is not a zone", help)
    if symbol.axes and isinstance(expr, n.Name) and not may_be_several:
        help = f"say which one, as in `{symbol.name}[...]`"
        raise error(Code.WRONG_COUNT, expr.span, f"there are several zones called `{symbol.name}`", help)
    return symbol


def _infer(scope: Scope, expr: n.Expr, hint: Type) -> Type:
    match expr:
        case n.Literal(value=None):
            return optional(hint) if hint.form != "many" else optional(UNKNOWN)
        case n.Literal():
            return BOOL if isinstance(expr.value, bool) else NUMBER
        case n.Text():
            return _quoted_member(scope, expr, hint)
        case n.Name():
            return _name(scope, expr, hint)
        case n.Unary():
            wanted = BOOL if expr.operator == "not" else NUMBER
            expect(scope, expr.operand, wanted)
            return wanted
        case n.Binary():
            return _operation(scope, expr, hint)
        case n.Conditional():
            expect(scope, expr.condition, BOOL)
            return _alike(scope, [expr.then, expr.otherwise], hint)
        case n.Listed():
            return many(_alike(scope, expr.items, hint.inner if hint.form == "many" else UNKNOWN))
        case n.Attribute():
            return _attribute(scope, expr)
        case n.Index():
            return _index(scope, expr, hint)
        case n.Item():
            return _item(scope, expr, expr.items, hint)
        case n.Apply():
            return _apply(scope, expr, hint)
    assert isinstance(expr, n.Comprehension)
    return _comprehension(scope, expr, hint)


def _quoted_member(scope: Scope, text: n.Text, hint: Type) -> Type:
    member = scope.member(text, text.value, hint)
    if member is None:
        otherwise = scope.values_of(hint) or "quotes in an expression name a card or other value"
        help = suggest(text.value, scope.world.members, otherwise)
        raise error(Code.UNKNOWN_NAME, text.span, f"no value is called `{text.value}`", help)
    scope.world.game.meanings[text] = member
    return member.type


def _name(scope: Scope, name: n.Name, hint: Type) -> Type:
    symbol = scope.find(name, hint)
    help = ""
    if symbol.role in (Role.TYPE, Role.DIE):
        return many(symbol.type)
    if symbol.role is Role.ZONE:
        return many(scope.world.game.contents_of(symbol))
    if symbol.role is Role.RULE:
        help = f"run it on a line of its own: `{name.word}(...)`"
    elif symbol.role is Role.EVENT:
        help = f"write `trigger {name.word}(...)` on a line of its own"
    elif symbol.role is Role.BUILT_IN and symbol.name in USAGE:
        help = f"call it, as in `{USAGE[symbol.name]}`"
        help = scope.meant_by(name.word, hint) or help
    elif symbol.parameters:
        help = f"call it, as in `{name.word}({', '.join(p.name for p in symbol.parameters)})`"
    elif symbol.role is Role.STATE and symbol.axes:
        help = f"say which entry, as in `{name.word}[...]`"
    if help:
        raise error(Code.MISUSED_NAME, name.span, f"`{name.word}` is not a value by itself", help)
    return symbol.type


def _alike(scope: Scope, exprs: list[n.Expr], hint: Type) -> Type:
    """The one type of several expressions, each helping to settle the others."""
    found, game, met = UNKNOWN, scope.world.game, list[n.Expr]()
    for expr in sorted(exprs, key=scope.needs_context):
        this = infer(scope, expr, found if found.is_settled else hint)
        joined = common(found, this)
        met.append(expr)
        if joined is None and (joined := common(game.as_card(found), game.as_card(this))):
            game.as_cards.update(other for other in met if game.copies_in(game.types[other]))
        if joined is None:
            raise mismatch(scope, expr, this, found)
        found = joined
    return found if found.is_settled else common(found, hint) or found


def _operation(scope: Scope, expr: n.Binary, hint: Type) -> Type:
    """A wrong way to write an amount is one mistake, however many operands it spoils."""
    problems, known, found = scope.world.problems, len(scope.world.problems), UNKNOWN
    with scope.world.attempt():
        found = _binary(scope, expr, hint)
    are_types_wrong = {problem.code for problem in problems[known:]} == {Code.WRONG_TYPE}
    if are_types_wrong and (help := advice.on_amounts(scope.world.game, expr)):
        del problems[known:]
        raise error(Code.WRONG_TYPE, expr.span, f"`{expr.operator}` cannot be used on pieces like this", help)
    return found


def _binary(scope: Scope, expr: n.Binary, hint: Type) -> Type:
    left, operator, right = expr.left, expr.operator, expr.right
    if operator in ("==", "!="):
        if is_picture(scope, right) and isinstance(left, n.Name):
            check_picture(scope, right, scope.find(left))
        elif not _compares_winners_with_team(scope, expr):
            _alike(scope, [left, right], UNKNOWN)
        return BOOL
    if operator == "in":
        if scope.needs_context(left) and not scope.needs_context(right):
            item = items_of(scope, right)
            found = infer(scope, left, item)
        else:
            found = infer(scope, left)
            item = items_of(scope, right, found)
        found = fitted(scope, left, found, item)
        if common(many(found), fitted(scope, right, many(item), many(found))) is None:
            raise mismatch(scope, left, found, item)
        return BOOL
    if operator == "has":
        item = items_of(scope, left)
        found = infer(scope, right, many(item) if _may_be_many(right) else item)
        piece = found.inner if found.form == "many" else found
        held = fitted(scope, left, many(item), many(piece))
        _require_piece_or_many(scope, right, found, held.inner)
        return BOOL
    if operator == "*":
        return _product(scope, expr, hint)
    if operator in ("+", "-"):
        both = _alike(scope, [left, right], hint)
        if both.plain.form not in ("number", "many", "unknown"):
            raise mismatch(scope, left, both, NUMBER)
        return both.plain
    for side in (left, right):
        expect(scope, side, BOOL if operator in ("and", "or") else NUMBER)
    return NUMBER if operator in ("/", "mod") else many(NUMBER) if operator == ".." else BOOL


def _compares_winners_with_team(scope: Scope, expr: n.Binary) -> bool:
    """Only a measure may."""
    game, sides = scope.world.game, [expr.left, expr.right]
    winners = next((s for s in sides if isinstance(s, n.Name) and s.word == "winners"), None)
    if not (winners and game.team and scope.is_measure) or scope.peek("winners"):
        return False
    other, known = sides[winners is expr.left], len(scope.world.problems)
    found = infer(scope, other, game.team.type.plain)
    if not (found.is_settled and game.team.type.is_settled and common(found, game.team.type)):
        del scope.world.problems[known:]
        return False
    expect(scope, winners, many(PLAYER))
    game.team_tests[expr] = other
    return True


def one_or_many(scope: Scope, expr: n.Expr, item: Type) -> None:
    _require_piece_or_many(scope, expr, infer(scope, expr, many(item) if _may_be_many(expr) else item), item)


def _may_be_many(expr: n.Expr) -> bool:
    if isinstance(expr, n.Item) and isinstance(expr.items, n.Listed):
        return any(map(_may_be_many, expr.items.items))
    return not isinstance(expr, n.Name | n.Text | n.Literal) and (
        not isinstance(expr, n.Conditional) or any(isinstance(node, n.Listed) for node in expr.walk())
    )


def _require_piece_or_many(scope: Scope, expr: n.Expr, found: Type, item: Type) -> None:
    found = fitted(scope, expr, found, many(item) if found.form == "many" else item)
    if common(found, item) is None and common(found, many(item)) is None:
        raise mismatch(scope, expr, found, item, f"{item} or {many(item)}")


def _product(scope: Scope, expr: n.Binary, hint: Type) -> Type:
    """Of two numbers, or so many pieces."""
    expect(scope, expr.left, NUMBER)
    word = expr.right if isinstance(expr, n.Amount) else None
    if isinstance(word, n.Name) and scope.is_new(word.word) and (help := advice.on_unknown_piece(word)):
        raise error(Code.SYNTAX, word.span, f"`{word.word}` does not fit here", help)
    piece = hint.inner if hint.form == "many" else UNKNOWN
    found = infer(
        scope, expr.right, many(piece) if piece != UNKNOWN and _may_be_many(expr.right) else piece
    ).plain
    if found.form in ("named", "many"):
        return found if found.form == "many" else many(found)
    if isinstance(expr, n.Amount) and found != UNKNOWN:
        help = f"to multiply numbers, write `{expr.left.span.text} * {expr.right.span.text}`"
        raise mismatch(scope, expr.right, found, UNKNOWN, "a piece", help)
    if found == BOOL:
        raise mismatch(scope, expr.right, found, NUMBER)
    return found


def _item(scope: Scope, expr: n.Item | n.Index, items: n.Expr, hint: Type) -> Type:
    game, axis = scope.world.game, None
    if isinstance(items, n.Attribute):
        game.types[items] = found = _attribute(scope, items, is_indexed=True)
        owner = game.kinds.get(game.types[items.owner].plain.name)
        axis = owner.indexed_by.get(items.name.word) if owner else None
    else:
        found = infer(scope, items, many(hint) if hint != UNKNOWN else UNKNOWN)
    if found.form not in ("many", "unknown") or len(expr.indices) > 1:
        message = f"`{items.span.text}` takes {'one' if found.form == 'many' else 'no'} index"
        help = "give one number" if found.form == "many" else "leave out the [square brackets]"
        raise error(Code.MISUSED_NAME, expr.span, message, help)
    expect(scope, expr.indices[0], axis or (UNKNOWN if found == UNKNOWN else NUMBER))
    return found.inner


def _attribute(scope: Scope, expr: n.Attribute, is_indexed: bool = False) -> Type:
    game, word = scope.world.game, expr.name.word
    owner = infer(scope, expr.owner).plain
    symbol = game.meanings.get(expr.owner)
    if symbol and symbol.role in (Role.TYPE, Role.DIE) and (kind := game.kinds.get(symbol.type.name)):
        if isinstance(kind.node, n.Grid) and CELL_NAME.fullmatch(word):
            game.meanings[expr] = Symbol(word, Role.CELL, type=symbol.type)
        elif word in kind.members:
            game.meanings[expr] = Symbol(word, Role.MEMBER, type=symbol.type, index=kind.members.index(word))
        else:
            help = suggest(word, kind.members, "name one of its values")
            raise error(Code.UNKNOWN_NAME, expr.name.span, f"`{kind.name}` has no value `{word}`", help)
        return symbol.type
    if owner.name in game.symbols:
        scope.world.settle(game.symbols[owner.name], expr)
    if game.as_card(owner) == UNKNOWN:
        return UNKNOWN
    attributes = game.kinds[owner.name].attributes if owner.form == "named" else {}
    if owner.form == "named" and game.kinds[owner.name].is_cards:
        attributes = {"copies": NUMBER, **attributes}
    if word not in attributes:
        help = advice.on_attribute(game, expr, owner, list(attributes))
        raise error(Code.UNKNOWN_ATTRIBUTE, expr.name.span, f"{owner} has no attribute `{word}`", help)
    if (axis := game.kinds[owner.name].indexed_by.get(word)) and not is_indexed:
        help = f"say which entry, as in `{expr.span.text}[{game.kinds[axis.name].members[0]}]`"
        raise error(Code.MISUSED_NAME, expr.span, f"`{word}` has an entry for each `{axis.name}`", help)
    scope.owner.reads_state |= game.field_of(expr) is not None
    return attributes[word]


def _index(scope: Scope, expr: n.Index, hint: Type) -> Type:
    symbol = scope.find(expr.name)
    if symbol.role is Role.UNREADABLE:
        return UNKNOWN
    is_list = symbol.role in (Role.CONSTANT, Role.FIXED, Role.DEFINE) and symbol.type.form == "many"
    if is_list and not symbol.parameters:
        return _item(scope, expr, expr.name, hint)
    if not symbol.axes:
        help = advice.on_index(symbol)
        raise error(Code.MISUSED_NAME, expr.span, f"`{symbol.name}` takes no index", help)
    if len(expr.indices) != len(symbol.axes):
        message = f"`{symbol.name}` is indexed by {listing(symbol.axes)}"
        raise error(Code.WRONG_COUNT, expr.span, message, f"give {len(symbol.axes)} in the brackets")
    for index, axis in zip(expr.indices, symbol.axes, strict=True):
        expect(scope, index, axis)
    return many(scope.world.game.contents_of(symbol)) if symbol.role is Role.ZONE else symbol.type


def _callee(scope: Scope, name: n.Name) -> Symbol:
    """A built-in function stays callable while the name that hides it is not."""
    own = scope.peek(name.word)
    if name.word in USAGE and (
        own is None or own.role not in (Role.DEFINE, Role.RULE, Role.TYPE, Role.BONUS, Role.EVENT)
    ):
        return scope.use(name, scope.world.built_ins[name.word])
    return scope.find(name)


def _expect_count(call: n.Apply, count: int, usage: str) -> None:
    if len(call.arguments) != count:
        message = f"`{call.name.word}` takes {counted(count, 'value')}, not {len(call.arguments)}"
        raise error(Code.WRONG_COUNT, call.span, message, f"write `{usage}`")


def _apply(scope: Scope, call: n.Apply, hint: Type) -> Type:
    callee = _callee(scope, call.name)
    if callee.role is Role.UNREADABLE:
        return UNKNOWN
    if callee.role is Role.BUILT_IN and callee.name not in ENDING_VALUES and callee.name in USAGE:
        return _built_in(scope, call, hint)
    if callee.role is Role.EVENT:
        help = f"write `trigger {call.span.text}` on a line of its own"
        raise error(Code.MISUSED_NAME, call.span, f"`{callee.name}` is an event, which has no value", help)
    if callee.role in (Role.DEFINE, Role.BONUS) and callee.parameters:
        check_arguments(scope, call, callee)
        return callee.type
    if isinstance(callee.node, n.Grid):
        _expect_count(call, 2, f"{callee.name}(column, row)")
        for argument in call.arguments:
            expect(scope, argument, NUMBER)
        return callee.type
    if callee.role is Role.RULE:
        check_arguments(scope, call, callee)
        scope.world.last.append(partial(purity.require_only_a_result, scope.world.game, call, callee))
        scope.world.game.formula_calls.add(call)
        return callee.type
    help = "use [square brackets]" if callee.axes else "leave out the brackets"
    raise error(
        Code.MISUSED_NAME, call.span, f"`{callee.name}` is {callee.role.value} that takes no values", help
    )


def _built_in(scope: Scope, call: n.Apply, hint: Type) -> Type:
    name, count, usage = call.name.word, len(call.arguments), USAGE[call.name.word]
    function = FUNCTIONS.get(name)
    has_enough = function is not None and function.takes_more and count >= function.arity
    if name == "picture" or (name in AGGREGATES and not has_enough):
        help = f"write `{usage}`" if name == "picture" else advice.on_missing_for(scope.world.game, call)
        raise error(Code.MISPLACED, call.span, f"`{name}` is not used this way", help)
    if not has_enough and not (name == "top" and count == 1):
        _expect_count(call, function.arity if function else usage.count(",") + 1, usage)
    if function:
        return function.signature(CallTyping(scope, call.arguments, hint, Checks(infer, expect, items_of)))
    if name == "top":
        return _top(scope, call)
    if name == "after":
        return _after(scope, call.arguments[0], call.arguments[1], hint)
    if not scope.may_look_back:
        help = "`before` belongs in an `always` claim, and not inside another `before`"
        raise error(Code.MISPLACED, call.span, "there is no earlier position to read here", help)
    earlier = scope.inner()
    earlier.may_look_back = False
    found = infer(earlier, call.arguments[0], hint)
    scope.world.last.append(partial(purity.refuse_looking_ahead, scope.world.game, call))
    return found


def _top(scope: Scope, call: n.Apply) -> Type:
    pile, *count = call.arguments
    piece, zone = items_of(scope, pile), zone_of(scope, pile)
    if zone and not (isinstance(zone.node, n.Zone) and zone.node.ordered):
        help = "declare it `ordered`" if isinstance(zone.node, n.Zone) else "name the pile itself"
        if isinstance(zone.node, n.Zone) and zone.node.fields:
            help = f"its copies lie side by side, and `{pile.span.text}[1]` is the first"
        raise error(Code.WRONG_TYPE, pile.span, f"`{zone.name}` is not a pile, so it has no top", help)
    for number in count:
        expect(scope, number, NUMBER)
    return many(piece) if count else piece


def _after(scope: Scope, call: n.Expr, formula: n.Expr, hint: Type) -> Type:
    with scope.world.attempt():
        rule = scope.find(call.name) if isinstance(call, n.Apply) else None
        if isinstance(call, n.Apply) and rule and rule.role is Role.RULE:
            check_arguments(scope, call, rule)
            scope.world.last.append(partial(purity.require_no_pause, scope.world.game, call, rule))
            scope.world.game.formula_calls.add(call)
        elif not rule or rule.role is not Role.UNREADABLE:
            help = "start with the call of a rule, as in `after(place(p, cell), is_safe(p))`"
            if isinstance(call, n.Name) and (own := scope.peek(call.word)) and own.role is Role.RULE:
                help = f"write `{call.word}({', '.join(p.name for p in scope.find(call).parameters)})`"
            elif rule and rule.role is Role.DEFINE:
                help = f"`{rule.name}` is a define, which changes nothing; put the change in a `rule`"
            raise error(Code.WRONG_TYPE, call.span, f"`{call.span.text}` does not run a rule", help)
    return infer(scope, formula, hint)


def _comprehension(scope: Scope, expr: n.Comprehension, hint: Type) -> Type:
    name = expr.function.word if expr.function else "list"
    if expr.function and name not in AGGREGATES:
        help = suggest(name, AGGREGATES, f"put it in square brackets: `{name}([... for ...])`")
        raise error(Code.MISUSED_NAME, expr.function.span, f"`{name}` does not take a `for`", help)
    inner = scope.inner()
    for clause in expr.clauses:
        bind(inner, clause, is_fed_back=name == "reach" and clause is expr.clauses[0])
    if bool(expr.keys) != (name == "best"):
        message = "`best` needs `by`" if name == "best" else "only `best` takes `by`"
        help = f"write `{USAGE['best']}`; the highest wins, so write `-key` for the lowest"
        raise error(Code.MISPLACED, expr.span, message, help)
    for key in expr.keys:
        expect(inner, key, NUMBER)
    if name == "reach":
        return many(_reached(inner, expr))
    if name in ("any", "all", "sum", "min", "max"):
        wanted = BOOL if name in ("any", "all") else NUMBER
        expect(inner, expr.body, wanted)
        return wanted
    is_single = name in ("the", "first")
    body = infer(inner, expr.body, hint if is_single else hint.inner if hint.form == "many" else UNKNOWN)
    if name == "count" and body.plain == BOOL:
        variable = expr.clauses[-1].name.word
        raise error(
            Code.WRONG_TYPE,
            expr.body.span,
            "`count` would count every item here, whether this is true or false",
            f"put the condition after `where`: `count({variable} for ... where {expr.body.span.text})`",
        )
    return NUMBER if name == "count" else body if is_single else many(body)


def _reached(scope: Scope, expr: n.Comprehension) -> Type:
    first = expr.clauses[0]
    item = scope.world.game.meanings[first.name].type
    if (item.form != "named" or scope.world.game.copies_in(item)) and (
        starts := scope.world.game.types[first.items]
    ).form == "many":
        help = "numbers could go on without end, so name the values in an `enum`, a `grid` or a `map`"
        wanted = "a collection of places or other named values"
        raise mismatch(scope, first.items, starts, UNKNOWN, wanted, help if item == NUMBER else None)
    found = infer(scope, expr.body, item)
    if common(found, item) is None:
        help = f"take them one by one: `reach(b for {first.span.text} for b in {expr.body.span.text})`"
        raise mismatch(scope, expr.body, found, item, help=help if found.form == "many" else None)
    return item
