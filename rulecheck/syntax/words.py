"""The reserved words. This list never grows: a new one would break files that use it as a name."""

DECLARATION_WORDS = frozenset(
    {"game", "players", "option", "ruling", "let", "type", "enum", "die", "grid", "cards", "zone", "state"}
    | {"define", "rule", "play", "always", "finally", "possible", "theorem", "expect"}
)
STATEMENT_WORDS = frozenset(
    {"let", "state", "if", "elif", "else", "while", "repeat", "break", "return", "pass", "for", "roll"}
    | {"draw", "move", "check", "reveal", "win", "tie", "lose"}
)
EXPRESSION_WORDS = frozenset(
    {"and", "or", "not", "in", "mod", "if", "else", "for", "true", "false", "none", "players"}
)
RESERVED = DECLARATION_WORDS | STATEMENT_WORDS | EXPRESSION_WORDS

SLOTS = ("title", "corner", "body", "foot", "art")
"""The parts of a card's face. They mean something only in a `display` line, and are not reserved."""
