"""The optimization methods, with their settings. The adaptive ones have PyTorch's defaults."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from fractions import Fraction
from types import MappingProxyType
from typing import Any

from proofs.errors import InputError
from proofs.formula.tree import ONE, Expr, Num
from proofs.study.model import Algorithm, Study


@dataclass(frozen=True)
class Method:
    name: str
    settings: Mapping[str, Expr] = field(default_factory=dict)
    """The method's own settings, with their defaults."""
    update: Callable[[Any, Any, Callable[[Any], Any]], Any] | None = None
    """The next iterate, from the vectors w and β(w − w_previous) and the map v ↦ η∇f(v; ξ).

    At the start w_previous is w. None for a method that divides by a function of past gradients.
    """

    @property
    def exact(self) -> bool:
        """Whether the second moments obey a closed recurrence."""
        return self.update is not None


def _defaults(**numbers: str) -> dict[str, Expr]:
    return {name: Num(Fraction(number)) for name, number in numbers.items()}


_MOMENTUM = _defaults(momentum="0.9")
_METHODS = (
    Method("sgd", update=lambda w, _, descent: w - descent(w)),
    Method("heavy-ball", _MOMENTUM, lambda w, push, descent: w - descent(w) + push),
    Method("nesterov", _MOMENTUM, lambda w, push, descent: w + push - descent(w + push)),
    Method("adagrad", _defaults(epsilon="1e-10")),
    Method("rmsprop", _defaults(decay="0.99", epsilon="1e-8")),
    Method("adam", _defaults(beta1="0.9", beta2="0.999", epsilon="1e-8")),
)
METHODS: Mapping[str, Method] = MappingProxyType({method.name: method for method in _METHODS})
_SHARED_SETTINGS = ("batch", "average")


def method_of(study: Study) -> Method:
    """The study's method, once its name and the names of its settings have been checked."""
    algorithm = study.algorithm or Algorithm()
    if algorithm.method not in METHODS:
        close = get_close_matches(algorithm.method.lower(), METHODS, n=1)
        guess = f" (did you mean `{close[0]}`?)" if close else ""
        message = f"unknown method `{algorithm.method}`{guess}: choose one of {', '.join(METHODS)}"
        raise InputError(message, study.origin, "algorithm.method")
    method = METHODS[algorithm.method]
    allowed = (*method.settings, *_SHARED_SETTINGS)
    for setting in algorithm.settings:
        if setting not in allowed:
            owners = [other.name for other in METHODS.values() if setting in other.settings]
            advice = f"; for `{setting}`, set `method` to {' or '.join(owners)}" if owners else ""
            message = f"{method.name} has no setting `{setting}`: it has {', '.join(allowed)}"
            raise InputError(message + advice, study.origin, f"algorithm.{setting}")
    return method


def settings_of(study: Study) -> Mapping[str, Expr]:
    """The study's settings over the method's defaults. `average` has no default."""
    given = (study.algorithm or Algorithm()).settings
    return {"batch": ONE, **method_of(study).settings, **given}
