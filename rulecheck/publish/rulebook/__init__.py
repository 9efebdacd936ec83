"""A game's rulebook, worked examples and one-page reference."""

from rulecheck.meaning.game import Game
from rulecheck.publish.markup import Files
from rulecheck.publish.rulebook.book import Book


def pages(game: Game) -> Files:
    rulebook, elsewhere = Book(game), Book(game, "index.html")
    return {
        "index.md": str(rulebook.rulebook()),
        "examples.md": str(elsewhere.examples()),
        "reference.md": str(elsewhere.reference()),
    }
