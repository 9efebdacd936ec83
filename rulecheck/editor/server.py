"""The language server: turns an editor's messages into questions about the project, and back."""

import gc
import os
import re
import signal
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path, to_fs_path

from rulecheck.diagnostics import RulesError, Source, Span, listing
from rulecheck.editor import completion, renaming
from rulecheck.editor.checks import STAGES
from rulecheck.editor.formatting import formatted
from rulecheck.editor.hover import describe
from rulecheck.editor.mentions import Mention
from rulecheck.editor.outline import outline
from rulecheck.editor.positions import Document
from rulecheck.editor.project import Analysis, Project, real, saved
from rulecheck.editor.reporting import Reporter
from rulecheck.editor.rewriting import with_line_ends_of
from rulecheck.syntax import nodes as n
from rulecheck.syntax.files import read_beside
from rulecheck.syntax.grammar import grammar

_SHEETS = ("csv", "tsv", "xlsx", "xlsm")
_WATCHED = f"**/*.{{rules,{','.join(_SHEETS)}}}"


class Server(LanguageServer):
    def __init__(self) -> None:
        # pygls would apply a partial edit to the wrong line of a text that holds a form feed or U+2028.
        super().__init__("rulecheck", version("rulecheck"), lsp.TextDocumentSyncKind.Full)
        self.project = Project()
        self.reporter = Reporter(self.project, self._send, self.warn)
        self.uris: dict[Path, str] = {}

    def path(self, uri: str) -> Path:
        """A text that was never saved is given a name that no file has."""
        return real(to_fs_path(uri) or quote(uri, safe=""))

    def uri(self, path: Path) -> str:
        """The editor knows an open file only by the address that it gave."""
        return self.uris.get(path) or from_fs_path(str(path)) or path.as_uri()

    def document(self, uri: str) -> Document:
        path = self.path(uri)
        return self.project.document(saved(path) or Source(str(path)))

    def mention(self, uri: str, position: lsp.Position) -> tuple[Analysis, Mention] | None:
        path, offset = self.path(uri), self.document(uri).offset(position)
        for analysis in self.project.games_of(path):
            if path in analysis.sources and (
                found := analysis.mentions.at(analysis.sources[path].path, offset)
            ):
                return analysis, found
        return None

    def locations(self, spans: list[Span]) -> list[lsp.Location]:
        documents = {source: self.project.document(source) for source in {span.source for span in spans}}
        return [lsp.Location(self.uri(real(s.source.path)), documents[s.source].range_of(s)) for s in spans]

    def warn(self, message: str) -> None:
        self.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Warning, message))

    def configure(self, options: Any) -> None:
        wanted = options.get("checkOnSave") if isinstance(options, dict) else None
        if isinstance(wanted, str) and wanted in STAGES:
            self.reporter.on_save = wanted
        elif wanted is not None:
            self.warn(f"checkOnSave must be {listing(STAGES, 'or')}.")

    def _send(self, path: Path, diagnostics: list[lsp.Diagnostic]) -> None:
        uri = self.uri(path)
        number = self.workspace.get_text_document(uri).version if path in self.project.open else None
        self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, diagnostics, number))


server = Server()


def serve() -> None:
    def leave(number: int, _: object) -> None:
        server.reporter.stop()
        # The thread that waits on standard input would hold up an ordinary exit.
        os._exit(128 + number)

    for name in ("SIGTERM", "SIGINT", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), leave)
    # Sweeping the libraries and the grammar for garbage would double the wait after some edits.
    grammar()
    gc.freeze()
    gc.set_threshold(20_000)
    try:
        server.start_io()
    finally:
        server.reporter.stop()


@server.feature(lsp.INITIALIZE)
def _initialize(params: lsp.InitializeParams) -> None:
    encoding = server.workspace.position_encoding or lsp.PositionEncodingKind.Utf16
    server.project.encoding = lsp.PositionEncodingKind(encoding).value
    server.configure(params.initialization_options)


