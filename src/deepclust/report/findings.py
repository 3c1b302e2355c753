"""What the figures and the page both draw on: each cluster's members and profile, and plain k-means."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from deepclust.describing.measures import Measure, in_full
from deepclust.describing.profiles import Profile, shareable_summary, summary, told_apart
from deepclust.drawing import short
from deepclust.experiments.metrics import against_truth
from deepclust.io.dataset import Dataset
from deepclust.kinds import Kind
from deepclust.kinds.tables.measuring import of_frame
from deepclust.pipeline import DeepClustering
from deepclust.report.labels import verdicts
from deepclust.rows import MIN_SHARED, distinct, flat, sample
from deepclust.stages.numbering import cluster_names, sizes_of

BASELINE_ROWS, MOST_CLUSTERS = 10_000, 40


@dataclass
class Findings:
    """A data set, and a model that holds its rows: one just fitted on it, or `applied_to` it."""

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
    def data(self) -> Dataset:
        """The data set, with its rows as their kind has them."""
        return replace(self.dataset, rows=self.kind.rows(self.dataset.rows))

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """What the model says of each row."""
        return verdicts(self.model, self.dataset)

    @cached_property
    def members(self) -> dict[int, np.ndarray]:
        """The rows of each cluster but its outliers."""
        groups = pd.Series(self.model.labels_).groupby(self.model.labels_).indices
        usual = {int(n): rows[~self.model.outliers_[rows]] for n, rows in groups.items() if n >= 0}
        return {cluster: rows if len(rows) else groups[cluster] for cluster, rows in usual.items()}

    @cached_property
    def drawn(self) -> list[int]:
        """The clusters that figures have room for."""
        return sorted(sorted(self.members, key=lambda n: -len(self.members[n]))[:MOST_CLUSTERS])

    @cached_property
    def keywords(self) -> list[list[str]]:
        """Each cluster of texts' keywords. A saved model may not hold rare words, but a report may."""
        keywords = self.model.keywords_
        if keywords and any(len(keywords[cluster]) < 3 for cluster in self.members):
            rare = self.kind.keywords(self.data.rows, self.model.labels_, len(keywords), 1)
            return [own if len(own) >= 3 else more for own, more in zip(keywords, rare, strict=True)]
        return keywords

    @cached_property
    def names(self) -> list[str]:
        """Each number's name."""
        return cluster_names(self.model.given_names_, self.keywords, self.model.stages_.numbering.count)

    def title(self, cluster: int) -> str:
        """Return a cluster's number and name."""
        name = self.names[cluster] if cluster >= 0 else "no cluster"
        return name if cluster < 0 or name == f"cluster {cluster}" else f"{cluster}: {name}"

    @cached_property
    def profiles(self) -> dict[int, Profile]:
        """What sets each cluster apart. No two have the same description."""
        found = self.kind.profiles(self.data, self.model.labels_, self.members)
        found = {cluster: found.get(cluster, Profile()) for cluster in self.members}
        ids = self.dataset.row_ids
        examples = {cluster: ids[rows[0]] for cluster, rows in self.typical.items()}
        texts = told_apart({cluster: each.description for cluster, each in found.items()}, examples)
        return {cluster: replace(each, description=texts[cluster]) for cluster, each in found.items()}

    def clusters(self, *, shareable: bool) -> list[dict[str, Any]]:
        """Return what is said of each number. One that is out of use has size 0.

        What is `shareable` has no typical text, no row's ID, and no value that fewer than five rows have.
        """
        model, sizes = self.model, sizes_of(self.model.labels_, len(self.names))
        names, keywords = (model.names_, model.keywords_) if shareable else (self.names, self.keywords)
        records: list[dict[str, Any]] = [
            {"name": n, "size": int(s)} for n, s in zip(names, sizes, strict=True)
        ]
        for record, words in zip(records, keywords, strict=False):
            record |= {"keywords": words} if shareable else {"keywords": words, "typical": []}
        profiles = self._shareable_profiles if shareable else self.profiles
        for cluster, profile in profiles.items():
            record, inside = records[cluster], model.labels_ == cluster
            record["description"] = profile.description
            record["confidence"] = float(np.median(model.confidence_[self.members[cluster]]))
            if rule := profile.rule:
                record |= {"rule": rule.text, "precision": rule.precision, "recall": rule.recall}
            if self._extras:
                told = shareable_summary if shareable else summary
                record["described"] = {each.name: told(each, inside) for each in self._extras}
            if keywords and not shareable:
                shown = self.kind.details(self.data.rows, self.typical[cluster])
                record["typical"] = list(dict.fromkeys(each["text"] for each in shown if "text" in each))[:3]
        return records

    @cached_property
    def _extras(self) -> list[Measure]:
        return [] if self.dataset.extras is None else of_frame(self.dataset.extras)

    @cached_property
    def _shareable_profiles(self) -> dict[int, Profile]:
        """The profiles without what could point to a row. A cluster of under five rows has none."""
        sizes = sizes_of(self.model.labels_, len(self.names))
        found = {n: each if sizes[n] >= MIN_SHARED else Profile() for n, each in self.profiles.items()}
        texts = told_apart({cluster: each.shareable_description for cluster, each in found.items()}, {})
        return {
            n: Profile(texts[n], each.rule if each.rule and each.rule.is_shareable else None)
            for n, each in found.items()
        }

    @property
    def shareable_figures(self) -> list[str]:
        """The figures that show no row and no rare value."""
        maps = ["map", "spaces"] if self.names == self.model.names_ else []
        return [*maps, "cluster_counts", "losses"]

    def details(self, positions: np.ndarray) -> list[dict[str, str]]:
        """Return rows as the user gave them: the ID, a window's span, and whatever their kind shows."""
        found = [{"id": str(each)} for each in self.dataset.row_ids[positions]]
        frames = (
            each.iloc[positions, :6] for each in (self.dataset.spans, self.dataset.extras) if each is not None
        )
        for more in (
            self.kind.details(self.data.rows, positions),
            *(each.to_dict("records") for each in frames),
        ):
            for row, cells in zip(found, more, strict=True):
                row |= {f"{name} " if name in row else name: _cell(value) for name, value in cells.items()}
        return found

    @cached_property
    def typical(self) -> dict[int, np.ndarray]:
        """Each cluster's ten rows whose codes are nearest its mean code. Copies of a row count once."""
        typical = {}
        for cluster, rows in self.members.items():
            rows = rows[sample(len(rows), 5_000, seed=0)]
            codes = flat(self.model.codes_[rows])
            different = distinct(codes)
            distances = np.linalg.norm(codes[different] - codes.mean(axis=0), axis=1)
            typical[cluster] = rows[different[distances.argsort()[:10]]]
        return typical

    @property
    def kind(self) -> Kind:
        """The kind of data, which knows how to describe and draw it."""
        return self.model.preparer_

    @cached_property
    def baseline(self) -> dict[str, Any]:
        """Plain k-means on the prepared input: its labels, scores and agreement."""
        numbers, ours = np.array(list(self.members) or [-1]), self.model.labels_
        size = min(BASELINE_ROWS, max(10_000_000 // self.values[0].size, 2 * len(numbers)))
        rows = sample(len(self.values), size, seed=0)
        kmeans = KMeans(len(numbers), n_init=5, random_state=0).fit(flat(self.values[rows]))
        parts = np.array_split(self.values, 1 + self.values.size // 10**7)
        labels = np.concatenate([kmeans.predict(flat(part)) for part in parts])
        scores, own = (against_truth(self.dataset.labels, each) for each in (labels, ours))
        agreement = float(adjusted_rand_score(labels, ours))
        as_good = scores["ari"] >= own["ari"] - 0.01 if scores else agreement >= 0.9
        # Numbered like the clusters that they overlap most, so that the two maps share their colours.
        overlaps = pd.crosstab(labels, ours).reindex(index=range(len(numbers)), columns=numbers, fill_value=0)
        labels = numbers[linear_sum_assignment(overlaps, maximize=True)[1]][labels]
        return {"labels": labels, "metrics": scores, "agreement": agreement, "as_good": as_good}


def _cell(value: Any) -> str:
    return "" if pd.isna(value) else in_full(value) if isinstance(value, float) else short(value, 400)
