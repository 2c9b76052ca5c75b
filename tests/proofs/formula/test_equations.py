import pytest
import sympy

from proofs.formula.equations import guess_solution, polynomial, roots, solve, vertex
from proofs.formula.text import text
from proofs.formula.tree import ZERO, If, Rel, Sym, Term, call, lift, rewrite, substitute, walk

a, b, u = Sym("a"), Sym("b"), Term("u", 1)
A, B, U = sympy.symbols("a b u", positive=True)
LINEAR = [
    lambda a, b, u: (u, a * b),
    lambda a, b, u: (a / b, u),
    lambda a, b, u: (a * u + b, 3 * u - 1),
    lambda a, b, u: ((1 + a) * (u - b) / a, -u),
]
QUADRATIC = [
    lambda a, b, u: a * u**2 - b * u - 1,
    lambda a, b, u: u * (u - a),
    lambda a, b, u: u - a / u + b,
    lambda a, b, u: a / (u + 1) - b,
]


def in_sympy(formula):
    written = text(substitute(formula, {u: Sym("u")}))
    return sympy.sympify(written, {"a": A, "b": B, "u": U}, rational=True)


@pytest.mark.parametrize("sides", LINEAR)
@pytest.mark.parametrize("solver", [solve, guess_solution])
def test_a_linear_equation_has_the_solution_that_sympy_finds(solver, sides):
    (expected,) = sympy.solve(sympy.Eq(*sides(A, B, U)), U, check=False)
    assert sympy.cancel(in_sympy(solver(Rel("==", *sides(a, b, u)), u)) - expected) == 0


@pytest.mark.parametrize(
    "left", [u * u, a / u, call("abs", u), u**2, a, u * u / u, u + call("log", u)]
)
def test_solve_refuses_what_is_not_written_as_linear(left):
    assert solve(Rel("==", left, b), u) is None


@pytest.mark.parametrize("hazard", [call("log", a), 1 / a, call("sqrt", a)])
def test_solve_keeps_every_side_condition(hazard):
    for left in (u + 0 * hazard, u * hazard / hazard, u + u * (hazard - hazard)):
        assert hazard in walk(solve(Rel("==", left, b), u))


@pytest.mark.parametrize("function", QUADRATIC)
@pytest.mark.parametrize("values", [(2, 3), (5, -1)])
def test_roots_are_all_the_zeros(function, values):
    def branch(expr):
        if not isinstance(expr, If):
            return expr
        return expr.then if in_sympy(expr.condition.left) >= 0 else expr.otherwise

    numbers = dict(zip((a, b), map(lift, values), strict=True))
    found = [rewrite(substitute(root, numbers), branch) for root in roots(function(a, b, u), u)]
    expected = sympy.solve(function(*map(sympy.Integer, values), sympy.Symbol("z")))
    assert {sympy.expand(sympy.radsimp(in_sympy(root))) for root in found} == set(expected)


def test_a_polynomial_has_the_coefficients_and_the_vertex_that_sympy_finds():
    formula, expected = (a * u - 1) ** 2 / b + 3 * u, (A * U - 1) ** 2 / B + 3 * U
    pairs = zip(polynomial(formula, u), sympy.Poly(expected, U).all_coeffs()[::-1], strict=True)
    assert [sympy.cancel(in_sympy(ours) - theirs) for ours, theirs in pairs] == [0, 0, 0]
    assert sympy.cancel(expected.diff(U).subs(U, in_sympy(vertex(formula, u)))) == 0
    assert polynomial(1 / u, u) is None
    assert roots(u**3 - a, u) is None


@pytest.mark.parametrize(
    "left", [call("exp", a * u) + 1, a / call("sqrt", u), call("log", u**3), 2 * a**u]
)
def test_a_guess_undoes_functions(left):
    guess = guess_solution(Rel("==", left, b), u)
    assert sympy.simplify(in_sympy(left - b).subs(U, in_sympy(guess)).subs({A: 2, B: 5})) == 0


def test_a_guess_may_cancel_what_solve_may_not():
    equation = Rel("==", u * u / u - a, ZERO)
    assert in_sympy(guess_solution(equation, u)) == A
    assert solve(equation, u) is None
