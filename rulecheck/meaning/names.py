"""Collects every top-level name before anything is checked."""

from pathlib import Path

from rulecheck.diagnostics import Code, Span, error
from rulecheck.meaning.game import COMPASS_POINTS, DIRECTIONS, Kind, Role, Symbol
from rulecheck.meaning.scope import Globals
from rulecheck.meaning.sheet_entries import read_sheet_with_entries
from rulecheck.meaning.sheet_rows import read_sheet
from rulecheck.meaning.signatures import ENDING_VALUES, USAGE
from rulecheck.syntax import nodes as n
from rulecheck.syntax.files import read_beside
from rulecheck.value_types import BOOL, COMPASS, NUMBER, UNKNOWN, named

MOST_PLAYERS = 64

_ROLES: dict[type[n.NamedDeclaration], Role] = {
    n.Let: Role.CONSTANT,
    n.Option: Role.SETTING,
    n.Ruling: Role.SETTING,
    n.State: Role.STATE,
    n.Zone: Role.ZONE,
    n.Define: Role.DEFINE,
    n.Rule: Role.RULE,
    n.Event: Role.EVENT,
    n.Bonus: Role.BONUS,
    n.Die: Role.DIE,
    **dict.fromkeys([n.TypeAlias, n.Members, n.Grid, n.Links, n.Pattern], Role.TYPE),
}


def collect_names(world: Globals) -> None:
    game = world.game
    world.unreadable.update(word for broken in game.all(n.Unreadable) for word in broken.words)
    _built_ins(world)
    for declaration in game.all(n.NamedDeclaration):
        with world.attempt():
            _declare(world, declaration)
    # The columns of an attribute with entries are named after the values of another type.
    for node in filter(_has_entries, game.all(n.Members)):
        if node.name in game.meanings:
            with world.attempt():
                _own_members(world, node)
    for die in game.all(n.Die):
        with world.attempt():
            _own_faces(world, die)
    for name, members in world.members.items():
        for member in members:
            if isinstance(member.node, n.Name):
                with world.attempt():
                    world.refuse_duplicate(member.node, game.symbols.get(name))
    _require(world, "game", game.all(n.Title), 'start it with `game "Title"`')
    _require(world, "players", game.all(n.Players), "add a line such as `players 2..4`")
    plays = [rule for rule in game.all(n.Rule) if rule.name.word == "play"]
    _require(world, "play", plays[:1], "add `play:` with the whole game indented below it")


def _require(
    world: Globals, word: str, found: list[n.Title] | list[n.Players] | list[n.Rule], help: str
) -> None:
    with world.attempt():
        if len(found) > 1:
            raise error(
                Code.DUPLICATE_NAME, found[1].span, f"a game has only one `{word}` line", "remove one"
            )
        if not found and not world.unreadable & {word, "use"}:
            start = Span(world.game.source, 1, 1)
            raise error(Code.MISSING_DECLARATION, start, f"this game has no `{word}`", help)


def _built_ins(world: Globals) -> None:
    game = world.game
    most = MOST_PLAYERS
    for players in game.all(n.Players)[:1]:
        with world.attempt():
            if not 1 <= players.fewest <= players.most <= MOST_PLAYERS:
                help = f"give a number from 1 to {MOST_PLAYERS}, or a rising range such as `2..4`"
                raise error(
                    Code.BAD_DECLARATION, players.span, "this is not a possible number of players", help
                )
            most = players.most
    for name, members in (("Player", [f"P{seat + 1}" for seat in range(most)]), ("Direction", DIRECTIONS)):
        game.kinds[name] = Kind(name, None, list(members))
        game.symbols[name] = Symbol(name, Role.TYPE, type=named(name))
        for index, member in enumerate(members):
            world.members[member] = [Symbol(member, Role.MEMBER, type=named(name), index=index)]
    game.kinds["Player"].attributes["seat"] = NUMBER
    game.symbols["players"] = Symbol("players", Role.SETTING, type=NUMBER)
    world.built_ins.update({name: Symbol(name, Role.BUILT_IN) for name in USAGE})
    world.built_ins["bool"] = Symbol("bool", Role.TYPE, type=BOOL)
    # Like the functions, these give way to a designer's names.
    world.built_ins["Compass"] = Symbol("Compass", Role.TYPE, type=COMPASS)
    for index, point in list(enumerate(COMPASS_POINTS))[len(DIRECTIONS) :]:
        world.built_ins[point] = Symbol(point, Role.MEMBER, type=COMPASS, index=index)
    for name, type in ENDING_VALUES.items():
        world.built_ins[name] = Symbol(name, Role.BUILT_IN, type=type, reads_state=True)


