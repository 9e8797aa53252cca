"""Degenerate and very large inputs, boundary values of parameters, and size limits."""

import contextlib
import json
import math
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import kdlda_widgets as kd
from kdlda_widgets.inference import grid

from .planted import assert_counts_agree, generate_corpus
from .widgets.commands import send_command

pytestmark = pytest.mark.slow


def assert_all_finite(model):
    """Assert that every result is finite and that the Explorer's snapshot is valid JSON."""
    assert_counts_agree(model)
    word = model.corpus.vocabulary[0]
    tables = [model.topic_word, model.document_topic, model.shares, model.coherence(), model.exclusivity(), model.alpha]
    tables += [model.topic_map(), model.trace, model.top_words()["probability"], model.transform([[word, word]])]
    tables += [model.satisfaction()["satisfied"], model.word_topics(word), [model.objective().lda]]
    assert all(np.isfinite(np.asarray(table, float)).all() for table in tables)
    assert model.document_topic.sum(axis=1).to_numpy() == pytest.approx(1)
    explorer = kd.Explorer(model, journal=False)
    json.dumps(explorer.view, allow_nan=False)
    for command in ("map", "checks"):
        assert "error" not in send_command(explorer, command)
    assert "error" not in send_command(explorer, "documents", topic=model.topics[0], word=None, page=0)
    explorer.close()


@pytest.mark.parametrize(
    ("documents", "n_topics"),
    [
        ([["a"]], 1), ([["a"]], 50), ([["a", "b", "c"]], 300), ([["a"] * 9000], 3), ([["a", "b"] * 5000], 1),
        ([["a"]] * 30_000, 2), ([[], ["a", "b"] * 20_000, []], 4), ([[f"w{index}"] for index in range(9000)], 5),
    ],
)  # fmt: skip
def test_degenerate_corpus_gives_finite_results_after_edits_and_removal(documents, n_topics, tmp_path):
    model = kd.TopicModel(kd.Corpus.from_tokens(documents), n_topics).fit(45)
    assert_all_finite(model)
    model.create(model.corpus.vocabulary[:1], sweeps=2)
    assert_all_finite(model)
    model.remove_words(model.corpus.vocabulary, sweeps=25).fit(1, "map")
    assert set(model.assignments) == {-1}
    assert_all_finite(model)
    if n_topics <= 50:  # the report renders a chart for each topic
        kd.export.to_html(model, tmp_path / "report.html")
    model.save(tmp_path / "m")
    assert kd.load(tmp_path / "m").undo().undo().assignments.min() >= 0


def test_all_words_can_be_removed_before_first_sweep(corpus):
    model = kd.TopicModel(corpus, 3).remove_words(corpus.vocabulary).fit(45)
    assert_all_finite(model)
    assert model.retract(model.knowledge, sweeps=2).assignments.min() == 0


def test_counts_are_exact_beyond_float32_integer_range():
    size = 2**24 + 300_001
    model = kd.TopicModel(kd.Corpus.from_counts([[size, 7], [2, 1]], ["a", "b"]), 2)
    model.add(kd.TopicInSet([0], words=["a"])).fit(2)
    with model.read_view() as view:
        assert view.get_word_counts(["a"]).tolist() == [[size + 2, 0]]
        assert view.document_counts[0].sum() == size + 7
    model.retract(model.knowledge, sweeps=0).move("a", to=1, sweeps=1)
    with model.read_view() as view:
        assert view.get_word_counts(["a"]).tolist() == [[0, size + 2]]
    assert math.isfinite(model.log_likelihood())
    assert model.document_topic.iloc[0, 1] == pytest.approx(1, abs=1e-5)


def test_layout_preserves_tokens_with_multibyte_fields(monkeypatch):
    monkeypatch.setattr(grid, "choose_shape", lambda *_: (1, 16))
    size = 70_000
    corpus = kd.Corpus.from_counts(sparse.eye_array(size, format="csr")[::-1], map(str, range(size)))
    model = kd.TopicModel(corpus, 260)
    model.add([kd.TopicInSet([topic], documents=[size - 1 - topic]) for topic in range(260)]).fit(2)
    layout = model._chain.sampler._layouts[0]
    assert [
        len(planes)
        for planes in (layout.topic_planes, layout.class_planes, layout.index_planes, layout.overflow_planes)
    ] == [2, 2, 4, 1]
    assert model.assignments[::-1][:260].tolist() == list(range(260))
    with model.read_view() as view:
        assert (view.document_counts.argmax(axis=1) == model.assignments).all()
        assert (view.count_words(corpus.words).argmax(axis=1) == model.assignments).all()


