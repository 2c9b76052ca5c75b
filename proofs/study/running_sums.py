"""Sums, products and extrema as running sequences, which take one operation a step.

Nothing here is trusted: a proof has to derive each first value and step from the sequence's
meaning, and a counterexample is replayed on the sums themselves.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, product

from proofs.formula.constants import folded, joined, over, signed_factors, summands, times
from proofs.formula.ratio import Ring
from proofs.formula.tree import (
    ONE,
    ZERO,
    BoundVariable,
    Expr,
    If,
    Named,
    Node,
    Op,
    Over,
    Rel,
    Sym,
    T,
    Term,
    TermAt,
    at,
    call,
    children,
    depends_on_index,
    expand,
    free_variables,
    lift,
    offset_by,
    rewrite,
    split_offset,
    substitute,
    term_at,
    walk,
    whole_number,
)
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint

MOST_WRITTEN_OUT, MOST_PRODUCTS = 8, 24
EMPTY = {"sum": ZERO, "prod": ONE}


@dataclass(frozen=True)
class Running:
    """The sequence whose term at t is `meaning`."""

    name: str
    meaning: Over
    lag: int
    """Its term at t runs up to t + lag."""
    first: Rel
    step: Rel
    ratio: Expr = ONE
    """The factor by which each summand grows from t to t + 1, in the user's terms."""


@dataclass(frozen=True)
class Lowered:
    conjecture: Conjecture
    """An `Over` remains only where no running sequence gives it, as in a window's maximum."""
    sequences: tuple[Running, ...] = ()
    """Each after those that its step needs."""
    horizon: Expr | None = None
    """If the claim had no t, the index such as T + 1 that its last `when` sets t equal to."""
    hints: tuple[Hint, ...] = ()
    provided: tuple[Rel, ...] = ()
    """Conditions on limits under which the values are the sums', as start ≤ m for a sum from m."""

    @property
    def meanings(self) -> dict[str, Expr]:
        return {sequence.name: sequence.meaning for sequence in self.sequences}

    def restored(self, node: Node) -> Node:
        """The formula with sums in place of the running sequences."""
        return _restored(node, self.meanings)

    def term_for(self, total: Over) -> Expr | None:
        """The term of a running sequence that this is, at whatever index."""
        for sequence in self.sequences:
            index = plus_offset(total.high, -sequence.lag)
            meaning = replace(as_total(at(sequence.meaning, index)), high=total.high)
            if _same(expand(meaning), total):
                return term_at(sequence.name, index)
        return None


def lowered(conjecture: Conjecture, hints: Sequence[Hint] = ()) -> Lowered | None:
    """The conjecture and its hints on running sequences. None if they need none, nor a horizon."""
    claims = (Hint(conjecture.statement, conjecture.when), *hints)
    relations = [*conjecture.recurrence.relations, *(r for c in claims for r in _relations(c))]
    if not any(isinstance(node, Over | TermAt) for node in walk(*relations)):
        return None
    # One sequence serves all upper limits of a sum, so the least of them has to be known first.
    lags: dict[Over, int] = {}
    while True:
        known = dict(lags)
        result = _Lowering(conjecture, lags, _names(*relations, *conjecture.assume)).of(claims)
        if lags == known:
            return result


def summand(total: Over, index: Expr) -> Expr:
    return substitute(total.body, {total.variable: index})


def combined(name: str, earlier: Expr, last: Expr) -> Expr:
    """An aggregate of one more term."""
    if name in EMPTY:
        return earlier + last if name == "sum" else earlier * last
    return call(name.removesuffix("_over"), earlier, last)


def width(total: Over) -> int | None:
    """How many terms there are, if that is a number. It is negative if the limits cross."""
    difference = Ring().ratio(total.high - total.low).constant
    return None if difference is None else int(difference) + 1


def plus_offset(index: Expr, offset: int) -> Expr:
    base, own = split_offset(index)
    return lift(own + offset) if base is None else offset_by(base, own + offset)


def _relations(hint: Hint) -> tuple[Rel, ...]:
    return (*hint.statement, *hint.when)


def _names(*nodes: Rel) -> set[str]:
    return {n.name for n in walk(*nodes) if isinstance(n, Sym | Term | TermAt | Named)}


def _restored(node: Node, meanings: dict[str, Expr]) -> Node:
    def rule(expr: Expr) -> Expr:
        if not (isinstance(expr, Term | TermAt) and expr.name in meanings):
            return expr
        if isinstance(expr, TermAt):
            return _tidy(at(meanings[expr.name], expr.index))
        return _tidy(at(meanings[expr.name], expr.offset if expr.fixed else T + expr.offset))

    return rewrite(node, rule)


