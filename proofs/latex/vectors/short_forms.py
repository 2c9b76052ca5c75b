"""The short way to write a weight, a vector or an inequality, given the theorem's equations.

A search leaves x_t − η∇f(x_t) for x_{t+1}, ∇f(x*) for 0, and 1 − sqrt(1 − α) for θ.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from proofs.formula.constants import (
    factors,
    folded,
    joined,
    negated,
    negative,
    signed_factors,
    summands,
)
from proofs.formula.ratio import Ratio, degree, is_arithmetic, variables
from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    If,
    Named,
    Op,
    Over,
    Rel,
    Sym,
    Term,
    TermAt,
    VectorName,
    call,
    depends_on_index,
    expand,
    free_variables,
    lift,
    symbols,
    terms,
    walk,
)
from proofs.latex.page import Page
from proofs.latex.proof.atoms import Atoms
from proofs.latex.proof.forms import Factoring, plus_first
from proofs.latex.vectors.checker_view import CheckerView
from proofs.latex.vectors.letters import Letters
from proofs.latex.width import width
from proofs.one_step.samples import ParameterSamples
from proofs.one_step.scalar_links import tidy
from proofs.study.setting import ORIGIN

_ROUNDS, _BEAM = 3, 4
_TIDINESS = 2.5
"""What it is worth, in ems, that factors are in order and brackets the right way round."""


class ShortForms:
    def __init__(
        self,
        page: Page,
        view: CheckerView,
        letters: Letters,
        said: Sequence[Expr | Rel],
        *,
        steady: bool = False,
    ) -> None:
        """`said` is what the link at hand mentions. No later term is brought in and, if
        `steady`, no abbreviation that varies with t."""
        self._steady = steady
        self._page, self._view, self._letters = page, view, letters
        self._setting, self._terms = view.setting, terms(*said)
        self._scalars: dict[Expr, Expr] = {}

    def relation(self, relation: Rel) -> Rel:
        left, right = self.formula(relation.left), self.formula(relation.right)
        if right == ZERO and (size := negated(left)) is not None:
            left, right = ZERO, size
        return Rel(relation.op, left, right)

    def equation(self, relation: Rel) -> Rel:
        """Between scalars, without denominators and numerical factors."""
        difference = self._inside(expand(relation.left - relation.right))
        ring = self._ring([difference])
        top = ring.value(difference).top
        parts = summands(self._factoring(ring).flat(top / top.content()))
        sides = (joined("+", [part for sign, part in parts if sign == s]) for s in "+-")
        return self._letters.restored(
            Rel("==", *sorted(sides, key=lambda x: (not terms(x), self._size(x))))
        )

    def formula(self, formula: Expr) -> Expr:
        """A scalar, with each vector in it short, and without the terms that vanish."""
        return folded(self._letters.restored(self._inside(expand(formula))))

    def vector(self, vector: Expr) -> Expr:
        return self._letters.restored(self._with_short_atoms(expand(vector)))

    def scalar(self, formula: Expr) -> Expr:
        """A coefficient: as it is, or factored, or in the study's abbreviations."""
        if formula not in self._scalars:
            given = self._inside(expand(formula))
            short = self._shortest(given, self._scalar_forms(given))
            self._scalars[formula] = self._letters.restored(short)
        return self._scalars[formula]

    def square(self, weight: Expr, vector: Expr) -> Expr:
        """weight·‖vector‖², with the scale of the vector chosen to make it short."""
        vector = self._vector(expand(vector))
        if vector == ORIGIN:
            return ZERO
        ring = self._ring([vector, weight])
        parts = self._coefficients(ring, ring.value(vector))
        factoring = self._factoring(ring)
        scales = [ONE, *(factoring.product(c) for c in (*parts.values(), _content(parts.values())))]
        options = []
        for scale in dict.fromkeys(scales):
            scaled = vector if scale == ONE else self._collected(ring, ring.value(vector / scale))
            factor = self.scalar(weight * scale**2)
            if self._divides_safely([scaled, factor], [vector, weight]):
                options.append(scaled_by(factor, call("norm", self._unsigned(scaled)) ** 2))
        return self._letters.restored(min(options, key=self._size))

    def _ring(self, formulas: Iterable[Expr]) -> Atoms:
        """Parameters stand in the order of the assumptions: μ L η."""
        first = list(map(Sym, symbols(*self._view.theorem.assume)))
        return Atoms(formulas, keep_names=True, first=first)

    def _factoring(self, ring: Atoms) -> Factoring:
        return Factoring(ring, lambda atom: atom, self.looks_negative)

    def looks_negative(self, formula: Expr) -> bool:
        """Samples decide only which way round a bracket is written."""
        if not self._setting.is_plain(formula):
            return False
        values = self._samples.values(expand(formula))
        return bool((values < 0).sum() > (values > 0).sum())

    @cached_property
    def _samples(self) -> ParameterSamples:
        view = self._view
        plain = [relation for relation in tidy(view.when) if self._setting.is_plain(relation)]
        return ParameterSamples(view.theorem, plain, view.lowest)

    def is_positive(self, factor: Expr) -> bool:
        """Whether it is plain to see, so that one may divide by it."""
        ring = self._ring([factor := self._inside(expand(factor))])
        inverse = self._factoring(ring).product(ring.value(factor) ** -1)
        return self._divides_safely([inverse], []) and not self.looks_negative(factor)

    def _shortest(self, given: Expr, tidy_forms: Iterable[Expr]) -> Expr:
        """A search's own way to write it must be clearly shorter to be kept."""
        best = min(tidy_forms, key=self._size, default=given)
        return given if self._size(given) + _TIDINESS < self._size(best) else best

    def _size(self, formula: Expr) -> float:
        printed = self._page.printer.inline(self._letters.restored(formula))
        return width(printed) + printed.count(r"\frac") + printed.count("/") / 2

    def _inside(self, formula: Expr) -> Expr:
        if not isinstance(formula, Op) or free_variables(formula):
            return formula
        if not is_arithmetic(formula) and self._setting.is_plain(formula):
            return self._as_the_study_has_it(formula)
        is_vector = self._setting.is_vector
        args = [self._vector(a) if is_vector(a) else self._inside(a) for a in formula.args]
        match formula.name, args:
            case "norm" | "dot", _ if ORIGIN in args:
                return ZERO
            case "norm", [vector]:
                return call("norm", self._unsigned(vector))
            case "dot", [first, second]:
                (a, u), (b, v) = map(self._factor_and_direction, (first, second))
                product = call("norm", u) ** 2 if u == v else call("dot", u, v)
                return scaled_by(self.scalar(a * b), product)
            case "^", [Op("norm", (vector,)), exponent] if exponent == lift(2):
                factor, direction = self._factor_and_direction(vector)
                return scaled_by(self.scalar(factor**2), call("norm", direction) ** 2)
            case "^", [base, exponent] if exponent == lift(2):
                return (negated(base) or base) ** exponent
            case "mean", [inner]:
                return self.averaged(inner)
            case "*", _ if not is_vector(formula) and ZERO not in args:
                parts = [part for argument in args for part in factors(argument)]
                plain = [part for part in parts if self._setting.is_plain(part)]
                if 1 < len(plain) < len(parts):
                    rest = joined("*", [part for part in parts if part not in plain])
                    return scaled_by(self.scalar(joined("*", plain)), rest)
        return folded(Op(formula.name, tuple(args)))

    def averaged(self, formula: Expr) -> Expr:
        """Its expectation, with the factors that are not random in front."""
        parts = factors(formula)
        sure = [part for part in parts if not self._view.is_random(part)]
        rest = [part for part in parts if part not in sure]
        return joined("*", [*sure, call("mean", joined("*", rest))]) if rest else formula

    def _as_the_study_has_it(self, formula: Op) -> Expr:
        """A root or a minimum that a search has written out in another order."""
        written = (p for named in self._letters.own for p in walk(expand(named)))
        alike = (p for p in written if isinstance(p, Op) and p.name == formula.name)
        closed = (p for p in alike if not free_variables(p))
        return next((p for p in closed if self._view.are_equal(p, formula)), formula)

    def _factor_and_direction(self, vector: Expr) -> tuple[Expr, Expr]:
        parts = list(signed_factors(vector))
        (direction,) = (part for part, _ in parts if self._setting.is_vector(part))
        return joined(
            "*", [p if n > 0 else 1 / p for p, n in parts if p is not direction]
        ), direction

    def _unsigned(self, vector: Expr) -> Expr:
        """Of v and −v, the one that begins with its latest term."""
        if not (isinstance(vector, Op) and is_arithmetic(vector)):
            return vector
        ring = self._ring([vector])
        lead, *_ = self._coefficients(ring, ring.value(vector)).values()
        is_turned = negated(self._factoring(ring).product(lead)) is not None
        return self._collected(ring, -ring.value(vector)) if is_turned else vector

    def _vector(self, vector: Expr) -> Expr:
        if free_variables(vector) or (isinstance(vector, Term | TermAt) and not _is_fixed(vector)):
            return vector
        is_field = isinstance(vector, Op) and vector.name in ("grad", "apply")
        points = [p for p in self._points if not (is_field and isinstance(p, Term))]
        if known := next((p for p in points if self._view.are_equal(p, vector)), None):
            return known
        given = self._with_short_atoms(vector)
        if not (isinstance(given, Op) and is_arithmetic(given)):
            return given
        equations = [term - self._with_short_atoms(value) for term, value in self._lines]
        ring = self._ring([given, *equations])
        is_vector = self._setting.is_vector
        forms = _rewritten(
            ring.value(given),
            list(map(ring.value, equations)),
            [x for x, atom in enumerate(ring.atoms) if is_vector(atom)],
            lambda value: self._collected(ring, value),
            self._size,
        )
        safe = (form for form in forms if self._divides_safely([form], [given]))
        return self._shortest(given, safe)

    def _with_short_atoms(self, vector: Expr) -> Expr:
        def inner(part: Expr) -> Expr:
            if not self._setting.is_vector(part):
                return self._inside(part)
            if isinstance(part, Op) and is_arithmetic(part):
                return Op(part.name, tuple(map(inner, part.args)))
            if isinstance(part, Op) and part is vector:
                return self._inside(part)
            short = part if isinstance(part, If | Over) else self._vector(part)
            return ZERO if short == ORIGIN else short

        tidy = folded(inner(vector))
        return ORIGIN if tidy == ZERO else tidy

    @cached_property
    def _points(self) -> list[Expr]:
        """The vectors that have a name."""
        declared = [d.symbol for d in self._setting.declarations]
        named: list[Expr] = [ORIGIN, *(x for x in declared if isinstance(x, VectorName))]
        named += (expand(own) for own in self._letters.own if self._setting.is_vector(own))
        for fixed in (False, True):
            offsets = [term.offset for term in self._terms if term.fixed == fixed]
            first = min(offsets, default=0) if fixed else 0
            for offset in range(first, max(offsets, default=-1) + 1):
                own = (Term(name, offset, fixed) for name in sorted(self._setting.vector_sequences))
                named += (term for term in own if self._view.exists(term))
        return named

    @cached_property
    def _lines(self) -> list[tuple[Expr, Expr]]:
        """The linear ones."""
        values = ((point, self._view.line(point)) for point in self._points)
        return [
            (point, value)
            for point, value in values
            if isinstance(value, Op) and is_arithmetic(value)
        ]

    def _coefficients(self, ring: Atoms, value: Ratio) -> dict[Expr, Ratio]:
        vectors = [x for x in variables(value.top) if self._setting.is_vector(ring.atoms[x])]
        vectors.sort(key=lambda x: self._rank(ring.atoms[x]))
        return {ring.atoms[x]: value.coefficients(x)[1] for x in vectors}

    def _rank(self, atom: Expr) -> tuple[int, int]:
        """Later terms first, then the declared points, then gradients."""
        if isinstance(atom, VectorName):
            return 1, self._setting.declared[atom.name].kind not in ("vector", "point")
        places = [term.offset for term in terms(atom)]
        return 0 if isinstance(atom, Term | TermAt) else 2, -max(places, default=-1)

    def _collected(self, ring: Atoms, value: Ratio) -> Expr:
        """Atoms with the same coefficient, up to its sign, share it: μ(x − x*) − ∇f(x)."""
        groups: list[tuple[Ratio, list[Expr]]] = []
        for atom, coefficient in self._coefficients(ring, value).items():
            group = next((g for g in groups if coefficient in (g[0], -g[0])), None)
            if group is None:
                groups.append(group := (coefficient, []))
            group[1].append(atom if coefficient == group[0] else -atom)
        parts = []
        for coefficient, atoms in groups:
            factor = self.scalar(self._factoring(ring).product(coefficient))
            if (size := negated(factor)) is not None and any(map(negated, atoms)):
                factor, atoms = size, list(map(negative, atoms))
            parts.append(scaled_by(factor, plus_first(atoms)))
        return plus_first(parts) if parts else ORIGIN

    def _scalar_forms(self, given: Expr) -> Iterator[Expr]:
        own = {atom for atom in walk(given) if isinstance(atom, Sym | Term) or atom == given}
        names = [n for n in self._names if own & set(walk(expand(n))) or depends_on_index(n)]
        roots = [
            p for p in dict.fromkeys(walk(given, *(expand(n.body) for n in names))) if _is_root(p)
        ]
        equations = [named - expand(named) for named in names]
        equations += [root * root - root.args[0] for root in roots if isinstance(root, Op)]
        ring = self._ring([given, *equations])
        forms = _rewritten(
            ring.value(given),
            list(map(ring.value, equations)),
            range(len(ring.atoms)),
            self._factoring(ring).product,
            self._size,
        )
        yield from (form for form in forms if self._divides_safely([form], [given]))

    @cached_property
    def _names(self) -> list[Named]:
        """The scalar abbreviations that are defined at every t."""
        in_lines = set() if self._steady else set(walk(*self._setting.formulas))
        return [
            named
            for named in self._letters.own
            if self._setting.is_plain(named) and (named in in_lines or not depends_on_index(named))
        ]

    def _divides_safely(self, new: Sequence[Expr], old: Sequence[Expr]) -> bool:
        """Whether each denominator is made of factors that are known not to vanish."""
        if not (bottoms := _denominators(new)):
            return True
        theorem = self._view.theorem
        ascending = (relation.ascending() for relation in theorem.assume)
        positive = [r.right for r in ascending if r.op == "<" and r.left == ZERO]
        known = [*positive, *_denominators([*old, *self._setting.formulas, *theorem.assume])]
        ring = Atoms([*bottoms, *known])

        def irreducible(formulas: Iterable[Expr]) -> set[str]:
            return {str(poly) for x in formulas for poly, _ in ring.factors(ring.value(x))[1]}

        return irreducible(bottoms) <= irreducible(known)


