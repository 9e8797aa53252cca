"""Converts a formula to clauses, and a ground clause to the factors of the talk's polynomial."""

from itertools import product
from typing import Any

import numpy as np

from ..inference.arrays import Array
from ..knowledge import RuleError
from ..knowledge.logic.parsing import MAX_CLAUSES
from ..knowledge.logic.syntax import Connective, Node

type Clause = list[tuple[Any, bool]]  # atoms, each with its polarity: False if negated


def convert_to_clauses(node: Node, polarity: bool = True) -> list[Clause]:
    """The conjunctive normal form. Any node but a connective counts as an atom."""
    if not isinstance(node, Connective):
        return [[(node, polarity)]]
    if node.operator == "!":
        return convert_to_clauses(node.children[0], not polarity)
    if node.operator == "<=>":
        implications = tuple(Connective("=>", children=pair) for pair in (node.children, node.children[::-1]))
        return convert_to_clauses(Connective("&", children=implications), polarity)
    is_implication, is_conjunction = node.operator == "=>", (node.operator == "&") == polarity
    operands = [
        convert_to_clauses(child, polarity != (is_implication and index == 0))
        for index, child in enumerate(node.children)
    ]
    if (sum if is_conjunction else np.prod)([float(len(operand)) for operand in operands]) > MAX_CLAUSES:
        raise RuleError(f"This rule has more than {MAX_CLAUSES} clauses, too many to show.")
    if is_conjunction:
        return [clause for operand in operands for clause in operand]
    return [list(dict.fromkeys(literal for clause in clauses for literal in clause)) for clauses in product(*operands)]


def find_falsifying_topics(clause: Clause) -> dict[int, Array]:
    """For each token of a ground clause, a mask of the topics with which the clause can be false."""
    masks: dict[int, Any] = {}
    for atom, polarity in clause:
        token = atom.references[0].offset
        masks[token] = masks.get(token, True) & (np.array(atom.topic_mask) != polarity)
    return masks