def _tidy(expr: Expr) -> Expr:
    """With the whole numbers in each limit added up."""

    def rule(part: Expr) -> Expr:
        if isinstance(part, Over):
            return replace(part, low=plus_offset(part.low, 0), high=plus_offset(part.high, 0))
        return part

    return rewrite(expr, rule)


def canonical(expr: Expr) -> Expr:
    """The same for formulas that differ only in the names of their bound variables."""

    def rule(part: Expr) -> Expr:
        if not isinstance(part, Over):
            return part
        variable = BoundVariable(f"#{sum(isinstance(node, Over) for node in walk(part.body))}")
        return replace(part, body=summand(part, variable), variable=variable)

    return rewrite(expr, rule)


@dataclass
class _Lowering:
    conjecture: Conjecture
    lags: dict[Over, int]
    """For each summand and lower limit, the n for which the term at t runs up to t + n."""
    taken: set[str]
    sequences: dict[Expr, Running] = field(default_factory=dict)
    provided: list[Rel] = field(default_factory=list)

    @property
    def start(self) -> int:
        return self.conjecture.recurrence.start

    def of(self, claims: Sequence[Hint]) -> Lowered:
        given = self.conjecture.recurrence
        initial, step, always = map(self._all, (given.initial, given.step, given.always))
        (claim, horizon), *hints = (
            _at_horizon(Hint(self._all(c.statement), self._all(c.when))) for c in claims
        )
        assume = self._all(self.conjecture.assume)
        running = tuple(self.sequences.values())
        recurrence = replace(
            given,
            initial=(*initial, *(sequence.first for sequence in running)),
            step=(*step, *(sequence.step for sequence in running)),
            always=always,
        )
        return Lowered(
            replace(
                self.conjecture,
                statement=claim.statement,
                when=claim.when,
                assume=assume,
                recurrence=recurrence,
            ),
            running,
            horizon,
            tuple(hint for hint, _ in hints),
            tuple(dict.fromkeys(self.provided)),
        )

    def _all(self, relations: Sequence[Rel]) -> tuple[Rel, ...]:
        return tuple(map(self._relation, relations))

    def _relation(self, relation: Rel) -> Rel:
        return Rel(relation.op, self._formula(relation.left), self._formula(relation.right))

    def _formula(self, expr: Expr) -> Expr:
        match expr:
            case Over():
                return self._total(_tidy(expand(expr)))
            case Op(name, args):
                return Op(name, tuple(map(self._formula, args)))
            case If(condition, then, otherwise):
                return If(self._relation(condition), self._formula(then), self._formula(otherwise))
            case Named(name, body):
                return Named(name, self._formula(body))
            case TermAt(name, index):
                return term_at(name, expand(index))
        return expr

    def _total(self, total: Expr) -> Expr:
        assert isinstance(total, Over)
        if (terms := width(total)) is not None and (terms <= 1 or depends_on_index(total.low)):
            return self._written_out(total, terms)
        if depends_on_index(total.body) or _has_kernel_at_horizon(total):
            return self._convolution(total)
        if depends_on_index(total.low):
            return self._window(total)
        return self._prefix(total)

    def _written_out(self, total: Over, terms: int) -> Expr:
        if terms > MOST_WRITTEN_OUT:
            return total if depends_on_index(total.body) else self._window(total)
        if terms <= 0:
            return EMPTY.get(total.name, total)
        value, *others = (summand(total, plus_offset(total.low, n)) for n in range(terms))
        for other in others:
            value = combined(total.name, value, other)
        return self._formula(value)

    def _window(self, total: Over) -> Expr:
        """A sum between two moving limits is a difference of sums from the start."""
        if total.name != "sum" or depends_on_index(total.body):
            return total
        first = lift(self.start)
        self.provided += [Rel("<=", first, total.low), Rel("<=", total.low, total.high + 1)]
        ends = (total.high, plus_offset(total.low, -1))
        whole, before = (self._prefix(replace(total, low=first, high=end), -1) for end in ends)
        return whole - before

    def _prefix(self, total: Over, lag: int | None = None) -> Expr:
        """An aggregate from a fixed lower limit, of terms that do not depend on t."""
        family = replace(total, high=T)
        key = canonical(family)
        assert isinstance(key, Over)
        base, offset = split_offset(total.high)
        known = self.lags.setdefault(key, self._natural_lag(total))
        if base is None and offset - known < self.start:
            return self._written_out(total, width(total) or 0) if width(total) else total
        if base == T and lag is None:
            self.lags[key] = known = min(known, offset)
        index, high = plus_offset(total.high, -known), offset_by(T, known)
        if base not in (T, None):
            self.provided.append(Rel("<=", lift(self.start), index))
        low = whole_number(total.low)
        if total.name not in EMPTY and (low is None or self.start + known < low):
            # The first terms would be extrema of nothing, so they repeat the first real one.
            high = call("max", total.low, high)
            self.provided.append(Rel("<=", total.low, total.high))
        return term_at(self._running(replace(total, high=high), known), index)

    def _natural_lag(self, total: Over) -> int:
        """A sum begins empty, and an extremum with one term, unless that is far from t."""
        low, usual = whole_number(total.low), -1 if total.name in EMPTY else 0
        has_terms = any(isinstance(node, Term | TermAt) for node in walk(total.body))
        late = 0 if low is None else low - self.start
        return usual + late if late == 1 or (has_terms and late < 0) else usual

    def _running(self, meaning: Over, lag: int, ratio: Expr = ONE) -> str:
        key = canonical(meaning)
        if key in self.sequences:
            return self.sequences[key].name
        letter = {"sum": "S", "prod": "P"}.get(meaning.name, "M")
        name = next(f"{letter}{n}" for n in count(1) if f"{letter}{n}" not in self.taken)
        self.taken.add(name)
        newest, low = offset_by(T, lag + 1), whole_number(meaning.low)
        last = _undamped(self._formula(summand(as_total(at(meaning, T + 1)), newest)))
        after = combined(meaning.name, times(self._formula(ratio), Term(name)), last)
        if low is None or self.start + lag + 1 < low:
            after = If(Rel("<=", meaning.low, newest), after, Term(name))
        first = Rel("==", Term(name, self.start, fixed=True), self._first(meaning, lag))
        step = Rel("==", Term(name, 1), after)
        self.sequences[key] = Running(name, meaning, lag, first, step, ratio)
        return name

    def _first(self, meaning: Over, lag: int) -> Expr:
        total = replace(as_total(at(meaning, self.start)), high=lift(self.start + lag))
        terms = width(total)
        if terms is None:
            least = self.start + lag + (total.name in EMPTY)
            self.provided.append(Rel("<=", lift(least), total.low))
        if total.name not in EMPTY and (terms or 0) <= 0:
            return self._formula(summand(total, total.low))
        return self._written_out(total, terms or 0) if (terms or 0) <= MOST_WRITTEN_OUT else total

    def _convolution(self, total: Over) -> Expr:
        """A sum of products: a factor in t, a factor in k, and one that grows at a rate in t."""
        base, offset = split_offset(total.high)
        if total.name != "sum" or base is None:
            return total
        clock = base if _has_kernel_at_horizon(total) else T
        parts = _separated(total, clock)
        if parts is None or (depends_on_index(total.low) and any(r != ONE for *_, r in parts)):
            return total
        if base != clock and any(ratio != ONE for *_, ratio in parts):
            return total
        values = []
        for outer, inner, ratio in parts:
            if ratio == ONE:
                value = self._total(inner)
            else:
                value = term_at(*self._kernel_sequence(inner, clock, offset))
            values.append(times(self._formula(outer), value))
        return joined("+", values)

    def _kernel_sequence(self, total: Over, clock: Expr, offset: int) -> tuple[str, Expr]:
        """The sequence of a convolution, and the index at which it is this one."""
        moving = _with_clock(total, clock)
        for steps in range(3):
            for key, known in self.sequences.items():
                if _same(at(key, T + steps), moving):
                    return known.name, offset_by(clock, steps)
        growth = _growth(moving.body, moving.variable, T)
        assert growth is not None
        return self._running(moving, offset, growth), clock


