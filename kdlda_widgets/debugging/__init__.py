"""Statistical debugging with ΔLDA: group a program's failing runs by bug, and rank each bug's suspect predicates."""

from .delta_lda import DeltaLDA
from .readers.registry import read_runs
from .runs import Runs

__all__ = ["DeltaLDA", "Runs", "read_runs"]
