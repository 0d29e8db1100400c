"""The Language Server Protocol: findings as diagnostics, the statement and its proof on hover, and code actions."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterator
from pathlib import Path

from lsprotocol import types
from pygls import uris
from pygls.lsp.server import LanguageServer

from sgdcheck.engine.options import Options
from sgdcheck.engine.results import VERDICTS, Result
from sgdcheck.engine.runner import Runner, version
from sgdcheck.frontends.diagnostics import plain
from sgdcheck.frontends.editor import actions, spans
from sgdcheck.frontends.editor.checker import Checker, Findings
from sgdcheck.frontends.editor.spans import Span
from sgdcheck.frontends.explanations import in_text
from sgdcheck.frontends.remarks import Remark, remarks_on

SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "notice": types.DiagnosticSeverity.Hint,
}
GATHERING = 0.1
"""Seconds for which results are gathered before they are sent."""


class Server(LanguageServer):
    def __init__(self, runner: Runner, options: Options) -> None:
        super().__init__("sgdcheck", version("sgdcheck"))
        self.checker = Checker(runner, options, lambda: self._loop.call_soon_threadsafe(self._publish_soon))
        self._uris: dict[Path, str] = {}  # as the editor spells them
        self._published: dict[Path, list[types.Diagnostic]] = {}
        self._is_due = False

    def changed(self, uri: str, is_open: bool = True) -> None:
        if file := _file_of(uri):
            self._loop, self._uris[file] = asyncio.get_running_loop(), uri
            self.checker.update(file, self._text(uri) if is_open else None)

    def _text(self, uri: str) -> str:
        """As the reader would have it from the disk."""
        return re.sub(r"\r\n?", "\n", self.workspace.get_text_document(uri).source).removeprefix("\ufeff")

    def _publish_soon(self) -> None:
        if not self._is_due:
            self._is_due = True
            self._loop.call_later(GATHERING, self._publish)

    def _publish(self) -> None:
        self._is_due = False
        current: dict[Path, list[types.Diagnostic]] = {file: [] for file in self._published}
        for root, findings in self.checker.findings.items():
            current.setdefault(root, [])
            for file, diagnostic in self._diagnostics(root, findings):
                if diagnostic not in current.setdefault(file, []):  # two documents may include one file
                    current[file].append(diagnostic)
        for file, diagnostics in current.items():
            if diagnostics != self._published.get(file):
                uri = self._uris.get(file, file.as_uri())
                self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, diagnostics))
        self._published = current

    def _diagnostics(self, root: Path, findings: Findings) -> Iterator[tuple[Path, types.Diagnostic]]:
        on_links = [remark for result in findings.results.values() for remark in remarks_on(result)]
        for remark in (*on_links, *findings.general):
            file = Path(remark.file).resolve() if remark.file else root
            text = findings.texts.get(file, "")
            where = self._range(text, _span(text, remark))
            yield file, types.Diagnostic(where, remark.text, SEVERITIES[remark.level], remark.label, source="sgdcheck")

    def hover(self, uri: str, position: types.Position) -> types.Hover | None:
        for result, text, _ in self._results_in(uri, types.Range(position, position)):
            shown = plain(in_text(result)).split("\n")
            lines = [
                result.verdict,
                *(line for line in shown[1:] if not re.match(r"[ \d]{6} \| ", line)),
            ]  # less its source
            content = types.MarkupContent(types.MarkupKind.Markdown, _fenced("\n".join(lines)))
            return types.Hover(content, self._range(text, _extent(text, result)))
        return None

    def code_actions(self, uri: str, selected: types.Range) -> Iterator[types.CodeAction]:
        for result, text, findings in self._results_in(uri, selected):
            fixes = [findings.fixes[result.id]] if result.id in findings.fixes else []
            for action in (*fixes, *actions.declarations(result, text, self.checker.options, findings.texts)):
                edits = [types.TextEdit(self._range(text, edit.span), edit.text) for edit in action.edits]
                change = types.WorkspaceEdit({uri: edits})
                yield types.CodeAction(action.title, kind=types.CodeActionKind.QuickFix, edit=change)

    def _results_in(self, uri: str, selected: types.Range) -> Iterator[tuple[Result, str, Findings]]:
        """None for a text that has changed since it was checked. Where two links share a side, the earlier is first."""
        file, text = _file_of(uri), self._text(uri)
        for findings in self.checker.findings.values():
            if file and findings.texts.get(file) == text:
                own = (result for result in findings.results.values() if Path(result.file).resolve() == file)
                for result in sorted(own, key=lambda result: (result.line, result.column)):
                    extent = self._range(text, _extent(text, result))
                    if extent.start <= selected.end and selected.start <= extent.end:
                        yield result, text, findings

    def _range(self, text: str, span: Span) -> types.Range:
        """The editor counts in units of its own, mostly those of UTF-16."""
        units = self.workspace.position_codec.client_num_units
        start, end = (types.Position(text.count("\n", 0, n), units(text[text.rfind("\n", 0, n) + 1 : n])) for n in span)
        return types.Range(start, end)


def serve(runner: Runner, options: Options) -> None:
    server = Server(runner, options)

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        server.changed(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def edited(params: types.DidChangeTextDocumentParams) -> None:
        server.changed(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        server.changed(params.text_document.uri, is_open=False)

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    def hover(params: types.HoverParams) -> types.Hover | None:
        return server.hover(params.text_document.uri, params.position)

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
    def code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
        return list(server.code_actions(params.text_document.uri, params.range))

    try:
        server.start_io()
    finally:
        server.checker.stop()


def _file_of(uri: str) -> Path | None:
    path = uris.to_fs_path(uri) if uri.startswith("file:") else None
    return Path(path).resolve() if path else None


def _extent(text: str, result: Result) -> Span:
    return spans.extent(text, spans.offset_of(text, result.line, result.column or 1))


def _span(text: str, remark: Remark) -> Span:
    offset = spans.offset_of(text, remark.line, remark.column)
    return spans.extent(text, offset) if remark.label in VERDICTS else spans.token_at(text, offset)


def _fenced(text: str) -> str:
    """Markdown that shows the text as it is, whatever it holds."""
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
    return f"{fence}text\n{text}\n{fence}"
