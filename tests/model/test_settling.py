import copy
import itertools

import numpy as np
import pytest

import kdlda_widgets as kd

from ..history.states import capture_state, replay_generated_code
from ..planted import assert_counts_agree, find_dominant_topic, generate_corpus


@pytest.fixture
def noisy():
    """Its stop words keep moving between all topics."""
    return kd.TopicModel(generate_corpus(shared=0.3), 6, seed=1).fit(60)


@pytest.mark.parametrize(
    "apply_edit",
    [
        lambda model, first, second: model.move("a00", second, first),
        lambda model, first, second: model.split(first, ["a00", "a01"], ["a02", "a03"]),
        lambda model, first, second: model.merge(first, second),
    ],
    ids=["move", "split", "merge"],
)
def test_untouched_topics_keep_their_tokens_and_words_until_later_sweeps(noisy, apply_edit):
    edited = [find_dominant_topic(noisy, word) for word in ("a00", "b00")]
    others, assignments, words = sorted(set(noisy.topics) - set(edited)), noisy.assignments, noisy.topic_word
    apply_edit(noisy, *edited)
    is_untouched = np.isin(assignments, others)
    assert (noisy.assignments[is_untouched] == assignments[is_untouched]).all()
    assert noisy.topic_word.loc[others].equals(words.loc[others])
    assert (noisy.fit(1).assignments[is_untouched] != assignments[is_untouched]).any()
    assert_counts_agree(noisy)


def test_copy_and_generated_code_agree_in_the_middle_of_settling(noisy):
    noisy.move("a00", find_dominant_topic(noisy, "b00"), sweeps=3).add(kd.CannotLink("c00", "c01"), sweeps=2)
    duplicate = copy.deepcopy(noisy)
    assert (
        capture_state(noisy.fit(120))
        == capture_state(duplicate.fit(120))
        == capture_state(replay_generated_code(noisy))
    )


def test_cannot_link_within_one_topic_finds_another_for_one_word(noisy):
    assert noisy.add(kd.CannotLink("a00", "a01")).satisfaction()["satisfied"].item() > 0.95


def test_sweeps_with_frozen_topic_sample_the_exact_conditional():
    model = kd.TopicModel(kd.Corpus.from_tokens([["x", "y"], ["x", "z", "z"]]), 3, 0.5, 0.3, start=[0, 1, 1, 2, 2]).fit(
        1
    )
    states, chain = list(itertools.product((0, 1), repeat=3)), model._chain
    weights = np.exp(
        [5 * kd.TopicModel(model.corpus, 3, 0.5, 0.3, start=[*state, 2, 2]).fit(1).log_likelihood() for state in states]
    )
    chain.state.pending_sweeps, counts = {0: 10**6, 1: 10**6}, dict.fromkeys(states, 0)
    for _ in range(6000):
        chain.run_sweep()
        counts[tuple(chain.assignments[:3].tolist())] += 1
    assert np.array(list(counts.values())) / 6000 == pytest.approx(weights / weights.sum(), abs=0.025)


def test_isolated_word_leaves_tables_of_topics_that_are_not_resampled():
    model = kd.TopicModel(generate_corpus(shared=0.3), 30, seed=1).fit(60)
    for word in model.corpus.vocabulary[:: len(model.corpus.vocabulary) // 5]:
        topic = model.isolate(word)
        is_other = np.array(model.topics) != topic
        assert not model._chain.mean_counts[is_other, model.corpus.word_ids[word]].any()
        model.undo()
