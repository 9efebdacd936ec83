"""Tells what a define, constant, zone or state is."""

from rulecheck.diagnostics import listing
from rulecheck.meaning.game import Role
from rulecheck.publish.english.abilities import Abilities
from rulecheck.publish.english.grammar import (
    Phrase,
    capitalised,
    clean,
    is_adjective,
    is_plural,
    is_possession,
    one,
    plural,
)
from rulecheck.publish.english.naming import named, noun_of, piece_noun, range_of
from rulecheck.publish.text.names import words_of
from rulecheck.publish.text.variants import tell_value
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, COMPASS, PLAYER, Type

_MOST_WORTH_TELLING = 12
_MOST_SORTS = 6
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
        marks, self.marks, truth = self.marks, False, None
        if symbol.type == BOOL:
            truth = self.known(self.settled(node.value))
            subject = self.predicate(symbol, symbol.name, list(parameters), truth is not False).words
        elif parameters:
            subject = self.applied(symbol, n.Apply(node.span, node.name, list(parameters))).does("is")
        else:
            subject = self.name(symbol).does("is")
        self.marks = marks
        if symbol.type != BOOL:
            return capitalised(f"{subject} {self.thing(node.value)}.")
        if truth is not None:
            return capitalised(f"{subject}, whatever happens.")
        told = self.fact(node.value).words
        return capitalised(f"{subject} when{' this holds:' * told.startswith('if ')} {told}.")

    def purpose(self, node: n.Event | n.Bonus) -> str:
        symbols = (self.game.meanings[parameter.name] for parameter in node.parameters)
        given = listing(one(self.locals[symbol].noun) for symbol in symbols) if node.parameters else ""
        if isinstance(node, n.Event):
            return f"A kind of effect, resolved for {given}." if given else "A kind of effect."
        return f"A number{f' for {given}' * bool(given)}: the total of what the cards add to it."

    def nesting(self, node: n.Rule | n.Event) -> str:
        """The depth is left out, as a range is."""
        return "It can start again before it has finished." if node.nests else ""

    def storage(self, node: n.Zone | n.State) -> str:
        """A range is left out: it is a promise to the prover, and no rule for players to keep."""
        symbol = self.game.meanings[node.name]
        if isinstance(node, n.Zone):
            each = f"There is one for each {self._indices(node)}." if node.axes else ""
            each = "Each player has their own." if symbol.axes == [PLAYER] else each
            pieces = plural(piece_noun(self.game, symbol.type.inner))
            room = (
                f"up to {self.amount(node.capacity, pieces)}"
                if node.capacity and self._is_tight(node.capacity)
                else pieces
            )
            sentences = [f"A pile of {room}, in order." if node.ordered else f"Holds {room}.", each]
            sentences.append(self._state_of_copies(node))
        elif self.is_board(symbol):
            piece = "a player's piece" if symbol.type.plain == PLAYER else self._sorts(symbol.type)
            verb = "can hold" if symbol.type.form == "optional" else "holds"
            sentences = [f"Each {self._each(node.axes[0])} {verb} {piece}.", self._start(node)]
        else:
            sentences = [capitalised(f"{self._record(node)}.")]
        return " ".join(filter(None, [*sentences, _SEEN.get(node.visibility)]))

    def _sorts(self, type: Type) -> str:
        """What every place has is named by its values, if they are few: nobody speaks of "a ground"."""
        kind = self.game.kinds[type.plain.name]
        is_few = isinstance(kind.node, n.Members) and not kind.is_cards and len(kind.members) <= _MOST_SORTS
        if type.form == "optional" or not is_few:
            return one(noun_of(self.game, type))
        parts = self.variants.parts()
        return listing((clean(tell_value(parts, at, type)) for at in range(len(kind.members))), "or")

    def _is_tight(self, capacity: n.Expr) -> bool:
        """Whether it is small enough to be a limit that players will meet."""
        usual = self.variants.of(capacity).usual
        return not usual.isdecimal() or int(usual) <= _MOST_WORTH_TELLING

    def _indices(self, node: n.State | n.Zone) -> str:
        return " and each ".join(map(self._each, node.axes))

    def _record(self, node: n.State) -> str:
        symbol, start = self.game.meanings[node.name], self.settled(node.initial)
        noun, each, is_pictured = self.noun(symbol), self._indices(node), node.initial in self.game.pictures
        if symbol.type == BOOL and (truth := self.known(start)) is not None:
            return f"at first, {self.at_first(symbol, truth)}"
        if symbol.type == BOOL:
            told = self.at_first(symbol, True, is_general=False)
            return (
                f"at first, {told} {'where the picture shows' if is_pictured else f'if {self.fact(start)}'}"
            )
        if isinstance(start, n.Literal) and start.value is None:
            return self._vacancy(node)
        if self.is_tally(symbol):
            stock = f"no {noun}" if self.figure(start) == "0" else self.amount(start, noun)
            return f"each player starts with {stock}"
        if len(node.axes) == 1 and len(each.split()) < 3:
            subject = (
                Phrase(f"each {each}") if noun == each else Phrase(f"each {each}'s {noun}", is_plural(noun))
            )
        else:
            subject = Phrase(f"the {noun}{f' for each {each}' * bool(each)}", is_plural(noun))
        kind = self.game.kinds.get(symbol.type.plain.name)
        way = "on" if kind and kind.is_board else "at" if symbol.type.plain.form == "number" else "as"
        return f"{subject.does('starts')} {'as pictured' if is_pictured else f'{way} {self.thing(start)}'}"

    def _vacancy(self, node: n.State) -> str:
        """For state that starts as `none`."""
        symbol, words = self.game.meanings[node.name], words_of(node.name.word)
        kind, noun = noun_of(self.game, symbol.type), self.noun(symbol)
        if not node.axes and symbol.type.plain == PLAYER:
            return f"at first nobody is the {noun}"
        if not node.axes:
            return f"at first there is no {noun}" + f". Later it can be {one(kind)}" * (kind not in noun)
        if node.axes[1:]:
            return f"for each {self._indices(node)}, {one(kind)} can be noted. At first none is"
        link = "which belongs to" if is_possession(words) else "who is"
        link = link if symbol.type.plain == PLAYER else "which is"
        is_noun = noun == words and not is_plural(words)
        sort = "" if kind in words else f", {link} {one(kind)}"
        held = f"{one(words)}{sort}" if is_noun else f"{one(kind)} noted as “{words}”"
        nobody = "nobody" if symbol.axes == [PLAYER] else "none"
        return f"each {self._indices(node)} can have {held}. At first {nobody} has one"

    def _state_of_copies(self, zone: n.Zone) -> str:
        fields = [field for field in zone.fields if not field.is_unlisted]
        flags = [field for field in fields if self.known(field.initial) is not None]
        others = [field for field in fields if field not in flags]
        piece = piece_noun(self.game, self.game.meanings[zone.name].type.inner)
        own = listing(map(self._field_noun, others))
        states = [listing(map(self._on_arrival, flags))] if flags else []
        states += [f"with {listing(map(self._on_arrival, others))}"] if others else []
        kept = f"Each {piece} there keeps its own {own}. " if others else ""
        return f"{kept}{capitalised(one(piece))} arrives {', '.join(states)}." if fields else ""

    def _on_arrival(self, field: n.Field) -> str:
        words = words_of(field.name.word.removeprefix("is_") or field.name.word)
        if (truth := self.known(field.initial)) is not None:
            return f"{'' if truth else 'not '}{words if is_adjective(words) else f'marked “{words}”'}"
        told, noun = self.thing(field.initial).words, self._field_noun(field)
        return f"no {noun}" if told in ("0", "none") and noun == words else f"its {noun} at {told}"

    def _field_noun(self, field: n.Field) -> str:
        return named(self.game, field.name.word, self.game.types[field.type])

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

    def _start(self, board: n.State) -> str:
        if board.initial in self.game.pictures:
            return "It starts as pictured."
        told = self.thing(board.initial)
        return (
            "It starts empty."
            if told.words == "none"
            else f"At first each holds {self.piece_of(board.initial)}."
        )
