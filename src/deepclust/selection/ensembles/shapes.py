"""The ensemble for a table of very few columns, where clusters may have any shape."""

from functools import cached_property

import numpy as np

from deepclust.geometry.graph import NeighbourGraph, normalised_cut
from deepclust.geometry.linkage import paris
from deepclust.geometry.mixtures import full_mixture
from deepclust.geometry.partitions import means, renumbered
from deepclust.geometry.spaces import Space
from deepclust.selection.ensembles.columns import FINAL_STEPS, ColumnEnsemble, Scaling
from deepclust.selection.valleys import merge_by_density

MAX_DIMENSIONS = 3
"""In so few dimensions density can be measured, and groups of any shape told by the valleys between them."""
DENSITY_SCALES = ((6, 3), (8, 2), (12, 1.5))
"""The neighbours and the standard errors with which `merge_by_density` is tried."""
CUT_NEIGHBOURS = (5, 11)
"""A cut is judged at two scales, as thin arms that lie side by side are parted only among the nearest few."""
MAX_STRETCH = 1.5
"""A link is dropped if it is this many times as long as those of the row that it leads to."""
SMOOTH_BONUS = 0.5
"""A boundary that winds between single rows cuts a little less by luck, so a mixture's cut counts
for less.
"""
SLIM_RIDGE = 1e-4


class ShapeEnsemble(ColumnEnsemble):
    """Adds groups between valleys to the partitions, and keeps the one that cuts the graph least."""

    def __init__(self, space: Space, groups: np.ndarray, max_rows: int) -> None:
        super().__init__(space, max_rows)
        self.groups = groups

    @cached_property
    def scalings(self) -> list[Scaling]:
        """Other scales would bend the shapes."""
        return [Scaling(self.space.values[self.rows], whiten=False)]

    def clusters(self, count: int) -> np.ndarray:
        """Return the partition with the least normalised cut, among those that have `count` clusters."""
        points = self.scalings[0].space.values.astype(np.float64)
        shaped = [self._merged(labels, count) for labels in self._by_density]
        usual = self.scalings[0].partitions(count, np.arange(len(points)), FINAL_STEPS)
        smooth = [full_mixture(points, labels, FINAL_STEPS, SLIM_RIDGE) for labels in (usual[0], shaped[0])]
        judged = [(SMOOTH_BONUS * self._cut(labels), labels) for labels in smooth]
        judged += [(self._cut(labels), labels) for labels in (*shaped, *usual)]
        _, best = min(judged, key=lambda each: (count - each[1].max(), each[0]))
        return self._extended(best)

    def replicates(self, count: int) -> list[np.ndarray]:
        """Where valleys part so many groups, any fit finds those."""
        return [self.groups[self.voters]] if self.groups.max() + 1 == count else self.partitions(count)

    @cached_property
    def _by_density(self) -> list[np.ndarray]:
        space = self.scalings[0].space
        return [
            renumbered(self.groups[self.rows]),
            *(merge_by_density(space, *each) for each in DENSITY_SCALES),
        ]

    @cached_property
    def _graph(self) -> NeighbourGraph:
        """The graph without the links from a sparse cluster into a dense one."""
        graph = self.scalings[0].space.nearest_rows(max(CUT_NEIGHBOURS))
        is_kept = graph.distances <= MAX_STRETCH * graph.distances[graph.positions, -1]
        return NeighbourGraph(graph.distances, np.where(is_kept, graph.positions, graph.positions[:, :1]))

    def _merged(self, labels: np.ndarray, count: int) -> np.ndarray:
        """Return the labels with the most densely linked clusters joined, until there are at most `count`."""
        merges = paris(self._graph.links(labels), means(self.scalings[0].space.values, labels))
        return next((clusters[labels] for clusters, _ in merges if clusters.max() < count), 0 * labels)

    def _cut(self, labels: np.ndarray) -> float:
        cuts = [normalised_cut(self._graph.first(count).links(labels)) for count in CUT_NEIGHBOURS]
        return float(np.prod(np.add(cuts, 0.01)))
