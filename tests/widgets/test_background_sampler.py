import threading
import time

import kdlda_widgets as kd
from kdlda_widgets.widgets.background_sampler import BackgroundSampler


def test_wait_succeeds_while_another_thread_starts_sampler(monkeypatch):
    model = kd.TopicModel(kd.Corpus.from_tokens([["a", "b"], ["c", "d"]]), 2).fit(1)
    sampler, is_starting, start_thread = BackgroundSampler(model), threading.Event(), threading.Thread.start

    def start_after_delay(thread):
        is_starting.set()
        time.sleep(0.1)
        start_thread(thread)

    monkeypatch.setattr(threading.Thread, "start", start_after_delay)
    start_thread(threading.Thread(target=sampler.schedule_sweeps, args=[3]))
    assert is_starting.wait(10)
    sampler.wait_until_idle()
    assert model.sweeps == 4
