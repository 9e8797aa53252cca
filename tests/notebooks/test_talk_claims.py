"""The claims of notebooks 2 to 6 hold for their executed output. tests/teaching covers the figures' mathematics."""

import re

import numpy as np
import pytest

import kdlda_widgets as kd

from ..teaching.test_lessons import count_recovered_pixels
from ..widgets.commands import send_command, send_edit
from .execution import get_top_words, get_topic_id

pytestmark = pytest.mark.slow


def compute_overlap(model, first_word, second_word):
    """Return the share of two words' distributions over topics that they have in common."""
    return np.minimum(model.word_topics(first_word), model.word_topics(second_word)).sum()


def test_how_lda_works(open_notebook):
    run = open_notebook("02")
    story = run.execute_through("GenerativeStory")
    send_command(story, "write", documents=20)
    frequencies, phi = np.array(story.view["frequencies"]), np.array(story.view["phi"])
    assert len(phi) == 3
    assert np.abs(frequencies - phi.mean(axis=0)).sum() < np.abs(frequencies - phi).sum(axis=1).min()

    stepper = run.execute_through("GibbsStepper")
    words = np.concatenate(stepper.view["documents"])
    is_school, agreements = np.isin(words, ["school", "college", "exam", "study"]), []
    for _ in range(20):
        send_command(stepper, "sweep")
        agreement = (stepper.assignments == is_school).mean()
        agreements.append(max(agreement, 1 - agreement))
    assert np.mean(agreements[5:]) > 0.8
    assert "cure" in stepper.view["documents"][-1]

    gains = np.diff(run.execute_through("trace").iloc[0])
    assert gains[0] > 2 * abs(gains[-1])


def test_topic_in_set(open_notebook):
    run = open_notebook("03")
    stepper = run.execute_through("GibbsStepper")
    send_command(stepper, "place", token=stepper.view["documents"][0].index("college"), topic=1)
    assert stepper.view["factors"][2] == pytest.approx([1 - stepper.view["strength"], 1])
    send_command(stepper, "set_strength", strength=0.5)
    assert stepper.view["factors"][2] == pytest.approx([0.5, 1])

    school_words, energy_words = (set(words.split()) for words in run.execute_through("teachers")["words"])
    assert school_words & {"school", "college", "teachers"}
    assert len(school_words & {"school", "schools", "college", "teachers", "education", "students", "children"}) >= 3
    assert energy_words & {"oil", "energy", "gas"}

    run.execute_through("recent")
    model, corpus = run["recent"], run["corpus"]
    is_early = np.repeat(corpus.metadata["year"].to_numpy() < 2001, corpus.lengths)
    assert not np.isin(model.assignments[is_early], [0, 1]).any()
    for topic in (0, 1):
        is_top_word = np.isin(corpus.words, [corpus.word_ids[word] for word in get_top_words(model, topic)])
        assert is_top_word[~is_early].mean() > 2 * is_top_word[is_early].mean()


def test_dirichlet_forest(open_notebook):
    run = open_notebook("04")
    unlinked, must_linked, cannot_linked = np.array(run.execute_through("Simplex").view["draws"])
    assert np.ptp(must_linked[:, :2], axis=1).mean() < np.ptp(unlinked[:, :2], axis=1).mean() / 3
    assert must_linked[:, 2].std() > 0.8 * unlinked[:, 2].std()
    assert cannot_linked[:, :2].min(axis=1).mean() < unlinked[:, :2].min(axis=1).mean() / 3

    viewer = run.execute_through("ForestViewer")
    assert [item["eta"] > 1 for item in viewer.view["closures"] + viewer.view["components"]] == [True] * 3
    send_edit(viewer, "keep_apart", "C", "E")
    (component,) = viewer.view["components"]
    assert len(set(component["cliques"])) == len(component["cliques"])

    model = run.execute_through("Explorer").model
    assert sum("the" in words.split() for words in model.summary()["words"]) > 6
    assert any(method == "isolate" for _, method, _ in model.suggestions())

    summary, stop_words = run.execute_through("isolate"), set(run["stop_words"])
    topics = [topic for topic, words in summary["words"].items() if stop_words & set(words.split())]
    assert topics == [get_topic_id(model, "stop words")]

    run.execute_through("split")
    assert (model.word_topics("army").idxmax(), model.word_topics("navy").idxmax()) == (run["forces"], run["navy"])
    assert compute_overlap(model, "army", "navy") < 0.05

    run.execute_through("merge")
    assert model.word_topics("treaty").idxmax() == run["first"] and run["second"] not in model.summary().index
    assert run.execute_through("satisfaction")["satisfied"].min() > 0.6
    (component, *_) = kd.teaching.ForestViewer(model).view["components"]
    assert len(set(component["cliques"])) == len(component["cliques"]) > 1


def test_debugging(open_notebook, capsys):
    run, faulty_lines = open_notebook("05"), {"postage.py:18", "postage.py:35", "postage.py:43"}
    pictures = run.execute_through("PixelTopics")
    send_command(pictures, "sample", sweeps=1000)
    delta_counts = count_recovered_pixels(pictures.view["delta"][pictures.view["usage"] :])
    assert min(delta_counts) >= 4 and sum(count_recovered_pixels(pictures.view["lda"])) < sum(delta_counts)

    run.execute_through("--triage")
    assert run["report"].count("-- Bug") == 3
    assert faulty_lines <= {f"postage.py:{line}" for line in re.findall(r"> +(\d+) \|", run["report"])}
    assert "Suspect 1" in capsys.readouterr().out

    run.execute_through("Debugger")
    summary = run["bugs"].summary()
    assert sorted(suspect.split("->")[0] for suspect in summary["top_suspect"]) == sorted(faulty_lines)
    assert f" {summary['runs'].sum() + len(run['bugs'].unexplained)} failed" in run["report"]

    suspects = run.execute_through("suspects")
    assert suspects["score"].between(0, 1).all() and (suspects["score"] > suspects["ochiai"]).all()


def test_rules(open_notebook):
    run = open_notebook("06")
    assert run.execute_through("RuleViewer").view["ground"]
    preview, model = run.execute_through("preview"), run["model"]
    assert preview.groundings > 1e6 and not preview.estimated and compute_overlap(model, "war", "peace") > 0.1
    run.execute_through("model.add(rule)")
    assert compute_overlap(model, "war", "peace") < 0.01

    satisfaction = run.execute_through("Rule.label")
    assert len({run["war"], run["tax"], run["treaty"]}) == 3 and "war" in get_top_words(model, run["war"])
    is_labelled = np.repeat(run["corpus"].metadata["year"].between(1861, 1865).to_numpy(), run["corpus"].lengths)
    assert (model.assignments[is_labelled] == run["war"]).mean() > 0.8
    assert len(satisfaction) == 3 and satisfaction["satisfied"].min() > 0.8  # lower values are shown in red
    assert model.method == "gibbs"

    objective = model.objective().Q
    run.execute_through("Explorer")
    assert model.preview(kd.Rule("W(i, united) & Z(i, t) => Z(i + 1, t)")).method == "map"
    assert objective < model.redo().objective().Q
