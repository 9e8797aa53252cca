"""How often random edits take effect, and how much the other topics change."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import kdlda_widgets as kd

from .data import THREAD_COUNT, list_top_words

TRIAL_COUNTS = {"news": 12, "tweets": 60}  # for each kind of edit


class AppliedEdit(NamedTuple):
    topics: set[int]  # its arguments
    words: list[str]
    is_satisfied: Callable[[], bool]


def apply_random_move(model, rng):
    corpus = model.corpus
    source, target = map(int, rng.choice(model.topics, 2, replace=False))
    source_words = {corpus.vocabulary[word] for word in np.unique(corpus.words[model.assignments == source])}
    word = str(rng.choice([word for word in list_top_words(model, 10)[source] if word in source_words]))
    is_moved = (corpus.words == corpus.word_ids[word]) & (model.assignments == source)
    model.move([word], to=target, source=source)
    return AppliedEdit({source, target}, [word], lambda: (model.assignments[is_moved] == target).mean() >= 0.95)


def apply_random_split(model, rng):
    """Use the suggested groups with probability 0.5, and otherwise any eight of the topic's top words."""
    topic = int(rng.choice(model.topics))
    token_count, words = (model.assignments == topic).sum(), rng.permutation(list_top_words(model, 20)[topic]).tolist()
    first, second = model.suggest_split(topic) if rng.random() < 0.5 else (words[:4], words[4:8])
    new_topic = model.split(topic, first, second)

    def is_satisfied():
        is_mixed = any(set(top) & set(first) and set(top) & set(second) for top in list_top_words(model, 20).values())
        return not is_mixed and min((model.assignments == part).sum() for part in (topic, new_topic)) >= token_count / 5

    return AppliedEdit({topic}, first + second, is_satisfied)


def apply_random_merge(model, rng):
    topic, other = map(int, rng.choice(model.topics, 2, replace=False))
    top_words = list_top_words(model, 20)
    parent_words = set(top_words[topic] + top_words[other])
    model.merge(topic, other)

    def is_satisfied():
        return other not in model.topics and len(parent_words & set(list_top_words(model, 10)[topic])) >= 8

    return AppliedEdit({topic, other}, [], is_satisfied)


def apply_random_isolate(model, rng):
    """Isolate five of the 100 most frequent words."""
    frequent_ids = np.argsort(-model.corpus.frequencies)[:100]
    words = [model.corpus.vocabulary[word] for word in rng.choice(frequent_ids, 5, replace=False)]
    new_topic = model.isolate(words)

    def is_satisfied():
        return not any(set(top) & set(words) for topic, top in list_top_words(model, 20).items() if topic != new_topic)

    return AppliedEdit(set(), words, is_satisfied)


EDITS = {
    "move": apply_random_move,
    "split": apply_random_split,
    "merge": apply_random_merge,
    "isolate": apply_random_isolate,
}


def run_trial(model, apply_edit, rng):
    """Apply one edit, measure it once settled and 200 sweeps later, and undo it."""
    old_words = list_top_words(model, 20)
    edit = apply_edit(model, rng)
    new_words, log_likelihood, was_satisfied = list_top_words(model, 10), model.log_likelihood(), edit.is_satisfied()
    overlaps = [
        len(set(words[:10]) & set(new_words[topic])) / 10
        for topic, words in old_words.items()
        if topic not in edit.topics and not set(words) & set(edit.words)
    ]
    model.fit(200)
    result = {
        "obeyed": was_satisfied,
        "200 sweeps later": edit.is_satisfied(),
        "steady": abs(model.log_likelihood() - log_likelihood) <= 0.02,
        "others keep": np.mean(overlaps) if overlaps else np.nan,
    }
    model.undo()
    return result


def generate_tables(datasets):
    rows = []
    for corpus_name, trial_count in TRIAL_COUNTS.items():
        model = kd.TopicModel(datasets.load_corpus(corpus_name), threads=THREAD_COUNT).fit()
        rng = np.random.default_rng(0)
        for edit_name, apply_edit in EDITS.items():
            trials = [run_trial(model, apply_edit, rng) for _ in range(trial_count)]
            means = {column: f"{np.nanmean([trial[column] for trial in trials]):.0%}" for column in trials[0]}
            rows.append({"corpus": corpus_name, "edit": edit_name} | means)
    yield "random edits", rows
