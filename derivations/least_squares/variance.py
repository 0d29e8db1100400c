"""The variance term

The inverse of 𝒯 takes H below I, and 𝒮 takes I below LH. So for γ < 1/L the series is at most a geometric one, which
bounds the stationary covariance, and with it the variance of the average.
"""

from sgdcheck import E, block, chain, cite, converges, have, induction, norm, series, total, tr

from . import bounds
from .averaging import average_variance, covariance_converges, neumann_series, powers, powers_converge
from .covariance import sharp_covariance_bound
from .model import mean_step, step_powers, weighted_powers
from .series_bound import NOT_AT_THE_BOUNDARY
from .setting import (STANDING, C_inf, H, I, L, T, d, fourth_moment, gamma, j, k, positive_step, sigma, small_step,
    strict_step, t, v_average)
from .stationary import M, S_op, T_invertible, T_op, operator_series, sandwiches_converge, terms_converge

note = block("least-squares", source="Variance Bound")
standing = note.given(STANDING)
strict = standing.given(strict_step)

with_exponent = standing.claim("series-exponent.corrected", "The series, with both its exponents",
    T_op.inverse(H).equals(gamma * series(mean_step**k * H * mean_step**k, k)),
    why="the series for the inverse, at M = H",
    by=[terms_converge.at({M: H}), sandwiches_converge.at({M: H}), operator_series.at({M: H})], line=51)

even_powers = gamma * series(mean_step ** (2 * k) * H, k)

sandwiched_H = (mean_step**k * H * mean_step**k).equals(mean_step ** (2 * k) * H)

weighted_converges = standing.lemma("weighted-series-converges", "The geometric series, times H, converges",
    converges(series(mean_step**k * H, k)),
    why="its partial sums are those of the geometric series, times H",
    by=[powers_converge, series(mean_step**k * H, k).equals(powers * H)], used_in="line 51")

even_converges = standing.lemma("even-powers-converge", "The series of the even powers converges",
    converges(series(mean_step ** (2 * k) * H, k)),
    why="it is the series of congruences at H, term for term",
    by=[sandwiches_converge.at({M: H}), have(sandwiched_H, by=induction(k)),
        series(mean_step ** (2 * k) * H, k).equals(series(mean_step**k * H * mean_step**k, k))],
    used_in="line 51")

all_powers = standing.lemma("weighted-series", "The geometric series, times H",
    (gamma * series(mean_step**k * H, k)).equals(I),
    why="the series of the powers is the inverse of γH",
    by=[powers_converge, weighted_converges, series(mean_step**k * H, k).equals(powers * H), neumann_series],
    used_in="line 51")

odd_powers = standing.lemma("odd-powers", "H times an odd power of the mean step is PSD",
    mean_step ** (2 * j + 1) * H >= 0,
    why="a case of the lemma for all powers",
    by=weighted_powers.at({k: 2 * j + 1}), for_all=j, used_in="line 51")

even_partial_sums = standing.lemma("even-partial-sums", "The partial sums of the even powers",
    gamma * total(mean_step ** (2 * k) * H, k, 0, j) <= I - mean_step ** (2 * j + 1),
    why="with the odd powers put in, the sum telescopes",
    by=[induction(j), odd_powers], for_all=j, used_in="line 51")

even_below_identity = standing.lemma("even-below-identity", "The partial sums of the even powers are at most I",
    gamma * total(mean_step ** (2 * k) * H, k, 0, j) <= I,
    why="the power that is taken away is PSD",
    by=[even_partial_sums, step_powers.at({k: 2 * j + 1})], for_all=j, used_in="line 51")

collected = standing.claim("even-powers", "The series for the inverse at H, in even powers",
    (gamma * series(mean_step**k * H * mean_step**k, k)).equals(even_powers),
    why="H commutes with I − γH",
    by=[sandwiches_converge.at({M: H}), even_converges, have(sandwiched_H, by=induction(k))], line=51)

standing.claim("inverse-bound", "The inverse at H is at most I",
    chain(even_powers)
    .at_most(gamma * series(mean_step**k * H, k), why="the odd powers add to it", by=all_powers)
    .equals(I, why="sum the geometric series", by=all_powers),
    by=[even_converges, even_below_identity, even_powers <= I], line=51)

series_as_printed = gamma * series(mean_step**k * H * mean_step, k)

printed_converges = standing.claim("printed-series-converges", "The series as printed converges",
    converges(series(mean_step**k * H * mean_step, k)),
    why="its partial sums are those of the geometric series, times a fixed matrix",
    by=[powers_converge, series(mean_step**k * H * mean_step, k).equals(powers * H * mean_step)], line=51)

standing.erratum("series-exponent", "A lost exponent in the series",
    T_op.inverse(H).equals(series_as_printed),
    remark="The last factor lacks its exponent k.",
    by=[T_invertible, printed_converges], correction=with_exponent, line=51)

standing.erratum("series-exponent.next-link", "The link after the lost exponent",
    series_as_printed.equals(even_powers),
    remark="The next link counts the exponent that was lost.",
    by=[printed_converges, even_converges], correction=collected, line=51)

note.claim("fourth-moment-operator", "𝒮 takes I below LH",
    S_op(I) <= L * H,
    assuming=fourth_moment,
    why="this is the fourth-moment assumption", line=52)

geometric = series((gamma * L) ** t * I, t)

geometric_converges = note.lemma("geometric-converges", "The geometric series of γL converges",
    converges(geometric),
    assuming=[positive_step, small_step, strict_step],
    why="its ratio γL lies between 0 and 1",
    by=cite("ratio test", geometric, (gamma * L) ** 2), used_in="line 53")

stationary_bound = strict.claim("stationary-bound", "The bound on the stationary covariance",
    chain(C_inf)
    .at_most(gamma * sigma**2 * geometric,
        why="the sharper bound holds at every time, and so in the limit",
        by=[covariance_converges, sharp_covariance_bound])
    .equals(bounds.covariance * I, why="sum the geometric series"),
    remarks=[NOT_AT_THE_BOUNDARY],
    by=geometric_converges, line=53)

variance_bound = strict.claim("variance-bound", "The bound on the variance term",
    E(norm(v_average[T], H) ** 2) <= bounds.variance,
    why="take the trace of the bound on the stationary covariance",
    remarks=[NOT_AT_THE_BOUNDARY],
    by=[covariance_converges, have(tr(C_inf) <= bounds.covariance * d, by=stationary_bound), average_variance],
    headline=True, for_all=T, line=54)
