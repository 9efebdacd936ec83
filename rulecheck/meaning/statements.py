"""Checks the statements of rules and examples."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from rulecheck.diagnostics import Code, error, suggest
from rulecheck.meaning import advice
from rulecheck.meaning.copies import fitted
from rulecheck.meaning.expressions import bind, check_arguments, check_picture, expect, infer, one_or_many
from rulecheck.meaning.game import COMPASS_POINTS, Choice, Game, Role, Symbol
from rulecheck.meaning.matches import check_cases
from rulecheck.meaning.mismatches import mismatch
from rulecheck.meaning.moves import check_draw, check_move, check_shuffle
from rulecheck.meaning.pictures import is_picture
from rulecheck.meaning.scope import CELL_NAME, Scope
from rulecheck.meaning.written_types import check_storage, check_stored_value
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, NUMBER, PLAYER, UNKNOWN, Type, common, many, optional


@dataclass(frozen=True)
class Nesting:
    """Where a statement stands."""

    rule: n.Procedure | None
    """None in an example."""
    in_loop: bool = False
    in_together: bool = False
    outermost: bool = True


def check_block(outer: Scope, block: n.Block, place: Nesting) -> None:
    scope = outer.inner()
    for statement in block.statements:
        with scope.world.attempt():
            _statement(scope, statement, place)
    for statement, following in pairwise(block.statements):
        if isinstance(statement, n.Roll) and (home := _home_of(scope.world.game, statement, following)):
            scope.world.game.put_away[statement] = home


def _home_of(game: Game, roll: n.Roll, following: n.Statement) -> n.Expr | None:
    """The zone or state in which the statement puts the roll, just as it is."""
    match following:
        case (
            n.Move(pieces=n.Name() as value, origin=None, target=home)
            | n.Assign(target=n.Name() | n.Index() as home, operator="=", value=n.Name() as value)
        ) if game.meanings.get(value) is game.meanings.get(roll.clause.name):
            return home
    return None


def always_leaves(block: n.Block | n.If | None, by_break: bool = True) -> bool:
    """Whether no play gets past the end of the block."""
    if isinstance(block, n.If):
        return always_leaves(block.then, by_break) and always_leaves(block.otherwise, by_break)
    return block is not None and any(_leaves(statement, by_break) for statement in block.statements)


def _leaves(statement: n.Statement, by_break: bool) -> bool:
    match statement:
        case n.If():
            return always_leaves(statement, by_break)
        case n.Menu():
            return all(always_leaves(branch.body, by_break) for branch in statement.branches)
        case n.Match():
            return all(always_leaves(case.body, by_break) for case in statement.cases)
        case n.Trigger():
            blocks = statement.if_cancelled, statement.unless_cancelled
            return all(always_leaves(block, by_break) for block in blocks)
        case n.While(condition=None) | n.While(condition=n.Literal(value=True), decreasing=n.Decreasing()):
            return not _breaks(statement.body)
    return isinstance(statement, n.Return | n.End | n.Cancel) or (by_break and isinstance(statement, n.Break))


def _breaks(body: n.Block) -> bool:
    loops = [node for node in body.walk() if isinstance(node, n.While | n.For | n.Repeat)]
    inner = {node for loop in loops for node in loop.walk()}
    return any(isinstance(node, n.Break) and node not in inner for node in body.walk())


def _statement(scope: Scope, statement: n.Statement, place: Nesting) -> None:
    nested = replace(place, outermost=False)
    looping = replace(nested, in_loop=True)
    if isinstance(statement, Choice):
        scope.world.game.in_view[statement] = dict(scope.locals)
    match statement:
        case n.Let():
            scope.declare(statement.name, Role.FIXED, _settled(scope, statement.value))
        case n.State():
            _local_state(scope, statement)
        case n.Assign():
            _assign(scope, statement)
        case n.If():
            _condition(scope, statement.condition)
            check_block(scope, statement.then, nested)
            if isinstance(statement.otherwise, n.If):
                _statement(scope, statement.otherwise, nested)
            elif statement.otherwise:
                check_block(scope, statement.otherwise, nested)
        case n.While():
            if statement.condition:
                _condition(scope, statement.condition)
            if statement.decreasing and not place.rule:
                help = "an example is only run, so leave it out"
                raise error(Code.MISPLACED, statement.decreasing.span, "`decreasing` belongs in a rule", help)
            if statement.decreasing:
                expect(scope, statement.decreasing.condition, NUMBER)
            check_block(scope, statement.body, looping)
        case n.Repeat():
            expect(scope, statement.times, NUMBER)
            check_block(scope, statement.body, looping)
        case n.For():
            inner = scope.inner()
            item = bind(inner, statement.clause).type
            check_block(
                inner, statement.body, replace(looping, in_together=statement.together or place.in_together)
            )
            if statement.together and common(item, PLAYER) is None:
                raise mismatch(scope, statement.clause.items, many(item), many(PLAYER))
        case n.Break() if not place.in_loop:
            raise error(
                Code.MISPLACED, statement.span, "`break` is not inside a loop", "`return` leaves a rule"
            )
        case n.Return():
            _return(scope, statement, place)
        case n.Call():
            _call(scope, statement, place)
        case n.Choose():
            _choose(scope, statement, nested)
        case n.Menu():
            expect(scope, statement.who, PLAYER)
            for branch in statement.branches:
                _branch(scope, branch, nested)
        case n.Roll():
            _roll(scope, statement)
        case n.Draw():
            check_draw(scope, statement)
        case n.Move():
            check_move(scope, statement)
        case n.Shuffle():
            check_shuffle(scope, statement)
        case n.Match():
            with scope.world.attempt():
                check_cases(scope, statement)
            for case in statement.cases:
                check_block(scope, case.body, nested)
        case n.Trigger():
            with scope.world.attempt():
                _trigger(scope, statement)
            for block in filter(None, (statement.if_cancelled, statement.unless_cancelled)):
                check_block(scope, block, nested)
        case n.Cancel() if not isinstance(place.rule, n.Effect):
            help = "write `cancel()` to run the rule" if scope.peek("cancel") else "`return` leaves a rule"
            raise error(Code.MISPLACED, statement.span, "`cancel` belongs in a card's effect", help)
        case n.Check():
            expect(scope, statement.condition, BOOL)
            if statement.name is None and place.rule:
                help = f"write `check some_name: {statement.condition.span.text}`"
                raise error(Code.SYNTAX, statement.span, "a check in a rule needs a name", help)
        case n.Reveal():
            _reveal(scope, statement)
        case n.End() if statement.winners:
            _winners(scope, statement, statement.winners)


def _winners(scope: Scope, statement: n.End, winners: n.Expr) -> None:
    game = scope.world.game
    if not game.team:
        one_or_many(scope, winners, PLAYER)
        return
    scope.world.settle(game.team, statement)
    found = infer(scope, winners, game.team.type.plain)
    if common(found, PLAYER) is None and common(found, many(PLAYER)) is None:
        if common(found, game.team.type) is None:
            raise mismatch(
                scope,
                winners,
                found,
                PLAYER,
                f"a player, a collection of players, or a team ({game.team.type.plain})",
            )
        game.team_wins.add(statement)


def _trigger(scope: Scope, statement: n.Trigger) -> None:
    call, game = statement.call, scope.world.game
    if statement.card:
        found = game.as_card(infer(scope, statement.card)).plain
        if found != UNKNOWN and not (
            found.form == "named" and isinstance(game.kinds[found.name].node, n.Members)
        ):
            raise mismatch(scope, statement.card, found, UNKNOWN, "a card")
    if statement.chooser:
        expect(scope, statement.chooser, PLAYER)
    if statement.card and statement.chooser:
        message = "one card's own effects run as they are written"
        raise error(Code.MISPLACED, statement.chooser.span, message, "leave out `ordered by`, or `on`")
    name = call.name if isinstance(call, n.Apply) else call
    if isinstance(name, n.Name) and not scope.knows(name.word):
        events = [symbol.name for symbol in game.symbols.values() if symbol.role is Role.EVENT]
        help = suggest(name.word, events, f"declare it, as in `event {name.word}(p: Player)`")
        raise error(Code.UNKNOWN_NAME, name.span, f"there is no event called `{name.word}`", help)
    symbol = scope.find(name) if isinstance(name, n.Name) else None
    if symbol and symbol.role is Role.EVENT and isinstance(call, n.Apply):
        check_arguments(scope, call, symbol)
    elif symbol and symbol.role is Role.EVENT:
        help = f"write `trigger {symbol.name}({', '.join(p.name for p in symbol.parameters)})`"
        raise error(Code.WRONG_COUNT, call.span, "a trigger needs brackets", help)
    elif not symbol or symbol.role is not Role.UNREADABLE:
        help = "run a rule without `trigger`" if symbol and symbol.role is Role.RULE else "name an `event`"
        raise error(Code.MISUSED_NAME, name.span, f"`{name.span.text}` is not an event", help)


def _result(scope: Scope, value: n.Expr, wanted: Type) -> Type | None:
    """The type of `value`, if it is a rule being run for its result."""
    own = scope.peek(value.name.word) if isinstance(value, n.Apply) else None
    if own is None or own.role is not Role.RULE:
        return None
    assert isinstance(value, n.Apply) and isinstance(own.node, n.Rule)
    with scope.world.attempt():
        check_arguments(scope, value, scope.find(value.name))
        if own.node.result is None:
            help = f"declare what it gives, as in `rule {own.name}(...) -> bool:`, and `return` a value"
            raise error(Code.WRONG_TYPE, value.span, f"`{own.name}` gives no result", help)
        if common(fitted(scope, value, own.type, wanted), wanted) is None:
            raise mismatch(scope, value, own.type, wanted)
    scope.world.game.types[value] = own.type
    return own.type


def _condition(scope: Scope, condition: n.Expr) -> None:
    is_negated = isinstance(condition, n.Unary) and condition.operator == "not"
    if not _result(
        scope, condition.operand if isinstance(condition, n.Unary) and is_negated else condition, BOOL
    ):
        expect(scope, condition, BOOL)
    elif is_negated:
        scope.world.game.types[condition] = BOOL


def _settled(scope: Scope, value: n.Expr) -> Type:
    found = _result(scope, value, UNKNOWN) or infer(scope, value)
    if isinstance(value, n.Literal) and value.value is None:
        with scope.world.attempt():
            help = "declare it with a type, as in `state name: Player? = none`"
            raise error(Code.WRONG_TYPE, value.span, "`none` alone has no type", help)
    return found


def _local_state(scope: Scope, node: n.State) -> None:
    draft = Symbol(node.name.word, Role.STATE)
    with scope.world.attempt():
        check_storage(scope, node, draft)
        if not _result(scope, node.initial, draft.type):
            check_stored_value(scope, node.initial, draft)
    scope.declare(node.name, Role.STATE, draft.type, node).axes = draft.axes


def _assign(scope: Scope, statement: n.Assign) -> None:
    target, value = statement.target, statement.value
    if isinstance(target, n.Name) and is_picture(scope, value) and statement.operator == "=":
        check_picture(scope, value, scope.find(target))
        return
    if isinstance(target, n.Name) and scope.is_new(target.word):
        type = _result(scope, value, UNKNOWN) or infer(scope, value)
        # Its later uses are the same mistake.
        scope.locals[target.word] = Symbol(target.word, Role.UNREADABLE)
        help = f"declare it first: {advice.state_for(target.word, type)}, or with `let` if it never changes"
        raise error(Code.UNKNOWN_NAME, target.span, f"nothing here is called `{target.word}`", help)
    found = infer(scope, target)
    wanted = found if statement.operator == "=" else NUMBER
    symbol = scope.world.game.meanings.get(target.name if isinstance(target, n.Index) else target)
    changeable = (
        found == UNKNOWN
        or (symbol is not None and symbol.role is Role.STATE)
        or scope.world.game.field_of(target)
    )
    if not _result(scope, value, wanted if changeable else UNKNOWN):
        expect(scope, value, wanted if changeable else UNKNOWN)
    if not changeable:
        what = f"is {symbol.role.value}" if symbol else "is not state"
        name = target.word if isinstance(target, n.Name) else "name"
        help = f"only `state` can be assigned; declare it like {advice.state_for(name, found)}"
        if isinstance(target, n.Attribute) and isinstance(target.owner, n.Name):
            help = "an attribute is fixed; give each copy in a zone state, as in `with damage: 0..9 = 0`"
            if target.name.word == "card":
                help = (
                    "to turn a copy into another card, `move` it out, and `move` the other in `as` a new copy"
                )
        if symbol and symbol.role is Role.ZONE:
            help = "change a zone with `move` or `draw`"
        if (read := scope.world.game.named_by(target)) and read.role is Role.BONUS:
            help = f"a card adds to a bonus with `adds 1 to {read.name}`; keep a lasting change in state"
        raise error(
            Code.NOT_CHANGEABLE, target.span, f"`{target.span.text}` {what}, so it cannot be set", help
        )
    if common(found, wanted) is None:
        raise mismatch(scope, target, found, wanted)


def _return(scope: Scope, statement: n.Return, place: Nesting) -> None:
    if place.rule is None:
        raise error(
            Code.MISPLACED, statement.span, "`return` belongs in a rule", "an example runs to its end"
        )
    if isinstance(place.rule, n.Effect):
        if statement.value:
            help = "write `return` alone, or `cancel` to stop the event"
            raise error(Code.WRONG_TYPE, statement.span, "an effect gives no result", help)
    elif (statement.value is None) != (place.rule.result is None):
        name = place.rule.name.word
        message = f"`{name}` gives no result" if statement.value else f"`{name}` must give a result"
        help = "declare one with `-> type` before the `:`" if statement.value else "write `return value`"
        raise error(Code.WRONG_TYPE, statement.span, message, help)
    if statement.value and not _result(scope, statement.value, scope.owner.type):
        expect(scope, statement.value, scope.owner.type)


def _call(scope: Scope, statement: n.Call, place: Nesting) -> None:
    call = statement.call
    if statement.picks and (place.rule or not place.outermost):
        help = "`picks` lines belong directly inside an `example`"
        raise error(Code.MISPLACED, statement.span, "picks cannot be given here", help)
    for picks in statement.picks:
        _picks(scope, picks)
    if call is None:
        return
    symbol = scope.find(call.name) if isinstance(call, n.Apply) else None
    if isinstance(call, n.Apply) and symbol and symbol.role is Role.RULE:
        check_arguments(scope, call, symbol)
    elif symbol is None or symbol.role is not Role.UNREADABLE:
        help = "a line like this runs a `rule`; name a value with `let`"
        if isinstance(call, n.Name) and scope.find(call).role is Role.RULE:
            help = f"write `{call.word}()` to run the rule"
        elif symbol and symbol.role is Role.EVENT:
            help = f"write `trigger {call.span.text}`"
        elif isinstance(call, n.Apply) and scope.world.game.is_built_in(call, "after"):
            help = "`after` changes nothing; ask it in an `if` or a `where`, or run the rule itself"
        raise error(Code.MISPLACED, call.span, f"`{call.span.text}` does nothing by itself", help)


def _picks(scope: Scope, picks: n.Picks) -> None:
    if picks.who.word != "chance" and picks.who.word not in scope.world.game.kinds["Player"].members:
        help = "write `chance`, or a seat such as `P1`"
        raise error(Code.UNKNOWN_NAME, picks.who.span, f"`{picks.who.word}` cannot pick", help)
    for node in (node for value in picks.values for node in value.walk()):
        negative = isinstance(node, n.Unary) and node.operator == "-" and isinstance(node.operand, n.Literal)
        if not negative and not isinstance(node, n.Name | n.Literal | n.Text | n.Listed):
            help = 'name it as the game shows it: a card, cell, player, number, "label" or [collection]'
            raise error(Code.MISPLACED, node.span, "a pick cannot be worked out by a formula", help)
        if not picks.allowed and isinstance(node, n.Name | n.Text):
            _require_pickable(scope, node)


def _require_pickable(scope: Scope, pick: n.Name | n.Text) -> None:
    """A misspelt name is never on offer, so `cannot pick` would pass whatever the rules say."""
    world, word = scope.world, pick.word if isinstance(pick, n.Name) else pick.value
    if world.unreadable or word in world.members or word in world.game.labels or word in COMPASS_POINTS:
        return
    if re.split(r" \(| in ", word)[0] in world.members and (
        world.game.all(n.Card) or any(zone.fields for zone in world.game.all(n.Zone))
    ):
        return
    if world.game.all(n.Links) and all(map(CELL_NAME.fullmatch, word.split("-", 1))):
        return
    patterns = tuple(f"{pattern.name.word}(" for pattern in world.game.all(n.Pattern))
    if not word.startswith(patterns) and not (CELL_NAME.fullmatch(word) and world.game.all(n.Grid)):
        help = suggest(word, [*world.members, *world.game.labels], "name a value, or a label of a choice")
        raise error(Code.UNKNOWN_NAME, pick.span, f"nothing that could be picked is called `{word}`", help)


def _branch(scope: Scope, branch: n.Branch, place: Nesting) -> None:
    if branch.condition:
        expect(scope, branch.condition, BOOL)
    if branch.body:
        check_block(scope, branch.body, place)


def _choose(scope: Scope, statement: n.Choose, place: Nesting) -> None:
    expect(scope, statement.who, PLAYER)
    decline = statement.decline
    if decline:
        _branch(scope, decline, place)
    parts = {clause: _part(scope, clause, statement.clauses) for clause in statement.clauses}
    for clause, symbol in parts.items():
        # Inside `where` the name is always an option. Afterwards it is `none` if the player declined.
        scope.world.game.types[clause] = symbol.type
        if decline and not always_leaves(decline.body) and symbol.type.form != "many":
            symbol.type = optional(symbol.type)
    for clause, symbol in parts.items():
        if symbol.type.form == "many" and len(parts) > 1:
            message = f"`{symbol.name}` would be a collection, but each part of a choice is a single value"
            raise error(Code.WRONG_TYPE, clause.span, message, "choose the collection on a line of its own")


def _part(scope: Scope, clause: n.Clause, clauses: list[n.Clause]) -> Symbol:
    later = {other.name.word for other in clauses[clauses.index(clause) + 1 :]}
    own = {inner.name.word for inner in clause.walk() if isinstance(inner, n.Clause)}
    attributes = {inner.name for inner in clause.walk() if isinstance(inner, n.Attribute)}
    names = (node for node in clause.walk() if isinstance(node, n.Name) and node not in attributes)
    with scope.world.attempt():
        if early := next(
            (name for name in names if name.word in later - own and not _is_known(scope, name)), None
        ):
            help = "a part can read only those before it; move the condition, or change their order"
            raise error(Code.UNKNOWN_NAME, early.span, f"`{early.word}` is not chosen yet", help)
        match clause.items:
            case n.Binary(operator="and", right=n.Binary(operator="in", left=n.Name() as second)):
                scope.locals.setdefault(second.word, Symbol(second.word, Role.UNREADABLE))
                help = "put a comma before another part, or `where` before a condition"
                raise error(Code.WRONG_TYPE, clause.items.span, "`and` does not join options", help)
        return bind(scope, clause)
    return scope.declare(clause.name, Role.FIXED, UNKNOWN)


def _is_known(scope: Scope, name: n.Name) -> bool:
    return scope.knows(name.word) or bool(CELL_NAME.fullmatch(name.word) and scope.world.game.all(n.Grid))


def _roll(scope: Scope, statement: n.Roll) -> None:
    game, items = scope.world.game, statement.clause.items
    game.types[statement.clause] = bind(scope, statement.clause).type
    symbol = game.meanings.get(items)
    if symbol and symbol.role is Role.TYPE and (kind := game.kinds.get(symbol.type.name)) and kind.is_cards:
        help = "`draw` from a zone instead, which takes copies into account"
        raise error(
            Code.WRONG_TYPE, items.span, f"`{kind.name}` is a set of cards, which is not rolled", help
        )


def _reveal(scope: Scope, statement: n.Reveal) -> None:
    value = statement.value
    own = scope.peek(value.word) if isinstance(value, n.Name) else None
    if isinstance(value, n.Name) and own and own.role is Role.STATE:
        scope.find(value)
    else:
        infer(scope, value)
    to, team = statement.audience, scope.world.game.team
    if team and isinstance(to, n.Apply) and scope.peek(to.name.word) is team:
        help = f"write `to [q for q in Player where team(q) == {to.span.text}]`"
        raise error(Code.WRONG_TYPE, to.span, f"`{to.span.text}` is a side, and not its players", help)
    if statement.audience:
        one_or_many(scope, statement.audience, PLAYER)
