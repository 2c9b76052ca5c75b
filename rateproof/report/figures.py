"""A study's figures: a sequence against its bounds, their ratio, and the step sizes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import cycle

from flint import arb

from numerics.arithmetic.digits import confirmed, printable
from numerics.arithmetic.values import number_text, read_values
from numerics.orbit.explicit_form import lags_in, march_of
from numerics.traces.points import Point, along_the_grid, base_point
from numerics.traces.trace import NothingToDraw, Trace, trace
from proofs.claims.conjectures import assumptions_of, pose, recurrence_of
from proofs.errors import InputError
from proofs.formula.constants import folded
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
from rateproof.report.chart import BLACK, COLOURS, DASHES, Chart, Curve, Panel, Pen, Ruler

_STEP_SIZE = Term("eta")
_MOST_BOUNDS, _DIGITS, _MOST_DECADES = 6, 6, 16


@dataclass(frozen=True)
class _ClaimedBound:
    """One side of a claim has the sequence, and the other has not."""

    name: str
    conjecture: Conjecture
    quantity: Expr
    formula: Expr
    written: Expr
    """The quantity with its sums."""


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
    read_values(replace(study, assume=tuple(plain)), given, (), (*symbols(*relations), *open_terms))
    return given


def charts(
    page: Page, study: Study, verdicts: Mapping[str, Status], given: Point, steps: int
) -> list[Chart]:
    """The figures for the claims in `verdicts`. Raises `NothingToDraw` if there are none."""
    fixed = _with_lags(study, {**study.values, **given})
    bounds = [bound for bound in _bounds(study, fixed) if bound.conjecture.name in verdicts]
    main = [bound for bound in bounds if bound.quantity != _STEP_SIZE]
    lead = min(main, key=lambda b: verdicts[b.conjecture.name] != "proved", default=None)
    conjecture = lead.conjecture if lead else _bare(study, fixed)
    point = base_point(conjecture, fixed, read_axes(study.grid), certify)
    drawing = _Drawing(page, study, verdicts, steps, conjecture, trace(conjecture, point, steps))
    quantity = lead.quantity if lead else _first_own(study, drawing.sequence.iteration.state)
    return list(filter(None, drawing.charts(quantity, lead, bounds)))


def _with_lags(study: Study, fixed: Point) -> Point:
    """The length of a delay is chosen first, since the state depends on it."""
    lags = {*lags_in(*nodes_of(places(study)))} & study.integers
    if lags <= fixed.keys():
        return fixed
    bare = Conjecture("", (), assume=assumptions_of(study), integers=study.integers)
    point = base_point(_followed(bare, fixed), fixed, read_axes(study.grid), certify)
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


def _followed(conjecture: Conjecture, fixed: Point) -> Conjecture:
    try:
        march = march_of(conjecture, fixed)
    except InputError as error:
        raise NothingToDraw(error.message) from None
    if march.horizon is not None:
        raise NothingToDraw("a claim at a horizon is about one index")
    return replace(march.conjecture, assume=(*march.conjecture.assume, *march.provided))


def _bounds(study: Study, fixed: Point) -> Iterator[_ClaimedBound]:
    for claim in study.claims:
        try:
            conjecture = pose(study, claim, concrete=True)
        except InputError:  # The study's own step has no recurrence, but the claim is for any.
            conjecture = pose(study, replace(claim, step="optimal"))
        try:
            followed = _followed(conjecture, fixed)
        except NothingToDraw:
            continue
        pairs = zip(conjecture.statement, followed.statement, strict=True)
        for number, (written, relation) in enumerate(pairs, 1):
            name = claim.name if len(conjecture.statement) == 1 else f"{claim.name}, part {number}"
            left, right = map(has_moving_term, (written.left, written.right))
            if left and not right:
                yield _ClaimedBound(name, followed, relation.left, relation.right, written.left)
            elif right and not left:
                yield _ClaimedBound(name, followed, relation.right, relation.left, written.right)


def _bare(study: Study, fixed: Point) -> Conjecture:
    """The study's own sequence, with nothing claimed of it."""
    try:
        recurrence = recurrence_of(study, concrete=True)
    except InputError as error:
        raise NothingToDraw(error.message) from None
    assume = assumptions_of(study, *recurrence.relations)
    return _followed(Conjecture("", (), (), assume, study.integers, recurrence, study.index), fixed)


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
        page, values = self.page, self.sequence.values
        usable = [
            bound
            for bound in bounds
            if bound.conjecture.recurrence == self.conjecture.recurrence
            and set(bound.conjecture.parameters) <= set(values)
        ]
        main = [bound for bound in usable if bound.quantity == quantity][:_MOST_BOUNDS]
        written = lead.written if lead else quantity
        subject = page.math(written) if _fits(page, written) else "The sequence"
        caption = f"{subject}{' against the bounds claimed for it' * bool(main)}{self._setting()}"
        yield _chart(
            page, "bounds", caption, "", [self._curve(quantity, written), *map(self._bound, main)]
        )
        if lead:
            yield self._ratio(subject, lead, main)
        yield self._step_sizes([bound for bound in usable if bound.quantity == _STEP_SIZE])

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
                _confirmed_curve(self._label(b), b.name, _ratios(self.sequence, b)) for b in bounds
            ]
        caption = f"{subject} divided by {divisor}{self._setting(axis)}"
        return _chart(self.page, "ratio", caption, "ratio", curves)

    def _along(self, axis: str, points: Sequence[Point], bound: _ClaimedBound) -> Iterator[Curve]:
        for point in points:
            with suppress(NothingToDraw):
                series = _ratios(trace(self.conjecture, point, self.steps), bound)
                label = self.page.math(Chain.equal(Sym(axis), Num(point[axis])))
                yield _confirmed_curve(label, f"{axis}={number_text(point[axis])}", series)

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
        return _chart(self.page, "steps", caption + self._setting(), "", curves)

    def _curve(self, formula: Expr, written: Expr | None = None) -> Curve:
        shown = written or formula
        label = self.page.math(shown) if _fits(self.page, shown) else "the sequence"
        name = shown.name if isinstance(shown, Term | Named) else "value"
        return _confirmed_curve(label, name, self.sequence.series(formula))

    def _bound(self, bound: _ClaimedBound) -> Curve:
        series = self.sequence.series(bound.formula, bound.conjecture.when)
        return _confirmed_curve(self._label(bound), bound.name, series)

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
        rules = [s for s in recurrence.step if s.left == _STEP_SIZE and self.page.is_short(s)]
        if self.study.problem and rules:
            setting += f" The steps are {self.page.math(rules[0])}."
        setting += " Each step holds with equality." * any(s.op != "==" for s in recurrence.step)
        if self.sequence.iteration.chosen or any("[" in name for name in names):
            setting += " This is one of many sequences, and need not be the worst case."
        return setting


