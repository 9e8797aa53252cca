import inspect
import re
from pathlib import Path

import pandas as pd
import pytest

import kdlda_widgets as kd
from docs import generate_api

from .debugging.test_readers import record_runs
from .planted import generate_documents

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE_WORDS = {"a00": "price", "a01": "fee", "b00": "refund", "c00": "staff", "c01": "queue", "d00": "delivery"}


def read_examples(page):
    return re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.fixture(scope="module")
def api_entries():
    return [entry for entries in generate_api.collect_sections().values() for entry in entries]


@pytest.mark.parametrize("page", [page for page in PAGES if read_examples(page)], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if "tests.runs" in "".join(read_examples(page)):
        record_runs(ROOT / "notebooks/parcels", tmp_path / "tests.runs")
    texts = [" ".join(EXAMPLE_WORDS.get(word, word) for word in tokens) for tokens in generate_documents()[0][:200]]
    frame = pd.DataFrame({"answer": texts, "year": [2000 + row % 10 for row in range(200)]})
    namespace = {"kd": kd, "frame": frame, "corpus": kd.Corpus.from_texts(frame, text="answer")}
    for code in read_examples(page):
        exec(code, namespace)
    assert (namespace.get("model") or namespace["bugs"]).sweeps > 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_link_targets_exist(page):
    for target in re.findall(
        r"\]\((?!https://)([^)#]+)", re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    ):
        assert (page.parent / target).exists(), target


def test_api_page_is_up_to_date():
    assert generate_api.API_PATH.read_text("utf-8") == generate_api.generate_page(), "Run python docs/generate_api.py"


def test_api_page_lists_every_export_and_no_internal_member():
    text = generate_api.generate_page()
    assert [name for name in kd.__all__ if not re.search(rf"`kd\.{name}\b", text)] == []
    assert "`top_words(n=10)`" in text
    assert not re.findall(r"\(view\b|\(self\b|apply_edit|publish_snapshot|find_word_id|remap_topics|get_params", text)


def test_new_method_with_docstring_appears_in_api_page(monkeypatch):
    def count_documents(self, minimum=1):
        """Count the documents."""

    monkeypatch.setattr(kd.TopicModel, "count_documents", count_documents, raising=False)
    assert "`count_documents(minimum=1)`** Count the documents." in generate_api.generate_page()


def test_docstrings_document_exactly_the_parameters(api_entries):
    mismatches = {}
    for entry in api_entries:
        headers = [header.partition(" : ")[0] for header, _ in entry.sections.get("Parameters", [])]
        documented = set(re.findall(r"\w+", " ".join(headers)))
        if difference := documented ^ {parameter.name for parameter in entry.parameters or []}:
            mismatches[entry.name] = difference
    assert mismatches == {}
    assert any(entry.parameters for entry in api_entries)
    assert [entry.name for entry in api_entries if not entry.summary] == []


def test_public_signatures_can_be_inspected():
    """`help` and Shift+Tab evaluate annotations, some of which only a type checker accepts."""
    exports = [getattr(kd, name) for name in kd.__all__]
    members = [member for export in exports for name, member in inspect.getmembers(export) if name[0] != "_"]
    functions = [member for member in exports + members if inspect.isfunction(member) or inspect.ismethod(member)]
    assert all(inspect.signature(function).parameters is not None for function in functions)
    assert kd.TopicModel.prevalence in functions
