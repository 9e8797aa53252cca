from pathlib import Path

import pytest

import kdlda_widgets as kd

from ..samples import fit_model, make_frame
from .states import capture_state, replay_generated_code


def test_generated_code_lists_calls_in_order(model):
    model.move(["a00"], to=3, source=2, sweeps=4).fit(6).add(kd.TopicInSet([1], documents=range(10, 90), strength=0.5))
    model.retract(model.knowledge[0])
    assert model.to_python().splitlines()[1:] == [
        f"corpus.require_fingerprint({model.fingerprint!r})",
        "model = kd.TopicModel(corpus, n_topics=6, beta=0.01, seed=1)",
        "model.fit(sweeps=80)",
        "model.move(['a00'], to=3, source=2, sweeps=10)",
        f"model.add(kd.TopicInSet([1], documents=[*range(10, 90)], strength=0.5), sweeps={model.settling_sweeps})",
        f"model.retract(model.knowledge[0], sweeps={model.settling_sweeps})  # retract a00 → topic 3",
    ]


def test_generated_code_escapes_user_text():
    word = "x'\"\nraise SystemExit\r#\\"
    model = kd.TopicModel(kd.Corpus.from_tokens([[word, "b"]]), 2).fit(2).move([word], to=1).rename(1, word)
    assert capture_state(replay_generated_code(model.retract(model.knowledge))) == capture_state(model)


@pytest.mark.parametrize("frame", [make_frame(201), make_frame().iloc[::-1]], ids=["longer", "reversed"])
def test_generated_code_rejects_different_corpus(frame):
    with pytest.raises(ValueError, match="another corpus"):
        exec(fit_model().rename(0, "cost").to_python(), {"corpus": kd.Corpus.from_texts(frame, "answer")})


def test_generated_code_rejects_different_runs():
    bugs = kd.load(Path(__file__).parents[1] / "saved/version_3_runs.kdlda")
    with pytest.raises(ValueError, match="other runs"):
        exec(bugs.to_python(), {"runs": kd.Runs(bugs.runs.counts[1:], bugs.runs.outcomes[1:], bugs.runs.predicates)})
