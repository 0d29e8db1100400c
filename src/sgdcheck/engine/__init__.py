"""From files to results: loading, judging and the workers."""