def scaled_by(factor: Expr, formula: Expr) -> Expr:
    if (size := negated(factor)) is not None:
        return plus_first([-p if s == "+" else p for s, p in summands(scaled_by(size, formula))])
    return formula if factor == ONE else ZERO if ZERO in (factor, formula) else factor * formula


def _rewritten(
    value: Ratio,
    equations: Sequence[Ratio],
    unknowns: Sequence[int],
    write: Callable[[Ratio], Expr],
    size: Callable[[Expr], float],
) -> Iterator[Expr]:
    """The value as it is, and with unknowns eliminated by equations that are linear in them."""
    seen, beam = {str(value): write(value)}, [value]
    for _ in range(_ROUNDS):
        found = []
        for current in beam:
            for equation in equations:
                for x in unknowns:
                    if current.mentions(x) and degree(equation.top, x) == 1:
                        whole = Ratio(equation.top, equation.bottom**0, limited=False)
                        rest, lead = whole.coefficients(x)
                        if not _is_pole(current, x, root := -rest / lead):
                            found.append(current.at(x, root))
        new = {str(ratio): ratio for ratio in found if str(ratio) not in seen}
        seen |= {key: write(ratio) for key, ratio in new.items()}
        beam = [new[key] for key in sorted(new, key=lambda key: size(seen[key]))[:_BEAM]]
    yield from seen.values()


def _is_pole(value: Ratio, x: int, place: Ratio) -> bool:
    return Ratio(value.bottom, value.bottom**0, limited=False).at(x, place).is_zero


def _content(coefficients: Iterable[Ratio]) -> Ratio:
    """What leaves polynomials without a common factor."""
    first, *rest = coefficients
    top, bottom = first.top, first.bottom
    for other in rest:
        top, bottom = top.gcd(other.top), bottom * other.bottom / bottom.gcd(other.bottom)
    return Ratio.of(top, bottom, limited=False)


def _denominators(formulas: Iterable[Expr | Rel]) -> list[Expr]:
    nodes = walk(*formulas)
    return [node.args[1] for node in nodes if isinstance(node, Op) and node.name == "/"]


def _is_root(node: Expr | Rel) -> bool:
    return isinstance(node, Op) and node.name == "sqrt"


def _is_fixed(term: Term | TermAt) -> bool:
    return isinstance(term, Term) and term.fixed
