"""A study's figures: a sequence against its bounds, their ratio, and the step sizes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

from flint import arb

from numerics.arithmetic.formula import Formula
from numerics.arithmetic.values import number_text, read_values
from numerics.orbit.explicit_form import March, lags_in, march_of
from numerics.traces.points import (
    Point,
    along_the_grid,
    along_the_horizon,
    base_point,
    with_long_ranges,
)
from numerics.traces.sides import sides_along
from numerics.traces.trace import NothingToDraw, Trace, trace, trace_of
from proofs.certificate.counterexample import Counterexample
from proofs.claims.conjectures import assumptions_of, pose, recurrence_of
from proofs.errors import InputError
from proofs.formula.text import text
from proofs.formula.tree import (
    Expr,
    Named,
    Num,
    Over,
    Sym,
    T,
    Term,
    depends_on_index,
    has_moving_term,
    lift,
    sequence_names,
    symbols,
    terms,
    walk,
)
from proofs.latex.page import Chain, Page, listed
from proofs.latex.theorem import abbreviations
from proofs.latex.width import width
from proofs.prover import certify
from proofs.study.conjecture import Conjecture
from proofs.study.model import Status, Study, nodes_of, places
from rateproof.arguments.axes import read_axes
from rateproof.arguments.parameters import Settings, read_settings
from rateproof.report.chart import Chart, Curve
from rateproof.report.curves import chart_of, confirmed_curve

_STEP_SIZE = Term("eta")
_MOST_BOUNDS = 6
_RANGE, _HORIZON = 100, 1000
"""How long a range that ends is, and how far a horizon goes, unless the user says."""


@dataclass(frozen=True)
class _ClaimedBound:
    """The side of a claim that has the sequence, and the other."""

    name: str
    conjecture: Conjecture
    quantity: Expr
    formula: Expr
    written: Expr
    """The quantity with its sums."""
    horizon: Expr | None
    """The one index that the claim is about, if it is not about all."""
    is_plain: bool
    """Whether the bound is free of the sequences, but for their first terms."""

    @property
    def length(self) -> str | None:
        """The one integer that sets the horizon."""
        names = symbols(self.horizon) if self.horizon else ()
        return names[0] if len(names) == 1 and names[0] in self.conjecture.integers else None


def figure_values(study: Study, values: Settings) -> Point:
    """The values that the user set, if the study has such parameters and allows them."""
    given = read_settings(values)
    relations = [*assumptions_of(study), *(study.recurrence.relations if study.recurrence else ())]
    for claim in study.claims:
        conjecture = pose(study, claim)
        relations += [*conjecture.statement, *conjecture.when, *conjecture.recurrence.relations]
    free = map(Term, sequence_names(*relations))
    open_terms = (text(term, study.index) for term in (*terms(*relations), *free))
    plain = (rel for rel in study.assume if not any(isinstance(p, Over) for p in walk(rel)))
    plain = (rel for rel in plain if not study.setting or study.setting.is_plain(rel))
    read_values(replace(study, assume=tuple(plain)), given, (), (*symbols(*relations), *open_terms))
    return given


def charts(
    page: Page, study: Study, verdicts: Mapping[str, Status], given: Point, steps: int
) -> list[Chart]:
    """The figures for the claims in `verdicts`. Raises `NothingToDraw` if there are none."""
    fixed = _with_lags(study, {**study.values, **given})
    bounds = [bound for bound in _bounds(study, fixed) if bound.conjecture.name in verdicts]
    main = [b for b in bounds if b.quantity != _STEP_SIZE and (b.length or not b.horizon)]

    def rank(bound: _ClaimedBound) -> tuple[bool, ...]:
        return not bound.is_plain, bool(bound.horizon), verdicts[bound.conjecture.name] != "proved"

    lead = min(main, key=rank, default=None)
    conjecture = lead.conjecture if lead else _bare(study, fixed)
    bounds = [b for b in bounds if rank(b)[:2] == (rank(lead)[:2] if lead else (False, False))]
    point = _point(study, conjecture, fixed, lead.length if lead else None, steps)
    length = _steps_to(lead, point) if lead and lead.horizon else steps
    drawing = _Drawing(page, study, verdicts, steps, conjecture, trace(conjecture, point, length))
    if lead and lead.length:
        return list(filter(None, drawing.horizon_charts(lead, lead.length, bounds)))
    quantity = lead.quantity if lead else _first_own(study, drawing.sequence.iteration.state)
    return list(filter(None, drawing.charts(quantity, lead, bounds)))


def _point(
    study: Study, conjecture: Conjecture, fixed: Point, length: str | None, steps: int
) -> Point:
    """With a far horizon and long ranges, if the study allows them."""
    grid, longer = read_axes(study.grid), fixed
    if length:
        longer = {length: Fraction(min(steps, _HORIZON)), **fixed}
    longer = with_long_ranges(conjecture, longer, min(steps, _RANGE))
    if longer != fixed:
        with suppress(NothingToDraw):
            return base_point(conjecture, longer, grid, certify)
    return base_point(conjecture, fixed, grid, certify)


def _steps_to(bound: _ClaimedBound, point: Point) -> int:
    index = Formula(bound.horizon).exact(point) if bound.horizon else None
    return max(int(index or 0) - bound.conjecture.recurrence.start, 0)


def _with_lags(study: Study, fixed: Point) -> Point:
    """The length of a delay is chosen first, since the state depends on it."""
    lags = {*lags_in(*nodes_of(places(study)))} & study.integers
    if lags <= fixed.keys():
        return fixed
    bare = Conjecture("", (), assume=assumptions_of(study), integers=study.integers)
    point = base_point(_followed(bare, fixed).conjecture, fixed, read_axes(study.grid), certify)
    return {name: point[name] for name in lags & point.keys()} | fixed


def _fits(page: Page, formula: Expr) -> bool:
    """A sum is too tall for running text, but a legend has no other name for it."""
    summed = any(isinstance(part, Over) for part in walk(formula))
    return page.is_short(formula) or (summed and width(page.math(formula)) <= page.room / 2)


def _first_own(study: Study, state: Sequence[Term]) -> Term:
    """A sequence that the user named, rather than a running sum."""
    own = [x for x in state if not study.recurrence or x.name in study.recurrence.sequences]
    if not own:
        raise NothingToDraw("no step advances a sequence")
    return own[0]


def _followed(conjecture: Conjecture, fixed: Point) -> March:
    try:
        march = march_of(conjecture, fixed)
    except InputError as error:
        raise NothingToDraw(error.message) from None
    assume = (*march.conjecture.assume, *march.provided)
    return replace(march, conjecture=replace(march.conjecture, assume=assume))


def _bounds(study: Study, fixed: Point) -> Iterator[_ClaimedBound]:
    for claim in study.claims:
        try:
            conjecture = pose(study, claim, concrete=True)
        except InputError:  # The study's own step has no recurrence, but the claim is for any.
            conjecture = pose(study, replace(claim, step="optimal"))
        try:
            march = _followed(conjecture, fixed)
        except NothingToDraw:
            continue
        followed, horizon = march.conjecture, march.horizon
        pairs = zip(conjecture.statement, followed.statement, strict=True)
        for number, (written, relation) in enumerate(pairs, 1):
            name = claim.name if len(conjecture.statement) == 1 else f"{claim.name}, part {number}"
            judged = relation if horizon else written
            left, right = map(has_moving_term, (judged.left, judged.right))
            if left:
                sides = relation.left, relation.right, written.left
                yield _ClaimedBound(name, followed, *sides, horizon, is_plain=not right)
            elif right:
                sides = relation.right, relation.left, written.right
                yield _ClaimedBound(name, followed, *sides, horizon, is_plain=True)


def _bare(study: Study, fixed: Point) -> Conjecture:
    """The study's own sequence, with nothing claimed of it."""
    try:
        recurrence = recurrence_of(study, concrete=True)
    except InputError as error:
        raise NothingToDraw(error.message) from None
    assume = assumptions_of(study, *recurrence.relations)
    bare = Conjecture("", (), (), assume, study.integers, recurrence, study.index)
    return _followed(bare, fixed).conjecture


