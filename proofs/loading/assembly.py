"""Put a study together from its tables."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

from proofs.conjecture import Recurrence
from proofs.errors import InputError
from proofs.expr import Expr, Num, symbols
from proofs.language import parse_number
from proofs.language.limits import MAX_CHARACTERS, check_size
from proofs.language.names import suggestion
from proofs.loading.checks import check
from proofs.loading.declarations import listing_laws
from proofs.loading.doubts import with_omissions
from proofs.loading.places import places
from proofs.loading.reader import Reader, reading
from proofs.loading.schema import (
    AlgorithmTable,
    ClaimTable,
    LatexTable,
    ProblemTable,
    RecurrenceTable,
    Source,
    StudyTable,
    claim_key,
    validate,
)
from proofs.loading.scope import Value, by_name, initial_relations, reader_for
from proofs.loading.suspicions import suspicions
from proofs.study import Algorithm, Claim, Hint, Problem, Study
from proofs.text import text

MAX_FORMULAS = 1000
MAX_STUDY_CHARACTERS = 100_000


def study_from_data(data: Mapping[str, object], origin: str) -> Study:
    """The study with these keys, which are those of a study file."""
    try:
        return _study(validate(data), origin)
    except InputError as error:
        raise error.at(origin) from None


def _study(table: StudyTable, origin: str) -> Study:
    _check_outline(table)
    reader = reader_for(table)
    assume = reader.conditions(table.assume, "assume")
    algorithm = table.algorithm or AlgorithmTable()
    study = Study(
        origin=origin,
        title=table.title,
        source=table.source,
        index=reader.index,
        assume=assume.relations,
        integers=assume.integers,
        defines=reader.defines,
        problem=_problem(table.problem, reader) if table.problem else None,
        algorithm=_algorithm(algorithm, reader) if table.problem else None,
        recurrence=_recurrence(table.recurrence, reader) if table.recurrence else None,
        claims=tuple(_claim(claim, reader) for claim in table.claim),
        always=(
            *reader.relations(table.problem.always if table.problem else (), "problem.always"),
            *reader.relations(algorithm.always, "algorithm.always"),
        ),
    )
    check(study)
    latex = table.latex or LatexTable()
    values = _by_parameter(table.values, "values", study)
    return replace(
        with_omissions(study, table),
        values={name: _value(value, f"values.{name}") for name, value in values.items()},
        grid=_by_parameter(table.grid, "grid", study),
        symbols=by_name(latex.symbols, "latex.symbols", reader.vocabulary.names),
        macros=latex.macros,
        warnings=suspicions(study, table.formulas()),
    )


def _check_outline(table: StudyTable) -> None:
    if table.problem and table.recurrence:
        raise InputError(
            "a [problem] derives its own recurrence; keep one of the two", key="recurrence"
        )
    if table.algorithm and not table.problem:
        raise InputError("an [algorithm] needs a [problem] to run on; add one", key="algorithm")
    if not (table.problem or table.recurrence or table.claim):
        raise InputError(
            "the study is empty; add a [problem], a [recurrence] or a [[claim]], or start from "
            "one that `rateproof examples` prints"
        )
    sources = list(table.formulas())
    characters = sum(min(len(s), MAX_CHARACTERS) for s in sources if isinstance(s, str))
    if len(sources) > MAX_FORMULAS or characters > MAX_STUDY_CHARACTERS:
        raise InputError(
            f"the study is past the limit of {MAX_FORMULAS} formulas with "
            f"{MAX_STUDY_CHARACTERS:,} characters in all; split it into several"
        )


def _by_parameter(entries: Mapping[str, Value], key: str, study: Study) -> dict[str, Value]:
    parameters = {name for _, nodes in places(study) for name in symbols(*nodes)}
    named = by_name(entries, key, parameters)
    for name in named:
        if name not in parameters and not (study.problem and ("(" in name or name == "dimension")):
            kind = "an abbreviation, not a parameter" if name in study.defines else "no parameter"
            message = f"{name} is {kind} of this study{suggestion(name, parameters)}"
            raise InputError(f"{message}; correct or remove it", key=f"{key}.{name}")
    return named


def _value(source: Source, key: str) -> Fraction:
    with reading(key):
        if isinstance(source, Num):
            check_size(source)
            return source.value
        return parse_number(source if isinstance(source, str) else text(source))


def _problem(table: ProblemTable, reader: Reader) -> Problem:
    def optional(source: Source | None, key: str) -> Expr | None:
        return None if source is None else reader.formula(source, f"problem.{key}")

    if (table.start is None) == (table.Y0 is None):
        raise InputError(
            "give exactly one of start (a random vector to sample) and Y0 (the initial error)",
            key="problem",
        )

    def law(source: Source, name: str) -> Expr:
        with listing_laws(source):
            return reader.knowing(laws=True).formula(source, f"problem.random.{name}")

    return Problem(
        component=reader.formula(table.component, "problem.component"),
        random={
            name: law(source, name)
            for name, source in by_name(table.random, "problem.random").items()
        },
        start=optional(table.start, "start"),
        initial_error=optional(table.Y0, "Y0"),
        isotropic=table.covariance is not None,
    )


def _algorithm(table: AlgorithmTable, reader: Reader) -> Algorithm:
    settings = table.model_extra or {}
    return Algorithm(
        step=reader.step_rule(table.step, "algorithm.step"),
        method=table.method,
        settings={key: reader.formula(v, f"algorithm.{key}") for key, v in settings.items()},
    )


def _recurrence(table: RecurrenceTable, reader: Reader) -> Recurrence:
    return Recurrence(
        start=table.start,
        initial=initial_relations(table, reader),
        step=reader.relations(table.step, "recurrence.step"),
        always=reader.relations(table.always, "recurrence.always"),
    )


def _claim(table: ClaimTable, reader: Reader) -> Claim:
    key = claim_key(table.name)
    when = reader.conditions(table.when, f"{key}.when")
    return Claim(
        name=table.name,
        statement=reader.relations(table.statement, f"{key}.statement"),
        when=when.relations,
        integers=when.integers,
        step=None if table.step is None else reader.step_rule(table.step, f"{key}.step"),
        uses=tuple(table.uses),
        invariants=tuple(
            Hint(
                reader.relations(hint.statement, f"{key}.invariant"),
                reader.relations(hint.when, f"{key}.invariant"),
            )
            for hint in table.invariant
        ),
        note=table.note,
        expect=table.expect,
        always=reader.relations(table.always, f"{key}.always"),
        pointwise="always" in table.model_fields_set,
    )
