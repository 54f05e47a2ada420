"""A cache for the slow stages of distillation. A stage's key covers all of its inputs."""

import hashlib
from collections.abc import Callable

import numpy as np

from wordclass.system.checksummed_cache import read_entry, write_entry
from wordclass.system.paths import get_cache_directory

_VERSION = b"1"  # change it when a stage would give another result from the same inputs


def compute_key(*inputs: object) -> str:
    digest = hashlib.sha256(_VERSION)
    for value in inputs:
        content = value.tobytes() if isinstance(value, np.ndarray) else repr(value).encode()
        digest.update(hashlib.sha256(content).digest())
    return digest.hexdigest()[:32]


def load_or_compute(stage: str, key: str, compute: Callable[[], bytes]) -> bytes:
    path = get_cache_directory() / "teacher" / f"{stage}-{key}"
    content = read_entry(path)
    if content is None:
        content = compute()
        write_entry(path, content)
    return content
