"""A proof as one typed object: what the prover builds, and what JSON, LaTeX and Coq are made from.

docs/certificates.md says what each rule means. A rule's fields are its keys in the JSON.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import ClassVar, Literal, TypeAlias

from proofs.formula.tree import ZERO, BoundVariable, Expr, Node, Over, Rel, at, shift, substitute
from proofs.study.conjecture import Conjecture

ABSURD = Rel("<", ZERO, ZERO)
HypothesisKind = Literal["assume", "initial", "step", "always", "known"]


@dataclass(frozen=True)
class Position:
    """The index t + offset or, when `fixed`, the index `offset`."""

    offset: int
    fixed: bool = False

    def of(self, node: Node) -> Node:
        """The formula at this index."""
        return at(node, self.offset) if self.fixed else shift(node, self.offset)


@dataclass(frozen=True)
class ComputedPosition:
    """Any index that is an integer by its form."""

    index: Expr
    bounds: tuple[Fact, ...]
    """`start <= index` and, for the induction hypothesis, `index <` the index being proved."""

    def of(self, node: Node) -> Node:
        """The formula at this index."""
        return at(node, self.index)


@dataclass(frozen=True, eq=False)
class Fact:
    """A claim and its reason. Facts are compared by identity."""

    claim: Rel
    rule: Justification = field(repr=False)
    domain: tuple[Fact, ...] = field(default=(), repr=False)
    """Facts that show the claim to be defined. Empty in a block, where they come earlier."""

    @cached_property
    def supports(self) -> tuple[Fact, ...]:
        """The facts on which this rests directly."""
        return (*self.domain, *self.rule.facts)

    @cached_property
    def assumptions(self) -> frozenset[Fact]:
        """The cases in which alone this fact is known."""
        if isinstance(self.rule, ByAssumption):
            return frozenset([self])
        inherited = frozenset[Fact]().union(*(fact.assumptions for fact in self.supports))
        return inherited.difference(*self.rule.blocks)


FactBlock: TypeAlias = tuple[Fact, ...]
"""Facts in order. Each rests on earlier ones of this block, or of the blocks around it."""


@dataclass(frozen=True)
class Squared:
    root: Expr


@dataclass(frozen=True)
class Scaled:
    """Any multiple of a term that is zero."""

    factor: Expr
    term: SignTerm


@dataclass(frozen=True)
class SumOf:
    parts: tuple[SignTerm, ...]


@dataclass(frozen=True)
class ProductOf:
    parts: tuple[SignTerm, ...]


@dataclass(frozen=True)
class PowerOf:
    base: SignTerm
    exponent: int


SignTerm: TypeAlias = Fraction | Fact | Squared | Scaled | SumOf | ProductOf | PowerOf
"""A term whose form shows it to be zero, non-negative or positive. A fact is its right − left."""


def facts_in(term: SignTerm) -> Iterator[Fact]:
    match term:
        case Fact():
            yield term
        case Scaled(_, inner) | PowerOf(inner, _):
            yield from facts_in(inner)
        case SumOf(parts) | ProductOf(parts):
            for part in parts:
                yield from facts_in(part)


@dataclass(frozen=True)
class Justification:
    """A rule of the certificate format, with what it is applied to."""

    keyword: ClassVar[str]

    @property
    def facts(self) -> tuple[Fact, ...]:
        """The facts that it cites."""
        return ()

    @property
    def blocks(self) -> tuple[FactBlock, ...]:
        """Its own blocks of facts, which are not known outside it."""
        return ()


@dataclass(frozen=True)
class ByHypothesis(Justification):
    """A hypothesis of the theorem. Those that hold once are at no position."""

    keyword = "given"
    source: HypothesisKind
    number: int
    at: Position | ComputedPosition | None

    @property
    def facts(self) -> tuple[Fact, ...]:
        return self.at.bounds if isinstance(self.at, ComputedPosition) else ()


@dataclass(frozen=True)
class ByRecall(Justification):
    """Part of an earlier lemma, or of this one at an earlier index. `premises` meet its `when`."""

    keyword = "recall"
    lemma: int
    number: int
    at: Position | ComputedPosition
    premises: tuple[Fact, ...] = ()
    values: tuple[Expr, ...] = ()
    """An integer for each of the lemma's variables."""

    @property
    def facts(self) -> tuple[Fact, ...]:
        bounds = self.at.bounds if isinstance(self.at, ComputedPosition) else ()
        return (*bounds, *self.premises)


@dataclass(frozen=True)
class ByDefinition(Justification):
    """`term_at(name, index) == at(formula, index)`, for a sequence that the proof defines."""

    keyword = "unfold"
    name: str
    index: Expr


@dataclass(frozen=True)
class ByCongruence(Justification):
    """An equation whose sides differ only in parts that the premises say are equal."""

    keyword = "congruence"
    premises: tuple[Fact, ...]

    @property
    def facts(self) -> tuple[Fact, ...]:
        return self.premises


@dataclass(frozen=True)
class ByCondition(Justification):
    """A condition of the lemma, at the index being proved."""

    keyword = "when"


@dataclass(frozen=True)
class ByIndexRange(Justification):
    """The least value of t in the step."""

    keyword = "index"


