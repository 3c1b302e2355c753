"""Tables as a kind of data."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd

from deepclust.drawing import short
from deepclust.errors import InputError
from deepclust.kinds.base import Kind, Trait
from deepclust.kinds.dataset import Dataset, Layout
from deepclust.kinds.tables import profiles
from deepclust.kinds.tables.cells import find_column
from deepclust.kinds.tables.columns import (
    CategoryColumn,
    Column,
    NumberColumn,
    infer_role,
    is_skewed,
    scaled,
    squash,
)
from deepclust.kinds.tables.layout import read_columns
from deepclust.rows import as_numbers, check_size, finite, sample
from deepclust.stages.prepare import Prepare, Role

Cells: TypeAlias = pd.DataFrame | np.ndarray
FIT_ROWS, PROFILE_ROWS, MOST_SHOWN = 50_000, 20_000, 14
DESCRIPTIONS = {"amount": "skewed, so taken on a log scale", "date": "as a point in time"}


def shared_range(columns: list[np.ndarray]) -> tuple[float, float] | None:
    """Return the range of columns that are plainly in one unit, as pixels are; otherwise None.

    Standardising such columns one by one would blow up those that are nearly always blank.
    """
    bounds = np.array([np.nanquantile(values, [0.015, 0.985]) for values in columns]).reshape(-1, 2)
    bounds = bounds[bounds[:, 1] > bounds[:, 0]]
    if len(bounds) < 10:
        return None
    low, high = bounds[:, 0].min(), bounds[:, 1].max()
    filled = (bounds[:, 1] - bounds[:, 0]) / (high - low)
    return (low, high) if (filled > 0.98).mean() >= 1 / 4 and np.median(filled) > 0.5 else None


class Table(Kind):
    """A DataFrame or a 2-D array. Each column gets a role, and a scale at which it swamps no other.

    Attributes
    ----------
    columns_ : the columns in use, in order.
    roles_ : each column's name, role and a remark, the ignored ones too.
    blanks_ : the share of blanks in each column of numbers.
    """

    def claims(self, path: Path, layout: Layout) -> bool:
        return True

    def read(self, path: Path, layout: Layout) -> Dataset:
        return read_columns(path, layout)

    def recognises(self, data: Any) -> bool:
        return True

    def rows(self, data: Any) -> Cells:
        if not isinstance(data, pd.DataFrame):
            return finite(as_numbers(data, (2,), "a table"), "Pass a DataFrame to have blanks filled in.")
        if data.empty:
            raise InputError(f"The table is empty: it has {len(data)} rows and {data.shape[1]} columns.")
        return data

    def fit(self, table: Cells, prepare: Prepare) -> Self:
        super().fit(table, prepare)
        self.named_ = isinstance(table, pd.DataFrame)
        frame = _framed(table)
        frame = frame.iloc[sample(len(frame), FIT_ROWS, seed=0)]
        chosen = {find_column(name, frame.columns): role for name, role in (prepare.roles or {}).items()}
        self.roles_ = [
            (name, *((chosen[name], "as you asked") if name in chosen else self._infer(frame[name])))
            for name in frame.columns
        ]
        self.columns_: list[Column] = [
            (CategoryColumn if role == "category" else NumberColumn)(name=name, role=role)
            for name, role, _ in self.roles_
            if role != "ignore"
        ]
        numbers, self.blanks_ = [], {}
        for column, values in self.columns(frame):
            column.fit(values)
            if isinstance(column, NumberColumn):
                self.blanks_[column.name] = float(np.isnan(values).mean())
                numbers.append((column, np.nan_to_num(values, nan=column.median_)))
        self.shared_ = self._shared_scale([values for _, values in numbers])
        for column, _ in numbers if self.shared_ else []:
            column.use_scale(*self.shared_)
        self.shape_ = (sum(column.width for column in self.columns_),)
        if not self.shape_[0]:
            reasons = ", ".join(f"{name!r}: {reason}" for name, _, reason in self.describe()[:5])
            raise InputError(f"No column is left to cluster by ({reasons}). Give one a role.")
        return self

    @property
    def n_features_in_(self) -> int:
        """How many columns the table had."""
        return len(self.roles_)

    def _infer(self, cells: pd.Series) -> tuple[Role, str]:
        if self.named_:
            return infer_role(cells)
        return ("amount" if is_skewed(cells.to_numpy(np.float64)) else "number"), ""

    def _shared_scale(self, numbers: list[np.ndarray]) -> tuple[float, ...]:
        """Return the centre and spread for all numbers, or nothing if each keeps its own."""
        mixed = len(numbers) < len(self.columns_)
        if not numbers or self.prepare_.scale == "columns" or (self.prepare_.scale == "auto" and mixed):
            return ()
        if self.prepare_.scale == "none":
            return 0.0, 1.0
        if self.prepare_.scale == "rms":
            return 0.0, float(np.sqrt(np.mean([np.square(values).mean() for values in numbers]))) or 1.0
        whole = min(map(np.min, numbers)), max(map(np.max, numbers))
        bounds = whole if self.prepare_.scale == "shared" else shared_range(numbers)
        return (float(bounds[0]), float(bounds[1] - bounds[0]) or 1.0) if bounds else ()

    def columns(self, table: Cells) -> Iterator[tuple[Column, np.ndarray]]:
        """Yield each column in use with its values, in their own units."""
        frame = _framed(table)
        if not (self.named_ and isinstance(table, pd.DataFrame)):
            if frame.shape[1] != len(self.roles_):
                raise InputError(
                    f"X has {frame.shape[1]} features, but DeepClustering is expecting "
                    f"{len(self.roles_)} features as input."
                )
            frame = frame.set_axis([name for name, *_ in self.roles_], axis=1)
        for column in self.columns_:
            name = column.name if column.name in frame else self._respelt(column.name, frame)
            yield column, column.read(frame[name])

    def _respelt(self, name: str, frame: pd.DataFrame) -> object:
        try:
            return find_column(name, frame.columns)
        except InputError:
            raise InputError(f"The column {name!r} is missing, and the model needs it.") from None

    def transform(self, table: Cells) -> np.ndarray:
        check_size(len(table) * self.shape_[0])
        features, start = np.empty((len(table), *self.shape_), np.float32), 0
        if (numbers := self._plain_numbers(table)) is not None:  # Far quicker for a wide table.
            step = 1 + 200_000 // self.shape_[0]
            for rows in (slice(first, first + step) for first in range(0, len(table), step)):
                features[rows] = self._bounded(scaled(numbers[rows].astype(np.float64), self.columns_))
            return features
        for column, values in self.columns(table):
            features[:, start : start + column.width] = self._bounded(column.features(values))
            start += column.width
        return features

    def _plain_numbers(self, table: Cells) -> np.ndarray | None:
        """Return the columns in use as one array, if they are all numbers that need no reading."""
        if any(column.role not in ("number", "amount") for column in self.columns_):
            return None
        if isinstance(table, pd.DataFrame):
            if [str(name) for name in table.columns] != [name for name, *_ in self.roles_]:
                return None
        elif table.shape[1] != len(self.roles_):
            return None
        used = [position for position, (_, role, _) in enumerate(self.roles_) if role != "ignore"]
        numbers = np.asarray(table if len(used) == len(self.roles_) else pd.DataFrame(table).iloc[:, used])
        return numbers if numbers.dtype.kind in "fiu" and not np.isinf(numbers).any() else None

    def _bounded(self, block: np.ndarray) -> np.ndarray:
        return self.prepare_.gain * (
            block.clip(-1e15, 1e15) if self.prepare_.scale == "none" else squash(block)
        )

    def feature_names(self, count: int) -> list[str]:
        return [column.name for column in self.columns_ for _ in range(column.width)]

    def details(self, rows: Cells, positions: np.ndarray) -> list[dict[str, str]]:
        def shown(value: Any) -> str:
            return "" if pd.isna(value) else short(f"{value:.6g}" if isinstance(value, float) else value, 40)

        part = _framed(rows).iloc[positions][[column.name for column in self.columns_[:MOST_SHOWN]]]
        return [dict(zip(part, map(shown, row), strict=True)) for row in part.itertuples(index=False)]

    def traits(self, rows: Cells, labels: np.ndarray, clusters: Iterable[int]) -> dict[int, list[Trait]]:
        table = _framed(rows).iloc[positions := sample(len(rows), PROFILE_ROWS, seed=0)]
        return profiles.traits(table, self.columns(table), labels[positions], clusters)

    def describe(self) -> list[tuple[str, ...]]:
        used = {column.name: column for column in self.columns_}

        def remark(name: str, role: Role) -> str:
            if role == "category":
                return f"{used[name].width} values"
            if name in used and used[name].discrete_:
                return "few steps, so weighed like a category"
            if name in used and self.shared_:
                return "on one scale with the others"
            return DESCRIPTIONS.get(role, "")

        def blanks(name: str) -> str:
            return f"{share:.1%} blank and set to the median" if (share := self.blanks_.get(name)) else ""

        return [
            (name, role, ", ".join(filter(None, [remark(name, role), blanks(name), reason.strip()])))
            for name, role, reason in self.roles_
        ]


def _framed(table: Cells) -> pd.DataFrame:
    frame = table if isinstance(table, pd.DataFrame) else pd.DataFrame(table, copy=False)
    frame = frame.rename(columns=str).reset_index(drop=True)
    if frame.columns.has_duplicates:
        raise InputError(
            f"Two columns are named {frame.columns[frame.columns.duplicated()][0]!r}. Rename one."
        )
    return frame
