"""Least-squares SGD with a tail average

A check of the note Least Square SGD with Tail Average, a reading of Jain et al., arXiv:1710.09430, link by link. SGD
with a constant step γ runs on independent samples (x, y) of any law, and returns the mean of its last iterates. The
expected excess risk is at most a bias term, which decays geometrically, plus a variance term of order σ²d/T.

The standing assumptions are E[x(xᵀw* − y)] = 0, H ⪰ μI with μ > 0, E[xxᵀxxᵀ] ⪯ LH, Σ ⪯ σ²H and 0 < γ ≤ 1/L. The
noise need not be additive or independent of x, and H and Σ need not commute.
"""

SECTIONS = (
    "model",
    "risk",
    "rederived",
    "decomposition",
    "bias",
    "covariance",
    "averaging",
    "stationary",
    "windows",
    "conclusion",
)
