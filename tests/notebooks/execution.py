"""Executes a notebook in this process, a few cells at a time, so that a test can check each claim where it is made."""

import ast
from pathlib import Path

import nbformat

NOTEBOOK_DIRECTORY = Path(__file__).parents[2] / "notebooks"


class NotebookRun:
    """The notebook whose file name starts with `number`. Indexing returns its variables."""

    def __init__(self, number):
        (path,) = NOTEBOOK_DIRECTORY.glob(f"{number}-*.ipynb")
        self.pending_sources = [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
        self.namespace = {}

    def __getitem__(self, name):
        return self.namespace[name]

    def execute_through(self, fragment):
        """Execute cells up to and including the next one that contains `fragment`, and return that cell's result."""
        assert any(fragment in source for source in self.pending_sources), f"No pending cell contains {fragment!r}."
        while True:
            module = ast.parse(source := self.pending_sources.pop(0))
            expression = module.body.pop().value if isinstance(module.body[-1], ast.Expr) else ast.Constant(None)
            exec(compile(module, "<cell>", "exec"), self.namespace)
            result = eval(ast.unparse(expression), self.namespace)
            if fragment in source:
                return result


def get_top_words(model, topic, count=10):
    return set(model.summary(count).loc[topic, "words"].split())


def get_topic_id(model, name):
    return next(topic for topic, topic_name in model.names.items() if topic_name == name)
