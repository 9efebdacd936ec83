"""Tells the steps that name a value or change one."""

from rulecheck.meaning.game import Role, Symbol
from rulecheck.publish.english.bookkeeping import is_unlisted
from rulecheck.publish.english.calls import Calls
from rulecheck.publish.english.grammar import (
    YOU,
    Phrase,
    one,
    singular,
    unmarked,
)
from rulecheck.publish.english.naming import noun_of
from rulecheck.publish.english.places import flag_noun, some
from rulecheck.publish.english.usage import LoopFlag, is_last_in
from rulecheck.publish.english.verbs import changed
from rulecheck.publish.text.names import words_of
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, PLAYER


class Writes(Calls):
    def _steering(self, node: n.Assign, flag: LoopFlag) -> str:
        if flag.reset:
            return "go through all of the steps once more afterwards"
        return (
            "stop repeating"
            if is_last_in(node, flag.loop.body)
            else "finish these steps, and then stop repeating"
        )

    def local(self, node: n.Let | n.State) -> str:
        symbol = self.game.meanings[node.name]
        value = node.value if isinstance(node, n.Let) else node.initial
        name = f"“{words_of(symbol.name)}”" if symbol.type == BOOL else self.name(symbol).words
        if isinstance(value, n.Apply) and self.deed(value):
            return self.keeping(value, symbol)
        if value in self.game.pictures:
            return f"keep track of {name}, starting as in the picture {self.rows(value)}"
        if symbol.type == BOOL and (truth := self.known(value)) is not None:
            return f"at first, {self.at_first(symbol, truth)}"
        if symbol.type == BOOL and not symbol.axes:
            holds = self.predicate(None, symbol.name, [], True)
            return f"check whether {self.fact(value)}. If so, {holds}"
        each = " and ".join(noun_of(self.game, axis) for axis in symbol.axes)
        told = self.thing(value)
        if isinstance(node, n.Let):
            is_said = f"{unmarked(told.words)} ".startswith(f"{name} ")
            return f"note {told}" if is_said else f"note {name}: {told}"
        if symbol.type.plain == PLAYER and not each and told.words != "none":
            return f"at first, {name} is {told}"
        start = "with none at first" if told.words == "none" else f"starting at {told}"
        return f"keep track of {name}{f' for each {each}' if each else ''}, {start}"

    def at_first(self, state: Symbol, truth: bool, is_general: bool = True) -> str:
        """What is so while all the entries of a state are true, or all false. Or else, what is so of one."""
        if len(state.axes) != 1:
            told = self.predicate(None, state.name, [], truth).words
            return f"{told} {'everywhere' if truth else 'anywhere'}" if state.axes and is_general else told
        assert isinstance(state.node, n.State)
        noun = self.index_noun(state.node.axes[0])
        entry = Phrase(f"{'every' if truth else 'no'} {noun}" if is_general else one(noun))
        name = n.Name(state.node.span, "")
        with self.speaking_of(name, entry, state.axes[0]):
            return self.predicate(None, state.name, [name], True).words

    def index_noun(self, axis: n.TypeExpr) -> str:
        symbol = self.symbol(axis.name) if isinstance(axis, n.NamedType) else None
        is_range = symbol is not None and isinstance(symbol.node, n.TypeAlias)
        return words_of(symbol.name) if symbol and is_range else noun_of(self.game, self.game.types[axis])

    def assignment(self, node: n.Assign) -> str:
        target, value = node.target, self.settled(node.value)
        # The state of a copy has no symbol of its own.
        symbol = self.symbol(target) or Symbol("", Role.STATE, type=self.type(target))
        if value in self.game.pictures:
            return f"lay out {self.name(symbol)} as in the picture {self.rows(value)}"
        if node.operator != "=":
            return self._change(symbol, target, value, node.operator == "+=")
        if self.settles and symbol in self.usage.loop_flags:
            return self._steering(node, self.usage.loop_flags[symbol])
        if symbol.type == BOOL:
            return self._switch(target, value)
        is_none = isinstance(value, n.Literal) and value.value is None
        if isinstance(target, n.Index) and self.is_board(symbol):
            cell = self.place(target.indices[0]).closed
            if isinstance(value, n.Index) and self.symbol(value) is symbol:
                return f"put on {cell} the same as is on {self.place(value.indices[0]).closed}"
            return f"empty {cell}" if is_none else f"put {self.piece_of(value)} on {cell}"
        told = self.thing(target)
        if is_none:
            return f"clear {told}"
        if isinstance(value, n.Apply) and self.deed(value):
            return f"{self.call(value, is_named=True)}. What that gives becomes {told}"
        if adjusted := self._adjusted(symbol, target, value):
            return adjusted
        if isinstance(target, n.Index) and self.is_owned_piece(symbol):
            piece = self.thing(value).owning(self.mark(symbol, self.noun(symbol)))
            return f"put {piece} on {self.place(target.indices[0]).closed}"
        if symbol.type.plain == PLAYER and (who := self.thing(value)).is_closed:
            is_passed = self.game.is_built_in(value, "next")
            is_passed = is_passed and isinstance(value, n.Apply) and self.thing(value.arguments[0]) == told
            return f"{'the next player becomes' if is_passed else who.does('becomes')} {told}"
        if symbol.type.plain == PLAYER:
            return f"{told.does('is')} now {self.thing(value)}"
        kind = self.game.kinds.get(symbol.type.plain.name)
        is_pawn = kind and kind.is_board and symbol not in self.locals and not is_unlisted(self.game, symbol)
        return f"{'move' if is_pawn else 'set'} {told.closed} to {self.place(value)}"

    def _adjusted(self, symbol: Symbol, target: n.Expr, value: n.Expr) -> str:
        """For a new value that is the old one with something added or taken off, perhaps up to a limit."""
        total, limit = self.bounded(value) or (value, "")
        is_same = isinstance(total, n.Binary) and total.left.span.text == target.span.text
        if not (isinstance(total, n.Binary) and is_same and total.operator in ("+", "-")):
            return ""
        if not limit:
            return self._change(symbol, target, total.right, total.operator == "+")
        is_toward = limit.startswith("never more") == (total.operator == "+")
        change, figure = (
            self._change(symbol, target, total.right, total.operator == "+"),
            limit.partition("than ")[2],
        )
        return (
            f"{change}, to a {'maximum' if total.operator == '+' else 'minimum'} of {figure}"
            if is_toward
            else ""
        )

    def _switch(self, target: n.Expr, value: n.Expr) -> str:
        if (truth := self.known(value)) is not None:
            symbol = self.symbol(target)
            if symbol and isinstance(target, n.Index) and (noun := flag_noun(self.game, symbol)):
                where, marked = self.place(target.indices[0]).closed, self.mark(symbol, noun)
                put = f"put {some(noun).removesuffix(noun)}{marked} on {where}"
                return put if truth else f"remove any {marked} from {where}"
            told = self.fact(target, truth).words
            is_plain = not any(
                isinstance(node, n.Comprehension | n.Conditional | n.Apply) for node in target.walk()
            )
            return (is_plain and changed(told, truth)) or f"from now on, {told}"
        told = self.fact(target).words
        if deed := self.deed(value):
            return f"{self.call(deed, is_named=True)}. If {self.outcome(value)}, {told}; otherwise not"
        if isinstance(value, n.Unary) and value.operand.span.text == target.span.text:
            return f"reverse whether {told}"
        return f"from now on, {told} if {self.condition(value, False)}, and otherwise not"

    def _change(self, symbol: Symbol, target: n.Expr, value: n.Expr, is_gain: bool) -> str:
        if isinstance(target, n.Index) and self.is_tally(symbol):
            who, verb = self.thing(target.indices[0]), "gains" if is_gain else "loses"
            amount = self.amount(value, words_of(symbol.name))
            return f"{singular(verb) if who == YOU else who.does(verb)} {amount}"
        amount, told = self.thing(value).closed, self.thing(target)
        return f"add {amount} to {told}" if is_gain else f"take {amount} off {told}"
