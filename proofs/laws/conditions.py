"""Conditions that a study must meet, and the assumptions from which they have to follow."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from proofs.errors import InputError
from proofs.formula.operators import OPERATORS
from proofs.formula.text import chains, text
from proofs.formula.tree import ZERO, Expr, Num, Op, Rel, depends_on_index, expand, symbols, walk
from proofs.prover import holds
from proofs.study.conjecture import Conjecture

SECONDS = 5.0
"""How long the prover may work on one condition."""


@dataclass(frozen=True)
class Condition:
    reason: str
    """What is needed, as a clause: "the weights of a mixture sum to 1"."""
    relations: tuple[Rel, ...]
    when: tuple[Rel, ...] = ()
    """The range of a bound variable, such as a density's x."""


@dataclass(frozen=True)
class Facts:
    """What is assumed of the parameters."""

    assume: tuple[Rel, ...] = ()
    integers: frozenset[str] = frozenset()

    def given(self, *relations: Rel) -> Facts:
        return replace(self, assume=(*self.assume, *relations))

    def imply(self, *relations: Rel, when: tuple[Rel, ...] = ()) -> bool:
        """Whether the relations were proved, for every t ≥ 0. False means only "not proved"."""
        assumed = {expand(relation).ascending() for relation in self.assume}
        goals = tuple(goal for goal in relations if expand(goal).ascending() not in assumed)
        # t may be a parameter or a vector, and an index is made of letters.
        names = " ".join(symbols(*goals, *when, *self.assume))
        index = "t" * (names.count("t") + 1)
        conjecture = Conjecture("condition", goals, when, self.assume, self.integers, index=index)
        return not goals or holds(conjecture, seconds=SECONDS)

    def require(self, condition: Condition) -> None:
        for relation in condition.relations:
            if not self.imply(relation, when=condition.when):
                raise InputError(self._complaint(condition, relation))

    def require_defined(self, formula: Expr, when: tuple[Rel, ...] = ()) -> None:
        """Check a formula's side conditions, before SymPy has a chance to cancel them."""
        if may_be_undefined(formula) and not self.imply(Rel("==", formula, formula), when=when):
            place = f" for {' and '.join(chains(when))}" if when else ""
            raise InputError(
                f"`{text(formula)}` may be undefined{place}: add conditions to `assume` that keep "
                "each denominator away from 0, and each root, power and logarithm in its domain"
            )

    def _complaint(self, condition: Condition, relation: Rel) -> str:
        needed = f"it is required that {condition.reason}, but `{text(relation)}`"
        if self.imply(negation(relation), when=condition.when):
            place = " under `assume`" if symbols(relation) else ""
            return f"{needed} is false{place}: correct the formula"
        if condition.when or depends_on_index(relation):
            place = " and ".join(chains(condition.when)) or "every t >= 0"
            return f"{needed} could not be proved for {place}: correct it or strengthen `assume`"
        return f"{needed} could not be proved from `assume`: add it there, or correct the formula"


def may_be_undefined(formula: Expr) -> bool:
    return any(map(has_side_condition, walk(formula)))


def has_side_condition(node: Expr | Rel) -> bool:
    match node:
        case Op("/", (_, Num(divisor))):
            return divisor == 0
        case Op("^", (_, Num(exponent))):
            return exponent < 0 or exponent.denominator != 1
    return isinstance(node, Op) and node.name in OPERATORS and bool(OPERATORS[node.name].domain)


def positive(reason: str, *formulas: Expr) -> Condition:
    return Condition(reason, tuple(Rel(">", formula, ZERO) for formula in formulas))


def non_negative(reason: str, *formulas: Expr) -> Condition:
    return Condition(reason, tuple(Rel(">=", formula, ZERO) for formula in formulas))


def fresh(name: str, taken: Iterable[str]) -> str:
    """`name`, or failing that the first of `name_1`, `name_2`, ... that is not taken."""
    used = set(taken)
    candidates = (name, *(f"{name}_{number}" for number in range(1, len(used) + 1)))
    return next(candidate for candidate in candidates if candidate not in used)


def negation(relation: Rel) -> Rel:
    rising = relation.ascending()
    if rising.op == "==":
        return Rel(">", (rising.left - rising.right) ** 2, ZERO)
    return Rel(">=" if rising.op == "<" else ">", rising.left, rising.right)
