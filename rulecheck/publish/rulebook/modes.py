"""Tells the basic game apart from what only an optional mode uses."""

from collections.abc import Iterator
from dataclasses import dataclass

from rulecheck.lowering.settings import Choice
from rulecheck.machine.program import Settings
from rulecheck.meaning.game import Game, Role
from rulecheck.publish.rulebook.voice import Voice
from rulecheck.publish.text.variants import variants
from rulecheck.syntax import nodes as n
from rulecheck.value_types import Type

_MOST_VALUES = 6


class Scope:
    """The game under the default readings, with these options settled, and what play then uses."""

    def __init__(self, game: Game, modes: Settings) -> None:
        self._game = game
        self.used: set[n.Node] = set()
        self.attributes: set[tuple[str, str]] = set()
        """Those that are read, each with the name of its type."""
        self.voice = Voice(game, settles=True)
        self.voice.modes = modes
        self._follow()

    def _follow(self) -> None:
        game = self._game
        waiting: list[n.Node] = [game.play, *(d for d in game.all(n.Define) if d.is_score or d.is_team)]
        while waiting:
            if (root := waiting.pop()) in self.used:
                continue
            self.used.add(root)
            # The types of a card's attributes matter only if those are read.
            if not isinstance(root, n.Members):
                waiting += self._used_by(root)

    def _used_by(self, root: n.Node) -> Iterator[n.Node]:
        """A step that goes untold still uses the pieces that it touches, but not the rules that it runs."""
        game, told = self._game, set(self.voice.walk(root))
        for node in self.voice.in_force(root):
            symbol = game.meanings.get(node)
            if symbol and symbol.node and game.symbols.get(symbol.name) is symbol:
                is_told = node in told or symbol.role is not Role.RULE
                yield from [symbol.node, *game.bodies(symbol)] * is_told
            if isinstance(node, n.Attribute) and (owner := game.types.get(node.owner)):
                self.attributes.add((game.as_card(owner.plain).name, node.name.word))
            if node in game.types and (kind := game.kinds.get(_innermost(game.types[node]).name)):
                yield from filter(None, [kind.node])


def _innermost(type: Type) -> Type:
    return _innermost(type.inner) if type.parts else type


@dataclass(frozen=True)
class Mode:
    option: n.Option
    value: Choice
    scope: Scope


class Modes:
    """A mode is an option that is not a number, at a value other than its default."""

    def __init__(self, game: Game) -> None:
        known = variants(game)
        usual = {
            option: setting
            for option in game.all(n.Option)
            if (setting := known.usual_menu[option.name.word])
            and isinstance(setting.default, bool | str)
            and len(setting.values) <= _MOST_VALUES
            and all(known.menu(count)[setting.name] == setting for count in game.player_counts)
        }
        defaults = {setting.name: setting.default for setting in usual.values()}
        self.basic = Scope(game, defaults)
        self.mixed = Scope(game, {}) if usual else self.basic
        """With the options left open."""
        self.all = [
            Mode(option, value, Scope(game, defaults | {setting.name: value}))
            for option, setting in usual.items()
            for value in setting.values
            if value != setting.default
        ]

    def of(self, node: n.Node) -> Mode | None:
        """The first mode that uses it, unless the basic game does."""
        return None if node in self.basic.used else next((m for m in self.all if node in m.scope.used), None)

    def reading(self, kind: str, attribute: str) -> list[Mode]:
        """The modes that read it, unless the basic game does."""
        if (kind, attribute) in self.basic.attributes:
            return []
        return [mode for mode in self.all if (kind, attribute) in mode.scope.attributes]
