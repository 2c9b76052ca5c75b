"""The optimization methods and their settings. Importing this does not import SymPy."""

from __future__ import annotations

from collections.abc import Mapping
from difflib import get_close_matches
from types import MappingProxyType

from proofs.errors import InputError
from proofs.formula.tree import ONE, Expr
from proofs.methods.adaptive import ADAGRAD, ADAM, RMSPROP
from proofs.methods.heavy_ball import HEAVY_BALL
from proofs.methods.method import Method
from proofs.methods.nesterov import NESTEROV
from proofs.methods.sgd import SGD
from proofs.study.model import Algorithm, Study

__all__ = ["METHODS", "Method", "method_of", "settings_of"]

METHODS: Mapping[str, Method] = MappingProxyType(
    {method.name: method for method in (SGD, HEAVY_BALL, NESTEROV, ADAGRAD, RMSPROP, ADAM)}
)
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
