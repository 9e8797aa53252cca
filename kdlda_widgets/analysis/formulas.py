"""Builds a regression's design matrix from a formula over the corpus's metadata."""

import re
from collections.abc import Hashable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
lazy import formulaic

from ..corpus import Corpus
from ..inference.arrays import Array
from ..io.adapters import find_column
from .columns import read_column
from .grouping import classify_column

YEAR_SECONDS = 31_556_952
MAX_TERM_COUNT, _MAX_DESIGN_CELLS = 300, 200_000_000
_NAME = re.compile(
    r"""Q\(["'](?P<quoted>.+?)["']\)|`(?P<escaped>.+?)`|".*?"|'.*?'|(?<![\w.])(?P<plain>\w++)(?!\(|\s*=[^=])"""
)
_SPLINE_DEGREES_OF_FREEDOM, _MIN_SPLINE_VALUE_COUNT = 4, 10


class AliasedFormula(NamedTuple):
    """A formula whose text has no column's name, since formulas are evaluated as Python."""

    text: str
    columns: Mapping[str, Hashable]  # by alias


class Design(NamedTuple):
    matrix: Array  # (rows in use, coefficients)
    names: list[str]  # of the coefficients
    variables: list[set[str]]  # that each coefficient depends on; none for the intercept
    covariates: pd.DataFrame  # by variable, for every row; dates are fractional years
    labels: dict[str, str]  # by variable: its column's name
    is_used: Array
    date_variables: set[str]
    specification: Any

    def list_reference_levels(self) -> dict[str, str]:
        """For each categorical variable in treatment coding, the level that has no coefficient."""
        references: dict[str, str] = {}
        for name, column in self.covariates.select_dtypes("category").items():
            terms = [term for term, variables in zip(self.names, self.variables, strict=True) if variables == {name}]
            levels = [level for level in column.cat.categories if not any(f"[T.{level}]" in term for term in terms)]
            references |= {str(name): str(levels[0])} if len(levels) == 1 else {}
        return references

    def build_rows(self, covariates: pd.DataFrame) -> Array:
        """The design matrix for other values, with the same levels and spline knots."""
        return np.asarray(self.specification.get_model_matrix(covariates, context={}), float)


def create_formula(corpus: Corpus, columns: Sequence[Hashable]) -> AliasedFormula:
    """The first column, controlled for the others. A numeric control with many values becomes a spline."""
    aliases = {f"column_{index}_": name for index, name in enumerate(dict.fromkeys(columns))}
    terms: list[str] = []
    for alias, name in aliases.items():
        kind = classify_column(values := read_column(corpus, name))
        is_spline = terms and kind in ("number", "date") and values.nunique() >= _MIN_SPLINE_VALUE_COUNT
        terms.append(
            f"bs({alias}, df={_SPLINE_DEGREES_OF_FREEDOM})" if is_spline else f"C({alias})" if kind == "id" else alias
        )
    return AliasedFormula(" + ".join(terms), aliases)


def format_formula(formula: str | AliasedFormula) -> str:
    return formula if isinstance(formula, str) else _restore_names(formula.columns, formula.text)


def _restore_names(aliases: Mapping[str, Hashable], text: str) -> str:
    return re.sub(r"column_\d+_", lambda match: str(aliases.get(match[0], match[0])), text)


