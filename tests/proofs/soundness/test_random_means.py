"""Random methods, and identities between means that hold only if the draws come in the right order.

Whatever the checker accepts is computed over every outcome.
"""

import random
from fractions import Fraction

from proofs.checker import Rejected, check, read_theorem
from tests.proofs.soundness.concrete import Curve, Function, Mixture, Point, World
from tests.proofs.soundness.notation import certificate, combination, term

LET = "f = function(); f_i = component(f, smooth(2)); f_j = component(f, smooth(2)); x0 = vector"
FIRST = Function(Curve(2, 1, changes=((0, -3),)), Curve(1, -1))
SECOND = Function(Curve(-1, -2, changes=((1, 2),)), Curve(2, 1))
PARTS = Mixture(((Fraction(1, 3), FIRST), (Fraction(2, 3), SECOND)))
GIVEN = {"f": PARTS, "f_i": PARTS, "f_j": PARTS, "x0": Point(1, -2)}


def method(chance):
    """Its lines, and the centres of its noise and its coin."""
    known, lines = ["x[t]", "x[t-1]", "y[0]"], []
    steps = {
        "g": "g[t] ~ unbiased({0}, 4)",
        "b": "b[t] ~ bernoulli({p}); v[t] = {0} if b[t] == 1 else {1}",
        "u": "u[t] = grad({draw}, {0}) + {1}",
    }
    centres = {}
    for name in chance.sample(list(steps), 3):
        point, other = chance.choices(known, k=2)
        p = chance.choice(["1/3", f"1/(2 + norm({point})^2)"])
        draw = chance.choice(["f_i[t]", "f_i[t]", "f_j[t]"])
        lines.append(steps[name].format(point, other, p=p, draw=draw))
        centres[name] = p if name == "b" else point
        known.append(f"{name.replace('b', 'v')}[t]")
    start = chance.choice(["y[0] = x0", "y[0] ~ unbiased(x0, 1)"])
    last = "x[t+1] = {} - {}/2".format(*chance.sample(known[3:], 2))
    return "; ".join(["x[-1] = x0", start, "x[0] = y[0] + x0", *lines, last]), centres


def identity(chance, centres):
    """A statement, and the terms that would give it."""
    index = chance.choice(["t", "t", "t", "t - 1", "0", "1"])

    def vector():
        place = chance.choice([index, index, "t", "0", f"{index} + 1"])
        named = f"{chance.choice('xxguv')}[{place}]"
        draw = chance.choice(["f_i", f"f_i[{place}]", f"f_j[{place}]"])
        return chance.choice([named, named, "x0", f"grad({draw}, x0)", f"grad({draw}, {named})"])

    u, v, draw = vector(), vector(), chance.choice([f"f_i[{index}]", f"f_i[{index}]", "f_i"])
    weight = chance.choice(["1", f"norm({v})^2", f"f({v})"])
    centre, p = (centres[name].replace("[t", f"[{index}") for name in "gb")
    noise, square = f"g[{index}] - {centre}", f"norm({v})^2"
    return chance.choice(
        [
            (f"mean({weight}*dot({noise}, {u})) == 0",),
            (f"mean({weight}*dot(grad({draw}, {u}) - grad(f, {u}), {vector()})) == 0",),
            (f"mean({weight}*({draw}({u}) - f({u}))) == 0",),
            (f"mean({weight}*{draw}({u})^2) == mean({weight}*f_i({u})^2)",),
            (f"mean(b[{index}]*f({u})) == mean({p}*f({u}))",),
            (f"mean(f({u})*{weight}) == mean(f({u}))*mean({weight})",),
            (
                f"mean({square}*norm({noise})^2) <= 4*mean({square})",
                term(f"variance(g[{index}], {square})"),
            ),
        ]
    ), (v, index)


def attempts(seed, count):
    chance = random.Random(seed)
    lines, centres = method(chance)
    for _ in range(count):
        (statement, *terms), (v, index) = identity(chance, centres)
        when = "1 <= t" if index == "t - 1" else ""
        sign = combination(f"0 <= norm({v})^2", term(f"norm_square({v})"), when=when)
        premises = [{"source": 0, "number": 0, "at": ["shift", 0]}]
        last = combination(
            statement, *terms, when=when, premises=premises, depth=chance.randint(0, 1)
        )
        yield certificate(LET, lines, sign, last)


def is_accepted(data):
    try:
        check(data)
    except Rejected:
        return False
    return True


def is_true(data, steps=2):
    return World(read_theorem(data["theorem"]), GIVEN).bears_out(steps)


def test_an_accepted_identity_holds_on_every_outcome():
    tried = [data for seed in range(8) for data in attempts(seed, 10)]
    accepted = list(filter(is_accepted, tried))
    assert len(accepted) >= 20
    assert [data["theorem"] for data in accepted if not is_true(data)] == []
    assert not all(is_true(data, 1) for data in tried if data not in accepted)
