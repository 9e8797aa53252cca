"""Texts that only say that there is no answer."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from .tokens import Array

_NON_ANSWERS = (
    "n ?a|nan|null|nil|none|no|nope|nothing|nothing (?:really|else|much|to add|to say|comes to mind)|not (?:applicable|sure)"
    "|no (?:comments?|answer|response|idea|opinion)|idk|dk|dunno|(?:i )?(?:do not|don ?t) know|unsure|blank|refused"
    "|k a|keine (?:angabe|ahnung)|nichts|ras|rien|nada|ns nc|niente|n v t"
)


def find_non_answers(texts: Sequence[str]) -> Array:
    """A mask of the texts such as "N/A" and "No comment." It ignores letter case and punctuation."""
    pattern = rf"[^\pL\pN]*(?:{_NON_ANSWERS.replace(' ', r'(?:[^\pL\pN]+)')})[^\pL\pN]*"
    return np.asarray(pd.Series(texts, dtype="string[pyarrow]").str.fullmatch(pattern, case=False), bool)
