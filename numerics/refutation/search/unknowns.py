"""Order the unknowns of a system so that each can be chosen from those before it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations, islice

from numerics.refutation.replay.aggregates import aggregates
from proofs.formula.equations import difference, polynomial, roots, vertex
from proofs.formula.text import text
from proofs.formula.tree import Expr, If, Num, Op, Rel, Term, leaves, substitute, walk

MAX_ANCHORS = 16
MAX_SWITCHES = 200
"""Of one `min` or `max`. They only guide the search, and 1,500 arguments have a million."""
MAX_LANDMARK_NODES = 200
MAX_IMPLIED = 12


@dataclass(frozen=True, eq=False)
class Anchor:
    """A special value of an unknown: a formula or, when `implicit`, a zero of that formula."""

    formula: Expr
    tight: Rel | None = None
    """The relation whose two sides it makes equal."""
    implicit: bool = False
    curved: bool = False
    """Whether that relation may have other solutions too."""
    _multiples: dict[Fraction, Anchor] = field(default_factory=dict, repr=False)

    @property
    def equations(self) -> tuple[Expr, ...]:
        """A formula that it is a zero of, with either sign."""
        if self.implicit:
            return self.formula, -self.formula
        return (difference(self.tight), -difference(self.tight)) if self.tight else ()

    def text(self, index: str) -> str:
        if self.tight and self.curved:
            return f"a root of {text(Rel('==', self.tight.left, self.tight.right), index)}"
        return text(self.formula, index)

    def times(self, factor: Fraction) -> Anchor:
        """A multiple. It is the same object every time, so that it is compiled only once."""
        return self._multiples.setdefault(factor, Anchor(Num(factor) * self.formula))


@dataclass(frozen=True, eq=False)
class LinearBound:
    """A relation that is linear in the unknown: slope·(unknown − anchor) `op` 0."""

    anchor: Anchor
    slope: Expr
    op: str


@dataclass(frozen=True, eq=False)
class Unknown:
    leaf: Expr
    integer: bool
    relations: tuple[Rel, ...]
    """The hypotheses that can be checked once it is chosen."""
    bounds: tuple[LinearBound, ...]
    anchors: tuple[Anchor, ...]
    plain: tuple[int, ...]
    """The anchors that an equation demands, or else those that make its own step an equality."""
    pinned: bool
    """Whether an equation demands them."""

    def is_plain(self, rule: Anchor) -> bool:
        """Whether "the step at equality" describes the rule, and no other."""
        plain = [self.anchors[i] for i in self.plain]
        one_step = all(anchor.tight is rule.tight for anchor in plain)
        return rule in plain and one_step and not (self.pinned and plain[1:])

    def makes_tight(self, rule: Anchor, relation: Rel) -> bool:
        """Whether a value given by the rule makes the two sides of the relation equal."""
        return rule.tight is relation or any(
            other.tight is relation
            and other.implicit == rule.implicit
            and other.formula == rule.formula
            for other in self.anchors
        )


def arrange(
    tiers: Sequence[Sequence[Expr]],
    relations: Sequence[Rel],
    landmarks: Sequence[Expr],
    integers: Collection[Expr] = (),
    steps: Collection[Rel] = (),
    *,
    corners: bool = False,
) -> tuple[tuple[Unknown, ...], tuple[Rel, ...]]:
    """The unknowns in the order of choice, tier by tier, and the relations that mention none.

    They are eliminated from the last to the first, as by Fourier and Motzkin, so that an early
    choice leaves room for the later ones. Zeros of the `landmarks` become anchors too, and with
    `corners` so do the values at which two bounds on a later unknown meet.
    """
    if corners:
        relations = [half for relation in relations for half in _two_sided(relation)]
    pending = [(relation, leaves(relation)) for relation in relations]
    implied: list[tuple[Rel, set[Expr]]] = []
    marks = [(mark, leaves(mark)) for mark in dict.fromkeys(filter(_small, landmarks))]
    later: set[Expr] = set()
    order: list[Unknown] = []
    for tier in reversed(tiers):
        remaining = list(reversed(tier))
        while remaining:
            leaf = min(remaining, key=lambda x: _awkwardness(x, pending, implied, integers))
            remaining.remove(leaf)
            own = [relation for relation, used in pending if leaf in used]
            guides = [relation for relation, used in implied if leaf in used]
            special = _special(leaf, [mark for mark, used in marks if leaf in used], later)
            unknown = _unknown(leaf, leaf in integers, own, guides, special, steps)
            pending = [entry for entry in pending if leaf not in entry[1]]
            implied = [entry for entry in implied if leaf not in entry[1]]
            implied += [(r, leaves(r)) for r in _implied(unknown, own + guides)[:MAX_IMPLIED]]
            if corners:
                marks = [(mark, leaves(mark)) for mark in _corners(unknown)] + marks
            later.add(leaf)
            order.append(unknown)
    return tuple(reversed(order)), tuple(relation for relation, _ in pending)


def switches(*nodes: Expr | Rel) -> Iterator[Expr]:
    """Formulas that vanish where these change branch."""
    for node in walk(*nodes):
        match node:
            case If(condition, _, _):
                yield difference(condition)
            case Op("min" | "max", args):
                yield from (a - b for a, b in islice(combinations(args, 2), MAX_SWITCHES))
            case Op("abs", (inner,)):
                yield inner


def poles(*nodes: Expr | Rel) -> Iterator[Expr]:
    """Formulas that vanish where these may cease to be defined."""
    for node in walk(*nodes):
        match node:
            case Op("/", (_, inner)) | Op("^" | "sqrt" | "log", (inner, *_)):
                yield inner


def _small(landmark: Expr) -> bool:
    return next(islice(walk(landmark), MAX_LANDMARK_NODES, None), None) is None


def _awkwardness(
    leaf: Expr,
    pending: Sequence[tuple[Rel, set[Expr]]],
    implied: Sequence[tuple[Rel, set[Expr]]],
    integers: Collection[Expr],
) -> tuple[int, ...]:
    """How ill suited an unknown is to be chosen last."""
    own = [relation for relation, used in pending if leaf in used]
    own += [relation for relation, used in implied if leaf in used and relation.op == "=="]
    curved = [relation for relation in own if _slope(relation, leaf) is None]
    equations = [relation for relation in own if relation.op == "=="]
    buried = [relation for relation in own if leaf not in (relation.left, relation.right)]
    serving = [r for r in buried if isinstance(leaf, Term) and isinstance(r.left, Term)]
    free = isinstance(leaf, Term) and not leaf.offset
    hard = len(equations) > 1 or (bool(equations) and leaf in integers)
    return len(serving), hard, sum(r.op == "==" for r in curved), len(curved), len(buried), free


def _slope(relation: Rel, leaf: Expr) -> Expr | None:
    if leaf in leaves(*aggregates(relation)):
        return None
    coefficients = polynomial(difference(relation), leaf)
    return coefficients[1] if coefficients and len(coefficients) == 2 else None


def _zeros(function: Expr, leaf: Expr, tight: Rel | None = None) -> list[Anchor]:
    if leaf in leaves(*aggregates(function)):
        return []
    formulas = roots(function, leaf)
    if formulas is None:
        return [Anchor(function, tight, implicit=True, curved=True)]
    return [Anchor(formula, tight, curved=len(formulas) > 1) for formula in formulas]


def _special(leaf: Expr, landmarks: Sequence[Expr], later: set[Expr]) -> list[Anchor]:
    found: dict[Expr, Anchor] = {}
    for landmark in (mark for mark in landmarks if leaf not in leaves(*aggregates(mark))):
        top = vertex(landmark, leaf)
        for anchor in ([Anchor(top)] if top else []) + _zeros(landmark, leaf):
            # A search for a zero at every step costs too much for a mere landmark.
            costly = anchor.implicit and isinstance(leaf, Term) and not leaf.fixed
            if not costly and not leaves(anchor.formula) & later:
                found.setdefault(anchor.formula, anchor)
    return sorted(found.values(), key=lambda anchor: anchor.implicit)[:MAX_ANCHORS]


def _unknown(
    leaf: Expr,
    integer: bool,
    own: list[Rel],
    guides: list[Rel],
    special: list[Anchor],
    steps: Collection[Rel],
) -> Unknown:
    anchors: list[Anchor] = []
    bounds: list[LinearBound] = []
    for relation in own + guides:
        slope = _slope(relation, leaf)
        if slope is None and relation in guides and relation.op != "==":
            continue
        anchors += _zeros(difference(relation), leaf, relation)
        if slope is not None:
            bounds.append(LinearBound(anchors[-1], slope, relation.ascending().op))
    equations = tuple(i for i, a in enumerate(anchors) if a.tight and a.tight.op == "==")
    own_steps = steps if isinstance(leaf, Term) and leaf.offset else ()
    plain = equations or tuple(i for i, a in enumerate(anchors) if a.tight in own_steps)
    if not equations:
        known = [anchor.formula for anchor in anchors]
        anchors += [anchor for anchor in special if anchor.formula not in known]
    return Unknown(leaf, integer, tuple(own), tuple(bounds), tuple(anchors), plain, bool(equations))


def _corners(unknown: Unknown) -> Iterator[Expr]:
    """Where a lower and an upper bound meet is a bound itself, if their sides are known."""
    for one, other in combinations(unknown.bounds, 2):
        slopes = [bound.slope.value for bound in (one, other) if isinstance(bound.slope, Num)]
        if not unknown.pinned and (len(slopes) < 2 or slopes[0] * slopes[1] > 0):
            yield one.anchor.formula - other.anchor.formula


def _two_sided(relation: Rel) -> list[Rel]:
    """|x| ≤ c as two relations that may be linear."""
    match relation.ascending():
        case Rel("<" | "<=" as op, Op("abs", (inner,)), limit):
            return [Rel(op, inner, limit), Rel(op, -limit, inner)]
    return [relation]


def _implied(unknown: Unknown, relations: Sequence[Rel]) -> list[Rel]:
    """What the other unknowns must satisfy if this one is to have a value."""
    for bound in unknown.bounds:
        if bound.op == "==":
            value = {unknown.leaf: bound.anchor.formula}
            return [substitute(r, value) for r in relations if r is not bound.anchor.tight]
    signed = [(b, b.slope.value > 0) for b in unknown.bounds if isinstance(b.slope, Num)]
    return [
        Rel("<" if "<" in (low.op, high.op) else "<=", low.anchor.formula, high.anchor.formula)
        for low, is_upper in signed
        if not is_upper
        for high, is_upper in signed
        if is_upper
    ]
