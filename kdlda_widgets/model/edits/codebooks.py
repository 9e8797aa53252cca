"""Applies a codebook to a model, and reports what the corpus cannot use."""

import math
from collections.abc import Iterable, Iterator
from copy import copy
from functools import partial
from itertools import compress

import numpy as np

from ..._formatting import format_count, format_list
from ...codebook import Code, Codebook
from ...codebook.rules import restrict_words
from ...corpus import Corpus
from ...history.registry import EditCall
from ...inference.arrays import Array
from ...inference.matching import match_topics
from ...knowledge import (
    CodebookScope,
    Examples,
    ExampleTexts,
    Guide,
    Keywords,
    Knowledge,
    RemovedWords,
    Rule,
    TypicalWords,
    compile_knowledge,
)
from ..repair import repair_assignments
from ..transaction import EditTransaction
from .documents import set_description
from .knowledge import append_item
from .registry import TOPIC_EDITS


@TOPIC_EDITS.register("apply_codebook")
def apply_codebook(transaction: EditTransaction, codebook: Codebook) -> EditCall:
    """The result lists what has no effect on this corpus."""
    validate_codebook(codebook)
    state, corpus, notes = transaction.state, transaction.corpus, list[str]()
    removed = {word for item in RemovedWords.select(state.knowledge) for word in item.words}
    new_words = [word for word in _find_known_words(corpus, codebook.removed_words) if word not in removed]
    is_locked = (transaction.view.get_word_counts(new_words) * transaction.view.constraints.locked).any(axis=1)
    if locked_words := list(compress(new_words, is_locked)):
        notes.append(f"{format_list(locked_words)}: not removed, since a locked topic would change")
    if new_words := list(compress(new_words, ~is_locked)):
        transaction.release_words(new_words)
        append_item(transaction, RemovedWords(tuple(new_words)))
        removed.update(new_words)
    for (name, code), topic in zip(codebook.codes.items(), _choose_topics(transaction, codebook), strict=True):
        state.names[topic] = name
        if topic in transaction.locks:
            notes.append(f"{name}: its topic is locked, and keeps its definition")
        else:
            notes += [f"{name}: {note}" for note in _define_topic(transaction, topic, name, code)]
    for link in codebook.links:
        words = [word for word in _find_known_words(corpus, link.words) if word not in removed]
        if len(words) > 1:
            notes += _add_if_possible(transaction, link.replace_fields(words=tuple(words)))
        else:
            notes.append(f"{link.describe()}: the vocabulary has fewer than two of its words")
    for rule in codebook.rules:
        notes += _add_if_possible(transaction, restrict_words(rule, partial(_find_known_words, corpus)))
    if not CodebookScope.select(state.knowledge):
        state.knowledge.append(CodebookScope())
    has_changed = set(state.knowledge) != set(transaction.view.knowledge) or state.names != transaction.view.names
    label = f"apply a codebook of {format_count(len(codebook.codes), 'code')}"
    return EditCall(label if has_changed else None, [codebook], result=notes)


def validate_codebook(codebook: object) -> None:
    if not isinstance(codebook, Codebook):
        raise ValueError(
            f"codebook must be a Codebook, not a {type(codebook).__name__}: use kd.Codebook(...) or kd.Codebook.load(path)."
        )


def _choose_topics(transaction: EditTransaction, codebook: Codebook) -> list[int]:
    """For each code the topic of that name, or else the unnamed topic with most of its words, or else a new topic."""
    view = transaction.view
    named_topics = {name.casefold(): topic for topic, name in view.names.items()}
    topics = {name: named_topics[name.casefold()] for name in codebook.codes if name.casefold() in named_topics}
    topics |= {name: topic for topic, name in view.names.items() if name in codebook.codes}
    used_topics = {*view.names, *transaction.locks, *(item.topic for item in Guide.select(view.knowledge))}
    free_topics = [topic for topic in view.topics if topic not in used_topics]
    names = [name for name in codebook.codes if name not in topics]
    if transaction.is_fitted and names and free_topics:
        scores = np.array([_score_topics(transaction, name, codebook.codes[name]) for name in names])
        rows, columns = match_topics(scores[:, [view.topics.index(topic) for topic in free_topics]])
        topics |= {names[row]: free_topics[column] for row, column in zip(rows, columns, strict=True)}
    else:
        topics |= dict(zip(names, free_topics, strict=False))
    return [topics[name] if name in topics else transaction.add_topic() for name in codebook.codes]