def _undamped(term: Expr) -> Expr:
    """With 1 for the β^(t − t) in the newest term of a convolution."""

    def rule(expr: Expr) -> Expr:
        match expr:
            case Op("^" | "exp", (*_, exponent)) if Ring().ratio(exponent).is_zero:
                return ONE
        return expr

    return rewrite(term, rule)


def as_total(expr: Expr) -> Over:
    assert isinstance(expr, Over)
    return expr


def _same(first: Expr, second: Expr) -> bool:
    return canonical(folded(_tidy(first))) == canonical(folded(_tidy(second)))


def _mentions(expr: Expr, leaf: Expr) -> bool:
    if isinstance(leaf, BoundVariable):
        return leaf in free_variables(expr)
    return depends_on_index(expr) if leaf == T else leaf in walk(expr)


def _is_kernel(factor: Expr, variable: BoundVariable, clock: Expr) -> bool:
    mixed = _mentions(factor, variable) and _mentions(factor, clock)
    return mixed and _rate(factor, variable, clock) is not None


def _has_kernel_at_horizon(total: Over) -> bool:
    """As in the sum of β^(T − k) a[k] up to T, where T plays the part of t."""
    base, _ = split_offset(total.high)
    if not isinstance(base, Sym) or depends_on_index(total):
        return False
    factors = [factor for row in _products(total.body, total.variable, base) for factor, _ in row]
    return any(_is_kernel(factor, total.variable, base) for factor in factors)


