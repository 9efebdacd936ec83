"""A game's rulebook, worked examples and one-page reference."""

from rulecheck.meaning.game import Game
from rulecheck.publish.markup import Files, text
from rulecheck.publish.prose import anchor, prose_html
from rulecheck.syntax import nodes as n


def pages(game: Game) -> Files:
    rules = [
        f"## {text(rule.name.word)} {{: #{anchor('rule', rule.name.word)} }}\n\n"
        f"{prose_html(game, rule.prose)}\n"
        for rule in game.all(n.Rule)
    ]
    return {
        "index.md": "\n".join([f"# {text(game.title)}\n", *rules]),
        "examples.md": "# Examples\n\n" + "".join(f"- {text(e.title)}\n" for e in game.all(n.Example)),
        "reference.md": f"# Reference\n\n{prose_html(game, game.play.prose)}\n",
    }
