"""The claims of a `[problem]` as conjectures, with vectors that exist in its dimension."""

from __future__ import annotations

from dataclasses import replace
from itertools import combinations

from proofs.derivation.dynamics import Dynamics, dynamics_of
from proofs.derivation.objective import objective_of
from proofs.derivation.oracle import dimension_in, first_errors, for_step_rule, is_random
from proofs.derivation.places import blaming, refuse_derived
from proofs.derivation.recurrence import OPTIMAL, optimal_run, stepped
from proofs.derivation.variables import DIMENSION
from proofs.derivation.vectors import gram_conditions, gram_determinant
from proofs.errors import InputError, argument
from proofs.formula.text import text
from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    Named,
    Node,
    Rel,
    Sym,
    Term,
    TermAt,
    at,
    depends_on_index,
    gram_entries,
    lift,
    sequence_names,
    substitute,
    symbols,
    terms,
    walk,
)
from proofs.laws.conditions import Facts
from proofs.study.conjecture import Conjecture, Recurrence
from proofs.study.methods import method_of
from proofs.study.model import Claim, StepRule, Study, claim_key
from proofs.study.step_rules import rule_of
from proofs.symbolic import Scalar, factored, from_sympy, to_sympy

MAX_ORACLE_INDEX = 3


def resolve(study: Study, node: Node, *, oracle: bool = False) -> Node:
    objective = objective_of(study)
    lowering = objective.lowering(objective.facts_about(), node)
    reader = for_step_rule(lowering) if oracle else lowering
    with blaming(study, None):
        return reader.read(node)


def assumptions(study: Study, nodes: tuple[Rel, ...]) -> tuple[Rel, ...]:
    """`assume`, and what makes the other parameters of these relations those of a real problem."""
    assume = objective_of(study).assume
    if sequence_names(*nodes):
        assume += dynamics_of(study).assume
    return tuple(dict.fromkeys((*assume, *gram_conditions(*assume, *nodes))))


def existing(study: Study, nodes: tuple[Rel, ...]) -> tuple[Rel, ...]:
    """`assumptions`, and that the vectors fit into the dimension that `assume` allows."""
    assume = assumptions(study, nodes)
    return assume + dimension_conditions(objective_of(study).facts_about(), (*assume, *nodes))


def recurrence_of(study: Study, step: StepRule | None, *, concrete: bool) -> Recurrence:
    dynamics = dynamics_of(study)
    with blaming(study, "algorithm.step"):
        rule = _rule(study, step, dynamics.objective.facts_about(), concrete=concrete)
        if isinstance(rule, Expr) and is_random(rule, dynamics.objective):
            raise _no_recurrence()
    always = _always(study, dynamics.objective.facts_about(), study.always, "problem.always")
    with blaming(study, "algorithm.step"):
        return replace(stepped(dynamics, rule, *always), always=always)


def _always(study: Study, facts: Facts, relations: tuple[Rel, ...], key: str) -> tuple[Rel, ...]:
    with blaming(study, key):
        return tuple(map(objective_of(study).lowering(facts, *relations).relation, relations))


def pose(study: Study, claim: Claim, *, concrete: bool, isotropic: bool = True) -> Conjecture:
    method_of(study)
    objective, key = objective_of(study), claim_key(claim.name)
    integers = study.integers | claim.integers
    facts = replace(objective.facts_about(), integers=integers)
    lowering = objective.lowering(facts, *claim.when, *claim.statement)
    with blaming(study, f"{key}.when"):
        refuse_derived(claim.integers)
        when = tuple(map(lowering.relation, claim.when))
        dimension = dimension_in((*facts.assume, *when))
        dimension = dimension if isotropic or dimension == 1 else None
    facts = facts.given(*(relation for relation in when if not depends_on_index(relation)))
    with blaming(study, f"{key}.statement"):
        statement = tuple(map(replace(lowering, facts=facts).relation, claim.statement))
    always = _always(study, facts, study.always, "problem.always")
    always += _always(study, facts, claim.always, f"{key}.always")
    conjecture = Conjecture(
        claim.name, statement, when, (), integers, Recurrence(always=always), study.index
    )
    if sequence_names(*statement, *when, *always):
        dynamics = dynamics_of(study)
        hinted = (relation for hint in claim.invariants for relation in hint.statement + hint.when)
        with blaming(study, "algorithm.step" if claim.step is None else f"{key}.step"):
            rule = _rule(study, claim.step, facts, concrete=concrete)
        with blaming(study, key):
            if isinstance(rule, Expr) and is_random(rule, objective):
                if sequence_names(*always) or any(
                    isinstance(p, TermAt) for p in walk(*statement, *when)
                ):
                    raise _no_recurrence()
                conjecture = _unrolled(conjecture, dynamics, rule, dimension)
                facts.given(*gram_conditions(rule)).require_defined(rule)
            else:
                recurrence = stepped(dynamics, rule, *statement, *when, *always, *hinted)
                conjecture = replace(conjecture, recurrence=replace(recurrence, always=always))
    nodes = (*conjecture.statement, *conjecture.when, *conjecture.recurrence.relations)
    assume = assumptions(study, nodes)
    return replace(
        conjecture,
        assume=assume + dimension_conditions(facts, (*assume, *nodes)),
        integers=integers | {DIMENSION} if is_open(facts, nodes) else integers,
    )


