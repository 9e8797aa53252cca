"""Parse the outcomes in a log (words, booleans or exit codes) into the four tags that a run can have."""

import re
import unicodedata
from collections.abc import Hashable, Iterable
from typing import Any

import pandas as pd

CRASHED, SUCCESSFUL, UNKNOWN, SET_ASIDE = TAGS = ("crashed", "successful", "unknown", "set aside")
COLOR_PATTERN = re.compile(r"(\x1b|#x1B)\[[\d;]*m")  # terminal color codes, also as pytest escapes them in XML

# All labels and headers below are in the form that `normalize_label` returns.
_SYNONYMS = {
    CRASHED: "fail fails failed failing failure crash crashes crashed crashing error errored timeout timedout segfault ko"
    " nok notok bad broken unsuccessful",
    SUCCESSFUL: "pass passes passed passing success successful succeeded ok okay good +",
    UNKNOWN: "unknown na nan none null untagged",
    SET_ASIDE: "skip skipped ignored disabled notrun xfail xfailed xpass xpassed setaside",
}
_TAGS_BY_LABEL = {label: tag for tag, labels in _SYNONYMS.items() for label in labels.split()} | {"": UNKNOWN}
_BOOLEANS = dict.fromkeys(["true", "yes", "y", "t", "1"], True) | dict.fromkeys(["false", "no", "n", "f", "0"], False)
_EXIT_CODE_HEADERS = {"exit", "exitcode", "exitstatus", "returncode", "retcode", "rc", "exitvalue"}
OUTCOME_HEADERS = ("outcome", "result", "status", "verdict", "label", "testresult", "teststatus", "testoutcome")


def normalize_label(label: Any) -> str:
    """Return a header or value as case-folded text without whitespace, separators or color codes."""
    return re.sub(r"[\s\0_.?/-]", "", unicodedata.normalize("NFKC", COLOR_PATTERN.sub("", str(label)))).casefold()


def find_outcome_column(columns: Iterable[Hashable]) -> Hashable | None:
    """Return the column whose header denotes outcomes, or None. Raise ValueError if several match equally well."""
    labels = [(column, normalize_label(column)) for column in columns]
    for matches in (  # in order of precedence
        [column for column, label in labels if label == "outcome"],
        [column for column, label in labels if label in OUTCOME_HEADERS],
        [column for column, label in labels if _parse_boolean_header(label) or label in _EXIT_CODE_HEADERS],
    ):
        if len(matches) > 1:
            raise ValueError(f"Which column has the outcomes: {' or '.join(map(repr, matches))}? Pass outcome=.")
        if matches:
            return matches[0]
    return None


def is_outcome_label(value: Any) -> bool:
    """Return whether `value` is a string that is a synonym of a member of TAGS."""
    return isinstance(value, str) and normalize_label(value) in _TAGS_BY_LABEL


def parse_tag(outcome: Any) -> str:
    """Return the member of TAGS for the `outcome` argument of `DeltaLDA.tag`."""
    if outcome is None:
        return SET_ASIDE
    if not isinstance(outcome, str) or not outcome.strip() or normalize_label(outcome) not in _TAGS_BY_LABEL:
        raise ValueError(f'outcome must be "crashed", "successful", "unknown" or None (set aside), not {outcome!r}.')
    return _TAGS_BY_LABEL[normalize_label(outcome)]


def parse_outcomes(values: pd.Series, failing: Any = None) -> list[str]:
    """Return the member of TAGS for each of `values`.

    Values that are not known synonyms are interpreted by `failing`, the value or values that mean failure, or else
    by the column header `values.name`. Raise ValueError if they remain ambiguous.
    """
    labels, header = [_normalize_outcome(value) for value in values.tolist()], normalize_label(values.name)
    tags, unresolved = dict(_TAGS_BY_LABEL), {label for label in labels if label not in _TAGS_BY_LABEL}
    if failing is not None:
        is_collection = isinstance(failing, Iterable) and not isinstance(failing, str)
        failing_labels = {_normalize_outcome(value) for value in (failing if is_collection else [failing])}
        if unresolved <= set(_BOOLEANS):  # so that failing=False also matches "0" and "no"
            failing_booleans = {_BOOLEANS.get(label) for label in failing_labels}
            failing_labels |= {label for label in unresolved if _BOOLEANS[label] in failing_booleans}
        if not failing_labels & set(labels):
            raise ValueError(f"failing={failing!r} matches none of the outcomes {', '.join(sorted(set(labels))[:8])}.")
        tags |= dict.fromkeys(unresolved, SUCCESSFUL) | dict.fromkeys(failing_labels, CRASHED)
    elif unresolved <= set(_BOOLEANS) and (true_tag := _parse_boolean_header(header)):
        tags |= {label: CRASHED if _BOOLEANS[label] == (true_tag == CRASHED) else SUCCESSFUL for label in unresolved}
    elif header in _EXIT_CODE_HEADERS and all(re.fullmatch(r"-?\d+", label) for label in unresolved):
        tags |= {label: CRASHED if int(label) else SUCCESSFUL for label in unresolved}
    elif unresolved == {"-"} and set(labels) <= {"+", "-"}:  # GZoltar's notation
        tags["-"] = CRASHED
    elif unresolved:
        examples, location = sorted(unresolved)[:6], "" if values.name is None else f" in column {values.name!r}"
        hint = f'Pass a list such as failing={examples[-1:]}, or name the column "failed", "passed" or "exit code".'
        raise ValueError(f"The outcomes {', '.join(map(repr, examples))}{location} are ambiguous. {hint}")
    return [tags[label] for label in labels]


def _parse_boolean_header(label: str) -> str | None:
    """Return the tag that True means under a normalized header such as "isfailed" or "passed", or None."""
    tag = _TAGS_BY_LABEL.get(re.sub("^(is|has|did|was|test|run)", "", label))
    return tag if tag in (CRASHED, SUCCESSFUL) else None


def _normalize_outcome(value: Any) -> str:
    """Like `normalize_label`, but keep minus signs, write 1.0 as "1", and return "" for a missing value."""
    text = "" if pd.isna(value) else str(value).strip()
    return re.sub(r"[.,]0*$", "", text) if re.fullmatch(r"-?\d+([.,]0*)?|-", text) else normalize_label(text)
