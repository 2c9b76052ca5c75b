"""The part of a proof that is about numbers: a sum that telescopes, an induction, a last estimate.

A paper gives the first and the last in one sentence each. For an induction, and for whatever is
not that easy, the writer of scalar proofs supplies the chain of estimates.
"""

from __future__ import annotations

import string
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from proofs.certificate.proof import (
    ABSURD,
    ByCases,
    ByRecall,
    ComputedPosition,
    Fact,
    FactBlock,
    Lemma,
    Position,
    within,
)
from proofs.certificate.vector_proof import ByScalars, Citation, Link
from proofs.checker.lemmas import LEMMAS
from proofs.formula.constants import folded, joined, signed_factors, summands
from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    Op,
    Rel,
    T,
    Term,
    depends_on_index,
    expand,
    lift,
    offset_by,
    sequence_names,
    shift,
    terms,
    walk,
)
from proofs.latex.page import Page, listed
from proofs.latex.proof.abbreviations import moved
from proofs.latex.proof.atoms import Atoms
from proofs.latex.proof.dependencies import conclusion, gap, lemma_name
from proofs.latex.proof.displays import balanced, oriented, turned
from proofs.latex.proof.induction import ProofOutline, outlined
from proofs.latex.proof.reasons import LAWS
from proofs.latex.vectors.checker_view import CheckerView
from proofs.latex.vectors.combination import is_evident_square
from proofs.latex.vectors.letters import free_letters
from proofs.latex.vectors.manuscript import (
    ASSUMPTIONS,
    FIRST_TERMS,
    Manuscript,
    Provenance,
    is_first_index,
    sentence,
)
from proofs.latex.vectors.premises import Key, ScalarPremises, Use, written_in_full
from proofs.latex.vectors.short_forms import ShortForms, scaled_by
from proofs.latex.vectors.telescoping import Telescoping, telescoping
from proofs.one_step.scalar_links import least_index
from proofs.study.model import everywhere

_UNSAID = [name for name in LEMMAS if name.startswith(LAWS)]
"""The laws of exponents."""
_OF_DEFINITIONS = ("if_", "min_", "max_", "abs_", "sqrt_", "root_", "sum_")
_EASY = (*_OF_DEFINITIONS, "antisymmetry", "integer_gap", "pow_positive", "pow_sign", *_UNSAID)
_MOST_EASY_FACTS, _LONGEST_IMMEDIATE = 80, 350
_EXTREMA = {"min_over": "below by their minimum", "max_over": "above by their maximum"}
_DEFINITIONS = "the definitions"


class ScalarArgument:
    def __init__(self, script: Manuscript, link: Link) -> None:
        assert isinstance(link.rule, ByScalars)
        self._script, self._premises = script, ScalarPremises(link.rule, script.theorem)
        view = CheckerView(script.theorem, link.when)
        self._forms = ShortForms(script.page, view, script.letters, link.statement, steady=True)
        # The shorter ones come first, since a potential may be written with them.
        quantities = self._premises.quantities
        by_size = sorted(quantities, key=lambda name: len(script.page.printer(quantities[name])))
        self._names = {
            name: script.letters.name(quantities[name], is_carried=self._premises.is_carried(name))
            for name in by_size
        }

    def text(self, source: Callable[[Citation], Provenance], goal: str) -> tuple[list[str], str]:
        """Its paragraphs, and the words that refer to its result: `goal`, if that is given."""
        script, premises = self._script, self._premises
        sources = {key: source(citation) for key, citation in premises.citations.items()}
        titles = {key: origin.words for key, origin in sources.items()}
        titles |= {(law, 0): "" for law in _UNSAID}
        conjecture = everywhere(premises.proof.theorem, script.letters.restored)
        outline, lemmas, naming = outlined(self._page(), conjecture, premises.proof)
        is_instance = len(lemmas) > 1 and _only_recalls(lemmas[-1], len(lemmas) - 2)
        final = lemmas.pop() if is_instance else lemmas[-1]
        texts = []
        for number, lemma in enumerate(lemmas):
            outline, is_last = replace(outline, titles=titles), lemma is lemmas[-1]
            shown = final if is_last else lemma
            step = _ScalarStep(
                script, premises, self._forms, sources, outline, number, lemma, shown
            )
            if not (found := step.briefly(goal * is_last, is_last=is_last)):
                found = step.at_length(goal * is_last)
                found, naming = (naming + found[0], found[1]), ""
            titles = {**titles, ("lemma", number): found[1]}
            texts.append(found[0])
        return texts, titles["lemma", len(lemmas) - 1]

    def _page(self) -> Page:
        """On it a quantity prints as its letter or in full, and no letter in use counts as free."""
        script, meanings = self._script, dict[str, Expr]()
        for name, formula in self._premises.quantities.items():
            if not depends_on_index(formula):
                is_zero = self._forms.formula(formula) == ZERO
                meanings[name] = ZERO if is_zero else script.letters.restored(formula)
            elif named := self._names[name]:
                meanings[name] = Term(named.name)
            else:
                meanings[name] = script.letters.restored(formula, with_letters=True)
        printer, alphabet = script.page.printer, string.ascii_letters
        free = set(free_letters(script.page, script.theorem, alphabet, script.letters.given))
        taken = {name: printer.name(name) for name in {*alphabet} - free | meanings.keys()}
        printer = replace(printer, symbols={**taken, **printer.symbols}, meanings=meanings)
        return replace(script.page, printer=printer)


