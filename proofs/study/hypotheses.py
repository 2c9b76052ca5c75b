"""Hypotheses, with what stands round each put where it belongs.

In `x_{t+1} ≤ q x_t for t ≥ 1, where 0 < q < 1` the range belongs to the step, and the condition on
q to `assume`.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from proofs.errors import InputError
from proofs.formula.text import chains, text
from proofs.formula.tree import (
    Num,
    Rel,
    T,
    Term,
    at,
    depends_on_index,
    guarded,
    has_moving_term,
    sequence_names,
    shift,
    terms,
)
from proofs.formula.tree import whole_number as whole
from proofs.language.conditions import Conditions
from proofs.language.limits import MAX_OFFSET
from proofs.language.sentences import Qualifier, Sentence
from proofs.study.indices import existence, first_met, floors_of, is_never_met
from proofs.study.reader import Reader, reading
from proofs.study.schema import Source
from proofs.study.setting import Setting


class Ranged(NamedTuple):
    """Relations that hold from an index on."""

    relations: tuple[Rel, ...]
    first: int | None
    """None when the text names no index."""
    key: str


def is_range(relation: Rel) -> bool:
    """Whether this only says how large the index is."""
    sides = {relation.left, relation.right}
    return T in sides and not sequence_names(relation) and not depends_on_index(*sides - {T})


def first_index(relation: Rel) -> int | None:
    """The 1 of `t ≥ 1` or `t > 0`."""
    rel = relation.ascending()
    bound = rel.left.value if isinstance(rel.left, Num) else whole(rel.left)
    if rel.right != T or rel.op == "==" or bound is None:
        return None
    return math.ceil(bound) if rel.op == "<=" else math.floor(bound) + 1


@dataclass
class Hypotheses:
    """Collects the conditions that stand beside the hypotheses of a study, or of one claim."""

    reader: Reader
    parameters: Conditions = field(default_factory=Conditions)
    initial: list[Rel] = field(default_factory=list)
    always: list[Ranged] = field(default_factory=list)
    last_steps: list[Rel] = field(default_factory=list)
    """The bounds like t ≤ T − 1 that stand beside the lines of a method."""

    def assume(self, sources: Iterable[Source]) -> None:
        for sentence in self.reader.sentences(sources, "assume"):
            if self.reader.let and self._is_about_the_run(sentence):
                continue
            # `assume` takes no index, and the checks say where such a relation belongs.
            found = replace(sentence.main, relations=())
            self.parameters += found + Conditions(self._conditional(sentence, "assume"))
            for qualifier in sentence.qualifiers:
                if sentence.main.relations:
                    self._refuse_bound_names(qualifier, "assume")
                if qualifier.role != "if" or not self._is_implication(sentence, "assume"):
                    self.parameters += qualifier.conditions

    def _is_about_the_run(self, sentence: Sentence) -> bool:
        """File a theorem's `‖g_t‖ ≤ G` under `always`, and its `‖x[0]‖ ≤ R` under `initial`."""
        relations, stepped = sentence.main.relations, self.reader.vocabulary.indexed
        if not (stepped and relations and all(map(sequence_names, relations))):
            return False
        if sentence.main != Conditions(relations):
            return False
        if has_moving_term(*relations):
            self.always.append(self._ranged(sentence, "assume"))
        elif sentence.qualifiers:
            return False
        else:
            self.initial += relations
        return True

    def when(self, sources: Iterable[Source], key: str) -> Conditions:
        """Conditions at one index. What is said for all t joins `always`."""
        found = Conditions()
        for sentence in self.reader.sentences(sources, key):
            moving = has_moving_term(*sentence.main.relations)
            if moving and any(map(_quantifies_index, sentence.qualifiers)):
                self.always.append(self._ranged(sentence, key))
                continue
            found += replace(sentence.main, relations=self._conditional(sentence, key))
            for qualifier in sentence.qualifiers:
                if sentence.main.relations:
                    self._refuse_bound_names(qualifier, key)
                if qualifier.role != "if" or not self._is_implication(sentence, key):
                    found += qualifier.conditions
        return found

    def ranged(self, sources: Iterable[Source], key: str) -> list[Ranged]:
        """Relations that hold at every index, or from one on."""
        entries = [self._ranged(sentence, key) for sentence in self.reader.sentences(sources, key)]
        return [part for entry in entries for part in self._beginning_together(entry)]

    def _beginning_together(self, entry: Ranged) -> list[Ranged]:
        """In `g_t ≥ 0, a_t ≤ a_{t-1}` the first comparison may hold before the second can."""
        known = self.reader.vocabulary
        needs = (existence([relation], known.start or 0, {}) for relation in entry.relations)
        beginnings = {frozenset(filter(depends_on_index, own)) for own in needs}
        known.readings.key = entry.key
        if entry.first is None and len(beginnings) > 1:
            shown = " and ".join(chains(entry.relations, self.reader.index))
            if known.readings.takes_second(
                "beginning of a comparison",
                f"in {shown}, each comparison can hold as soon as its own terms exist, or only "
                "once all do; give each a list entry of its own, or state the range, as in "
                f"`for {self.reader.index} >= 1`",
            ):
                return [entry._replace(relations=(relation,)) for relation in entry.relations]
        return [entry]

    def first_terms(self, sources: Iterable[Source], key: str) -> list[Rel]:
        """Initial conditions, of which `x_t = 0 for t = 0, 1` is two."""
        found: list[Rel] = []
        for sentence in self.reader.knowing(first_terms=True).sentences(sources, key):
            ranges = self._ranges(sentence, key)
            relations = self._conditional(sentence, key)
            indices = _few_indices(ranges)
            if ranges and not indices:
                shown = " and ".join(chains(ranges, self.reader.index))
                message = f"{shown} is no short range; `initial` is for numbered terms"
                raise InputError(f"{message}, and `always` for all of them", key=key)
            found += [at(rel, n) for n in indices for rel in relations] if ranges else relations
        return found

    def beside_formulas(self) -> list[Ranged]:
        """Take in what stood beside the formulas read so far, and return their ranges."""
        ranges = []
        for key, qualifiers in self.reader.asides or []:
            with reading(key):
                sentence = self.reader.abbreviated(Sentence(qualifiers=qualifiers))
            ranges.append(self._ranged(sentence, key))
        return ranges

    def _ranged(self, sentence: Sentence, key: str) -> Ranged:
        firsts, others, index = [], [], self.reader.index
        for relation in self._ranges(sentence, key):
            if (first := first_index(relation)) is not None:
                firsts.append(first)
            elif self._ends_a_method(relation, sentence, key):
                self.last_steps.append(relation)
            elif sentence.main.relations:
                others += [] if self._goes_on(relation, key) else [relation]
            else:
                raise InputError(
                    f"{text(relation, index)} is no range that can stand here: this holds at every "
                    f"{index} from a numbered one on. Leave the bound out, and put it in the "
                    "claim's `when`; or state what holds elsewhere too, as in a if ... else b",
                    key=key,
                )
        relations = tuple(guarded(rel, others) for rel in self._conditional(sentence, key))
        return Ranged(relations, max(firsts, default=None), key)

    def _ends_a_method(self, bound: Rel, sentence: Sentence, key: str) -> bool:
        """A line goes on for every t, which changes no term up to the end of its range."""
        rel, signs = bound.ascending(), {own.op for own in sentence.main.relations}
        is_line = bool(self.reader.let) and key == "recurrence.step" and signs == {"=="}
        return is_line and rel.left == T and rel.op != "=="

    def _goes_on(self, bound: Rel, key: str) -> bool:
        """Whether a range that ends only says where the paper's run stops. A claim about every t
        is then meant up to there, and must not be refuted by what comes later."""
        rel, readings = bound.ascending(), self.reader.vocabulary.readings
        readings.key, index = key, self.reader.index
        return (
            rel.left == T
            and rel.op != "=="
            and readings.takes_second(
                "end of a range",
                f"what is stated for {text(bound, index)} can leave later terms free, or go on "
                f"for every {index}; leave the bound out if it goes on, and else bound {index} in "
                "the claim's `when`",
            )
        )

    def _ranges(self, sentence: Sentence, key: str) -> list[Rel]:
        """The bounds on the index. Every other condition is filed where it belongs."""
        if sentence.main.integers or sentence.main.reals:
            raise InputError(MARKS_BELONG, key=key)
        ranges: list[Rel] = []
        for qualifier in sentence.qualifiers:
            self._refuse_bound_names(qualifier, key)
            conditions = qualifier.conditions
            ranges += filter(is_range, conditions.relations)
            if qualifier.role == "if" and self._is_implication(sentence, key):
                continue
            self.parameters += Conditions((), conditions.integers, conditions.reals)
            for relation in (rel for rel in conditions.relations if not is_range(rel)):
                self._file(relation, qualifier, sentence, key)
        return ranges

    def _file(self, relation: Rel, qualifier: Qualifier, sentence: Sentence, key: str) -> None:
        if not depends_on_index(relation):
            if sequence_names(relation):
                self.initial.append(relation)
            else:
                self.parameters += Conditions((relation,))
        elif qualifier.role in ("where", "beside") and not key.endswith(".initial"):
            firsts = (first_index(r) for r in sentence.conjunction.relations if is_range(r))
            first = max((first for first in firsts if first is not None), default=None)
            self.always.append(Ranged((relation,), first, key))
        else:
            raise InputError(
                f"{text(relation, self.reader.index)} can be assumed at every index, or say at "
                "which ones this holds; move it to `always`, or state both cases, as in "
                "a if ... else b",
                key=key,
            )

    def _conditional(self, sentence: Sentence, key: str) -> tuple[Rel, ...]:
        if self._is_implication(sentence, key):
            return tuple(guarded(rel, _tests(sentence)) for rel in sentence.main.relations)
        return sentence.main.relations

    def _is_implication(self, sentence: Sentence, key: str) -> bool:
        """Whether `A if B` leaves B open. Papers also write it when B is assumed."""
        tests = [test for test in _tests(sentence) if test not in self.parameters.relations]
        readings = self.reader.vocabulary.readings
        readings.key, shown = key, " and ".join(chains(_tests(sentence), self.reader.index))
        topic = f"if {shown}"
        if not tests or not sentence.main.relations:
            return topic in readings.second
        return readings.takes_second(
            topic,
            f"`if {shown}` can assume that, or only say when the rest holds; state it as a "
            "condition of its own, or state both cases, as in a if ... else b",
        )

    def _refuse_bound_names(self, qualifier: Qualifier, key: str) -> None:
        if qualifier.bound:
            name = min(qualifier.bound)
            raise InputError(
                f"a hypothesis cannot be for all {name}, since a parameter has one value. If "
                f'{name} is the index, put index = "{name}" at the top; else write `where`',
                key=key,
            )


