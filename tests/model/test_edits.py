import numpy as np
import pytest

import kdlda_widgets as kd

from ..planted import find_dominant_topic, generate_corpus, get_top_words, get_word_assignments


def list_descriptions(model):
    return list(model.satisfaction()["description"])


def test_moved_word_stays_in_target_without_cooccurring_words(model):
    source, target = find_dominant_topic(model, "a00"), find_dominant_topic(model, "b00")
    is_moved = get_word_assignments(model, "a00") == source
    model.move(["a00"], to=target).fit(1000)
    assert (get_word_assignments(model, "a00")[is_moved] == target).all()
    assert source not in get_word_assignments(model, "a00")
    assert "a00" in get_top_words(model, target)
    assert find_dominant_topic(model, "a01") != target


def test_move_keeps_tokens_outside_source_topic():
    documents = [["bank", "river", "water"] * 5, ["bank", "money", "loan"] * 5, ["ball", "goal"] * 7] * 40
    model = kd.TopicModel(kd.Corpus.from_tokens(documents), 3, 0.1)
    model.add([kd.TopicInSet([topic], words=[word]) for topic, word in enumerate(["river", "money", "ball"])]).fit(50)
    model.move(["bank"], to=2, source=0).fit(100)
    assert "bank" in get_top_words(model, 1, 3)
    assert "bank" in get_top_words(model, 2, 3)


def test_second_move_retracts_first_move(model):
    a, b, c = (find_dominant_topic(model, f"{theme}00") for theme in "abc")
    model.move("a03", to=b).move("a03", to=c)
    assert list_descriptions(model) == [f"a03 → topic {c}"]
    assert model.effect().retracted == [f"a03 → topic {b}"]
    assert not np.isin(get_word_assignments(model, "a03"), [a, b]).any()
    assert list_descriptions(model.move("a03", to=a)) == [f"a03 → topic {a}"]
    assert list_descriptions(model.undo()) == [f"a03 → topic {c}"]


def test_created_topic_attracts_cooccurring_words(corpus):
    model = kd.TopicModel(corpus, 1).fit(10)
    new_topic = model.create(["a00", "a01"])
    assert new_topic == 1
    assert {word[0] for word in get_top_words(model.fit(50), new_topic)} == {"a"}


def test_suggested_split_separates_merged_topics(model):
    mixed_topic, other_topic = find_dominant_topic(model, "a00"), find_dominant_topic(model, "b00")
    model.merge(mixed_topic, other_topic, sweeps=0).retract(model.knowledge, sweeps=0)
    first, second = model.suggest_split(mixed_topic)
    assert sorted("".join({word[0] for word in group}) for group in (first, second)) == ["a", "b"]
    new_topic = model.split(mixed_topic, first, second)
    assert new_topic == 6
    assert {word[0] for word in get_top_words(model, mixed_topic)} == {first[0][0]}
    assert {word[0] for word in get_top_words(model, new_topic)} == {second[0][0]}


def test_merge_combines_words_and_preserves_other_ids_and_names(model):
    a, b, c = (find_dominant_topic(model, f"{theme}00") for theme in "abc")
    before = get_top_words(model, c, 5)
    model.rename(c, "cats").rename(b, "bees").merge(a, b).fit(100)
    assert model.topics == [topic for topic in range(6) if topic != b]
    assert model.names == {c: "cats", a: "bees"}
    assert set(get_top_words(model, c, 5)) == set(before)
    assert {"a00", "b00"} <= set(get_top_words(model, a))
    assert list(model.topic_word.index) == list(model.document_topic.columns) == model.topics


def test_merge_retracts_earlier_split_and_split_can_be_repeated(model):
    a = find_dominant_topic(model, "a00")
    new_topic = model.split(a, ["a00", "a02"], ["a01", "a03"])
    model.merge(a, new_topic)
    assert model.effect().retracted == ["split a00, a02 | a01, a03"]
    assert model.split(a, ["a00"], ["a01"]) == new_topic + 1
    assert find_dominant_topic(model, "a00") != find_dominant_topic(model, "a01")


