"""Small studies for the tests, and an evaluator that shares nothing with the product's."""

import json
import math
import operator
import re
from fractions import Fraction

from proofs.formula.tree import If, Index, Named, Num, Op, Rel, Sym, Term
from proofs.study.files import study_from_text

OPERATIONS = {
    "+": lambda *terms: sum(terms),
    "*": lambda *factors: math.prod(factors),
    "/": operator.truediv,
    "^": operator.pow,
    "neg": operator.neg,
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
    **{function.__name__: function for function in (min, max, abs, math.sqrt, math.log, math.exp)},
}


def problem(
    component="s*norm(w - xi)^2/2",
    *,
    assume=("mu > 0", "T > 0"),
    random=None,
    start="xi",
    initial_error=None,
    define=None,
    claim=None,
    **algorithm,
):
    uses = json.dumps([component, None if initial_error else start, define, claim, algorithm])
    usual = {"s": "exponential(mu)", "xi": "gaussian(m, T)"}
    laws = {name: law for name, law in usual.items() if re.search(rf"\b{name}\b", uses)}
    tables = {
        "[problem]": {"component": component}
        | ({"Y0": initial_error} if initial_error else {"start": start}),
        "[problem.random]": laws | (random or {}),
        "[algorithm]": {"step": "any"} | algorithm,
        "[define]": define or {},
        **({"[[claim]]": {"name": "claim"} | claim} if claim else {}),
    }
    lines = [f"assume = {json.dumps(list(assume))}"]
    for heading, table in tables.items():
        lines += [heading, *(f"{key} = {json.dumps(entry)}" for key, entry in table.items())]
    return study_from_text("\n".join(lines), "test.toml")


def value(node, values, t=0):
    """Exact on fractions. `values` maps a parameter's name, or (sequence, index), to a number."""
    match node:
        case Num(number):
            return number
        case Sym(name):
            return values[name]
        case Index():
            return Fraction(t)
        case Term(name, offset, fixed):
            return values[name, offset if fixed else t + offset]
        case Named(_, body):
            return value(body, values, t)
        case If(condition, then, otherwise):
            return value(then if value(condition, values, t) else otherwise, values, t)
        case Op(name, args):
            return OPERATIONS[name](*(value(arg, values, t) for arg in args))
        case Rel(op, left, right):
            return OPERATIONS[op](value(left, values, t), value(right, values, t))


def iterate(recurrence, parameters, steps):
    values = dict(parameters)
    for relation in recurrence.initial:
        values[relation.left.name, 0] = value(relation.right, values)
    for t in range(steps):
        for relation in sorted(recurrence.step, key=lambda relation: relation.left.offset):
            values[relation.left.name, t + relation.left.offset] = value(relation.right, values, t)
    return values


def gram(**vectors):
    """The scalars that stand for these vectors."""
    norms = {f"norm({name})": math.sqrt(v @ v) for name, v in vectors.items()}
    return norms | {f"dot({a}, {b})": u @ v for a, u in vectors.items() for b, v in vectors.items()}
