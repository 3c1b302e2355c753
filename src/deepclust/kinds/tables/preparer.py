"""Giving each column of a table a role and a scale, and turning rows into numbers."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone

from deepclust.errors import InputError
from deepclust.io.cells.column import Cells
from deepclust.io.cells.numbers import NumberParser
from deepclust.io.cells.words import column_key, find_columns
from deepclust.io.frames import Tabular, with_locale
from deepclust.kinds.base import Kind
from deepclust.kinds.preparer import LONG_ROWS, vector_recipe
from deepclust.kinds.tables.batches import check_column
from deepclust.kinds.tables.columns import (
    CategoryColumn,
    Column,
    NumberColumn,
    column_for,
    scaled,
    sources_of,
    squash,
)
from deepclust.kinds.tables.places import PlaceColumn, find_places
from deepclust.kinds.tables.roles import AS_ASKED, Finding, as_asked, in_order, infer_role, is_skewed
from deepclust.kinds.tables.scales import MIN_COLUMNS, shared_scale
from deepclust.progress import track
from deepclust.rows import check_size, evenly, sample
from deepclust.selection.copies import FEW_VALUES, counted_rows
from deepclust.stages.encoders.informative import Informative
from deepclust.stages.prepare import Prepare, Role

MAX_FIT_ROWS = 50_000
MAX_FIT_VALUES, MIN_FIT_ROWS = 4_000_000, 5_000
"""A wide table's columns are learned from fewer rows."""
WIDE_COLUMNS, MIN_WIDE_ROWS = 200, 2_000
"""More columns of numbers are taken as a vector, if there are enough rows for their neighbours to
be alike.
"""
BLOCK_VALUES = 200_000
MAX_UNSCALED = 1e15
"""With `scale="none"`, larger values are cut off, as their squares would overflow float32."""
MOSTLY_BLANK = 0.5
"""A column with this share of blanks in training may be absent from new rows, as an optional key is."""
NOT_IN_EARLIER = "the earlier model did not have it"


