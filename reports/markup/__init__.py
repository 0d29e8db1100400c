"""Words, formulas and results as MathML and Markdown."""
