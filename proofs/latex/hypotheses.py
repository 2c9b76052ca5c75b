"""The hypotheses that a statement needs: none that always holds, or that the others imply."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from proofs.derivation.vectors import gram_conditions
from proofs.formula.tree import ZERO, Expr, Named, Op, Rel, Term, depends_on_index, walk
from proofs.formula.tree import sequence_names as sequences_in
from proofs.latex.printer import Printer
from proofs.latex.theorem import abbreviations
from proofs.laws.conditions import has_side_condition
from proofs.prover import Certified, prove
from proofs.study.conjecture import Conjecture, Recurrence

_LAYOUT = re.compile(r"\\(?:left|right|[bB]igg?[lr]?)(?![A-Za-z])|\\[,;! ]|\s")
_BARS = re.compile(r"\\[lr]?Vert|\\\|")
_NORM = r"‖[^‖]+‖(?:_2|_\{2\})?(?:\^2|\^\{2\})?"
_SIZE = re.compile(rf"{_NORM}|\\mathbb\{{E\}}(?:{_NORM}|\[{_NORM}\]|\({_NORM}\))")


def without_needless(printer: Printer, conjecture: Conjecture) -> Conjecture:
    """An equivalent conjecture, in which the conditions on parameters are all under `assume`."""
    steady = [relation for relation in conjecture.when if not depends_on_index(relation)]
    when = tuple(relation for relation in conjecture.when if relation not in steady)
    recurrence = conjecture.recurrence
    given = list(dict.fromkeys((*conjecture.assume, *steady)))
    assume, always = [*given], list(dict.fromkeys(recurrence.always))
    of_any_vectors = () if conjecture.setting else gram_conditions(*given)
    for group in (assume, always):
        for relation in [*group]:
            premises = [r for r in (*assume, *(always if group is always else ())) if r != relation]
            # A proof may use an abbreviation that only this relation brings in.
            kept = abbreviations((*premises, *when, *conjecture.statement))
            if set(abbreviations([relation])) <= {*kept} and (
                relation in of_any_vectors
                or _is_sign_of_a_norm(printer, relation)
                or _follows(conjecture, relation, premises)
            ):
                group.remove(relation)
    return replace(
        conjecture,
        assume=tuple(assume if assume == given else _in_chains(assume)),
        when=when,
        recurrence=replace(recurrence, always=tuple(always)),
    )


def _is_sign_of_a_norm(printer: Printer, relation: Rel) -> bool:
    def is_size(formula: Expr) -> bool:
        match formula:
            case Op("norm"):
                return not any(map(has_side_condition, walk(formula)))
            case Named(_, inner) | Op("mean", (inner,)):
                return is_size(inner)
            case Op("^", (base, _)):
                return formula == base**2 and is_size(base)
            case Term(name) if name in printer.spellings:
                return bool(_SIZE.fullmatch(_BARS.sub("‖", _LAYOUT.sub("", printer(formula)))))
        return False

    rising = relation.ascending()
    return (rising.op, rising.left) == ("<=", ZERO) and is_size(rising.right)


def _follows(conjecture: Conjecture, goal: Rel, others: Iterable[Rel]) -> bool:
    """Never from a premise that needs the goal to make sense, as η ≤ 1/L needs L > 0."""
    setting = conjecture.setting
    if setting and not setting.is_plain(goal):
        return False
    plain = [relation for relation in others if not setting or setting.is_plain(relation)]
    safe = [relation for relation in plain if not any(map(has_side_condition, walk(relation)))]

    def implied(goals: Sequence[Rel], premises: Sequence[Rel]) -> bool:
        moving = tuple(r for r in premises if depends_on_index(r) or sequences_in(r))
        steady = tuple(r for r in premises if r not in moving)
        recurrence = Recurrence(conjecture.recurrence.start, always=moving)
        hypotheses = steady, conjecture.integers, recurrence, conjecture.index
        return _is_proved(Conjecture("needless", tuple(goals), (), *hypotheses))

    if not implied([goal], plain):
        return False
    sides = [side for r in plain if r not in safe for side in (r.left, r.right)]
    return not sides or implied([Rel("==", x, x) for x in sides], safe) or implied([goal], safe)


@lru_cache(maxsize=1024)
def _is_proved(conjecture: Conjecture) -> bool:
    """The work is counted and the time is not, so every machine writes the same statement."""
    return isinstance(prove(conjecture, seconds=math.inf, rounds=0), Certified)


def _in_chains(relations: Sequence[Rel]) -> Iterable[Rel]:
    """With `0 < μ` next to `μ < L/18`, once the `μ ≤ L/2` between them has gone."""
    waiting = [*relations]
    while waiting:
        yield (last := waiting.pop(0))
        waiting.sort(key=lambda r: (r.left, r.op[0]) != (last.right, last.op[0]))
