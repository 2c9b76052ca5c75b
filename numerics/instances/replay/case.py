"""An instance meets every hypothesis of a theorem for ever, and breaks its claim at an index."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

from flint import fmpq

from numerics.arithmetic.intervals import Interval
from numerics.instances.replay.agenda import Agenda, made_by
from numerics.instances.replay.enclosure import ONE, ZERO, NoSuchValue, range_of
from numerics.instances.replay.interpreter import Interpreter, Spot, Terms
from numerics.instances.replay.members import require_declared, require_form
from numerics.instances.replay.run import ExactRun, needed
from numerics.instances.replay.tail import LaterSteps, leads_in
from numerics.refutation.replay.ranges import Unsure
from numerics.refutation.replay.ties import tied
from proofs.budget import Budget, OutOfWork
from proofs.certificate.counterexample import Choice
from proofs.certificate.encoding import encode, encode_theorem
from proofs.certificate.instance import Onwards, VectorInstance
from proofs.checker import Rejected, check, read_theorem
from proofs.checker.declarations import SCALAR, Declarations
from proofs.checker.syntax import read_formula, require
from proofs.formula.text import text
from proofs.formula.tree import (
    Expr,
    Op,
    Over,
    Rel,
    Sym,
    Term,
    TermAt,
    at,
    depends_on_index,
    expand,
    sequence_names,
    shift,
    terms,
    walk,
)
from proofs.study.conjecture import Conjecture, Recurrence
from proofs.study.setting import Setting

MAX_OPERATIONS, MAX_INDEX = 5_000_000, 10_000


def replay(conjecture: Conjecture, instance: VectorInstance, index: int, failing: int) -> ExactRun:
    """Raises `Rejected` unless this is shown to be a counterexample to the conjecture."""
    with limited():
        run = begun(conjecture, instance, Budget(work=MAX_OPERATIONS))
        require_failure(conjecture, run, index, failing)
        require_endless(conjecture, run, instance.tail)
    return run


@contextmanager
def limited() -> Iterator[None]:
    try:
        yield
    except OutOfWork:
        raise Rejected(f"the run takes more than {MAX_OPERATIONS:,} operations") from None


def begun(conjecture: Conjecture, instance: VectorInstance, budget: Budget) -> ExactRun:
    """The run, once the declarations and the hypotheses that hold only once are shown."""
    _require_numbers(conjecture, instance)
    agenda = Agenda(conjecture, instance.rules)
    setting, recurrence = agenda.setting, conjecture.recurrence
    require_form(setting, instance.cast.mapped(lambda x: fmpq(x.numerator, x.denominator)))
    _require_scalars(conjecture, agenda, instance)
    run = ExactRun(agenda, instance, budget)
    run.choose_values()
    for name in conjecture.integers & run.parameters.keys():
        value = run.parameters[name]
        require(isinstance(value, fmpq) and value.q == 1, f"{name} is not an integer")

    def bounds(constant: Expr) -> Interval:
        require(not depends_on_index(constant), f"{text(constant)} is not a constant")
        with needed(text(constant)):
            within = range_of(run.sure(constant, recurrence.start))
        require(all(isinstance(end, fmpq) for end in within[:2]), f"{text(constant)} is too large")
        return within

    chosen = (*instance.values.values(), *instance.rules.values())
    require_declared(setting, run.cast, (*formulas_of(conjecture), *chosen), bounds)
    for relation in (*conjecture.assume, *recurrence.initial):
        require_met(run, relation, recurrence.start)
    return run


def require_failure(conjecture: Conjecture, run: ExactRun, t: int, failing: int) -> None:
    require(0 <= failing < len(conjecture.statement), "the statement has no such relation")
    start = conjecture.recurrence.start
    require(start <= t <= start + MAX_INDEX, f"the index is from {start} to {start + MAX_INDEX:,}")
    relation = conjecture.statement[failing]
    found = failures(conjecture, run, t, relation)
    require(found, f"{text(relation)} is not shown to fail, with `when` true, at the index")


def failures(conjecture: Conjecture, run: ExactRun, t: int, relation: Rel) -> list[Spot]:
    """The outcomes on which `when` holds, and the relation is false or undefined."""

    def read(outcome: Terms) -> list[tuple[Spot, bool, bool]]:
        spots = (spot for _, spot in run.draws([*conjecture.when, relation], Spot(t, outcome)))
        applying = [(s, all(_truth(run, x, s) is True for x in conjecture.when)) for s in spots]
        return [
            (s, applies, applies and _truth(run, relation, s) is False) for s, applies in applying
        ]

    cases = [case for _, found in run.everywhere(read) for case in found]
    # A claim about a mean could be meant only where `when` is sure, so then it has to be.
    averaged = any(map(_is_mean, walk(relation)))
    if averaged and not all(applies for _, applies, _ in cases):
        return []
    return [spot for spot, _, fails in cases if fails]


def require_endless(conjecture: Conjecture, run: ExactRun, tail: Onwards) -> None:
    start, first, earliest = conjecture.recurrence.start, tail.first, settling_step(run)
    require(earliest <= first <= start + MAX_INDEX, f"the tail cannot begin before t = {earliest}")
    relations = open_hypotheses(conjecture, tail)
    if tail.certificate is not None:
        try:
            proved = check(tail.certificate)
        except Rejected as reason:
            raise Rejected(f"the certificate of the scalars: {reason}") from None
        wanted = read_theorem(encode_theorem(scalar_goal(conjecture, run.instance)))
        require(proved == wanted, "the certificate of the scalars proves something else")
    # Reading a term makes every one before it.
    made = [(name, first + lead) for name, lead in leads_in(run).items()]
    for name, index in (*made, *(made_by(line, start) for line in run.agenda.initial)):
        with needed(f"{name}[{index}]"):
            run.all_of(name, index)
    for t in range(start, first):
        for relation in relations:
            require_met(run, relation, t)
    later = LaterSteps(run, tail, conjecture.integers)
    for relation in relations:
        met = holds_later(later, relation)
        require(met, f"the hypothesis {text(relation)} is not shown to hold at every t >= {first}")
    for name, sides in later.boxed_terms():
        inside = all(x.within(side) for x, side in zip(sides, later.box[name], strict=True))
        require(inside, f"{name} is not shown to stay in the box from t = {first} on")


def holds_later(later: LaterSteps, relation: Rel) -> bool:
    """A relation between means also follows if it holds on each outcome."""

    def holds(outcome: Terms) -> bool:
        return all(_is_met(later, later.run, relation, Spot(t, outcome)) for t in later.steps)

    if all(later.everywhere(holds)):
        return True
    later.pointwise = _is_linear_in_means(relation.left - relation.right, later.run)
    met = later.pointwise and all(later.everywhere(holds))
    later.pointwise = False
    return met


def _is_linear_in_means(node: Expr, run: ExactRun) -> bool:
    """Whether it is a sum of means, with nothing random or averaged in their weights."""

    def is_steady(part: Expr) -> bool:
        return set(sequence_names(part)) <= run.rules.keys() and run.agenda.setting.is_plain(part)

    match node:
        case Op("mean", (body,)):
            return not any(map(_is_mean, walk(body)))
        case Op("+" | "neg", parts):
            return all(_is_linear_in_means(part, run) for part in parts)
        case Op("*" | "/" as op, parts) if len(rest := [x for x in parts if not is_steady(x)]) == 1:
            return (op == "*" or rest[0] is parts[0]) and _is_linear_in_means(rest[0], run)
    return is_steady(node)


def settling_step(run: ExactRun) -> int:
    """The first step that all later ones are like."""
    agenda, steps = run.agenda, run.agenda.steps
    changes = [agenda.start, *agenda.first.values()]
    for name, laws in run.cast.noises.items():
        ends = [noise.until for noise in laws if noise.until is not None]
        changes += [end - steps[name].term.offset for end in ends if name in steps]
    for leaf in run.instance.values:
        if isinstance(leaf, Term) and leaf.name in run.rules:
            changes.append(leaf.offset - run.rules[leaf.name][0] + 1)
    return max(changes)


def open_hypotheses(conjecture: Conjecture, tail: Onwards) -> list[Rel]:
    """The hypotheses at every t that the certificate does not cover."""
    recurrence, setting = conjecture.recurrence, conjecture.setting or Setting()
    relations = (*recurrence.step, *recurrence.always, *recurrence.known)
    return [r for r in relations if tail.certificate is None or not setting.is_plain(r)]


def scalar_goal(conjecture: Conjecture, instance: VectorInstance) -> Conjecture:
    """That the values and rules meet the hypotheses which speak of scalars alone."""
    recurrence, setting = conjecture.recurrence, conjecture.setting or Setting()
    start, leads = recurrence.start, {term.name: term.offset for term in instance.rules}
    given = [Rel("==", leaf, x) for leaf, x in instance.values.items() if setting.is_plain(leaf, x)]
    early = all(
        x.offset < start + leads[x.name] for x in terms(*instance.values) if x.name in leads
    )
    require(early, "with a certificate, a rule has no exceptions")
    rules = tuple(filter(setting.is_plain, (Rel("==", *rule) for rule in instance.rules.items())))
    hypotheses = open_hypotheses(conjecture, Onwards())
    return Conjecture(
        "scalars",
        tuple(filter(setting.is_plain, hypotheses)),
        assume=tuple(r for r in given if not terms(r)),
        integers=conjecture.integers & {r.left.name for r in given if isinstance(r.left, Sym)},
        recurrence=Recurrence(start, tuple(r for r in given if terms(r)), rules),
    )


def formulas_of(conjecture: Conjecture) -> list[Expr | Rel]:
    claim = (*conjecture.when, *conjecture.statement)
    lines = conjecture.setting.formulas if conjecture.setting else ()
    return [*conjecture.assume, *conjecture.recurrence.relations, *claim, *lines]


def _require_numbers(conjecture: Conjecture, instance: VectorInstance) -> None:
    """The checker's sorts keep draws, choices and vectors out of the values and rules."""
    declared = _declarations(conjecture)
    for what, chosen in (("value", instance.values), ("rule", instance.rules)):
        for leaf, formula in chosen.items():
            try:
                sort = declared.sort(read_formula(encode(expand(formula))))
            except Rejected:
                sort = None
            require(sort == SCALAR, f"the {what} of {text(leaf)} must be a formula for a number")


