"""Formulas as papers print them give the same study as their plain spelling, or are refused."""

import pytest

from proofs.errors import InputError
from proofs.formula.text import text
from proofs.study.loader import study_from_data
from tests.proofs.paper_formulas import ASKED, READ, REFUSED, STUDY


def tables(changes):
    keys = {key: value for key, value in {**STUDY, **changes}.items() if value is not None}
    claim = {key: keys.pop(key) for key in ("statement", "when", "invariant") if key in keys}
    if "claim_always" in keys:
        claim["always"] = keys.pop("claim_always")
    if "real" in keys:
        keys["assume"] = [*keys["assume"], f"real({keys.pop('real')})"]
    recurrence = {
        key: keys.pop(key) for key in ("start", "initial", "step", "always") if key in keys
    }
    return {**keys, "recurrence": recurrence or None, "claim": {"name": "c", **claim}}


def load(changes):
    return study_from_data(tables(changes), "paper")


def outline(study):
    """All that a study says, as text, which does not depend on how a product is grouped."""
    (claim,), recurrence = study.claims, study.recurrence
    parts = [study.assume, study.defines.values(), claim.statement, claim.when, claim.always]
    parts += [part for hint in claim.invariants for part in (hint.statement, hint.when)]
    parts += [recurrence.initial, recurrence.step, recurrence.always] if recurrence else []
    start = recurrence.start if recurrence else None
    return start, study.integers, list(study.defines), [list(map(text, part)) for part in parts]


def label(value):
    return str(list(value.values())[-1]) if isinstance(value, dict) else ""


@pytest.mark.parametrize(("written", "meant"), READ, ids=label)
def test_a_formula_with_one_reading_is_read(written, meant):
    study = load(written)
    assert outline(study) == outline(load(meant))
    assert not study.doubts


@pytest.mark.parametrize(("written", "advice"), REFUSED, ids=label)
def test_a_formula_that_cannot_be_checked_is_refused(written, advice):
    with pytest.raises(InputError) as caught:
        load(written)
    assert advice in caught.value.message


@pytest.mark.parametrize(("written", "first", "second"), ASKED, ids=label)
def test_a_formula_with_two_readings_keeps_both(written, first, second):
    study = load(written)
    (doubt,) = study.doubts
    assert outline(study) == outline(load(first))
    assert outline(doubt.other) == outline(load(second))
