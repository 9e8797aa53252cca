"""The talk's toy program, with LDA and ΔLDA side by side."""

from typing import Any

import numpy as np

from .._validation import validate_integer
from ..corpus import Corpus
from ..debugging import toy
from ..knowledge import TopicInSet
from ..model import TopicModel
from ..widgets.commands import Snapshot, command
from .lesson import Lesson


class PixelTopics(Lesson):
    """Usage and bug topics as pictures: the truth, LDA on the crashed runs, and ΔLDA on all runs.

    Parameters
    ----------
    seed : int
        Determines all random numbers.
    """

    def __init__(self, seed: int = 0) -> None:
        self._bugs, self._seed = toy.create_bug_topics(), seed
        self._restart_models()
        super().__init__()

    @command("restart")
    def _restart_models(self) -> None:
        log, usage_count, bug_count = (
            toy.generate_log(self._bugs, seed=self._seed),
            len(toy.create_usage_topics()),
            len(self._bugs),
        )
        counts, crashed, topic_count = log[toy.PIXEL_NAMES], log["crashed"], usage_count + bug_count
        alpha = [toy.USAGE_ALPHA] * usage_count + [toy.BUG_ALPHA] * bug_count
        self.lda = TopicModel(Corpus.from_counts(counts[crashed]), topic_count, alpha[0], toy.BETA, self._seed).fit(1)
        self.delta_lda = TopicModel(Corpus.from_counts(counts), topic_count, alpha, toy.BETA, self._seed)
        self.delta_lda.add(TopicInSet(range(usage_count), documents=~crashed)).fit(1)
        self._example_runs = [_scale_rows(counts[mask].to_numpy()[:5]) for mask in (~crashed, crashed)]

    @command("sample")
    def _run_sweeps(self, sweeps: int) -> None:
        for model in (self.lda, self.delta_lda):
            model.fit(validate_integer(sweeps, "sweeps", 0, 1000), progress=False)

    @command("paint")
    def _toggle_pixel(self, bug: int, pixel: int) -> None:
        if self._bugs[bug].sum() > 1 or not self._bugs[bug, pixel]:
            self._bugs[bug, pixel] ^= True
            self._restart_models()

    def _create_snapshot(self) -> Snapshot:
        lda, delta_lda = (_scale_rows(model.topic_word.to_numpy()) for model in (self.lda, self.delta_lda))
        truth = {
            "truth": np.vstack([toy.create_usage_topics(), self._bugs]).astype(int).tolist(),
            "usage": len(toy.create_usage_topics()),
        }
        return truth | {"lda": lda, "delta": delta_lda, "runs": self._example_runs, "sweep": self.lda.sweeps}


def _scale_rows(rows: Any) -> Any:
    return (rows / rows.max(axis=1, keepdims=True)).round(2).tolist()
