"""Small edits that mend a false statement."""
