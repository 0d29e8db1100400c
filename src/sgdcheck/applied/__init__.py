"""The proved formulas, evaluated on your own arrays."""

from sgdcheck.applied.arrays import DataError
from sgdcheck.applied.batches import BatchVariance, minibatch_variance
from sgdcheck.applied.moments import Risk
from sgdcheck.applied.regression import LeastSquares, TailAverage, least_squares

__all__ = ["BatchVariance", "DataError", "LeastSquares", "Risk", "TailAverage", "least_squares", "minibatch_variance"]
