"""How much input is accepted. docs/reference/formats.md states the same numbers."""

FILE_BYTES = 2_000_000
NOTEBOOK_BYTES = 50_000_000  # outputs count, and they hold images
FORMULA_CHARACTERS = 20_000  # before and after macros are expanded
NESTING = 50  # brackets and braces in one formula
EXPANSIONS = 2_000  # macro calls in one formula
DOCUMENT_TOKENS = 2_000_000  # what macros may add to a whole document
GROUPS = 255  # open at once, as in TeX
CALL_DEPTH = 20  # macros that call macros, outside formulas
INPUT_FILES = 200
INPUT_DEPTH = 16
