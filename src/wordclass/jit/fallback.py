"""Continuing without an optimization that depends on Numba's private API."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import numba
from numba.core.errors import TypingError

logger = logging.getLogger(__name__)

_logged_operations: set[str] = set()


@contextmanager
def fall_back_on_error(operation: str) -> Iterator[None]:
    """Suppress failures of `operation`, and log the first. A kernel's type error propagates."""
    try:
        yield
    except TypingError:
        raise
    except Exception as error:  # noqa: BLE001  # a changed private API can raise anything
        if operation not in _logged_operations:
            _logged_operations.add(operation)
            logger.warning(
                "cannot %s with Numba %s (%r), so starting is slower; upgrade wordclass",
                operation,
                numba.__version__,
                error,
            )
