"""Cobertura XML: a directory with one report per run. The format does not say which branch was taken."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from .coverage_log import CoverageLog
from .reports import FileCoverage, has_xml_report, read_xml_reports


def matches_path(path: Path) -> bool:
    return has_xml_report(path, _is_report)


def read_log(path: Path) -> CoverageLog:
    return read_xml_reports(path, "Cobertura", _is_report, _parse_report)


def _is_report(root: Element) -> bool:
    return root.tag == "coverage" and "generated" not in root.attrib  # Clover has the same root


def _parse_report(root: Element) -> Iterator[FileCoverage]:
    for element in root.iter("class"):
        functions = {
            int(line.attrib["number"]): method.get("name")
            for method in element.iterfind("methods/method")
            for line in method.iter("line")
        }
        lines = element.iterfind("lines/line")  # the methods repeat these
        counts = [(int(line.attrib["number"]), "", int(line.attrib["hits"])) for line in lines]
        yield FileCoverage(element.attrib["filename"], counts, functions.get)
