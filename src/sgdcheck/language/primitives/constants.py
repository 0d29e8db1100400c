"""The number π, as a function of no arguments."""

from fractions import Fraction

from sgdcheck.language.primitives.record import Primitive, Signature, Template, nothing, unchanged

PI: Primitive = Primitive(
    name="pi",
    signature=Signature((), "scalar"),
    written=Template((), latex=r"\pi", text="π", is_fenced=True),
    sympy="pi",
    domain=nothing,
    definition=None,
    facts=lambda: [PI() > Fraction(333, 106), PI() < Fraction(355, 113)],
    theorem="333/106 < pi < 355/113",
    derivative=lambda: [],
    analytic=True,
    curvature=None,
    sample=unchanged,
)
