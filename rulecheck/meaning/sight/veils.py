"""What the parts of a `together` loop run and change."""

from rulecheck.meaning.game import Choice, Game, Role, Symbol
from rulecheck.syntax import nodes as n
from rulecheck.value_types import PLAYER


def owner_index(game: Game, entry: n.Expr) -> n.Expr | None:
    """The first `Player` index of an entry of a zone or of state."""
    symbol = game.named_by(entry)
    if isinstance(entry, n.Index) and symbol and PLAYER in symbol.axes:
        return entry.indices[symbol.axes.index(PLAYER)]
    return None


def parameters_of(game: Game, body: n.Node) -> list[Symbol]:
    if isinstance(body, n.Ability):
        return [game.meanings[name] for name in body.parameters]
    assert isinstance(body, n.Rule | n.Define)
    return game.meanings[body.name].parameters


class Veil:
    def __init__(self, game: Game, loop: n.For) -> None:
        self._game, self.loop = game, loop
        self.nodes: set[n.Node] = set()
        self.changed: set[Symbol] = set()
        self.shared: set[Symbol] = set()
        """Those of them in which a part may change more than its own player's entries."""
        self.put_to_others: set[Choice] = set()
        """The choices that may be put to somebody other than the player whose part it is."""
        self._visited: set[tuple[n.Node, frozenset[Symbol]]] = set()
        self._visit(loop.body, frozenset([game.meanings[loop.clause.name]]))

    def _visit(self, body: n.Node, own: frozenset[Symbol]) -> None:
        """`own` holds the names that stand for the player whose part it is."""
        if (body, own) in self._visited:
            return
        self._visited.add((body, own))
        for node in body.walk():
            self.nodes.add(node)
            match node:
                case n.Assign():
                    self._change(node.target, own)
                case n.Draw() | n.Move():
                    for end in filter(None, (node.origin, node.target)):
                        self._change(end, own)
                case n.Shuffle():
                    self._change(node.pile, own)
                case n.Choose() | n.Menu() if self._game.meanings.get(node.who) not in own:
                    self.put_to_others.add(node)
                case n.Apply() if (callee := self._game.named_by(node)) and self._game.is_really_run(
                    node, callee
                ):
                    self._call(node, callee, own)

    def _call(self, call: n.Apply, callee: Symbol, own: frozenset[Symbol]) -> None:
        for body in self._game.bodies(callee):
            pairs = list(zip(parameters_of(self._game, body), call.arguments, strict=True))
            for zone in (given for parameter, given in pairs if parameter.role is Role.ZONE):
                self._change(zone, own)
            self._visit(body, frozenset(p for p, given in pairs if self._game.meanings.get(given) in own))

    def _change(self, entry: n.Expr, own: frozenset[Symbol]) -> None:
        game, index = self._game, owner_index(self._game, entry)
        zone = game.copies_in(game.types[entry.owner]) if isinstance(entry, n.Attribute) else None
        if symbol := game.named_by(zone.name if zone else entry):
            self.changed.add(symbol)
            if index is None or game.meanings.get(index) not in own:
                self.shared.add(symbol)
