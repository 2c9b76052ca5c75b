"""A scalar certificate as a Coq theorem with its proof."""

from __future__ import annotations

from collections.abc import Iterator

from proofs.certificate.proof import (
    ByAlgebra,
    ByBlock,
    ByCases,
    ByDefinition,
    ByHypothesis,
    ByRangeBlock,
    ByRecall,
    Position,
    Proof,
)
from proofs.coq.assertions import Assertions, term_formulas
from proofs.coq.formulas import CoqPrinter, as_checked
from proofs.coq.indices import Indexing, indexing_of
from proofs.coq.names import about, label, name_all
from proofs.coq.script import conclude, conjunct, in_range, prove_lemma, range_hypotheses, restated
from proofs.coq.statement import CoqStatement
from proofs.formula.tree import Expr, Rel, Sym, T, Term
from proofs.study.conjecture import Conjecture


def statement_of(proof: Proof, conjecture: Conjecture) -> CoqStatement:
    given = (fact.rule for fact in proof.facts if isinstance(fact.rule, ByHypothesis))
    return CoqStatement(conjecture, frozenset(label(h.source, h.number) for h in given))


def scalar_theorem(
    proof: Proof, conjecture: Conjecture, head: str, indexing: Indexing | None = None
) -> Iterator[str]:
    """`head` is such as `Theorem rate`. The index has the simplest type, unless one is given."""
    statement = statement_of(proof, conjecture)
    formulas = [*statement.relations, *statement.integers, *_used(proof)]
    names = name_all(formulas, conjecture.index)
    indexing = indexing or indexing_of(proof, formulas)
    yield from statement.lines(head, names, indexing)
    yield "Proof."
    yield from (f"  {line}" for line in _proof(proof, statement, CoqPrinter(names, indexing)))
    yield "Qed."


def _proof(proof: Proof, statement: CoqStatement, printer: CoqPrinter) -> Iterator[str]:
    conjecture, indexing, t = statement.conjecture, printer.indexing, printer.names[T]
    lemmas, start = proof.lemmas, conjecture.recurrence.start
    defined = {Term(item.name): as_checked(item.formula) for item in proof.definitions}
    yield "cbv beta zeta."
    if labels := [*statement.integers.values(), *statement.hypotheses]:
        yield f"intros {' '.join(labels)}."
    # A proof may mention names that the theorem does not. Any value will do for them.
    for variable, name in printer.names.items():
        if isinstance(variable, Sym) and variable not in statement.parameters:
            yield f"pose proof 0 as {name}."
        if isinstance(variable, Term) and variable not in (*statement.sequences, *defined):
            yield f"pose proof (fun _ : {indexing.type} => 0) as {name}."
    for sequence, formula in defined.items():
        name, function = printer.names[sequence], printer.function(T, formula)
        yield f"destruct (some_sequence {function}) as [{name} {about('definition', name)}]."
    known = Assertions(printer, statement.integers)
    for count in range(1, len(lemmas) + 1):
        yield from prove_lemma(lemmas[:count], start, known)
    conditions = [label("when", number) for number in range(len(conjecture.when))]
    every = [t] if indexing.covers_all_from(start) else [t, *range_hypotheses(printer)]
    index = every if statement.has_index else []
    if index or conditions:
        yield f"intros {' '.join(index + conditions)}."
    place = in_range(Position(0) if index else Position(start, fixed=True), known)
    arguments = [place, *map(restated, conditions)]
    last = f"({label('lemma', len(lemmas) - 1)} {' '.join(arguments)})"
    count = len(lemmas[-1].statement)
    yield conclude([conjunct(last, number, count) for number in range(count)])


def _used(proof: Proof) -> Iterator[Expr | Rel]:
    """Every formula of the proof."""
    for item in proof.definitions:
        yield from (Term(item.name), item.formula)
    for lemma in proof.lemmas:
        yield from lemma.variables
        yield from (*lemma.when, *lemma.statement)
    for fact in proof.facts:
        yield fact.claim
        match fact.rule:
            case ByCases(on):
                yield on
            case ByRangeBlock(variable, _, over):
                yield variable
                yield over
            case ByBlock(variable):
                yield variable
            case ByDefinition(_, index):
                yield index
            case ByRecall(values=values):
                yield from values
            case ByAlgebra(multiplier, term):
                yield from term_formulas([multiplier, term], {})
