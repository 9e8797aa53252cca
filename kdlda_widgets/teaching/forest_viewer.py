"""Shows how links become closures, cliques and trees."""

from collections.abc import Iterable
from itertools import compress, islice
from typing import Any

import networkx as nx
import traitlets

from ..corpus import Corpus
from ..knowledge import CannotLink, Link, MustLink
from ..knowledge.link_graph import LinkGraph
from ..model import TopicModel
from ..widgets.commands import Snapshot, read_static_file
from ..widgets.topic_snapshots import create_knowledge_rows
from ..widgets.topic_widgets import TopicWidget
from .trees import Tree, build_tree

_MAX_ITEMS = 8  # components, nodes, cliques or children, to keep the picture readable


class ForestViewer(TopicWidget):
    """The Dirichlet forest of a live model, or of some links.

    Parameters
    ----------
    links : TopicModel or list of MustLink and CannotLink, optional
        By default the talk's example.
    """

    _esm = read_static_file("teaching.js")
    lesson = traitlets.Unicode("ForestViewer").tag(sync=True)

    def __init__(self, links: TopicModel | Iterable[Link] | None = None) -> None:
        if not isinstance(links, TopicModel):
            example = [MustLink("A", "B", eta=100), *(CannotLink(*pair, eta=100) for pair in ("AD", "CD", "EF"))]
            items = example if links is None else list(links)
            words = {word for link in items for word in link.list_words()} | set("G" if links is None else "")
            links = TopicModel(Corpus.from_tokens([[word] for word in sorted(words)]), 4, 1.0, 1.0).add(items).fit(5)
        super().__init__(links, journal=False)

    def _create_snapshot(self) -> Snapshot:
        with self.model.read_view(require_fit=False) as view:
            vocabulary, topic = view.corpus.vocabulary, self._get_selected_topic()
            graph = LinkGraph(view.knowledge, set(compress(vocabulary, ~view.constraints.active_words)))
            forest = view.constraints.forest
            tree = build_tree(forest, view.cliques[:, view.topics.index(topic)], view.beta)
            return {
                "closures": [
                    {"label": _format_words(closure), "eta": eta}
                    for closure, eta in zip(graph.closures[:50], forest.closure_etas.tolist(), strict=False)
                ],
                "components": [
                    _describe_component(graph, vertices) | {"eta": eta}
                    for vertices, eta in zip(
                        graph.list_components()[:_MAX_ITEMS], forest.component_etas.tolist(), strict=False
                    )
                ],
                "topics": view.topics,
                "selected": topic,
                "tree": _describe_tree(tree, vocabulary),
                "knowledge": create_knowledge_rows(view, {}),
            }


def _format_words(words: Iterable[str]) -> str:
    """At most three items separated by spaces: the words, or the first two and "+N"."""
    names = sorted(word[:30] for word in words)
    return " ".join(names if len(names) <= 3 else [*names[:2], f"+{len(names) - 2}"])


def _format_clique(clique: set[int], cliques: list[set[int]], node_labels: list[str]) -> str:
    """List the nodes of `clique`. A shortened list keeps, for each other clique, a node that it lacks."""
    distinguishing = {min(clique - other) for other in cliques if other != clique}
    listed = sorted(clique, key=lambda node: (node not in distinguishing, node))[:_MAX_ITEMS]
    return ", ".join(sorted(node_labels[node] for node in listed) + ["…"] * (len(listed) < len(clique)))


def _describe_tree(node: Tree, vocabulary: list[str]) -> Snapshot:
    children = [_describe_tree(child, vocabulary) for child in node.children[:_MAX_ITEMS]]
    label = vocabulary[node.words[0]][:30] if node.kind == "word" else node.kind
    return {"label": label, "weight": node.weight, "children": children, "more": len(node.children) - len(children)}


def _describe_component(graph: LinkGraph, vertices: Any) -> Snapshot:
    # Words with the same cannot-links are drawn as one node, unless there are few.
    groups = [[unit] for vertex in vertices for unit in vertex] if sum(map(len, vertices)) <= _MAX_ITEMS else vertices
    words, indices = (
        [[word for unit in group for word in unit] for group in groups],
        {group[0]: index for index, group in enumerate(groups)},
    )
    cannot_links = nx.relabel_nodes(graph.cannot_links.subgraph(indices), indices)
    cliques = [set(clique) for clique in islice(nx.find_cliques(nx.complement(cannot_links)), _MAX_ITEMS + 1)]
    node_labels = [_format_words(group) for group in words]
    return {
        "nodes": node_labels[:_MAX_ITEMS],
        "edges": [edge for edge in cannot_links.edges if max(edge) < _MAX_ITEMS],
        "cliques": sorted(_format_clique(clique, cliques, node_labels) for clique in cliques[:_MAX_ITEMS]),
        "more": len(cliques) > _MAX_ITEMS,
    }
