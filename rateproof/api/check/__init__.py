"""The verb `check`."""

import rateproof


def __getattr__(name: str) -> object:
    # The manual imports the function from here, and `--help` must not wait for it.
    if name == "check":
        return rateproof.check
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
