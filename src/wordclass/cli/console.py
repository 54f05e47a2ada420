"""Printing results to standard output, and messages to standard error."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
lazy import json

lazy from rich.console import Console
lazy from rich.table import Table
lazy from rich.text import Text

from wordclass.definitions.errors import Parameter, WordclassError
lazy from wordclass.system.atomic_write import open_atomic

# Any other parameter's flag is its name with hyphens.
_FLAGS = {"format": "--from", "output_format": "--to", "output": "-o"}


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[object]], numeric_columns: range = range(0)
) -> None:
    """Cells are printed literally: never as markup, and never truncated."""
    table = Table(box=None, pad_edge=False, show_header=any(headings))
    for index, heading in enumerate(headings):
        is_numeric = index in numeric_columns
        table.add_column(heading, justify="right" if is_numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text("".join(map(_escape_control, str(cell)))) for cell in row))
    Console(width=None if sys.stdout.isatty() else 1000).print(table)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_status(message: str) -> None:
    print(message, file=sys.stderr)


def print_warning(message: object) -> None:
    print_status(f"wordclass: warning: {message}")


def write_page(path: Path, page: str) -> None:
    with open_atomic(path) as file:
        file.write(page.encode(errors="replace"))


def format_percent(fraction: float | None) -> str:
    return "-" if fraction is None else f"{fraction:.2%}"


def format_error(error: WordclassError) -> str:
    """Return the message of `error`, with a flag in place of each parameter."""
    return error.format_message(_format_flag)


def _format_flag(parameter: Parameter) -> str:
    flag = _FLAGS.get(parameter.name) or f"--{parameter.name.replace('_', '-')}"
    return flag if parameter.value is None else f"{flag} {parameter.value}"


def _escape_control(character: str) -> str:
    return character if character.isprintable() or character > "\xa0" else repr(character)[1:-1]
