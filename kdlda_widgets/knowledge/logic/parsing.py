"""Parser from rule text to a syntax tree."""

import re
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

lazy import lark

from .syntax import SYMBOLS, Call, Comparison, Connective, Constant, Node, Quantifier, RuleError, Variable, walk_tree

MAX_LENGTH, MAX_NESTING, MAX_CLAUSES, MAX_OFFSET = 20_000, 24, 64, 1000

_GRAMMAR = r"""
?start: formula
?formula: implication | implication _IFF implication -> iff
?implication: disjunction | disjunction _IMPLIES implication -> implies
?disjunction: conjunction (_OR conjunction)*
?conjunction: unit (_AND unit)*
?unit: _NOT unit -> negation
    | QUANTIFIER NAME ("," NAME)* (":" | ".") formula -> quantifier
    | "(" formula ")"
    | call
    | operand COMPARISON operand -> comparison
?operand: call | term
call: (NAME | COLUMN) "(" term ("," term)* ")"
?term: NAME [SIGN NUMBER] -> variable
    | value -> constant
    | "{" (value | NAME) ("," (value | NAME))* "}" -> constant
    | "[" (value | NAME) ("," (value | NAME))* "]" -> constant
value: STRING | [SIGN] NUMBER

_IFF.3: /<=>|<->|⇔|↔|iff\b/
_IMPLIES.3: /=>|->|⇒|→|implies\b/
COMPARISON.2: /!=|==|<=|>=|[=≠<>≤≥∈]|in\b/
_OR.1: /\|\|?|∨|or\b/
_AND.1: /&&?|∧|and\b/
_NOT.1: /[!~¬]|not\b/
QUANTIFIER.1: /[∀∃]|for ?all\b|exists\b/
NAME: /[^\W\d]\w*/
COLUMN: /`[^`]+`/
SIGN: /[+−-]/
NUMBER: /[0-9]{1,18}(\.[0-9]{1,25})?(e[+-]?[0-9]{1,2})?/
STRING: /'(\\[\s\S]|[^'\\])*'|"(\\[\s\S]|[^"\\])*"|[‘“][^’”]*[’”]/
%ignore /\s+/
"""
_OPERATOR_ALIASES = {"==": "=", "in": "=", "∈": "=", "for all": "forall"}
_OPERATOR_ALIASES |= {symbol: operator for operator, symbol in SYMBOLS.items()}
_CONNECTIVES = {"iff": "<=>", "implies": "=>", "disjunction": "|", "conjunction": "&", "negation": "!"}
_TERMINAL_DESCRIPTIONS = {
    "NAME": "a name", "STRING": "a quoted word", "NUMBER": "a number", "RPAR": "')'", "LPAR": "'('", "RBRACE": "'}'",
    "COMMA": "','", "COLON": "':'", "_AND": "'&'", "_OR": "'|'", "_IMPLIES": "'=>'", "_NOT": "'!'", "COMPARISON": "'='",
}  # fmt: skip


@cache
def _get_parser() -> Any:
    return lark.Lark(_GRAMMAR, parser="lalr", propagate_positions=True, maybe_placeholders=True)


@lru_cache(4096)  # an edit can read every rule in turn, so a smaller cache than the rule count never hits
def parse_rule(text: str) -> Node:
    """Return the syntax tree of `text`. Raise RuleError on a syntax error, or if a size limit is exceeded."""
    if len(text) > MAX_LENGTH:
        raise RuleError(f"A rule has at most {MAX_LENGTH:,} characters.")
    try:
        rule = _convert_tree(_get_parser().parse(text), frozenset(), 0)
    except RuleError as error:
        raise RuleError(error.problem, (error.start, error.end), text) from None
    except lark.UnexpectedInput as error:
        raise _convert_syntax_error(error, text) from None
    clauses = [node for node in walk_tree(rule) if isinstance(node, Call | Comparison)]
    if len(clauses) > MAX_CLAUSES:
        problem = f"A rule has at most {MAX_CLAUSES} clauses. A set of words or topics counts as one."
        raise RuleError(problem, clauses[-1].span, text)
    return rule


def _convert_syntax_error(error: Any, text: str) -> RuleError:
    """Convert Lark's UnexpectedInput to a RuleError that lists the terminals that the parser would have accepted."""
    token = getattr(error, "token", None)  # None for a lexer error
    is_at_end = token is not None and token.type == "$END"
    start = len(text.rstrip()) if is_at_end else error.pos_in_stream or 0
    unexpected = text[start : start + 1] if token is None else str(token)
    accepted = error.interactive_parser.accepts() if getattr(error, "interactive_parser", None) else ()
    expected = " or ".join(description for name, description in _TERMINAL_DESCRIPTIONS.items() if name in accepted)
    if is_at_end:
        problem = "The rule ends too soon"
    elif unexpected in "'\"":
        problem = "This quote is never closed"
    else:
        problem = f"{unexpected[:30]!r} is not valid here"
    return RuleError(problem + (f"; expected {expected}." if expected else "."), (start, start + len(unexpected)), text)


def _convert_tree(tree: Any, quantified_names: frozenset[str], depth: int) -> Node:
    """Convert a Lark parse tree to a syntax tree. `quantified_names` are bound by the enclosing quantifiers."""
    span, children = (tree.meta.start_pos, tree.meta.end_pos), tree.children
    if depth > MAX_NESTING:
        raise RuleError(f"A rule is nested at most {MAX_NESTING} levels deep.", span)

    def convert_subtrees(subtrees: list[Any], new_names: tuple[str, ...] = ()) -> tuple[Node, ...]:
        return tuple(_convert_tree(subtree, quantified_names.union(new_names), depth + 1) for subtree in subtrees)

    node: Node
    match tree.data:
        case "quantifier":
            operator = _OPERATOR_ALIASES.get(children[0], str(children[0]))
            names = tuple(dict.fromkeys(map(str, children[1:-1])))
            node = Quantifier(operator, names, children=convert_subtrees(children[-1:], names))
        case "comparison":
            operator = _OPERATOR_ALIASES.get(children[1], str(children[1]))
            node = Comparison(operator, children=convert_subtrees(children[::2]))
        case "call":
            node = Call(children[0].strip("`"), children=convert_subtrees(children[1:]))
        case "variable":
            name, sign, distance = children
            if distance is not None and not (distance.isdigit() and int(distance) <= MAX_OFFSET):
                raise RuleError(f"A token offset must be an integer of at most {MAX_OFFSET:,}.", span)
            # Any other unquoted name is a constant, as in W(i, embryo).
            is_variable = name in quantified_names or distance is not None or re.fullmatch(r"[a-z]\d*", name)
            offset = int(distance or 0) * (1 if sign == "+" else -1)
            node = Variable(str(name), offset) if is_variable else Constant((str(name),))
        case "constant":
            node = Constant(tuple(dict.fromkeys(map(_convert_value, children))))
        case connective:
            node = Connective(_CONNECTIVES[connective], children=convert_subtrees(children))
    return replace(node, span=span)


def _convert_value(tree: Any) -> str | int | float:
    """Convert an unquoted name, a quoted string or a signed number to its Python value."""
    if isinstance(tree, str):
        return str(tree)
    if len(tree.children) == 1:
        return re.sub(r"\\([\s\S])", r"\1", tree.children[0][1:-1])
    sign, digits = tree.children
    return (int(digits) if digits.isdigit() else float(digits)) * (1 if sign in (None, "+") else -1)
