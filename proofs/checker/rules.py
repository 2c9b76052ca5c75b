"""The rules by which a fact may follow. Each is one function, and one line of `RULES`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from .formulas import (
    INDEX,
    PI,
    ZERO,
    IndexValue,
    Rational,
    Relation,
    apply,
    integer,
    minus,
    move,
    show,
    whole_number,
)
from .ledger import FactLedger
from .lemmas import LEMMAS
from .pi import pairs_needed
from .signs import ESTABLISHES, POSITIVE, read_signed
from .syntax import (
    Record,
    Rejected,
    read_entry,
    read_integer,
    read_list,
    read_record,
    read_relation,
    require,
)
from .theorem import AT_EVERY_INDEX, SOURCES, Statement, Theorem

ABSURD = Relation("<", ZERO, ZERO)


@dataclass(frozen=True)
class Situation:
    """Where a list of facts stands: in the proof of the last of `statements` at `target`."""

    theorem: Theorem
    statements: Sequence[Statement]
    target: IndexValue
    lowest: int | None
    """The facts are about every integer t ≥ lowest. None in a base case."""
    goal: Statement
    """The last of the statements, moved to the target."""
    ledger: FactLedger
    case: Relation | None = None

    def premises(self, fact: Record) -> list[Relation]:
        return [self.ledger.fact(number) for number in read_list(fact["premises"])]

    def position(self, data: object) -> IndexValue:
        """An index that is not before the start."""
        match data:
            case ["fixed", k] if read_integer(k) >= self.theorem.start:
                return IndexValue(read_integer(k), fixed=True)
            case ["shift", k] if self.lowest is not None:
                require(self.lowest + read_integer(k) >= self.theorem.start, "before the start")
                return IndexValue(read_integer(k))
        raise Rejected(f"not an index in range: {data!r:.60}")

    def is_before_target(self, position: IndexValue) -> bool:
        if position.fixed == self.target.fixed:
            return position.offset < self.target.offset
        return self.lowest is not None and position.offset < self.lowest + self.target.offset


def check_block(here: Situation, facts: object, wanted: Sequence[Relation]) -> None:
    """Each fact follows by its rule, and they reach all that is wanted or else an absurdity."""
    ledger = here.ledger
    for data in read_list(facts):
        rule = data.get("rule") if isinstance(data, dict) else None
        if not isinstance(rule, str) or rule not in RULES:
            raise Rejected(f"not a fact: {data!r:.60}")
        justify, keys = RULES[rule]
        fact = read_record(data, {"id", "claim", "rule", *keys})
        number, claim = read_integer(fact["id"]), read_relation(fact["claim"])
        require(number not in ledger.facts, f"there are two facts {number}")
        try:
            justify(here, claim, fact)
            # A goal that comes from cases has been shown to be defined in each of them.
            if claim in here.goal.conclusions and rule != "cases":
                ledger.require_defined(claim)
        except Rejected as reason:
            raise Rejected(f"fact {number}: {reason}") from None
        ledger.enter(number, claim)
    for goal in wanted:
        if goal not in ledger.claims and ABSURD not in ledger.claims:
            raise Rejected(f"{show(goal)} is not established")


def _given(here: Situation, claim: Relation, fact: Record) -> None:
    """A hypothesis of the theorem."""
    source = fact["source"]
    require(source in SOURCES, "no such kind of hypothesis")
    hypothesis = read_entry(here.theorem.hypotheses[str(source)], fact["number"])
    if source in AT_EVERY_INDEX:
        hypothesis = move(hypothesis, here.position(fact["at"]))
    else:
        require(fact["at"] is None, "this hypothesis has no index")
    require(claim == hypothesis, "this is not the hypothesis cited")
    here.ledger.require_defined(claim)


def _recall(here: Situation, claim: Relation, fact: Record) -> None:
    """An earlier lemma at any index, or this lemma at an earlier index."""
    premises = here.premises(fact)
    statement, position = read_entry(here.statements, fact["lemma"]), here.position(fact["at"])
    if fact["lemma"] == len(here.statements) - 1:
        earlier = here.is_before_target(position)
        require(earlier, "the induction hypothesis holds only at earlier indices")
    require(premises == [move(r, position) for r in statement.when], "its conditions are not met")
    instance = move(read_entry(statement.conclusions, fact["number"]), position)
    require(claim == instance, "this is not the statement cited")


def _when(here: Situation, claim: Relation, fact: Record) -> None:
    require(claim in here.goal.when, "this is not a condition of the statement")
    here.ledger.require_defined(claim)


def _index(here: Situation, claim: Relation, fact: Record) -> None:
    allowed = here.lowest is not None and claim == Relation("<=", integer(here.lowest), INDEX)
    require(allowed, "this is not the range of the index")


def _algebra(here: Situation, claim: Relation, fact: Record) -> None:
    """multiplier * (right - left) is identically the term, and the multiplier is positive."""
    multiplier, multiplier_sign = read_signed(fact["multiplier"], here.ledger)
    term, sign = read_signed(fact["term"], here.ledger)
    require(multiplier_sign == POSITIVE, "the multiplier is not positive")
    require(claim.op in ESTABLISHES[sign], "the term does not have the sign claimed")
    difference = minus(apply("*", multiplier, minus(claim.right, claim.left)), term)
    require(not here.ledger.value(difference).numerator, "the identity is false")


def _lemma(here: Situation, claim: Relation, fact: Record) -> None:
    """An instance of a listed lemma."""
    premises, name = here.premises(fact), fact["name"]
    if not isinstance(name, str) or name not in LEMMAS:
        raise Rejected(f"there is no lemma {name!r:.60}")
    lemma = LEMMAS[name]
    require(len(premises) == len(lemma.premises), f"{name} has other premises")
    if (values := lemma.instance(premises, claim)) is None:
        raise Rejected(f"this is not an instance of {name}")
    for letter in lemma.integers:
        require(here.ledger.is_integer(values[letter]), f"{name} needs an integer")
    for letter in lemma.numerals:
        require((whole_number(values[letter]) or 0) >= 1, f"{name} needs a numeral")


def _pi(here: Situation, claim: Relation, fact: Record) -> None:
    """r < π or π < r, for a rational r."""
    match claim:
        case Relation("<", Rational(bound), right) if right == PI:
            pairs = pairs_needed(bound, is_lower=True)
        case Relation("<", left, Rational(bound)) if left == PI:
            pairs = pairs_needed(bound, is_lower=False)
        case _:
            pairs = None
    require(pairs, "this is not a rational bound on π that its first 100 decimals confirm")


def _cases(here: Situation, claim: Relation, fact: Record) -> None:
    """The claim follows both from a <= b and from b < a."""
    on, proofs = read_relation(fact["on"]), read_list(fact["cases"])
    require(on.op == "<=" and len(proofs) == 2, "the cases must be a <= b and b < a")
    for case, facts in zip((on, Relation("<", on.right, on.left)), proofs, strict=True):
        check_block(replace(here, ledger=here.ledger.branch(), case=case), facts, [claim])


def _case(here: Situation, claim: Relation, fact: Record) -> None:
    require(claim == here.case, "this is not the case at hand")


RULES: Mapping[str, tuple[Callable[[Situation, Relation, Record], None], tuple[str, ...]]] = {
    "given": (_given, ("source", "number", "at")),
    "recall": (_recall, ("lemma", "number", "at", "premises")),
    "when": (_when, ()),
    "index": (_index, ()),
    "algebra": (_algebra, ("multiplier", "term")),
    "lemma": (_lemma, ("name", "premises")),
    "pi": (_pi, ()),
    "cases": (_cases, ("on", "cases")),
    "case": (_case, ()),
}
"""For each rule: what rejects a claim that does not follow by it, and its other keys."""
