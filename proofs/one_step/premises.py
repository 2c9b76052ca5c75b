"""The premises that a combination needs: signs of weights, domains, and the facts' conditions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from proofs.budget import Budget
from proofs.certificate.proof import Position
from proofs.certificate.vector_proof import ByCombination, Citation, Link, ListedFact, WeightedFact
from proofs.checker.formulas import Relation
from proofs.checker.polynomials import Quotient, add, multiply
from proofs.checker.vectors.atoms import are_equal, negated
from proofs.checker.vectors.expansion import Expansion
from proofs.checker.vectors.facts import instance
from proofs.formula.text import text
from proofs.formula.tree import ONE, ZERO, Expr, If, Num, Op, Rel, call, lift, sequence_names, walk
from proofs.one_step.demand import Demand
from proofs.one_step.question import SquareOf
from proofs.one_step.samples import can_draw
from proofs.one_step.scalar_links import by_scalars, cited, hypotheses
from proofs.one_step.squaring import norms_in
from proofs.one_step.summands import Summand
from proofs.one_step.translation import formula_of, rel_of, relation_of
from proofs.one_step.workbench import LemmaBench
from proofs.prover import Open

HERE = Position(0)
SIGN_SECONDS = 4.0


class Unproved(Exception):
    """A step on the way is open."""

    def __init__(self, result: Open) -> None:
        super().__init__(result.reason)
        self.result = result


def settled(result: Link | Open) -> Link:
    if isinstance(result, Open):
        raise Unproved(result)
    return result


class Premises:
    """Its methods raise `Unproved`. `prove` settles the conditions that speak of vectors."""

    def __init__(self, bench: LemmaBench, prove: Callable[[Demand, Budget], Link | Open]) -> None:
        self.bench, self.theorem, self._prove = bench, bench.theorem, prove
        self._proved: dict[Rel, list[Citation]] = {}
        self._failed: dict[tuple[object, ...], Open] = {}

    def combination(
        self,
        demand: Demand,
        terms: Sequence[Summand | WeightedFact],
        budget: Budget,
        depth: int = 0,
        bounds: Sequence[Citation] = (),
    ) -> Link:
        """With `bounds` on values and norms, the weights may speak of those."""
        here, goal = self.expansion(demand.when, depth), demand.relation
        values, ops = [], []
        for place, term in enumerate(terms):
            op, gap = self._fact(here, term.fact, demand.when)
            if op != "==":
                sign = "<" if goal.op == "<" and not place else "<="
                here.need(Relation(sign, formula_of(ZERO), formula_of(term.weight)))
            value = multiply([here.value(formula_of(term.weight)), gap])
            values.append(here.averager.mean(value) if term.mean else value)
            ops.append(op)
        fits = {"<": ops[:1] == ["<"], "==": set(ops) <= {"=="}}.get(goal.op, True)
        if not (fits and are_equal(here.gap(relation_of(goal)), add(values))):
            raise Unproved(Open(f"the terms do not add up to {self._text(goal)}"))
        equations = [term.fact for term in terms if isinstance(term.fact, Rel)]
        found = self._supplied(self._missing(here), equations, demand, budget, depth, bounds)

        def final(fact: Citation | ListedFact | SquareOf | Rel) -> Citation | ListedFact:
            if isinstance(fact, SquareOf):
                return self._square(fact, demand.when, budget)
            return found[fact] if isinstance(fact, Rel) else fact

        parts = tuple(WeightedFact(term.weight, final(term.fact), term.mean) for term in terms)
        premises = tuple(dict.fromkeys(found.values()))
        return Link(demand.when, (goal,), ByCombination((parts,), premises, depth))

    def domain(self, formula: Expr, demand: Demand, budget: Budget) -> tuple[Citation, ...]:
        here = self.expansion(demand.when, 0)
        here.value(formula_of(formula))
        found = self._supplied(self._missing(here), (), demand, budget, 0)
        return tuple(dict.fromkeys(found.values()))

    def norm_signs(self, relation: Rel, when: tuple[Rel, ...], budget: Budget) -> list[Citation]:
        """That each norm in the relation is defined and not negative."""
        when = (
            *self.bench.steady(when),
            *(r for r in when if self.bench.lowest([r]) > self.bench.start),
        )
        links = (
            self.combination(
                Demand(Rel("<=", ZERO, call("norm", v)), when),
                [Summand(ONE, ListedFact("norm_sign", (v,)))],
                budget,
            )
            for v in norms_in(relation)
        )
        return [Citation(link, 0, HERE) for link in links]

    def by_scalars(
        self, demand: Demand, known: Sequence[Citation], budget: Budget, *more: Rel
    ) -> Link | Open:
        """The relation from what is known, from the first index that its conditions allow."""
        lowest = self.bench.lowest(demand.when)
        statement, seconds = (demand.relation, *more), min(budget.seconds, SIGN_SECONDS)
        is_plain = all(map(self.bench.is_plain, statement))
        return by_scalars(
            self.theorem,
            statement,
            demand.when,
            [citation for citation in known if citation.source != "when"],
            seconds=seconds,
            # The sign of a term may need an induction from the start.
            start=None if is_plain and sequence_names(*statement) else lowest,
        )

    def _square(self, fact: SquareOf, when: tuple[Rel, ...], budget: Budget) -> Citation:
        if not (found := self._recalled(fact.relation, when)):
            known = [fact.citation, *self.norm_signs(fact.relation, when, budget)]
            link = settled(self.by_scalars(Demand(fact.relation, when), known, budget))
            self._proved.setdefault(fact.relation, []).append(found := Citation(link, 0, HERE))
        return found

    def expansion(self, when: Sequence[Rel], depth: int) -> Expansion:
        here = Expansion(self.bench.timeline, self.bench.lowest(when), depth)
        for condition in when:
            here.assume(relation_of(condition))
        return here

    def _fact(
        self, here: Expansion, fact: Citation | ListedFact | SquareOf | Rel, when: Sequence[Rel]
    ) -> tuple[str, Quotient]:
        if isinstance(fact, ListedFact):
            listed = instance(here, fact.name, [*map(formula_of, fact.args)])
            return listed.op, here.gap(listed)
        if isinstance(fact, Citation):
            fact, conditions = cited(self.theorem, fact, when, here.lowest)
            for condition in conditions:
                here.need(relation_of(condition))
        relation = fact.relation if isinstance(fact, SquareOf) else fact
        return relation.op, here.assume(relation_of(relation))

    def _missing(self, here: Expansion) -> list[Rel]:
        return [rel_of(r, self.bench.timeline) for r in dict.fromkeys(here.missing)]

    def _supplied(
        self,
        needs: Sequence[Rel],
        stated: Sequence[Rel],
        demand: Demand,
        budget: Budget,
        depth: int,
        bounds: Sequence[Citation] = (),
    ) -> dict[Rel, Citation]:
        """A citation for each relation that is `stated`, and enough of them to meet the needs."""
        given = [*hypotheses(self.theorem), *self.bench.known(demand).items()]
        here, found = self.expansion(demand.when, depth), dict[Rel, Citation]()
        wanted = list(stated)
        for relation in stated:
            here.assume(relation_of(relation))
        # A sign that is proved also shows that its formula is defined.
        for need in sorted(needs, key=lambda need: need.left == need.right):
            if self._is_met(here, need):
                continue
            if all(relation != need for _, relation in given):
                need = self._as_sign(need, demand, bounds)
            citation, relation = self._giving(need, given, demand, depth) or (None, need)
            here.assume(relation_of(relation))
            if citation:
                found[relation] = citation
            elif self.bench.is_plain(need) or (bounds and not _is_membership(need)):
                wanted.append(need)
            else:
                link = settled(self._about_vectors(replace(demand, relation=need), budget))
                found[need] = Citation(link, 0, HERE)
        return self._scalar(wanted, demand, budget, bounds) | found

    def _is_met(self, here: Expansion, need: Rel) -> bool:
        if need.left != need.right or need.op != "==":
            return here.follows(relation_of(need))
        if formula_of(need.left) in here.defined:
            return True
        return any(here.follows(relation_of(sign)) for sign in _signs_of_denominator(need))

    def _as_sign(self, need: Rel, demand: Demand, bounds: Sequence[Citation]) -> Rel:
        """`0 < L` reads better than `1/L == 1/L`, and is quicker to prove."""
        signs = _signs_of_denominator(need)
        if signs and self.bench.is_plain(need):
            return next(filter(self.bench.samples(demand.when).allow, signs), need)
        return signs[0] if signs and not bounds else need

    def _giving(
        self, need: Rel, given: Iterable[tuple[Citation, Rel]], demand: Demand, depth: int
    ) -> tuple[Citation, Rel] | None:
        """A hypothesis, or something known, that is the need up to rearrangement."""
        if need.left == need.right:
            return next((pair for pair in given if pair[1] == need), None)
        here = self.bench.frame(self.bench.lowest(demand.when), depth).here
        gap, is_plain = here.gap(relation_of(need), trusted=True), self.bench.is_plain(need)
        for citation, relation in given:
            if self.bench.is_plain(relation) == is_plain and need.op in (relation.op, "<="):
                own = here.gap(relation_of(relation), trusted=True)
                says_it = are_equal(own, gap) or (
                    relation.op == "==" and are_equal(negated(own), gap)
                )
                if says_it and not cited(self.theorem, citation, demand.when, here.lowest)[1]:
                    return citation, relation
        return None

    def _about_vectors(self, demand: Demand, budget: Budget) -> Link | Open:
        match demand.relation:
            case Rel("<=", left, Op("^", (base, exponent))) if (left, exponent) == (ZERO, lift(2)):
                if not (isinstance(base, Op) and base.name == "norm"):
                    square = Summand(ONE, ListedFact("square", (base,)))
                    return self.combination(demand, [square], budget)
            case Rel(_, If(), Num()) | Rel(_, Num(), If()):
                return self.by_scalars(demand, (), budget)
            case Rel("==", left, right) if left == right:
                return Open(f"{text(left, self.theorem.index)} was not shown to be defined")
        return self._prove(demand, budget)

    def _recalled(self, relation: Rel, when: Sequence[Rel]) -> Citation | None:
        lowest = self.bench.lowest(when)
        earlier = self._proved.get(relation, ())
        return next((c for c in earlier if not cited(self.theorem, c, when, lowest)[1]), None)

    def _scalar(
        self, wanted: Sequence[Rel], demand: Demand, budget: Budget, bounds: Sequence[Citation]
    ) -> dict[Rel, Citation]:
        """By one call of the scalar prover, for those that are new."""
        bench = self.bench
        when = demand.when if bounds else tuple(filter(bench.is_plain, demand.when))
        if new := [r for r in dict.fromkeys(wanted) if not self._recalled(r, demand.when)]:
            known = [c for c, r in bench.known(demand).items() if bench.is_plain(r)]
            self._require_likely(new, demand)
            known += bounds
            key = (frozenset(new), when, *known)
            link = self._failed.get(key) or self.by_scalars(
                Demand(new[0], when), known, budget, *new[1:]
            )
            if isinstance(link, Open):
                self._failed |= {} if link.timed_out else {key: link}
                listed = "; ".join(map(self._text, new))
                reason = f"a combination gives it, but one of these was not proved: {listed}"
                raise Unproved(Open(reason, link.timed_out))
            for number, relation in enumerate(new):
                self._proved.setdefault(relation, []).append(Citation(link, number, HERE))
        return {r: citation for r in wanted if (citation := self._recalled(r, demand.when))}

    def _require_likely(self, relations: Sequence[Rel], demand: Demand) -> None:
        """The samples turn down a wrong sign far sooner than the scalar prover would."""
        samples = self.bench.samples(list(self.bench.known(demand).values()))
        for relation in filter(self.bench.is_plain, relations):
            if can_draw(relation) and samples.fails(relation).any():
                raise Unproved(
                    Open(f"a combination needs {self._text(relation)}, which seems to fail")
                )

    def _text(self, relation: Rel) -> str:
        return text(relation, self.theorem.index)


def _is_membership(need: Rel) -> bool:
    return any(isinstance(part, Op) and part.name == "outside" for part in walk(need))


def _signs_of_denominator(need: Rel) -> list[Rel]:
    match need:
        case Rel("==", Op("/", (_, bottom)) as left, right) if left == right:
            return [Rel("<", ZERO, bottom), Rel("<", bottom, ZERO)]
    return []
