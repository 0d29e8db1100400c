from sgdcheck import E, Var, claim, draw, indices, mean, sizes, total

n, i = sizes("n"), indices("i")
X = draw("X", over=n)  # n independent draws from any law
scatter = total((X[i] - mean(X)) ** 2, i, 1, n)

claim("bessel", E(scatter / (n - 1)).equals(Var(X)))
