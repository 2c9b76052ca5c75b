"""A whole certificate: its theorem, and the induction that proves each of its lemmas."""

from .formulas import IndexValue
from .ledger import FactLedger
from .rules import Situation, check_block
from .syntax import Rejected, read_integer, read_list, read_record, require
from .theorem import Statement, Theorem, read_statement, read_theorem

FORMAT, VERSION = "rateproof-certificate", 1


def check(certificate: object) -> Theorem:
    """The theorem that the certificate establishes. Raises `Rejected` if it does not."""
    try:
        theorem = _check(certificate)
        str(theorem)  # A theorem too deep to print would tell its reader nothing.
    except RecursionError:
        raise Rejected("the certificate is nested too deeply") from None
    return theorem


def _check(certificate: object) -> Theorem:
    if not isinstance(certificate, dict) or certificate.get("format") != FORMAT:
        raise Rejected("this is not a rateproof certificate")
    version = read_integer(certificate.get("version"))
    require(
        version == VERSION, f"format version {version} is unknown; this checker reads {VERSION}"
    )
    record = read_record(certificate, {"format", "version", "theorem", "lemmas"})
    theorem = read_theorem(record["theorem"])
    statements: list[Statement] = []
    for data in read_list(record["lemmas"]):
        lemma = read_record(data, {"when", "statement", "bases", "step"})
        statements.append(read_statement(lemma))
        bases = read_list(lemma["bases"])
        # The bases cover the first indices, and the step covers every later one.
        for index, facts in enumerate(bases, theorem.start):
            _check_part(facts, theorem, statements, IndexValue(index, fixed=True), None)
        lowest = theorem.start + max(len(bases) - 1, 0)
        _check_part(lemma["step"], theorem, statements, IndexValue(1 if bases else 0), lowest)
    require(statements[-1:] == [theorem.statement], "the last lemma is not the theorem")
    return theorem


def _check_part(
    facts: object,
    theorem: Theorem,
    statements: list[Statement],
    target: IndexValue,
    lowest: int | None,
) -> None:
    """A base case or the step of the last of the statements."""
    goal = statements[-1].at(target)
    here = Situation(theorem, statements, target, lowest, goal, FactLedger(theorem.integers))
    try:
        check_block(here, facts, goal.conclusions)
    except Rejected as reason:
        part = f"base case {target.offset}" if target.fixed else "step"
        raise Rejected(f"lemma {len(statements) - 1}, {part}: {reason}") from None
