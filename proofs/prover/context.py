"""What is known at one place in a proof, as polynomials of known sign."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from proofs.budget import Budget, OutOfWork
from proofs.formula.ratio import Poly, Ratio, Ring, written
from proofs.formula.tree import Expr, Op, Rel
from proofs.prover import translation
from proofs.prover.facts import equations
from proofs.prover.facts import store as learning
from proofs.prover.facts.cloud import Cloud
from proofs.prover.facts.known import Fact, Known, lemma
from proofs.prover.functions.domain import Undefined
from proofs.prover.moves import search


@dataclass
class Context:
    ring: Ring
    cloud: Cloud
    budget: Budget
    knowns: list[Known] = field(default_factory=list)
    solved: list[equations.Solved] = field(default_factory=list)
    domains: dict[Expr, tuple[Fact, ...]] = field(default_factory=dict)
    """For each function value met so far, the facts that show it to be defined."""
    atoms: list[Op] = field(default_factory=list)
    """The function values that were not rewritten in terms of others."""
    bounded: int = 0
    """How many of the atoms have had their bounds added."""
    skipped: list[Undefined] = field(default_factory=list)
    """Why some hypotheses could not be taken up."""
    cases: tuple[object, ...] = ()
    """The splits that led here, none of which is worth making again."""
    proved: dict[str, Known] = field(default_factory=dict)
    shown: dict[Rel, Fact] = field(default_factory=dict)
    failed: dict[tuple[str, bool], int] = field(default_factory=dict)
    children: dict[object, object] = field(default_factory=dict)

    def branch(self, case: Rel | None = None) -> Context:
        """A copy that can learn more without affecting this one."""
        return replace(
            self,
            cloud=self.cloud.restricted(written(case)) if case else self.cloud,
            knowns=list(self.knowns),
            solved=list(self.solved),
            domains=dict(self.domains),
            atoms=list(self.atoms),
            proved=dict(self.proved),
            shown=dict(self.shown),
            failed={},
            children={},
        )

    @contextmanager
    def briefly(self, work: float = 60) -> Iterator[None]:
        """Give up on an optional fact that takes more than a little work, or is not defined."""
        kept = max(self.budget.work - work, 0)
        self.budget.work -= kept
        try:
            yield
        except Undefined:
            pass
        except OutOfWork:
            self.failed.clear()
            if not kept:
                raise
        finally:
            self.budget.work += kept

    def prove(self, poly: Poly, allowance: int, strict: bool = False) -> Known | None:
        return search.prove(self, poly, allowance, strict)

    def prove_zero(self, poly: Poly, allowance: int) -> Known | None:
        if not self.allows(-poly) or (above := self.prove(poly, allowance)) is None:
            return None
        if above.sign == "==":
            return above
        below = self.prove(-poly, allowance)
        return equations.vanishes(self, above, below) if below else None

    def sign(self, poly: Poly, allowance: int, strict: bool = True) -> Known | None:
        """The polynomial or its negative, whichever can be shown positive."""
        return self.prove(poly, allowance, strict) or self.prove(-poly, allowance, strict)

    def allows(self, poly: Poly, strict: bool = False) -> bool:
        return self.cloud.allows(self.ring, poly, strict)

    def show(self, relation: Rel, allowance: int = 1) -> Fact | None:
        return translation.show(self, relation, allowance)

    def glance(self, relation: Rel) -> Fact | None:
        """Show a relation if that takes little work."""
        for allowance in (0, 1, 2):
            with self.briefly():
                if fact := self.show(relation, allowance):
                    return fact
                continue
            break
        return None

    def require(self, relation: Rel) -> Fact:
        return translation.require(self, relation)

    def ratio(self, expr: Expr) -> Ratio:
        """The formula as a quotient, with every solved variable replaced."""
        raw = translation.translate(self, expr, [])
        (top, over, _), (bottom, under, _) = self.reduce(raw.top), self.reduce(raw.bottom)
        return Ratio.of(top, over.poly) / Ratio.of(bottom, under.poly)

    def known(self, fact: Fact) -> Known:
        return translation.known(self, fact)

    def learn(self, fact: Fact, solve_for: Expr | None = None) -> None:
        self.add(self.known(fact), solve_for)

    def use(self, name: str, claim: Rel, *premises: Rel, solve_for: Expr | None = None) -> bool:
        """Learn an instance of one of the checker's lemmas, if its premises can be shown."""
        facts = []
        for premise in premises:
            if (fact := self.glance(premise)) is None:
                return False
            facts.append(fact)
        self.learn(lemma(name, claim, *facts), solve_for)
        return True

    def reduce(self, poly: Poly) -> tuple[Poly, Known, Known]:
        return equations.reduce(self, poly)

    def add(self, known: Known, solve_for: Expr | None = None) -> None:
        learning.add(self, known, solve_for)

    def add_signs(self) -> None:
        learning.add_signs(self)

    def saturate(self) -> None:
        learning.saturate(self)
