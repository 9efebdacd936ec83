"""Tells the calls of the language's own functions as noun phrases."""

from rulecheck.built_ins import FUNCTIONS
from rulecheck.diagnostics import listing
from rulecheck.meaning.game import Role
from rulecheck.publish.english.grammar import YOU, Phrase, plural
from rulecheck.publish.english.naming import has_one_opponent, noun_of
from rulecheck.publish.english.things import Things
from rulecheck.syntax import nodes as n
from rulecheck.value_types import PLAYER


def _has_tail(collection: n.Expr, told: Phrase) -> bool:
    """Whether its words end in a clause, and are not put in brackets when they are counted."""
    return isinstance(collection, n.Comprehension) and not told.is_closed


class Functions(Things):
    def built_in(self, name: str, call: n.Apply) -> Phrase:
        if name == "picture":
            return Phrase("the picture")
        if name == "after":
            return self.supposing(call, self.thing(call.arguments[1]))
        first, told = call.arguments[0], [self.thing(argument) for argument in call.arguments]
        closed, is_many = [phrase.closed for phrase in told], self.type(call).form == "many"
        match name:
            case "size":
                return Phrase(
                    f"the number of {self.contents(first)}", is_closed=not _has_tail(first, told[0])
                )
            case "top" if call.arguments[1:] and not self.figure(call.arguments[1]):
                return Phrase(
                    f"{self.amount(call.arguments[1], self.piece(first))} from the top of {closed[0]}", True
                )
            case "top":
                pieces = self.amount(call.arguments[1], self.piece(first)) if is_many else self.piece(first)
                return Phrase(f"the top {pieces} of {closed[0]}", is_many)
            case "min" | "max" if bounded := self.bounded(call):
                value, limit = bounded
                return Phrase(f"{self.thing(value).closed}, but {limit}", is_closed=False)
            case "min" | "max":
                which = {"min": "lower", "max": "higher"}[name]
                return Phrase(f"the {which if len(told) == 2 else which[:-1] + 'st'} of {listing(closed)}")
            case "subsets":
                pieces = self.so_many(call)
                return Phrase(f"the selections of {pieces} from {closed[0]}", is_plural=True)
            case "lines":
                return Phrase(f"the lines of {self.amount(call.arguments[1], self.piece(first))}", True)
            case "step" | "ray":
                cell = noun_of(self.game, self.type(first))
                is_named = self.role(call.arguments[1]) is Role.MEMBER
                toward = "in" if closed[1].endswith("direction") else "along"
                way = (
                    f"to the {closed[1]} of {closed[0]}"
                    if is_named
                    else f"from {closed[0]} {toward} {closed[1]}"
                )
                return Phrase(f"the {plural(cell) if is_many else f'next {cell}'} {way}", is_many)
            case "neighbours":
                return Phrase(f"the {plural(self.piece(call))} next to {closed[0]}", is_plural=True)
            case "links":
                return Phrase(f"the {plural(self.piece(call))} at {closed[0]}", is_plural=True)
            case "link":
                return Phrase(f"the {noun_of(self.game, self.type(call))} between {listing(closed)}")
            case "edge":
                return Phrase(f"the {plural(self.piece(call))} {self.on_edge(call)}", is_plural=True)
            case "directions":
                return Phrase(
                    f"the directions in which {plural(self.piece(first))} have neighbours", is_plural=True
                )
            case "next" | "previous" if has_one_opponent(self.game):
                return told[0].owning("opponent")
            case "others" if told[0] == YOU:
                return Phrase("the other players", is_plural=True)
            case "abs" if isinstance(first, n.Binary) and first.operator == "-":
                return Phrase(f"the difference between {self.given([first.left, first.right])}")
            case "before":
                return Phrase(f"{self.bracketed(first, 3)} one step earlier", told[0].is_plural)
        english = FUNCTIONS[name].english
        assert english
        return Phrase(
            english.format(
                *(
                    self.bracketed(given, 3 if self.type(given).form == "number" else 0)
                    for given in call.arguments
                )
            ),
            is_many,
            "," not in english,
        )

    def bounded(self, call: n.Expr) -> tuple[n.Binary, str] | None:
        """The sum and the words for its limit, for a formula such as `max(0, cost - 2)`."""
        is_cap = self.game.is_built_in(call, "min")
        if not (isinstance(call, n.Apply) and (is_cap or self.game.is_built_in(call, "max"))):
            return None
        for value, limit in (call.arguments, call.arguments[::-1]) if len(call.arguments) == 2 else ():
            if isinstance(value := self.settled(value), n.Binary) and (figure := self.figure(limit)):
                return value, f"never {'more' if is_cap else 'less'} than {figure}"
        return None

    def on_edge(self, edge: n.Apply) -> str:
        side = self.settled(edge.arguments[1])
        if (
            isinstance(side, n.Conditional)
            and self.role(side.then) is self.role(side.otherwise) is Role.MEMBER
        ):
            then, otherwise = self.thing(side.then), self.thing(side.otherwise)
            return f"on the {then} edge (the {otherwise} edge if {self.fact(side.condition, False)})"
        told = self.thing(side).closed
        return f"on the {told} edge" if self.role(side) is Role.MEMBER else f"on the edge that faces {told}"

    def supposing(self, after: n.Apply, formula: Phrase) -> Phrase:
        """The brackets keep the supposition to the formula, whatever stands around it."""
        call = after.arguments[0]
        assert isinstance(call, n.Apply)
        rule, given = self.game.meanings[call.name], call.arguments
        is_done_by = bool(given) and rule.parameters[0].type == PLAYER
        who, given = (self.thing(given[0]), given[1:]) if is_done_by else (YOU, given)
        title = self.title(rule)
        deed = f"{who.closed} first carried out {title}" if is_done_by else f"{title} were first carried out"
        rest = f" with {self.given(given)}" if given else ""
        return Phrase(f"{formula.closed} (supposing that {deed}{rest})", formula.is_plural)