MARKS_BELONG = "integer(...), like real(...), belongs in `assume`, or in a claim's `when`"


def from_start(
    found: Iterable[Ranged],
    start: int,
    index: str,
    assume: Iterable[Rel] = (),
    setting: Setting | None = None,
) -> tuple[Rel, ...]:
    """The same relations for every t ≥ start: one that begins later is moved back.

    One that looks back begins at the first t at which its terms exist.
    """
    relations: list[Rel] = []
    floors = floors_of(assume)
    earlier = {name: n for name, n in setting.begins.items() if n < start} if setting else None
    for own, stated, key in found:
        needs = existence(own, start, floors, earlier)
        if any(map(is_never_met, needs)):
            raise InputError(
                f"a range here is empty, or has a term before the first index, {start}; make its "
                "limits and recurrence.start agree",
                key=key,
            )
        firsts = [first for first in map(first_met, needs) if first is not None]
        first = max(firsts, default=None) if stated is None else stated
        if first is not None and first < max(firsts, default=first):
            raise InputError(
                f"this is stated from {index} = {first}, where it looks back before the first "
                f"index, {start}; make the range and recurrence.start agree",
                key=key,
            )
        lag = 0 if first is None else first - start
        if lag < 0 and not all(map(_bounds_one_term, own)):
            raise InputError(
                f"this is stated from {index} = {first}, but the sequences start at {start}; "
                "make the range and recurrence.start agree",
                key=key,
            )
        if lag > 0 and (not own or lag > MAX_OFFSET):
            raise InputError(
                f"this is stated from {index} = {first}, but the sequences start at {start}; make "
                "the two agree, or state the earlier values too, as in a if ... else b",
                key=key,
            )
        moved = [shift(relation, max(lag, 0)) for relation in own]
        guards = existence(moved, start, floors, earlier)
        relations += (guarded(relation, guards) for relation in moved)
    return tuple(relations)


