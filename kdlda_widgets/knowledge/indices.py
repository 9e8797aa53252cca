"""An immutable set of row or token positions."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..inference.arrays import Array
from ..io.adapters import align_rows, convert_mask, materialize


class Indices:
    """Ascending positions that compare by value.

    Built from positions, from a mask of booleans or of zeros and ones, or from a pandas Index of row labels.
    A Series mask and an Index get their positions from `resolve`, since those depend on the corpus's index.
    """

    _labels: pd.Index | None = None
    _mask: pd.Series | None = None
    _mask_size: int | None = None
    _range: range | None = None

    def __init__(self, values: Any, parameter: str = "positions") -> None:
        if isinstance(values, Indices):
            vars(self).update(vars(values))
            return
        self._parameter, values = parameter, materialize(values)
        if isinstance(values, range):  # only its ends are listed until it has been checked against a corpus
            self._range, values = values[:: 1 if values.step > 0 else -1], [*values[:1], *values[-1:]]
        elif isinstance(values, pd.Index) and not pd.api.types.is_bool_dtype(values):
            self._labels, values = values, []
        elif isinstance(values, Iterable) and not hasattr(values, "__array__") and not isinstance(values, str):
            values = list(values)
        array = np.asarray(values)
        if (mask := convert_mask(array)) is not None:
            self._mask = pd.Series(mask, values.index) if isinstance(values, pd.Series) else None
            self._mask_size, array = mask.size, np.flatnonzero(mask)
        array = np.atleast_1d(array)
        if array.ndim != 1 or (
            array.size and (array.dtype.kind not in "iu" or array.min() < 0 or array.max() >= 2**31)
        ):
            raise ValueError(
                f"{parameter} takes positions (whole numbers from 0), a mask, or a pandas Index of row labels; "
                f"not {str(values)[:60]}."
            )
        array = array.astype(np.int32)
        self._last = int(array.max(initial=-1))
        self._listed = (array if (np.diff(array) > 0).all() else np.unique(array)).tobytes()

    @cached_property
    def _bytes(self) -> bytes:
        if not self._range:
            return self._listed
        return np.arange(self._range.start, self._last + 1, min(self._range.step, 2**31 - 1), dtype=np.int32).tobytes()

    @property
    def array(self) -> Array:
        return np.frombuffer(self._bytes, np.int32)

    def resolve(self, index: pd.Index, noun: str) -> Indices:
        """The positions within `index`; raises ValueError if any is missing. `noun` names a row in the message."""
        if self._mask is not None:
            return Indices(np.flatnonzero(align_rows(self._mask, index, f"The mask for {self._parameter}")))
        if self._labels is not None:
            if len(missing := self._labels[~self._labels.isin(index)]):
                raise ValueError(f"No {noun} has the index label {missing.tolist()[0]!r}. For positions, pass a list.")
            return Indices(np.flatnonzero(index.isin(self._labels)))
        if self._mask_size not in (None, len(index)):
            raise ValueError(f"The mask has {self._mask_size:,} values, but the corpus has {len(index):,} {noun}s.")
        if self._last >= len(index):
            raise ValueError(f"There is no {noun} {self._last}: the corpus has {len(index):,}, counted from 0.")
        return self

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.array, dtype, copy=copy)

    def __len__(self) -> int:
        return len(self._bytes) // 4

    def __iter__(self) -> Iterator[int]:
        return iter(self.array.tolist())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Indices) and self._bytes == other._bytes

    def __hash__(self) -> int:
        return hash(self._bytes)

    def __repr__(self) -> str:
        """Python for these numbers, with long runs as ranges."""
        runs = np.split(self.array, np.flatnonzero(np.diff(self.array) != 1) + 1)
        parts = [f"*range({run[0]}, {run[-1] + 1})" if run.size > 4 else ", ".join(map(str, run)) for run in runs]
        return f"[{', '.join(parts)}]"
