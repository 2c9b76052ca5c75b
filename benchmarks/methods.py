"""Verdicts and times on whole theorems: `python -m benchmarks.methods [--peer PYTHON] [FILE ...]`.

Every claim is checked alone, as one process, and each `rate` once more after its `one_step`.
PYTHON is an interpreter that has PEPit (`pip install --group benchmark`), by default this one.
Exits with 1 on a wrong verdict or a missed target.
"""

from __future__ import annotations

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
import tomllib
from collections import defaultdict
from pathlib import Path

import rateproof.studies
from benchmarks.processes import Measurement, measure

GALLERY = Path(rateproof.studies.__file__).parent / "methods"
TRAPS = Path(__file__).parents[1] / "tests" / "data" / "traps"
HELPED = "rate after one_step"
TARGETS = {"one_step": 29, "rate": 23, "mutant": 28, HELPED: 29}
"""Of the gallery's 31."""
MOST_MEDIAN_SECONDS, MOST_SECONDS, MOST_MEGABYTES, LEAST_SPEEDUP = 3, 30, 500, 2
PEER_STEPS, REPEATS = 40, 3
PEER = f"""
from PEPit.examples.unconstrained_convex_minimization import wc_gradient_descent
wc_gradient_descent(L=1, gamma=1, n={PEER_STEPS}, verbose=-1)
"""


def checked(path: Path, kept: list[str]) -> tuple[str, Measurement]:
    """The verdict on the last of these claims, in a copy of the study that has no others."""
    head, *claims = re.split(r"(?m)^(?=\[\[claim\]\])", path.read_text(encoding="utf-8"))
    chosen = [claim for claim in claims if tomllib.loads(claim)["claim"][0]["name"] in kept]
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, path.name)
        copy.write_text(head + "".join(chosen), encoding="utf-8")
        command = [sys.executable, "-m", "rateproof", "check", str(copy), "--json"]
        run = measure([*command, "--claim", kept[-1]], statuses=(0, 1, 2, 3))
    claims = json.loads(run.output or "{}").get("claims", [{"verdict": "refused"}])
    return claims[-1]["verdict"], run


def against_peer(python: str, study: Path) -> float | None:
    """How many times longer PEPit takes for one horizon than `check` does for all."""
    if subprocess.run([python, "-c", "import PEPit"], capture_output=True).returncode:
        print(f"\nNot compared with PEPit, which {python} does not have.")
        return None
    rounds = [(checked(study, ["rate"]), measure([python, "-c", PEER])) for _ in range(REPEATS)]
    own = statistics.median(run.seconds for (_, run), _ in rounds)
    peer = statistics.median(run.seconds for _, run in rounds)
    print(f"\n{study.stem}: {own:.2f} s, and PEPit {peer:.2f} s: {peer / own:.1f} times as long")
    return peer / own if all(verdict == "proved" for (verdict, _), _ in rounds) else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--peer", default=sys.executable)
    options = parser.parse_args()
    right: dict[str, list[bool]] = defaultdict(list)
    runs, wrong = [], 0
    for path in options.files or [*sorted(GALLERY.glob("*.toml")), *sorted(TRAPS.glob("*.toml"))]:
        claims = tomllib.loads(path.read_text(encoding="utf-8"))["claim"]
        expected = {claim["name"]: claim["expect"] for claim in claims}
        cases = {name: [name] for name in expected}
        cases |= {HELPED: ["one_step", "rate"]} if {"one_step", "rate"} <= {*expected} else {}
        for label, kept in cases.items():
            verdict, run = checked(path, kept)
            is_right = verdict == expected[kept[-1]]
            right[label if label in TARGETS else "other"].append(is_right)
            wrong += not is_right and verdict in ("proved", "refuted")
            runs.append(run)
            cells = f"{verdict:10}{run.seconds:5.1f} s{run.megabytes:5.0f} MB"
            print(f"{path.stem:40}{label:21}{cells}{'' if is_right else '  <--'}", flush=True)
    print()
    for label, results in right.items():
        print(f"{label}: {sum(results)} of {len(results)} as expected")
    seconds, memory = [run.seconds for run in runs], max(run.megabytes for run in runs)
    median, longest = statistics.median(seconds), max(seconds)
    print(f"{wrong} wrong; median {median:.1f} s, longest {longest:.1f} s, at most {memory:.0f} MB")
    if options.files:
        return int(wrong > 0)
    speedup = against_peer(options.peer, GALLERY / "gd-convex.toml")
    met = {
        **{label: sum(right[label]) >= least for label, least in TARGETS.items()},
        "median": median < MOST_MEDIAN_SECONDS,
        "longest": longest <= MOST_SECONDS,
        "memory": memory < MOST_MEGABYTES,
        "PEPit": speedup is None or speedup >= LEAST_SPEEDUP,
    }
    if missed := [label for label, is_met in met.items() if not is_met]:
        print(f"missed the targets for: {', '.join(missed)}")
    return int(bool(wrong or missed))


if __name__ == "__main__":
    sys.exit(main())
