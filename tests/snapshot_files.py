"""Reading and writing the JSON files that hold recorded values."""

import json
from pathlib import Path

SNAPSHOT_DIRECTORY = Path(__file__).with_name("snapshots")


def read_json(path):
    return json.loads(path.read_text("utf-8"))


def write_json(path, value):
    path.write_text(format_json(value) + "\n", "utf-8", newline="\n")


def format_json(value, indent=""):
    """Format `value` as indented JSON, with each list that holds no object on one line."""
    inner_indent = indent + "  "
    if isinstance(value, dict) and value:
        lines = [
            f"{inner_indent}{json.dumps(key)}: {format_json(item, inner_indent)}"
            for key, item in value.items()
        ]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        lines = [inner_indent + format_json(item, inner_indent) for item in value]
        return "[\n" + ",\n".join(lines) + f"\n{indent}]"
    return json.dumps(value, ensure_ascii=False)
