"""The part of a proof that is about numbers: an induction, a sum that telescopes, a last estimate.

The writer of scalar proofs supplies each chain of estimates. Here its quantities get their meaning,
its hypotheses the names of the displays that they are, and its outline is cut to a few sentences.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace

from proofs.certificate.encoding import from_json
from proofs.certificate.proof import ByHypothesis, ByRecall, Fact, FactBlock, Lemma, within
from proofs.certificate.vector_proof import ByScalars, Citation, Link
from proofs.formula.tree import (
    ZERO,
    Expr,
    Op,
    Rel,
    Sym,
    T,
    Term,
    depends_on_index,
    expand,
    lift,
    sequence_names,
    substitute,
    symbols,
    walk,
)
from proofs.latex.page import Page, listed
from proofs.latex.printer import meant
from proofs.latex.proof.condensed import ByMeaning
from proofs.latex.proof.dependencies import conclusion, gap, kind
from proofs.latex.proof.displays import oriented, reasons_listed
from proofs.latex.proof.forms import Factoring
from proofs.latex.proof.induction import ProofOutline, outlined
from proofs.latex.proof.reasons import reason
from proofs.latex.vectors.combination import Provenance
from proofs.latex.vectors.letters import free_letters
from proofs.latex.vectors.manuscript import Manuscript
from proofs.one_step.scalar_links import KINDS
from proofs.study.conjecture import Conjecture
from proofs.study.model import everywhere

FIRST_TERMS = "the initial condition"
_UNSAID_LAWS = ("pow_sum", "pow_multiple", "pow_power", "pow_product")


def premises_of(
    rule: ByScalars, theorem: Conjecture
) -> dict[tuple[str, int], tuple[Citation, Rel]]:
    """Each hypothesis of the scalar theorem, with what provides it."""
    groups = {k: theorem.assume if k == "assume" else getattr(theorem.recurrence, k) for k in KINDS}
    rows = [((k, n), relation) for k in KINDS for n, relation in enumerate(groups[k])]
    return {key: (c, relation) for (key, relation), c in zip(rows, rule.premises, strict=True)}


class ScalarArgument:
    def __init__(self, script: Manuscript, link: Link) -> None:
        assert isinstance(link.rule, ByScalars)
        self._script, self._link, self._rule = script, link, link.rule
        self._proof = from_json(link.rule.certificate)
        self._premises = premises_of(link.rule, self._proof.theorem)

    @property
    def quantities(self) -> dict[str, Expr]:
        """Those that the proof speaks of."""
        theorem = self._proof.theorem
        used = {
            *theorem.parameters,
            *sequence_names(*theorem.statement, *theorem.recurrence.relations),
        }
        return {name: formula for name, formula in self._rule.quantities.items() if name in used}

    def text(self, source: Callable[[Citation], Provenance], goal: str) -> tuple[list[str], str]:
        """Its paragraphs, and the words that refer to its result: `goal`, if that is given."""
        script, page = self._script, self._page()
        titles = {key: source(citation).words for key, (citation, _) in self._premises.items()}
        titles |= {(law, 0): "" for law in _UNSAID_LAWS}
        plain = script.letters.restored
        conjecture = everywhere(self._proof.theorem, plain)
        outline, lemmas, opening = outlined(page, conjecture, self._proof)
        texts = []
        for number, lemma in enumerate(lemmas):
            outline = replace(outline, titles=titles)
            is_last = number == len(lemmas) - 1
            text, title = _Lemma(script, outline, number, lemma, self._is_plain).text(
                goal * is_last, is_last
            )
            titles = {**titles, ("lemma", number): title}
            texts.append(text)
        first, *rest = list(filter(None, texts)) or [""]
        return [opening + first, *rest], titles["lemma", len(lemmas) - 1]

    def _is_plain(self, *relations: Rel) -> bool:
        """Whether they speak of no quantity, not even through a sum that the proof names."""
        assert self._script.theorem.setting
        own = self._script.theorem.recurrence.sequences
        names = {*symbols(*relations)} & {*self._rule.quantities}
        return (
            not names
            and {*sequence_names(*relations)} <= {*own}
            and self._script.theorem.setting.is_plain(*relations)
        )

    def _page(self) -> Page:
        """On it a quantity prints as its letter or in full, and no letter in use counts as free."""
        script, meanings = self._script, dict[str, Expr]()
        for name, formula in self.quantities.items():
            named = script.letters.name(formula)
            moving = named and depends_on_index(named) and named.name.isidentifier()
            meanings[name] = (
                Term(named.name) if named and moving else script.letters.restored(formula)
            )
        for _, relation in self._premises.values():
            for first, constant in (
                (relation.left, relation.right),
                (relation.right, relation.left),
            ):
                is_first = relation.op == "==" and isinstance(first, Term) and first.fixed
                if is_first and isinstance(constant, Sym) and constant.name in meanings:
                    assert isinstance(first, Term)
                    meanings[constant.name] = meant(
                        first, meanings.get(first.name, Term(first.name))
                    )
        printer = script.page.printer
        alphabet = [chr(code) for base in "aA" for code in range(ord(base), ord(base) + 26)]
        free = set(free_letters(script.page, script.theorem, alphabet, script.letters.given))
        taken = {letter: printer.name(letter) for letter in alphabet if letter not in free}
        taken |= {name: printer.name(name) for name in meanings}
        printer = replace(printer, symbols={**taken, **printer.symbols}, meanings=meanings)
        return replace(script.page, printer=printer)


class _Lemma:
    def __init__(
        self,
        script: Manuscript,
        outline: ProofOutline,
        number: int,
        lemma: Lemma,
        is_plain: Callable[..., bool],
    ) -> None:
        self._script, self._outline, self._number, self._lemma = script, outline, number, lemma
        self._page, self._is_plain = outline.page, is_plain
        self._when, self._statement = map(outline.restored, (lemma.when, lemma.statement))
        self._start = outline.conjecture.recurrence.start

    def text(self, goal: str, is_last: bool) -> tuple[str, str]:
        lemma, statement = self._lemma, self._statement
        if not is_last and all(map(_is_evident_sign, statement)):
            return "", ""
        if lemma.bases and not is_last and self._is_plain(*statement):
            return self._giving("An induction gives", "")
        if summed := self._telescoped():
            return self._giving(summed, goal)
        if is_last and (place := self._instance()):
            return self._giving(place, goal)
        proof = (
            self._induction()
            if lemma.bases
            else self._outline.block(self._number, lemma.step, statement, 0, fixed=False)
        )
        if lemma.variables:
            names = listed([self._page.math(x) for x in lemma.variables])
            opening = (
                f"Let {names} be {'any integers' if len(lemma.variables) > 1 else 'any integer'}. "
            )
        else:
            opening = ""
        way = " by induction" * bool(lemma.bases)
        if goal:
            return (f"We prove {goal} by induction. " if way else "") + proof, goal
        display, title = self._displayed()
        return f"{opening}We show{way} that{display}{proof}", title

    def _displayed(self) -> tuple[str, str]:
        first = [Rel(">=", T, lift(self._start))] if depends_on_index(*self._statement) else []
        when = [*first, *map(oriented, self._when)]
        return self._script.numbered(list(map(oriented, self._statement)), when, self._page)

    def _giving(self, opening: str, goal: str) -> tuple[str, str]:
        if goal:
            return f"{opening} {goal}. ", goal
        display, title = self._displayed()
        return opening + display, title

    def _instance(self) -> str:
        """If it only takes an earlier lemma, at the horizon perhaps."""
        lemma = self._lemma
        results = (
            [] if lemma.bases else [conclusion(lemma.step, r.ascending()) for r in lemma.statement]
        )
        if len(results) != 1 or not isinstance(results[0].rule, ByRecall):
            return ""
        return f"Now {self._reasons(lemma.step, results)} is"

    def _reasons(self, block: FactBlock, facts: Iterable[Fact]) -> str:
        passage, _ = self._outline.passage(self._number, block, self._statement, 0, fixed=False)
        return reasons_listed(reason(fact, passage.dependencies, self._page) for fact in facts)

    def _induction(self) -> str:
        outline, lemma, page = self._outline, self._lemma, self._page
        if len(lemma.bases) > 1 or len(self._statement) > 1 or depends_on_index(*self._when):
            text = outline.proof(self._number, lemma, self._statement, self._when)
            return text.removeprefix(f"We use induction on {page.math(T)}.").lstrip(" ")
        place = page.math(Rel("==", T, lift(self._start)))
        base = outline.block(self._number, lemma.bases[0], self._statement, self._start, fixed=True)
        step = outline.block(self._number, lemma.step, self._statement, 1, fixed=False)
        used = self._base_reasons()
        if not used and "\n" not in base.strip():
            text = f"The case {place} is immediate. "
        else:
            text = _continued(f"For {place}", base)
        return text + _continued(f"If it holds at {page.math(T)}, then", step)

    def _base_reasons(self) -> list[str]:
        """The displays and inequalities that the first index needs."""
        given = (
            f.rule
            for f in within(self._lemma.bases[0])
            if isinstance(f.rule, ByHypothesis | ByRecall)
        )
        keys = (
            ("lemma", r.lemma) if isinstance(r, ByRecall) else (r.source, r.number) for r in given
        )
        titles = (self._outline.titles.get(key, "") for key in keys)
        return [t for t in dict.fromkeys(titles) if t not in ("", FIRST_TERMS, "the assumptions")]

    def _telescoped(self) -> str:
        """If from t to t + 1 the statement gains just a multiple of one hypothesis."""
        lemma, page = self._lemma, self._page
        if len(lemma.bases) != 1 or len(self._statement) > 1 or depends_on_index(*self._when):
            return ""
        passage, (later,) = self._outline.passage(
            self._number, lemma.step, self._statement, 1, fixed=False
        )
        ring, (now,) = passage.ring, self._statement
        cone = passage.dependencies.cone(conclusion(lemma.step, expand(later)))
        cone.append(conclusion(lemma.step, expand(later)))
        if not ring.covers(gap(now)):
            return ""
        sums: dict[Expr, Expr] = {
            f.claim.left: f.claim.right
            for f in cone
            if isinstance(f.rule, ByMeaning) and isinstance(f.claim.left, Term)
        }
        grown = substitute(expand(gap(later)), sums)
        if not ring.covers(grown):
            return ""
        gain = ring.value(grown) - ring.value(gap(now))
        for fact in (
            f for f in cone if kind(f) in ("step", "always") and not self._is_plain(f.claim)
        ):
            if (size := ring.value(gap(fact.claim))).is_zero or gain.is_zero:
                continue
            weight = Factoring(ring, passage.restorer.formula, lambda _: False).product(gain / size)
            if self._is_plain(Rel("==", weight, weight)) and (
                title := reason(fact, passage.dependencies, page)
            ):
                span = f"over the steps {page.math(lift(self._start))} to {page.math(T - 1)}"
                text = f"Summing {title} {span}"
                if depends_on_index(weight):
                    text = f"Multiplying {title} by{page.phrase([weight])}and summing {span}"
                if used := self._base_reasons():
                    return f"{text}, and using {listed(used)} at the start, we get"
                return f"{text} gives"
        return ""


def _is_evident_sign(relation: Rel) -> bool:
    """That a sum of squares or of step sizes is not negative."""
    has_minus = any(isinstance(part, Op) and part.name == "neg" for part in walk(relation))
    return relation.op != "==" and relation.left == ZERO and not has_minus


def _continued(opening: str, text: str) -> str:
    """The text as the rest of a sentence."""
    joint = " " if opening.endswith("then") else ", "
    return f"{opening}{joint}{text[0].lower()}{text[1:]}"
