"""One point of a Coq proof: every t ≥ lowest at which some conditions hold."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from proofs.certificate.proof import Position
from proofs.certificate.vector_proof import Citation, Link
from proofs.checker.formulas import INDEX, Formula, Relation, integer, move, parts
from proofs.checker.theorem import AT_EVERY_INDEX, Statement
from proofs.checker.vectors.links import least_index, met_from
from proofs.checker.vectors.timeline import offset_index
from proofs.coq.assertions import Assertions
from proofs.coq.names import about, label
from proofs.coq.script import conjunct, in_range, restated
from proofs.coq.vectors.declarations import CoqDeclarations
from proofs.coq.vectors.printer import VectorPrinter
from proofs.formula.tree import T

BY_RANGE = "ltac:(clear - in_range; lra)"


def has_index(statement: Statement) -> bool:
    return INDEX in parts(*statement.when, *statement.conclusions)


def index_at(position: Position) -> Formula:
    return integer(position.offset) if position.fixed else offset_index(position.offset)


def for_every(printer: VectorPrinter, start: int) -> str:
    t = printer.names[T]
    return f"forall {t} : R, {printer.indexing.at_least(start, t)} ->"


def quantified(printer: VectorPrinter, statement: Statement, start: int) -> str:
    conclusions = " /\\ ".join(map(printer.claim, statement.conclusions))
    claim = " -> ".join([*map(printer.claim, statement.when), conclusions])
    return f"{for_every(printer, start)} {claim}" if has_index(statement) else claim


@dataclass(frozen=True)
class CoqScope:
    """In Coq, `in_range` says that lowest ≤ t."""

    declarations: CoqDeclarations
    statement_of: Callable[[Link], Statement]
    name_of: Callable[[Link], str]
    when: Sequence[Relation]
    """Those of the link, which a citation may name."""
    holding: Mapping[Relation, str]
    """The conditions that are hypotheses here, with their names."""
    lowest: int

    @staticmethod
    def of(
        declarations: CoqDeclarations,
        statement_of: Callable[[Link], Statement],
        name_of: Callable[[Link], str],
        said: Statement,
    ) -> CoqScope:
        holding = {relation: label("when", n) for n, relation in enumerate(said.when)}
        lowest = least_index(said.when, declarations.timeline.theorem.start)
        return CoqScope(declarations, statement_of, name_of, said.when, holding, lowest)

    @property
    def printer(self) -> VectorPrinter:
        return self.declarations.printer

    @property
    def whole(self) -> str:
        return about("whole", self.printer.names[T])

    def any_index(self, start: int, is_quantified: bool) -> str:
        """Tactics that bring in t, also for a goal that does not speak of it."""
        intros = f"intros {self.printer.names[T]} {self.whole} in_range."
        return intros if is_quantified else f"apply (at_some_index ({start})); {intros}"

    def opening(self, said: Statement) -> Iterator[str]:
        start = self.declarations.timeline.theorem.start
        yield self.any_index(start, has_index(said))
        if said.when:
            yield f"intros {' '.join(label('when', n) for n in range(len(said.when)))}."
        if self.lowest > start:
            bound = next(r for r in said.when if least_index([r], start) == self.lowest)
            proof = self.holding[bound]
            if bound.op == "<":
                earlier = f"ltac:(clear - {proof}; lra)"
                proof = f"(after_index ({self.lowest - 1}) {self.whole} {earlier})"
            yield f"clear in_range; pose proof {proof} as in_range."

    def at(self, hypothesis: str, position: Position) -> str:
        return f"({hypothesis} {in_range(position, Assertions(self.printer, {}))})"

    def cited(self, citation: Citation) -> tuple[Relation, list[Relation]]:
        """What it says, and those of its conditions that are not seen to hold here."""
        said = self._source(citation)
        relation, open_ = said.conclusions[citation.number], []
        if citation.at:
            relation = move(relation, {INDEX: index_at(citation.at)})
            open_ = [c for c, proof in self._conditions(said, citation.at) if proof is None]
        return relation, open_

    def proof(self, citation: Citation, given: Mapping[Relation, str] | None = None) -> str:
        """A term for `restate`. `given` proves the conditions that are left."""
        source, said = citation.source, self._source(citation)
        if source == "when":
            return label("when", citation.number)
        if not isinstance(source, Link):
            name = label(source, citation.number)
            return self.at(name, citation.at) if source in AT_EVERY_INDEX and citation.at else name
        position, name = citation.at or Position(0), self.name_of(source)
        proofs = [
            proof or restated((given or {})[condition])
            for condition, proof in self._conditions(said, position)
        ]
        link = self.at(name, position) if has_index(said) else name
        applied = f"({' '.join([link, *proofs])})" if proofs else link
        return conjunct(applied, citation.number, len(said.conclusions))

    def _source(self, citation: Citation) -> Statement:
        if isinstance(citation.source, Link):
            return self.statement_of(citation.source)
        hypotheses = {**self.declarations.timeline.theorem.hypotheses, "when": self.when}
        return Statement((), tuple(hypotheses[citation.source]))

    def _conditions(
        self, said: Statement, position: Position
    ) -> Iterator[tuple[Relation, str | None]]:
        least = position.offset + (0 if position.fixed else self.lowest)
        for condition in said.when:
            moved = move(condition, {INDEX: index_at(position)})
            if met_from(condition, least):
                yield moved, BY_RANGE
            else:
                yield moved, restated(self.holding[moved]) if moved in self.holding else None
