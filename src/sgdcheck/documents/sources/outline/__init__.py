"""The outline of a document: its sections, theorems, proofs and paragraphs.

The scanner leaves a `transcript` of what the page shows. `latex` or `markdown` reads its markup into a `tree`,
`leads` adds the theorems that are only typed as such, and `assembly` gives the paragraphs in reading order.
"""
