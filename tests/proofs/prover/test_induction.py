"""Hypotheses, blocks, guesses, and a search that is taken up again."""

import math
from fractions import Fraction
from itertools import count

import pytest

from proofs import budget
from proofs.certificate.encoding import from_json, to_json
from proofs.certificate.proof import ByHypothesis, ByRecall, Fact, Position, SumOf
from proofs.formula.ratio import Ring
from proofs.formula.tree import ONE, ZERO, Rel, Sym, T, Term, lift, shift
from proofs.prover import ProofSearch, prove
from proofs.prover.facts.known import algebra, by_cases, two_cases
from proofs.prover.induction.blocks import block_of
from proofs.prover.induction.guesses.closed_forms import closed_forms
from proofs.prover.induction.guesses.potentials import potentials
from proofs.prover.induction.hypotheses import gather
from proofs.prover.induction.obligation import Obligation
from proofs.study.conjecture import Conjecture, Recurrence
from proofs.study.model import Hint

a, b = Sym("a"), Sym("b")
x, y, x_next, y_next = (Term(name, offset) for offset in (0, 1) for name in "xy")
FIRST = Rel("==", Term("x", 0, True), ONE), Rel("==", Term("y", 0, True), ONE)


def conjecture(statement, *steps):
    return Conjecture("c", (statement,), recurrence=Recurrence(0, FIRST, steps))


# x[t] is 2 - 2^-t. The bound is not inductive, since it allows x[t] = -2.
HALVING = conjecture(Rel("<=", ONE, x * x), Rel("==", x_next, x / 2 + 1))
# x[t] is (t⁴ + 1)/(2t⁴ + 1), but no guess says so.
QUARTIC = (T**4 + 1) / (2 * T**4 + 1)
TOO_HARD = conjecture(
    Rel("<", lift(Fraction(1, 2)), x), Rel("==", x_next, x * shift(QUARTIC, 1) / QUARTIC)
)


def test_a_step_may_recall_its_statement_only_at_earlier_indices():
    found = gather(HALVING, [Hint(HALVING.statement)], Position(1), lowest=0)
    assert [h.rule.at for h in found if isinstance(h.rule, ByRecall)] == [Position(0)]
    direct = gather(HALVING, [Hint(HALVING.statement)], Position(0), lowest=0)
    assert not any(isinstance(h.rule, ByRecall) for h in direct)


def test_the_step_of_another_sequence_is_left_out():
    steps = Rel("==", x_next, x / 2), Rel("==", y_next, y + x)
    claim = conjecture(Rel("<=", x, ONE), *steps)
    found = gather(claim, [Hint(claim.statement)], Position(1), lowest=0)
    assert [h.relation for h in found if h.is_step] == [steps[0]]


def test_a_block_has_each_claim_once_and_what_cases_share_before_them():
    given = Fact(Rel("<=", ZERO, a), ByHypothesis("assume", 0, None))
    shared, again = (algebra(Rel("<=", ZERO, 2 * a), SumOf((given, given))) for _ in range(2))
    cases, claim = two_cases(Rel("<=", a, b)), Rel("<=", ZERO, 3 * a)
    split = by_cases(claim, cases, [algebra(claim, SumOf((shared, given))) for _ in cases])
    block = block_of([split, again], {})
    assert [fact.claim for fact in block] == [given.claim, shared.claim, claim]
    assert [[fact.claim for fact in case] for case in block[-1].rule.cases] == [[claim], [claim]]
    assert block[1].rule.term == SumOf((block[0], block[0]))


def bounds_equal(hints, expected):
    """Whether one of the statements is `expected`, as rational functions on each side."""
    ring = Ring()
    return any(
        found.op == expected.op
        and ring.ratio(found.left) == ring.ratio(expected.left)
        and ring.ratio(found.right) == ring.ratio(expected.right)
        for hint in hints
        for found in hint.statement
    )


def test_a_linear_step_is_solved():
    stepping = conjecture(Rel("<=", x, a), Rel("<=", x_next, x + b))
    assert bounds_equal(closed_forms(stepping), Rel("<=", x, 1 + b * T))
    assert bounds_equal(closed_forms(HALVING), Rel("<=", x, 2 - lift(Fraction(1, 2)) ** T))


def test_a_potential_cancels_what_two_steps_share():
    z = Term("z")
    coupled = conjecture(Rel("<=", x, a), Rel("<=", x_next, x + 3 * z), Rel("<=", y_next, y - z))
    assert bounds_equal(potentials(coupled), Rel("<=", x + 3 * y, a))


def test_the_typed_proof_is_what_the_checker_accepted():
    result = prove(HALVING, seconds=math.inf)
    assert len(result.proof.lemmas) > 1
    assert to_json(result.proof) == result.certificate == to_json(from_json(result.certificate))


@pytest.fixture
def attempts(monkeypatch):
    """Each obligation that is searched, with the work that it is given."""
    made, search = [], Obligation.prove

    def recorded(obligation, budget):
        made.append((obligation.hypotheses, obligation.goals, obligation.cases, budget.work))
        return search(obligation, budget)

    monkeypatch.setattr(Obligation, "prove", recorded)
    return made


def test_a_resumed_search_repeats_no_round(attempts):
    search = ProofSearch(TOO_HARD)
    first = search.run(math.inf, rounds=1)
    assert first.reason.startswith("Open: ")
    assert len(attempts) == len(set(attempts)) > 0
    attempts.clear()
    assert search.run(math.inf, rounds=1) == first
    assert not attempts


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_the_proof_does_not_depend_on_when_time_ran_out(monkeypatch, attempts, share):
    clock = count()
    monkeypatch.setattr(budget, "monotonic", clock.__next__)
    whole = prove(HALVING, seconds=math.inf)
    ticks, needed = next(clock), len(attempts)
    attempts.clear()
    search = ProofSearch(HALVING)
    assert search.run(share * ticks).timed_out
    assert search.run(math.inf).certificate == whole.certificate
    assert len(attempts) <= needed + 1
