"""Every fact about functions and integers that a certificate may use without proof.

Each line reads `name: premises => conclusion`, for all real values of its letters.
`integer(a)` asks that the form of `a` shows it to be an integer, and `numeral(n)` that n is one
of 1, 2, 3, ... A power with a non-negative base has its usual value, with 0**0 = 1. The lines hold
whichever real values the functions are given outside their domains. The limits of a sum,
product, minimum or maximum must be integers by their form, and `f(k)` is any formula in k.
"""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass

from .formulas import (
    AGGREGATES,
    Aggregation,
    Application,
    BinderDepth,
    Conditional,
    Formula,
    FreeVariable,
    Parameter,
    Relation,
    apply,
    children,
    head,
    integer,
    minus,
    parts,
    substitute,
)

FIRST_STATEMENTS = """
antisymmetry:     a <= b, b <= a => a == b
integer_gap:      integer(a), integer(b), a < b => a + 1 <= b
root_le:          numeral(n), 0 <= b, a**n <= b**n => a <= b
root_lt:          numeral(n), 0 <= b, a**n < b**n => a < b

max_left:         => a <= max(a, b)
max_right:        => b <= max(a, b)
max_is_left:      b <= a => max(a, b) == a
max_is_right:     a <= b => max(a, b) == b
min_left:         => min(a, b) <= a
min_right:        => min(a, b) <= b
min_is_left:      a <= b => min(a, b) == a
min_is_right:     b <= a => min(a, b) == b
abs_above:        => x <= abs(x)
abs_above_minus:  => -x <= abs(x)
abs_is_same:      0 <= x => abs(x) == x
abs_is_minus:     x <= 0 => abs(x) == -x
floor_below:      => floor(x) <= x
floor_above:      => x < floor(x) + 1
floor_equal:      x == y => floor(x) == floor(y)
ceil_above:       => x <= ceil(x)
ceil_below:       => ceil(x) < x + 1
ceil_equal:       x == y => ceil(x) == ceil(y)

if_le_true:       a <= b => (x if a <= b else y) == x
if_le_false:      b < a => (x if a <= b else y) == y
if_lt_true:       a < b => (x if a < b else y) == x
if_lt_false:      b <= a => (x if a < b else y) == y
if_eq_true:       a == b => (x if a == b else y) == x
if_eq_below:      a < b => (x if a == b else y) == y
if_eq_above:      b < a => (x if a == b else y) == y

sqrt_sign:        0 <= x => 0 <= sqrt(x)
sqrt_square:      0 <= x => sqrt(x)**2 == x

exp_positive:     => 0 < exp(x)
exp_zero:         x == 0 => exp(x) == 1
exp_equal:        x == y => exp(x) == exp(y)
exp_sum:          x == y + z => exp(x) == exp(y)*exp(z)
exp_above_line:   => 1 + x <= exp(x)
exp_below_line:   => exp(x)*(1 - x) <= 1
exp_tangent:      => exp(y)*(1 + (x - y)) <= exp(x)

log_one:          x == 1 => log(x) == 0
log_equal:        x == y => log(x) == log(y)
log_exp:          => log(exp(x)) == x
log_product:      0 < y, 0 < z, x == y*z => log(x) == log(y) + log(z)
log_power:        0 < a => log(a**e) == e*log(a)
log_monotone:     0 < x, x <= y => log(x) <= log(y)
log_cancel_le:    0 < x, 0 < y, log(x) <= log(y) => x <= y
log_cancel_lt:    0 < x, 0 < y, log(x) < log(y) => x < y
log_tangent:      0 < x, 0 < y => log(y) <= log(x) + (y - x)/x
log_midpoint:     0 < x, x <= y => log(x) + 2*(y - x)/(y + x) <= log(y)
log_trapezoid:    0 < x, x <= y => log(y) <= log(x) + (y/x - x/y)/2

pow_equal:        a == b, e == f => a**e == b**f
pow_positive:     0 < a => 0 < a**e
pow_sign:         0 <= a, 0 <= e => 0 <= a**e
pow_of_zero:      a == 0, 0 < e => a**e == 0
pow_of_one:       a == 1 => a**e == 1
pow_sum:          0 < a, e == f + g => a**e == a**f*a**g
pow_sum_nonneg:   0 <= a, 0 <= f, 0 <= g, e == f + g => a**e == a**f*a**g
pow_sum_integer:  integer(f), integer(g), 0 <= f, 0 <= g, e == f + g => a**e == a**f*a**g
pow_multiple:     numeral(n), 0 <= a, 0 <= f, e == n*f => a**e == (a**f)**n
pow_at_most_one:  0 <= a, a <= 1, 0 <= e => a**e <= 1
pow_at_least_one: 1 <= a, 0 <= e => 1 <= a**e
pow_monotone:     0 <= a, a <= b, 0 <= e => a**e <= b**e
pow_bernoulli:    integer(e), 0 <= a, 0 <= e => 1 + e*(a - 1) <= a**e
pow_concave:      0 < a, 0 < b, 0 <= e, e <= 1 => b**e <= a**e*(1 + e*(b - a)/a)
pow_convex:       0 < a, 0 < b, 1 <= e => a**e*(1 + e*(b - a)/a) <= b**e
"""
LATER_STATEMENTS = """
exp_log:          0 < x => exp(log(x)) == x
pow_exp:          0 < a => a**e == exp(e*log(a))
pow_power:        0 < a, g == e*r => (a**e)**r == a**g
pow_product:      0 < a, 0 < b, c == a*b => c**e == a**e*b**e
pow_antitone:     0 < a, a <= b, e <= 0 => b**e <= a**e
pow_negative:     0 < a, 0 < b, e <= 0 => a**e*(1 + e*(b - a)/a) <= b**e
pow_reciprocal:   0 < a, 0 < b, 0 <= e => b**e*(1 - e*(b - a)/a) <= a**e
pow_product_nonneg: 0 <= b, 0 <= c, 0 <= e, a == b*c => a**e == b**e*c**e
pow_power_nonneg: 0 <= a, 0 <= f, 0 <= e, g == f*e => (a**f)**e == a**g
pow_cancel_le:    0 <= b, 0 < e, a**e <= b**e => a <= b
pow_cancel_lt:    0 <= b, 0 < e, a**e < b**e => a < b

factorial_zero:   n == 0 => factorial(n) == 1
factorial_step:   integer(m), 0 <= m, n == m + 1 => factorial(n) == n*factorial(m)
factorial_sign:   integer(n), 0 <= n => 0 < factorial(n)
binomial_zero:    integer(n), integer(j), 0 <= n, n < j => binomial(n, j) == 0
binomial_sign:    integer(n), integer(j), 0 <= j, j <= n => 0 < binomial(n, j)
binomial_value:   integer(j), integer(m), 0 <= j, 0 <= m, n == j + m
                  => binomial(n, j)*(factorial(j)*factorial(m)) == factorial(n)
binomial_step:    integer(j), integer(m), 0 <= j, 0 <= m, n == m + 1
                  => binomial(n, j)*(n - j) == n*binomial(m, j)

sum_empty:        h < l => sum(f(k), k, l, h) == 0
sum_single:       l == h => sum(f(k), k, l, h) == f(h)
sum_last:         l <= h, h == m + 1 => sum(f(k), k, l, h) == sum(f(k), k, l, m) + f(h)
sum_first:        l <= h, m == l + 1 => sum(f(k), k, l, h) == f(l) + sum(f(k), k, m, h)
sum_split:        l <= n, m <= h, n == m + 1
                  => sum(f(k), k, l, h) == sum(f(k), k, l, m) + sum(f(k), k, n, h)
sum_shift:        integer(d), l == m + d, h == n + d
                  => sum(f(k), k, l, h) == sum(f(k + d), k, m, n)
sum_constant:     l <= h + 1 => sum(c, k, l, h) == (h - l + 1)*c

prod_empty:       h < l => prod(f(k), k, l, h) == 1
prod_single:      l == h => prod(f(k), k, l, h) == f(h)
prod_last:        l <= h, h == m + 1 => prod(f(k), k, l, h) == prod(f(k), k, l, m)*f(h)
prod_first:       l <= h, m == l + 1 => prod(f(k), k, l, h) == f(l)*prod(f(k), k, m, h)
prod_split:       l <= n, m <= h, n == m + 1
                  => prod(f(k), k, l, h) == prod(f(k), k, l, m)*prod(f(k), k, n, h)
prod_shift:       integer(d), l == m + d, h == n + d
                  => prod(f(k), k, l, h) == prod(f(k + d), k, m, n)
prod_constant:    l <= h + 1 => prod(c, k, l, h) == c**(h - l + 1)
prod_exp:         => prod(exp(f(k)), k, l, h) == exp(sum(f(k), k, l, h))

min_over_bound:   integer(i), l <= i, i <= h => min_over(f(k), k, l, h) <= f(i)
min_over_single:  l == h => min_over(f(k), k, l, h) == f(h)
min_over_last:    l <= m, h == m + 1
                  => min_over(f(k), k, l, h) == min(min_over(f(k), k, l, m), f(h))
max_over_bound:   integer(i), l <= i, i <= h => f(i) <= max_over(f(k), k, l, h)
max_over_single:  l == h => max_over(f(k), k, l, h) == f(h)
max_over_last:    l <= m, h == m + 1
                  => max_over(f(k), k, l, h) == max(max_over(f(k), k, l, m), f(h))
"""
STATEMENTS = FIRST_STATEMENTS + LATER_STATEMENTS