@lru_cache(maxsize=4)
def _declarations(conjecture: Conjecture) -> Declarations:
    return read_theorem(encode_theorem(conjecture)).declared or Declarations({}, ())


def _require_scalars(conjecture: Conjecture, agenda: Agenda, instance: VectorInstance) -> None:
    """The instance chooses what is left open, and nothing else."""
    setting, ruled = agenda.setting, [term.name for term in instance.rules]
    assigned = {line.term.name for line in setting.lines} | setting.declared.keys()
    free = set(sequence_names(*formulas_of(conjecture))) - assigned
    require(sorted(ruled) == sorted(free), "each scalar sequence without a line needs one rule")
    for term, formula in instance.rules.items():
        simple = isinstance(term, Term) and not term.fixed and term.offset >= 0
        simple &= not any(isinstance(x, Over | TermAt) or _is_mean(x) for x in walk(formula))
        require(simple, f"the rule of {text(term)} must be a recurrence without sums or means")
        read = {x for x in terms(formula) if x.name in agenda.steps or x.name in assigned}
        is_placed = not read or term.name in agenda.steps
        require(is_placed, f"the rule of {text(term)} must come after the rules that it reads")
        related = (
            {*terms(r)} for r in conjecture.recurrence.relations if not any(map(_is_mean, walk(r)))
        )
        # A sequence is random only if a hypothesis relates it to something random.
        may_read = not read or any(read | {term} <= mentioned for mentioned in related)
        require(
            may_read, f"no hypothesis lets {text(term)} depend on the terms that its rule reads"
        )
    given = {leaf.name for leaf in instance.values if isinstance(leaf, Sym)}
    require(given >= set(conjecture.parameters), "a parameter has no value")
    for leaf, formula in instance.values.items():
        require(not depends_on_index(leaf, formula), f"{text(leaf)} must be a constant")
        if isinstance(leaf, Term):
            scalar = leaf.name not in setting.vector_sequences | setting.declared.keys()
            is_open = scalar and not agenda.gives(leaf.name, leaf.offset)
            require(is_open and leaf.offset >= agenda.start, f"{text(leaf)} is not free")
    for term in instance.rules:
        first = range(agenda.start, agenda.start + min(term.offset, MAX_INDEX))
        chosen = all(Term(term.name, k, fixed=True) in instance.values for k in first)
        require(chosen, f"a first term of {term.name} has no value")


