"""The command as a process: its streams, its signals, its folder and its exit statuses."""

import json
import os
import signal
import subprocess
import sys
import time
from fractions import Fraction
from pathlib import Path

import psutil
import pytest
from typer.testing import CliRunner

from rateproof.cli import app
from rateproof.terminal import streams

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "rateproof"]
HALVING = """
assume = ["a > 0"]
[recurrence]
initial = ["x[0] == a"]
step = ["x[t+1] == x[t]/2"]
[[claim]]
name = "bound"
statement = "x[t] <= a"
"""
SWEEP = ["sweep", "study.toml", "--grid", "a=1,2,3,4", "--engine", "mpmath", "--workers", "2"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals or descriptors")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.delenv("RATEPROOF_TRACEBACK", raising=False)
    Path("study.toml").write_text(HALVING)


def run(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run([*COMMAND, *arguments], timeout=300, **options)


def in_workers(monkeypatch, code):
    """Have each worker run this when it starts."""
    Path("site").mkdir()
    Path("site/sitecustomize.py").write_text(f"import sys\nif sys.flags.safe_path: exec({code!r})")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(ROOT), str(Path("site").resolve())]))


@pytest.mark.parametrize("arguments", [["check", "study.toml"], ["find", "study.toml"], SWEEP])
def test_no_module_of_the_current_folder_is_run(arguments):
    for name in ("random", "typing", "pickle", "signal", "proofs", "numerics", "typer", "sympy"):
        Path(f"{name}.py").write_text("open('ran', 'w').close()")
    done = run(*arguments)
    assert (done.returncode, Path("ran").exists()) == (0, False), done.stderr


def test_settings_in_the_current_folder_are_ignored():
    Path("matplotlibrc").write_text("figure.dpi: 7")
    Path(".numba_config.yaml").write_text("cache_dir: theirs")
    script = """if True:
        from rateproof.terminal.local_settings import ignore_local_settings
        ignore_local_settings()
        import matplotlib, numba
        numba.config.reload_config()
        print(matplotlib.rcParams["figure.dpi"] == 7, numba.config.CACHE_DIR == "theirs")
    """
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"False"] * 2


@posix
@pytest.mark.parametrize(("bound", "options", "status"), [("a", [], 0), ("a/2", ["--json"], 1)])
def test_the_status_is_the_verdict_when_nobody_reads_the_output(bound, options, status):
    Path("study.toml").write_text(HALVING.replace("<= a", f"<= {bound}"))
    reader, writer = os.pipe()
    os.close(reader)
    piped = run("check", "study.toml", *options, stdout=writer)
    os.close(writer)
    closing = ["sh", "-c", '"$@" >&- <&-', "sh", *COMMAND, "check", "study.toml", *options]
    closed = subprocess.run(closing, stderr=subprocess.PIPE)
    assert [(done.returncode, done.stderr) for done in (piped, closed)] == [(status, b"")] * 2


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a full device")
def test_output_that_is_lost_to_a_full_disk_is_an_error():
    with open("/dev/full", "w") as full:
        done = run("examples", "--json", stdout=full)
    assert done.returncode == 2
    assert b"standard output" in done.stderr and b"Traceback" not in done.stderr


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_a_narrow_encoding_gets_symbols_spelled_out(monkeypatch, encoding):
    monkeypatch.setenv("PYTHONIOENCODING", encoding)
    done = run("derive")
    assert done.returncode == 0, done.stderr
    assert "h >= 0 almost surely" in done.stdout.decode(encoding)


@pytest.mark.parametrize(
    ("text", "spelled"),
    [
        ("2ημt ≤ λ", "2 eta mu t <= lambda"),
        ("‖∇F‖² − σ²", "||grad F||² - sigma²"),
        ("Σ⁻¹x₀ + t⁴", "Sigma^(-1)x_0 + t^4"),
        ("ℒ ≠ L", "\\u2112 != L"),
        ("10¹⁸", "10¹\\u2078"),
    ],
)
def test_spelling_out_joins_no_names_and_drops_nothing(text, spelled):
    assert text.encode("cp1252", streams.SPELLED_OUT).decode("cp1252") == spelled


