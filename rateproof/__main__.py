"""Where the command starts. Nothing is imported until the current folder is off the path."""

import os
import sys

_ROOT = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
if os.path.isdir(os.curdir) and not os.path.samefile(_ROOT, os.curdir):
    sys.path[:] = [
        entry
        for entry in sys.path
        if entry and not (os.path.isdir(entry) and os.path.samefile(entry, os.curdir))
    ]

# The searches' matrices are small, and on a busy machine threads make them ten times slower.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# The statuses are those of `rateproof.conventions.Exit`, which may be what cannot be imported.
try:
    from rateproof.cli import main
except KeyboardInterrupt:
    sys.exit(130)
except Exception as error:
    print(f"error: rateproof could not start ({error!r}). Try: install it again", file=sys.stderr)
    sys.exit(4)

__all__ = ["main"]

if __name__ == "__main__":
    main()
