"""Proof search. Nothing here is trusted: the kernel replays what it finds."""
