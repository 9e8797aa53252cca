"""Readers of run logs, with one module per format.

To add a format, write a module with `matches_path(path)` and a `read_log(path)` that returns a
`coverage_log.CoverageLog`, and add them to `registry.LOG_FORMATS`.

This file must import nothing: `runs` imports `tables`, and `registry` imports `runs`.
"""
