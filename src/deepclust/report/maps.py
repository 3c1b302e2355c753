"""The rows in two dimensions."""

from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.decomposition import PCA

from deepclust.drawing import colour, grid, short
from deepclust.results.result import MAX_DRAWN_CLUSTERS, Result
from deepclust.rows import flat, sample

MAP_ROWS, MAX_OUTLIERS, MIN_EACH = 4_000, 300, 20
"""The map has a sample of all rows, a sample of the outliers, and some rows of every cluster."""
N_COMPONENTS, N_PLANES = 12, 500
MAX_NAMED_CLUSTERS = 12
MAX_PLAIN_COLUMNS = 9
"""A table with no more columns is drawn as it is, if its clusters were found there."""


def flat_view(points: np.ndarray, labels: np.ndarray, is_inlier: np.ndarray) -> np.ndarray:
    """Project to two dimensions, in a plane that keeps the clusters' centres apart. It invents no gaps.

    Among the plane of the first two principal components and random planes within the first twelve, it takes
    the one with the least sum of 1 / d² over the distances d between centres. The rule is our own.
    """
    points = flat(points).astype(np.float64)
    if points.shape[1] <= 2 or len(points) < 3:
        return np.pad(points, ((0, 0), (0, 1)))[:, :2]
    inliers = points[is_inlier] if is_inlier.sum() > 2 else points
    points = PCA(min(N_COMPONENTS, *inliers.shape), random_state=0).fit(inliers).transform(points)
    centres = np.array([np.median(points[labels == cluster], axis=0) for cluster in np.unique(labels)])
    if len(centres) <= 3:
        return points[:, :2]
    random_planes, _ = np.linalg.qr(np.random.default_rng(0).standard_normal((N_PLANES, points.shape[1], 2)))
    planes = np.concatenate([np.eye(points.shape[1], 2)[None], random_planes])
    first, second = np.triu_indices(min(len(centres), MAX_DRAWN_CLUSTERS), 1)
    squared_distances = np.square((centres[first] - centres[second]) @ planes).sum(axis=2)
    crowding = (1 / (squared_distances + 1e-12)).sum(axis=1)
    return points @ planes[crowding.argmin()]


class Map:
    """A sample of the rows, with some of every cluster and of the outliers.

    Attributes
    ----------
    shown
        Their positions.
    space
        Where they are drawn from: the space that was clustered, or a narrow table as it is.
    """

    def __init__(self, result: Result) -> None:
        self.result = result
        batch = result.batch
        groups = [(np.arange(len(batch.labels)), MAP_ROWS), (np.flatnonzero(batch.outliers), MAX_OUTLIERS)]
        groups += [(rows, MIN_EACH) for rows in result.members.values()]
        self.shown = np.unique(
            np.concatenate([rows[sample(len(rows), most, seed=0)] for rows, most in groups])
        )
        self.labels = batch.labels[self.shown]
        self.outliers = batch.outliers[self.shown]
        is_plain = result.model.stages_.labels_by_codes and batch.codes.shape[1] <= MAX_PLAIN_COLUMNS
        self.space = batch.codes if is_plain else batch.embedding
        self.is_on_manifold = result.model.stages_.manifold is not None and not is_plain

    def view(self, points: np.ndarray) -> np.ndarray:
        """Return the shown rows of `points` on a square of side 100. Far outliers are held at its edge."""
        view = flat_view(points[self.shown], self.labels, ~self.outliers)
        usual = view if self.outliers.all() else view[~self.outliers]
        middle = (usual.min(axis=0) + usual.max(axis=0)) / 2
        return (50 + 88 * (view - middle) / (np.ptp(usual, axis=0) + 1e-12)).clip(2, 98)

    @cached_property
    def places(self) -> np.ndarray:
        """Where the shown rows are on the map."""
        return self.view(self.space)

    def draw(self, axis: Axes, places: np.ndarray, *, names: bool = False) -> None:
        """Draw the rows at these places, with each cluster's number or name on it. Outliers are ringed."""
        colours = list(map(colour, self.labels))
        size = np.clip(8_000 / len(places), 5, 25)
        axis.scatter(
            places[:, 0], places[:, 1], c=colours, s=size, linewidths=0.6 * self.outliers, edgecolors="black"
        )
        for cluster in self.result.drawn:
            named = (
                names
                and self.result.names[cluster] != f"cluster {cluster}"
                and len(self.result.drawn) <= MAX_NAMED_CLUSTERS
            )
            text = short(self.result.title(cluster)) if named else str(cluster)
            box = {"boxstyle": "round", "facecolor": "white", "alpha": 0.8, "edgecolor": colour(cluster)}
            middle = np.median(places[self.labels == cluster], axis=0)
            axis.annotate(
                text, tuple(middle), xytext=(0, 8), textcoords="offset points", ha="center", bbox=box
            )
        axis.set(xticks=[], yticks=[], xlim=(0, 100), ylim=(0, 100))

    def points(self) -> dict[str, list[Any]]:
        """Return what the page's map needs, with a list for each thing that is known of a row."""
        result = self.result
        texts = []
        verdicts = result.verdicts.iloc[self.shown].itertuples()
        for row, cells in zip(verdicts, result.details(self.shown), strict=True):
            lines = [f"{result.title(row.cluster)}, confidence {row.confidence:.2f}"]
            if row.outlier:
                lines.append(f"outlier: {row.reason}")
            texts.append("\n".join([*lines, *(f"{name}: {value}" for name, value in cells.items())]))
        x, y = self.places.round(1).T.tolist()
        plain = result.baseline.labels[self.shown].tolist()
        return {
            "x": x,
            "y": y,
            "cluster": self.labels.tolist(),
            "plain": plain,
            "outlier": self.outliers.tolist(),
            "details": texts,
        }


def cluster_map(result: Result) -> Figure:
    """The rows in the space that was clustered. Ringed rows are outliers."""
    figure, [[axis]] = grid(1, 1, 6, 5.4)
    rows = Map(result)
    rows.draw(axis, rows.places, names=True)
    return figure


def spaces(result: Result) -> Figure | None:
    """The rows before and after the last mapping, each in the plane that best keeps the clusters apart."""
    if len(result.spaces) < 2:
        return None
    panels = dict(list(result.spaces.items())[-2:])
    rows = Map(result)
    figure, axes = grid(1, 2, 10, 4.6)
    for axis, (title, points) in zip(axes[0], panels.items(), strict=True):
        rows.draw(axis, rows.view(points))
        axis.set_title(title.capitalize())
    return figure
