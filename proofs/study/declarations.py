"""All that a study declares is used. What is not was meant for something, and is missing there."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from proofs.errors import InputError
from proofs.formula.operators import OPERATORS
from proofs.formula.text import text
from proofs.formula.tree import (
    ZERO,
    Expr,
    Named,
    Op,
    Rel,
    Sym,
    expand,
    sequence_names,
    symbols,
    walk,
)
from proofs.language.names import STEP_NAMES, USUAL_STEP_NAMES, suggestion
from proofs.study.conjecture import Recurrence
from proofs.study.methods import METHODS, method_of
from proofs.study.model import (
    DERIVED_NAMES,
    Algorithm,
    Problem,
    Study,
    model_places,
    nodes_of,
    places,
    with_lines,
)
from proofs.study.schema import is_setting
from proofs.study.step_rules import inputs_of

LAWS = {
    "uniform": "a, b",
    "exponential": "mean",
    "gamma": "shape, scale",
    "beta": "a, b",
    "normal": "mean, variance",
    "bernoulli": "p",
    "density": "formula in x, a, b",
    "mixture": "p1, law1, ...",
    "gaussian": "mean vector, trace",
}

_THE_LAWS = "The laws are " + ", ".join(f"{law}({takes})" for law, takes in LAWS.items())


@contextmanager
def listing_laws(source: object) -> Iterator[None]:
    """Add the list of laws to the error for a formula that begins with none of them."""
    try:
        yield
    except InputError as error:
        if not isinstance(source, str) or any(f"{law}(" in source for law in LAWS):
            raise
        raise InputError(f"{error.message}\n{_THE_LAWS}", error.file, error.key) from None


def scalar_names(nodes: Iterable[Expr | Rel]) -> set[str]:
    """The parameters and the abbreviations."""
    return {node.name for node in walk(*nodes) if isinstance(node, Sym | Named)}


def stem(name: str, study: Study) -> str:
    """`eta` for `eta_t`."""
    return name.removesuffix(f"_{study.index}")


def check_declarations(study: Study) -> None:
    if study.problem is None:
        _check_recurrence_steps(study)
        return
    algorithm = study.algorithm or Algorithm()
    _check_laws(study.problem)
    _check_random_variables(study, study.problem)
    _check_scalar_laws(study.problem)
    _check_dimension(study, study.problem)
    if algorithm.method in METHODS:  # `simulate --method` can replace an unknown one.
        method_of(study)
    _check_step_sizes(study, algorithm)
    _check_settings(study, algorithm)


def _check_laws(problem: Problem) -> None:
    for name, written in problem.random.items():
        law = expand(written)
        if isinstance(law, Op) and law.name in LAWS:
            if (part := _unknown_part(written)) is None:
                continue
            law = part
        if any(isinstance(node, Op) and node.name in LAWS for node in walk(law)):
            slip = "a law stands alone; do the arithmetic in `component`"
        elif isinstance(law, Op) and law.name == "exp":
            slip = f"{text(law)} is a number; the exponential law is exponential(mean), and a "
            slip += "number like this gets a name under [define]"
        elif isinstance(law, Op) and law.name.isalpha() and law.name not in _FUNCTIONS:
            slip = f"unknown law {law.name}{suggestion(law.name, LAWS)}"
        elif isinstance(law, Sym) and law.name.lower() in LAWS:
            slip = f"write {law.name.lower()}({LAWS[law.name.lower()]})"
        else:
            slip = f"{text(written)} is a constant, not a law; an abbreviation goes under [define]"
        raise InputError(f"{slip}. {_THE_LAWS}", key=f"problem.random.{name}")


def _unknown_part(law: Expr) -> Op | None:
    """A part of a mixture that looks like a law and is none."""
    mixtures = (node for node in walk(law) if isinstance(node, Op) and node.name == "mixture")
    parts = (part for mixture in mixtures for part in mixture.args[1::2] if isinstance(part, Op))
    return next((p for p in parts if p.name.isalpha() and p.name not in (*LAWS, *_FUNCTIONS)), None)


_FUNCTIONS = (*(name for name in OPERATORS if name != "exp"), "norm", "dot", "mean")
"""Without `exp`, which in a law is a slip for `exponential`."""


def _check_random_variables(study: Study, problem: Problem) -> None:
    sampled = symbols(problem.component)
    elsewhere = symbols(*nodes_of(p for p in places(study) if p[0] != "problem.component"))
    known = {*problem.random, *elsewhere, *DERIVED_NAMES, *study.reals}
    used = symbols(*nodes_of(p for p in places(study) if not p[0].startswith("problem.random")))
    for name in (name for name in problem.random if name not in sampled):
        copies = [c for c in sampled if re.fullmatch(rf"{name}_[a-z]", c)]
        copies += [c for c in sampled if c not in known and suggestion(c, [name])]
        if copies := [copy for copy in copies if copy not in {*problem.random, *study.reals}]:
            slip = f"the component has the constant {copies[0]} and not {name}; write {name} there"
            slip += f", or add real({copies[0]}) to `assume` if the two differ"
        elif name not in used:
            slip = f"nothing uses the random variable {name}; put it in `component`, or remove it"
        else:
            continue
        raise InputError(slip, key=f"problem.random.{name}")


def _check_scalar_laws(problem: Problem) -> None:
    """In `norm(w - xi)`, xi is a vector, so `normal` was the wrong law."""
    if problem.is_scalar:
        _refuse_vector_laws(problem)
        return
    calls = (n for n in walk(problem.component) if isinstance(n, Op) and n.name in ("norm", "dot"))
    pending = [argument for node in calls for argument in node.args]
    while pending:
        match expand(pending.pop()):
            case Op("+" | "neg", parts):
                pending += parts
            case Sym(name) if isinstance(law := expand(problem.random.get(name, ZERO)), Op):
                if law.name != "gaussian":
                    raise InputError(
                        f"{law.name} is the law of a scalar, and the component takes {name} as a "
                        f"vector; write gaussian({LAWS['gaussian']}), or multiply it by one. "
                        f"If w is a number too, leave out norm and dot, as in (w - {name})^2",
                        key=f"problem.random.{name}",
                    )


def _refuse_vector_laws(problem: Problem) -> None:
    for name, written in problem.random.items():
        if isinstance(law := expand(written), Op) and law.name == "gaussian":
            raise InputError(
                f"gaussian is the law of a vector, and the component takes w as a number; write "
                f"normal({LAWS['normal']}), or put w inside norm and dot, as in norm(w - {name})^2",
                key=f"problem.random.{name}",
            )


def _check_dimension(study: Study, problem: Problem) -> None:
    for key, nodes in places(study) if problem.is_scalar else ():
        if "dimension" in symbols(*nodes):
            raise InputError(
                "the component takes w as a number, so the dimension is 1; leave out `dimension`, "
                "or put w inside norm and dot",
                key=key,
            )


def _declared(study: Study) -> dict[str, str]:
    """Each abbreviation and parameter, with the key that brings it in."""
    keys = {name: f"define.{name}" for name in study.defines}
    for key, nodes in places(study):
        for name in symbols(*nodes) if not key.endswith(".statement") else ():
            keys.setdefault(name, key)
    return keys


def step_names(study: Study) -> set[str]:
    """The names that the model, a claim's own step or a comparison with `eta[t]` makes use of."""
    own = [claim.step for claim in study.claims if isinstance(claim.step, Expr)]
    relations = (node for node in nodes_of(places(study)) if isinstance(node, Rel))
    beside = [r for r in relations if any(n.startswith("eta") for n in sequence_names(r))]
    return scalar_names([*nodes_of(model_places(study)), *own, *beside])


