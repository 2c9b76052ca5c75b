"""The links of a proof as Coq assertions. One that Coq is not made to prove is assumed."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from proofs.certificate.encoding import from_json
from proofs.certificate.proof import Position
from proofs.certificate.vector_proof import (
    ByCombination,
    ByFirstIndices,
    ByScalars,
    BySplit,
    Citation,
    Link,
    WeightedFact,
)
from proofs.checker import Rejected
from proofs.checker.formulas import (
    INDEX,
    ONE,
    ZERO,
    Formula,
    Parameter,
    Relation,
    SequenceTerm,
    apply,
    integer,
    move,
    parts,
    put_names,
    substitute,
    term_at,
)
from proofs.checker.theorem import Statement
from proofs.checker.vectors.atoms import are_equal
from proofs.checker.vectors.links import guarded
from proofs.coq.assertions import SUFFIX
from proofs.coq.indices import REALS
from proofs.coq.names import about, label
from proofs.coq.script import braced, conclude, conjunct, restated
from proofs.coq.statement import AT_EVERY_INDEX
from proofs.coq.theorem import scalar_theorem
from proofs.coq.theorem import statement_of as scalar_statement
from proofs.coq.vectors.conditions import SignedTerm, gap
from proofs.coq.vectors.declarations import CoqDeclarations
from proofs.coq.vectors.facts import listed_fact
from proofs.coq.vectors.points import ProvedPoints
from proofs.coq.vectors.printer import Unrendered, formula_of, relation_of
from proofs.coq.vectors.scope import BY_RANGE, CoqScope, for_every, quantified
from proofs.coq.vectors.side_conditions import SideConditions
from proofs.formula.tree import Expr, Sym, T, lift
from proofs.study.conjecture import Conjecture

HERE = Position(0)
ORDERS = {"<=": "Rle", "<": "Rlt", "==": "(@eq R)"}


@dataclass(frozen=True)
class CoqLink:
    name: str
    claim: str
    script: Sequence[str] | None
    """None if it is assumed."""
    lemma: Sequence[str] = ()
    """Its scalar theorem, which stands before the main one."""


class CoqLinks:
    def __init__(
        self, theorem: Conjecture, declarations: CoqDeclarations, is_deep: Callable[[Link], bool]
    ) -> None:
        """`is_deep` tells the links that say more than the signs of some weights."""
        self.is_deep = is_deep
        self.declarations, self.printer = declarations, declarations.printer
        self.start, self.integers = theorem.recurrence.start, sorted(theorem.integers)
        self.rendered: dict[Link, CoqLink] = {}
        """Each after those that it cites."""
        self.sides = SideConditions(theorem, self.printer)
        self._count = 0

    def of(self, link: Link) -> CoqLink:
        if link not in self.rendered:
            self._count += 1
            self.rendered[link] = self._rendered(link, self._count)
        return self.rendered[link]

    def needed_by(self, script: Iterable[str]) -> dict[Link, CoqLink]:
        words, needed = set(re.findall(r"[\w']+", " ".join(script))), []
        for link, rendered in reversed(self.rendered.items()):
            if rendered.name in words:
                words |= set(re.findall(r"[\w']+", " ".join(rendered.script or ())))
                needed.append(link)
        return {link: self.rendered[link] for link in reversed(needed)}

    def restating(self, link: Link) -> list[str]:
        """The script for a goal that says what the link says, perhaps in other words."""
        said = self.sides.statement(link)
        scope = self._scope(said)
        return [*scope.opening(said), self._citing(scope, link, HERE)]

    def _scope(self, said: Statement) -> CoqScope:
        return CoqScope.of(self.declarations, self.sides.statement, self._name, said)

    def _name(self, link: Link) -> str:
        return self.of(link).name

    def _rendered(self, link: Link, number: int) -> CoqLink:
        said = self.sides.statement(link)
        assumed = CoqLink(label("link", number), quantified(self.printer, said, self.start), None)
        scope = self._scope(said)
        lemma: list[str] = []
        if link in self.sides.assumed:
            return assumed
        try:
            match link.rule:
                case ByCombination() as rule:
                    try:
                        script = self._combination(rule, scope, said)
                    except (Unrendered, Rejected):
                        script = self._combination(self._with_rest(link, rule, scope), scope, said)
                case ByScalars() as rule:
                    lemma, script = self._scalars(rule, scope, said, label("scalars", number))
                case BySplit() as rule:
                    script = list(self._split(rule, scope))
                case ByFirstIndices() as rule:
                    script = list(self._firsts(rule, scope))
        except (Unrendered, Rejected):
            return assumed
        return replace(assumed, script=[*scope.opening(said), *script], lemma=lemma)

    def _citing(self, scope: CoqScope, link: Link, position: Position) -> str:
        citations = [Citation(link, number, position) for number in range(len(link.statement))]
        if scope.cited(citations[0])[1]:
            raise Unrendered
        return conclude(list(map(scope.proof, citations)))

    def _combination(self, rule: ByCombination, scope: CoqScope, said: Statement) -> list[str]:
        facts = (term.fact for part in rule.parts for term in part)
        premises = [*rule.premises, *(fact for fact in facts if isinstance(fact, Citation))]
        here = ProvedPoints(scope, rule.depth, premises, self.sides)
        proofs = []
        for goal, part in zip(said.conclusions, rule.parts, strict=True):
            terms = [_weighted(here, term, goal.op == "<" and not n) for n, term in enumerate(part)]
            proofs.append(here.sum_of(goal, terms))
        return [*here.lines, conclude(proofs)]

    def _with_rest(self, link: Link, rule: ByCombination, scope: CoqScope) -> ByCombination:
        """The terms that cite what Coq has proved, and one assumed term for all the others."""
        parts = []
        for goal, part in zip(self.sides.statement(link).conclusions, rule.parts, strict=True):
            kept = {t: t.fact for t in part if isinstance(t.fact, Citation) and self._is_kept(t)}
            if not kept or goal.op != "<=" or len(kept) < sum(term in kept for term in part):
                raise Unrendered
            sides = [(formula_of(t.weight), scope.cited(fact)[0]) for t, fact in kept.items()]
            lower = _weighted_sum([(weight, relation.left) for weight, relation in sides])
            upper = _weighted_sum([(weight, relation.right) for weight, relation in sides])
            value = ProvedPoints(scope, rule.depth, (), self.sides).value
            rest = Relation("<=", apply("+", goal.left, upper), apply("+", goal.right, lower))
            if are_equal(value(upper), value(goal.right)):
                rest = Relation("<=", goal.left, lower)
            assumed = self.sides.assuming(link.when, rest)
            parts.append((*kept, WeightedFact(lift(1), Citation(assumed, 0, HERE))))
        return replace(rule, parts=tuple(parts))

    def _is_kept(self, term: WeightedFact) -> bool:
        source = term.fact.source if isinstance(term.fact, Citation) else None
        is_deep = isinstance(source, Link) and not term.mean and self.is_deep(source)
        return is_deep and isinstance(source, Link) and self.of(source).script is not None

    def _split(self, rule: BySplit, scope: CoqScope) -> Iterator[str]:
        on, case = relation_of(rule.on), label("case", 0)
        sides = f"{self.printer.term(on.left)} {self.printer.term(on.right)}"
        yield f"destruct (Rle_or_lt {sides}) as [{case} | {case}]."
        for link, holds in zip(rule.cases, (on, Relation("<", on.right, on.left)), strict=True):
            inner = replace(scope, holding={**scope.holding, holds: case})
            yield from braced([self._citing(inner, link, HERE)])

    def _firsts(self, rule: ByFirstIndices, scope: CoqScope) -> Iterator[str]:
        later = about("later", self.printer.names[T])
        for index, link in enumerate(rule.firsts, scope.lowest):
            cases = f"this_or_later ({index}) {scope.whole} {BY_RANGE}"
            yield f"destruct ({cases}) as [-> | {later}]."
            holding = {move(r, {INDEX: integer(index)}): name for r, name in scope.holding.items()}
            there = replace(scope, holding=holding, lowest=self.start)
            yield from braced([self._citing(there, link, Position(self.start, fixed=True))])
            yield f"clear in_range; rewrite plus_IZR in {later}; rename {later} into in_range."
        yield self._citing(replace(scope, lowest=scope.lowest + len(rule.firsts)), rule.rest, HERE)

    def _scalars(
        self, rule: ByScalars, scope: CoqScope, said: Statement, name: str
    ) -> tuple[list[str], list[str]]:
        """The scalar theorem as a lemma, and a script that applies it to the quantities."""
        proof = from_json(rule.certificate)
        inner, scalar = proof.theorem, scalar_statement(proof, proof.theorem)
        quantities = {key: formula_of(formula) for key, formula in rule.quantities.items()}
        restored = partial(_restored, quantities)
        if tuple(restored(relation_of(r)) for r in inner.statement) != said.conclusions:
            raise Unrendered
        arguments = [self._quantity(x, quantities) for x in (*scalar.parameters, *scalar.sequences)]
        arguments += [label("whole", self.integers.index(n)) for n in sorted(inner.integers)]
        steady = {r: own for r, own in scope.holding.items() if INDEX not in parts(r)}
        throughout = replace(scope, holding=steady, lowest=inner.recurrence.start)
        every = replace(
            scalar, cited=frozenset(label("known", n) for n in range(len(rule.premises)))
        )
        script = []
        for (source, relation), citation in zip(
            every.hypotheses.items(), rule.premises, strict=True
        ):
            premise, is_moving = about("premise", source), source.startswith(AT_EVERY_INDEX)
            wanted = restored(relation_of(relation))
            if source not in scalar.hypotheses:
                continue
            if not (is_moving or citation.at) and throughout.cited(citation)[0] == wanted:
                arguments.append(restated(throughout.proof(citation)))
            else:
                script += self._premise(throughout, premise, wanted, citation, is_moving)
                index = "t'0 whole'0 range'0"
                general = f"ltac:(intros {index}; restate ({premise} {index}))"
                arguments.append(general if is_moving else restated(premise))
        applied = f"({' '.join([name, *arguments])})"
        if scalar.has_index:
            applied = scope.at(applied, HERE)
        conditions = [restored(relation_of(relation)) for relation in inner.when]
        if not {*conditions} <= scope.holding.keys():
            raise Unrendered
        applied = f"({' '.join([applied, *(restated(scope.holding[c]) for c in conditions)])})"
        count, result = len(said.conclusions), about("result", "0")
        script.append(f"pose proof {applied} as {result}.")
        script.append(conclude([conjunct(result, number, count) for number in range(count)]))
        return list(scalar_theorem(proof, inner, f"Lemma {name}", REALS)), script

    def _quantity(self, variable: Expr, quantities: Mapping[str, Formula]) -> str:
        if isinstance(variable, Sym):
            return self.printer.term(quantities.get(variable.name, Parameter(variable.name)))
        name = formula_of(variable).name  # type: ignore[union-attr]
        body = self.printer.term(quantities.get(name, term_at(name, INDEX)))
        return f"(fun {self.printer.names[T]} : R => {body})"

    def _premise(
        self, scope: CoqScope, name: str, wanted: Relation, citation: Citation, is_moving: bool
    ) -> list[str]:
        relation, conditions = scope.cited(citation)
        if wanted != guarded(relation, conditions):
            raise Unrendered
        every = f"{for_every(self.printer, scope.lowest)} " if is_moving else ""
        script = [
            f"clear dependent {self.printer.names[T]}.",
            scope.any_index(scope.lowest, is_moving),
        ]
        guards = [about("guard", str(number)) for number in range(len(conditions))]
        for condition, guard in zip(conditions, guards, strict=True):
            lemma = f"guarded_{SUFFIX[condition.op]} {ORDERS[relation.op]}"
            script.append(f"apply ({lemma}); [intro {guard} | clear; lra].")
        script.append(conclude([scope.proof(citation, dict(zip(conditions, guards, strict=True)))]))
        return [f"assert ({name} : {every}{self.printer.claim(wanted)}).", *braced(script)]


def _weighted(here: ProvedPoints, term: WeightedFact, is_strict: bool) -> SignedTerm:
    if isinstance(term.fact, Citation):
        relation, proof = here.cited(term.fact)
    else:
        relation, proof = listed_fact(here, term.fact.name, list(map(formula_of, term.fact.args)))
    weight, signed = formula_of(term.weight), f"(gap_{SUFFIX[relation.op]} {proof})"
    number = apply("*", weight, gap(relation))
    if relation.op == "==":
        return number, f"(scaled {here.printer.term(weight)} {signed})"
    sign = here.need(Relation("<" if is_strict else "<=", ZERO, weight))
    return number, f"({'as_strict_weight' if is_strict else 'as_weight'} {sign} * {signed})"


def _weighted_sum(terms: Sequence[tuple[Formula, Formula]]) -> Formula:
    products = [value if weight == ONE else apply("*", weight, value) for weight, value in terms]
    return apply("+", *products) if len(products) > 1 else products[0]


def _restored(quantities: Mapping[str, Formula], relation: Relation) -> Relation:
    def meaning(named: Parameter | SequenceTerm) -> Formula:
        body = quantities.get(named.name, named)
        moves = named.name in quantities and isinstance(named, SequenceTerm)
        return substitute(body, {INDEX: named.index}) if moves else body  # type: ignore[union-attr]

    restore: Callable[[Formula], Formula] = partial(put_names, new=meaning)
    return Relation(relation.op, restore(relation.left), restore(relation.right))
