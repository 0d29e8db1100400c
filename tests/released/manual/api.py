import sympy

from sgdcheck import E, derive, family, mean, sizes, subset

N, M = sizes("N M")
x = family("x", N)
error = mean(x, over=subset("S", N, M)) - mean(x)

skew = derive(E(error**3))
m3 = sympy.Symbol("m_3")
assert skew.conditions == [sympy.Symbol("N") > 2]
assert m3 in skew.definitions
assert skew.subs({N: 10, M: 2}) == m3 / 6
