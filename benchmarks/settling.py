"""The seconds until an edit has settled, and a move against a whole fit by tomotopy."""

import numpy as np
import tomotopy

import kdlda_widgets as kd

from .data import THREAD_COUNT, list_tokens, time_call

FIT_SWEEPS, TRIAL_COUNT = 45, 3


def time_edit(model, apply_edit):
    """The median over random topics, until the new top words are ready. Each edit is undone."""
    generator, seconds = np.random.default_rng(0), []
    for _ in range(TRIAL_COUNT):
        topic, other = generator.choice(model.topics, 2, replace=False).tolist()
        words, row = model.word_table(topic, 6)["word"].tolist(), int(generator.integers(len(model.corpus)))
        seconds.append(time_call(apply_edit, model, topic, other, words, row)[0] + time_call(model.top_words)[0])
        model.undo()
    return float(np.median(seconds))


EDITS = {
    "move": lambda model, topic, other, words, row: model.move(words[0], other, topic),
    "split": lambda model, topic, other, words, row: model.split(topic, words[:3], words[3:]),
    "merge": lambda model, topic, other, words, row: model.merge(topic, other),
    "keep apart": lambda model, topic, other, words, row: model.add(kd.CannotLink(*words[:2])),
}


def measure_edits(corpus, topic_count):
    model = kd.TopicModel(corpus, topic_count, threads=THREAD_COUNT).fit(FIT_SWEEPS)
    return {name: time_edit(model, apply_edit) for name, apply_edit in EDITS.items()}


def measure_drag(corpus, topic_count):
    model = kd.TopicModel(corpus, topic_count, threads=THREAD_COUNT).fit(FIT_SWEEPS)
    return time_edit(model, lambda model, topic, other, words, row: model.assign_documents([row], topic))


def compare_with_fit(corpus, topic_count):
    peer = tomotopy.LDAModel(k=topic_count, alpha=0.1, eta=0.01, seed=1)
    for tokens in list_tokens(corpus):
        peer.add_doc(tokens)
    peer_seconds = time_call(peer.train, 300, workers=THREAD_COUNT)[0]
    seconds = time_edit(kd.TopicModel(corpus, topic_count, threads=THREAD_COUNT).fit(FIT_SWEEPS), EDITS["move"])
    return {"topics": topic_count, "move, s": seconds, "tomotopy, s": peer_seconds, "× quicker": peer_seconds / seconds}


def generate_tables(datasets):
    corpus = datasets.load_corpus("news", 2_000_000)
    embedded, counts = corpus.embed_documents(), (20, 300, 1000)
    rows = [{"topics": n} | measure_edits(corpus, n) | {"document": measure_drag(embedded, n)} for n in counts]
    yield "2 million tokens of news", rows
    corpus = datasets.load_corpus("speeches", 390_000)
    yield "390,000 tokens of speeches", [compare_with_fit(corpus, count) for count in counts[1:]]
