"""What the figures and the page both draw on: typical rows, flat views, and plain k-means to compare with."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score, confusion_matrix

from deepclust.experiments.metrics import against_truth
from deepclust.kinds import Kind
from deepclust.kinds.dataset import Dataset
from deepclust.pipeline import DeepClustering, cluster_names
from deepclust.rows import flat, sample

MAP_ROWS, BASELINE_ROWS, MOST_CLUSTERS = 2_500, 10_000, 40


def flat_view(points: np.ndarray, labels: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Project to two dimensions, in a plane that keeps the clusters' centres apart. It invents no gaps."""
    points = flat(points).astype(np.float64)
    if points.shape[1] <= 2 or len(points) < 3:
        return np.pad(points, ((0, 0), (0, 1)))[:, :2]
    usual = usual if usual.sum() > 2 else np.ones_like(usual)
    points = PCA(min(12, usual.sum(), points.shape[1]), random_state=0).fit(points[usual]).transform(points)
    centres = np.array([np.median(points[labels == cluster], axis=0) for cluster in np.unique(labels)])
    if len(centres) <= 3:
        return points[:, :2]
    random = np.linalg.qr(np.random.default_rng(0).standard_normal((500, points.shape[1], 2)))[0]
    planes = np.concatenate([np.eye(points.shape[1], 2)[None], random])
    first, second = np.triu_indices(min(len(centres), MOST_CLUSTERS), 1)
    crowding = (1 / (np.square((centres[first] - centres[second]) @ planes).sum(axis=2) + 1e-12)).sum(axis=1)
    return points @ planes[crowding.argmin()]


@dataclass
class Findings:
    """A model just fitted on a data set."""

    model: DeepClustering
    dataset: Dataset

    @property
    def values(self) -> np.ndarray:
        """The prepared rows."""
        return self.model.prepared_

    @cached_property
    def heatmap(self) -> np.ndarray | None:
        """Which steps mattered, for series that were fine-tuned."""
        tuned = self.kind.timed and self.model.stages_.finetune is not None
        return self.model.heatmap(self.dataset.rows) if tuned else None

    @cached_property
    def members(self) -> dict[int, np.ndarray]:
        """The rows of each cluster but its outliers. Only texts have room for any number of clusters."""
        labels = self.model.labels_
        sizes = np.bincount(labels[labels >= 0])
        members = {}
        for cluster in sorted(
            np.argsort(-sizes, kind="stable")[: None if self.model.keywords_ else MOST_CLUSTERS]
        ):
            if sizes[cluster]:
                usual = np.flatnonzero((labels == cluster) & ~self.model.outliers_)
                members[int(cluster)] = usual if len(usual) else np.flatnonzero(labels == cluster)
        return members

    def topics(self) -> list[dict[str, Any]]:
        """Return each cluster of texts' name, keywords and typical texts; nothing for other data."""
        if not (keywords := self.model.keywords_):
            return []
        model, rows = self.model, self.kind.rows(self.dataset.rows)
        if any(
            len(words) < 3 for words in keywords
        ):  # A saved model may not hold rare words, but a report may.
            rare = self.kind.keywords(rows, model.labels_, model.n_clusters_, 1)
            keywords = [own if len(own) >= 3 else more for own, more in zip(keywords, rare, strict=True)]
        topics = []
        for cluster, (name, words) in enumerate(zip(cluster_names(keywords, 0), keywords, strict=True)):
            shown = self.kind.details(rows, self.typical.get(cluster, np.empty(0, int)))
            texts = list(dict.fromkeys(each["text"] for each in shown))[:3]
            topics.append({"name": name, "keywords": words, "typical": texts})
        return topics

    @cached_property
    def typical(self) -> dict[int, np.ndarray]:
        """Each cluster's ten rows whose codes are nearest its mean code."""
        typical = {}
        for cluster, rows in self.members.items():
            rows = rows[sample(len(rows), 5_000, seed=0)]
            codes = flat(self.model.codes_[rows])
            typical[cluster] = rows[np.linalg.norm(codes - codes.mean(axis=0), axis=1).argsort()[:10]]
        return typical

    @cached_property
    def shown(self) -> np.ndarray:
        """The rows on the maps."""
        return sample(len(self.values), MAP_ROWS, seed=0)

    @property
    def kind(self) -> Kind:
        """The kind of data, which knows how to describe and draw it."""
        return self.model.preparer_

    @property
    def device(self) -> Any:
        """Where the model's networks run."""
        return self.model.hardware_["device"]

    @property
    def mapped(self) -> np.ndarray:
        """What the map shows: the space that was clustered, or a narrow table as it is."""
        narrow = getattr(self.model.stages_.clusterer, "on_codes", False) and self.model.codes_.shape[1] < 10
        return self.model.codes_ if narrow else self.model.embedding_

    def view(self, points: np.ndarray) -> np.ndarray:
        """Return the shown rows of `points` in two dimensions."""
        return flat_view(
            points[self.shown], self.model.labels_[self.shown], ~self.model.outliers_[self.shown]
        )

    @cached_property
    def baseline(self) -> dict[str, Any]:
        """Plain k-means on the prepared input: its labels for the shown rows, scores and agreement."""
        size = min(BASELINE_ROWS, max(10_000_000 // self.values[0].size, 2 * self.model.n_clusters_))
        rows = sample(len(self.values), size, seed=0)
        kmeans = KMeans(self.model.n_clusters_, n_init=5, random_state=0).fit(flat(self.values[rows]))
        labels = np.concatenate(
            [
                kmeans.predict(flat(part))
                for part in np.array_split(self.values, 1 + self.values.size // 10**7)
            ]
        )
        scores, ours = (against_truth(self.dataset.labels, each) for each in (labels, self.model.labels_))
        agreement = float(adjusted_rand_score(labels, self.model.labels_))
        as_good = scores["ari"] >= ours["ari"] - 0.01 if scores else agreement >= 0.9
        # Numbered like the clusters that they overlap most, so that the two maps share their colours.
        overlaps = confusion_matrix(labels, self.model.labels_, labels=range(self.model.n_clusters_))
        labels = linear_sum_assignment(overlaps, maximize=True)[1][labels]
        return {"labels": labels[self.shown], "metrics": scores, "agreement": agreement, "as_good": as_good}
