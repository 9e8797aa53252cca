"""A topic model as JSON of bounded size, for the page."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..analysis.view import TOP_WORD_COUNT, ModelView
from ..charts.colors import get_topic_color
from ..charts.rows import create_word_rows
from ..knowledge import Description, Examples, Knowledge, Placement, RemovedWords
from ..model import TopicModel
from .commands import Snapshot

_MAX_ROW_WORDS, _MAX_TABLE_WORDS = 14, 1800
_MAX_WORD_LENGTH = 200  # a longer word cannot be shown whole, so the table omits it
_MAX_KNOWLEDGE_ROWS = 200
_MAX_LISTED_PARTS = 20
_COMPARED_WORD_COUNT = 10  # top words in which an edit's additions and removals are marked


def get_knowledge_key(item: Knowledge) -> str:
    """Identifies an item to the page, whose list may be out of date when it sends a command."""
    return f"{type(item).__name__}{hash(item):x}"


def list_retractable_items(view: ModelView) -> list[Knowledge]:
    return [*view.knowledge, *(part for item in RemovedWords.select(view.knowledge) for part in item.list_parts())]


def list_displayed_items(view: ModelView) -> list[Knowledge]:
    """The knowledge, with a short list of removed words as one item for each word."""
    items: list[Knowledge] = []
    for item in view.knowledge:
        items += (
            item.list_parts() if isinstance(item, RemovedWords) and len(item.words) <= _MAX_LISTED_PARTS else [item]
        )
    return list(dict.fromkeys(items))


def find_knowledge(view: ModelView, key: str) -> Knowledge:
    if item := next((item for item in list_retractable_items(view) if get_knowledge_key(item) == key), None):
        return item
    raise ValueError("That knowledge is already gone.")


def create_table_snapshot(model: TopicModel, selected_topic: int) -> Snapshot:
    with model.read_view(require_fit=False) as view:
        previous_words = model.steps[-1].before.get("words") if model.steps else None
        return {"topics": _create_topic_rows(view, previous_words or {}), "selected": selected_topic}


def create_chart_snapshot(model: TopicModel, topic: int, distinctiveness: float) -> Snapshot:
    with model.read_view(require_fit=False) as view:
        rows = create_word_rows(model, topic, TOP_WORD_COUNT, distinctiveness) if view.sweeps else []
        return {"chart": rows, "title": view.get_name(topic)}


def _create_topic_rows(view: ModelView, previous_words: dict[int, list[str]]) -> list[Snapshot]:
    means, vocabulary, placed_words = view.mean_counts, view.corpus.vocabulary, defaultdict(list)
    word_count = int(np.clip(_MAX_TABLE_WORDS // len(view.topics), 2, _MAX_ROW_WORDS))
    for item in Placement.select(view.knowledge[-_MAX_KNOWLEDGE_ROWS:]):
        word, columns = view.corpus.word_ids[item.word], [view.topics.index(topic) for topic in item.topics]
        placed_words[max(columns, key=lambda column: means[column, word])].append(word)
    sizes, rankings = means.sum(axis=1, dtype=float), view.rank_words(max(word_count, _COMPARED_WORD_COUNT))
    rows = []
    for column, (topic, ranking) in enumerate(zip(view.topics, rankings, strict=True)):
        word_ids = sorted(
            {*ranking[:word_count].tolist(), *placed_words[column]}, key=lambda word: (-means[column, word], word)
        )
        current = [vocabulary[word] for word in ranking[:_COMPARED_WORD_COUNT]]
        previous = previous_words.get(topic, current)[:_COMPARED_WORD_COUNT]
        marks = dict.fromkeys(set(current) - set(previous), "entered") | {
            vocabulary[word]: "placed" for word in placed_words[column]
        }
        words = [
            [text, round(float(means[column, word] / max(sizes[column], 1)), 5), marks.get(text, "")]
            for word in word_ids
            if len(text := vocabulary[word]) <= _MAX_WORD_LENGTH
        ]
        share = round(sizes[column] / max(sizes.sum(), 1), 4)
        optional: Snapshot = {"name": view.names.get(topic), "locked": bool(view.constraints.locked[column])}
        optional["left"] = [word[:40] for word in previous if word not in current][: word_count // 2]
        row = {"id": topic, "colour": get_topic_color(topic), "share": share, "words": words}
        rows.append(row | {name: value for name, value in optional.items() if value})
    return rows


def create_knowledge_rows(
    view: ModelView, satisfaction_cache: dict[str, float | None], is_sampling: bool = False
) -> list[Snapshot]:
    """While `is_sampling`, examples and descriptions are not measured: that needs every document's main topic."""
    return _describe_items(view, list_displayed_items(view), satisfaction_cache, is_sampling)


