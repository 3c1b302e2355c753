"""From an unaided fit and the user's knowledge to stages that follow it."""

from dataclasses import dataclass, replace

import numpy as np

from deepclust.diagnostics.confidence import SoftMembership
from deepclust.engine.forward import Batch, Forward, Guidance, Stages
from deepclust.engine.levels import Level
from deepclust.engine.numbering import sizes_of
from deepclust.geometry.linkage import constrained_ward
from deepclust.geometry.partitions import means, renumbered, squared_distances
from deepclust.geometry.prototypes import Prototypes
from deepclust.geometry.spaces import has_content
from deepclust.guidance.knowledge import Knowledge
from deepclust.guidance.likeness import Likeness
from deepclust.guidance.pool import Pool
from deepclust.guidance.student import Student
from deepclust.guidance.teaching import MAX_EXAMPLES, Teaching, from_every_class
from deepclust.rows import MIN_SHARED, flat
from deepclust.selection.levels import spaced_levels
from deepclust.training.trainer import Device

POOL_ROWS = 5_000
MIN_REMAINDER = 0.2
"""An unanswered cluster that is left with under this share of its rows is given up."""


@dataclass(frozen=True, kw_only=True)
class Limits:
    """What the estimator's settings ask of guided clusters."""

    most: int | None
    min_size: int
    max_levels: int


class Guider:
    """Guides one unaided fit, as often as the knowledge changes. It keeps what does not depend on that.

    Parameters
    ----------
    unaided, batch
        The stages without guidance, and what they make of the rows.
    are_columns
        Whether the rows are a table's. The answers may then bring back columns that the fit left out.
    """

    def __init__(self, unaided: Stages, batch: Batch, device: Device, *, are_columns: bool) -> None:
        self.unaided = unaided
        self.batch = batch
        self.device = device
        self.are_columns = are_columns
        self._has_content = has_content(batch.prepared, unaided.metric)
        filled = np.flatnonzero(self._has_content)
        # A cluster that the sample misses would be lost.
        self._sample = filled[from_every_class(renumbered(batch.labels[filled] + 1), POOL_ROWS)]
        self._pool: Pool | None = None

    def teaching(self, knowledge: Knowledge) -> Teaching:
        """Return what follows from the knowledge, for a pool that has the rows which it is about."""
        answered = np.array([row for row in knowledge.answers if self._has_content[row]], int)
        groups = np.unique([knowledge.answers[row] for row in answered], return_inverse=True)[1]
        paired = [row for chain in knowledge.chains for row in chain]
        rows = np.union1d(self._sample, [*answered[from_every_class(groups, MAX_EXAMPLES)], *paired]).astype(
            int
        )
        if self._pool is None or not np.array_equal(rows, self._pool.rows):
            points = flat((self.batch.prepared if self.are_columns else self.batch.codes)[rows])
            clusters = self._unaided_clusters[self.batch.labels[rows]]
            self._pool = Pool(
                rows, points, clusters, self.batch.confidence[rows], are_columns=self.are_columns
            )
        return Teaching(self._pool, knowledge)

    @property
    def _unaided_clusters(self) -> np.ndarray:
        """For each number, and last for -1, the cluster as guidance has it: from 0 with no gaps, or -1."""
        has_rows = sizes_of(self.batch.labels, self.unaided.numbering.count) > 0
        return np.r_[np.where(has_rows, has_rows.cumsum() - 1, -1), -1]

    def follow(
        self, teaching: Teaching, limits: Limits, *, pinned: np.ndarray | None = None
    ) -> tuple[Stages, Batch]:
        """Return the guided stages, and what they make of the rows.

        The known rows keep their groups, or only those that are `pinned`.
        """
        pool = teaching.pool
        prototypes = pool.prototypes
        classifier, origins = _classifier(teaching, prototypes)
        probabilities = classifier.predict_proba(pool.points, pool.clusters)
        earlier_names = [self._names_by_cluster.get(origin) for origin in origins.tolist()]
        # An unanswered cluster that the user has named like a group is that group.
        clusters = [
            teaching.names.index(name) if name in teaching.names else own
            for own, name in enumerate(earlier_names)
        ]
        min_size = limits.min_size * len(pool) / len(self.batch.labels)
        of_classes = _kept_classes(pool, probabilities, origins, np.array(clusters), min_size, limits.most)
        guidance = Guidance(
            unaided=replace(self.unaided, detectors=()),
            of_numbers=self._unaided_clusters,
            on_input=self.are_columns,
            classifier=classifier,
            of_classes=of_classes,
            groups=teaching.names,
        )
        parents, by_leaf = self._leaves(pool, guidance.shares(probabilities), prototypes)
        membership = SoftMembership(keeps_all=True).fit(
            self.batch.codes[pool.rows], by_leaf, len(parents), seed=0
        )
        stages = replace(
            self.unaided,
            guidance=guidance,
            membership=membership,
            parents=parents,
            levels=(Level.plain(parents),),
            chosen=0,
        )
        known = np.r_[of_classes, -1][teaching.known_classes]
        if pinned is not None:
            known = np.where(np.isin(np.arange(len(known)), pinned), known, -1) if len(pinned) else None
        forward = Forward(
            stages,
            self.batch.prepared,
            self.device,
            codes=self.batch.codes,
            known=known,
            unaided=self.batch.labels,
        )
        stages = self._with_levels(forward, pool, limits)
        numbers = np.r_[stages.numbering.numbers, -1][of_classes].tolist()
        names = dict(zip(numbers, earlier_names, strict=True)) | dict(
            zip(numbers, teaching.names, strict=False)
        )
        stages = stages.with_level(
            given_names={number: name for number, name in names.items() if name and number >= 0}
        )
        batch = forward.through(replace(stages, detectors=())).batch()
        return stages, replace(batch, outliers=self.batch.outliers, embedding=self.batch.embedding)

    def mean_series(self, pool: Pool, batch: Batch, stages: Stages) -> np.ndarray:
        """Return each guided cluster's mean of the prototypes that are mostly its own."""
        found = np.r_[stages.numbering.numbers.argsort(), 0][batch.labels[pool.rows]]
        clusters = np.array([np.bincount(found[group]).argmax() for group in pool.prototypes.groups])
        return replace(pool.prototypes, clusters=clusters).centres(
            batch.prepared[pool.rows], stages.level.n_found
        )

    def _leaves(
        self, pool: Pool, shares: np.ndarray, prototypes: Prototypes
    ) -> tuple[np.ndarray, Prototypes]:
        """Return each leaf's cluster, and the prototypes by leaf.

        A leaf is a cluster's part of a fine unaided one.
        """
        finest = self.batch.level_labels[pool.rows, -1] + 1
        pairs = [
            (shares[group].sum(axis=0).argmax(), np.bincount(finest[group]).argmax())
            for group in prototypes.groups
        ]
        without_prototypes = set(range(shares.shape[1])) - {cluster for cluster, _ in pairs}
        leaves, of_prototypes = np.unique(
            [*pairs, *((each, 0) for each in without_prototypes)], axis=0, return_inverse=True
        )
        return leaves[:, 0], replace(prototypes, clusters=of_prototypes[: len(pairs)])

    def _with_levels(self, forward: Forward, pool: Pool, limits: Limits) -> Stages:
        """Return the stages with levels around the guided clusters."""
        stages = forward.stages
        n_leaves, n_clusters = len(stages.parents), int(stages.parents.max()) + 1
        sizes = sizes_of(forward.leaves, n_leaves)
        cuts = {n_clusters: stages.parents}
        smallest = int(np.bincount(stages.parents, sizes).min())
        if limits.max_levels > 1 and smallest >= max(limits.min_size, 1):
            in_pool = forward.leaves[pool.rows]
            centres = np.zeros((n_leaves, pool.places.shape[1]))
            centres[np.unique(in_pool[in_pool >= 0])] = means(
                pool.places[in_pool >= 0], renumbered(in_pool[in_pool >= 0])
            )
            cuts = constrained_ward(
                centres, sizes, stages.parents, sizes, max(limits.min_size, min(MIN_SHARED, smallest))
            )
        counts = spaced_levels(sorted(cuts), n_clusters, limits.max_levels)
        levels = tuple(
            Level.by_size(stages.parents if count == n_clusters else cuts[count], forward.leaves)
            for count in counts
        )
        return replace(stages, levels=levels, chosen=counts.index(n_clusters))

    @property
    def _names_by_cluster(self) -> dict[int, str]:
        """The names that the user gave to unaided clusters."""
        clusters = self._unaided_clusters
        return {
            int(clusters[number]): name
            for number, name in self.unaided.level.given_names.items()
            if clusters[number] >= 0
        }


