"""Give a source its paragraphs and labels, nest its sections, and tell what each proof proves."""

from __future__ import annotations

import re

from sgdcheck.documents.sources.contents import Block, Formula, Paragraph, Reference, Source, Words
from sgdcheck.documents.sources.outline import leads, vocabulary
from sgdcheck.documents.sources.outline.latex import LatexReader
from sgdcheck.documents.sources.outline.markdown import MarkdownReader
from sgdcheck.documents.sources.outline.tree import REFERENCE, Node, Run, TreeBuilder, spelling
from sgdcheck.documents.sources.text import Place
from sgdcheck.documents.sources.transcript import Transcript

_PROVABLE = ("theorem", "exercise")
# How a title names what is proved: "Proof of Lemma 2", "of the main theorem", "定理 2 的证明", or a bare reference.
_SUBJECT = re.compile(
    rf"(?i:(?:proof|solution|answer)(?: sketch| idea)? )?(?:(?P<of>of|for|to) (?:[\w()]+ ){{0,3}}?)??"
    rf"(?:(?P<name>{leads.NAME})(?<![Pp]roof)(?<!证明)(?![a-z])"
    rf" ?\(?(?:(?P<number>{leads.NUMBER})|{REFERENCE})?|{REFERENCE})"
)


def add_outline(source: Source, transcript: Transcript, preamble: str) -> None:
    document = Block("document", "", "", (), [], Place(1, 1, None, source.path))
    tree = TreeBuilder(transcript, source.formulas, document)
    if source.format == "latex":
        LatexReader(tree, preamble, set(source.macros.defined)).read()
    else:
        MarkdownReader(tree, is_plain=source.format == "text").read()
    root = tree.finish()
    leads.fence_leads(root)
    for formula in source.formulas:
        for label, _ in formula.labels:
            source.labels.setdefault(label, formula)
    assembly = _Assembly(source)
    assembly.add(root)
    if any(name.endswith("ref") for name in source.macros.defined):  # \lemmaref{a} is often \ref{lem:a}
        source.labels |= {label.partition(":")[2]: target for label, target in source.labels.items()} | source.labels
        source.labels.pop("", None)
    assembly.match_proofs()


class _Assembly:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.blocks = source.blocks
        self.titled: set[int] = set()  # the formulas of titles. A heading shares its title with the block that it leads

    def add(self, node: Node) -> None:
        self._enter(node.block)
        sections: list[Node] = []
        for child in node.children:
            if isinstance(child, Node) and child.level is not None:
                sections = [section for section in sections if (section.level or 0) < child.level]
            parent = sections[-1].block if sections else node.block
            if isinstance(child, Run):
                self._paragraph(child, parent)
            elif child.is_restated:
                self.blocks.append(child.block)
            elif child.level is not None or child.block.kind != "proof" or _has_content(child):
                child.block.parent = parent
                self.add(child)
                sections += [child] if child.level is not None else []
            else:  # a heading "Proof of ..." with a fenced proof under it
                for run in child.children:
                    if isinstance(run, Run):
                        self._paragraph(run, parent)

    def _enter(self, block: Block) -> None:
        self.blocks.append(block)
        self._register(block.labels, block)
        for part in block.title:
            if isinstance(part, Formula) and id(part) not in self.titled:
                self.titled.add(id(part))
                self.source.paragraphs.append(Paragraph(block, [part]))

    def _register(self, labels: list[str], block: Block) -> None:
        for label in labels:
            self.source.labels.setdefault(label, block)

    def _paragraph(self, run: Run, block: Block) -> None:
        labels = [label for label in run.labels if label and label not in self.source.labels]
        block.labels += labels
        self._register(labels, block)
        parts = run.parts[:-1] if run.parts and spelling(run.parts[-1:]) == " " else run.parts
        if parts:
            self.source.paragraphs.append(Paragraph(block, parts))

    def match_proofs(self) -> None:
        """The title of a proof decides, or else a theorem in its section, or else the title of that section."""
        unproved: list[Block] = []
        for block in self.blocks:
            if block.kind in _PROVABLE:
                unproved.append(block)
            elif block.kind == "proof":
                section = block.parent
                has_own = bool(unproved) and unproved[-1].parent is section
                is_titled = section and not has_own and (lead := leads.lead_of(section.title)) and lead.kind == "proof"
                subject = _subject(block) or (_subject(section) if section and is_titled else None)
                block.proves = self._named(*subject, unproved) if subject else unproved[-1] if unproved else None
                unproved = [theorem for theorem in unproved if theorem is not block.proves]

    def _named(self, subject: re.Match[str], titled: Block, unproved: list[Block]) -> Block | None:
        """A theorem that is named but not found is not in this document, and no other stands in for it."""
        if subject[0].endswith(REFERENCE):
            reference = next(part for part in titled.title if isinstance(part, Reference))
            target = self.source.labels.get(reference.label)
            while isinstance(target, Block) and target.kind in ("item", "section") and target.parent:
                led = [block for block in self.blocks if block.start == target.start and block.kind in _PROVABLE]
                target = led[0] if led else target.parent
            return target if isinstance(target, Block) and target.kind in _PROVABLE else None
        name, number = subject["name"].lower(), subject["number"]
        candidates = [block for block in self.blocks if block.number == number] if number else unproved[::-1]
        return next((block for block in candidates if block.kind in _PROVABLE and block.name.lower() == name), None)


def _subject(block: Block) -> tuple[re.Match[str], Block] | None:
    match = _SUBJECT.match(spelling(block.title))
    if match is None or (match["name"] and vocabulary.KINDS.get(match["name"].lower()) not in _PROVABLE):
        return None
    return match, block


def _has_content(node: Node) -> bool:
    has_formula = not all(isinstance(part, Words | Reference) for part in node.block.title)
    return has_formula or any(isinstance(child, Node) or child.parts for child in node.children)
