"""Write a specification of faults for benchmarks/mutants.py.

python -m benchmarks.plant_faults PACKAGE VERSION SOURCE TESTS > DATA/mutants/PACKAGE.json

Each fault replaces one random token, and alone fails 2 to 60 tests. Of twelve, four variants have three and two have six.
"""

import io
import json
import random
import re
import sys
import tempfile
import tokenize
from pathlib import Path

from .mutants import download_source, run_variant

FAULT_COUNT = 12
REPLACEMENTS = {
    "==": "!=", "!=": "==", "<": "<=", "<=": "<", ">": ">=", ">=": ">", "+": "-", "-": "+", "and": "or", "or": "and",
    "True": "False", "False": "True",
}  # fmt: skip


def list_mutations(directory, source):
    for path in sorted((directory / source).rglob("*.py")):
        for token in tokenize.tokenize(io.BytesIO(path.read_bytes()).readline):
            is_integer = token.type == tokenize.NUMBER and token.string.isdigit()
            is_operator = token.type in (tokenize.OP, tokenize.NAME) and token.string in REPLACEMENTS
            if (is_integer or is_operator) and token.line.isascii():
                yield {
                    "file": path.relative_to(directory).as_posix(), "line": token.start[0], "start": token.start[1],
                    "end": token.end[1], "replacement": str(int(token.string) + 1) if is_integer else REPLACEMENTS[token.string],
                }  # fmt: skip


def list_failing_tests(specification, faults, source_directory):
    with tempfile.TemporaryDirectory() as temporary:
        output = run_variant(specification, faults, source_directory, Path(temporary, "variant"), "--tb=no", "-rf")
    return {match.partition(" - ")[0] for match in re.findall(r"^FAILED (.*)", output, re.MULTILINE)}


def create_specification(package, version, source, tests):
    specification, faults = {"package": package, "version": version, "source": source, "pytest_arguments": [tests]}, []
    with tempfile.TemporaryDirectory() as temporary:
        directory = download_source(specification, Path(temporary))
        specification["pytest_arguments"] += [
            f"--deselect={test}" for test in list_failing_tests(specification, [], directory)
        ]
        random.Random(0).shuffle(mutations := list(list_mutations(directory, source)))
        for mutation in mutations:
            if len(faults) < FAULT_COUNT and not any(
                (f["file"], f["line"]) == (mutation["file"], mutation["line"]) for f in faults
            ):
                failing = list_failing_tests(specification, [mutation], directory)
                faults += [mutation | {"failing": sorted(failing)}] * (2 <= len(failing) <= 60)
    groups = [faults[start : start + size] for size in (3, 6) for start in range(0, len(faults) - size + 1, size)]
    return specification | {"variants": dict(enumerate(groups, 1))}


if __name__ == "__main__":
    print(json.dumps(create_specification(*sys.argv[1:]), indent=1))