@pytest.mark.parametrize("error", [KeyError("x"), EOFError(), MemoryError(), SystemExit(1)])
def test_an_internal_error_has_a_status_of_its_own(monkeypatch, error):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr("rateproof.api.examples.function.examples", fail)
    result = CliRunner().invoke(app, ["examples", "--json"])
    assert result.exit_code == 4
    assert result.stderr == f"error: {json.loads(result.stdout)['error']}\n"


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [
        (["check", "study.toml"], "import proofs.prover as p; p.ProofSearch.run = None"),
        (["find", "study.toml"], "import proofs.prover as p; p.ProofSearch.run = None"),
        (["check", "study.toml"], "import os; os._exit(1)"),
        (SWEEP, "import os; os._exit(1)"),
    ],
)
def test_so_has_an_error_in_a_worker(monkeypatch, arguments, fault):
    in_workers(monkeypatch, fault)
    done = run(*arguments, "--json")
    assert (done.returncode, list(json.loads(done.stdout))) == (4, ["error"])
    assert b"Traceback" not in done.stderr


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


STUCK = "lambda *_, **__: (open('stuck', 'w').close(), sum(range(10**15)))"
"""The sum never lets go of the interpreter's lock."""


@posix
@pytest.mark.parametrize(
    ("arguments", "target", "name"),
    [
        (["check", "study.toml"], "proofs.prover as m; m.ProofSearch.run", "SIGKILL"),
        (["check", "study.toml"], "proofs.prover as m; m.ProofSearch.run", "SIGINT"),
        (["find", "study.toml"], "proofs.prover as m; m.ProofSearch.run", "SIGTERM"),
        (SWEEP, "numerics.sweep.run as m; m.run_task", "SIGKILL"),
        (SWEEP, "numerics.sweep.run as m; m.run_task", "SIGINT"),
    ],
)
def test_workers_that_are_stuck_in_c_end_with_their_parent(monkeypatch, arguments, target, name):
    in_workers(monkeypatch, f"import {target} = {STUCK}")
    previous = signal.signal(
        signal.SIGINT, signal.default_int_handler
    )  # Background jobs ignore it.
    with subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.PIPE) as parent:
        signal.signal(signal.SIGINT, previous)
        eventually(Path("stuck").exists)
        children = psutil.Process(parent.pid).children(recursive=True)
        try:
            parent.send_signal(signal.Signals[name])
            eventually(lambda: all(map(has_ended, children)))
        finally:
            for child in (child for child in children if not has_ended(child)):
                child.kill()
        assert children and b"Traceback" not in parent.stderr.read()
    assert parent.returncode == (130 if name == "SIGINT" else -signal.Signals[name])


def test_find_stops_a_search_that_is_stuck_and_keeps_what_it_proved(monkeypatch):
    stuck = f"import proofs.discovery.bounds as b; b.confirmed_terms = {STUCK}"
    in_workers(monkeypatch, stuck)
    # The time is up once the search is stuck, however slow the machine is.
    monkeypatch.setattr(
        "rateproof.api.find.function.monotonic", lambda: 1e4 * Path("stuck").exists()
    )
    result = CliRunner().invoke(app, ["find", "study.toml", "--timeout", "3000", "--json"])
    found = json.loads(result.stdout)
    assert (result.exit_code, found["timed_out"]) == (0, True)
    assert found["statement"].startswith("x[t] <= a")


def test_the_verbs_work_inside_a_pool():
    Path("script.py").write_text("""
import multiprocessing, rateproof
def work(study):
    swept = rateproof.sweep(study, grid=["a=1,2,3,4"], engine="mpmath", workers=2, steps=9)
    return int(rateproof.check(study).status), int(rateproof.find(study).status), swept.holds
if __name__ == "__main__":
    with multiprocessing.Pool(1) as pool:
        print(pool.apply(work, ["study.toml"]))
""")
    assert subprocess.check_output([sys.executable, "script.py"]).strip() == b"(0, 0, True)"


def test_a_very_long_exact_number_stays_exact_in_json():
    done = run("eval", "study.toml", "--set", "a=1/2^7000", "--at", "1", "--json")
    assert Fraction(json.loads(done.stdout)["parameters"]["a"]) == Fraction(1, 2**7000)
