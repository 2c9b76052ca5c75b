"""The best step size, and the best constant in a family of step sizes."""

from __future__ import annotations

from dataclasses import replace

from proofs.discovery.expansion import Expansion, expansion_regimes
from proofs.discovery.motion import motions
from proofs.discovery.regimes import Regime
from proofs.discovery.region import Unsupported
from proofs.discovery.schedules import BestStep, best_members
from proofs.discovery.targets import about_sequences, main_sequence
from proofs.discovery.writing import as_pasted
from proofs.errors import InputError
from proofs.formula.tree import ZERO, Named, Rel, Sym, symbols, walk
from proofs.language.names import suggestion
from proofs.study.conjecture import Conjecture, Recurrence
from proofs.study.model import Claim, StepRule
from rateproof.finding.bounding import BoundSearch, described
from rateproof.finding.results import Asymptotics, OptimalStep, Schedule
from rateproof.finding.template import Template
from rateproof.finding.workbench import Workbench


def optimal_step(bench: Workbench, best: BestStep) -> OptimalStep:
    conjecture = replace(
        about_sequences(bench.study, Claim("", (), step="any")), statement=(best.optimality,)
    )
    proved = False
    with bench.task(share=0.15):
        proved = bench.certificate(conjecture, rounds=2) is not None
    return OptimalStep(best.sequence, best.formula, proved)


def best_schedule(bench: Workbench, name: str, step: StepRule | None, sequence: str | None) -> None:
    """Keep the value that makes the leading term least, and the bounds that hold with it."""
    study, unknown = bench.study, Sym(name)
    positive = () if name in symbols(*study.assume) else (Rel(">", unknown, ZERO),)
    family = Claim("family", (), positive, step=step)
    conjecture = about_sequences(study, family)
    _require_in_step(bench, conjecture, name)
    run, region = conjecture.recurrence, bench.region(conjecture)
    hiding = {e.name for e in walk(*run.relations) if isinstance(e, Named) and unknown in walk(e)}
    region = replace(region, names=region.names - hiding)
    regimes: list[Regime[Expansion]] = []
    bench.keep(schedule=Schedule(name, ()))
    with bench.task(share=0.4):
        try:
            found = motions(run, region)
            main = main_sequence(study, found, sequence)
        except Unsupported as obstacle:
            bench.keep(schedule=Schedule(name, (Asymptotics((), (), str(obstacle)),)))
            return
        regimes = expansion_regimes(found, main, run, region, 1)
    schedule = Schedule(name, tuple(map(described, regimes)))
    bench.keep(schedule=schedule)
    with bench.task(f"values of {name} that make the leading term least"):
        for member in best_members(conjecture, regimes, unknown):
            when = (*conjecture.when, *member.regime.region.conditions)
            least = replace(
                conjecture, statement=(member.optimality,), when=when, recurrence=Recurrence()
            )
            if bench.certificate(least, rounds=2):
                value = as_pasted(member.value, bench.reader)
                schedule = replace(schedule, value=value, optimality=member.optimality, when=when)
                bench.keep(schedule=schedule)
                break
    if schedule.value is None:
        return
    if name in symbols(*bench.study.assume) or step is None:
        # The study itself mentions the unknown, so a claim can only pin it with a condition.
        base = replace(family, when=(Rel("==", unknown, schedule.value),))
        search = BoundSearch(bench, base, {unknown: schedule.value})
    else:
        chosen = Template(bench, study, family).given({name: schedule.value}).claim
        search = BoundSearch(bench, replace(chosen, when=()))
    search.search(sequence, bench.keep_bounds, confirm=False)


def _require_in_step(bench: Workbench, conjecture: Conjecture, name: str) -> None:
    names, index = symbols(*conjecture.recurrence.step), bench.study.index
    if name not in names:
        raise InputError(
            f"{name} does not occur in the step{suggestion(name, names)}. For the best constant in "
            "a claim, add --claim NAME; for a family of step sizes, add one such as "
            f'--step "{name}/({index} + 1)"',
            bench.study.origin,
            "--unknown",
        )
