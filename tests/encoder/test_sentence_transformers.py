"""A real encoder. `make test-encoder` runs this, since it installs PyTorch and downloads the model."""

import kdlda_widgets as kd

TEXTS = [
    "My parcel never arrived", "The courier came three days late", "Shipping took forever",
    "Far too expensive", "The price went up again", "I was charged twice",
    "Thank you for asking. " * 60 + "The package was lost in the mail, and delivery never happened. " * 120,
]  # fmt: skip


def test_descriptions_match_documents_that_share_no_word(tmp_path, monkeypatch):
    monkeypatch.setenv("KDLDA_CACHE_DIR", str(tmp_path))
    model = kd.TopicModel(kd.Corpus.from_texts(TEXTS).embed_documents("sentence-transformers/all-MiniLM-L6-v2"), 2)
    model.describe_topic(0, "postal delays").describe_topic(1, "high costs").fit().save(tmp_path / "model.kdlda")
    assert model.document_topic.idxmax(axis=1).tolist() == [0, 0, 0, 1, 1, 1, 0]
    loaded = kd.load(tmp_path / "model.kdlda")
    assert loaded.transform(["overpriced", "postman delayed"]).idxmax(axis=1).tolist() == [1, 0]
