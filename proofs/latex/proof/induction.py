"""The outline of a proof: auxiliary statements, base cases and inductive steps."""

from __future__ import annotations

import re
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Context

from proofs.certificate.proof import (
    ABSURD,
    ByPiSeries,
    ByRecall,
    ComputedPosition,
    Fact,
    FactBlock,
    Lemma,
    Position,
    Proof,
    within,
)
from proofs.formula.constants import folded
from proofs.formula.ratio import is_arithmetic
from proofs.formula.text import text as plain_text
from proofs.formula.tree import (
    PI,
    ZERO,
    BoundVariable,
    Comparison,
    Expr,
    Index,
    Named,
    Num,
    Op,
    Over,
    Rel,
    Sym,
    T,
    Term,
    TermAt,
    depends_on_index,
    expand,
    lift,
    rewrite,
    sequence_names,
    substitute,
    terms,
    walk,
)
from proofs.latex.indexed import Indexed
from proofs.latex.page import Chain, Page, chains, listed, paragraphs
from proofs.latex.proof.abbreviations import Restorer, moved
from proofs.latex.proof.argument import argue, is_one_chain
from proofs.latex.proof.atoms import Atoms
from proofs.latex.proof.condensed import condensed
from proofs.latex.proof.dependencies import (
    Dependencies,
    Titles,
    gap,
    is_reduction,
    kind,
    lemma_name,
    squared_in,
)
from proofs.latex.proof.displays import Displays, balanced, oriented
from proofs.latex.proof.forms import Forms, size
from proofs.latex.proof.increments import increments
from proofs.latex.proof.plan import Aim, Passage, Plan, special
from proofs.latex.proof.signs import STANDING, Signs
from proofs.latex.proof.sums import SumNotation, shape
from proofs.latex.theorem import abbreviations, definitions, for_all, indexed_in
from proofs.study.conjecture import Conjecture

_LONGEST_UNNAMED, _LONGEST_POTENTIAL, _LONGEST_RUN_IN = 24, 90, 160
_AT_HAND = ("initial", "step", "meaning", *STANDING)
_MOST_DIGITS = 200  # The prover bounds π by shorter decimals than this.
_LETTERS_FOR_BOUNDS, _LETTERS_FOR_PARTS = "BRUVQHZ", "xyzuvpq"
_LETTERS_FOR_INDICES = "jilns"
_LETTERS_FOR_SUMS = {"sum": "SUVAQZRHEFJ", "prod": "PQ", "min_over": "mM", "max_over": "Mm"}


def proof_text(
    page: Page,
    conjecture: Conjecture,
    proof: Proof,
    hints: Sequence[Rel] = (),
    citations: Mapping[int, str] = {},
) -> str:
    """The proof's theorem is `conjecture`, whose abbreviations the text keeps, with those of the
    study's own auxiliary statements, `hints`. `citations` has the words for the lemmas that the
    reader knows as theorems."""
    outline, lemmas, opening = outlined(page, conjecture, proof, hints, citations)
    known = {number for _, number in outline.titles}
    if len(lemmas) - 1 in known:
        return f"This is a case of {outline.titles['lemma', len(lemmas) - 1]}."
    *earlier, last = _needed(lemmas, known)
    signs: list[int] = []
    steps, titles = list[int](), dict(outline.titles)
    for number in earlier:
        lemma = lemmas[number]
        if outline.is_evident(number, lemma, signs):
            signs.append(number)
            titles["lemma", number] = "monotonicity of the sum" if lemma.variables else ""
        elif (recall := _restated(lemma)) and recall.at == Position(0):
            titles["lemma", number] = titles["lemma", recall.lemma]
        else:
            steps.append(number)
            titles["lemma", number] = f"Step {len(steps)}"
    horizon = _horizon(page, lemmas[last], steps[-1]) if steps else ""
    steps += [] if horizon else [last]
    titles["lemma", last] = f"Step {len(steps)}"
    given = tuple(
        Fact(relation.ascending(), ByRecall(number, place, Position(0)))
        for number in signs
        for place, relation in enumerate(lemmas[number].statement)
        if not (lemmas[number].when or lemmas[number].variables) and relation.op != "=="
    )
    outline, parts = replace(outline, titles=titles, signs=given), []
    opening += outline.evident([lemmas[number] for number in signs])
    for number in steps:
        outline, text = outline.lemma(number, lemmas[number], is_theorem=number == last)
        heading = page.heading(f"{titles['lemma', number]}.")
        parts.append(f"\n\n{heading} {text}" if len(steps) > 1 else text)
    if horizon and any(r.op == "==" and T in (r.left, r.right) for r in lemmas[steps[-1]].when):
        horizon = "This is the theorem."
    return paragraphs(*(opening + "".join(parts) + horizon).split("\n\n"))


