"""A game's rulebook, worked examples and one-page reference."""

from rulecheck.meaning.game import Game
from rulecheck.publish.rulebook.book import Book
from rulecheck.publish.rulebook.entries import Entries
from rulecheck.publish.rulebook.examples import work_example
from rulecheck.publish.rulebook.filling import fill_page
from rulecheck.publish.rulebook.markdown import Pages
from rulecheck.publish.rulebook.modes import Modes
from rulecheck.publish.rulebook.outline import Outline
from rulecheck.publish.rulebook.reference import Reference
from rulecheck.publish.text.markup import Files
from rulecheck.syntax import nodes as n


def pages(game: Game, has_examples: bool = True) -> Files:
    """The three pages as Markdown, and their pictures as SVG. Working the examples takes the longest."""
    outline, modes, found = Outline(game), Modes(game), Pages()
    entries = Entries(outline, modes.basic)
    examples = game.all(n.Example) if has_examples else []
    worked = [work_example(entries, *numbered) for numbered in enumerate(examples, 1)]
    reference = Reference(entries, modes)
    found.add("index.md", Book(entries, modes).page())
    found.add("examples.md", fill_page(game, "rulebook/examples.html", examples=worked), "index.md")
    page = fill_page(game, "rulebook/reference.html", reference=reference)
    found.add("reference.md", page, "index.md", front_matter="---\nhide: [toc]\n---\n\n")
    return found.files