def _classifier(teaching: Teaching, prototypes: Prototypes) -> tuple[Student | Likeness, np.ndarray]:
    """Return the classifier, and for each of its classes the unanswered cluster that it is, or -1."""
    pool, examples = teaching.pool, teaching.examples
    has_one_group = examples.n_classes == 1 and not teaching.knowledge.apart
    if has_one_group and teaching.names and MIN_SHARED <= len(examples.rows) <= len(pool) - MIN_SHARED:
        return Likeness().fit(pool, examples.rows), np.r_[-1, np.arange(pool.n_clusters)]
    lesson = teaching.lesson
    return Student().fit(pool, lesson, prototypes), np.r_[np.full(examples.n_classes, -1), lesson.unanswered]


def _kept_classes(
    pool: Pool,
    probabilities: np.ndarray,
    origins: np.ndarray,
    clusters: np.ndarray,
    min_size: float,
    most: int | None,
) -> np.ndarray:
    """Return each class's cluster, or -1 for an unanswered one of which too little is left.

    While there are too many, the two nearest unanswered ones are merged, and then the last is given up.
    """
    classes = probabilities.argmax(axis=1)
    sizes = np.bincount(classes, minlength=len(origins))
    is_unanswered = (origins >= 0) & (clusters == np.arange(len(clusters)))
    is_kept = ~is_unanswered | (sizes >= np.maximum(MIN_REMAINDER * pool.sizes[origins], max(min_size, 1)))
    while most and len(np.unique(clusters[is_kept])) > most and (is_kept & is_unanswered).any():
        free = np.unique(clusters[is_kept & is_unanswered])
        if len(free) == 1:
            is_kept &= ~is_unanswered
        else:
            centres = np.array([pool.places[clusters[classes] == each].mean(axis=0) for each in free])
            gaps = squared_distances(centres) + np.diag(np.full(len(free), np.inf))
            kept, absorbed = free[list(np.unravel_index(gaps.argmin(), gaps.shape))]
            clusters[clusters == absorbed] = kept
    clusters[is_kept] = renumbered(clusters[is_kept])
    return np.where(is_kept, clusters, -1)
