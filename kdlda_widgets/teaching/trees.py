"""Reconstructs one topic's Dirichlet tree from the compiled forest."""

from typing import NamedTuple

import numpy as np

from ..inference.arrays import Array, Forest


class Tree(NamedTuple):
    kind: str
    weight: float  # of the edge from its parent
    words: list[int]
    children: list[Tree]


def build_tree(forest: Forest, in_clique: Array, beta: float) -> Tree:
    """The subtrees over linked words. `in_clique` says for each such word whether it is in the topic's clique."""

    def build_units(mask: Array) -> list[Tree]:
        units = [Tree("word", beta, [word], []) for word in forest.words[mask & (forest.word_closures < 0)].tolist()]
        for closure in np.unique(forest.word_closures[mask & (forest.word_closures >= 0)]):
            words = forest.words[forest.word_closures == closure].tolist()
            leaves = [Tree("word", float(forest.closure_etas[closure] * beta), [word], []) for word in words]
            units.append(Tree("closure", beta * len(words), words, leaves))
        return sorted(units, key=lambda unit: unit.words)

    components, subtrees = np.append(forest.vertex_components, -1)[forest.word_vertices], []
    for component, eta in enumerate(forest.component_etas.tolist()):
        is_member = components == component
        words, clique_words = forest.words[is_member].tolist(), forest.words[is_member & in_clique].tolist()
        clique = Tree("clique", eta * beta * len(clique_words), clique_words, build_units(is_member & in_clique))
        subtrees.append(Tree("component", beta * len(words), words, [clique, *build_units(is_member & ~in_clique)]))
    return Tree("root", 0.0, forest.words.tolist(), subtrees + build_units(components < 0))
