"""Checks `card` blocks, and that their effects and the triggers in the rules fit each other."""

from collections import defaultdict

from rulecheck.diagnostics import Code, counted, error, listing, suggest
from rulecheck.meaning.expressions import expect, infer, zone_of
from rulecheck.meaning.game import CardAbility, Game, Role, Symbol
from rulecheck.meaning.scope import Globals, Scope
from rulecheck.meaning.statements import Nesting, check_block
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, NUMBER, UNKNOWN, Type


def check_card(scope: Scope, node: n.Card, earlier: dict[tuple[Type, str], n.Expr]) -> None:
    """`earlier` has the cards that already have a block."""
    cards: list[Symbol] = []
    for written in node.cards:
        with scope.world.attempt():
            if not (card := _card(scope, written, cards[0].type if cards else UNKNOWN)):
                continue
            if (first := earlier.setdefault((card.type, card.name), written)) is not written:
                message = f"`{card.name}` already has a block (line {first.span.line})"
                raise error(Code.DUPLICATE_NAME, written.span, message, "put all its lines in one block")
            cards.append(card)
    for ability in node.abilities:
        with scope.world.attempt():
            _ability(scope.inner(), ability, cards)


def _card(scope: Scope, written: n.Expr, wanted: Type) -> Symbol | None:
    game = scope.world.game
    word = (
        written.word if isinstance(written, n.Name) else written.value if isinstance(written, n.Text) else ""
    )
    kinds = {kind.name: kind for kind in game.kinds.values() if isinstance(kind.node, n.Members)}
    if word and word not in scope.world.members:
        if (
            any(game.symbols[name].role is Role.UNREADABLE for name in kinds)
            or word in scope.world.unreadable - kinds.keys()
        ):
            return None
        sheets = [node.sheet.value for node in game.all(n.Members) if node.sheet and node.are_cards]
        homes = sheets or [kind.name for kind in kinds.values() if kind.is_cards]
        where = listing((f"`{home}`" for home in dict.fromkeys(homes)), "or")
        otherwise = f"add a row for it to {where}" if homes else "declare it with `cards`"
        help = suggest(word, (member for kind in kinds.values() for member in kind.members), "")
        help = f"{help} If not, {otherwise}" if help else otherwise
        raise error(Code.UNKNOWN_NAME, written.span, f"there is no card called `{word}`", help)
    if expect(scope, written, wanted) == UNKNOWN:
        return None
    card = game.meanings.get(written)
    if not (card and card.role is Role.MEMBER and card.type.name in kinds):
        help = "name a value of `cards` or of an enum"
        raise error(Code.MISUSED_NAME, written.span, f"`{written.span.text}` is not a card", help)
    return card


def _ability(scope: Scope, node: n.Ability, cards: list[Symbol]) -> None:
    game, is_effect = scope.world.game, isinstance(node, n.Effect)
    subject = _subject(scope, node.subject, Role.EVENT if is_effect else Role.BONUS)
    wanted = subject.parameters if subject else []
    if subject and len(node.parameters) != len(wanted):
        message = (
            f"`{subject.name}` gives {counted(len(wanted), 'value')}, but this names {len(node.parameters)}"
        )
        help = f"write `{subject.name}({', '.join(parameter.name for parameter in wanted)})`"
        scope.world.problems += error(Code.WRONG_COUNT, node.subject.span, message, help).diagnostics
    elif subject:
        _require_same_order(scope, node, subject)
    by_name = {parameter.name: parameter.type for parameter in wanted}
    for place, name in enumerate(node.parameters):
        fits = len(node.parameters) == len(wanted)
        if name.word == "this" or (name.word in scope.world.members and not scope.peek(name.word)):
            _refuse_value(scope, name, wanted[place].name if fits else "x")
        else:
            scope.declare(name, Role.FIXED, wanted[place].type if fits else by_name.get(name.word, UNKNOWN))
    # The use of a name that was left out is the same mistake.
    for word in by_name if len(node.parameters) < len(wanted) else ():
        if not scope.knows(word):
            scope.locals[word] = Symbol(word, Role.UNREADABLE)
    this = Symbol("this", Role.FIXED, type=cards[0].type if cards else UNKNOWN)
    zone = _presence(scope, node.presence, this) if node.presence else None
    scope.locals["this"] = this
    if subject:
        game.abilities.setdefault(subject, []).extend(CardAbility(card, node, this, zone) for card in cards)
    if node.condition:
        expect(scope, node.condition, BOOL)
    if isinstance(node, n.Effect):
        check_block(scope, node.body, Nesting(node))
    elif isinstance(node, n.Addition):
        expect(scope, node.amount, NUMBER)


def _refuse_value(scope: Scope, name: n.Name, parameter: str) -> None:
    message = f"`{name.word}` is a value, but the brackets take new names"
    help = f"write `{parameter}` here, and add `where {parameter} == {name.word}`"
    scope.world.problems += error(Code.MISUSED_NAME, name.span, message, help).diagnostics


