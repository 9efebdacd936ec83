"""Tells what a define, constant, zone or state is."""

from rulecheck.diagnostics import listing
from rulecheck.meaning.game import Role
from rulecheck.publish.english.abilities import Abilities
from rulecheck.publish.english.grammar import YOU, capitalised, one, plural
from rulecheck.publish.english.naming import noun_of, piece_noun, range_of
from rulecheck.publish.text.names import words_of
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, COMPASS, PLAYER

_SEEN = {
    n.Visibility.HIDDEN: "Nobody may look at it.",
    n.Visibility.OWNER: "Only its owner may look at it.",
    n.Visibility.TEAM: "Only its owner and their team may look at it.",
    n.Visibility.OTHERS: "Everybody but its owner may look at it.",
}


class Declarations(Abilities):
    def meaning(self, node: n.Define | n.Let) -> str:
        """The name in use, and what it comes to."""
        symbol = self.game.meanings[node.name]
        parameters = [parameter.name for parameter in node.parameters] if isinstance(node, n.Define) else []
        if isinstance(node, n.Define) and node.is_team:
            team = self.name(symbol.parameters[0]).owning("team")
            return capitalised(
                f"{team} is {self.thing(node.value)}. Players for whom that is the same are teammates."
            )
        marks, self.marks = self.marks, False
        if symbol.type == BOOL:
            subject = self.predicate(symbol, symbol.name, list(parameters), True)
        elif parameters:
            subject = self.applied(symbol, n.Apply(node.span, node.name, list(parameters))).does("is")
        else:
            subject = self.name(symbol).does("is")
        self.marks = marks
        told = f"when {self.fact(node.value)}" if symbol.type == BOOL else self.thing(node.value)
        return capitalised(f"{subject} {told}.")

    def audience(self, rule: n.Rule) -> str:
        """What the rule is given, apart from the player whom it speaks to."""
        given = [self.locals[self.game.meanings[parameter.name]] for parameter in rule.parameters]
        others = [local.again.words for local in given if local.again != YOU]
        return f"This rule is given {listing(others)}." if others else ""

    def purpose(self, node: n.Event | n.Bonus) -> str:
        symbols = (self.game.meanings[parameter.name] for parameter in node.parameters)
        given = listing(one(self.locals[symbol].noun) for symbol in symbols) if node.parameters else ""
        if isinstance(node, n.Event):
            return f"An event, which happens for {given}." if given else "An event."
        return f"A number{f' for {given}' * bool(given)}: the total of what the cards add to it."

    def nesting(self, node: n.Rule | n.Event) -> str:
        if not node.nests:
            return ""
        most = self._limit(node.nests)
        return f"It can start again before it has finished. The most that may be under way at once is {most}."

    def storage(self, node: n.Zone | n.State) -> str:
        symbol = self.game.meanings[node.name]
        each = f"There is one for each {' and each '.join(map(self._each, node.axes))}." if node.axes else ""
        each = "Each player has one." if symbol.axes == [PLAYER] else each
        if isinstance(node, n.Zone):
            pieces = plural(piece_noun(self.game, symbol.type.inner))
            room = f"up to {self.amount(node.capacity, pieces)}" if node.capacity else pieces
            sentences = [f"A pile of {room}, in order." if node.ordered else f"Holds {room}.", each]
            sentences.append(self._state_of_copies(node))
        elif self.is_board(symbol):
            piece = (
                "a player's piece" if symbol.type.plain == PLAYER else one(noun_of(self.game, symbol.type))
            )
            verb = "can hold" if symbol.type.form == "optional" else "holds"
            sentences = [f"Each {self._each(node.axes[0])} {verb} {piece}.", self._start(node)]
        else:
            whose = "".join(
                f"{' and' if at else ' for'} each {self._each(axis)}" for at, axis in enumerate(node.axes)
            )
            sentences = [capitalised(f"{self.values(node.type)}{whose}."), self._start(node)]
        return " ".join(filter(None, [*sentences, _SEEN.get(node.visibility)]))

    def _state_of_copies(self, zone: n.Zone) -> str:
        if not zone.fields:
            return ""
        told = listing(
            f"“{words_of(field.name.word)}” ({self.values(field.type)}, at first {self.thing(field.initial)})"
            for field in zone.fields
        )
        piece = piece_noun(self.game, self.game.meanings[zone.name].type.inner)
        return f"Each {piece} takes the first free place, and for as long as it stays it has its own {told}."

    def stocking(self, zone: n.Zone) -> str:
        """The step of the set-up that fills a zone."""
        symbol = self.game.meanings[zone.name]
        assert zone.initial
        noun = self.mark(symbol, self.noun(symbol))
        place = (
            f"each player's {noun}" if symbol.axes == [PLAYER] else f"{'each' if zone.axes else 'the'} {noun}"
        )
        if not self.game.is_built_in(zone.initial, "all"):
            return f"Put {self.thing(zone.initial).closed} in {place}{', top first' if zone.ordered else ''}."
        pieces = plural(piece_noun(self.game, symbol.type.inner))
        pieces = f"a full set of {pieces}" if zone.axes else f"all the {pieces}"
        if zone.visibility is n.Visibility.HIDDEN:
            return f"Shuffle {pieces} to make {place}, face down."
        return f"Shuffle {pieces} to make {place}." if zone.ordered else f"Put {pieces} in {place}."

    def values(self, written: n.TypeExpr) -> str:
        if isinstance(written, n.OptionalType):
            return f"{self.values(written.inner)} or none"
        if isinstance(written, n.NumberType):
            return f"a number from {self._limit(written.low)} to {self._limit(written.high)}"
        symbol = self.symbol(written.name) if isinstance(written, n.NamedType) else None
        if symbol and isinstance(symbol.node, n.TypeAlias):
            return self.values(symbol.node.type)
        type = self.game.types[written]
        return "yes or no" if type == BOOL else one(noun_of(self.game, type)) + range_of(self.game, type)

    def _limit(self, end: n.Expr) -> str:
        variation = self.variants.of(end)
        return self.thing(end).closed if variation.names or not variation.cases else variation.usual

    def _each(self, axis: n.TypeExpr) -> str:
        symbol = self.symbol(axis.name) if isinstance(axis, n.NamedType) else None
        if symbol and symbol.role is Role.TYPE:
            noun = "direction" if symbol.type == COMPASS else words_of(symbol.name)
            return noun + range_of(self.game, symbol.type)
        return "of yes and no" if self.game.types[axis] == BOOL else self.values(axis).partition(" ")[2]

    def _start(self, state: n.State) -> str:
        if state.initial in self.game.pictures:
            return "It starts as pictured."
        told = self.thing(state.initial)
        if self.type(state.initial) == BOOL and isinstance(state.initial, n.Literal):
            return f"At first it is “{told}”."
        return (
            "It starts empty."
            if told.words == "none"
            else f"It starts {'at' if self.type(state.initial).form == 'number' else 'as'} {told}."
        )
