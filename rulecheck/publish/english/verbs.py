"""Fits a designer's own sentence, written for one person or thing, to its subject and to `not`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from rulecheck.publish.english.grammar import (
    MODALS,
    PREPOSITIONS,
    YOU,
    Phrase,
    bare_form,
    is_participle,
    is_plural,
    plural,
    singular,
    unmarked,
)

_FIRST_HOLE = 0xE100
HOLE = re.compile("[\ue100-\ue1ff]")
MOST_HOLES = 256
_LONGEST_OWNER = 3
_FOR_MANY = {"is": "are", "was": "were", "has": "have", "does": "do"}
_FOR_MANY |= {f"{one}n't": f"{many}n't" for one, many in _FOR_MANY.items()}
_FOR_ONE = {many: one for one, many in _FOR_MANY.items()}
_AUXILIARIES = {*_FOR_MANY, *_FOR_ONE, *MODALS, "cannot", "can't", "could", "would", "did", "had"}
_ADVERBS = {"always", "never", "still", "already", "also", "just", "now", "only", "both", "all", "then"}
_JOINERS = {"and", "or", "but"}
_OPENERS = {
    "that",
    "which",
    "who",
    "whom",
    "what",
    "if",
    "when",
    "whenever",
    "where",
    "while",
    "unless",
    "until",
}
_OPENERS |= {"because", "whether", "as", "than"}
_DETERMINERS = {"a", "an", "the", "no", "some", "every", "all", "their", "its", "at", "enough"}
_HARD_TO_DENY = {
    "some",
    "any",
    "only",
    "never",
    "no",
    "not",
    "nor",
    "neither",
    "either",
    "none",
    "nothing",
    "must",
}
_HARD_TO_DENY |= {"nobody", "somebody", "someone", "something", "anybody", "anyone", "if", "unless", "when"}
_HARD_TO_DENY |= {"because", "while", "until", "whenever", *_JOINERS}
_OPPOSITES = {"somebody": "nobody", "someone": "nobody", "nobody": "somebody", "some": "no", "no": "some"}
_DETERMINED = re.compile(r"(the|an?|that|this|your?|every|each|no|some|all)\b|\S+'s |[\ue020-\ue0ff]")
_CHANGES = {
    True: [
        (r" (is|are) (?=\ue010?still )", r" \1 "),
        (r" (is|are) (?!not )", r" \1 now "),
        (r" (applies|counts? as)\b", r" now \1"),
    ],
    False: [
        (r" (is|are) not (\ue010?)(?:still )?", r" \1 no longer \2"),
        (r" does not apply\b", " no longer applies"),
        (r" does not count as\b", " no longer counts as"),
        (r" do not count as\b", " no longer count as"),
    ],
}


@dataclass(frozen=True)
class Filler:
    phrase: Phrase
    is_number: bool = False
    is_collection: bool = False
    is_player: bool = False


def hole(place: int) -> str:
    """What stands for a filler until the sentence has been fitted to it."""
    return chr(_FIRST_HOLE + place)


def is_simple(sentence: str) -> bool:
    """Whether it has no `and`, `if` or `every`, whose reach could be changed by the words put round it."""
    others = _HARD_TO_DENY - {"no", "not", "must"} | {"every", "each", "all"}
    return not others.intersection(_without_pairs(sentence).split()) and not re.search("[,;:]", sentence)


def _without_pairs(sentence: str) -> str:
    return re.sub(f"({HOLE.pattern}) and ({HOLE.pattern})(?= (?:are|have|do)\\b|$)", r"\1 & \2", sentence)


def has_plural_head(phrase: str) -> bool:
    """Whether a noun phrase is of several things."""
    stops = {*PREPOSITIONS, *_OPENERS, *_AUXILIARIES}
    head = takewhile(lambda word: word not in stops and not HOLE.fullmatch(word), phrase.split())
    return any(is_plural(word) and not word.endswith(("'s", "\u2019s")) for word in head)


def denied(sentence: str) -> str | None:
    """None if one `not` cannot be trusted to do it."""
    words = sentence.split()
    if words[0] in _OPPOSITES and is_simple(" ".join(words[1:])) and "not" not in words:
        return " ".join([_OPPOSITES[words[0]], *words[1:]])
    if re.match(f"{HOLE.pattern} or {HOLE.pattern} ", sentence) and not _HARD_TO_DENY.intersection(words[2:]):
        return " ".join(["neither", words[0], "nor", *words[2:]])
    if (at := _main_verb(words)) is None or re.search("[,;:]|n't", sentence):
        return None
    verb, after = words[at], words[at + 1 :]
    is_undone = verb == "cannot" or (verb in _AUXILIARIES and after[:1] in (["not"], ["no"]))
    rest = _without_pairs(" ".join(words[: at + 1] + after[is_undone and verb != "cannot" :]))
    if _HARD_TO_DENY.intersection(rest.split()):
        return None
    if words[0] in ("a", "an"):
        return None if is_undone else " ".join(["no", *words[1:]])
    if is_undone:
        return _undone(words[:at], verb, after)
    if words[0] == "there" and after[:1] in (["a"], ["an"]):
        return " ".join([*words[: at + 1], "no", *after[1:]])
    first = next(place for place in range(at, -1, -1) if words[place - 1] not in _ADVERBS)
    is_perfect = verb in ("has", "have") and any(map(is_participle, _without_adverbs(after)[:1]))
    if is_perfect and any(map(is_plural, _without_adverbs(after)[1:2])):
        return None  # "Has marked cards" can be read in two ways.
    if is_perfect or verb in (*MODALS, "is", "are", "was", "were", "could", "would"):
        told = ["cannot"] if verb == "can" else [verb, "not"]
        return " ".join([*words[:first], *told, *words[first:at], *after])
    if is_plural(verb) or verb == "have":
        does = "do" if verb == "have" else "does"
        return " ".join([*words[:first], does, "not", *words[first:at], bare_form(verb), *after])
    return None


def _undone(subject: list[str], verb: str, after: list[str]) -> str | None:
    if verb == "cannot":
        return " ".join([*subject, "can", *after])
    if after[0] == "not":
        is_lexical = verb == "does" and after[1:]
        return " ".join([*subject, *([_for_one(after[1]), *after[2:]] if is_lexical else [verb, *after[1:]])])
    is_counted = (
        after[1:] and after[1] not in ("longer", "more", "fewer", "less") and not after[1].endswith("er")
    )
    return " ".join([*subject, verb, "some", *after[1:]]) if is_counted else None


def _without_adverbs(words: list[str]) -> list[str]:
    return words[1:] if words[:1] and (words[0] in _ADVERBS or words[0] == "yet") else words


def _main_verb(words: list[str]) -> int | None:
    if HOLE.fullmatch(words[0]) and (at := _verb_after(words, 0)) is not None:
        return at
    if not (HOLE.match(words[0]) or words[0] in ("the", "there", "it", "this", "a", "an")):
        return None
    for at, word in enumerate(words):
        if word in _AUXILIARIES:
            # After "the card {p}", the verb may be that of a relative clause with no "that".
            is_inner = (
                at > 1 and HOLE.fullmatch(words[at - 1]) and words[at - 2] not in (*PREPOSITIONS, "and")
            )
            return None if is_inner else at
        if word in _OPENERS or word in ("every", "each", "all"):
            return None
    return None


def _verb_after(words: list[str], subject: int) -> int | None:
    at = subject + 1
    while at < len(words) - 1 and (words[at] in _ADVERBS or re.fullmatch(r"\w{3,}[^p]ly", words[at])):
        at += 1
    is_verb = at < len(words) and words[at].rstrip(",") not in (*PREPOSITIONS, *_JOINERS, *_OPENERS, "nor")
    return at if is_verb and words[at][0].isalpha() else None


def _for_one(verb: str) -> str:
    return _FOR_ONE.get(verb) or ("goes" if verb == "go" else plural(verb))


def agreeing(sentence: str, fillers: Sequence[Filler], is_clause: bool) -> str:
    """Each verb agrees with the filler that is its subject. A noun phrase has verbs in relative clauses."""
    words = sentence.split()
    for at, word in enumerate(words):
        filler = fillers[ord(word) - _FIRST_HOLE] if HOLE.fullmatch(word) else None
        if not filler or (verb := _verb_after(words, at)) is None:
            continue
        if filler.is_number and words[verb] not in _AUXILIARIES:
            words[verb] = singular(words[verb]) if filler.phrase.words == "1" else words[verb]
        elif _is_subject(words, at, is_clause):
            _agree(words, verb, filler)
    return _addressed(" ".join(words), fillers)


def _is_subject(words: list[str], at: int, is_clause: bool) -> bool:
    if not at:
        return True
    if words[at - 1] in (*_JOINERS, "nor"):
        return not (at > 1 and HOLE.fullmatch(words[at - 2]) and _AUXILIARIES.isdisjoint(words[:at]))
    if words[at - 1] in _OPENERS:
        return True
    follows_a_noun = words[at - 1] not in PREPOSITIONS and not words[at - 1].endswith("ing")
    return follows_a_noun and (not is_clause or words[at + 1] in _AUXILIARIES)


def _agree(words: list[str], verb: int, filler: Filler) -> None:
    first = words[verb].rstrip(",")
    if filler.phrase.is_plural:
        for at in (verb, *_joined_verbs(words, verb)):
            stem = words[at].rstrip(",")
            if stem in _FOR_MANY or is_plural(stem):
                words[at] = (_FOR_MANY.get(stem) or bare_form(stem)) + words[at].removeprefix(stem)
    elif first in _FOR_ONE or (
        filler.is_collection and not (first in _AUXILIARIES or is_plural(first) or is_participle(first))
    ):
        words[verb] = _for_one(first) + words[verb].removeprefix(first)


def _joined_verbs(words: list[str], verb: int) -> list[int]:
    """Those after `and` or `or`, which share the subject. An object tells them from plural nouns."""
    found = []
    for at in range(verb + 1, len(words) - 1):
        if words[at] in _OPENERS - {"as", "than"}:
            break
        joined = _verb_after(words, at) if words[at] in _JOINERS or words[at].endswith(",") else None
        following = words[joined + 1] if joined is not None and words[joined + 1 :] else " "
        has_object = following in _DETERMINERS or HOLE.match(following) or following[0].isdigit()
        if joined is not None and (words[joined] in _FOR_MANY or has_object or at == verb + 1):
            found.append(joined)
    return found


def _addressed(sentence: str, fillers: Sequence[Filler]) -> str:
    """`their` becomes `your` after `you`, unless something else has come up that it could stand for."""
    words, is_you = sentence.split(), False
    for at, word in enumerate(words):
        if found := HOLE.match(word):
            filler = fillers[ord(found[0]) - _FIRST_HOLE]
            is_you = filler.phrase == YOU if filler.is_player else is_you and not filler.is_collection
        elif is_you and word in ("their", "they", "themselves", "theirs"):
            words[at] = {"their": "your", "they": "you", "themselves": "yourself", "theirs": "yours"}[word]
        elif (
            is_plural(word)
            and word not in _AUXILIARIES
            and words[at + 1 : at + 2] not in (["in"], ["of"], ["on"])
        ):
            is_you = False
    return " ".join(words)


def with_single_articles(sentence: str, fillers: Sequence[Filler]) -> str:
    """`the {g}` loses its article if the filler brings one. So will whatever fills a gap."""

    def fit(found: re.Match[str]) -> str:
        words = unmarked(fillers[ord(found[1]) - _FIRST_HOLE].phrase.words)
        return found[1] if _DETERMINED.match(words) else found[0]

    return re.sub(rf"\b(?:the|an?) ({HOLE.pattern})", fit, sentence)


def filled(sentence: str, fillers: Sequence[Filler]) -> str:
    """`{p}'s hand` becomes `your hand`, or `the hand of` a long phrase."""

    def fill(found: re.Match[str]) -> str:
        phrase = fillers[ord(found["hole"]) - _FIRST_HOLE].phrase
        if not found["mark"]:
            return phrase.closed
        if found["noun"]:
            return phrase.owning(found["noun"]).words
        owner = f"({phrase})" if len(phrase.words.split()) > _LONGEST_OWNER else phrase.closed
        return "your" if phrase == YOU else owner + ("'" if owner.endswith("s") else "'s")

    stops = "|".join([*PREPOSITIONS, *_AUXILIARIES, *_JOINERS, *_OPENERS])
    noun = rf" (?P<noun>\w+|\ue010\w+\ue011\w+\ue012)(?=$|,| [\ue010]?(?:{stops})\b)"
    return re.sub(rf"(?P<hole>{HOLE.pattern})(?:(?P<mark>['\u2019]s\b)(?:{noun})?)?", fill, sentence)


def changed(clause: str, truth: bool) -> str:
    """With `now` or `no longer`, for something that has just become so. Empty if its verb takes neither."""
    for pattern, words in _CHANGES[truth]:
        if re.search(pattern, clause):
            return re.sub(pattern, words, clause, count=1)
    return ""
