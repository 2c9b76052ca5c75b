"""Every fact about vectors, functions and draws that a certificate may use without proof.

Each line reads `name(arguments): clauses => relation`. A clause is a property that must be
declared, a relation that must be among the premises, or one of `CLAUSES`, which may give letters.
"""

import ast
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache

from ..formulas import (
    ZERO,
    Application,
    Declared,
    Formula,
    Parameter,
    Relation,
    SequenceTerm,
    apply,
    minus,
    move,
    show,
    substitute,
)
from ..lemmas import parsed_formula, parsed_relation
from ..syntax import Rejected
from .averages import jensen, mean_over
from .expansion import Expansion

STATEMENTS = """
one():                => 0 < 1
square(c):            => 0 <= c**2
quotient(c):          => c*(1/c) == 1
norm_square(v):       => 0 <= norm(v)**2
norm_sign(v):         => 0 <= norm(v)
norm_product(v):      => norm(v)*norm(v) == norm(v)**2
norm_scale(c, v):     => norm(c*v) == abs(c)*norm(v)
cauchy_schwarz(u, v): => dot(u, v) <= norm(u)*norm(v)
triangle(u, v):       => norm(u + v) <= norm(u) + norm(v)
vanishing(v, u):      mean(norm(v)**2) <= 0 => dot(v, u) == 0

convex(f, p, b): convex(f); a, s = tangent(f, p)
    => f(a) + dot(s, b - a) <= f(b)
strongly_convex(f, mu, p, b): strongly_convex(f, mu); a, s = tangent(f, p)
    => f(a) + dot(s, b - a) + mu/2*norm(b - a)**2 <= f(b)
chord(f, w, a, b): convex(f); 0 <= w; w <= 1
    => f((1 - w)*a + w*b) <= (1 - w)*f(a) + w*f(b)
smooth_above(f, L, a, b): smooth(f, L)
    => f(b) <= f(a) + dot(grad(f, a), b - a) + L/2*norm(b - a)**2
smooth_below(f, L, a, b): smooth(f, L)
    => f(a) + dot(grad(f, a), b - a) - L/2*norm(b - a)**2 <= f(b)
smooth_gradient(f, L, a, b): smooth(f, L)
    => norm(grad(f, a) - grad(f, b))**2 <= L**2*norm(a - b)**2
smooth_interpolation(f, L, a, b): smooth(f, L)
    => f(a) + dot(grad(f, a) + grad(f, b), b - a)/2 + norm(grad(f, a) - grad(f, b))**2/(4*L)
       - L/4*norm(b - a)**2 <= f(b)
smooth_convex(f, L, a, b): convex(f); smooth(f, L)
    => f(a) + dot(grad(f, a), b - a) + norm(grad(f, a) - grad(f, b))**2/(2*L) <= f(b)
interpolation(f, mu, L, a, b): strongly_convex(f, mu); smooth(f, L); mu < L
    => f(a) + dot(grad(f, a), b - a) + mu/2*norm(b - a)**2
       + norm(grad(f, a) - grad(f, b) - mu*(a - b))**2/(2*(L - mu)) <= f(b)
quadratic(f, mu, L, a, b, u): strongly_convex(f, mu); smooth(f, L); L <= mu
    => dot(grad(f, a) - grad(f, b), u) == L*dot(a - b, u)
lipschitz(f, G, a, b): lipschitz(f, G) => f(a) - f(b) <= G*norm(a - b)
bounded_slope(f, G, p): lipschitz(f, G); a, s = tangent(f, p) => norm(s)**2 <= G**2
bounded_below(f, c, a): bounded_below(f, c) => c <= f(a)
smooth_bounded_below(f, L, c, a): smooth(f, L); bounded_below(f, c)
    => c <= f(a) - norm(grad(f, a))**2/(2*L)
pl(f, mu, a, b): pl(f, mu); 0 <= mu => 2*mu*(f(a) - f(b)) <= norm(grad(f, a))**2
minimal(x, b): least, other, away = objective(x, b); away <= 0 => least <= other
smooth_minimal(f, L, x, a): smooth(f, L); minimizes(x, f)
    => f(x) <= f(a) - norm(grad(f, a))**2/(2*L)

monotone(A, a, b): monotone(A) => 0 <= dot(A(a) - A(b), a - b)
strongly_monotone(A, mu, a, b): strongly_monotone(A, mu)
    => mu*norm(a - b)**2 <= dot(A(a) - A(b), a - b)
cocoercive(A, beta, a, b): cocoercive(A, beta)
    => beta*norm(A(a) - A(b))**2 <= dot(A(a) - A(b), a - b)
lipschitz_operator(A, L, a, b): lipschitz(A, L)
    => norm(A(a) - A(b))**2 <= L**2*norm(a - b)**2

normal(C, p, b): is_set(C); a, s = tangent(C, p); outside(C, b) <= 0 => dot(s, b - a) <= 0
diameter(C, D, a, b): diameter(C, D); outside(C, a) <= 0; outside(C, b) <= 0
    => norm(a - b)**2 <= D**2
segment(C, w, a, b): convex(C); 0 <= w; w <= 1
    => outside(C, (1 - w)*a + w*b) <= outside(C, a) + outside(C, b)
outside_sign(C, a): => 0 <= outside(C, a)

variance(g, w): v, V = drawn(g); before(w, g); 0 <= w
    => mean(w*norm(g - v)**2) <= mean(w*V)
variance_sign(g): v, V = drawn(g) => 0 <= V
coin(b): is_coin(b) => b*b == b
mean_square(c): => mean(c)**2 <= mean(c**2)
mean_dot(v, u): steady(u) => mean(dot(v, u)) == dot(mean(v), u)
"""
SPECIAL: Mapping[str, tuple[int, Callable[..., Relation]]] = {
    "jensen": (4, jensen),
    "mean_over": (1, mean_over),
}
"""The facts about sums, which no line can state, with their numbers of arguments."""


