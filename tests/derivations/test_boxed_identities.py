"""Each boxed identity is derived in SymPy, and checked under Hypothesis. The kernel proves it with the other claims."""

import importlib
import re
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, given, seed, settings

from sgdcheck import check, derivations, instances
from sgdcheck.derivations.least_squares import in_sympy as least_squares
from sgdcheck.derivations.minibatch import in_sympy as minibatch
from sgdcheck.prover.prove import theorem_of

DERIVATIONS = minibatch.DERIVATIONS | least_squares.DERIVATIONS
SETTINGS = settings(
    database=None, deadline=None, phases=[Phase.generate, Phase.shrink], suppress_health_check=[HealthCheck.too_slow]
)
boxed = pytest.mark.parametrize("claim", DERIVATIONS, ids=lambda claim: claim.id)


def assert_holds_on_instances(claim, count, large=False):
    @seed(0)
    @settings(SETTINGS, max_examples=count)
    @given(instances(claim, large=large))
    def holds(example):
        assert example.holds

    holds()


@boxed
def test_sympy_derives_the_printed_formula_and_the_kernels(claim):
    DERIVATIONS[claim]()


@boxed
def test_it_holds_on_every_outcome_of_small_instances(claim):
    assert_holds_on_instances(claim, 50)


@boxed
def test_it_holds_on_samples_of_large_instances(claim):
    assert_holds_on_instances(claim, 6, large=True)


# For each box: its module, the one place where its formula is written, a wrong version, and the least failing sizes.
MISPRINTS = {
    "minibatch.unbiased": (
        "minibatch.with_replacement",
        "unbiased_formula = true_gradient",
        "unbiased_formula = true_gradient / M",
        {"M": 2, "d": 1},
    ),
    "minibatch.variance-bound.exact": (
        "minibatch.with_replacement",
        "one_sample / M",
        "2 * one_sample / M",
        {"M": 1, "d": 1},
    ),
    "minibatch.pair-probability": (
        "minibatch.scalar",
        "M * (M - 1) / (N * (N - 1))",
        "M * M / (N * N)",
        {"N": 2, "M": 1},
    ),
    "minibatch.fpc-scalar": ("minibatch.scalar", "1 / M * (1 - M / N) * S2", "1 / M * S2", {"N": 2, "M": 1}),
    "minibatch.fpc-vector": (
        "minibatch.vector",
        "(1 - M / N) * population_variance",
        "(N - M) / (N - 1) * population_variance",
        {"N": 2, "M": 1, "d": 1},
    ),
    "least-squares.excess-risk": ("least_squares.risk", "1 / 2 * norm(w - w_star, H)", "norm(w - w_star, H)", {"d": 1}),
}


@pytest.fixture
def misprinted(monkeypatch):
    """Imports a note's derivations afresh, with one piece of a module's source replaced."""
    prefix = f"{derivations.__name__}."
    before = {name: module for name, module in sys.modules.items() if name.startswith(prefix)}

    def load(name, right, wrong):
        note = name.partition(".")[0]
        monkeypatch.delattr(derivations, note)
        for loaded in [loaded for loaded in sys.modules if loaded.startswith(prefix + note)]:
            del sys.modules[loaded]
        spec = importlib.util.find_spec(prefix + name)
        source = Path(spec.origin).read_text("utf-8")
        assert source.count(right) == 1
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        exec(compile(source.replace(right, wrong), spec.origin, "exec"), vars(module))
        return importlib.import_module(f"{prefix}{note}.in_sympy").DERIVATIONS

    yield load
    for name in [name for name in sys.modules if name.startswith(prefix)]:
        del sys.modules[name]
    sys.modules.update(before)


@boxed
def test_a_wrong_formula_fails_in_sympy_in_the_kernel_and_under_hypothesis(claim, misprinted):
    *edit, least_sizes = MISPRINTS[claim.id]
    ((wrong, derivation),) = (pair for pair in misprinted(*edit).items() if pair[0].id == claim.id)

    with pytest.raises(AssertionError, match="differs from `printed`") as in_sympy:
        derivation()
    assert "`kernel`" not in str(in_sympy.value)

    assert theorem_of(claim.statement) and not theorem_of(wrong.statement)
    assert check(wrong).verdict == "refuted"

    with pytest.raises(AssertionError) as under_hypothesis:
        assert_holds_on_instances(wrong, 50)
    shrunk = "\n".join(under_hypothesis.value.__notes__)
    for name, size in least_sizes.items():
        assert re.search(f" {name} = {size}[,:]", shrunk)
