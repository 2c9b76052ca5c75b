"""The outline of a proof: auxiliary statements, base cases and inductive steps."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Context

from proofs.certificate.proof import (
    ABSURD,
    ByPiSeries,
    ByRecall,
    ComputedPosition,
    FactBlock,
    Lemma,
    Proof,
    within,
)
from proofs.formula.constants import folded
from proofs.formula.tree import (
    PI,
    BoundVariable,
    Comparison,
    Expr,
    Index,
    Named,
    Num,
    Over,
    Rel,
    Sym,
    T,
    Term,
    TermAt,
    depends_on_index,
    expand,
    lift,
    sequence_names,
    walk,
)
from proofs.latex.indexed import Indexed
from proofs.latex.page import Chain, Page, chains, listed, paragraphs
from proofs.latex.proof.abbreviations import Restorer, moved
from proofs.latex.proof.argument import argue
from proofs.latex.proof.atoms import Atoms
from proofs.latex.proof.condensed import condensed
from proofs.latex.proof.dependencies import Dependencies, Titles, conclusion, gap, squared_in
from proofs.latex.proof.displays import Displays, oriented
from proofs.latex.proof.forms import size
from proofs.latex.proof.increments import increments
from proofs.latex.proof.plan import Aim, Passage
from proofs.latex.proof.sums import SumNotation, shape
from proofs.latex.theorem import abbreviations, definitions, for_all, indexed_in
from proofs.study.conjecture import Conjecture

_LONGEST_UNNAMED = 24
_MOST_DIGITS = 200  # The prover bounds π by shorter decimals than this.
_LETTERS_FOR_BOUNDS, _LETTERS_FOR_PARTS = "BRUVQHZ", "xyzuvpq"
_LETTERS_FOR_INDICES = "jilns"
_LETTERS_FOR_SUMS = {"sum": "SUVAQZRHEFJ", "prod": "PQ", "min_over": "mM", "max_over": "Mm"}


def proof_text(page: Page, conjecture: Conjecture, proof: Proof, hints: Sequence[Rel] = ()) -> str:
    """The proof's theorem is `conjecture`, whose abbreviations the text keeps, with those of the
    study's own auxiliary statements, `hints`."""
    (outline, lemmas, opening), parts = outlined(page, conjecture, proof, hints), []
    for number, lemma in enumerate(lemmas):
        outline, text = outline.lemma(number, lemma, len(lemmas))
        parts.append(text)
    return paragraphs(*(opening + "\n\n" * (len(parts) > 1) + "\n\n".join(parts)).split("\n\n"))


def outlined(
    page: Page, conjecture: Conjecture, proof: Proof, hints: Sequence[Rel] = ()
) -> tuple[ProofOutline, list[Lemma], str]:
    """The lemmas worth telling, and the text that names their sums."""
    stated = (*conjecture.statement, *conjecture.when, *conjecture.recurrence.relations)
    stated, indexed = (*stated, *conjecture.assume), indexed_in(page, conjecture)
    known = abbreviations(map(indexed.restored, stated), indexed)
    indexed = replace(
        indexed, varying=[n for n in indexed.varying if n.name in {k.name for k in known}]
    )
    notation = SumNotation(proof.definitions, _names(page, proof, known, (*stated, *hints)))
    defined, hinted = (tuple(map(notation.of, map(indexed.restored, rs))) for rs in (stated, hints))
    free = _unused(page, (*stated, *hints), _LETTERS_FOR_INDICES)
    lemmas = _without_repetition(condensed(proof, notation, free))
    outline = ProofOutline(page, conjecture, defined, hinted, notation, indexed)
    return outline, lemmas, _bounds_on_pi(page, proof) + outline.named_sums(proof, known)


def _names(page: Page, proof: Proof, known: Sequence[Named], used: Sequence[Rel]) -> dict[str, str]:
    """For each sequence that the proof defines, the study's own name for it or a free letter."""
    own, names = {shape(named): named.name for named in known}, dict[str, str]()
    for definition in proof.definitions:
        formula = definition.formula
        letters = _LETTERS_FOR_SUMS.get(formula.name if isinstance(formula, Over) else "", "")
        free = _unused(page, [*used, *known], letters + _LETTERS_FOR_SUMS["sum"])
        letter = next((x for x in free if x not in names.values()), definition.name)
        names[definition.name] = own.get(shape(formula), letter)
    return names


