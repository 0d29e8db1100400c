"""AdaGrad

Each coordinate is divided by the root of the sum of its squared gradients so far. The gradients may be any vectors.
"""

from sgdcheck import (absolute, block, define, divide, family, hadamard, indices, inner, ones, reals, recursion, sizes,
    span, sqrt, total)

d = sizes("d")
t, T, j = indices("t T j")
epsilon = reals(r"\epsilon")
g = family("g", span(t, 1), d)
s = recursion("s", t, 0, lambda s: s[t - 1] + hadamard(g[t], g[t]))
step = define("u", divide(g[t], sqrt(s[t]) + epsilon * ones(d)), index=t)

note = block("adagrad", source="classical", for_all=[t, T, j], assuming=epsilon > 0)

bounded_step = note.claim("bounded-step", "No coordinate moves by more than the learning rate",
    absolute(step[t].entry(j)) <= 1,
    why="the sum of squares has the present gradient among its terms")

summed_steps = note.claim("summed-steps", "The sum that the regret bound needs",
    total(inner(g[t], step[t]), t, 1, T) <= 2 * total(sqrt(s[T].entry(j)), j, 1, d),
    why="in each coordinate a/√(S + a) is at most 2√(S + a) − 2√S, and that telescopes", headline=True)
