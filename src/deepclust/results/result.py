"""What a model makes of one batch of rows. The terminal, the page and the notebook all read this."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from deepclust.describing.drift import Drift
from deepclust.describing.measures import Measure, in_full
from deepclust.describing.profiles import Profile, told_apart
from deepclust.drawing import short
from deepclust.engine.forward import Batch
from deepclust.engine.numbering import sizes_of
from deepclust.io.dataset import Dataset
from deepclust.kinds import Kind
from deepclust.kinds.tables.measuring import of_frame
from deepclust.pipeline import DeepClustering
from deepclust.results.baseline import Baseline, plain_kmeans
from deepclust.results.drift import drift_of
from deepclust.results.labels import verdicts
from deepclust.results.tree import Branch, branches
from deepclust.rows import distinct, flat, sample

MAX_DRAWN_CLUSTERS = 40
MIN_KEYWORDS = 3
N_TYPICAL = 10
TYPICAL_SAMPLE = 5_000
"""A cluster's typical rows are looked for among this many of its members."""
MAX_SHOWN_COLUMNS, MAX_SHOWN_CELL = 6, 400


@dataclass(frozen=True, eq=False)
class Counts:
    """How many rows there are, how many each cluster has, and how many are outliers."""

    n_rows: int
    sizes: np.ndarray
    n_outliers: int


