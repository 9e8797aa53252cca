"""Reduce a ranking of predicates to a ranking of blocks of tied source lines."""

from collections.abc import Collection

import pandas as pd

from . import findings
from .view import DeltaLDAView


def group_tied_lines(suspects: pd.DataFrame, attached: Collection[str] = ()) -> pd.DataFrame:
    """Keep the best predicate of each bug's source line, and group consecutive lines with equal scores.

    `suspects` is the result of `DeltaLDA.suspects()`. A predicate without a location counts as a line, and each of the
    `attached` predicates is a block of its own. The added columns are `block` (from 0 for each bug), `block_size`, and
    `rank` (1 + the number of lines in earlier blocks).
    """
    is_attached = suspects["predicate"].isin(attached)
    is_duplicate = suspects.duplicated(["bug", "file", "line"]) & suspects[["file", "line"]].notna().all(axis=1)
    lines = suspects[is_attached | ~is_duplicate]
    keys = pd.DataFrame({"bug": lines["bug"], "score": lines["score"].round(9), "attached": is_attached[lines.index]})
    is_block_start = (keys != keys.shift()).any(axis=1) | keys["attached"]
    blocks = lines.groupby(is_block_start.cumsum())
    return lines.assign(
        block=is_block_start.groupby(lines["bug"]).cumsum() - 1,
        block_size=blocks["bug"].transform("size"),
        rank=lines.groupby("bug").cumcount() - blocks.cumcount() + 1,
    )


def rank_lines(view: DeltaLDAView) -> pd.DataFrame:
    """Return `group_tied_lines` of the model's suspects, without lines that none of their bug's runs executed."""
    if "lines" not in view.cache:
        suspects, attached = findings.rank_suspects(view), view.runs.predicates.index[list(view.state.attached)]
        is_relevant = (suspects["failing"] > 0) | suspects["predicate"].isin(attached)
        view.cache["lines"] = group_tied_lines(suspects[is_relevant], attached)
    return view.cache["lines"]
