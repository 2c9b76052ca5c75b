"""Find the chain of estimates that a person would write for a fact.

The certificate says which hypotheses matter, and which signs are known. Each link puts a value or
a bound in place of a term. A link is made only if exact algebra shows that what it gives away, and
what it leaves to prove, are both products of factors of known sign.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from proofs.certificate.proof import Fact
from proofs.formula.constants import folded
from proofs.formula.ratio import Ratio, coefficients, is_arithmetic, variables
from proofs.formula.tree import (
    Expr,
    If,
    Named,
    Op,
    Over,
    Rel,
    Term,
    TermAt,
    depends_on_index,
    sequence_names,
    terms,
    walk,
)
from proofs.latex.proof.abbreviations import Restorer, written_out
from proofs.latex.proof.dependencies import gap, is_quoted, kind, lemma_name, squared_in
from proofs.latex.proof.forms import Forms, size
from proofs.latex.proof.products import Product
from proofs.latex.proof.signs import STANDING, Signs

_MOST_LINKS, _LONGEST, _LONGEST_RAW = 12, 400, 100
_SETTLED_BY_CASES = ("min", "max", "abs")


@dataclass(frozen=True)
class Weight:
    """What multiplies the inequality or the square that an estimate gives away."""

    formula: Expr
    sign: Product
    is_coefficient: bool
    """Whether the reader sees it as a coefficient. If not, it is a difference quotient."""


@dataclass(frozen=True)
class ChainLink:
    relation: Rel
    """What is left to prove."""
    fact: Fact | None = None
    """What was put in. Nothing, if a square was dropped or a side simplified."""
    weight: Weight | None = None
    """None for an equality."""
    variable: Expr | None = None
    """What was replaced, or the variable in which a square was completed."""
    is_solved: bool = False
    """Whether the fact had to be solved for the variable, so that it is hard to recognise."""

    @property
    def strict(self) -> bool:
        return bool(
            self.fact and self.fact.claim.op == "<" and self.weight and self.weight.sign.strict
        )


class Chainer:
    def __init__(self, signs: Signs, forms: Forms, restorer: Restorer, fact: Fact) -> None:
        self._signs, self._forms, self._restorer = signs, forms, restorer
        cone = signs.dependencies.cone(fact)
        inequalities = [f for f in cone if f.claim.op != "==" and _is_cited(f)]
        # A long unrolling is better read as a list of the terms' values.
        unrolled = [
            f for f in signs.equations if kind(f) == "step" and not depends_on_index(f.claim)
        ]
        equations = [f for f in signs.equations if len(unrolled) <= 2 or f not in unrolled]
        self._unused = [*equations, *sorted(inequalities, key=self._priority)]
        self._squared = terms(*(root for f in (fact, *cone) for root in squared_in(f)))

    def _priority(self, fact: Fact) -> tuple[int, bool]:
        """The recurrence first, and the induction hypothesis before any other lemma."""
        order = ("step", "initial", "recall", "lemma")
        rank = order.index(kind(fact)) if kind(fact) in order else len(order)
        return rank, not self._signs.dependencies.is_induction_hypothesis(fact)

    def links(self, relation: Rel) -> list[ChainLink]:
        links: list[ChainLink] = []
        while len(links) < _MOST_LINKS:
            left = links[-1].relation if links else relation
            strict = relation.op == "<" and not any(link.strict for link in links)
            if (link := self._equality(left) or self._estimate(left, strict)) is None:
                break
            self._unused = [fact for fact in self._unused if fact is not link.fact]
            links += self._tidied(left, link)
            self._forms.meet(walk(links[-1].relation))
        return links

    def _equality(self, relation: Rel) -> ChainLink | None:
        """Put in one round of the recurrence, or the branch that a maximum takes."""
        for fact in self._unused:
            if fact.claim.op == "==" and _is_worth_replacing(fact.claim.left):
                new = _replaced(
                    relation, fact.claim.left, self._restorer.relation(fact.claim).right
                )
                if new != relation and _size(new) < _LONGEST:
                    return ChainLink(new, fact)
        return self._logarithms(relation)

    def _logarithms(self, relation: Rel) -> ChainLink | None:
        """Take apart the logarithm of a product, as the certificate does."""
        signs, new = self._signs, relation
        for atom in dict.fromkeys(signs.ring.atoms_in(gap(relation))):
            if isinstance(atom, Op) and atom.name == "log":
                value = signs.value(atom)
                if len(value.top) > 1 and value.bottom.is_one():
                    new = _replaced(new, atom, self._forms.flat(value.top))
        return None if new == relation else ChainLink(new)

    def _tidied(self, old: Rel, link: ChainLink) -> list[ChainLink]:
        """A recurrence is shown as it stands, and so is a bound put into it, unless unwieldy."""
        new, fact = link.relation, link.fact
        unwieldy = _changed_size(old, new) > _LONGEST_RAW
        unwieldy |= link.is_solved or bool(fact and link.weight and kind(fact) == "lemma")
        if not fact or not (unwieldy or link.weight is None):
            return [link]
        left, right = (
            side if side == before or isinstance(before, Term) else self._forms.simplified(side)
            for before, side in ((old.left, new.left), (old.right, new.right))
        )
        if (simpler := Rel(new.op, left, right)) == new:
            return [link]
        return [replace(link, relation=simpler)] if unwieldy else [link, ChainLink(simpler)]

    def _estimate(self, relation: Rel, strict: bool) -> ChainLink | None:
        """The shortest estimate by the first fact that allows one."""
        value = self._signs.value(gap(relation))
        if (known := self._signs.split(value)) and known.routine and known.strict >= strict:
            return None
        for candidates in self._candidates(relation):
            for link, slack in sorted(candidates, key=lambda c: _change(relation, c[0].relation)):
                if checked := self._checked(relation, link, value, slack, strict):
                    return checked
        return None

    def _checked(
        self, old: Rel, link: ChainLink, value: Ratio, slack: Ratio, strict: bool
    ) -> ChainLink | None:
        signs, new = self._signs, link.relation
        if new == old or _size(new) > _LONGEST or not signs.is_defined(gap(new)):
            return None
        rest = signs.value(gap(new))
        weight = (value - rest) / slack
        if weight.is_zero or not ((sign := signs.split(weight)) and (left := signs.split(rest))):
            return None
        link = replace(link, weight=self._weight(old, link, weight, sign))
        return link if link.strict or left.strict or not strict else None

    def _weight(self, relation: Rel, link: ChainLink, value: Ratio, sign: Product) -> Weight:
        """The coefficient as it stands in the formula, if that is what the weight is."""
        for side in (relation.left, relation.right) if link.variable else ():
            for coefficient in self._forms.coefficients(side, link.variable or side)[1:][-1:]:
                if (self._signs.value(coefficient) - value).is_zero:
                    shown = min([coefficient, *self._forms.seen(value)][::-1], key=size)
                    return Weight(shown, sign, is_coefficient=True)
        linear = link.variable and len(self._forms.coefficients(gap(relation), link.variable)) == 2
        return Weight(self._forms.shortest(value), sign, bool(linear) or link.fact is None)

    def _candidates(self, relation: Rel) -> Iterator[Iterable[tuple[ChainLink, Ratio]]]:
        """For each fact, the links that it offers, with the gap of the inequality used."""
        for fact in self._unused:
            if not (slack := self._signs.value(gap(fact.claim))).is_zero:
                bounds = dict.fromkeys(self._bounds(fact, slack, relation))
                sides = (fact.claim.left, fact.claim.right)
                yield [
                    (ChainLink(_replaced(relation, x, b), fact, None, x, x not in sides), slack)
                    for x, b in bounds
                ]
        for term in self._squared:
            yield self._completed_square(relation, term)

    def _bounds(self, fact: Fact, slack: Ratio, relation: Rel) -> Iterator[tuple[Expr, Expr]]:
        """Either side may stand for the other, or the fact may be solved for a variable."""
        claim, shown, ring = fact.claim, self._restorer.relation(fact.claim), self._signs.ring
        sides = [(claim.left, shown.right), (claim.right, shown.left)]
        yield from (side for side in sides if any(ring.atoms_in(folded(side[0]))))
        present = {*ring.atoms_in(gap(relation))} - {claim.left, claim.right}
        present = {atom for atom in present if sequence_names(atom) or not sequence_names(claim)}
        # ν ≥ βM/c, from the definition of a maximum, serves as a bound on M.
        is_extremum = lemma_name(fact).startswith(("min_", "max_"))
        for top in (ring.value(gap(fact.claim)).top, slack.top):
            for x in reversed(variables(top)):
                if (
                    top.degrees()[x] == 1
                    and ring.atoms[x] in present
                    and (isinstance(ring.atoms[x], Term | TermAt | Over | Op) or is_extremum)
                ):
                    rest, lead = coefficients(top, x)
                    yield ring.atoms[x], self._forms.factored(ring.quotient(-rest, lead))
                    for version in dict.fromkeys((shown, self._unrolled(shown))):
                        if (root := self._forms.root(gap(version), ring.atoms[x])) is not None:
                            yield ring.atoms[x], root

    def _unrolled(self, relation: Rel) -> Rel:
        """With the recurrence's equations put in as they are written, abbreviations and all."""
        for fact in self._signs.equations:
            if kind(fact) == "step":
                equation = self._restorer.relation(fact.claim)
                relation = _replaced(relation, fact.claim.left, equation.right)
        return relation

    def _completed_square(self, relation: Rel, term: Term) -> Iterator[tuple[ChainLink, Ratio]]:
        """a·x² + b·x + c is c − b²/(4a), give or take the square a·(x + b/(2a))²."""
        sides = [side for side in (relation.left, relation.right) if term in terms(side)]
        coefficients = self._forms.coefficients(sides[0], term) if len(sides) == 1 else []
        if len(coefficients) != 3 or not self._signs.is_defined(1 / coefficients[2]):
            return
        c, b, a = coefficients
        vertex = self._forms.simplified(c - self._forms.simplified(b**2 / (4 * a)))
        left, right = (
            vertex if side in sides else side for side in (relation.left, relation.right)
        )
        if not (root := self._signs.value(term + b / (2 * a))).is_zero:
            yield ChainLink(Rel(relation.op, left, right), variable=term), root**2


