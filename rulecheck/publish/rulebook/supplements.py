"""The chapters on the optional modes, which follow the basic game."""

from dataclasses import dataclass

from markupsafe import Markup

from rulecheck.publish.rulebook.components import Component
from rulecheck.publish.rulebook.entries import Entries, Entry
from rulecheck.publish.rulebook.hosting import host
from rulecheck.publish.rulebook.instructions import line
from rulecheck.publish.rulebook.mode_changes import Changes, changes
from rulecheck.publish.rulebook.modes import Mode, Modes
from rulecheck.publish.rulebook.scenes import is_listed
from rulecheck.publish.rulebook.settings import mode_title
from rulecheck.syntax import nodes as n


@dataclass(frozen=True)
class Supplement:
    """What an optional mode brings."""

    title: str
    anchor: str
    option: Entry | None
    changes: Changes
    components: list[Component]
    entries: list[Entry]
    hosted: list[Entry]


def supplements(basic: Entries, modes: Modes, components: list[Component]) -> list[Supplement]:
    found = [_supplement(basic, modes, mode, components) for mode in modes.all]
    mixed, outline = Entries(basic.outline, modes.mixed), basic.outline
    scopes = [modes.basic, *(mode.scope for mode in modes.all)]
    formulas = [
        d for d in basic.game.declarations if isinstance(d, n.Rule | n.Define) and d in modes.mixed.used
    ]
    own = [node for node in formulas if node in outline.placed and not any(node in s.used for s in scopes)]
    steps = []
    for rule in (node for node in formulas if isinstance(node, n.Rule) and node not in own and modes.all):
        told = {node for scope in scopes if rule in scope.used for node in scope.voice.walk(rule)}
        if any(_is_a_plain_step(node) and node not in told for node in mixed.voice.walk(rule)):
            link = basic.voice.link(rule.name.word, basic.of(rule).title)
            steps.append(
                line(Markup("In place of {}:").format(link), mixed.lister.steps(rule.body.statements))
            )
    if own or steps:
        entries = list(map(mixed.of, own))
        found.append(
            Supplement("Several modes together", "modes-together", None, Changes(steps), [], entries, [])
        )
    return found


def _is_a_plain_step(node: n.Node) -> bool:
    return isinstance(node, n.Statement) and not isinstance(node, n.If | n.Match | n.Pass)


def _supplement(basic: Entries, modes: Modes, mode: Mode, components: list[Component]) -> Supplement:
    game, outline, option = basic.game, basic.outline, basic.of(mode.option)
    entries, both = Entries(outline, mode.scope), modes.basic.used & mode.scope.used
    stored = [
        d for d in game.declarations if isinstance(d, n.Zone | n.State) and is_listed(game, d.name.word)
    ]
    formulas = [d for d in game.declarations if isinstance(d, n.Rule | n.Define | n.Let)]
    shared = [node for node in formulas if node in both and node not in outline.frames]
    states = [node for node in stored if isinstance(node, n.State)]
    changed = changes(basic, entries, shared, bool(option.prose))
    for node in [*(each.node for each in components), *states]:
        if node in both and mode.option.name.word in entries.voice.variants.settings_behind(node):
            changed.see.append(Markup('<a href="#{0.anchor}">{0.title}</a>').format(basic.of(node)))
    # A term with no prose is given with the other terms, if anything leads to it.
    told = [d for d in game.declarations if isinstance(d, n.Rule | n.Pattern) or d in outline.placed]
    is_first = mode is next(other for other in modes.all if other.option is mode.option)
    own = [entries.of(node) for node in dict.fromkeys([*stored, *told]) if modes.of(node) is mode]
    return Supplement(
        mode_title(game, mode),
        option.anchor if is_first else f"mode-{modes.all.index(mode)}",
        option if is_first else None,
        changed,
        [each for each in components if modes.of(each.node) is mode],
        own,
        list(host(own, [*changed.steps, *(step for entry in own for step in entry.steps)], [])),
    )