def _declare(world: Globals, node: n.NamedDeclaration) -> None:
    game, name, role = world.game, node.name.word, _ROLES[type(node)]
    world.refuse_duplicate(node.name, game.symbols.get(name))
    if name in game.symbols or name == "bool":
        raise error(
            Code.DUPLICATE_NAME, node.name.span, f"`{name}` is a built-in type", "choose another name"
        )
    symbol = game.symbols[name] = game.meanings[node.name] = Symbol(name, role, node)
    symbol.reads_state = role in (Role.STATE, Role.ZONE, Role.RULE, Role.BONUS)
    symbol.reads_settings = role is Role.SETTING
    if isinstance(node, n.Members | n.Grid | n.Links | n.Pattern | n.Ruling):
        game.kinds[name] = Kind(name, node)
        symbol.type = named(name)
    if isinstance(node, n.Ruling):
        _add_members(world, game.kinds[name], [reading.name for reading in node.readings])
    if isinstance(node, n.Zone) and node.fields:
        game.kinds[name] = Kind(name, node)
    if isinstance(node, n.Members) and not _has_entries(node):
        _own_members(world, node)


def _has_entries(node: n.Members) -> bool:
    return any(attribute.axes for attribute in node.attributes)


def _own_members(world: Globals, node: n.Members) -> None:
    game, name = world.game, node.name.word
    if node.sheet:
        symbol = game.symbols[name]
        symbol.role, symbol.type = Role.UNREADABLE, UNKNOWN
        world.unreadable.add(name)
        sheet = read_beside(node.sheet.value, node.sheet.span, Path(game.source.path).parent)
        reader = read_sheet_with_entries if _has_entries(node) else read_sheet
        node.rows = reader(sheet, node, game, world.problems)
        symbol.role, symbol.type = Role.TYPE, named(name)
    _add_members(world, game.kinds[name], [row.name for row in node.rows])


def _add_members(world: Globals, kind: Kind, names: list[n.Name]) -> None:
    for name in names:
        sharing = world.members.setdefault(name.word, [])
        with world.attempt():
            world.refuse_duplicate(name, next((m for m in sharing if m.type.name == kind.name), None))
            sharing.append(Symbol(name.word, Role.MEMBER, name, named(kind.name), index=len(kind.members)))
        kind.members.append(name.word)


def _own_faces(world: Globals, die: n.Die) -> None:
    """A die whose faces are new words, like `die Coin: heads, tails`, declares them."""
    game = world.game
    faces = {face.word: face for face in reversed(die.faces) if isinstance(face, n.Name)}
    if not all(isinstance(face, n.Name) for face in die.faces) or game.meanings.get(die.name) is None:
        return
    homes = [game.kinds[member.type.name] for word in faces for member in world.members.get(word, [])]
    declared = faces.keys() & (game.symbols.keys() | world.unreadable)
    if declared or any(
        not isinstance(home.node, n.Die) or faces.keys() <= set(home.members) for home in homes
    ):
        return
    kind = game.kinds[die.name.word] = Kind(die.name.word, die)
    game.symbols[kind.name].type = named(kind.name)
    _add_members(world, kind, sorted(faces.values(), key=lambda face: face.span.start))
