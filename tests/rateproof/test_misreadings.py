"""Input that invites a misreading. The first line of each file lists the right outcomes."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from rateproof.cli import app

FILES = sorted((Path(__file__).parents[1] / "data" / "misreadings").glob("*.toml"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_each_file_gets_an_outcome_that_its_first_line_allows(path):
    first_line = path.read_text(encoding="utf-8").splitlines()[0]
    allowed = set(first_line.removeprefix("# outcome: ").split(" or "))
    seconds = "4" if "undecided" in allowed else "25"
    result = CliRunner().invoke(app, ["check", str(path), "--json", "--timeout", seconds])
    if result.exit_code == 2:
        assert "refused" in allowed, result.output
    else:
        assert {claim["verdict"] for claim in json.loads(result.stdout)["claims"]} <= allowed
