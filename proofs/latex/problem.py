"""A `[problem]` in words: its objective, the method that is run on it, and what is measured."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace

from proofs.certificate.verdict import Verdict
from proofs.derivation import moments
from proofs.derivation.dynamics import dynamics_of
from proofs.derivation.recurrence import OPTIMAL
from proofs.formula.constants import folded
from proofs.formula.tree import (
    ONE,
    ZERO,
    BoundVariable,
    Expr,
    MapName,
    Named,
    Over,
    Rel,
    Sym,
    T,
    Term,
    TermAt,
    at,
    call,
    sequence_names,
    substitute,
    symbols,
    walk,
)
from proofs.latex.laws import laws
from proofs.latex.page import Chain, Page, chains, listed
from proofs.latex.theorem import (
    abbreviations,
    as_written,
    definitions,
    for_all,
    statement,
    telling,
)
from proofs.study.conjecture import Conjecture, Recurrence
from proofs.study.methods import method_of, settings_of
from proofs.study.model import Study, claim_places, nodes_of

_W, _BEST, _ETA, _AVERAGE = Term("w"), Sym("w_star"), Term("eta"), Term("w_bar")
_MOVE = _W - Term("w", -1)
_METHODS = {"sgd": "SGD", "heavy-ball": "the heavy-ball method", "nesterov": "Nesterov's method"}
_RULES = {
    "any": "any deterministic steps",
    "optimal": "the steps that are optimal one at a time",
}


def problem_text(page: Page, study: Study, label: str = "") -> str:
    """With a `label`, the objective is a numbered equation."""
    problem = study.problem
    assert problem
    numbered = page.labelled(label) if label else page
    component, drawn = Chain.equal(_at("f", Sym("w")), problem.component), [*problem.random]
    objective = Chain.equal(_at("F", Sym("w")), call("mean", _at("f", Sym("w"))))
    text = f"We minimise {page.math(objective)}, where"
    text += numbered.display([component], "," if drawn else ".")
    if drawn:
        names = listed([page.math(Sym(name)) for name in drawn])
        text += f"and {names} are independent with" if drawn[1:] else "with"
        text += page.display([*laws(page, problem.random)], ".")
    text += "Each covariance is a multiple of the identity. " * problem.isotropic
    text += definitions(page, (problem.component, *problem.random.values()))
    meanings = [f"{page.math(_BEST)} for the minimiser", *_constants(page, study)]
    return f"{text}Write {listed(meanings)}. {_method(page, study)}"


def _at(function: str, point: Expr) -> Expr:
    return call("apply", MapName(function), point)


def _constants(page: Page, study: Study) -> Iterator[str]:
    used = symbols(*nodes_of(place for claim in study.claims for place in claim_places(claim)))
    noise, convexity = Sym("N"), Sym("mu_F")
    if "mu_F" in used or "W" in used:
        yield f"{page.math(convexity)} for the strong convexity of {page.math(Sym('F'))}"
    if "N" in used or "W" in used:
        size = call("mean", call("norm", call("grad", MapName("f"), _BEST)) ** 2)
        yield f"{page.math(Chain.equal(noise, size))} for the noise"
    if "W" in used:
        offset = noise / (2 * convexity * Sym("Y0"))
        yield f"{page.math(Sym('W'))} for {page.math(offset)}"


def _method(page: Page, study: Study) -> str:
    problem, method, settings = study.problem, method_of(study), settings_of(study)
    if not (problem and method.update):
        return ""
    push = settings["momentum"] * _MOVE if "momentum" in settings else ZERO
    following = method.update(_W, push, lambda point: _ETA * call("grad", Term("f"), point))
    first, name = page.math(Term("w", 0, fixed=True)), _METHODS[method.name]
    if problem.start is None:
        error = call("mean", call("norm", Term("w", 0, fixed=True) - _BEST) ** 2)
        start = (
            f"a point {first} with {page.math(Chain.equal(error, problem.initial_error or ZERO))}"
        )
    elif problem.random.keys() & set(symbols(problem.start)):
        start = f"a fresh sample {first} of {page.math(problem.start)}"
    else:
        start = page.math(Chain.equal(Term("w", 0, fixed=True), problem.start))
    if push != ZERO:
        start += f", with {page.math(Chain.equal(*(Term('w', n, fixed=True) for n in (-1, 0))))},"
    step = Chain.equal(Term("w", 1), folded(following))
    copies = "a fresh copy"
    if settings["batch"] != ONE:
        copies = f"the mean of {page.math(settings['batch'])} fresh copies"
    text = f"{name[0].upper()}{name[1:]} starts from {start} and sets{page.display([step], ',')}"
    text += f"where {page.math(Term('f'))} is {copies} of {page.math(Sym('f'))}. "
    if weight := settings.get("average"):
        text += f"Its output is the average{page.phrase([_average(study, weight)], '.')}"
    return text + definitions(page, settings.values())


def _average(study: Study, weight: Expr) -> Chain:
    k = BoundVariable(next(letter for letter in "kjil" if letter != study.index))
    if weight in (Sym("uniform"), ONE):
        return Chain.equal(_AVERAGE, ONE / (T + 1) * Over("sum", TermAt("w", k), k, ZERO, T))
    total, share = (Over("sum", at(weight, k) * x, k, ZERO, T) for x in (TermAt("w", k), ONE))
    return Chain.equal(_AVERAGE, total / folded(share))


def _moments(study: Study, names: Collection[str]) -> list[Chain]:
    """What these sequences of the recurrence measure."""
    dynamics = dynamics_of(study)
    vectors = {
        moments.ERROR: _W - _BEST,
        moments.MOVE: _MOVE,
        moments.AVERAGE: _AVERAGE - _BEST,
        moments.DRIFT: dynamics.objective.drift.formula(),
    }
    found = []
    for pair in (pair for pair in dynamics.rows if dynamics.name(pair) in names):
        left, right = (vectors[name] for name in pair)
        product = call("norm", left) ** 2 if left == right else call("dot", left, right)
        found.append(Chain.equal(Term(dynamics.name(pair)), call("mean", product)))
    return found


def _mentioned(study: Study, verdict: Verdict) -> tuple[str, ...]:
    claim, rule = verdict.claim, verdict.step
    said = (*claim.statement, *claim.when, *claim.always, *study.always)
    names = sequence_names(*said, *([rule] if isinstance(rule, Expr) else []))
    # A first moment that the study leaves open is a parameter of the statement.
    dynamics = dynamics_of(study)
    return (*names, dynamics.name((moments.DRIFT, moments.ERROR))) if dynamics.assume else names


def speaks_of_the_problem(verdict: Verdict) -> bool:
    claim, posed = verdict.claim, verdict.conjecture
    return verdict.step is not None or (claim.statement, claim.when) != (
        posed.statement,
        posed.when,
    )


def _rule(verdict: Verdict) -> list[Rel]:
    """The formula for the steps. One that sees the iterate is in no recurrence."""
    if not isinstance(verdict.step, Expr):
        return []
    own = [step for step in verdict.conjecture.recurrence.step if step.left == _ETA]
    seen: dict[Expr, Expr] = {
        Sym("w"): _W,
        Sym("f"): call("apply", Term("f"), _W),
        Sym("grad_f"): call("grad", Term("f"), _W),
        Sym("grad_F"): call("grad", MapName("F"), _W),
    }
    return own or [Rel("==", _ETA, substitute(verdict.step, seen))]


def problem_statement(
    page: Page, study: Study, verdict: Verdict, needed: Conjecture, derived: list[Named], name: str
) -> str:
    """The claim about the problem of this `name`. Its recurrence is a result, and no hypothesis."""
    bare = replace(needed, recurrence=Recurrence(always=needed.recurrence.always))
    rule = _rule(verdict)
    text = statement(page, bare, derived, rule, is_introduced=True)
    if verdict.step is None:
        return f"Consider {name}. {text}"
    names = _mentioned(study, verdict)
    measured = _moments(study, {own.removesuffix(OPTIMAL) for own in names})
    end = "," if measured else "."
    if isinstance(verdict.step, str):
        steps = f"{_RULES[verdict.step]}{end} ".replace("steps", f"steps {page.math(_ETA)}")
    else:
        steps = f"the steps{page.phrase(rule, end)}"
    opening = f"Run {_METHODS[method_of(study).name]} on {name} with {steps}"
    opening += f"and let {listed([*map(page.math, measured)])}. " if measured else ""
    if optimal := [page.math(Term(own)) for own in names if own.endswith(OPTIMAL)]:
        opening += f"Write {listed(optimal)} for the same under {_RULES['optimal']}. "
    return opening + text


def recurrence_text(page: Page, study: Study, verdict: Verdict) -> str:
    """The facts about the run from which a proof starts."""
    posed, rule = as_written(page, verdict.conjecture), _rule(verdict)
    recurrence = posed.recurrence
    if not recurrence.step:
        return ""
    steps = [step for step in recurrence.step if not (rule and step.left == _ETA)]
    told = {own.removesuffix(OPTIMAL) for own in _mentioned(study, verdict)}
    measured = _moments(study, {own.removesuffix(OPTIMAL) for own in recurrence.sequences} - told)
    initial = telling(page, recurrence.initial)
    stated = abbreviations(
        (*posed.assume, *posed.when, *posed.statement, *recurrence.always, *rule)
    )
    first = [x for x in walk(*recurrence.initial) if isinstance(x, Named) and x.name == "Y0"]
    text = f"Let{page.phrase(measured, '.')}" if measured else ""
    text += f"Expanding one step gives, {for_all(page, recurrence.start, (), ',')}"
    facts = chains((*initial, *recurrence.known))
    text += page.display(chains(steps), "," if facts else ".")
    text += f"with{page.phrase(facts, '.')}" if facts else ""
    formulas = (*recurrence.initial, *steps, *recurrence.known)
    return text + definitions(page, formulas, [*stated, *first], "Here")
