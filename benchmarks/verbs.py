"""Every verb, on a small and a ten times larger input: python -m benchmarks.verbs [VERB ...]

The command line is timed as a whole process, and Python as the call alone, in a process of its own.
`--against FOLDER` runs another checkout's command line too, and gives the ratio of the times.
"""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import Measurement, measure

ROOT = Path(__file__).parents[1]
SIZES = (1, 10)
TIMED_CALL = """
import time, rateproof
verb = rateproof.{verb}
began = time.perf_counter()
verb(*{positional!r}, **{options!r})
print(time.perf_counter() - began)
"""
LEMMA = """
assume = ["mu > 0", "sigma > 0"]
[recurrence]
initial = "r[0] == sigma^2/mu^2"
step = "r[t+1] == (1 - 2/(t + 3))*r[t] + 4*sigma^2/(mu*(t + 3))^2"
[values]
mu = 1
sigma = 1
"""
PROBLEM = """
assume = ["mu > 0", "T > 0"]
[problem]
component = "s*norm(w - xi)^2/2"
start = "xi"
[problem.random]
xi = "gaussian(0, T)"
s = "mixture({parts})"
[values]
mu = 1
T = 1
"""


@dataclass(frozen=True)
class Case:
    size: str
    subject: str | None
    options: dict[str, object] = field(default_factory=dict)
    flags: tuple[str, ...] = ()
    """What the command line takes, where that is not `--NAME VALUE` for each option."""


def saved(text: str) -> str:
    Path("study.toml").write_text(text, encoding="utf-8")
    return "study.toml"


def bound(number: int) -> str:
    return f"r[t] <= {4 + number}*sigma^2/(mu^2*(t + 3))"


def claims(count: int, **options: object) -> Case:
    tables = (f'[[claim]]\nname = "c{n}"\nstatement = "{bound(n)}"\n' for n in range(count))
    return Case(f"{count} claims", saved(LEMMA + "".join(tables)), options)


def mixture(count: int) -> Case:
    parts = ", ".join(f"1/{count}, uniform({n + 1}*mu, {n + 2}*mu)" for n in range(count))
    return Case(f"{count} laws", saved(PROBLEM.format(parts=parts)))


def certificate(count: int) -> Case:
    statement = [bound(number) for number in range(count)]
    study = saved(f'{LEMMA}[[claim]]\nname = "c"\nstatement = {statement}\n')
    run(ROOT, "-m", "rateproof", "check", study, "--certificates", ".")
    return Case(f"{count} bound" + "s" * (count > 1), "c.json")


def forced(count: int) -> Case:
    forcing = " + ".join(f"1/(t + {4 + n})^2" for n in range(count))
    step = f"r[t+1] <= (1 - 3/(t + 4))*r[t] + {forcing}"
    study = f'[recurrence]\ninitial = "r[0] <= 1"\nstep = "{step}"\nalways = "r[t] >= 0"\n'
    return Case(f"{count} forcing term" + "s" * (count > 1), saved(study))


def poster(size: str, **options: object) -> Case:
    flags = [part for name, value in options.items() for part in (f"--{name}", str(value))]
    values = {"mu": 1} if "grid" in options else {"mu": 1, "L": 100}
    flags += [part for name, value in values.items() for part in ("--set", f"{name}={value}")]
    return Case(size, "sgd-lower-bound", {**options, "values": values}, tuple(flags))


CASES: dict[str, Callable[[int], Case]] = {
    "check": lambda n: claims(3 * n),
    "verify": lambda n: certificate(n),
    "export": lambda n: claims(3 * n, out="paper"),
    "find": forced,
    "derive": lambda n: mixture(2 * n),
    "classes": lambda n: mixture(2 * n),
    "eval": lambda n: poster(f"{50 * n} digits", at="1e18", digits=50 * n),
    "sweep": lambda n: poster(
        f"{100 * n:,} points", claim="theorem", grid=f"L=19:1e6:{100 * n}:log", steps=100_000
    ),
    "simulate": lambda n: poster(f"{1000 * n:,} steps", at=1000 * n),
    "compare": lambda n: poster(f"{50 * n} steps", steps=50 * n, trials=40, runs=1000),
    "examples": lambda n: Case(*(("one", "ridge") if n == 1 else ("all", None))),
}


def run(checkout: Path, *arguments: str) -> Measurement:
    # An installed package has its bytecode.
    environment = {**os.environ, "PYTHONPATH": str(checkout), "PYTHONDONTWRITEBYTECODE": ""}
    return measure([sys.executable, *arguments], env=environment)


def row(verb: str, size: int, against: Path | None, repeats: int) -> list[str]:
    def best(checkout: Path, arguments: Callable[[Case], list[str]]) -> tuple[Case, Measurement]:
        found = []
        for _ in range(repeats):
            with TemporaryDirectory() as folder:
                os.chdir(folder)
                case = CASES[verb](size)
                found.append(run(checkout, *arguments(case)))
                os.chdir(ROOT)
        return case, min(found, key=lambda measured: measured.seconds)

    def command(case: Case) -> list[str]:
        flags = [part for name, value in case.options.items() for part in (f"--{name}", str(value))]
        return ["-m", "rateproof", verb, *filter(None, [case.subject]), *(case.flags or flags)]

    def call(case: Case) -> list[str]:
        positional = [case.subject] if case.subject else []
        return ["-c", TIMED_CALL.format(verb=verb, positional=positional, options=case.options)]

    (case, whole), (_, called) = best(ROOT, command), best(ROOT, call)
    cells = [f"`{verb}`", case.size, f"{whole.seconds:.2f}", f"{float(called.output):.2f}"]
    cells.append(f"{whole.megabytes:.0f}")
    if against:
        cells.append(f"{whole.seconds / best(against, command)[1].seconds:.2f}")
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("verbs", nargs="*", default=list(CASES))
    parser.add_argument("--against", type=lambda path: Path(path).resolve())
    parser.add_argument("--repeats", type=int, default=2, help="the best counts")
    options = parser.parse_args()
    heads = ["verb", "input", "command, s", "Python, s", "MB", *["ratio"] * bool(options.against)]
    print(f"| {' | '.join(heads)} |\n{'| --- ' * len(heads)}|")
    for verb in options.verbs:
        for size in SIZES:
            cells = row(verb, size, options.against, options.repeats)
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