def build_design(corpus: Corpus, formula: str | AliasedFormula, is_used: Array) -> Design:
    """Rows that lack a value of any variable are left out."""
    text, aliases = formula if isinstance(formula, AliasedFormula) else (formula, {})
    if not isinstance(text, str) or "~" in (text := text.strip().removeprefix("~")):
        raise ValueError(f'formula lists only the covariates, such as "party + bs(year, df=4)"; not {text!r:.80}.')
    restore_names = partial(_restore_names, aliases)
    try:
        parsed: Any = formulaic.Formula(text)
        names_by_term = {term: [_list_variables(factor, corpus, aliases) for factor in term.factors] for term in parsed}
        used_names = (name for factors in names_by_term.values() for names in factors for name in names)
        columns = {name: find_column(corpus.metadata, aliases.get(name, name)) for name in used_names}
        if not columns:
            raise ValueError(f"formula {text!r} names no column.")
        values = {name: read_column(corpus, key) for name, key in columns.items()}
        covariates = pd.DataFrame({name: _convert_covariate(column) for name, column in values.items()})
        is_used = is_used & covariates.notna().all(axis=1).to_numpy()
        data = _select_rows(covariates, is_used, columns)
        _check_size(names_by_term, data, restore_names)
        matrix = parsed.get_model_matrix(data, context={}, na_action="raise")
    except (formulaic.errors.FormulaicError, SyntaxError) as error:
        hint = "Write a name with spaces in backticks, as `age group`."
        raise ValueError(f"formula {restore_names(text)!r} is invalid: {str(error).splitlines()[0]} {hint}") from error
    specification, names = matrix.model_spec, list(map(restore_names, matrix.columns))
    variables = [
        set[str]().union(*names_by_term[term]) for term, indices in specification.term_indices.items() for _ in indices
    ]
    if not np.isfinite(array := np.asarray(matrix, float)).all():
        raise ValueError(f"The term {names[np.isfinite(array).all(axis=0).argmin()]} is not finite in every row.")
    dates = {name for name, column in values.items() if _has_dates(column)}
    labels = {name: str(key) for name, key in columns.items()}
    return Design(array, names, variables, data.reindex(covariates.index), labels, is_used, dates, specification)


def _infer_cell_type(column: pd.Series) -> str:
    return pd.api.types.infer_dtype(column.dropna().astype(object) if column.dtype.kind == "O" else column)


def _has_dates(column: pd.Series) -> bool:
    return column.dtype.kind == "M" or _infer_cell_type(column) in ("date", "datetime", "period")


def _convert_covariate(column: pd.Series) -> pd.Series:
    """Floats, or else categories with text labels."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.rename_categories(str).cat.as_unordered()
    if _has_dates(column):
        column = column.dt.start_time if isinstance(column.dtype, pd.PeriodDtype) else column
        times = pd.to_datetime(column, utc=True).dt.tz_localize(None).astype("datetime64[s]")
        return 1970 + (times - np.datetime64(0, "s")).dt.total_seconds() / YEAR_SECONDS
    if _infer_cell_type(column) in ("integer", "floating", "mixed-integer-float", "decimal"):
        return pd.to_numeric(column.astype(object)).astype(float).replace([np.inf, -np.inf], np.nan)
    return column.astype(object).map(lambda value: str(value).strip() or None, na_action="ignore").astype("category")


def _select_rows(covariates: pd.DataFrame, is_used: Array, columns: Mapping[str, Hashable]) -> pd.DataFrame:
    data = covariates[is_used].apply(lambda c: c.cat.remove_unused_categories() if c.dtype == "category" else c)
    for name, column in data.items():
        if (value_count := column.nunique()) < 2:
            raise ValueError(
                f"The column {columns[str(name)]!r} has {value_count} distinct values among the {len(data):,} documents "
                "that have every covariate; an effect needs at least 2."
            )
    return data


def _list_variables(factor: Any, corpus: Corpus, aliases: Mapping[str, Hashable]) -> list[str]:
    """The columns that a factor reads. Formulaic's `required_variables` omits the arguments of splines."""
    if factor.eval_method.value != "python":
        return [factor.expr] if factor.eval_method.value == "lookup" else []
    known_names = {*aliases, *(str(name).strip().casefold() for name in corpus.metadata.columns)}
    names = (match["quoted"] or match["escaped"] or match["plain"] for match in _NAME.finditer(factor.expr))
    return [name for name in names if name and name.strip().casefold() in known_names]


def _check_size(names_by_term: Mapping[Any, list[list[str]]], data: pd.DataFrame, restore_names: Any) -> None:
    """Refuse an id column before its matrix is built."""
    for term, factor_names in names_by_term.items():
        widths = [
            data[name].nunique()
            for factor, names in zip(term.factors, factor_names, strict=True)
            for name in names
            if factor.expr.startswith("C(") or (factor.expr == name and data[name].dtype == "category")
        ]
        if (width := np.prod(widths, dtype=float)) > MAX_TERM_COUNT or width * len(data) > _MAX_DESIGN_CELLS:
            raise ValueError(
                f"The term {restore_names(str(term))} has {width:,.0f} levels. The limits are {MAX_TERM_COUNT} levels, "
                f"and {_MAX_DESIGN_CELLS:,} levels × documents. If it is an id, pass it as cluster=."
            )
