"""Put a Coq file together: the definitions, the lemmas that it needs, the theorem, its proof."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Iterator

from proofs import checker
from proofs.certificate.encoding import Certificate, encode_theorem, from_json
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
from proofs.coq.indices import NotExportable, indexing_of
from proofs.coq.library import needed_by
from proofs.coq.names import about, identifier, label, name_all
from proofs.coq.script import conclude, conjunct, in_range, prove_lemma, range_hypotheses, restated
from proofs.coq.statement import CoqStatement
from proofs.formula.tree import Expr, Rel, Sym, T, Term
from proofs.study.conjecture import Conjecture

WIDTH = 100
LARGEST_CERTIFICATE = 500_000
HEADER = """\
(* Written by rateproof. To trust this file, compile it with coqc and read the Theorem, with any
   definitions that stand before the line of dashes. Coq checks everything else. *)"""
DASHES = f"(* {'-' * (WIDTH - 6)} *)"


def coq_source(certificate: Certificate, conjecture: Conjecture | None = None) -> str:
    """A Coq file that proves the certificate's theorem. Raises `NotExportable`.

    A certificate has its abbreviations written out. Give the `conjecture` that it proves, and the
    theorem keeps them.
    """
    if (size := len(json.dumps(certificate))) > LARGEST_CERTIFICATE:
        raise NotExportable(
            f"its certificate has {size:,} characters; above {LARGEST_CERTIFICATE:,}, "
            "Coq needs many minutes"
        )
    try:
        checker.check(certificate)
    except checker.Rejected as reason:
        raise NotExportable(f"the checker rejects its certificate: {reason}") from None
    proof = from_json(certificate)
    if conjecture and encode_theorem(conjecture) != encode_theorem(proof.theorem):
        raise NotExportable("its certificate proves another theorem")
    theorem = "\n".join(map(_wrapped, _theorem(proof, conjecture or proof.theorem)))
    needed = needed_by(theorem)
    definitions = [paragraph.text for paragraph in needed if paragraph.is_definition]
    tools = [paragraph.text for paragraph in needed if not paragraph.is_definition]
    return "\n\n".join([HEADER, *definitions, DASHES, *tools, theorem]) + "\n"


def _theorem(proof: Proof, conjecture: Conjecture) -> Iterator[str]:
    given = (fact.rule for fact in proof.facts if isinstance(fact.rule, ByHypothesis))
    statement = CoqStatement(conjecture, frozenset(label(h.source, h.number) for h in given))
    formulas = [*statement.relations, *statement.integers, *_used(proof)]
    names = name_all(formulas, conjecture.index)
    name = identifier(conjecture.name)
    indexing = indexing_of(proof, formulas)
    yield from statement.lines(name, names, indexing)
    yield "Proof."
    yield from (f"  {line}" for line in _proof(proof, statement, CoqPrinter(names, indexing)))
    yield "Qed."
    yield f"Print Assumptions {name}."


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


def _wrapped(line: str) -> str:
    indent = " " * (len(line) - len(line.lstrip()) + 4)
    wrapped = textwrap.fill(
        line, WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
    return wrapped.replace(f"\n{indent}}}", " }")
