"""The sentences and displays of a proof."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile, zip_longest

from proofs.formula.constants import folded, joined, summands
from proofs.formula.tree import (
    ZERO,
    Comparison,
    Expr,
    Named,
    Num,
    Over,
    Rel,
    Sym,
    Term,
    TermAt,
    sequence_names,
    terms,
)
from proofs.latex.page import Chain, Page, listed
from proofs.latex.proof.chain import ChainLink
from proofs.latex.proof.dependencies import gap, kind
from proofs.latex.proof.forms import size
from proofs.latex.width import width

_TURNED: Mapping[str, Comparison] = {"<": ">", "<=": ">=", "==": "==", ">=": "<=", ">": "<"}
_LONGEST_IDENTITY = 1500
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
    if isinstance(relation.left, Term) and not (
        relation.left.fixed or relation.left.name in sequence_names(relation.right)
    ):
        return relation
    if _importance(relation.right) > _importance(relation.left):
        return turned(relation)
    return relation


def turned(relation: Rel) -> Rel:
    return Rel(_TURNED[relation.op], relation.right, relation.left)


def by(reason: str, opening: str = "By") -> str:
    """Two formulas must not follow each other with only a comma between them."""
    return f"{opening} {reason}{', we have' if reason.endswith('$') else ','}"


def reasons_listed(reasons: Iterable[str]) -> str:
    """Without repeats, and with several definitions together."""
    distinct, opening = list(dict.fromkeys(filter(None, reasons))), "the definition of "
    defined = [reason for reason in distinct if reason.startswith(opening)]
    if len(defined) > 1:
        names = listed([reason.removeprefix(opening) for reason in defined])
        distinct = [*(r for r in distinct if r not in defined), f"the definitions of {names}"]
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
    is_letter = isinstance(side, Term | TermAt) or (isinstance(side, Named) and not terms(side))
    return not isinstance(side, Num), newest, is_letter


@dataclass(frozen=True)
class Explained:
    """An elementary inequality, with what it follows from."""

    relation: Rel
    hypotheses: Sequence[Rel] = ()
    reasons: Sequence[str] = ()


@dataclass(frozen=True)
class Remainder:
    """Why the difference that is left after the estimates has its sign."""

    sign: Comparison
    """How 0 compares with it."""
    reasons: Sequence[str] = ()
    signs: Sequence[Explained] = ()
    formula: Expr | None = None
    """The difference in a form that shows its sign, if the reader cannot do without."""
    letters: Sequence[Named] = ()
    """Abbreviations for this formula alone."""
    is_factored: bool = False
    """Whether it is a product that is too long to show, so that the reader has to find it."""


@dataclass(frozen=True)
class Estimates:
    chains: Sequence[Chain]
    left: Rel
    """The comparison that they leave to be made."""
    after: int = 0
    """How many inequalities the chain has after the one that closes it."""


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
        links: Sequence[ChainLink],
        means: str,
        weights: Sequence[Explained],
        rest: Remainder | None,
    ) -> str:
        """The estimates with the signs that they need, and then, if given, what closes the gap."""
        closed = rest if rest and rest.formula is None else None
        done = self._estimates(relation, links, closed.sign if closed else None)
        signs = [*weights, *(closed.signs if closed else ())]
        text = ""
        if done.chains:
            text = means + self.page.phrase(done.chains, "," if signs else ".")
            text += f"where we used that{self.clauses(signs)}" if signs else ""
        if closed:
            place = ("", " but one", " but two")[done.after] if done.after < 3 else None
            which = "The remaining inequality" if place is None else f"The last inequality{place}"
            remark = f"{which} is seen by factoring the difference. " * closed.is_factored
            return (text or "The two sides are equal. ") + remark
        return text + self._ending(relation, done, rest, means) if rest else text

    def clauses(self, signs: Sequence[Explained], conjunction: str = "that") -> str:
        """The rest of a sentence: first the routine signs, then the others with their grounds."""
        routine = [sign.relation for sign in signs if not (sign.hypotheses or sign.reasons)]
        explained = [sign for sign in signs if sign.hypotheses or sign.reasons]
        grounds = {folded(r.ascending()) for sign in explained for r in sign.hypotheses}
        routine = [r for r in routine if folded(r.ascending()) not in grounds]
        texts = [self.phrase(routine, "," if explained else ".")] if routine else []
        if explained:
            verb = "which follows" if len(explained) == 1 else "which follow"
            stated = self.phrase([sign.relation for sign in explained], ",")
            texts.append(stated + self.following(explained, verb))
        return f"and {conjunction}".join(texts)

    def following(self, signs: Sequence[Explained], opening: str) -> str:
        words = reasons_listed(reason for sign in signs for reason in sign.reasons)
        if not (hypotheses := [r for sign in signs for r in sign.hypotheses]):
            return f"{opening} from {words or 'the assumptions'}. "
        given = self.phrase(hypotheses, "" if words else ".")
        return f"{opening} from{given}{f'and {words}. ' * bool(words)}"

    def _estimates(
        self, relation: Rel, links: Sequence[ChainLink], closing: str | None
    ) -> Estimates:
        """Each side estimated by itself, then both together. `closing` compares what is left."""
        relations = [relation, *(link.relation for link in links)]
        steps = [(link, *pair) for link, pair in zip(links, pairwise(relations), strict=True)]
        apart = [*takewhile(lambda s: s[1].left == s[2].left or s[1].right == s[2].right, steps)]
        smaller = _telling([(link, b.left) for link, a, b in apart if a.left != b.left])
        upper = _telling([(link, b.right) for link, a, b in apart if a.right != b.right])
        larger = [(_TURNED[sign], formula) for sign, formula in upper]
        sides = [self._chain(relation.left, smaller), self._chain(relation.right, larger)]
        left, turned = relations[len(apart)], oriented(relation).op != relation.op
        if closing and len(apart) == len(links):
            # The two chains meet, so that they read as one.
            before = [relation.right, *(formula for _, formula in upper)]
            back = [(sign, formula) for (sign, _), formula in zip(upper, before, strict=False)][
                ::-1
            ]
            whole = self._chain(relation.left, [*smaller, (closing, left.right), *back])
            sides = [_reversed(whole) if turned else whole]
        after = sum(sign != "==" for sign, _ in (smaller if turned else upper))
        shown = [chain for chain in (sides[::-1] if turned else sides) if chain.links]
        if len(apart) == len(links):
            return Estimates(shown, left if shown else relation, after)
        both = _telling([(link, gap(link.relation)) for link in links[len(apart) :]])
        rest = [(_TURNED[sign], formula) for sign, formula in both]
        end = [(_TURNED[closing], ZERO)] if closing else []
        difference = self._chain(gap(left), [*rest, *end])
        return Estimates([*shown, difference], Rel(left.op, ZERO, rest[-1][1]))

    def _ending(self, original: Rel, done: Estimates, rest: Remainder, means: str) -> str:
        left, formula = done.left, rest.formula
        assert formula is not None
        if size(formula) > _LONGEST_IDENTITY:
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
        signed = Chain(identity.first, (*identity.links, (_TURNED[rest.sign], ZERO)))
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
        return (" is positive" if rest.sign == "<" else " is non-negative") + self._grounds(rest)

    def _grounds(self, rest: Remainder) -> str:
        cited = reasons_listed(rest.reasons)
        text = f" by {cited}" * bool(cited)
        if rest.signs:
            return f"{text}{', and' * bool(cited)} since{self.clauses(rest.signs, 'since')}"
        return f"{text}. "

    def case(self, label: str, condition: Rel) -> str:
        return f"\n\n{self.page.heading(f'Case {label}:')}{self.phrase([balanced(condition)], '.')}"

    def supposing(self, condition: Rel, *, is_absurd: bool) -> str:
        """The only case that needs an argument."""
        opening = "Suppose that" if is_absurd else "We may assume that"
        return f"{opening}{self.phrase([balanced(condition)], '.')}"

    def choice(self, variable: Expr, extremum: Over) -> str:
        among = Chain(folded(extremum.low), (("<=", variable), ("<=", folded(extremum.high))))
        word = "minimum" if extremum.name == "min_over" else "maximum"
        text = f"Choose {self.math(variable)} with {self.page.math(among)}"
        return f"{text} at which the {word} of {self.math(extremum.body)} is attained. "

    def impossible(self, rest: Remainder) -> str:
        if rest.formula is None or size(rest.formula) > _LONGEST_IDENTITY:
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


def _telling(estimates: Sequence[tuple[ChainLink, Expr]]) -> list[tuple[str, Expr]]:
    """One side's estimates. Definitions are put in on the way, and recurrences all at once."""
    kept: list[tuple[str, Expr]] = []
    pending = "=="
    for (link, formula), following in zip_longest(estimates, (e[0] for e in estimates[1:])):
        pending = min(pending, _sign(link), key=("<", "<=", "==").index)
        kinds = [kind(x.fact) if x and x.fact else "" for x in (link, following)]
        is_definition = not link.weight and kinds[0] in ("meaning", "lemma", "initial")
        if not following or not (
            is_definition or not (link.weight or following.weight) or kinds == ["step", "step"]
        ):
            kept.append((pending, formula))
            pending = "=="
    return kept


def _sign(link: ChainLink) -> str:
    """How the old smaller side compares with the new one."""
    return "==" if link.weight is None else "<" if link.strict else "<="


def _reversed(chain: Chain) -> Chain:
    *formulas, last = (chain.first, *(formula for _, formula in chain.links))
    signs = [_TURNED[sign] for sign, _ in chain.links]
    return Chain(last, tuple(zip(reversed(signs), reversed(formulas), strict=True)))
