"""Checks on arguments and on values read from files. Each raises ValueError."""

import zipfile
from collections.abc import Collection, Iterator, Mapping
from compression import zlib, zstd
from contextlib import contextmanager
from numbers import Integral
from typing import Any

from numpy.typing import NDArray

from ._formatting import format_list

_MAX_NAME_LENGTH = 200
_DECODING_ERRORS = (
    zipfile.BadZipFile, zlib.error, zstd.ZstdError, EOFError, LookupError, TypeError, ValueError, AttributeError,
    ArithmeticError, RuntimeError, OSError, AssertionError,
)  # fmt: skip


def validate_integer(value: Any, name: str, minimum: int = 0, maximum: int = 2**62) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not minimum <= int(value) <= maximum:
        limit = f" to {maximum:,}" if maximum < 2**62 else ""
        raise ValueError(f"{name} must be a whole number from {minimum}{limit}, not {value!r}.")
    return int(value)


def validate_number(value: Any, name: str, minimum: float, maximum: float) -> float:
    if isinstance(value, bool | str) or not hasattr(value, "__float__") or not minimum <= float(value) <= maximum:
        raise ValueError(f"{name} must be a number from {minimum:g} to {maximum:g}, not {value!r}.")
    return float(value)


def validate_name(value: Any, parameter: str, required: bool = False) -> str | None:
    """The name of a topic, bug or label, without surrounding space."""
    if value is None and not required:
        return None
    if not isinstance(value, str) or not required <= len(value.strip()) <= _MAX_NAME_LENGTH:
        raise ValueError(
            f"{parameter} is a string of {required:d} to {_MAX_NAME_LENGTH} characters, not {str(value)[:40]!r}."
        )
    return str(value.strip())


def find_id(key: Any, ids: Collection[int], names: Mapping[int, str], noun: str) -> int:
    """The id of a topic or bug that is given by id or by name."""
    match = {name: known_id for known_id, name in names.items()}.get(key) if isinstance(key, str) else key
    if not isinstance(match, Integral) or isinstance(match, bool) or int(match) not in ids:
        labels = [f"{known_id} ({names[known_id]})" if known_id in names else str(known_id) for known_id in ids]
        raise ValueError(f"There is no {noun} {key!r}. The {noun}s are {format_list(labels, limit=30) or 'none yet'}.")
    return int(match)


def validate_array(
    array: NDArray[Any], name: str, shape: tuple[int, ...], kinds: str, minimum: float = 0, maximum: float = 2**31
) -> None:
    """`kinds` lists the allowed values of `dtype.kind`."""
    if array.shape != shape:
        raise ValueError(f"{name} has shape {array.shape}; expected {shape}.")
    if array.dtype.kind not in kinds:
        raise ValueError(f"{name} has dtype {array.dtype}; expected one of the kinds {kinds!r}.")
    if array.size and not minimum <= array.min() <= array.max() <= maximum:
        raise ValueError(f"{name} has values from {array.min()} to {array.max()}; expected {minimum} to {maximum}.")


@contextmanager
def wrap_decoding_errors(message: str) -> Iterator[None]:
    """Re-raise any error from decoding saved values as a ValueError that starts with `message`."""
    try:
        yield
    except _DECODING_ERRORS as error:
        raise ValueError(f"{message} ({str(error).rstrip('.')}).") from error
