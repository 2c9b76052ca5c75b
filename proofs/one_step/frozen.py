"""Values and norms that are taken as parameters, so that a step size or a weight may hold them.

With Polyak's step these are f(x[t]), f(x_star) and norm(g[t])^2. The relation is then linear in
the other inner products, and what the facts say of the frozen numbers alone is their domain.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import count

from proofs.checker.polynomials import Quotient
from proofs.formula.tree import ONE, Rel, Sym
from proofs.one_step.frame import LinearFrame, atoms_in
from proofs.one_step.translation import relation_of


def freeze(frame: LinearFrame, relation: Rel, taken: Collection[str]) -> None:
    """Choose them for a relation, in a frame that has not been used yet."""
    atoms, chosen = frame.atoms, dict[int, None]()

    def varies(x: int) -> bool:
        if (formula := atoms[x].formula) is not None:
            return not frame.timeline.declared.is_plain(formula) or bool(atoms[x].sources)
        return any(map(varies, atoms_in(*atoms[x].args)))

    def visit(value: Quotient) -> None:
        below = (x for factor in value.denominator for monomial, _ in factor for x in monomial)
        chosen.update(dict.fromkeys(filter(varies, below)))
        for x in atoms_in(value):
            for argument in atoms[x].args:
                visit(argument)
            if atoms[x].op == "inverse":
                chosen.update(dict.fromkeys(filter(varies, (x, *atoms_in(*atoms[x].args)))))
        for monomial in value.numerator:
            if len(factors := [x for x in monomial if varies(x)]) > 1:
                numbers = (x for x in factors if not (atoms[x].is_vector or frame.sides(x)))
                chosen.update(dict.fromkeys(numbers))

    visit(frame.here.gap(relation_of(relation), trusted=True))
    names = (Sym(name) for n in count(1) if (name := f"frozen{n}") not in taken)
    frame.frozen.update(zip(chosen, names, strict=False))


def inverse_equations(frame: LinearFrame) -> Iterator[Rel]:
    """The checker does not cancel a random denominator, but keeps its inverse as an atom."""
    for number, name in frame.frozen.items():
        if (atom := frame.atoms[number]).op == "inverse":
            yield Rel("==", name * frame.coefficients.formula(frame.columns(atom.args[0])[()]), ONE)
