"""From the span of a formula to its clean text, its labels, and whether it is a display."""
