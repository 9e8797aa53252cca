"""Parses a column of dates, months or timestamps."""

import datetime
import re
from collections.abc import Hashable

import pandas as pd

_DAY = r"[0-9][0-9]?(?:st|nd|rd|th|\.)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_YEAR = r"[12][0-9]{3}"
_TIMESTAMP = re.compile(
    r"(?P<date>.{6,40}?)(?:(?:[ T,]+|,? at )(?P<time>[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?(?:\s?[AP]M)?)"
    r" ?(?P<zone>[A-Z]{1,4})? ?(?:(?P<sign>[+-])(?P<hours>[0-9]{1,2}):?(?P<minutes>[0-9]{2})?)?)?",
    re.IGNORECASE,
)
_DAY_AND_MONTH = re.compile(rf"([0-9][0-9]?)[./-]([0-9][0-9]?)[./-](?:{_YEAR}|[0-9]{{2}})")
_VERSION = re.compile(r"[1-9][0-9]?(?:\.[1-9][0-9]?){2}")  # no leading zero, full year or time marks it as a date
_MAX_YEARS_AHEAD = 10
_UNAMBIGUOUS_DATE = re.compile(
    rf"{_YEAR}(?:([/-])[0-9][0-9]?\1[0-9][0-9]?|\.[0-9]{{2}}\.[0-9]{{2}})"
    rf"|(?:\w+, )?(?:{_DAY}[ -]{_MONTH}|{_MONTH} {_DAY}),?[ -](?:{_YEAR}|[0-9]{{2}})",
    re.IGNORECASE,
)
_YEAR_AND_MONTH = re.compile(rf"{_YEAR}[/-][01][0-9]|[01]?[0-9][/-]{_YEAR}|{_MONTH},?[ -]{_YEAR}", re.IGNORECASE)
# RFC 5322's zones, and other abbreviations that have one meaning. IST and BST have several.
_ZONE_HOURS = {
    "Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8,
    "PDT": -7, "AKST": -9, "AKDT": -8, "HST": -10, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2,
    "EET": 2, "EEST": 3, "MSK": 3, "JST": 9, "KST": 9, "AWST": 8, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
}  # fmt: skip


def parse_dates(texts: pd.Series, name: Hashable, dayfirst: bool | None) -> pd.Series | None:
    """`texts` as timestamps, or None unless all are. Several UTC offsets in one column are converted to UTC."""
    if not _TIMESTAMP.fullmatch(texts.iloc[0]) or not all(matches := [_TIMESTAMP.fullmatch(text) for text in texts]):
        return None
    if dayfirst is None and all(map(_VERSION.fullmatch, texts)):
        return None
    parts = [match for match in matches if match]
    dates = [match["date"] for match in parts]
    if all(map(_DAY_AND_MONTH.fullmatch, dates)):
        if (dayfirst := _is_day_first(dates, name, dayfirst)) is None:
            return None
    elif all(map(_UNAMBIGUOUS_DATE.fullmatch, dates)) or (
        all(map(_YEAR_AND_MONTH.fullmatch, texts)) and not _is_year_ranges(dates)
    ):
        dayfirst = False
    else:
        return None
    local_texts = pd.Series([f"{match['date']} {' '.join((match['time'] or '').split())}".strip() for match in parts])
    times = pd.to_datetime(local_texts, format="mixed", dayfirst=dayfirst, errors="coerce").set_axis(texts.index)
    if times.isna().any():
        return None
    now, has_short_year = pd.Timestamp.now(), [not re.search(_YEAR, date) for date in dates]
    # Two-digit years are in the past, unless the whole column is recent or in the near future, as due dates are.
    if not times.dt.year.between(2000, now.year + _MAX_YEARS_AHEAD).all():
        times = times.mask((times.dt.year > now.year).to_numpy() & has_short_year, times - pd.DateOffset(years=100))
    if not any(match["zone"] or match["sign"] for match in parts):
        return times
    offsets = [offset for match in parts if (offset := _get_utc_offset(match)) is not None]
    if len(offsets) < len(parts):
        return None
    zone = datetime.timezone(offsets[0]) if len(set(offsets)) == 1 else datetime.UTC
    return (times - pd.Series(offsets, texts.index)).dt.tz_localize("UTC").dt.tz_convert(zone)


def _is_day_first(dates: list[str], name: Hashable, dayfirst: bool | None) -> bool | None:
    """The order of day and month; None if the values are no dates in either order."""
    pairs = [(int(match[1]), int(match[2])) for match in map(_DAY_AND_MONTH.fullmatch, dates) if match]
    if any(min(pair) not in range(1, 13) or max(pair) > 31 for pair in pairs):
        return None
    has_day_first, has_month_first = (any(pair[index] > 12 for pair in pairs) for index in (0, 1))
    if has_day_first and has_month_first:
        raise ValueError(f"The column {name!r} has some dates with the day first and some with the month first.")
    ambiguous = [date for date, (first, second) in zip(dates, pairs, strict=True) if first != second]
    if dayfirst is None and not has_day_first and not has_month_first and ambiguous:
        raise ValueError(
            f"In the column {name!r}, {ambiguous[0]!r} may have the day or the month first. "
            "Pass dayfirst=True or dayfirst=False."
        )
    return has_day_first or (bool(dayfirst) and not has_month_first)


def _is_year_ranges(texts: list[str]) -> bool:
    """Whether every value reads as a season, such as 2010-11."""
    return all(text[:4].isdigit() and (int(text[:4]) + 1) % 100 == int(text[5:]) for text in texts)


def _get_utc_offset(match: re.Match[str]) -> datetime.timedelta | None:
    zone_hours = _ZONE_HOURS.get((match["zone"] or ("UTC" if match["sign"] else "")).upper())
    if zone_hours is None or int(match["hours"] or 0) > 14:
        return None
    offset = datetime.timedelta(hours=int(match["hours"] or 0), minutes=int(match["minutes"] or 0))
    return datetime.timedelta(hours=zone_hours) + (-offset if match["sign"] == "-" else offset)
