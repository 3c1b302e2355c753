"""Dividing a recording's time into states, by the modularity of the links between alike windows.

Each window is linked to its nearest others, apart from those that overlap it, as in ClaSP (Ermshaus et al.
2023). A state is divided wherever fewer links cross than chance would give (Newman 2006). Trying many kinds
of window, and the penalty for a change, are ours.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from deepclust.progress import track
from deepclust.selection.states.viterbi import viterbi
from deepclust.selection.states.windows import RunningSums, WindowFeatures, candidate_features, cycle_length

N_BINS, WINDOWS_PER_BIN, N_NEIGHBOURS = 200, 12, 3
RESOLUTION = 0.85
"""A division pays if the links across it are under this share of what chance gives."""
CHANGE_COST = 3
"""A change of state costs as much as the links of so many windows that do not overlap."""
MIN_GAIN = 0.005
MIN_BINS = 6
COPY_DISTANCE, JITTER = 0.01, 0.1
"""If most windows have a copy this near, as in an exact rhythm, noise of this size picks among them."""
POWER_STEPS, VITERBI_ROUNDS = 10, 3
MIN_ABRUPTNESS = 0.5
"""Two levels are two states if this share of their difference comes at once. A drift takes its time."""


class TimeGraph:
    """The links between bins of time, under one way to compare windows.

    Attributes
    ----------
    middles, bins, points
        The windows that were drawn: the reading in the middle of each, its bin, and its features.
    links
        (bins, bins) shares of all links.
    span
        How many readings make one piece of evidence: a window, or half a cycle if that is longer.
    penalty
        What a change costs, as a share of all links.
    """

    def __init__(self, sums: RunningSums, features: WindowFeatures, cycle: int) -> None:
        self.features = features
        self._sums = sums
        self.span = max(features.width, cycle / 2)
        self.middles = _drawn_middles(len(sums), features.width)
        self.bins = self.middles * N_BINS // len(sums)
        self.points = features.at(sums, self.middles)
        pairs = (
            self.bins[:, None] * N_BINS + self.bins[_neighbours(self.points, self.middles, features.width)]
        )
        counts = np.bincount(pairs.ravel(), minlength=N_BINS**2).reshape(N_BINS, N_BINS)
        self.links = (counts + counts.T) / (2 * counts.sum())
        self.penalty = CHANGE_COST / min(len(sums) / self.span, len(self.middles))

    def divisions(self, bins: np.ndarray) -> Iterator["Division"]:
        """Yield ways to divide the state that has these bins."""
        links = self.links[np.ix_(bins, bins)]
        degrees = links.sum(axis=1)
        if len(bins) < MIN_BINS or not degrees.any():
            return
        surplus = links - np.outer(degrees, degrees) / degrees.sum()
        for is_second in _starts(surplus):
            for _ in range(VITERBI_ROUNDS):
                pulls = 2 * surplus @ np.c_[~is_second, is_second]
                is_second = viterbi(pulls, self.penalty) == 1
            if is_second.any() and not is_second.all():
                yield self.division(bins[~is_second], bins[is_second])

    def division(self, first: np.ndarray, second: np.ndarray) -> "Division":
        """Return a division with its gain: 2 (γ k₁ k₂ - the links across) - the penalty for its changes."""
        degrees = self.links.sum(axis=1)
        by_chance = degrees[first].sum() * degrees[second].sum()
        across = self.links[np.ix_(first, second)].sum()
        changes = np.r_[np.intersect1d(first + 1, second), np.intersect1d(second + 1, first)]
        gain = 2 * (RESOLUTION * by_chance - across) - self.penalty * len(changes)
        return Division(self, first, second, changes, float(gain))

    def is_abrupt(self, division: "Division") -> bool:
        """Say whether a division by level has steps at its changes. One by shape always counts."""
        if self.features.channels or not len(division.changes):
            return True
        first, second = (
            self.points[np.isin(self.bins, each)].mean(axis=0) for each in (division.first, division.second)
        )
        direction = (second - first) / (np.square(second - first).sum() + 1e-30)
        width, bin_length = self.features.width, len(self._sums) / N_BINS
        jumps = []
        for change in division.changes:
            around = np.arange(
                (change - 1) * bin_length - width, (change + 1) * bin_length + width, width / 2
            )
            before, after = (
                self.features.at(self._sums, around.astype(int) + way * width) for way in (-1, 1)
            )
            jumps.append(np.abs((after - before) @ direction).max())
        return bool(np.median(jumps) >= MIN_ABRUPTNESS)


@dataclass(frozen=True, eq=False)
class Division:
    """A state's bins in two parts, the bins at which they change, and what that gains in a graph."""

    graph: TimeGraph
    first: np.ndarray
    second: np.ndarray
    changes: np.ndarray
    gain: float


