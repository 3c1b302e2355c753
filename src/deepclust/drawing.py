"""The look that all figures share. Matplotlib is imported late, so that a model predicts without it."""

import colorsys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure
else:
    Figure = Any

_STYLE = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "savefig.dpi": 110,
    "savefig.bbox": "tight",
    "text.parse_math": False,  # A user's "$" is a dollar sign.
}


PALETTE = (
    "#2f7fc1",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#7cc7ee",
    "#c44e00",
    "#6447b0",
    "#d9cf45",
    "#7a5634",
    "#8fa8a3",
)
"""After Okabe and Ito's colours, which colour-blind readers can tell apart, for light and dark pages."""
GOLDEN_TURN = 0.382
"""Further hues each lie this share of the circle on, so that none comes again."""
LIGHTNESSES, SATURATION = (0.42, 0.7, 0.56), 0.55


def colour(cluster: int) -> str:
    """Return a cluster's colour; noise is grey."""
    if cluster < len(PALETTE):
        return "#777777" if cluster < 0 else PALETTE[cluster]
    shares = colorsys.hls_to_rgb(
        cluster * GOLDEN_TURN % 1, LIGHTNESSES[cluster % len(LIGHTNESSES)], SATURATION
    )
    return "#" + bytes(round(255 * each) for each in shares).hex()


def can_draw(text: str) -> bool:
    """Say whether the figures' font has all of a text's characters. Any other would be an empty box."""
    from matplotlib import font_manager

    font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    return all(font.get_char_index(ord(character)) for character in text)


@contextmanager
def styled() -> Iterator[None]:
    """Draw and save figures inside this block."""
    import matplotlib

    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def grid(rows: int, columns: int, width: float, height: float, **options: Any) -> tuple[Figure, Any]:
    """Return a figure of that size in inches, and its 2-D array of axes."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


def short(text: object, width: int = 24) -> str:
    """Return text cut to fit a label."""
    text = str(text)
    return text if len(text) <= width else text[: width - 1] + "…"
