"""The sentences and displays of a proof."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from proofs.formula.constants import folded, joined, summands
from proofs.formula.tree import (
    ZERO,
    Comparison,
    Expr,
    Named,
    Num,
    Op,
    Over,
    Rel,
    Sym,
    Term,
    TermAt,
    terms,
    walk,
)
from proofs.latex.page import Chain, Page, listed
from proofs.latex.proof.chain import Link
from proofs.latex.proof.dependencies import gap, kind
from proofs.latex.proof.forms import size
from proofs.latex.width import width

_TURNED: Mapping[str, Comparison] = {"<": ">", "<=": ">=", "==": "==", ">=": "<=", ">": "<"}
_LONGEST_PLAIN = 16
_IN_WORDS = {
    "<": "less than",
    "<=": "at most",
    "==": "equal to",
    ">=": "at least",
    ">": "more than",
}


def oriented(relation: Rel) -> Rel:
    """The sequence on the left, and a number on the right."""
    relation = folded(relation)
    if _importance(relation.right) > _importance(relation.left):
        return turned(relation)
    return relation


def turned(relation: Rel) -> Rel:
    return Rel(_TURNED[relation.op], relation.right, relation.left)


def by(reason: str, opening: str = "By") -> str:
    """Two formulas must not follow each other with only a comma between them."""
    return f"{opening} {reason}{', we have' if reason.endswith('$') else ','}"


def reasons_listed(reasons: Iterable[str]) -> str:
    """Without repeats, and with the definitions of several sums together."""
    distinct, opening = list(dict.fromkeys(filter(None, reasons))), "the definition of $"
    sums = [reason for reason in distinct if reason.startswith(opening)]
    if len(sums) > 1:
        names = listed([reason.removeprefix(opening[:-1]) for reason in sums])
        distinct = [*(r for r in distinct if r not in sums), f"the definitions of {names}"]
    return listed(distinct)


def balanced(relation: Rel) -> Rel:
    """b ≤ a for 0 ≤ a − b."""
    if ZERO not in (relation.left, relation.right):
        return relation
    signed = summands(folded(relation.right))
    signed += [
        ("-" if sign == "+" else "+", term) for sign, term in summands(folded(relation.left))
    ]
    left, right = (
        joined("+", [term for sign, term in signed if sign == s and term != ZERO]) for s in "-+"
    )
    return Rel(relation.op, left, right)


def _importance(side: Expr) -> tuple[bool, tuple[bool, int], bool]:
    newest = max(((not term.fixed, term.offset) for term in terms(side)), default=(False, -1))
    return not isinstance(side, Num), newest, isinstance(side, Term | TermAt | Named)


@dataclass(frozen=True)
class Remainder:
    """The difference that is left after the estimates, in a form that shows its sign."""

    formula: Expr | None
    """None if it is too long to print."""
    letters: Sequence[Named]
    """Abbreviations for this formula alone."""
    reasons: Sequence[str]
    signs: Sequence[Rel]
    strict: bool

    @property
    def plain_sign(self) -> Comparison | None:
        """How 0 compares with it, if it is so plain that it need not be shown."""
        if self.formula == ZERO:
            return "=="
        if (
            self.formula is None
            or self.reasons
            or self.signs
            or size(self.formula) > _LONGEST_PLAIN
        ):
            return None
        if any(len(summands(node)) > 1 for node in walk(self.formula) if isinstance(node, Op)):
            return None
        return "<" if self.strict else "<="


@dataclass(frozen=True)
class Estimates:
    chains: Sequence[Chain]
    left: Rel
    """The comparison that they leave to be made."""


@dataclass(frozen=True)
class Displays:
    page: Page

    def phrase(self, relations: Iterable[Rel], end: str) -> str:
        return self.page.phrase(list(dict.fromkeys(map(oriented, relations))), end)

    def by(self, reason: str, relations: Sequence[Rel]) -> str:
        telling = [
            balanced(r) if r.op == "==" else r
            for r in relations
            if not self._look_alike(r.left, r.right)
        ]
        return by(reason) + self.phrase(telling, ".") if telling else ""

    def math(self, formula: Expr) -> str:
        return self.page.math(folded(formula))

    def proof(
        self,
        relation: Rel,
        links: Sequence[Link],
        means: str,
        weights: Sequence[Rel],
        rest: Remainder | None,
    ) -> str:
        """The estimates with the signs that they need, and then, if given, what closes the gap."""
        closing = rest.plain_sign if rest else None
        if closing == "==" and means == "We have" and not links:
            return "The two sides are equal. "
        done = self._estimates(relation, _at_once(relation.right, links), closing)
        text = ""
        if done.chains:
            text = means + self.page.phrase(done.chains, "," if weights else ".")
            text += f"where we used that{self.phrase(weights, '.')}" if weights else ""
        if rest is None or closing:
            return text or "The two sides are equal. " * bool(closing)
        return text + self._ending(relation, done, rest, means)

    def _estimates(self, relation: Rel, links: Sequence[Link], closing: str | None) -> Estimates:
        """Each side estimated by itself, then both together. `closing` compares what is left."""
        relations = [relation, *(link.relation for link in links)]
        steps = [(link, *pair) for link, pair in zip(links, pairwise(relations), strict=True)]
        apart = [*takewhile(lambda s: s[1].left == s[2].left or s[1].right == s[2].right, steps)]
        smaller = [(_sign(link), b.left) for link, a, b in apart if a.left != b.left]
        larger = [(_TURNED[_sign(link)], b.right) for link, a, b in apart if a.right != b.right]
        sides = [self._chain(relation.left, smaller), self._chain(relation.right, larger)]
        left, turned = relations[len(apart)], oriented(relation).op != relation.op
        if closing and len(apart) == len(links):
            # The two chains meet, so that they read as one.
            back = [(_sign(link), a.right) for link, a, b in reversed(apart) if a.right != b.right]
            whole = self._chain(relation.left, [*smaller, (closing, left.right), *back])
            sides = [_reversed(whole) if turned else whole]
        shown = [chain for chain in (sides[::-1] if turned else sides) if chain.links]
        if len(apart) == len(links):
            return Estimates(shown, left if shown else relation)
        rest = [(_TURNED[_sign(link)], gap(link.relation)) for link in links[len(apart) :]]
        end = [(_TURNED[closing], ZERO)] if closing else []
        difference = self._chain(gap(left), [*rest, *end])
        return Estimates([*shown, difference], Rel(left.op, ZERO, rest[-1][1]))

    def _ending(self, original: Rel, done: Estimates, rest: Remainder, means: str) -> str:
        left, formula = done.left, rest.formula
        if formula is None:
            opening = f"{self._comparison(original, done)}, for" if done.chains else f"{means} that"
            return f"{opening} the difference is a sum, too long to print, that{self._why(rest)}"
        if not done.chains:
            identity = self._chain(gap(left), [("==", formula)])
            if identity.links or rest.letters:
                return means + self._closed(identity, rest)
            return f"This holds{self._grounds(rest)}"
        if left.left == ZERO and self._look_alike(left.right, formula):
            return f"The last expression{self._why(rest)}"
        opening = "The last expression equals"
        if left.left != ZERO:
            opening = f"{self._comparison(original, done)}, for the difference is"
        return opening + self._closed(self._chain(formula, []), rest)

    def _closed(self, identity: Chain, rest: Remainder) -> str:
        if letters := [Chain.equal(Sym(n.name), folded(n.body)) for n in rest.letters]:
            text = f"{self.page.display([identity], ',')}where{self.page.phrase(letters, '.')}"
            return f"{text}This{self._why(rest)}"
        signed = Chain(identity.first, (*identity.links, (">" if rest.strict else ">=", ZERO)))
        if not (rest.reasons or rest.signs) and width(self.page.line(signed)) < self.page.room - 1:
            return self.page.phrase([signed], ".")
        return f"{self.page.phrase([identity], ',')}which{self._why(rest)}"

    def _comparison(self, original: Rel, done: Estimates) -> str:
        left = done.left
        if len(done.chains) > 1:
            sign = _IN_WORDS[oriented(original).op]
            return f"The first of these estimates is {sign} the second"
        moved_left = not self._look_alike(left.left, original.left)
        sign, other = (left.op, left.right) if moved_left else (_TURNED[left.op], left.left)
        name = (
            self.page.math(folded(other)) if self.page.is_short(folded(other)) else "the other side"
        )
        return f"The last expression is {_IN_WORDS[sign]} {name}"

    def _why(self, rest: Remainder) -> str:
        return (" is positive" if rest.strict else " is non-negative") + self._grounds(rest)

    def _grounds(self, rest: Remainder) -> str:
        cited = reasons_listed(rest.reasons)
        text = f" by {cited}" * bool(cited)
        if rest.signs:
            return f"{text}{', and' * bool(cited)} since{self.phrase(rest.signs, '.')}"
        return f"{text}. "

    def case(self, label: str, condition: Rel) -> str:
        return f"\n\n{self.page.heading(f'Case {label}:')}{self.phrase([balanced(condition)], '.')}"

    def choice(self, variable: Expr, extremum: Over) -> str:
        among = Chain(folded(extremum.low), (("<=", variable), ("<=", folded(extremum.high))))
        word = "minimum" if extremum.name == "min_over" else "maximum"
        text = f"Choose {self.math(variable)} with {self.page.math(among)}"
        return f"{text} at which the {word} of {self.math(extremum.body)} is attained. "

    def impossible(self, rest: Remainder) -> str:
        if rest.formula is None:
            return (
                f"This cannot happen: 0 would equal a sum, too long to print, that{self._why(rest)}"
            )
        absurd = Chain.equal(ZERO, folded(rest.formula))
        return f"This cannot happen, for it gives{self._closed(absurd, rest)}"

    def _chain(self, first: Expr, links: Iterable[tuple[str, Expr]]) -> Chain:
        """Without the equalities whose sides look the same."""
        kept: list[tuple[str, Expr]] = []
        previous = first
        for sign, formula in links:
            if sign != "==" or not self._look_alike(formula, previous):
                kept.append((sign, folded(formula)))
            previous = formula
        return Chain(folded(first), tuple(kept))

    def _look_alike(self, a: Expr, b: Expr) -> bool:
        return self.page.printer(folded(a)) == self.page.printer(folded(b))


def _at_once(right: Expr, links: Sequence[Link]) -> Sequence[Link]:
    """First values, such as an empty sum's, are all put in together."""
    defining = any(link.fact and kind(link.fact) == "meaning" for link in links)
    if not defining or any(link.weight for link in links):
        return links
    # A chain changes one side at a time.
    return [replace(links[-1], relation=replace(links[-1].relation, right=right)), links[-1]]


def _sign(link: Link) -> str:
    """How the old smaller side compares with the new one."""
    return "==" if link.weight is None else "<" if link.strict else "<="


def _reversed(chain: Chain) -> Chain:
    *formulas, last = (chain.first, *(formula for _, formula in chain.links))
    signs = [_TURNED[sign] for sign, _ in chain.links]
    return Chain(last, tuple(zip(reversed(signs), reversed(formulas), strict=True)))
