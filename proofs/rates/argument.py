"""What one search has asked of the lemma search and the scalar prover, and what stayed open."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import partial
from itertools import count

from proofs.budget import Budget
from proofs.certificate.proof import Position
from proofs.certificate.vector_proof import ByCombination, ByScalars, Citation, Link, WeightedFact
from proofs.formula.text import text
from proofs.formula.tree import (
    ONE,
    Expr,
    Rel,
    T,
    Term,
    TermAt,
    depends_on_index,
    lift,
    sequence_names,
    shift,
    terms,
    walk,
)
from proofs.one_step.scalar_links import by_scalars, least_index, tidy
from proofs.one_step.search import Demand, LemmaSearch
from proofs.prover import Open
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint

Conditions = tuple[Rel, ...]
HERE = Position(0)
SHARE, MOST_STEPS = 0.7, 5
"""The part of the time left that one link may take, and the steps that a lemma may put in."""
ADVICE = "Try: state the bound that the steps add up to as an `invariant`, or a stronger step."


class Stage(IntEnum):
    """How far an attempt came. The report names the obstacle of the furthest."""

    NO_STEP = 0
    GUESS = 1
    ENDS = 2
    WEAK = 3
    CHAIN = 4
    LEMMA = 5
    HINT = 6


@dataclass(frozen=True)
class VectorGoal:
    """One expanded, ascending relation, at every t at which `when` holds."""

    relation: Rel
    when: Conditions = ()

    @property
    def steady(self) -> Conditions:
        """The conditions on the parameters, which every link on the way shares."""
        return tuple(relation for relation in self.when if not depends_on_index(relation))


class Argument:
    """Links may be pledged: cited at once, and proved only if a proof comes to use them."""

    def __init__(self, theorem: Conjecture) -> None:
        assert theorem.setting
        self.theorem, self.setting, self.start = theorem, theorem.setting, theorem.recurrence.start
        self.lemmas, self.budget, self.round = LemmaSearch(theorem), Budget(), 0
        self.obstacle: tuple[Stage, str] | None = None
        self._late: dict[object, Link | Open] = {}
        self._broken: set[Link] = set()
        self._why_open: dict[Rel, str] = {}
        self.has_missed = False
        """Whether the scalar prover has failed on a chain whose links all looked true."""
        self._answers: dict[object, Link | Open] = {}
        self._plausible: dict[Demand, bool] = {}
        self._pledged: dict[object, Link] = {}
        self._pledges: dict[Link, Callable[[], Link | None]] = {}

    def note(self, stage: Stage, reason: str) -> None:
        if self.obstacle is None or stage > self.obstacle[0]:
            self.obstacle = stage, reason

    def shown(self, formula: Expr | Rel) -> str:
        return text(formula, self.theorem.index)

    def lowest(self, when: Conditions) -> int:
        return least_index(when, self.start)

    def since(self, index: int, steady: Conditions) -> Conditions:
        return (*steady, Rel("<=", lift(index), T)) if index > self.start else steady

    def names(self, formulas: Iterable[Expr], letters: str = "VEWXYZ") -> dict[str, Expr]:
        """Names that the theorem does not use, for quantities of a scalar link."""
        theorem = self.theorem
        said = [*theorem.statement, *theorem.when, *theorem.recurrence.relations]
        taken = {*theorem.parameters, *sequence_names(*said, *self.setting.formulas)}
        taken |= {*self.setting.declared, theorem.index}
        return {
            next(name for n in count() if (name := f"{letter}{n or ''}") not in taken): formula
            for letter, formula in zip(letters, dict.fromkeys(formulas), strict=False)
        }

    def begin(self, round_: int) -> None:
        """What ran out of time is asked again in each round, and only then."""
        self.round, self.obstacle, self._late, self._broken = round_, None, {}, set()

    @property
    def was_cut_short(self) -> bool:
        return bool(self._late)

    def _once(self, key: object, search: Callable[[], Link | Open]) -> Link | Open:
        if (found := self._answers.get(key) or self._late.get(key)) is None:
            self.budget.check_time()
            found = search()
            is_late = isinstance(found, Open) and found.timed_out
            (self._late if is_late else self._answers)[key] = found
        return found

    def is_far(self, relation: Rel) -> bool:
        """Whether it has a term such as x[100], whose steps are too many to put in."""
        assigned = (term for term in terms(relation) if term.name in self.setting.assigned)
        return any(term.offset - self.start * term.fixed > MOST_STEPS for term in assigned)

    def seems_local(self, relation: Rel, when: Conditions, known: Sequence[Citation] = ()) -> bool:
        if self.is_far(relation):
            return False
        demand = Demand(relation, when, tuple(known))
        if demand not in self._plausible:
            self.budget.check_time()
            self._plausible[demand] = self.lemmas.is_plausible(demand, self.budget)
        return self._plausible[demand]

    def local(
        self,
        relation: Rel,
        when: Conditions,
        known: Sequence[Citation] = (),
        stage: Stage = Stage.ENDS,
    ) -> Link | None:
        """By the class inequalities at a few points."""
        if self.is_far(relation) or (kept := self.redeemed(known)) is None:
            return None
        demand = Demand(relation, when, kept)
        found = self._once(demand, lambda: self.lemmas.prove(demand, self.budget.share(SHARE)))
        if isinstance(found, Open):
            self._why_open[relation] = found.reason
            self.note(stage, found.reason)
        return found if isinstance(found, Link) else None

    def combined(
        self,
        relation: Rel,
        when: Conditions,
        terms: Sequence[WeightedFact] = (),
        known: Sequence[Citation] = (),
    ) -> Link | None:
        """By an identity whose terms are given."""
        cited = [term.fact for term in terms if isinstance(term.fact, Citation)]
        if (kept := self.redeemed(cited)) is None:
            return None
        real: dict[object, Citation] = dict(zip(cited, kept, strict=True))
        parts = tuple(replace(term, fact=real.get(term.fact, term.fact)) for term in terms)
        demand = Demand(relation, when, tuple(known))
        found = self._once(
            (demand, parts), lambda: self.lemmas.combination(demand, parts, self.budget)
        )
        if isinstance(found, Open):
            self._why_open[relation] = found.reason
        return found if isinstance(found, Link) else None

    def pledge(
        self, relation: Rel, when: Conditions, prove: Callable[[], Link | None] | None = None
    ) -> Link:
        """A stand-in for the link that `prove` gives, which by default is a local lemma."""
        key = relation, when, prove is None
        if key not in self._pledged:
            self._pledged[key] = Link(when, (relation,), ByCombination(()))
        self._pledges[self._pledged[key]] = prove or partial(self.local, relation, when)
        return self._pledged[key]

    def promise(self, relation: Rel, when: Conditions) -> Citation | None:
        """A pledged local lemma, if it is plausible."""
        is_plausible = self.seems_local(relation, when)
        return Citation(self.pledge(relation, when), 0, HERE) if is_plausible else None

    def is_broken(self, citation: Citation) -> bool:
        return citation.source in self._broken

    def redeemed(self, citations: Iterable[Citation]) -> tuple[Citation, ...] | None:
        """With a proved link in place of each pledge."""
        kept = []
        for citation in citations:
            source = citation.source
            if isinstance(source, Link) and source in self._pledges:
                if source in self._broken or (link := self._pledges[source]()) is None:
                    self._broken.add(source)
                    return None
                citation = replace(citation, source=link)
            kept.append(citation)
        return tuple(kept)

    def scalars(
        self,
        statement: Sequence[Rel],
        when: Conditions,
        known: Sequence[Citation] = (),
        *,
        hints: Sequence[Hint] = (),
        quantities: Mapping[str, Expr] | None = None,
        start: int | None = None,
        domains: Sequence[Citation] = (),
        stage: Stage = Stage.CHAIN,
        least_rounds: int = 0,
    ) -> Link | None:
        """By the scalar prover, from premises that may be pledged."""
        named, rounds = dict(quantities or {}), max(self.round, least_rounds)
        key = *map(tuple, (statement, when, known, hints, named.items(), domains)), start

        def search() -> Link | Open:
            return by_scalars(
                self.theorem,
                statement,
                when,
                known,
                seconds=SHARE * self.budget.seconds,
                rounds=rounds,
                hints=hints,
                quantities=named,
                start=start,
                domains=domains,
                screened=rounds == 1 and stage <= Stage.CHAIN and bool(known),
            )

        earlier = (self._answers.get((key, fewer)) for fewer in range(rounds))
        found = next((link for link in earlier if isinstance(link, Link)), None)
        link = found or self._once((key, rounds), search)
        if isinstance(link, Open):
            given = [statement_of(fact) for fact in known if isinstance(fact.source, Link)]
            if all(map(self.setting.is_plain, given)):
                self.note(stage, link.reason)
            else:
                self.miss(given, statement, stage)
            return None
        assert isinstance(link.rule, ByScalars)
        if (premises := self.redeemed(link.rule.premises)) is None:
            missing = statement_of(next(filter(self.is_broken, link.rule.premises)))
            why = self._why_open.get(missing, f"{self.shown(missing)} is open")
            self.note(Stage.LEMMA, f"The rest of a proof was found, but {why}")
            return None
        proved = replace(link, rule=replace(link.rule, premises=premises))
        kept = self._answers.setdefault((key, premises), proved)
        assert isinstance(kept, Link)
        return kept

    def miss(self, given: Sequence[Rel], statement: Sequence[Rel], stage: Stage) -> None:
        """Note that the statement was not shown to follow from these inequalities."""
        self.has_missed |= stage in (Stage.WEAK, Stage.CHAIN)
        steps = "".join(f"\n  {self.shown(r)}" for r in [*filter(is_step, given)] or given[:1])
        wanted = " and ".join(map(self.shown, statement))
        self.note(stage, f"The open step is to get {wanted} from{steps}\n{ADVICE}")


def joined(facts: Sequence[Citation], when: Conditions) -> Link:
    """One link that says what these relations of links do."""
    cited = [(fact.source, fact) for fact in facts if isinstance(fact.source, Link)]
    if list(facts) == citations([only := cited[0][0]]) and tidy(only.when) == when:
        return only
    statement = tuple((fact.at or HERE).of(link.statement[fact.number]) for link, fact in cited)
    return Link(when, statement, ByCombination(tuple((WeightedFact(ONE, f),) for f in facts)))


def is_step(relation: Rel) -> bool:
    """Whether it has one sequence at two neighbouring indices."""
    found = {part for part in walk(relation) if isinstance(part, Term | TermAt)}
    return any(depends_on_index(term) and shift(term, 1) in found for term in found)


def statement_of(fact: Citation) -> Rel:
    assert isinstance(fact.source, Link)
    return fact.source.statement[fact.number]


def citations(links: Iterable[Link]) -> list[Citation]:
    return [Citation(link, n, HERE) for link in links for n in range(len(link.statement))]
