from sgdcheck import Var, check, define, derive, family, indices, mean, sizes, subset, total

N, M = sizes("N M")
i = indices("i")
x = family("x", N)
batch_mean = mean(x, over=subset("S", N, M))
S2 = define("S^2", total((x[i] - mean(x)) ** 2, i, 1, N) / (N - 1))

result = check(Var(batch_mean).equals(S2 / M))
assert result.verdict == "refuted"
print(result.counterexample.values, result.counterexample.lhs, result.counterexample.rhs)

variance = derive(Var(batch_mean))
print(variance.expr, variance.conditions)

assert check(Var(batch_mean).equals((1 - M / N) * S2 / M)).verdict == "proved"

from sgdcheck import E, reals, recursion, span

t = indices("t")
eta, w0 = reals(r"\eta w_0")
batches = subset("S", N, M, over=span(t, 1))
w = recursion("w", t, w0, lambda w: w[t - 1] - eta * (w[t - 1] - mean(x, over=batches[t])))

bias = (E(w[t]) - mean(x)).equals((1 - eta) ** t * (w0 - mean(x)))
assert check(bias, assuming=[eta > 0, eta < 1], for_all=t).verdict == "proved"
