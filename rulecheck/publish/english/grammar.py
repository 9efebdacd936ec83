"""The little grammar that the sentences need: plurals, articles and verbs that agree."""

import re
from dataclasses import dataclass

# A stretch of words that stands for a declaration is written OPEN words MIDDLE name CLOSE.
OPEN, MIDDLE, CLOSE = "\ue010", "\ue011", "\ue012"
MARKED = re.compile(f"{OPEN}([^{MIDDLE}]*){MIDDLE}([^{CLOSE}]*){CLOSE}")
_PRIVATE = re.compile("[\ue000-\ue1ff]")
_PLURALS = {"die": "dice", "person": "people", "child": "children", "foot": "feet", "man": "men"}
_SINGULARS = {plural: single for single, plural in _PLURALS.items()}
_IRREGULAR = (
    "laid|drawn|shown|held|won|taken|chosen|hidden|kept|left|spent|burnt|built|sold|bought|made|found|given"
    "|lit|led|paid|lost|seen|stolen|broken|frozen|thrown|caught|dealt|sunk|done|gone|been|known|beaten|fed"
    "|eaten|slain|grown|flown|driven|written"
)
_PARTICIPLE = re.compile(rf"\w+[^e]ed|{_IRREGULAR}|run|set|put|cut|hit|bid|come|had|got|met|shot")
_NOT_NOUNS = re.compile(
    rf"(.*\b((?!hundred|shed)\w+[^e]ed|up|down|aside|out|{_IRREGULAR})|(in|on|at) .*|(.* )?(from|to|onto)"
    r"|(?!chest|quest|guest|forest|harvest|contest|interest|request|priest|conquest)\w{2,}[^aeou]est"
    r"|near|far|ahead|top|old|older|new|other|current|own|free|higher|lower|larger|smaller|earlier|later"
    r"|first|second|last|next|yellow|white|black|red|green|blue)$"
)
_ADJECTIVE = re.compile(
    r"(\w{3,}ing|ive|[ai]ble|ful|less|ous|\wic|(?<!met)(?<!cryst)(?<!anim)(?<!riv)(?<!go)(?<!port)al"
    r"|\b(open|free|full|empty|ready|wet|dry|wild|safe|dead|alive|valid|vacant|clear|busy|idle|rich|hot|cold"
    r"|awake|asleep|adjacent|solid|bust|stuck|due|over|present|absent|secret|guilty|dirty|rare))$"
)
_POSSESSIONS = {
    "road",
    "track",
    "route",
    "wall",
    "fence",
    "bridge",
    "village",
    "town",
    "city",
    "house",
    "tower",
}
_POSSESSIONS |= {"castle", "settlement", "army", "piece", "stone", "disc", "pawn", "token", "marker", "flag"}
_POSSESSIONS |= {
    "award",
    "trophy",
    "crown",
    "title",
    "badge",
    "prize",
    "bonus",
    "initiative",
    "claim",
    "mark",
}
MASS_NOUNS = {
    "life",
    "health",
    "gold",
    "silver",
    "money",
    "cash",
    "mana",
    "energy",
    "food",
    "wood",
    "grain",
    "ore",
}
MASS_NOUNS |= {"iron", "fuel", "water", "fame", "glory", "prestige", "influence", "stamina", "ammo", "oxygen"}
"""They are counted without an `s`."""
_AFTER_HEAD = re.compile(
    r"(?= (?:of|from|in|on|at|among|between|next to|that|who|whose|for|other than|[A-Z]|\(.*)(?: |$))"
    r"|(?<=[^su]s)(?= (?:home|left|remaining|made|won|taken|played|used|spent|lost|drawn|built|held)$)"
)
PREPOSITIONS = (
    *(
        "of",
        "to",
        "in",
        "on",
        "at",
        "by",
        "for",
        "from",
        "with",
        "into",
        "onto",
        "over",
        "under",
        "than",
        "as",
    ),
    *("between", "among", "beside", "besides", "near", "against", "across", "along", "through", "towards"),
    *(
        "after",
        "before",
        "behind",
        "beyond",
        "around",
        "without",
        "within",
        "above",
        "below",
        "plus",
        "minus",
    ),
)
MODALS = ("can", "may", "must", "will", "should")
VERBS = "is|are|has|have|does|do|can|cannot|may|must|holds?|counts?|belongs?|includes?|either"
"""A pattern for those that the sentences here put straight after a subject."""


