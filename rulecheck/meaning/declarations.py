"""Checks each top-level declaration."""

from functools import partial

from rulecheck.diagnostics import Code, Diagnostic, counted, error, listing, suggest
from rulecheck.meaning import purity
from rulecheck.meaning.abilities import check_card, check_triggers
from rulecheck.meaning.aids import check_aids
from rulecheck.meaning.boards import add_ends, check_ends, check_links, check_map, check_pattern
from rulecheck.meaning.copies import declare_attributes, refuse_copies
from rulecheck.meaning.expressions import expect, infer
from rulecheck.meaning.game import BUILT_IN_CHECKS, MISSING_EFFECT, Game, Role, Symbol
from rulecheck.meaning.given_plays import read_witness
from rulecheck.meaning.marks import check_display, check_reads
from rulecheck.meaning.mismatches import mismatch
from rulecheck.meaning.names import collect_names
from rulecheck.meaning.nesting import check_nesting
from rulecheck.meaning.scope import Globals, Scope
from rulecheck.meaning.sheet_entries import index_of
from rulecheck.meaning.sight import check_sight
from rulecheck.meaning.statements import Nesting, always_leaves, check_block
from rulecheck.meaning.written_types import (
    check_storage,
    check_stored_value,
    declare_parameters,
    resolve,
    resolve_plain,
)
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, NUMBER, PLAYER, UNKNOWN, Type, many, named

LONGEST_CHAIN = 100


