"""The clusters of all levels, as one tree."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from deepclust.describing.profiles import Profile, contrasts
from deepclust.engine.forward import Batch
from deepclust.io.dataset import Dataset
from deepclust.pipeline import DeepClustering
from deepclust.rows import sample

DESCRIBED_ROWS = 5_000


@dataclass(frozen=True, kw_only=True)
class Branch:
    """A cluster of one level, which is named by its count. Its `parent` is its cluster one level up.

    It `is_named` if the user or its texts gave its name. A name from columns says less than its profile does.
    """

    level: int
    cluster: int
    parent: int | None
    size: int
    name: str
    is_named: bool
    profile: Profile


def branches(model: DeepClustering, data: Dataset, batch: Batch) -> list[Branch]:
    """Return each cluster that has rows, followed by its parts. A part is described against its siblings."""
    levels = model.stages_.levels
    names = [each.names() for each in levels]
    measured = model.preparer_.measured(len(batch.labels))
    measured = measured[sample(len(measured), DESCRIBED_ROWS, seed=0)]
    measures = model.preparer_.measures(data.at(measured))

    def parts(depth: int, rows: np.ndarray, parent: Branch | None) -> Iterator[Branch]:
        labels = batch.level_labels[rows, depth]
        clusters = np.unique(labels[labels >= 0]).tolist()
        is_sibling = np.isin(measured, rows)
        profiles = contrasts(measures, np.where(is_sibling, batch.level_labels[measured, depth], -1))
        for cluster in clusters:
            members = rows[labels == cluster]
            stays_whole = parent is not None and len(clusters) == 1
            branch = Branch(
                level=model.levels_[depth],
                cluster=cluster,
                parent=parent.cluster if parent else None,
                size=len(members),
                name=names[depth][cluster],
                is_named=cluster in levels[depth].given_names or bool(levels[depth].keywords),
                profile=parent.profile if parent and stays_whole else profiles.get(cluster, Profile()),
            )
            yield branch
            if depth + 1 < len(levels):
                yield from parts(depth + 1, members, branch)

    return list(parts(0, np.arange(len(batch.labels)), None))
