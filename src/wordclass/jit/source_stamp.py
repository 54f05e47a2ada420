"""A hash of all the code that a kernel can embed: its module, and whatever that imports."""

import functools
import hashlib
import re
from pathlib import Path

from wordclass.system.paths import PACKAGE_DIRECTORY

# Parsing would slow every start. A false match costs only needless recompiling.
_FROM_IMPORT = re.compile(rb"from wordclass([\w.]*) import (\([^)]*\)|.*)")
_IMPORTED_NAME = re.compile(rb"(?<!as )\b(?!as\b)\w+")
_PLAIN_IMPORT = re.compile(rb"import wordclass([\w.]*)\s")


@functools.cache
def compute_source_stamp(path: str) -> bytes:
    """Hash the source file `path` and the modules of wordclass that it imports, transitively."""
    paths, pending = {path}, [path]
    while pending:
        new_paths = _scan_module(pending.pop())[1] - paths
        paths |= new_paths
        pending += new_paths
    return hashlib.sha256(b"".join(sorted(_scan_module(path)[0] for path in paths))).digest()


@functools.cache
def _scan_module(path: str) -> tuple[bytes, set[str]]:
    """Return the hash of a source file, and the paths of the modules that it imports."""
    source = Path(path).read_bytes()
    imported = {_find_module(module) for module in _PLAIN_IMPORT.findall(source)}
    for module, names in _FROM_IMPORT.findall(source):
        module_path = _find_module(module)
        if module_path and module_path.endswith("__init__.py"):  # a name may be a submodule
            imported |= {
                _find_module(b"%b.%b" % (module, name)) or module_path
                for name in _IMPORTED_NAME.findall(names)
            }
        else:
            imported.add(module_path)
    return hashlib.sha256(source).digest(), set(filter(None, imported))


@functools.cache
def _find_module(relative_name: bytes) -> str | None:
    path = PACKAGE_DIRECTORY.joinpath(*relative_name.decode().split("."))
    candidates = path / "__init__.py", path.with_suffix(".py")
    return next((str(candidate) for candidate in candidates if candidate.is_file()), None)
