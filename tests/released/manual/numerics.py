from sgdcheck import Var, family, indices, mean, sizes, subset, total
from sgdcheck.language.claims import Statement
from sgdcheck.numerics.enumeration import examine

N, M = sizes("N M")
i = indices("i")
x = family("x", N)
variance = Var(mean(x, over=subset("S", N, M)))
spread = total((x[i] - mean(x)) ** 2, i, 1, N) / (N - 1)

right = examine(Statement(variance.equals((1 - M / N) * spread / M)))
assert right.counterexample is None and right.instances >= 25

wrong = examine(Statement(variance.equals(spread / M))).counterexample
assert (wrong.values["N"], wrong.values["M"]) == ("2", "1")
print(wrong.values, wrong.lhs, wrong.rhs)

from fractions import Fraction

from sgdcheck.numerics.evaluator import evaluate, holds
from sgdcheck.numerics.generation import instances_of
from sgdcheck.numerics.instance import Instance

three = Instance({N: Fraction(3), M: Fraction(2)}, {x: {(1,): Fraction(0), (2,): Fraction(1), (3,): Fraction(5)}})
assert evaluate(variance, three) == Fraction(7, 6)
assert all(holds(variance >= 0, instance) for instance in instances_of(variance, 5))

from sgdcheck.language.model import Draw, Law, Slot, Source
from sgdcheck.language.terms import Term
from sgdcheck.numerics.instance import FiniteLaw
from sgdcheck.numerics.laws import outcomes_of


class Die(Law):
    faces: Term


@outcomes_of.register(Die)
def _(law, parameters):
    faces = parameters.integer(law.faces)
    parameters.allow(faces)
    return FiniteLaw((Fraction(1, faces),) * faces, tuple((Fraction(k + 1),) for k in range(faces)))


roll = Draw(Source((), (Slot("R", "integer"),), Die(N)))
assert evaluate(Var(roll), Instance({N: Fraction(6)})) == Fraction(35, 12)
