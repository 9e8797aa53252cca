"""The rule editor's queries: templates, completions, validation, and excerpts that violate a rule."""

import re
from collections.abc import Iterable

import numpy as np

from .._formatting import format_list
from ..analysis.satisfaction import Preview, evaluate_rule
from ..analysis.view import ModelView
from ..inference.arrays import Array
from ..knowledge import Rule, RuleError
from ..knowledge.logic.context import LABEL_COLUMNS, GroundingContext
from ..knowledge.logic.sorts import SIGNATURES
from ..knowledge.logic.syntax import format_literal
from .commands import Snapshot
from .document_snapshots import describe_document
from .topic_snapshots import find_knowledge

_MAX_COMPLETIONS, _MAX_EXCERPTS = 8, 5
_MAX_TEMPLATE_COLUMNS, _MAX_CATEGORY_COUNT, _MAX_CATEGORY_LENGTH = 3, 50, 40
_PREDICATE_EXAMPLES = {"Z": "Z(i, t)", "W": "W(i, v)", "D": "D(i, d)", "S": "S(i, s)", "HasLabel": "HasLabel(d, l)"}
_SECOND_ARGUMENT = re.compile(r"(\w+)\([^(),]*,\s*(?:[{\[][^{}\[\]()]*?,?\s*)?(['\"]?[\w-]*)$")


def list_templates(view: ModelView, topic: int | None) -> list[tuple[str, str]]:
    """Example rules about `topic`, or the first unlocked one, each as its text and its English sentence."""
    top_words = view.get_top_words(10)
    topics = [each for each in view.topics if each not in _list_locked_topics(view) and len(top_words[each]) > 1]
    if not topics:
        return []
    topic = topic if topic in topics else topics[0]
    (word, second_word, *_), context = top_words[topic], view.create_context()
    rules = [Rule.seed([word, second_word], topic), Rule(f"W(i, {format_literal(second_word)}) => !Z(i, {topic})")]
    rules += [Rule.apart(word, second_word), Rule.together(word, second_word, within="document")]
    rules += [Rule.label(label, topic) for label, rows in context.labels.items() if len(rows)][-1:]
    rules += [Rule(f"D(i, d) & {condition} => Z(i, {topic})") for condition in _list_column_conditions(context)]
    if other_topics := [each for each in topics if each != topic]:
        rules += [Rule.sentence_exclusion(topic, other_topics[0]), Rule.sentence_inclusion(topic, other_topics[0])]
    return [(rule.text, rule.format_english(view.get_name)) for rule in rules]


def _list_column_conditions(context: GroundingContext) -> list[str]:
    """One condition on document `d` for each of the first metadata columns that hold numbers or categories."""
    conditions = list[str]()
    for name in context.column_names:
        if name in SIGNATURES or name.casefold() in LABEL_COLUMNS or "`" in name or not name:
            continue
        if context.metadata[context.column_names[name]].ndim > 1:  # a duplicated name
            continue
        codes, values = context.encode_column(name)
        codes, column = codes[codes < len(values)], _quote_column_name(name)
        if not 1 < len(values) <= codes.size / 2:
            continue
        if values.dtype.kind in "iuf":
            median = values.tolist()[max(int(np.median(codes)), 1)]
            conditions += [f"{column}(d) >= {median!r}"] if abs(median) < 1e15 else []
        elif len(values) <= _MAX_CATEGORY_COUNT and isinstance(mode := values[np.bincount(codes).argmax()], str):
            conditions += [f"{column}(d, {format_literal(mode)})"] if len(mode) <= _MAX_CATEGORY_LENGTH else []
        if len(conditions) == _MAX_TEMPLATE_COLUMNS:
            break
    return conditions


def _quote_column_name(name: str) -> str:
    is_keyword = name in ("and", "or", "not", "in", "implies", "iff", "forall", "exists")
    return name if name.isidentifier() and not is_keyword else f"`{name}`"


def _list_locked_topics(view: ModelView) -> list[int]:
    return [topic for topic, is_locked in zip(view.topics, view.constraints.locked, strict=False) if is_locked]