def _with_clock(total: Over, clock: Expr) -> Over:
    """A convolution up to the horizon as one up to t. Its other factors keep the horizon."""
    if clock == T:
        return total
    body = _product(
        [
            (substitute(f, {clock: T}) if _is_kernel(f, total.variable, clock) else f, power)
            for f, power in signed_factors(total.body)
        ]
    )
    return replace(total, body=body, high=substitute(total.high, {clock: T}))


def _rate(factor: Expr, variable: BoundVariable, clock: Expr) -> Expr | None:
    """What a factor is multiplied by when the clock advances, if that is free of the variable."""
    match factor:
        case Op("^", (base, exponent)) if not (_mentions(base, variable) or _mentions(base, clock)):
            slope = _slope(exponent, variable, clock)
            return None if slope is None else folded(base**slope)
        case Op("exp", (exponent,)):
            slope = _slope(exponent, variable, clock)
            return None if slope is None else call("exp", slope)
        case Over("prod", body, _, low, high) if split_offset(high)[0] == clock:
            fixed = _mentions(low, clock) or _mentions(body, variable)
            if not fixed and not depends_on_index(body):
                return summand(factor, plus_offset(high, 1))
    return None


def _slope(exponent: Expr, variable: BoundVariable, clock: Expr) -> Expr | None:
    later = at(exponent, T + 1) if clock == T else substitute(exponent, {clock: clock + 1})
    slope = Ring().tidy(later - exponent)
    return None if _mentions(slope, variable) else slope


def _growth(body: Expr, variable: BoundVariable, clock: Expr) -> Expr | None:
    rates = []
    for factor, power in signed_factors(body):
        if _mentions(factor, clock):
            if (rate := _rate(factor, variable, clock)) is not None:
                rates.append((rate, power))
            elif clock == T:
                return None
    return _product(rates)


def _product(factors: Sequence[tuple[Expr, int]]) -> Expr:
    value: Expr = ONE
    for factor, power in factors:
        value = times(value, factor) if power > 0 else over(value, factor)
    return value


def _products(body: Expr, variable: BoundVariable, clock: Expr) -> Iterator[list[tuple[Expr, int]]]:
    """The summand multiplied out, as far as its brackets hold both the variable and the clock."""
    choices: list[list[list[tuple[Expr, int]]]] = []
    for factor, power in signed_factors(body):
        mixed = power > 0 and _mentions(factor, variable) and _mentions(factor, clock)
        match factor:
            case Op("+") if mixed:
                signed = [part if sign == "+" else -part for sign, part in summands(factor)]
                choices.append([row for p in signed for row in _products(p, variable, clock)])
            case Op("^", (base, exponent)) if mixed and whole_number(exponent) in (2, 3):
                choices += [list(_products(base, variable, clock))] * (whole_number(exponent) or 0)
            case _:
                choices.append([[(factor, power)]])
    for rows in product(*choices):
        yield [factor for row in rows for factor in row]


def _separated(total: Over, clock: Expr) -> list[tuple[Expr, Over, Expr]] | None:
    """Factors outside, sums, and the rates at which their summands grow."""
    parts: list[tuple[Expr, Over, Expr]] = []
    for row in _products(total.body, total.variable, clock):
        outside = [(f, n) for f, n in row if _mentions(f, clock)]
        outside = [(f, n) for f, n in outside if not _mentions(f, total.variable)]
        whole = not outside and row == list(signed_factors(total.body))
        body = total.body if whole else _product([pair for pair in row if pair not in outside])
        ratio = _growth(body, total.variable, clock)
        if ratio is None or len(parts) == MOST_PRODUCTS:
            return None
        parts.append((_product(outside), replace(total, body=body), ratio))
    return parts


def _terms_outside_sums(node: Expr | Rel) -> Iterator[TermAt]:
    if isinstance(node, TermAt):
        yield node
    elif not isinstance(node, Over):
        for child in children(node):
            yield from _terms_outside_sums(child)


def _at_horizon(claim: Hint) -> tuple[Hint, Expr | None]:
    """A claim about the terms at T, T + 1, … as one about those at t, where t is the first."""
    found = [term for relation in _relations(claim) for term in _terms_outside_sums(relation)]
    if not found or depends_on_index(*_relations(claim)):
        return claim, None
    places = [split_offset(term.index) for term in found]
    counts = Counter(base for base, _ in places if base is not None)
    base = max(counts, key=lambda base: (isinstance(base, Sym), counts[base]))
    first = min(offset for other, offset in places if other == base)

    def rule(expr: Expr) -> Expr:
        if isinstance(expr, TermAt) and (place := split_offset(expr.index))[0] == base:
            return Term(expr.name, place[1] - first)
        return expr

    horizon = offset_by(base, first)
    statement, when = (tuple(rewrite(r, rule) for r in rs) for rs in (claim.statement, claim.when))
    return Hint(statement, (*when, Rel("==", T, horizon))), horizon
