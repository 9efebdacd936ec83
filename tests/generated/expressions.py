"""Random expressions of a given type. Each comes in a form that can be followed by `.name`."""

import re
from dataclasses import replace
from itertools import count

from .geometry import Geometry
from .world import Slot, Zone, picture


def words_of(text):
    return set(re.findall(r"\w+", text))


class Expressions(Geometry):
    foresight = 1
    """How often `after` is tried, beside the other forms."""

    def __init__(self, chance, world):
        self.chance, self.world, self._names = chance, world, count(1)
        self.daring = chance.choice([0, 0.05, 0.15, 0.3, 0.5])
        """How often a guard against a fault is left out."""
        self.touched = {}
        """For each rule that `after` can run, the state and zones that it names."""
        self._items = ["num", "num", *world.sizes]
        self._items += [zone.slot.type for zone in world.zones] + [*world.links] * 2

    def odds(self, odds):
        return self.chance.random() < odds

    def dares(self):
        return self.odds(self.daring)

    def fresh(self, stem):
        return f"{stem}_{next(self._names)}"

    def item_type(self, may_nest=True):
        type = self.chance.choice(self._items)
        return type + "[]" * (may_nest and type != "Shape" and self.odds(0.15))

    def make(self, type, scope, depth):
        """Tries forms at random until one applies. A form that does not gives nothing."""
        if depth <= 0:
            return self._leaf(type, scope)
        forms = [self._read, self._read, self._attribute, self._general]
        forms += [self._on_board] * 3 * bool(self.world.links) + [self._after] * self.foresight * bool(
            scope.deeds
        )
        if type.endswith("[]"):
            forms += [self._collection] * 4
        elif type.endswith("?"):
            forms += [self._optional] * 2
        else:
            forms += {"num": [self._number, self._measure] * 3, "bool": [self._truth] * 9}.get(type, [])
            forms += [self._geometry] * (6 if type in ("Direction", "Compass") else 2)
        forms += self.more_expressions(type, scope)
        while not (text := self.chance.choice(forms)(type, scope, depth - 1)):
            pass
        return text

    def more_expressions(self, type, scope):
        return []

    def fit(self, slot, scope, depth):
        """A value that the slot can hold, unless this is a place to dare."""
        if slot.type.endswith("?"):
            plain = self.fit(slot._replace(type=slot.type[:-1]), scope, depth)
            return self.chance.choice(
                [plain, plain, f"({plain} if {self.make('bool', scope, 1)} else none)", "none"]
            )
        if slot.type in self.world.wider and self.dares():
            return self._read(self.world.wider[slot.type], scope, 0) or self.make(slot.type, scope, depth)
        if slot.type != "num":
            return self.make(slot.type, scope, depth)
        if self.odds(0.25):
            return str(self.chance.randint(slot.low, slot.high))
        value, width = self.make("num", scope, depth), slot.high - slot.low + 1
        if self.dares() and not value.strip("(-)").isdecimal():
            return value
        wrapped = f"({value} mod {width}{f' + {slot.low}' * bool(slot.low)})"
        return self.chance.choice([f"max({slot.low}, min({value}, {slot.high}))", wrapped])

    def entry(self, stored, scope, depth=0):
        """A variable or a zone, with its indices."""
        indices = ", ".join(self.fit(axis, scope, depth) for axis in stored.axes)
        return f"{stored.name}[{indices}]" if indices else stored.name

    def clause(self, scope, depth, type=None):
        """`x in xs where c`, the name, and the scope that has it."""
        type, name = type or self.item_type(), self.fresh("x")
        inner = scope.naming(name, type)
        where = f" where {self.about(name, type, 'bool', inner, depth)}" if self.odds(0.45) else ""
        return f"{name} in {self.make(type + '[]', scope, depth)}{where}", name, inner

    def about(self, name, type, wanted, scope, depth):
        """An expression that reads `name`, if a few tries can find one."""
        if wanted == "bool" and type != "bool" and self.odds(0.4):
            outer = replace(scope, values=tuple(value for value in scope.values if value[0] != name))
            if (items := self.make(type + "[]", outer, 0)) == type:
                return f"({name} != {self.make(type, outer, 0)})"
            return f"({name} {self.chance.choice(['in', 'not in'])} {items})"
        if wanted == "num" and self.odds(0.5):
            ways = [
                f"{name}.{word}"
                for owner, word, kind in self.world.attributes
                if (owner, kind) == (type, "num")
            ]
            is_number = self.world.wider.get(type, type) == "num"
            if ways := ways + [f"size({name})"] * type.endswith("[]") + [name] * is_number:
                return self.chance.choice(ways)
        for _ in range(6):
            if name in (text := self.make(wanted, scope, max(1, depth))):
                break
        return text

    def _leaf(self, type, scope):
        chance, world = self.chance, self.world
        if self.odds(0.8) and (text := self._read(type, scope, -1)):
            return text
        if type == "num":
            return chance.choice(["0", "1", "1", "2", "2", "3", "5", "(-1)"])
        if type == "bool" and self.odds(0.8):
            return f"({self._leaf('num', scope)} {chance.choice(['<', '>=', '!='])} {chance.randint(1, 3)})"
        if type in world.members:
            return chance.choice(world.members[type])
        if type in ("Shape", "Gap"):
            return f"first({(name := self.fresh('x'))} for {name} in {type})"
        if type.endswith("?"):
            return self._optional(type, scope, 0)
        if type == "Cell[][]" and self.odds(0.5):
            return f"lines(Cell, {chance.randint(2, 3)})"
        if type == "num[]" and self.odds(0.7):
            return f"({chance.randint(-1, 1)}..{chance.choice([1, 2, 2, 3, 3, 14])})"
        if type[:-2] in world.sizes and self.odds(0.8):
            return type[:-2]
        return f"[{', '.join(self._leaf(type[:-2], scope) for _ in range(chance.randint(1, 3)))}]"

    def _read(self, type, scope, depth):
        """A name or an entry. The latest names are the likeliest."""
        kinds = [type, *(die for die, wider in self.world.wider.items() if wider == type)]
        named = [name for name, kind in scope.values if kind in kinds]
        stored = [v for v in scope.variables if v.slot.type in kinds]
        stored += [zone for zone in scope.zones if zone.slot.type + "[]" == type]
        stored = [s for s in stored if depth >= 0 or all(axis.type != type for axis in s.axes)]
        if not (found := named + [name for name in named if "_" in name][-1:] * 3 + stored * 3):
            return None
        if isinstance(chosen := self.chance.choice(found), str):
            return chosen
        is_whole = type.endswith("[]") and not chosen.is_ordered and self.odds(0.25)
        text = chosen.name if is_whole else self.entry(chosen, scope, min(depth, 0))
        return f"before({text})" if scope.looks_back and "before" not in text and self.odds(0.5) else text

    def _attribute(self, type, scope, depth):
        if found := [(owner, name) for owner, name, kind in self.world.attributes if kind == type]:
            owner, name = self.chance.choice(found)
            return f"{self.make(owner, scope, depth)}.{name}"
        return None

    def _general(self, type, scope, depth):
        def make(type):
            return self.make(type, scope, depth)

        form = self.chance.choice(["if", "pick", "call", "call", "unwrap"])
        if form == "if":
            return f"({make(type)} if {make('bool')} else {make(type)})"
        if form == "call" and (found := [d for d in scope.defines if d.result.type == type]):
            define = self.chance.choice(found)
            given = ", ".join(self.fit(slot, scope, depth) for slot in define.parameters)
            return f"{define.name}({given})" if given or define.is_rule else define.name
        if form == "unwrap" and (
            text := self._read(type + "?", scope, 0) or self._attribute(type + "?", scope, 0)
        ):
            return text if self.dares() else f"({text} if {text} != none else {make(type)})"
        if form == "pick" and type != "bool" and not type.endswith(("?", "[][]")):
            clause, name, _ = self.clause(scope, depth, type)
            word, test = self.chance.choice([("first", "> 0"), ("the", "== 1")])
            return self._guarded(f"{word}({name} for {clause})", clause, test, self._leaf(type, scope))
        return None

    def _after(self, type, scope, depth):
        """Tries for a formula that reads something which the rule names."""
        deed = self.chance.choice(scope.deeds)
        if type in ("bool", "Player[]") and self.odds(0.2):
            formula = self.chance.choice(["ended", "lost"]) if type == "bool" else "winners"
        else:
            for _ in range(6):
                if words_of(formula := self.make(type, scope, depth)) & self.touched[deed.name]:
                    break
        return f"after({self.call(deed, scope, min(depth, 1))}, {formula})"

    def call(self, rule, scope, depth=1):
        given = [
            self.entry(self.chance.choice([z for z in scope.zones if z.slot == wanted.slot]), scope)
            if isinstance(wanted, Zone)
            else self.fit(wanted, scope, depth)
            for wanted in rule.parameters
        ]
        return f"{rule.name}({', '.join(given)})"

    def _guarded(self, text, clause, test, otherwise):
        return text if self.dares() else f"({text} if count(1 for {clause}) {test} else {otherwise})"

    def _optional(self, type, scope, depth):
        if type == "Cell?" and self.odds(0.7):
            return f"step({self.make('Cell', scope, depth)}, {self.way(scope, depth)})"
        return f"({self.make(type[:-1], scope, depth)} if {self.make('bool', scope, depth)} else none)"

    def _geometry(self, type, scope, depth):
        turns = ["left", "right", "opposite"]
        if words := {"Player": ["next", "previous"], "Direction": turns, "Compass": turns}.get(type):
            return f"{self.chance.choice(words)}({self.make(type, scope, depth)})"
        if type == "Cell" and self.odds(0.4) and (self.world.grid.form != "hexagon" or self.dares()):
            sides = (Slot("num", 1, side) for side in self.world.grid[:2])
            return f"Cell({', '.join(self.fit(side, scope, depth) for side in sides)})"
        if type == "Cell":
            cell = self.make("Cell", scope, depth)
            ahead = f"step({cell}, {self.way(scope, 1)})"
            return ahead if self.dares() else f"({ahead} if {ahead} != none else {cell})"
        return None

    def _number(self, type, scope, depth):
        one, other = self.make(type, scope, depth), self.make(type, scope, depth - self.odds(0.5))
        sign = self.chance.choice(["+", "+", "+", "-", "-", "*", "/", "mod", "min", "max", "abs", "negative"])
        if sign in ("/", "mod") and not self.dares():
            other = self.chance.choice(["2", "3", f"max(1, {other})"])
        forms = {"min": f"min({one}, {other})", "max": f"max({one}, {other}, 1)"}
        return (forms | {"abs": f"abs({one})", "negative": f"(-{one})"}).get(sign, f"({one} {sign} {other})")

    def _measure(self, type, scope, depth):
        form = self.chance.choice(["size"] * 3 + ["count", "sum"] * 2 + ["min", "max", "most_groups"])
        item = self.item_type()
        if form == "size":
            return f"size({self.make(item + '[]', scope, depth)})"
        if form == "most_groups":
            if not (members := "0123" if item == "num" else self.world.members.get(item)):
                return None
            groups = (", ".join(self.chance.choices(members[:4], k=size)) for size in (2, 2, 1))
            listed = ", ".join(f"[{group}]" for group in list(groups)[: self.chance.randint(1, 3)])
            return f"most_groups({self.make(item + '[]', scope, depth)}, [{listed}])"
        clause, name, inner = self.clause(scope, depth, item)
        if form == "count":
            more = f" for {self.clause(inner, 0)[0]}" if self.odds(0.15) else ""
            return f"count({1 if item == 'bool' else name} for {clause}{more})"
        text = f"{form}({self.about(name, item, 'num', inner, depth)} for {clause})"
        return text if form == "sum" else self._guarded(text, clause, "> 0", "0")

    def _truth(self, type, scope, depth):
        def make(type):
            return self.make(type, scope, depth)

        chance, item = self.chance, self.item_type()
        equals = chance.choice(["==", "!="])
        match chance.choice(["order"] * 4 + ["equal", "in", "logic", "each"] * 2 + ["not", "none", "other"]):
            case "order":
                return f"({make('num')} {chance.choice(['<', '<=', '>', '>='])} {self._leaf('num', scope)})"
            case "equal":
                item += "[]" * self.odds(0.25)
                other = "[]" if item.endswith("[]") and self.odds(0.3) else make(item)
                return f"({make(item)} {equals} {other})"
            case "in":
                return f"({make(item)} {chance.choice(['in', 'not in'])} {make(item + '[]')})"
            case "logic":
                return f"({make('bool')} {chance.choice(['and', 'or'])} {make('bool')})"
            case "not":
                return f"(not {make('bool')})"
            case "each":
                clause, name, inner = self.clause(scope, depth, item)
                body = self.about(name, item, "bool", inner, depth)
                return f"{chance.choice(['any', 'all'])}({body} for {clause})"
            case "none":
                kinds = [v.slot.type for v in scope.variables if v.slot.type.endswith("?")]
                kind = chance.choice(kinds or ["Cell?" if self.world.grid else "num?"])
                return f"({make(kind)} {equals} {chance.choice(['none', make(kind[:-1]), make(kind)])})"
        if boards := [v for v in scope.variables if v.name == "board"]:
            return f"(board {equals} {picture(chance, self.world, boards[0].slot)})"
        return chance.choice(["ended", "lost", "(P1 in winners)"]) if scope.in_play else None

    def _collection(self, type, scope, depth):
        def make(type):
            return self.make(type, scope, depth)

        chance, item = self.chance, type[:-2]
        match chance.choice(["own"] * 4 + ["join", "join", "filter", "filter", "map", "best", "list"]):
            case "join":
                return f"({make(type)} {chance.choice('+-')} {make(type)})"
            case "list":
                return f"[{', '.join(make(item) for _ in range(chance.randint(1, 3)))}]"
            case "filter":
                clause, name, _ = self.clause(scope, depth, item)
                return f"[{name} for {clause}]"
            case "map":
                clause, name, inner = self.clause(scope, depth, source := self.item_type())
                return f"[{self.about(name, source, item, inner, depth)} for {clause}]"
            case "best":
                clause, name, inner = self.clause(scope, depth, item)
                keys = (self.about(name, item, "num", inner, depth) for _ in range(chance.randint(1, 2)))
                return self._guarded(f"best({name} for {clause} by {', '.join(keys)})", clause, "> 0", "[]")
        if item == "num":
            ends = Slot("num", -1, 2), Slot("num", 0, chance.choice([3, 3, 15]))
            return f"({self.fit(ends[0], scope, 0)}..{self.fit(ends[1], scope, depth)})"
        if item == "Player":
            return f"{chance.choice(['seats', 'others'])}({make(item)})"
        if item == "Cell":
            return f"ray({make(item)}, {self.way(scope, depth)})"
        if item == "Cell[]" and self.odds(0.7):
            return f"lines(Cell, {chance.randint(2, 3)})"
        if item.endswith("[]") and not item.endswith("[][]"):
            most = self.fit(Slot("num", 1, 2), replace(scope, looks_back=False), 0)
            return f"subsets({self.make(item, scope, min(depth, 1))}, {chance.choice('0112')}..{most})"
        return None
