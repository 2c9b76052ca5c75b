"""The outline of a proof: auxiliary statements, base cases and inductive steps."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Context

from proofs.certificate.proof import ABSURD, ByPiSeries, FactBlock, Lemma, Proof, within
from proofs.formula.tree import (
    PI,
    Comparison,
    Expr,
    Index,
    Named,
    Num,
    Rel,
    Sym,
    T,
    Term,
    depends_on_index,
    expand,
    lift,
    terms,
    walk,
)
from proofs.latex.page import Page, chains, listed, paragraphs
from proofs.latex.proof.abbreviations import Restorer, moved
from proofs.latex.proof.argument import argue
from proofs.latex.proof.atoms import Atoms
from proofs.latex.proof.dependencies import Dependencies, conclusion, gap, squared_in
from proofs.latex.proof.displays import Displays, oriented
from proofs.latex.proof.forms import size
from proofs.latex.proof.plan import Aim, Passage
from proofs.latex.theorem import abbreviations, definitions, for_all
from proofs.study.conjecture import Conjecture

_LONGEST_UNNAMED = 24
_MOST_DIGITS = 200  # The prover bounds π by shorter decimals than this.
_LETTERS_FOR_BOUNDS, _LETTERS_FOR_PARTS = "BRUVQHZ", "xyzuvpq"


def proof_text(page: Page, conjecture: Conjecture, proof: Proof, hints: Sequence[Rel] = ()) -> str:
    """The proof's theorem is `conjecture`, whose abbreviations the text keeps, with those of the
    study's own auxiliary statements, `hints`."""
    stated = (*conjecture.statement, *conjecture.when, *conjecture.recurrence.relations)
    outline = _Outline(page, conjecture, (*stated, *conjecture.assume), tuple(hints))
    parts = []
    for number, lemma in enumerate(proof.lemmas):
        outline, text = outline.lemma(number, lemma, len(proof.lemmas))
        parts.append(text)
    return paragraphs(*(_bounds_on_pi(page, proof) + "\n\n".join(parts)).split("\n\n"))


def _bounds_on_pi(page: Page, proof: Proof) -> str:
    """The tightest that the proof uses. From then on they count among the assumptions."""
    used = [fact.claim for fact in proof.facts if isinstance(fact.rule, ByPiSeries)]
    below = sorted(r.left.value for r in used if isinstance(r.left, Num))[-1:]
    above = sorted(r.right.value for r in used if isinstance(r.right, Num))[:1]
    exact = Context(prec=_MOST_DIGITS)
    low, high = ([f"{exact.divide(*x.as_integer_ratio()):f}" for x in xs] for xs in (below, above))
    chain = " < ".join([*low, page.printer(PI), *high])
    return f"Recall that ${chain}$. " if used else ""


