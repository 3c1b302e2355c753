"""Which rows to ask about. The rule is ours."""

from functools import cached_property

import numpy as np

from deepclust.geometry.mixtures import lloyd
from deepclust.geometry.partitions import distances_between, means
from deepclust.geometry.ward import WardTree
from deepclust.guidance.pool import Pool

N_REGIONS, REGION_WEIGHT, TREE_ROWS = 12, 0.5, 1_000
"""Besides the unaided clusters, so many regions of k-means are explored. They count for half their rows."""
EXPLORED_SHARE, HEAD_START = 0.5, 4
"""A part is explored if it has over half of the rows that each answer so far, and four more,
would stand for.
"""


class Questioner:
    """First asks about the middle of each large part that has no answer, and then about doubtful rows."""

    def __init__(self, pool: Pool) -> None:
        self.pool = pool

    @cached_property
    def _parts(self) -> list[tuple[float, np.ndarray]]:
        """Each unaided cluster and region, heaviest first: its weight, and its rows from the middle out."""
        places = self.pool.places
        regions = lloyd(places, WardTree(places, TREE_ROWS).cut(N_REGIONS))
        distances = np.linalg.norm(places - means(places, regions)[regions], axis=1)
        by_distance = distances.argsort(kind="stable")
        parts = [(float(len(rows)), rows) for rows in self.pool.most_typical]
        parts += [
            (REGION_WEIGHT * size, by_distance[regions[by_distance] == region])
            for region, size in enumerate(np.bincount(regions))
        ]
        return sorted(parts, key=lambda part: -part[0])

    def ask(
        self, count: int, answered: np.ndarray, is_open: np.ndarray, probabilities: np.ndarray
    ) -> list[int]:
        """Return at most `count` open rows, each chosen as if those before it were answered."""
        places = self.pool.places
        is_open = is_open.copy()
        is_seen = np.isin(np.arange(len(places)), answered)
        top_two = np.sort(np.pad(probabilities, ((0, 0), (1, 0))), axis=1)[:, -2:]
        doubt = 1 - (top_two[:, 1] - top_two[:, 0]) + 1e-3
        distances = distances_between(places, places[answered]).min(axis=1, initial=np.inf)
        questions: list[int] = []
        while len(questions) < count and is_open.any():
            row = self._unexplored(is_seen, is_open)
            if row is None:
                row = int(np.where(is_open, self._worth(doubt, distances), -1).argmax())
            questions.append(row)
            is_seen[row] = True
            is_open[row] = False
            distances = np.minimum(distances, np.linalg.norm(places - places[row], axis=1))
            is_open &= (distances > 0) | (distances == 0).all()  # A copy would get the same answer.
        return questions

    def _unexplored(self, is_seen: np.ndarray, is_open: np.ndarray) -> int | None:
        least = EXPLORED_SHARE * len(is_seen) / (is_seen.sum() + HEAD_START) if is_seen.any() else 0
        for weight, rows in self._parts:
            if weight > least and not is_seen[rows].any() and is_open[rows].any():
                return int(rows[is_open[rows].argmax()])
        return None

    def _worth(self, doubt: np.ndarray, distances: np.ndarray) -> np.ndarray:
        """Return how much an answer would settle: the doubt around a row, where no answer is near already."""
        own = doubt * np.minimum(distances, np.median(distances) + 1e-6).clip(max=1e6)
        return self.pool.diffusion @ (self.pool.diffusion @ own) + own / 2