@dataclass(frozen=True)
class _ScalarStep:
    """One lemma of the scalar proof. Its text comes with the words that refer to its result."""

    script: Manuscript
    premises: ScalarPremises
    forms: ShortForms
    sources: dict[Key, Provenance]
    outline: ProofOutline
    number: int
    lemma: Lemma
    result: Lemma
    """What the text concludes: the lemma, or its instance at the horizon."""

    @property
    def _page(self) -> Page:
        return self.outline.page

    @property
    def _lowest(self) -> int:
        return least_index(self.lemma.when, self.outline.conjecture.recurrence.start)

    @property
    def _sums(self) -> dict[str, Expr]:
        names = self.outline.notation.names
        return {names[each.name]: each.formula for each in self.premises.proof.definitions}

    def briefly(self, goal: str, *, is_last: bool) -> tuple[str, str] | None:
        """If a sentence will do."""
        lemma, facts = self.lemma, [f for block in self.lemma.blocks for f in within(block)]
        is_inductive = any(self._is_hypothesis(fact) for fact in facts)
        uses = list(self.premises.uses(facts))
        if not is_last:
            if all(map(_is_evident_sign, lemma.statement)):
                return "", ""
            is_definition = all(relation.op == "==" for relation in lemma.statement)
            if is_definition and all(self.premises.is_plain(use.relation) for use in uses):
                return "", _DEFINITIONS
        if lemma.variables:
            return None
        if not is_inductive:
            return self._deduced(goal)
        if len(lemma.statement) > 1 or self._has_other_conditions:
            return None
        for key in dict.fromkeys(use.key for use in self.premises.uses(within(lemma.step))):
            if key[0] in ("step", "always") and self.sources[key].words:
                step = self.premises.relations[key]
                found = telescoping(lemma.statement[0], step, self._sums, self.premises.is_plain)
                if found and found.factor != ONE:
                    return self._unrolled(key, found, goal)
                if found and not self.forms.looks_negative(found.spare):
                    return self._summed(key, found, goal, is_last=is_last)
        return self._passed_on(goal)

    def _passed_on(self, goal: str) -> tuple[str, str] | None:
        """If a display is the inductive step itself."""
        later = folded(gap(shift(self.lemma.statement[0], 1)))
        for use in self.premises.uses(within(self.lemma.step)):
            ring, source = Atoms([later, gap(use.relation)]), self.sources[use.key]
            if source.is_shown and ring.value(later) == ring.value(gap(use.relation)):
                opening, cited = self._beginning(use.key)
                start = f", from {listed(cited)}," * bool(cited)
                return self._giving(f"{opening}An induction with {source.words}{start} gives", goal)
        return None

    def _unrolled(self, key: Key, found: Telescoping, goal: str) -> tuple[str, str] | None:
        """If the factor is seen not to be negative, and no geometric series has been summed."""
        page, step, source = self._page, self.premises.relations[key], self.sources[key]
        has_sums = any(name in self._sums for name in sequence_names(*self.lemma.statement))
        has_noise = len(summands(step.left)) + len(summands(step.right)) > 2
        if (has_noise and not has_sums) or found.spare != ZERO or depends_on_index(found.weight):
            return None
        factor, since = self.forms.scalar(found.factor), ""
        is_square = isinstance(factor, Op) and factor.name == "^" and factor.args[1] == lift(2)
        if not (is_square or is_evident_square(factor)):
            ring = Atoms([found.factor])
            known = (gap(fact.claim) for fact in self.lemma.step if fact.claim.op != "==")
            values = [ring.value(x) for x in known if ring.covers(x)]
            if ring.value(found.factor) not in values or len(summands(factor)) > 2:
                return None
            since = f"since {page.math(Rel('>=', factor, ZERO))}, "
        opening, cited = self._beginning(key)
        if not source.is_shown and not has_noise:
            opening += f"By {source.words},{page.phrase([self._shown(step)], '.')}"
        subject = source.inequality if source.is_shown or has_noise else "this"
        actions = [
            f"unrolling {subject}{f' from {listed(cited)}' * bool(cited)}",
            *_bounding(found),
        ]
        text = f"{since}{listed(actions)} gives"
        return self._giving(opening + text[0].upper() + text[1:], goal)

    def _beginning(self, step: Key) -> tuple[str, list[str]]:
        """What an induction's first index needs but the step: as sentences, and to be cited."""
        firsts = [fact for base in self.lemma.bases for fact in within(base)]
        others = (use for use in self.premises.uses(firsts) if use.key != step)
        routine = ("", ASSUMPTIONS, FIRST_TERMS)
        telling = [use for use in others if self.sources[use.key].words not in routine]
        cited, stated = self._grounds(telling, firsts)
        sentences = (f"By {why},{self._page.phrase(own, '.')}" for why, own in stated.items())
        return "".join(sentences), cited

    def _is_hypothesis(self, fact: Fact) -> bool:
        return isinstance(fact.rule, ByRecall) and fact.rule.lemma == self.number

    def _summed(self, key: Key, found: Telescoping, goal: str, *, is_last: bool) -> tuple[str, str]:
        lemma, page, math = self.lemma, self._page, self._page.math
        step, source = self.premises.relations[key], self.sources[key]
        firsts = [fact for base in lemma.bases for fact in within(base)]
        early = [use.place for use in self.premises.uses(firsts) if use.key == key]
        first = min(
            (p.offset for p in early if isinstance(p, Position)), default=self._lowest + found.ahead
        )
        text, cited = self._beginning(key)
        subject, weight = source.inequality, self.forms.scalar(found.weight)
        actions = []
        if depends_on_index(weight):
            if found.ahead or not source.is_shown:
                shown = self._shown(shift(step, found.ahead))
                text, subject = f"{text}By {subject},{page.phrase([shown], '.')}", "this"
            actions.append(f"multiplying {subject} by{page.phrase([weight])}".rstrip(" "))
            subject = ""
        span = f"over the steps {math(lift(first))} to {math(offset_by(T, found.ahead - 1))}"
        actions.append(" ".join(filter(None, ("summing", subject, span))))
        actions += _bounding(found)
        actions += [f"using {listed(cited)}"] if cited else []
        # The sum is shown as it comes out, unless another link cites it with a weight.
        is_plain_sum = (
            not is_last and not depends_on_index(weight) and self.forms.is_positive(weight)
        )
        return self._giving(
            text + sentence(actions), goal, 1 / found.weight if is_plain_sum else ONE
        )

    @property
    def _has_other_conditions(self) -> bool:
        return any(depends_on_index(r) and not is_first_index(r) for r in self.lemma.when)

    def _deduced(self, goal: str) -> tuple[str, str] | None:
        """If it takes some relations, and no more than the plainest properties of functions."""
        facts = list(within(self.lemma.step))
        is_easy = all(lemma_name(fact).startswith(_EASY) for fact in facts if lemma_name(fact))
        uses = [use for use in self.premises.uses(facts) if self._is_worth_saying(use)]
        cited, stated = self._grounds(uses, facts)
        if not (is_easy and len(facts) <= _MOST_EASY_FACTS and (cited or stated)):
            return None
        for fact in self.lemma.step:
            is_crux = isinstance(fact.rule, ByCases) and not _is_evident_sign(fact.claim)
            if (
                is_crux
                and fact.claim.op != "=="
                and fact.claim != ABSURD
                and self.premises.is_plain(fact.claim)
            ):
                stated.setdefault("", []).append(self._shown(balanced(fact.claim)))
        page, clauses = self._page, []
        for why in sorted(stated, key=lambda why: not why):
            clauses.append(
                f"{page.phrase(stated[why])}by {why}, " if why else page.phrase(stated[why], ",")
            )
        horizon = [r for r in self.lemma.when if r.op == "==" and T in (r.left, r.right)]
        sources = listed(cited) + "".join(
            f" with {page.math(oriented(r))}" for r in horizon if self.result is not self.lemma
        )
        text = f"Since{'and'.join(clauses)}" if clauses else ""
        if not cited:
            return self._giving(f"{text}we get", goal)
        if goal:
            text += f"{goal} follows from {sources}. "
            return text[0].upper() + text[1:], goal
        return self._giving(f"{text}{'it' if text else 'It'} follows from {sources} that", "")

    def _is_worth_saying(self, use: Use) -> bool:
        """The assumptions, and the signs of constants, are in the reader's mind."""
        source = self.sources[use.key]
        is_known = self.premises.is_plain(use.relation) or not terms(use.relation)
        is_silent = source.words in ("", ASSUMPTIONS) or use.relation.op == "=="
        sign = use.relation.right if use.relation.left == ZERO else None
        quantity = self.premises.quantities.get(sign.name) if isinstance(sign, Term) else None
        is_norm = isinstance(quantity, Op) and quantity.name == "norm"
        return source.is_shown or not (is_norm or (is_known and is_silent))

    def _grounds(
        self, uses: Iterable[Use], facts: Iterable[Fact]
    ) -> tuple[list[str], dict[str, list[Rel]]]:
        """What can be cited, and what has to be stated, under its reason."""
        recalled = (f.rule.lemma for f in facts if isinstance(f.rule, ByRecall))
        cited = {self.outline.titles.get(("lemma", number), "") for number in recalled}
        stated: dict[str, list[Rel]] = {}
        for use in dict.fromkeys(uses):
            if (source := self.sources[use.key]).is_shown:
                cited.add(source.words)
            else:
                why = "" if source.words in (ASSUMPTIONS, FIRST_TERMS) else source.words
                stated.setdefault(why, []).append(self._shown(use.relation))
        return sorted(cited - {"", _DEFINITIONS}, key=lambda words: (len(words), words)), stated

    def _shown(self, relation: Rel, scale: Expr = ONE) -> Rel:
        """With its sums in full and its coefficients short, unless they are the claim's."""
        claimed = {expand(r) for r in walk(*self.script.theorem.statement) if isinstance(r, Expr)}

        def side(formula: Expr) -> Expr:
            parts = []
            for sign, part in summands(formula):
                if scale == ONE and expand(part) in claimed and self.premises.is_plain(part):
                    parts.append(self.script.letters.restored(part if sign == "+" else -part))
                    continue
                powers = [x if n > 0 else 1 / x for x, n in signed_factors(part)]
                plain = [x for x in powers if self.premises.is_plain(x)]
                rest = joined("*", [x for x in powers if x not in plain])
                if any(isinstance(x, Op) and x.name == "/" for x in powers if x not in plain):
                    plain, rest = [], part
                factor = self.forms.scalar(joined("*", [scale, *plain]) * (-1) ** (sign == "-"))
                parts.append(factor if rest == ONE else scaled_by(factor, rest))
            return folded(joined("+", parts))

        tidy = Rel(relation.op, side(relation.left), side(relation.right))
        return estimate_first(
            written_in_full(tidy, self._sums, self._lowest), self.premises.is_plain
        )

    def _giving(self, opening: str, goal: str, scale: Expr = ONE) -> tuple[str, str]:
        if goal:
            return f"{opening} {goal}. ", goal
        statement = [self._shown(relation, scale) for relation in self.result.statement]
        theorem = self.script.theorem
        # A bound on the iterates is at the t of which the theorem speaks.
        is_at_hand = self._lowest == least_index(theorem.when, theorem.recurrence.start)
        is_at_hand &= not self.premises.is_plain(*self.lemma.statement)
        display, title = self._numbered(
            statement, with_scope=not is_at_hand or self._has_other_conditions
        )
        return opening + display, title

    def _numbered(self, statement: Sequence[Rel], *, with_scope: bool = True) -> tuple[str, str]:
        first = [Rel(">=", T, lift(self._lowest))] if depends_on_index(*statement) else []
        when = [*first, *map(oriented, self.outline.restored(self.result.when))]
        when = [r for r in when if with_scope or not is_first_index(r)]
        return self.script.numbered(statement, when, self._page)

    def at_length(self, goal: str) -> tuple[str, str]:
        lemma, statement = self.lemma, self.outline.restored(self.lemma.statement)
        if lemma.bases:
            proof = self._induction(statement)
        else:
            proof = self.outline.block(self.number, lemma.step, statement, 0, fixed=False)
        way = " by induction" * bool(lemma.bases)
        if goal:
            return (f"We prove {goal}{way}. " if way else "") + proof, goal
        names = listed([self._page.math(variable) for variable in lemma.variables])
        opening = names and f"Let {names} be any integer{'s' * (len(lemma.variables) > 1)}. "
        display, title = self._numbered(
            list(map(oriented, self.outline.restored(self.result.statement)))
        )
        return f"{opening}We show{way} that{display}{proof}", title

    def _induction(self, statement: Sequence[Rel]) -> str:
        outline, lemma, math = self.outline, self.lemma, self._page.math
        if len(statement) > 1 or self._has_other_conditions:
            text = outline.proof(self.number, lemma, statement, outline.restored(lemma.when))
            return text.removeprefix(f"We use induction on {math(T)}.").lstrip(" ")
        text = ""
        for index, base in enumerate(lemma.bases, outline.conjecture.recurrence.start):
            if index >= self._lowest:
                place = math(Rel("==", T, lift(index)))
                shown = outline.block(self.number, base, statement, index, fixed=True)
                reasons = {self.sources[use.key].words for use in self.premises.uses(within(base))}
                recalls = any(isinstance(fact.rule, ByRecall) for fact in within(base))
                is_routine = reasons <= {"", FIRST_TERMS, ASSUMPTIONS} and not recalls
                if is_routine and len(shown) < _LONGEST_IMMEDIATE and "\n\n" not in shown:
                    text += f"The case {place} is immediate. "
                elif display := self._display_of(base, index):
                    text += f"The case {place} is {display}. "
                else:
                    text += _continued(f"For {place},", shown)
        step = outline.block(self.number, lemma.step, statement, 1, fixed=False)
        if not text or step.startswith("We distinguish"):
            return f"{text}Suppose that it holds at {math(T)}. {step}"
        return text + _continued(f"If it holds at {math(T)}, then", step)

    def _display_of(self, base: FactBlock, index: int) -> str:
        """The words for the display that is the statement at this index, if there is one."""
        name = self.script.theorem.index
        wanted = moved(self.lemma.statement[0], index, fixed=True, index=name)
        for use in self.premises.uses(within(base)):
            source = self.sources[use.key]
            if source.is_shown and not depends_on_index(self.premises.relations[use.key]):
                ring = Atoms(gaps := [folded(gap(wanted)), gap(use.relation)])
                is_alike = wanted.ascending().op == use.relation.ascending().op
                if is_alike and ring.value(gaps[0]) == ring.value(gaps[1]):
                    return source.words
        return ""


