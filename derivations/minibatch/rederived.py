"""The results again, from the model alone

Here no formula of the note is an input. Each closed form is computed from the sampling model, as a SymPy expression,
and only then compared with the printed one. The same computation gives three moments that the note does not have.
"""

import sympy

from sgdcheck import Cov, E, Pr, claim, derive, is_in, to_sympy

from . import with_replacement as independent
from .scalar import both_drawn, fpc_scalar_formula, pair_formula
from .setting import S2, M, N, S, X_bar, batch_gradient, batch_variance, bounded_spread, i, j, scalar_variance, x_bar
from .vector import fpc_bound_formula, fpc_vector_formula

# With replacement
batch_mean = derive(E(independent.batch_gradient), assuming=[independent.unbiased_sample])

claim(
    "minibatch.unbiased.derived",
    batch_mean.term.equals(independent.true_gradient),
    assuming=independent.unbiased_sample,
    why="the derived mean, against the printed one",
    title="The mean of a batch, derived",
    source="§2.1.1, line 36",
)

independent_variance = derive(independent.batch_variance, assuming=[independent.unbiased_sample])

claim(
    "minibatch.variance-bound.derived",
    independent_variance.term <= independent.variance_bound_formula,
    assuming=[independent.unbiased_sample, independent.bounded_noise],
    why="the derived variance, against the printed bound",
    title="The variance with replacement, derived",
    source="§2.1.2, line 50",
    remarks=[f"In SymPy the variance is {independent_variance.expr}."],
)

# Without replacement: the two probabilities come from counting subsets.
single = derive(Pr(is_in(i, S)))
pair = derive(both_drawn, assuming=[i.differs_from(j)])

claim(
    "minibatch.pair-probability.derived",
    pair.term.equals(pair_formula),
    assuming=[M >= 1, M <= N],
    why="the derived probability, against the printed one",
    title="The pair probability, derived",
    source="§2.2.2, line 70",
    remarks=[f"In SymPy the probability is {pair.expr}."],
)

# The note's own steps, in SymPy: the squares add up to (N - 1) S², and the ordered pairs to minus that.
squares = (to_sympy(N) - 1) * to_sympy(S2)
expanded = (single.expr * squares - pair.expr * squares) / to_sympy(M) ** 2
factored = sympy.factor(expanded)

fpc_scalar = derive(scalar_variance)

claim(
    "minibatch.fpc-scalar.derived",
    fpc_scalar.term.equals(fpc_scalar_formula),
    assuming=[M >= 1, M <= N],
    why="the derived variance, against the printed one",
    title="The finite population correction, derived",
    source="§2.2.2, line 74",
    remarks=[
        f"In SymPy the note's steps give {expanded}, which factors as {factored}.",
        f"Straight from the model, the variance is {fpc_scalar.expr}.",
    ],
)

fpc_vector = derive(batch_variance)

claim(
    "minibatch.fpc-vector.derived",
    fpc_vector.term.equals(fpc_vector_formula),
    assuming=[M >= 1, M <= N],
    why="the derived variance, against the printed one",
    title="The correction for vectors, derived",
    source="§2.2.3, line 83",
    remarks=[f"In SymPy the variance is {fpc_vector.expr}."],
)

claim(
    "minibatch.fpc-bound.derived",
    fpc_vector.term <= fpc_bound_formula,
    assuming=[M >= 1, M <= N, bounded_spread],
    why="the derived variance, against the printed bound",
    title="The variance bound without replacement, derived",
    source="§2.2.3, line 84",
)

# Beyond the note. Each claim sets the derived form against the model, so that enumeration confirms it.
third_moment = derive(E((X_bar - x_bar) ** 3))
fourth_moment = derive(E((X_bar - x_bar) ** 4))
covariance = derive(Cov(batch_gradient))

claim(
    "minibatch.third-moment",
    E((X_bar - x_bar) ** 3).equals(third_moment.term),
    why="count the subsets that hold one, two or three given indices",
    title="The third central moment of the sample mean",
    source="not in the note",
    remarks=[f"In SymPy the moment is {third_moment.expr}."],
)

claim(
    "minibatch.fourth-moment",
    E((X_bar - x_bar) ** 4).equals(fourth_moment.term),
    why="count the subsets that hold up to four given indices",
    title="The fourth central moment of the sample mean",
    source="not in the note",
    remarks=[f"In SymPy the moment is {fourth_moment.expr}."],
)

claim(
    "minibatch.covariance-matrix",
    Cov(batch_gradient).equals(covariance.term),
    why="the same count as for the variance, with outer products for squares",
    title="The covariance matrix of the batch gradient",
    source="not in the note",
)
