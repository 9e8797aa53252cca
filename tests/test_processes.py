"""Determinism and consistency across threads, processes and interrupts."""

import _thread
import copy
import multiprocessing
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest

import kdlda_widgets as kd
from kdlda_widgets.inference import map_inference

from .planted import assert_counts_agree, generate_corpus
from .subprocesses import run_python

LARGE_CORPUS = generate_corpus(n_documents=2000)


def create_constrained_model(threads=2):
    model = kd.TopicModel(LARGE_CORPUS, 9, threads=threads)
    return model.add(kd.MustLink({"a01", "b01"}), kd.CannotLink("c00", "c01"), kd.TopicInSet([1], words={"d00", "d01"}))


def compute_fit_digest(_=None):
    return int(create_constrained_model().fit(40).assignments @ np.arange(LARGE_CORPUS.n_tokens))


@cache
def get_expected_digest():
    return compute_fit_digest()


def test_result_is_independent_of_thread_count_pauses_and_copies():
    expected = create_constrained_model(1).fit(40)
    assert expected._config.grid.n_parts == 4
    for model in (
        create_constrained_model(2).fit(40),
        create_constrained_model(3).fit(7).fit(13).fit(20),
        copy.deepcopy(create_constrained_model().fit(23)).fit(17),
    ):
        assert np.array_equal(model.assignments, expected.assignments)
        assert model.topic_word.equals(expected.topic_word)
    assert (
        kd.TopicModel(LARGE_CORPUS, seed=1).fit(2).assignments != kd.TopicModel(LARGE_CORPUS, seed=2).fit(2).assignments
    ).any()


@pytest.mark.slow
@pytest.mark.parametrize("hash_seed", ["1", "2"])
def test_result_is_independent_of_hash_seed(hash_seed):
    assert run_python(
        "from tests.test_processes import compute_fit_digest; print(compute_fit_digest())", PYTHONHASHSEED=hash_seed
    ) == str(get_expected_digest())


@pytest.mark.filterwarnings("ignore:.*fork.*")
def test_result_is_identical_in_concurrent_threads_and_forked_process():
    expected = get_expected_digest()
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(compute_fit_digest, range(2))) == [expected] * 2
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(compute_fit_digest).get(60) == expected


def test_edits_and_saves_are_consistent_during_concurrent_fit(tmp_path):
    model, stop_event = create_constrained_model().fit(1), threading.Event()

    def fit_until_stopped():
        while not stop_event.is_set():
            model.fit(5)

    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(fit_until_stopped)
        try:
            for number in range(2, 8):
                model.move([f"e{number:02}"], to=number, sweeps=1).save(tmp_path / "m")
                assert_counts_agree(model)
                assert_counts_agree(kd.load(tmp_path / "m"))
        finally:
            stop_event.set()
        future.result()
    namespace = {"corpus": LARGE_CORPUS}
    exec(model.to_python(), namespace)
    assert np.array_equal(namespace["model"].assignments, model.assignments)


def test_interrupted_fit_resumes_with_identical_result():
    model = create_constrained_model().fit(1)
    previous_handler = signal.signal(
        signal.SIGINT, signal.default_int_handler
    )  # a background job inherits it as ignored
    threading.Timer(0.1, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        model.fit(20_000, progress=False)
    signal.signal(signal.SIGINT, previous_handler)
    assert np.array_equal(model.fit(3).assignments, create_constrained_model().fit(model.sweeps).assignments)


@pytest.mark.parametrize("sweeps", [0, 45])
def test_interrupt_rolls_back_map_iteration(monkeypatch, sweeps):
    model, reference_model = (
        create_constrained_model().add(kd.Rule.sentence_exclusion(0, 1)).fit(sweeps).fit(0, "map") for _ in range(2)
    )
    step_results, run_mirror_step = [], map_inference.run_mirror_step
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(
            map_inference,
            "run_mirror_step",
            lambda *arguments: (step_results.append(run_mirror_step(*arguments)), signal.raise_signal(signal.SIGINT)),
        )
        model.fit(1, "map")
    signal.signal(signal.SIGINT, previous_handler)
    assert (len(step_results), model.sweeps) == (1, sweeps)
    assert np.array_equal(model.fit(2, "map").assignments, reference_model.fit(2, "map").assignments)


def test_progress_bar_appears_only_after_delay(model, monkeypatch, capsys):
    model.fit(2)
    assert not capsys.readouterr().err
    monkeypatch.setattr("kdlda_widgets.history.progress._PROGRESS_DELAY_SECONDS", -1)
    model.fit(7)
    assert "/7" in capsys.readouterr().err


@pytest.mark.slow
def test_fit_works_without_writable_cache_directory():
    # Root ignores file permissions, so Numba's writability check is patched to fail.
    code = """
from numba.core.caching import _CacheLocator
def deny_access(self): raise PermissionError
_CacheLocator.ensure_cache_path = deny_access
import kdlda_widgets as kd
from kdlda_widgets.inference.sweep import run_sweep_worker
print(kd.TopicModel(kd.Corpus.from_tokens([["a", "b"]]), 2).fit(3).sweeps, run_sweep_worker.stats.cache_path)
"""
    assert run_python(code, NUMBA_OPT="0") == "3 None"  # unoptimized code compiles faster


@pytest.mark.slow
@pytest.mark.parametrize("document_length", [60, 40_000])
def test_precompilation_covers_every_gesture_kernel(document_length):
    code = f"""
import gc, numba, sys, kdlda_widgets as kd
from tests.planted import generate_documents
from tests.widgets.commands import send_command, send_edit
from kdlda_widgets.model.precompile import run_all_kernels
def list_loaded_kernels():
    return {{(kernel.__name__, len(kernel.signatures)) for kernel in gc.get_objects()
            if isinstance(kernel, numba.core.dispatcher.Dispatcher) and not kernel.targetoptions.get("forceinline")}}
documents = [["a00"] * {document_length}, *generate_documents()[0]]
model = kd.TopicModel(kd.Corpus.from_tokens(documents, {{"year": range(601)}}), 6)
run_all_kernels({document_length > 32_767})
before, explorer = list_loaded_kernels(), kd.Explorer(model.fit(45), journal=False)
gestures = [
    ("move", ["a00"], 1), ("create", ["b00"]), ("split", 2, ["c00"], ["c01"]), ("isolate", ["d00"]),
    ("keep_together", "e00", "e01"), ("keep_apart", "f00", "f01"), ("remove_words", ["a05"]), ("lock", 0), ("unlock", 0),
    ("remove_documents", [0]), ("delete", 5), ("merge", 3, 4), ("rule", "W(i, 'a07') & W(j, 'a08') => !(Z(i, t) & Z(j, t))", 1),
    ("rule", "W(i, 'b05') & Z(i, t) => Z(i + 1, t)", 1),
]
replies = [send_edit(explorer, *gesture) for gesture in gestures] + [send_command(explorer, "map"), send_command(explorer, "checks")]
replies += [send_command(explorer, "control", action="undo"), send_command(explorer, "prevalence", topic=0, column=0)]
replies += [send_command(explorer, "documents", topic=0, word=None, page=0), send_command(explorer, "suggest_split", topic=0)]
explorer.wait()
print([reply["error"] for reply in replies if "error" in reply], list_loaded_kernels() - before, len(before) > 20, "altair" in sys.modules)
"""
    assert run_python(code) == "[] set() True False"
