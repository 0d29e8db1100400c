"""Momentum on a quadratic

Along an eigenvector of the Hessian, with the eigenvalue λ, the heavy-ball method is a linear recursion on two iterates.
For a whole range of λ its rate is √β, and does not depend on λ.
"""

from sgdcheck import array, block, define, det, indices, reals, recursion, spectral_radius, sqrt

t = indices("t")
alpha, beta, lam, x0 = reals(r"\alpha \beta \lambda x_0")
x = recursion("x", t, [x0, x0], lambda x: x[t - 1] - alpha * lam * x[t - 1] + beta * (x[t - 1] - x[t - 2]))
M = define("M", array([[1 + beta - alpha * lam, -beta], [1, 0]]))

note = block("momentum", source="classical", for_all=t)

stacked = note.claim("stacked", "Two iterates follow a linear map",
    array([x[t + 2], x[t + 1]]).equals(M * array([x[t + 1], x[t]])),
    why="the first row is the step, and the second only moves an iterate down")

determinant = note.claim("determinant", "The product of its eigenvalues is β",
    det(M).equals(beta),
    why="the curvature stands opposite a zero")

rate = note.claim("rate", "The rate of the heavy-ball method",
    spectral_radius(M).equals(sqrt(beta)),
    assuming=[beta >= 0, (1 - sqrt(beta)) ** 2 <= alpha * lam, alpha * lam <= (1 + sqrt(beta)) ** 2],
    why="the discriminant is not positive, so the two eigenvalues have the same modulus", headline=True)
