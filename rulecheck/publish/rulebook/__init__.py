"""A game's rulebook, worked examples and one-page reference."""

from rulecheck.meaning.game import Game
from rulecheck.publish.rulebook.book import Book
from rulecheck.publish.text.markup import Files


def pages(game: Game) -> Files:
    rulebook, elsewhere = Book(game), Book(game, "index.html")
    return {
        "index.md": str(rulebook.rulebook()),
        "examples.md": str(elsewhere.examples()),
        "reference.md": str(elsewhere.reference()),
    }
