"""The language server, driven by a real client over standard input and output."""

import asyncio
import os
import re
import sys
from pathlib import Path

import pytest
import pytest_asyncio
import pytest_lsp
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path

pytestmark = pytest.mark.asyncio(loop_scope="module")

MAIN = """game "Harvest"
players 2
use "parts/fruit.rules"

## Take {helping} fruit.
rule turn(p: Player):
    p chooses f in orchard where f.value > 0
    move f from orchard to basket[p]

play:
    repeat 3 times:
        turn(P1)
    win P1

always few: size(basket[P1]) <= 3
"""
FRUIT = """cards Fruit(value: 1..3) from "fruit.csv"
let helping = 1
zone orchard of Fruit = all
zone basket[Player] of Fruit
"""
SHEET = "name,copies,value\nCherry,1,1\nPear,1,2\n"


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def client(tmp_path_factory):
    made = pytest_lsp.make_test_lsp_client()
    settings = {**os.environ, "RULECHECK_CACHE": str(tmp_path_factory.mktemp("cache"))}
    await made.start_io(sys.executable, "-m", "rulecheck", "lsp", "--stdio", env=settings)
    await made.initialize_session(lsp.InitializeParams(lsp.ClientCapabilities()))
    yield made
    await made.shutdown_session()
    await made.stop()


class Editor:
    def __init__(self, client, folder):
        self.client, self.folder, self.texts = client, folder, {}

    def uri(self, name):
        return (self.folder / name).as_uri()

    def write(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_bytes(text.encode())

    def type(self, name, text):
        if name in self.texts:
            document = lsp.VersionedTextDocumentIdentifier(version=2, uri=self.uri(name))
            change = lsp.TextDocumentContentChangeWholeDocument(text)
            self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))
        else:
            item = lsp.TextDocumentItem(self.uri(name), "rules", 1, text)
            self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
        self.texts[name] = text

    def save(self, name):
        self.write(name, self.texts[name])
        self.client.text_document_did_save(lsp.DidSaveTextDocumentParams(self.named(name)))

    def change_on_disk(self, name, text):
        self.write(name, text)
        event = lsp.FileEvent(self.uri(name), lsp.FileChangeType.Changed)
        self.client.workspace_did_change_watched_files(lsp.DidChangeWatchedFilesParams([event]))

    def named(self, name):
        return lsp.TextDocumentIdentifier(self.uri(name))

    def at(self, name, marked):
        """The place of the `|` in a piece of the file."""
        text = self.texts[name]
        lines = text[: text.index(marked.replace("|", "")) + marked.index("|")].split("\n")
        position = lsp.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)
        return {"text_document": self.named(name), "position": position}

    async def sees(self, name, *expected):
        """Waits until the file's diagnostics are these lines and codes."""
        for _ in range(6000):
            shown = self.client.diagnostics.get(self.uri(name))
            if shown is not None and [(d.range.start.line + 1, d.code) for d in shown] == list(expected):
                return shown
            await asyncio.sleep(0.02)
        raise AssertionError(f"{name} has {shown}")

    async def hover(self, name, marked):
        return (
            await self.client.text_document_hover_async(lsp.HoverParams(**self.at(name, marked)))
        ).contents.value

    async def rename(self, name, marked, new):
        edit = await self.client.text_document_rename_async(
            lsp.RenameParams(**self.at(name, marked), new_name=new)
        )
        names = {uri: Path(to_fs_path(uri)).relative_to(self.folder).as_posix() for uri in edit.changes}
        return {names[uri]: self.edited(names[uri], edits) for uri, edits in edit.changes.items()}

    def edited(self, name, edits):
        text = self.texts.get(name) or (self.folder / name).read_bytes().decode()
        lines = [line.encode("utf-16-le") for line in re.split(r"(?<=\n)", text)]
        data = b"".join(lines)
        for edit in sorted(edits, key=lambda edit: edit.range.start, reverse=True):
            start, end = (
                len(b"".join(lines[: p.line])) + 2 * p.character for p in (edit.range.start, edit.range.end)
            )
            data = data[:start] + edit.new_text.encode("utf-16-le") + data[end:]
        return data.decode("utf-16-le")


@pytest.fixture
def editor(client, tmp_path):
    made = Editor(client, tmp_path)
    for name, text in {"main.rules": MAIN, "parts/fruit.rules": FRUIT, "parts/fruit.csv": SHEET}.items():
        made.write(name, text)
    yield made
    for name in made.texts:
        client.text_document_did_close(lsp.DidCloseTextDocumentParams(made.named(name)))


async def test_errors_in_unsaved_text_land_in_the_right_file_and_go_again(editor):
    editor.type("parts/fruit.rules", FRUIT)
    await editor.sees("parts/fruit.rules")
    editor.type("parts/fruit.rules", FRUIT.replace("helping", "helpings") + "let x = (\n")
    await editor.sees("parts/fruit.rules", (5, "E004"))
    (problem,) = await editor.sees("main.rules", (5, "E101"))
    assert "did you mean `helpings`?" in problem.message
    assert (problem.range.start.character, problem.range.end.character) == (9, 16)
    editor.client.text_document_did_close(lsp.DidCloseTextDocumentParams(editor.named("parts/fruit.rules")))
    del editor.texts["parts/fruit.rules"]
    await editor.sees("main.rules")
    await editor.sees("parts/fruit.rules")


