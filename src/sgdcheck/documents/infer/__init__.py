"""Declarations from a document's own formulas and prose. The way in is `inference.Inference`."""
