"""JaCoCo XML: a directory with one report per run. The format has no execution counts and no branch identities."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import Element

from .coverage_log import CoverageLog
from .reports import FileCoverage, find_function, has_xml_report, read_xml_reports


def matches_path(path: Path) -> bool:
    return has_xml_report(path, _is_report)


def read_log(path: Path) -> CoverageLog:
    return read_xml_reports(path, "JaCoCo", _is_report, _parse_report)


def _is_report(root: Element) -> bool:
    return root.tag == "report"


def _parse_report(root: Element) -> Iterator[FileCoverage]:
    for package in root.iter("package"):
        functions = defaultdict(list)  # by file name; a method has only its first line
        for element in package.iterfind("class"):
            for method in element.iterfind("method[@line]"):
                if not (name := method.attrib["name"]).startswith("lambda$"):
                    functions[element.get("sourcefilename")].append((int(method.attrib["line"]), math.inf, name))
        for source in package.iterfind("sourcefile"):
            name = source.attrib["name"]
            counts = [(int(line.attrib["nr"]), "", min(int(line.attrib["ci"]), 1)) for line in source.iterfind("line")]
            file = f"{package.attrib['name']}/{name}".lstrip("/")
            yield FileCoverage(file, counts, partial(find_function, functions[name]))
