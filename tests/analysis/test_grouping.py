import io

import numpy as np
import pandas as pd
import pytest

import kdlda_widgets as kd
from kdlda_widgets.analysis.grouping import classify_column, create_grouping

from ..samples import fit_model, fit_two_topics, make_frame

GENERATOR = np.random.default_rng(0)
BILLS = np.repeat(GENERATOR.choice(650, 50, replace=False), 8)


def list_labels(values, period=None, name="value"):
    grouping = create_grouping(pd.Series(values, name=name), period)
    return grouping.format_labels(pd.factorize(grouping.values, sort=True)[1])


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("bill", BILLS, "id"),
        ("bill", [*BILLS, np.nan], "id"),
        ("member", np.repeat(np.arange(400_001, 400_100), 3), "id"),
        ("StoreID", [1, 2, 3], "id"),
        ("order no.", range(99), "id"),
        ("respondent", range(99), "id"),
        ("zip_code", [10001, 94110], "id"),
        ("number of orders", range(99), "number"),
        ("week_number", range(52), "number"),
        ("paid", range(99), "number"),
        ("elected", np.repeat([1801, *range(1804, 2000, 7)], 5), "number"),
        ("salary", np.repeat(range(20_000, 90_000, 1000), 5), "number"),
        ("retweets", GENERATOR.lognormal(3, 2, 2000).astype(int), "number"),
        ("bill", GENERATOR.uniform(5, 90, 200).round(2), "number"),
        ("answered", [True, False], "category"),
    ],
)
def test_ids_are_distinguished_from_quantities(name, values, kind):
    assert classify_column(pd.Series(values, name=name)) == kind


def test_ids_are_binned_only_on_request():
    assert list_labels([*BILLS, np.nan], name="bill") == list(map(str, np.unique(BILLS)))
    assert len(list_labels(BILLS, 100, "bill")) == 7


@pytest.mark.parametrize(
    ("values", "period", "expected"),
    [
        (range(18, 90), None, ["15\N{EN DASH}19", "20\N{EN DASH}24"]),
        ([*range(18, 90), np.nan], None, ["15\N{EN DASH}19", "20\N{EN DASH}24"]),
        ([-7, -1], 5, ["-10 to -6", "-5 to -1"]),
        ([0.3, 0.6, np.inf], 0.25, ["0.25 to <0.5", "0.5 to <0.75"]),
        (np.float32([0.1, 0.2]), None, ["0.1", "0.2"]),
        (np.uint64([2**63, 2**63 + 1]), 1, [str(2**63), str(2**63 + 1)]),
        ([2021.0, 2022.0], None, ["2021", "2022"]),
        ([1999, 2000], "decade", ["1990\N{EN DASH}1999", "2000\N{EN DASH}2009"]),
    ],
)
def test_bins_are_labelled_as_ranges(values, period, expected):
    assert list_labels(values, period)[:2] == expected


@pytest.mark.parametrize(
    ("period", "expected"),
    [
        ("day", "2023-08-16"), ("week", "2023-08-14 to 2023-08-20"), ("Months", "Aug 2023"), ("ME", "Aug 2023"),
        ("MS", "Aug 2023"), ("quarter", "2023 Q3"), ("A", "2023"), ("decade", "2020\N{EN DASH}2029"),
        ("3Y", "2022\N{EN DASH}2024"), ("6M", "Jul 2023 to Dec 2023"), ("Y-JUN", "Jul 2023 to Jun 2024"),
        ("h", "2023-08-16 23:00"),
    ],
)  # fmt: skip
def test_periods_use_local_time(period, expected):
    assert list_labels(pd.to_datetime(["2023-08-16 23:30-05:00", None]), period) == [expected]


@pytest.mark.parametrize(
    ("by", "period"),
    [("day", 5), ("day", "fortnight"), ("day", "ms"), ("day", "W-XYZ"), ("day", "QS-APR"), ("age", "year"), ("age", 0),
     ("age", float("nan")), ("age", True), ("team", "month"), ("team", 2)],
)  # fmt: skip
def test_inapplicable_period_is_rejected(by, period):
    model = fit_two_topics(day=pd.date_range("2024", periods=60), age=range(60), team=["a", "b"] * 30)
    with pytest.raises(ValueError, match="period"):
        model.prevalence(by, period=period)


@pytest.mark.parametrize("date_format", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y %H:%M", "%d %B %Y"])
def test_text_dates_from_read_csv_are_grouped_by_period(date_format):
    dates = pd.date_range("2024-01-01", periods=200, freq="2D")
    frame = pd.read_csv(io.StringIO(make_frame().assign(id=range(200), day=dates.strftime(date_format)).to_csv()))
    model = fit_model(frame)
    assert model.prevalence("day", 0)["documents"].tolist() == pd.Series(1, dates).resample("MS").sum().tolist()
    assert kd.export.list_grouping_columns(model) == ["day", "year"]


def test_ambiguous_text_dates_are_rejected():
    model = fit_two_topics(day=["01/02/2024", "03/04/2024"] * 30)
    with pytest.raises(ValueError, match="day or the month first"):
        model.prevalence("day")
    assert kd.export.list_grouping_columns(model) == []


@pytest.mark.parametrize(
    ("start", "period", "unit"), [(1900, "decade", "x"), (1900, 2, "document"), (20, 10, "document")]
)
def test_years_are_the_clusters_of_long_periods(start, period, unit):
    model = fit_model(make_frame().drop(columns="year").assign(x=start + np.arange(200) // 5))
    assert set(model.prevalence("x", period=period)["unit"]) == {unit}


def test_two_columns_with_weights_match_pandas():
    generator = np.random.default_rng(1)
    frame = make_frame().assign(team=generator.choice(["a", "b", None], 200), weight=generator.integers(0, 4, 200))
    model = fit_model(frame := frame.set_axis(np.arange(200) + 1000))
    table = model.prevalence([frame["team"].iloc[::-1], "year"], 1, None, "weight", 5)
    used = frame.assign(share=model.document_topic[1], start=frame["year"] // 5 * 5).query("weight > 0")
    groups = used.groupby(["team", "start"])
    expected = groups.apply(lambda rows: np.average(rows["share"], weights=rows["weight"]))
    assert list(zip(table["group"], table["second_group"], strict=True)) == expected.index.tolist()
    assert table["share"].tolist() == pytest.approx(expected.tolist())
    assert table["documents"].tolist() == table["clusters"].tolist() == groups.size().tolist()


@pytest.mark.parametrize("by", [[], ["team"] * 2, ["team", "empty", "team"]])
def test_invalid_columns_are_rejected(by):
    with pytest.raises(ValueError, match="by "):
        fit_two_topics(team=["a", "b"] * 30, empty=None).prevalence(by)


@pytest.mark.parametrize("value", [None, np.nan, pd.NaT])
def test_column_without_values_gives_no_groups(value):
    with pytest.raises(ValueError, match="No document"):
        fit_two_topics(empty=value).prevalence("empty")
