"""Print formulas as LaTeX that the formula language reads back."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction

from proofs.certificate.exhibits import TUPLE
from proofs.formula.constants import factors, folded, joined, negated, summands
from proofs.formula.operators import OPERATORS, Binding, Latex
from proofs.formula.tree import (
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
    T,
    Term,
    TermAt,
    VectorName,
    at,
    depends_on_index,
    free_variables,
    index_of,
    lift,
    offset_by,
    split_offset,
    unshadowed,
    walk,
)
from proofs.formula.tree import symbols as parameters
from proofs.language import parse_formula
from proofs.latex.names import subscripted, typeset
from proofs.study.spelling import Spelling

_, SUM, SLASH, PRODUCT, POWER, _, ATOM = Binding

# A product such as E X reaches to the right, as a sum over a range does.
_BINDINGS = {"sum": SUM, "product": SLASH, "power": POWER, "atom": ATOM}
RELATIONS = {"<": "<", "<=": r"\le", "==": "=", ">=": r"\ge", ">": ">"}
FUNCTIONS = {
    **{name: row.latex for name, row in OPERATORS.items() if row.latex},
    "mean": Latex(r"\mathbb{E}", "[", "]"),
    "sup": Latex(r"\sup"),
    "inf": Latex(r"\inf"),
    TUPLE: Latex("", "(", ")", ATOM),
    "norm": Latex("", r"\lVert", r"\rVert", ATOM),
    "dot": Latex("", r"\langle", r"\rangle", ATOM),
}


def latex(node: Expr | Rel, index: str = "t", symbols: Mapping[str, str] | None = None) -> str:
    """The formula on one line, without math delimiters. `symbols` overrides how names look."""
    return Printer(index, symbols or {})(node)


@dataclass(frozen=True)
class Printer:
    index: str = "t"
    symbols: Mapping[str, str] = field(default_factory=dict)
    slashes: bool = False
    """Write `a/b`, as in running text, in exponents and inside another fraction."""
    varying: tuple[Named, ...] = ()
    """The abbreviations in t that a study with sums may have at other indices."""
    components: frozenset[str] = frozenset()
    """The random functions, whose draw at step t is f_{i_t}."""
    meanings: Mapping[str, Expr] = field(default_factory=dict)
    """Parameters and sequences that print as the formulas for which they stand."""
    averages: bool = False
    """Write a sum over n as 1/n times the sum."""
    spellings: Mapping[str, Spelling] = field(default_factory=dict)
    """How the paper writes a name, or one term such as `r[0]`. This comes before `symbols`."""

    def __call__(self, node: Expr | Rel) -> str:
        if isinstance(node, Rel):
            return f"{self(node.left)} {RELATIONS[node.op]} {self(node.right)}"
        return self.print(node)[0]

    @property
    def inline(self) -> Printer:
        return replace(self, slashes=True)

    def operand(self, expr: Expr, needed: int) -> str:
        printed, binding = self.print(expr)
        if binding == SLASH and needed == PRODUCT and self.slashes:
            return replace(self, slashes=False).operand(expr, needed)
        return printed if binding >= needed else bracketed(printed)

    def name(self, name: str) -> str:
        return self.symbols.get(name) or typeset(name)

    def print(self, expr: Expr) -> tuple[str, int]:
        """The LaTeX, and how tightly it binds."""
        match expr:
            case Num(value):
                return self._number(value)
            case Sym(name) | Term(name) | TermAt(name) if name in self.meanings:
                return replace(self, meanings={}).print(meant(expr, self.meanings[name]))
            case Sym(name) | Named(name, _) if not name.isidentifier():
                # Such a name is a formula itself: `mean(s^2)`, `norm(m)`, `Y[1]`.
                return self.print(parse_formula(name, self.index))
            case Named(name, body) if depends_on_index(body):
                return self.print(Term(name))
            case Sym(name) | Named(name, _) | VectorName(name) | MapName(name) if (
                name in self.spellings and "#" not in self.spellings[name].template
            ):
                return _spelled(self.spellings[name], str)
            case (
                Sym(name) | Named(name, _) | BoundVariable(name) | VectorName(name) | MapName(name)
            ):
                return self._symbol(name)
            case Index():
                return self._symbol(self.index)
            case Term(name, offset, fixed):
                if fixed and (own := self.spellings.get(f"{name}[{offset}]")):
                    return _spelled(own, str)
                return self._term(name, lift(offset) if fixed else offset_by(T, offset))
            case TermAt(name, position):
                return self._term(name, position)
            case Over():
                return self._over(unshadowed(expr, self.index)), SLASH
            case Op("factorial", (argument,)):
                return self.operand(argument, ATOM) + "!", POWER
            case Op("binomial", (top, bottom)):
                return rf"\binom{{{self.inline(top)}}}{{{self.inline(bottom)}}}", ATOM
            case If():
                return self._cases(expr), SUM
            case Op("+" | "neg"):
                return self._sum(expr), SUM
            case Op("*"):
                return self._product(factors(expr))
            case Op("/", (top, bottom)):
                return self._fraction(top, bottom)
            case Op("^", (base, exponent)):
                return self.operand(base, ATOM) + self.superscript(exponent), POWER
            case Op("origin"):
                return "0", ATOM
            case Op("share", (function, _)):
                return subscripted(self.operand(function, ATOM) + "'", r"\star"), POWER
            case Op():
                (head, opening, closing, binding), args = self.call(expr)
                return head + bracketed(", ".join(map(self, args)), opening, closing), binding
        raise TypeError(f"not a formula: {expr!r}")

    def call(self, expr: Op) -> tuple[Latex, tuple[Expr, ...]]:
        """How it is written, and what stands in its brackets. A declared map goes before them."""
        match expr.name, expr.args:
            case "apply", (function, point):
                head = self(function)
            case "grad", (function, point):
                head = rf"\nabla {self(function)}"
            case "slope", (function, point):
                head = self.operand(function, ATOM) + "'"
            case "project", (region, point):
                head = subscripted(r"\Pi", self(region))
            case "prox" | "resolvent" as name, (function, size, point):
                head = r"\operatorname{prox}" if name == "prox" else "J"
                head = subscripted(head, self._scaled(size, function))
            case name, args:
                return FUNCTIONS.get(name, Latex(rf"\operatorname{{{name}}}")), args
        is_tuple = isinstance(point, Op) and point.name == TUPLE
        return Latex(head), point.args if isinstance(point, Op) and is_tuple else (point,)

    def _scaled(self, size: Expr, function: Expr) -> str:
        match size:
            case Op("/", (top, bottom)):
                return self.inline(folded(top * function) / bottom)
        return self.inline(folded(size * function))

    def superscript(self, exponent: Expr) -> str:
        printed = self.inline(exponent)
        return f"^{printed}" if len(printed) == 1 else f"^{{{printed}}}"

    def _term(self, name: str, position: Expr) -> tuple[str, int]:
        def index(later: int) -> str:
            base, offset = split_offset(position)
            moved = lift(offset + later) if base is None else offset_by(base, offset + later)
            return re.sub(r" ([-+]) ", r"\1", self.inline(moved if later else position))

        if name in self.spellings and "#" in self.spellings[name].template:
            return _spelled(self.spellings[name], index)
        return self._symbol(name, index(0))

    def _symbol(self, name: str, subscript: str = "") -> tuple[str, int]:
        symbol = self.name(name)
        # A user's symbol may be a small formula, such as f(x_0) - f^*, or carry a superscript.
        outside = re.sub(r"\{[^{}]*\}|\([^()]*\)|\\[lr]Vert.*\\rVert|\^[-+]", "", symbol)
        binding = (
            SUM if re.search("[-+/]", outside) else POWER if re.search("['^]", outside) else ATOM
        )
        if not subscript:
            return symbol, binding
        if name in self.components and (
            label := re.fullmatch(r"(.*)_(\w|\\[a-z]+|\{\\?\w+\})", symbol)
        ):
            return subscripted(label[1], subscripted(label[2].strip("{}"), subscript)), binding
        if binding == SUM:
            symbol, binding = bracketed(symbol), ATOM
        return subscripted(symbol, subscript), binding

    def _number(self, value: Fraction) -> tuple[str, int]:
        if value < 0:
            return "-" + self._number(-value)[0], SUM
        if short := _decimal(value):
            return short, PRODUCT if "^" in short else ATOM
        return self._fraction(Num(Fraction(value.numerator)), Num(Fraction(value.denominator)))

    def _sum(self, expr: Expr) -> str:
        signed = list(summands(expr))
        terms = []
        for place, (sign, term) in enumerate(signed):
            printed = self.operand(term, SLASH)
            last = factors(term)[-1]
            later = [other for _, other in signed[place + 1 :]]
            if isinstance(last, Over) and later and self._would_cover(last, later):
                printed = bracketed(printed)
            terms.append(f"{sign} {printed}")
        return re.sub(r"^\+ |(?<=^-) ", "", " ".join(terms))

    def _would_cover(self, over: Over, later: list[Expr]) -> bool:
        """Whether a reader could take the terms after a range for a part of its body."""
        names = {*parameters(*later), *(variable.name for variable in free_variables(*later))}
        names |= {self.index} if depends_on_index(*later) else set()
        return over.name.endswith("_over") or unshadowed(over, self.index).variable.name in names

    def _over(self, over: Over) -> str:
        variable, low, high = map(self.inline, (over.variable, over.low, over.high))
        if over.name in ("sum", "prod"):
            head = rf"\{over.name}_{{{variable}={low}}}^{{{high}}}"
        else:
            head = rf"\{over.name[:3]}_{{{low} \le {variable} \le {high}}}"
        body, binding = replace(self, slashes=False).print(over.body)
        # A constant factor at the end would be read as standing outside a product.
        ends_well = over.name == "sum" or over.variable in free_variables(factors(over.body)[-1])
        return f"{head} {body if binding >= SLASH and ends_well else bracketed(body)}"

    def _product(self, parts: list[Expr]) -> tuple[str, int]:
        if (positive := negated(parts[0])) is not None:
            return "-" + self._product([*factors(positive), *parts[1:]])[0], SUM
        # A summand reaches to the end of the product, so only the last sum needs no brackets.
        open_ended = isinstance(parts[-1], Over) or self._is_spelled_product(parts[-1])
        printed = [self.operand(part, PRODUCT) for part in parts[:-1]]
        printed.append(self.operand(parts[-1], SLASH if open_ended else PRODUCT))
        return juxtaposed(printed), SLASH if open_ended else PRODUCT

    def _is_spelled_product(self, factor: Expr) -> bool:
        if not (self.spellings and isinstance(factor, Sym | Named | Term | TermAt)):
            return False
        printed, binding = self.print(factor)
        return binding == SLASH and "/" not in printed

    def _fraction(self, top: Expr, bottom: Expr) -> tuple[str, int]:
        if (positive := negated(top)) is not None:
            return "-" + self._fraction(positive, bottom)[0], SUM
        *scale, last = factors(top)
        is_average = self.averages and isinstance(last, Over) and last.name == "sum"
        if is_average and not any(isinstance(part, Over) for part in walk(*scale, bottom)):
            return self._product([joined("*", scale) / bottom, last])
        above, below = self.inline(top), self.inline(bottom)
        if self.slashes and not re.search(r"/|\\frac", above + below):
            return f"{self.operand(top, PRODUCT)}/{self.operand(bottom, POWER)}", SLASH
        return rf"\frac{{{above}}}{{{below}}}", PRODUCT

    def _cases(self, expr: Expr) -> str:
        rows = []
        while isinstance(expr, If):
            rows.append(rf"{self.inline(expr.then)} & \text{{if }} {self.inline(expr.condition)}")
            expr = expr.otherwise
        rows.append(rf"{self.inline(expr)} & \text{{otherwise}}")
        return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"


def _spelled(spelling: Spelling, index: Callable[[int], str]) -> tuple[str, int]:
    latex = re.sub(r"([_^])\{(\w)\}(?![A-Za-z0-9])", r"\1\2", spelling.at(index))
    return latex, _BINDINGS[spelling.binding]


def meant(name: Sym | Term | TermAt, formula: Expr) -> Expr:
    """The formula in t, at the index of the name that stands for it."""
    if name == Term(name.name):
        return formula
    return formula if isinstance(name, Sym) else folded(at(formula, index_of(name)))


def juxtaposed(printed: Iterable[str]) -> str:
    """A product, with a dot only where its absence would make one number of two."""
    first, *rest = printed
    product = previous = first
    for factor in rest:
        mixed_number = factor.startswith(r"\frac") and re.fullmatch(r"[\d.]+", previous)
        fractions = factor.startswith(r"\frac") and previous.startswith(r"\frac")
        if factor[0].isdigit() or mixed_number or fractions:
            product += r" \cdot "
        else:
            words = previous.startswith((r"\mathrm", r"\sqrt")) or factor.startswith(r"\mathrm")
            product += r" \, " if words else " "
        product += factor
        previous = factor
    return product


def is_tall(printed: str) -> bool:
    return any(tall in printed for tall in (r"\frac", r"\begin", r"\sum", r"\prod", r"\binom"))


def bracketed(printed: str, opening: str = "(", closing: str = ")") -> str:
    if opening in ("", "{"):  # These do not show, so they need not grow.
        return opening + printed + closing
    if opening[-1].isalpha():
        printed = f" {printed} "
    if is_tall(printed):
        return rf"\left{opening}{printed}\right{closing}"
    return opening + printed + closing


def _decimal(value: Fraction) -> str | None:
    """An integer, a decimal or a power of ten, where a person would prefer it to a fraction."""
    places = value.denominator.bit_length()
    scaled = value * 10**places
    if scaled.denominator != 1:
        return None
    digits = f"{Decimal(scaled.numerator):f}"
    mantissa = digits.rstrip("0") or "0"
    exponent = len(digits) - len(mantissa) - places if value else 0
    if abs(exponent) >= len(mantissa) + 5:
        power = f"10^{{{exponent}}}"
        return power if mantissa == "1" else rf"{mantissa} \cdot {power}"
    decimal = value.denominator == 10 or value.denominator >= 100
    if exponent >= 0 or (decimal and len(mantissa) <= len(str(value.denominator))):
        return f"{Decimal(f'{mantissa}e{exponent}'):f}"
    return None
