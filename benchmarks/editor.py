"""Times the language server from an edit to its diagnostics, for each file of a game.

    python benchmarks/editor.py [FOLDER]

It talks to a real `rulecheck lsp`. Each edit is at the top of the file, so every declaration moves, and it
makes or mends a mistake in the file's longest declaration. Processor time is given too where Linux tells it.
"""

import asyncio
import re
import sys
from pathlib import Path
from statistics import median
from time import perf_counter

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

EDITS = 10


def processor_seconds(pid: int) -> float:
    figures = Path(f"/proc/{pid}/schedstat")
    return int(figures.read_text().split()[0]) / 1e9 if figures.exists() else float("nan")


def edited(text: str, turn: int) -> str:
    longest = max(re.findall(r"^\w.*\n(?:[ )].*\n)*", text, re.MULTILINE), key=len)
    mistake = "    unknown_rule()\n" if turn % 2 else ""
    return "\n" * turn + text.replace(longest, longest + mistake, 1)


async def main(folder: Path) -> None:
    client, answers = LanguageClient("benchmark", "1"), asyncio.Queue[lsp.PublishDiagnosticsParams]()

    @client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    def _published(params: lsp.PublishDiagnosticsParams) -> None:
        answers.put_nowait(params)

    async def answer(uri: str, version: int) -> lsp.PublishDiagnosticsParams:
        while ((found := await answers.get()).uri, found.version) != (uri, version):
            pass
        return found

    await client.start_io(sys.executable, "-m", "rulecheck", "lsp")
    await client.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities()))
    pid = client._server.pid
    print(f"{'Milliseconds':24}{'median':>8}{'worst':>8}{'processor: median':>20}{'worst':>8}")
    for path in sorted(folder.resolve().glob("*.rules")):
        uri, text, waits, costs = path.as_uri(), path.read_text(encoding="utf-8"), [], []
        client.text_document_did_open(
            lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(uri, "rules", 0, text))
        )
        await answer(uri, 0)
        for turn in range(1, EDITS + 1):
            change = lsp.TextDocumentContentChangeWholeDocument(edited(text, turn))
            document = lsp.VersionedTextDocumentIdentifier(turn, uri)
            started, spent = perf_counter(), processor_seconds(pid)
            client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))
            found = await answer(uri, turn)
            waits.append(1000 * (perf_counter() - started))
            costs.append(1000 * (processor_seconds(pid) - spent))
            assert bool(found.diagnostics) == bool(turn % 2), found
        print(f"{path.name:24}{median(waits):8.0f}{max(waits):8.0f}{median(costs):20.0f}{max(costs):8.0f}")
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()


if __name__ == "__main__":
    asyncio.run(
        main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "spec" / "orbit-master")
    )
