"""The columns that a partitioned data set stores in its directory names, such as year=2020."""

import functools
import os
from pathlib import Path
from typing import Any

lazy import pyarrow as pa
lazy import pyarrow.dataset as ds

from wordclass.io.source import Source


def get_partition_values(source: Source) -> dict[str, Any]:
    if source.directory is None:
        return {}
    path = Path(source.path).relative_to(source.directory).as_posix()
    if "=" not in path:
        return {}
    directory = os.path.abspath(source.directory)
    partitioning = _infer_partitioning(directory, os.stat(directory).st_mtime_ns)
    values = ds.get_partition_keys(partitioning.parse(path))
    return {
        field.name: pa.scalar(values.get(field.name), field.type) for field in partitioning.schema
    }


@functools.lru_cache(1)
def _infer_partitioning(directory: str, modification_time: int) -> Any:
    """Keep Arrow's integer type for a key only if no value, such as 007, would change."""
    dataset = ds.dataset(directory, partitioning="hive", exclude_invalid_files=True)
    schema = dataset.partitioning.schema
    as_strings = ds.HivePartitioning(pa.schema([(name, pa.string()) for name in schema.names]))
    string_names = {
        name
        for path in dataset.files
        for name, value in ds.get_partition_keys(
            as_strings.parse(Path(path).relative_to(directory).as_posix())
        ).items()
        if value is not None and not _is_canonical_integer(value)
    }
    fields = [
        field.with_type(pa.string()) if field.name in string_names else field for field in schema
    ]
    return ds.HivePartitioning(pa.schema(fields))


def _is_canonical_integer(value: str) -> bool:
    return value.removeprefix("-").isdecimal() and str(int(value)) == value
