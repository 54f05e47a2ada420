"""Progress reporting for long-running operations."""

from typing import Protocol


class ProgressCallback(Protocol):
    def __call__(self, fraction: float, description: str, /) -> None:
        """Receive the completed `fraction` of the current stage. It restarts at each stage."""


def ignore_progress(fraction: float, description: str, /) -> None:
    """Do nothing. This is the default `ProgressCallback`."""


class ByteCounter:
    """Converts byte counts to progress. It reports nothing while `total` is 0, for unknown."""

    def __init__(self, progress: ProgressCallback, description: str, total: int = 0) -> None:
        self.total = total
        self._progress, self._description = progress, description
        self._byte_count = 0

    def add(self, byte_count: int) -> None:
        self._byte_count += byte_count
        if self.total:
            self._progress(min(self._byte_count / self.total, 1.0), self._description)
