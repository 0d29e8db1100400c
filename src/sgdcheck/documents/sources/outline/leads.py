"""Find the theorems and proofs that no markup fences, by the words that lead them: "**Lemma 2** (name).", "证明："."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from sgdcheck.documents.sources.contents import Block, BlockKind, Formula, Part
from sgdcheck.documents.sources.outline import vocabulary
from sgdcheck.documents.sources.outline.tree import REFERENCE, Node, Run, cut, is_display, spelling, trimmed
from sgdcheck.documents.sources.tokens import CHINESE

NAME = "(?i:" + "|".join(sorted(vocabulary.KINDS, key=len, reverse=True)) + ")"
NUMBER = r"(?>(?:[A-Z]\.?)?\d+(?:[.-]\d+)*[a-z']?(?![A-Za-z])|[A-Z](?![A-Za-z])|[一二三四五六七八九十]+)"
_PROOF = "(?i:" + "|".join(vocabulary.NAMES["proof"].split()) + ")"
_STOP = r"(?:\.(?!\d)|[:：。．]|[—–-] )"
_BRACKETED = r"[(（\[【](?P<title>(?:[^()（）\[\]【】]|[(\[][^()\[\]]*[)\]]){1,150})[)）\]】]"
_LEADS = [
    re.compile(pattern)
    for pattern in (
        rf"(?P<title>(?P<name>{_PROOF})(?: sketch| idea)? (?:of|for|to) (?:[^.:：]|\.(?=\d)){{1,80}}) ?(?:{_STOP}|$) ?",
        rf"(?P<title>{NAME} ?(?:{NUMBER}|{REFERENCE})? ?的?(?P<name>证明)) ?(?:{_STOP}|$| ) ?",
        rf"【?(?P<name>{NAME})(?: sketch)?(?![a-z]) ?(?P<number>{NUMBER})?(?:\.? ?{_BRACKETED})? ?(?:{_STOP}|】|$) ?",
        # With no stop, a new sentence has to follow: "Lemma 2 Let", but not "Lemma 2 shows" or "定理 2 表明".
        rf"(?P<name>{NAME}) ?(?P<number>{NUMBER})(?: ?{_BRACKETED} ?| )"
        rf"(?=[A-Z][a-z ]|\0|(?!{vocabulary.MENTION})[{CHINESE}])",
        rf"(?P<name>{_PROOF}) (?=[A-Z][a-z]|[{CHINESE}])",
    )
]
_LINE_START = re.compile(rf"(?:\*\*?|__?|<(?:b|strong|em)>){NAME}(?![a-z])|{_PROOF}[.:：]|{NAME} ?{NUMBER} ?[:：（]")
_END_OF_PROOF = re.compile(rf"(?:{vocabulary.END_OF_PROOF})[\s.。}})）]*$")
_CONTINUATION = re.compile(vocabulary.CONTINUATION)
_LEAD_REACH = 12  # parts
_PLAIN_KINDS = ("item", "aside")


class _Stretch(NamedTuple):
    """A heading, a fenced block or a lead, and what follows it up to the next."""

    start: Node | None
    following: list[Node | Run]
    led_by: Literal["heading", "words"] | None = None


class Lead(NamedTuple):
    kind: BlockKind
    name: str
    number: str
    title: tuple[Part, ...]
    rest: list[Part]

    def describe(self, block: Block) -> None:
        block.kind, block.name = self.kind, self.name
        block.number, block.title = self.number or block.number, self.title


def starts_line(line: str) -> bool:
    """Whether a line of Markdown starts a new paragraph, though no blank line is before it."""
    return bool(_LINE_START.match(line))


def lead_of(parts: Sequence[Part]) -> Lead | None:
    text = spelling(parts[:_LEAD_REACH])
    match = next(filter(None, (pattern.match(text) for pattern in _LEADS)), None)
    if match is None or match["name"].islower() or match["name"].lower() not in vocabulary.KINDS:
        return None
    groups = match.groupdict()
    if not groups.get("number") and match["name"] in vocabulary.NEED_A_NUMBER.split():
        return None
    title = trimmed(cut(parts, *match.span("title"))) if groups.get("title") else ()
    kind = vocabulary.KINDS[match["name"].lower()]
    return Lead(kind, match["name"], groups.get("number") or "", title, cut(parts, match.end()))


def fence_leads(node: Node) -> None:
    """Gather the children of a node that a lead governs in a node of their own."""
    for child in node.children:
        if isinstance(child, Node):
            fence_leads(child)
    if node.block.kind in ("aside", "algorithm") or node.is_restated:
        return
    _take_own_lead(node)
    stretches = _stretches(node.children)
    node.children = []
    for stretch, after in zip(stretches, [*stretches[1:], None], strict=True):
        start, following, led_by = stretch
        taken = 0
        if start and led_by:
            taken = _extent(start.block, following, after.start if after else None, led_by == "heading")
            start.children = following[:taken]
        node.children += [start, *following[taken:]] if start else following


def _stretches(children: list[Node | Run]) -> list[_Stretch]:
    stretches = [_Stretch(None, [])]
    for child in children:
        if isinstance(child, Node) and child.block.kind not in _PLAIN_KINDS:
            stretches.append(_Stretch(child, []))
            if child.level is not None and (led := _led_by_heading(child)):
                stretches.append(_Stretch(led, [], "heading"))
        elif isinstance(child, Run) and (lead := lead_of(child.parts)):
            stretches.append(_Stretch(_node_of(lead, child.parts[0]), [Run(lead.rest, child.labels)], "words"))
        else:
            stretches[-1].following.append(child)
    return stretches


def _node_of(lead: Lead, first: Part | Block) -> Node:
    return Node(Block(lead.kind, lead.name, lead.number, lead.title, [], first.start))


def _led_by_heading(heading: Node) -> Node | None:
    """A heading such as "Lemma 2: descent" starts a section, and in it a lemma."""
    lead = lead_of(heading.block.title)
    if lead is None:
        return None
    return _node_of(lead._replace(title=trimmed([*lead.title, *lead.rest])), heading.block)


def _take_own_lead(node: Node) -> None:
    """A fenced block may say what it is in its title, as an admonition does, or in its first words."""
    block, first = node.block, node.children[0] if node.children else None
    if node.level is None and (lead := lead_of(block.title)) and (block.kind == lead.kind or not block.name):
        lead._replace(title=trimmed([*lead.title, *lead.rest])).describe(block)
        return
    lead = lead_of(first.parts) if isinstance(first, Run) and not block.title else None
    if isinstance(first, Run) and lead and (block.kind == lead.kind or (block.kind, block.name) == ("remark", "")):
        lead.describe(block)
        first.parts = lead.rest


def _extent(block: Block, following: list[Node | Run], after: Node | None, has_heading: bool) -> int:
    """How many of the children up to the next start belong to a block."""
    if block.kind == "proof":
        return next((count for count, child in enumerate(following, 1) if _ends_proof(child)), len(following))
    if has_heading or (block.kind in ("theorem", "exercise") and after and _is_proof(after)):
        return len(following)
    count = 1
    while count < len(following) and _continues(following[count - 1], following[count]):
        count += 1
    return count


def _is_proof(node: Node) -> bool:
    lead = lead_of(node.block.title) if node.level is not None else None
    return (lead or node.block).kind == "proof"


def _continues(before: Node | Run, child: Node | Run) -> bool:
    if isinstance(child, Node) or not child.parts:
        return True
    if isinstance(before, Run) and spelling(before.parts).rstrip()[-1:] in ("", ":", "：", ",", "，"):
        return True
    return is_display(child.parts[0]) or bool(_CONTINUATION.match(spelling(child.parts[:1])))


def _ends_proof(child: Node | Run) -> bool:
    if isinstance(child, Node):
        return child.block.kind == "item" and bool(child.children) and _ends_proof(child.children[-1])
    last = trimmed(child.parts[-3:])[-2:]
    text = "".join(part.text.string if isinstance(part, Formula) else spelling([part]) for part in last)
    return bool(_END_OF_PROOF.search(text[-60:]))
