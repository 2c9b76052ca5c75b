"""Run a command in this checkout's own environment, setting that up first if needed.

python3 run.py rateproof check
python3 run.py pytest
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
STAMP = ENVIRONMENT / "rateproof-installed"
BAD_INPUT, INTERNAL_ERROR, INTERRUPTED = 2, 4, 130


def fingerprint() -> str:
    """Changes when the pinned versions or the project's metadata do."""
    files = (ROOT / "requirements.lock", ROOT / "pyproject.toml")
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def set_up() -> None:
    print(f"Installing the pinned packages into {ENVIRONMENT} ...", file=sys.stderr)
    if not shutil.which("pip", path=str(PROGRAMS)):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = [str(PROGRAMS / "python"), "-m", "pip", "--disable-pip-version-check", "--quiet"]
    packages = ["--requirement", "requirements.lock", "--editable", "."]
    # pip writes to standard error, since standard output may have to hold nothing but JSON.
    subprocess.run([*pip, "install", *packages], cwd=ROOT, stdout=sys.stderr, check=True)
    STAMP.write_text(fingerprint())


def failure(message: str, status: int) -> int:
    """Never with status 1, by which rateproof means "refuted"."""
    print(message, file=sys.stderr)
    return status


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        return failure("rateproof needs Python 3.11 or later", INTERNAL_ERROR)
    if not arguments or arguments[0].startswith("-"):
        print(__doc__)
        return 0
    if not STAMP.is_file() or STAMP.read_text() != fingerprint():
        try:
            set_up()
        except (subprocess.CalledProcessError, OSError) as error:
            message = f"Setting up failed: {error}\nFix the cause above, then run this again."
            return failure(message, INTERNAL_ERROR)
    name, *options = arguments
    path = os.pathsep.join([str(PROGRAMS), os.environ.get("PATH") or os.defpath])
    # On Windows, `which` looks in the current folder first.
    own = PROGRAMS / f"{name}.exe"
    program = str(own) if own.is_file() else shutil.which(name, path=path)
    if program is None:
        return failure(
            f"There is no command {name}; try: python3 run.py rateproof --help", BAD_INPUT
        )
    if name == "pytest":
        options = ["--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal", *options]
    environment = {**os.environ, "PATH": path}
    if os.name != "nt":
        os.execve(program, [program, *options], environment)
    return subprocess.call([program, *options], env=environment)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except OSError as error:
        sys.exit(failure(f"The command could not be started: {error}", INTERNAL_ERROR))
