"""Validation, display and the TOML format."""

import copy
import math
import pickle
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kdlda_widgets as kd
from kdlda_widgets.codebook import Code

from ..samples import SPECIAL_TEXT, write_file

CODEBOOK = kd.Codebook(
    {"fees": {"keywords": ["fee", "charg*", "late fee"], "examples": ['Why # "this"?'], "description": "Money"}, "a.b": {}},
    ["please"],
    [kd.MustLink("fee", "cost"), kd.CannotLink("fee", "staff", eta=50)],
    [kd.Rule.seed("bill", "fees", math.inf)],
)  # fmt: skip
texts = st.text(st.characters() | st.sampled_from("\"'\\#\n\r\t\x1b\x7f\x00[]=."), max_size=30)
words = st.lists(texts.map("w{}".format), max_size=8)


@st.composite
def generate_codebooks(draw):
    names = draw(st.lists(texts.map(str.strip).filter(bool), min_size=1, max_size=3, unique_by=str.casefold))
    parts = {"keywords": words, "examples": st.lists(texts, max_size=3), "description": texts, "typical_words": words}
    codes = kd.Codebook({name: draw(st.fixed_dictionaries({}, optional=parts)) for name in names}).codes
    link = draw(st.sampled_from([kd.MustLink, kd.CannotLink]))(
        "x", "y", *draw(words), eta=draw(st.none() | st.floats(1, 1e12))
    )
    rule = kd.Rule.seed("x", list(codes), draw(st.floats(0, 1e6) | st.just(math.inf)))
    return kd.Codebook(codes, draw(words), [link], [rule])


@given(generate_codebooks())
def test_toml_and_repr_round_trip(codebook):
    assert kd.Codebook.from_bytes(codebook.to_toml().encode(), "codes.toml") == codebook
    assert eval(f"kd.{codebook!r}") == codebook


@pytest.mark.parametrize(
    "definition",
    [["fee", "late fee"], "fee, late fee", {"keywords": "fee;late fee"}, ("fee", " ", "late fee ", "fee"),
     {"late fee", "fee"}, {"keywords": iter(["fee", "late fee"]), "description": None, "examples": " "}],
)  # fmt: skip
def test_keyword_shorthands_are_equivalent(definition):
    assert kd.Codebook({" fees ": definition}).codes == {"fees": Code(keywords=("fee", "late fee"))}


def test_names_alone_and_single_values():
    assert kd.Codebook(["fees", "staff"]).codes == {"fees": Code(), "staff": Code()}
    codebook = kd.Codebook({"fees": {"examples": "High, too high"}}, "please", kd.MustLink("a", "b"))
    assert codebook.codes["fees"].examples == ("High, too high",)
    assert (codebook.removed_words, codebook.links) == (("please",), (kd.MustLink("a", "b"),))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (({},), "from 1 to 1,000 codes"),
        (([f"code {index}" for index in range(1001)],), "not 1,001"),
        (({"code": ["fees"], "keywords": ["fee"]},), "column headers"),
        (("codes.csv",), "Codebook.load"),
        (({"fees": {"keyword": ["fee"]}},), "Did you mean 'keywords'"),
        ((["Fees", "fees"],), "same name"),
        (({1: ["fee"]},), "name is a string"),
        (({"fees": ["* *"]},), "every word"),
        (({"fees": [None]},), "keywords of 'fees' must be strings"),
        (({"fees": ["x" * 201]},), "longer than 200"),
        (({"fees": map(str, range(10**12))},), "more than 10,000 items"),
        (({"fees": {"description": "x" * 2001}},), "at most 2,000"),
        (({"fees": {"examples": "x" * 5_000_001}},), "5,000,000 characters"),
        ((["fees"], (), [("a", "b")]), "links must be"),
        ((["fees"], (), (), [kd.Rule.seed("fee", 0)]), "0 is not the name of a code"),
        ((["fees"], (), (), [kd.Rule("D(i, 3) => Z(i, 'fees')")]), "by position"),
        ((["fees"], (), (), [kd.Rule("P(i) => Z(i, 'fees')", predicates={"P": bool})]), "custom predicates"),
    ],
)
def test_invalid_arguments_are_rejected(arguments, message):
    with pytest.raises(ValueError, match=message):
        kd.Codebook(*arguments)


def test_codebook_is_an_immutable_value():
    with pytest.raises(AttributeError):
        CODEBOOK.rules = ()
    with pytest.raises(TypeError):
        CODEBOOK.codes["other"] = Code()
    assert len({CODEBOOK, pickle.loads(pickle.dumps(CODEBOOK)), copy.deepcopy(CODEBOOK)}) == 1
    assert kd.Codebook(CODEBOOK.codes) != CODEBOOK


def test_html_escapes_every_part():
    parts = dict.fromkeys(("keywords", "examples", "typical_words"), (SPECIAL_TEXT,)) | {"description": SPECIAL_TEXT}
    html = kd.Codebook({SPECIAL_TEXT: parts}, [SPECIAL_TEXT])._repr_html_()
    assert "<b>" not in html
    assert html.count("&lt;b&gt;") == 6
    assert "staff" in kd.Codebook(["fees", "staff"])._repr_html_()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[codes.fees]\nkeywords = [fee]", "line 2"),
        ("[fees]\nkeywords = ['fee']", "[codes.fees]"),
        ("format_version = 2", "format_version is 2"),
        ("remove_words = []\n[codes.fees]", "Did you mean 'removed_words'"),
        ("[codes.fees]\n[[links]]\nkind = 'may'\nwords = ['a', 'b']", "not 'may'"),
        ("[codes.fees]\n[[links]]\nwords = ['a', 'b']", "kind and words"),
        ("[codes.fees]\n[rules]\ntext = 'Z(i, 0)'", "[[rules]] must be a list"),
        ("[codes.fees]\n[[rules]]\ntext = 3", "text must be a string"),
    ],
)
def test_toml_errors_name_the_file_and_the_cause(tmp_path, text, message):
    with pytest.raises(ValueError, match=f"codes.toml.*{re.escape(message)}"):
        kd.Codebook.load(write_file(tmp_path / "codes.toml", text))


def test_save_replaces_an_earlier_codebook(tmp_path):
    CODEBOOK.save(path := tmp_path / "codes.toml")
    assert kd.Codebook.load(path) == CODEBOOK
    kd.Codebook(["other"]).save(path)
    assert kd.Codebook.load(path) == kd.Codebook(["other"])


@pytest.mark.parametrize(
    ("name", "content"),
    [("pyproject.toml", "[project]\nname = 'x'"), ("codes.toml", "[codes.fees"), ("codes.csv", "code\nfees"),
     ("codes.toml", "[codes.fees]\nkeywords = [\n'fee', # agreed in March\n]")],
)  # fmt: skip
def test_save_keeps_other_files_and_comments(tmp_path, name, content):
    with pytest.raises(ValueError, match=name):
        CODEBOOK.save(path := write_file(tmp_path / name, content))
    assert path.read_text() == content


def test_saving_an_unchanged_codebook_keeps_its_comments(tmp_path):
    path = write_file(tmp_path / "codes.toml", content := CODEBOOK.to_toml() + "# agreed in March\n")
    CODEBOOK.save(path)
    assert path.read_text() == content
