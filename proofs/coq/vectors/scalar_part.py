"""A proof about random vectors with a name in place of each mean, norm and function value."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from proofs.certificate.vector_proof import (
    ByCombination,
    ByFirstIndices,
    ByScalars,
    BySplit,
    Citation,
    Link,
    LinkRule,
    ListedFact,
    VectorProof,
    WeightedFact,
)
from proofs.formula.tree import Expr, Op, Rel, expand, sequence_names, symbols, walk
from proofs.one_step.quantities import QuantityNames
from proofs.study.conjecture import Recurrence
from proofs.study.setting import DRAWS, Setting


def formulas_of(proof: VectorProof) -> list[Expr | Rel]:
    """Those of the theorem first. The scalar certificates' own are not among them."""
    theorem = proof.theorem
    found: list[Expr | Rel] = [*theorem.statement, *theorem.when, *theorem.assume]
    found += [*theorem.recurrence.relations, *(theorem.setting or Setting()).formulas]
    for link in reversed(proof.links):
        found += [*link.statement, *link.when]
        match link.rule:
            case ByScalars(quantities):
                found += quantities.values()
            case BySplit(on):
                found.append(on)
            case ByCombination(parts):
                for term in (term for part in parts for term in part):
                    found.append(term.weight)
                    found += term.fact.args if isinstance(term.fact, ListedFact) else ()
    return found


def is_stochastic(proof: VectorProof) -> bool:
    declarations = (proof.theorem.setting or Setting()).declarations
    return any(declaration.kind == "component" for declaration in declarations) or any(
        isinstance(part, Op) and part.name in ("mean", *DRAWS) for part in walk(*formulas_of(proof))
    )


@dataclass(frozen=True)
class ScalarPart:
    """A link that rested on what the names stand for no longer follows by its rule."""

    proof: VectorProof
    meanings: Mapping[str, Expr]

    @staticmethod
    def of(proof: VectorProof) -> ScalarPart:
        theorem = proof.theorem
        every = formulas_of(proof)
        said = [node for node in every if isinstance(node, Rel)]
        for rule in (link.rule for link in proof.links if isinstance(link.rule, ByScalars)):
            assert isinstance(rule, ByScalars)
            said += [Rel("==", formula, formula) for formula in rule.quantities.values()]
        taken = {*symbols(*every), *sequence_names(*every), *theorem.integers, theorem.index}
        taken |= (theorem.setting or Setting()).declared.keys()
        renaming = _Renaming(QuantityNames(map(expand, said), taken, {}), {})
        for link in proof.links:
            renaming.add(link)
        old = theorem.recurrence
        groups = map(renaming.relations, (old.initial, old.step, old.always, old.known))
        scalar = replace(
            theorem,
            statement=renaming.relations(theorem.statement),
            when=renaming.relations(theorem.when),
            assume=renaming.relations(theorem.assume),
            recurrence=Recurrence(old.start, *groups),
            setting=Setting(),
        )
        conclusion = renaming.links[proof.conclusion]
        return ScalarPart(VectorProof(scalar, conclusion), renaming.names.formulas)


@dataclass(frozen=True)
class _Renaming:
    names: QuantityNames
    links: dict[Link, Link]

    def relations(self, relations: Iterable[Rel]) -> tuple[Rel, ...]:
        return tuple(self.names.relation(expand(relation)) for relation in relations)

    def add(self, link: Link) -> None:
        said = map(self.relations, (link.when, link.statement))
        self.links[link] = Link(next(said), next(said), self._rule(link.rule))

    def _rule(self, rule: LinkRule) -> LinkRule:
        if isinstance(rule, ByFirstIndices):
            firsts = tuple(self.links[first] for first in rule.firsts)
            return ByFirstIndices(firsts, self.links[rule.rest])
        premises = tuple(map(self._citation, rule.premises))
        match rule:
            case BySplit(on, (first, second)):
                cases = self.links[first], self.links[second]
                return BySplit(self.names.relation(on), cases, premises)
            case ByScalars(quantities, _, certificate):
                named = {name: self.names.named(formula) for name, formula in quantities.items()}
                return ByScalars(named, premises, certificate)
        return ByCombination(tuple(tuple(map(self._term, part)) for part in rule.parts), premises)

    def _term(self, term: WeightedFact) -> WeightedFact:
        fact = term.fact
        if isinstance(fact, Citation):
            fact = self._citation(fact)
        else:
            fact = ListedFact(fact.name, tuple(map(self.names.named, fact.args)))
        return WeightedFact(self.names.named(term.weight), fact, term.mean)

    def _citation(self, citation: Citation) -> Citation:
        source = citation.source
        return (
            replace(citation, source=self.links[source]) if isinstance(source, Link) else citation
        )
