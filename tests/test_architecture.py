"""Who may import whom, and what start-up loads."""

import ast
import subprocess
import sys
import tomllib
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import rateproof

ROOT = Path(__file__).parents[1]
DATA_TYPES = {
    "proofs.budget",
    "proofs.certificate.counterexample",
    "proofs.certificate.encoding",
    "proofs.checker",
    "proofs.checker.syntax",
    "proofs.formula.tree",
    "proofs.study.model",
    "proofs.study.conjecture",
    "proofs.study.steps",
    "proofs.formula.equations",
    "proofs.formula.ratio",
    "proofs.errors",
    "proofs.certificate.witness",
    "proofs.formula.text",
    "proofs.formula.program",
}


def imports(package):
    """Every (file, module) imported anywhere in the package, inside functions too."""
    for path in (ROOT / package).rglob("*.py"):
        file = path.relative_to(ROOT)
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((str(file), alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                relative = "." * node.level + (node.module or "")
                module = resolve_name(relative, ".".join(file.parent.parts))
                for alias in node.names:
                    yield str(file), module if "." in module else f"{module}.{alias.name}"


def imported_from(package, *others):
    return {(file, module) for file, module in imports(package) if module.split(".")[0] in others}


def loaded_by(code):
    script = f"import atexit, sys\natexit.register(lambda: print('@', *sys.modules))\n{code}"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=ROOT)
    assert done.returncode == 0, done.stderr
    return set(done.stdout.rpartition("@")[2].split())


def test_proofs_imports_neither_other_package():
    assert imported_from("proofs", "numerics", "rateproof") == set()


def test_numerics_imports_only_the_data_types_of_proofs():
    found = imported_from("numerics", "proofs", "rateproof")
    assert found
    assert {(file, module) for file, module in found if module not in DATA_TYPES} == set()


def test_the_checker_imports_only_the_standard_library_and_itself():
    modules = {module for _, module in imports("proofs/checker")}
    outside = {module for module in modules if module.split(".")[:2] != ["proofs", "checker"]}
    assert outside
    assert {module.split(".")[0] for module in outside} <= sys.stdlib_module_names


def test_help_loads_nothing_heavy():
    loaded = loaded_by("sys.argv = ['rateproof', '--help']\nimport rateproof.__main__")
    assert "rateproof.api.examples.command" in loaded
    assert not loaded & {"sympy", "numpy", "numba", "matplotlib", "mpmath", "pydantic", "lark"}


def test_reading_a_study_and_importing_numerics_need_no_sympy():
    files = (ROOT / "numerics").rglob("*.py")
    modules = [".".join(path.relative_to(ROOT).with_suffix("").parts) for path in files]
    code = f"import rateproof, {', '.join(modules)}\nrateproof.load('fista-momentum')"
    assert "sympy" not in loaded_by(code)


@pytest.mark.parametrize("name", rateproof.__all__)
def test_each_public_name_is_callable_once_its_module_is_loaded(name):
    import_module(getattr(rateproof, name).__module__)
    assert callable(getattr(rateproof, name))


def test_the_lock_satisfies_the_project():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    lines = (ROOT / "requirements.lock").read_text(encoding="utf-8").splitlines()
    pins = dict(line.split()[0].split("==") for line in lines if not line.startswith("#"))
    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        for requirement in map(Requirement, group):
            assert pins[requirement.name] in requirement.specifier
