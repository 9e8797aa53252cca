import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.multitest import multipletests

import kdlda_widgets as kd
from kdlda_widgets.analysis.clusters import choose_clusters
from kdlda_widgets.analysis.formulas import create_formula
from kdlda_widgets.analysis.group_means import estimate_group_means
from kdlda_widgets.analysis.linear_model import LinearModel
from kdlda_widgets.charts.rendering import render_svg

from ..planted import find_dominant_topic


def make_speeches(seed=0, speaker_count=30, effect=0.3):
    """Speakers of unequal size, each with a favorite theme. Party B uses theme "a" more."""
    generator = np.random.default_rng(seed)
    speakers = np.repeat(np.arange(speaker_count), generator.integers(2, 30, speaker_count))
    parties, tastes = speakers % 2, generator.dirichlet([3, 3, 3], speaker_count)[speakers]
    mixtures = (1 - effect * parties[:, None]) * tastes + effect * parties[:, None] * [1, 0, 0]
    documents = [
        [
            f"{theme}{generator.integers(8):02}"
            for theme in generator.choice(list("abc"), 30, p=generator.dirichlet(mixture))
        ]
        for mixture in mixtures
    ]
    return documents, pd.DataFrame({
        "id": np.arange(speakers.size).astype(str), "speaker": speakers, "party": np.take(["A", "B"], parties),
        "party code": parties, "year": generator.integers(1990, 2020, speakers.size),
        "age": generator.uniform(30, 80, speakers.size), "weight": generator.uniform(0.2, 3, speakers.size),
    })  # fmt: skip


@pytest.fixture(scope="module")
def fitted():
    return kd.TopicModel(kd.Corpus.from_tokens(*make_speeches()), 3).fit(100)


def fit_with_columns(**columns):
    documents, metadata = make_speeches()
    return kd.TopicModel(kd.Corpus.from_tokens(documents, metadata.assign(**columns)), 3).fit(20)


@pytest.mark.parametrize("weights", [None, "weight"])
@pytest.mark.parametrize("cluster", ["speaker", None])
def test_estimates_and_errors_with_fixed_proportions_equal_statsmodels(fitted, cluster, weights):
    formula, data = "party * age + np.log(year)", fitted.corpus.metadata
    table = fitted.estimate_effects(formula, cluster, weights, draws=0)
    for topic, rows in table.set_index("term").groupby("topic"):
        regression = smf.wls(
            f"share ~ {formula}",
            data.assign(share=fitted.document_topic[topic]),
            weights=data[weights] if weights else 1,
        )
        expected = regression.fit(
            cov_type="cluster-crv3", cov_kwds={"groups": data[cluster] if cluster else data.index.to_numpy()}
        )
        assert rows["estimate"].to_dict() == pytest.approx(expected.params.drop("Intercept").to_dict())
        assert rows["standard_error"].to_dict() == pytest.approx(expected.bse.drop("Intercept").to_dict(), rel=1e-4)
    party = table[table["term"] == "party[T.B]"]
    assert party["p_adjusted"].tolist() == pytest.approx(multipletests(party["p_value"], method="fdr_bh")[1])


def test_planted_effect_is_found_without_changing_model(fitted):
    before = fitted.assignments.copy(), fitted.sweeps
    table = fitted.estimate_effects("Party + bs(year, df=4)")
    row = table.set_index(["term", "topic"]).loc["Party[T.B]", find_dominant_topic(fitted, "a00")]
    assert row["low"] < 0.2 < row["high"] and row["p_adjusted"] < 0.01
    assert (row["unit"], row["clusters"]) == ("speaker", 30)
    assert (fitted.assignments == before[0]).all() and fitted.sweeps == before[1]
    pd.testing.assert_frame_equal(table, fitted.estimate_effects("Party + bs(year, df=4)"))


def test_variance_between_draws_is_added():
    generator, clusters = np.random.default_rng(0), np.arange(50)
    matrix, draws = np.column_stack([np.ones(50), clusters % 2]), generator.random((4, 50, 1))
    fixed, pooled = (
        LinearModel(matrix, "ab", None, each).infer_contrasts(np.eye(2)[1:], clusters)
        for each in ([draws.mean(0)], draws)
    )
    between = (draws[:, 1::2].mean(axis=1) - draws[:, ::2].mean(axis=1)).var(ddof=1)
    assert pooled.standard_error.item() ** 2 == pytest.approx(fixed.standard_error.item() ** 2 + 1.25 * between)


def test_placebos_with_unequal_clusters_are_significant_at_nominal_rate():
    generator, p_values = np.random.default_rng(0), []
    clusters = np.repeat(np.arange(20), np.geomspace(2, 80, 20).astype(int))
    for _ in range(60):
        outcomes = generator.normal(size=(20, 30))[clusters] + generator.normal(size=(clusters.size, 30))
        matrix = np.column_stack([np.ones(clusters.size), generator.permutation(20)[clusters] % 2])
        p_values.append(LinearModel(matrix, "ab", None, [outcomes]).infer_contrasts(np.eye(2)[1:], clusters).p_value)
    assert 0.02 < (np.array(p_values) < 0.05).mean() < 0.08


