"""The settings that a game offers, and the configurations made of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rulecheck.diagnostics import Code, RulesError, Source, Span, error, listing, suggest
from rulecheck.lowering.lower import components
from rulecheck.machine.program import Settings
from rulecheck.machine.words import spell
from rulecheck.meaning.game import Game
from rulecheck.syntax import nodes as n
from rulecheck.syntax.typography import plain_text
from rulecheck.value_types import NUMBER

Choice = int | bool | str


@dataclass(frozen=True)
class Setting:
    """An option or ruling, at one player count."""

    name: str
    values: Sequence[Choice]
    default: Choice
    is_ruling: bool


def settings_of(game: Game, players: int) -> list[Setting]:
    parts, found = components(game, {"players": players}), []
    for node in game.all(n.NamedDeclaration):
        if isinstance(node, n.Ruling):
            readings = [reading.name.word for reading in node.readings]
            found.append(Setting(node.name.word, readings, readings[0], is_ruling=True))
        elif isinstance(node, n.Option):
            bounds, type, words = parts.bounds(node.type), game.types[node.type], parts.machine.words
            numbers = parts.faces(node.type) or range(bounds.low, bounds.high + 1)
            values = numbers if type == NUMBER else [words.name(value, type) for value in numbers]
            default = words.name(parts.value(node.default, node.type), type)
            found.append(Setting(node.name.word, values, default, is_ruling=False))
    return found


def setting_names(game: Game) -> list[str]:
    return ["players", *(d.name.word for d in game.declarations if isinstance(d, n.Option | n.Ruling))]


def configure(game: Game, pinned: Mapping[str, object], where: Span | None = None) -> Settings:
    """One configuration: what is pinned, and otherwise the defaults and the fewest players."""
    where = where or Span(Source(game.source.path))
    pinned = {plain_text(name): plain_text(v) if isinstance(v, str) else v for name, v in pinned.items()}
    for name in pinned:
        if name not in setting_names(game):
            raise unknown_setting(name, setting_names(game), where)
    counts = Setting("players", game.player_counts, game.player_counts[0], is_ruling=False)
    players = _pick(counts, pinned, where)
    return {"players": players} | {s.name: _pick(s, pinned, where) for s in settings_of(game, int(players))}


def configure_example(game: Game, example: n.Example) -> Settings:
    pinned: dict[str, object] = {}
    for setting in sorted(example.settings, key=lambda setting: setting.name.word != "players"):
        parts, type = components(game, configure(game, pinned)), game.meanings[setting.name].type
        value = parts.value(setting.value)
        parts.show(value, type)
        pinned[setting.name.word] = parts.machine.words.name(value, type)
        configure(game, pinned, setting.span)
    return configure(game, pinned)


def holds_in(game: Game, condition: n.Expr | None, settings: Settings) -> bool:
    return condition is None or components(game, settings).value(condition) == 1


def unknown_setting(name: str, known: list[str], where: Span) -> RulesError:
    help = suggest(name, known, f"you can set {listing(known)}; to set anything else, make it an `option`")
    return error(Code.BAD_SETTING, where, f"there is no setting called `{name}`", help)


def _pick(setting: Setting, pinned: Mapping[str, object], where: Span) -> Choice:
    if setting.name not in pinned:
        return setting.default
    given, values = spell(pinned[setting.name]).strip(), setting.values
    if isinstance(values, range):
        if given.removeprefix("-").isdecimal() and len(given) < 20 and int(given) in values:
            return int(given)
        help = (
            f"give a number in {values[0]}..{values[-1]}" if len(values) > 1 else f"it is always {values[0]}"
        )
    else:
        spelled = {spell(value): value for value in values}
        if given in spelled:
            return spelled[given]
        help = suggest(given, spelled, f"give {listing(spelled, 'or')}")
    raise error(Code.BAD_SETTING, where, f"`{setting.name}` cannot be `{given}`", help)
