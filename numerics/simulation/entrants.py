"""The methods that `compare` tunes, with their settings, and the steps that need no tuning."""

from __future__ import annotations

import math
from collections.abc import Callable

from numerics.simulation.coordinates import Coordinates
from numerics.simulation.tuner import Entrant, Scales, rounded
from proofs.formula.tree import ZERO, Expr, If, Num, Rel, Sym, T, call


def _rate(smallest_gap: float) -> Callable[[float], Expr]:
    """From 0 to 1 − smallest_gap, evenly in log(1 − rate)."""
    return lambda place: Num(1 - rounded(math.pow(smallest_gap, place), 2).value)


def _weight(place: float) -> Expr:
    return (T + 1) ** rounded(round(3 * place, 1))


def _gradient(scales: Scales) -> float:
    return scales.gradient


def _all_gradients(scales: Scales) -> float:
    return scales.gradient * math.sqrt(scales.steps)


ENTRANTS = (
    Entrant("SGD", "sgd"),
    Entrant("averaged SGD", "sgd", {"average": _weight}),
    Entrant("heavy ball", "heavy-ball", {"momentum": _rate(0.01)}),
    Entrant("Nesterov", "nesterov", {"momentum": _rate(0.01)}),
    Entrant("AdaGrad", "adagrad", unit=_all_gradients),
    Entrant("RMSprop", "rmsprop", {"decay": _rate(1e-4)}, _gradient),
    Entrant("Adam", "adam", {"beta1": _rate(0.01), "beta2": _rate(1e-4)}, _gradient),
)


_SQUARE = call("norm", Sym("grad_f")) ** 2
RUNNING_MEAN = If(Rel(">", _SQUARE, ZERO), 2 * Sym("f") / ((T + 2) * _SQUARE), ZERO)
"""On s‖w − ξ‖²/2 this step is 1/((t + 2)s), which makes w_t the mean of the samples so far."""


def hogwild_step(space: Coordinates, mu: Expr, smoothness: Expr) -> Expr:
    """2/(μt + 4L): the schedule of "SGD and Hogwild!" (Nguyen et al. 2018)."""
    return space.simplified(2 / mu) / (T + space.simplified(4 * smoothness / mu))
