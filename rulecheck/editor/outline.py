"""A file's declarations, as an editor lists them."""

from lsprotocol import types as lsp

from rulecheck.diagnostics import Span
from rulecheck.editor.positions import Document
from rulecheck.syntax import nodes as n

_Kind = lsp.SymbolKind
_KINDS: dict[type[n.Node], lsp.SymbolKind] = {
    n.Let: _Kind.Constant,
    n.Option: _Kind.Property,
    n.Ruling: _Kind.Property,
    n.State: _Kind.Variable,
    n.Zone: _Kind.Array,
    n.Define: _Kind.Function,
    n.Rule: _Kind.Method,
    n.Event: _Kind.Event,
    n.Bonus: _Kind.Function,
    n.Card: _Kind.Class,
    n.Effect: _Kind.Method,
    n.Addition: _Kind.Operator,
    n.Field: _Kind.Field,
    n.Members: _Kind.Enum,
    n.Row: _Kind.EnumMember,
    n.Reading: _Kind.EnumMember,
    n.Parameter: _Kind.Field,
    n.Claim: _Kind.Boolean,
    n.Check: _Kind.Boolean,
    n.Example: _Kind.Event,
    n.Measure: _Kind.Number,
    n.Strategy: _Kind.Interface,
    n.Witness: _Kind.File,
    n.Expect: _Kind.Null,
    n.Note: _Kind.String,
    n.Display: _Kind.Object,
    **dict.fromkeys([n.TypeAlias, n.Die, n.Grid, n.Links, n.Pattern], _Kind.Struct),
}


def outline(document: Document, nodes: list[n.Declaration] | list[n.Node]) -> list[lsp.DocumentSymbol]:
    entries = []
    for node in nodes:
        if named := _name(node):
            name, span = named
            end = max(inner.span.end for inner in node.walk() if inner.span.source == node.span.source)
            end = max(end, node.span.end, span.end)
            word = node.span.text.split()[0] if isinstance(node, n.Declaration | n.Check | n.Ability) else ""
            entries.append(
                lsp.DocumentSymbol(
                    name=name.strip() or '""',
                    kind=_KINDS.get(type(node), _Kind.Null),
                    range=document.range(node.span.start, end),
                    selection_range=document.range(span.start, span.end),
                    detail=word.rstrip(":"),
                    children=outline(document, _parts(node)),
                )
            )
    return entries


def _name(node: n.Node) -> tuple[str, Span] | None:
    match node:
        case n.NamedDeclaration() | n.Row() | n.Reading() | n.Parameter() | n.Field() | n.Claim() | n.Check():
            return (node.name.word, node.name.span) if node.name else None
        case n.Measure() | n.Strategy():
            return node.name.word, node.name.span
        case n.Card():
            return ", ".join(card.span.text for card in node.cards), node.cards[0].span
        case n.Ability():
            return node.subject.word, node.subject.span
        case n.Example() | n.Note():
            return node.title, node.span
        case n.Witness():
            return node.file.value, node.span
        case n.Expect():
            return node.check.word, node.check.span
        case n.Display():
            return node.type.word, node.type.span
        case n.Unreadable(words=[_, name, *_]) if name.isidentifier():
            return name, node.span
    return None


def _parts(node: n.Node) -> list[n.Node]:
    if isinstance(node, n.Members):
        return [*node.attributes, *node.rows]
    if isinstance(node, n.Card):
        return list(node.abilities)
    if isinstance(node, n.Zone):
        return list(node.fields)
    if isinstance(node, n.Procedure):
        return [inner for inner in node.walk() if isinstance(inner, n.Check)]
    return list(node.readings) if isinstance(node, n.Ruling) else []
