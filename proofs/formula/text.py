"""Print formulas in the formula language."""

from __future__ import annotations

from collections.abc import Iterable

from proofs.formula.operators import OPERATORS, Binding, Operator
from proofs.formula.tree import (
    ONE,
    ZERO,
    BoundVariable,
    Expr,
    If,
    Index,
    MapName,
    Named,
    Num,
    Op,
    Over,
    Rel,
    Sym,
    Term,
    TermAt,
    VectorName,
    depends_on_index,
    rewrite,
    unshadowed,
)

CONDITIONAL, SUM, _, PRODUCT, POWER, _, ATOM = Binding


def text(node: Expr | Rel, index: str = "t") -> str:
    """The formula as a user would type it, with abbreviations kept."""
    if isinstance(node, Rel):
        return f"{_operand(node.left, SUM, index)} {node.op} {_operand(node.right, SUM, index)}"
    return _operand(node, CONDITIONAL, index)


def chains(relations: Iterable[Rel], index: str = "t") -> list[str]:
    """The relations as text, with neighbours such as `0 < a` and `a < 1` joined again."""
    lines: list[str] = []
    previous: Rel | None = None
    for relation in relations:
        inner, where = with_range(relation, index)
        if where:
            lines.append(f"({text(inner, index)}{where})")
            previous = None
            continue
        if previous and previous.right == relation.left and previous.op[0] == relation.op[0]:
            lines[-1] += f" {relation.op} {_operand(relation.right, SUM, index)}"
        else:
            lines.append(text(relation, index))
        previous = relation
    return lines


def with_range(relation: Rel, index: str) -> tuple[Rel, str]:
    """a <= b and ` for c`, if this is how a relation is kept that says nothing unless c holds."""
    left, right, conditions = relation.left, relation.right, []
    idle = (ONE if relation.op == ">" else ZERO, ONE if relation.op == "<" else ZERO)
    while isinstance(left, If) and isinstance(right, If) and left.condition == right.condition:
        if (left.otherwise, right.otherwise) != idle:
            break
        conditions.append(left.condition)
        left, right = left.then, right.then
    where = f" for {' and '.join(chains(conditions, index))}" if conditions else ""
    return Rel(relation.op, left, right), where


def _operand(expr: Expr, needed: int, index: str) -> str:
    printed, binding = _print(expr, index)
    return printed if binding >= needed else f"({printed})"


def _print(expr: Expr, index: str) -> tuple[str, int]:
    match expr:
        case Num(value):
            return str(value), SUM if value < 0 else ATOM if value.denominator == 1 else PRODUCT
        case Sym(name) | Named(name, _) | BoundVariable(name) | VectorName(name) | MapName(name):
            return name, ATOM
        case Op("origin"):
            return "0", ATOM
        case Op("apply", (function, point)):
            return _call(text(function, index), (point,), index), ATOM
        case Index():
            return index, ATOM
        case Term(name, offset, fixed):
            place = str(offset) if fixed else f"{index}{offset:+}" if offset else index
            return f"{name}[{place}]", ATOM
        case TermAt(name, position):
            place = text(position, index)
            return (
                f"{name}[{place if ',' in place or ' if ' in place else place.replace(' ', '')}]",
                ATOM,
            )
        case Over():
            over = unshadowed(expr, index)
            body = rewrite(over.body, lambda part: _with_index(part, index))
            return _call(over.name, (body, over.variable, over.low, over.high), index), ATOM
        case If(condition, then, otherwise):
            branches = _operand(then, SUM, index), text(otherwise, index)
            return f"{branches[0]} if {text(condition, index)} else {branches[1]}", CONDITIONAL
        case Op(name, args) if name in OPERATORS:
            return _operation(OPERATORS[name], args, index), OPERATORS[name].binding
        case Op(name, args):
            return _call(name, args, index), ATOM
    raise TypeError(f"not a formula: {expr!r}")


def _with_index(expr: Expr, index: str) -> Expr:
    """In a summand, an abbreviation that depends on t is written with its index."""
    if isinstance(expr, Named) and expr.name.isidentifier() and depends_on_index(expr):
        return Term(expr.name.removesuffix(f"_{index}"))
    return expr


def _operation(row: Operator, args: tuple[Expr, ...], index: str) -> str:
    if not args:
        return row.plain
    if row.is_function:
        return _call(row.plain, args, index)
    first, *rest = args
    if not rest:
        return row.plain + _operand(first, row.binding + 1, index)
    # Sums and products associate to the left, and powers not at all.
    left = _operand(first, ATOM if row.binding is POWER else row.binding, index)
    if row.binding is SUM:
        return left + "".join(_summand(expr, index) for expr in rest)
    return row.plain.join([left, *(_operand(expr, row.binding + 1, index) for expr in rest)])


def _call(name: str, args: tuple[Expr, ...], index: str) -> str:
    return f"{name}({', '.join(text(arg, index) for arg in args)})"


def _summand(expr: Expr, index: str) -> str:
    match expr:
        case Op("neg", (operand,)):
            return " - " + _operand(operand, PRODUCT, index)
        case Num(value) if value < 0:
            return f" - {-value}"
    return " + " + _operand(expr, PRODUCT, index)
