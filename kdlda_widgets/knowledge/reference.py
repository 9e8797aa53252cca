"""A reference to an item of a model's knowledge, as an argument of a recorded edit."""

from dataclasses import dataclass


@dataclass(frozen=True)
class KnowledgeReference:
    index: int

    def __repr__(self) -> str:
        return f"model.knowledge[{self.index}]"