def _subject(scope: Scope, name: n.Name, role: Role) -> Symbol | None:
    symbol, noun = scope.peek(name.word), role.value.split()[1]
    if symbol and symbol.role is role:
        return scope.use(name, symbol)
    if name.word not in scope.world.unreadable:
        known = [other.name for other in scope.world.game.symbols.values() if other.role is role]
        help = suggest(
            name.word, known, f"declare it, as in `{noun} {'my_' * bool(symbol)}{name.word}(p: Player)`"
        )
        if symbol and symbol.role in (Role.EVENT, Role.BONUS):
            help = f"write `{'on' if role is Role.BONUS else 'adds 1 to'} {name.word}(...)`"
        message = (
            f"`{name.word}` is {symbol.role.value}, not {role.value}"
            if symbol
            else f"there is no {noun} called `{name.word}`"
        )
        scope.world.problems += error(Code.UNKNOWN_NAME, name.span, message, help).diagnostics
    return None


def _require_same_order(scope: Scope, node: n.Ability, subject: Symbol) -> None:
    declared = [parameter.name for parameter in subject.parameters]
    if (given := [name.word for name in node.parameters]) != declared and sorted(given) == sorted(declared):
        message = f"these are the parameters of `{subject.name}`, but in another order"
        help = f"write `{subject.name}({', '.join(declared)})`"
        scope.world.problems += error(Code.WRONG_COUNT, node.subject.span, message, help).diagnostics


def _presence(scope: Scope, presence: n.Presence, this: Symbol) -> n.Zone | None:
    written, game = presence.zone, scope.world.game
    named = scope.peek(written.name.word) if isinstance(written, n.Index) else None
    if isinstance(written, n.Index) and named and named.role is Role.ZONE:
        for index, axis in zip(written.indices, scope.find(written.name).axes, strict=False):
            if isinstance(index, n.Name) and not scope.knows(index.word):
                scope.declare(index, Role.FIXED, axis)
    infer(scope, written)
    # After a mistake in the zone, the uses of its new names are no further ones.
    for index in written.indices if isinstance(written, n.Index) else ():
        if isinstance(index, n.Name) and not scope.knows(index.word):
            scope.locals[index.word] = Symbol(index.word, Role.UNREADABLE)
    cards, this.type = this.type, UNKNOWN
    if not (zone := zone_of(scope, written, may_be_several=True)):
        return None
    assert isinstance(zone.node, n.Zone)
    if cards not in (zone.type.inner, UNKNOWN):
        message = f"`{zone.name}` holds {zone.type.inner.plural}, so {cards} is never in it"
        raise error(Code.WRONG_TYPE, written.span, message, f"name a zone of {cards.plural}")
    if presence.once and zone.node.fields:
        message = f"the copies in `{zone.name}` have state of their own, so they cannot listen as one"
        raise error(Code.MISPLACED, presence.span, message, "leave out `once`")
    this.type = game.contents_of(zone)
    return zone.node


def hears(game: Game, trigger: n.Trigger, ability: CardAbility) -> bool:
    """Whether the trigger could run the effect."""
    if trigger.card is None:
        return ability.zone is not None
    given = game.types[trigger.card].plain
    return ability.card.type == game.as_card(given) and ability.zone in (None, game.copies_in(given))


def check_triggers(world: Globals) -> None:
    game, triggers = world.game, defaultdict[Symbol | None, list[n.Trigger]](list)
    in_play = {node for rule in game.procedures for node in rule.walk()}
    for node in (node for declaration in game.declarations for node in declaration.walk()):
        if isinstance(node, n.Trigger):
            triggers[game.named_by(node.call)].append(node)
    # After another mistake, the line that is missing here may be the one that could not be read.
    is_sound = not world.problems
    for event in (s for s in game.symbols.values() if isinstance(s.node, n.Event) and is_sound):
        abilities, own = game.abilities.get(event, []), [t for t in triggers[event] if t in in_play]
        call = f"{event.name}({', '.join(parameter.name for parameter in event.parameters)})"
        with world.attempt():
            if not own and event.node:
                help = f"write `trigger {call}` where it happens, adding `on card` for one card's own effect"
                raise error(Code.BAD_DECLARATION, event.node.span, f"nothing triggers `{event.name}`", help)
            for ability in (a for a in abilities if not any(hears(game, t, a) for t in own)):
                with world.attempt():
                    _refuse_unheard(ability, call)
        for trigger in (t for t in triggers[event] if not (t.if_cancelled or t.unless_cancelled)):
            for ability in (a for a in abilities if hears(game, trigger, a) and cancels(a.node)):
                card = f"`{ability.card.name}` (line {ability.node.span.line})"
                message = f"{card} can cancel this, but nothing says what happens then"
                help = "end the line with `if cancelled:` or `if not cancelled:`, and put a block below it"
                world.problems += error(Code.BAD_DECLARATION, trigger.span, message, help).diagnostics
                break


def cancels(effect: n.Ability) -> bool:
    return any(isinstance(node, n.Cancel) for node in effect.walk())


def _refuse_unheard(ability: CardAbility, call: str) -> None:
    help = f"write `trigger {call}` with no `on`, or leave out `while in`"
    if ability.zone is None:
        help = f"write `trigger {call} on card`, or say where it listens, as in `while in hand`"
    raise error(Code.BAD_DECLARATION, ability.node.span, "no trigger can run this effect", help)
