"""What letters usually stand for in optimisation and statistics. These only settle what use leaves open."""


def _letters(spellings: str) -> tuple[str, ...]:
    return tuple(spellings.split())


MEANS = _letters(r"\mathbb{E} E \mathbf{E} \mathbb{V} \mathbb{P}")
SETS = _letters(
    r"\mathbb{R} \mathbb{N} \mathbb{Z} \mathcal{N} \mathcal{O} \mathcal{D} \mathcal{F} \mathbf{1} \mathbb{I}"
)
BUILT_IN = _letters(r"I O e \mathbf{I}")
INDICES = _letters(r"i j k t \tau")
TIMES = _letters(r"t k \tau")
COUNTS = _letters("n N M d T K")
RANDOM_INDICES = _letters("I J")
PERMUTATIONS = _letters(r"\pi")
FUNCTIONS = _letters(r"f F \ell \mathcal{L} \phi \psi \varphi")
SCALARS = _letters(r"\eta \gamma \alpha \mu \sigma \lambda \kappa \rho L N M n d T")
POSITIVE = _letters(r"\eta \gamma L")
SYMMETRIC = _letters(r"H \Sigma Q V \Lambda")
SAMPLES = _letters(r"z \xi \zeta")
RANDOM = _letters(r"\xi \epsilon \varepsilon \zeta z Z X Y x y g")  # the likeliest first