def instance(here: Expansion, name: str, args: Sequence[Formula]) -> Relation:
    """The fact at these arguments. Conditions that are not met are added to `here.missing`."""
    here.timeline.require_sound(*args)
    if name in SPECIAL and len(args) == SPECIAL[name][0]:
        relation = SPECIAL[name][1](here, *args)
    elif name in listed() and len(args) == len(listed()[name][0]):
        letters, clauses, conclusion = listed()[name]
        values: dict[Formula, Formula] = dict(zip(map(Parameter, letters), args, strict=True))
        for clause in clauses:
            _apply_clause(here, clause, values)
        relation = move(conclusion, values)
    else:
        raise Rejected(f"there is no fact {name!r:.60} with {len(args)} arguments")
    here.declared.sort(relation)
    return relation


def _apply_clause(here: Expansion, clause: ast.stmt, values: dict[Formula, Formula]) -> None:
    assert isinstance(clause, ast.Expr | ast.Assign)
    if isinstance(clause.value, ast.Compare):
        here.declared.sort(condition := move(parsed_relation(clause.value), values))
        here.need(condition)
        return
    call = substitute(parsed_formula(clause.value), values)
    assert isinstance(call, Application)
    if call.op in CLAUSES:
        found = CLAUSES[call.op](here, *call.args)
    else:
        found = here.declared.has(call.args[0], call.op, *call.args[1:])
    if not found:
        raise Rejected(f"{show(call):.200} is not established")
    if isinstance(clause, ast.Assign) and isinstance(found, tuple):
        letters = (node.id for node in ast.walk(clause.targets[0]) if isinstance(node, ast.Name))
        values.update(zip(map(Parameter, letters), found, strict=True))


def tangent(here: Expansion, f: Formula, p: Formula) -> tuple[Formula, Formula] | None:
    """A point, and a gradient or subgradient of f there. For a set, an outward normal."""
    match here.line(p) or p:
        case Application("grad" | "slope" | "subgradient", (g, point)) if g == f:
            return point, p
        case Application("prox", (g, size, start)) if g == f:
            return p, apply("/", minus(start, p), size)
        case Application("project", (g, start)) if g == f:
            return p, minus(start, p)
        case Application("linear_minimizer", (g, direction)) if g == f:
            return p, apply("neg", direction)
    return _at_minimizer(here, f, p)


def _at_minimizer(here: Expansion, f: Formula, x: Formula) -> tuple[Formula, Formula] | None:
    """Its members have subgradients that add up to zero, if at most one may be infinite."""
    declared, members = here.declared, _members(here, x)
    rough = [m for m in members if not declared.has(m, "smooth")]
    has_sum_rule = sum(map(declared.may_be_infinite, rough)) <= 1
    if f not in members or not has_sum_rule or not all(declared.has(m, "convex") for m in rough):
        return None
    slopes = {m: apply("share" if m in rough else "grad", m, x) for m in members}
    others = [slope for m, slope in slopes.items() if m != f]
    balance = apply("neg", _sum(others)) if others else apply("origin")
    return x, balance if rough[-1:] == [f] else slopes[f]


def _members(here: Expansion, x: Formula) -> list[Formula]:
    entity = here.declared.entity(x)
    return list(map(Declared, entity.of)) if entity and entity.kind == "minimizer" else []


def _objective(here: Expansion, x: Formula, b: Formula) -> tuple[Formula, ...] | None:
    members = _members(here, x)
    sets = [m for m in members if here.declared.sort(m) == "convex_set"]
    values = (_sum([apply("apply", m, p) for m in members if m not in sets]) for p in (x, b))
    return (*values, _sum([apply("outside", m, b) for m in sets])) if members else None


def _sum(summands: Sequence[Formula]) -> Formula:
    return apply("+", *summands) if len(summands) > 1 else summands[0] if summands else ZERO


def _drawn(here: Expansion, g: Formula, ops: Sequence[str]) -> tuple[Formula, ...] | None:
    line = here.line(g)
    if not (isinstance(line, Application) and line.op in ops):
        return None
    for argument in line.args:
        here.value(argument, trusted=True)
    return line.args


def _before(here: Expansion, w: Formula, g: Formula) -> bool:
    assert isinstance(g, SequenceTerm)
    here.value(g)
    (draw,) = here.table.sources(here.table.leaf("opaque", g))
    return here.averager.comes_after(draw, here.table.sources(here.value(w)))


CLAUSES: Mapping[str, Callable[..., tuple[Formula, ...] | bool | None]] = {
    "tangent": tangent,
    "objective": _objective,
    "minimizes": lambda here, x, f: _members(here, x) == [f],
    "is_set": lambda here, region: here.declared.sort(region) == "convex_set",
    "drawn": lambda here, g: _drawn(here, g, ("unbiased", "near")),
    "is_coin": lambda here, b: bool(_drawn(here, b, ("bernoulli",))),
    "before": _before,
    "steady": lambda here, u: not here.timeline.is_random(u),
}


@cache
def listed() -> dict[str, tuple[list[str], list[ast.stmt], Relation]]:
    """The letters, the clauses and the relation of each line."""
    lines = re.sub(r"\b([fA])\(", r"apply(\1, ", re.sub(r"\n +", " ", STATEMENTS))
    return {
        name: (
            re.findall(r"\w+", letters),
            ast.parse(clauses.strip()).body,
            parsed_relation(ast.parse(relation.strip(), mode="eval").body),
        )
        for name, letters, clauses, relation in re.findall(r"(\w+)\((.*?)\):(.*)=>(.*)", lines)
    }
