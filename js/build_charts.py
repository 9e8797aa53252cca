"""Prints the Altair templates as Vega-Lite, for build.js."""

import json

from kdlda_widgets.charts import bugs, codes, effects, prevalence, topics, wording, words  # noqa: F401 (they register the templates)
from kdlda_widgets.charts.templates import TEMPLATES, create_specification

print(json.dumps({name: create_specification(name) for name in TEMPLATES}, sort_keys=True))
