"""The update rules against PyTorch's, on one stream of gradients."""

import json
from pathlib import Path

import numpy as np
import pytest

from numerics.simulation.experiment import Optimizer, SampledObjective
from numerics.simulation.machine.executable import Block, Segment
from numerics.simulation.methods import UPDATES
from numerics.simulation.process import assemble
from numerics.simulation.settings import RANGES
from numerics.simulation.tuner import Evolution
from proofs.formula.tree import Sym
from proofs.language import parse_formula
from proofs.study.methods import METHODS

REFERENCE = json.loads((Path(__file__).parents[1] / "data/torch_reference.json").read_text())
MARK = 12345.0


def iterates(method, step, settings):
    """The stream's s and x are constant vectors here, overwritten before each step."""
    vectors = {"x": np.full(3, MARK), "s": np.full(3, -MARK), "w0": np.array(REFERENCE["start"])}
    component = parse_formula("norm(s)*norm(w - x)^2/2")
    objective = SampledObjective(
        3, component, {}, {}, vectors, np.zeros(3), np.ones(3), Sym("w0"), 1
    )
    given = {name: parse_formula(value) for name, value in settings.items()}
    optimizer = Optimizer(method, parse_formula(step), {**METHODS[method].settings, **given})
    process = assemble(objective, optimizer)
    program, block = process.program, Block(process.program, np.random.SeedSequence(0), 1)
    block.run(program, Segment.START)
    for s, x in REFERENCE["samples"]:
        block.memory[program.constants == MARK, 0] = x
        block.memory[program.constants == -MARK, 0] = [s, 0, 0]
        block.run(program, Segment.STEP)
        yield block.memory[process.w.row : process.w.row + 3, 0].copy()


@pytest.mark.parametrize("case", REFERENCE["cases"], ids=lambda case: case["method"])
def test_updates_match_pytorch(case):
    w = np.array(list(iterates(case["method"], case["step"], case["settings"])))
    if case["method"] == "nesterov":  # PyTorch keeps the point at which the gradient is taken.
        w += float(case["settings"]["momentum"]) * np.diff([REFERENCE["start"], *w], axis=0)
    assert w == pytest.approx(np.array(case["w"]), rel=1e-12, abs=1e-14)


def test_every_method_is_simulated_and_has_a_reference():
    assert set(UPDATES) == set(METHODS) == {case["method"] for case in REFERENCE["cases"]}
    assert all(set(method.settings) <= set(RANGES) for method in METHODS.values())


def test_the_search_finds_the_bottom_of_a_slanted_valley():
    def height(x):
        return 30 * (x[0] - x[1] - 0.2) ** 2 + (x[1] - 0.3) ** 2 + (x[2] - 0.9) ** 2

    search = Evolution(0, np.zeros((1, 5)))
    for count in (50, *[10] * 15):
        points = search.propose(count)
        search.record(points, height(points.T))
    assert height(search.finalists(1)[0]) < 0.005
