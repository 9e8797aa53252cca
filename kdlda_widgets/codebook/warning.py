"""The warning about parts of a codebook that were not read, exported or applied."""

import warnings
from pathlib import Path


class CodebookWarning(UserWarning):
    """Part of a codebook was skipped, or has no effect on a corpus."""


def emit_warning(message: str) -> None:
    warnings.warn(message, CodebookWarning, skip_file_prefixes=(f"{Path(__file__).parents[1]}/",))
