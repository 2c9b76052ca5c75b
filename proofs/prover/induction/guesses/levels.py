"""Signs of the sequences, and constants that bound them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import permutations

from proofs.formula.tree import ONE, ZERO, Expr, Op, Rel, Sym, depends_on_index, walk
from proofs.prover.induction.guesses.balances import Accounts
from proofs.prover.induction.guesses.sequences import advanced, first_bounds, standing_conditions
from proofs.prover.induction.hypotheses import normal
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint


def signs(conjecture: Conjecture) -> Iterator[list[Hint]]:
    """Except those of sums that are only added to, where a sign would distract the search."""
    plain = Accounts(conjecture).plain_totals
    wanted = [x for x in advanced(conjecture) if x not in plain]
    return _beyond_what_is_given(conjecture, map(_signs, wanted))


def simple_bounds(conjecture: Conjecture) -> Iterator[list[Hint]]:
    """Signs and constant bounds, in groups of which only the first true one is wanted."""
    groups = []
    for x in advanced(conjecture):
        lower, upper = first_bounds(conjecture, x)
        levels = list(dict.fromkeys(_levels(conjecture, [*lower, *upper])))
        groups.append(_signs(x))
        groups.append([Rel("<=", x, bound) for bound in [*upper[::-1], *levels]])
        groups.append([Rel("<=", bound, x) for bound in [*lower[::-1], *levels] if bound != ZERO])
    return _beyond_what_is_given(conjecture, groups)


def _signs(x: Expr) -> list[Rel]:
    return [Rel("<", ZERO, x), Rel("<=", ZERO, x), Rel("<", x, ZERO), Rel("<=", x, ZERO)]


def _beyond_what_is_given(
    conjecture: Conjecture, groups: Iterable[list[Rel]]
) -> Iterator[list[Hint]]:
    when, recurrence = standing_conditions(conjecture), conjecture.recurrence
    granted = set(map(normal, (*recurrence.always, *recurrence.known)))
    for group in groups:
        cut = next((k for k, relation in enumerate(group) if relation in granted), len(group))
        yield [Hint((relation,), when) for relation in group[:cut]]


def _levels(conjecture: Conjecture, first_values: list[Expr]) -> Iterator[Expr]:
    """Constants that a sequence may stay on one side of."""
    for relation in map(normal, conjecture.assume):
        for side, other in permutations((relation.left, relation.right)):
            if side in first_values and other != ZERO:
                yield other
    for node in walk(*map(normal, conjecture.statement)):
        if isinstance(node, Op) and node.name == "sqrt" and not depends_on_index(node):
            yield node
    yield from (e for e in walk(*map(normal, conjecture.recurrence.step)) if isinstance(e, Sym))
    yield ONE
