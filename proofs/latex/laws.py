"""The laws of a problem's random variables, in the notation of probability."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

from proofs.formula.constants import folded
from proofs.formula.tree import ONE, Expr, Op, Sym, symbols
from proofs.latex.names import subscripted
from proofs.latex.page import Chain, Page
from proofs.latex.printer import PRODUCT, Printer, bracketed
from proofs.latex.width import width

_NAMED = {
    "normal": r"\mathcal{N}(%s, %s)",
    "exponential": r"\mathrm{Exp}(\text{mean } %s)",
    "gamma": r"\mathrm{Gamma}(\text{shape } %s, \text{scale } %s)",
    "beta": r"\mathrm{Beta}(%s, %s)",
    "bernoulli": r"\mathrm{Bernoulli}(%s)",
}


def laws(page: Page, random: Mapping[str, Expr]) -> Iterator[Chain]:
    printer = replace(page.printer.inline, symbols={**page.printer.symbols, "inf": r"\infty"})
    vectors = [name for name, law in random.items() if getattr(law, "name", "") == "gaussian"]
    is_alone = len(vectors) == 1 and "Sigma" not in symbols(*random.values())
    for name, law in random.items():
        variable = Sym(name)
        match law:
            case Op("gaussian", (mean, trace)):
                spread = r"\Sigma" if is_alone else subscripted(r"\Sigma", printer(variable))
                yield Chain(variable, ((r"\sim", rf"\mathcal{{N}}({printer(mean)}, {spread})"),))
                yield Chain.equal(rf"\operatorname{{Tr}} {spread}", trace)
            case Op("mixture"):
                yield Chain(variable, ((r"\sim", _mixture(printer, law, page.room)),))
            case _:
                yield Chain(variable, ((r"\sim", _law(printer, law)),))


def _mixture(printer: Printer, law: Expr, room: float) -> str:
    parts = [(_law(printer, part), printer(folded(weight))) for weight, part in _parts(ONE, law)]

    def cases(words: str) -> str:
        rows = (rf"{part} & \text{{{words} }} {weight}" for part, weight in parts)
        return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"

    return long if width(long := cases("with probability")) < room - 4 else cases("w.p.")


def _parts(weight: Expr, law: Expr) -> Iterator[tuple[Expr, Expr]]:
    if isinstance(law, Op) and law.name == "mixture":
        for share, part in zip(law.args[::2], law.args[1::2], strict=True):
            yield from _parts(weight * share, part)
    else:
        yield weight, law


def _law(printer: Printer, law: Expr) -> str:
    match law:
        case Op("density", (density, low, high)):
            x, left, right = map(printer, (Sym("x"), low, high))
            opening, closing = "[("[r"\infty" in left], "])"[r"\infty" in right]
            support = rf"\text{{ on }} {opening}{left}, {right}{closing}"
            return rf"{printer.operand(density, PRODUCT)} \, \mathrm{{d}}{x} {support}"
        case Op("uniform", ends):
            return r"\mathcal{U}" + bracketed(", ".join(map(printer, ends)), "[", "]")
        case Op(name, args) if name in _NAMED:
            return _NAMED[name] % tuple(map(printer, args))
    return subscripted(r"\delta", printer(law))
