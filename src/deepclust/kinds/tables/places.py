"""A latitude and a longitude, as one column of places on the globe."""

import re
from collections.abc import Mapping
from typing import Self

import numpy as np
import pandas as pd

from deepclust.describing.places import centre_of, place_of, unit_vectors
from deepclust.errors import InputError
from deepclust.io.cells.column import Cells
from deepclust.io.cells.numbers import NumberParser
from deepclust.io.cells.parser import ColumnParser
from deepclust.settings import Settings
from deepclust.stages.prepare import Role

LIMITS = {"latitude": (-90, 90), "longitude": (-180, 360)}
BULK_QUANTILE = 0.98
_NAMES = {"latitude": re.compile("lat(itude)?"), "longitude": re.compile("longitude|long?|lng")}
"""The two names of a pair differ in these alone, as reclat and reclong do."""
_WITH_HEMISPHERE = r"(?i)^\s*([\d.,]+)\s*°?\s*[{}]\s*$"


class PlaceColumn(Settings):
    """Points on a sphere, as east, north and up from their centre. They weigh as two numbers do.

    The straight distance between two points rises with the distance along the ground, and is nearly equal
    to it within a continent.

    Parameters
    ----------
    sources
        The columns of latitudes and of longitudes.
    """

    sources: tuple[str, str]

    role = "place"
    width = 3

    @property
    def name(self) -> str:
        """What the pair is called."""
        return ", ".join(self.sources)

    def with_parsers(self, parsers: list[ColumnParser]) -> Self:
        """Keep how the two columns' cells are to be read."""
        self.parsers_ = parsers
        return self

    def combined(self, sources: list[Cells]) -> Cells:
        """Return the two columns as one of complex numbers, refusing a value that is not on the globe."""
        degrees = [parser.read(_signed(cells)) for parser, cells in zip(self.parsers_, sources, strict=True)]
        for (role, (low, high)), values, cells in zip(LIMITS.items(), degrees, sources, strict=True):
            is_wrong = (values < low) | (values > high) | (np.isnan(values) & cells.filled)
            if is_wrong.any():
                cell = cells.column.iloc[is_wrong.argmax()]
                raise InputError(f"Column {cells.name!r} has {cell}, which is no {role} in degrees.")
        return Cells(pd.Series(degrees[0] + 1j * degrees[1], sources[0].column.index, name=self.name))

    def read(self, cells: Cells) -> np.ndarray:
        """Return the places, with NaN where either part is blank."""
        return cells.column.to_numpy(complex)

    def fit(self, places: np.ndarray) -> Self:
        """Learn the centre and the spread. Far places are pulled in first, or they would shrink the rest."""
        places = places[~np.isnan(places)] if not np.isnan(places).all() else np.zeros(1, complex)
        centre = centre_of(places)
        east, north, up = 1j * (centre.imag + 90), centre + 90, centre
        self.axes_ = unit_vectors(np.array([east, north, up]))
        points = unit_vectors(places) @ self.axes_.T
        self.centre_ = points.mean(axis=0)
        distances = np.linalg.norm(points - np.median(points, axis=0), axis=1)
        bulk = distances.clip(max=2 * np.quantile(distances, BULK_QUANTILE))
        self.spread_ = float(np.sqrt(np.square(bulk).mean() / 2)) or 1.0
        return self

    def features(self, places: np.ndarray) -> np.ndarray:
        """Return (rows, 3) scaled points. A blank is at the centre."""
        return np.nan_to_num(unit_vectors(places) @ self.axes_.T - self.centre_) / self.spread_

    def place_at(self, features: np.ndarray) -> complex:
        """Return the place that one row of features stands for."""
        return place_of((features * self.spread_ + self.centre_) @ self.axes_)

    @property
    def centre(self) -> complex:
        """The centre of the training rows."""
        return self.place_at(np.zeros(self.width))


def find_places(frame: pd.DataFrame, asked: Mapping[str, Role]) -> list[PlaceColumn]:
    """Return the pairs that the user named, and those whose names and values show them to be places."""
    named = {role: [name for name in asked if asked[name] == role] for role in LIMITS}
    if len(named["latitude"]) != len(named["longitude"]):
        raise InputError("A place needs a latitude and a longitude. Give both, as --place lat,lon.")
    pairs = list(zip(*named.values(), strict=True))
    unasked = [name for name in frame if name not in asked]
    by_stem = {role: _by_stem(unasked, pattern) for role, pattern in _NAMES.items()}
    for stem, latitude in by_stem["latitude"].items():
        pair = (latitude, by_stem["longitude"].get(stem))
        if pair[1] and all(
            _has_degrees(Cells(frame[name]), role) for name, role in zip(pair, LIMITS, strict=True)
        ):
            pairs.append(pair)
    return [
        PlaceColumn(sources=pair).with_parsers(
            [NumberParser.learn(_signed(Cells(frame[name]))) or NumberParser() for name in pair]
        )
        for pair in pairs
    ]


def _by_stem(names: list[str], pattern: re.Pattern[str]) -> dict[str, str]:
    """Return the names that have this pattern, by the letters and digits that are left without it."""
    plain = {re.sub(r"[\W_]", "", name.lower()): name for name in names}
    return {
        letters[: match.start()] + letters[match.end() :]: name
        for letters, name in plain.items()
        for match in pattern.finditer(letters)
    }


def _signed(cells: Cells) -> Cells:
    """Return a column with -17.5 in the place of 17.5 S or 17.5° W, and 17.5 in that of 17.5 N."""
    if cells.typed:
        return cells
    texts = cells.column.astype("str")
    texts = texts.str.replace(_WITH_HEMISPHERE.format("NE"), r"\1", regex=True)
    return Cells(texts.str.replace(_WITH_HEMISPHERE.format("SW"), r"-\1", regex=True))


def _has_degrees(cells: Cells, role: str) -> bool:
    cells = _signed(cells)
    parser = NumberParser.learn(cells) if cells.filled.any() else None
    if parser is None:
        return False
    values = parser.read(cells)[cells.filled]
    low, high = LIMITS[role]
    return bool(((values >= low) & (values <= high)).all() and np.ptp(values) > 0)
