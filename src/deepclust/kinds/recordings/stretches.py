"""The labels of readings, as a line for each stretch."""

import numpy as np
import pandas as pd


def as_stretches(table: pd.DataFrame, *, has_ids: bool) -> pd.DataFrame:
    """Return a line for each run of readings in one state, from a line for each reading in order of time.

    A stretch has its readings' mean confidence, and is an outlier if most of them are. Its `id` is its
    recording's, or in a lone recording, its own number.
    """
    keys = table[["cluster", "id"] if has_ids else ["cluster"]]
    stretch = (keys != keys.shift()).any(axis=1).cumsum()
    groups = table.groupby(stretch, sort=False)
    lines = groups.first()
    lines["confidence"] = groups["confidence"].mean()
    for name in lines.columns.intersection(["outlier", "known"]):
        lines[name] = groups[name].mean() > 0.5
    lines["reason"] = np.where(lines["outlier"], "most of it is unlike the usual readings", "")
    lines["end"] = groups["end"].last()
    if not has_ids:
        lines["id"] = np.arange(len(lines))
    return lines.assign(readings=groups.size())
