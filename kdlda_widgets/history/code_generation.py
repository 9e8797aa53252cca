"""A model's history as Python code."""

from typing import Any, NamedTuple

from ..codebook import Codebook
from ..knowledge import Knowledge, Rule
from ..knowledge.reference import KnowledgeReference
from ..serialization.arrays import PackedAssignments
from ..serialization.inherited_state import InheritedState
from ..serialization.schema import Record
from .undo import Step


class CodeNames(NamedTuple):
    """The identifiers that generated code uses for one kind of model."""

    model_class: str
    model: str
    data: str
    sweeps: str  # the parameter that counts steps of inference


def generate_code(names: CodeNames, fingerprint: str, settings: Record, steps: list[Step], sweeps: int) -> str:
    """Code that checks the data's `fingerprint`, builds the model, and repeats `steps` up to `sweeps` sweeps."""
    keywords = "".join(
        f", {key}={key if isinstance(value, PackedAssignments | InheritedState) else repr(value)}"
        for key, value in settings.items()
        if value is not None
    )
    lines = [
        "import kdlda_widgets as kd",
        f"{names.data}.require_fingerprint({fingerprint!r})",
        f"{names.model} = kd.{names.model_class}({names.data}{keywords})",
    ]
    first_sweep, fit_keywords = 0, ""
    if isinstance(inherited := settings.get("start"), InheritedState):
        first_sweep, fit_keywords = inherited.state["sweeps"], ", method='map'" * (inherited.state["method"] == "map")
        variables = f'{names.data}, start = {names.model}.corpus, {names.model}.settings["start"]'
        lines.insert(0, f"# This needs the extended corpus and the inherited topics: {variables}")
    elif settings.get("start"):
        lines.insert(
            0, f'# Besides {names.data}, this needs the imported topics: start = {names.model}.settings["start"]'
        )
    rules = Rule.select(argument for step in steps for argument in step.arguments)
    if predicates := sorted({name for rule in rules for name in rule.list_required_variables()}):
        lines.insert(0, f"# Besides {names.data}, this needs your predicates: {', '.join(predicates)}")
    boundaries = [first_sweep, *(step.sweep for step in steps), sweeps]
    for step, start, end in zip([None, *steps], boundaries, boundaries[1:], strict=False):
        if step is not None:
            options = step.options | ({names.sweeps: end - start} if start or step.method == "fit" else {})
            arguments = [
                *map(_format_value, step.arguments),
                *(f"{key}={_format_value(value)}" for key, value in options.items()),
            ]
            lines.append(f"{names.model}.{step.method}({', '.join(arguments)})")
            if any(isinstance(argument, KnowledgeReference) for argument in step.arguments):
                lines[-1] += f"  # {''.join(c if c.isprintable() else ' ' for c in step.label)}"
            if step.method == "fit":
                fit_keywords = "".join(f", {key}={value!r}" for key, value in step.options.items())
        if (start == 0 or step is None) and end > start and not (step and step.method == "fit"):
            lines.append(f"{names.model}.fit({names.sweeps}={end - start}{fit_keywords})")
    return "\n".join(lines) + "\n"


def _format_value(value: Any) -> str:
    """Arguments are literals, or public values whose repr is their constructor call."""
    return f"kd.{value!r}" if isinstance(value, Knowledge | Codebook) else repr(value)
