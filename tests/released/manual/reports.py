from sgdcheck import E, exercise, family, indices, mean, sizes, subset, total

N, M = sizes("N M")
i = indices("i")
x = family("x", N)
S = subset("S", N, M)
x_bar = mean(x)

task = exercise("Find the mean of a batch's total.", E(total(x[i], i, S)), using=[N, M, x_bar])

assert task.mark(M * x_bar)
assert task.mark(N * x_bar).result.verdict == "refuted"
assert task.mark(E(total(x[i], i, S))).heading == "Not allowed"

from sgdcheck import chain, find_the_wrong_line, reals

a, b = reals("a b")
steps = chain((a + b) ** 2).equals((a + b) * (a + b), why="a square").equals(a**2 + b**2, why="multiply out")

task = find_the_wrong_line("A first-year favourite.", steps)
assert task.mark(2)
assert not task.mark(1)
