"""Adds measures and strategies to a game. They read whatever there is, and the refused lines are dropped."""

from rulecheck.diagnostics import Code, RulesError
from rulecheck.meaning.game import Role
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, NUMBER, PLAYER

from .drafts import MAIN
from .games import load


def with_aids(files, chance):
    """Gives the files, the game, and how many lines were refused for reading a secret."""
    game = load(files)
    choices = [
        (name, node)
        for body, name in game.procedures.items()
        for node in body.walk()
        if node in game.in_view and name.isidentifier()
    ]
    table = _Writer(game, chance, {}, "P1")
    lines = [f"measure m{k}: {pick()}" for k, pick in enumerate([table.number, table.test])]
    for number in range(3):
        lines.append(f"strategy s{number}:")
        for name, choice in chance.choices(choices, k=2 * len(choices)) if choices else []:
            writer = _Writer(game, chance, game.in_view[choice], choice.who.span.text)
            lines.append(f"    in {name}{writer.when()}: {writer.body(choice)}")
        lines.append(f"    otherwise: {chance.choice(['random', 'search'])}")
    first, unseen = files[MAIN].count("\n") + 1, 0
    while True:
        whole = files | {MAIN: files[MAIN] + "\n".join([*lines, ""])}
        try:
            return whole, load(whole), unseen
        except RulesError as refusal:
            refused = {problem.span.line - first for problem in refusal.diagnostics}
            if min(refused) < 0 or any(lines[place].startswith("strategy") for place in refused):
                raise
            unseen += sum(problem.code is Code.UNSEEN for problem in refusal.diagnostics)
            lines = [line for place, line in enumerate(lines) if place not in refused]


class _Writer:
    def __init__(self, game, chance, in_view, who):
        self._game, self._pick, self._who = game, chance.choice, who
        stored = [s for s in game.symbols.values() if s.role in (Role.STATE, Role.ZONE, Role.DEFINE)]
        self._symbols = [*stored, *in_view.values(), *in_view.values()]

    def when(self):
        return self._pick([f" when {self.test()}", ""])

    def test(self):
        return f"({self.number()}) mod 2 == {self._pick([0, 1])}"

    def number(self):
        if not self._symbols:
            return "players"
        symbol = self._pick(self._symbols)
        text, type = symbol.name, symbol.type
        if symbol.axes:
            text += f"[{', '.join(map(self._value, symbol.axes))}]"
        if symbol.parameters:
            text += f"({', '.join(self._value(parameter.type) for parameter in symbol.parameters)})"
        return self._as_number(text, type, "item")

    def body(self, choice):
        branches = choice.branches if isinstance(choice, n.Menu) else [choice.decline]
        forms = [self._pick(["random", "search"]), *(f'prefer "{b.label}"' for b in branches if b)]
        if isinstance(choice, n.Choose):
            clause = self._pick(choice.clauses)
            own = self._as_number(clause.name.word, self._game.types[clause], "part")
            values = [self._value(self._game.types[part]) for part in choice.clauses]
            forms += [
                f"prefer {values[0] if len(values) == 1 else '[' + ', '.join(values) + ']'}",
                f"prefer {clause.name.word} where (({own}) + ({self.number()})) mod 2 == 0",
                f"prefer {clause.name.word} by (({own}) + ({self.number()})) mod 3, -({own})",
                f"prefer {clause.name.word} by 4 / (({own}) - ({self.number()}))",
            ]
        return self._pick(forms)

    def _as_number(self, text, type, variable):
        if type.form == "many":
            each = self._as_number(variable, type.inner, f"{variable}_")
            return self._pick([f"size({text})", f"sum({each} for {variable} in {text})"])
        if type.plain == NUMBER:
            return text
        return f"(1 if {text} == {self._value(type)} else 0)"

    def _value(self, type):
        type = self._game.as_card(type).plain
        if type == PLAYER:
            return self._pick([self._who, self._who, f"next({self._who})", "P1"])
        if type.form == "many":
            return self._pick(["[]", f"[{self._value(type.inner)}]"])
        if type.form == "named":
            members = self._game.kinds[type.name].members
            return f'"{self._pick(members)}"' if members else f"first(one for one in {type.written})"
        return self._pick(["true", "false"] if type == BOOL else ["0", "1", "2"])
