"""All links as one graph: the must-link closures, and the cannot-links between them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise

import numpy as np
lazy import networkx as nx

from ..corpus import Corpus
from ..inference.arrays import Array, Forest
from .base import Conflict, Knowledge
from .links import Link

MAX_BAND_COUNT = 5_000
_DEFAULT_PRIOR_RATIO = 100  # the default ηβ, in multiples of the linked words' token count

type Unit = tuple[str, ...]  # a closure or a single word


class LinkGraph:
    def __init__(self, knowledge: Iterable[Knowledge], removed_words: Collection[str] = ()) -> None:
        self.links = dict.fromkeys(Link.select(knowledge))
        self._must_links: nx.Graph[str] = nx.Graph()
        for link in self.links:
            for group in link.list_must_links():
                self._must_links.add_edges_from(
                    pairwise(word for word in group if word not in removed_words), link=link
                )
        self.closures: list[Unit] = sorted(tuple(sorted(words)) for words in nx.connected_components(self._must_links))
        self._units = {word: closure for closure in self.closures for word in closure}

        self.cannot_links: nx.Graph[Unit] = nx.Graph()
        self._etas: defaultdict[tuple[str, Unit], set[float | None]] = defaultdict(set)
        for link in self.links:
            for word in (word for group in link.list_must_links() for word in group):
                self._etas["must", self.get_unit(word)].add(link.eta)
            for pair in link.list_cannot_links():
                first, second = ({self.get_unit(w): w for w in side if w not in removed_words} for side in pair)
                for unit, word in first.items():
                    if unit in second:
                        problem = f"{word!r} and {second[unit]!r} would have to be both together and apart."
                        raise Conflict(problem, [*self.find_link_path(word, second[unit]), link])
                    self._etas["cannot", unit].add(link.eta)
                    self.cannot_links.add_edges_from(
                        (unit, other, {"link": link, unit: word, other: name}) for other, name in second.items()
                    )

    def get_unit(self, word: str) -> Unit:
        return self._units.get(word, (word,))

    def find_link_path(self, first: str, second: str) -> list[Knowledge]:
        """The must-links that connect two words of a closure."""
        path = nx.shortest_path(self._must_links, first, second) if first != second else []
        return [self._must_links.edges[edge]["link"] for edge in pairwise(path)]

    def list_components(self) -> list[list[list[Unit]]]:
        """Each cannot-link component as bands of units with the same neighbors, by descending degree."""
        components = []
        for units in sorted(map(sorted, nx.connected_components(self.cannot_links))):
            bands = defaultdict(list)
            for unit in units:
                bands[frozenset(self.cannot_links[unit])].append(unit)
            components.append([bands[neighbors] for neighbors in sorted(bands, key=len, reverse=True)])
        return components

    def build_forest(self, corpus: Corpus, beta: float) -> Forest:
        def get_eta(link_type: str, units: Sequence[Unit]) -> float:
            token_count = corpus.frequencies[[corpus.word_ids[word] for unit in units for word in unit]].sum()
            default = max(_DEFAULT_PRIOR_RATIO * float(token_count) / beta, 1.0)
            return max(default if eta is None else eta for unit in units for eta in self._etas[link_type, unit])

        components = self.list_components()
        bands = [band for component in components for band in component]
        if len(bands) > MAX_BAND_COUNT:
            raise ValueError(
                f"The cannot-links separate {len(bands):,} groups of words; the limit is {MAX_BAND_COUNT:,}."
            )
        band_indices = {unit: index for index, band in enumerate(bands) for unit in band}
        closure_indices = {closure: index for index, closure in enumerate(self.closures)}
        neighbors = [sorted({band_indices[unit] for unit in self.cannot_links[band[0]]}) for band in bands]
        words = sorted((corpus.word_ids[word], unit) for unit in {*band_indices, *closure_indices} for word in unit)
        members = [[unit for band in component for unit in band] for component in components]
        return Forest(
            words=_to_integers(word for word, _ in words),
            word_closures=_to_integers(closure_indices.get(unit, -1) for _, unit in words),
            word_vertices=_to_integers(band_indices.get(unit, -1) for _, unit in words),
            closure_sizes=_to_integers(map(len, self.closures)),
            closure_etas=np.array([get_eta("must", [closure]) for closure in self.closures], float),
            vertex_sizes=_to_integers(sum(map(len, band)) for band in bands),
            vertex_components=_to_integers(index for index, component in enumerate(components) for _ in component),
            neighbour_starts=_to_integers([0, *map(len, neighbors)]).cumsum(),
            neighbours=_to_integers(band for band_neighbors in neighbors for band in band_neighbors),
            component_starts=_to_integers([0, *map(len, components)]).cumsum(),
            component_sizes=_to_integers(sum(map(len, units)) for units in members),
            component_etas=np.array([get_eta("cannot", units) for units in members], float),
        )


def _to_integers(values: Iterable[int]) -> Array:
    return np.fromiter(values, np.int64)
