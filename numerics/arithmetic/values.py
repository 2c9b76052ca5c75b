"""Exact values for a study's parameters, checked against its assumptions."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from difflib import get_close_matches
from fractions import Fraction

from numerics.arithmetic.digits import confirmed
from numerics.arithmetic.exact import rational
from numerics.arithmetic.formula import Formula, Undefined
from proofs.errors import InputError, argument
from proofs.formula.program import Meaning
from proofs.formula.text import text
from proofs.formula.tree import Rel, symbols
from proofs.study.model import Study

LONGEST_VALUE = 120


def read_values(
    study: Study, given: Mapping[str, Fraction], needed: Iterable[str], optional: Iterable[str] = ()
) -> dict[str, Fraction]:
    """The values that the user gave, over the study's `[values]`.

    Every name in `needed` must have one. Names in `optional` or in the assumptions may have one.
    Each assumption whose parameters all have values must hold.
    """
    values = {**study.values, **given}
    check_names(study, given, values, needed, optional)
    if (reason := Assumptions(study.assume, study.integers).broken(values)) is not None:
        message = f"{reason}. Choose other values with {argument('values')}"
        raise InputError(message, study.origin, "assume")
    return values


def check_names(
    study: Study,
    given: Iterable[str],
    available: Collection[str],
    needed: Iterable[str],
    optional: Iterable[str] = (),
) -> None:
    """Refuse a given name that the study does not have, and a needed one that has no value."""
    needed = list(dict.fromkeys(needed))
    known = list(dict.fromkeys([*needed, *optional, *symbols(*study.assume), *study.values]))
    for name in given:
        if name not in known:
            close = get_close_matches(name, known, 1) or [
                other for other in known if other.lower() == name.lower()
            ]
            hint = f" Did you mean {close[0]}?" if close else ""
            listed = f"The parameters are {', '.join(known)}" if known else "The study has none"
            raise InputError(f"there is no parameter {name}.{hint} {listed}", study.origin)
    if missing := [name for name in needed if name not in available]:
        options = argument("values", *(f"{name}=VALUE" for name in missing))
        message = f"no value for {', '.join(missing)}. Add {options}, or an entry in [values]"
        raise InputError(message, study.origin)


class Assumptions:
    """Conditions on parameters alone, prepared for many points."""

    def __init__(
        self,
        relations: Sequence[Rel],
        integers: Collection[str] = (),
        meaning: Meaning | None = None,
        index: str = "t",
    ) -> None:
        self._conditions = [(rel, symbols(rel), Formula(rel, meaning)) for rel in relations]
        self._integers, self._index = sorted(integers), index

    def broken(self, values: Mapping[str, Fraction]) -> str | None:
        """Why the values are not allowed, if they are not. Conditions on other names are left."""
        for name in self._integers:
            if name in values and values[name].denominator != 1:
                return f"{name} = {number_text(values[name])} is not an integer"
        for relation, names, formula in self._conditions:
            if all(name in values for name in names):
                try:
                    verdict = {True: None, False: "fails", None: "cannot be decided"}[
                        formula.decide(values)
                    ]
                except Undefined:
                    verdict = "is undefined"
                if verdict:
                    place = values_text({name: values[name] for name in names})
                    return f"{text(relation, self._index)} {verdict}" + (
                        f" at {place}" if place else ""
                    )
        return None


def number_text(value: Fraction) -> str:
    """The exact value: as a decimal where that ends, and as a fraction otherwise."""
    places = value.denominator.bit_length()
    if value.denominator == 1 or pow(10, places, value.denominator):
        return str(value)
    digits = str(abs(value.numerator) * 10**places // value.denominator).rjust(places + 1, "0")
    return f"{'-' * (value < 0)}{digits[:-places]}.{digits[-places:].rstrip('0')}"


def values_text(values: Mapping[str, Fraction]) -> str:
    """For reading: a value too long for a line is rounded."""
    return ", ".join(
        f"{name} = {written}"
        if len(written := number_text(value)) <= LONGEST_VALUE
        else f"{name} = about {confirmed(rational(value), 15)}"
        for name, value in values.items()
    )
