"""report.html: one page that holds its own pictures and scripts, and opens offline."""

import base64
import gzip
import inspect
import io
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from deepclust.drawing import colour, styled
from deepclust.errors import counted
from deepclust.progress import track
from deepclust.report import figures, maps, samples
from deepclust.report.timeline import timeline
from deepclust.report.wording import changes, remarks, tree_lines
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
MAX_OUTLIERS, N_TYPICAL_ROWS = 20, 3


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
    rows = maps.map_of(result)
    templates = Environment(
        loader=PackageLoader("deepclust.report", "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    flagged = np.flatnonzero(result.batch.outliers)[:MAX_OUTLIERS]
    said = result.verdicts.iloc[flagged].itertuples()
    return templates.get_template("report.html.jinja").render(
        result=summary,
        on_manifold=rows.is_on_manifold,
        counted=counted,
        branches=tree_lines(summary),
        remarks=remarks(summary),
        changes=changes(summary),
        drift=[] if result.batch.is_training else result.drift.changes,
        pictures={
            name: {"data": base64.b64encode(png).decode(), "caption": inspect.getdoc(DRAWINGS[name])}
            for name, png in drawn.items()
        },
        clusters=[
            {
                "number": cluster,
                "title": result.title(cluster),
                "traits": result.profiles[cluster].traits,
                "rows": result.details(result.typical[cluster][:N_TYPICAL_ROWS]),
                **summary["clusters"][cluster],
            }
            for cluster in result.members
        ],
        points=rows.points(),
        colours={number: colour(number) for number in (-1, *result.members)},
        baseline=result.baseline,
        roles=summary["columns"],
        notes=summary["notes"],
        outliers=list(zip(said, result.details(flagged), strict=True)),
        plotly=_plotly(),
    )


@cache
def _plotly() -> str:
    """Return the plotting library, packed to a third of its size."""
    script = (files("plotly") / "package_data" / "plotly.min.js").read_bytes()
    return base64.b64encode(gzip.compress(script, compresslevel=1, mtime=0)).decode()
