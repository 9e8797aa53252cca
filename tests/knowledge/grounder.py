"""A brute-force reference grounder, which shares only the parser with the package; and a strategy for rule texts."""

from itertools import product

from hypothesis import strategies as st

from kdlda_widgets.knowledge.logic.parsing import parse_rule
from kdlda_widgets.knowledge.logic.syntax import Call, Comparison, Connective, Constant, Quantifier, Variable, walk_tree

VARIABLE_SORTS = {
    "i": "token", "j": "token", "k": "token", "t": "topic", "u": "topic", "d": "document", "s": "sentence", "v": "word",
}  # fmt: skip
UNKNOWN = 0.5  # the truth value between false (0) and true (1)


def find_free_variables(node):
    names = {node.name} if isinstance(node, Variable) else set()
    return names.union(*map(find_free_variables, node.children)) - set(getattr(node, "variables", ()))


def find_offsets(node, name):
    """Return the offsets of the free occurrences of the variable `name` in `node`."""
    if name in getattr(node, "variables", ()):
        return set()
    if isinstance(node, Variable) and node.name == name:
        return {node.offset}
    return set().union(*(find_offsets(child, name) for child in node.children))


class BruteForceGrounder:
    """Enumerates the non-trivial `groundings` of the rule `text`. `labels` maps each label to document indices."""

    def __init__(self, text, corpus, topic_count, labels):
        self.rule, self.labels = parse_rule(text), labels
        self.words = [corpus.vocabulary[word] for word in corpus.words]
        self.documents = [document for document in range(len(corpus)) for _ in corpus.tokens(document)]
        self.sentences = [int((corpus.sentence_starts <= token).sum()) - 1 for token in range(corpus.n_tokens)]
        self.years = list(corpus.metadata["year"])
        self.domains = {
            "token": range(corpus.n_tokens), "topic": range(topic_count), "document": range(len(corpus)),
            "sentence": range(len(corpus.sentence_starts) - 1), "word": corpus.vocabulary,
        }  # fmt: skip
        while isinstance(self.rule, Quantifier) and self.rule.operator == "forall":
            self.rule = self.rule.children[0]
        bindings = self.enumerate_bindings(sorted(find_free_variables(self.rule)), self.rule, {})
        self.groundings = [binding for binding in bindings if self.evaluate_node(self.rule, binding, None) == UNKNOWN]

    def enumerate_bindings(self, names, body, outer_binding):
        def is_in_domain(name, value):
            return VARIABLE_SORTS[name] != "token" or all(
                0 <= value + offset < len(self.words) and self.documents[value + offset] == self.documents[value]
                for offset in find_offsets(body, name)
            )

        domains = [
            [value for value in self.domains[VARIABLE_SORTS[name]] if is_in_domain(name, value)] for name in names
        ]
        return [outer_binding | dict(zip(names, values, strict=True)) for values in product(*domains)]

    def evaluate_term(self, term, binding):
        """Return the values of `term`: one, unless it is a set."""
        if isinstance(term, Constant):
            return term.values
        if isinstance(term, Call):
            return [self.years[binding[term.children[0].name]]]
        return [binding[term.name] + term.offset if term.offset else binding[term.name]]

    def evaluate_node(self, node, binding, assignments):
        """Return 0, 1 or UNKNOWN. Z atoms are UNKNOWN if `assignments` is None."""
        if isinstance(node, Quantifier):
            body = node.children[0]
            inner_bindings = self.enumerate_bindings(node.variables, body, binding)
            values = [self.evaluate_node(body, inner_binding, assignments) for inner_binding in inner_bindings]
            return min(values, default=1) if node.operator == "forall" else max(values, default=0)
        if isinstance(node, Connective):
            values = [self.evaluate_node(child, binding, assignments) for child in node.children]
            first, last = values[0], values[-1]
            return {
                "!": 1 - first,
                "&": min(values),
                "|": max(values),
                "=>": max(1 - first, last),
                "<=>": UNKNOWN if UNKNOWN in values else float(first == last),
            }[node.operator]
        (left,), right = (self.evaluate_term(child, binding) for child in node.children)
        if isinstance(node, Comparison):
            return float({"=": left in right, "!=": left not in right, "<": left < right[0]}[node.operator])
        if node.name == "HasLabel":
            return float(any(left in self.labels[label] for label in right))
        attribute = {"Z": assignments, "W": self.words, "D": self.documents, "S": self.sentences}[node.name]
        return UNKNOWN if attribute is None else float(attribute[left] in right)

    def count_satisfied(self, assignments):
        return sum(self.evaluate_node(self.rule, binding, assignments) for binding in self.groundings)


def _build_rule_strategy(latent_formulas, observed_formulas):
    """Return a strategy for rules that combine `latent_formulas`, with an optional condition of `observed_formulas`."""

    def add_connective(operands):
        binary = st.builds("({} {} {})".format, operands, st.sampled_from(["&", "|", "=>", "<=>"]), operands)
        return binary | operands.map("!{}".format)

    latent = st.recursive(st.sampled_from(latent_formulas), add_connective, max_leaves=3)
    observed = st.sampled_from(observed_formulas)
    conditions = st.lists(observed, max_size=3, unique=True).map(" & ".join)
    mixed = st.builds("({} {} {})".format, latent, st.sampled_from(["&", "|", "<=>"]), observed)
    return st.builds(
        lambda condition, body: f"{condition} => {body}" if condition else body, conditions, latent | mixed
    )


_UNARY_CONDITIONS = [
    "W(i, 'aa')",
    "!W(i, {'aa', 'cc'})",
    "D(i, 0)",
    "(D(i, d) & HasLabel(d, 'x'))",
    "(D(i, d) & year(d) < 2001)",
    "W(i + 1, 'bb')",
]
_PAIR_CONDITIONS = [
    *_UNARY_CONDITIONS[:3],
    "W(j, 'bb')",
    "(i != j)",
    "(S(i, s) & S(j, s))",
    "(D(i, d) & D(j, d))",
    "(W(i, v) & W(j, v))",
]
_EXISTENTIAL_FORMULAS = [
    "(exists j: S(j, s) & Z(j, 1))",
    "(exists j: S(j, s) & W(j, 'bb') & !Z(j, 0))",
    "(exists k: W(k, 'cc') & Z(k, 0))",
]
RULE_TEXTS = st.one_of(
    _build_rule_strategy(["Z(i, 0)", "Z(i, {1, 2})", "Z(i, t)", "(Z(i, t) & t != 1)"], _UNARY_CONDITIONS),
    _build_rule_strategy(["Z(i, 0)", "Z(j, 1)", "Z(i, t)", "Z(j, t)", "Z(j, {0, 2})"], _PAIR_CONDITIONS),
    _build_rule_strategy(["Z(i, 0)", "Z(i, {0, 1})", *_EXISTENTIAL_FORMULAS], _UNARY_CONDITIONS[:3]).map(
        "S(i, s) => ({})".format
    ),
    _build_rule_strategy(
        [
            "Z(i, t)",
            "Z(i + 1, t)",
            "Z(j, u)",
            "Z(i - 1, 2)",
            "(forall k: D(k, d) => Z(k, t))",
            "(exists k: k = i + 1 & Z(k, 0))",
        ],
        [*_UNARY_CONDITIONS[:4], "W(j, 'cc')"],
    ),
).filter(lambda text: any(isinstance(node, Call) and node.name == "Z" for node in walk_tree(parse_rule(text))))
