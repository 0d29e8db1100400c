"""Where a statement is defined, and whether that narrows it."""
