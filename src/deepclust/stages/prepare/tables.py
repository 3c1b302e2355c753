"""Turning a table of mixed columns into features."""

from collections.abc import Iterator
from typing import Self, TypeAlias

import numpy as np
import pandas as pd

from deepclust.errors import InputError
from deepclust.rows import check_size, sample
from deepclust.settings import Settings
from deepclust.stages.prepare.cells import find_column
from deepclust.stages.prepare.columns import CategoryColumn, NumberColumn, Role, infer_role, is_skewed, squash

Table: TypeAlias = pd.DataFrame | np.ndarray
Column = NumberColumn | CategoryColumn
FIT_ROWS = 50_000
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


class TablePreparer(Settings):
    """Give each column a role, and scale the columns so that none swamps the rest.

    Attributes
    ----------
    columns_ : the columns in use, in order.
    roles_ : each column's name, role and a remark, the ignored ones too.
    blanks_ : the share of blanks in each column of numbers.
    """

    scale: str = "auto"
    gain: float = 1.0
    roles: dict[str, Role] | None = None

    def fit(self, table: Table) -> Self:
        self.named_ = isinstance(table, pd.DataFrame)
        frame = _framed(table)
        frame = frame.iloc[sample(len(frame), FIT_ROWS, seed=0)]
        chosen = {find_column(name, frame.columns): role for name, role in (self.roles or {}).items()}
        self.roles_ = [
            (name, *((chosen[name], "as you asked") if name in chosen else self._infer(frame[name])))
            for name in frame.columns
        ]
        self.columns_: list[Column] = [
            (CategoryColumn if role == "category" else NumberColumn)(name=name, role=role)
            for name, role, _ in self.roles_
            if role != "ignore"
        ]
        if not self.columns_:
            reasons = ", ".join(f"{name!r}: {reason}" for name, _, reason in self.roles_[:5])
            raise InputError(f"No column is left to cluster by ({reasons}). Give one a role.")
        numbers, self.blanks_ = [], {}
        for column, values in self.read(frame):
            column.fit(values)
            if isinstance(column, NumberColumn):
                self.blanks_[column.name] = float(np.isnan(values).mean())
                numbers.append((column, np.nan_to_num(values, nan=column.median_)))
        self.shared_ = self._shared_scale([values for _, values in numbers])
        for column, _ in numbers if self.shared_ else []:
            column.use_scale(*self.shared_)
        self.shape_ = (sum(column.width for column in self.columns_),)
        return self

    @property
    def discrete(self) -> bool:
        """Whether any feature is a category, or a number with only a few steps."""
        return any(column.discrete_ for column in self.columns_)

    def _infer(self, cells: pd.Series) -> tuple[Role, str]:
        if self.named_:
            return infer_role(cells)
        return ("amount" if is_skewed(cells.to_numpy(np.float64)) else "number"), ""

    def _shared_scale(self, numbers: list[np.ndarray]) -> tuple[float, ...]:
        """Return the centre and spread for all numbers, or nothing if each keeps its own."""
        mixed = len(numbers) < len(self.columns_)
        if not numbers or self.scale == "columns" or (self.scale == "auto" and mixed):
            return ()
        if self.scale == "none":
            return 0.0, 1.0
        if self.scale == "rms":
            return 0.0, float(np.sqrt(np.mean([np.square(values).mean() for values in numbers]))) or 1.0
        whole = min(map(np.min, numbers)), max(map(np.max, numbers))
        bounds = whole if self.scale == "shared" else shared_range(numbers)
        return (float(bounds[0]), float(bounds[1] - bounds[0]) or 1.0) if bounds else ()

    def read(self, table: Table) -> Iterator[tuple[Column, np.ndarray]]:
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

    def transform(self, table: Table) -> np.ndarray:
        check_size(len(table) * self.shape_[0])
        features, start = np.empty((len(table), *self.shape_), np.float32), 0
        for column, values in self.read(table):
            block = column.features(values)
            block = block.clip(-1e15, 1e15) if self.scale == "none" else squash(block)
            features[:, start : start + column.width] = block * self.gain
            start += column.width
        return features

    def describe(self) -> list[tuple[str, ...]]:
        """Return each column's name, role and a remark."""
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


def _framed(table: Table) -> pd.DataFrame:
    frame = table if isinstance(table, pd.DataFrame) else pd.DataFrame(table, copy=False)
    frame = frame.rename(columns=str).reset_index(drop=True)
    if frame.columns.has_duplicates:
        raise InputError(
            f"Two columns are named {frame.columns[frame.columns.duplicated()][0]!r}. Rename one."
        )
    return frame
