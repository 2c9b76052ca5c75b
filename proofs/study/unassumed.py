"""Names that no assumption mentions. They are allowed, but usually a slip."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from proofs.formula.tree import Expr, Op, Rel, Sym, children, symbols, walk
from proofs.language.names import GREEK, suggestion
from proofs.study.model import (
    DERIVED_NAMES,
    Place,
    Study,
    claim_places,
    model_places,
    nodes_of,
    places,
)

# What an oracle step may see, and the open end of a density.
_RESERVED = {"f", "grad_f", "grad_F", "dimension", "inf", "M0", "mu_F"}
_NOT_CONSTANTS = {"e": "; Euler's number is exp(1)", "pi": "; the constant is written π"}


def unassumed_warnings(study: Study) -> tuple[str, ...]:
    return tuple(_unmentioned(study))


def _unmentioned(study: Study) -> Iterator[str]:
    assumed = {*symbols(*study.assume), *study.integers, *study.reals}
    exempt = set(assumed)
    model = list(model_places(study))
    for declaration in study.setting.declarations if study.setting else ():
        # A lower bound may well be any real number.
        exempt.update(symbols(*(p for p in declaration.properties if p.name == "bounded_below")))
    if study.problem:
        exempt |= introduced_by_problem(study) | _possible_vectors(nodes_of(places(study)))
        # A setting that is one word, as in average = "uniform", need not be a parameter.
        model = [(key, nodes) for key, nodes in model if not _is_word(key, nodes)]
    first_use: dict[str, str] = {}
    scopes: list[tuple[list[Place], set[str]]] = [
        ([*model, *claim_places(claim)], {*symbols(*claim.when), *claim.integers})
        for claim in study.claims
    ]
    for scope, conditioned in scopes or [(model, set())]:
        for key, nodes in scope:
            for name in _free_names(nodes):
                if name not in exempt and name not in conditioned:
                    first_use.setdefault(name, key)
    for name, key in first_use.items():
        # σ is no slip for γ, however alike their names are.
        letters = GREEK.values() if name in GREEK.values() else ()
        alike = [
            n for n in (*assumed, *study.defines) if n not in letters or n.lower() == name.lower()
        ]
        hint = _NOT_CONSTANTS.get(name) or suggestion(name, alike)
        if key.startswith("let."):
            hint += f'; add a condition such as "{name} > 0" to `assume`, or else real({name})'
        yield f"{key}: no assumption mentions {name}, so it may be any real number{hint}"


def _is_word(key: str, nodes: tuple[Expr | Rel, ...]) -> bool:
    setting = key.startswith("algorithm.") and key != "algorithm.step"
    return setting and isinstance(nodes[0], Sym)


def introduced_by_problem(study: Study) -> set[str]:
    """The derived names, the random variables, and the vectors of the problem itself."""
    if study.problem is None:
        return set()
    start = symbols(study.problem.start) if study.problem.start else ()
    vectors = {*start, *_possible_vectors(nodes_of(model_places(study)))}
    return {*DERIVED_NAMES, *_RESERVED, *study.problem.random, *vectors}


def _possible_vectors(nodes: Iterable[Expr | Rel]) -> set[str]:
    names: set[str] = set()
    for node in walk(*nodes):
        if isinstance(node, Op) and node.name in ("norm", "dot", "gaussian"):
            names.update(symbols(*node.args[: 1 if node.name == "gaussian" else None]))
    return names


def _free_names(nodes: Iterable[Expr | Rel]) -> Iterator[str]:
    """The names that are not bound by a density."""
    for node in nodes:
        match node:
            case Sym(name):
                yield name
            case Op("density", args):
                yield from (name for name in _free_names(args) if name != "x")
            case _:
                yield from _free_names(children(node))
