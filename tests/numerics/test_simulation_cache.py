"""Numba's cache, on a small function that lives beside a copy of `jit.py`."""

import os
import shutil
import subprocess
import sys

import pytest

from numerics.simulation.machine import jit

KERNEL = """
from jit import cached, compiled
from part import VALUE

@cached
@compiled()
def value():
    return VALUE

print(value(), sum(value.stats.cache_hits.values()))
"""


@pytest.fixture
def run(tmp_path):
    shutil.copy(jit.__file__, tmp_path)
    (tmp_path / "kernel.py").write_text(KERNEL)

    def value_and_hits(value, **environment):
        (tmp_path / "part.py").write_text(f"VALUE = {value}")
        environment = {**os.environ, "NUMBA_CACHE_DIR": "", **environment}
        output = subprocess.check_output(
            [sys.executable, "-B", tmp_path / "kernel.py"], env=environment
        )
        return tuple(map(int, output.split()))

    return value_and_hits


def test_the_cache_is_used_until_any_file_changes_or_it_is_damaged(run, tmp_path):
    assert [run(1), run(1), run(2)] == [(1, 0), (1, 1), (2, 0)]
    (index,) = tmp_path.glob("__pycache__/*.nbi")
    index.write_bytes(b"damaged")
    assert run(2) == (2, 0)


def test_no_folder_has_to_be_writable(run, tmp_path):
    # A file in a folder's place stops even root.
    (blocked := tmp_path / "__pycache__").touch()
    assert run(1, HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == (1, 0)
