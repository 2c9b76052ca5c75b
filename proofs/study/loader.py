"""From the tables of a study to the `Study`, with its second readings."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import islice
from pathlib import Path

from proofs.errors import InputError
from proofs.formula.text import text
from proofs.formula.tree import Expr, Num, symbols
from proofs.language import parse_number
from proofs.language.conditions import Conditions
from proofs.language.limits import MAX_CHARACTERS, check_size
from proofs.language.names import suggestion
from proofs.language.vocabulary import Question, Readings
from proofs.paper.document import Paper, read_paper
from proofs.study.claim_reader import ClaimReader
from proofs.study.conjecture import Recurrence
from proofs.study.declarations import listing_laws
from proofs.study.expectations import refuse_loose_expectations
from proofs.study.hypotheses import Hypotheses, from_start, implied_start
from proofs.study.indices import floors_of, with_whole_indices
from proofs.study.lines import LineOrder, parted, start_of_method
from proofs.study.model import (
    DERIVED_NAMES,
    DERIVED_SEQUENCES,
    Algorithm,
    Doubt,
    Problem,
    Study,
    everywhere,
    places,
)
from proofs.study.omissions import with_omissions
from proofs.study.properties import declarations_of
from proofs.study.range_ends import refuse_endless_claims
from proofs.study.reader import Reader, Value, by_name, names_in, reader_for, reading
from proofs.study.schema import (
    AlgorithmTable,
    LatexTable,
    ProblemTable,
    RecurrenceTable,
    Source,
    StudyTable,
    validate,
)
from proofs.study.setting import Line, Setting
from proofs.study.spellings import with_spellings
from proofs.study.theorem import with_sorts
from proofs.study.transcript import Transcript
from proofs.study.unassumed import unassumed_warnings
from proofs.study.validity import require_valid

MAX_FORMULAS = 1000
MAX_STUDY_CHARACTERS = 100_000
MAX_QUESTIONS = 12


def study_from_data(data: Mapping[str, object], origin: str, folder: Path = Path()) -> Study:
    """The study with these keys, which are those of a study file in this folder."""
    try:
        table = validate(data)
        _check_outline(table)
        with reading("paper"):
            paper = Paper() if table.paper is None else read_paper(folder, table.paper)
        return _with_second_readings(partial(_transcribed, table, paper, origin))
    except InputError as error:
        raise error.at(origin) from None


def _transcribed(given: StudyTable, paper: Paper, origin: str, readings: Readings) -> Study:
    transcript = Transcript(given, paper, readings)
    table = transcript.table
    try:
        _check_outline(table)
        reader = reader_for(table, readings)
        study = _study(table, origin, reader, transcript.without_abbreviations)
    except InputError as error:
        raise transcript.explained(error) from None
    return with_spellings(study, transcript, reader.vocabulary)


def _with_second_readings(read: Callable[[Readings], Study]) -> Study:
    """The study, with a doubt for each second reading of its text that is a study too."""
    questions: dict[str, Question] = {}
    try:
        study = read(Readings(questions=questions))
    except InputError:
        # The other reading may be the one meant, and then its question says more.
        for question, other in _second_readings(read, questions):
            if other:
                raise _ambiguous(question) from None
        raise
    if len(questions) > MAX_QUESTIONS:
        raise _ambiguous(next(iter(questions.values())))
    doubts = []
    for question, other in _second_readings(read, questions):
        if other:
            doubts.append(Doubt(question.key, question.text, replace(other, doubts=())))
        elif question.firm:
            raise _ambiguous(question)
    return replace(study, doubts=(*doubts, *study.doubts))


def _second_readings(
    read: Callable[[Readings], Study], questions: Mapping[str, Question]
) -> Iterator[tuple[Question, Study | None]]:
    for topic, question in islice(questions.items(), MAX_QUESTIONS):
        try:
            other = read(Readings(frozenset({topic})))
        except InputError:
            other = None
        yield question, other


def _ambiguous(question: Question) -> InputError:
    return InputError(f"ambiguous: {question.text}", key=question.key)


def _study(
    table: StudyTable, origin: str, reader: Reader, opened: Callable[[Study], Study]
) -> Study:
    beside = Hypotheses(reader)
    study, implied = _model(table, origin, beside)
    start = study.recurrence.start if study.recurrence else 0
    if table.recurrence and implied:
        # The range of the step says where it starts, as well as the key would.
        stated = table.recurrence.model_copy(update={"start": start})
        table = table.model_copy(update={"recurrence": stated})
    taken = names_in(*(node for _, nodes in places(study) for node in nodes), *study.always)
    taken |= {*study.integers, *study.reals, *table.values, *table.grid}
    taken |= {*reader.vocabulary.maps, *reader.vocabulary.vectors}
    taken |= {*DERIVED_NAMES, *DERIVED_SEQUENCES} if table.problem else set()
    counts = bool(table.problem or table.recurrence) or "index" in table.model_fields_set
    claims = [
        ClaimReader(reader, start, taken, counts, study.assume, study.setting).claim(claim)
        for claim in table.claim
    ]
    study = replace(
        study,
        claims=tuple(claim for claim, _ in claims),
        reals=study.reals.union(*(reals for _, reals in claims)),
    )
    study = opened(study)
    refuse_endless_claims(study, beside.last_steps)
    if study.setting:
        study = with_sorts(study, setting := study.setting)
        refuse_loose_expectations(study, setting, table)
    floors = floors_of(study.assume, start)
    study = everywhere(study, partial(with_whole_indices, integers=study.integers, floors=floors))
    require_valid(study)
    latex = table.latex or LatexTable()
    values = _by_parameter(table.values, "values", study)
    return replace(
        with_omissions(study, table),
        values={name: _value(value, f"values.{name}") for name, value in values.items()},
        grid=_by_parameter(table.grid, "grid", study),
        symbols=by_name(latex.symbols, "latex.symbols", reader.vocabulary.names),
        macros=latex.macros,
        warnings=unassumed_warnings(study),
    )


def _model(table: StudyTable, origin: str, beside: Hypotheses) -> tuple[Study, bool]:
    """The study without its claims, and whether the ranges of its steps gave the start."""
    reader, index = beside.reader, beside.reader.index
    beside.assume(table.assume)
    setting = Setting(declarations_of(reader.let, reader)) if reader.let else None
    algorithm, given = table.algorithm or AlgorithmTable(), table.recurrence or RecurrenceTable()
    problem = _problem(table.problem, reader) if table.problem else None
    method = _algorithm(algorithm, reader) if table.problem else None
    initial = beside.first_terms(given.initial, "recurrence.initial")
    steps = beside.ranged(given.step, "recurrence.step")
    always = [
        *beside.ranged(given.always, "recurrence.always"),
        *beside.ranged(table.problem.always if table.problem else (), "problem.always"),
        *beside.ranged(algorithm.always, "algorithm.always"),
        *beside.beside_formulas(),
        *beside.always,
    ]
    initial += beside.initial
    implied = None if "start" in given.model_fields_set else implied_start(steps, initial)
    assumed = beside.parameters.relations
    lines: list[Line] = []
    if setting:
        if "start" not in given.model_fields_set:
            implied = start_of_method(implied, steps, initial)
        taken = {*beside.reader.vocabulary.names, *names_in(*assumed, *initial)}
        lines, initial, steps, bounds = parted(initial, steps, setting, index, taken)
        beside.parameters += Conditions(tuple(bounds))
    start = given.start if implied is None else implied
    if setting:
        order = LineOrder(lines, setting, start, floors_of(assumed), index)
        setting = replace(setting, lines=order.checked())
    recurrence = Recurrence(
        start,
        tuple(initial),
        from_start(steps, start, index, assumed, setting),
        from_start(always, start, index, assumed, setting),
    )
    study = Study(
        origin=origin,
        title=table.title,
        source=table.source,
        index=index,
        assume=beside.parameters.relations + (() if table.recurrence else recurrence.initial),
        integers=beside.parameters.integers,
        reals=beside.parameters.reals,
        defines=reader.defines,
        problem=problem,
        algorithm=method,
        recurrence=recurrence if table.recurrence else None,
        always=() if table.recurrence else recurrence.always,
        setting=setting,
    )
    return study, implied is not None


def _check_outline(table: StudyTable) -> None:
    if table.problem and table.recurrence:
        raise InputError(
            "a [problem] derives its own recurrence; keep one of the two", key="recurrence"
        )
    if table.problem and table.let is not None:
        message = "a [problem] has its own function and vectors; keep either it or [let]"
        raise InputError(message, key="let")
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
