"""Terms as LaTeX and as plain text."""

from sgdcheck.language.nodes import Node


def text(node: Node) -> str:
    return getattr(node, "name", None) or f"{type(node).__name__}{node.values()}"


def latex(node: Node) -> str:
    return text(node)
