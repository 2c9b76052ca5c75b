"""Tell the user where in a study something went wrong, and which names it may not take."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from proofs.errors import InputError
from proofs.formula.tree import Expr, Named, Rel, Sym, walk
from proofs.study.model import Study

DERIVED = {
    "N": "the mean of ‖∇f(w*; ξ)‖²",
    "W": "N/(2μY0)",
    "Y0": "the initial error",
    "F": "the objective",
    "w": "the point at which f is taken",
    "w_star": "the minimiser",
    "f": "the sampled component",
    "grad_f": "the sampled gradient",
    "grad_F": "the gradient of F",
}


@contextmanager
def blaming(study: Study, key: str | None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(*error.at(study.origin, key).args) from None


def refuse_derived(names: Iterable[str], *, allowed: Iterable[str] = ()) -> None:
    for name in names:
        if name in DERIVED and name not in allowed:
            raise InputError(
                f"in a [problem], `{name}` is {DERIVED[name]}, "
                f"so it cannot be a name of your own: rename yours, say to `{name}_1`"
            )


def names_in_use(study: Study) -> set[str]:
    """Every parameter and abbreviation, so that a name of our own can avoid them."""
    nodes: list[object] = [*study.assume, *study.always, *study.defines.values()]
    if study.problem and study.algorithm:
        problem, algorithm = study.problem, study.algorithm
        nodes += [problem.component, problem.start, problem.initial_error, *problem.random.values()]
        nodes += [algorithm.step, *algorithm.settings.values()]
    for claim in study.claims:
        nodes += [*claim.statement, *claim.when, *claim.always, claim.step]
    found = walk(*(node for node in nodes if isinstance(node, Expr | Rel)))
    return {*study.defines, *(node.name for node in found if isinstance(node, Sym | Named))}