@server.feature(lsp.INITIALIZED)
def _watch_files(_: lsp.InitializedParams) -> None:
    workspace = server.client_capabilities.workspace
    if (
        workspace
        and workspace.did_change_watched_files
        and workspace.did_change_watched_files.dynamic_registration
    ):
        options = lsp.DidChangeWatchedFilesRegistrationOptions([lsp.FileSystemWatcher(_WATCHED)])
        watching = lsp.Registration("files", lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        server.client_register_capability(lsp.RegistrationParams([watching]))


@server.feature(lsp.WORKSPACE_DID_CHANGE_CONFIGURATION)
def _configured(params: lsp.DidChangeConfigurationParams) -> None:
    server.configure(params.settings.get("rulecheck") if isinstance(params.settings, dict) else None)


@server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _files_changed(_: lsp.DidChangeWatchedFilesParams) -> None:
    server.project.disk_changed()
    server.reporter.changed()


@server.feature(lsp.SHUTDOWN)
def _shut_down(_: None) -> None:
    server.reporter.stop()


@server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
@server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
def _edited(params: lsp.DidOpenTextDocumentParams | lsp.DidChangeTextDocumentParams) -> None:
    uri = params.text_document.uri
    path = server.path(uri)
    server.uris[path] = uri
    if path.suffix.lower()[1:] not in _SHEETS:
        server.project.edit(path, server.workspace.get_text_document(uri).source)
    server.reporter.changed(path)


@server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
def _closed(params: lsp.DidCloseTextDocumentParams) -> None:
    server.project.close(server.path(params.text_document.uri))
    server.reporter.changed()


@server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
def _saved(params: lsp.DidSaveTextDocumentParams) -> None:
    server.project.disk_changed()
    path = server.path(params.text_document.uri)
    for analysis in server.project.games():
        if path in analysis.sources or path in analysis.sheets:
            server.reporter.check(analysis)
    server.reporter.changed()


@server.feature(lsp.TEXT_DOCUMENT_HOVER)
def _hover(params: lsp.HoverParams) -> lsp.Hover | None:
    if not (found := server.mention(params.text_document.uri, params.position)):
        return None
    analysis, mention = found
    text = describe(analysis, mention, server.reporter.report_on(analysis))
    return lsp.Hover(
        lsp.MarkupContent(lsp.MarkupKind.Markdown, text), server.locations([mention.span])[0].range
    )


@server.feature(lsp.TEXT_DOCUMENT_DEFINITION)
def _definition(params: lsp.DefinitionParams) -> list[lsp.Location] | None:
    uri = params.text_document.uri
    if found := server.mention(uri, params.position):
        declared = found[0].mentions.declaration(found[1].thing)
        return server.locations([declared.span]) if declared else None
    path, offset = server.path(uri), server.document(uri).offset(params.position)
    for node in server.project.declarations(path):
        file = (
            node.file
            if isinstance(node, n.Use | n.Witness)
            else node.sheet
            if isinstance(node, n.Members)
            else None
        )
        if file and file.span.start <= offset <= file.span.end:
            with suppress(RulesError):
                source = read_beside(file.value, file.span, server.project.games_of(path)[0].main.parent)
                top = lsp.Position(0, 0)
                return [lsp.Location(server.uri(real(source.path)), lsp.Range(top, top))]
    return None


@server.feature(lsp.TEXT_DOCUMENT_REFERENCES)
def _references(params: lsp.ReferenceParams) -> list[lsp.Location] | None:
    if not (found := server.mention(params.text_document.uri, params.position)):
        return None
    spans = {
        (real(mention.span.source.path), mention.span.start): mention.span
        for mentions in renaming.everywhere(server.project, found[1]).values()
        for mention in mentions
        if params.context.include_declaration or not mention.declared_by
    }
    return server.locations([spans[place] for place in sorted(spans)])


def _to_rename(uri: str, position: lsp.Position) -> Mention:
    if found := server.mention(uri, position):
        return found[1]
    broken = any(analysis.problems for analysis in server.project.games_of(server.path(uri)))
    raise renaming.Refusal("Mend the game's errors first." if broken else "There is no name of yours here.")


@server.feature(lsp.TEXT_DOCUMENT_PREPARE_RENAME)
def _prepare_rename(params: lsp.PrepareRenameParams) -> lsp.PrepareRenamePlaceholder:
    try:
        renaming.renameable(server.project, mention := _to_rename(params.text_document.uri, params.position))
    except renaming.Refusal as refusal:
        raise JsonRpcException(str(refusal), lsp.LSPErrorCodes.RequestFailed.value) from None
    return lsp.PrepareRenamePlaceholder(server.locations([mention.span])[0].range, mention.thing.name)


@server.feature(lsp.TEXT_DOCUMENT_RENAME)
def _rename(params: lsp.RenameParams) -> lsp.WorkspaceEdit:
    # An editor that watches no files has not said if one changed, and an edit must fit the file as it is.
    server.project.disk_changed()
    try:
        edits = renaming.rename(
            server.project, _to_rename(params.text_document.uri, params.position), params.new_name
        )
    except renaming.Refusal as refusal:
        raise JsonRpcException(str(refusal), lsp.LSPErrorCodes.RequestFailed.value) from None
    changes: dict[str, list[lsp.TextEdit]] = {}
    for place, (_, word) in zip(server.locations([span for span, _ in edits]), edits, strict=True):
        changes.setdefault(place.uri, []).append(lsp.TextEdit(place.range, word))
    return lsp.WorkspaceEdit(changes)


@server.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=["."]))
def _complete(params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
    path = server.path(params.text_document.uri)
    if not (document := server.project.open.get(path)):
        return []
    offset = document.offset(params.position)
    start = completion.word_at(document.source.text, offset)[0]
    # The dots of a range such as `1..6` are no call for help.
    if (
        params.context
        and params.context.trigger_character
        and re.search(r"(\.|\b\d+)\.$", document.source.text[:start][-20:])
    ):
        return []
    typed = lsp.Range(document.position(start) if start < offset else params.position, params.position)
    return [
        lsp.CompletionItem(
            label=each.word,
            kind=each.kind,
            detail=each.detail or None,
            sort_text=f"{place:05}",
            filter_text=each.word.strip('"'),
            text_edit=lsp.TextEdit(typed, each.word),
        )
        for place, each in enumerate(completion.suggestions(server.project, path, offset))
    ]


@server.feature(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def _outline(params: lsp.DocumentSymbolParams) -> list[lsp.DocumentSymbol]:
    uri = params.text_document.uri
    return outline(server.document(uri), server.project.declarations(server.path(uri)))


@server.feature(lsp.TEXT_DOCUMENT_FORMATTING)
def _format(params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit] | None:
    document = server.document(params.text_document.uri)
    try:
        text = with_line_ends_of(document.written, formatted(document.source))
    except RulesError:
        return None
    if document.written.startswith("\ufeff"):
        text = "\ufeff" + text
    return [] if text == document.written else [lsp.TextEdit(document.everything(), text)]