def list_completions(view: ModelView, text_before_caret: str) -> Snapshot:
    """Replacements for the last partial word, each as its text and a hint."""
    context, corpus, call = view.create_context(), view.corpus, _SECOND_ARGUMENT.search(text_before_caret[-300:])
    typed = call[2] if call else re.findall(r"\w*$", text_before_caret[-300:])[0]
    prefix, options = typed.strip("'\"").casefold(), list[tuple[str, str]]()
    if call and call[1] == "W":
        words = np.flatnonzero([text.casefold().startswith(prefix) for text in corpus.vocabulary])
        words = words[np.argsort(-corpus.frequencies[words])[:_MAX_COMPLETIONS]]
        options = [(format_literal(corpus.vocabulary[word]), f"{corpus.frequencies[word]:,} uses") for word in words]
    elif call and call[1] == "Z":
        hints = {
            str(topic): " ".join([view.names.get(topic, ""), *top]) for topic, top in view.get_top_words(5).items()
        }
        options = [
            (text, hint.strip()) for text, hint in hints.items() if text.startswith(prefix) or prefix in hint.casefold()
        ]
    elif call and (call[1] == "HasLabel" or call[1] in context.column_names):
        values = list(context.labels) if call[1] == "HasLabel" else context.encode_column(call[1])[1][:10_000].tolist()
        values = [value for value in values if str(value).casefold().startswith(prefix)]
        options = [(format_literal(value if isinstance(value, int | float) else str(value)), "") for value in values]
    elif len(prefix) > 1 or (prefix and typed.isupper()):
        options = [(f"{name}(", f"{text}: {Rule(text).format_english()}") for name, text in _PREDICATE_EXAMPLES.items()]
        options += [
            (f"{column}(", f"{column}(d, v): a column of document d has value v.")
            for column in map(_quote_column_name, context.column_names)
        ]
        options += [("exists ", ""), ("forall ", "")]
        options = [(text, hint) for text, hint in options if text.casefold().lstrip("`").startswith(prefix)]
    options = [(text[:200], hint[:100]) for text, hint in options[:_MAX_COMPLETIONS] if text != typed]
    return {"typed": typed, "options": options}


def check_rule(view: ModelView, text: str) -> Snapshot:
    """The error in `text`; or its preview, its English sentence, and why it would have no effect."""
    try:
        rule = Rule(text).bind(view)
        preview, violations = evaluate_rule(view, rule)
    except RuleError as error:
        return {"problem": error.problem[:500], "start": error.start, "end": error.end}
    english = rule.format_english(view.get_name)[:2000]
    return preview._asdict() | {"english": english, "reason": _explain_no_effect(view, rule, preview, violations)}


def _explain_no_effect(view: ModelView, rule: Rule, preview: Preview, violations: Iterable[Array]) -> str:
    """Why adding `rule` would change nothing, or less than it says; "" if there is no such reason."""
    if not preview.groundings:
        return "It matches nothing: no word in the documents meets all of its conditions and could break it."
    if preview.satisfied == 1:
        subject = "A sample suggests that the model" if preview.estimated else "The model"
        return f"{subject} already obeys it, so adding it only keeps things so."
    locked_topics = _list_locked_topics(view)
    blocking_topics = set(rule.list_topics()).intersection(locked_topics)
    for positions in violations if locked_topics and view.sweeps else ():
        if (topics := set(view.assignments[positions].tolist())).issubset(locked_topics):
            blocking_topics |= topics
    if blocking_topics:
        names = format_list([view.get_name(topic) for topic in sorted(blocking_topics)])
        return f"No word can enter or leave a locked topic. For the rule to take full effect, unlock {names}."
    return ""


def list_violations(view: ModelView, key: str) -> list[Snapshot]:
    grounded_rule, positions_by_row = view.constraints.rules.get(find_knowledge(view, key)), dict[int, list[int]]()
    for positions in grounded_rule.count_violations(view.columns)[1] if grounded_rule else ():
        for position, row in zip(positions.tolist(), view.corpus.find_documents(positions).tolist(), strict=True):
            positions_by_row.setdefault(row, []).append(position)
    return [
        describe_document(view, row, np.array(positions_by_row[row])) for row in list(positions_by_row)[:_MAX_EXCERPTS]
    ]
