"""Shows how a rule becomes the polynomial that mirror descent maximizes."""

from typing import Any

import numpy as np

from ..knowledge import Rule
from ..knowledge.logic.context import TOKEN, TOPIC
from ..knowledge.logic.parsing import parse_rule
from ..knowledge.logic.syntax import Connective, format_node, strip_forall
from ..model import TopicModel
from ..widgets.commands import command
from .clauses import convert_to_clauses, find_falsifying_topics
from .lesson import Lesson, create_example_corpus

_EXAMPLE = "W(i, 'school') & W(j, 'cure') & Z(j, 1) => Z(i, 0)"


class RuleViewer(Lesson):
    """A rule, its clauses, one grounding, and its relaxed polynomial, step by step.

    Parameters
    ----------
    rule : Rule or str
        The rule to start with.
    model : TopicModel, optional
        The model to ground it in. By default three topics over five short documents.
    """

    def __init__(self, rule: Rule | str = _EXAMPLE, model: TopicModel | None = None) -> None:
        self._model, self._rng = model or TopicModel(create_example_corpus(), 3), np.random.default_rng(0)
        self._predicates = dict(rule.predicates) if isinstance(rule, Rule) else {}
        self._show_rule(rule.text if isinstance(rule, Rule) else rule)
        super().__init__()

    @command("show")
    def _show_rule(self, text: str) -> None:
        with self._model.read_view(require_fit=False) as view:
            rule, corpus, topics = (
                Rule(text, predicates=self._predicates).bind(view),
                view.corpus,
                np.array(view.topics),
            )
            groundings = rule.create_groundings(view.create_context())
        if (example := groundings.sample_grounding(self._rng)) is None:
            raise ValueError("No grounding of this rule depends on the topics.")

        def format_binding(name: str, value: int) -> str:
            sort = groundings.formula.sorts[name]
            word = f" (“{corpus.vocabulary[corpus.words[value]]}”)" if sort == TOKEN else ""
            return f"{name} = {sort} {topics[value] if sort == TOPIC else value}{word}"

        def format_atom(atom: Any, polarity: bool) -> str:
            ids = ", ".join(map(str, topics[np.array(atom.topic_mask)]))
            return (
                "¬" * (not polarity)
                + f"Z({atom.references[0].offset}, {f'{{{ids}}}' if ',' in ids or not ids else ids})"
            )

        clauses = [
            Connective(
                "|",
                children=tuple(node if polarity else Connective("!", children=(node,)) for node, polarity in clause),
            )
            for clause in convert_to_clauses(strip_forall(parse_rule(rule.text)))
        ]
        ground_clauses = [
            {
                "clause": " ∨ ".join(format_atom(atom, polarity) for atom, polarity in clause),
                "complement": " ∧ ".join(format_atom(atom, not polarity) for atom, polarity in clause),
                "factors": [[token, topics[mask].tolist()] for token, mask in find_falsifying_topics(clause).items()],
            }
            for clause in convert_to_clauses(example[1])
        ]
        self._snapshot = {
            "text": text, "symbols": rule.symbols, "clauses": [format_node(clause, symbols=True) for clause in clauses],
            "groundings": self._model.preview(rule).groundings, "ground": ground_clauses,
            "bindings": [format_binding(name, values.item()) for name, values in example[0].items()],
        }  # fmt: skip
