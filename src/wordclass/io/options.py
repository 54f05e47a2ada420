"""The options of readers and writers. They are set once, where a call enters the library."""

from collections.abc import Callable
from dataclasses import dataclass

from wordclass.definitions.errors import InputError
from wordclass.system.paths import PathLike


@dataclass(frozen=True, kw_only=True)
class ReaderOptions:
    format: str | None = None  # by default, detected
    encoding: str = "utf-8"
    tags: PathLike | None = None  # the second file of the paired format
    fields: str | None = None  # a table's columns, such as "word,lemma,tag"
    text_column: str | None = None
    quoted: bool | None = None  # whether quotes enclose cells in documents; by default, detected
    by_line: bool = False
    keep_tags: bool = False  # so the input is known to have tags
    is_interactive: bool = False  # a user is waiting for the result of each line
    on_error: Callable[[InputError], None] | None = None  # if set, bad rows and files are skipped


@dataclass(frozen=True, kw_only=True)
class WriterOptions:
    path: PathLike
    include_confidence: bool = False
    include_source: bool = False  # several inputs share the output
    output_column: str = "tags"
    include_glue: bool = False  # vertical output marks missing spaces with <g/>
    is_tty: bool = False
    use_color: bool = False
