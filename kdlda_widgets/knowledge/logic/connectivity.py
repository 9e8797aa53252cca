"""Checks on the graph whose vertices are a rule's variables, with an edge between those that share an atom."""

from collections.abc import Collection

from .context import DOCUMENT, SENTENCE, TOKEN, TOPIC, WORD
from .sorts import SortTable
from .syntax import Call, Comparison, Constant, Node, RuleError, Variable, find_nodes, find_variable_names, walk_tree

_POSITIONAL_SORTS = (TOKEN, SENTENCE, DOCUMENT)
_CONNECTING_PREDICATES = {DOCUMENT: "D", SENTENCE: "S", WORD: "W"}


def check_connected(rule: Node, sorts: SortTable) -> None:
    """Raise RuleError if a non-topic variable is unconnected to every Z, since it would then restrict no token."""
    z_arguments = [call.children[0] for call in find_nodes(rule, Call) if call.name == "Z"]
    tokens = [argument.name for argument in z_arguments if isinstance(argument, Variable)]
    for component in _find_components(rule, [name for name, sort in sorts.variable_sorts.items() if sort != TOPIC]):
        if tokens and not component & set(tokens):
            name = min(component, key=lambda name: (sorts.variable_sorts[name] not in _CONNECTING_PREDICATES, name))
            if predicate := _CONNECTING_PREDICATES.get(sorts.variable_sorts[name]):
                hint = f"add {predicate}({tokens[0]}, {name}) to the condition"
            else:
                hint = f"write {tokens[0]} for it, or add D({tokens[0]}, d) & D({name}, d) to the condition"
            span = next(variable.span for variable in find_nodes(rule, Variable) if variable.name == name)
            problem = f"Nothing connects the {sorts.variable_sorts[name]} {name} to the token {tokens[0]}"
            raise RuleError(f"{problem}, so the rule would apply to every token: {hint}.", span)


def is_document_local(rule: Node, sorts: SortTable) -> bool:
    """Return whether `rule` reads one document at a time, and refers to no document, sentence or token by index."""
    names = [name for name, sort in sorts.variable_sorts.items() if sort in _POSITIONAL_SORTS]
    for node in walk_tree(rule):
        if isinstance(node, Comparison) and any(sorts.get_sort(child) in _POSITIONAL_SORTS for child in node.children):
            if any(isinstance(child, Constant) for child in node.children):
                return False
        elif isinstance(node, Call) and node.name in ("D", "S") and isinstance(node.children[1], Constant):
            return False
    return len(_find_components(rule, names, (Call,))) == 1


def _find_components(
    rule: Node, names: Collection[str], edge_types: tuple[type[Node], ...] = (Call, Comparison)
) -> list[set[str]]:
    """Partition the variables `names` into connected components. A node of `edge_types` connects its variables."""
    components = [{name} for name in names]
    for node in walk_tree(rule):
        if isinstance(node, edge_types):
            edge = find_variable_names(node)
            if incident := [component for component in components if component & edge]:
                components = [*(component for component in components if not component & edge), set().union(*incident)]
    return components
