"""Rows as points on the map, and as cards."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from deepclust.errors import counted
from deepclust.report.maps import Map
from deepclust.report.views.packing import packed
from deepclust.results.result import Result
from deepclust.rows import taken


def points_view(result: Result, layout: Map, shown: np.ndarray, outliers: np.ndarray) -> dict[str, Any]:
    """Return the `shown` rows' places, what a reader should know of them, and the `outliers` to list."""
    places = layout.places_of(shown)
    whole = result.whole_file or result.counts
    notes = []
    if len(shown) < whole.n_rows:
        notes.append(f"The map shows a sample: {len(shown):,} of {counted(whole.n_rows, result.kind.unit)}.")
    if layout.is_geographic:
        notes.append("The rows are at their places, and north is up.")
    if layout.is_on_manifold:
        notes.append("This layout exaggerates gaps, so go by the verdict and not by the picture.")
    return {
        "rows": packed(shown, "int32"),
        "x": packed(places[:, 0], "float32"),
        "y": packed(places[:, 1], "float32"),
        "isOutlier": packed(result.batch.outliers[shown], "uint8"),
        "outliers": outliers.tolist(),
        "nOutliers": whole.n_outliers,
        "unit": result.kind.unit,
        "isGeographic": layout.is_geographic,
        "isSample": len(shown) < whole.n_rows,
        "note": " ".join(notes),
    }


def row_cards(
    result: Result, rows: np.ndarray, cells: Sequence[dict[str, str]], picture_side: int
) -> list[dict[str, Any]]:
    """Return each row's name, cells, picture or curves, confidence, and the reason if it is an outlier."""
    batch = result.batch
    previews = (
        result.kind.previews(taken(result.data.rows, rows), batch.prepared[rows], picture_side)
        if len(rows)
        else []
    )
    cards = []
    for row, own_cells, preview in zip(rows.tolist(), cells, previews, strict=True):
        card = {
            "row": row,
            "title": result.dataset.row_name(row),
            "cells": [[name, text] for name, text in own_cells.items() if name != "id"],
            "confidence": round(float(batch.confidence[row]), 2),
        }
        if batch.outliers[row]:
            card["reason"] = result.reasons[row]
        cards.append(card | preview)
    return cards
