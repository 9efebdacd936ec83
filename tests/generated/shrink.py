"""Cuts a game down for as long as a comparison still fails in the same way."""

from rulecheck.syntax import nodes

from .comparisons import compare
from .drafts import MAIN
from .games import load


def shrink(files, seed, name):
    def failure(text):
        told = compare(files | {MAIN: text}, seed, name).disagreements.get(name)
        # The kind of exception, and the last place that it passed through.
        lines = (told or "").splitlines()
        places = [line for line in lines if line.startswith("  File")]
        return places[-1:], [line.split(":")[0] for line in lines if not line.startswith(" ")][:2]

    text, earlier = files[MAIN], None
    wanted = failure(text)
    while text != earlier:
        earlier = text
        for cuts in (_without_lines, lambda text: _with_simpler_expressions(files | {MAIN: text})):
            done = 0
            while done < len(candidates := list(cuts(text))):
                if failure(candidates[done]) == wanted:
                    text = candidates[done]
                else:
                    done += 1
    return text


def extent(lines, start):
    """Where the block that a line opens ends."""
    end = start + 1
    while end < len(lines) and indent(lines[end]) > indent(lines[start]):
        end += 1
    return end


def indent(line):
    return len(line) - len(line.lstrip(" "))


def _without_lines(text):
    lines = text.splitlines(keepends=True)
    for start in reversed(range(len(lines))):
        end = extent(lines, start)
        yield "".join(lines[:start] + lines[end:])
        if end > start + 1:
            yield "".join(lines[:start] + [line[4:] for line in lines[start + 1 : end]] + lines[end:])


def _with_simpler_expressions(files):
    text = files[MAIN]

    def expressions(root):
        return [n.span for n in root.walk() if isinstance(n, nodes.Expr) and n.span.source.text == text]

    for node in (node for declaration in load(files).declarations for node in declaration.walk()):
        if isinstance(node, nodes.Expr) and len(spans := expressions(node)) > 1:
            start, end = node.span.start, node.span.end
            for part in ["1", "true", *dict.fromkeys(text[s.start : s.end] for s in spans[1:12])]:
                if len(part) < end - start:
                    yield text[:start] + part + text[end:]
