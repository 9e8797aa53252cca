"""The time of every public operation in milliseconds, and the speedup over a baseline where there is one."""

import inspect
import math
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer

import kdlda_widgets as kd
from docs.generate_api import find_members
from kdlda_widgets.debugging.sources import SourceRoot
from kdlda_widgets.debugging.triage import triage_runs

from .baselines import create_count_matrix, fit_tomotopy
from .codes import derive_codebook
from .data import CORPORA, THREAD_COUNT, list_tokens, time_call

CORPUS_NAMES = ["tweets", "speeches", "news", "news, every word"]
PROGRAMS = ["tcas", "replace"]
UNTIMED_METHODS = {"frozen"}


def list_corpus_operations(datasets, corpus_name, corpus):
    options, frame = CORPORA[corpus_name][1], datasets.load_frame(corpus_name)
    return {
        "read_corpus": partial(kd.read_corpus, datasets.get_text_path(corpus_name), text="text", **options),
        "from_texts": partial(kd.Corpus.from_texts, frame, text="text", **options),
        "from_texts with phrases": partial(kd.Corpus.from_texts, frame, text="text", phrases=True, **options),
        "from_tokens": partial(kd.Corpus.from_tokens, list_tokens(corpus)),
        "from_counts": partial(kd.Corpus.from_counts, create_count_matrix(corpus), corpus.vocabulary),
    }


def list_read_operations(model, output_directory):
    texts, word = model.corpus.texts[:1000], model.top_words(1)["word"][0]
    methods = [
        "summary", "top_words", "coherence", "exclusivity", "diagnostics", "log_likelihood", "objective", "topic_map",
        "suggestions", "build_hierarchy", "score_novelty", "propose_topics", "document_map",
        "suggest_documents",
    ]  # fmt: skip
    properties = ["shares", "topic_word", "document_topic", "assignments", "trace"]
    charts = {"word_chart": [0], "word_spread": [word], "prevalence_chart": ["label"]}
    charts |= {"share_chart": [], "topic_map": [], "quality_chart": []}
    exports = {"tables": [], "to_latex": [], "methods": [], "pyldavis_inputs": []}
    exports |= {"to_csv": [output_directory / "csv"], "to_excel": [output_directory / "tables.xlsx"]}
    exports |= {"to_html": [output_directory / "report.html"]}
    return {
        **{name: getattr(model, name) for name in methods},
        **{name: partial(getattr, model, name) for name in properties},
        "word_table": partial(model.word_table, 0),
        "word_topics": partial(model.word_topics, word),
        "top_documents": partial(model.top_documents, 0),
        "prevalence": partial(model.prevalence, "label"),
        "estimate_effects": partial(model.estimate_effects, "label"),
        "predict_prevalence": partial(model.predict_prevalence, "label", "label"),
        "compare_wording": partial(model.compare_wording, 0, "label"),
        "search_documents": partial(model.search_documents, word),
        "suggest_split": partial(model.suggest_split, 0),
        "preview": partial(model.preview, kd.Rule.sentence_exclusion(0, 1)),
        "transform of 1,000": partial(model.transform, texts),
        "perplexity of 1,000": partial(model.perplexity, texts),
        "charts, all six as SVG": lambda: [
            getattr(kd.charts, name)(model, *arguments)._repr_mimebundle_() for name, arguments in charts.items()
        ],
        **{name: partial(getattr(kd.export, name), model, *arguments) for name, arguments in exports.items()},
    }


