"""Divides a metadata column into groups: categories, bins of numbers, or periods."""

import math
import re
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

type ColumnKind = Literal["category", "id", "number", "date"]
type Period = str | float | None

MAX_BIN_COUNT = 30
_PERIOD_DAYS = {"D": 1, "W": 7, "M": 30, "Q": 91, "Y": 365}
_PERIOD_ALIASES = {"hour": "h", "day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y", "decade": "10Y"}
_PERIOD_ALIAS = re.compile(r"([1-9][0-9]{0,3})?([HDWMQYA])[SE]?(-[A-Z]{3})?")
_DATE_FORMATS = {"h": "%Y-%m-%d %H:00", "D": "%Y-%m-%d", "W": "%Y-%m-%d", "M": "%b %Y", "Q": "%b %Y", "Y": "%b %Y"}
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|#")
_ID_WORDS = {"id", "key", "code", "zip", "zipcode", "postcode", "fips", "sku", "isbn", "userid", "caseid", "uid"}
# These mark an id only as the last word of a name: "order number", but not "number of orders".
_ID_LAST_WORDS = {
    "number", "no", "nr", "num", "#", "respondent", "participant", "speaker", "author", "user", "customer", "patient",
    "store", "branch", "district", "school", "product", "ticket", "interviewer",
}  # fmt: skip
_QUANTITY_WORDS = {
    "year", "quarter", "month", "week", "day", "hour", "time", "timestamp", "wave", "round", "session", "page", "chapter",
    "paragraph", "age", "count", "score", "rating", "price", "amount", "total", "income", "length", "size", "weight",
    "population", "of", "per",
}  # fmt: skip
_MIN_ID_COUNT, _MAX_ID_DENSITY, _MAX_SINGLETON_SHARE, _MIN_ID_OFFSET = 12, 0.25, 0.2, 100


class Grouping(NamedTuple):
    values: pd.Series  # each row's category, or the start of its bin or period
    kind: ColumnKind
    step: Period = None  # a pandas period alias, or a bin width; None if the values are not binned

    def format_labels(self, groups: pd.Index) -> list[str]:
        """A label for each of `groups`, which are elements of `values`. Bins are labelled as ranges."""
        if isinstance(self.step, str):
            return [_format_period(start, self.step) for start in groups]
        if self.step is None:
            return list(map(_format_number, groups.to_numpy()) if self.kind in ("id", "number") else map(str, groups))
        if not pd.api.types.is_integer_dtype(self.values):
            return [f"{_format_number(start)} to <{_format_number(start + self.step)}" for start in groups]
        if self.step == 1:
            return list(map(str, groups))
        separator = " to " if (groups < 0).any() else "\N{EN DASH}"
        return [f"{start}{separator}{int(start) + int(self.step) - 1}" for start in groups]


def bin_values(column: pd.Series) -> pd.Series:
    """Dates by the start of their period, many numbers by the start of a round interval, anything else unchanged."""
    return create_grouping(column).values


def create_grouping(column: pd.Series, period: Period = None, max_bin_count: int = MAX_BIN_COUNT) -> Grouping:
    """Group `column` by `period`, or else in about `max_bin_count` bins if it has dates or more numbers than that."""
    column = _normalize_dtype(column)
    kind = classify_column(column)
    if period is not None and not accepts_period(column, period):
        raise ValueError(
            f"period={period!r} does not apply to the column {column.name!r}. Dates take a period such as 'month', "
            "numbers take a bin width, and years also take 'year' or 'decade'."
        )
    if kind == "date":
        column = column.dt.tz_localize(None)
        day_count = (column.max() - column.min()).days
        aliases = (alias for alias, length in _PERIOD_DAYS.items() if not day_count / length > max_bin_count)
        if alias := _normalize_period(period) or next(aliases, None):
            return Grouping(_floor_dates(column, str(alias)), kind, alias)
        column, kind = column.dt.year, "number"
    if kind == "category" or (kind == "id" and period is None):
        return Grouping(column.map(str, na_action="ignore") if column.dtype == object else column, kind)
    if column.dtype.kind == "f":
        column = column.replace([np.inf, -np.inf], np.nan)
    if period is None and column.nunique() <= max_bin_count:
        return Grouping(column, kind)
    step = _normalize_period(period) or _choose_bin_width(column, max_bin_count)
    width = _split_alias(step)[0] if isinstance(step, str) else step
    return Grouping(_bin_numbers(column, width), "number", width)


def classify_column(column: pd.Series) -> ColumnKind:
    """The kind of values in `column`. An "id" is a number that names something, and so is a category."""
    column = _normalize_dtype(column)
    if column.dtype.kind == "M":
        return "date"
    if column.dtype.kind not in "iuf":
        return "category"
    return "id" if _is_identifier(column) else "number"


def accepts_period(column: pd.Series, period: Period) -> bool:
    """Whether `column` can be grouped by `period`. Raises ValueError if no column can."""
    step, kind = _normalize_period(period), classify_column(column)
    if not isinstance(step, str):
        return kind in ("number", "id")
    return kind == "date" or (kind == "number" and step.endswith("Y") and has_years(column))


def has_years(column: pd.Series) -> bool:
    """Whether the numeric `column` has only integers that can be calendar years."""
    values = column.dropna().astype(float)
    return _has_integers(values) and bool(values.between(1000, 2200).all())


