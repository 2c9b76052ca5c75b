"""The rules by which a fact may follow. Each is one function, and one line of `RULES`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from .formulas import (
    EXTREMA,
    INDEX,
    PI,
    ZERO,
    Aggregation,
    Application,
    Formula,
    FreeVariable,
    Rational,
    Relation,
    apply,
    children,
    head,
    integer,
    minus,
    move,
    show,
    split_offset,
    substitute,
    term_at,
    whole_number,
)
from .ledger import FactLedger
from .lemmas import LEMMAS
from .series import exp_terms_needed, pairs_needed
from .signs import ESTABLISHES, POSITIVE, read_signed
from .syntax import (
    Record,
    Rejected,
    read_entry,
    read_formula,
    read_integer,
    read_list,
    read_name,
    read_record,
    read_relation,
    require,
)
from .termwise import between_terms
from .theorem import AT_EVERY_INDEX, SOURCES, Statement, Theorem

ABSURD = Relation("<", ZERO, ZERO)


@dataclass(frozen=True)
class Situation:
    """Where a list of facts stands: in the proof of the last of `statements` at `target`."""

    theorem: Theorem
    definitions: Mapping[str, Formula]
    statements: Sequence[Statement]
    target: Formula
    """A number in a base case. In the step t + 1, or t if there are no bases."""
    lowest: int | None
    """The facts are about every integer t ≥ lowest. None in a base case."""
    when: Sequence[Relation]
    """The conditions of the last of the statements, moved to the target."""
    goals: Sequence[Relation]
    """These enter the ledger only if they are defined."""
    ledger: FactLedger
    assumed: Sequence[Relation] = ()
    """What the innermost block assumes."""

    def formula(self, data: object) -> Formula:
        return read_formula(data, self.ledger.variables)

    def premises(self, numbers: object) -> list[Relation]:
        return [self.ledger.fact(number) for number in read_list(numbers)]

    def position(self, data: object, *, earlier: bool = False) -> Formula:
        """An index that is not before the start and, if `earlier`, is before the target."""
        start = self.theorem.start
        match data:
            case ["fixed", k] if read_integer(k) >= start:
                index: Formula = integer(read_integer(k))
            case ["shift", k] if self.lowest is not None:
                require(self.lowest + read_integer(k) >= start, "before the start")
                index = apply("+", INDEX, integer(read_integer(k))) if k else INDEX
            case ["at", formula, bounds]:
                self.ledger.require_integers(index := self.formula(formula))
                needed = [Relation("<=", integer(start), index)]
                needed += [Relation("<", index, self.target)] * earlier
                require(self.premises(bounds) == needed, "the index is not shown to be in range")
                return index
            case _:
                raise Rejected(f"not an index in range: {data!r:.60}")
        in_time = not earlier or self._is_before_target(index)
        require(in_time, "the induction hypothesis holds only at earlier indices")
        return index

    def _is_before_target(self, index: Formula) -> bool:
        """For a number, or t plus a number."""
        (base, offset), (target_base, target_offset) = map(split_offset, (index, self.target))
        if base == target_base:
            return offset < target_offset
        return self.lowest is not None and offset < self.lowest + target_offset

    def over(self, name: object, aggregate: Aggregation) -> tuple["Situation", FreeVariable]:
        """Inside a block about a fresh integer in the aggregate's range, and that integer."""
        k = FreeVariable(read_name(name))
        assumed = (Relation("<=", aggregate.low, k), Relation("<=", k, aggregate.high))
        return replace(self, ledger=self.ledger.over(k, aggregate), assumed=assumed), k


def check_block(here: Situation, facts: object, wanted: Sequence[Relation]) -> None:
    """Each fact follows by its rule, and they reach all that is wanted or else an absurdity."""
    ledger = here.ledger
    for data in read_list(facts):
        rule = data.get("rule") if isinstance(data, dict) else None
        if not isinstance(rule, str) or rule not in RULES:
            raise Rejected(f"not a fact: {data!r:.60}")
        justify, keys = RULES[rule]
        optional = "values" if rule == "recall" else None
        fact = read_record(data, {"id", "claim", "rule", *keys}, optional)
        number, claim = read_integer(fact["id"]), read_relation(fact["claim"], ledger.variables)
        require(number not in ledger.facts, f"there are two facts {number}")
        try:
            justify(here, claim, fact)
            # These two reach the claim in blocks of their own, which show it to be defined.
            if claim in here.goals and rule not in ("cases", "attained"):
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
        hypothesis = move(hypothesis, {INDEX: here.position(fact["at"])})
    else:
        require(fact["at"] is None, "this hypothesis has no index")
    require(claim == hypothesis, "this is not the hypothesis cited")
    here.ledger.require_defined(claim)


def _recall(here: Situation, claim: Relation, fact: Record) -> None:
    """An earlier lemma at any index, or this lemma at an earlier index."""
    premises, statement = (
        here.premises(fact["premises"]),
        read_entry(here.statements, fact["lemma"]),
    )
    index = here.position(fact["at"], earlier=fact["lemma"] == len(here.statements) - 1)
    values = [here.formula(value) for value in read_list(fact["values"])]
    require(len(values) == len(statement.variables), "each variable needs one value")
    here.ledger.require_integers(*values)
    put: dict[Formula, Formula] = {INDEX: index}
    put.update(zip(map(FreeVariable, statement.variables), values, strict=True))
    require(premises == [move(r, put) for r in statement.when], "its conditions are not met")
    instance = move(read_entry(statement.conclusions, fact["number"]), put)
    require(claim == instance, "this is not the statement cited")
    # An index or a value may itself be undefined, and then so is a formula that it is put into.
    if all(map(here.ledger.is_defined, put.values())):
        here.ledger.note_defined(claim)