def list_edit_operations(model, output_directory):
    """The edits run in this order, so later ones include the knowledge of earlier ones."""
    words = list(dict.fromkeys(model.top_words(8)["word"]))
    return {
        "move": lambda: model.move(words[0], to=19),
        "create": lambda: model.create(words[8:10]),
        "split": lambda: model.split(5, *model.suggest_split(5)),
        "merge": lambda: model.merge(7, 8),
        "isolate": lambda: model.isolate(words[-3:]),
        "delete": lambda: model.delete(9),
        "remove_words": lambda: model.remove_words(words[-5]),
        "remove_documents": lambda: model.remove_documents(range(50)),
        "add": lambda: model.add(kd.Rule.apart(*words[20:22])),
        "satisfaction": model.satisfaction,
        "effect": model.effect,
        "retract": lambda: model.retract(model.knowledge[-1]),
        "tag": lambda: model.tag(range(100), "read"),
        "rename": lambda: model.rename(0, "first"),
        "lock": lambda: model.lock(0),
        "unlock": lambda: model.unlock(0),
        "undo": model.undo,
        "redo": model.redo,
        "to_python": model.to_python,
        "save": lambda: model.save(output_directory / "model.kdlda"),
        "load": lambda: kd.load(output_directory / "model.kdlda").summary(),
        "step": model.step,
        "fit by MAP": lambda: model.fit(method="map"),
        "stability of 2 × 100 sweeps": lambda: kd.stability(model, 2, 100),
        "compare_unguided, 100 sweeps": lambda: kd.compare_unguided(model, sweeps=100),
        "compare_topic_counts of 2 × 100 sweeps": lambda: kd.compare_topic_counts(model.corpus, [10, 20], sweeps=100),
    }


def list_interop_operations(model, output_directory):
    """Importing other tools' models, and the scikit-learn estimator."""
    corpus, counts, state_path = model.corpus, create_count_matrix(model.corpus), output_directory / "mallet_state"
    tomotopy_model = fit_tomotopy(corpus, 20, 2)[1]
    sklearn_model = LatentDirichletAllocation(20, max_iter=1).fit(counts[:1000])
    tokens = zip(np.repeat(np.arange(len(corpus)), corpus.lengths), corpus.words, model.assignments, strict=True)
    lines = (f"{row} NA 0 {word} {corpus.vocabulary[word]} {topic}\n" for row, word, topic in tokens)
    state_path.write_text(f"#alpha : {'0.1 ' * 20}\n#beta : 0.01\n" + "".join(lines), "utf-8")
    return {
        "from_tomotopy": lambda: kd.from_tomotopy(tomotopy_model),
        "from_sklearn": lambda: kd.from_sklearn(sklearn_model, corpus, corpus.vocabulary),
        "from_mallet": lambda: kd.from_mallet(state_path),
        "TopicTransformer.fit_transform, 100 sweeps": lambda: kd.TopicTransformer(sweeps=100).fit_transform(counts),
    }