def _normalize_dtype(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.ArrowDtype):
        if getattr(column.dtype.pyarrow_dtype, "ordered", False):
            return pd.Series(column.array.__arrow_array__().to_pandas().array, column.index, name=column.name)
        cells = pd.Series(column.tolist(), column.index, object, column.name)
        column = cells.where(column.notna().to_numpy(bool), None).infer_objects()
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.start_time
    if column.dtype == object:
        cell_type = pd.api.types.infer_dtype(column)
        if cell_type in ("date", "datetime"):
            return pd.to_datetime(column.map(lambda value: pd.Timestamp(value).tz_localize(None), na_action="ignore"))
        if cell_type in ("integer", "floating", "mixed-integer-float", "decimal"):
            return pd.to_numeric(column)
    return column


def _has_integers(column: pd.Series) -> bool:
    """True also for floats, which is how pandas reads integers with missing values."""
    values = column.dropna().to_numpy(float)
    return column.dtype.kind in "iu" or bool((np.abs(values) <= 2**53).all() and (values % 1 == 0).all())


def _is_identifier(column: pd.Series) -> bool:
    """Decided by the column's name or, if that is neutral, by whether its integers are spread like a quantity's."""
    words = [word.lower() for word in _NAME_WORD.findall(str(column.name))] or [""]
    if not _has_integers(column) or (words[-1] not in _ID_WORDS and _QUANTITY_WORDS.intersection(words)):
        return False
    if _ID_WORDS.intersection(words) or words[-1] in _ID_LAST_WORDS:
        return True
    counts = column.value_counts()
    if len(counts) < _MIN_ID_COUNT or (counts == 1).mean() > _MAX_SINGLETON_SHARE or has_years(column):
        return False
    # A quantity whose values all recur fills its range, on some grid, and that range is not far from zero.
    values = sorted(map(int, counts.index))
    span, grid = values[-1] - values[0], math.gcd(*(value - values[0] for value in values))
    is_sparse = grid == 1 and len(values) < _MAX_ID_DENSITY * span
    return values[0] >= 0 and (is_sparse or values[0] > _MIN_ID_OFFSET * span)


def _normalize_period(period: Any) -> Period:
    """None, a positive bin width, or a pandas period alias."""
    if period is None:
        return None
    if isinstance(period, Real) and not isinstance(period, bool) and 1e-12 <= float(period) <= 1e15:
        return int(float(period)) if float(period).is_integer() else float(period)
    if isinstance(period, str):
        alias = _PERIOD_ALIASES.get(period.strip().lower().removesuffix("s"), period.strip())
        if alias != "ms" and (match := _PERIOD_ALIAS.fullmatch(alias.upper())):
            unit = {"H": "h", "A": "Y"}.get(match[2], match[2])
            # "QS-APR" names the first month of a period, whereas a period alias names the last.
            if not (match[3] and "S-" in match[0]):
                try:
                    pd.PeriodDtype(unit + (match[3] or ""))
                    return f"{match[1] or ''}{unit}{match[3] or ''}"
                except TypeError, ValueError:
                    pass
    raise ValueError(
        f"period must be one of {', '.join(map(repr, _PERIOD_ALIASES))}, a pandas period alias such as '2W' or "
        f"'Y-JUN', or a positive bin width, not {period!r}."
    )


def _split_alias(alias: str) -> tuple[int, str]:
    unit = alias.lstrip("0123456789")
    return int(alias.removesuffix(unit) or 1), unit


def _floor_dates(column: pd.Series, alias: str) -> pd.Series:
    count, unit = _split_alias(alias)
    periods = pd.PeriodIndex(column.dt.to_period(unit))
    ordinals = periods.asi8
    offsets = (ordinals + (1970 if unit[0] == "Y" else 0)) % count  # the ordinal of the year 1970 is 0
    starts = pd.PeriodIndex.from_ordinals(np.where(periods.isna(), ordinals, ordinals - offsets), freq=unit).start_time
    return pd.Series(starts, column.index, name=column.name)


def _format_period(start: pd.Timestamp, alias: str) -> str:
    count, unit = _split_alias(alias)
    first = start.to_period(unit)
    last = first + (count - 1)
    if unit in ("Y", "Q"):
        limits = [str(period).replace("Q", " Q") for period in (first, last)]
    else:
        limits = [time.strftime(_DATE_FORMATS[unit[0]]) for time in (start, last.end_time)]
    return ("\N{EN DASH}" if unit == "Y" else " to ").join(dict.fromkeys(limits))


def _format_number(value: float) -> str:
    # The detour through `str` keeps a float32 from showing the digits that it gains as a float64.
    return str(int(value)) if float(value).is_integer() and abs(value) < 1e20 else f"{float(str(value)):.12g}"


def _choose_bin_width(column: pd.Series, max_bin_count: int) -> float:
    min_width = (float(column.max()) - float(column.min())) / max_bin_count
    exponent = int(np.floor(np.log10(min_width or 1)))
    return next(width for factor in (1, 2, 5, 10) if (width := factor * 10**exponent) >= min_width * (1 - 1e-6))


def _bin_numbers(column: pd.Series, width: float) -> pd.Series:
    if isinstance(width, int) and width < 2**62 and _has_integers(column):
        dtype: Any = "UInt64" if column.max() >= 2**63 else "Int64"
        return column.astype(dtype if column.hasnans else dtype.lower()) // width * width
    # A decimal on a boundary, such as 0.3, may be stored just below it.
    quotients = column.astype(float) / width
    tolerance = 4 * np.finfo(np.float32 if str(column.dtype).lower() == "float32" else float).eps
    decimal_count = len(np.format_float_positional(width, 12, fractional=False).partition(".")[2].rstrip("0"))
    return ((quotients + quotients.abs() * tolerance) // 1 * width).round(decimal_count)
