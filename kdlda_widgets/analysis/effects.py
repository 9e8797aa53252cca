"""Regressions of the topics' shares on covariates: effects, and fitted curves."""

from collections.abc import Hashable
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
lazy from statsmodels.stats.multitest import multipletests

from .._validation import validate_integer
from ..corpus import Corpus
from ..corpus.latent_semantics import sample_rows
from ..inference.arrays import Array
from ..io.adapters import find_column
from .clusters import Clusters, choose_clusters, encode_values, is_nested, read_weights
from .columns import read_column
from .formulas import YEAR_SECONDS, Design, build_design, format_formula
from .linear_model import Inference, LinearModel
from .proportions import estimate_theta
from .view import ModelView

DRAW_COUNT = 20
_CURVE_POINT_COUNT, _MAX_AVERAGED_ROWS, _MAX_CURVE_COUNT = 50, 200, 20


class _Fit(NamedTuple):
    design: Design
    model: LinearModel
    weights: Array | None
    attributes: dict[str, Any]  # for the result's `attrs`


def estimate_effects(
    view: ModelView, formula: Any, cluster: Any = "auto", weights: Any = None, draws: int = DRAW_COUNT
) -> pd.DataFrame:
    """Regress each topic's share of a document on covariates: a row for each term and topic, without the intercept.

    The columns are topic, name, term, estimate, standard_error, low, high (95%), p_value, p_adjusted (for the false
    discovery rate over the topics), degrees_of_freedom, unit, clusters and documents. The model is not changed.

    Parameters
    ----------
    formula : str
        Metadata columns in Formulaic's syntax, such as "party + bs(year, df=4)" or "party * year". It runs as Python.
    cluster : "auto", None, column name or Series
        The independent units. "auto" takes the coarsest column within which a covariate is constant; None takes rows.
    weights : column name or Series, optional
        Survey weights.
    draws : int
        The number of samples of the assignments. With 0, `document_topic` is taken as fixed.
    """
    fit, tables = _fit_model(view, formula, weights, draws), []
    design, groups = fit.design, dict[str | None, tuple[Clusters, list[int]]]()
    for index, clusters in _choose_term_clusters(view.corpus, design, cluster).items():
        groups.setdefault(clusters.name, (clusters, []))[1].append(index)
    for clusters, indices in groups.values():
        inference = fit.model.infer_contrasts(np.eye(len(design.names))[indices], clusters.codes[design.is_used])
        tables.append(
            _create_table(view, pd.DataFrame({"term": np.take(design.names, indices)}, indices), inference, clusters)
        )
    table = pd.concat(tables).sort_index(kind="stable").reset_index(drop=True)
    adjusted = table.groupby("term")["p_value"].transform(
        lambda values: multipletests(values.fillna(1), method="fdr_bh")[1]
    )
    table.insert(table.columns.tolist().index("p_value") + 1, "p_adjusted", adjusted.where(table["p_value"].notna()))
    return _set_attributes(
        table.assign(documents=int(design.is_used.sum())), fit, [each for each, _ in groups.values()]
    )


def predict_prevalence(
    view: ModelView,
    formula: Any,
    over: Hashable,
    by: Hashable | None = None,
    cluster: Any = "auto",
    weights: Any = None,
    draws: int = DRAW_COUNT,
) -> pd.DataFrame:
    """Fitted shares along one covariate, averaged over the others: topic, name, value, group, share, low and high.

    Parameters
    ----------
    formula : str
        As in `estimate_effects`, such as "party + bs(year, df=4)".
    over : column name
        A covariate of the formula. A number or date gives up to 50 values, within the range of each group.
    by : column name, optional
        Another covariate, for each of whose values there is a curve.
    cluster : "auto", None, column name or Series
        The independent units. "auto" takes the coarsest column within which a covariate is constant; None takes rows.
    weights : column name or Series, optional
        Survey weights.
    draws : int
        The number of samples of the assignments. With 0, `document_topic` is taken as fixed.
    """
    fit = _fit_model(view, formula, weights, draws)
    design, data = fit.design, fit.design.covariates[fit.design.is_used]
    names = [_find_variable(view.corpus, design, name) for name in ([over] if by is None else [over, by])]
    if by is not None and (count := data[names[1]].nunique()) > _MAX_CURVE_COUNT:
        raise ValueError(f"by={by!r} has {count:,} values; the limit is {_MAX_CURVE_COUNT}.")
    groups = [((), data)] if by is None else data.groupby(names[1:], observed=True)
    points = [(value, *key) for key, rows in groups for value in _list_curve_values(rows[names[0]])]
    grid, rows = pd.DataFrame(points, columns=names), sample_rows(len(data), _MAX_AVERAGED_ROWS)
    pairs = np.array(list(product(range(len(grid)), rows)))
    cases = data.iloc[pairs[:, 1]].reset_index(drop=True)
    cases = cases.assign(**{name: grid[name].iloc[pairs[:, 0]].astype(data[name].dtype).array for name in names})
    row_weights = None if fit.weights is None else fit.weights[design.is_used][rows]
    contrasts = np.average(design.build_rows(cases).reshape(len(grid), rows.size, -1), 1, row_weights)
    # Terms that do not change along the grid have exact means.
    is_constant = [not variables & set(names) for variables in design.variables]
    all_weights = None if fit.weights is None else fit.weights[design.is_used]
    contrasts[:, is_constant] = np.average(design.matrix[:, is_constant], 0, all_weights)
    clusters = min(_choose_term_clusters(view.corpus, design, cluster).values(), key=lambda each: each.count)
    grid = grid.set_axis(["value", "group"][: len(names)], axis=1)
    if names[0] in design.date_variables:
        grid["value"] = ((grid["value"] - 1970) * YEAR_SECONDS).round().astype("int64").astype("datetime64[s]")
    table = _create_table(view, grid, fit.model.infer_contrasts(contrasts, clusters.codes[design.is_used]), clusters)
    table = table.rename(columns={"estimate": "share"}).drop(columns="p_value").reset_index(drop=True)
    table[["share", "low", "high"]] = table[["share", "low", "high"]].clip(0, 1)
    return _set_attributes(table, fit, [clusters])


