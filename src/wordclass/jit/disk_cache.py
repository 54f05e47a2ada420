"""Compiled kernels on disk. Code that is stale, corrupt or for another platform never runs."""

import functools
import hashlib
import logging
import os
import platform
import sys
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
import regex

from wordclass.jit.source_stamp import compute_source_stamp
from wordclass.system.checksummed_cache import read_entry, write_entry
from wordclass.system.paths import get_cache_directory

logger = logging.getLogger(__name__)

# Kernels embed Unicode tables, which come from `unicodedata` and `regex`.
_VERSIONS = repr(
    (numba.__version__, llvmlite.__version__, unicodedata.unidata_version, regex.__version__)
).encode()

unsaved_kernels: set[str] = set()


class KernelEntries:
    """The cache entries of one function, by signature and CPU target."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        # Computed on import, since the files may change while the process runs.
        self._stamp = _VERSIONS + compute_source_stamp(function.__code__.co_filename)

    def read(self, signature: Any, cpu: str) -> bytes | None:
        """Return the first valid entry for `signature` and `cpu`, or None."""
        filename = self._get_filename(signature, cpu)
        for directory in list_directories():
            if content := read_entry(directory / filename, self._stamp):
                return content
        _log_first_miss()
        return None

    def write(self, signature: Any, cpu: str, content: bytes) -> None:
        """Store `content` in the first writable directory, or add to `unsaved_kernels`."""
        filename = self._get_filename(signature, cpu)
        for directory in list_directories():
            with suppress(OSError):  # the next process then compiles again
                write_entry(directory / filename, content, self._stamp)
                return
        unsaved_kernels.add(self._function.__name__)

    def _get_filename(self, signature: Any, cpu: str) -> str:
        key = (
            self._function.__module__,
            str(signature),
            platform.system(),
            platform.machine(),
            sys.implementation.cache_tag,
            numba.config.BOUNDSCHECK,
        )
        key_hash = hashlib.sha256(repr(key).encode()).hexdigest()[:16]
        return f"{self._function.__name__}-{cpu}-{key_hash}.nbc"


@functools.cache
def list_directories() -> list[Path]:
    """Return the cache directories. All are read, and the first writable one is written."""
    if numba_directory := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(numba_directory, "wordclass")]
    return [Path(__file__).with_name("__pycache__"), get_cache_directory() / "kernels"]


@functools.cache
def _log_first_miss() -> None:
    logger.info("Compiling for this machine; this happens once.")
