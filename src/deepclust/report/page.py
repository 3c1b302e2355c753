"""report.html: one page that holds its own pictures and scripts, and opens offline."""

import base64
import inspect
import io
from collections.abc import Mapping
from typing import Any

from deepclust.drawing import styled
from deepclust.errors import counted
from deepclust.progress import track
from deepclust.report import figures, maps, samples, sections
from deepclust.report.bundle import page_template
from deepclust.report.timeline import timeline
from deepclust.report.views.clusters import clusters_view, table_view
from deepclust.report.views.colourings import FIXED, by_measure
from deepclust.report.views.rows import points_view, row_cards
from deepclust.report.views.timeline import has_timeline, timeline_view
from deepclust.report.wording import changes, choices, tree_lines
from deepclust.results.contrasting import Overview
from deepclust.results.records import Summary
from deepclust.results.result import Result

DRAWINGS = {
    "map": maps.cluster_map,
    "timeline": timeline,
    "typical": samples.typical,
    "heatmap": samples.heatmap,
    "cluster_counts": figures.cluster_counts,
    "confusion": figures.confusion,
    "spaces": maps.spaces,
    "losses": figures.losses,
    "reconstructions": samples.reconstructions,
    "walk": samples.walk,
}
"""Each draws figures/<its name>.png, or nothing where it does not apply. Its docstring is the caption."""
IN_THE_WORKSPACE = ("map", "timeline")
"""The page draws these itself."""
BAND_CAPTION = (
    "A band holds the middle 80% of the cluster. Where only shapes were compared, it is brought to the level "
    "and size of the series that is drawn."
)
THUMBNAIL_SIDE = 56


def pictures(result: Result) -> dict[str, bytes]:
    """Return each figure that applies, as a PNG."""
    found = {}
    with styled():
        for name in track(list(DRAWINGS)):
            figure = DRAWINGS[name](result)
            if figure is not None:
                buffer = io.BytesIO()
                figure.savefig(buffer, format="png")
                found[name] = buffer.getvalue()
    return found


def shareable_figures(result: Result) -> list[str]:
    """Return the names of the figures that show no row and no rare value."""
    names = ["cluster_counts", "losses"]
    if result.names == result.model.names_:  # Otherwise the maps name a cluster by rare words.
        names += ["map", "spaces"]
    return names


def render(result: Result, summary: Summary, drawn: Mapping[str, bytes]) -> str:
    """Return the page."""
    options = result.model.reading_.get("options", {})
    used, left_out = sections.columns(summary, list(options.get("ignore", ())))
    return page_template("report.html.jinja", "report").render(
        result=summary,
        unit=result.kind.unit,
        counted=counted,
        remarks=choices(summary),
        changes=changes(summary),
        drift=[] if result.batch.is_training else result.drift.changes,
        branches=tree_lines(summary),
        pictures=_figures(result, drawn),
        baseline=result.baseline,
        scores=sections.scores(result, summary),
        method=sections.method(summary),
        used=used,
        left_out=left_out,
        max_columns=sections.MAX_LISTED_COLUMNS,
        views=_views(result),
    )


def _figures(result: Result, drawn: Mapping[str, bytes]) -> dict[str, dict[str, str]]:
    """Return the pictures that the page holds, with captions. Images are on the cards, with their names."""
    left_out = IN_THE_WORKSPACE + (("typical",) if result.kind.unit == "image" else ())
    captions = {name: inspect.getdoc(drawing) or "" for name, drawing in DRAWINGS.items()}
    captions["typical"] += f" {BAND_CAPTION}"
    return {
        name: {"data": base64.b64encode(png).decode(), "caption": captions[name]}
        for name, png in drawn.items()
        if name not in left_out
    }


def _views(result: Result) -> dict[str, Any]:
    """Return all that the page's workspace may ask for, of the rows on its map."""
    layout = maps.map_of(result)
    shown = layout.shown
    overview = Overview(result)
    measures = [*result.kind.measures(result.data.at(shown)), *(each.at(shown) for each in result.described)]
    by_column = [(each.name, by_measure(each)) for each in measures if each.name in overview.names]
    colourings = [*((name, colouring(result, shown)) for name, colouring in FIXED.items()), *by_column]
    return {
        "points": points_view(result, layout, shown, result.worst_outliers[: maps.MAX_OUTLIERS]),
        "clusters": clusters_view(result, shown),
        "cards": row_cards(result, shown, result.details(shown), THUMBNAIL_SIDE),
        "colourNames": [name for name, _ in colourings],
        "colourings": [colouring for _, colouring in colourings],
        "tables": {count: table_view(result, overview, count) for count in result.model.levels_},
        "timeline": timeline_view(result) if has_timeline(result) else None,
    }
