"""The kernel's signature: all that the prover and the explanations may import of it.

Nothing here can make a theorem except through `verify`. The rest lets a search look at goals in normal form and put
certificates together, and a mistake made with it costs only the proof.
"""

from sgdcheck.kernel.axioms.classical import THEOREMS
from sgdcheck.kernel.axioms.consequences import COCOERCIVITY, DESCENT_LEMMA, EXCHANGE, GRADIENT_INEQUALITY
from sgdcheck.kernel.axioms.eigenvalues import for_eigenvalue
from sgdcheck.kernel.codec import dump_proof, load_proof
from sgdcheck.kernel.logic.certificates import (
    Certificate,
    Checker,
    Combination,
    Conditioned,
    Copy,
    Entailed,
    Given,
    Multiple,
    Product,
    Refused,
    Square,
    Step,
    Total,
    parts_of,
)
from sgdcheck.kernel.logic.facts import (
    Fact,
    Frontier,
    guards_of,
    is_arithmetic,
    lower_proposition,
    may_bear_on,
    setting_for,
)
from sgdcheck.kernel.logic.proofs import Goal, Proof, Theorem, apply_rule, certificate, instance, is_assumed, verify
from sgdcheck.kernel.normal_form.algebra import Algebra, Draft
from sgdcheck.kernel.normal_form.atoms import FOLDED, has_sign, reciprocal
from sgdcheck.kernel.normal_form.calls import number, primitive_of, unknown
from sgdcheck.kernel.normal_form.cells import refine
from sgdcheck.kernel.normal_form.coefficients import ONE, ZERO, Coefficient
from sgdcheck.kernel.normal_form.forms import (
    ACTUAL,
    Affine,
    Atom,
    Closure,
    Component,
    Monomial,
    Poly,
    Unsupported,
    Var,
    atoms_in,
    column,
    constant,
    equal,
    named,
    row,
    sum_of,
)
from sgdcheck.kernel.normal_form.independence import SITE_HEADS, clusters, sites
from sgdcheck.kernel.normal_form.labelling import Renaming, close, open_closure, open_monomial, renaming
from sgdcheck.kernel.normal_form.lowering import Normaliser
from sgdcheck.kernel.normal_form.reals import (
    INTERPRETED_HEADS,
    SOLVER,
    STEP_LIMIT,
    Constraint,
    Reals,
    is_integer_atom,
    name_of,
)

# fmt: off
__all__ = [
    # Goals and proofs. `verify` alone makes a Theorem; `apply_rule` shows the goals that a rule would leave.
    "Goal", "Proof", "Theorem", "verify", "apply_rule", "certificate", "instance", "is_assumed", "Refused",

    # Proofs as JSON. Loading one replays it.
    "dump_proof", "load_proof",

    # Certificates, which close a goal: a tree of steps, each with a form of known sign as its `Checker.value`.
    "Certificate", "Checker", "Step", "Given", "Copy", "Square", "Multiple", "Product", "Total", "Conditioned",
    "Combination", "Entailed", "parts_of",

    # Hypotheses in normal form. A certificate starts from these facts.
    "Fact", "Frontier", "setting_for", "lower_proposition", "is_arithmetic", "guards_of", "may_bear_on",

    # Cited theorems: the names that facts carry, and the scalar statement that stands for a matrix one.
    "COCOERCIVITY", "DESCENT_LEMMA", "EXCHANGE", "GRADIENT_INEQUALITY", "THEOREMS", "for_eigenvalue",

    # Forms. A Poly is a sum of Monomials with Coefficients; a Monomial is a product of Components, which sum Atoms.
    "Poly", "Monomial", "Component", "Atom", "Closure", "constant", "sum_of", "atoms_in", "Unsupported", "Coefficient",
    "ZERO", "ONE", "primitive_of",

    # Indices: variables, integer combinations of them, the world in which a draw is made, and the axes of a matrix.
    "Var", "Affine", "named", "equal", "ACTUAL", "row", "column",

    # Computing with forms.
    "Normaliser", "Algebra", "Draft", "reciprocal", "FOLDED", "refine",

    # Opening a binder with fresh variables, and closing it again.
    "Renaming", "renaming", "open_monomial", "open_closure", "close",

    # Which draws a form depends on.
    "SITE_HEADS", "sites", "clusters",

    # The arithmetic of real numbers, decided by z3.
    "Reals", "Constraint", "number", "unknown", "name_of", "is_integer_atom", "INTERPRETED_HEADS", "SOLVER",
    "STEP_LIMIT", "has_sign",
]
# fmt: on
