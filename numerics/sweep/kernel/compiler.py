"""Turn LLVM IR into machine code for this processor, and keep it in the user's cache folder."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from tempfile import NamedTemporaryFile
from threading import Lock

from llvmlite import binding as llvm
from platformdirs import user_cache_path

SIGNATURE = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64)
DIGEST_BYTES = sha256().digest_size

_LLVM_LOCK = Lock()


def cache_folder() -> Path:
    return Path(os.environ.get("RATEPROOF_CACHE") or user_cache_path("rateproof")) / "kernels"


class Library:
    """Loaded machine code. Its functions live as long as it does."""

    def __init__(self, source: str) -> None:
        with _LLVM_LOCK:
            llvm.initialize_native_target()
            llvm.initialize_native_asmprinter()
            code = _object_code(source)
            self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
            self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
            self._engine.finalize_object()

    def function(self, name: str) -> Callable[[int, int, int], None]:
        return SIGNATURE(self._engine.get_function_address(name))


load_library = lru_cache(maxsize=32)(Library)


def _processor() -> tuple[str, str]:
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def _machine() -> llvm.TargetMachine:
    cpu, features = _processor()
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        cpu, features, opt=2, codemodel="jitdefault", jit=True
    )


def _object_code(source: str) -> bytes:
    """The name of a cached file covers all that the code depends on; a checksum covers the code."""
    key = sha256(
        repr((source, llvm.get_process_triple(), _processor(), llvm.llvm_version_info)).encode()
    )
    path = cache_folder() / f"{key.hexdigest()}.o"

    def checksum(code: bytes) -> bytes:
        return sha256(key.digest() + code).digest()

    with suppress(OSError):
        stored = path.read_bytes()
        if stored[:DIGEST_BYTES] == checksum(stored[DIGEST_BYTES:]):
            return stored[DIGEST_BYTES:]
    module = llvm.parse_assembly(source)
    module.verify()
    code: bytes = _machine().emit_object(module)
    # The cache only saves time, so a folder that cannot be written is no error.
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=path.parent, delete=False) as draft:
            draft.write(checksum(code) + code)
        os.replace(draft.name, path)
    return code
