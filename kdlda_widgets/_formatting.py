"""Lists and counts for labels and error messages."""

from collections.abc import Sequence


def format_list(items: Sequence[str], separator: str = ", ", limit: int = 5) -> str:
    """Join `items`; past `limit`, replace the rest by their count."""
    if len(items) <= limit:
        return separator.join(items)
    return f"{separator.join(items[: limit - 1])} and {len(items) - limit + 1:,} more"


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)