def search_knowledge(view: ModelView, query: str, is_sampling: bool = False) -> Snapshot:
    """The newest items whose label, words or topic names contain every term of `query`, and the number of matches."""
    terms = query.casefold().split()

    def is_match(item: Knowledge) -> bool:
        texts = [item.describe(view.get_name), *item.list_words(), *map(view.get_name, item.list_topics())]
        text = " ".join(texts).casefold()
        return all(term in text for term in terms)

    matches = list(filter(is_match, list_displayed_items(view)))
    return {"rows": _describe_items(view, matches, {}, is_sampling), "total": len(matches)}


def _describe_items(
    view: ModelView, items: Sequence[Knowledge], satisfaction_cache: dict[str, float | None], is_sampling: bool
) -> list[Snapshot]:
    rows: list[Snapshot] = []
    for item in items[-_MAX_KNOWLEDGE_ROWS:]:
        if (key := get_knowledge_key(item)) not in satisfaction_cache:
            is_measured = view.sweeps and not (is_sampling and isinstance(item, Examples | Description))
            satisfaction_cache[key] = round(item.measure_satisfaction(view), 4) if is_measured else None
        rows.append({"key": key, "label": item.describe(view.get_name)[:200], "satisfied": satisfaction_cache[key]})
        # `list_topics` of a placement includes the topics that the word was moved from.
        if len(topics := set(item.topics if isinstance(item, Placement) else item.list_topics())) == 1:
            rows[-1]["topic"] = topics.pop()
        if math.isnan(satisfaction_cache[key] or 0):
            rows[-1] |= {"satisfied": None, "unmatched": True}
        if item in view.constraints.rules:
            rows[-1] |= {"rule": True, "estimated": item in view.sampled_rules}
    return rows


def get_description(view: ModelView, topic: int) -> str:
    """The topic's description. After a merge it can have several, of which this is the latest."""
    return next((item.text for item in reversed(Description.select(view.knowledge)) if item.topic == topic), "")


def describe_effect(model: TopicModel) -> Snapshot | None:
    if (effect := model.effect()) is None:
        return None
    fit_change = effect.log_likelihood / max(abs(model.log_likelihood() - effect.log_likelihood), 1e-9)
    retracted = [label[:200] for label in effect.retracted[:20]]
    return {"edit": effect.edit[:200], "coherence": effect.coherence, "fit": fit_change, "retracted": retracted}


def search_words(view: ModelView, query: str) -> Snapshot:
    """The most frequent words that match, each with its distribution over topics; or the reason that none does."""
    corpus, matches = view.corpus, []
    term = corpus.preprocessing.find_term(query)  # its lemma or synonym
    query = (term if term in corpus.word_ids else corpus.preprocessing.fold(query.strip())).casefold()
    candidates = [(word, text.casefold()) for word, text in enumerate(corpus.vocabulary) if query in text.casefold()]
    candidates.sort(key=lambda pair: (pair[1] != query, not pair[1].startswith(query), -corpus.frequencies[pair[0]]))
    for word, _ in candidates[:7]:
        means = view.mean_counts[:, word]
        shares = [
            [view.topics[column], float(means[column] / means.sum())]
            for column in np.argsort(-means)[:6]
            if means[column]
        ]
        match = {"word": corpus.vocabulary[word], "count": int(corpus.frequencies[word]), "spread": shares}
        matches.append(match | {"removed": not view.constraints.active_words[word]})
    is_missing = not candidates or any(query in words for words in corpus.dropped.values())
    return {"matches": matches, "note": corpus.explain_missing_word(query) if is_missing else ""}