@dataclass(frozen=True)
class _Drawing:
    page: Page
    study: Study
    verdicts: Mapping[str, Status]
    steps: int
    conjecture: Conjecture
    sequence: Trace

    def charts(
        self, quantity: Expr, lead: _ClaimedBound | None, bounds: Sequence[_ClaimedBound]
    ) -> Iterator[Chart | None]:
        page, usable = self.page, self._usable(bounds)
        main = [bound for bound in usable if bound.quantity == quantity][:_MOST_BOUNDS]
        written = lead.written if lead else quantity
        subject = page.math(written) if _fits(page, written) else "The sequence"
        caption = f"{subject}{' against the bounds claimed for it' * bool(main)}{self._setting()}"
        yield chart_of(
            page, "bounds", caption, "", [self._curve(quantity, written), *map(self._bound, main)]
        )
        if lead:
            yield self._ratio(subject, lead, main)
        yield self._step_sizes([bound for bound in usable if bound.quantity == _STEP_SIZE])

    def horizon_charts(
        self, lead: _ClaimedBound, length: str, bounds: Sequence[_ClaimedBound]
    ) -> Iterator[Chart | None]:
        """The step may depend on the horizon, so each horizon has a run of its own."""
        page, specimen, place = self.page, self.sequence.specimen, (lead.quantity, lead.horizon)
        main = [b for b in self._usable(bounds) if (b.quantity, b.horizon) == place][:_MOST_BOUNDS]
        points = along_the_horizon(self.conjecture, dict(self.sequence.values), length)
        runs = {int(p[length]): trace_of(specimen, p, _steps_to(lead, p)) for p in points}

        def curve(label: str, name: str, formula: Expr, bound: _ClaimedBound) -> Curve:
            when = bound.conjecture.when  # It holds at the horizon alone.
            found = {n: run.series(formula, when) for n, run in runs.items() if run}
            values = {n: value for n, series in found.items() for value in series.values()}
            return confirmed_curve(label, name, values)

        label = page.math(lead.written) if _fits(page, lead.written) else "the sequence"
        subject, axis = label[0].upper() + label[1:], Sym(length)
        setting = f", for each horizon {page.math(axis)}{self._setting(length)}"
        curves = [curve(label, "value", lead.quantity, lead)]
        curves += (curve(self._label(b), b.name, b.formula, b) for b in main)
        caption = f"{subject} against the bounds claimed for it{setting}"
        yield chart_of(page, "bounds", caption, "", curves, axis)
        curves = [curve(self._label(b), b.name, b.quantity / b.formula, b) for b in main]
        caption = f"{subject} divided by each bound{setting}"
        yield chart_of(page, "ratio", caption, "ratio", curves, axis)
        yield self._step_sizes([])

    def _usable(self, bounds: Sequence[_ClaimedBound]) -> list[_ClaimedBound]:
        return [
            bound
            for bound in bounds
            if bound.conjecture.recurrence == self.conjecture.recurrence
            and set(bound.conjecture.parameters) <= set(self.sequence.values)
        ]

    def _ratio(
        self, subject: str, lead: _ClaimedBound, bounds: Sequence[_ClaimedBound]
    ) -> Chart | None:
        """Along the grid for the first proved bound, or without a grid for every bound."""
        grid = read_axes(self.study.grid)
        axis, points = along_the_grid(self.conjecture, dict(self.sequence.values), grid)
        if points:
            divisor = self.page.words(f"the bound of the claim “{lead.name}”")
            curves = list(self._along(axis, points, lead))
        else:
            divisor = "each bound"
            curves = [
                confirmed_curve(self._label(b), b.name, _ratios(self.sequence, b)) for b in bounds
            ]
        caption = f"{subject} divided by {divisor}{self._setting(axis)}"
        return chart_of(self.page, "ratio", caption, "ratio", curves)

    def _along(self, axis: str, points: Sequence[Point], bound: _ClaimedBound) -> Iterator[Curve]:
        for point in points:
            if run := trace_of(self.sequence.specimen, point, self.steps):
                series = _ratios(run, bound)
                label = self.page.math(Chain.equal(Sym(axis), Num(point[axis])))
                yield confirmed_curve(label, f"{axis}={number_text(point[axis])}", series)

    def _step_sizes(self, bounds: Sequence[_ClaimedBound]) -> Chart | None:
        """The step size, or what a [recurrence] has in its place: the factors that vary with t."""
        recurrence = self.conjecture.recurrence
        sizes: list[Expr] = [_STEP_SIZE]
        caption = f"The step size {self.page.math(_STEP_SIZE)}{' and its bounds' * bool(bounds)}"
        if _STEP_SIZE.name not in recurrence.sequences:
            sizes = [
                n for n in abbreviations(recurrence.step) if depends_on_index(n) and not terms(n)
            ]
            caption = "The coefficients that the recurrence names"
        curves = [*map(self._curve, sizes), *map(self._bound, bounds)]
        return chart_of(self.page, "steps", caption + self._setting(), "", curves)

    def _curve(self, formula: Expr, written: Expr | None = None) -> Curve:
        shown = written or formula
        label = self.page.math(shown) if _fits(self.page, shown) else "the sequence"
        name = shown.name if isinstance(shown, Term | Named) else "value"
        return confirmed_curve(label, name, self.sequence.series(formula))

    def _bound(self, bound: _ClaimedBound) -> Curve:
        series = self.sequence.series(bound.formula, bound.conjecture.when)
        return confirmed_curve(self._label(bound), bound.name, series)

    def _label(self, bound: _ClaimedBound) -> str:
        verdict = self.verdicts[bound.conjecture.name]
        return self.page.words(bound.name + f" ({verdict})" * (verdict != "proved"))

    def _setting(self, varying: str = "") -> str:
        recurrence, values = self.conjecture.recurrence, self.sequence.values
        names = [
            n for n in values if n != varying and (n in self.conjecture.parameters or "[" in n)
        ]
        shown = [self.page.math(Chain.equal(Sym(name), Num(values[name]))) for name in names]
        setting = f", at {listed(shown)}." if shown else "."
        if choices := self.sequence.specimen.choices:
            setting += f" We take {listed(list(map(self.page.math, choices)))}."
        rules = [s for s in recurrence.step if s.left == _STEP_SIZE and self.page.is_short(s)]
        if self.study.problem and rules:
            setting += f" The steps are {self.page.math(rules[0])}."
        signs = {step.op for step in recurrence.step} - {"=="}
        limit = ", as a limit of the sequences allowed" * bool(signs & {"<", ">"})
        setting += f" Each step holds with equality{limit}." * bool(signs)
        if signs or choices or any("[" in name for name in names):
            setting += " This is one of many sequences, and need not be the worst case."
        return setting


def _ratios(sequence: Trace, bound: _ClaimedBound) -> dict[int, arb]:
    return sequence.series(bound.quantity / bound.formula, bound.conjecture.when)


def counterexample_chart(page: Page, found: Counterexample) -> Chart | None:
    """For a claim about vectors. None unless the run can be followed as far as the failure."""
    left, right = sides_along(found)
    if found.t not in left:
        return None
    claim = page.words(f"the claim “{found.conjecture.name}”")
    place = page.math(Chain.equal(T, lift(found.index)))
    caption = f"The two sides of {claim} along its counterexample. It fails at {place}."
    curves = (
        confirmed_curve("left side", "left", left),
        confirmed_curve("right side", "right", right),
    )
    return chart_of(page, "counterexample", caption, "", curves)