@dataclass(eq=False)
class Result:
    """A fitted model, some rows, and what it says about them. All else is worked out when first asked for.

    Attributes
    ----------
    whole_file
        Where the rows are a sample of a file, the counts for all of that file.
    """

    model: DeepClustering
    dataset: Dataset
    batch: Batch
    whole_file: Counts | None = None

    @classmethod
    def of(cls, model: DeepClustering, dataset: Dataset, *, check: bool = True) -> Self:
        """Return what a model makes of a data set. `check` is as for the model's `assign`."""
        return cls(model, dataset, model.batch(dataset.rows, check=check))

    @property
    def kind(self) -> Kind:
        """The kind of data, which knows how to describe and draw it."""
        return self.model.preparer_

    @cached_property
    def data(self) -> Dataset:
        """The data set, with its rows as their kind has them."""
        return replace(self.dataset, rows=self.kind.rows(self.dataset.rows))

    @cached_property
    def truth(self) -> np.ndarray | None:
        """The true classes that may score. A row whose group the user gave has none."""
        if self.dataset.labels is None or self.batch.known is None:
            return self.dataset.labels
        return np.where(self.batch.is_known, np.array(None), self.dataset.labels)

    @cached_property
    def counts(self) -> Counts:
        """The counts for these rows."""
        sizes = sizes_of(self.batch.labels, self.model.stages_.numbering.count)
        return Counts(len(self.batch.labels), sizes, int(self.batch.outliers.sum()))

    def places(self, rows: np.ndarray) -> np.ndarray:
        """Return some of the rows on the manifold, or their codes if there is none."""
        if self.batch.embedding is not None:
            return self.batch.embedding[rows]
        return flat(self.model.stages_.embedded(self.batch.codes[rows]))

    def spaces(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        """Return some of the rows in each space: "input", and perhaps "codes" and "manifold"."""
        spaces = {"input": self.batch.prepared[rows]}
        if self.model.stages_.has_own_codes:
            spaces["codes"] = self.batch.codes[rows]
        if self.model.stages_.manifold is not None:
            spaces["manifold"] = self.places(rows)
        return spaces

    @cached_property
    def tree(self) -> list[Branch]:
        """The clusters of every level, each followed by its parts."""
        return branches(self.model, self.data, self.batch)

    @cached_property
    def described(self) -> list[Measure]:
        """The columns that were not clustered on, and that the clusters are to be described by."""
        return [] if self.dataset.extras is None else of_frame(self.dataset.extras)

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """Each row's cluster, confidence, outlier flag and reason, and its cluster at each level."""
        return verdicts(self.model, self.dataset, self.batch)

    @cached_property
    def reasons(self) -> np.ndarray:
        """Why each row is an outlier, or "" if it is none."""
        return self.verdicts["reason"].to_numpy()

    @cached_property
    def worst_outliers(self) -> np.ndarray:
        """The outliers' positions, the farthest first. Each goes by its worst rank under any detector."""
        flagged = np.flatnonzero(self.batch.outliers)
        ranks = np.full(len(flagged), len(flagged))
        for detector in self.model.stages_.detectors if len(flagged) else ():
            points = (self.batch.prepared if detector.on_input else self.batch.codes)[flagged]
            own_ranks = np.argsort(-detector.distances(points), kind="stable").argsort()
            ranks = np.where(detector.predict(points), np.minimum(ranks, own_ranks), ranks)
        return flagged[ranks.argsort(kind="stable")]

    @cached_property
    def members(self) -> dict[int, np.ndarray]:
        """The rows of each cluster but its outliers, unless it has only those."""
        members = {}
        for cluster, rows in pd.Series(self.batch.labels).groupby(self.batch.labels).indices.items():
            if cluster >= 0:
                inliers = rows[~self.batch.outliers[rows]]
                members[int(cluster)] = inliers if len(inliers) else rows
        return members

    @cached_property
    def typical(self) -> dict[int, np.ndarray]:
        """The rows of each cluster whose codes are nearest its mean code. Copies of a row count once."""
        typical = {}
        for cluster, members in self.members.items():
            rows = members[sample(len(members), TYPICAL_SAMPLE, seed=0)]
            codes = flat(self.batch.codes[rows])
            different = distinct(codes)
            distances = np.linalg.norm(codes[different] - codes.mean(axis=0), axis=1)
            typical[cluster] = rows[different[distances.argsort()[:N_TYPICAL]]]
        return typical

    @cached_property
    def drawn(self) -> list[int]:
        """The clusters that figures have room for."""
        largest_first = sorted(self.members, key=lambda cluster: -len(self.members[cluster]))
        return sorted(largest_first[:MAX_DRAWN_CLUSTERS])

    @cached_property
    def keywords(self) -> list[list[str]]:
        """Each cluster of texts' keywords. A saved model may not hold rare words, but a report may."""
        saved = self.model.keywords_
        if not saved or all(len(saved[cluster]) >= MIN_KEYWORDS for cluster in self.members):
            return saved
        with_rare = self.kind.keywords(self.data.rows, self.batch.labels, len(saved), 1)
        return [own if len(own) >= MIN_KEYWORDS else more for own, more in zip(saved, with_rare, strict=True)]

    @cached_property
    def names(self) -> list[str]:
        """Each number's name."""
        return self.model.stages_.level.names(self.keywords)

    def title(self, cluster: int) -> str:
        """Return a cluster's number and name."""
        if cluster < 0:
            return "no cluster"
        name = self.names[cluster]
        return name if name == f"cluster {cluster}" else f"{cluster}: {name}"

    @cached_property
    def profiles(self) -> dict[int, Profile]:
        """What sets each cluster apart. No two have the same description."""
        found = self.kind.profiles(self.data, self.batch.labels, self.members)
        profiles = {cluster: found.get(cluster, Profile()) for cluster in self.members}
        examples = {cluster: self.dataset.row_name(rows[0]) for cluster, rows in self.typical.items()}
        texts = told_apart({cluster: each.description for cluster, each in profiles.items()}, examples)
        return {cluster: replace(each, description=texts[cluster]) for cluster, each in profiles.items()}

    @cached_property
    def totals(self) -> dict[str, np.ndarray]:
        """For each amount, every number's share of its total. One that a few refunds outweigh has none."""
        labels = self.batch.labels
        totals = {}
        for measure in [*self.kind.amounts(self.data), *(each for each in self.described if each.adds_up)]:
            values = np.nan_to_num(measure.values)
            sums = np.bincount(labels + 1, values, self.model.stages_.numbering.count + 1)
            if sums.sum() > np.abs(values).sum() / 2:
                totals[measure.name] = sums[1:] / sums.sum()
        return totals

    def details(self, positions: np.ndarray) -> list[dict[str, str]]:
        """Return rows as the user gave them: the ID, a window's span, and whatever their kind shows."""
        sources = [self.kind.details(self.data.rows, positions)]
        for frame in (self.dataset.spans, self.dataset.extras):
            if frame is not None:
                sources.append(frame.iloc[positions, :MAX_SHOWN_COLUMNS].to_dict("records"))
        rows = [{"id": str(each)} for each in self.dataset.row_ids[positions]]
        for source in sources:
            for row, cells in zip(rows, source, strict=True):
                row |= {f"{name} " if name in row else name: shown(value) for name, value in cells.items()}
        return rows

    @cached_property
    def heatmap(self) -> np.ndarray | None:
        """Which steps mattered, for series that were fine-tuned or whose encoder asks for it."""
        stages = self.model.stages_
        has_heatmap = stages.finetune is not None or (
            stages.encoder is not None and stages.encoder.has_heatmap
        )
        return self.model.heatmap(self.dataset.rows) if self.kind.timed and has_heatmap else None

    @cached_property
    def drift(self) -> Drift:
        """How these rows differ from those that the model was fitted on."""
        return drift_of(
            self.model, self.dataset, self.counts.sizes, self.counts.n_outliers, self.counts.n_rows
        )

    @cached_property
    def baseline(self) -> Baseline:
        """What plain k-means makes of the prepared rows."""
        return plain_kmeans(self.batch.prepared, self.batch.labels, self.truth)


def shown(cell: Any) -> str:
    """Return a cell as a page has it."""
    if pd.isna(cell) is True:
        return ""
    return in_full(cell) if isinstance(cell, float) else short(cell, MAX_SHOWN_CELL)
