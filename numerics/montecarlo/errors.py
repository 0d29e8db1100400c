"""Why a statement could not be sampled. None of these is evidence about the statement."""


class NotSampled(Exception):
    """The message says why, in words for the user."""


class Unsupported(NotSampled):
    """No instance of any size would help."""


class SharedDraws(Unsupported):
    """What is conditioned on cannot be held fixed while the other draws are made again."""


class TooLarge(NotSampled):
    """The work or the memory allowed is not enough at this size."""


class Unsuitable(NotSampled):
    """This instance breaks an assumption, or leaves a term undefined."""
