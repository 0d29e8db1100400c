"""A document as its author wrote it, as HTML in which each relation sign that was judged is a link.

`markdown` and `latex` set the prose of the reader's transcript, in which macros are expanded and each formula is one
character. `formulas` sets those. All of the author's text is escaped: none of it becomes a tag or an address.
"""
