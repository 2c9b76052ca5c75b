"""The scalar laws: their conditions, supports and exact moments."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from inspect import signature
from types import MappingProxyType

from proofs.errors import InputError
from proofs.formula.tree import Expr, Named, Op
from proofs.laws.bernoulli import Bernoulli
from proofs.laws.beta import Beta
from proofs.laws.density import density
from proofs.laws.gamma import Gamma, exponential
from proofs.laws.law import Law
from proofs.laws.mixture import Mixture
from proofs.laws.normal import Normal
from proofs.laws.point import Point
from proofs.laws.uniform import Uniform

__all__ = ["LAWS", "Law", "law_of"]

LAWS: Mapping[str, Callable[..., Law]] = MappingProxyType(
    {
        "uniform": Uniform,
        "exponential": exponential,
        "gamma": Gamma,
        "beta": Beta,
        "normal": Normal,
        "bernoulli": Bernoulli,
        "density": density,
    }
)


def law_of(formula: Expr, number: Callable[[Expr], Expr] = lambda formula: formula) -> Law:
    """The law that a formula names. `number` vets and prepares each plain argument."""
    match formula:
        case Named(_, body):
            return law_of(body, number)
        case Op("mixture", args):
            if len(args) % 2:
                raise InputError("`mixture` takes pairs: mixture(p1, law1, p2, law2, ...)")
            pairs = zip(args[::2], args[1::2], strict=True)
            return Mixture(tuple((number(p), law_of(law, number)) for p, law in pairs))
        case Op("gaussian", _):
            raise InputError("only scalar laws mix: write the vector as a sum, as in m + s*z")
        case Op(name, args) if name in LAWS:
            expected = signature(LAWS[name]).parameters
            if len(args) != len(expected):
                raise InputError(f"write `{name}({', '.join(expected)})`")
            return LAWS[name](*map(number, args))
    return Point(number(formula))
