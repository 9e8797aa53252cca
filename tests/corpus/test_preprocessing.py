import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kdlda_widgets as kd

from ..samples import get_tokens


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<br>good &quot;value&quot; name.surname@example.com", "good value"),
        ("caf&eacute; &Eacute;cole don&#39;t AT&amp;T AT&amp;amp;T a&nbsp;b", "café école don't at&t at&t a b"),
        ("Nation #39;s quot;best quot; &lt;b&gt;bank&lt;/b&gt;", "nation best bank"),
        ('<a href="http://x.org/a b">link</a><style>p {color: red}</style> List<String> x < y', "link list string x y"),
        ("R&D; sales www.example.com/page bit.ly/3xYz", "r&d sales"),
        ("C++ or C# at AT&T, C++11, F#, .NET and Node.js", "c++ or c# at at&t c++11 f# .net and node.js"),
        ("the U.S. and U.S.A after 9/11 on 3/14/2020", "the u.s. and u.s.a. after 9/11 on"),
        (
            "Amazon.com's shop.bbc.co.uk, bahn.de amazon.de/dp/x1 late.Come fin.De",
            "amazon.com shop.bbc.co.uk bahn.de late come fin de",
        ),
        ("write mailto:help@example.com?subject=Late%20box today", "write today"),
        ('צה״ל צה"ל ג׳ינס ה"בית"', "צה״ל צה״ל ג'ינס ה בית"),
        ("col·legi INSTAL·LACIÓ red·green", "col·legi instal·lació red green"),
        ("Wi-Fi, e‑mail, covid-19 - fine", "wi-fi e-mail covid-19 fine"),
        ("dirty.The red/green clean&tidy snake_case #tag", "dirty the red green clean tidy snake case tag"),
        ("love😍😍 👍🏽 👨‍👩‍👧 🇩🇪 &#128512; © 2020", "love 😍 😍 👍 👨‍👩‍👧 🇩🇪 😀"),
        ("τιμές ΤΙΜΈΣ İstanbul", "τιμές τιμές istanbul"),
        ("ශ්\u200dරී", "ශ්\u200dරී"),
        ("l'œuvre quest'anno l'òpera jusqu'à", "œuvre anno òpera à"),
    ],
)
def test_tokens(text, expected):
    assert get_tokens(text, stop_words=None) == expected.split()


def test_spans_cover_entities_and_compounds():
    texts = ["<b>caf&eacute;</b> at AT&amp;T: not very red-hot Wi-Fi", "red hot café Wi-Fi AT&T not red"]
    corpus = kd.Corpus.from_texts(texts, min_df=2, negations=True)
    text, starts, ends = corpus.find_token_spans(0)
    assert corpus.tokens(0) == ["café", "at&t", "not red", "hot", "wi-fi"]
    assert [text[a:b] for a, b in zip(starts, ends, strict=True)] == [
        "caf&eacute;",
        "AT&amp;T",
        "not very red",
        "hot",
        "Wi-Fi",
    ]


@pytest.mark.parametrize("text", ["İstanbul istanbul İstanbul'da", "Işık ışık IŞIK"])
def test_turkish_case_variants_share_token(text):
    assert get_tokens(f"{text} İçin NASIL", stop_words="turkish") == [text.split()[1]] * 3


@pytest.mark.parametrize(
    ("language", "function_words", "content_words"),
    [
        ("turkish", "şey nasıl bazı", "otel"),
        ("greek", "και το να με για της", "τιμές"),
        ("hungarian", "előtt", "szoba"),
        ("russian", "и в не", "жизнь люди человек"),
        ("vietnamese", "và của", "nhà nước"),
        ("czech", "ale", "strana design"),
        ("swedish", "och", "beslut"),
        (["english", "German"], "the und", "price preis"),
        (["en", "de"], "the und", "price preis"),
    ],
)
def test_stop_lists_remove_only_function_words(language, function_words, content_words):
    assert get_tokens(f"{function_words} {content_words}", stop_words=language) == content_words.split()