def _unfold(here: Situation, claim: Relation, fact: Record) -> None:
    """A defined sequence at any index is its formula there."""
    name, index = read_name(fact["name"]), here.formula(fact["index"])
    require(name in here.definitions, f"{name} has no definition")
    here.ledger.require_integers(index)
    meaning = substitute(here.definitions[name], {INDEX: index})
    require(claim == Relation("==", term_at(name, index), meaning), "this is not the definition")


def _when(here: Situation, claim: Relation, fact: Record) -> None:
    require(claim in here.when, "this is not a condition of the statement")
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
    premises, name = here.premises(fact["premises"]), fact["name"]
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


def _congruence(here: Situation, claim: Relation, fact: Record) -> None:
    """The two sides differ only in parts that the premises say are equal."""
    premises = here.premises(fact["premises"])
    require(all(r.op == "==" for r in [claim, *premises]), "these are not all equations")
    equal = {pair for r in premises for pair in ((r.left, r.right), (r.right, r.left))}

    def alike(a: Formula | Relation, b: Formula | Relation) -> bool:
        return (a, b) in equal or (head(a) == head(b) and all(map(alike, children(a), children(b))))

    require(alike(claim.left, claim.right), "the two sides differ in more than the premises")


def _exp(here: Situation, claim: Relation, fact: Record) -> None:
    """r < exp(x) or exp(x) < r, for rationals r and x ≥ 0."""
    match claim:
        case Relation("<", Rational(bound), Application("exp", (Rational(x),))):
            terms = exp_terms_needed(x, bound, is_lower=True)
        case Relation("<", Application("exp", (Rational(x),)), Rational(bound)):
            terms = exp_terms_needed(x, bound, is_lower=False)
        case _:
            terms = None
    require(terms, "this is not a rational bound on exp that its series confirms")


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
    on, proofs = read_relation(fact["on"], here.ledger.variables), read_list(fact["cases"])
    require(on.op == "<=" and len(proofs) == 2, "the cases must be a <= b and b < a")
    for case, facts in zip((on, Relation("<", on.right, on.left)), proofs, strict=True):
        check_block(replace(here, ledger=here.ledger.branch(), assumed=[case]), facts, [claim])


def _case(here: Situation, claim: Relation, fact: Record) -> None:
    require(claim in here.assumed, "this is not the case at hand")


def _termwise(here: Situation, claim: Relation, fact: Record) -> None:
    """Sums, or products, over one range compare as their terms do."""
    over = _aggregate(here.formula(fact["over"]), ("sum", "prod"))
    inside, k = here.over(fact["variable"], over)
    needs_a_term = claim.op == "<" and not (over.op == "prod" and claim.left == ZERO)
    nonempty = [Relation("<=", over.low, over.high)] * needs_a_term
    require(here.premises(fact["premises"]) == nonempty, "only a strict claim needs low <= high")
    check_block(inside, fact["block"], between_terms(claim, over, k))


def _attained(here: Situation, claim: Relation, fact: Record) -> None:
    """The claim follows from some term being the minimum or maximum, whichever term that is."""
    over = _aggregate(here.formula(fact["over"]), EXTREMA)
    nonempty = [Relation("<=", over.low, over.high)]
    require(here.premises(fact["premises"]) == nonempty, "the range may be empty")
    inside, k = here.over(fact["variable"], over)
    assumed = (*inside.assumed, Relation("==", over, over.term(k)))
    check_block(replace(inside, assumed=assumed), fact["block"], [claim])


def _defined(here: Situation, claim: Relation, fact: Record) -> None:
    """X == X, for an aggregate X whose terms the block shows to be defined."""
    over = claim.left
    if not isinstance(over, Aggregation) or claim != Relation("==", over, over):
        raise Rejected("this is not X == X for a sum, product, minimum or maximum")
    inside, k = here.over(fact["variable"], over)
    goal = Relation("==", term := over.term(k), term)
    inside.ledger.claims.discard(goal)  # Outside the block it needed no domain.
    check_block(replace(inside, goals=[goal]), fact["block"], [])
    if not inside.ledger.claims & {goal, ABSURD}:
        inside.ledger.require_defined(term)
    here.ledger.require_range(over)
    here.ledger.note_defined(over)


def _aggregate(formula: Formula, ops: Sequence[str]) -> Aggregation:
    if not (isinstance(formula, Aggregation) and formula.op in ops):
        raise Rejected(f"{show(formula)} is not a {' or a '.join(ops)}")
    return formula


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
    "exp": (_exp, ()),
    "unfold": (_unfold, ("name", "index")),
    "congruence": (_congruence, ("premises",)),
    "termwise": (_termwise, ("over", "variable", "block", "premises")),
    "attained": (_attained, ("over", "variable", "block", "premises")),
    "defined": (_defined, ("variable", "block")),
}
"""For each rule: what rejects a claim that does not follow by it, and its other keys."""
