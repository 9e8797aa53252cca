"""Formats a rule's syntax tree as English: a short sentence for a common shape, a literal reading for any rule."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from .context import COLUMN_PREFIX, DOCUMENT, LABEL, TOPIC, WORD
from .parsing import parse_rule
from .sorts import SIGNATURES, SortTable
from .syntax import Call, Comparison, Connective, Constant, Node, Quantifier, Variable, find_nodes, strip_forall

_MAX_LISTED_VALUES = 6
_PREDICATE_VERBS = {"Z": "is in", "W": "is", "D": "is in", "S": "is in", "HasLabel": "is labelled"}
_COMPARISON_VERBS = {
    "=": "is",
    "!=": "is not",
    "<": "is below",
    "<=": "is at most",
    ">": "is above",
    ">=": "is at least",
}
_ORDER_VERBS = {"<": "is before", "<=": "is not after", ">": "is after", ">=": "is not before"}  # for positions
_PAIR_SCOPES = {"": "", " & D(i, d) & D(j, d)": "within a document, ", " & S(i, s) & S(j, s)": "within a sentence, "}

# Rule pattern → sentence. A constant in a pattern matches any constant, and its name gives the sort.
_SHAPES = {
    "Z(i, topic)": "every word belongs in {topic}",
    "!Z(i, topic)": "no word belongs in {topic}",
    "W(i, word) => Z(i, topic)": "{word} belongs in {topic}",
    "W(i, word) => !Z(i, topic)": "{word} does not belong in {topic}",
    "Z(i, topic) => W(i, word)": "only {word} belongs in {topic}",
    "Z(i, t) => Z(i + 1, t)": "each word shares its topic with the next",
    "W(i, word) & Z(i, t) => Z(i + 1, t)": "the word after {word} shares its topic",
    "W(i, word) & W(i + 1, word2) => Z(i, topic)": "{word} belongs in {topic} when {word2} follows it",
    "S(i, s) & S(j, s) & Z(i, t) => Z(j, t)": "the words of a sentence share one topic",
    "D(i, d) & D(j, d) & Z(i, t) => Z(j, t)": "the words of a document share one topic",
    "S(i, s) & S(j, s) & Z(i, topic) => !Z(j, topic2)": "{topic} never shares a sentence with {topic2}",
    "D(i, d) & D(j, d) & Z(i, topic) => !Z(j, topic2)": "{topic} never shares a document with {topic2}",
    "S(i, s) & Z(i, topic) => (exists j: S(j, s) & Z(j, topic2))": "{topic} occurs only in sentences that have {topic2}",
} | {
    f"W(i, word) & W(j, word2){condition}{conclusion}": prefix + sentence
    for condition, prefix in _PAIR_SCOPES.items()
    for conclusion, sentence in {
        " => !(Z(i, t) & Z(j, t))": "{word} never shares a topic with {word2}",
        " & Z(i, t) => !Z(j, t)": "{word} never shares a topic with {word2}",
        " & Z(i, t) => Z(j, t)": "{word} shares its topic with {word2}",
    }.items()
}

type _Bindings = dict[str, Any]  # pattern variable → variable name; pattern constant → Constant


class EnglishFormatter:
    """Formats one rule. `get_name` maps a topic id to its name; `user_predicates` is as in `SortTable`."""

    def __init__(self, rule: Node, get_name: Callable[[int], str], user_predicates: Collection[str] = ()) -> None:
        self._rule, self._get_name, self._user_predicates = strip_forall(rule), get_name, user_predicates
        self._sorts = SortTable(rule, user_predicates, None)

    def format_sentence(self) -> str:
        """Return the rule as a sentence, with a capital letter unless it starts with a name."""
        text = self.format_common_shape() or self.format_formula(self._rule)
        starts_with_name = any(text.startswith(self._format_constant(node, TOPIC)) for node in self._list_topics())
        return (text if starts_with_name and not text.startswith("topic ") else text[0].upper() + text[1:]) + "."

    def format_common_shape(self) -> str | None:
        """Return a phrase without variables, or None if the rule matches no entry of `_SHAPES`."""
        if any(call.name in self._user_predicates for call in find_nodes(self._rule, Call)):
            return None
        prefix, rule = self._split_document_conditions()
        for pattern, sentence in _SHAPES.items():
            if (bindings := _match_pattern(parse_rule(pattern), rule, {})) is not None:
                constants = {name: node for name, node in bindings.items() if isinstance(node, Constant)}
                return prefix + sentence.format_map(
                    {name: self._format_constant(node, name.rstrip("2")) for name, node in constants.items()}
                )
        return None

    def format_formula(self, node: Node, is_nested: bool = False) -> str:
        """Return the literal reading of `node`. If `is_nested`, a compound formula is parenthesized."""
        match node:
            case Call() | Comparison():
                return self._format_atom(node)
            case Connective("!", children=(Call() as atom,)):
                return self._format_atom(atom, is_negated=True)
            case Connective("!", children=(child,)):
                return f"it is not true that {self.format_formula(child, True)}"
            case Connective("=>", children=(condition, conclusion)):
                first, second = (self.format_formula(part, not _is_flat(part)) for part in (condition, conclusion))
                text = f"if {first}, then {second}"
            case Connective(operator):
                separator = {"&": " and ", "|": " or ", "<=>": " exactly when "}[operator]
                text = separator.join(self.format_formula(child, True) for child in node.children)
            case Quantifier(operator, variables):
                names = " and ".join(self._format_term(Variable(name), None) for name in variables)
                text = f"for {'every' if operator == 'forall' else 'some'} {names}, {self.format_formula(node.children[0])}"
        return f"({text})" if is_nested else text

    def _list_topics(self) -> list[Constant]:
        atoms = [call for call in find_nodes(self._rule, Call) if call.name == "Z"]
        return [term for call in atoms for term in call.children[1:] if isinstance(term, Constant)]

    def _split_document_conditions(self) -> tuple[str, Node]:
        """For a rule on one token, return its conditions on the document as a prefix, and the rule without them."""
        rule = self._rule
        if not (isinstance(rule, Connective) and rule.operator == "=>"):
            return "", rule
        conditions, conclusion = _list_conjuncts(rule.children[0]), rule.children[1]
        links = [node for node in conditions if _match_pattern(parse_rule("D(i, d)"), node, {})]
        if len(links) != 1:
            return "", rule
        token, document = links[0].children
        phrases = {
            node: self._format_document_condition(node)
            for node in conditions
            if find_nodes(node, Variable) == [document]
        }
        others = [node for node in conditions if node != links[0] and node not in phrases]
        variables = {variable for node in (*others, conclusion) for variable in find_nodes(node, Variable)}
        if not phrases or not all(phrases.values()) or variables != {token}:
            return "", rule
        condition = others[0] if len(others) == 1 else Connective("&", children=tuple(others))
        remainder = Connective("=>", children=(condition, conclusion)) if others else conclusion
        return f"in documents {' and '.join(phrases.values())}, ", remainder

    def _format_document_condition(self, node: Node) -> str:
        """Return a phrase that can follow "documents", or "" if `node` has none."""
        match node:
            case Call("HasLabel", children=(_, label)):
                return f"labelled {self._format_term(label, LABEL)}"
            case Connective("!", children=(Call("HasLabel") as atom,)):
                return f"not {self._format_document_condition(atom)}"
            case Call(name, children=(_, value)) if name not in SIGNATURES:
                return f"whose {name} is {self._format_term(value, None)}"
            case Comparison(operator, children=(Call(name), Constant() as value)):
                return f"whose {name} {_COMPARISON_VERBS[operator]} {self._format_term(value, None)}"
        return ""

    def _format_atom(self, node: Call | Comparison, is_negated: bool = False) -> str:
        if isinstance(node, Comparison):
            sort = self._sorts.get_sort(node.children[0]) or self._sorts.get_sort(node.children[1])
            is_value = sort in (None, TOPIC, WORD) or str(sort).startswith(COLUMN_PREFIX)
            verb = (_COMPARISON_VERBS if is_value else _COMPARISON_VERBS | _ORDER_VERBS)[node.operator]
            subject, complement = (self._format_term(term, sort) for term in node.children)
        elif node.name in self._user_predicates or len(node.children) == 1:
            arguments = " and ".join(self._format_term(term, None) for term in node.children)
            subject, verb, complement = node.name, "is", f"true of {arguments}"
        elif node.name in SIGNATURES:
            subject, complement = map(self._format_term, node.children, SIGNATURES[node.name], strict=True)
            verb = _PREDICATE_VERBS[node.name]
        else:
            subject, verb, complement = self._format_term(node, None), "is", self._format_term(node.children[1], None)
        return f"{subject} {verb.replace('is', 'is not', 1) if is_negated else verb} {complement}"

    def _format_term(self, term: Any, sort: str | None) -> str:
        if isinstance(term, Constant):
            return self._format_constant(term, sort)
        if isinstance(term, Call):
            return f"the {term.name} of {self._format_term(term.children[0], DOCUMENT)}"
        noun = self._sorts.get_sort(term) or "value"
        text = f"{'value' if noun.startswith(COLUMN_PREFIX) else noun} {term.name}"
        if not term.offset:
            return text
        distance = "" if abs(term.offset) == 1 else f"{abs(term.offset)} positions "
        return f"the token {distance}{'after' if term.offset > 0 else 'before'} {text}"

    def _format_constant(self, constant: Constant, sort: str | None) -> str:
        def format_value(value: Any) -> str:
            if sort == TOPIC and isinstance(value, int):
                return self._get_name(value)
            if isinstance(value, str) or sort in (WORD, LABEL):
                return f"“{value}”"
            return str(value) if sort is None or sort.startswith(COLUMN_PREFIX) else f"{sort} {value}"

        names = [format_value(value) for value in constant.values[:_MAX_LISTED_VALUES]]
        if (omitted_count := len(constant.values) - len(names)) > 0:
            names.append(f"{omitted_count:,} more")
        return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} or {names[-1]}"


def _is_flat(node: Node) -> bool:
    """Whether `node` is unambiguous without parentheses as one side of "if ..., then ..."."""
    return not isinstance(node, Connective | Quantifier) or node.operator in ("!", "&", "|")


def _list_conjuncts(node: Node) -> list[Node]:
    if isinstance(node, Connective) and node.operator == "&":
        return [conjunct for child in node.children for conjunct in _list_conjuncts(child)]
    return [node]


def _match_pattern(pattern: Node, node: Node, bindings: _Bindings) -> _Bindings | None:
    """Return `bindings` extended so that `pattern` equals `node`, up to variable names and the order of conjuncts."""
    return _match_pairs([(pattern, node)], bindings)


def _match_pairs(pairs: Sequence[tuple[Any, Any]], bindings: _Bindings) -> _Bindings | None:
    """Match each (pattern, node), with backtracking. A pair of lists holds conjuncts, which match in any order."""
    if not pairs:
        return bindings
    (pattern, node), *remaining = pairs
    match pattern, node:
        case [], []:
            return _match_pairs(remaining, bindings)
        case [first, *others], list() if len(pattern) == len(node):
            for index, candidate in enumerate(node):
                rest = (others, node[:index] + node[index + 1 :])
                if (result := _match_pairs([(first, candidate), rest, *remaining], bindings)) is not None:
                    return result
        case Constant((name,)), Constant():
            return _match_pairs(remaining, bindings | {str(name): node})
        case Variable(name, offset), Variable(actual_name, actual_offset) if offset == actual_offset:
            if bindings.get(name) == actual_name or (name not in bindings and actual_name not in bindings.values()):
                return _match_pairs(remaining, bindings | {name: actual_name})
        case Connective("&"), Connective("&"):
            return _match_pairs([(_list_conjuncts(pattern), _list_conjuncts(node)), *remaining], bindings)
        case Quantifier(operator, (name,)), Quantifier(actual, (actual_name,)) if operator == actual:
            body = (pattern.children[0], node.children[0])
            return _match_pairs([(Variable(name), Variable(actual_name)), body, *remaining], bindings)
        case (Call(name), Call(actual)) | (Connective(name), Connective(actual)):
            if name == actual and len(pattern.children) == len(node.children):
                return _match_pairs([*zip(pattern.children, node.children, strict=True), *remaining], bindings)
    return None
