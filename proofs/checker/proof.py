"""A certificate about scalars: its theorem, and the induction that proves each of its lemmas."""

from .formulas import INDEX, ONE, Formula, apply, integer, sequences_in, show
from .ledger import FactLedger
from .rules import Situation, check_block
from .syntax import Rejected, read_formula, read_integer, read_list, read_name, read_record, require
from .theorem import Statement, Theorem, read_statement, read_theorem
from .versions import SCALAR_VERSION, version_needed


def check_scalar(certificate: object) -> Theorem:
    record = read_record(certificate, {"format", "version", "theorem", "lemmas"}, "definitions")
    version = read_integer(record["version"])
    fits = version == SCALAR_VERSION or version_needed(certificate) <= version
    require(fits, f"the certificate uses what version {version} does not have")
    theorem = read_theorem(record["theorem"])
    require(theorem.declared is None, "a theorem about vectors needs version 3")
    definitions = _read_definitions(record["definitions"], theorem)
    start = theorem.start if version >= 2 else None
    statements: list[Statement] = []
    for data in read_list(record["lemmas"]):
        lemma = read_record(data, {"when", "statement", "bases", "step"}, "variables")
        statements.append(read_statement(lemma))
        for target, lowest, facts in _cover(
            read_list(lemma["bases"]), lemma["step"], theorem.start
        ):
            goal = statements[-1].at(target)
            ledger = FactLedger(theorem.integers, start, goal.variables)
            ledger.bound_below(INDEX, lowest)
            here = Situation(
                theorem,
                definitions,
                statements,
                target,
                lowest,
                goal.when,
                goal.conclusions,
                ledger,
            )
            try:
                check_block(here, facts, goal.conclusions)
            except Rejected as reason:
                part = f"base case {show(target)}" if lowest is None else "step"
                raise Rejected(f"lemma {len(statements) - 1}, {part}: {reason}") from None
    require(statements[-1:] == [theorem.statement], "the last lemma is not the theorem")
    return theorem


def _cover(
    bases: list[object], step: object, start: int
) -> list[tuple[Formula, int | None, object]]:
    """The target, least t and facts of each part. The step covers every index after the bases."""
    if not bases:
        return [(INDEX, start, step)]
    firsts = [(integer(index), None, facts) for index, facts in enumerate(bases, start)]
    return [*firsts, (apply("+", INDEX, ONE), start + len(bases) - 1, step)]


def _read_definitions(data: object, theorem: Theorem) -> dict[str, Formula]:
    """Each names a sequence that nothing has spoken of, so it assumes nothing."""
    definitions: dict[str, Formula] = {}
    taken = theorem.sequences
    for item in read_list(data):
        record = read_record(item, {"name", "formula"})
        name, formula = read_name(record["name"]), read_formula(record["formula"])
        taken |= sequences_in(formula)
        require(name not in taken, f"the defined sequence {name} is not fresh")
        taken.add(name)
        definitions[name] = formula
    return definitions