def _is_cited(fact: Fact) -> bool:
    if kind(fact) in STANDING:
        return bool(sequence_names(fact.claim))
    return is_quoted(fact)


def _is_worth_replacing(atom: Expr) -> bool:
    return isinstance(atom, Term | TermAt | Over | If) or (
        isinstance(atom, Op) and atom.name in _SETTLED_BY_CASES
    )


def _size(relation: Rel) -> int:
    return max(size(relation.left), size(relation.right))


def _changed_size(old: Rel, new: Rel) -> int:
    return sum(size(side) for side in (new.left, new.right) if side not in (old.left, old.right))


def _change(old: Rel, new: Rel) -> tuple[bool, int]:
    """A chain reads best if it changes one side at a time."""
    return old.left != new.left and old.right != new.right, _changed_size(old, new)


def length(relation: Rel, links: Sequence[ChainLink]) -> int:
    """Roughly, the characters that the chain takes to read. What was solved for counts double."""
    relations = pairwise([relation, *(link.relation for link in links)])
    return sum(
        _changed_size(*pair) * (1 + link.is_solved)
        for link, pair in zip(links, relations, strict=True)
    )


def _replaced(relation: Rel, target: Expr, replacement: Expr) -> Rel:
    """Outside functions only. An abbreviation is opened if the target is inside it."""

    def put(expr: Expr) -> Expr:
        if written_out(expr) == target:
            return replacement
        if isinstance(expr, Named):
            return expr if (body := put(expr.body)) == expr.body else body
        if isinstance(expr, Op) and is_arithmetic(expr):
            return Op(expr.name, tuple(map(put, expr.args)))
        return expr

    return Rel(relation.op, put(relation.left), put(relation.right))
