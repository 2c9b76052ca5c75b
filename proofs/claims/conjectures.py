"""Turn a study's claim into a conjecture: scalar formulas with all of their hypotheses."""

from __future__ import annotations

from dataclasses import replace

from proofs.errors import InputError
from proofs.formula.tree import Node, Rel, Term
from proofs.study.conjecture import Conjecture, Recurrence
from proofs.study.model import Claim, StepRule, Study
from proofs.study.step_rules import inputs_of


def find_claim(study: Study, name: str) -> Claim:
    for claim in study.claims:
        if claim.name == name:
            return claim
    names = ", ".join(claim.name for claim in study.claims)
    advice = f"choose one of {names}" if names else "add a [[claim]] to the study"
    raise InputError(f"there is no claim `{name}`: {advice}", study.origin, "claim")


def resolve(study: Study, node: Node, *, oracle: bool = False) -> Node:
    """Give the names that a `[problem]` derives their meaning, and make vectors scalars.

    With `oracle` the formula is a step rule, and `f`, `w`, `grad_f` and `grad_F` stay.
    """
    if study.problem is None:
        return node
    from proofs.derivation import claims  # SymPy, which a [recurrence] does not need

    return claims.resolve(study, node, oracle=oracle)


def assumptions_of(study: Study, *nodes: Rel) -> tuple[Rel, ...]:
    """`assume`, resolved, with what holds of the vectors in these resolved relations."""
    if study.problem is None:
        return study.assume
    from proofs.derivation import claims

    return claims.existing(study, nodes)


def recurrence_of(
    study: Study, step: StepRule | None = None, *, concrete: bool = False
) -> Recurrence:
    """The study's recurrence, under `step` if that is given and else under its own rule.

    With `concrete`, "any" gives way to the study's own rule, or else to the optimal step.
    """
    if study.problem is None:
        return _with_step(study, study.recurrence or Recurrence(), step)
    from proofs.derivation import claims

    return claims.recurrence_of(study, step, concrete=concrete)


def pose(study: Study, claim: Claim, *, concrete: bool = False) -> Conjecture:
    """The claim with its hypotheses. `concrete` is as for `recurrence_of`."""
    if study.problem is not None:
        from proofs.derivation import claims

        return claims.pose(study, claim, concrete=concrete)
    recurrence = recurrence_of(study, claim.step)
    return Conjecture(
        claim.name,
        claim.statement,
        claim.when,
        study.assume,
        study.integers | claim.integers,
        replace(recurrence, always=(*recurrence.always, *claim.always)),
        study.index,
        study.setting,
    )


def require_every_covariance(study: Study, claim: Claim) -> None:
    """Refuse a proof that holds only for covariances that the study does not state."""
    if study.problem is not None and not study.problem.isotropic:
        from proofs.derivation import claims

        claims.require_every_covariance(study, claim)


def _with_step(study: Study, recurrence: Recurrence, step: StepRule | None) -> Recurrence:
    """In a `[recurrence]`, a step rule fixes the one sequence that is left free."""
    if step is None or step == "any":
        return recurrence
    if study.setting:
        if isinstance(step, str) or len(inputs := inputs_of(study)) != 1:
            raise InputError(
                "in a study with [let], a claim's `step` is a formula for the one free sequence, "
                "such as `eta[t]`; state any other rule under the claim's `always`",
                study.origin,
                "claim.step",
            )
        return replace(recurrence, step=(*recurrence.step, Rel("==", Term(inputs[0]), step)))
    from proofs.derivation.optimal import free_sequence, stated_optimum

    name = free_sequence(recurrence)
    optimum = stated_optimum(study, recurrence) if step == "optimal" else None
    size = step if not isinstance(step, str) else optimum.step if optimum else None
    if name is None or size is None:
        raise InputError(
            "a step rule needs a [recurrence] with exactly one free sequence, such as `eta[t]`, "
            'and "optimal" needs the one step to be a convex quadratic in it: '
            "state the rule in `recurrence.step` instead",
            study.origin,
            "claim.step",
        )
    return replace(recurrence, step=(*recurrence.step, Rel("==", Term(name), size)))
