"""One editing session, with pygls's client talking to the command over its pipes."""

import asyncio
import sys
from collections import defaultdict

from lsprotocol import types
from pygls.lsp.client import LanguageClient

MAIN = "\\newcommand{\\sq}[1]{#1^2}\n%sgdcheck let a, b: real\n\\input{part}\n"
PART = "% !TEX root = main.tex\n😀 \\[ \\sq{(a - b)} = \\sq{a} + 2ab + \\sq{b} \\]\n"
NOTE = "Let $\\eta > 0$ and let $f$ be $L$-smooth. Then\n\n$$ f(x - \\eta \\nabla f(x)) \\le f(x) $$\n"


class Editor(LanguageClient):
    def __init__(self):
        super().__init__("editor", "1")
        self.published = defaultdict(asyncio.Queue)

        @self.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def publish(params):
            self.published[params.uri].put_nowait(params.diagnostics)

    def open(self, file, text):
        self.text_document_did_open(types.DidOpenTextDocumentParams(types.TextDocumentItem(file.as_uri(), "", 1, text)))

    def apply(self, file, action):
        edits = action.edit.changes[file.as_uri()]
        changes = [types.TextDocumentContentChangePartial(edit.range, edit.new_text) for edit in edits]
        document = types.VersionedTextDocumentIdentifier(2, file.as_uri())
        self.text_document_did_change(types.DidChangeTextDocumentParams(document, changes))

    async def diagnostics(self, file, count):
        while len(found := await self.published[file.as_uri()].get()) != count:
            pass
        return found

    async def actions(self, file, selected):
        params = types.CodeActionParams(
            types.TextDocumentIdentifier(file.as_uri()), selected, types.CodeActionContext([])
        )
        return await self.text_document_code_action_async(params)

    async def hover(self, file, position):
        params = types.HoverParams(types.TextDocumentIdentifier(file.as_uri()), position)
        while not (shown := await self.text_document_hover_async(params)):
            await asyncio.sleep(0.1)
        return shown.contents.value


async def mend_an_unsaved_section(editor, part):
    editor.open(part, PART)
    (finding,) = await editor.diagnostics(part, 1)
    assert (finding.code, finding.severity) == ("refuted", types.DiagnosticSeverity.Error)
    assert finding.range == types.Range(types.Position(1, 6), types.Position(1, 42))  # the emoji counts as two
    assert "counterexample" in await editor.hover(part, types.Position(1, 8))
    (fix,) = await editor.actions(part, finding.range)
    editor.apply(part, fix)
    await editor.diagnostics(part, 0)
    shown = await editor.hover(part, types.Position(1, 8))
    assert shown.startswith("```text\nproved\n") and " 1. " in shown


async def add_a_missing_hypothesis(editor, note):
    editor.open(note, NOTE)
    (finding,) = await editor.diagnostics(note, 1)
    assert finding.severity == types.DiagnosticSeverity.Warning and "2/L" in finding.message
    (declare,) = await editor.actions(note, finding.range)
    assert declare.title.startswith("Declare: assume")
    editor.apply(note, declare)
    await editor.diagnostics(note, 0)
    assert "proved" in await editor.hover(note, types.Position(3, 5))


def test_findings_are_shown_explained_and_mended(tmp_path):
    (tmp_path / "main.tex").write_text(MAIN)
    (tmp_path / "part.tex").write_text("")

    async def session():
        editor = Editor()
        await editor.start_io(sys.executable, "-m", "sgdcheck", "lsp", "--jobs", "0")
        try:
            await editor.initialize_async(types.InitializeParams(types.ClientCapabilities()))
            async with asyncio.timeout(200):
                await mend_an_unsaved_section(editor, tmp_path / "part.tex")
                await add_a_missing_hypothesis(editor, tmp_path / "never saved.md")
        finally:
            await editor.shutdown_async(None)
            editor.exit(None)
            await editor.stop()

    asyncio.run(session())
    assert (tmp_path / "part.tex").read_text() == ""
