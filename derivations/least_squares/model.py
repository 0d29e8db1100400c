"""The model and its assumptions

The risk L(w) is half the mean squared error, and w* is its minimiser. H is the second moment of x, and Σ that of the
gradient at w*. The note uses the letter L for the risk and for the constant of the fourth-moment assumption.
"""

from sgdcheck import E, block, cite, define, draw, have, norm, normal

from .setting import (H, I, L, Sigma, fourth_moment, gamma, k, mu, optimality, point, positive_mu, positive_step, risk,
    sigma, small_step, strong_convexity, w_star, x, y)

note = block("least-squares", source="Introduction", for_all=k)

risk_gradient = note.claim("risk-gradient", "The gradient of the risk",
    risk.gradient(point).equals(E(x * (x.T * point - y))),
    why="the risk is a quadratic in w", line="6 and 7")

note.claim("optimality", "The optimality condition",
    optimality,
    assuming=risk.gradient(w_star).equals(0),
    why="the gradient of the risk is zero at its minimiser", line=7)

noise = draw(r"\xi")
noisy_label = define("y", x.T * w_star + noise)

additive_noise = note.claim("additive-noise", "Additive noise gives Σ = σ²H",
    E((noisy_label - x.T * w_star) ** 2 * x * x.T).equals(sigma**2 * H),
    assuming=[E(noise).equals(0), E(noise**2).equals(sigma**2)],
    why="the noise is independent of x, so the expectation factors",
    remarks=["The note does not say that the noise is independent of x. Without that, Σ need not be σ²H."], line=10)

normal_label = define("y", x.T * w_star + normal(r"\xi", 0, sigma**2))

note.claim("additive-noise.normal", "Normal noise gives Σ = σ²H",
    E((normal_label - x.T * w_star) ** 2 * x * x.T).equals(sigma**2 * H),
    why="normal noise is a special case", line=10)

root = H ** (1 / 2)
whitened = H ** (-1 / 2) * Sigma * H ** (-1 / 2)

note.claim("noise-level", "The note's definition of σ² gives Σ ⪯ σ²H",
    Sigma <= norm(whitened) * H,
    assuming=[positive_mu, strong_convexity],
    why="a symmetric matrix is at most its norm times I; multiply by the root of H on both sides",
    remarks=["From here on σ² is any number with Σ ⪯ σ²H. The note's is the least."],
    by=[cite("matrix root", H), cite("inverse root", H), cite("symmetric norm", whitened),
        root * whitened * root <= norm(whitened) * root * root],
    source="Introduction, line 9, and Risk Bound Decomposition, line 17")

step_size = (positive_step, small_step)

curvature = note.claim("curvature", "The fourth-moment assumption implies H ⪯ LI",
    H <= L * I,
    assuming=[fourth_moment, *step_size],
    why="L(LI − H) is the mean square of LI − xxᵀ, plus the slack in the fourth-moment assumption",
    remarks=["The step size enters only to make L positive."], line="11 and 12")

rate_range = note.lemma("rate-range", "The rate 1 − γμ is not negative",
    gamma * mu <= 1,
    assuming=[strong_convexity, fourth_moment, *step_size],
    why="μI ⪯ H ⪯ LI, so μ is at most L",
    by=have(mu <= L, by=curvature), used_in="lines 29 and 38")

mean_step = I - gamma * H

step_powers = note.lemma("step-powers", "Every power of I − γH is positive semidefinite",
    mean_step**k >= 0,
    assuming=[fourth_moment, *step_size],
    why="γH ⪯ I, and each power is a congruence of the one two below it",
    by=[curvature, cite("psd powers", mean_step)], used_in="lines 42 and 51")

weighted_powers = note.lemma("weighted-powers", "H times a power of the mean step is PSD",
    mean_step**k * H >= 0,
    assuming=[fourth_moment, *step_size],
    why="a product of two PSD matrices that commute",
    by=[step_powers, cite("psd product", mean_step**k, H)], used_in="line 51")

step_contracts = note.claim("step-contracts", "The mean step is a contraction",
    mean_step * mean_step <= (1 - gamma * mu) * I,
    assuming=[positive_mu, strong_convexity, fourth_moment, *step_size],
    why="H² is at most LH, and γL is at most 1", source="used for the series in lines 42 to 51")
