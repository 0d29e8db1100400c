from sgdcheck import E, Pr, check, define, derive, family, indices, is_in, mean, sizes, subset, total
from sgdcheck import E, Var, check, draw, norm, reals, sizes, vectors
from sgdcheck import E, check, define, identity, indices, joint, norm, reals, sizes, span, vectors
from sgdcheck import bernoulli, span
from sgdcheck import chain, find_the_wrong_line
from sgdcheck import chain, find_the_wrong_line, inner
from sgdcheck import define, family, indices, mean, random_index, total
from sgdcheck import draw
from sgdcheck import exercise
from sgdcheck import norm
from sgdcheck import permutation
from sgdcheck import random_index
from sgdcheck import recursion
from sgdcheck.applied import least_squares
from sgdcheck.applied import minibatch_variance
from sgdcheck.derivations.least_squares.conclusion import sharp_tail_average_bound
from sgdcheck.derivations.sampling import stratified_estimate, stratified_formula
from sgdcheck.derivations.theory.rates import strongly_convex_rate
from sgdcheck.reports import figures
from sgdcheck.runner import run
