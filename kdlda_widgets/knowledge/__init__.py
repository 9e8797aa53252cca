"""Knowledge as immutable values, and its compilation to the sampler's arrays."""

from .audit import Audit
from .base import Conflict, Knowledge
from .compilation import compile_knowledge
from .definitions import CodebookScope, ExampleTexts, Keywords, TypicalWords
from .examples import Description, Examples, Guide
from .facts import Facts, Tag
from .indices import Indices
from .links import CannotLink, Isolation, Link, Merge, MustLink, Split
from .logic.syntax import RuleError
from .removals import Removal, RemovedDocuments, RemovedWords
from .rules import Rule
from .sets import Lock, Placement, TopicInSet

__all__ = [
    "Audit",
    "CannotLink",
    "CodebookScope",
    "Conflict",
    "Description",
    "ExampleTexts",
    "Examples",
    "Facts",
    "Guide",
    "Indices",
    "Isolation",
    "Keywords",
    "Knowledge",
    "Link",
    "Lock",
    "Merge",
    "MustLink",
    "Placement",
    "Removal",
    "RemovedDocuments",
    "RemovedWords",
    "Rule",
    "RuleError",
    "Split",
    "Tag",
    "TopicInSet",
    "TypicalWords",
    "compile_knowledge",
]  # fmt: skip
