"""What formulas show before anything is declared: their names, and how those are put together."""
