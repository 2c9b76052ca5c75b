"""Decide how one relation is to be proved: how long a chain, and which identity after it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from proofs.certificate.proof import ABSURD, Fact
from proofs.formula.tree import Rel
from proofs.latex.page import Page
from proofs.latex.proof.abbreviations import Restorer
from proofs.latex.proof.atoms import Atoms
from proofs.latex.proof.chain import Chainer, Link, length
from proofs.latex.proof.dependencies import Dependencies, gap, is_reduction, kind
from proofs.latex.proof.forms import Forms, size
from proofs.latex.proof.identity import (
    GapExpansion,
    Groups,
    IdentityWriter,
    grouped,
    merged,
    total_of,
)
from proofs.latex.proof.products import Product, Quantity
from proofs.latex.proof.signs import Signs

# The effort of reading, in characters of an identity.
_PER_CHARACTER_OF_CHAIN, _PER_HIDDEN_FACT, _PER_SIDE_PROOF, _PER_CASE_SPLIT = 0.5, 25, 80, 250
_LITTLE_EFFORT = 120


@dataclass(frozen=True)
class Passage:
    """What all arguments in one base case or inductive step share."""

    page: Page
    dependencies: Dependencies
    ring: Atoms
    restorer: Restorer
    letters: Sequence[str]
    """Free for use as abbreviations."""
    told: set[Fact] = field(default_factory=set)
    """The facts that the text has dealt with."""


@dataclass(frozen=True)
class Aim:
    """The gap of `relation` is `factor` times the gap of `fact`, given `equations`."""

    relation: Rel
    fact: Fact
    factor: Product | None = None
    equations: tuple[Fact, ...] = ()
    inductive: bool = True
    """If not, `relation` is what `fact` adds to the induction hypothesis, which may not be used."""


class Plan:
    """`links` lead from the goal to `left`, whose gap is the sum of the products in `groups`."""

    def __init__(self, passage: Passage, goal: Aim) -> None:
        self._passage, self._goal = passage, goal
        self.signs = Signs(passage.ring, passage.dependencies, goal.fact, goal.equations)
        self.forms = Forms(self.signs, passage.restorer)
        self.writer = IdentityWriter(self.signs, self.forms, passage.restorer)
        self._expansion = GapExpansion(self.signs, goal.fact)
        self.links, self.groups = self._easiest()
        self.products = [product for group in self.groups for product in group]
        self.left = self.links[-1].relation if self.links else goal.relation

    @property
    def is_complete(self) -> bool:
        return self._suffices(self.links, self.groups)

    def _suffices(self, links: Sequence[Link], groups: Groups) -> bool:
        """Whether the products are what the links leave, and neither needs what is barred."""
        if self._goal.inductive:
            return True
        signs, dependencies = self.signs, self._passage.dependencies
        products = [product for group in groups for product in group]
        left = signs.value(gap(links[-1].relation if links else self._goal.relation))
        weights = [link.weight.sign for link in links if link.weight]
        used = [link.fact for link in links] + [q.fact for q in special([*products, *weights])]
        used += signs.equations
        sources = {f for fact in used if fact for f in (fact, *dependencies.supports[fact])}
        if any(map(dependencies.is_induction_hypothesis, sources)):
            return False
        return signs.reduced(left - total_of(signs, products)).is_zero

    def carried_on(self) -> Aim | None:
        """What is left, if it is in essence one fact that needs cases or a reduction."""
        if len(self.products) == 1 and (goal := self.goal_for(self.left, self.products[0])):
            return goal if kind(goal.fact) == "cases" or is_reduction(goal.fact) else None
        return None

    def goal_for(self, relation: Rel, product: Product) -> Aim | None:
        """For a relation whose gap is the product, if just one factor of that needs a proof."""
        match special([product]):
            case [quantity] if product.powers[quantity] == 1 and quantity.fact:
                factor = product * self.signs.alone(quantity) ** -1
                factor = factor * quantity.cofactor**-1 if quantity.cofactor else factor
                goal = Aim(relation, quantity.fact, factor, self.signs.equations)
                return None if quantity.is_cited else goal
        return None

    def _easiest(self) -> tuple[Sequence[Link], Groups]:
        goal, signs = self._goal, self.signs
        if goal.fact.claim == ABSURD:
            return [], grouped(signs, self._expansion.of(goal.fact))
        links = Chainer(signs, self.forms, self._passage.restorer, goal.fact).links(goal.relation)
        options = []
        for count in reversed(range(len(links) + 1)):
            if count < len(links) and not (links[count].fact or links[count].weight):
                continue  # A simplification belongs to the link before it.
            groups = grouped(signs, self._remainder(links[:count]))
            sound = self._suffices(links[:count], groups)
            effort = self._effort(links[:count], groups) if sound else math.inf
            options.append((effort, links[:count], groups))
            if options[-1][0] < _LITTLE_EFFORT:
                break
        return min(options, key=lambda option: option[0])[1:]

    def _remainder(self, links: Sequence[Link]) -> list[Product]:
        """The gap that is left after the links, as a sum of non-negative products."""
        signs, goal = self.signs, self._goal
        known = signs.split(signs.value(gap(links[-1].relation if links else goal.relation)))
        estimated = any(link.weight for link in links)
        if known and (estimated or (known.routine and known.strict >= (goal.relation.op == "<"))):
            return self._expansion.opened(known)
        factor = goal.factor or Product(signs.ring.one)
        factor = signs.split(signs.reduced(factor.value)) or factor
        products = merged(product * factor for product in self._expansion.of(goal.fact))
        given = signs.dependencies.is_induction_hypothesis
        return [p for p in products if goal.inductive or not any(map(given, cited([p])))]

    def _effort(self, links: Sequence[Link], groups: Groups) -> float:
        products = [product for group in groups for product in group]
        weights = [link.weight.sign for link in links if link.weight]
        proofs = [q.fact for q in special([*products, *weights]) if q.fact and not q.is_cited]
        equations = {fact for fact in self.signs.equations if kind(fact) in ("step", "initial")}
        hidden = len(cited(products)) + len(equations - {link.fact for link in links})
        return (
            size(self.writer.sum(groups, self._passage.letters)[0])
            + _PER_CHARACTER_OF_CHAIN * length(self._goal.relation, links)
            + _PER_HIDDEN_FACT * hidden
            + sum(_PER_CASE_SPLIT if kind(fact) == "cases" else _PER_SIDE_PROOF for fact in proofs)
        )


def special(products: Iterable[Product]) -> list[Quantity]:
    """The factors whose sign is not routine."""
    return list(dict.fromkeys(q for product in products for q in product.powers if not q.routine))


def cited(products: Iterable[Product]) -> list[Fact]:
    """The hypotheses and lemmas among the factors."""
    return [quantity.fact for quantity in special(products) if quantity.fact and quantity.is_cited]