def time_codebook_operations(frame, options):
    """Fit a codebook's model to 90% of `frame`, audit it, and extend it with the other rows."""
    frame = frame[["text", "label"]].astype(str).sample(frac=1, random_state=0).reset_index(drop=True)
    old_rows, new_rows = frame[: len(frame) * 9 // 10], frame[len(frame) * 9 // 10 :]
    corpus, codebook = kd.Corpus.from_texts(old_rows, text="text", **options), derive_codebook(old_rows)
    times = {}
    times["from_codebook"], model = time_call(kd.TopicModel.from_codebook, corpus, codebook, threads=THREAD_COUNT)
    times["draw_audit"], sample = time_call(model.draw_audit)
    operations = {
        "predict_codes": model.predict_codes,
        "predict_codes of 10% more": partial(model.predict_codes, new_rows, "text"),
        "record_audit": partial(model.record_audit, old_rows["label"].iloc[sample["position"]]),
        **{name: getattr(model, name) for name in ("count_codes", "evaluate_codes", "to_codebook")},
        "extend_corpus by 10%": partial(model.extend_corpus, new_rows, "text"),
        "apply_codebook": partial(model.apply_codebook, derive_codebook(old_rows, 6)),
    }
    return times | time_operations(operations)


def time_operations(operations):
    return {name: time_call(operation)[0] for name, operation in operations.items()}


def report_untimed_methods(model_class, times):
    methods = {name for name, member in find_members(model_class) if inspect.isfunction(member)}
    if missing := methods - UNTIMED_METHODS - {name.split()[0] for name in times}:
        print(f"These methods of {model_class.__name__} are not timed: {sorted(missing)}", file=sys.stderr)


def time_topic_model(datasets, corpus_name, output_directory):
    corpus = datasets.load_corpus(corpus_name)
    times = time_operations(list_corpus_operations(datasets, corpus_name, corpus))
    model = kd.TopicModel(corpus, threads=THREAD_COUNT)
    times["fit"] = time_call(model.fit)[0]
    for name, operation in list_read_operations(model, output_directory).items():
        model.step()  # invalidates the view's caches
        times[name] = time_call(operation)[0]
    times |= time_operations(list_interop_operations(model, output_directory))
    times |= time_codebook_operations(datasets.load_frame(corpus_name), CORPORA[corpus_name][1])
    return times | time_operations(list_edit_operations(model, output_directory))


def measure_speedups(datasets, corpus_name):
    corpus, texts = datasets.load_corpus(corpus_name), datasets.load_frame(corpus_name)["text"]
    model, baseline = kd.TopicModel(corpus, threads=THREAD_COUNT).fit(50), fit_tomotopy(corpus, 20, 50)[1]
    documents = list_tokens(corpus)[:2000]
    pairs = {  # (our operation, the baseline's)
        "from_texts × CountVectorizer": (
            lambda: kd.Corpus.from_texts(texts, **CORPORA[corpus_name][1]),
            lambda: CountVectorizer(stop_words="english", min_df=corpus.preprocessing.min_df).fit_transform(texts),
        ),
        "transform × tomotopy's infer": (
            lambda: model.transform(documents),
            lambda: baseline.infer([baseline.make_doc(tokens) for tokens in documents], workers=THREAD_COUNT),
        ),
    }
    return {name: time_call(pair[1])[0] / time_call(pair[0])[0] for name, pair in pairs.items()}


def time_delta_lda(datasets, program, output_directory):
    times = {}
    times["read_runs"], runs = time_call(kd.read_runs, *datasets.get_log_paths(program))
    times["fit"], bugs = time_call(kd.DeltaLDA(runs, threads=THREAD_COUNT).fit)
    times["triage"] = time_call(triage_runs, runs, SourceRoot(output_directory))[0]
    failing_runs, top_suspect, first_bug = bugs.groups.index, bugs.suspects(1)["predicate"][:1], bugs.bugs[0]
    operations = {
        "tag": lambda: bugs.tag(failing_runs[:3], "successful"),
        **{name: getattr(bugs, name) for name in ("suspects", "summary", "usage_topics", "to_markdown")},
        "charts, both as SVG": lambda: [
            chart._repr_mimebundle_()
            for chart in (kd.charts.bug_weight_chart(bugs), kd.charts.suspect_chart(bugs, first_bug))
        ],
        "assign": lambda: bugs.assign(failing_runs[3:5], first_bug),
        "create": lambda: bugs.create(failing_runs[5:8]),
        "merge": lambda: bugs.merge(first_bug, bugs.bugs[-1]),
        "split": lambda: bugs.split(first_bug),
        "attach": lambda: bugs.attach(top_suspect, first_bug),
        "dismiss": lambda: bugs.dismiss(top_suspect),
        "reinstate": lambda: bugs.reinstate(top_suspect),
        "rename": lambda: bugs.rename(first_bug, "first"),
        **{name: getattr(bugs, name) for name in ("undo", "redo", "step", "to_python")},
        "save": lambda: bugs.save(output_directory / "bugs.kdlda"),
        "load": lambda: kd.load(output_directory / "bugs.kdlda"),
    }
    return times | time_operations(operations)


def create_rows(columns, convert=lambda seconds: math.ceil(1000 * seconds)):
    names = next(iter(columns.values()))
    return [{"operation": name} | {title: convert(column[name]) for title, column in columns.items()} for name in names]


def generate_tables(datasets):
    with tempfile.TemporaryDirectory() as directory:
        output_directory = Path(directory)
        warmup_times = time_topic_model(datasets, "tweets", output_directory)  # loads the lazily imported libraries
        report_untimed_methods(kd.TopicModel, warmup_times)
        columns = {name: time_topic_model(datasets, name, output_directory) for name in CORPUS_NAMES}
        yield "topic models, ms", create_rows(columns)
        columns = {program: time_delta_lda(datasets, program, output_directory) for program in PROGRAMS}
        report_untimed_methods(kd.DeltaLDA, columns[PROGRAMS[0]])
        yield "predicate logs, ms", create_rows(columns)
    yield "speedups", create_rows({name: measure_speedups(datasets, name) for name in CORPUS_NAMES}, float)
