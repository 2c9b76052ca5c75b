"""A place in a proof, and what follows there by arithmetic on indices and parameters alone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import combinations, count

from proofs.budget import Budget
from proofs.certificate.proof import (
    ABSURD,
    ByAssumption,
    ByHypothesis,
    ByIndexRange,
    Fact,
    Justification,
    Lemma,
    Position,
    SequenceDefinition,
    SignTerm,
    SumOf,
)
from proofs.formula.ratio import Ring
from proofs.formula.tree import (
    BoundVariable,
    Expr,
    If,
    Num,
    Op,
    Over,
    Rel,
    T,
    Term,
    TermAt,
    lift,
    walk,
    whole_number,
)
from proofs.prover.facts.known import algebra
from proofs.prover.induction.hypotheses import normal
from proofs.prover.sums.offers import Available, follow
from proofs.study.conjecture import Conjecture
from proofs.study.running_sums import Lowered, canonical

SIDE_WORK = 4_000
"""The work allowed for a side condition."""
TOTAL_OPERATORS = ("+", "*", "neg", "min", "max", "abs", "floor", "ceil", "exp")


@dataclass
class Outline:
    """The lemmas so far of a proof of `theorem`. They speak of the running sequences."""

    theorem: Conjecture
    lowered: Lowered
    budget: Budget = field(default_factory=Budget)
    lemmas: list[Lemma] = field(default_factory=list)
    borrowed: int = 0
    """How many of them come from other proofs, and are in those proofs' terms."""

    def __post_init__(self) -> None:
        self.definitions = [
            SequenceDefinition(sequence.name, normal(Rel("==", T, sequence.meaning)).right)
            for sequence in self.lowered.sequences
        ]

    @property
    def usable(self) -> list[tuple[int, Lemma]]:
        return list(enumerate(self.lemmas))[self.borrowed :]

    @property
    def start(self) -> int:
        return self.theorem.recurrence.start

    def site(self, target: Position, bases: int = 0) -> Site:
        """The beginning of a base case, or of the step after so many of them."""
        if target.fixed:
            return Site(self, target, None)
        lowest = self.start + max(bases - 1, 0)
        return Site(self, target, lowest, (Fact(Rel("<=", lift(lowest), T), ByIndexRange()),))


@dataclass(frozen=True)
class Site:
    outline: Outline
    target: Position
    lowest: int | None
    facts: tuple[Fact, ...] = ()
    conditions: tuple[Available, ...] = ()
    """The `when` of the lemma being proved."""
    own: Lemma | None = None
    """The lemma being proved, if it may be used at earlier indices."""
    variables: tuple[BoundVariable, ...] = ()

    def knowing(self, *facts: Fact) -> Site:
        return replace(self, facts=(*self.facts, *facts))

    def inside(self, total: Over) -> tuple[Site, BoundVariable, tuple[Fact, Fact]]:
        """A block about a fresh integer in the range, with its two assumptions."""
        taken = {*self.variables, *walk(total.body, total.low, total.high)} - (
            set() if total.variable in self.variables else {total.variable}
        )
        names = (BoundVariable(f"{total.variable.name}{n or ''}") for n in count())
        k = next(name for name in names if name not in taken)
        low, high = (Fact(Rel("<=", *s), ByAssumption()) for s in ((total.low, k), (k, total.high)))
        return replace(self.knowing(low, high), variables=(*self.variables, k)), k, (low, high)

    def find(self, claim: Rel) -> Fact | None:
        return next((fact for fact in self.facts if fact.claim == claim), None)

    def arithmetic(self) -> list[Available]:
        """What is known here without a sequence."""
        assumed = [
            plainly(normal(relation), ByHypothesis("assume", number, None))
            for number, relation in enumerate(self.outline.theorem.assume)
        ]
        offers = [*assumed, *self.conditions, *map(Available.of, self.facts)]
        return [offer for offer in offers if not has_sequences(offer.relation)]

    def order(self, claim: Rel) -> Fact:
        """A relation between indices. Raises `Stuck`."""
        offers = self.arithmetic()
        if fact := self.find(claim) or (is_total(claim) and _by_adding(claim, offers)):
            return fact
        wanted: set[Expr | Rel] = {
            node for node in walk(claim) if not isinstance(node, Num | Op | Rel)
        }
        [fact] = self.follow([claim], list(_connected(offers, wanted)))
        return without_absurdity(fact, claim)

    def follow(
        self, goals: Sequence[Rel], offers: Sequence[Available], work: float = SIDE_WORK
    ) -> list[Fact]:
        outline = self.outline
        return follow(goals, offers, outline.theorem.integers, outline.budget.with_work(work))


