"""A user's file of words, one on each line."""

from wordclass.system.paths import PathLike
from wordclass.system.text_io import read_blocks


def read_word_list(path: PathLike | None) -> list[str]:
    """Return the lines that are not blank; none if `path` is None."""
    lines = "".join(read_blocks(path)).splitlines() if path else []
    return [line for line in lines if line.strip()]