def _fit_model(view: ModelView, formula: Any, weights: Any, draws: int) -> _Fit:
    draw_count, row_weights = validate_integer(draws, "draws", 0, 1000), read_weights(view.corpus, weights)
    draw_count *= view.method == "gibbs"  # MAP has one solution, not a distribution
    design = build_design(
        view.corpus, formula, (view.main_topics >= 0) & (True if row_weights is None else row_weights > 0)
    )
    shares = view.iterate_draws(draw_count) if draw_count else [estimate_theta(view)]
    used_weights = None if row_weights is None else row_weights[design.is_used]
    model = LinearModel(design.matrix, design.names, used_weights, (each[design.is_used] for each in shares))
    attributes = {
        "formula": format_formula(formula), "draws": draw_count, "documents": int(design.is_used.sum()),
        "weights": None if weights is None else str(read_column(view.corpus, weights, "weights").name),
        "references": {design.labels[name]: level for name, level in design.list_reference_levels().items()},
    }  # fmt: skip
    return _Fit(design, model, row_weights, attributes)


def _choose_term_clusters(corpus: Corpus, design: Design, cluster: Any) -> dict[int, Clusters]:
    """By coefficient: the coarsest of the covariates' clusters, unless its own covariate's cut across those."""
    covariates, is_used, by_variable = design.covariates, design.is_used, {}
    for name in covariates:
        parameter_count = 1 + sum(variables == {name} for variables in design.variables)
        column = covariates[[name]].rename(columns=design.labels)
        by_variable[name] = choose_clusters(corpus, column, cluster, is_used, max(parameter_count, 2))
    coarsest = min(by_variable.values(), key=lambda each: each.count)
    if coarsest.count < 2:
        raise ValueError(f"cluster has {coarsest.count} value among the documents; intervals need at least 2.")
    for name, own in by_variable.items():
        groups = encode_values(pd.Series(coarsest.codes[is_used]))
        by_variable[name] = coarsest if is_nested(own.codes[is_used], groups) else own
    return {
        index: min((by_variable[name] for name in sorted(variables)), key=lambda each: each.count)
        for index, variables in enumerate(design.variables)
        if variables
    }


def _find_variable(corpus: Corpus, design: Design, column: Hashable) -> str:
    label = str(find_column(corpus.metadata, column))
    if (name := next((name for name, other in design.labels.items() if other == label), None)) is None:
        raise ValueError(f"The column {label!r} is not in the formula, which has {', '.join(design.labels.values())}.")
    return name


def _list_curve_values(column: pd.Series) -> list[Any]:
    if column.dtype == "category" or column.nunique() <= _CURVE_POINT_COUNT:
        return column.drop_duplicates().sort_values().tolist()
    # Observed values only, since a number may be used as a category.
    values = np.unique(column)
    targets = np.linspace(values[0], values[-1], _CURVE_POINT_COUNT)
    return np.unique(values[np.searchsorted(values, targets).clip(max=values.size - 1)]).tolist()


def _create_table(view: ModelView, keys: pd.DataFrame, inference: Inference, clusters: Clusters) -> pd.DataFrame:
    """A row for each row of `keys` and each topic."""
    table = keys.loc[keys.index.repeat(len(view.topics))]
    table.insert(0, "topic", np.tile(view.topics, len(keys)))
    table.insert(1, "name", [view.names.get(topic, "") for topic in view.topics] * len(keys))
    values = {name: array.ravel() for name, array in inference._asdict().items()}
    return table.assign(**values, unit=clusters.name or "document", clusters=clusters.count)


def _set_attributes(table: pd.DataFrame, fit: _Fit, clusterings: list[Clusters]) -> pd.DataFrame:
    coarsest = min(clusterings, key=lambda each: each.count)
    units = " or ".join(each.describe() for each in clusterings)
    table.attrs = {**fit.attributes, "cluster": coarsest.name, "cluster_count": coarsest.count, "units": units}  # type: ignore[dict-item]
    return table
