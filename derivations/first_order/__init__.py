"""Projected, proximal, accelerated and adaptive steps

Four variations on the gradient step. Each has one inequality or identity from which its analysis follows.
"""

SECTIONS = ("projected", "proximal", "momentum", "adagrad")
