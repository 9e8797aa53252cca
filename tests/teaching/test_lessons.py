import numpy as np
import pytest

import kdlda_widgets as kd
from kdlda_widgets.debugging import toy

from ..enumeration import enumerate_posterior
from ..widgets.commands import send_command


def count_recovered_pixels(topics):
    """Return, for each true bug topic, the maximum overlap with the top five pixels of any of `topics`."""
    top_pixels = np.argsort(-np.asarray(topics), axis=1)[:, :5]
    return [bug_topic[top_pixels].sum(axis=1).max() for bug_topic in toy.create_bug_topics()]


@pytest.mark.slow
def test_delta_lda_recovers_toy_bug_topics_better_than_lda():
    lesson = kd.teaching.PixelTopics()
    send_command(lesson, "sample", sweeps=1000)
    delta_counts = count_recovered_pixels(kd.DeltaLDA(kd.Runs.from_frame(toy.generate_log()), 3).fit().bug_topics)
    assert min(count_recovered_pixels(lesson.view["delta"][8:])) >= 4
    assert min(delta_counts) >= 4
    assert sum(count_recovered_pixels(lesson.view["lda"])) < min(
        sum(delta_counts), sum(count_recovered_pixels(lesson.view["delta"][8:]))
    )


def test_gibbs_stepper_probabilities_equal_exact_conditional():
    lesson = kd.teaching.GibbsStepper(kd.Corpus.from_tokens(map(list, ["aab", "bc"])))
    send_command(lesson, "place", token=2, topic=1)
    send_command(lesson, "set_strength", strength=0.8)
    exact_posterior, assignments = enumerate_posterior(["aab", "bc"], 2, 0.5, 0.1), lesson.assignments.tolist()
    weights = np.array([exact_posterior[(*assignments[:2], topic, *assignments[3:])] for topic in range(2)]) * [0.2, 1]
    assert lesson.view["chances"] == pytest.approx(weights / weights.sum(), abs=1e-6)


def test_simplex_samples_reflect_must_link_and_cannot_link():
    unlinked, must_linked, cannot_linked = np.array(kd.teaching.Simplex(1, 1000).view["draws"])
    assert (
        np.abs(must_linked[:, 0] - must_linked[:, 1]).mean()
        < 0.03
        < 0.2
        < np.abs(unlinked[:, 0] - unlinked[:, 1]).mean()
    )
    assert must_linked[:, 2].std() == pytest.approx(unlinked[:, 2].std(), abs=0.04)
    assert cannot_linked[:, :2].min(axis=1).max() < 0.02
    assert 0.4 < (cannot_linked[:, 0] > cannot_linked[:, 1]).mean() < 0.6


def test_generative_story_word_frequencies_match_phi():
    story = kd.teaching.GenerativeStory(alpha=100)
    send_command(story, "write", documents=200)
    assert story.corpus.n_tokens == 2400
    assert story.view["frequencies"] == pytest.approx(np.mean(story.view["phi"], axis=0), abs=0.03)


def test_forest_viewer_shows_default_example_and_tracks_model(model):
    view = kd.teaching.ForestViewer().view
    assert (view["closures"], [part["cliques"] for part in view["components"]]) == (
        [{"label": "A B", "eta": 100}],
        [["A B, C", "D"], ["E", "F"]],
    )
    assert [branch["weight"] for branch in view["tree"]["children"]] == [4, 2]
    viewer = kd.teaching.ForestViewer(model)
    model.isolate(["a00", "b00"])
    viewer.wait()
    assert "a00 b00" in viewer.view["components"][0]["cliques"]


def test_forest_viewer_shows_eta_of_each_closure_and_component():
    links = [kd.MustLink("x", "y", eta=7), kd.MustLink("a", "b", eta=3), kd.CannotLink("z", "w", eta=9)]
    view = kd.teaching.ForestViewer([*links, kd.CannotLink("c", "d", eta=5)]).view
    assert {closure["label"]: closure["eta"] for closure in view["closures"]} == {"x y": 7, "a b": 3}
    assert {min(component["nodes"]): component["eta"] for component in view["components"]} == {"w": 9, "c": 5}


@pytest.mark.parametrize("shared_count", [6, 20])
def test_forest_viewer_labels_overlapping_cliques_differently(shared_count):
    shared = [kd.CannotLink(f"a{index:02}", other) for index in range(shared_count) for other in ("m", f"n{index}")]
    links = [*shared, kd.CannotLink("m", "x", "y")]
    (component,) = kd.teaching.ForestViewer(links).view["components"]
    assert len(set(component["cliques"])) == len(component["cliques"]) > 2


def test_rule_viewer_shows_ground_clause_factors():
    viewer = kd.teaching.RuleViewer("i = 0 & j = 3 => Z(i, 0) | !Z(j, 1)")
    assert viewer.view["ground"] == [
        {"clause": "Z(0, 0) ∨ ¬Z(3, 1)", "complement": "¬Z(0, 0) ∧ Z(3, 1)", "factors": [[0, [1, 2]], [3, [1]]]}
    ]
    send_command(viewer, "show", text=kd.Rule.sentence_inclusion(0, 1).text)
    assert len(viewer.view["ground"][0]["factors"]) >= 4
    assert "unknown" in send_command(viewer, "show", text="W(i, nothing) => Z(i, 0)")["error"]["message"]
