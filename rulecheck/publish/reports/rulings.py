"""The Rulings page: the open questions and their readings, the options, and what was assumed."""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from functools import partial

from rulecheck.checking.results import GameReport
from rulecheck.diagnostics import listing
from rulecheck.lowering.settings import settings_of
from rulecheck.machine.words import spell
from rulecheck.meaning.game import Game
from rulecheck.publish.english.grammar import capitalised
from rulecheck.publish.reports import verdicts
from rulecheck.publish.reports.narration import ReportNarrator
from rulecheck.publish.reports.readings import compare
from rulecheck.publish.text.markup import Files
from rulecheck.publish.text.names import title_of
from rulecheck.publish.text.prose import prose_html
from rulecheck.publish.text.variants import tell_choice
from rulecheck.syntax import nodes as n

_KINDS: dict[type[n.Declaration], str] = {
    n.Option: "option",
    n.Ruling: "ruling",
    n.Die: "die",
    n.Grid: "board",
    n.Links: "links between cells",
    n.Pattern: "shape",
    n.Rule: "rule",
    n.Event: "event",
    n.Bonus: "bonus",
    n.Card: "card effects",
    n.Define: "definition",
    n.Let: "fixed value",
    n.Zone: "place for pieces",
    n.State: "record kept in play",
    n.TypeAlias: "range of values",
    n.Claim: "claim",
    n.Example: "example",
    n.Note: "note",
    n.Expect: "expected flaw",
    n.Display: "labels and colours",
}


@dataclass(frozen=True)
class Assumption:
    name: str
    kind: str
    prose: n.Prose | None


def pages(game: Game, report: GameReport, pins: Mapping[str, object]) -> Files:
    rulings = game.all(n.Ruling)
    return ReportNarrator(game, report).page(
        "rulings.md",
        opening=game.all(n.Title)[0].prose,
        questions=[ruling for ruling in rulings if len(ruling.readings) > 1],
        decisions=[ruling for ruling in rulings if len(ruling.readings) == 1],
        options=[(option, _values(game, option)) for option in game.all(n.Option)],
        assumed=[_assumption(each, game.claims) for each in game.declarations if each.assumed],
        pins={name: spell(value) for name, value in pins.items()},
        are_compared=len(report.configurations) > 1,
        compare=partial(compare, report),
        prose=partial(prose_html, game),
        defaults=report.defaults,
    )


def _values(game: Game, option: n.Option) -> list[str]:
    """One sentence, or several where the values depend on the number of players."""
    counts: dict[str, list[int]] = {}
    tell = partial(tell_choice, game, option.name.word)
    for players in game.player_counts:
        setting = next(each for each in settings_of(game, players) if each.name == option.name.word)
        values = setting.values
        if isinstance(values, range) and len(values) > 2:
            choice = f"Any number from {values[0]} to {values[-1]}"
        else:
            choice = capitalised(listing(map(tell, values), "or"))
        counts.setdefault(f"{choice}. The default is {tell(setting.default)}.", []).append(players)
    if len(counts) == 1:
        return list(counts)
    return [f"With {listing(among, 'or')} at the table: {told}" for told, among in counts.items()]


def _assumption(declaration: n.Declaration, claims: Container[str] = ()) -> Assumption:
    kind = _KINDS.get(type(declaration), "")
    match declaration:
        case n.Members():
            name = title_of(declaration.name.word)
            kind = "cards" if declaration.are_cards else "map" if declaration.linked_by else "list of values"
        case n.NamedDeclaration() | n.Claim():
            name = title_of(declaration.name.word)
        case n.Note() | n.Example():
            name = declaration.title
        case n.Card():
            name = listing(card.span.text.strip('"').replace("_", " ") for card in declaration.cards)
        case n.Expect():
            name = verdicts.heading_of(declaration.check.word, claims)
        case n.Display():
            name = declaration.type.word
        case n.Players():
            name = "The number of players"
        case n.Use() | n.Witness():
            name = f"The file {declaration.file.value}"
        case _:
            name = "The title"
    is_said = name.lower().endswith(f" {kind}") or name.lower() == kind
    return Assumption(name, "" if is_said else kind, declaration.prose)
