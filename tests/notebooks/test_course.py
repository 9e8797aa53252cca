"""The notebooks form one course."""

import re

import nbformat
import pytest

from .execution import NOTEBOOK_DIRECTORY

PATHS = sorted(NOTEBOOK_DIRECTORY.glob("*.ipynb"))


def list_link_targets(markdown):
    return re.findall(r"\]\(([^)#]+)", markdown)


def test_index_lists_notebooks_in_file_order():
    targets = list_link_targets((NOTEBOOK_DIRECTORY / "README.md").read_text())
    assert targets[-len(PATHS) :] == [path.name for path in PATHS]
    assert all((NOTEBOOK_DIRECTORY / target).exists() for target in targets)


@pytest.mark.parametrize("index", range(len(PATHS)), ids=[path.stem for path in PATHS])
def test_notebook_has_matching_number_valid_links_and_stored_outputs(index):
    cells = nbformat.read(PATHS[index], 4).cells
    assert cells[0].source.startswith(f"# {PATHS[index].name.split('-')[0].lstrip('0')}. ")
    targets = [target for cell in cells if cell.cell_type == "markdown" for target in list_link_targets(cell.source)]
    assert all((NOTEBOOK_DIRECTORY / target).exists() for target in targets)
    assert {"README.md", *(path.name for path in PATHS[index + 1 : index + 2])} <= {
        *list_link_targets(cells[-1].source)
    }
    assert all(cell.execution_count for cell in cells if cell.cell_type == "code")
