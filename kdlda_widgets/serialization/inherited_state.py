"""The `start` setting of a model that `extend_corpus` made."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .arrays import CompressedArray, compute_digest


@dataclass(frozen=True, eq=False, repr=False)
class InheritedState:
    """The fitted state of a smaller corpus's model, carried over to the larger corpus."""

    state: Mapping[str, Any]  # as in the history, with compressed arrays
    edit_labels: tuple[str, ...]  # of all earlier models, oldest first
    row_count: int  # of the smaller corpus

    @property
    def digest(self) -> str:
        arrays = sorted(value.digest for value in self.state.values() if isinstance(value, CompressedArray))
        return compute_digest(ascii([arrays, self.state["sweeps"], self.edit_labels]).encode())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, InheritedState) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"<the state of a model of {self.row_count:,} documents>"