def _bounding(found: Telescoping) -> list[str]:
    actions = [f"bounding the summands {_EXTREMA[kind]}" for kind in found.extrema]
    return actions + ["rounding up their coefficients"] * (found.spare != ZERO)


def _only_recalls(lemma: Lemma, earlier: int) -> bool:
    """Whether it is the earlier lemma at the horizon."""
    results = (
        [] if lemma.bases else [conclusion(lemma.step, r.ascending()) for r in lemma.statement]
    )
    match [fact.rule for fact in results]:
        case [ByRecall(number, _, ComputedPosition())]:
            return number == earlier
    return False


def estimate_first(relation: Rel, is_plain: Callable[[Expr], bool]) -> Rel:
    """A quantity on the left, where the other side has none."""
    is_reversed = is_plain(relation.left) and not is_plain(relation.right)
    return turned(relation) if is_reversed or relation.left == ZERO else relation


def _is_evident_sign(relation: Rel) -> bool:
    """That a sum of squares or of step sizes is not negative."""
    has_minus = any(isinstance(part, Op) and part.name == "neg" for part in walk(relation))
    return relation.op != "==" and relation.left == ZERO and not has_minus


def _continued(opening: str, text: str) -> str:
    """The text as the rest of a sentence."""
    return f"{opening} {text[0].lower()}{text[1:]}"