def outlined(
    page: Page,
    conjecture: Conjecture,
    proof: Proof,
    hints: Sequence[Rel] = (),
    citations: Mapping[int, str] = {},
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
    lemmas, numbers = condensed(proof, notation, free)
    lemmas = _without_repetition(lemmas)
    titles = {("lemma", numbers[n]): words for n, words in citations.items() if n in numbers}
    outline = ProofOutline(page, conjecture, defined, hinted, notation, indexed, titles)
    return outline, lemmas, _bounds_on_pi(page, proof) + outline.named_sums(proof, known)


def _needed(lemmas: Sequence[Lemma], known: Collection[int]) -> list[int]:
    """The theorem, after the lemmas that it rests on other than through known ones."""
    needed = {len(lemmas) - 1}
    for number in reversed(range(len(lemmas))):
        if number in needed:
            rules = (fact.rule for block in lemmas[number].blocks for fact in within(block))
            needed |= {r.lemma for r in rules if isinstance(r, ByRecall) and r.lemma not in known}
    return sorted(needed)


def _restated(lemma: Lemma) -> ByRecall | None:
    """The earlier lemma of which this is an instance, but for the arrangement of its terms."""
    if lemma.bases or lemma.variables or len(lemma.statement) > 1:
        return None
    (relation,) = lemma.statement
    for fact in lemma.step:
        if isinstance(fact.rule, ByRecall) and fact.claim.op == relation.ascending().op:
            ring = Atoms(gaps := [gap(fact.claim), gap(relation)])
            if ring.value(gaps[0]) == ring.value(gaps[1]) and not fact.rule.values:
                return fact.rule
    return None


def _horizon(page: Page, theorem: Lemma, before: int) -> str:
    """The last sentence, if the theorem only takes the lemma before it at one index."""
    match _restated(theorem):
        case ByRecall(number, _, ComputedPosition(index)) if number == before:
            return f"Taking {page.math(Rel('==', T, folded(index)))} gives the theorem."
    return ""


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
    said: set[Hashable] = field(default_factory=set)
    """The side conditions that have been explained."""
    signs: FactBlock = ()
    """Those of sums, which hold at every t, and which any step may use."""

    def named_sums(self, proof: Proof, known: Sequence[Named]) -> str:
        names = self.notation.names
        restorer = Restorer(known, self.indexed)
        free = BoundVariable(next(iter(self._unused("k" + _LETTERS_FOR_INDICES)), "k"))

        def apart(part: Expr) -> Expr:
            """A study may sum over t, which here is also the upper limit."""
            if isinstance(part, Over) and part.variable.name == self.conjecture.index:
                return replace(
                    part, variable=free, body=substitute(part.body, {part.variable: free})
                )
            return part

        new = [
            Chain.equal(
                Term(names[each.name]), restorer.formula(rewrite(folded(each.formula), apart))
            )
            for each in proof.definitions
            if names[each.name] not in (named.name for named in known)
        ]
        return f"Let{self.page.phrase(new, '.')}" if new else ""

    def is_evident(self, number: int, lemma: Lemma, evident: Collection[int]) -> bool:
        """Whether it says of a sum only that it has the sign of its terms, or grows with them."""
        sums = set(self.notation.names.values())

        def is_plain(side: Expr) -> bool:
            return side == ZERO or (isinstance(side, Term | TermAt) and side.name in sums)

        if not all(
            is_plain(r.left) and is_plain(r.right) and len(set(sequence_names(r))) == 1
            for r in lemma.statement
        ):
            return False
        return not any(
            kind(fact) == "step"
            or is_reduction(fact)
            or (kind(fact) == "always" and sums & set(sequence_names(fact.claim)))
            or (isinstance(fact.rule, ByRecall) and fact.rule.lemma not in (number, *evident))
            for block in lemma.blocks
            for fact in within(block)
        )

    def evident(self, lemmas: Sequence[Lemma]) -> str:
        by_range: dict[tuple[Rel, ...], list[Rel]] = {}
        for lemma in lemmas:
            names: dict[Expr, Expr] = {
                x: BoundVariable(j)
                for x, j in zip(lemma.variables, self._unused(_LETTERS_FOR_INDICES), strict=False)
            }
            when, statement = (
                [substitute(r, names) for r in self.restored(part)]
                for part in (lemma.when, lemma.statement)
            )
            by_range.setdefault(tuple(when), []).extend(statement)
        texts = [self._asserted(when, statement) for when, statement in by_range.items()]
        return f"Term by term,{'Likewise,'.join(texts)}" if texts else ""

    def lemma(self, number: int, lemma: Lemma, *, is_theorem: bool) -> tuple[ProofOutline, str]:
        """Its text, and the outline with the abbreviations that the text introduces."""
        when, statement = map(self.restored, (lemma.when, lemma.statement))
        statement = self._tidied(number, lemma, statement)
        known = [*abbreviations(self.defined), *self.indexed.varying]
        outline = replace(self, defined=(*statement, *when, *self.defined))
        if summed := outline._summed(number, lemma, statement, when):
            result = "the theorem. " if is_theorem else self._asserted(when, statement).lstrip(" ")
            return outline, definitions(self.page, (*when, *statement), known) + summed + result
        if lemma.bases:
            statement = self._with_named_bounds(statement)
        outline = replace(self, defined=(*statement, *when, *self.defined))
        text = definitions(self.page, map(folded, (*when, *statement)), known)
        if lemma.variables:
            names = listed([self.page.math(x) for x in lemma.variables])
            text += f"Let {names} be any integer{'s' * (len(lemma.variables) > 1)}. "
        if not lemma.bases:
            proof = outline.block(number, lemma.step, statement, 0, fixed=False, is_stated=True)
            if is_theorem:
                is_late = "Step 2" in self.titles.values() and proof.startswith("We distinguish")
                return outline, text + "We now prove the theorem. " * is_late + _of_the_theorem(
                    proof
                )
            if is_one_chain(proof) and len(statement) == 1 and "Indeed" not in proof:
                return outline, text + self._supposed(when) + proof
            if (
                proof.startswith("This follows from")
                and proof.count(". ") == 1
                and "since" not in proof
            ):
                source = proof.removeprefix("This follows from").removesuffix(". ")
                return outline, f"{text}From{source} we get{self._asserted(when, statement)}"
            return outline, f"{text}We show that{self._asserted(when, statement)}{proof}"
        has_sums = set(sequence_names(*statement)) - set(self.conjecture.recurrence.sequences)
        if is_theorem and not has_sums:
            text += f"We prove the theorem by induction on {self.page.math(T)}. "
        else:
            text += f"We show by induction that{self._asserted(when, statement)}"
        return outline, text + outline._induction(number, lemma, statement, when)

    def _tidied(self, number: int, lemma: Lemma, statement: Sequence[Rel]) -> list[Rel]:
        """What the prover guessed, as a person would write it. The gaps stay the same."""
        own = {expand(relation.ascending()) for relation in (*self.defined, *self.hints)}
        if all(expand(relation) in own for relation in statement):
            return list(statement)
        passage, _ = self.passage(number, lemma.step, statement, 0, fixed=False)
        forms = Forms(Signs(passage.ring, passage.dependencies, lemma.step[-1]), passage.restorer)

        def tidy(relation: Rel) -> Rel:
            if expand(relation) in own or relation.op == "==":
                return relation
            sides = [forms.collected(side) for side in (relation.left, relation.right)]
            if set(terms(sides[0])) & set(terms(sides[1])):
                return balanced(Rel(relation.op, ZERO, forms.collected(gap(relation))))
            return Rel(relation.op, *sides)

        options = [(relation, tidy(relation)) for relation in statement]
        return [new if _is_tidier(gap(new), gap(old)) else old for old, new in options]

    def restored(self, relations: Iterable[Rel]) -> list[Rel]:
        restorer = Restorer((*self.defined, *self.hints), self.indexed)
        return [restorer.relation(relation.ascending()) for relation in relations]

    def _conditions(self, when: Sequence[Rel]) -> list[Rel]:
        """Those that the theorem does not assume anyway."""
        standing = [expand(r.ascending()) for r in self.conjecture.when if not depends_on_index(r)]
        return [balanced(r) for r in when if expand(r) not in standing]

    def _supposed(self, when: Sequence[Rel]) -> str:
        first = Rel("<=", lift(self.conjecture.recurrence.start), T)
        conditions = [r for r in self._conditions(when) if r != first]
        return f"Let{Displays(self.page).phrase(conditions, '.')}" if conditions else ""

    def _asserted(self, when: Sequence[Rel], statement: Sequence[Rel]) -> str:
        """The statement with its range, as the end of a sentence."""
        shown = chains(map(oriented, statement))
        when = self._conditions(when)
        if not depends_on_index(*when, *statement):
            condition = f"if{Displays(self.page).phrase(when, '.')}" if when else ""
            return self.page.phrase(shown, "" if when else ".") + condition
        start, conditions = self.conjecture.recurrence.start, list(map(oriented, when))
        return f"{self.page.phrase(shown)}{for_all(self.page, start, conditions, '.')}"

    def _with_named_bounds(self, statement: Sequence[Rel]) -> list[Rel]:
        """An induction mentions its bound again and again, so a long one gets a letter."""
        free = iter(self._unused(_LETTERS_FOR_BOUNDS))

        def named(side: Expr) -> Expr:
            longest = _LONGEST_POTENTIAL if sequence_names(side) else _LONGEST_UNNAMED
            long = depends_on_index(side) and size(side) > longest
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
            return f"{summed}the claim. "
        opening = f"We use induction on {self.page.math(T)}. "
        return opening + self._induction(number, lemma, statement, when)

    def _induction(
        self, number: int, lemma: Lemma, statement: Sequence[Rel], when: Sequence[Rel]
    ) -> str:
        bases = dict(enumerate(lemma.bases, self.conjecture.recurrence.start))
        empty = [t for t, facts in bases.items() if when and facts[-1].claim == ABSURD]
        text = self._nothing_to_prove(empty)
        for t in (t for t in bases if t not in empty):
            if self._is_immediate(number, bases[t], statement, t):
                text += f"The case {self._place(t)} is immediate. "
            else:
                text += f"Let {self._place(t)}. "
                text += self.block(number, bases[t], statement, t, fixed=True)
        step = self.block(number, lemma.step, statement, 1, fixed=False)
        recalls = (f.rule for f in within(lemma.step) if isinstance(f.rule, ByRecall))
        is_strong = any(r.lemma == number and r.at != Position(0) for r in recalls)
        opening = self._hypothesis(max(bases), when, is_strong=is_strong)
        return text + "\n\n" * (len(text) > _LONGEST_RUN_IN) + opening + step

    def _is_immediate(
        self, number: int, facts: FactBlock, statement: Sequence[Rel], index: int
    ) -> bool:
        """Whether first terms and definitions settle a base case, but for a few plain terms."""
        passage, goals = self.passage(number, facts, statement, index, fixed=True)
        for goal in goals:
            result = passage.conclusion(facts, goal)
            sources = {kind(f) for f in (result, *passage.dependencies.supports[result])}
            if result.claim == ABSURD:
                return False
            plan = Plan(passage, Aim(goal, result))
            if "step" in sources and (plan.products or any(link.weight for link in plan.links)):
                return False
            weights = [link.weight.sign for link in plan.links if link.weight]
            used = [
                *(x.fact for x in plan.links),
                *(q.fact for q in special(plan.products + weights)),
            ]
            if any(
                plan.signs.needs_grounds(q)
                for p in plan.products
                for q, n in p.powers.items()
                if n > 0
            ):
                return False
            if plan.weights(plan.groups) is None or not all(
                kind(f) in _AT_HAND or lemma_name(f).startswith(("max_", "min_")) for f in used if f
            ):
                return False
        return True

    def _summed(
        self, number: int, lemma: Lemma, statement: Sequence[Rel], when: Sequence[Rel]
    ) -> str:
        """The proof as a telescoping sum, if it is one, up to the words for its result."""
        if (
            len(lemma.bases) != 1
            or len(statement) > 1
            or depends_on_index(*when)
            or lemma.variables
        ):
            return ""
        passage, (later,) = self.passage(number, lemma.step, statement, 1, fixed=False)
        aim = increments(passage, statement[0], later, passage.conclusion(lemma.step, later))
        if aim is None:
            return ""
        page, start, base = self.page, self.conjecture.recurrence.start, lemma.bases[0]
        text = argue(passage, aim)
        if text.startswith(("This ", "The two ")):
            text = f"We need{Displays(page).phrase([aim.relation], '.')}{text}"
        summing = f"Summing from {page.math(lift(start))} to {page.math(T - 1)}"
        if not self._is_immediate(number, base, statement, start):
            text += f"{summing} leaves the case {self._place(start)}. "
            return f"{text}{self.block(number, base, statement, start, fixed=True)}This proves "
        is_used = any(kind(fact) == "initial" for fact in within(base))
        return f"{text}{summing}{' and using the initial condition' * is_used} gives "

    def _place(self, t: int, op: Comparison = "==") -> str:
        return self.page.math(Rel(op, T, lift(t)))

    def _nothing_to_prove(self, indices: Sequence[int]) -> str:
        places = listed([self._place(t) for t in indices])
        if len(indices) > 2 and indices[-1] == self.conjecture.recurrence.start + len(indices) - 1:
            places = self._place(indices[-1], "<=")
        return places and f"For {places} there is nothing to prove. "

    def _hypothesis(self, lowest: int, when: Sequence[Rel], *, is_strong: bool) -> str:
        place = f"{'up to' if is_strong else 'for'} some {self._place(lowest, '>=')}"
        text = f"Now suppose that the statement holds {place}. "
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
        facts = facts if fixed else (*self.signs, *facts)
        offsets = range(start, offset + 1) if fixed else range(3)
        seen = (moved(r, k, fixed=fixed, index=index) for k in offsets for r in self.defined)
        restorer = Restorer([*self._chosen(), *map(self.notation.of, seen)], self.indexed)
        goals = [self.notation.of(moved(r, offset, fixed=fixed, index=index)) for r in statement]
        formulas = [side for goal in goals for side in (goal.left, goal.right)]
        ring = Atoms([*formulas, *_formulas(facts)])
        passage = Passage(
            self.page,
            Dependencies(facts, number, self.titles),
            ring,
            restorer,
            self._unused(_LETTERS_FOR_PARTS),
            said=self.said,
        )
        return passage, goals

    def _chosen(self) -> Iterator[Named]:
        """A parameter that is assumed to equal a minimum, say, is the name of that minimum."""
        for relation in (*self.conjecture.assume, *self.conjecture.when):
            match relation:
                case Rel("==", Sym(name), Op() as value) if not is_arithmetic(value):
                    yield Named(name, value)

    def block(
        self,
        number: int,
        facts: FactBlock,
        statement: Sequence[Rel],
        offset: int,
        *,
        fixed: bool,
        is_stated: bool = False,
    ) -> str:
        passage, goals = self.passage(number, facts, statement, offset, fixed=fixed)
        aims = [Aim(goal, passage.conclusion(facts, goal)) for goal in goals]
        if len(aims) == 1 or aims[0].fact.claim == ABSURD:
            return argue(passage, replace(aims[0], is_stated=is_stated))
        texts = []
        for aim in aims:
            text = argue(passage, aim)
            if not is_one_chain(text):
                text = f"We show that{Displays(self.page).phrase([aim.relation], '.')}{text}"
            texts.append(text)
        return ("" if fixed else "\n\n").join(texts)


def _is_tidier(new: Expr, old: Expr) -> bool:
    """Clearly shorter, or not much longer and with fewer minus signs."""
    has_fewer = plain_text(folded(new)).count("-") < plain_text(folded(old)).count("-")
    return size(new) <= (1.25 if has_fewer else 0.85) * size(old)


def _of_the_theorem(proof: str) -> str:
    """The theorem was stated too long ago to be called "this"."""
    main, *rest = re.split(
        "(?=used that|suffices to show|remains to show|Case )", proof, maxsplit=1
    )
    return re.sub(
        r"\bThis(?= now follows| follows| holds| is clear)", "The theorem", main, count=1
    ) + "".join(rest)


def _formulas(facts: FactBlock) -> Iterator[Expr]:
    """Everything that is computed with, in the cases too."""
    for fact in within(facts):
        yield gap(fact.claim)
        yield from squared_in(fact)