def test_every_language_of_mixed_corpus_loses_its_stop_words():
    texts = ["The war was long and it is over"] * 60 + ["Die Kinder und der Hund sind nicht da"] * 10
    corpus = kd.Corpus.from_texts([*texts, *["La caja que pedimos por la tarde"] * 4, "Das war nicht der Hund"])
    assert corpus.vocabulary == ["caja", "hund", "kinder", "long", "pedimos", "tarde", "war"]


def test_default_vocabulary_never_shrinks_as_documents_are_added():
    generator = np.random.default_rng(0)
    texts = [" ".join(f"w{word}" for word in generator.zipf(1.2, 8)) for _ in range(2000)]
    sizes = [len(kd.Corpus.from_texts(texts[:count]).vocabulary) for count in (10, 49, 50, 200, 999, 1000, 2000)]
    assert sizes == sorted(sizes)
    assert kd.Corpus.from_texts(texts).vocabulary == kd.Corpus.from_texts(texts, min_df=2).vocabulary
    assert kd.Corpus.from_texts(texts[:200]).vocabulary == kd.Corpus.from_texts(texts[199::-1]).vocabulary


def test_document_frequency_shares_include_their_boundary():
    assert "rare" in kd.Corpus.from_texts(["rare word"] * 7 + ["other word"] * 93, min_df=0.07).vocabulary
    assert "common" in kd.Corpus.from_texts(["common"] * 29 + ["other"] * 71, max_df=0.29).vocabulary


@pytest.mark.parametrize(
    ("options", "text", "expected"),
    [
        ({"extra_stop_words": ["Hotel", "thank you"]}, "The hotel bar, thank you", ["bar"]),
        ({"keep_words": ["R", "404", "not", "Windows 10"], "min_df": 2}, "R is not 404 on Windows 10 PCs", ["r", "not", "404", "windows 10"]),
        ({"synonyms": {"wifi": ["Wi-Fi", "wireless internet"], "WLAN": "wi-fi"}}, "Wi-Fi, wlan, wireless internet", ["wifi"] * 3),
        ({"lemmatize": True}, "The children were charged fees", ["child", "charge", "fee"]),
        ({"lemmatize": "de", "stop_words": "de"}, "Die Häuser und Kinder", ["haus", "kind"]),
        ({"lemmatize": "de", "stop_words": "de"}, "Zimmer, ZIMMER in den Zimmern an der Straße", ["zimmer"] * 3 + ["strasse"]),
        ({"lemmatize": "de", "stop_words": "de"}, "Gute Betten. Gute Lage und gute Reisen", ["gut", "bett", "gut", "lage", "gut", "reise"]),
        ({"lemmatize": True, "phrases": ["credit cards"], "keep_words": "windows"}, "credit cards, credit card windows", ["credit card", "credit card", "windows"]),
        ({"negations": True}, "Not helpful. Wasn't at all very helpful; helpful, no towels", ["not helpful", "not helpful", "helpful", "no towels"]),
        ({"negations": True}, "No, helpful staff. Not only cheap. I did not. Fine", ["helpful", "staff", "cheap", "fine"]),
        ({"negations": True}, "Das Zimmer war nicht sehr sauber und es gab keine Seife", ["zimmer", "nicht sauber", "gab", "kein seife"]),
        ({"negations": True}, "Not 100% happy. Nothing works, nobody helped. Room no 12 was dirty", ["not happy", "not works", "not helped", "room", "dirty"]),
        ({"negations": True, "stop_words": "fr"}, "La douche ne fonctionne pas. Ce n'est pas propre", ["douche", "pas fonctionne", "pas propre"]),
        ({"negations": True, "stop_words": "de"}, "Die Dusche funktioniert nicht. Es gefällt mir nicht. Das Bad ist nicht nur sauber", ["dusche", "nicht funktioniert", "nicht gefällt", "bad", "sauber"]),
        ({"negations": True, "stop_words": "de"}, "Keine Seife nicht", ["kein seife"]),
        ({"synonyms": {"it": ["tech support"]}}, "The tech support desk", ["it", "desk"]),
        ({"synonyms": {"it": ["tech support"]}, "negations": True}, "No tech support desk", ["no it", "desk"]),
        ({"synonyms": {"inn": "hotel"}, "extra_stop_words": "hotel"}, "The inn bar", ["bar"]),
        ({"negations": ["hardly"]}, "hardly any towels", ["hardly towels"]),
    ],
)  # fmt: skip
def test_option_applies_to_corpus_and_to_new_texts_after_loading(tmp_path, options, text, expected):
    corpus = kd.Corpus.from_texts([text], **options)
    kd.TopicModel(corpus, 1).save(tmp_path / "m")
    loaded = kd.load(tmp_path / "m").corpus
    assert corpus.tokens(0) == loaded.prepare([text]).tokens(0) == expected
    assert loaded.preprocessing == corpus.preprocessing


