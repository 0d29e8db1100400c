"""Why a term has no value on an instance. None of these says anything against a statement."""


class NoValue(Exception):
    """The instance is skipped."""


class Undefined(NoValue):
    """A denominator is zero, a matrix is singular, a series diverges, and so on."""


class OutOfRange(Undefined):
    """An index lies outside the range of its family."""


class OutOfReach(NoValue):
    """The term may well have a value, but exact arithmetic on a finite instance cannot give it."""


class TooManyOutcomes(OutOfReach):
    """One array would hold more outcomes than the budget allows."""


class TooMuchWork(OutOfReach):
    """The budget of steps for one instance is spent."""
