"""Match the test names of a JUnit report to the run ids of a coverage tool, which spells them differently."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator


def match_test_ids(run_ids: Iterable[str], test_ids: Iterable[str]) -> dict[str, list[str]]:
    """Return the tests of each run that has an unambiguous match.

    Ids match if they are equal up to separators and leading packages or directories. Those that remain are compared
    by letters and digits only, as in sanitized file names. Last, a run without parameters matches all the
    parameterized cases of one test.
    """
    runs = {run_id: _split_id(run_id) for run_id in run_ids}
    tests = {test_id: _split_id(test_id) for test_id in test_ids}
    matches: dict[str, list[str]] = {}
    for ignores_parameters in (False, True):
        for normalize in (str, _remove_punctuation):
            groups = defaultdict(list)
            for test_id, (name, parameters) in tests.items():
                groups[name, "" if ignores_parameters else parameters].append(test_id)
            for run_id, group in _match_suffixes(runs, groups, normalize).items():
                matches[run_id] = groups[group]
                del runs[run_id]
                for test_id in groups[group]:
                    del tests[test_id]
    return matches


type _SplitId = tuple[str, str]  # the dotted name, and the parameters


def _split_id(test_id: str) -> _SplitId:
    """Split "tests/test_a.py::Case::test_b[1]" into "tests.test_a.Case.test_b" and "[1]"."""
    if match := re.fullmatch(r"(\w+(?:\[.*\])?)\(((?:\w+\.)+[A-Z][\w$]*)\)", test_id):  # JUnit 4's "method(class)"
        test_id = f"{match[2]}.{match[1]}"
    name, bracket, parameters = test_id.partition("[")
    name = re.sub(r"\([\w ,.]*\)$", "", name) if bracket else name.removesuffix("()")  # JUnit 5's signature
    return re.sub(r"\.py::|::|[/\\#$]", ".", name), bracket + parameters


def _remove_punctuation(text: str) -> str:
    return " ".join(word for word in re.findall(r"[^\W_]+", text.casefold()) if word != "py")


def _list_suffixes(split_id: _SplitId, normalize: Callable[[str], str]) -> Iterator[str]:
    """Yield the whole id, then the id without each further leading component."""
    components = split_id[0].split(".")
    return (normalize(".".join(components[index:]) + split_id[1]) for index in range(len(components)))


def _match_suffixes(
    runs: dict[str, _SplitId], tests: Iterable[_SplitId], normalize: Callable[[str], str]
) -> dict[str, _SplitId]:
    """Return the one-to-one matches in which one id is a suffix of the other. Equal ids take precedence."""
    tests_by_id, tests_by_suffix = defaultdict(list), defaultdict(list)
    for test in tests:
        whole_id, *suffixes = _list_suffixes(test, normalize)
        tests_by_id[whole_id].append(test)
        for suffix in set(suffixes):
            tests_by_suffix[suffix].append(test)
    proposals = {}
    for run_id, run in runs.items():
        whole_id, *suffixes = _list_suffixes(run, normalize)
        candidates = [tests_by_id.get(whole_id), tests_by_suffix.get(whole_id), *map(tests_by_id.get, suffixes)]
        if whole_id and len(best := next(filter(None, candidates), [])) == 1:
            proposals[run_id] = best[0], bool(candidates[0])
    claim_counts = Counter(proposals.values())
    return {
        run_id: test
        for run_id, (test, is_equal) in proposals.items()
        if claim_counts[test, is_equal] == 1 and (is_equal or not claim_counts[test, True])
    }
