"""One-step lemmas written directly as linear forms, and a check of a solution."""

from fractions import Fraction
from itertools import permutations
from random import Random

from flint import fmpq

from proofs.formula.ratio import Ratio, Ring
from proofs.formula.tree import Sym
from proofs.one_step.multipliers.problem import Premise, Requirement

NAMES = ("L", "mu", "eta", "t", "p", "q", "lam", "beta", "omega")
RING = Ring(map(Sym, NAMES))


class Linear:
    """A number (column 1), a vector (named columns) or a form. Vectors multiply with @."""

    def __init__(self, terms):
        self.terms = {key: c for key, c in terms.items() if not c.is_zero}

    def __add__(self, other):
        total = dict(self.terms)
        for key, c in linear(other).terms.items():
            total[key] = total[key] + c if key in total else c
        return Linear(total)

    def __mul__(self, other):
        a, b = (self, linear(other)) if set(self.terms) <= {1} else (linear(other), self)
        assert set(a.terms) <= {1}
        return Linear({key: a.terms[1] * c for key, c in b.terms.items() if a.terms})

    def __matmul__(self, other):
        pairs = ((a, b) for a in self.terms for b in other.terms)
        products = ({frozenset((a, b)): self.terms[a] * other.terms[b]} for a, b in pairs)
        return sum(map(Linear, products), ZERO)

    def __pow__(self, power):
        return Linear({1: self.terms[1] ** power}) if 1 in self.terms else self @ self

    def __truediv__(self, other):
        return self * linear(other) ** -1

    def __rtruediv__(self, other):
        return other * self**-1

    def __neg__(self):
        return self * -1

    def __sub__(self, other):
        return self + -other

    def __rsub__(self, other):
        return -self + other

    __radd__, __rmul__ = __add__, __mul__


def linear(value):
    return (
        value if isinstance(value, Linear) else Linear({1: Ratio(RING.constant(value), RING.one)})
    )


def named(names):
    return [Linear({name: Ratio(RING.one, RING.one)}) for name in names.split()]


ZERO, ONE = linear(0), linear(1)
L, mu, eta, t, p, q, lam, beta, omega = (Linear({1: RING.ratio(Sym(name))}) for name in NAMES)
STAR = (ZERO, ZERO, ZERO)


def bregman(a, b):
    """Of two triples (x, gradient, value)."""
    return a[2] - b[2] - b[1] @ (a[0] - b[0])


def convex(*triples, mu=ZERO):
    return [bregman(a, b) - mu / 2 * (a[0] - b[0]) ** 2 for a, b in permutations(triples, 2)]


def upper(*triples):
    return [L / 2 * (a[0] - b[0]) ** 2 - bregman(a, b) for a, b in permutations(triples, 2)]


def cocoercive(*triples):
    return [bregman(a, b) - (a[1] - b[1]) ** 2 / (2 * L) for a, b in permutations(triples, 2)]


def textbook(*triples, mu=ZERO):
    return convex(*triples, mu=mu) + upper(*triples) + cocoercive(*triples)


def interpolation(*triples, mu=mu):
    return [
        bregman(a, b)
        - mu / 2 * (a[0] - b[0]) ** 2
        - (a[1] - b[1] - mu * (a[0] - b[0])) ** 2 / (2 * (L - mu))
        for a, b in permutations(triples, 2)
    ]


def pairs(*graph):
    return [(a[0] - b[0], a[1] - b[1]) for n, a in enumerate(graph) for b in graph[:n]]


def monotone_lipschitz(*graph):
    return [f for d, e in pairs(*graph) for f in (d @ e, L**2 * d**2 - e**2)]


def requirement(goal, premises, *bases, orthogonal=(), equations=(), unknowns=None):
    """`orthogonal` lists pairs of basis vectors whose inner product is zero."""
    gone = {key for a, b in orthogonal for key in (a @ b).terms}

    def form(value):
        return {key: c for key, c in value.terms.items() if key not in gone}

    return Requirement(
        form(goal),
        [Premise(form(f)) for f in premises] + [Premise(form(f), True) for f in equations],
        [[[form(a @ b) for b in basis] for a in basis] for basis in bases],
        {key: form(value) for key, value in (unknowns or {}).items()},
    )


def sample(domain, count=100, seed=0):
    """`domain` takes a source of numbers in (0, 1), some near its ends, and one of positives."""
    random = Random(seed)

    def share():
        edge = Fraction(random.randint(1, 9), 10 ** random.randint(2, 4))
        return random.choice([edge, 1 - edge, *[Fraction(random.randint(1, 96), 97)] * 4])

    def positive():
        return Fraction(random.randint(10, 99), 30) * Fraction(10) ** random.randint(-2, 3)

    drawn = (domain(share, positive) for _ in range(count))
    return [{NAMES.index(name): Fraction(v) for name, v in point.items()} for point in drawn]


def value_at(ratio, point):
    values = [fmpq(*point.get(x, 0).as_integer_ratio()) for x in range(RING.flint.nvars())]
    return ratio.top(*values) / ratio.bottom(*values)


def check(requirements, solution, points):
    """The identities hold exactly, and the weights have their signs at the points."""
    for asked, found in zip(requirements, solution.decompositions, strict=True):
        rest = Linear(asked.goal)
        for key, form in asked.unknowns.items():
            rest += Linear({1: solution.unknowns[key]}) * Linear(form)
        signed = [square.weight for square in found.squares]
        for premise, weight in zip(asked.premises, found.weights, strict=True):
            rest -= Linear({1: weight}) * Linear(premise.form)
            signed += [] if premise.is_equation or weight.is_zero else [weight]
        for square in found.squares:
            for a, row in zip(square.vector, asked.grams[square.gram], strict=True):
                for b, entry in zip(square.vector, row, strict=True):
                    rest -= Linear({1: square.weight * a * b}) * Linear(entry)
        assert rest.terms == {}
        assert all(value_at(weight, point) >= 0 for weight in signed for point in points)
