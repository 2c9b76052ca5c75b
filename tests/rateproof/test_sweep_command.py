"""`rateproof sweep` as users run it: options, files, executors and bad input."""

import csv
import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from proofs.errors import InputError
from rateproof.api.sweep.function import sweep
from rateproof.cli import app

LEMMA = ("nguyen-hogwild", "mutant")
JOB = {"values": {"mu": 1, "Y0": 1}, "grid": ["L=0.5:40:12", "N=0.01:100:4:log"], "steps": 3000}
SET = "--set mu=1 --set N=1 --set Y0=1"


@pytest.fixture(autouse=True)
def workspace(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("RATEPROOF_CACHE", str(tmp_path_factory.getbasetemp()))
    monkeypatch.chdir(tmp_path)


def invoke(arguments):
    return CliRunner().invoke(app, ["sweep", *arguments.split()])


def rows(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_json_has_the_promised_keys_and_the_status_tells_the_outcome():
    result = invoke(f"nguyen-hogwild --claim rate {SET} --grid L=1/2,1 --steps 1e3 --json")
    found = json.loads(result.stdout)
    keys = ("points", "skipped", "comparisons", "violations", "undecided", "first_violation")
    assert [found[key] for key in keys] == [2, 1, 1001, 0, 0, None]
    assert found["tightest"]["parameters"] == {"mu": "1", "N": "1", "Y0": "1", "L": "1"}
    assert result.exit_code == 0
    violated = invoke(f"nguyen-hogwild --claim mutant {SET} --set L=1")
    assert violated.exit_code == 1 and "first violation" in violated.stdout
    nothing = invoke(f"nguyen-hogwild --claim rate {SET} --set L=100 --steps 10")
    assert nothing.exit_code == 3 and "Nothing was compared" in nothing.stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "no value for L. Add --set L=VALUE"),
        ("--set l=2", "Did you mean L?"),
        ("--set L", "NAME=VALUE"),
        ("--set L=2 --set μ=2", "mu is given twice"),
        ("--set L=2 --grid L=1,2", "both --set and --grid"),
        ("--set L=0.5", "mu <= L fails at mu = 1, L = 0.5"),
        ("--grid L=0.1,0.2", "the grid is empty"),
        ("--grid L=1:2:0", "the grid is empty"),
        ("--grid L=2:1:5", "LOW is above HIGH"),
        ("--grid L=0:1:5:log", "LOW above 0"),
        ("--grid L=1:2", "LOW:HIGH:COUNT"),
        ("--grid L=1:2:1e30", "limit of 1,000,000"),
        ("--grid L=1:2:1e6 --steps 1e9", "the limit is 1,000,000,000,000"),
        ("--set L=2 --steps 1e30", "Use --at"),
        ("--set L=2 --steps 2.5", "whole number"),
        ("--set L=2 --steps 5 --at 5", "Keep one"),
        ("--set L=2 --at -1", "before the first index"),
        ("--set L=2 --engine arb", "fast or mpmath"),
        ("--set L=2 --digits 0", "--digits"),
        ("--set L=2 --workers 0", "--workers"),
        ("--set L=2 --heat-map m.png", "several points"),
        ("--grid L=2,3 --heat-map m.txt", ".png"),
        ("--grid L=2,3 --out .", "not a file"),
    ],
)
def test_bad_input_gets_a_message(options, message, tmp_path):
    result = invoke(f"nguyen-hogwild --claim rate {SET} {options}")
    assert result.exit_code == 2
    assert message in result.stderr
    assert not list(tmp_path.iterdir())


def test_the_claim_must_be_named_among_several():
    assert "rate, mutant" in invoke("nguyen-hogwild").stderr


def test_results_do_not_depend_on_the_split():
    alone = sweep(*LEMMA, **JOB, workers=1, out="alone.csv")
    with ThreadPoolExecutor(3) as threads:
        threaded = sweep(*LEMMA, **JOB, executor=threads, out="threads.csv")
    pooled = sweep(*LEMMA, **{**JOB, "steps": 10**6, "grid": ["L=1:2:40", "N=1"]}, workers=2)
    assert replace(threaded, files=()) == replace(alone, files=())
    assert rows("threads.csv") == rows("alone.csv")
    assert 0 < alone.violating_points < alone.points - alone.skipped
    single = sweep(*LEMMA, values={"mu": 1, "Y0": 1, **pooled.first_violation.parameters})
    assert single.first_violation == pooled.first_violation


