"""The stop word lists contain function words, no content words and no misdecoded entries."""

import re
import unicodedata

import pytest

from kdlda_widgets.corpus.stop_lists import LANGUAGES, get_language_code, get_language_name, get_stop_list

# Model-labelled samples: language -> (ISO 639-1 code, function words, content words).
SAMPLES = {
    "english": ("en", "the of don't e.g. i.e. a.m. p.m.", "home world computer people time good"),
    "arabic": ("ar", "في من إلى الى أن ان التي ليس", "يوم سنة قوة زيارة الوقت علي"),
    "bulgarian": ("bg", "и на че съм нашите", "живот време година добър лош екип новина"),
    "catalan": ("ca", "el amb del aquest no", "llarg poder estat ús últim"),
    "chinese": ("zh", "的 了 我们 因为 沒有", "人 好 小 工作 国家"),
    "czech": ("cs", "a že který bych teď", "strana design článek den dobrý nový email"),
    "danish": ("da", "og ikke vores kan mellem", "liv arbejde år god stor"),
    "dutch": ("nl", "de het niet onze tussen", "wezen leven werk jaar goed"),
    "finnish": ("fi", "ja että ei olisi kanssa", "aika vuosi hyvä uusi suuri asia apu vaikea"),
    "french": ("fr", "le dans était celle lorsque", "état force droite valeur bon nouveau personnes or dos"),
    "german": ("de", "der daß für wurde bzw zudem", "weg leben arbeit jahr gut"),
    "greek": ("el", "και το να με για της από απο είναι ειναι", "ζωή κράτος χρόνος καλός δουλειά"),
    "gujarati": ("gu", "અને છે માટે નથી", "અસર આગ ઉપયોગી ઘર કામ"),
    "hebrew": ("he", "של את על לא אבל", "דרך נגר עז חיים עבודה"),
    "hindi": ("hi", "और है हम क्योंकि यहाँ यहां काफ़ी काफी", "घर वर्ग साबुत काम लोग"),
    "hungarian": ("hu", "a és hogy előtt ő ők is", "cikk jó nagy új élet"),
    "indonesian": ("id", "yang dan untuk tidak", "kecil lama orang waktu baik"),
    "italian": ("it", "il che perché può già", "lavoro gente stato persone buono nuovo grande"),
    "japanese": ("ja", "の は を です ない", "人 時間 仕事 問題"),
    "korean": ("ko", "그리고 있다 것 의 에서", "사람 년 시간 구토하다 도착하다"),
    "malaysian": ("ms", "yang dan kerana anda", "allah orang beriman kesan perkara"),
    "norwegian": ("nb", "og ikke ikkje gjennom må", "liv arbeid år god stor"),
    "persian": ("fa", "و از که كه این اين می\u200cشود میشود", "زندگی مردم کار سال خوب آقا"),
    "polish": ("pl", "i się że już jeśli dużo", "roku lat dobrze nowe sposób zł"),
    "portuguese": ("pt", "o que não nenhum deste", "trabalho povo estado tempo bom novo verdade"),
    "romanian": ("ro", "și şi si în să fără niște nişte toți toţi", "mare nou fata fiu viață"),
    "russian": ("ru", "и что её ее ещё еще нём поэтому", "жизнь люди человек время год день хорошо важный"),
    "slovak": ("sk", "a že ktorý veľmi", "nový prvý pýta the život"),
    "spanish": ("es", "el que está cuyo", "trabajo estado tiempo poder bueno nuevo mejor embargo"),
    "swedish": ("sv", "och att inte är hos", "beslut dag bra stor viktig höger vänster sex"),
    "turkish": ("tr", "ve şey nasıl bazı için değil", "insan yüz yıl iyi büyük milyon"),
    "ukrainian": ("uk", "і що й із щодо", "життя люди людина час рік році миру мати"),
    "vietnamese": ("vi", "và của là không những được", "nhà nước người việc năm ngày tốt"),
}

# Lower-case letters outside ASCII in each Latin alphabet; misdecoding produces others, such as Turkish "þ" for "ş".
LATIN_LETTERS = {
    "english": "",
    "catalan": "àçèéíïòóúü",
    "czech": "áčďéěíňóřšťúůýž",
    "danish": "æøå",
    "dutch": "éëï",
    "finnish": "äö",
    "french": "àâçèéêëîïôùû",
    "german": "äöü",
    "hungarian": "áéíóöőúüű",
    "indonesian": "",
    "italian": "àèéìòù",
    "malaysian": "",
    "norwegian": "æøå",
    "polish": "ąćęłńóśźż",
    "portuguese": "àáâãçéêíóôõú",
    "romanian": "ăâîșşțţ",
    "slovak": "áäčďéíĺľňóôŕšťúýž",
    "spanish": "áéíñóúü",
    "swedish": "åäö",
    "turkish": "âçğıöşü",
    "vietnamese": "àáâãèéêìíòóôõùúýăđĩũơư\u1ea1-\u1ef9",
}
ALPHABETS = {language: f"a-z{letters}" for language, letters in LATIN_LETTERS.items()} | {
    "arabic": "\u0621-\u064a",
    "bulgarian": "а-яѝ",
    "chinese": "\u4e00-\u9fff",
    "greek": "ά-ώ",
    "gujarati": "\u0a81-\u0acd",
    "hebrew": "\u05d0-\u05ea",
    "hindi": "\u0901-\u094d",
    "japanese": "\u3041-\u30ff\u4e00-\u9fff々",
    "korean": "가-힣",
    "persian": "\u0621-\u064aپچژکگی\u200c",
    "russian": "а-яё",
    "ukrainian": "а-щьюяєіїґ",
}


def normalise_words(text: str) -> set[str]:
    return set(unicodedata.normalize("NFKC", text).casefold().split())


def test_languages_start_with_english_and_all_have_samples() -> None:
    assert LANGUAGES[0] == "english"
    assert sorted(LANGUAGES) == sorted(SAMPLES)


@pytest.mark.parametrize("language", LANGUAGES)
def test_list_contains_function_words(language: str) -> None:
    _, function_words, _ = SAMPLES[language]
    assert normalise_words(function_words) - get_stop_list(language) == set()


@pytest.mark.parametrize("language", LANGUAGES)
def test_list_excludes_content_words(language: str) -> None:
    _, _, content_words = SAMPLES[language]
    assert normalise_words(content_words) & get_stop_list(language) == set()


@pytest.mark.parametrize("language", LANGUAGES)
def test_entries_are_single_words_in_the_alphabet_of_the_language(language: str) -> None:
    pattern = re.compile(f"(?:[{ALPHABETS[language]}]['.-]?)+")
    assert {word for word in get_stop_list(language) if not pattern.fullmatch(word)} == set()


@pytest.mark.parametrize("language", LANGUAGES)
def test_entries_are_normalised(language: str) -> None:
    stop_list = get_stop_list(language)
    assert normalise_words(" ".join(stop_list)) == stop_list


@pytest.mark.parametrize("language", LANGUAGES)
def test_names_and_codes_resolve_in_any_letter_case(language: str) -> None:
    code, _, _ = SAMPLES[language]
    assert get_language_code(language) == code
    assert {get_language_name(name) for name in (language, language.title(), code, code.upper())} == {language}


def test_unknown_language_error_lists_the_choices() -> None:
    with pytest.raises(ValueError, match=r"no stop word list for 'klingon'.*arabic.*vietnamese"):
        get_language_name("klingon")


def test_list_is_cached() -> None:
    assert get_stop_list("german") is get_stop_list("german")
