"""The rows in two dimensions."""

import weakref
from functools import cached_property

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression

from deepclust.describing.places import centre_of, plan_view
from deepclust.drawing import can_draw, colour, grid, short
from deepclust.geometry.neighbours import NeighbourInterpolation
from deepclust.geometry.spaces import Space
from deepclust.results.result import MAX_DRAWN_CLUSTERS, Result
from deepclust.rows import flat, sample
from deepclust.stages.manifolds import Forces
from deepclust.stages.manifolds.base import fit_manifold

MAP_ROWS, MAX_OUTLIERS, MIN_EACH = 4_000, 500, 20
"""The map has a sample of all rows, the worst outliers, and some rows of every cluster."""
N_COMPONENTS, N_PLANES = 12, 500
MAP_NEIGHBOURS, MAP_STEPS = 15, 600
EDGES = (2, 98)
MAX_NAMED_CLUSTERS = 12
MAX_PLAIN_COLUMNS = 9
"""A table with no more columns is drawn as it is, if its clusters were found there."""
_MAPS: weakref.WeakKeyDictionary[Result, "Map"] = weakref.WeakKeyDictionary()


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
    """A sample of the rows, with some of every cluster, the typical ones and the worst outliers.

    Attributes
    ----------
    shown
        Their positions.
    space
        Where they are drawn from: the model's manifold, a narrow table as it is, or a layout of a wide one.
    """

    def __init__(self, result: Result) -> None:
        self.result = result
        batch = result.batch
        groups = [sample(len(batch.labels), MAP_ROWS, seed=0), result.worst_outliers[:MAX_OUTLIERS]]
        groups += [rows[sample(len(rows), MIN_EACH, seed=0)] for rows in result.members.values()]
        self.shown = np.unique(np.concatenate([*groups, *result.typical.values()]))
        self.labels = batch.labels[self.shown]
        self.outliers = batch.outliers[self.shown]
        self._plan = _plan_of(result)
        self.is_geographic = self._plan is not None
        self.space: np.ndarray
        self.space, self.is_on_manifold = (
            (self._plan[self.shown], False) if self._plan is not None else self._points()
        )

    def _points(self) -> tuple[np.ndarray, bool]:
        """Return the shown rows in the space that they are drawn from, and whether that is a manifold."""
        stages, codes = self.result.model.stages_, self.result.batch.codes[self.shown]
        if not stages.labels_by_codes or (stages.manifold and codes.shape[1] > MAX_PLAIN_COLUMNS):
            return self.result.places(self.shown), stages.manifold is not None
        if codes.shape[1] <= MAX_PLAIN_COLUMNS:
            return codes, False
        layout = Forces(n_components=2, n_neighbors=MAP_NEIGHBOURS, steps=MAP_STEPS, random_state=0)
        return fit_manifold(layout, Space(codes), seed=0)[1], True

    def view(self, points: np.ndarray) -> np.ndarray:
        """Return the shown rows' `points` on a square of side 100. Far outliers are held at its edge."""
        view = flat_view(points, self.labels, ~self.outliers)
        usual = view if self.outliers.all() else view[~self.outliers]
        middle = (usual.min(axis=0) + usual.max(axis=0)) / 2
        return (50 + 88 * (view - middle) / (np.ptp(usual, axis=0) + 1e-12)).clip(*EDGES)

    @cached_property
    def places(self) -> np.ndarray:
        """Where the shown rows are on the map."""
        return self.space if self.is_geographic else self.view(self.space)

    def places_of(self, rows: np.ndarray) -> np.ndarray:
        """Return where any rows are. One that is not shown goes among the nearest of its cluster that are."""
        if self._plan is not None:
            return self._plan[rows]
        batch = self.result.batch
        positions = np.searchsorted(self.shown, rows).clip(max=len(self.shown) - 1)
        places = self.places[positions]
        is_new = self.shown[positions] != rows
        if not self.is_on_manifold:  # The view is linear, but for the outliers that are held at its edge.
            return self._extended(rows) if is_new.any() else places
        finest = batch.level_labels[:, -1]
        for cluster in np.unique(finest[rows[is_new]]):
            is_guide = finest[self.shown] == cluster
            is_guide |= not is_guide.any()
            nearest = NeighbourInterpolation().fit(batch.codes[self.shown[is_guide]], self.places[is_guide])
            is_placed = is_new & (finest[rows] == cluster)
            places[is_placed] = nearest.transform(batch.codes[rows[is_placed]])
        return places

    def _extended(self, rows: np.ndarray) -> np.ndarray:
        is_inside = ((self.places > EDGES[0]) & (self.places < EDGES[1])).all(axis=1)
        view = LinearRegression().fit(flat(self.space[is_inside]), self.places[is_inside])
        chunks = np.array_split(rows, 1 + len(rows) // MAP_ROWS)
        return np.concatenate([view.predict(flat(self.result.batch.codes[each])) for each in chunks]).clip(
            *EDGES
        )

    def draw(self, axis: Axes, places: np.ndarray, *, names: bool = False) -> None:
        """Draw the rows at these places, with each cluster's number or name on it. Outliers are ringed."""
        colours = list(map(colour, self.labels))
        size = np.clip(8_000 / len(places), 5, 25)
        axis.scatter(
            places[:, 0], places[:, 1], c=colours, s=size, linewidths=0.6 * self.outliers, edgecolors="black"
        )
        has_room = names and len(self.result.drawn) <= MAX_NAMED_CLUSTERS
        for cluster in self.result.drawn:
            name = self.result.names[cluster]
            named = has_room and name != f"cluster {cluster}" and can_draw(name)
            text = short(self.result.title(cluster)) if named else str(cluster)
            box = {"boxstyle": "round", "facecolor": "white", "alpha": 0.8, "edgecolor": colour(cluster)}
            middle = np.median(places[self.labels == cluster], axis=0)
            axis.annotate(
                text, tuple(middle), xytext=(0, 8), textcoords="offset points", ha="center", bbox=box
            )
        axis.set(xticks=[], yticks=[], xlim=(0, 100), ylim=(0, 100))


def _plan_of(result: Result) -> np.ndarray | None:
    """Return the rows' places, if they have any, on a square of side 100 with north up."""
    places = result.kind.places(result.data.rows)
    if places is None or np.isnan(places).all():
        return None
    is_usual = ~np.isnan(places) & (~result.batch.outliers | result.batch.outliers.all())
    plan = plan_view(np.where(np.isnan(places), centre_of(places[is_usual]), places))
    middle = (plan[is_usual].min(axis=0) + plan[is_usual].max(axis=0)) / 2
    return (50 + 88 * (plan - middle) / (np.ptp(plan[is_usual], axis=0).max() + 1e-12)).clip(*EDGES)


def map_of(result: Result) -> Map:
    """Return a result's map, which the page and its figures share."""
    if result not in _MAPS:
        _MAPS[result] = Map(weakref.proxy(result))
    return _MAPS[result]


def cluster_map(result: Result) -> Figure:
    """The rows in the space that was clustered. Ringed rows are outliers."""
    figure, [[axis]] = grid(1, 1, 6, 5.4)
    rows = map_of(result)
    rows.draw(axis, rows.places, names=True)
    if rows.is_geographic:
        axis.set(aspect="equal", title="North is up")
    return figure


def spaces(result: Result) -> Figure | None:
    """The rows before and after the last mapping, each in the plane that best keeps the clusters apart."""
    rows = map_of(result)
    panels = dict(list(result.spaces(rows.shown).items())[-2:])
    if len(panels) < 2:
        return None
    figure, axes = grid(1, 2, 10, 4.6)
    for axis, (title, points) in zip(axes[0], panels.items(), strict=True):
        rows.draw(axis, rows.view(points))
        axis.set_title(title.capitalize())
    return figure
