"""A limit or an inverse that a lemma proves to exist is no condition."""

from sgdcheck import cite, claim, converges, define, erratum, indices, reals, series
from sgdcheck.prover.domain.conditions import open_conditions
from sgdcheck.prover.prove import prove

k = indices("k")
p, q, h = reals("p q h")
small = [q > 0, q < 1]
powers = series(q**k, k)
has_sum = claim("has-sum", converges(powers), assuming=small, by=cite("ratio test", powers, q**2))
positive = claim("positive", powers >= 0, assuming=small, by=has_sum)


def conditions_of(made):
    return open_conditions(made.statement)


def test_a_lemma_of_a_lemma_shows_that_a_series_converges():
    assert conditions_of(claim("alone", 2 * powers >= 0, assuming=small)) == (converges(powers),)
    assert not conditions_of(claim("doubled", 2 * powers >= 0, assuming=small, by=positive))
    assert not conditions_of(erratum("negated", powers <= 0, assuming=small, by=has_sum, remark=""))


def test_a_lemma_shows_nothing_outside_its_assumptions_or_of_another_series():
    assert conditions_of(claim("wider", 2 * powers >= 0, assuming=q > 0, by=positive)) == (converges(powers),)
    other = series(p**k, k)
    assert converges(other) in conditions_of(claim("other", other >= 0, assuming=[*small, p > 0], by=positive))


def test_a_lemma_that_is_not_proved_shows_nothing():
    false = claim("always", converges(powers), assuming=q > 0)
    assert conditions_of(claim("hopeful", powers >= 0, assuming=q > 0, by=false)) == (converges(powers),)


def test_a_lemma_shows_that_an_operator_is_invertible():
    scaled = define("A", p * h, of=h, operator=True)
    invertible = claim(
        "invertible", scaled.is_invertible(), assuming=p > 0, by=cite("injective", scaled.is_invertible())
    )
    undone = scaled(scaled.inverse(q)).equals(q)
    assert prove(invertible.statement).proved
    assert not conditions_of(claim("undone", undone, assuming=p > 0, by=invertible))
    assert conditions_of(claim("maybe-zero", undone, assuming=p >= 0, by=invertible))
