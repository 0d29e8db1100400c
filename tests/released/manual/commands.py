from sgdcheck import check, reals

a = reals("a")
assert check(a**2 >= a, assuming=a >= 1)

result = check(a**2 >= a)
assert result.verdict == "refuted"
print(result.counterexample.values)

from sgdcheck import run

checked = run(select="minibatch.inclusion-probability", seed=1)
assert checked.status == 0
assert checked["minibatch.inclusion-probability"].verdict == "proved"
