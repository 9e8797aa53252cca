import ast
import os
import re
import subprocess
import sys
import zipfile
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from .subprocesses import run_python

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "kdlda_widgets"
LAYERS = [
    "_version", "_formatting", "_validation", "_jit", "io", "corpus", "inference", "knowledge", "codebook", "priors",
    "serialization", "history", "analysis", "model", "interop", "debugging", "loading", "charts", "export", "widgets", "teaching",
    "estimator", "cli", "__main__", "recording",
]  # fmt: skip


@pytest.mark.slow
def test_wheel_contains_all_files_and_runs_outside_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT],
        check=True,
        capture_output=True,
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        sources = {
            path.relative_to(ROOT).as_posix() for path in PACKAGE.rglob("*.*") if "__pycache__" not in path.parts
        }
        assert sources <= set(wheel.namelist())
    code = "import kdlda_widgets as kd; print(kd.__file__); kd.Explorer(kd.TopicModel(kd.Corpus.from_tokens([['a']]))).wait()"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site"), "NUMBA_OPT": "0"}  # compiles faster
    result = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, env=environment, check=True, capture_output=True, text=True
    )
    assert result.stdout.startswith(str(tmp_path))


def list_imports(source, parts):
    """Yield the package's modules that `source` imports, including lazy, local and TYPE_CHECKING imports.

    `parts` is the path of its file, relative to the package.
    """
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and node.level:
            for name in [node.module] if node.module else [alias.name for alias in node.names]:
                yield (*parts[: -node.level], *name.split("."))


def test_import_listing_includes_lazy_and_type_checking_imports():
    source = "lazy from ..charts import rows\nif TYPE_CHECKING:\n    from .view import ChainView\n"
    assert set(list_imports(source, ("model", "chain.py"))) == {("charts",), ("model", "view")}


def test_imports_follow_layer_order_without_cycles():
    graph = {}
    for path in PACKAGE.rglob("*.py"):
        if module := tuple(part for part in path.relative_to(PACKAGE).with_suffix("").parts if part != "__init__"):
            graph[module] = set(list_imports(path.read_text("utf-8"), path.relative_to(PACKAGE).parts))
            for imported_module in graph[module]:
                assert LAYERS.index(imported_module[0]) <= LAYERS.index(module[0]), f"{path} imports {imported_module}"
    assert len(list(TopologicalSorter(graph).static_order())) == len(graph)  # static_order raises CycleError


def test_pytest_plugin_imports_neither_numba_nor_pandas():
    assert run_python("import sys, kdlda_widgets.recording; print({'numba', 'pandas'} & set(sys.modules))") == "set()"


def test_css_selectors_are_scoped_to_package_classes():
    selectors = re.findall(r"(?:^|[{}])([^{}@]+)\{", (PACKAGE / "static/widgets.css").read_text("utf-8"))
    assert len(selectors) > 50
    for selector in selectors:
        assert all(
            ".kd" in part for part in re.sub(r":(is|where|not)\((?:[^()]|\([^()]*\))*\)", "", selector).split(",")
        )
