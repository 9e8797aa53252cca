"""Opens a saved model of either kind."""

import os
from pathlib import Path
from typing import Any

from .debugging import DeltaLDA
from .io.files import FilePath
from .model import TopicModel
from .serialization.archive import read_archive

_MODEL_CLASSES: dict[str, Any] = {TopicModel.kind: TopicModel, DeltaLDA.kind: DeltaLDA}


def load(path: FilePath) -> Any:
    """Open a `TopicModel` or `DeltaLDA` with its history.

    Parameters
    ----------
    path : path
        A file that `save` wrote, in this or any earlier release.
    """
    with Path(path).expanduser().open("rb") as file:
        return read_archive(file, lambda saved: _MODEL_CLASSES[saved.kind].from_saved(saved), os.fspath(path))
