from sgdcheck import E, claim, define, family, indices, mean, sizes, subset, total

N, M = sizes("N M")
i = indices("i")
x = family("x", N)        # any N numbers
S = subset("S", N, M)     # M of the indices 1..N, drawn without replacement

x_bar = define(r"\bar{x}", mean(x))
S2 = define("S^2", total((x[i] - x_bar) ** 2, i, 1, N) / (N - 1))
variance = E((mean(x, over=S) - x_bar) ** 2)

fpc = claim("sample-mean.variance", variance.equals((1 - M / N) * S2 / M))

from sgdcheck import chain, draw, norm, reals

d, sigma = sizes("d"), reals(r"\sigma")
X = draw("X", d, over=M)

claim(
    "noise.averaged",
    chain(E(norm(mean(X)) ** 2))
    .equals(total(E(norm(X[i]) ** 2), i, 1, M) / M**2, why="the cross terms have mean zero")
    .at_most(sigma**2 / M, why="each of the M terms is at most σ²"),
    assuming=[E(X).equals(0), E(norm(X) ** 2) <= sigma**2],
    title="Averaging divides the variance by M",
)

from sgdcheck import induction, recursion, span

t = indices("t")
gamma, w0 = reals(r"\gamma w_0")
noise = draw(r"\xi", over=span(t, 1))
w = recursion("w", t, w0, lambda w: (1 - gamma) * w[t - 1] + gamma * noise[t])
setting = [E(noise).equals(0), E(noise**2) <= sigma**2, gamma > 0, gamma <= 1]

one_step = claim(
    "scalar-sgd.step",
    E(w[t + 1] ** 2) <= (1 - gamma) * E(w[t] ** 2) + gamma**2 * sigma**2,
    assuming=setting,
    for_all=t,
)

claim(
    "scalar-sgd.rate",
    E(w[t] ** 2) <= (1 - gamma) ** t * w0**2 + gamma * sigma**2,
    assuming=setting,
    for_all=t,
    by=[induction(t), one_step],
)

from sgdcheck import erratum

erratum(
    "sample-mean.no-correction",
    variance.equals(S2 / M),
    remark="The members of a subset are not independent.",
    correction=fpc,
    severity="misstatement",
)