OPERATORS = {ast.Add: "+", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
COMPARISONS = {ast.Lt: "<", ast.LtE: "<=", ast.Eq: "=="}
HOLE = FreeVariable("·")
"""The k of `f(k)`. No certificate can name it."""


@dataclass(frozen=True)
class ListedLemma:
    """Its letters are parameters, for which any formulas may be put."""

    integers: tuple[str, ...]
    numerals: tuple[str, ...]
    premises: tuple[Relation, ...]
    conclusion: Relation

    def instance(self, premises: Sequence[Relation], claim: Relation) -> dict[str, Formula] | None:
        """What to put for each letter so as to get these relations, if anything does."""
        patterns = [*self.premises, self.conclusion]
        pending = list(zip(patterns, [*premises, claim], strict=True))
        values: dict[str, Formula] = {}
        uses = _match(pending, values)
        if uses is None:
            return None
        letters: dict[Formula, Formula] = {Parameter(x): value for x, value in values.items()}
        for argument, node in uses:
            if substitute(values["f(k)"], {HOLE: substitute(argument, letters)}) != node:
                return None
        return values


def _match(
    pending: Sequence[tuple[Formula | Relation, Formula | Relation]], values: dict[str, Formula]
) -> list[tuple[Formula, Formula | Relation]] | None:
    """Fill in `values`. What is left to compare is each `f(argument)` with its node."""
    pending, uses = list(pending), []
    while pending:
        match pending.pop():
            case Parameter(letter), node if not isinstance(node, Relation):
                if values.setdefault(letter, node) != node or HOLE in parts(node):
                    return None
            case Application("f", (argument,)), node if not isinstance(node, Relation):
                if argument == HOLE:
                    values.setdefault("f(k)", node)
                uses.append((argument, node))
            case pattern, node if head(pattern) != head(node):
                return None
            case Aggregation() as pattern, Aggregation() as node:
                pending += [(pattern.low, node.low), (pattern.high, node.high)]
                pending.append((pattern.term(HOLE), node.term(HOLE)))
            case pattern, node:
                pending += zip(children(pattern), children(node), strict=True)
    return list(uses)


def parsed_formula(node: ast.expr) -> Formula:
    match node:
        case ast.Constant(int(value)):
            return integer(value)
        case ast.Name("k"):
            return BinderDepth(0)
        case ast.Name(letter):
            return Parameter(letter)
        case ast.UnaryOp(ast.USub(), operand):
            return apply("neg", parsed_formula(operand))
        case ast.BinOp(left, ast.Sub(), right):
            return minus(parsed_formula(left), parsed_formula(right))
        case ast.BinOp(left, op, right):
            return apply(OPERATORS[type(op)], parsed_formula(left), parsed_formula(right))
        case ast.IfExp(condition, then, otherwise):
            return Conditional(
                parsed_relation(condition), parsed_formula(then), parsed_formula(otherwise)
            )
        case ast.Call(ast.Name(op), [body, _, low, high]) if op in AGGREGATES:
            return Aggregation(
                op, parsed_formula(body), parsed_formula(low), parsed_formula(high), "k"
            )
        case ast.Call(ast.Name(function), args):
            return apply(function, *map(parsed_formula, args))
    raise SyntaxError(ast.unparse(node))


def parsed_relation(node: ast.expr) -> Relation:
    match node:
        case ast.Compare(left, [comparison], [right]):
            return Relation(
                COMPARISONS[type(comparison)], parsed_formula(left), parsed_formula(right)
            )
    raise SyntaxError(ast.unparse(node))


def _lemma(statement: str) -> ListedLemma:
    listed = ", ".join(part.strip() for part in statement.split("=>") if part.strip())
    letters: dict[str, list[str]] = {"integer": [], "numeral": []}
    relations = []
    for node in ast.iter_child_nodes(ast.parse(f"{listed},", mode="eval").body):
        match node:
            case ast.Call(ast.Name(kind), [ast.Name(letter)]):
                letters[kind].append(letter)
            case ast.expr():
                relations.append(parsed_relation(node))
    *premises, conclusion = relations
    aggregates = [part for part in parts(conclusion) if isinstance(part, Aggregation)]
    limits = [limit for part in aggregates for limit in (part.low, part.high)]
    letters["integer"] += sorted({x.name for x in parts(*limits) if isinstance(x, Parameter)})
    return ListedLemma(
        tuple(letters["integer"]), tuple(letters["numeral"]), tuple(premises), conclusion
    )


def _lemmas(statements: str) -> dict[str, ListedLemma]:
    lines = re.findall(r"^(\w+):(.*(?:\n .*)?)", statements, re.MULTILINE)
    return {name: _lemma(statement) for name, statement in lines}


LATER_LEMMAS = _lemmas(LATER_STATEMENTS)
"""Those that version 1 lacks."""
LEMMAS = _lemmas(FIRST_STATEMENTS) | LATER_LEMMAS