SERIAL_CORPUS, GROUPED_CORPUS = (
    generate_corpus(themes="abc", n_documents=size, length=20, n_words=6) for size in (12, 450)
)
PRIORS = st.sampled_from([1e-6, 1e-2, 1e4])


@settings(max_examples=40)
@given(
    st.sampled_from([SERIAL_CORPUS, GROUPED_CORPUS]), st.none() | PRIORS, PRIORS, st.sampled_from([None, 1, 1e12]),
    st.sampled_from([0, 1e-300, 1e6, math.inf]), st.sampled_from([0, 1 - 1e-16, 1]), st.sampled_from(["gibbs", "map"]),
)  # fmt: skip
def test_boundary_parameters_give_finite_results(corpus, alpha, beta, eta, weight, strength, method):
    model = kd.TopicModel(corpus, 4, alpha, beta).fit(42)
    model.add(
        kd.MustLink("a00", "b00", eta=eta), kd.CannotLink("a00", "c00", eta=eta), kd.Rule.apart("a01", "a02", weight),
        kd.TopicInSet([1], words=["c01"], strength=strength), kd.Rule.sentence_exclusion(2, 3, weight), sweeps=3,
    ).fit(10 if method == "gibbs" else 2, method)  # fmt: skip
    assert_all_finite(model)
    assert strength < 1 or model.satisfaction()["satisfied"][3] == 1


@pytest.mark.parametrize("value", [-1, 1e-300, 1e300, math.inf, math.nan, "1", 1j])
def test_out_of_range_parameters_are_rejected(corpus, value):
    constructors = [lambda: kd.TopicModel(corpus, 2, value), lambda: kd.TopicModel(corpus, 2, beta=value)]
    constructors += [lambda: kd.MustLink("a00", "b00", eta=value)]
    constructors += [] if value in (1e-300, math.inf) else [lambda: kd.Rule.apart("a00", "b00", value)]
    for construct in constructors:
        with pytest.raises(ValueError, match=r"alpha|beta|eta|weight"):
            construct()


def create_sparse_corpus(document_count):
    return kd.Corpus.from_counts(sparse.coo_array(([1], ([0], [0])), (document_count, 1)), ["a"])


def read_uci_corpus(directory, text):
    (directory / "vocab.txt").write_text("a\n")
    (directory / "docword.txt").write_text(text)
    return kd.read_corpus(directory / "docword.txt")


@contextlib.contextmanager
def assert_rejected_before_allocation(match):
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=match):
            yield
        assert tracemalloc.get_traced_memory()[1] < 30 * 2**20
    finally:
        tracemalloc.stop()


def test_size_limits_are_checked_before_allocation(corpus, tmp_path):
    large_corpus, long_document, model = create_sparse_corpus(2_200_000), ["a"] * 10**6, kd.TopicModel(corpus, 2)
    oversized_path = tmp_path / "huge.csv"
    with oversized_path.open("wb") as file:
        file.truncate(4 * 2**30 + 1)
    runs = kd.Runs.from_frame(pd.DataFrame({"p": [1, 0]}), ["crashed", "successful"])
    cases = [
        ("500,000,000", lambda: kd.Corpus.from_counts([[10**12]], ["a"])),
        ("500,000,000", lambda: kd.Corpus.from_tokens([long_document] * 501)),
        ("500,000,000", lambda: read_uci_corpus(tmp_path, "1\n1\n1\n1 1 600000000\n")),
        ("100,000,000", lambda: read_uci_corpus(tmp_path, "200000000\n1\n1\n1 1 1\n")),
        ("100,000,000", lambda: create_sparse_corpus(10**10)),
        ("4 GB", lambda: kd.read_corpus(oversized_path, text="text")),
        ("1,000", lambda: kd.TopicModel(corpus, 10**9)),
        ("2,147,483,647 cells", lambda: kd.TopicModel(large_corpus, 1000)),
        ("300 words", lambda: kd.CannotLink(map(str, range(20_000)))),
        ("20,000 characters", lambda: kd.Rule("Z(i, 0) | " * 10**5 + "Z(i, 1)")),
        ("positions", lambda: model.remove_documents(range(10**12))),
        ("no document 999999999", lambda: model.remove_documents(range(10**9))),
        ("no token 999999999", lambda: model.add(kd.TopicInSet(0, positions=range(10**9)[::-1]))),
        ("30", lambda: kd.DeltaLDA(runs, 10**6)),
    ]
    for message, call in cases:
        with assert_rejected_before_allocation(message):
            call()
