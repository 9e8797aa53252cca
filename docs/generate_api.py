"""Generate docs/api.md from the numpydoc docstrings: python docs/generate_api.py

A member of an exported class is listed if the package defines it with a docstring, unless its name starts with an
underscore, belongs to the `Knowledge` interface, or matches `INTERNAL_MEMBERS`.
"""

import inspect
import re
from annotationlib import Format
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import kdlda_widgets as kd

API_PATH = Path(__file__).with_name("api.md")
CLASS_ORDER = [  # other exported classes follow these
    "Corpus", "TopicModel", "TopicInSet", "MustLink", "CannotLink", "Rule", "Conflict", "RuleError", "Explorer",
    "TopicTable", "WordChart", "TopicTransformer", "Runs", "DeltaLDA", "Debugger",
]  # fmt: skip
MODULES = ["charts", "export", "teaching"]
INTERNAL_MEMBERS = re.compile(
    r"\w+\.(adopt_state|apply_edit|apply_joined_edits|create_checkpoint|default_sweeps|from_saved|read_view|replay_steps)"
    r"|Corpus\.(find_\w+|create_\w+|embed_query|embed_texts|list_tokens|unknown_term_counts|prepare_embedded|index_words|row_labels|select_rows)"
    r"|Runs\.(find_\w+|describe_mismatches|tokens)"
    r"|Rule\.list_required_variables"
)
MIN_SHARED_COUNT = 3  # a parameter entry that occurs this often in a section is listed once
HEADER = """# API

Generated from the docstrings by `python docs/generate_api.py`. Everything is under `import kdlda_widgets as kd`, and
`kd.__version__` is the release. Invalid input raises `ValueError`, or its subclasses `Conflict` and `RuleError`.
"""


class Entry(NamedTuple):
    name: str
    parameters: list[inspect.Parameter] | None  # None for what users do not call
    summary: str
    sections: dict[str, list[tuple[str, str]]]  # by numpydoc title: (header line, description)


def create_entry(name, value, is_method=False):
    summary, *parts = re.split(r"\n\n(\w[\w ]*)\n-{3,}\n", inspect.cleandoc(value.__doc__ or ""))
    sections = {
        title: re.findall(r"^(\S.*)((?:\n+ +.*)*)", body, re.MULTILINE)
        for title, body in zip(parts[::2], parts[1::2], strict=True)
    }
    parameters = None
    # A class that documents only attributes is built by the package.
    if callable(value) and ("Parameters" in sections or "Attributes" not in sections):
        signature = inspect.signature(value, annotation_format=Format.STRING)
        parameters = [item.replace(annotation=item.empty) for item in signature.parameters.values()][is_method:]
    return Entry(name, parameters, " ".join(summary.split()), sections)


def find_members(cls):
    """Yield the name and the definition of each public member, the class's own before inherited ones."""
    for name in dict.fromkeys(name for base in cls.__mro__ for name in vars(base) if not name.startswith("_")):
        owner = next(base for base in cls.__mro__ if name in vars(base))
        member = vars(owner)[name]
        is_internal = hasattr(kd.knowledge.Knowledge, name) and issubclass(cls, kd.knowledge.Knowledge)
        is_internal = is_internal or INTERNAL_MEMBERS.fullmatch(f"{cls.__name__}.{name}")
        has_docstring = member.__doc__ not in (None, type(member).__doc__)
        if owner.__module__.startswith(kd.__name__) and has_docstring and not is_internal:
            yield name, member


def collect_sections():
    """Return the entries by section title. A member that several classes inherit has its entry under the first."""
    exports = {name: getattr(kd, name) for name in [*kd.__all__, "TopicTransformer"] if not name.startswith("_")}
    sections, owners = {}, {}
    for name in dict.fromkeys([*CLASS_ORDER, *(name for name in exports if inspect.isclass(exports[name]))]):
        sections[name], inherited = [create_entry(f"kd.{name}", exports[name])], {}
        for member_name, member in find_members(exports[name]):
            if (owner := owners.setdefault(member, name)) != name:
                inherited.setdefault(owner, []).append(member_name)
            else:
                value = getattr(exports[name], member_name)
                sections[name].append(create_entry(member_name, value, inspect.isfunction(member)))
        sections[name] += [
            Entry("`, `".join(group), None, f"As in `{owner}`.", {}) for owner, group in inherited.items()
        ]
    functions = [create_entry(f"kd.{name}", value) for name, value in exports.items() if inspect.isfunction(value)]
    sections["Functions"] = functions
    for module in MODULES:
        sections[module] = []
        for name in exports[module].__all__:
            sections[module].append(create_entry(f"kd.{module}.{name}", value := getattr(exports[module], name)))
            for member_name, member in find_members(value) if inspect.isclass(value) else []:
                if member not in owners:
                    entry = create_entry(member_name, getattr(value, member_name), inspect.isfunction(member))
                    sections[module].append(entry._replace(name=f"{name}.{member_name}"))
    return sections | {"knowledge": [create_entry("kd.knowledge", kd.knowledge)]}


def format_item(title, header, description):
    name, _, type_name = header.partition(" : ")
    if title in ("Parameters", "Attributes"):
        header = "Attribute " * (title == "Attributes") + f"`{name}`" + f" ({type_name})" * bool(type_name)
    else:
        header = f"{title} {header}"
    paragraphs = [" ".join(text.split()) for text in re.split(r"\n +- ", description)]
    return f"  - {header}: " + "\n    - ".join(paragraphs) if description else f"  - {header}"


def format_section(title, entries):
    counts = Counter(item for entry in entries for item in entry.sections.get("Parameters", []))
    # Of several entries with one parameter name, the most frequent comes last and is kept.
    frequent_items = [item for item in sorted(counts, key=counts.get) if counts[item] >= MIN_SHARED_COUNT]
    shared_items = list({item[0].partition(" : ")[0]: item for item in frequent_items}.values())
    lines = [f"## {title}", ""]
    for entry in entries:
        signature = "" if entry.parameters is None else inspect.Signature(entry.parameters)
        lines.append(f"- **`{entry.name}{signature}`** {entry.summary}")
        for name, items in entry.sections.items():
            lines += [format_item(name, *item) for item in items if item not in shared_items]
    if shared_items:
        lines.append("- Unless described above, these parameters mean:")
        lines += [format_item("Parameters", *item) for item in shared_items]
    return "\n".join(lines) + "\n"


def generate_page():
    sections = collect_sections()
    contents = " · ".join(f"[{title}](#{title.lower()})" for title in sections) + "\n"
    return "\n".join([HEADER, contents, *(format_section(*section) for section in sections.items())])


def write_page():
    API_PATH.write_text(generate_page(), "utf-8")


if __name__ == "__main__":
    write_page()
