"""The lessons, with their exercises and figures."""