def _check_step_sizes(study: Study, algorithm: Algorithm) -> None:
    used, index = step_names(study), study.index
    claimed = scalar_names(
        nodes_of(p for p in places(study) if p[0].startswith(("claim", "define")))
    )
    rules = [algorithm.step, *(claim.step for claim in study.claims)]
    written = [expand(rule) for rule in rules if isinstance(rule, Expr)]
    for name, key in _declared(study).items():
        if key == "assume" and name != stem(name, study) and name not in study.reals:
            raise InputError(
                f"{name} would be one constant. To bound the step at every {index}, set "
                f'step = "any" and write eta[{index}] under `always`; give a constant a name '
                f"without _{index}",
                key=key,
            )
        idle = algorithm.step == "any" and name not in claimed
        if stem(name, study) not in STEP_NAMES + USUAL_STEP_NAMES * idle or name in used:
            continue
        if name in study.defines and expand(study.defines[name]) in written:
            continue
        rule = algorithm.step if isinstance(algorithm.step, str) else text(algorithm.step, index)
        fix = f'set step = "{name}" under [algorithm]'
        if name not in study.defines:
            fix += f', or step = "any" with a bound on eta[{index}] under `always`'
        message = f'the algorithm ignores {name}, since its step is "{rule}"'
        raise InputError(f"{message}; {fix}. If {name} is no step size, rename it", key=key)


def _check_settings(study: Study, algorithm: Algorithm) -> None:
    """A setting that was named, but never handed to the method."""
    takes = METHODS[algorithm.method].settings if algorithm.method in METHODS else {}
    used = step_names(study)
    in_claims = scalar_names(nodes_of(p for p in places(study) if p[0].startswith("claim")))
    for name, key in _declared(study).items():
        setting = "momentum" if stem(name, study) == "beta" and "momentum" in takes else name
        if name in used or setting in algorithm.settings or not is_setting(setting):
            continue
        unused = setting in (*takes, "average") and name not in in_claims
        if unused or setting in ("momentum", "batch"):
            raise InputError(
                f'the algorithm ignores {name}; set {setting} = "{name}" under [algorithm], or '
                f"rename {name} if it is no setting",
                key=key,
            )


def _check_recurrence_steps(study: Study) -> None:
    """A name that was meant for a sequence, and leaves it free."""
    recurrence, index = with_lines(study) or Recurrence(), study.index
    free, in_model = inputs_of(study), scalar_names(recurrence.relations)
    claimed = scalar_names(nodes_of(p for p in places(study) if p[0].startswith("claim")))
    for name, key in _declared(study).items():
        if name in in_model or name in study.reals:
            continue
        if key == "assume" and name in recurrence.sequences and name not in claimed:
            raise InputError(
                f"{name} is a constant here, and nothing ties it to the sequence {name}[{index}]; "
                f"write {name}[{index}] under recurrence.always, or {name} in the step",
                key=key,
            )
        if free and stem(name, study) in STEP_NAMES and name not in claimed:
            message = f"the step ignores {name} and leaves {free[0]}[{index}] free"
            raise InputError(f"{message}; give both one name, or remove {name}", key=key)
