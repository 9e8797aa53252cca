import pytest
from hypothesis import given
from hypothesis import strategies as st

import kdlda_widgets as kd
from kdlda_widgets.corpus import scanning

from ..samples import get_tokens


def list_sentences(corpus):
    words = [corpus.vocabulary[word] for word in corpus.words]
    return [
        " ".join(words[start:end])
        for start, end in zip(corpus.sentence_starts, corpus.sentence_starts[1:], strict=False)
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The Nation’s TAX, 1990; covid19", ["the", "nation", "tax", "covid19"]),
        ("Cafe\u0301 café ﬁsh STRASSE Straße", ["café", "café", "fish", "strasse", "strasse"]),
        ("हिन्दी भाषा Ελλάδα", ["हिन्दी", "भाषा", "ελλάδα"]),
        ("l'école don't o'clock", ["école", "don't", "o'clock"]),
        ("see https://example.org/a?b=c now ❤️good", ["see", "now", "❤", "good"]),
        ("in\u00adside bro\ud800ken", ["inside", "bro", "ken"]),
    ],
)
def test_tokenizer_normalizes_and_segments_words(text, expected):
    assert get_tokens(text, stop_words=None) == expected


def test_stop_word_lists_keep_content_words():
    content = "home world computer system fire bill interest state work right good people new time"
    assert get_tokens(f"The and it's we don't {content}") == content.split()
    assert get_tokens("l'état et le travail", stop_words="fr") == ["état", "travail"]
    assert get_tokens("el trabajo y el empleo", stop_words="Spanish") == ["trabajo", "empleo"]
    assert get_tokens("The cat sat", stop_words=["CAT"]) == ["the", "sat"]
    with pytest.raises(ValueError, match="no stop word list for 'klingon'"):
        get_tokens("a", stop_words="klingon")


def test_stop_word_language_is_detected():
    assert get_tokens("Die Regierung hat sich mit den Ländern über das Geld geeinigt") == [
        "regierung",
        "ländern",
        "geld",
        "geeinigt",
    ]
    assert get_tokens("Men die in war and the man was there") == ["men", "die", "war", "man"]


@pytest.mark.parametrize("tokenizer", [None, lambda text: text.replace(".", " ").replace("?", " ").split()])
def test_sentence_boundaries_follow_punctuation_and_paragraphs(tokenizer):
    texts = ["Mr. Lee pays tax. The tax rose? Yes. Good\n\nnew part", "next document"]
    corpus = kd.Corpus.from_texts(texts, tokenizer=tokenizer)
    assert list_sentences(corpus) == ["mr lee pays tax", "tax rose", "good", "new part", "next document"]


def test_unsegmented_text_requires_tokenizer():
    texts = ["国务院常务会议今天在北京召开", "足球比赛昨天晚上在上海举行。"]
    with pytest.raises(ValueError, match="without spaces"):
        kd.Corpus.from_texts(texts)
    assert kd.Corpus.from_texts(texts, tokenizer=list, stop_words=None).tokens(1) == list(texts[1][:-1])
    assert get_tokens("足球 比赛 昨天", stop_words=None) == ["足球", "比赛", "昨天"]


@given(st.lists(st.text("ab É'.:/\n\x00😀", max_size=30) | st.text(max_size=10), max_size=6))
def test_tokens_are_independent_of_other_texts_and_batch_size(texts):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scanning, "_BATCH_CHARACTER_COUNT", 40)
        corpus = kd.Corpus.from_texts(texts, stop_words=None)
    for row, text in enumerate(texts):
        assert corpus.tokens(row) == corpus.prepare([text]).tokens(0)
        _, starts, ends = corpus.find_token_spans(row)
        assert [corpus.preprocessing.normalize(text[a:b]) for a, b in zip(starts, ends, strict=True)] == corpus.tokens(
            row
        )


def test_detected_and_listed_phrases_apply_to_new_texts():
    texts = [f"Health care costs{n} rise{n % 7}. Good{n} health. Care{n} for the State of the Union" for n in range(40)]
    assert "health care" in kd.Corpus.from_texts(texts, phrases=True).vocabulary
    corpus = kd.Corpus.from_texts([*texts, "health. care"], phrases=["State of the Union", "Health Care"])
    assert corpus.tokens(0) == ["health care", "costs0", "rise0", "good0", "health", "care0", "state of the union"]
    assert corpus.tokens(40) == ["health", "care"]
    assert corpus.prepare(["HEALTH care"]).tokens(0) == ["health care"]
    text, starts, ends = corpus.find_token_spans(0)
    assert text[starts[-1] : ends[-1]] == "State of the Union"
