"""A document as the statements that it makes."""

from __future__ import annotations

from pathlib import Path

from sgdcheck.documents.document import Document, DocumentError, Item, Unread

__all__ = ["Document", "DocumentError", "Item", "Unread", "read"]


def read(
    path: str | Path,
    declarations: str | Path | None = None,
    macros: str | Path | None = None,
    inline: bool = False,
    encoding: str = "utf-8",
) -> Document:
    """The links of a document. Raises `DocumentError` if a file cannot be read or a declaration is wrong."""
    raise DocumentError(f"{path}:1: reading formulas is not available yet")
