"""The refusal that every layer of the normal form can raise."""


class Unsupported(Exception):
    """The term has no normal form. That is never a verdict on it."""
