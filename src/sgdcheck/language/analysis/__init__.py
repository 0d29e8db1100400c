"""Questions about the spelling of a term, each answered here for all but the kernel, which keeps its own answers."""
