"""Evaluate a study's sequence at any index, to confirmed digits."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from numerics.arithmetic.formula import Undefined
from numerics.arithmetic.values import Assumptions, read_values, values_text
from numerics.executors import Progress
from numerics.orbit.breaches import WATCHED_STEPS, broken_start, first_breach
from numerics.orbit.evaluation import Value, evaluate_sequence
from numerics.orbit.explicit_form import March, march_of
from numerics.orbit.horizon import TooFar
from numerics.orbit.iteration import Iteration, iteration_of
from proofs.claims.conjectures import assumptions_of, recurrence_of, resolve
from proofs.claims.readings import require_one_reading
from proofs.errors import InputError, argument
from proofs.formula.text import text
from proofs.formula.tree import ZERO, Rel, Term, depends_on_index, symbols
from proofs.language import canonical_name
from proofs.study.conjecture import Conjecture, Recurrence
from proofs.study.indices import existence, floors_of
from proofs.study.model import Study
from proofs.study.step_rules import as_written, rule_of
from rateproof.api.evaluate.result import Evaluation
from rateproof.arguments.axes import AxisLike, read_times
from rateproof.arguments.parameters import (
    NumberLike,
    Settings,
    as_spelled,
    read_integer,
    read_settings,
)
from rateproof.conventions import DEFAULT_STUDY
from rateproof.studies import StudyLike, load_without_let

DEFAULT_DIGITS = 20
DEFAULT_STEPS = (0, 1, 10, 100, 1000)
MAX_DIGITS = 100_000


def evaluate(
    study: StudyLike = DEFAULT_STUDY,
    *,
    values: Settings = None,
    at: AxisLike | None = None,
    digits: NumberLike = DEFAULT_DIGITS,
    sequence: str | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Enclose a sequence, by default the first, at the indices `at`.

    Inequalities are taken at equality, which gives one sequence and no bound on the others.
    `progress` hears of plain steps.
    """
    given, digits = read_settings(values), read_integer(digits, argument("digits"), minimum=1)
    if digits > MAX_DIGITS:
        raise InputError(f"the limit is {MAX_DIGITS:,} digits", key=argument("digits"))
    study = load_without_let(study, "eval")
    require_one_reading(study)
    try:
        recurrence = recurrence_of(study, concrete=True)
        recurrence = _with_abbreviation(study, recurrence, sequence)
        times, name = _times(at, recurrence.start), _sequence(recurrence, sequence)
        given = as_spelled(given, symbols(*study.assume, *recurrence.relations), argument("values"))
        assume = assumptions_of(study, *recurrence.relations)
        bare = Conjecture(name, (), (), assume, study.integers, recurrence, study.index)
        march = march_of(bare, {**study.values, **given})
        iteration = iteration_of(march.conjecture.recurrence, {*given, *study.values}, study.index)
        parameters = _parameters(study, march, iteration, given)
        terms = evaluate_sequence(iteration, name, parameters, times, digits, progress)
    except TooFar as error:
        advice = f"{error.message}. Choose an earlier index"
        raise InputError(advice, study.origin, argument("at")) from None
    except Undefined as error:
        where = f" for {values_text(parameters)}" if parameters else ""
        reason = f"the sequence ends before the last index: at some step {error}{where}"
        advice = f"Choose other values with {argument('values')}"
        raise InputError(f"{reason}. {advice}", study.origin) from None
    except InputError as error:
        raise error.at(study.origin) from None
    notes = (
        *study.warnings,
        *_standing(study, march, iteration, parameters, terms),
        *_notes(study, name, terms),
    )
    step = as_written(rule_of(study, concrete=True), study.index)
    return Evaluation(
        study.origin, name, study.index, parameters, digits, tuple(terms), notes, step
    )


def _times(at: AxisLike | None, start: int) -> Sequence[int]:
    return [start + steps for steps in DEFAULT_STEPS] if at is None else read_times(at, start)


def _name(chosen: str) -> str:
    return canonical_name(chosen.partition("[")[0].strip())


def _with_abbreviation(study: Study, recurrence: Recurrence, chosen: str | None) -> Recurrence:
    """An abbreviation that depends on t, such as a running sum, can be asked for by its name."""
    name = _name(chosen) if chosen else ""
    if name in recurrence.sequences or not depends_on_index(study.defines.get(name, ZERO)):
        return recurrence
    meaning = Rel("==", Term(name), resolve(study, study.defines[name]))
    if needs := existence([meaning], recurrence.start, floors_of(study.assume)):
        message = f"{name} exists only where {text(needs[0], study.index)}; define the rest too"
        raise InputError(f"{message}, as in a if ... else b", key=argument("sequence"))
    return replace(recurrence, always=(*recurrence.always, meaning))


def _sequence(recurrence: Recurrence, chosen: str | None) -> str:
    if not (names := recurrence.sequences):
        raise InputError("there is no sequence to evaluate. Add a step", key="recurrence.step")
    name = names[0] if chosen is None else _name(chosen)
    if name not in names:
        raise InputError(f"{name} is not one of {', '.join(names)}", key=argument("sequence"))
    return name


def _parameters(
    study: Study, march: March, iteration: Iteration, given: Mapping[str, Fraction]
) -> dict[str, Fraction]:
    """Values for all that the iteration mentions, checked against `assume` and `initial`."""
    needed = symbols(*iteration.formulas, *march.provided)
    posed = replace(study, assume=march.conjecture.assume)
    values = read_values(posed, given, needed, symbols(*march.conjecture.recurrence.relations))
    if (reason := Assumptions(march.provided).broken(values)) is not None:
        raise InputError(f"{reason}, so a range cannot be followed. Choose other values")
    if (broken := broken_start(iteration, values)) is not None:
        advice = f"Choose other values with {argument('values')}"
        raise InputError(f"{broken}. {advice}", key="recurrence.initial")
    return {name: value for name, value in values.items() if name in needed or name in given}


def _standing(
    study: Study,
    march: March,
    iteration: Iteration,
    values: Mapping[str, Fraction],
    terms: Sequence[Value],
) -> Iterator[str]:
    """Which of the study's sequences this is, if it is one."""
    yield from iteration.notes
    if iteration.chosen:
        yield (
            "The study allows other sequences, so these values are no bound on its terms. "
            "`rateproof sweep` covers them all."
        )
    breaches = [(term.t, condition) for term in terms for condition in term.violated]
    breaches += filter(None, [first_breach(iteration, values)])
    if breaches:
        t, condition = min(breaches, key=lambda breach: breach[0])
        condition = march.written.get(condition, condition)
        yield (
            f"At {study.index} = {t} these values break {text(condition, study.index)}, "
            "so the study does not allow this sequence."
        )
    elif iteration.always and max(term.t for term in terms) > iteration.start + WATCHED_STEPS:
        yield f"`always` was checked at the first {WATCHED_STEPS:,} steps and these indices only."


def _notes(study: Study, name: str, terms: Sequence[Value]) -> Iterator[str]:
    if study.algorithm and study.algorithm.step == "any":
        yield "The study allows any steps, so the optimal ones are used."
    for term in terms:
        if not term.complete:
            yield f"Not all digits of {name}[{term.t}] could be confirmed."
