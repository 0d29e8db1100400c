"""The results again, from the model alone

Here no formula of the note is an input. The kernel computes each closed form from the sampling model, and it is
only then compared with the printed one. The same computation gives three moments that the note does not have.
"""

from sgdcheck import Cov, E, block, derive

from . import with_replacement as independent
from .scalar import both_drawn, fpc_scalar_formula, pair_formula
from .setting import X_bar, batch_gradient, batch_variance, bounded_spread, i, j, possible_batch, scalar_variance, x_bar
from .vector import fpc_bound_formula, fpc_vector_formula

note = block("minibatch", source="not in the note")

# With replacement
batch_mean = derive(independent.batch_mean, assuming=[independent.unbiased_sample])

note.claim("unbiased.derived", "The mean of a batch, derived",
    batch_mean.term.equals(independent.unbiased_formula),
    assuming=independent.unbiased_sample,
    why="the derived mean, against the printed one", source="§2.1.1, line 36")

independent_variance = derive(independent.batch_variance, assuming=[independent.unbiased_sample])

note.claim("variance-bound.derived", "The variance with replacement, derived",
    independent_variance.term <= independent.variance_bound_formula,
    assuming=[independent.unbiased_sample, independent.bounded_noise],
    why="the derived variance, against the printed bound", source="§2.1.2, line 50")

# Without replacement: the probability comes from counting subsets.
pair = derive(both_drawn, assuming=[i.differs_from(j)])

note.claim("pair-probability.derived", "The pair probability, derived",
    pair.term.equals(pair_formula),
    assuming=possible_batch,
    why="the derived probability, against the printed one", source="§2.2.2, line 70")

fpc_scalar = derive(scalar_variance)

note.claim("fpc-scalar.derived", "The finite population correction, derived",
    fpc_scalar.term.equals(fpc_scalar_formula),
    assuming=possible_batch,
    why="the derived variance, against the printed one", source="§2.2.2, line 74")

fpc_vector = derive(batch_variance)

note.claim("fpc-vector.derived", "The correction for vectors, derived",
    fpc_vector.term.equals(fpc_vector_formula),
    assuming=possible_batch,
    why="the derived variance, against the printed one", source="§2.2.3, line 83")

note.claim("fpc-bound.derived", "The variance bound without replacement, derived",
    fpc_vector.term <= fpc_bound_formula,
    assuming=[*possible_batch, bounded_spread],
    why="the derived variance, against the printed bound", source="§2.2.3, line 84")

# Beyond the note. Each claim sets the derived form against the model, so that enumeration confirms it.
third_moment = derive(E((X_bar - x_bar) ** 3))
fourth_moment = derive(E((X_bar - x_bar) ** 4))
covariance = derive(Cov(batch_gradient))

note.claim("third-moment", "The third central moment of the sample mean",
    E((X_bar - x_bar) ** 3).equals(third_moment.term),
    why="count the subsets that hold one, two or three given indices")

note.claim("fourth-moment", "The fourth central moment of the sample mean",
    E((X_bar - x_bar) ** 4).equals(fourth_moment.term),
    why="count the subsets that hold up to four given indices")

note.claim("covariance-matrix", "The covariance matrix of the batch gradient",
    Cov(batch_gradient).equals(covariance.term),
    why="the same count as for the variance, with outer products for squares")
