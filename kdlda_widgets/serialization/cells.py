"""Arbitrary cell values as JSON. Anything but a string, number, list or None is an object with one tagged entry."""

import datetime
import decimal
import math
import uuid
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd


def encode_cell(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = pd.Series([value]).tolist()[0]
    if value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if isinstance(value, list):
        return [encode_cell(item) for item in value]
    for tag, (value_type, to_plain, _) in _TAGGED_TYPES.items():
        if isinstance(value, value_type):
            return {tag: encode_cell(to_plain(value))}
    raise ValueError(f"A value of type {type(value).__name__} cannot be saved without pickle.")


def decode_cell(content: Any) -> Any:
    if isinstance(content, list):
        return [decode_cell(item) for item in content]
    if not isinstance(content, dict):
        return content
    ((tag, plain),) = content.items()
    return decode_tagged(tag, decode_cell(plain))


def decode_tagged(tag: str, plain: Any) -> Any:
    return _TAGGED_TYPES[tag][2](plain)


def _flatten_array(array: Any) -> list[Any]:
    return [
        array.dtype.str,
        list(array.shape),
        (array.astype(str) if array.dtype.kind in "mM" else array).ravel().tolist(),
    ]


def _restore_array(parts: list[Any]) -> Any:
    dtype, shape, items = parts
    if np.dtype(dtype).kind == "m":
        items = [int(item.split()[0]) if item != "NaT" else item for item in items]
    array = np.fromiter(items, object, len(items))  # np.array would make nested lists into dimensions
    return array.astype(dtype if np.dtype(dtype).kind not in "US" else dtype[:2]).reshape(shape)


# By tag: the type, its conversion to plain values, and the reverse. Checked in order, since a datetime is a date too.
_TAGGED_TYPES: dict[str, tuple[type, Callable[[Any], Any], Callable[[Any], Any]]] = {
    "float": (float, repr, float),
    "complex": (complex, repr, complex),
    "missing": (type(pd.NA), str, lambda _: pd.NA),
    "no_time": (type(pd.NaT), str, lambda _: pd.NaT),
    "tuple": (tuple, list, tuple),
    "set": (set, list, set),
    "frozenset": (frozenset, list, frozenset),
    "dict": (dict, lambda value: [list(pair) for pair in value.items()], dict),
    "ndarray": (np.ndarray, _flatten_array, _restore_array),
    "timestamp": (pd.Timestamp, pd.Timestamp.isoformat, pd.Timestamp),
    "datetime": (datetime.datetime, datetime.datetime.isoformat, datetime.datetime.fromisoformat),
    "date": (datetime.date, datetime.date.isoformat, datetime.date.fromisoformat),
    "time": (datetime.time, datetime.time.isoformat, datetime.time.fromisoformat),
    "duration": (datetime.timedelta, lambda value: pd.Timedelta(value).value, pd.Timedelta),
    "period": (pd.Period, lambda value: [value.ordinal, value.freqstr], lambda parts: pd.Period(ordinal=parts[0], freq=parts[1])),
    "interval": (pd.Interval, lambda value: [value.left, value.right, value.closed], lambda parts: pd.Interval(*parts)),
    "decimal": (decimal.Decimal, str, decimal.Decimal),
    "uuid": (uuid.UUID, str, uuid.UUID),
    "path": (PurePath, str, PurePath),
    "bytes": (bytes, bytes.hex, bytes.fromhex),
}  # fmt: skip
