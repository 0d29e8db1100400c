"""Give a display its meaning in a scope. The way in is `elaborator.elaborate`."""