def _is_mean(node: Expr | Rel) -> bool:
    return isinstance(node, Op) and node.name == "mean"


def _truth(reader: Interpreter, relation: Rel, spot: Spot) -> bool | None:
    """Whether it is defined and true, or None if intervals cannot tell."""
    try:
        test = reader.truth(relation, spot)
    except NoSuchValue:
        return False
    except Unsure:
        return None
    return True if test == ONE else False if test == ZERO else None


def require_met(run: ExactRun, relation: Rel, t: int) -> None:
    found = run.everywhere(lambda outcome: _is_met(run, run, relation, Spot(t, outcome)))
    place = f" at t = {t}" if depends_on_index(relation) else ""
    met = all(holds for _, holds in found)
    require(met, f"the hypothesis {text(relation)} is not shown to hold{place}")


def _is_met(reader: Interpreter, run: ExactRun, relation: Rel, spot: Spot) -> bool:
    """It is decided to be true, or it is defined and a choice makes its sides identical."""
    try:
        tests = [reader.truth(relation, there) for _, there in reader.draws([relation], spot)]
    except (NoSuchValue, Unsure):
        return False
    if all(test == ONE for test in tests):
        return True
    if any(test == ZERO for test in tests):
        return False
    return any(tied(*pair) for pair in _ties(run, relation, spot.t, exactly=reader is run))


def _ties(
    run: ExactRun, relation: Rel, t: int, *, exactly: bool
) -> Iterator[tuple[Rel, Sequence[Choice]]]:
    """The relation at t, or at every t from there on, with equations that hold beside it."""
    instance = run.instance
    values = [Choice(leaf, formula) for leaf, formula in instance.values.items()]
    rules, ruled = [], {term.name: (term.offset, x) for term, x in instance.rules.items()}
    for term in terms(relation):
        if term.name in ruled and not term.fixed:
            lead, formula = ruled[term.name]
            given = [
                x.offset for x in instance.values if isinstance(x, Term) and x.name == term.name
            ]
            index = t + term.offset
            overruled = index in given if exactly else index <= max(given, default=index - 1)
            if index - lead >= run.agenda.start and not overruled and term.offset >= lead:
                rules.append(Choice(term, shift(formula, term.offset - lead)))
    rules.sort(key=lambda choice: choice.leaf.offset if isinstance(choice.leaf, Term) else 0)
    yield relation, rules
    yield relation, values
    if exactly and depends_on_index(relation):
        yield at(relation, t), values