@dataclass(frozen=True)
class ByAlgebra(Justification):
    """multiplier × (right − left) = term, as rational functions."""

    keyword = "algebra"
    multiplier: SignTerm
    term: SignTerm

    @property
    def facts(self) -> tuple[Fact, ...]:
        return (*facts_in(self.multiplier), *facts_in(self.term))


@dataclass(frozen=True)
class ByListedLemma(Justification):
    """An instance of one of the checker's lemmas."""

    keyword = "lemma"
    name: str
    premises: tuple[Fact, ...]

    @property
    def facts(self) -> tuple[Fact, ...]:
        return self.premises


@dataclass(frozen=True)
class ByPiSeries(Justification):
    """r < π or π < r, for a rational r."""

    keyword = "pi"


@dataclass(frozen=True)
class ByExpSeries(Justification):
    """r < exp(x) or exp(x) < r, for rationals r and x ≥ 0."""

    keyword = "exp"


@dataclass(frozen=True)
class ByCases(Justification):
    """Two blocks that reach the claim or an absurdity: one if `on`, a <= b, and one if b < a."""

    keyword = "cases"
    on: Rel
    cases: tuple[FactBlock, FactBlock]

    @property
    def conditions(self) -> tuple[Rel, Rel]:
        """What each of the cases assumes."""
        on = self.on.ascending()
        return on, Rel("<", on.right, on.left)

    @property
    def facts(self) -> tuple[Fact, ...]:
        return (*self.cases[0], *self.cases[1])

    @property
    def blocks(self) -> tuple[FactBlock, ...]:
        return self.cases


@dataclass(frozen=True)
class ByBlock(Justification):
    """A block about a fresh integer k, which may assume `low <= k` and `k <= high`.

    Every fact that mentions k must stand inside the block.
    """

    variable: BoundVariable
    block: FactBlock

    @property
    def facts(self) -> tuple[Fact, ...]:
        return self.block

    @property
    def blocks(self) -> tuple[FactBlock, ...]:
        return (self.block,)


@dataclass(frozen=True)
class ByDefinedTerms(ByBlock):
    """X == X for an `Over` X, which is defined from here on: the block shows that its term is."""

    keyword = "defined"


@dataclass(frozen=True)
class ByRangeBlock(ByBlock):
    over: Over
    """Gives the range."""
    premises: tuple[Fact, ...] = ()
    """`low <= high`, where the rule needs a term."""

    @property
    def facts(self) -> tuple[Fact, ...]:
        return (*self.premises, *self.block)


@dataclass(frozen=True)
class ByTerms(ByRangeBlock):
    """Sums, or products, compare as their terms do. A strict claim needs a term, but 0 < prod."""

    keyword = "termwise"


@dataclass(frozen=True)
class ByAttainment(ByRangeBlock):
    """The block reaches the claim, and may also assume `over ==` its term at k."""

    keyword = "attained"


@dataclass(frozen=True)
class ByAssumption(Justification):
    """An assumption of the case or block that it stands in."""

    keyword = "case"


@dataclass(frozen=True)
class Lemma:
    """At every t ≥ start at which `when` holds, `statement` is defined and true.

    The n `bases` prove it at the first n indices, and `step` at t + 1; with no bases, at t.
    """

    when: tuple[Rel, ...]
    statement: tuple[Rel, ...]
    bases: tuple[FactBlock, ...]
    step: FactBlock
    variables: tuple[BoundVariable, ...] = ()
    """It holds for all integers in place of these, and so does its induction hypothesis."""

    @property
    def blocks(self) -> tuple[FactBlock, ...]:
        return (*self.bases, self.step)

    def instance(
        self, relation: Rel, position: Position | ComputedPosition, values: Iterable[Expr] = ()
    ) -> Rel:
        """One of its relations, with the index and the values put in all at once."""
        apart = [BoundVariable(f"{variable.name}'") for variable in self.variables]
        moved = position.of(substitute(relation, dict(zip(self.variables, apart, strict=True))))
        return substitute(moved, dict(zip(apart, values, strict=True)))


@dataclass(frozen=True)
class SequenceDefinition:
    """name[t] is the formula. No hypothesis, earlier definition or the formula has the name."""

    name: str
    formula: Expr


@dataclass(frozen=True)
class Proof:
    theorem: Conjecture
    lemmas: tuple[Lemma, ...]
    """The last is the theorem."""
    definitions: tuple[SequenceDefinition, ...] = ()

    @property
    def facts(self) -> list[Fact]:
        return [f for lemma in self.lemmas for block in lemma.blocks for f in within(block)]


def within(block: Iterable[Fact]) -> Iterator[Fact]:
    """The facts of a block in order, each after those inside its own blocks."""
    for fact in block:
        for inner in fact.rule.blocks:
            yield from within(inner)
        yield fact


def cited(results: Iterable[Fact]) -> Iterator[Fact]:
    """The results and every fact that they rest on, once."""
    seen: set[Fact] = set()
    pending = list(results)
    while pending:
        if (fact := pending.pop()) not in seen:
            seen.add(fact)
            pending.extend(fact.supports)
            yield fact
