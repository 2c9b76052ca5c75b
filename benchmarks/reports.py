"""Export every bundled study, compile its report with pdflatex, and count what TeX objects to.

python -m benchmarks.reports [--out DIR] [--width POINTS] [STUDY ...]
"""

from __future__ import annotations

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from proofs.latex.page import ARTICLE_WIDTH
from rateproof.api.export.function import export
from rateproof.studies import bundled_names


def complaints(folder: Path, document: str = "report.tex", *, again: bool = True) -> list[str]:
    """The errors, overfull boxes and missing characters of pdflatex, once references are set."""
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", document]
    done = subprocess.run(command, cwd=folder, capture_output=True, timeout=600, check=False)
    log = (folder / document).with_suffix(".log").read_text(encoding="latin-1")
    if "Rerun to get cross-references right" in log and "undefined references" in log and again:
        return complaints(folder, document, again=False)
    found = re.findall(
        r"^(?:!|Overfull|Missing character|LaTeX Warning: (?:Reference|Label `)).*",
        log,
        flags=re.MULTILINE,
    )
    return found or ["pdflatex failed"] * bool(done.returncode)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=bundled_names())
    parser.add_argument("--out", type=Path, help="keep the reports in this folder")
    parser.add_argument("--width", type=int, default=ARTICLE_WIDTH)
    options = parser.parse_args()
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.studies:
            folder = Path(options.out or scratch, Path(name).stem)
            result = export(name, out=folder, width=options.width, timeout=120)
            found = complaints(folder)
            failures += bool(found)
            figures = sum(file.endswith(".dat") for file in result.files)
            summary = "; ".join(found) or "clean"
            print(
                f"{name:34} {len(result.verdicts):2} claims, {figures} figures: {summary}",
                flush=True,
            )
    print(f"{len(options.studies) - failures} of {len(options.studies)} reports are clean")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
