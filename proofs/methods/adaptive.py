"""Methods that divide by a function of past gradients, and so have no exact moments.

The defaults are PyTorch's.
"""

from fractions import Fraction

from proofs.formula.tree import Num
from proofs.methods.method import Method

_EPSILON = Num(Fraction("1e-8"))

ADAGRAD = Method("adagrad", {"epsilon": Num(Fraction("1e-10"))})
RMSPROP = Method("rmsprop", {"decay": Num(Fraction("0.99")), "epsilon": _EPSILON})
ADAM = Method(
    "adam", {"beta1": Num(Fraction("0.9")), "beta2": Num(Fraction("0.999")), "epsilon": _EPSILON}
)
