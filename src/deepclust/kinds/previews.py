"""A row's picture or curves, small enough for a page to hold thousands."""

import base64
import io

import numpy as np
from PIL import Image

MAX_CURVES, CURVE_POINTS, CURVE_HEIGHT = 3, 64, 99
JPEG_QUALITY = 80


def thumbnail(pixels: np.ndarray, side: int) -> str:
    """Return (channels, height, width) values from 0 to 1 as a data URL, at most `side` pixels each way."""
    levels = (255 * pixels.clip(0, 1)).astype(np.uint8)
    picture = Image.fromarray(levels[:3].transpose(1, 2, 0) if len(levels) >= 3 else levels[0])
    picture.thumbnail((side, side))
    buffer = io.BytesIO()
    picture.save(buffer, "JPEG", quality=JPEG_QUALITY, optimize=True)
    return f"data:image/jpeg;base64,{base64.b64encode(buffer.getvalue()).decode()}"


def sparklines(series: np.ndarray) -> list[list[list[int]]]:
    """Return the first channels of (rows, channels, time) series at a few steps, each from 0 to 99."""
    series = np.asarray(series)[:, :MAX_CURVES]
    starts = np.unique(np.linspace(0, series.shape[2], CURVE_POINTS, endpoint=False).astype(int))
    lows, highs = (each.reduceat(series, starts, axis=2) for each in (np.minimum, np.maximum))
    middle = series.mean(axis=2, keepdims=True)
    points = np.where(highs - middle > middle - lows, highs, lows)  # The farther extreme keeps a spike.
    heights = (points - points.min(axis=2, keepdims=True)) / (np.ptp(points, axis=2, keepdims=True) + 1e-30)
    return (CURVE_HEIGHT * heights).round().astype(int).tolist()
