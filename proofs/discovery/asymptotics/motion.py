"""The worst case of a recurrence: each step at equality, each free sequence at its worst."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from proofs.claims.conjectures import pose
from proofs.discovery.asymptotics.region import Region, Unsupported, has_sums
from proofs.discovery.asymptotics.tendency import falls
from proofs.formula.equations import guess_solution
from proofs.formula.tree import Expr, Rel, Term, at, shift, substitute, terms
from proofs.study.conjecture import Conjecture, Recurrence
from proofs.study.model import Claim, Study
from proofs.study.steps import Side, bound_on, bounded_terms, later_terms, reach

SIDES: tuple[Side, Side] = ("<=", ">=")


@dataclass(frozen=True)
class Motion:
    """x[t+1] `side` update. In an implicit step, the update mentions x[t+1] too."""

    name: str
    side: Side
    update: Expr
    exact: bool
    """Whether the step is an equation."""

    @property
    def now(self) -> Term:
        return Term(self.name)

    @property
    def following(self) -> Term:
        return Term(self.name, 1)

    @property
    def implicit(self) -> bool:
        return self.following in terms(self.update)

    @property
    def inputs(self) -> set[str]:
        """The other sequences that drive it."""
        return {term.name for term in terms(self.update) if not term.fixed} - {self.name}

    @property
    def extreme(self) -> str:
        return "max" if self.side == "<=" else "min"

    def driven_by(self, formulas: Mapping[str, Expr]) -> Motion:
        """The step with formulas in t in place of other sequences."""
        values: dict[Expr, Expr] = {
            term: shift(formulas[term.name], term.offset)
            for term in terms(self.update)
            if term.name in self.inputs & formulas.keys() and not term.fixed
        }
        return replace(self, update=substitute(self.update, values))


def opposite(side: Side) -> Side:
    return ">=" if side == "<=" else "<="


def motions(recurrence: Recurrence, region: Region) -> list[Motion]:
    """A motion for each side on which a step bounds a sequence."""
    if reach(recurrence.step) > 1:
        raise Unsupported("a step looks back more than one term")
    if has_sums(*recurrence.step):
        raise Unsupported("a step has a sum or a computed index")
    found = list[Motion]()
    for step, subject in bounded_terms(_without_definitions(recurrence)):
        side, update = _solved(step.ascending(), subject, region)
        sides = SIDES if step.op == "==" else (side,)
        found += [Motion(subject.name, each, update, step.op == "==") for each in sides]
    advanced = {motion.name for motion in found}
    return [_at_its_worst(motion, advanced, recurrence, region) for motion in found]


def _without_definitions(recurrence: Recurrence) -> list[Rel]:
    """The steps, with rules such as eta[t] == 1/t put in."""
    rules = [
        (rule.left, rule.right)
        for rule in (*recurrence.step, *recurrence.always)
        if rule.op == "==" and isinstance(rule.left, Term) and not later_terms(rule)
    ]
    values = {shift(x, k): shift(value, k) for x, value in rules for k in (0, 1) if not x.fixed}
    steps = [step for step in recurrence.step if later_terms(step)]
    for _ in rules:
        steps = [substitute(step, values) for step in steps]
    return steps


def _solved(step: Rel, subject: Term, region: Region) -> tuple[Side, Expr]:
    if bound := bound_on(subject, step):
        return bound
    gap = step.left - step.right
    rising = not falls(gap, subject, region)
    update = guess_solution(step, subject)
    return "<=" if rising else ">=", update or (subject - gap if rising else subject + gap)


def _at_its_worst(motion: Motion, advanced: set[str], run: Recurrence, region: Region) -> Motion:
    for free in terms(motion.update):
        if free.name not in advanced and not free.fixed:
            harmful = not falls(motion.update, free, region)
            side = motion.side if harmful else opposite(motion.side)
            for limit in limits(run.always, Term(free.name), side)[:1]:
                update = substitute(motion.update, {free: shift(limit, free.offset)})
                motion = replace(motion, update=update, exact=False)
    return motion


def limits(relations: Iterable[Rel], term: Term, side: Side) -> list[Expr]:
    """The formulas that the relations put on this side of the term."""
    found = []
    for relation in map(Rel.ascending, relations):
        pairs = {"<=": (relation.left, relation.right), ">=": (relation.right, relation.left)}
        for which, (near, far) in pairs.items():
            if near == term and term not in terms(far) and (which == side or relation.op == "=="):
                found.append(far)
    return found


def in_order(found: list[Motion]) -> list[str]:
    """The sequences, each after those that drive it. Any in a loop are left out."""
    order: list[str] = []
    for _ in found:
        order += [m.name for m in found if m.name not in order and m.inputs <= set(order)][:1]
    return order


def first_terms(motion: Motion, run: Recurrence, region: Region) -> Iterator[list[Expr]]:
    """For the first index, the second and so on, the formulas whose extreme bounds the term."""
    first, other = Term(motion.name, run.start, fixed=True), opposite(motion.side)
    initial = [at(relation, run.start) for relation in run.initial]
    always = [at(rule, run.start) for rule in (*run.always, *run.known)]
    worst = [*limits(initial, first, motion.side), first][:1]
    best = limits([*initial, *always], first, other)[:1] if worst != [first] else []
    for index in range(run.start, run.start + 3):
        yield worst
        if motion.implicit or motion.inputs:
            return
        step, term = at(motion.update, index), at(motion.now, index)
        images = (region.scalar(substitute(step, {term: x})) for x in (*worst, *best))
        worst = region.extremes(map(region.formula, images), motion.extreme)
        floors = [] if motion.exact else limits(run.always, motion.now, other)
        best = [at(limit, index + 1) for limit in floors[:1]]


def main_sequence(study: Study, found: list[Motion], asked: str | None = None) -> str:
    """Unless one is asked for: a problem's error, the first claim's, or one that drives none."""
    names = list(dict.fromkeys(motion.name for motion in found))
    if asked in names:
        return asked
    if asked or not names:
        raise Unsupported(f"no step bounds the next term of {asked or 'a sequence'}")
    driving = set().union(*(motion.inputs for motion in found))
    claimed = [term.name for claim in study.claims for term in terms(*claim.statement)]
    preferred = ["Y"] * bool(study.problem) + claimed + [n for n in names if n not in driving]
    return next(name for name in (*preferred, *names) if name in names)


def about_sequences(study: Study, claim: Claim) -> Conjecture:
    """The hypotheses that the claim would have if it spoke of the study's sequences."""
    some = Term(study.recurrence.sequences[0] if study.recurrence else "Y")
    return pose(study, replace(claim, statement=(Rel("==", some, some),)))
