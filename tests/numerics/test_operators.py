"""Every operator is known to every reader, printer and arithmetic, and means the same in each."""

import re
from fractions import Fraction
from itertools import product
from pathlib import Path

import mpmath
import numpy as np
import pytest
from flint import arb

import proofs.coq
from numerics.arithmetic import balls, exact
from numerics.arithmetic.intervals import INTERVALS, Interval
from numerics.arithmetic.slopes import derivative, divided_difference
from numerics.orbit.checklist import Checklist
from numerics.orbit.iteration import iteration_of
from numerics.orbit.reference import multiple_precision
from numerics.refutation.replay.ranges import HALVES, Range, decide, enclose
from numerics.simulation.machine.assembler import Assembler
from numerics.simulation.machine.cells import Kind
from numerics.simulation.machine.executable import Block, Segment
from numerics.sweep.kernel.lanes import Kernel, Lanes
from numerics.sweep.kernel.reals import Double
from proofs.checker.syntax import ARITY
from proofs.coq.formulas import CoqPrinter
from proofs.formula.floats import FLOATS
from proofs.formula.measures import CAUTIOUS, MEASURES
from proofs.formula.operators import OPERATORS, domain
from proofs.formula.program import Frame, Program
from proofs.formula.rationals import FRACTIONS
from proofs.formula.text import text
from proofs.formula.tree import ZERO, If, Num, Op, Rel, Sym, Term, lift, substitute
from proofs.language import parse_formula
from proofs.latex.printer import latex
from proofs.prover.algebra.functions import FUNCTIONS
from proofs.study.conjecture import Recurrence
from proofs.symbolic import from_sympy, to_sympy

mp = mpmath.MPContext()
mp.dps = 60
MPMATH = {
    "+": lambda x, y: x + y,
    "neg": lambda x: -x,
    "*": lambda x, y: x * y,
    "/": lambda x, y: x / y,
    "^": mp.power,
    "sqrt": mp.sqrt,
    "log": mp.ln,
    "exp": mp.exp,
    "abs": mp.fabs,
    "ceil": mp.ceil,
    "floor": mp.floor,
    "min": min,
    "max": max,
    "factorial": lambda n: mp.factorial(n) if n >= 0 and mp.isint(n) else None,
    "binomial": lambda *n: mp.binomial(*n) if all(x >= 0 and mp.isint(x) for x in n) else None,
    "pi": lambda: +mp.pi,
}
X, Y = Sym("x"), Sym("y")
# Doubles hold these exactly, so the edge of a domain is the edge in every arithmetic.
NUMBERS = [Fraction(n, 4) for n in (-8, -3, 0, 1, 4, 7, 12)]
EVERY_OPERATOR = pytest.mark.parametrize("name", OPERATORS)


def formula(name):
    arity = OPERATORS[name].arity
    return Op(name, (X, Y)[: 2 if arity is None else arity])


def real(value):
    return mp.mpf(value.numerator) / value.denominator


def cases(name):
    """Each point with mpmath's value there, or None where that is no finite real."""
    args = formula(name).args
    for numbers in product(NUMBERS, repeat=len(args)):
        try:
            value = MPMATH[name](*map(real, numbers))
        except ZeroDivisionError:
            value = None
        defined = isinstance(value, mp.mpf) and mp.isfinite(value)
        yield dict(zip(args, numbers, strict=True)), value if defined else None


def computed(arithmetic, node, point):
    frame = Frame(Program(), arithmetic, lambda leaf: arithmetic.number(point[leaf]))
    with np.errstate(all="ignore"), balls.precision(128):
        return frame(node)


def near(x):
    return None if np.isnan(x) else arb(float(x), 1e-14 * abs(float(x)))


def finite(ball):
    return ball if ball.is_finite() else None


def from_interval(x):
    return None if x.partial else x.ball()


def assert_agrees(found, expected, point):
    """`found` is a ball, or None for "undefined"."""
    assert (found is None) == (expected is None), point
    if expected is not None:
        with balls.precision(256):
            assert found.overlaps(arb(mp.nstr(expected, 60), 1e-55)), point
            assert found.rad() < 1e-10, point