def test_knowledge_finds_lemmas_and_synonyms():
    corpus = kd.Corpus.from_texts(["The fee for the wifi in the U.S."], lemmatize=True, synonyms={"wlan": "wifi"})
    assert [corpus.vocabulary[corpus.find_word_id(word)] for word in ("Fees", "WLAN", "U.S")] == ["fee", "wifi", "u.s."]
    assert corpus.prepare(["fees"]).tokens(0) == ["fee"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"synonyms": {"a": "b", "b": "a"}}, "back to itself"),
        ({"synonyms": {"a": ["x"], "b": ["x"]}}, "both"),
        ({"synonyms": ["a", "b"]}, "mapping"),
        ({"keep_words": ["$"]}, "no word"),
        ({"keep_words": ["fee"], "extra_stop_words": ["Fee"]}, "in both"),
        ({"extra_stop_words": 3}, "extra_stop_words"),
        ({"lemmatize": "korean"}, "no dictionary"),
        ({"negations": True, "stop_words": "korean"}, "Pass a list"),
    ],
)
def test_invalid_option_names_its_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        kd.Corpus.from_texts(["high fee"], **options)


PIECES = ["not ", "no ", "very ", "fees ", "fee", "wi-fi ", "-", "a.b", "&amp;", "<b>", ", ", ". ", "health care ", "😀", "1", "'s", "+"]  # fmt: skip


@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), max_size=6),
    st.fixed_dictionaries(
        dict.fromkeys(["lemmatize", "negations", "lowercase"], st.booleans()) | {"min_df": st.integers(1, 2)}
    ),
)
def test_preparing_own_texts_gives_own_tokens(texts, options):
    corpus = kd.Corpus.from_texts(
        texts, stop_words="english", phrases=["health care"], synonyms={"wi-fi": "wifi"}, **options
    )
    for row, text in enumerate(texts):
        assert corpus.prepare([text]).tokens(0) == corpus.tokens(row)
        assert corpus.find_token_spans(row)[0] == text


def test_prepare_keeps_punctuated_words_of_given_vocabulary():
    corpus = kd.Corpus.from_tokens([["covid-19", "health_care", "new york"], ["tax", "rate", "c++", "u.s."]])
    text = "(Covid-19) health_care, in New York: tax-rate C++ U.S. tax's"
    assert corpus.prepare([text]).tokens(0) == [
        "covid-19",
        "health_care",
        "new york",
        "tax",
        "rate",
        "c++",
        "u.s.",
        "tax",
    ]


def test_unseen_german_inflection_finds_its_noun():
    corpus = kd.Corpus.from_texts(["Die Reise und das Zimmer"], lemmatize="de", stop_words="de")
    assert corpus.prepare(["Reisen mit Zimmern"]).tokens(0) == ["reise", "zimmer"]
