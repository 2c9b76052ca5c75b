"""Put a Coq file together: the definitions, the lemmas that it needs, the theorem, its proof."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Iterator, Sequence

from proofs import checker
from proofs.certificate.encoding import Certificate, encode_theorem, from_json
from proofs.certificate.proof import ByAlgebra, ByCases, ByHypothesis, Lemma, Proof
from proofs.coq.assertions import Assertions, term_formulas
from proofs.coq.formulas import CoqPrinter
from proofs.coq.indices import NotExportable, indexing_of
from proofs.coq.library import needed_by
from proofs.coq.names import identifier, label, name_all
from proofs.coq.script import IN_RANGE, conclude, conjunct, prove_lemma, restated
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
    if checker.version_needed(certificate) > 1:
        raise NotExportable("its certificate uses the rules of version 2")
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
    names = name_all([*statement.relations, *statement.integers, *_used(proof)], conjecture.index)
    name = identifier(conjecture.name)
    indexing = indexing_of(conjecture)
    yield from statement.lines(name, names, indexing)
    yield "Proof."
    yield from (
        f"  {line}" for line in _proof(proof.lemmas, statement, CoqPrinter(names, indexing))
    )
    yield "Qed."
    yield f"Print Assumptions {name}."


def _proof(lemmas: Sequence[Lemma], statement: CoqStatement, printer: CoqPrinter) -> Iterator[str]:
    conjecture, indexing, t = statement.conjecture, printer.indexing, printer.names[T]
    start = conjecture.recurrence.start
    yield "cbv beta zeta."
    if labels := [*statement.integers.values(), *statement.hypotheses]:
        yield f"intros {' '.join(labels)}."
    # A proof may mention names that the theorem does not. Any value will do for them.
    for variable, name in printer.names.items():
        if isinstance(variable, Sym) and variable not in statement.parameters:
            yield f"pose proof 0 as {name}."
        if isinstance(variable, Term) and variable not in statement.sequences:
            yield f"pose proof {indexing.to_real} as {name}."
    known = Assertions(printer, statement.integers)
    for count in range(1, len(lemmas) + 1):
        yield from prove_lemma(lemmas[:count], start, known)
    conditions = [label("when", number) for number in range(len(conjecture.when))]
    every = [t] if indexing.covers_all_from(start) else [t, "in_range"]
    index = every if statement.has_index else []
    if index or conditions:
        yield f"intros {' '.join(index + conditions)}."
    arguments = [t if index else indexing.literal(start), IN_RANGE, *map(restated, conditions)]
    last = f"({label('lemma', len(lemmas) - 1)} {' '.join(arguments)})"
    count = len(lemmas[-1].statement)
    yield conclude([conjunct(last, number, count) for number in range(count)])


def _used(proof: Proof) -> Iterator[Expr | Rel]:
    """Every formula of the proof."""
    for lemma in proof.lemmas:
        yield from (*lemma.when, *lemma.statement)
    for fact in proof.facts:
        yield fact.claim
        match fact.rule:
            case ByCases(on):
                yield on
            case ByAlgebra(multiplier, term):
                yield from term_formulas([multiplier, term], {})


def _wrapped(line: str) -> str:
    indent = " " * (len(line) - len(line.lstrip()) + 4)
    wrapped = textwrap.fill(
        line, WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
    return wrapped.replace(f"\n{indent}}}", " }")
