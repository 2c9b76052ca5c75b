import os
import shutil
import subprocess

import pytest
from hypothesis import HealthCheck, settings

# Several threads make the small matrices of the searches slower, as in the command.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def installed(program, package):
    """The program's path. Without it a test is skipped, except in CI, which must run them all."""
    return required(shutil.which(program), program, package)


def required(path, name, package):
    if not path:
        reason = f"{name} is not installed (Debian package {package})"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return path


@pytest.fixture(scope="session")
def pdflatex():
    return installed("pdflatex", "texlive-latex-base")


@pytest.fixture(scope="session")
def publishers(pdflatex):
    """The classes of journals, with what they load."""
    installed("pdftotext", "poppler-utils")
    needed = {"jmlr.cls": "publishers", "placeins.sty": "latex-extra", "algorithm2e.sty": "science"}
    for name, package in needed.items():
        path = subprocess.run(["kpsewhich", name], capture_output=True).stdout
        required(path, name, f"texlive-{package}")


@pytest.fixture(scope="session")
def coqc():
    return installed("coqc", "coq")