async def test_errors_in_a_sheet(editor):
    editor.type("main.rules", MAIN)
    await editor.sees("main.rules")
    editor.change_on_disk("parts/fruit.csv", SHEET.replace("1,2", "1,two"))
    await editor.sees("parts/fruit.csv", (3, "E302"))
    editor.change_on_disk("parts/fruit.csv", SHEET.replace("1,1", "1,9"))
    await editor.sees("parts/fruit.csv", (2, "E301"))
    editor.change_on_disk("parts/fruit.csv", SHEET)
    await editor.sees("parts/fruit.csv")


async def test_findings_come_on_saving_and_go_when_stale(editor):
    editor.type("main.rules", MAIN.replace("<= 3", "<= 1"))
    editor.save("main.rules")
    editor.type("main.rules", MAIN)
    editor.save("main.rules")
    assert "No verdict yet" in await editor.hover("main.rules", "always f|ew")
    shown = await editor.sees("main.rules", (7, "stuck"), (10, "unwinnable"))
    assert "The play (2 steps): P1 " in shown[0].message
    assert [d.severity for d in shown] == [lsp.DiagnosticSeverity.Error, lsp.DiagnosticSeverity.Warning]
    assert "**proved**" in await editor.hover("main.rules", "always f|ew")
    assert "**violated** here: `stuck`" in await editor.hover("main.rules", "t|urn(P1)")
    editor.type(
        "parts/fruit.rules", FRUIT.replace("basket[Player] of Fruit", "basket[Player] of Fruit = all")
    )
    assert "proved" not in await editor.hover("main.rules", "always f|ew")
    editor.type("main.rules", "\n" + MAIN)
    await editor.sees("main.rules")


async def test_hover_definition_references_and_outline(editor):
    editor.type("main.rules", MAIN)
    client = editor.client
    assert "Take 1 fruit." in await editor.hover("main.rules", "t|urn(P1)")
    assert "a collection of `Fruit`, for each Player" in await editor.hover("main.rules", "to basket|[p]")
    assert "Its value is `1`" in await editor.hover("main.rules", "{h|elping}")
    assert "attribute of `Fruit`: a number" in await editor.hover("main.rules", "f.|value")
    for marked, start in [("in |orchard", (2, 5)), ("f.|value", (0, 12)), ('use "p|arts', (0, 0))]:
        (place,) = await client.text_document_definition_async(
            lsp.DefinitionParams(**editor.at("main.rules", marked))
        )
        assert (place.uri, place.range.start) == (editor.uri("parts/fruit.rules"), lsp.Position(*start))
    asked = lsp.ReferenceParams(lsp.ReferenceContext(False), **editor.at("main.rules", "in |orchard"))
    assert [place.range.start.line for place in await client.text_document_references_async(asked)] == [6, 7]
    entries = await client.text_document_document_symbol_async(
        lsp.DocumentSymbolParams(editor.named("main.rules"))
    )
    assert [(e.name, e.range.end.line) for e in entries] == [("turn", 7), ("play", 12), ("few", 14)]


async def test_columns_survive_a_mark_crlf_emoji_and_separate_accents(editor):
    text = (
        "\ufefflet число = 1\r\n## 🍒 e\u0301\u2028 {число}\r\nlet cafe\u0301 = число\u200b + число\r\n"
        + MAIN
    )
    editor.write("parts/fruit.rules", "## e\u0301🍒 {число}\r\n" + FRUIT)
    editor.type("main.rules", text)
    assert await editor.rename("main.rules", "+ ч|исло", "数") == {
        "main.rules": text.replace("число", "数"),
        "parts/fruit.rules": "## e\u0301🍒 {数}\r\n" + FRUIT,
    }
    assert (await editor.rename("main.rules", "let c|afe", "tea"))["main.rules"] == text.replace(
        "cafe\u0301", "tea"
    )


async def test_a_refused_rename_says_why(editor):
    editor.type("main.rules", MAIN)
    with pytest.raises(JsonRpcException, match="already a zone"):
        await editor.rename("main.rules", "chooses |f", "orchard")
    with pytest.raises(JsonRpcException, match="built in"):
        await editor.client.text_document_prepare_rename_async(
            lsp.PrepareRenameParams(**editor.at("main.rules", "s|ize"))
        )


async def test_completion_replaces_the_typed_part(editor):
    editor.type("main.rules", MAIN.replace("move f from orchard to basket[p]", "if (f.va"))
    items = await editor.client.text_document_completion_async(
        lsp.CompletionParams(**editor.at("main.rules", "(f.va|"))
    )
    assert [item.label for item in items] == ["copies", "value"]
    assert "    if (f.value\n" in editor.edited("main.rules", [items[1].text_edit])


async def test_formatting_keeps_line_ends_and_leaves_a_broken_file(editor):
    asked = lsp.DocumentFormattingParams(editor.named("main.rules"), lsp.FormattingOptions(4, True))
    neat = (MAIN + "# 🍒\n").replace("\n", "\r\n")
    editor.type("main.rules", neat.replace("    ", "\t").rstrip())
    assert editor.edited("main.rules", await editor.client.text_document_formatting_async(asked)) == neat
    editor.type("main.rules", "let  x = (")
    assert not await editor.client.text_document_formatting_async(asked)


async def test_a_text_with_no_file(client):
    item = lsp.TextDocumentItem("untitled:Untitled-1", "rules", 1, 'game "A"\nplayers 2\nplay:\n    win P3\n')
    client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
    while item.uri not in client.diagnostics:
        await asyncio.wait_for(client.wait_for_notification(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS), 60)
    assert [problem.code for problem in client.diagnostics[item.uri]] == ["E101"]
