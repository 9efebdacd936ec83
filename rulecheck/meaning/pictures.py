"""Splits a picture, or the drawing of a pattern, into words."""

from rulecheck.diagnostics import Code, counted, error
from rulecheck.meaning.scope import Scope
from rulecheck.syntax import nodes as n


def is_picture(scope: Scope, expr: n.Expr) -> bool:
    return isinstance(expr, n.Apply) and expr.name.word == "picture" and scope.peek("picture") is None


def picture_words(
    picture: n.Node, rows: list[n.Expr] | list[n.Text], is_even: bool = True
) -> list[list[n.Name]]:
    """A picture's words by row, top row first."""
    found: list[list[n.Name]] = []
    for row in rows:
        if not isinstance(row, n.Text) or not row.value.split():
            raise error(
                Code.BAD_PICTURE, row.span, "this is not a row of a picture", 'write one like "X . X"'
            )
        words, done = [], 0
        for word in row.value.split():
            done = row.value.index(word, done) + len(word)
            end = row.span.start + 1 + done
            words.append(n.Name(row.span.source.span(end - len(word), end), word))
        if is_even and found and len(words) != len(found[0]):
            message = f"this row has {counted(len(words), 'cell')}, but the first has {len(found[0])}"
            raise error(
                Code.BAD_PICTURE, row.span, message, "put spaces between cells, and `.` in empty ones"
            )
        found.append(words)
    if not found:
        raise error(Code.BAD_PICTURE, picture.span, "this picture has no rows", 'add one like "X . X"')
    return found
