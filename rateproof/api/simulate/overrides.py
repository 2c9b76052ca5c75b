"""The options that replace parts of a study's `[algorithm]`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TypeAlias

from proofs.blueprint import problem_of
from proofs.errors import InputError, argument
from proofs.language import Vocabulary
from proofs.study.methods import METHODS, method_of
from proofs.study.model import DERIVED_NAMES, DERIVED_SEQUENCES, Algorithm, Study, places
from proofs.study.reader import Reader
from rateproof.arguments.parameters import NumberLike, named_items

Formulas: TypeAlias = Mapping[str, NumberLike] | Iterable[str] | None
"""`{"momentum": "t/(t + 3)"}`, or the items of `--setting`: `["momentum=t/(t + 3)"]`."""


def with_algorithm(
    study: Study, method: str | None, step: NumberLike | None, settings: Formulas
) -> Study:
    """The study with another method, step or settings. A new method keeps what it has a use for."""
    problem_of(study)
    own = study.algorithm or Algorithm()
    used = Vocabulary.of(*(node for _, nodes in places(study) for node in nodes))
    vocabulary = Vocabulary({*used.names, *DERIVED_NAMES}, DERIVED_SEQUENCES)
    reader = Reader(study.index, vocabulary, DERIVED_SEQUENCES, study.defines)
    items = named_items(settings, argument("settings"), "NAME=FORMULA, such as momentum=0.9")
    given = {
        name: reader.formula(str(item), f"{argument('settings')} {name}")
        for name, item in items.items()
    }
    method = method or own.method
    try:
        chosen = method_of(replace(study, algorithm=Algorithm(method=method, settings=given)))
    except InputError as error:
        if method == own.method and method not in METHODS:
            raise
        raise InputError(
            error.message, key=argument("settings") if method in METHODS else argument("method")
        ) from None
    former = METHODS[own.method].settings if own.method in METHODS else {}
    kept = {n: e for n, e in own.settings.items() if n not in former or n in chosen.settings}
    rule = own.step if step is None else reader.step_rule(str(step), argument("step"))
    return replace(study, algorithm=Algorithm(rule, method, kept | given))
