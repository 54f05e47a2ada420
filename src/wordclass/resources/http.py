"""Downloading one URL to a file."""

from pathlib import Path
from urllib.request import urlopen

from wordclass.definitions.progress import ByteCounter, ProgressCallback

_TIMEOUT_SECONDS = 30
_BLOCK_BYTES = 1 << 16


def download_file(url: str, path: Path, progress: ProgressCallback) -> None:
    """Raise OSError or HTTPException on failure. The caller must detect a truncated body."""
    try:
        response = urlopen(url, timeout=_TIMEOUT_SECONDS)
    except ValueError as error:  # a malformed URL
        raise OSError(error) from None
    with response, path.open("wb") as file:
        counter = ByteCounter(progress, "downloading", getattr(response, "length", None) or 0)
        while block := response.read(_BLOCK_BYTES):
            file.write(block)
            counter.add(len(block))
