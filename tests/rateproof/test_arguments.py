"""Messages name an argument as the caller knows it: in Python, or on the command line."""

import re
from pathlib import Path

import pytest
from typer.main import get_command
from typer.testing import CliRunner

import rateproof
from numerics.worker import Worker
from proofs.errors import argument, spelled
from rateproof.cli import app
from rateproof.terminal.options import FLAGS

ROOT = Path(rateproof.__file__).parents[1]


def advice():
    return f"{argument('values')}: {argument('values', 'Y[0]=1', 'mu=2')}, {argument('at', '1e9')}"


def test_an_argument_has_a_name_in_python_and_another_on_the_command_line():
    with spelled(FLAGS):
        assert advice() == "--set: --set 'Y[0]=1' --set mu=2, --at 1e9"
    assert advice() == "`values`: values=['Y[0]=1', 'mu=2'], at='1e9'"
    assert argument("timeout") == "timeout"


def test_a_worker_names_arguments_as_its_parent_does():
    with Worker() as worker:
        with spelled(FLAGS):
            worker.send(argument, "heat_map")
        assert worker.result() == "--heat-map"
        worker.send(argument, "heat_map")
        assert worker.result() == "heat_map"


def test_what_the_user_wrote_is_not_rewritten():
    with pytest.raises(rateproof.InputError, match=r"^values: cannot read '`values`'"):
        rateproof.eval("fista-momentum", values=["`values`"])
    result = CliRunner().invoke(app, ["eval", "fista-momentum", "--set", "`values`"])
    assert "--set: cannot read '`values`'" in result.output


def test_every_argument_that_a_message_names_has_an_option():
    sources = (
        path.read_text(encoding="utf-8")
        for folder in ("proofs", "numerics", "rateproof")
        for path in (ROOT / folder).rglob("*.py")
    )
    named = {name for text in sources for name in re.findall(r"\bargument\([\"'](\w+)", text)}
    commands = get_command(app).commands.values()
    options = {flag for command in commands for option in command.params for flag in option.opts}
    assert named
    assert {FLAGS[name] for name in named} <= options
