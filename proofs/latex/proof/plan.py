"""Decide how one relation is to be proved: how long a chain, and which identity after it."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from proofs.certificate.proof import ABSURD, Fact, FactBlock
from proofs.formula.constants import signed_factors, summands
from proofs.formula.ratio import Ratio, is_arithmetic, variables
from proofs.formula.tree import ONE, Expr, Num, Op, Rel, expand, sequence_names
from proofs.latex.page import Page
from proofs.latex.proof.abbreviations import Restorer
from proofs.latex.proof.atoms import Atoms
from proofs.latex.proof.chain import Chainer, ChainLink, length
from proofs.latex.proof.dependencies import Dependencies, conclusion, gap, is_reduction, kind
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
_PER_CHARACTER_OF_CHAIN, _PER_HIDDEN_FACT, _PER_SIDE_PROOF, _PER_CASE_SPLIT = 0.4, 60, 80, 250
_LITTLE_EFFORT, _MOST_LEAVES, _MOST_ADDED = 70, 10, 4
_MUCH_EFFORT = 200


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
    said: set[Hashable] = field(default_factory=set)
    """The side conditions that the whole proof has stated."""

    def conclusion(self, facts: FactBlock, goal: Rel) -> Fact:
        """The fact that establishes the goal, however the goal's terms were rearranged."""
        claim, wanted = expand(goal), self.ring.value(gap(goal))
        same = (
            f.claim
            for f in reversed(facts)
            if f.claim.op == goal.op and self.ring.value(gap(f.claim)) == wanted
        )
        is_there = any(fact.claim == claim for fact in facts)
        return conclusion(facts, claim if is_there else next(same, claim))


