"""Imports point one way, in the order of docs/architecture.md."""

import ast
from pathlib import Path

import looper

ORDER = "cli client server room rendering text analysis synth audio tracks errors".split()  # noqa: SIM905
PACKAGE = Path(looper.__file__).parent


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        else:
            continue
        yield from (name.split(".")[1] for name in names if name.startswith("looper."))


def test_no_part_imports_one_above_it():
    upward = [
        f"{path.relative_to(PACKAGE)} imports {part}"
        for path in PACKAGE.rglob("*.py")
        if (own := path.relative_to(PACKAGE).parts[0].removesuffix(".py")) != "__init__"
        for part in imported_parts(path)
        if part in ORDER[: ORDER.index(own)]
    ]
    assert upward == []
