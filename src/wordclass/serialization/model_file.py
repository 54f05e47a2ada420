"""The model file: safetensors arrays, JSON settings, and a checksum over both."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import safetensors
import safetensors.numpy

from wordclass.core.model_state import ModelState, StateError, require
from wordclass.definitions.errors import ModelError, WordclassError
from wordclass.serialization.migrations import migrate_state
from wordclass.system.paths import PathLike

VERSION = 3
_METADATA_KEY = "wordclass"


class _Version(msgspec.Struct):
    """The only header field that every future format is guaranteed to have."""

    number: int = msgspec.field(name="version")


class _Header(msgspec.Struct):
    settings: dict[str, Any] = msgspec.field(name="settings")
    checksum: str = msgspec.field(name="checksum")


def encode_state(state: ModelState) -> bytes:
    """Return the bytes of a model file for `state`, in the current format."""
    header = {"version": VERSION, "settings": state.settings, "checksum": compute_checksum(state)}
    arrays = {name: np.ascontiguousarray(array) for name, array in state.arrays.items()}
    return safetensors.numpy.save(arrays, {_METADATA_KEY: json.dumps(header, sort_keys=True)})


def read_state(path: PathLike) -> ModelState:
    """Return the state in the model file `path`, migrated to the current format.

    Raises:
        ModelError: The file is missing, corrupt, not a model, or in a newer format.
    """
    if not Path(path).is_file():
        raise ModelError(f"{path}: no such model file; check the path, or run `wordclass train`")
    with report_invalid_state(path):
        stored = _read_container(path)
        version = stored.parse_settings(_Version).number
        if version > VERSION:
            raise ModelError(
                f"{path} has model format {version}, newer than this release's {VERSION}; "
                "upgrade wordclass"
            )
        require(version >= 1, f"its format version is {version}; expected 1 to {VERSION}")
        header = stored.parse_settings(_Header)
        state = ModelState(header.settings, stored.arrays)
        require(compute_checksum(state) == header.checksum, "its checksum does not match")
        return migrate_state(state, version)


@contextmanager
def report_invalid_state(path: PathLike) -> Iterator[None]:
    """Convert a `WordclassError` to a `ModelError` about `path`. Other exceptions propagate.

    Those indicate a bug, not an invalid file.
    """
    try:
        yield
    except ModelError:
        raise
    except WordclassError as error:
        raise ModelError(
            f"{path} is damaged, or not a wordclass model ({error}); "
            "get a fresh copy, or make one with `wordclass train`"
        ) from None


def compute_checksum(state: ModelState) -> str:
    """Return the SHA-256 of the settings and arrays of `state`, in hexadecimal."""
    digest = hashlib.sha256(json.dumps(state.settings, sort_keys=True).encode())
    for name, array in sorted(state.arrays.items()):
        digest.update(f"{name} {array.dtype} {array.shape}".encode())
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


def _read_container(path: PathLike) -> ModelState:
    """Return the whole header as settings, with the arrays unless the format is newer."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {}).get(_METADATA_KEY, "null"))
            require(isinstance(header, dict), f"its metadata has no {_METADATA_KEY!r} object")
            names = file.keys() if header.get("version") in range(VERSION + 1) else []
            return ModelState(header, {name: file.get_tensor(name) for name in names})
    # For a dtype that NumPy lacks, `get_tensor` raises TypeError or AttributeError.
    except (
        safetensors.SafetensorError,
        OSError,
        ValueError,
        RecursionError,
        TypeError,
        AttributeError,
    ) as error:
        raise StateError(str(error)) from None