def _ratios(sequence: Trace, bound: _ClaimedBound) -> dict[int, arb]:
    return sequence.series(bound.quantity / bound.formula, bound.conjecture.when)


def _confirmed_curve(label: str, name: str, series: Mapping[int, arb]) -> Curve:
    digits = {t: confirmed(x, _DIGITS) for t, x in series.items() if printable(x)}
    points: dict[float, str] = {
        t: shown for t, shown in digits.items() if shown and abs(Decimal(shown).adjusted()) < 200
    }
    return Curve(
        points, label, column=re.sub(r"[^\w=./]+", "_", name, flags=re.ASCII).strip("_") or "value"
    )


def _chart(
    page: Page, name: str, caption: str, y_label: str, curves: Sequence[Curve]
) -> Chart | None:
    """None if there is nothing to see."""
    curves = [curve for curve in curves if len(curve.points) > 1]
    if not curves:
        return None
    values = [Decimal(value) for curve in curves for value in curve.points.values()]
    positive = [value for value in values if value > 0]
    logarithmic = min(values) >= 0 and bool(positive) and max(values) > 20 * min(positive)
    if logarithmic:
        curves = [near for c in curves if (near := _near(c, positive[0].adjusted())).points]
    pens = map(Pen, cycle((BLACK, *COLOURS)), cycle(((), *DASHES[:3])))
    drawn = tuple(replace(curve, pen=pen) for curve, pen in zip(curves, pens, strict=False))
    shift = max(1 - int(min(t for curve in curves for t in curve.points)), 0)
    x = Ruler(f"${page.printer(folded(T + shift))}$", logarithmic=True, shift=shift)
    return Chart(name, caption, (Panel(x, Ruler(y_label, logarithmic), drawn),))


def _near(curve: Curve, decade: int) -> Curve:
    """Geometric decay or growth would otherwise squeeze the rest into one line."""

    def is_near(value: Decimal) -> bool:
        return value > 0 and abs(value.adjusted() - decade) <= _MOST_DECADES

    return replace(curve, points={t: y for t, y in curve.points.items() if is_near(Decimal(y))})
