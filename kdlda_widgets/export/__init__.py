"""A model's results in the forms that people publish."""

from .latex import to_latex
from .metadata_columns import list_grouping_columns
from .methods_paragraph import methods
from .report import to_html
from .result_tables import pyldavis_inputs, tables
from .spreadsheets import to_csv, to_excel

__all__ = ["list_grouping_columns", "methods", "pyldavis_inputs", "tables", "to_csv", "to_excel", "to_html", "to_latex"]