def _unused(page: Page, formulas: Iterable[Expr | Rel], letters: str) -> list[str]:
    printer, kinds = page.printer, (Sym, Named, Term, TermAt, Index, BoundVariable)
    used = [printer(node) for node in walk(*formulas) if isinstance(node, kinds)]
    visible = re.sub(r"\\mathrm\{.*?\}|\\[A-Za-z]+", "", " ".join(used))
    return [c for c in letters if c not in visible and c not in printer.symbols]


def _without_repetition(lemmas: list[Lemma]) -> list[Lemma]:
    """Once sums have their names, the theorem may be the lemma before it."""
    earlier = lemmas[:-1]
    said = [[{r.ascending() for r in rs} for rs in (x.statement, x.when)] for x in lemmas[-2:]]
    same = earlier and said[0] == said[1]
    return earlier if same else lemmas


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
class ProofOutline:
    page: Page
    conjecture: Conjecture
    defined: tuple[Rel, ...]
    """The formulas whose abbreviations the reader knows."""
    hints: tuple[Rel, ...]
    notation: SumNotation
    indexed: Indexed
    titles: Titles = field(default_factory=dict)

    def named_sums(self, proof: Proof, known: Sequence[Named]) -> str:
        names = self.notation.names
        restorer = Restorer(known, self.indexed)
        new = [
            Chain.equal(Term(names[each.name]), restorer.formula(folded(each.formula)))
            for each in proof.definitions
            if names[each.name] not in (named.name for named in known)
        ]
        return f"Let{self.page.phrase(new, '.')}" if new else ""

    def lemma(self, number: int, lemma: Lemma, count: int) -> tuple[ProofOutline, str]:
        """Its text, and the outline with the abbreviations that the text introduces."""
        when, statement = map(self.restored, (lemma.when, lemma.statement))
        if lemma.bases:
            statement = self._with_named_bounds(statement)
        known = [*abbreviations(self.defined), *self.indexed.varying]
        text = definitions(self.page, (*when, *statement), known)
        last = number == count - 1
        if last and (shortcut := self._as_an_instance(lemma, count)):
            return self, shortcut
        if count > 1:
            text = f"{self.page.heading(f'Step {number + 1}.')} {text}"
            text += "" if last else self._announced(when, statement, lemma.variables)
        if last and set(sequence_names(*statement)) - set(self.conjecture.recurrence.sequences):
            text += (
                f"The theorem says that{self.page.phrase(chains(map(oriented, statement)), '.')}"
            )
        elif last and count > 1:
            text += "We now prove the theorem. "
        outline = replace(self, defined=(*statement, *when, *self.defined))
        return outline, text + outline.proof(number, lemma, statement, when)

    def restored(self, relations: Iterable[Rel]) -> list[Rel]:
        restorer = Restorer((*self.defined, *self.hints), self.indexed)
        return [restorer.relation(relation.ascending()) for relation in relations]

    def _as_an_instance(self, lemma: Lemma, count: int) -> str:
        """The last step, if it only takes an earlier one at the horizon."""
        rules = (
            []
            if lemma.bases
            else [conclusion(lemma.step, r.ascending()).rule for r in lemma.statement]
        )
        match rules:
            case [ByRecall(number, _, ComputedPosition(index), _, ())]:
                place = self.page.math(Rel("==", T, folded(index)))
                return f"Taking {place} in Step {number + 1} gives the theorem."
        return ""

    def _announced(
        self, when: Sequence[Rel], statement: Sequence[Rel], variables: Sequence[BoundVariable]
    ) -> str:
        shown = chains(map(oriented, statement))
        standing = [expand(r.ascending()) for r in self.conjecture.when if not depends_on_index(r)]
        when = [r for r in when if expand(r) not in standing]
        if variables:
            names, several = listed([self.page.math(x) for x in variables]), len(variables) > 1
            opening = f"Let {names} be {'any integers' if several else 'any integer'}. "
            return opening + self._announced(when, statement, ())
        if not depends_on_index(*when, *statement):
            condition = f", if{Displays(self.page).phrase(when, ',')}" if when else ""
            return f"We show that{condition}{self.page.phrase(shown, '.')}"
        start, conditions = self.conjecture.recurrence.start, list(map(oriented, when))
        return f"We show that{self.page.phrase(shown)}{for_all(self.page, start, conditions, '.')}"

    def _with_named_bounds(self, statement: Sequence[Rel]) -> list[Rel]:
        """An induction mentions its bound again and again, so a long one gets a letter."""
        free = iter(self._unused(_LETTERS_FOR_BOUNDS))

        def named(side: Expr) -> Expr:
            long = (
                depends_on_index(side)
                and not sequence_names(side)
                and size(side) > _LONGEST_UNNAMED
            )
            return Named(letter, side) if long and (letter := next(free, "")) else side

        return [
            Rel(relation.op, named(relation.left), named(relation.right)) for relation in statement
        ]

    def _unused(self, letters: str) -> list[str]:
        sums = map(Term, self.notation.names.values())
        return _unused(self.page, (*self.defined, *self.hints, *sums), letters)

    def proof(
        self, number: int, lemma: Lemma, statement: Sequence[Rel], when: Sequence[Rel]
    ) -> str:
        if not lemma.bases:
            return self.block(number, lemma.step, statement, 0, fixed=False)
        if summed := self._summed(number, lemma, statement, when):
            return summed
        bases = dict(enumerate(lemma.bases, self.conjecture.recurrence.start))
        empty = [t for t, facts in bases.items() if when and facts[-1].claim == ABSURD]
        text = f"We use induction on {self.page.math(T)}.{self._nothing_to_prove(empty)}"
        for t in (t for t in bases if t not in empty):
            text += f"\n\n{self.page.heading(f'Base case, {self._place(t)}.')} "
            text += self.block(number, bases[t], statement, t, fixed=True)
        text += f"\n\n{self.page.heading('Inductive step.')} {self._hypothesis(max(bases), when)}"
        return text + self.block(number, lemma.step, statement, 1, fixed=False)

    def _summed(
        self, number: int, lemma: Lemma, statement: Sequence[Rel], when: Sequence[Rel]
    ) -> str:
        """The proof as a telescoping sum, if it is one."""
        if len(lemma.bases) > 1 or len(statement) > 1 or depends_on_index(*when):
            return ""
        passage, (later,) = self.passage(number, lemma.step, statement, 1, fixed=False)
        aim = increments(passage, statement[0], later, conclusion(lemma.step, expand(later)))
        if aim is None:
            return ""
        page, start = self.page, self.conjecture.recurrence.start
        text = argue(passage, aim)
        if text.startswith(("This ", "The two ")):
            text = f"We need{Displays(page).phrase([aim.relation], '.')}{text}"
        text = f"Consider one step, from {page.math(T)} to {page.math(T + 1)}. {text}"
        text += (
            f"\n\nSumming from {page.math(lift(start))} to {page.math(T - 1)}, we are left with "
        )
        text += f"the case {self._place(start)}. "
        return text + self.block(number, lemma.bases[0], statement, start, fixed=True)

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

    def passage(
        self, number: int, facts: FactBlock, statement: Sequence[Rel], offset: int, *, fixed: bool
    ) -> tuple[Passage, list[Rel]]:
        """For one block, with the statement at its index."""
        index, start = self.conjecture.index, self.conjecture.recurrence.start
        offsets = range(start, offset + 1) if fixed else range(3)
        seen = (moved(r, k, fixed=fixed, index=index) for k in offsets for r in self.defined)
        restorer = Restorer(map(self.notation.of, seen), self.indexed)
        goals = [self.notation.of(moved(r, offset, fixed=fixed, index=index)) for r in statement]
        formulas = [side for goal in goals for side in (goal.left, goal.right)]
        ring = Atoms([*formulas, *_formulas(facts)])
        passage = Passage(
            self.page,
            Dependencies(facts, number, self.titles),
            ring,
            restorer,
            self._unused(_LETTERS_FOR_PARTS),
        )
        return passage, goals

    def block(
        self, number: int, facts: FactBlock, statement: Sequence[Rel], offset: int, *, fixed: bool
    ) -> str:
        passage, goals = self.passage(number, facts, statement, offset, fixed=fixed)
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