@pytest.mark.parametrize(("column", "expected"), [("party", "speaker"), ("speaker", None), ("age", None), ("id", None)])
def test_default_cluster_is_coarsest_column_within_which_grouping_is_constant(fitted, column, expected):
    assert choose_clusters(fitted.corpus, fitted.corpus.metadata[[column]]).name == expected


def test_default_cluster_tolerates_few_exceptions_but_not_rare_group():
    documents, metadata = make_speeches()
    metadata.loc[0, "party"], metadata["rare"] = "B", metadata.index % 50 == 0
    corpus = kd.Corpus.from_tokens(documents, metadata.drop(columns="party code"))
    assert [choose_clusters(corpus, metadata[[name]]).name for name in ("party", "rare")] == ["speaker", None]


def test_term_keeps_own_clusters_if_they_cut_across_coarsest():
    table = fit_with_columns(
        decade=lambda data: data["year"] // 2 % 2 == 0, period=lambda data: data["year"] // 2
    ).estimate_effects("party + decade")
    assert table.groupby("term")["unit"].first().to_dict() == {"decade[T.True]": "period", "party[T.B]": "speaker"}


def test_level_with_one_cluster_has_no_interval():
    model = fit_with_columns(party=lambda data: data["party"].mask(data["speaker"] == 3, "C"))
    has_interval = model.estimate_effects("party + age").groupby("term")["low"].count()
    assert has_interval.to_dict() == {"age": 3, "party[T.B]": 3, "party[T.C]": 0}


def test_missing_values_text_dates_and_odd_names_are_handled():
    name = "__import__('os').getcwd() `when`"
    model = fit_with_columns(**{
        name: lambda data: data["year"].astype(str) + "-06-15", "age group": lambda data: data["party"].mask(data.index < 10, " "),
        "weight": lambda data: data["weight"].mask(data.index == 20),
    })  # fmt: skip
    table = model.estimate_effects("`age group`", weights="weight", draws=0)
    assert (set(table["term"]), set(table["documents"])) == ({"age group[T.B]"}, {len(model.corpus) - 11})
    by_date, by_year = (
        model.estimate_effects(each, None, draws=0) for each in (create_formula(model.corpus, [name]), "year")
    )
    assert set(by_date["term"]) == {name} and by_date["estimate"].tolist() == pytest.approx(
        by_year["estimate"], abs=1e-5
    )


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("partie", {}, "partie"), ("share ~ party", {}, "only the covariates"), ("party +", {}, "invalid"), ("id", {}, "cluster="),
        ("party + `party code`", {}, "follows from"), ("1", {}, "no column"), (["party"], {}, "only the covariates"),
        ("bs(yaer, df=4) + party", {}, "yaer"), ("party", {"weights": "party"}, "must be numbers"),
        ("party", {"cluster": "speakers"}, "speakers"),
    ],
)  # fmt: skip
def test_invalid_regression_names_its_cause(fitted, formula, options, message):
    with pytest.raises(ValueError, match=message):
        fitted.estimate_effects(formula, **options)


def test_fitted_curves_equal_statsmodels_predictions_at_mean_of_other_covariates(fitted):
    curves, data = fitted.predict_prevalence("party * year + age", "year", "party", draws=0), fitted.corpus.metadata
    result = smf.ols("share ~ party * year + age", data.assign(share=fitted.document_topic[0])).fit()
    rows = curves[curves["topic"] == 0]
    expected = result.predict(pd.DataFrame({"party": rows["group"], "year": rows["value"], "age": data["age"].mean()}))
    assert rows["share"].tolist() == pytest.approx(expected.tolist()) and (rows["low"] < rows["share"]).all()
    assert "30 clusters by speaker" in render_svg(kd.charts.trend_chart(fitted, curves))


def test_check_effects_confirms_planted_effect_only(fitted):
    table = kd.check_effects(fitted, "party + age", seeds=2, sweeps=100).set_index(["term", "topic"], drop=False)
    row = table.loc["party[T.B]", find_dominant_topic(fitted, "a00")]
    assert row["holds"] and row["seeds_agreeing"] == 2 and row["smallest"] == pytest.approx(row["estimate"], abs=0.02)
    assert not table.loc["age", "holds"].any()
    table = table.reset_index(drop=True)
    assert all(
        text in kd.export.methods(fitted, table) for text in ("30 clusters by speaker", "A as the reference", "2 fits")
    )
    assert "Effect of party = B" in render_svg(kd.charts.forest_chart(fitted, table))


def test_group_means_are_weighted_and_equal_clusters_give_t_interval():
    values, weights = np.random.default_rng(0).uniform(0.4, 0.6, (24, 1)), np.arange(24.0)
    groups, clusters = np.repeat([0, 1], [20, 4]), np.arange(24) // 4
    _, lows, highs, counts = estimate_group_means(values, groups, clusters, None)
    means = values[:20].reshape(5, 4).mean(axis=1)
    assert (lows[0, 0], highs[0, 0]) == pytest.approx(stats.t.interval(0.95, 4, means.mean(), stats.sem(means)))
    assert (lows[1, 0], highs[1, 0], counts.tolist()) == (0, 1, [5, 1])
    assert estimate_group_means(values, groups, clusters, weights)[0][0, 0] == pytest.approx(
        np.average(values[:20, 0], weights=weights[:20])
    )