def test_a_dask_cluster_finishes_after_losing_a_worker():
    distributed = pytest.importorskip("distributed")
    job = {**JOB, "grid": ["L=1:40:40", "N=1,2,3,4"], "steps": 50_000}
    killed = []
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        silence_logs=50,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster:

        def kill_a_worker(done, total):
            if 0 < done < total / 2 and not killed:
                killed.append(cluster.workers[0].pid)
                os.kill(killed[0], signal.SIGKILL)

        remote = sweep(*LEMMA, **job, scheduler=cluster.scheduler_address, progress=kill_a_worker)
    assert killed
    assert remote == sweep(*LEMMA, **job, workers=1)


class Interrupted(Exception):
    pass


def test_an_interrupted_sweep_resumes_where_it_stopped(tmp_path):
    def interrupt(done, total):
        if done > total / 3:
            raise Interrupted

    whole = sweep(*LEMMA, **JOB, workers=1, out="whole.csv")
    with ThreadPoolExecutor(1) as thread, pytest.raises(Interrupted):
        sweep(*LEMMA, **JOB, executor=thread, out="part.csv", progress=interrupt)
    kept, part = len(rows("part.csv")), tmp_path / "part.csv"
    assert 0 < kept < 48
    # Saved on Windows, with the last line cut short.
    part.write_bytes(b"\xef\xbb\xbf" + part.read_bytes().replace(b"\n", b"\r\n")[:-30])
    resumed = sweep(*LEMMA, **JOB, workers=1, out="part.csv")
    assert resumed.resumed == kept - 1
    assert replace(resumed, resumed=0, files=()) == replace(whole, files=())
    assert part.read_bytes() == (tmp_path / "whole.csv").read_bytes()
    assert [row["status"] for row in rows(part)].count("violated") == whole.violating_points


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda _: "my,own\n1,2\n", "not the results file"),
        (lambda _: "no line end", "not the results file"),
        (lambda text: text.replace("sweep-2:", "sweep-2:0"), "a different sweep"),
        (lambda text: text.replace("sweep-2:", "sweep-3:"), "not in the format"),
        (lambda text: text.replace("violated", "holds"), "edited"),
        (lambda text: text.replace("violated,", "violated,x"), "damaged"),
        (lambda text: text + "a note of mine", "not in the format"),
    ],
)
def test_a_file_that_is_not_this_sweeps_is_left_alone(tmp_path, edit, message):
    job, file = {**JOB, "grid": ["L=1,2", "N=1"]}, tmp_path / "out.csv"
    sweep(*LEMMA, **job, out=file)
    file.write_text(content := edit(file.read_text()))
    with pytest.raises(InputError, match=message):
        sweep(*LEMMA, **job, out=file)
    assert file.read_text() == content


def test_other_options_make_another_job():
    sweep(*LEMMA, **JOB, out="out.csv")
    with pytest.raises(InputError, match="a different sweep"):
        sweep(*LEMMA, **{**JOB, "steps": 3001}, out="out.csv")


def test_a_heat_map_replaces_only_a_heat_map(tmp_path):
    for _ in range(2):
        sweep(*LEMMA, **JOB, heat_map="map.png")
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")
    (tmp_path / "mine.png").write_bytes(b"\x89PNG of mine")
    with pytest.raises(InputError, match="left as it is"):
        sweep(*LEMMA, **JOB, heat_map="mine.png")


def test_a_small_reference_sweep_needs_no_compiler_and_no_processes():
    script = """if True:
        import sys
        from rateproof import sweep
        result = sweep("fista-momentum", "rate", steps=200, engine="mpmath")
        print(result.decided_by, *(n for n in ("llvmlite", "numba", "loky") if n in sys.modules))
    """
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout == "{'mpmath': 201}\n"