def test_isolate_removes_stop_words_from_other_topics():
    model = kd.TopicModel(generate_corpus(shared=0.3), 6, 0.1).fit(100)
    words = [f"z{number:02}" for number in range(30)]
    assert sum("z00" in get_top_words(model, topic) for topic in model.topics) > 1
    new_topic = model.isolate(words)
    model.fit(200)
    assert [topic for topic in model.topics if set(get_top_words(model, topic, 20)) & set(words)] == [new_topic]


def test_knowledge_is_remapped_by_merge_split_and_delete(model):
    a, b, c = (find_dominant_topic(model, f"{theme}00") for theme in "abc")
    model.add(kd.TopicInSet([b], words=["b05"]), kd.TopicInSet([b], words=["c05"], exclude=True)).move("d05", to=b)
    model.merge(a, b)
    assert [item.topics for item in model.knowledge[:3]] == [(a,)] * 3
    new_topic = model.split(a, ["a00"], ["b00"])
    assert [item.topics for item in model.knowledge[:3]] == [(a, new_topic)] * 3
    model.move("e05", to=c).delete(c)
    assert model.effect().retracted == [f"e05 → topic {c}"]
    assert set(model.assignments) == set(model.topics)


def test_locked_topic_keeps_exactly_its_tokens(model):
    a, b = find_dominant_topic(model, "a00"), find_dominant_topic(model, "b00")
    is_in_topic, words = model.assignments == a, model.topic_word.loc[a]
    model.lock(a).delete(b).fit(50)
    assert ((model.assignments == a) == is_in_topic).all()
    assert model.topic_word.loc[a].equals(words)
    assert ((model.unlock(a).fit(20).assignments == a) != is_in_topic).any()


def test_removals_keep_rows_and_positions_and_can_be_retracted(model, corpus):
    model.remove_words(["a00"]).remove_documents(corpus.metadata["year"] == 2003)
    is_removed = (corpus.words == corpus.word_ids["a00"]) | np.repeat(corpus.metadata["year"] == 2003, corpus.lengths)
    assert ((model.assignments == -1) == is_removed).all()
    assert (model.topic_word["a00"] == 0).all()
    assert np.allclose(model.topic_word.sum(axis=1), 1)
    assert len(model.document_topic) == len(corpus)
    position = int(np.flatnonzero(~is_removed)[-1])
    assert model.add(kd.TopicInSet([2], positions=[position])).assignments[position] == 2
    assert (model.retract(model.knowledge[:2]).assignments >= 0).all()
    assert "a00" in get_top_words(model, find_dominant_topic(model, "a01"))


def test_edits_on_unfitted_model_apply_at_first_fit(corpus):
    model = kd.TopicModel(corpus, 5).move(["a00"], to=4)
    created_topic, split_topic, isolated_topic = (
        model.create(["b00"]),
        model.split(0, ["c00"], ["d00"]),
        model.isolate(["e00"]),
    )
    assert model.sweeps == 0
    assert model.satisfaction()["satisfied"].isna().all()
    with pytest.raises(ValueError, match="not fitted"):
        model.top_words()
    model.fit(60)
    assert [find_dominant_topic(model, f"{theme}00") for theme in "abcde"] == [
        4,
        created_topic,
        0,
        split_topic,
        isolated_topic,
    ]


def test_knowledge_words_are_normalized_like_corpus():
    model = kd.TopicModel(kd.Corpus.from_texts(["the tax law"]), 2).add(kd.MustLink("Tax", "LAW"))
    assert model.knowledge == [kd.MustLink("tax", "law")]
    assert model.retract(kd.MustLink("TAX", "law")).knowledge == []


def test_soft_set_reports_partial_satisfaction(model):
    model.add(kd.TopicInSet([find_dominant_topic(model, "b00")], words=["a00"], strength=0.3))
    assert (
        model.satisfaction()["satisfied"][0]
        == (get_word_assignments(model, "a00") == find_dominant_topic(model, "b00")).mean()
        < 0.5
    )
