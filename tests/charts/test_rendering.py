import altair as alt
import pytest

import kdlda_widgets as kd

from ..samples import fit_special_text_model


@pytest.fixture(scope="module")
def model():
    return fit_special_text_model()


def test_charts_are_altair_and_render_offline(model, tmp_path):
    for chart in (
        kd.charts.topic_map(model),
        kd.charts.quality_chart(model),
        kd.charts.share_chart(model),
        kd.charts.word_spread(model, "cats"),
        kd.charts.prevalence_chart(model, "day"),
    ):
        assert isinstance(chart, alt.TopLevelMixin)
        assert chart.to_dict()
        assert chart.properties(width=200)._repr_mimebundle_()["image/svg+xml"].startswith("<svg")
    chart.save(tmp_path / "a.png")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