@dataclass(frozen=True)
class Aim:
    """The gap of `relation` is `factor` times the gap of `fact`, given `equations`."""

    relation: Rel
    fact: Fact
    factor: Product | None = None
    equations: tuple[Fact, ...] = ()
    inductive: bool = True
    """If not, `relation` is what `fact` adds to the induction hypothesis, which may not be used."""
    is_stated: bool = False
    """Whether the reader has just seen `relation`."""
    shown: Rel | None = None
    """An equivalent form in which to state it."""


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

    def _suffices(self, links: Sequence[ChainLink], groups: Groups) -> bool:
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

    def weights(self, groups: Groups) -> list[Expr] | None:
        """The weight of each group, if the gap just adds up a few inequalities with plain weights.

        A reader who is told the inequalities finds such weights, so no identity has to be shown.
        """
        found: list[Expr] = []
        for group in groups:
            if any(q.root for product in group for q in product.powers):
                return None
            quantities = special(group)
            if len(quantities) > 1 or any(group[0].powers[q] != 1 for q in quantities):
                return None
            total = total_of(self.signs, group)
            if not quantities:
                parts = [self.forms.factored(p.value / _signs_in(p)) for p in group]
                if len(group) > _MOST_ADDED or not all(_is_plain(p, -1) for p in parts):
                    return None
                found.append(ONE)
                continue
            (quantity,) = quantities
            fact = quantity.fact if quantity.is_cited else None
            slack = self.signs.value(gap(fact.claim)) if fact else quantity.value
            weight = self.forms.shortest(total / slack)
            if len(group) > 2 or not _is_plain(weight, 1, -1):
                return None
            found.append(weight)
        return found if len(found) <= _MOST_ADDED else None

    def multiples(self) -> dict[Fact, Expr]:
        """The weight of each cited fact, if the gap is a plain sum."""
        pairs = zip(self.groups, self.weights(self.groups) or (), strict=False)
        return {fact: weight for group, weight in pairs for fact in cited(group)}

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

    def _easiest(self) -> tuple[Sequence[ChainLink], Groups]:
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
        best = min(options, key=lambda option: option[0])
        # A chain would only put the one fact in again, solved for some term.
        is_forced = not goal.inductive or any(link.is_solved for link in best[1])
        if is_forced or best[0] > _MUCH_EFFORT:
            plain = filter(self._is_plain_sum, self._sums())
            for parts in sorted(plain, key=lambda parts: self._effort([], parts))[:1]:
                facts = cited(product for group in parts for product in group)
                kinds = {kind(f) for f in (*facts, *(x.fact for x in best[1] if x.fact))}
                is_whole = kinds <= {"step"} if not goal.inductive else "step" not in kinds
                is_whole &= not any(map(signs.dependencies.is_induction_hypothesis, facts))
                if (is_forced and is_whole) or 2 * self._effort([], parts) < best[0]:
                    return [], parts
        return best[1:]

    def _is_plain_sum(self, groups: Groups) -> bool:
        needs_no_proof = all(q.is_cited for group in groups for q in special(group))
        return needs_no_proof and bool(self.weights(groups)) and self._suffices([], groups)

    def _sums(self) -> Iterator[Groups]:
        """The gap as the certificate has it, and as a multiple of one fact plus other terms."""
        signs, value = self.signs, self.signs.value(gap(self._goal.relation))
        yield grouped(signs, self._remainder([]))
        for fact in (
            signs.dependencies.cone(self._goal.fact) if self._goal.relation.op == "<=" else ()
        ):
            if kind(fact) not in ("recall", "step") or signs.is_standing(fact):
                continue
            slack = signs.value(gap(fact.claim))
            pairs = ((value.coefficients(x), slack.coefficients(x)) for x in variables(slack.top))
            ratios = (a[1] / b[1] for a, b in pairs if len(a) == len(b) == 2)
            for ratio in {str(ratio): ratio for ratio in ratios}.values():
                weight = signs.split(ratio)
                if weight and weight.routine and (rest := signs.split_sum(value - ratio * slack)):
                    given = Quantity(slack, fact.claim.op == "<", routine=False, fact=fact)
                    yield grouped(signs, merged([weight * signs.alone(given), *rest]))

    def _remainder(self, links: Sequence[ChainLink]) -> list[Product]:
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

    def _effort(self, links: Sequence[ChainLink], groups: Groups) -> float:
        products = [product for group in groups for product in group]
        weights = [link.weight.sign for link in links if link.weight]
        proofs = [q.fact for q in special([*products, *weights]) if q.fact and not q.is_cited]
        equations = {fact for fact in self.signs.equations if kind(fact) in ("step", "initial")}
        hidden = len(cited(products)) + len(equations - {link.fact for link in links})
        if (factors := self.weights(groups)) is None:
            factors = [self.writer.sum(groups, self._passage.letters)[0]]
        return (
            sum(map(size, factors))
            + _PER_CHARACTER_OF_CHAIN * length(self._goal.relation, links)
            + sum(size(gap(fact.claim)) for fact in proofs) * _PER_CHARACTER_OF_CHAIN
            + _PER_HIDDEN_FACT * hidden
            + sum(_PER_CASE_SPLIT if kind(fact) == "cases" else _PER_SIDE_PROOF for fact in proofs)
        )


def _signs_in(product: Product) -> Ratio:
    """The factors above the line whose signs the text states."""
    above = (q.value**n for q, n in product.powers.items() if n > 0)
    return math.prod(above, start=product.coefficient**0)


def _is_plain(weight: Expr, *powers: int) -> bool:
    """Short, and with no sequence inside a bracket that has one of the powers."""
    brackets = (x for x, n in signed_factors(weight) if n in powers and len(summands(x)) > 1)
    return _leaves(weight) <= _MOST_LEAVES and not sequence_names(*brackets)


def _leaves(formula: Expr) -> int:
    """A high power counts as the product that it is."""
    match formula:
        case Op("^", (base, Num(n))) if is_arithmetic(formula):
            return _leaves(base) * (1 if abs(n) <= 3 else abs(int(n)))
        case Op(_, args) if is_arithmetic(formula):
            return sum(map(_leaves, args))
    return 1


def special(products: Iterable[Product]) -> list[Quantity]:
    """The factors whose sign is not routine."""
    return list(dict.fromkeys(q for product in products for q in product.powers if not q.routine))


def cited(products: Iterable[Product]) -> list[Fact]:
    """The hypotheses and lemmas among the factors."""
    return [quantity.fact for quantity in special(products) if quantity.fact and quantity.is_cited]
