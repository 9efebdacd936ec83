"""Turns Lark's parse tree into the syntax tree."""

import re
from collections.abc import Callable
from typing import Any, cast

from lark import Token, Tree

from rulecheck.diagnostics import Code, Source, Span, error
from rulecheck.syntax import nodes as n
from rulecheck.syntax.lines import span_of
from rulecheck.syntax.wordings import read_wording

_LONGEST_CHAIN = 300
MOST_DIGITS = 15


def _listed(items: list[Any] | None) -> list[Any]:
    return items or []


def _quoted(token: n.Text | n.Name) -> n.Name:
    return n.Name(token.span, token.value) if isinstance(token, n.Text) else token


def _members(span: Span, are_cards: bool, name: n.Name, attributes: Any, *rows: Any) -> n.Members:
    sheet = rows[0] if isinstance(rows[0], n.Text) else None
    return n.Members(span, name, are_cards, _listed(attributes), [] if sheet else list(rows), sheet)


def _for_each_player(span: Span, word: n.Name, player: n.Name, value: n.Expr) -> n.Define:
    parameter = n.Parameter(player.span, player, n.NamedType(player.span, n.Name(player.span, "Player")))
    return n.Define(
        span, word, [parameter], value, is_score=word.word == "score", is_team=word.word == "team"
    )


def _index(span: Span, subject: n.Expr, indices: list[n.Expr]) -> n.Expr:
    return n.Index(span, subject, indices) if isinstance(subject, n.Name) else n.Item(span, subject, indices)


def _call(span: Span, call: n.Expr) -> n.Statement:
    # A name alone on a line never meant anything, so this takes none from an old file.
    return n.Cancel(span) if isinstance(call, n.Name) and call.word == "cancel" else n.Call(span, call, [])


def _scripted(span: Span, call: n.Expr, *picks: n.Picks) -> n.Call:
    return n.Call(span, None if isinstance(call, n.Name) and call.word == "play" else call, list(picks))


