"""Sampling with replacement

The point θ is fixed. A batch is M independent samples from any law, and the gradient g(z) of one sample is an unknown
function of it. Averaging keeps the mean and divides the variance by M.
"""

from sgdcheck import E, Term, block, chain, define, function, inner, norm, sample, total, vectors

from .setting import M, d, i, j, sigma

note = block("minibatch", source="§2.1.2", for_all=[i, j])

z = sample("z", over=M)
g = function("g", "sample", shape=d)
true_gradient = vectors(r"\nabla{F}", d)

batch_gradient = define("g^{(M)}", 1 / M * total(g(z[i]), i, 1, M))
batch_mean = E(batch_gradient)
batch_variance = E(norm(batch_gradient - true_gradient) ** 2)
sample_variance = E(norm(g(z) - true_gradient) ** 2)

unbiased_sample = E(g(z)).equals(true_gradient)
bounded_noise = sample_variance <= sigma**2

# The note starts from a loss, and then forgets everything about g but that it is a function of the sample.
loss = function(r"\ell", "sample", d)
theta = vectors(r"\theta_t", d)
loss_gradient = define("g", loss.gradient(z, theta), of=z)

note.claim("batch-gradient", "The mini-batch gradient is a mean of sample gradients",
    (1 / M * total(loss.gradient(z[i], theta), i, 1, M)).equals(1 / M * total(loss_gradient(z[i]), i, 1, M)),
    why="g(z) is short for the gradient of the loss of z at the current point", source="§2.1, line 33")

unbiased_formula = true_gradient

unbiased = note.claim("unbiased", "A mini-batch gradient is unbiased",
    chain(batch_mean)
    .equals(E(1 / M * total(g(z[i]), i, 1, M)), why="the definition of the batch gradient")
    .equals(1 / M * total(E(g(z[i])), i, 1, M), why="expectation is linear")
    .equals(1 / M * M * true_gradient, why="each of the M samples is unbiased")
    .equals(unbiased_formula, why="M cancels"),
    assuming=unbiased_sample, headline=True, source="§2.1.1, lines 35 and 36")

X = define("X", g(z[i]) - true_gradient, index=i)
noise_sum = total(X[i], i, 1, M)

note.claim("noise-centred", "Each sample's noise has mean zero",
    E(X[i]).equals(0),
    assuming=unbiased_sample,
    why="the noise is a sample gradient less its mean", line=39)

note.claim("batch-noise", "The batch's noise is the mean of the samples' noises",
    (batch_gradient - true_gradient).equals(1 / M * noise_sum),
    why="the true gradient is the mean of M copies of itself", line=39)

note.claim("batch-noise-variance", "The variance in terms of the noises",
    batch_variance.equals(E(norm(1 / M * noise_sum) ** 2)),
    why="equal vectors have equal mean squares", line="41 to 44")

note.claim("square-of-sum", "The squared norm of a sum",
    (norm(noise_sum) ** 2).equals(
        total(norm(X[i]) ** 2, i, 1, M) + 2 * total(total(inner(X[i], X[j]), j, i + 1, M), i, 1, M)),
    why="multiplying out gives each square once and each pair twice", line=45)

note.claim("expected-square-of-sum", "The expected squared norm of a sum",
    E(norm(noise_sum) ** 2).equals(
        total(E(norm(X[i]) ** 2), i, 1, M) + 2 * total(total(E(inner(X[i], X[j])), j, i + 1, M), i, 1, M)),
    why="expectation is linear", line=46)

zero = 0 * true_gradient

note.claim("cross-terms", "The noises of two samples are uncorrelated",
    chain(E(inner(X[i], X[j])))
    .equals(E(X[i].T * X[j]), why="the inner product as a matrix product")
    .equals(E(X[i].T * E(X[j], given=X[i])), why="condition on the first factor")
    .equals(E(X[i].T * E(X[j])), why="different samples are independent")
    .equals(E(X[i].T * zero), why="the noise has mean zero")
    .equals(0, why="a product with the zero vector"),
    assuming=[unbiased_sample, i.differs_from(j)], line=47)

note.claim("variances-add", "The variances of independent samples add",
    E(norm(noise_sum) ** 2).equals(total(E(norm(X[i]) ** 2), i, 1, M)),
    assuming=unbiased_sample,
    why="every cross term has mean zero", line=47)

note.claim("each-variance", "Every sample has the same variance",
    chain(E(norm(X[i]) ** 2))
    .equals(E(norm(X[1]) ** 2), why="the samples have one law")
    .equals(sample_variance, why="which is the law of z")
    .at_most(sigma**2, why="the assumption on the noise"),
    assuming=bounded_noise, line=48)

note.claim("sum-variance", "The variance of the sum",
    E(norm(noise_sum) ** 2) <= M * sigma**2,
    assuming=[unbiased_sample, bounded_noise],
    why="M variances add, and each is at most σ²", line=48)


def variance_formula(one_sample: Term) -> Term:
    """From one sample's variance, or from a bound on it."""
    return one_sample / M


variance_bound_formula = variance_formula(sigma**2)

variance_bound = note.claim("variance-bound", "The variance of a mini-batch gradient is at most σ²/M",
    chain(batch_variance)
    .equals(E(norm(1 / M * noise_sum) ** 2), why="the batch's noise is the mean of the samples' noises")
    .equals(1 / M**2 * E(norm(noise_sum) ** 2), why="a factor leaves a squared norm as its square")
    .at_most(1 / M**2 * M * sigma**2, why="the bound on the variance of the sum")
    .equals(variance_bound_formula, why="one M cancels"),
    assuming=[unbiased_sample, bounded_noise],
    remarks=["The note's box conditions on the current point. Here that point is fixed, which comes to the same."],
    headline=True, line="49 and 50")

exact_variance = note.claim("variance-bound.exact", "The variance is exactly 1/M of one sample's",
    batch_variance.equals(variance_formula(sample_variance)),
    assuming=unbiased_sample,
    why="the same steps, with one sample's variance kept in place of its bound", line=51)

note.claim("smaller-bound", "A batch's bound is no larger than one sample's",
    variance_bound_formula <= sigma**2,
    assuming=M >= 1,
    why="M is at least 1", line=51)
