"""Places on the globe, as complex numbers: latitude + i longitude, in degrees."""

import numpy as np

from deepclust.describing.measures import figures

EARTH_KM = 6_371.0
RADIUS_SHARE = 0.9
"""A cluster's radius holds this share of its rows."""
DEGREE_KM = 111.0


def unit_vectors(places: np.ndarray) -> np.ndarray:
    """Return (rows, 3) points on the unit sphere. A longitude gives the same one, however it is counted."""
    latitudes, longitudes = np.radians([places.real, (places.imag % 360).round(9)])
    along_equator = np.cos(latitudes)
    return np.stack(
        [along_equator * np.cos(longitudes), along_equator * np.sin(longitudes), np.sin(latitudes)], -1
    )


def place_of(vector: np.ndarray) -> complex:
    """Return the place that a vector points at."""
    x, y, z = vector
    return complex(*np.degrees([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)]))


def centre_of(places: np.ndarray) -> complex:
    """Return the direction of the places' mean."""
    return place_of(unit_vectors(places).mean(axis=0))


def kilometres(places: np.ndarray, centre: complex) -> np.ndarray:
    """Return the great-circle distances, 2 R asin(chord / 2)."""
    chords = np.linalg.norm(unit_vectors(places) - unit_vectors(np.array(centre)), axis=-1)
    return 2 * EARTH_KM * np.arcsin((chords / 2).clip(max=1))


def circle_around(places: np.ndarray, share: float = RADIUS_SHARE) -> tuple[complex, float]:
    """Return the places' centre, and the radius in km that holds a share of them."""
    centre = centre_of(places)
    return centre, float(np.quantile(kilometres(places, centre), share))


def decimals_for(radius: float) -> int:
    """Return how many decimals of a degree place a centre well within a circle of this radius."""
    return int(np.clip(np.ceil(1 - np.log10(max(radius, 0.1) / DEGREE_KM)), 0, 4))


def spelt_place(place: complex, radius: float) -> str:
    """Return a place as "20.4°S 178.6°W"."""
    decimals = decimals_for(radius)
    longitude = (place.imag + 180) % 360 - 180
    north, east = "N" if place.real >= 0 else "S", "E" if longitude >= 0 else "W"
    return f"{abs(place.real):.{decimals}f}°{north} {abs(longitude):.{decimals}f}°{east}"


def spelt_circle(centre: complex, radius: float) -> str:
    """Return a circle as "within 230 km of 20.4°S 178.6°W"."""
    return f"within {figures(radius, 2)} km of {spelt_place(centre, radius)}"


def plan_view(places: np.ndarray) -> np.ndarray:
    """Return (rows, 2) places with north up: an equirectangular map, cut at the widest gap in longitude."""
    longitudes = places.imag % 360
    ordered = np.sort(longitudes)
    west = ordered[np.diff(ordered, prepend=ordered[-1] - 360).argmax()]
    return np.c_[((longitudes - west) % 360) * np.cos(np.radians(np.median(places.real))), places.real]
