import numpy as np
import pytest

from proofs import checker
from proofs.budget import Budget
from proofs.certificate.encoding import to_json
from proofs.certificate.proof import ByHypothesis, Fact, Lemma, Proof
from proofs.formula.tree import Sym
from proofs.prover.facts.cloud import Cloud
from proofs.prover.facts.samples import Constraint
from proofs.prover.induction.blocks import block_of
from proofs.prover.moves.search import empty_context
from proofs.study.conjecture import Conjecture


class Premises:
    """Hypotheses on a, b, x and the integer n, under which a layer is tried alone."""

    def __init__(self, *relations):
        self.relations = relations
        self.facts = [Fact(r, ByHypothesis("assume", k, None)) for k, r in enumerate(relations)]
        order = [Sym(name) for name in "abnx"]
        self.cloud = Cloud.drawn(order, tuple(map(Constraint, relations)), frozenset([Sym("n")]))

    def context(self, work=2000):
        context = empty_context(self.cloud, Budget(work=work))
        for fact in self.facts:
            context.learn(fact)
        return context

    def check(self, fact):
        """Have the checker confirm that the fact follows from the hypotheses."""
        block = block_of([fact], {})
        claim = (block[-1].claim,)
        theorem = Conjecture("c", claim, assume=self.relations, integers=frozenset("n"))
        checker.check(to_json(Proof(theorem, (Lemma((), claim, (), block),))))


@pytest.fixture
def premises():
    with np.errstate(all="ignore"):
        yield Premises
