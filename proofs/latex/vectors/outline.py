"""Which links of a proof the reader is shown, in which order, and how each is referred to."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from proofs.certificate.encoding import from_json
from proofs.certificate.proof import Position
from proofs.certificate.vector_proof import (
    ByCombination,
    ByFirstIndices,
    ByScalars,
    BySplit,
    Citation,
    Link,
    ListedFact,
    VectorProof,
)
from proofs.formula.tree import (
    ZERO,
    Expr,
    MapName,
    Op,
    Rel,
    T,
    Term,
    depends_on_index,
    lift,
    offset_by,
    sequence_names,
    terms,
)
from proofs.latex.page import Chain, Page, listed, paragraphs
from proofs.latex.proof.dependencies import gap
from proofs.latex.proof.displays import balanced
from proofs.latex.proof.displays import oriented as with_terms_first
from proofs.latex.vectors.checker_view import NO_STEPS, CheckerView
from proofs.latex.vectors.combination import (
    Combination,
    SignGrounds,
    is_about_domains,
    is_evident_square,
    oriented,
)
from proofs.latex.vectors.letters import Letters
from proofs.latex.vectors.manuscript import (
    ASSUMPTIONS,
    CLAIM,
    FIRST_TERMS,
    Manuscript,
    Provenance,
    is_first_index,
)
from proofs.latex.vectors.scalars import ScalarArgument
from proofs.latex.vectors.statement import with_averages
from proofs.one_step.scalar_links import cited, least_index, tidy
from proofs.study.conjecture import Conjecture

_LONGEST_RUN_IN = 300
"""In characters of LaTeX. A shorter part of a proof gets no paragraph of its own."""
_HYPOTHESES = {"step": "the recurrence", "initial": FIRST_TERMS, "when": "the case at hand"}


def vector_proof_text(
    page: Page,
    theorem: Conjecture,
    proof: VectorProof,
    earlier: Mapping[str, Conjecture],
    label: str,
) -> str:
    """`earlier` are the theorems that it may cite, under the words that refer to them. The labels
    of its displays begin with `label`."""
    theorem = with_averages(page, theorem)
    letters = Letters(page, theorem)
    letters.name_extrema()
    writer = _LinkWriter(Manuscript(page, theorem, letters, label), earlier)
    writer.prove(proof.conclusion, CLAIM)
    text = writer.memberships(proof) + writer.definitions()
    for part in filter(None, writer.paragraphs):
        is_long = min(len(part), len(text.rpartition("\n\n")[2])) > _LONGEST_RUN_IN
        text += "\n\n" * is_long + part
    return paragraphs(*text.split("\n\n"))


class _LinkWriter:
    def __init__(self, script: Manuscript, earlier: Mapping[str, Conjecture]) -> None:
        assert script.theorem.setting
        self._script, self._page, self._theorem = script, script.page, script.theorem
        self._setting, self.paragraphs = script.theorem.setting, list[str]()
        self._earlier = {
            k: c for k, c in earlier.items() if _hypotheses(c) == _hypotheses(script.theorem)
        }
        self._sources: dict[tuple[Link, int], Provenance] = {}

    def definitions(self) -> str:
        """Of the letters that the text has come to use."""
        text, used = "".join(self.paragraphs), list[Chain]()
        for named in reversed(self._script.letters.given):
            ending = "_" if depends_on_index(named) else "(?![A-Za-z])"
            if re.search(re.escape(self._page.printer.name(named.name)) + ending, text):
                used.insert(0, Chain.equal(named, named.body))
                text += self._page.printer(named.body)
        return f"Write{self._page.phrase(used, '.')}" if used else ""

    def memberships(self, proof: VectorProof) -> str:
        """That the iterates stay in a set, where this takes an induction."""
        found: dict[Chain, None] = {}
        for link in proof.links:
            for relation in link.statement if isinstance(link.rule, ByScalars) else ():
                match relation.left:
                    case Op("outside", (MapName(name) as region, Term(point, _, False))):
                        if self._setting.declared[name].kind == "convex_set":
                            found[Chain(Term(point), ((r"\in", region),))] = None
        shown = listed([self._page.math(membership) for membership in found])
        return shown and f"Note that {shown} for all {self._page.math(T)}. "

    def prove(self, link: Link, goal: str = "") -> list[str]:
        """Write its proof, and give the words that refer to each of its relations."""
        count = len(link.statement)
        if goal and count == 1 and (known := self._known(link, 0)):
            self.paragraphs.append(f"This is {known}. ")
            return [goal]
        match link.rule:
            case ByScalars():
                return [self._by_scalars(link, goal)] * count
            case ByCombination():
                if goal and count == 1 and (inner := self._restated(link)):
                    return self.prove(inner, goal)
                return [self._combination(link, n, goal) for n in range(count)]
        return [self._by_cases(link, goal)] * count

    def _restated(self, link: Link) -> Link | None:
        """The link of which this is only another form, if that has not been written."""
        combination = Combination(self._script, link, 0)
        match combination.inequalities:
            case [Citation(Link() as inner, 0, place)] if place == Position(0):
                is_new = len(inner.statement) == 1 and (inner, 0) not in self._sources
                if is_new and self._says_the_same(link.statement[0], inner.statement[0], link.when):
                    return inner
        return None

    def _says_the_same(self, first: Rel, second: Rel, when: Sequence[Rel]) -> bool:
        view = CheckerView(self._theorem, when, NO_STEPS)
        same_kind = first.ascending().op == second.ascending().op
        return same_kind and view.are_equal(gap(first), gap(second))

    def _known(self, link: Link, number: int) -> str:
        """The earlier theorem that says this, at every t at which the link does."""
        start, relation = self._theorem.recurrence.start, link.statement[number]
        if is_about_domains(relation):
            return ""
        lowest, when = least_index(link.when, start), tidy(link.when)
        for words, theorem in self._earlier.items():
            met = (
                r in when or (is_first_index(r) and least_index([r], start) <= lowest)
                for r in tidy(theorem.when)
            )
            if all(met) and any(self._says_the_same(relation, r, when) for r in theorem.statement):
                return words
        return ""

    def _combination(self, link: Link, number: int, goal: str) -> str:
        if is_about_domains(link.statement[number]):
            return ""
        if goal and len(link.statement) > 1:
            goal = f"part {number + 1} of {goal}"
        combination = Combination(self._script, link, number)
        text, words = combination.text(self._placed, goal, self._signs(link))
        self.paragraphs.append(text)
        return words

    def _by_scalars(self, link: Link, goal: str) -> str:
        texts, words = ScalarArgument(self._script, link).text(self._source, goal)
        self.paragraphs += texts
        return words

    def _by_cases(self, link: Link, goal: str) -> str:
        script, rule, page = self._script, link.rule, self._page
        if not goal:
            shown = [
                oriented(script.letters.restored(r, with_letters=True)) for r in link.statement
            ]
            display, goal = script.numbered(shown, link.when)
            self.paragraphs.append(f"We claim that{display}")
        cases: list[tuple[Rel, Link]]
        if isinstance(rule, BySplit):
            conditions = (rule.on, Rel("<", rule.on.right, rule.on.left))
            cases = list(zip(conditions, rule.cases, strict=True))
        else:
            assert isinstance(rule, ByFirstIndices)
            lowest = least_index(link.when, self._theorem.recurrence.start)
            cases = [(Rel("==", T, lift(t)), first) for t, first in enumerate(rule.firsts, lowest)]
            cases.append((Rel("<=", lift(lowest + len(cases)), T), rule.rest))
        outer, sources = script.case, self._sources
        for condition, case in cases:
            # What is shown within a case holds only there.
            script.case, self._sources = (*outer, condition), dict(sources)
            if not isinstance(case.rule, BySplit):
                shown_case = listed([page.math(own) for own in self._conditions()])
                self.paragraphs.append(f"\n\n{page.heading(f'Case {shown_case}.')} ")
            self.prove(case, goal)
        script.case, self._sources = outer, sources
        self.paragraphs.append("\n\n")
        return goal

    def _conditions(self) -> list[Rel]:
        """Those of the case at hand: μ = L, not L ≤ μ, where μ ≤ L is known."""
        known = tidy((*self._theorem.assume, *self._script.case))
        by_sides: dict[frozenset[Expr], Rel] = {}
        for own in tidy(list(map(balanced, self._script.case))):
            opposite = Rel("<=", own.right, own.left)
            is_equal = own.op == "<=" and opposite in known
            by_sides[frozenset((own.left, own.right))] = (
                replace(opposite, op="==") if is_equal else own
            )
        return [with_terms_first(self._script.letters.restored(r)) for r in by_sides.values()]

    def _placed(self, citation: Citation) -> Provenance:
        """With the index at which a display is taken, unless that is t."""
        source, place = self._source(citation), citation.at
        link = citation.source
        if not (source.is_shown and place and isinstance(link, Link)) or place == Position(0):
            return source
        if not depends_on_index(*link.statement):
            return source
        index = lift(place.offset) if place.fixed else offset_by(T, place.offset)
        shown = self._page.math(Rel("==", T, index) if place.fixed else index)
        return replace(source, words=f"{source.words} at {shown}")

    def _source(self, citation: Citation) -> Provenance:
        if not isinstance(link := citation.source, Link):
            is_case = link == "when" and not self._script.case
            return Provenance(ASSUMPTIONS if is_case else _HYPOTHESES.get(link, ASSUMPTIONS))
        key = link, citation.number
        if key not in self._sources:
            if source := self._routine(link, citation.number):
                self._sources[key] = source
            elif isinstance(link.rule, ByCombination):
                self._sources[key] = Provenance(
                    self._combination(link, citation.number, ""), is_shown=True
                )
            else:
                for number, words in enumerate(self.prove(link)):
                    self._sources[link, number] = Provenance(words, is_shown=True)
        return self._sources[key]

    def _routine(self, link: Link, number: int) -> Provenance | None:
        """The few words that do for a proof, if there are such."""
        relation = link.statement[number]
        if is_about_domains(relation):
            return Provenance("")
        if known := self._known(link, number):
            return Provenance(known, is_shown=True)
        if self._setting.is_plain(relation):
            return self._plain(link, relation)
        if isinstance(link.rule, ByScalars):
            if relation.left == ZERO and is_evident_square(relation.right):
                return Provenance("")
            is_steady = not (depends_on_index(relation) or terms(relation) or self._inductive(link))
            is_given = is_steady and all(map(self._is_given, link.rule.premises))
            return Provenance(ASSUMPTIONS) if is_given else None
        if isinstance(link.rule, BySplit):
            first, second = (self._routine(case, number) for case in link.rule.cases)
            is_alike = first and second and first.words == second.words
            return Provenance(first.words) if first and is_alike else None
        if not isinstance(link.rule, ByCombination):
            return None
        combination = Combination(self._script, link, number)
        used = [*combination.inequalities, *combination.equations]
        own = [fact for fact in used if isinstance(fact, ListedFact) or not self._is_plain(fact)]
        if len(own) > 1 or not combination.is_evident:
            return None
        if not own:
            is_first = relation.op == "==" and any(term.fixed for term in terms(relation))
            return Provenance(FIRST_TERMS if is_first else "")
        (fact,) = own
        if isinstance(fact, ListedFact):
            return Provenance(combination.name(fact))
        source, (given, _) = self._placed(fact), cited(self._theorem, fact, link.when, 0)
        # A multiple of a display, or a part of it, has that as its reason but is not that display.
        is_same = source.is_shown and self._says_the_same(relation, given, link.when)
        return replace(source, is_shown=is_same)

    def _is_given(self, citation: Citation) -> bool:
        """Whether it is an assumption, or goes without saying."""
        if not isinstance(link := citation.source, Link):
            return link == "assume"
        is_identity = (
            isinstance(link.rule, ByCombination)
            and not Combination(self._script, link, citation.number).inequalities
        )
        return is_identity or _is_obvious(link.statement[citation.number])

    def _is_plain(self, citation: Citation) -> bool:
        source = citation.source
        if source == "when":
            return False
        return self._setting.is_plain(cited(self._theorem, citation, (), 0)[0])

    def _plain(self, link: Link, relation: Rel) -> Provenance | None:
        """A fact about the parameters and step sizes, unless it takes an induction."""
        if relation.op == "==" and sequence_names(relation):
            return Provenance(_HYPOTHESES["step"])
        if not (sequence_names(relation) and self._inductive(link)) or _is_obvious(relation):
            return Provenance(ASSUMPTIONS * (not _is_obvious(relation)))
        return None

    def _inductive(self, link: Link) -> list[Rel]:
        """What its own proof shows by induction."""
        if not isinstance(link.rule, ByScalars):
            return []
        lemmas = from_json(link.rule.certificate).lemmas
        return [relation for lemma in lemmas if lemma.bases for relation in lemma.statement]

    def _signs(self, link: Link) -> SignGrounds:
        assert isinstance(link.rule, ByCombination)
        found: dict[bool, dict[Rel, None]] = {False: {}, True: {}}
        for relation, is_inductive in self._grounds(link, link.rule.premises):
            if relation.op != "==" and not _is_obvious(relation):
                found[is_inductive][with_terms_first(self._script.letters.restored(relation))] = (
                    None
                )
        return SignGrounds(list(found[False]), list(found[True]))

    def _grounds(self, link: Link, premises: Sequence[Citation]) -> Iterator[tuple[Rel, bool]]:
        """The scalar hypotheses under these premises, and what they show by induction."""
        lowest = least_index(link.when, self._theorem.recurrence.start)
        for citation in premises:
            relation, source = cited(self._theorem, citation, link.when, lowest)[0], citation.source
            if is_about_domains(relation) or not self._setting.is_plain(relation):
                continue
            if not isinstance(source, Link):
                yield from [(relation, False)] if source in ("assume", "always") else ()
            elif inductive := self._inductive(source):
                own = {*self._theorem.recurrence.sequences}
                yield from ((r, True) for r in inductive if {*sequence_names(r)} <= own)
            elif not isinstance(source.rule, ByFirstIndices):
                yield from self._grounds(source, source.rule.premises)


def _hypotheses(theorem: Conjecture) -> object:
    recurrence = theorem.recurrence
    return tidy(theorem.assume), tidy(recurrence.relations), recurrence.start, theorem.setting


def _is_obvious(relation: Rel) -> bool:
    """That something with no minus in it is not negative."""
    return relation.left == ZERO and relation.op != "==" and is_evident_square(relation.right)
