"""The Explorer's commands on documents, without a browser."""

import json

import numpy as np
import pytest

import kdlda_widgets as kd
from kdlda_widgets.model.view import ChainView

THEMES = [
    "rate currency euro dollar convert travel abroad foreign",
    "card delivery arrive post address waiting courier lost",
    "password login locked reset code phone verify account",
    "refund purchase merchant return order cancel receipt shop",
]
LONG_ROW = 240


def generate_texts():
    """Sixty short texts on each theme, some with the phrase "exchange rate", and one text of 30,000 characters."""
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice(THEMES[row % 4].split(), 5)).capitalize() for row in range(LONG_ROW)]
    texts = [f"{text} and the Exchange Rate" if row % 8 == 0 else text for row, text in enumerate(texts)]
    return [*texts, "<b>Invoice</b> " + "and so on, " * 2700 + "invoice refund THE END"]


def create_model(is_embedded=True):
    corpus = kd.Corpus.from_texts(generate_texts(), phrases=["exchange rate"], min_df=1, stop_words="english")
    return kd.TopicModel(corpus.embed_documents() if is_embedded else corpus, 4, threads=1).fit(30, progress=False)


def send_command(explorer, command, **arguments):
    replies = []
    explorer.send = replies.append
    explorer._handle_custom_msg({"id": "1", "command": command, "arguments": arguments}, [])
    explorer.wait()
    return json.loads(json.dumps(replies[0], allow_nan=False))


def get_result(explorer, command, **arguments):
    reply = send_command(explorer, command, **arguments)
    assert "error" not in reply, reply
    return reply["result"]


def apply_edit(explorer, method, *arguments):
    return get_result(explorer, "edit", method=method, arguments=list(arguments))


def list_rows(explorer, **criteria):
    page_count = get_result(explorer, "documents", page=0, **criteria)["page_count"]
    pages = [get_result(explorer, "documents", page=page, **criteria) for page in range(page_count)]
    return sorted(document["row"] for page in pages for document in page["documents"])


def get_main_topics(model):
    return model.document_topic.idxmax(axis=1).to_numpy()


@pytest.fixture
def explorer():
    return kd.Explorer(create_model(), journal=False)


@pytest.mark.parametrize("is_embedded", [False, True])
def test_topic_listing_equals_argmax_of_document_topic(is_embedded):
    explorer = kd.Explorer(model := create_model(is_embedded), journal=False)
    for topic in model.topics:
        assert list_rows(explorer, topic=topic) == np.flatnonzero(get_main_topics(model) == topic).tolist()
    assert model.corpus.default_embeddings is None


@pytest.mark.parametrize("word", ["rate", "RATE", "exchange", "Exchange Rate"])
def test_word_filter_matches_phrases_in_any_case(explorer, word):
    expected = [row for row, text in enumerate(generate_texts()) if word.lower() in text.lower()]
    assert list_rows(explorer, word=word) == expected
    assert sorted(explorer.model.top_documents(word=word, n=10_000)["position"]) == expected


def test_word_filter_ignores_case_in_case_sensitive_corpus():
    corpus = kd.Corpus.from_tokens([["Rate", "up"], ["rate", "down"], ["accurate"], ["base RATE"]])
    assert sorted(kd.TopicModel(corpus, 2).fit(2).top_documents(word="rATe")["position"]) == [0, 1, 3]


def test_bulk_edit_applies_to_listed_rows_after_model_changes(explorer):
    rows, listing = list_rows(explorer, topic=0), get_result(explorer, "documents", topic=0, page=0)["listing"]
    explorer.model.assign_documents(rows[:5], 1)
    apply_edit(explorer, "tag", {"listing": listing}, "listed")
    assert explorer.model.knowledge[-1].documents.array.tolist() == rows


def test_changed_documents_exclude_edited_rows_and_follow_undo(explorer):
    model, before = explorer.model, get_main_topics(explorer.model)
    topic = apply_edit(explorer, "create_from_documents", [0, 8, 16])
    expected = sorted(set(np.flatnonzero(get_main_topics(model) != before).tolist()) - {0, 8, 16})
    assert get_result(explorer, "changed_count") == len(expected) > 0
    apply_edit(explorer, "rename", topic, "rates")
    model.fit(5)
    assert list_rows(explorer, changed=True) == expected
    model.undo().undo()
    explorer.wait()
    assert explorer.view["tracked_edit"] is None


def test_snapshot_during_sampling_does_not_compute_main_topics(explorer, monkeypatch):
    explorer.model.assign_documents([0], 1).describe_topic(2, "password reset")
    explorer.wait()
    monkeypatch.setattr(ChainView, "main_topics", property(lambda _: pytest.fail("main_topics was computed")))
    monkeypatch.setattr(explorer._sampler, "is_playing", True)
    explorer._cache_expiry_time = 0
    explorer.publish_snapshot()
    assert explorer.view["busy"]


def test_review_omits_skipped_documents_and_ranks_topics(explorer):
    first, second = explorer.model.suggest_documents(2)
    item = get_result(explorer, "review", skipped=[first])
    assert item["document"]["row"] == second
    assert item["choices"][0][0] == get_main_topics(explorer.model)[second]
    assert get_result(explorer, "review", skipped=list(range(LONG_ROW + 1)))["document"] is None


def test_long_text_is_sent_in_bounded_parts(explorer):
    first = get_result(explorer, "document_text", row=LONG_ROW, offset=0)
    second = get_result(explorer, "document_text", row=LONG_ROW, offset=first["next_offset"])
    assert (first["text"] + second["text"], second["next_offset"]) == (generate_texts()[LONG_ROW], None)
    assert len(json.dumps(get_result(explorer, "documents", rows=[LONG_ROW], page=7))) < 2000


@pytest.mark.parametrize(
    ("command", "arguments", "message"),
    [
        ("documents", {"word": "ratte", "page": 0}, "Did you mean"),
        ("documents", {"query": "zzzz", "page": 0}, "No document has any word"),
        ("documents", {"rows": [-1], "page": 0}, "row must be"),
        ("document_text", {"row": 0, "offset": 0, "length": 10**9}, "length must be"),
        ("edit", {"method": "tag", "arguments": [{"listing": "expired"}, "label"]}, "out of date"),
    ],
)
def test_invalid_arguments_are_explained(explorer, command, arguments, message):
    assert message in send_command(explorer, command, **arguments)["error"]["message"]
