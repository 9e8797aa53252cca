"""The read-only view of a ΔLDA model, on which findings, reports and edits operate."""

from dataclasses import dataclass, field
from typing import Any

from .runs import Runs
from .state import DeltaLDAState


@dataclass(frozen=True, eq=False)
class DeltaLDAView:
    """The runs and one state. Each new state gets a new view, so `cache` never needs invalidation."""

    runs: Runs
    state: DeltaLDAState
    cache: dict[str, Any] = field(default_factory=dict)  # values derived from `runs` and `state`
