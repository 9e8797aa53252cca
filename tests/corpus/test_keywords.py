import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kdlda_widgets as kd
from kdlda_widgets.corpus.non_answers import find_non_answers

TEXTS = [
    "Charged twice for a top-up", "The top. Up we go", "It is NOT working", "surcharge on my credit card", "C++ and c#",
    "top up by card", "", "Die Gebühr ist zu hoch", "error 404 again",
]  # fmt: skip


@pytest.mark.parametrize(
    ("keyword", "expected"),
    [
        ("charg*", [0]), ("*charg*", [0, 3]), ("charge", []), ("top up", [0, 5]), ("Top-Up", [0, 5]), ("not working", [2]),
        ("cred* card", [3]), ("c++", [4]), ("C#", [4]), ("GEBÜHR", [7]), ("404", [8]), ("c?rd", []), ("[a-z]*", []), ("...", []),
    ],
)  # fmt: skip
def test_find_keyword_matches_texts_as_written(keyword, expected):
    assert kd.Corpus.from_texts(TEXTS).find_keyword(keyword).tolist() == expected


def test_find_keyword_follows_lemmas_synonyms_and_custom_tokenizers():
    corpus = kd.Corpus.from_texts(["high fees", "a fee", "slow wlan"], lemmatize="english", synonyms={"wlan": "wifi"})
    assert [corpus.find_keyword(keyword).tolist() for keyword in ("fee", "wifi", "wlan")] == [[0, 1], [2], [2]]
    assert kd.Corpus.from_texts(["我的信用卡丢了", "很好"], tokenizer=list).find_keyword("信用卡").tolist() == [0]
    assert kd.Corpus.from_tokens([["a_b", "c"], ["credit card"]]).find_keyword("a_b").tolist() == [0]


@given(st.lists(st.lists(st.text("xyz", min_size=2, max_size=3), max_size=5), min_size=1, max_size=6), st.data())
def test_find_keyword_equals_regular_expression(documents, data):
    keyword = " ".join(data.draw(st.lists(st.from_regex(r"\*?[xyz]{1,2}\*?", fullmatch=True), min_size=1, max_size=2)))
    texts, pattern = [" ".join(words) for words in documents], rf"\b{keyword.replace('*', r'\w*')}\b"
    expected = [row for row, text in enumerate(texts) if re.search(pattern, text)]
    assert kd.Corpus.from_texts(texts).find_keyword(keyword).tolist() == expected


def test_find_non_answers_matches_whole_texts_only():
    assert find_non_answers(["N/A", " n.a. ", "No comment!", "I don’t know", "k.A."]).all()
    assert not find_non_answers(["no refund", "nothing works", "banana", "none of the staff came"]).any()
