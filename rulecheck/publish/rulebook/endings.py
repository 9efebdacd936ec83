"""Finds the ways in which a game ends, wherever its rules have them."""

from dataclasses import replace

from markupsafe import Markup

from rulecheck.publish.english.grammar import capitalised
from rulecheck.publish.rulebook.entries import Entries
from rulecheck.publish.rulebook.outline import Phase
from rulecheck.publish.rulebook.steps import Instruction
from rulecheck.publish.text.names import title_of
from rulecheck.syntax import nodes as n


def _credited(steps: list[Instruction], link: Markup) -> list[Instruction]:
    return [replace(step, html=step.html + Markup(" (See {}.)").format(link)) for step in steps]


def endings(entries: Entries, used: set[n.Node]) -> list[Instruction]:
    """The ways in which play proper can stop, by the rules that are `used`."""
    game, outline, voice, lister = entries.game, entries.outline, entries.voice, entries.lister
    found, run = lister.endings(outline.steps[Phase.PLAY]), outline.run_by(outline.steps[Phase.PLAY])
    for rule in outline.reached[Phase.PLAY]:
        if isinstance(rule, n.Rule) and rule in run and rule in used and not lister.is_final(rule):
            link = voice.link(rule.name.word, title_of(rule.name.word))
            found += _credited(lister.endings(rule.body.statements), link)
    for effect in (effect for effect in run if isinstance(effect, n.Effect) and effect in used):
        if inner := lister.endings(effect.body.statements):
            lines = game.abilities[game.meanings[effect.subject]]
            cards = Markup(", ").join(voice.card_link(a.card) for a in lines if a.node is effect)
            found += _credited([lister.english(capitalised(f"{voice.occasion(effect)}:"), inner)], cards)
    last = outline.steps[Phase.PLAY][-1]
    if isinstance(last, n.While) and (condition := voice.test(last.condition)):
        words = capitalised(f"play stops when {voice.fact(condition, False)}.")
        found.append(lister.described(last) if last.prose else lister.english(words))
    return found
