"""The triage report: one data model (`model`), filled by `builder`, and a module for each output format."""
