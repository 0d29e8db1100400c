"""What the sentences of a document say about its names."""
