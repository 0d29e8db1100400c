"""Mini-batch gradients and the finite population correction

A check of the note 随机梯度下降初步 (an introduction to SGD), link by link from its line 28 on. The note finds the
mean and the variance of a mini-batch gradient, first for independent samples and then for a subset of a finite data
set. Its earlier lines are general theory, and are checked with the convergence rates.
"""

SECTIONS = ("with_replacement", "scalar", "vector", "shuffling", "rederived")