def _score_topics(transaction: EditTransaction, name: str, code: Code) -> Array:
    corpus, terms = transaction.corpus, (name, *code.keywords, *code.typical_words[:10], *code.description.split())
    counts = transaction.view.count_words([word for term in terms for word in corpus.find_keyword_terms(term)])
    return (counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)).sum(axis=0)


def _define_topic(transaction: EditTransaction, topic: int, name: str, code: Code) -> Iterator[str]:
    """Replace the topic's definition, and yield what has no effect. Documents that are its examples remain so."""
    corpus, state = transaction.corpus, transaction.state
    old_items = {item for item in Guide.select(state.knowledge) if item.topic == topic}
    texts = list(code.examples)
    items: list[Knowledge] = [Keywords(topic, code.keywords)] if code.keywords else []
    items += [TypicalWords(topic, code.typical_words)] if code.typical_words else []
    if missing := [keyword for keyword in code.keywords if not corpus.find_keyword(keyword).size]:
        yield f"no document has {format_list([repr(keyword) for keyword in missing], limit=20)}"
    vectors = corpus.embed_texts(texts).smoothed_vectors if texts else np.zeros((0, 1))
    if texts:
        items.append(ExampleTexts(topic, tuple(texts), vectors.astype("<f2").tobytes()))
    if unknown_count := int((~vectors.any(axis=1)).sum()):
        yield f"no document has any word of {format_count(unknown_count, 'example')}"
    replaced = old_items.intersection(
        item for kind in (Keywords, TypicalWords, ExampleTexts) for item in kind.select(state.knowledge)
    )
    transaction.update_knowledge(lambda item: None if item in replaced and item not in items else item)
    state.knowledge += [item for item in items if item not in state.knowledge]
    is_defined = len(missing) < len(code.keywords) or vectors.any() or _find_known_words(corpus, code.typical_words)
    candidates = [code.description, "" if is_defined else name.replace("_", " ")]
    description = next((text for text in candidates if text and corpus.embed_texts([text]).vectors.any()), "")
    if code.description and description != code.description:
        yield "no document has any word of its description"
    if not (is_defined or description or Examples.select(old_items)):
        yield "nothing in this corpus defines it"
    set_description(transaction, topic, description)
    if old_items != {item for item in Guide.select(state.knowledge) if item.topic == topic}:
        transaction.redefined_topics.add(topic)


def _find_known_words(corpus: Corpus, words: Iterable[str]) -> list[str]:
    terms = (word if word in corpus.word_ids else corpus.preprocessing.find_term(word) for word in words)
    return list(dict.fromkeys(term for term in terms if term in corpus.word_ids))


def _add_if_possible(transaction: EditTransaction, item: Knowledge) -> list[str]:
    """Add `item`, or else return the reason."""
    state, previous = transaction.state, list(transaction.state.knowledge)
    sample = copy(transaction.view)  # a rule can name the topics that this edit has added or named
    sample.topics, sample.names, sample.knowledge = state.topics, state.names, previous
    try:
        bound = item.bind(sample)
        if bound not in previous:
            constraints = compile_knowledge(transaction.corpus, [*previous, bound], state.topics, transaction.view.beta)
            if isinstance(bound, Rule) and bound.weight == math.inf:  # its conflicts appear only among the tokens
                (trial := state.copy()).knowledge = [*previous, bound]
                repair_assignments(trial, constraints, transaction.view)
            append_item(transaction, bound)
    except ValueError as error:
        return [f"{item.describe()}: {getattr(error, 'problem', str(error)).rstrip('.')}"]
    return []