class Checker:
    def __init__(self, game: Game, problems: list[Diagnostic]) -> None:
        self._game = game
        self._world = Globals(game, problems, self._settle)
        self._done: set[Symbol] = set()
        self._under_way: list[Symbol] = []
        self._headed: set[Symbol] = set()
        """The rules whose parameters and result are known, which is all that a call needs."""
        self._with_blocks: dict[tuple[Type, str], n.Expr] = {}

    def run(self) -> None:
        collect_names(self._world)
        for symbol in self._game.symbols.values():
            if symbol.node:
                self._settle(symbol, symbol.node)
        self._claim_names()
        # An `expect` may name a card that has a block.
        for declaration in sorted(self._game.written, key=lambda node: not isinstance(node, n.Card)):
            scope = Scope(self._world, Symbol("", Role.CONSTANT))
            with self._world.attempt():
                self._unnamed(scope, declaration)
            for node in declaration.walk():
                if isinstance(node, n.Described) and node.prose:
                    for part in node.prose.parts:
                        if isinstance(part, n.Expr):
                            infer(scope.constant("`{...}` in prose"), part)
        check_aids(self._world)
        check_nesting(self._world)
        for check in self._world.last:
            with self._world.attempt():
                check()
        check_triggers(self._world)
        check_sight(self._world)

    def _settle(self, symbol: Symbol, used_at: n.Node) -> None:
        if symbol in self._done or self._game.symbols.get(symbol.name) is not symbol or not symbol.node:
            return
        if symbol in self._headed:
            return
        if symbol in self._under_way:
            circle = [f"`{s.name}`" for s in self._under_way[self._under_way.index(symbol) :]]
            through = f" through {listing(circle[1:])}" if circle[1:] else ""
            help = "work it out without itself"
            raise error(Code.CIRCULAR, used_at.span, f"`{symbol.name}` depends on itself{through}", help)
        if len(self._under_way) > LONGEST_CHAIN:
            message = f"more than {LONGEST_CHAIN} declarations each depend on the next"
            raise error(Code.TOO_LARGE, used_at.span, message, "shorten the chain")
        self._under_way.append(symbol)
        with self._world.attempt():
            self._named(Scope(self._world, symbol), symbol.node)
        self._under_way.pop()
        self._done.add(symbol)

    def _named(self, scope: Scope, node: n.Node) -> None:
        symbol = scope.owner
        match node:
            case n.Let():
                symbol.type = infer(scope.constant("a top-level `let`"), node.value)
            case n.Option():
                self._option(node, symbol)
            case n.TypeAlias():
                symbol.type = resolve_plain(scope, node.type, "a named type")
            case n.Members():
                self._members(scope, node)
                check_map(scope, node)
            case n.Die():
                faces = n.Listed(node.span, node.faces)
                symbol.type = infer(scope.constant("a die"), faces, many(symbol.type)).inner
            case n.Grid():
                self._game.kinds[symbol.name].attributes.update(column=NUMBER, row=NUMBER)
                if node.cells == "hexagonal":
                    self._world.compass()
                for length in filter(None, (node.columns, node.rows)):
                    expect(scope.constant("a grid"), length, NUMBER)
            case n.Links():
                check_links(scope, node)
            case n.Pattern():
                check_pattern(scope, node)
            case n.State():
                check_storage(scope, node, symbol)
                check_stored_value(scope, node.initial, symbol)
            case n.Zone():
                self._zone(scope, node)
            case n.Define():
                symbol.parameters = declare_parameters(scope, node.parameters)
                symbol.type = infer(scope, node.value)
                if node.is_score and symbol.type.plain not in (NUMBER, UNKNOWN):
                    raise mismatch(scope, node.value, symbol.type, NUMBER)
                if node.is_team:
                    self._team(scope, node)
            case n.Bonus():
                symbol.parameters, symbol.type = declare_parameters(scope, node.parameters), NUMBER
                self._refuse_zones(node)
            case n.Event():
                self._depth(scope, node)
                symbol.parameters = declare_parameters(scope, node.parameters)
                self._refuse_zones(node)
            case n.Rule():
                self._depth(scope, node)
                symbol.parameters = declare_parameters(scope, node.parameters)
                symbol.type = resolve(scope, node.result, may_be_many=False) if node.result else UNKNOWN
                self._headed.add(symbol)
                with self._world.attempt():
                    self._turn_mark(node, symbol)
                check_block(scope, node.body, Nesting(node))
                if node.result and not always_leaves(node.body, by_break=False):
                    message = f"`{symbol.name}` can reach its end without a result"
                    raise error(Code.BAD_DECLARATION, node.name.span, message, "end every path with `return`")

    def _depth(self, scope: Scope, node: n.Rule | n.Event) -> None:
        if node.nests:
            expect(scope.constant("`nests`"), node.nests, NUMBER)

    def _refuse_zones(self, node: n.Event | n.Bonus) -> None:
        for parameter in (parameter for parameter in node.parameters if parameter.is_zone):
            message = f"`{node.name.word}` cannot take a zone"
            raise error(Code.BAD_DECLARATION, parameter.span, message, "pass the zone's index, or its pieces")

    def _team(self, scope: Scope, node: n.Define) -> None:
        type = scope.owner.type
        if type.plain == PLAYER or type.form == "many" or self._game.copies_in(type):
            help = "give each side a number or a name, as in `p.seat mod 2`"
            raise mismatch(scope, node.value, type, UNKNOWN, "a side", help)
        self._world.last.append(partial(purity.refuse_rules, self._game, node))

    def _turn_mark(self, node: n.Rule, symbol: Symbol) -> None:
        is_unsure = any(parameter.type == UNKNOWN for parameter in symbol.parameters)
        if node.is_marked_as_turn and not self._game.turn_taker(symbol) and not is_unsure:
            message = f"`{symbol.name}` is marked `as turn`, but has no `Player` parameter"
            help = f"say whose turn it is, as in `rule {symbol.name}(p: Player) as turn:`"
            raise error(Code.BAD_DECLARATION, node.name.span, message, help)

    def _option(self, node: n.Option, symbol: Symbol) -> None:
        scope = Scope(self._world, Symbol(symbol.name, Role.CONSTANT))
        symbol.type = resolve_plain(scope, node.type, "an option")
        expect(scope.constant("an option's default"), node.default, symbol.type)
        kind = self._game.kinds.get(symbol.type.name)
        if scope.owner.reads_settings or (kind and isinstance(kind.node, n.Grid | n.Links | n.Pattern)):
            message = f"the values of `{symbol.name}` depend on another setting"
            raise error(
                Code.BAD_DECLARATION, node.span, message, "an option is a bool, a fixed range or an enum"
            )

    def _members(self, scope: Scope, node: n.Members) -> None:
        attributes = self._game.kinds[node.name.word].attributes
        for attribute in node.attributes:
            name = attribute.name
            if name.word in attributes or attribute.is_zone:
                message = (
                    f"`{name.word}` is a zone" if attribute.is_zone else f"`{name.word}` is listed twice"
                )
                raise error(Code.BAD_DECLARATION, name.span, message, "list each attribute once, with a type")
            attributes[name.word] = type = resolve(scope, attribute.type, may_be_many=True)
            refuse_copies(scope, attribute.type, type, "an attribute")
            if attribute.axes:
                attributes[name.word] = UNKNOWN
                index_of(self._game, attribute)
                self._game.kinds[node.name.word].indexed_by[name.word] = resolve(scope, attribute.axes[0])
                attributes[name.word] = many(type)
        for row in node.rows:
            with self._world.attempt():
                self._row(scope.constant("a component"), node, row)
        add_ends(self._game, node)

    def _row(self, scope: Scope, node: n.Members, row: n.Row) -> None:
        attributes = self._game.kinds[node.name.word].attributes
        if row.copies and not node.are_cards:
            help = "declare `cards`, or repeat it on a `die`"
            raise error(Code.BAD_DECLARATION, row.copies.span, "the values of an enum have no copies", help)
        if row.copies:
            expect(scope, row.copies, NUMBER)
        if len(row.values) != len(attributes):
            message = (
                f"`{row.name.word}` has {counted(len(row.values), 'value')}, but needs {len(attributes)}"
            )
            help = f"give {listing(attributes)} after the `:`"
            if len(row.values) > len(attributes) and any(t.form == "many" for t in attributes.values()):
                help += "; put a list in [square brackets], or join amounts with `+`"
            raise error(Code.WRONG_COUNT, row.span, message, help)
        check_ends(self._game, node, row)
        for value, wanted in zip(row.values, attributes.values(), strict=True):
            # The values of a type whose sheet could not be read would all be reported as unknown.
            if wanted.is_settled:
                expect(scope, value, wanted)
        for value, attribute in zip(row.values, node.attributes, strict=True):
            entries = index_of(self._game, attribute).members if attribute.axes else None
            if entries and not (isinstance(value, n.Listed) and len(value.items) == len(entries)):
                message = f"`{attribute.name.word}` needs a list of {len(entries)}"
                help = f"give one for each of {listing(entries)}, in [square brackets]"
                raise error(Code.WRONG_COUNT, value.span, message, help)

    def _zone(self, scope: Scope, node: n.Zone) -> None:
        check_storage(scope, node, scope.owner)
        fixed, piece, initial = scope.constant("a zone's declaration"), scope.owner.type.inner, node.initial
        if node.capacity:
            expect(fixed, node.capacity, NUMBER)
        if isinstance(initial, n.Name) and initial.word == "all" and not scope.peek("all"):
            scope.find_all(initial)
        elif initial:
            expect(fixed, initial, many(piece))
        for field in node.fields:
            expect(fixed, field.initial, resolve(scope, field.type))
        if node.fields:
            declare_attributes(scope, node)
        kind = self._game.kinds.get(piece.name)
        if not node.capacity and piece != UNKNOWN and not (kind and kind.is_cards):
            help = f"say how many fit, as in `of {node.type.span.text} holds 8`, or declare them as `cards`"
            raise error(Code.BAD_DECLARATION, node.type.span, "a zone of pieces needs a capacity", help)

    def _claim_names(self) -> None:
        seen: dict[str, n.Claim | n.Check] = {}
        for declaration in [*self._game.all(n.Rule), *self._game.all(n.Card), *self._game.all(n.Claim)]:
            for node in declaration.walk():
                if isinstance(node, n.Claim | n.Check) and node.name:
                    word, first = node.name.word, seen.setdefault(node.name.word, node)
                    if word in BUILT_IN_CHECKS or (first is not node and isinstance(node, n.Claim)):
                        what = "a built-in check" if first is node else f"a claim (line {first.span.line})"
                        message, help = f"`{word}` is already {what}", "choose another name"
                        self._world.problems.append(
                            Diagnostic(Code.DUPLICATE_NAME, node.name.span, message, help)
                        )

    def _unnamed(self, scope: Scope, node: n.Declaration) -> None:
        match node:
            case n.Claim():
                scope.may_look_back = node.kind == "always"
                expect(scope.constant("a theorem") if node.kind == "theorem" else scope, node.condition, BOOL)
            case n.Expect():
                self._expectation(scope, node)
            case n.Card():
                check_card(scope, node, self._with_blocks)
            case n.Display():
                check_display(scope, node)
            case n.Define():
                check_reads(scope, node)
            case n.Example():
                self._example(scope, node)
            case n.Witness():
                self._game.saved_plays[node] = read_witness(self._game, node)

    def _expectation(self, scope: Scope, node: n.Expect) -> None:
        if node.condition:
            expect(scope.constant("`when`"), node.condition, BOOL)
        checks, word = [*BUILT_IN_CHECKS, *self._game.claims], node.check.word
        checks += [MISSING_EFFECT] * self._game.may_miss_effects + self._game.oversights
        if word not in checks and not self._world.unreadable:
            help = suggest(word, checks, f"name a claim, or {listing(BUILT_IN_CHECKS, 'or')}")
            raise error(Code.UNKNOWN_NAME, node.check.span, f"no check or claim is called `{word}`", help)
        is_about_text = word == MISSING_EFFECT and self._game.may_miss_effects
        cards = self._world.members if is_about_text else {name for _, name in self._with_blocks}
        is_card = node.rule and node.rule.word in cards
        if node.rule and not is_card and scope.find(node.rule).role not in (Role.RULE, Role.UNREADABLE):
            raise error(
                Code.MISUSED_NAME,
                node.rule.span,
                f"`{node.rule.word}` is not a rule",
                "name a `rule`, or a card with effects",
            )

    def _example(self, scope: Scope, node: n.Example) -> None:
        settings = {name: s for name, s in self._game.symbols.items() if s.role is Role.SETTING}
        for setting in node.settings:
            with self._world.attempt():
                word = setting.name.word
                if word not in settings and word not in self._world.unreadable:
                    help = suggest(word, settings, "`with` sets `players`, options and rulings")
                    raise error(Code.UNKNOWN_NAME, setting.name.span, f"no setting is called `{word}`", help)
                wanted = scope.find(setting.name).type if word in settings else named(word)
                expect(scope.constant("a setting"), setting.value, wanted if word in settings else UNKNOWN)
        check_block(scope, node.body, Nesting(None))
        if not any(isinstance(inner, n.Check) for inner in node.walk()) and not any(
            isinstance(inner, n.Picks) and not inner.allowed for inner in node.walk()
        ):
            help = "end it with a line such as `check size(deck) == 3`"
            raise error(Code.BAD_DECLARATION, node.body.span, "this example checks nothing", help)
