"""Speaks a define in the words that its `reads` gives."""

import re

from rulecheck.meaning.game import Symbol
from rulecheck.publish.english import verbs
from rulecheck.publish.english.grammar import Phrase, clean
from rulecheck.publish.english.speaker import Speaker
from rulecheck.syntax import nodes as n
from rulecheck.value_types import BOOL, NUMBER, PLAYER

_CAPITAL = re.compile(r"^(The|An?|There|It|This|No|Some|Every|All|You|Your|Nobody|Somebody|Everybody)\b")
_RUN = re.compile(r"(?<!\S)(?!the )\w[^\ue100-\ue1ff]*\w")


def sentence_of(symbol: Symbol | None) -> str:
    """What it reads as, with a character in each hole. Empty if the designer has not said."""
    if not (symbol and isinstance(symbol.node, n.Define) and symbol.node.reads):
        return ""
    places = iter(range(len(holes := symbol.node.reads.holes)))
    if len(holes) > verbs.MOST_HOLES:
        return ""
    told = (
        clean(part) if isinstance(part, str) else verbs.hole(next(places)) for part in symbol.node.reads.parts
    )
    return _CAPITAL.sub(lambda word: word[0].lower(), " ".join("".join(told).split()).removesuffix("."))


def worded(speaker: Speaker, symbol: Symbol, given: list[n.Expr], truth: bool = True) -> Phrase | None:
    """A clause if it is true or false, and otherwise a noun phrase."""
    if not (sentence := sentence_of(symbol)):
        return None
    is_clause, fillers = symbol.type == BOOL, _fillers(speaker, symbol, given)
    fitted = sentence if truth else verbs.denied(sentence)
    agreed = verbs.agreeing(fitted or sentence, fillers, is_clause)
    words = verbs.filled(_linked(speaker, symbol, verbs.with_single_articles(agreed, fillers)), fillers)
    words = re.sub(r"\bthat(\ue011\w+\ue012)? that\b", r"which\1 that", words)
    if not fitted:
        return Phrase(f"it is not true that {words}", is_closed=False)
    if is_clause:
        return Phrase(words, is_closed=not re.search(r"[,;:]| (or|but|if|unless|when) ", sentence))
    return Phrase(words, verbs.has_plural_head(sentence), "," not in sentence)


def _fillers(speaker: Speaker, symbol: Symbol, given: list[n.Expr]) -> list[verbs.Filler]:
    assert isinstance(symbol.node, n.Define) and symbol.node.reads
    arguments, found = dict(zip(symbol.parameters, given, strict=True)), []
    for name in (hole.names[0] for hole in symbol.node.reads.holes):
        meant = speaker.game.meanings[name]
        type, phrase = meant.type.plain, speaker.operand(arguments.get(meant, name))
        found.append(verbs.Filler(phrase, type == NUMBER, type.form == "many", type == PLAYER))
    return found


def _linked(speaker: Speaker, symbol: Symbol, sentence: str) -> str:
    """The longest run of the designer's own words leads to the define. An owned noun stays with its owner."""
    # Other sentences look for the noun at the start of a phrase, so that stays unmarked if it can.
    head = re.match(r"the \w+ (?=\w)", sentence) if symbol.type != BOOL else None
    runs = _RUN.finditer(sentence, head.end() if head else 0)
    owned = {found.end() for found in re.finditer(rf"{verbs.HOLE.pattern}['\u2019]s ", sentence)}
    run = max(runs, key=lambda run: len(run[0]), default=None)
    if not run:
        return sentence
    first, space, rest = run[0].partition(" ")
    is_owned = run.start() in owned and rest
    words = f"{first}{space}{speaker.mark(symbol, rest)}" if is_owned else speaker.mark(symbol, run[0])
    return sentence[: run.start()] + words + sentence[run.end() :]
