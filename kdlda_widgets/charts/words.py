"""A topic's words, in the topic against the whole corpus."""

from typing import Any

import altair as alt

from ..model import TopicModel
from .rows import create_word_rows
from .templates import GRAY, TOPIC_COLOR, create_chart, register_template


@register_template("words")
def _draw_words(base: alt.Chart) -> Any:
    y = alt.Y("word:N", title=None, sort=alt.EncodingSortField("rank", "min")).axis(labelLimit=130, minExtent=80)
    titles = {"in_topic:Q": "in this topic", "in_corpus:Q": "in the corpus"}
    counts = [alt.Tooltip(field, title=title, format=",.0f") for field, title in titles.items()]
    base = base.encode(y, tooltip=[alt.Tooltip("word:N"), *counts])
    # Stacked bars with round corners become a group for each word, which Vega keeps after the word has gone.
    x = alt.X("in_corpus:Q", title=["tokens in this topic (colour)", "and in the corpus (grey)"], stack=None)
    corpus_bars = base.mark_bar(color=GRAY, opacity=0.28, cornerRadiusEnd=2).encode(x.axis(format="~s", tickCount=4))
    topic_bars = base.mark_bar(cornerRadiusEnd=2).encode(alt.X("in_topic:Q", stack=None), TOPIC_COLOR)
    return (corpus_bars + topic_bars).properties(height=alt.Step(19))


def word_chart(model: TopicModel, topic: int | str, n: int = 20, distinctiveness: float = 0.0) -> Any:
    """A topic's top words, with their counts in the topic and in the corpus.

    Parameters
    ----------
    model : TopicModel
        A fitted model.
    topic : int or str
        The topic's id or name.
    n : int
        The number of words.
    distinctiveness : float
        From 0, the most frequent words, to 1, those most particular to the topic.
    """
    with model.read_view() as view:
        topic = view.find_topic(topic)
        return create_chart(_draw_words, create_word_rows(model, topic, n, distinctiveness), view.get_name(topic))
