"""Time series as a kind of data."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from deepclust.describing.measures import Measure
from deepclust.drawing import Figure
from deepclust.errors import InputError
from deepclust.io.dataset import Dataset
from deepclust.io.decoding import read_text, suffix_of
from deepclust.io.options import ReadOptions
from deepclust.io.series.archives import parse_ts
from deepclust.io.series.panels import are_series, as_series, refuse_channels_last
from deepclust.io.series.readings import Readings
from deepclust.io.series.recordings import windows
from deepclust.io.series.resampling import fill_gaps, moments, resample, spans
from deepclust.io.series.tables import read_table_of_series
from deepclust.io.series.windows import cut, window_advice
from deepclust.kinds import curves
from deepclust.kinds.base import Kind
from deepclust.kinds.describer import Members
from deepclust.kinds.previews import sparklines
from deepclust.kinds.series import measuring
from deepclust.kinds.series.heatmap import occlusion_heatmap, on_own_steps
from deepclust.rows import Rows, check_bytes, check_size, sample
from deepclust.selection.series_levels import SeriesLevels
from deepclust.selection.structure import MAX_ROWS
from deepclust.stages.manifolds import Forces
from deepclust.stages.prepare import Prepare

MAX_BYTES = 1_000_000_000
ROWS_A_DIMENSION, MIN_CODE_SIZE, MAX_CODE_SIZE = 4, 10, 40
NORMALISATIONS = {
    "series": "each series on its own, which erases differences of level and amplitude",
    "channel": "each channel over all series, which keeps differences of level and amplitude",
    "none": "left as they are",
}
REASONS = {"series": ", since those form no groups", "channel": ", since those form groups"}


class Series(Kind):
    """Series of (channels, time). Each one's valid span is resampled to the median length, and normalised.

    Prepared series are a masked array if there were gaps: filled in for whoever reads the values, and masked
    for whoever should not count them.

    Attributes
    ----------
    normalise_
        How they are normalised, once "auto" is settled.
    """

    autoencoder = "temporal"
    timed = True

    def claims(self, path: Path, options: ReadOptions) -> bool:
        return (
            suffix_of(path) == ".ts"
            or options.time is not None
            or bool(options.series_rows or options.window)
        )

    def read(self, path: Path, options: ReadOptions) -> Dataset:
        if options.text and not options.new:
            raise InputError("--text clusters by a text alone, so it does not go with series.")
        if path.suffix.lower() == ".npy" and options.window and not (options.series_rows or options.time):
            options.refuse_columns(path)
            return replace(
                windows(np.load(path, mmap_mode="r"), options.window, options.stride), name=path.name
            )
        if suffix_of(path) == ".ts":
            options.refuse_columns(path)
            check_bytes(path, MAX_BYTES)
            rows, labels = parse_ts(read_text(path), path.name)
            found = Dataset(name=path.name, rows=rows, labels=np.array(labels, object) if labels else None)
        else:
            found = read_table_of_series(path, options)
        if options.window and found.spans is None:
            return cut(Readings.of(found), options.window, options.stride)
        return found

    def if_alone(self, rows: Rows) -> str:
        return window_advice(rows[0].shape[-1]) + " In Python, use deepclust.windows."

    def recognises(self, data: Any) -> bool:
        return are_series(data)

    def rows(self, data: Any) -> Rows:
        return as_series(data)

    def fit(self, rows: Sequence[np.ndarray], prepare: Prepare) -> Self:
        if isinstance(rows, np.ndarray):
            refuse_channels_last(rows)
        channels = len(rows[0])
        valid = spans(rows, channels)
        length = int(np.median([span.shape[1] for span in valid]))
        if length < 2:
            raise InputError("Most series have a single time step. Cluster them as a table instead.")
        self.shape_ = (channels, min(length, prepare.max_length or length))
        self.mean_ = np.zeros((channels, 1))
        self.deviation_ = np.ones((channels, 1))
        self.normalise_ = "channel" if prepare.normalise == "auto" else prepare.normalise
        if self.normalise_ == "channel":
            self.mean_, self.deviation_ = moments(valid)
        if prepare.normalise == "auto":
            some = self.transform([valid[row] for row in sample(len(valid), MAX_ROWS, seed=0)])
            self.normalise_ = "channel" if SeriesLevels().fit(some).grouped_ else "series"
        return super().fit(rows, prepare)

    def transform(self, rows: Sequence[np.ndarray]) -> np.ndarray:
        channels, length = self.shape_
        check_size(len(rows) * channels * length)
        values = np.empty((len(rows), channels, length), np.float32)
        gaps = np.zeros(values.shape, bool)
        for index, span in enumerate(spans(rows, channels)):
            series = resample(fill_gaps(span), length)
            missing = np.isnan(span)
            if missing.any():
                unseen = resample(missing.astype(float), length) > 0.5
                gaps[index] = unseen if not unseen.all() else np.isnan(series)
            mean, deviation = self.mean_, self.deviation_
            if self.normalise_ == "series":
                mean, deviation = moments([np.where(gaps[index], np.nan, series)])
            values[index] = np.nan_to_num((series - mean) / deviation)
        return np.ma.MaskedArray(values, gaps) if gaps.any() else values

    def recipe(self, values: np.ndarray) -> dict[str, Any]:
        from deepclust.stages.encoders import Kernels  # It imports torch, which a table does without.

        size = int(np.clip(len(values) // ROWS_A_DIMENSION, MIN_CODE_SIZE, MAX_CODE_SIZE))
        encoder = Kernels(kernels=128, differences=True, code_size=size, levels=self.normalise_ != "series")
        return {"encoder": encoder, "manifold": Forces(n_neighbors=10), "clusterer": "kmeans"}

    def describe(self) -> list[tuple[str, ...]]:
        why = REASONS[self.normalise_] if self.prepare_.normalise == "auto" else ""
        return [
            (self.name, f"{self.shape_[0]} channel(s)", f"brought to {self.shape_[1]} steps"),
            ("normalised", self.normalise_, NORMALISATIONS[self.normalise_] + why),
        ]

    def settled(self, rows: Rows) -> dict[str, Any]:
        return {"normalise": self.normalise_}

    def measures(self, data: Dataset) -> list[Measure]:
        return list(measuring.measures(measuring.curves_of(data), self.shape_[1]))

    def previews(self, rows: Rows, values: np.ndarray, side: int) -> list[dict[str, Any]]:
        return [{"curves": each} for each in sparklines(values)]

    def reasons(self, data: Dataset, values: np.ndarray, nearest: np.ndarray) -> list[str]:
        own = measuring.curves_of(data)
        scale = None if self.normalise_ == "series" else np.array([self.mean_, self.deviation_])
        return [measuring.reason(own, row, values[row], nearest[row], scale) for row in range(len(values))]

    def draw_clusters(
        self, data: Dataset, values: np.ndarray, members: Members, typical: Members, names: list[str]
    ) -> Figure:
        own = measuring.curves_of(data, levels=self.normalise_ != "series")
        return curves.bands(own, members, typical, names)

    def heatmap(
        self, rows: Rows, shares: Callable[[np.ndarray], np.ndarray], means: np.ndarray | None
    ) -> np.ndarray:
        assert means is not None
        return on_own_steps(occlusion_heatmap(self.transform(rows), shares, means), rows)
