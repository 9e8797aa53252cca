"""The edits made so far, and the state before each."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..serialization.arrays import ArrayStore, CompressedArray
from ..serialization.schema import Record


@dataclass(frozen=True)
class Step:
    """One edit: a call of a public method, made after `sweep` sweeps."""

    method: str
    arguments: list[Any]
    options: dict[str, Any]
    label: str
    sweep: int = 0
    retracted: list[str] = field(default_factory=list)
    before: dict[str, Any] = field(default_factory=dict)  # top words and scores, to measure the edit's effect
    is_joined: bool = False  # whether it is undone and redone together with the previous step


@dataclass
class History:
    """`states[i]` is the state after `steps[:i]`, as it was when last left. Undo restores it and never resamples."""

    steps: list[Step] = field(default_factory=list)
    states: list[Record | None] = field(default_factory=lambda: [None])
    cursor: int = 0
    store: ArrayStore = field(default_factory=ArrayStore)

    @property
    def applied_steps(self) -> list[Step]:
        return self.steps[: self.cursor]

    def has_current_state(self, sweeps: int) -> bool:
        """Whether the current state is stored: between edits, only sweeps change it."""
        return (state := self.states[self.cursor]) is not None and state["sweeps"] == sweeps

    def store_state(self, state: Record) -> None:
        self.states[self.cursor] = {
            name: self.store.add(value) if isinstance(value, CompressedArray) else value
            for name, value in compress_state(state).items()
        }

    def load_state(self, index: int) -> Record:
        if (state := self.states[index]) is None:
            raise ValueError("the journal keeps only the most recent states of a large model")
        return decompress_state(state)

    def find_adjacent_cursor(self, offset: int) -> int:
        """The cursor after one undo (`offset` -1) or redo (1), which never lies between joined steps."""
        cursor = self.cursor + offset
        while 0 < cursor < len(self.steps) and self.steps[cursor].is_joined:
            cursor += offset
        return cursor

    def append(self, step: Step) -> None:
        self.steps[self.cursor :] = [step]
        self.cursor += 1
        self.states[self.cursor :] = [None]


def decompress_state(state: Record) -> Record:
    return {name: value.decompress() if isinstance(value, CompressedArray) else value for name, value in state.items()}


def compress_state(state: Record) -> Record:
    return {
        name: CompressedArray.from_array(value) if isinstance(value, np.ndarray) else value
        for name, value in state.items()
    }