def _drawn_middles(n_readings: int, width: int) -> np.ndarray:
    """Return some readings of each bin. They are close together, so that they are seldom of two states."""
    edges = np.ceil(np.linspace(0, n_readings, N_BINS + 1)).astype(int)
    rng = np.random.default_rng(0)
    lengths = np.minimum(np.diff(edges), WINDOWS_PER_BIN * width)
    offsets = [rng.choice(length, min(length, WINDOWS_PER_BIN), replace=False) for length in lengths]
    middles = np.sort(np.concatenate([start + own for start, own in zip(edges, offsets, strict=False)]))
    return middles[(middles >= width // 2) & (middles <= n_readings - width // 2)]


def _neighbours(points: np.ndarray, middles: np.ndarray, width: int) -> np.ndarray:
    """Return each window's nearest others. Among copies, rounding or the order of time would decide."""
    points = points - points.mean(axis=0)
    noise = np.random.default_rng(0).standard_normal(points.shape, np.float32)
    nearest = _nearest_apart(points + COPY_DISTANCE / 10 * noise, middles, width)
    distances = np.sqrt(np.square(points - points[nearest[:, 0]]).mean(axis=1))
    has_copies = np.median(distances) < COPY_DISTANCE
    return _nearest_apart(points + JITTER * noise, middles, width) if has_copies else nearest


def _nearest_apart(points: np.ndarray, middles: np.ndarray, width: int) -> np.ndarray:
    """Return each window's nearest others that do not overlap it."""
    squares = points @ (-2 * points.T) + np.square(points).sum(axis=1)
    for row, (start, stop) in enumerate(np.searchsorted(middles, [middles - width, middles + width + 1]).T):
        squares[row, start:stop] = np.inf
    nearest = []
    for _ in range(N_NEIGHBOURS):
        nearest.append(squares.argmin(axis=1))
        squares[np.arange(len(points)), nearest[-1]] = np.inf
    return np.transpose(nearest)


def _starts(surplus: np.ndarray) -> list[np.ndarray]:
    """Return the best stretch, the best single cut, and the signs of the leading eigenvector, smoothed."""
    totals = np.pad(surplus.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
    up_to = totals.diagonal()
    start, stop = np.unravel_index(np.triu(up_to[:, None] + up_to - 2 * totals).argmax(), totals.shape)
    places = np.arange(len(surplus))
    stretch = (places >= start) & (places < stop)
    vector = stretch - 0.5
    for _ in range(POWER_STEPS):
        vector = np.convolve(surplus @ vector, [0.25, 0.5, 0.25], "same")
        vector /= np.abs(vector).max() + 1e-30
    return [stretch, places < up_to.argmax(), vector > 0]


def find_states(readings: np.ndarray, fewest: int, most: int | None) -> tuple[np.ndarray, list[Division]]:
    """Return each bin's state, and the divisions that led there. The one that gains most is made next."""
    sums = RunningSums(readings)
    cycles = np.array([cycle_length(channel) for channel in readings.T])
    graphs = [
        TimeGraph(sums, each, cycles[list(each.channels) or slice(None)].min())
        for each in track(list(candidate_features(sums)))
    ]
    states = np.zeros(N_BINS, int)
    made: list[Division] = []
    waiting = [_best_division(graphs, np.arange(N_BINS))]
    while len(made) + 1 < (most or N_BINS):
        best = max(waiting, key=lambda each: each.gain)
        if not len(best.second) or (best.gain < MIN_GAIN and len(made) + 1 >= fewest):
            break
        made.append(best)
        states[best.second] = len(made)
        waiting.remove(best)
        waiting += [_best_division(graphs, best.first), _best_division(graphs, best.second)]
    return states, made


def _best_division(graphs: list[TimeGraph], bins: np.ndarray) -> Division:
    """Return the division that gains most. A state that shows none offers its halves, at a loss."""
    found = sorted((each for graph in graphs for each in graph.divisions(bins)), key=lambda each: -each.gain)
    first, second = np.array_split(bins, 2)
    halves = Division(graphs[0], first, second, second[:1], gain=-1 - 1 / len(bins))
    return next((each for each in found if each.graph.is_abrupt(each)), halves)
