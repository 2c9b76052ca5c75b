"""The search for multipliers, on lemmas written as linear forms."""

import pytest

from proofs.budget import Budget
from proofs.one_step.multipliers import solutions
from tests.proofs.one_step.multipliers.lemma_forms import check, sample
from tests.proofs.one_step.multipliers.lemma_list import LEMMAS


@pytest.mark.parametrize("name", [name for name in LEMMAS if name != "seven_steps"])
def test_a_true_lemma_gets_an_identity_whose_signs_hold_at_other_points(name):
    requirements, domain = LEMMAS[name]()
    solution = next(solutions(requirements, sample(domain), Budget()))
    check(requirements, solution, sample(domain, count=10, seed=1))