def implied_start(steps: Sequence[Ranged], initial: Sequence[Rel]) -> int | None:
    """Where the sequences start when `start` is left out and every step has its range."""
    firsts = [step.first - _look_back(step) for step in steps if step.first is not None]
    if not firsts or len(firsts) < len(steps):
        return None
    return min(firsts + [term.offset for term in terms(*initial) if term.fixed])


def _look_back(step: Ranged) -> int:
    return max((first_met(need) or 0 for need in existence(step.relations, 0, {})), default=0)


def _tests(sentence: Sentence) -> list[Rel]:
    found = (qualifier.conditions for qualifier in sentence.qualifiers if qualifier.role == "if")
    return [rel for conditions in found for rel in conditions.relations if not is_range(rel)]


def _quantifies_index(qualifier: Qualifier) -> bool:
    ranges = qualifier.conditions.natural or any(map(is_range, qualifier.conditions.relations))
    return (qualifier.role == "all" and not qualifier.bound) or (qualifier.role == "for" and ranges)


def _bounds_one_term(relation: Rel) -> bool:
    """Such a relation says nothing about later terms, so its range may begin too early."""
    term, *others = sorted((relation.left, relation.right), key=lambda side: isinstance(side, Num))
    return isinstance(term, Term) and not term.offset and isinstance(others[0], Num)


def _few_indices(ranges: Sequence[Rel]) -> range:
    """The indices of a short range with numbered ends, or else none."""
    lows, highs = [], []
    for rel in map(Rel.ascending, ranges):
        bound = whole(rel.left if rel.right == T else rel.right)
        if bound is None:
            return range(0)
        if rel.op == "==" or rel.right == T:
            lows.append(bound + (rel.op == "<"))
        if rel.op == "==" or rel.left == T:
            highs.append(bound - (rel.op == "<"))
    short = lows and highs and min(highs) - max(lows) <= MAX_OFFSET
    return range(max(lows), min(highs) + 1) if short else range(0)
