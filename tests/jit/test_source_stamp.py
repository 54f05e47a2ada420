import ast
from pathlib import Path

from wordclass.jit import source_stamp
from wordclass.system.paths import PACKAGE_DIRECTORY


def list_imported_paths(path):
    """Resolve the imports of wordclass in the file `path` from its syntax tree."""
    paths = set()
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("wordclass"):
            base = PACKAGE_DIRECTORY.joinpath(*node.module.split(".")[1:])
            for alias in node.names:
                submodules = base / f"{alias.name}.py", base / alias.name / "__init__.py"
                candidates = *submodules, base / "__init__.py", base.with_suffix(".py")
                paths.add(str(next(filter(Path.is_file, candidates))))
    return paths


def test_scan_module_agrees_with_syntax_tree():
    for path in PACKAGE_DIRECTORY.rglob("*.py"):
        assert source_stamp._scan_module(str(path))[1] == list_imported_paths(path), path
