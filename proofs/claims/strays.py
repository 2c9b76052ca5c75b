"""What a counterexample must not rest on: a name that the user may not have meant."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from proofs.errors import InputError
from proofs.formula.text import chains
from proofs.formula.tree import (
    Expr,
    Named,
    Op,
    Rel,
    Sym,
    T,
    Term,
    TermAt,
    children,
    sequence_names,
    symbols,
    terms,
    walk,
)
from proofs.language.names import STEP_NAMES, USUAL_STEP_NAMES, suggestion
from proofs.study.conjecture import Conjecture
from proofs.study.lines import points_in
from proofs.study.model import (
    DERIVED_NAMES,
    Claim,
    Place,
    Study,
    claim_key,
    claim_places,
    model_places,
    nodes_of,
    with_lines,
)
from proofs.study.step_rules import inputs_of
from proofs.study.survey import first_values
from proofs.study.unassumed import introduced_by_problem

Formula = tuple[str, list[Expr]]
"""A key, and the names and terms that one formula under it was written with."""


def refuse_strays(
    study: Study, claim: Claim, conjecture: Conjecture, unknowns: Collection[str] = ()
) -> None:
    """A name that is written once and never introduced is more often a slip than a free choice."""
    meant = {*unknowns, *study.reals}
    key, index = f"{claim_key(claim.name)}.statement", study.index
    for name in sorted(claim.constants - meant):
        raise InputError(
            f"the claim {claim.name} fails for some {name}, but `where` can mean every such {name} "
            f"or a suitable one. Write `for all` or move the condition to `when`, or let "
            f"`rateproof find` look for {name}",
            study.origin,
            key,
        )
    for name in sorted(_other_indices(study, claim) - meant):
        raise InputError(
            f"{name} looks like the index, which is {index}, so it cannot refute the claim "
            f"{claim.name}. Write {index}, or add {index} == {name} to `when`; or add real({name}) "
            "to `assume` if the two have nothing to do with each other",
            study.origin,
            key,
        )
    for name in _idle_points(study, claim):
        raise InputError(
            f"the assumption on {name} is about that one vector, which neither the method nor the "
            f"claim {claim.name} has, so a counterexample may break it elsewhere. State it at the "
            "iterates under `always`, or as a property or a draw, such as lipschitz(G) or "
            "unbiased(v, variance)",
            study.origin,
            "assume",
        )
    strays = (*_stray_names(study, claim, conjecture), *_stray_sequences(study, claim, conjecture))
    for key, name, slip in strays:
        if name not in meant:
            raise InputError(
                f"{slip}, so it cannot refute the claim {claim.name}. Correct the name, state a "
                f"condition on it, or add real({name}) to `assume` if every value is meant",
                study.origin,
                key,
            )


def _idle_points(study: Study, claim: Claim) -> list[str]:
    """The y of `norm(grad(f, y)) <= G`, if it can only be meant for every y."""
    if not (study.setting and study.setting.lines):
        return []
    others = [*model_places(study), *claim_places(claim)]
    used = set(walk(*nodes_of(others)))
    assumed = set(walk(*points_in(*study.assume)))
    free = (own for own in study.setting.declarations if own.kind in ("vector", "point"))
    return [own.name for own in free if own.symbol in assumed - used]


def _other_indices(study: Study, claim: Claim) -> set[str]:
    """The k of `x[t] <= 1/k`: it gives the rate, and nothing ties it to t or to the sequence."""
    nodes = list(walk(*claim.statement, *claim.when))
    if T in nodes or all(term.fixed for term in terms(*claim.statement)):
        return set()
    rates = symbols(*(n.args[1] for n in nodes if isinstance(n, Op) and n.name in ("/", "^")))
    tied = [
        *nodes_of(model_places(study)),
        *claim.always,
        *(r for r in claim.when if sequence_names(r)),
    ]
    tied += [claim.step] if isinstance(claim.step, Expr) else []
    return {*rates} & {*"ijkntKT"} - {*symbols(*tied)}


def _stray_names(
    study: Study, claim: Claim, conjecture: Conjecture
) -> Iterator[tuple[str, str, str]]:
    # Beside a model, a second claim with the same slip does not introduce the name.
    claims = [claim] if study.problem or study.recurrence else study.claims
    own = [*model_places(study), *(place for c in claims for place in claim_places(c))]
    formulas = list(_formulas(study, own))
    counts = Counter(leaf for _, leaves in formulas for leaf in set(leaves))
    assumed = {*symbols(*study.assume, *claim.when), *study.integers, *claim.integers}
    known = assumed | (introduced_by_problem(study) - _misspelt_vectors(study))
    known |= first_values(study.recurrence.initial if study.recurrence else ())
    posed = {part for name in conjecture.parameters for part in re.findall(r"\w+", name)}
    for key, leaves in formulas:
        for leaf in leaves:
            if not isinstance(leaf, Sym) or leaf.name in known or leaf.name not in posed:
                continue
            name = leaf.name
            if study.problem and re.fullmatch(rf"w_?(\d+|{study.index})", name):
                slip = f"{name} is no iterate: the mean of norm(w_t - w_star)^2 is written "
                yield key, name, f"{slip}Y[{study.index}], or Y0 at the start. It is unknown here"
            elif name[:-1] in assumed and name[-1] in f"23{study.index}":
                yield key, name, f"{name} may be {name[:-1]}^{name[-1]}, and nothing introduces it"
            elif counts[leaf] == 1:
                random = study.problem.random if study.problem else ()
                hint = suggestion(name, [*assumed, *random, *study.defines, *conjecture.parameters])
                yield key, name, f"{name} occurs only here{hint}, and no assumption mentions it"


def _misspelt_vectors(study: Study) -> set[str]:
    """A problem introduces its vectors, but for those that seem to stand for a random one."""
    problem = study.problem
    if problem is None or not problem.random:
        return set()
    sampled = {*symbols(problem.component)}
    names = {*sampled, *symbols(*filter(None, [problem.start]))} - {*problem.random, *DERIVED_NAMES}
    alike = {name for name in names if suggestion(name, problem.random)}
    return alike if sampled & problem.random.keys() else alike | (names & sampled)


def _stray_sequences(
    study: Study, claim: Claim, conjecture: Conjecture
) -> Iterator[tuple[str, str, str]]:
    recurrence = with_lines(study)
    if recurrence is None or not sequence_names(*conjecture.statement, *conjecture.when):
        return
    own = [*model_places(study), *(place for c in study.claims for place in claim_places(c))]
    formulas = [
        (key, [leaf for leaf in leaves if isinstance(leaf, Term | TermAt)])
        for key, leaves in _formulas(study, own)
    ]
    for name in recurrence.sequences:
        uses = [(key, [t for t in found if t.name == name]) for key, found in formulas]
        uses = [(key, found) for key, found in uses if found]
        ruled = claim.step is not None and name in inputs_of(study)
        declared = study.setting and name in (*study.setting.declared, *study.setting.assigned)
        if len(uses) != 1 or ruled or declared:
            continue
        key, found = uses[0]
        hint = suggestion(name, [*recurrence.sequences, *study.defines])
        if hint or not (len(found) > 1 or name in (*STEP_NAMES, *USUAL_STEP_NAMES)):
            yield key, name, f"the sequence {name} occurs only here{hint}"


def _formulas(study: Study, found: Iterable[Place]) -> Iterator[Formula]:
    """Each formula as it was written: a chain is one, and so is an abbreviation's definition."""
    kept = [place for place in found if not place[0].endswith(".invariant")]
    reached = {node.name for node in walk(*nodes_of(kept)) if isinstance(node, Named)}
    kept += [(f"define.{name}", (body,)) for name, body in study.defines.items() if name in reached]
    for key, nodes in kept:
        groups: list[list[Expr | Rel]] = []
        for previous, node in zip((None, *nodes), nodes, strict=False):
            pair = [r for r in (previous, node) if isinstance(r, Rel)]
            if len(pair) < 2 or len(chains(pair)) > 1:
                groups.append([])
            groups[-1].append(node)
        yield from ((key, list(_leaves(group))) for group in groups)


def _leaves(nodes: Iterable[Expr | Rel]) -> Iterator[Expr]:
    pending = list(nodes)[::-1]
    while pending:
        node = pending.pop()
        if isinstance(node, Sym | Term | TermAt):
            yield node
        if not isinstance(node, Named):
            pending += children(node)[::-1]