@dataclass(frozen=True)
class _Outline:
    page: Page
    conjecture: Conjecture
    defined: tuple[Rel, ...]
    """The formulas whose abbreviations the reader knows."""
    hints: tuple[Rel, ...]

    def lemma(self, number: int, lemma: Lemma, count: int) -> tuple[_Outline, str]:
        """Its text, and the outline with the abbreviations that the text introduces."""
        restorer = Restorer((*self.defined, *self.hints))
        when, statement = (
            [restorer.relation(relation.ascending()) for relation in part]
            for part in (lemma.when, lemma.statement)
        )
        if lemma.bases:
            statement = self._with_named_bounds(statement)
        known = abbreviations(self.defined)
        new = [named for named in abbreviations((*when, *statement)) if named not in known]
        text = definitions(self.page, new, known)
        if count > 1:
            text = f"{self.page.heading(f'Step {number + 1}.')} {text}"
            last = number == count - 1
            text += "We now prove the theorem. " if last else self._announced(when, statement)
        outline = replace(self, defined=(*statement, *when, *self.defined))
        return outline, text + outline._proof(number, lemma, statement, when)

    def _announced(self, when: Sequence[Rel], statement: Sequence[Rel]) -> str:
        shown = chains(map(oriented, statement))
        if not depends_on_index(*when, *statement):
            condition = f", if{Displays(self.page).phrase(when, ',')}" if when else ""
            return f"We show that{condition}{self.page.phrase(shown, '.')}"
        start, conditions = self.conjecture.recurrence.start, list(map(oriented, when))
        return f"We show that{self.page.phrase(shown)}{for_all(self.page, start, conditions, '.')}"

    def _with_named_bounds(self, statement: Sequence[Rel]) -> list[Rel]:
        """An induction mentions its bound again and again, so a long one gets a letter."""
        free = iter(self._unused(_LETTERS_FOR_BOUNDS))

        def named(side: Expr) -> Expr:
            long = depends_on_index(side) and not terms(side) and size(side) > _LONGEST_UNNAMED
            return Named(letter, side) if long and (letter := next(free, "")) else side

        return [
            Rel(relation.op, named(relation.left), named(relation.right)) for relation in statement
        ]

    def _unused(self, letters: str) -> list[str]:
        printer, nodes = self.page.printer, walk(*self.defined, *self.hints)
        used = [printer(node) for node in nodes if isinstance(node, Sym | Named | Term | Index)]
        visible = re.sub(r"\\mathrm\{.*?\}|\\[A-Za-z]+", "", " ".join(used))
        return [c for c in letters if c not in visible and c not in printer.symbols]

    def _proof(
        self, number: int, lemma: Lemma, statement: Sequence[Rel], when: Sequence[Rel]
    ) -> str:
        if not lemma.bases:
            return self._block(number, lemma.step, statement, 0, fixed=False)
        bases = dict(enumerate(lemma.bases, self.conjecture.recurrence.start))
        empty = [t for t, facts in bases.items() if when and facts[-1].claim == ABSURD]
        text = f"We use induction on {self.page.math(T)}.{self._nothing_to_prove(empty)}"
        for t in (t for t in bases if t not in empty):
            text += f"\n\n{self.page.heading(f'Base case, {self._place(t)}.')} "
            text += self._block(number, bases[t], statement, t, fixed=True)
        text += f"\n\n{self.page.heading('Inductive step.')} {self._hypothesis(max(bases), when)}"
        return text + self._block(number, lemma.step, statement, 1, fixed=False)

    def _place(self, t: int, op: Comparison = "==") -> str:
        return self.page.math(Rel(op, T, lift(t)))

    def _nothing_to_prove(self, indices: Sequence[int]) -> str:
        places = listed([self._place(t) for t in indices])
        if len(indices) > 2 and indices[-1] == self.conjecture.recurrence.start + len(indices) - 1:
            places = self._place(indices[-1], "<=")
        return places and f" For {places} there is nothing to prove."

    def _hypothesis(self, lowest: int, when: Sequence[Rel]) -> str:
        text = f"Let {self._place(lowest, '>=')}, and suppose that the statement holds up to "
        text += f"{self.page.math(T)}. "
        ahead = [
            moved(relation, 1, fixed=False, index=self.conjecture.index)
            for relation in when
            if depends_on_index(relation)
            and not (relation.right == T and isinstance(relation.left, Num))
        ]
        return (
            f"{text}We may assume that{Displays(self.page).phrase(ahead, '.')}" if ahead else text
        )

    def _block(
        self, number: int, facts: FactBlock, statement: Sequence[Rel], offset: int, *, fixed: bool
    ) -> str:
        index, start = self.conjecture.index, self.conjecture.recurrence.start
        offsets = range(start, offset + 1) if fixed else range(3)
        restorer = Restorer(
            moved(relation, k, fixed=fixed, index=index)
            for k in offsets
            for relation in self.defined
        )
        goals = [moved(relation, offset, fixed=fixed, index=index) for relation in statement]
        formulas = [side for goal in goals for side in (goal.left, goal.right)]
        ring = Atoms([*formulas, *_formulas(facts)])
        passage = Passage(
            self.page, Dependencies(facts, number), ring, restorer, self._unused(_LETTERS_FOR_PARTS)
        )
        results = [conclusion(facts, expand(goal)) for goal in goals]
        if results[0].claim == ABSURD:
            goals, results = goals[:1], results[:1]
        if len(goals) == 1:
            return argue(passage, Aim(goals[0], results[0]))
        return "\n\n".join(
            f"{'Next' if k else 'First'} we show that{Displays(self.page).phrase([goal], '.')}"
            + argue(passage, Aim(goal, result))
            for k, (goal, result) in enumerate(zip(goals, results, strict=True))
        )


def _formulas(facts: FactBlock) -> Iterator[Expr]:
    """Everything that is computed with, in the cases too."""
    for fact in within(facts):
        yield gap(fact.claim)
        yield from squared_in(fact)
