"""The update rules. Each gives the next value of w, and of whatever else it remembers."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from fractions import Fraction

from numerics.simulation.machine.cells import Cell, Kind
from numerics.simulation.oracle import Oracle
from proofs.formula.tree import ONE, ZERO, Expr, call

TINY = Fraction(sys.float_info.min)


def sgd(oracle: Oracle) -> dict[Cell, Expr]:
    """Stochastic gradient descent."""
    w = oracle.w
    eta, g = oracle.query(w)
    return {w: w - eta * g}


def heavy_ball(oracle: Oracle) -> dict[Cell, Expr]:
    """Polyak's heavy ball, with w₋₁ = w₀."""
    w, previous = oracle.w, oracle.remember(oracle.w)
    eta, g = oracle.query(w)
    return {w: w - eta * g + oracle.setting("momentum") * (w - previous), previous: w}


def nesterov(oracle: Oracle) -> dict[Cell, Expr]:
    """Nesterov's momentum, with w₋₁ = w₀: the gradient is taken after the momentum has acted."""
    w, previous = oracle.w, oracle.remember(oracle.w)
    ahead = oracle.machine.compute(w + oracle.setting("momentum") * (w - previous))
    eta, g = oracle.query(ahead)
    return {w: ahead - eta * g, previous: w}


def adagrad(oracle: Oracle) -> dict[Cell, Expr]:
    """AdaGrad: each coordinate is scaled by the sum of its squared gradients."""
    w, squares = oracle.w, oracle.remember(ZERO)
    eta, g = oracle.query(w)
    new_squares = squares + g * g
    return {w: w - eta * _normalised(oracle, g, new_squares), squares: new_squares}


def rmsprop(oracle: Oracle) -> dict[Cell, Expr]:
    """RMSprop: each coordinate is scaled by a moving average of its squared gradients."""
    w, squares, decay = oracle.w, oracle.remember(ZERO), oracle.setting("decay")
    eta, g = oracle.query(w)
    new_squares = decay * squares + (1 - decay) * g * g
    return {w: w - eta * _normalised(oracle, g, new_squares), squares: new_squares}


def adam(oracle: Oracle) -> dict[Cell, Expr]:
    """Adam: moving averages of the gradient and its square, corrected for starting at zero."""
    w, mean, squares = oracle.w, oracle.remember(ZERO), oracle.remember(ZERO)
    beta1, beta2 = oracle.setting("beta1"), oracle.setting("beta2")
    # The weight that each average still gives to its start: β^t when β is constant.
    bias1, bias2 = oracle.remember(ONE, Kind.SHARED), oracle.remember(ONE, Kind.SHARED)
    eta, g = oracle.query(w)
    new_mean = beta1 * mean + (1 - beta1) * g
    new_squares = beta2 * squares + (1 - beta2) * g * g
    direction = _normalised(oracle, new_mean, 1 / (1 - beta2 * bias2) * new_squares)
    return {
        w: w - eta / (1 - beta1 * bias1) * direction,
        mean: new_mean,
        squares: new_squares,
        bias1: beta1 * bias1,
        bias2: beta2 * bias2,
    }


def _normalised(oracle: Oracle, direction: Expr, squares: Expr) -> Expr:
    """direction/(√squares + ε) in each coordinate. TINY makes it 0/0 = 0 when ε is 0."""
    return direction / (call("sqrt", squares) + (oracle.setting("epsilon") + TINY))


UPDATES: dict[str, Callable[[Oracle], Mapping[Cell, Expr]]] = {
    "sgd": sgd,
    "heavy-ball": heavy_ball,
    "nesterov": nesterov,
    "adagrad": adagrad,
    "rmsprop": rmsprop,
    "adam": adam,
}
