"""The lines of a long formula, which is broken at the loosest operators first."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import zip_longest

from proofs.formula.constants import factors, negated, summands
from proofs.formula.tree import ONE, Expr, If, Op
from proofs.latex.printer import ATOM, PRODUCT, SLASH, SUM, Printer, is_tall, juxtaposed
from proofs.latex.width import width

_NARROWEST = 8.0
"""Below this many ems, further breaking would only scatter a formula."""


def lines(printer: Printer, expr: Expr, room: float, needed: int = SUM) -> list[str]:
    """The formula in lines of at most `room` ems. Every later line starts with an operator."""
    whole = printer.operand(expr, needed)
    if width(whole) <= max(room, _NARROWEST):
        return [whole]
    if printer.print(expr)[1] < needed:
        return _enclosed(lines(printer, expr, room - 2.6))
    if isinstance(expr, If):
        return [_cases(printer, expr, room)]
    if not (isinstance(expr, Op) and expr.args):
        return [whole]
    if expr.name == "+" or negated(expr) is not None:
        return _sum(printer, expr, room)
    broken = _operation(printer, expr, room)
    return _enclosed(broken) if needed == ATOM and expr.name == "/" else broken


def _operation(printer: Printer, expr: Op, room: float) -> list[str]:
    match expr.name, expr.args:
        case "*", _:
            return _product([lines(printer, f, room - 2.3, PRODUCT) for f in factors(expr)], room)
        case "/", (top, bottom):
            return _quotient(printer, top, bottom, room)
        case "^", (base, exponent):
            return _power(printer, base, printer.superscript(exponent), room)
        case "sqrt", (radicand,):
            return _power(printer, radicand, "^{1/2}", room)
    (head, opening, closing, _), args = printer.call(expr)
    room -= width(head) + 3
    arguments = [lines(printer, argument, room) for argument in args]
    for argument in arguments[:-1]:
        argument[-1] += ","
    return _prefixed(head, _enclosed(filled(arguments, room), opening, closing))


def _sum(printer: Printer, expr: Expr, room: float) -> list[str]:
    (first_sign, first), *rest = summands(expr)
    blocks = [_prefixed(first_sign.strip("+"), lines(printer, first, room - 1.3, SLASH))]
    blocks += [
        _prefixed(f"{sign} ", lines(printer, term, room - 1.3, SLASH)) for sign, term in rest
    ]
    return filled(blocks, room)


def _product(blocks: list[list[str]], room: float) -> list[str]:
    done = list(blocks[0])
    for block in blocks[1:]:
        joined = juxtaposed([done[-1], block[0]])
        if width(joined) <= room - 1 and (len(block) == 1 or len(done) == 1):
            done[-1:] = [joined, *block[1:]]
        else:
            done += _prefixed(r"\quad \times ", block)
    return done


def _quotient(printer: Printer, top: Expr, bottom: Expr, room: float) -> list[str]:
    """A product of fractions that fit. A factor too wide for any fraction stands by itself."""
    room -= 2.3
    above, wide_above = _batches(printer, top, room)
    below, wide_below = _batches(printer, bottom, room)
    pairs = zip_longest(above, below, fillvalue=ONE)
    blocks = [[printer.operand(a if b == ONE else a / b, PRODUCT)] for a, b in pairs]
    blocks += [lines(printer, factor, room, PRODUCT) for factor in wide_above]
    blocks += [_power(printer, factor, "^{-1}", room) for factor in wide_below]
    return _product(blocks, room + 2.3)


def _batches(printer: Printer, product: Expr, room: float) -> tuple[list[Expr], list[Expr]]:
    """Runs of factors that fit in a fraction, and the factors that do not."""

    def fits(formula: Expr) -> bool:
        return width(printer.inline.operand(formula, PRODUCT)) <= room - 0.3

    batches: list[Expr] = []
    for factor in filter(fits, factors(product)):
        if batches and fits(batches[-1] * factor):
            batches[-1] *= factor
        else:
            batches.append(factor)
    return batches, [factor for factor in factors(product) if not fits(factor)]


def _power(printer: Printer, base: Expr, superscript: str, room: float) -> list[str]:
    room -= width(superscript)
    whole = printer.operand(base, ATOM)
    block = [whole] if width(whole) <= room else _enclosed(lines(printer, base, room - 2.6))
    return [*block[:-1], block[-1] + superscript]


def _cases(printer: Printer, expr: Expr, room: float) -> str:
    """Each condition goes under its value, not beside it."""
    rows = []
    while isinstance(expr, If):
        rows += lines(printer.inline, expr.then, room - 2)
        rows.append(rf"\qquad \text{{if }} {printer.inline(expr.condition)}")
        expr = expr.otherwise
    rows += [*lines(printer.inline, expr, room - 2), r"\qquad \text{otherwise}"]
    return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"


def filled(blocks: Iterable[list[str]], room: float) -> list[str]:
    """One-line blocks share a line while they fit. A longer block has its lines to itself."""
    done: list[str] = []
    shared = False
    for block in blocks:
        if shared and len(block) == 1 and width(f"{done[-1]} {block[0]}") <= room:
            done[-1] += f" {block[0]}"
        else:
            done += block
        shared = len(block) == 1
    return done


def _prefixed(prefix: str, block: list[str]) -> list[str]:
    return [prefix + block[0], *block[1:]]


def _enclosed(block: list[str], opening: str = "(", closing: str = ")") -> list[str]:
    r"""`\left` and `\right` cannot span lines, so the brackets get a fixed size."""
    size = r"\bigg" if any(map(is_tall, block)) else r"\big"
    block = [f"{size}l{opening} {block[0]}", *(rf"\quad {line}" for line in block[1:])]
    return [*block[:-1], f"{block[-1]} {size}r{closing}"]
