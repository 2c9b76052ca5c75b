"""Build a study in Python."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Protocol, Required, TypeAlias, TypedDict, Unpack

from proofs.errors import InputError
from proofs.formula.tree import Expr, Rel
from proofs.study.loader import study_from_data
from proofs.study.model import Status, Study

ORIGIN = "<study>"


class SymPyObject(Protocol):
    @property
    def free_symbols(self) -> object: ...


Formula: TypeAlias = str | int | float | Fraction | Expr | Rel | SymPyObject
Formulas: TypeAlias = Formula | Sequence[Formula]
ByName: TypeAlias = Mapping[str, Formula] | Mapping[SymPyObject, Formula]


class ProblemKeys(TypedDict, total=False):
    component: Required[Formula]
    start: Formula
    Y0: Formula
    random: ByName
    covariance: str
    always: Formulas


class RecurrenceKeys(TypedDict, total=False):
    start: int
    initial: Formulas
    step: Formulas
    always: Formulas


class HintKeys(TypedDict, total=False):
    statement: Required[Formulas]
    when: Formulas


class ClaimKeys(HintKeys, total=False):
    name: Required[str]
    title: str
    always: Formulas
    step: Formula
    uses: str | Sequence[str]
    invariant: Formula | Sequence[Formula | HintKeys]
    note: str
    expect: Status


class LatexKeys(TypedDict, total=False):
    symbols: Mapping[str, str]
    macros: Mapping[str, str]


class StudyKeys(TypedDict, total=False):
    title: str
    source: str
    paper: str | os.PathLike[str]
    notation: Mapping[str, Formula]
    index: str
    assume: Formulas
    let: Mapping[str, str]
    define: ByName
    problem: ProblemKeys
    algorithm: Mapping[str, Formulas]
    recurrence: RecurrenceKeys
    claim: ClaimKeys | Sequence[ClaimKeys]
    values: ByName
    grid: Mapping[str, str | Sequence[Formula]]
    latex: LatexKeys


def study(**keys: Unpack[StudyKeys]) -> Study:
    """A study from the keys of a study file. A formula is a string or a SymPy expression.

    What a SymPy symbol assumes, such as `positive=True`, is added to `assume`.
    """
    # Whoever holds a SymPy expression has imported SymPy; nobody else should wait for it.
    if "sympy" not in sys.modules:
        return study_from_data(keys, ORIGIN)
    from proofs.symbolic.study_input import refuse_hidden_pi, refuse_reversed_ranges, without_sympy

    try:
        built = study_from_data(without_sympy(keys), ORIGIN)
        refuse_hidden_pi(keys, built)
        refuse_reversed_ranges(keys, built)
    except InputError as error:
        raise error.at(ORIGIN) from None
    return built
