"""What each fact of a proof rests on, and the sorts of fact that the text tells apart.

The claims are the prover's, which are written with `<`, `<=` or `==`.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from proofs.certificate.proof import (
    ABSURD,
    ByAlgebra,
    ByAttainment,
    ByCases,
    ByHypothesis,
    ByListedLemma,
    ByRecall,
    ByTerms,
    Fact,
    FactBlock,
    PowerOf,
    ProductOf,
    Scaled,
    SignTerm,
    Squared,
    SumOf,
)
from proofs.formula.tree import ZERO, Expr, Rel

Titles = Mapping[tuple[str, int], str]
"""Other words than the usual ones, for a hypothesis such as ("step", 1), for ("lemma", 2), or for a
listed fact such as ("pow_sum", 0). No words: it goes without saying."""


class Dependencies:
    """Among the facts of one base case or step of the lemma with the number `lemma`."""

    def __init__(self, block: FactBlock, lemma: int, titles: Titles) -> None:
        self._lemma, self.titles = lemma, titles
        self.earlier: dict[Fact, FactBlock] = {}
        """All that was available when the fact was proved."""
        self.supports: dict[Fact, frozenset[Fact]] = {}
        """All on which it rests, the facts inside its cases too."""
        self.direct: dict[Fact, frozenset[Fact]] = {}
        """Those that it cites itself, or else the results of its cases."""
        self.cases: dict[Fact, list[tuple[Rel, Fact]]] = {}
        """Each assumption, with the claim or an absurdity that follows from it."""
        self._enter(block, ())

    def _enter(self, block: FactBlock, outer: FactBlock) -> None:
        for place, fact in enumerate(block):
            self.earlier[fact] = earlier = outer + block[:place]
            direct = frozenset(fact.rule.facts)
            if isinstance(fact.rule, ByCases):
                for inner in fact.rule.cases:
                    self._enter(inner, earlier)
                results = [conclusion(earlier + inner, fact.claim) for inner in fact.rule.cases]
                self.cases[fact] = list(zip(fact.rule.conditions, results, strict=True))
                direct = frozenset(results)
            elif isinstance(fact.rule, ByAttainment):
                self._enter(inner := fact.rule.block, earlier)
                result = conclusion(earlier + inner, fact.claim)
                chosen = (f.claim for f in inner if kind(f) == "case" and f.claim.op == "==")
                self.cases[fact] = [(next(chosen, fact.claim), result)]
                direct = frozenset([result])
            elif isinstance(fact.rule, ByTerms):
                self._enter(fact.rule.block, earlier)
            self.direct[fact] = direct
            self.supports[fact] = direct.union(*(self.supports[used] for used in direct))

    def cone(self, fact: Fact) -> list[Fact]:
        """The earlier facts on which it rests, in their order."""
        supports = self.supports[fact]
        return [used for used in self.earlier[fact] if used in supports]

    def is_induction_hypothesis(self, fact: Fact) -> bool:
        return isinstance(fact.rule, ByRecall) and fact.rule.lemma == self._lemma


def conclusion(facts: Sequence[Fact], claim: Rel) -> Fact:
    """The fact that establishes a claim: itself, or else the absurdity."""
    return next(fact for wanted in (claim, ABSURD) for fact in facts if fact.claim == wanted)


def kind(fact: Fact) -> str:
    """The keyword of its rule or, for a hypothesis, its source, such as `step`.

    An extremum that is attained counts as a single case, and comparing terms as a lemma.
    """
    if isinstance(fact.rule, ByAttainment | ByTerms):
        return "lemma" if isinstance(fact.rule, ByTerms) else "cases"
    return fact.rule.source if isinstance(fact.rule, ByHypothesis) else fact.rule.keyword


def lemma_name(fact: Fact) -> str:
    """Which of the checker's lemmas it is an instance of. Empty if none."""
    return fact.rule.name if isinstance(fact.rule, ByListedLemma) else ""


def premises(fact: Fact) -> tuple[Fact, ...]:
    if isinstance(fact.rule, ByTerms):
        return fact.rule.block[-1:]
    return fact.rule.premises if isinstance(fact.rule, ByListedLemma | ByRecall) else ()


def is_derived(fact: Fact) -> bool:
    """Whether it is worked out from other facts, rather than quoted."""
    return isinstance(fact.rule, ByAlgebra | ByCases | ByAttainment)


def is_reduction(fact: Fact) -> bool:
    """Whether it follows by taking roots or exponentials in its last premise."""
    return lemma_name(fact).startswith(("root_", "log_cancel_", "pow_cancel"))


def is_quoted(fact: Fact) -> bool:
    """Whether it is a hypothesis or a lemma, rather than something that needs a proof."""
    return not (is_derived(fact) or is_reduction(fact))


def gap(relation: Rel) -> Expr:
    """The larger side less the smaller."""
    ascending = relation.ascending()
    if ascending.left == ZERO:
        return ascending.right
    return -ascending.left if ascending.right == ZERO else ascending.right - ascending.left


def squared_in(fact: Fact) -> Iterator[Expr]:
    """The formulas whose squares are in the fact's identity."""

    def roots(term: SignTerm) -> Iterator[Expr]:
        match term:
            case Squared(root):
                yield root
            case Scaled(_, inner) | PowerOf(inner, _):
                yield from roots(inner)
            case SumOf(parts) | ProductOf(parts):
                for part in parts:
                    yield from roots(part)

    return roots(fact.rule.term) if isinstance(fact.rule, ByAlgebra) else iter(())
