"""Which names are vectors. A study does not declare them: their place in a formula tells."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from proofs.formula.tree import Expr, If, Named, Op, Rel, Sym, children, walk

PRODUCTS = ("norm", "dot")


def is_vector(formula: Expr, vectors: Collection[str]) -> bool:
    return any(name in vectors for name in _carriers(formula))


def names_outside_products(*nodes: Expr | Rel) -> set[str]:
    """The names that stand outside every `norm` and `dot`."""
    found: set[str] = set()
    for node in nodes:
        if isinstance(node, Sym):
            found.add(node.name)
        elif not (isinstance(node, Op) and node.name in PRODUCTS):
            found |= names_outside_products(*children(node))
    return found


def product_arguments(*nodes: Expr | Rel) -> list[Expr]:
    calls = (node for node in walk(*nodes) if isinstance(node, Op) and node.name in PRODUCTS)
    return [argument for node in calls for argument in node.args]


def infer_vectors(
    formulas: Collection[Expr], vectors: Iterable[str], scalars: Collection[str]
) -> frozenset[str]:
    """The known vectors, with the names that have to be vectors for these formulas to be."""
    known = frozenset(vectors)
    while True:
        forced = {name for formula in formulas for name in _forced(formula, known, scalars)}
        if forced <= known:
            return known
        known |= forced


def _linear_in(formula: Expr) -> tuple[Expr, ...]:
    """The operands whose being a vector makes the formula one."""
    match formula:
        case Op("+" | "*" | "neg" | "mean", args):
            return args
        case Op("/", (top, _)) | Named(_, top):
            return (top,)
        case If(_, then, otherwise):
            return (then, otherwise)
    return ()


def _carriers(formula: Expr) -> Iterator[str]:
    if isinstance(formula, Sym):
        yield formula.name
    for operand in _linear_in(formula):
        yield from _carriers(operand)


def _forced(formula: Expr, vectors: Collection[str], scalars: Collection[str]) -> Iterator[str]:
    operands = _linear_in(formula)
    if isinstance(formula, Sym) and formula.name not in scalars:
        yield formula.name
    if isinstance(formula, Op) and formula.name == "*":
        # Exactly one factor is the vector: a known one, or else the only one that can be.
        sure = [factor for factor in operands if is_vector(factor, vectors)]
        possible = [f for f in operands if any(name not in scalars for name in _carriers(f))]
        operands = tuple(sure or (possible if len(possible) == 1 else ()))
    for operand in operands:
        yield from _forced(operand, vectors, scalars)
