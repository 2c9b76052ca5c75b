"""What explicit steps solve to: sums of powers, rational functions, first integrals and cones.

Each is fitted exactly to the first terms, and is then proved like any other guess.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import combinations_with_replacement, islice, product
from math import prod

from proofs.budget import OutOfWork
from proofs.formula.constants import folded, joined
from proofs.formula.ratio import Ratio, degree
from proofs.formula.tree import (
    ONE,
    ZERO,
    Comparison,
    Expr,
    Op,
    Rel,
    Sym,
    T,
    Term,
    at,
    call,
    depends_on_index,
    leaves,
    lift,
    sequence_names,
    shift,
    substitute,
    terms,
    walk,
)
from proofs.prover.facts.cloud import Cloud
from proofs.prover.facts.samples import Constraint, leaves_of
from proofs.prover.induction.guesses.sequences import standing_conditions
from proofs.prover.induction.hypotheses import normal
from proofs.prover.induction.matrices import characteristic, null_vectors, total
from proofs.prover.induction.state_map import StateMap
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint
from proofs.study.steps import moving_terms

MOST_POWERS, MOST_DEGREE = 10, 3
UNKNOWN = Sym("the root")


def solutions(conjecture: Conjecture) -> Iterator[Hint]:
    names = sequence_names(*conjecture.statement, *conjecture.when)
    yield from closed_solutions(conjecture, names)
    yield from _guessed(conjecture, names, _cones, _first_integrals)


def closed_solutions(conjecture: Conjecture, names: Iterable[str]) -> Iterator[Hint]:
    return _guessed(conjecture, names, _sums_of_powers, _rational_functions)


def _guessed(
    conjecture: Conjecture, names: Iterable[str], *kinds: Callable[[StateMap], Iterator[Hint]]
) -> Iterator[Hint]:
    when = standing_conditions(conjecture)
    transitions = filter(None, (StateMap.of(conjecture, [name]) for name in dict.fromkeys(names)))
    for steps, kind in product(transitions, kinds):
        with suppress(OutOfWork):
            yield from (Hint(hint.statement, when + hint.when) for hint in kind(steps))


def _sums_of_powers(steps: StateMap) -> Iterator[Hint]:
    """With constant coefficients, each sequence is a sum of terms c·t^k·r^t."""
    roots, forcing = _eigenvalues(steps), _forcing(steps)
    if roots is None or forcing is None:
        return
    roots += forcing
    # A root 0 shows in the first terms only.
    skipped = roots.pop(ZERO, 0)
    first = steps.start + skipped
    elapsed = folded(T - first)
    basis = [folded(T**k * root**elapsed) for root, times in roots.items() for k in range(times)]
    if len(basis) > MOST_POWERS:
        return
    states = list(islice(steps.orbit(), skipped, skipped + len(basis) + 1))
    forms: dict[Expr, Expr] = {}
    for x in (x for x in steps.state if not x.offset):
        rows = [[*(at(b, n) for b in basis), -state[x]] for n, state in enumerate(states, first)]
        # Roots are unknowns to the elimination, so it gets no more equations than it needs.
        weights = _relations(steps, rows[: max(len(basis), 1)])[-1]
        forms[x] = _combination(weights[:-1], basis)
    when = (Rel(">=", T, lift(first)),) if skipped else ()
    for op in _comparisons(steps):
        yield Hint(tuple(Rel(op, x, form) for x, form in forms.items()), when)


def _comparisons(steps: StateMap) -> list[Comparison]:
    """Inequalities keep to one side of the solution, if their coefficients are not negative."""
    return ["=="] if steps.is_exact else ["<=", ">="]


def _eigenvalues(steps: StateMap) -> Counter[Expr] | None:
    """With their multiplicities, if a linear step has constant ones that square roots express."""
    ring, matrix = steps.ring, steps.matrix()
    if matrix is None or any(depends_on_index(ring.quotient(a)) for row in matrix for a in row):
        return None
    unknown, roots = ring.ratio(UNKNOWN), Counter[Expr]()
    polynomial = total([c * unknown**k for k, c in enumerate(reversed(characteristic(matrix)))])
    for factor, times in ring.factor(steps.without_squares(polynomial).top)[1]:
        match [ring.formula(c) for c in ring.coefficients(factor, ring.variable(UNKNOWN))]:
            case [_]:
                pass
            case [b, a]:
                roots[steps.tidy(-b / a)] += times
            case [c, b, a]:
                discriminant = steps.tidy(b * b - 4 * a * c)
                if not _seems_positive(steps.conjecture, discriminant):
                    return None
                for root in (call("sqrt", discriminant), -call("sqrt", discriminant)):
                    roots[steps.tidy((root - b) / (2 * a))] += times
            case _:
                return None
    return roots


def _seems_positive(conjecture: Conjecture, value: Expr) -> bool:
    conditions = [*map(normal, (*conjecture.assume, *standing_conditions(conjecture)))]
    conditions = [relation for relation in conditions if not sequence_names(relation)]
    order, integers = [*leaves_of(*conditions, value), T], frozenset(map(Sym, conjecture.integers))
    cloud = Cloud.drawn(order, tuple(map(Constraint, conditions)), integers)
    return cloud.share(Rel("<", ZERO, value)) == 1


def _forcing(steps: StateMap) -> Counter[Expr] | None:
    """Each r with the number of terms t^k·r^t that the steps may add, if they add nothing else."""
    ring, found = steps.ring, Counter[Expr]()
    for formula in steps.following.values():
        added = ring.ratio(substitute(formula, dict.fromkeys(steps.following, ZERO)))
        if added.is_zero:
            continue
        used, rows, _ = ring.table(added.top, str(added.top))
        for row in rows:
            powers = {ring.meanings[x]: k for x, k in zip(used, row, strict=True) if k}
            times = powers.pop(T, 0) + 1
            part = prod((atom**k for atom, k in powers.items()), start=ONE)
            if (ratio := _growth(steps, part / ring.formula(added.bottom))) is None:
                return None
            found[ratio] = max(found[ratio], times)
    return found


def _growth(steps: StateMap, formula: Expr) -> Expr | None:
    """r, if the formula is a constant times r^t."""
    ring, grown = steps.ring, dict[Expr, Expr]()
    ratio = ring.ratio(formula)
    for x in ring.variables(ratio.top * ratio.bottom):
        match atom := ring.meanings[x]:
            case Op("^", (base, exponent)) if not depends_on_index(base):
                grown[atom] = base ** ring.tidy(shift(exponent, 1) - exponent)
            case _ if depends_on_index(atom):
                return None
    powers = {atom: ring.variable(atom) for atom in grown}
    factors = (
        grown[a] ** (degree(ratio.top, x) - degree(ratio.bottom, x)) for a, x in powers.items()
    )
    growth = steps.tidy(prod(factors, start=ONE))
    return None if depends_on_index(growth) else growth


def _rational_functions(steps: StateMap) -> Iterator[Hint]:
    """A quotient of polynomials in t, perhaps times powers and factorials."""
    ring, (x, *_) = steps.ring, steps.state
    if not steps.is_exact or any(y.name != x.name for y in steps.state):
        return
    if _eigenvalues(steps) is not None and _forcing(steps) is not None:
        return
    update = ring.ratio(steps.following[steps.state[-1]])
    places = [ring.variable(y) for y in steps.state]
    # Terms that hold parameters would grow too fast under a step of higher degree.
    most = 1 if leaves(*steps.first.values(), *steps.following.values()) - {T, *steps.state} else 2
    if any(degree(poly, y) > most for poly in (update.top, update.bottom) for y in places):
        return
    states = list(islice(steps.orbit(), 2 * MOST_DEGREE + 4))
    powers = [folded(T**k) for k in range(MOST_DEGREE + 1)]
    for scale in _scales(steps, update):
        rows = [
            [at(e, n) for power in powers for e in (power * scale, -power * state[x])]
            for n, state in enumerate(states, steps.start)
        ]
        for weights in _relations(steps, rows)[:1]:
            top, bottom = (_combination(weights[k::2], powers) for k in (0, 1))
            yield Hint((Rel("==", x, folded(steps.tidy(top / bottom) * scale)),))
            return


def _scales(steps: StateMap, update: Ratio) -> Iterator[Expr]:
    """1, and c^t·(t!)^d for a step that multiplies by about c·t^d."""
    yield ONE
    ring, index = steps.ring, steps.ring.variable(T)
    factor = update / ring.ratio(steps.state[-1])
    if len(steps.state) == 1 and not factor.is_zero and not terms(ring.quotient(factor)):
        top, bottom = (ring.coefficients(poly, index) for poly in (factor.top, factor.bottom))
        lead, power = ring.quotient(Ratio.of(top[-1], bottom[-1])), len(top) - len(bottom)
        if not depends_on_index(lead) and steps.start >= 0:
            yield folded(lead**T * call("factorial", T) ** power)


def _first_integrals(steps: StateMap) -> Iterator[Hint]:
    """Polynomials of degree two at most that a step keeps, or multiplies by its determinant."""
    ring, state, matrix = steps.ring, steps.state, steps.matrix()
    if not steps.is_exact or not 2 <= len(state) <= 4:
        return
    pairs = combinations_with_replacement(state, 2)
    basis = [*state, *(x**2 if x == y else x * y for x, y in pairs)]
    factors: list[Expr] = [ONE]
    if matrix and len(state) == 2:
        factors.append(steps.tidy(ring.quotient(characteristic(matrix)[-1])))
    for factor in (f for f in dict.fromkeys(factors) if f != ZERO and not depends_on_index(f)):
        changes = [ring.ratio(substitute(b, steps.following) - factor * b) for b in basis]
        for vector in null_vectors(_by_monomial(steps, changes))[:2]:
            integral = _combination([steps.tidy(ring.quotient(c)) for c in vector], basis)
            first = steps.tidy(substitute(integral, steps.first))
            value = folded(first * factor ** (T - steps.start))
            # An equation would remove a square, where an inequality lets it be completed.
            yield from (Hint((Rel(op, integral, value),)) for op in ("<=", ">=", "=="))


def _by_monomial(steps: StateMap, columns: list[Ratio]) -> list[list[Ratio]]:
    """The equations under which a combination of these functions is zero at every state and t."""
    ring, common = steps.ring, steps.ring.one
    for column in columns:
        common *= column.bottom / column.bottom.gcd(common)
    rows = [[column * Ratio(common, ring.one) for column in columns]]
    zero = ring.ratio(ZERO)
    for x in (x for x, meaning in enumerate(ring.meanings) if depends_on_index(meaning)):
        split = [[entry.coefficients(x) for entry in row] for row in rows]
        rows = [
            [entry[k] if k < len(entry) else zero for entry in row]
            for row in split
            for k in range(max(1, *map(len, row)))
        ]
    return rows


def _cones(steps: StateMap) -> Iterator[Hint]:
    """For a linear step of higher order: a sign, with a bound on the ratio of successive terms."""
    ring, (x, *later) = steps.ring, steps.state
    if not later or later[-1].name != x.name or not (matrix := steps.matrix()):
        return
    # In order two, half the trace lies between the roots, whatever form they have.
    middle = steps.tidy(ring.quotient(matrix[-1][-1]) / len(matrix))
    roots = [r for r in _eigenvalues(steps) or () if not _has_root(r)]
    first = steps.first
    ratios = [ONE, middle, *roots]
    with suppress(OutOfWork):
        ratios.append(steps.tidy(first[later[0]] / first[x]))
    for ratio in dict.fromkeys(r for r in ratios if not terms(r)):
        gap = Term(x.name, 1), folded(ratio * x)
        yield Hint((Rel(">", x, ZERO), Rel(">=", *gap)))
        yield Hint((Rel(">=", x, ZERO), Rel(">", *gap)))
        yield Hint((Rel(">=", x, ZERO), Rel(">=", *gap)))
        yield Hint((Rel("<=", *gap),))
        if len(later) == 1 and ratio in roots:
            # What is left of one root decays like the other.
            other = steps.tidy(2 * middle - ratio) ** folded(T - steps.start)
            rest = folded(steps.tidy(first[later[0]] - ratio * first[x]) * other)
            yield from (Hint((Rel(op, gap[0] - gap[1], rest),)) for op in _comparisons(steps))


def _has_root(formula: Expr) -> bool:
    return any(isinstance(node, Op) and node.name == "sqrt" for node in walk(formula))


def _relations(steps: StateMap, rows: list[list[Expr]]) -> list[list[Expr]]:
    """The combinations of the columns that vanish in every row."""
    ring = steps.ring
    matrix = [[ring.ratio(steps.tidy(entry)) for entry in row] for row in rows]
    if any(moving_terms(*row) for row in rows):
        raise OutOfWork
    found = null_vectors(matrix)
    return [[steps.tidy(ring.quotient(entry)) for entry in vector] for vector in found]


def _combination(weights: list[Expr], basis: list[Expr]) -> Expr:
    return folded(joined("+", [w * b for w, b in zip(weights, basis, strict=True) if w != ZERO]))