@dataclass(frozen=True)
class Phrase:
    words: str
    is_plural: bool = False
    is_closed: bool = True
    """False if the words that follow could be taken for part of it."""

    def __str__(self) -> str:
        return self.words

    @property
    def closed(self) -> str:
        return self.words if self.is_closed else f"({self.words})"

    def does(self, verb: str, truth: bool = True) -> str:
        """With a verb that agrees. The verb is given as it goes with `it`."""
        if verb in MODALS:
            return f"{self.closed} {verb if truth else 'cannot' if verb == 'can' else f'{verb} not'}"
        if verb in ("is", "was"):
            agreed = {"is": "are", "was": "were"}[verb] if self.is_plural else verb
            return f"{self.closed} {agreed}{'' if truth else ' not'}"
        bare = bare_form(verb)
        if truth:
            return f"{self.closed} {bare if self.is_plural else verb}"
        return f"{self.closed} {'do' if self.is_plural else 'does'} not {bare}"

    def owning(self, thing: str, is_plural: bool = False) -> "Phrase":
        if self == YOU:
            return Phrase(f"your {thing}", is_plural)
        bare = unmarked(self.words)
        is_short = len(bare.split()) <= 3 and not re.search(r"'|\b\d", bare)
        # A lone character is a gap that a variable will fill, and `whose` suits one or many.
        if len(bare) == 1 or (self.is_closed and is_short and not self.is_plural):
            return Phrase(f"{self}'s {thing}", is_plural)
        return Phrase(f"the {thing} of {self.closed}", is_plural)


YOU = Phrase("you", is_plural=True)


def clean(words: str) -> str:
    """A designer's text, without the characters that mark things here."""
    return _PRIVATE.sub("\ufffd", words)


def unmarked(words: str) -> str:
    return MARKED.sub(r"\1", words)


def capitalised(words: str) -> str:
    at = len(words) - len(words.lstrip(f"{OPEN}“"))
    return words[:at] + words[at : at + 1].upper() + words[at + 1 :]


def is_noun(words: str) -> bool:
    return not _NOT_NOUNS.match(words)


def is_participle(word: str) -> bool:
    return bool(_PARTICIPLE.fullmatch(word))


def is_adjective(words: str) -> bool:
    return not is_noun(words) or bool(_ADJECTIVE.search(words))


def is_possession(noun: str) -> bool:
    """Whether a name for a player is what they have, as `road` is, and not what they are, as `owner` is."""
    return noun.rpartition(" ")[2] in _POSSESSIONS


def bare_form(verb: str) -> str:
    """Of one that is given as it goes with `it`."""
    return {"has": "have", "does": "do", "goes": "go"}.get(verb) or singular(verb)


def is_plural(noun: str) -> bool:
    last = _AFTER_HEAD.split(noun)[0].rpartition(" ")[2]
    return last in _SINGULARS or (
        len(last) > 2 and last.endswith("s") and not last.endswith(("ss", "us", "is", "always"))
    )


def plural(noun: str) -> str:
    head = _AFTER_HEAD.split(noun)[0]
    start, space, last = head.rpartition(" ")
    if is_plural(head):
        return noun
    if last in _PLURALS:
        last = _PLURALS[last]
    elif re.search("[^aeiou]y$", last):
        last = f"{last[:-1]}ies"
    else:
        last += "es" if last.endswith(("s", "x", "ch", "sh")) else "s"
    return f"{start}{space}{last}{noun.removeprefix(head)}"


def singular(noun: str) -> str:
    if noun in _SINGULARS or not is_plural(noun):
        return _SINGULARS.get(noun, noun)
    if (head := _AFTER_HEAD.split(noun)[0]) != noun:
        return singular(head) + noun.removeprefix(head)
    if re.search(r"\w\wies$", noun):
        return f"{noun[:-3]}y"
    return noun[:-2] if noun.endswith(("sses", "xes", "ches", "shes")) else noun[:-1]


def one(noun: str) -> str:
    if is_plural(noun):
        return f"some {noun}"
    if re.match(r"other\b", noun):
        return f"an{noun}"
    return f"{'an' if re.match('(?i)[aei]|o(?!ne)|u(?!ni|s)', noun) else 'a'} {noun}"


def several(count: str, noun: str) -> str:
    if noun in MASS_NOUNS:
        return f"{count} {noun}"
    return f"{count} {singular(noun) if count == '1' else plural(noun)}"
