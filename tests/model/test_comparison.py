import dask.dataframe
import joblib
import pandas as pd
import pytest
from dask.distributed import Client, LocalCluster

import kdlda_widgets as kd

from ..planted import find_dominant_topic, generate_documents

DOCUMENTS, _ = generate_documents()
TEXTS = [" ".join(tokens) for tokens in DOCUMENTS]


@pytest.mark.slow
def test_comparisons_identify_topic_count_stability_and_harmful_edit(model, corpus):
    table = kd.compare_topic_counts(corpus, [2, 6], sweeps=60)
    assert table["perplexity"].idxmin() == table["coherence"].idxmax() == 6
    assert table.loc[6, "frontier"]
    assert table["coherence"].between(table["coherence_low"] - 1e-9, table["coherence_high"] + 1e-9).all()
    assert (table["perplexity_low"] < table["perplexity_high"]).any()
    for columns in (table.columns, ["coherence", "perplexity"]):
        svg = kd.charts.topic_count_chart(table[columns])._repr_mimebundle_()["image/svg+xml"]
        assert ("better on both" in svg) == ("frontier" in columns)
    assert kd.stability(model, 2, 80).median() > 0.9
    difference = kd.compare_unguided(model.move(["a00", "c00"], to=find_dominant_topic(model, "b00")), DOCUMENTS[:50])[
        "difference"
    ]
    assert difference["log_likelihood"] < 0 < difference["perplexity"]


@pytest.mark.slow
def test_stability_and_transform_match_local_results_on_dask_cluster(model):
    frame = pd.DataFrame({"body": TEXTS, "n": 1})
    with (
        LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        with joblib.parallel_config("dask"):
            remote_stability = kd.stability(model, 2, 20)
        assert client.run(lambda: "kdlda_widgets.model.comparison" in __import__("sys").modules).popitem()[1]
        lazy_proportions = model.transform(dask.dataframe.from_pandas(frame, npartitions=4), "body")
        assert lazy_proportions.npartitions == 4
        pd.testing.assert_frame_equal(lazy_proportions.compute(), model.transform(frame, "body"))
    assert remote_stability.equals(kd.stability(model, 2, 20))