def plainly(relation: Rel, rule: Justification) -> Available:
    """A relation that the rule gives as it stands."""
    return Available(relation, lambda *_: Fact(relation, rule))


def has_sequences(*nodes: Expr | Rel) -> bool:
    return any(isinstance(node, Term | TermAt | Over) for node in walk(*nodes))


def is_total(node: Expr | Rel) -> bool:
    """Whether it is defined for all values of its names, terms and sums."""
    return not any(map(_is_partial, outside_sums(node)))


def _is_partial(node: Expr | Rel) -> bool:
    match node:
        case Op("/", (_, Num(value))):
            return not value
        case Op("^", (_, exponent)):
            return (power := whole_number(exponent)) is None or power < 0
        case Op(name):
            return name not in TOTAL_OPERATORS
    return isinstance(node, If)


def outside_sums(node: Expr | Rel) -> Iterator[Expr | Rel]:
    """Every node but those inside an `Over`, each after its parts."""
    match node:
        case Op(_, parts):
            pass
        case If(condition, then, otherwise):
            parts = (condition, then, otherwise)  # type: ignore[assignment]
        case Rel(_, left, right):
            parts = (left, right)
        case TermAt(_, index):
            parts = (index,)
        case _:
            parts = ()
    for part in parts:
        yield from outside_sums(part)
    yield node


def gap(relation: Rel) -> Fraction | None:
    """right − left, if that is a number."""
    return Ring().ratio(canonical(relation.right - relation.left)).constant


def without_absurdity(fact: Fact, claim: Rel) -> Fact:
    """The claim itself, where the fact may be 0 < 0: that is a positive multiplier of value 0."""
    if fact.claim != ABSURD:
        return fact
    return algebra(claim, Fraction(0) if claim.op == "==" else fact, fact)


def _by_adding(claim: Rel, offers: Sequence[Available]) -> Fact | None:
    """The claim as a number plus at most two known inequalities."""
    ring = Ring()

    def value(relation: Rel) -> Fraction | None:
        return ring.ratio(relation.right - relation.left).constant

    usable = [offer for offer in offers if is_total(offer.relation) and not offer.guards]
    for chosen in (c for size in range(3) for c in combinations(usable, size)):
        right = sum((offer.relation.right - offer.relation.left for offer in chosen), claim.left)
        rest = value(Rel("<=", right, claim.right))
        signs = {offer.relation.op for offer in chosen}
        if rest is None or rest < 0:
            continue
        sign = "<" if rest or "<" in signs else "<=" if "<=" in signs else "=="
        if claim.op in (sign, "<="):
            parts: list[SignTerm] = [offer.derive((), ()) for offer in chosen]
            return algebra(claim, SumOf((*parts, rest)) if parts else rest)
    return None


def _connected(offers: Sequence[Available], wanted: set[Expr | Rel]) -> Iterator[Available]:
    """Those that share a name with the wanted ones, directly or through others."""
    names = [{n for n in walk(o.relation) if not isinstance(n, Num | Op | Rel)} for o in offers]
    while new := {name for own in names if own & wanted for name in own} - wanted:
        wanted = wanted | new
    return (offer for offer, own in zip(offers, names, strict=True) if own & wanted or not own)