# Each takes the span, then the rule's children. Words and signs arrive as `Name`.
_BUILD: dict[str, Callable[..., object]] = {
    "game": lambda s, title: n.Title(s, title.value),
    "players": lambda s, fewest, most: n.Players(s, fewest.value, (most or fewest).value),
    "use": n.Use,
    "note": lambda s, kind, title: n.Note(s, kind.word if kind else "note", title.value),
    "option": n.Option,
    "ruling": lambda s, name, question, *readings: n.Ruling(s, name, question.value, list(readings)),
    "reading": lambda s, name, written, text: n.Reading(s, name, bool(written), text.value),
    "constant": n.Let,
    "range_type": n.TypeAlias,
    "enum": lambda s, *parts: _members(s, False, *parts),
    "cards": lambda s, *parts: _members(s, True, *parts),
    "member": lambda s, name, copies: n.Row(s, _quoted(name), copies, []),
    "row": lambda s, member, values: n.Row(s, member.name, member.copies, _listed(values)),
    "die": n.Die,
    "grid": lambda s, name, columns, rows, cells, wrapped, sideways: n.Grid(
        s,
        name,
        columns,
        rows,
        cells.word if cells else "squares",
        (bool(wrapped), bool(wrapped and not sideways)),
    ),
    "hexagon": lambda s, name, side: n.Grid(s, name, side, None, "hexagonal", (False, False)),
    "map": lambda s, name, attributes, links, *rows: n.Members(
        s, name, False, _listed(attributes), list(rows), None, links
    ),
    "map_from_sheet": lambda s, name, attributes, sheet, links: n.Members(
        s, name, False, _listed(attributes), [], sheet, links
    ),
    "links": n.Links,
    "pattern": lambda s, name, grid, turned, mirrored, *rows: n.Pattern(
        s, name, grid, bool(turned), bool(mirrored), list(rows)
    ),
    "display": lambda s, name, *looks: n.Display(s, name, list(looks)),
    "layout": lambda s, name, *slots: n.Display(s, name, [], list(slots)),
    "slot": lambda s, name, shown: n.Slot(s, name, read_wording(shown)),
    "hole": lambda s, *names: n.Hole(s, list(names)),
    "look": lambda s, member, label, colour: n.Look(s, _quoted(member), label.value, colour),
    "zone": lambda s, name, axes, kind, ordered, capacity, seen, initial, unlisted, fields: n.Zone(
        s,
        name,
        _listed(axes),
        kind,
        bool(ordered),
        capacity,
        seen or n.Visibility.PUBLIC,
        initial,
        _listed(fields),
        bool(unlisted),
    ),
    "field": lambda s, name, kind, initial, unlisted: n.Field(s, name, kind, initial, bool(unlisted)),
    "state": lambda s, name, axes, kind, seen, initial, unlisted: n.State(
        s, name, _listed(axes), kind, seen or n.Visibility.PUBLIC, initial, bool(unlisted)
    ),
    "hidden": lambda s: n.Visibility.HIDDEN,
    "seen_by_owner": lambda s: n.Visibility.OWNER,
    "seen_by_team": lambda s, word: n.Visibility.TEAM,
    "seen_by_others": lambda s: n.Visibility.OTHERS,
    "named_type": n.NamedType,
    "number_type": n.NumberType,
    "optional_type": n.OptionalType,
    "collection_type": n.CollectionType,
    "define": lambda s, name, parameters, reads, value: n.Define(
        s, name, _listed(parameters), value, reads=reads and read_wording(reads)
    ),
    "score": _for_each_player,
    "team": _for_each_player,
    "rule": lambda s, name, parameters, result, turn, nests, body: n.Rule(
        s, name, _listed(parameters), result, body, bool(turn), nests
    ),
    "play": lambda s, body: n.Rule(s, n.Name(s, "play"), [], None, body),
    "parameter": lambda s, name, axes, kind: n.Parameter(s, name, kind, False, _listed(axes)),
    "zone_parameter": lambda s, name, axes, kind: n.Parameter(s, name, kind, True, _listed(axes)),
    "event": lambda s, name, parameters, nests: n.Event(s, name, _listed(parameters), nests),
    "bonus": lambda s, name, parameters: n.Bonus(s, name, _listed(parameters)),
    "card": lambda s, cards, *lines: n.Card(
        s, cards, [line for line in lines if isinstance(line, n.Ability)]
    ),
    "effect": lambda s, event, names, *rest: n.Effect(s, event, _listed(names), *rest),
    "addition": lambda s, amount, bonus, names, presence, condition: n.Addition(
        s, bonus, _listed(names), presence, condition, amount
    ),
    "presence": lambda s, once, zone: n.Presence(s, bool(once), zone),
    "trigger": lambda s, call, card, chooser, negated=None, block=None, other=None: n.Trigger(
        s, call, card, chooser, *((other, block) if negated else (block, other))
    ),
    "match": lambda s, value, *cases: n.Match(s, value, list(cases)),
    "case": n.Case,
    "other_case": lambda s, body: n.Case(s, [], body),
    "block": lambda s, *statements: n.Block(s, list(statements)),
    "assign": lambda s, target, sign, value: n.Assign(s, target, sign.word, value),
    "let": n.Let,
    "if": n.If,
    "elif": n.If,
    "while": lambda s, condition, decreasing, body: n.While(s, condition, body, decreasing),
    "decreasing": lambda s, number: n.Decreasing(s, n.Name(s, "decreasing"), number),
    "repeat": lambda s, times, body: n.Repeat(s, times, body) if times else n.While(s, None, body),
    "for": lambda s, together, clause, body: n.For(s, bool(together), clause, body),
    "break": n.Break,
    "return": n.Return,
    "pass": n.Pass,
    "call": _call,
    "source": n.Clause,
    "choose": lambda s, who, secretly, parts, decline=None: n.Choose(s, who, bool(secretly), parts, decline),
    "decline": lambda s, label, condition, body=None: n.Branch(s, label.value, condition, body),
    "menu": lambda s, who, secretly, *branches: n.Menu(s, who, bool(secretly), list(branches)),
    "branch": lambda s, label, condition, body: n.Branch(s, label.value, condition, body),
    "roll": n.Roll,
    "draw": lambda s, up, count, origin, way, target, name: n.Draw(
        s, count, origin, way.word == "under", target, name, bool(up)
    ),
    "move": lambda s, pieces, origin, way, target, name: n.Move(
        s, pieces, origin, way.word == "under", target, name
    ),
    "add": lambda s, pieces, way, target, name: n.Move(s, pieces, None, way.word == "under", target, name),
    "remove": lambda s, pieces, origin: n.Move(s, pieces, origin, False, None),
    "shuffle": n.Shuffle,
    "check": n.Check,
    "reveal": n.Reveal,
    "end": lambda s, word, winners=None: n.End(s, word.word, winners),
    "claim": lambda s, kind, name, condition: n.Claim(s, kind.word, name, condition),
    "expect": lambda s, check, rule, condition, reason: n.Expect(
        s, check, rule and _quoted(rule), condition, reason.value
    ),
    "example": lambda s, title, settings, body: n.Example(s, title.value, _listed(settings), body),
    "witness": n.Witness,
    "measure": n.Measure,
    "strategy": lambda s, name, *tactics: n.Strategy(s, name, list(tactics)),
    "preference": lambda s, rule, when, preferences, where, keys: n.Tactic(
        s, _quoted(rule), when, "", preferences, where, _listed(keys)
    ),
    "delegation": lambda s, rule, when, bot: n.Tactic(s, _quoted(rule), when, bot.word),
    "fallback": lambda s, bot: n.Tactic(s, None, None, bot.word),
    "setting": n.Setting,
    "scripted": _scripted,
    "picks": lambda s, who, values: n.Picks(s, who, values, allowed=True),
    "cannot_pick": lambda s, who, values: n.Picks(s, who, values, allowed=False),
    "conditional": n.Conditional,
    "binary": lambda s, left, sign, right: n.Binary(s, left, sign.word, right),
    "not_in": lambda s, left, right: n.Unary(s, "not", n.Binary(s, left, "in", right)),
    "unary": lambda s, sign, operand: n.Unary(s, sign.word, operand),
    "attribute": n.Attribute,
    "index": _index,
    "amount": lambda s, count, piece: n.Amount(s, count, "*", piece),
    "apply": lambda s, name, *arguments: n.Apply(s, name, list(arguments)),
    "aggregate": lambda s, name, body, clauses, keys: n.Comprehension(s, name, body, clauses, _listed(keys)),
    "comprehension": lambda s, body, clauses: n.Comprehension(s, None, body, clauses, []),
    "literal": lambda s, word: n.Literal(s, {"true": True, "false": False, "none": None}[word.word]),
    "listed": lambda s, *items: n.Listed(s, list(items)),
    **dict.fromkeys(
        ["number", "text", "name", "bracketed", "sheet", "picture_row", "else", "formula"],
        lambda s, only: only,
    ),
    **dict.fromkeys(
        ["axes", "parameters", "settings", "expressions", "clauses", "parts", "fields", "names"],
        lambda s, *items: list(items),
    ),
}