ARITHMETICS = {
    "balls": (balls.BALLS, finite),
    "exact": (exact.EXACT, lambda x: finite(exact.to_ball(x))),
    "intervals": (INTERVALS, from_interval),
    "halves": (HALVES, lambda halves: from_interval(*halves)),
    "floats": (FLOATS, near),
    "cautious": (CAUTIOUS, near),
    "measures": (MEASURES, lambda x: near(x.value)),
    "reference": (multiple_precision(mp), lambda x: near(float(x))),
}


@EVERY_OPERATOR
@pytest.mark.parametrize("kind", ARITHMETICS)
def test_arithmetics_agree_with_mpmath(kind, name):
    arithmetic, read = ARITHMETICS[kind]
    for point, expected in cases(name):
        assert_agrees(read(computed(arithmetic, formula(name), point)), expected, point)


@pytest.mark.parametrize("kind", ARITHMETICS)
@pytest.mark.parametrize(("op", "taken"), [("<", "-"), ("<=", "-0"), ("==", "0"), (">", "+")])
def test_only_the_branch_taken_has_to_be_defined(kind, op, taken):
    arithmetic, read = ARITHMETICS[kind]
    node = If(Rel(op, X, ZERO), lift(5), X / 0)
    for sign, x in zip("-0+", (-1, 0, 1), strict=True):
        found = read(computed(arithmetic, node, {X: Fraction(x)}))
        assert_agrees(found, mp.mpf(5) if sign in taken else None, x)
    undefined_condition = If(Rel(op, X / 0, ZERO), X, X)
    assert read(computed(arithmetic, undefined_condition, {X: Fraction(1)})) is None


@EVERY_OPERATOR
def test_rational_arithmetics_give_the_value_or_none(name):
    for point, expected in cases(name):
        rational = computed(exact.RATIONALS, formula(name), point)
        if rational is not exact.NoValue.UNKNOWN:
            assert_agrees(finite(exact.to_ball(rational)), expected, point)
        try:
            fraction = computed(FRACTIONS, formula(name), point)
        except ArithmeticError:
            assert expected is None or name in ("^", "sqrt", "log", "exp", "pi")
        else:
            assert_agrees(balls.ball(fraction), expected, point)


COUNTING = ("factorial", "binomial")
"""They have values only at whole numbers, and compiled code leaves them out."""
COMPILED = pytest.mark.parametrize("name", [name for name in OPERATORS if name not in COUNTING])


@pytest.mark.parametrize("kind", ARITHMETICS)
def test_huge_counts_are_large_or_unknown(kind):
    arithmetic, read = ARITHMETICS[kind]
    for name in COUNTING:
        value = computed(arithmetic, formula(name), {X: Fraction(10**15), Y: Fraction(10**14)})
        found = None if kind in ("intervals", "halves") else read(value)
        assert found is None or not found < 10**100


@COMPILED
def test_the_machine_agrees_with_mpmath(name):
    machine, results = Assembler(1), []
    for point, expected in cases(name):
        cells = {leaf: machine.variable(Num(x), Kind.SCALAR) for leaf, x in point.items()}
        cell = machine.variable(substitute(formula(name), cells), Kind.SCALAR)
        results.append((cell, expected, point))
    executable = machine.finish()
    block = Block(executable, np.random.SeedSequence(0), 1)
    block.run(executable, Segment.START)
    for cell, expected, point in results:
        value = block.memory[cell.row, 0]
        assert_agrees(near(value) if np.isfinite(value) else None, expected, point)


@COMPILED
def test_the_kernel_encloses_mpmath_or_gives_up_on_an_edge(name, tmp_path, monkeypatch):
    monkeypatch.setenv("RATEPROOF_CACHE", str(tmp_path))
    u, v = Term("u"), Term("v")
    first = (Rel("==", Term("u", 0, True), X), Rel("==", Term("v", 0, True), Y))
    value = substitute(formula(name), {X: u, Y: v})
    step = (Rel("==", Term("u", 1), value), Rel("==", Term("v", 1), v))
    plan = Checklist.of(iteration_of(Recurrence(0, first, step)), (Rel("<=", u, v),), ())
    kernel, enclosed = Kernel(plan, Double, 4), 0
    for point, expected in cases(name):
        lanes = Lanes(kernel, [{leaf.name: point.get(leaf, Fraction(1)) for leaf in (X, Y)}])
        lanes.run(0, 1)
        with balls.precision(128):
            found = finite(lanes.state(0)[0])
        on_edge = any(x.denominator == 1 for x in point.values())
        if found is not None and found.rad() < 1e-10:
            assert_agrees(found, expected, point)
            enclosed += 1
        elif expected is not None:
            assert on_edge, point
            assert found is None or found.contains(arb(float(expected))), point
        else:
            assert found is None, point
    assert enclosed


