"""The rules of the search, by topic. Every module here is imported by the registry."""
