"""Derive, prove, refute and export convergence bounds for stochastic optimization."""

# `python -m rateproof` runs this while the current folder is still on the import path, so it
# imports only what Python has loaded already.
from importlib import import_module

TYPE_CHECKING = False

__all__ = [
    "InputError",
    "check",
    "classes",
    "compare",
    "derive",
    "eval",
    "evaluate",
    "examples",
    "export",
    "find",
    "load",
    "simulate",
    "study",
    "sweep",
    "verify",
]

if TYPE_CHECKING:
    from proofs.errors import InputError
    from rateproof.api.check.function import check
    from rateproof.api.classes.function import classes
    from rateproof.api.compare.function import compare
    from rateproof.api.derive.function import derive
    from rateproof.api.evaluate.function import evaluate
    from rateproof.api.evaluate.function import evaluate as eval
    from rateproof.api.examples.function import examples
    from rateproof.api.export.function import export
    from rateproof.api.find.function import find
    from rateproof.api.simulate.function import simulate
    from rateproof.api.study import study
    from rateproof.api.sweep.function import sweep
    from rateproof.api.verify.function import verify
    from rateproof.studies import load
else:
    # Each verb is imported on first use, so that `--help` need not wait for SymPy.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        if name == "InputError":
            return import_module("proofs.errors").InputError
        verb = "evaluate" if name == "eval" else name
        module = {"load": "studies", "study": "api.study"}.get(name, f"api.{verb}.function")
        return getattr(import_module(f"{__name__}.{module}"), verb)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
