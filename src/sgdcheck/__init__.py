"""A proof checker for the mathematics of stochastic gradient descent.

The names in `__all__` are the public API. They load on first use, so that the command starts quickly.
"""

import sys
from importlib import import_module
from typing import Any

from sgdcheck.former_names import FormerNames
from sgdcheck.frontends.display import install_views

sys.meta_path.append(FormerNames())
install_views()

_PUBLIC = {
    "sgdcheck.language.blocks": "block",
    "sgdcheck.language.claims": "chain claim erratum",
    "sgdcheck.language.declare": """bernoulli define draw family function indices integers joint matrices normal
        oracle permutation random_index reals recursion sample sizes span subset symmetric vectors""",
    "sgdcheck.language.functions": """Cov E Pr Var absolute all_of binomial cite clip converges convex diverges exp
        for_every gradient have identity indicator induction inner is_in limit lipschitz lipschitz_hessian
        log maximum mean minimum norm past
        product replacing series smooth sqrt strongly_convex total tr""",
    "sgdcheck.language.events": "any_of",
    "sgdcheck.language.integrals": "integral",
    "sgdcheck.language.nodes": "IllFormed",
    "sgdcheck.language.arrays": "array",
    "sgdcheck.language.primitives.convex": "convex_set project",
    "sgdcheck.language.primitives.elementwise": "diag divide hadamard ones sign unit_vector",
    "sgdcheck.language.primitives.spectral": "condition_number det lambda_max lambda_min spectral_radius",
    "sgdcheck.language.primitives.hyperbolic": "tanh",
    "sgdcheck.language.printing": "latex",
    "sgdcheck.explain.sympy_bridge": "to_sympy",
    "sgdcheck.language.terms": "Term",
    "sgdcheck.language.orders": "big_o",
    "sgdcheck.language.tuning": "minimum_is",
    "sgdcheck.explain.derive": "derive",
    "sgdcheck.frontends.api": "check instances",
    "sgdcheck.engine.runner": "run",
    "sgdcheck.reports.course.exercises": "exercise find_the_wrong_line",
}
_HOME = {name: module for module, names in _PUBLIC.items() for name in names.split()}

__all__ = sorted(_HOME)


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module 'sgdcheck' has no attribute {name!r}")
    return getattr(import_module(_HOME[name]), name)


def __dir__() -> list[str]:
    return __all__
