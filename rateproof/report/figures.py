"""Choose a study's figures: a sequence against its bounds, their ratio, and the step sizes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from flint import arb

from numerics.arithmetic.values import number_text
from numerics.traces.points import Point, along_the_grid, base_point
from numerics.traces.trace import NothingToDraw, Run, run
from proofs.claims.conjectures import assumptions_of, pose, recurrence_of
from proofs.errors import InputError
from proofs.formula.tree import Expr, Named, Num, Sym, Term, depends_on_index, terms
from proofs.latex.page import Chain, Page, listed
from proofs.latex.theorem import abbreviations
from proofs.study.conjecture import Conjecture
from proofs.study.model import Status, Study
from rateproof.report.chart import Chart, Curve

_STEP_SIZE = Term("eta")
_MOST_BOUNDS = 6


@dataclass(frozen=True)
class Bound:
    """One side of a claim has the sequence, and the other has not."""

    name: str
    conjecture: Conjecture
    quantity: Expr
    formula: Expr


def charts(
    page: Page, study: Study, verdicts: Mapping[str, Status], given: Point, steps: int
) -> list[Chart]:
    """The figures for the claims in `verdicts`. Raises `NothingToDraw` if there are none."""
    bounds = [bound for bound in _bounds(study) if bound.conjecture.name in verdicts]
    main = [bound for bound in bounds if bound.quantity != _STEP_SIZE]
    lead = min(main, key=lambda b: verdicts[b.conjecture.name] != "proved", default=None)
    conjecture = lead.conjecture if lead else _bare(study)
    point = base_point(study, conjecture, given)
    drawing = _Drawing(page, study, verdicts, steps, conjecture, run(conjecture, point, steps))
    quantity = lead.quantity if lead else drawing.sequence.iteration.state[0]
    return list(filter(None, drawing.charts(quantity, lead, bounds)))


def _bounds(study: Study) -> Iterator[Bound]:
    for claim in study.claims:
        try:
            conjecture = pose(study, claim, concrete=True)
        except InputError:  # The study's own step has no recurrence, but the claim is for any.
            conjecture = pose(study, replace(claim, step="optimal"))
        for number, relation in enumerate(conjecture.statement, 1):
            name = claim.name if len(conjecture.statement) == 1 else f"{claim.name}, part {number}"
            for quantity, formula in (
                (relation.left, relation.right),
                (relation.right, relation.left),
            ):
                if _moves(quantity) and not _moves(formula):
                    yield Bound(name, conjecture, quantity, formula)


def _moves(formula: Expr) -> bool:
    return any(not term.fixed for term in terms(formula))


def _bare(study: Study) -> Conjecture:
    """The study's own sequence, with nothing claimed of it."""
    try:
        recurrence = recurrence_of(study, concrete=True)
    except InputError as error:
        raise NothingToDraw(error.message) from None
    assume = assumptions_of(study, *recurrence.relations)
    return Conjecture("", (), (), assume, study.integers, recurrence, study.index)


@dataclass(frozen=True)
class _Drawing:
    page: Page
    study: Study
    verdicts: Mapping[str, Status]
    steps: int
    conjecture: Conjecture
    sequence: Run

    def charts(
        self, quantity: Expr, lead: Bound | None, bounds: Sequence[Bound]
    ) -> Iterator[Chart | None]:
        page, values = self.page, self.sequence.values
        usable = [
            bound
            for bound in bounds
            if bound.conjecture.recurrence == self.conjecture.recurrence
            and set(bound.conjecture.parameters) <= set(values)
        ]
        main = [bound for bound in usable if bound.quantity == quantity][:_MOST_BOUNDS]
        subject = page.math(quantity) if page.is_short(quantity) else "The sequence"
        caption = f"{subject}{' against the bounds claimed for it' * bool(main)}{self._setting()}"
        yield Chart.of(
            page, "bounds", caption, "", [self._curve(quantity), *map(self._bound, main)]
        )
        if lead:
            yield self._ratio(subject, lead, main)
        yield self._step_sizes([bound for bound in usable if bound.quantity == _STEP_SIZE])

    def _ratio(self, subject: str, lead: Bound, bounds: Sequence[Bound]) -> Chart | None:
        """Along the grid for the first proved bound, or without a grid for every bound."""
        axis, points = along_the_grid(self.study, self.conjecture, dict(self.sequence.values))
        if points:
            divisor = self.page.words(f"the bound of the claim “{lead.name}”")
            curves = list(self._along(axis, points, lead))
        else:
            divisor = "each bound"
            curves = [Curve.of(self._label(b), b.name, _ratios(self.sequence, b)) for b in bounds]
        caption = f"{subject} divided by {divisor}{self._setting(axis)}"
        return Chart.of(self.page, "ratio", caption, "ratio", curves)

    def _along(self, axis: str, points: Sequence[Point], bound: Bound) -> Iterator[Curve]:
        for point in points:
            with suppress(NothingToDraw):
                series = _ratios(run(self.conjecture, point, self.steps), bound)
                label = self.page.math(Chain.equal(Sym(axis), Num(point[axis])))
                yield Curve.of(label, f"{axis}={number_text(point[axis])}", series)

    def _step_sizes(self, bounds: Sequence[Bound]) -> Chart | None:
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
        return Chart.of(self.page, "steps", caption + self._setting(), "", curves)

    def _curve(self, formula: Expr) -> Curve:
        label = self.page.math(formula) if self.page.is_short(formula) else "the sequence"
        name = formula.name if isinstance(formula, Term | Named) else "value"
        return Curve.of(label, name, self.sequence.series(formula))

    def _bound(self, bound: Bound) -> Curve:
        series = self.sequence.series(bound.formula, bound.conjecture.when)
        return Curve.of(self._label(bound), bound.name, series)

    def _label(self, bound: Bound) -> str:
        verdict = self.verdicts[bound.conjecture.name]
        return self.page.words(bound.name + f" ({verdict})" * (verdict != "proved"))

    def _setting(self, varying: str = "") -> str:
        recurrence, values = self.conjecture.recurrence, self.sequence.values
        names = [
            n for n in values if n != varying and (n in self.conjecture.parameters or "[" in n)
        ]
        shown = [self.page.math(Chain.equal(Sym(name), Num(values[name]))) for name in names]
        text = f", at {listed(shown)}." if shown else "."
        rules = [s for s in recurrence.step if s.left == _STEP_SIZE and self.page.is_short(s)]
        if self.study.problem and rules:
            text += f" The steps are {self.page.math(rules[0])}."
        text += " Each step holds with equality." * any(s.op != "==" for s in recurrence.step)
        if self.sequence.iteration.chosen or any("[" in name for name in names):
            text += " This is one of many sequences, and need not be the worst case."
        return text


def _ratios(sequence: Run, bound: Bound) -> dict[int, arb]:
    return sequence.series(bound.quantity / bound.formula, bound.conjecture.when)
