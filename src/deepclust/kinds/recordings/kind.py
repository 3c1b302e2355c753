"""Long recordings as a kind of data."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone

from deepclust.describing.measures import Measure
from deepclust.drawing import Figure
from deepclust.errors import InputError
from deepclust.io.dataset import Dataset
from deepclust.io.options import ReadOptions
from deepclust.io.series.panels import are_series
from deepclust.io.series.recordings import readings_in
from deepclust.io.series.resampling import fill_gaps, moments
from deepclust.io.series.surroundings import Surroundings, each_reading
from deepclust.io.series.tables import long_readings, read_table
from deepclust.kinds import curves
from deepclust.kinds.base import Kind
from deepclust.kinds.describer import Members
from deepclust.kinds.previews import sparklines
from deepclust.kinds.recordings.stretches import as_stretches
from deepclust.kinds.series import measuring
from deepclust.rows import Rows, check_size, evenly, sample
from deepclust.selection.states.decoder import StateDecoder
from deepclust.selection.states.search import MIN_GAIN, N_BINS, find_states
from deepclust.selection.states.windows import RunningSums, WindowFeatures
from deepclust.selection.structure import Verdict
from deepclust.settings import Count
from deepclust.stages.clusterers.states import LikeliestState
from deepclust.stages.prepare import Prepare

MIN_READINGS = N_BINS
WIDTH_BOUNDS, SPANS_A_WINDOW = (32, 1_024), 2
"""A reading is described by a window of two spans of evidence, within these bounds."""
LOCAL_FEATURES, LOCAL_WEIGHT = 4, 0.05
"""Beside its states, a reading has a few small features of its window, for the map and the outliers."""
SAMPLE_SIZE = 2_000
MEANINGS: dict[Verdict, str] = {
    "separate": "The recording has distinct states: a stretch is more like its own state than any other.",
    "none": "No change of state was found. If there are several clusters, they are only slices of its time.",
}


class Recording(Kind):
    """One long recording or several, with a row for each reading. Its states are found with no window given.

    A reading's prepared features are its shares of the states, so they depend on the readings around it.

    Parameters
    ----------
    fewest, most
        The bounds on the number of states. A model sets them from its `n_clusters`.

    Attributes
    ----------
    channels_
        The channels' names, if they have any.
    has_states_
        Whether it shows several states, and has not merely been cut into as many as were asked for.
    width_
        How many readings around one describe it.
    """

    fewest: Count = 1
    most: Count | None = None

    unit = "reading"
    meanings = MEANINGS
    rereads = True

    def claims(self, path: Path, options: ReadOptions) -> bool:
        return options.time is not None and not (options.id or options.window or options.series_rows)

    def recognises(self, data: Any) -> bool:
        return isinstance(data, Surroundings) or (are_series(data) and len(data) == 1)

    def read(self, path: Path, options: ReadOptions) -> Dataset:
        if options.text and not options.new:
            raise InputError("--text clusters by a text alone, so it does not go with a recording.")
        parsers = dict(options.parsers or {})
        return each_reading(long_readings(read_table(path, options), options, parsers, is_recording=True))

    def dataset(self, data: Any) -> Dataset:
        if isinstance(data, Surroundings):
            return Dataset(name="recording", rows=data)
        options = ReadOptions(channels=getattr(self, "channels_", ()), new=hasattr(self, "channels_"))
        return each_reading(readings_in(data, options))

    def rows(self, data: Any) -> Surroundings:
        rows = self.dataset(data).rows
        if np.isinf(rows.readings).any():
            raise InputError("The recording holds infinity.")
        return replace(rows, width=self.width_) if hasattr(self, "width_") else rows

    def for_fit(self, prepare: Prepare, fewest: int, most: int | None) -> Self:
        return clone(self).set_params(fewest=fewest, most=most)

    def fit(self, rows: Surroundings, prepare: Prepare) -> Self:
        super().fit(rows, prepare)
        if len(rows) < MIN_READINGS:
            raise InputError(
                f"The recording has {len(rows)} readings, and states need {MIN_READINGS} or more."
            )
        self.channels_ = list(rows.channels)
        self.mean_, self.deviation_ = moments([rows.readings.T])
        readings = np.concatenate([self._standardised(each) for each in rows.recordings])
        if not readings.any():
            raise InputError("There is nothing to cluster: every channel is flat.")
        states, divisions = find_states(readings, self.fewest, self.most)
        sums = RunningSums(readings)
        self.decoder_ = StateDecoder.of(states, divisions).with_used_states(sums, self.fewest)
        self.has_states_ = self.decoder_.n_states > 1 and divisions[0].gain >= MIN_GAIN
        self.width_ = int(np.clip(SPANS_A_WINDOW * self.decoder_.span, *WIDTH_BOUNDS))
        self._fit_local_features(sums)
        self.shape_ = (readings.shape[1], self.width_)
        return self

    def _standardised(self, readings: np.ndarray) -> np.ndarray:
        return np.nan_to_num((fill_gaps(readings.T) - self.mean_) / self.deviation_).T

    def _fit_local_features(self, sums: RunningSums) -> None:
        """Learn the principal axes of the windows' levels, spreads and roughness."""
        points = WindowFeatures(self.width_).at(sums, evenly(len(sums), SAMPLE_SIZE))
        self.centre_ = points.mean(axis=0)
        spread = points.std(axis=0) + 1e-3
        axes = np.linalg.svd((points - self.centre_) / spread, full_matrices=False)[2][:LOCAL_FEATURES]
        self.axes_ = LOCAL_WEIGHT * (axes / spread).T / np.sqrt(len(self.mean_))

    def transform(self, rows: Surroundings) -> np.ndarray:
        if rows.readings.shape[1] != len(self.mean_):
            raise InputError(
                f"The recording has {rows.readings.shape[1]} channel(s), "
                f"and the model's had {len(self.mean_)}."
            )
        check_size(len(rows) * (self.decoder_.n_states + LOCAL_FEATURES))
        pieces = []
        for readings in rows.recordings:
            sums = RunningSums(self._standardised(readings))
            local = (WindowFeatures(self.width_).at(sums, np.arange(len(sums))) - self.centre_) @ self.axes_
            pieces.append(np.hstack([self.decoder_.decode(sums), local], dtype=np.float32))
        return np.concatenate(pieces)[rows.ranks]

    def recipe(self, values: np.ndarray) -> dict[str, Any]:
        n_states = self.decoder_.n_states
        return {
            "clusterer": LikeliestState(n_states=n_states),
            "sample_size": SAMPLE_SIZE,
            "max_levels": 1,
            "structure": "separate" if self.has_states_ else "none",
        }

    def describe(self) -> list[tuple[str, ...]]:
        lines: list[tuple[str, ...]] = [(self.name, f"{len(self.mean_)} channel(s)", "")]
        for features in (each.features for each in self.decoder_.codebooks):
            names = [
                self.channels_[each] if self.channels_ else f"channel {each}" for each in features.channels
            ]
            what = f"the shape of {', '.join(names)}" if names else "the channels' levels and spreads"
            lines.append(("states", "differ in", f"{what}, over {features.width} readings"))
        return lines

    def measured(self, count: int) -> np.ndarray:
        return sample(count, SAMPLE_SIZE, seed=0)

    def sampled_measures(self, data: Dataset) -> list[Measure]:
        return super().sampled_measures(replace(data, rows=self.rows(data.rows)))

    def _curves(self, data: Dataset) -> curves.Curves:
        """Return the readings' windows, each of which lasts as long as its readings usually do."""
        windows = measuring.curves_of(replace(data, channels=self.channels_))
        if data.times is None:
            return windows
        duration = np.median(np.diff(data.times)) * (self.width_ - 1)
        return replace(windows, times=data.times[:, :1] + [0, duration])

    def measures(self, data: Dataset) -> list[Measure]:
        measures = measuring.measures(self._curves(data), self.width_)
        return [each for each in measures if not each.name.endswith(measuring.OF_THE_PHASE)]

    def cells(self, rows: Surroundings) -> pd.DataFrame:
        return pd.DataFrame(rows.readings[rows.ranks], columns=self.channels_ or None).rename(columns=str)

    def previews(self, rows: Rows, values: np.ndarray, side: int) -> list[dict[str, Any]]:
        return [{"curves": sparklines(np.nan_to_num(window)[None])[0]} for window in rows]

    def draw_clusters(
        self, data: Dataset, values: np.ndarray, members: Members, typical: Members, names: list[str]
    ) -> Figure:
        return curves.bands(self._curves(data), members, typical, names)

    def written_labels(self, table: pd.DataFrame, data: Dataset) -> pd.DataFrame:
        in_time = table.iloc[data.rows.ranks.argsort()]
        return as_stretches(in_time, has_ids=data.ids is not None)
