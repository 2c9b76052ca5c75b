"""Export proved claims to Coq and compile them: `python -m benchmarks.coq [STUDY ...]`.

By default these are all the bundled claims, and the rates of some methods of different kinds.
Exits with 1 if a file does not compile, rests on another axiom, or under 80% can be exported.
"""

from __future__ import annotations

import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from numerics.executors import local_cores
from proofs.certificate.verdict import Verdict
from proofs.coq import NotExportable, coq_source
from rateproof.api.check.function import check
from rateproof.api.examples.function import examples
from rateproof.studies import load

TARGET = 0.8
LONGEST_COMPILE = 600
SAMPLE = [
    "extragradient-best",
    "fista",
    "frank-wolfe",
    "gd-convex",
    "halpern",
    "sgd-convex-average",
    "sgd-free-steps",
    "subgradient-strongly-convex",
]
"""All the methods would take several minutes."""
AXIOMS_OF_THE_REALS = {
    "ClassicalDedekindReals.sig_forall_dec",
    "ClassicalDedekindReals.sig_not_dec",
    "Classical_Prop.classic",
    "FunctionalExtensionality.functional_extensionality_dep",
}


@dataclass(frozen=True)
class Row:
    claim: str
    outcome: str
    seconds: float = 0
    reason: str = ""
    extent: str = ""


def objection(source: str, coqc: str = "coqc") -> str:
    """What Coq has against the file: an error, a warning or an axiom. Empty if nothing."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "claim.v").write_text(source, encoding="ascii")
        run = subprocess.run(
            [coqc, "claim.v"], cwd=folder, capture_output=True, text=True, timeout=LONGEST_COMPILE
        )
    if run.returncode or run.stderr:
        return run.stderr or f"coqc exited with {run.returncode}"
    if "Axioms:" not in run.stdout:
        return "the file does not print its assumptions"
    axioms = set(re.findall(r"^\S+", run.stdout, re.M)) - {"Axioms:"}
    return ", ".join(f"axiom {name}" for name in sorted(axioms - AXIOMS_OF_THE_REALS))


def proved_claims(studies: Sequence[str], only: str | None = None) -> Iterator[tuple[str, Verdict]]:
    for name in studies:
        study = load(name)
        wanted = (claim for claim in study.claims if only in (None, claim.name))
        if claims := [claim.name for claim in wanted if claim.expect != "refuted"]:
            report = check(study, claims, evidence=False)
            proved = (verdict for verdict in report if verdict.verdict == "proved")
            yield from ((f"{Path(name).stem}:{verdict.name}", verdict) for verdict in proved)


def measure(proved: tuple[str, Verdict]) -> Row:
    claim, verdict = proved
    try:
        source = coq_source(verdict.certificate, verdict.conjecture)
    except NotExportable as reason:
        return Row(claim, "not exportable", reason=str(reason))
    began = time.perf_counter()
    reason = objection(source)
    outcome, seconds = "FAILED" if reason else "compiled", time.perf_counter() - began
    return Row(claim, outcome, seconds, reason, extent(source))


def extent(source: str) -> str:
    """How much of a theorem about vectors the file proves. Empty for a scalar theorem."""
    if re.search(r"^Theorem \w+_scalar_part", source, re.M):
        return "scalar part, short of the claim" if "Coq does NOT" in source else "scalar part"
    if "Record space" not in source:
        return ""
    return "with assumed links" if "forall assumed_1" in source else "whole"


def main(studies: Sequence[str]) -> int:
    # Proving comes first: its time limits would suffer from sharing the cores with Coq.
    scalar = [study.name for study in examples().studies if study.kind != "let"]
    proved = list(proved_claims(studies or scalar))
    if not studies:
        proved += proved_claims(SAMPLE, only="rate")
    width = max((len(claim) for claim, _ in proved), default=0)
    rows = []
    with ThreadPoolExecutor(local_cores()) as pool:
        for row in pool.map(measure, proved):
            line = f"{row.claim:{width}}  {row.outcome:14} {row.seconds:5.1f} s"
            print(f"{line}  {row.reason or row.extent}".rstrip(), flush=True)
            rows.append(row)
    times = sorted(row.seconds for row in rows if row.outcome == "compiled")
    left_out = [row.claim for row in rows if row.outcome == "not exportable"]
    print(f"\n{len(times)} of {len(rows)} proved claims compile (target {TARGET:.0%})")
    print(f"cannot be exported: {', '.join(left_out) or 'none'}")
    extents = Counter(row.extent for row in rows if row.outcome == "compiled" and row.extent)
    for kind, count in extents.most_common():
        print(f"about vectors, {kind}: {count}")
    if times:
        print(f"seconds in coqc: median {times[len(times) // 2]:.1f}, longest {times[-1]:.1f}")
    failed = any(row.outcome == "FAILED" for row in rows)
    return int(failed or not rows or len(times) < TARGET * len(rows))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
