"""Tells statements as instructions."""

from functools import reduce

from rulecheck.diagnostics import listing
from rulecheck.meaning.game import Role
from rulecheck.publish.english.grammar import (
    YOU,
    Phrase,
    capitalised,
    clean,
    is_plural,
    one,
    plural,
    singular,
)
from rulecheck.publish.english.naming import ROLLED, die_noun, is_counted, noun_of
from rulecheck.publish.english.usage import conjuncts
from rulecheck.publish.english.writes import Writes
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, PLAYER

_OF_ONE_PLAYER = (n.Choose, n.Move, n.Draw, n.Assign, n.Call)
_COUNTS = {2: "two", 3: "three", 4: "four"}


def _ordinal(place: int, count: int) -> str:
    return "First" if not place else "Last" if 2 < count == place + 1 else "Then"


def outcomes(node: n.Trigger) -> list[tuple[str, n.Block]]:
    """The blocks that may follow its effects, each with the words that lead into it."""
    ways = ("If one of them cancels", node.if_cancelled), ("If none of them cancels", node.unless_cancelled)
    return [(opening, block) for opening, block in ways if block]


class Instructions(Writes):
    def step(self, node: n.Statement) -> str:
        """A sentence. One that leads into a block ends with a colon."""
        is_opening = isinstance(node, n.If | n.While | n.Repeat | n.For | n.Menu | n.Match)
        is_opening |= isinstance(node, n.Trigger) and bool(outcomes(node))
        return capitalised(self.instruction(node)) + (":" if is_opening else ".")

    def instruction(self, node: n.Statement) -> str:
        words = self._instruction(node)
        return self._with_pronouns(node, words) if isinstance(node, _OF_ONE_PLAYER) else words

    def _with_pronouns(self, node: n.Statement, words: str) -> str:
        """Once the only player in it has been named, what is theirs is `their`."""
        players = [
            part
            for part in node.walk()
            if self.game.types.get(part, BOOL).plain == PLAYER and isinstance(part, n.Expr)
        ]
        symbols = {self.game.meanings.get(player) for player in players}
        if len(symbols) != 1 or not (symbol := symbols.pop()) or symbol not in self.locals:
            return words
        name = self.name(symbol).words
        opening, first, rest = words.partition(name)
        is_clear = self.name(symbol) != YOU and len(name) > 1 and "player" not in rest.replace(name, "")
        return opening + first + rest.replace(f"{name}'s ", "their ") if is_clear else words

    def _instruction(self, node: n.Statement) -> str:
        match node:
            case n.If() if deed := self.deed(node.condition):
                return f"{self.call(deed, is_named=True)}. If {self.outcome(node.condition)}"
            case n.While(condition=n.Expr() as condition) if deed := self.deed(condition):
                told = self.call(deed, is_named=True)
                return f"{told}. If {self.outcome(condition)}, do the following and repeat this step"
            case n.If():
                return f"if {self.fact(node.condition)}"
            case n.While():
                return self._while(node)
            case n.Repeat():
                times = self.amount(node.times, "time")
                return f"do this {({'1 time': 'once', '2 times': 'twice'}).get(times, times)}"
            case n.For():
                return self._for(node)
            case n.Menu():
                return f"{self._chooses(node)} one of these"
            case n.Match():
                return f"depending on {self.thing(node.value)}"
            case n.Trigger():
                return ". ".join([self.trigger(node), *(opening for opening, _ in outcomes(node)[:1])])
            case n.Cancel():
                effect = next(e for e in self.game.procedures if isinstance(e, n.Effect) and node in e.walk())
                return f"cancel {self.event(effect.subject)}: no more of its effects are resolved"
            case n.Choose():
                return self._choice(node)
            case n.Roll():
                return self._secrecy(node) + self._roll(node)
            case n.Draw():
                return self._draw(node)
            case n.Move():
                return self._move(node)
            case n.Shuffle():
                return f"shuffle {self.thing(node.pile)}"
            case n.Let() | n.State():
                return self.local(node)
            case n.Assign():
                return self.assignment(node)
            case n.Call():
                return self.call(node.call) if isinstance(node.call, n.Apply) else "play the game"
            case n.Return():
                return self.leaving(node)
            case n.Break():
                return "stop repeating"
            case n.Check():
                return f"at this point, {self.fact(node.condition)}"
            case n.Reveal():
                audience = self.thing(node.audience) if node.audience else "everybody"
                return f"show {self._shown(node.value)} to {audience}"
            case n.End():
                return self._end(node)
        assert isinstance(node, n.Pass)
        return "do nothing"

    def event(self, name: n.Name) -> str:
        return f"“{self.own_words(self.game.meanings[name])}”"

    def trigger(self, node: n.Trigger) -> str:
        """Without what happens if it is cancelled."""
        assert isinstance(node.call, n.Apply)
        event, given = self.event(node.call.name), node.call.arguments
        effects = (
            self.thing(node.card).owning(f"{event} effects").words if node.card else f"every {event} effect"
        )
        order = f", in an order that {self.thing(node.chooser).does('chooses')}" if node.chooser else ""
        return f"resolve {effects}{f', for {self.given(given)}' if given else ''}{order}"

    def case(self, case: n.Case) -> str:
        return (
            listing((self.thing(value).closed for value in case.values), "or")
            if case.values
            else "anything else"
        )

    def offer(self, branch: n.Branch) -> str:
        """When an entry of a menu is open, if not always."""
        condition = self.test(branch.condition)
        return f"only if {self.fact(condition)}" if condition else ""

    def pick(self, node: n.Choose) -> str:
        """The choice alone, without what limits it."""
        return f"{self._chooses(node)} {listing(one(self._picked(part)) for part in node.clauses)}"

    def _while(self, node: n.While) -> str:
        flags = [flag for flag in self.usage.loop_flags.items() if flag[1].loop is node and self.settles]
        if any(flag.reset for _, flag in flags):
            return "go through these steps, and again whenever one of them says so"
        steering = {read for symbol, _ in flags for read in self.usage.reads[symbol]}
        tests = [test for test in conjuncts(self.test(node.condition)) if steering.isdisjoint(test.walk())]
        if not tests:
            return "repeat until told to stop" if flags else self._for_ever(node)
        test = reduce(lambda left, right: n.Binary(node.span, left, "and", right), tests)
        return f"as long as {self.fact(test)}, repeat"

    def _for_ever(self, node: n.While) -> str:
        is_left = any(isinstance(inner, n.Break | n.Return) for inner in node.walk())
        return "repeat until told to stop" if is_left else "repeat until the game ends"

    def _for(self, node: n.For) -> str:
        clause, items = node.clause, self.settled(node.clause.items)
        item = self.item(clause)
        if self.game.meanings[clause.name].type == PLAYER and not node.together:
            is_whole = self.role(items) is Role.TYPE or self.game.is_built_in(items, "seats")
            if is_whole and not self.test(clause.condition):
                noun = self.locals[self.game.meanings[clause.name]].noun
                item = f"{noun} in turn" + item.removeprefix(noun).replace(" starting", ", starting", 1)
        return (
            f"at the same time and unseen by the others, for each {item}"
            if node.together
            else f"for each {item}"
        )

    def _chooses(self, node: n.Choose | n.Menu) -> str:
        who = self.thing(node.who)
        manner = "secretly " if node.secretly else ""
        return f"{manner}choose" if who == YOU else f"{who.closed} {manner}chooses"

    def _picked(self, clause: n.Clause) -> str:
        return self.locals[self.game.meanings[clause.name]].noun

    def _selection(self, clause: n.Clause) -> str:
        symbol, items = self.game.meanings[clause.name], self.settled(clause.items)
        own, kind = self._picked(clause), noun_of(self.game, symbol.type)
        if (
            isinstance(items, n.Listed)
            and symbol.type != BOOL
            and items.items[1:]
            and not self.test(clause.condition)
        ):
            return f"{self.name(symbol)}: {listing((self.thing(item).closed for item in items.items), 'or')}"
        if symbol.type.form == "number" and is_plural(own):
            return f"the number of {self.item(clause, joiner='from')}"
        if symbol.type == BOOL:
            with self.calling(symbol, Phrase("the answer")):
                condition = self.test(clause.condition)
                limit = f", provided that {self.fact(condition)}" if condition else ""
            return f"whether {self.predicate(None, symbol.name, [], True)}{limit}"
        is_unexplained = self.role(items) is Role.TYPE or symbol.type == PLAYER
        is_unexplained |= self.role(items) is Role.ZONE and kind == "card" and not is_counted(self.game, own)
        if self.game.is_built_in(items, "subsets"):
            return f"{self.name(symbol)}: {one(self.item(clause, noun='selection'))}"
        if symbol.type.form == "named" and is_unexplained and kind not in own:
            return f"{self.name(symbol)}: {one(self.item(clause, joiner='from', noun=kind))}"
        return one(self.item(clause, joiner="from"))

    def _choice(self, node: n.Choose) -> str:
        first, *others = parts = [self._selection(clause) for clause in node.clauses]
        words = f"{self._chooses(node)} {first}"
        if others:
            told = ". ".join(f"{_ordinal(place, len(parts))}, {part}" for place, part in enumerate(parts))
            words = f"{self._chooses(node)} {_COUNTS.get(len(parts), len(parts))} things at once. {told}"
        if not (decline := node.decline) or self.is_closed(decline):
            return words
        who, offer = self.thing(node.who), self.offer(decline)
        instead = f"{who.closed} may choose “{clean(decline.label)}” instead"
        return f"{words}. {capitalised(instead)}{f', but {offer}' if offer else ''}"

    def is_closed(self, branch: n.Branch) -> bool:
        """Whether the default readings never offer it."""
        condition = branch.condition and self.settled(branch.condition)
        return self.settles and condition is not None and self.known(condition) is False

    def _secrecy(self, roll: n.Roll) -> str:
        home = self.game.named_by(self.game.put_away[roll]) if self.game.may_be_secret(roll) else None
        # A zone parameter may as well lie in plain view.
        return "secretly " if home and isinstance(home.node, n.State | n.Zone) else ""

    def _roll(self, node: n.Roll) -> str:
        clause = node.clause
        die, symbol = self.symbol(clause.items), self.game.meanings[clause.name]
        if not die or die.role is not Role.DIE:
            selection = self._selection(clause)
            named, colon, rest = selection.partition(": ")
            if colon and rest == "a player":
                return f"pick a player at random to be {named}"
            return f"pick at random {selection}"
        noun = self.mark(die, die_noun(die.name))
        if self.settles and (storing := self.usage.stored_rolls.get(node)):
            with self.calling(symbol, Phrase("the result")):
                return f"roll the {noun}, and {self.instruction(storing)}"
        condition = self.test(clause.condition)
        again = f", rolling again until {self.fact(condition)}" if condition else ""
        note = "" if self.locals[symbol] == ROLLED else f" and note {self.name(symbol)}"
        return f"roll the {noun}{note}{again}"

    def _draw(self, node: n.Draw) -> str:
        piece = self.piece(node.origin)
        pieces = self.amount(node.count, piece) if node.count else one(piece)
        way = f"from {self.thing(node.origin).closed} {self._into(node.target, node.under)}"
        if node.up_to and node.count and self.figure(node.count) == "1":
            return f"draw {one(piece)}, if there is one, {way}"
        return f"draw {'up to ' * node.up_to}{pieces} {way}{self._naming(node.name, piece)}"

    def _naming(self, name: n.Name | None, piece: str) -> str:
        words = self.name(self.game.meanings[name]).words if name else f"the {piece}"
        return "" if words == f"the {piece}" else f", and call it {words}"

    def _into(self, zone: n.Expr, is_under: bool) -> str:
        symbol = self.symbol(zone)
        is_pile = symbol is not None and isinstance(symbol.node, n.Zone) and symbol.node.ordered
        return f"{'to the bottom of' if is_under else 'onto' if is_pile else 'to'} {self.thing(zone).closed}"

    def _move(self, node: n.Move) -> str:
        is_all = self.game.is_built_in(node.pieces, "all") and isinstance(node.pieces, n.Name)
        if node.origin and (is_all or node.pieces.span.text == node.origin.span.text):
            if not node.target and self.thing(node.origin).words.endswith(plural(self.piece(node.origin))):
                return f"remove all of {self.thing(node.origin)}"
            pieces = f"all the {plural(self.piece(node.origin))}"
        elif self.role(node.pieces) is Role.TYPE and isinstance(node.pieces, n.Name):
            pieces = f"one of each {self.piece(node.pieces)}"
        else:
            pieces = self.thing(node.pieces).closed
        origin = f" from {self.thing(node.origin).closed}" if node.origin else ""
        if not node.target:
            return f"remove {pieces}{origin}"
        way = f"{origin} {self._into(node.target, node.under)}"
        return (
            f"{'move' if origin else 'add'} {pieces}{way}{self._naming(node.name, self.piece(node.target))}"
        )

    def _shown(self, value: n.Expr) -> str:
        symbol = self.game.meanings.get(value)
        is_table = symbol is not None and symbol.role is Role.STATE and bool(symbol.axes)
        return (
            f"every {self.mark(symbol, singular(self.noun(symbol)))}"
            if symbol and is_table
            else self.thing(value).closed
        )

    def _team_win(self, team: n.Expr) -> str:
        told = self.thing(team)
        if self.team_member(team):
            return told.does("wins")
        if self.figure(team):
            return f"team {told} wins"
        if isinstance(team, n.Literal) or self.role(team) is Role.MEMBER:
            return f"the team “{told}” wins"
        return f"the win goes to the players whose team is {told.closed}"

    def _end(self, node: n.End) -> str:
        if not node.winners:
            return "the game ends in a tie" if node.word == "tie" else "everybody loses"
        winners = self.settled(node.winners)
        if node in self.game.team_wins:
            return self._team_win(winners)
        if self.role(winners) is Role.TYPE:
            return "everybody wins"
        told = self.thing(winners)
        if isinstance(winners, n.Comprehension) and winners.keys:
            still = "still " * bool(winners.keys[1:])
            return f"the winner is {self.best(winners, 'the')}. Players who are {still}level share the win"
        return told.does("wins") if told.is_closed else f"the win goes to {told}"