class Builder:
    def __init__(self, source: Source, prose: dict[int, n.Prose]) -> None:
        """`prose` is keyed by the number of the line that it stands above."""
        self._source = source
        self._prose = prose

    def declaration(self, tree: Tree[Token]) -> n.Declaration:
        assumed, declared = tree.children
        declaration = cast(n.Declaration, self._build(declared, 0))
        declaration.assumed = assumed is not None
        return declaration

    def formula(self, tree: Tree[Token]) -> n.Expr:
        return cast(n.Expr, self._build(tree, 0))

    def _build(self, tree: Tree[Token] | Token | None, depth: int) -> object:
        if not isinstance(tree, Tree):
            return None if tree is None else self._token(tree)
        meta = tree.meta
        span = Span(self._source, meta.line, meta.column, meta.start_pos, meta.end_pos)
        if depth > _LONGEST_CHAIN:
            message = f"this has more than {_LONGEST_CHAIN} parts, each inside or chained to the next"
            raise error(Code.TOO_LARGE, span, message, "name some of them with `define`")
        children = [self._build(child, depth + 1) for child in tree.children]
        blocks = [child for child in children if isinstance(child, n.Block)]
        if blocks and tree.data != "block":
            span = blocks[0].span = self._first_line(span)
        elif tree.data in ("match", "card", "strategy"):
            span = self._first_line(span)
        built = _BUILD[tree.data](span, *children)
        if isinstance(built, n.Described) and tree.data not in ("member", "decline"):
            built.prose = self._prose.get(span.line)
        elif tree.data == "else" and (opening := blocks[0].statements[0]).prose is None:
            opening.prose = self._prose.get(span.line)
        return built

    def _first_line(self, span: Span) -> Span:
        end = self._source.text.find("\n", span.start)
        return Span(span.source, span.line, span.column, span.start, end if end >= 0 else span.end)

    def _token(self, token: Token) -> n.Expr:
        span = span_of(self._source, token)
        if token.type == "STRING":
            return n.Text(span, re.sub(r'\\(["\\])', r"\1", token[1:-1]))
        if token.type != "NUMBER":
            return n.Name(span, str(token))
        if len(token) > MOST_DIGITS:
            message = f"this number has more than {MOST_DIGITS} digits"
            raise error(Code.TOO_LARGE, span, message, "use a smaller one")
        return n.Literal(span, int(token))
