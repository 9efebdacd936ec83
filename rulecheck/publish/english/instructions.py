"""Tells statements as instructions."""

from rulecheck.diagnostics import listing
from rulecheck.meaning.game import Role, Symbol
from rulecheck.publish.english.facts import Facts
from rulecheck.publish.english.grammar import YOU, Phrase, capitalised, clean, one, plural, singular
from rulecheck.publish.english.naming import noun_of
from rulecheck.publish.text.names import title_of, words_of
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, PLAYER

_COUNTS = {2: "two", 3: "three", 4: "four"}


def _ordinal(place: int, count: int) -> str:
    return "First" if not place else "Last" if 2 < count == place + 1 else "Then"


def outcomes(node: n.Trigger) -> list[tuple[str, n.Block]]:
    """The blocks that may follow its effects, each with the words that lead into it."""
    ways = ("If one of them cancels", node.if_cancelled), ("If none of them cancels", node.unless_cancelled)
    return [(opening, block) for opening, block in ways if block]


class Instructions(Facts):
    def step(self, node: n.Statement) -> str:
        """A sentence. One that leads into a block ends with a colon."""
        is_opening = isinstance(node, n.If | n.While | n.Repeat | n.For | n.Menu | n.Match)
        is_opening |= isinstance(node, n.Trigger) and bool(outcomes(node))
        return capitalised(self.instruction(node)) + (":" if is_opening else ".")

    def instruction(self, node: n.Statement) -> str:
        match node:
            case n.If() if deed := self.deed(node.condition):
                return f"{self.call(deed)}. If {self.outcome(node.condition)}"
            case n.While(condition=n.Expr() as condition) if deed := self.deed(condition):
                return (
                    f"{self.call(deed)}. If {self.outcome(condition)}, do the following and repeat this step"
                )
            case n.If():
                return f"if {self.fact(node.condition)}"
            case n.While():
                test = self.test(node.condition)
                return f"as long as {self.fact(test)}, repeat" if test else self._for_ever(node)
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
                return self._secrecy(node) + self._roll(node.clause)
            case n.Draw():
                return self._draw(node)
            case n.Move():
                return self._move(node)
            case n.Shuffle():
                return f"shuffle {self.thing(node.pile)}"
            case n.Let() | n.State():
                return self._local(node)
            case n.Assign():
                return self._assign(node)
            case n.Call():
                return self.call(node.call) if isinstance(node.call, n.Apply) else "play the game"
            case n.Return():
                return self._return(node)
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

    def call(self, call: n.Apply) -> str:
        symbol = self.game.meanings[call.name]
        title = self.mark(symbol, title_of(symbol.name))
        given = [argument for argument in call.arguments if self.thing(argument) != YOU]
        if len(given) < len(call.arguments) and self.thing(call.arguments[0]) != YOU:
            given = call.arguments
        if given and given[0] is call.arguments[0] and symbol.parameters[0].type == PLAYER:
            rest = f", with {self.given(given[1:])}" if given[1:] else ""
            if symbol.name == "turn":
                return f"{self.thing(given[0]).does('takes')} a {self.own_words(symbol)}{rest}"
            return f"{title}, for {self.thing(given[0]).closed}{rest}"
        if symbol.name == "turn" and not given:
            return f"take a {self.own_words(symbol)}"
        return f"{title}, with {self.given(given)}" if given else title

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

    def outcome(self, condition: n.Expr, truth: bool = True) -> str:
        """For a condition that is a `deed`, once that has been told."""
        return f"the result is {'no' if isinstance(condition, n.Unary) == truth else 'yes'}"

    def offer(self, branch: n.Branch) -> str:
        """When an entry of a menu is open, if not always."""
        condition = self.test(branch.condition)
        return f"only if {self.fact(condition)}" if condition else ""

    def pick(self, node: n.Choose) -> str:
        """The choice alone, without what limits it."""
        return f"{self._chooses(node)} {listing(one(self._picked(part)) for part in node.clauses)}"

    def _return(self, node: n.Return) -> str:
        rule = next((rule for rule in self.game.all(n.Rule) if node in rule.walk()), self.game.play)
        if not node.value:
            return "the turn ends" if rule.name.word == "turn" else "stop here"
        is_last = rule.body.statements[-1] is node
        return f"{'' if is_last else 'stop here: '}the result is {self.thing(node.value)}"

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
        if symbol.type == BOOL:
            with self.calling(symbol, Phrase("the answer")):
                condition = self.test(clause.condition)
                limit = f", provided that {self.fact(condition)}" if condition else ""
            return f"yes or no for “{words_of(symbol.name)}”{limit}"
        is_unexplained = self.role(items) is Role.TYPE or symbol.type == PLAYER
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

    def _roll(self, clause: n.Clause) -> str:
        die, symbol = self.symbol(clause.items), self.game.meanings[clause.name]
        if not die or die.role is not Role.DIE:
            selection = self._selection(clause)
            named, colon, rest = selection.partition(": ")
            if colon and rest == "a player":
                return f"pick a player at random to be {named}"
            return f"pick at random {selection}"
        condition = self.test(clause.condition)
        again = f", rolling again until {self.fact(condition)}" if condition else ""
        return f"roll the {self.own_words(die)} and note {self.name(symbol)}{again}"

    def _draw(self, node: n.Draw) -> str:
        piece = self.piece(node.origin)
        pieces = self.amount(node.count, piece) if node.count else one(piece)
        way = f"from {self.thing(node.origin).closed} {self._into(node.target, node.under)}"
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

    def _local(self, node: n.Let | n.State) -> str:
        symbol = self.game.meanings[node.name]
        value = node.value if isinstance(node, n.Let) else node.initial
        name = f"“{words_of(symbol.name)}”" if symbol.type == BOOL else self.name(symbol).words
        if isinstance(value, n.Apply) and self.game.called_rule(value):
            return f"{self.call(value)}. The result is {'called ' if symbol.type == BOOL else ''}{name}"
        if value in self.game.pictures:
            return f"keep track of {name}, starting as in the picture {self.rows(value)}"
        if isinstance(node, n.Let):
            if symbol.type == BOOL:
                return f"{name} applies if {self.fact(value)}"
            return f"let {name} be {self.thing(value)}"
        each = " and ".join(noun_of(self.game, axis) for axis in symbol.axes)
        if symbol.type == PLAYER and not each:
            return f"at first, {name} is {self.thing(value)}"
        return f"keep track of {name}{f' for each {each}' if each else ''}, starting at {self.thing(value)}"

    def _assign(self, node: n.Assign) -> str:
        target, value = node.target, self.settled(node.value)
        # The state of a copy has no symbol of its own.
        symbol = self.symbol(target) or Symbol("", Role.STATE, type=self.type(target))
        if value in self.game.pictures:
            return f"lay out {self.name(symbol)} as in the picture {self.rows(value)}"
        if node.operator != "=":
            return self._change(symbol, target, value, node.operator == "+=")
        if symbol.type == BOOL and isinstance(value, n.Apply) and self.deed(value):
            outcome = f"{self.fact(target)} if the result is yes, and otherwise not"
            return f"{self.call(value)}. From now on, {outcome}"
        if symbol.type == BOOL:
            if (truth := self.known(value)) is not None:
                return f"from now on, {self.fact(target, truth)}"
            return f"from now on, {self.fact(target)} if {self.fact(value).closed}, and otherwise not"
        is_none = isinstance(value, n.Literal) and value.value is None
        if isinstance(target, n.Index) and self.is_board(symbol):
            cell = self.thing(target.indices[0]).closed
            return f"empty {cell}" if is_none else f"put {self.piece_of(value)} on {cell}"
        told = self.thing(target)
        if is_none:
            return f"clear {told}"
        if isinstance(value, n.Apply) and self.game.called_rule(value):
            return f"{self.call(value)}. The result becomes {told}"
        if symbol.type.plain == PLAYER:
            is_passed = self.game.is_built_in(value, "next")
            is_passed = is_passed and isinstance(value, n.Apply) and self.thing(value.arguments[0]) == told
            return f"{'the next player becomes' if is_passed else self.thing(value).does('becomes')} {told}"
        kind = self.game.kinds.get(symbol.type.plain.name)
        verb = "move" if kind and kind.is_board and symbol not in self.locals else "set"
        return f"{verb} {told.closed} to {self.thing(value)}"

    def _change(self, symbol: Symbol, target: n.Expr, value: n.Expr, is_gain: bool) -> str:
        if isinstance(target, n.Index) and self.is_tally(symbol):
            who, verb = self.thing(target.indices[0]), "gains" if is_gain else "loses"
            amount = self.amount(value, words_of(symbol.name))
            return f"{singular(verb) if who == YOU else who.does(verb)} {amount}"
        amount, told = self.thing(value).closed, self.thing(target)
        return f"add {amount} to {told}" if is_gain else f"take {amount} off {told}"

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
            return f"the winner is {self.best(winners, 'the')}. Players who are level share the win"
        return told.does("wins") if told.is_closed else f"the win goes to {told}"
