import gzip

import pytest

import kdlda_widgets as kd


def test_from_mallet_reads_assignments_and_priors(tmp_path):
    state = "#doc source pos typeindex type topic\n#alpha : 0.5 0.25 1.0E-9 \n#beta : 0.01\n0 NA 0 0 cat 1\n0 NA 1 1 dog 0\n2 /my files/b 7.txt 0 0 cat 1\n"
    (tmp_path / "state.gz").write_bytes(gzip.compress(state.encode()))
    model = kd.from_mallet(tmp_path / "state.gz")
    assert (model.assignments.tolist(), list(model.corpus.lengths), model.alpha[1], model.n_topics) == (
        [1, 0, 1],
        [2, 0, 1],
        0.25,
        3,
    )


def test_from_mallet_keeps_spaces_in_tokens_and_source_names(tmp_path):
    header = "#doc source pos typeindex type topic\n#alpha : 0.5 0.5 \n#beta : 0.01\n"
    (tmp_path / "state").write_text(
        header + "0 my docs/14 a.txt 0 0 new york 0\n0 my docs/14 a.txt 1 1 route 66 1\n1 b.txt 0 2 fee 1\n"
    )
    model = kd.from_mallet(tmp_path / "state")
    assert (model.corpus.tokens(0), model.assignments.tolist()) == (["new york", "route 66"], [0, 1, 1])
    assert model.corpus.metadata["source"].tolist() == ["my docs/14 a.txt", "b.txt"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1 NA 1 1 dog", "is not"),
        ("1 NA 1 1 dog x", "is not"),
        ("1 other 1 1 dog 0", "is not"),
        ("x NA 0 1 dog 0", "not a MALLET state"),
        (" 1 NA 1 1 dog 0", "not a MALLET state"),
        ("0 NA 0 1 dog 0", "out of order"),
    ],
)
def test_from_mallet_rejects_an_invalid_line_between_valid_lines(tmp_path, line, message):
    (tmp_path / "state").write_text(f"#alpha : 0.5 0.5\n#beta : 0.01\n1 NA 0 0 cat 1\n{line}\n1 NA 2 0 cat 1\n")
    with pytest.raises(ValueError, match=message):
        kd.from_mallet(tmp_path / "state")
