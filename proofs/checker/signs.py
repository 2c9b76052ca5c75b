"""Terms whose form shows their sign, and the tables by which it does."""

from enum import Enum
from functools import reduce

from .formulas import Application, Formula, Rational, apply, integer, minus
from .ledger import FactLedger
from .syntax import Rejected, read_formula, require


class KnownSign(Enum):
    ZERO = "= 0"
    NONNEGATIVE = "≥ 0"
    POSITIVE = "> 0"


ZERO, NONNEGATIVE, POSITIVE = KnownSign.ZERO, KnownSign.NONNEGATIVE, KnownSign.POSITIVE

SIGN_OF_SUM = {
    ZERO: {ZERO: ZERO, NONNEGATIVE: NONNEGATIVE, POSITIVE: POSITIVE},
    NONNEGATIVE: {ZERO: NONNEGATIVE, NONNEGATIVE: NONNEGATIVE, POSITIVE: POSITIVE},
    POSITIVE: {ZERO: POSITIVE, NONNEGATIVE: POSITIVE, POSITIVE: POSITIVE},
}
SIGN_OF_PRODUCT = {
    ZERO: {ZERO: ZERO, NONNEGATIVE: ZERO, POSITIVE: ZERO},
    NONNEGATIVE: {ZERO: ZERO, NONNEGATIVE: NONNEGATIVE, POSITIVE: NONNEGATIVE},
    POSITIVE: {ZERO: ZERO, NONNEGATIVE: NONNEGATIVE, POSITIVE: POSITIVE},
}
SIGN_OF_POWER = {ZERO: ZERO, NONNEGATIVE: NONNEGATIVE, POSITIVE: POSITIVE}
"""For a whole exponent of at least 1."""
SIGN_OF_GAP = {"==": ZERO, "<=": NONNEGATIVE, "<": POSITIVE}
"""The sign of right - left, if `left op right` holds."""
ESTABLISHES = {ZERO: ("==", "<="), NONNEGATIVE: ("<=",), POSITIVE: ("<", "<=")}
"""Each `op` for which `left op right` holds, if right - left has the sign."""


def read_signed(term: object, ledger: FactLedger) -> tuple[Formula, KnownSign]:
    """The formula that the term stands for, and its sign."""
    match term:
        case ["fact", number]:
            fact = ledger.fact(number)
            return minus(fact.right, fact.left), SIGN_OF_GAP[fact.op]
        case ["square", formula]:
            return apply("^", read_formula(formula, ledger.variables), integer(2)), NONNEGATIVE
        case ["scale", formula, inner]:
            zero, sign = read_signed(inner, ledger)
            require(sign == ZERO, "only an equation may be scaled by any formula")
            return apply("*", read_formula(formula, ledger.variables), zero), ZERO
        case ["power", inner, int(exponent)] if exponent >= 1:
            base, sign = read_signed(inner, ledger)
            return apply("^", base, integer(exponent)), SIGN_OF_POWER[sign]
        case ["+" | "*" as op, *inner] if inner:
            formulas, signs = zip(*[read_signed(part, ledger) for part in inner], strict=True)
            table = SIGN_OF_SUM if op == "+" else SIGN_OF_PRODUCT
            return Application(op, formulas), reduce(lambda a, b: table[a][b], signs)
        case str() if isinstance(number := read_formula(term), Rational) and number.value >= 0:
            return number, POSITIVE if number.value else ZERO
    raise Rejected(f"not a term of known sign: {term!r:.60}")
