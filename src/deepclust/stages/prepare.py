"""The settings of the first stage. Each kind of data reads those that concern it."""

from typing import Any, Literal

from deepclust.settings import Count, Positive, Settings

Role = Literal[
    "number",
    "amount",
    "date",
    "clock",
    "duration",
    "category",
    "ordinal",
    "latitude",
    "longitude",
    "text",
    "ignore",
]
Normalise = Literal["auto", "series", "channel", "none"]


class Prepare(Settings):
    """How input is typed and scaled.

    Parameters
    ----------
    scale
        For tables and images. "columns" standardises each column; "shared" maps all values to 0-1 together;
        "auto" chooses between those two; "rms" makes the mean square 1, as DEC does; "none" leaves numbers as
        they are. Images take "auto" and "columns" as "shared".
    gain
        Multiplies scaled tables and images.
    roles
        For tables, the role of each column whose inferred role is wrong. A "latitude" and a "longitude"
        make a place together, and a "text" counts as much as all the other columns.
    orders
        For tables, the answers of each of these columns, from the lowest to the highest.
    weights
        For tables, how many times as much a difference in each of these columns counts.
    normalise
        For series. "series" gives each one mean 0 and deviation 1, which erases differences of level;
        "channel" does that to each channel over the whole set, which keeps them; "auto" is "channel" if the
        series' levels or sizes fall into separate groups, and otherwise "series".
    max_length
        Longer series are averaged down to this many steps.
    text_model
        A sentence-transformers model's name or folder. By default the texts' language decides.
    text_revision
        The commit of that model on the hub. By default the one on this machine, or else the latest.
    text_prefix
        What stands before each text, such as "query: " for an e5 model. By default, the prompt that the model
        declares for clustering, or else its default prompt.
    """

    scale: Literal["auto", "columns", "shared", "rms", "none"] = "auto"
    gain: Positive = 1.0
    roles: dict[str, Role] | None = None
    orders: dict[str, list[Any]] | None = None
    weights: dict[str, Positive] | None = None
    normalise: Normalise = "auto"
    max_length: Count | None = 512
    text_model: str | None = None
    text_revision: str | None = None
    text_prefix: str | None = None
