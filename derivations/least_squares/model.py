"""The model and its assumptions

The risk L(w) is half the mean squared error, and w* is its minimiser. H is the second moment of x, and Σ that of the
gradient at w*. The note uses the letter L for the risk and for the constant of the fourth-moment assumption.
"""

from sgdcheck import E, cite, claim, define, draw, have, norm, normal

from .setting import (
    H,
    I,
    L,
    Sigma,
    fourth_moment,
    gamma,
    k,
    mu,
    optimality,
    point,
    positive_mu,
    positive_step,
    risk,
    sigma,
    small_step,
    strong_convexity,
    w_star,
    x,
    y,
)

risk_gradient = claim(
    "least-squares.risk-gradient",
    risk.gradient(point).equals(E(x * (x.T * point - y))),
    why="the risk is a quadratic in w",
    title="The gradient of the risk",
    source="Introduction, lines 6 and 7",
)

claim(
    "least-squares.optimality",
    optimality,
    assuming=risk.gradient(w_star).equals(0),
    why="the gradient of the risk is zero at its minimiser",
    title="The optimality condition",
    source="Introduction, line 7",
)

noise = draw(r"\xi")
noisy_label = define("y", x.T * w_star + noise)

additive_noise = claim(
    "least-squares.additive-noise",
    E((noisy_label - x.T * w_star) ** 2 * x * x.T).equals(sigma**2 * H),
    assuming=[E(noise).equals(0), E(noise**2).equals(sigma**2)],
    why="the noise is independent of x, so the expectation factors",
    title="Additive noise gives Σ = σ²H",
    source="Introduction, line 10",
    remarks=["The note does not say that the noise is independent of x. Without that, Σ need not be σ²H."],
)

normal_label = define("y", x.T * w_star + normal(r"\xi", 0, sigma**2))

claim(
    "least-squares.additive-noise.normal",
    E((normal_label - x.T * w_star) ** 2 * x * x.T).equals(sigma**2 * H),
    why="normal noise is a special case",
    title="Normal noise gives Σ = σ²H",
    source="Introduction, line 10",
)

root = H ** (1 / 2)
whitened = H ** (-1 / 2) * Sigma * H ** (-1 / 2)

claim(
    "least-squares.noise-level",
    Sigma <= norm(whitened) * H,
    by=[
        cite("matrix root", H),
        cite("inverse root", H),
        cite("symmetric norm", whitened),
        root * whitened * root <= norm(whitened) * root * root,
    ],
    assuming=[positive_mu, strong_convexity],
    why="a symmetric matrix is at most its norm times I; multiply by the root of H on both sides",
    title="The note's definition of σ² gives Σ ⪯ σ²H",
    source="Introduction, line 9, and Risk Bound Decomposition, line 17",
    remarks=["From here on σ² is any number with Σ ⪯ σ²H. The note's is the least."],
)

step_size = (positive_step, small_step)

curvature = claim(
    "least-squares.curvature",
    H <= L * I,
    assuming=[fourth_moment, *step_size],
    why="L(LI − H) is the mean square of LI − xxᵀ, plus the slack in the fourth-moment assumption",
    title="The fourth-moment assumption implies H ⪯ LI",
    source="Introduction, lines 11 and 12",
    remarks=["The step size enters only to make L positive."],
)

rate_range = claim(
    "least-squares.rate-range",
    gamma * mu <= 1,
    assuming=[strong_convexity, fourth_moment, *step_size],
    by=have(mu <= L, by=curvature),
    why="μI ⪯ H ⪯ LI, so μ is at most L",
    title="The rate 1 − γμ is not negative",
    source="used in lines 29 and 38",
)

mean_step = I - gamma * H

step_powers = claim(
    "least-squares.step-powers",
    mean_step**k >= 0,
    assuming=[fourth_moment, *step_size],
    for_all=k,
    by=[curvature, cite("psd powers", mean_step)],
    why="γH ⪯ I, and each power is a congruence of the one two below it",
    title="Every power of I − γH is positive semidefinite",
    source="used in lines 42 and 51",
)

weighted_powers = claim(
    "least-squares.weighted-powers",
    mean_step**k * H >= 0,
    assuming=[fourth_moment, *step_size],
    for_all=k,
    by=[step_powers, cite("psd product", mean_step**k, H)],
    why="a product of two PSD matrices that commute",
    title="H times a power of the mean step is PSD",
    source="used in line 51",
)

step_contracts = claim(
    "least-squares.step-contracts",
    mean_step * mean_step <= (1 - gamma * mu) * I,
    assuming=[positive_mu, strong_convexity, fourth_moment, *step_size],
    why="H² is at most LH, and γL is at most 1",
    title="The mean step is a contraction",
    source="used for the series in lines 42 to 51",
)