class TablePreparer(Kind):
    """Gives each column a role, and a scale at which it swamps no other.

    Parameters
    ----------
    earlier_reasons
        In a refit, why the earlier model gave each column the role that it is now asked to have.

    Attributes
    ----------
    columns_
        The columns in use, in order.
    roles_
        Each column's name, role and the reason for it, the ignored ones too.
    blanks_
        The share of blanks in each column in use.
    shared_
        The centre and the spread of all numbers, or nothing if each has its own.
    noise_columns_
        The columns in use that decide no label, so that new rows need not have them.
    """

    earlier_reasons: dict[str, str] | None = None

    weighs = True

    @property
    def _sources(self) -> list[str]:
        """The names of the table's columns that are read."""
        return [name for name, role, _ in self.roles_ if role != "ignore"]

    def fit(self, table: Tabular, prepare: Prepare) -> Self:
        super().fit(table, prepare)
        self.named_ = isinstance(table, pd.DataFrame)
        frame = with_locale(_as_frame(table))
        n_fitted = int(np.clip(MAX_FIT_VALUES // frame.shape[1], MIN_FIT_ROWS, MAX_FIT_ROWS))
        frame = frame.iloc[sample(len(frame), n_fitted, seed=0)]
        asked = by_column(prepare.roles, list(frame.columns))
        orders = by_column(prepare.orders, list(frame.columns))
        places = {name: place for place in find_places(frame, asked) for name in place.sources}
        self.roles_: list[tuple[str, Role, str]] = []
        self.columns_: list[Column] = []
        self.blanks_: dict[str, float] = {}
        self.noise_columns_: list[str] = []
        read: dict[str, np.ndarray] = {}
        for name in track(frame.columns):
            cells = Cells(frame[name])
            if name in places:
                read |= self._add_place(places[name], name, frame)
                continue
            if name in orders and asked.get(name, "ordinal") == "ordinal":
                finding = in_order(cells, orders[name])
            else:
                finding = as_asked(cells, asked[name]) if name in asked else self._infer(cells)
            if self.earlier_reasons is not None and finding.reason == AS_ASKED:
                finding = finding._replace(reason=self.earlier_reasons.get(column_key(name), NOT_IN_EARLIER))
            if finding.role in ("ignore", "text"):
                self.roles_.append((cells.name, finding.role, finding.reason))
            else:
                read[cells.name] = self._add_column(cells, finding)
        self._check_columns_in_use()
        self._fit_scales(read)
        self.shape_ = (sum(column.width for column in self.columns_),)
        return self

    def _infer(self, cells: Cells) -> Finding:
        if self.named_:
            return infer_role(cells)
        parser = NumberParser()
        return Finding("amount" if is_skewed(parser.read(cells)) else "number", "", parser)

    def _add_column(self, cells: Cells, finding: Finding) -> np.ndarray:
        """Add an unfitted column in this role, and return its values."""
        column = column_for(cells.name, finding)
        values = column.read(cells)
        self.columns_.append(column)
        is_blank = values == "" if isinstance(column, CategoryColumn) else np.isnan(values)
        self.blanks_[cells.name] = float(is_blank.mean())
        reason = finding.reason
        n_unread = (is_blank & cells.filled).sum() if finding.parser else 0
        if n_unread:
            reason += f" ({n_unread} cells that cannot be read count as blank)"
        self.roles_.append((cells.name, finding.role, reason))
        return values

    def _add_place(self, place: PlaceColumn, name: str, frame: pd.DataFrame) -> dict[str, np.ndarray]:
        """Give one of a place's two columns its role. The latitude adds the place, and returns its values."""
        is_latitude = name == place.sources[0]
        self.roles_.append(
            (name, "latitude" if is_latitude else "longitude", "a place, by distance on the globe")
        )
        if not is_latitude:
            return {}
        values = place.read(place.combined([Cells(frame[each]) for each in place.sources]))
        self.columns_.append(place)
        self.blanks_ |= dict.fromkeys([place.name, *place.sources], float(np.isnan(values).mean()))
        return {place.name: values}

    def _fit_scales(self, read: dict[str, np.ndarray]) -> None:
        """Fit each column to its values. Copies of a row of measurements count once in a number's scale."""
        keys = [pd.factorize(each)[0] if each.dtype.kind in "Oc" else each for each in read.values()]
        counted = counted_rows(np.stack(keys, axis=1), are_columns=True)
        numbers = []
        for column in self.columns_:
            values = read[column.name]
            if isinstance(column, NumberColumn):
                values = values[counted]
                column.fit(values)
                numbers.append(np.where(np.isnan(values), column.median_, values))
            else:
                column.fit(values)
        has_others = len(numbers) < len(self.columns_)
        scale = shared_scale(numbers, self.prepare_, has_other_columns=has_others)
        self.shared_ = tuple(scale or ())
        for column in self.columns_:
            if scale and isinstance(column, NumberColumn):
                column.use_scale(*scale)

    def _check_columns_in_use(self) -> None:
        if not self.columns_:
            reasons = ", ".join(f"{name!r}: {reason}" for name, _, reason in self.describe()[:5])
            raise InputError(f"No column is left to cluster by ({reasons}). Give one a role.")
        ignored = self._weights.keys() - {*self._sources, *(column.name for column in self.columns_)}
        if ignored:
            raise InputError(f"Column {min(ignored)!r} is ignored, so it cannot be weighted. Give it a role.")

    def mark_used(self, features: np.ndarray) -> None:
        used = set(np.array(self.feature_names(self.shape_[0]), dtype=object)[features])
        self.noise_columns_ = [column.name for column in self.columns_ if column.name not in used]

    @property
    def n_features_in_(self) -> int:
        """How many columns the table had."""
        return len(self.roles_)

    @property
    def _weights(self) -> dict[str, float]:
        if not self.prepare_.weights:
            return {}
        places = [column for column in self.columns_ if isinstance(column, PlaceColumn)]
        weights = by_column(
            self.prepare_.weights, [name for name, *_ in self.roles_] + [each.name for each in places]
        )
        return weights | {
            place.name: weights[name] for place in places for name in place.sources if name in weights
        }

    @property
    def is_weighted(self) -> bool:
        has_place = any(column.role == "place" for column in self.columns_)  # Its axes share a scale.
        return has_place or any(weight != 1 for weight in self._weights.values())

    def _feature_weights(self) -> np.ndarray:
        weights = self._weights
        return np.repeat([weights.get(c.name, 1.0) for c in self.columns_], [c.width for c in self.columns_])

    def _with_names(self, table: Tabular) -> pd.DataFrame:
        """Return the table as a frame. Columns with no names of their own get those of training."""
        frame = _as_frame(table)
        names = [name for name, *_ in self.roles_]
        is_numbered = frame.columns.tolist() == [str(position) for position in range(frame.shape[1])]
        has_own_names = isinstance(table, pd.DataFrame) and (not is_numbered or names[0] in frame)
        if self.named_ and has_own_names:
            return frame
        if frame.shape[1] != len(names):
            raise InputError(
                f"X has {frame.shape[1]} features, but DeepClustering is expecting "
                f"{len(names)} features as input."
            )
        return frame.set_axis(names, axis=1)

    def columns(self, table: Tabular) -> Iterator[tuple[Column, Cells]]:
        """Yield each column in use with its cells. One that may be absent, and is, has only blanks."""
        frame = self._with_names(table)
        for column in self.columns_:
            sources = [self.source_cells(frame, name) for name in sources_of(column)]
            yield column, column.combined(sources) if isinstance(column, PlaceColumn) else sources[0]

    def source_cells(self, frame: pd.DataFrame, name: str) -> Cells:
        """Return the cells of a column that training had, in whatever case the frame spells its name."""
        if name in frame:
            return Cells(frame[name])
        wanted = column_key(name)
        if own := next((each for each in frame.columns if column_key(each) == wanted), None):
            return Cells(frame[own])
        if self._may_be_absent(name, frame):
            return Cells(pd.Series(np.nan, frame.index, name=name))
        raise InputError(f"The column {name!r} is missing, and the model needs it.")

    def _may_be_absent(self, name: str, frame: pd.DataFrame) -> bool:
        """Say whether a column is noise, was mostly blank, or is a field of an object that is null here."""
        parents = [name[:end] for end, mark in enumerate(name) if mark == "."]
        has_null_parent = any(parent in frame and frame[parent].isna().all() for parent in parents)
        return name in self.noise_columns_ or self.blanks_.get(name, 0) >= MOSTLY_BLANK or has_null_parent

    def check_batch(self, table: Tabular) -> None:
        numbers = self._plain_numbers(table)
        has_percents = any(getattr(getattr(c, "parser_", None), "unit", "") == "%" for c in self.columns_)
        if numbers is not None and not np.isnan(numbers).any() and not has_percents:
            return
        for column, cells in self.columns(table):
            if column.name not in self.noise_columns_ or cells.filled.any():
                check_column(column, cells, self.blanks_.get(column.name, 0))

    def transform(self, table: Tabular) -> np.ndarray:
        check_size(len(table) * self.shape_[0])
        features = np.empty((len(table), *self.shape_), np.float32)
        numbers = self._plain_numbers(table)
        if numbers is None:
            start = 0
            for column, cells in self.columns(table):
                features[:, start : start + column.width] = self._bounded(column.features(column.read(cells)))
                start += column.width
        else:  # Far quicker for a wide table.
            columns = [column for column in self.columns_ if isinstance(column, NumberColumn)]
            step = 1 + BLOCK_VALUES // self.shape_[0]
            for start in range(0, len(table), step):
                block = numbers[start : start + step].astype(np.float64)
                features[start : start + step] = self._bounded(scaled(block, columns))
        if self.prepare_.weights:
            features *= self._feature_weights()
        return features

    def _plain_numbers(self, table: Tabular) -> np.ndarray | None:
        """Return the columns in use as one array, if they are all numbers that need no reading."""
        if any(column.role not in ("number", "amount") for column in self.columns_):
            return None
        if table.shape[1] != len(self.roles_):
            return None
        if isinstance(table, pd.DataFrame) and table.columns.tolist() != [name for name, *_ in self.roles_]:
            return None
        used = [position for position, (_, role, _) in enumerate(self.roles_) if role != "ignore"]
        numbers = np.asarray(table if len(used) == len(self.roles_) else pd.DataFrame(table).iloc[:, used])
        return numbers if numbers.dtype.kind in "fiu" and not np.isinf(numbers).any() else None

    def _bounded(self, block: np.ndarray) -> np.ndarray:
        bounded = block.clip(-MAX_UNSCALED, MAX_UNSCALED) if self.prepare_.scale == "none" else squash(block)
        return self.prepare_.gain * bounded

    def recipe(self, values: np.ndarray) -> dict[str, Any]:
        numbers = [column for column in self.columns_ if isinstance(column, NumberColumn)]
        are_numbers = len(numbers) == len(self.columns_)
        are_numbers &= values.shape[1:] == self.shape_
        if are_numbers and len(numbers) > WIDE_COLUMNS and len(values) > MIN_WIDE_ROWS:
            return vector_recipe(len(values))
        is_place = np.repeat([c.role == "place" for c in self.columns_], [c.width for c in self.columns_])
        emphasised = np.flatnonzero((self._feature_weights() > 1) | is_place).tolist()
        recipe = super().recipe(values) | {"encoder": Informative(keep=emphasised)}
        is_long = are_numbers and len(numbers) >= MIN_COLUMNS and len(values) > LONG_ROWS
        if is_long and not any(column.knee_ or column.discrete_ for column in numbers):
            n_values = [len(np.unique(column)) for column in values[evenly(len(values), LONG_ROWS)].T]
            if np.median(n_values) > FEW_VALUES:  # Ratings would make a graph of ties.
                recipe["manifold"] = "forces"
        return recipe

    def feature_names(self, count: int) -> list[str]:
        return [column.name for column in self.columns_ for _ in range(column.width)]

    def successor(self) -> Self:
        reasons = {
            column_key(name): reason.partition(" (")[0] if role != "ignore" else reason
            for name, role, reason in self.roles_
        }
        return clone(self).set_params(earlier_reasons=reasons)

    def settled(self, table: Tabular) -> dict[str, Any]:
        frame = self._with_names(table)
        roles = {
            self.source_cells(frame, name).name: role for name, role, _ in self.roles_ if role != "ignore"
        }
        names = frame.columns
        weights = {name: weight for name, weight in self._weights.items() if name in names} or None
        settled: dict[str, Any] = {"roles": {name: roles.get(name, "ignore") for name in names}}
        return settled if roles.keys() <= set(names) else settled | {"weights": weights}


def _as_frame(table: Tabular) -> pd.DataFrame:
    return table if isinstance(table, pd.DataFrame) else pd.DataFrame(table, copy=False).rename(columns=str)


def by_column(settings: dict[str, Any] | None, names: list[str]) -> dict[str, Any]:
    """Return settings under the table's own spelling of each name. An object's go to all of its fields."""
    exact = set(names)
    return {
        column: value
        for name, value in (settings or {}).items()
        for column in ([name] if name in exact else find_columns(name, names))
    }