def require_every_covariance(study: Study, claim: Claim) -> None:
    if DIMENSION not in symbols(*study.assume, *claim.when):
        return
    try:
        pose(study, claim, concrete=False, isotropic=False)
    except InputError:
        raise InputError(
            "it is proved if each Σ is a multiple of the identity, but the errors under its step "
            'depend on more than Tr Σ. Add covariance = "isotropic" under [problem] if that is '
            f"meant, or try other covariances with `simulate` and its {argument('covariance')}",
            study.origin,
            claim_key(claim.name),
        ) from None


def _rule(study: Study, step: StepRule | None, facts: Facts, *, concrete: bool) -> StepRule:
    rule = rule_of(study, Claim("", (), step=step), concrete=concrete) or "optimal"
    if isinstance(rule, str):
        return rule
    return for_step_rule(objective_of(study).lowering(facts, rule)).formula(rule)


def _no_recurrence() -> InputError:
    return InputError(
        "a step that sees the iterate or the sample is random, and no recurrence closes for it: "
        "use `rateproof simulate`, or claim something of `Y[1]` or `Y[2]` under plain SGD"
    )


def _unrolled(
    conjecture: Conjecture, dynamics: Dynamics, step: Expr, dimension: int | None
) -> Conjecture:
    """A claim about the first terms under a random step, with those terms worked out."""
    schedules, wanted = dynamics.schedules, terms(*conjecture.statement, *conjecture.when)
    plain = (schedules.momentum, schedules.batch, schedules.share) == (ZERO, ONE, None)
    early = all(term.fixed and 0 <= term.offset <= MAX_ORACLE_INDEX for term in wanted)
    if not (plain and early and {term.name for term in wanted} <= {"Y", f"Y{OPTIMAL}"}):
        raise _no_recurrence()
    last = max((term.offset for term in wanted if term.name == "Y"), default=0)
    errors = first_errors(dynamics.objective, step, last, dimension)
    values: dict[Expr, Expr] = {}
    for term in wanted:
        value = errors[term.offset] if term.name == "Y" else _iterated(optimal_run(dynamics), term)
        values[term] = Named(text(term), from_sympy(value))
    return replace(
        conjecture,
        statement=tuple(substitute(relation, values) for relation in conjecture.statement),
        when=tuple(substitute(relation, values) for relation in conjecture.when),
    )


def _iterated(run: Recurrence, term: Term) -> Scalar:
    values = {to_sympy(first.left): to_sympy(first.right) for first in run.initial}
    *updates, size = run.step
    for t in range(term.offset):
        for relation in (at(equality, t) for equality in (size, *updates)):
            values[to_sympy(relation.left)] = factored(to_sympy(relation.right).xreplace(values))
    return values[to_sympy(term)]


def is_open(facts: Facts, nodes: tuple[Rel, ...]) -> bool:
    """Whether the dimension is spoken of, and not fixed at a number."""
    return DIMENSION in symbols(*facts.assume, *nodes) and dimension_in(facts.assume) is None


def dimension_conditions(facts: Facts, nodes: tuple[Rel, ...]) -> tuple[Rel, ...]:
    """Vectors exist in dimension d exactly when their Gram matrix has rank at most d."""
    if DIMENSION not in symbols(*facts.assume, *nodes):
        return ()
    dimension, fixed = Sym(DIMENSION), dimension_in(facts.assume)
    pairs = (entry.vectors for entry in gram_entries(*nodes) if not entry.is_norm)
    vectors = sorted({name for pair in pairs for name in pair})
    found = [] if fixed else [Rel(">=", dimension, ONE)]
    whole = Facts((*facts.assume, *found), facts.integers | {DIMENSION})
    for size in range((fixed or 1) + 1, len(vectors) + 1):
        volumes = [gram_determinant(group) for group in combinations(vectors, size)]
        if fixed or whole.imply(Rel("<", dimension, lift(size))):
            return (*found, *(Rel("==", volume, ZERO) for volume in volumes))
        # No volume is negative, so this says that each is 0 unless there is room for it.
        found += [Rel(">=", volume * (dimension - size), ZERO) for volume in volumes]
    return tuple(found)
