"""The model, the algorithm and the standing assumptions."""

from sgdcheck import (
    E,
    define,
    identity,
    indices,
    joint,
    limit,
    norm,
    reals,
    recursion,
    sizes,
    span,
    total,
    vectors,
)

d = sizes("d")
t, T, j, k, tau = indices(r"t T j k \tau")
gamma, mu, L, sigma = reals(r"\gamma \mu L \sigma")
w0, w_star, point = vectors("w_0 w_* w", d)
I = identity(d)

# The data: (x[t], y[t]) is the sample of step t, and the bare (x, y) is one more.
x, y = joint({"x": d, "y": None}, over=span(t, 1))
risk = define("L", 1 / 2 * E((y - x.T * point) ** 2), of=point)
H = define("H", E(x * x.T))
Sigma = define(r"\Sigma", E((y - x.T * w_star) ** 2 * x * x.T))

optimality = E(x * (x.T * w_star - y)).equals(0)
positive_mu = mu > 0
strong_convexity = mu * I <= H
fourth_moment = E(x * x.T * x * x.T) <= L * H
bounded_noise = Sigma <= sigma**2 * H
positive_step = gamma > 0
small_step = gamma <= 1 / L

STANDING = (optimality, positive_mu, strong_convexity, fourth_moment, bounded_noise, positive_step, small_step)

strict_step = gamma * L < 1  # not a standing assumption: only the bounds that divide by 1 - γL need it

# The algorithm
w = recursion("w", t, w0, lambda w: w[t - 1] + gamma * (y[t] - x[t].T * w[t - 1]) * x[t])
tail_average = define(r"\bar{w}", 1 / (T - t) * total(w[j], j, t, T - 1), index=(t, T), where=t < T)
initial_distance = norm(w0 - w_star) ** 2

# The note writes w_t - w_* for three processes. Here b is the one with no noise, and v the one started at w_*.
B = define("B", I - gamma * x[t] * x[t].T, index=t)
xi = define(r"\xi", x[t] * (x[t].T * w_star - y[t]), index=t)
b = recursion("b", t, w0 - w_star, lambda b: B[t] * b[t - 1])
v = recursion("v", t, w_star - w_star, lambda v: B[t] * v[t - 1] - gamma * xi[t])

Sigma_at = define(r"\Sigma", E(xi[t] * xi[t].T), index=t)
C = define("C", E(v[t] * v[t].T), index=t)
C_inf = define(r"C_\infty", limit(C[t], t))

v_average = define(r"\bar{v}", 1 / T * total(v[j], j, 0, T - 1), index=T, where=T >= 1)
b_tail = define(r"\bar{b}", 1 / (T - t) * total(b[j], j, t, T - 1), index=(t, T), where=t < T)
v_tail = define(r"\bar{v}", 1 / (T - t) * total(v[j], j, t, T - 1), index=(t, T), where=t < T)

tail_excess_risk = E(risk(tail_average[t, T])) - risk(w_star)
