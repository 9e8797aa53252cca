import shutil

import pytest

from .execution import NOTEBOOK_DIRECTORY, NotebookRun


@pytest.fixture
def open_notebook(tmp_path, monkeypatch):
    """Return a function that opens a notebook beside a copy of the data files. The test must execute every cell."""
    for name in ("coding", "parcels"):
        shutil.copytree(NOTEBOOK_DIRECTORY / name, tmp_path / name)
    monkeypatch.chdir(tmp_path)
    runs = []

    def create_run(number):
        runs.append(NotebookRun(number))
        return runs[-1]

    yield create_run
    assert not [source for run in runs for source in run.pending_sources]
