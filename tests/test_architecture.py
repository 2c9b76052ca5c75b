"""Who may import whom, and what start-up loads."""

import ast
import re
import subprocess
import sys
import tomllib
from collections import Counter
from functools import cache
from graphlib import CycleError, TopologicalSorter
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import rateproof

ROOT = Path(__file__).parents[1]
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in ("proofs", "numerics", "rateproof")
    for path in (ROOT / package).rglob("*.py")
}
OPEN_TO_NUMERICS = (
    "proofs.budget",
    "proofs.certificate",
    "proofs.checker",
    "proofs.errors",
    "proofs.formula",
    "proofs.study.conjecture",
    "proofs.study.indices",
    "proofs.study.model",
    "proofs.study.running_sums",
    "proofs.study.setting",
    "proofs.study.steps",
    "proofs.views",
)


@cache
def nodes(module):
    return list(ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8"))))


def imports(module):
    """Every module that it imports, inside functions and under TYPE_CHECKING too."""
    package = ".".join(MODULES[module].relative_to(ROOT).parent.parts)
    for node in nodes(module):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            named = (f"{source}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else source for name in named)


def within(module, *packages):
    return any(f"{module}.".startswith(f"{package}.") for package in packages)


def imported_by(package):
    return {name for module in MODULES if within(module, package) for name in imports(module)}


def edges():
    return {(a, b) for a in MODULES for b in imports(a) if b in MODULES and a != b}


def circle(pairs):
    order = TopologicalSorter()
    for importer, imported in pairs:
        order.add(importer, imported)
    try:
        order.prepare()
    except CycleError as error:
        return error.args[1]
    return None


def siblings(a, b):
    """The two files or folders, side by side in one folder, that hold these modules."""
    a, b = a.split("."), b.split(".")
    parting = next((n for n, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), None)
    return None if parting is None else (".".join(a[: parting + 1]), ".".join(b[: parting + 1]))


def loaded_by(code):
    script = f"import atexit, sys\natexit.register(lambda: print('@', *sys.modules))\n{code}"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=ROOT)
    assert done.returncode == 0, done.stderr
    return set(done.stdout.rpartition("@")[2].split())


def test_no_modules_import_each_other_in_a_circle():
    assert circle([("a", "b"), ("b", "a")])
    assert circle(edges()) is None


def test_no_folders_import_each_other_in_a_circle():
    assert circle(filter(None, (siblings(a, b) for a, b in edges()))) is None


def test_proofs_imports_neither_other_package():
    assert not [name for name in imported_by("proofs") if within(name, "numerics", "rateproof")]


def test_numerics_imports_no_search_and_no_reader_of_proofs():
    found = {name for name in imported_by("numerics") if within(name, "proofs", "rateproof")}
    assert found
    assert not [name for name in found if not within(name, *OPEN_TO_NUMERICS)]


def test_the_checker_imports_only_the_standard_library_and_itself():
    outside = {name for name in imported_by("proofs.checker") if not within(name, "proofs.checker")}
    assert outside
    assert {name.split(".")[0] for name in outside} <= sys.stdlib_module_names


def test_no_two_classes_share_a_name():
    classes = (n for module in MODULES for n in nodes(module) if isinstance(n, ast.ClassDef))
    assert [name for name, count in Counter(n.name for n in classes).items() if count > 1] == []


def test_only_the_front_knows_of_options():
    option = re.compile(r"(?<![\w-])--[a-z]{2}")

    def speaks_of_option(node):
        return isinstance(node, ast.Constant) and option.search(str(node.value))

    inner = (module for module in MODULES if not within(module, "rateproof"))
    assert [module for module in inner if any(map(speaks_of_option, nodes(module)))] == []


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
