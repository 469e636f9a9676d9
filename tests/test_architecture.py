import ast
import subprocess
import sys
from pathlib import Path

import pytest

import wordflip

PACKAGE = Path(wordflip.__file__).parent
PLUMBING = {"errors", "resources", "delimited", "tables", "onednn", "pretrained", "int8"}
# Each may import only those before it, as docs/architecture.md says.
LAYERS = [
    *("text", "substitutes", "runs", "language", "search", "victims", "quality", "engine"),
    *("training", "report", "api", "cli"),
]


def imported_by(folder):
    for path in (PACKAGE / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)
            elif isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)


def test_every_folder_is_a_layer():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    ours = {name.split(".")[1] for name in imported_by(layer) if name.startswith("wordflip.")}
    ours = {"api" if name in wordflip.__all__ else name for name in ours}
    allowed = set(LAYERS[: LAYERS.index(layer) + 1]) | (set() if layer == "text" else PLUMBING)
    assert ours <= allowed


def test_searches_know_no_victim_file_or_torch():
    banned = ("torch", "transformers", "pathlib", "wordflip.victims", "wordflip.runs")
    assert not [name for name in imported_by("search") if name.startswith(banned)]


def test_help_loads_nothing_heavy():
    code = "import sys, wordflip.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "torch", "pandas", "pydantic", "transformers"} & set(loaded)