@EVERY_OPERATOR
def test_the_domain_is_where_mpmath_has_a_real_value(name):
    node = formula(name)
    for point, expected in cases(name):
        inside = any(all(computed(FRACTIONS, r, point) for r in case) for case in domain(node))
        assert inside == (expected is not None), point
        assert balls.outside_domain(name, [*map(balls.ball, point.values())]) != inside, point


@pytest.mark.parametrize("name", [name for name in OPERATORS if name not in ("pi", *COUNTING)])
def test_slopes_agree_with_mpmath(name):
    node, other = formula(name), Sym("other")
    point = {X: Fraction(7, 4), Y: Fraction(3, 8), other: Fraction(9, 4)}
    for leaf in node.args:

        def function(z, leaf=leaf):
            return MPMATH[name](*(z if arg == leaf else real(point[arg]) for arg in node.args))

        program = Program()
        output, x, y = map(program.add, (node, leaf, other))
        frame = Frame(program, FLOATS, lambda leaf: FLOATS.number(point[leaf]))
        a, b = real(point[leaf]), real(point[other])
        slope = frame.value(derivative(program, output, x))
        assert slope == pytest.approx(float(mp.diff(function, a)))
        secant = divided_difference(program, output, x, y)
        assert (secant is not None) == OPERATORS[name].algebraic
        if secant is not None:
            assert frame.value(secant) == pytest.approx(float(function(a) - function(b)) / (a - b))


@EVERY_OPERATOR
def test_what_is_printed_reads_back(name):
    node = formula(name)
    assert parse_formula(text(node)) == node
    assert parse_formula(f"${latex(node)}$") == node
    assert r"\operatorname" not in latex(node)


@EVERY_OPERATOR
def test_sympy_has_the_same_values_and_gives_the_formula_back(name):
    node = from_sympy(to_sympy(formula(name)))
    for point, expected in cases(name):
        if expected is not None:
            assert_agrees(near(computed(FLOATS, node, point)), expected, point)


@EVERY_OPERATOR
def test_coq_has_the_name_that_is_printed(name):
    word = OPERATORS[name].coq
    assert word in CoqPrinter({X: "x", Y: "y"}).formula(formula(name))
    theory = "".join(path.read_text() for path in Path(proofs.coq.__file__).parent.rglob("*.v"))
    standard = {"+", "-", "*", "/", "sqrt", "Rabs", "Rmin", "Rmax"}  # From Coq's own Reals.
    assert word in standard or re.search(rf"\b{word}\b", theory)


def test_the_checker_and_the_prover_know_the_same_operators():
    assert {*ARITY, "+", "*"} == {*OPERATORS} == {*FUNCTIONS, "+", "*", "neg", "/"} == {*MPMATH}
    assert {name: len(formula(name).args) for name in ARITY} == ARITY


def test_a_power_of_zero_is_defined_for_exponents_that_are_not_negative():
    def power(low, high):
        return INTERVALS.power(
            INTERVALS.number(Fraction(0)), Interval(*map(exact.rational, (low, high)))
        )

    assert power(1, 3) == INTERVALS.number(Fraction(0))
    assert power(0, 3) == Interval(exact.ZERO, exact.ONE)
    assert power(-1, 3).partial


def test_a_range_without_zero_keeps_its_square_positive():
    leaves = {X: Range(Fraction(-1), Fraction(2), punctured=True)}
    assert decide(Rel(">", X**2, ZERO), leaves) is True
    assert enclose(-X / 2, leaves) == Range(Fraction(-1), Fraction(1, 2), punctured=True)
    assert not enclose(X + 1 / lift(2), leaves).nonzero
