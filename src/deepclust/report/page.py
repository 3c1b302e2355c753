"""report.html: one page that holds its own pictures and opens offline."""

import base64
import inspect
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from deepclust.drawing import colour, styled
from deepclust.progress import track
from deepclust.report import figures, samples
from deepclust.report.findings import Findings
from deepclust.report.wording import remarks

DRAWINGS = (
    samples.typical,
    samples.heatmap,
    figures.cluster_counts,
    figures.confusion,
    figures.spaces,
    figures.losses,
    samples.reconstructions,
    samples.walk,
)
"""Each draws figures/<its name>.png, or nothing where it does not apply. Its docstring is the caption."""


def write_report(findings: Findings, result: dict[str, Any], folder: Path) -> None:
    """Write `figures/` and `report.html` into the folder."""
    (folder / "figures").mkdir()
    pictures = {}
    with styled():
        for draw in track(DRAWINGS):
            if (figure := draw(findings)) is not None:
                path = folder / "figures" / f"{draw.__name__}.png"
                figure.savefig(path)
                pictures[draw.__name__] = {
                    "data": base64.b64encode(path.read_bytes()).decode(),
                    "caption": inspect.getdoc(draw),
                }
    model = findings.model
    templates = Environment(
        loader=PackageLoader("deepclust.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    page = templates.get_template("report.html.jinja").render(
        result=result,
        on_manifold=model.stages_.manifold is not None and findings.mapped is model.embedding_,
        remarks=remarks(result),
        traits=findings.kind.traits(findings.dataset.rows, model.labels_, findings.members),
        pictures=pictures,
        clusters=_clusters(findings, result),
        points=_points(findings),
        baseline=findings.baseline,
        roles=model.preparer_.describe(),
        notes=findings.dataset.remarks,
        outliers=_rows(findings, np.flatnonzero(model.outliers_)[:20]),
        colour=colour,
    )
    (folder / "report.html").write_text(page, encoding="utf-8")


def _rows(findings: Findings, positions: np.ndarray) -> list[dict[str, str]]:
    """Return rows as the user gave them: the ID, and whatever their kind shows."""
    details = findings.kind.details(findings.dataset.rows, positions)
    return [
        {"id": str(each)} | {f"{name} " if name == "id" else name: value for name, value in row.items()}
        for each, row in zip(findings.dataset.row_ids[positions], details, strict=True)
    ]


def _clusters(findings: Findings, result: dict[str, Any]) -> list[dict[str, Any]]:
    model = findings.model
    return [
        {
            "number": cluster,
            **result["clusters"][cluster],
            "confidence": float(np.median(model.confidence_[rows])),
            "rows": _rows(findings, findings.typical[cluster][:3]),
        }
        for cluster, rows in findings.members.items()
    ]


def _points(findings: Findings) -> list[dict[str, Any]]:
    """Return the map's points, on a square of side 100. Far outliers are held at its edge."""
    model, shown = findings.model, findings.shown
    view = findings.view(findings.mapped)
    usual = view[~model.outliers_[shown]] if not model.outliers_[shown].all() else view
    view = (
        50 + 88 * (view - (usual.min(axis=0) + usual.max(axis=0)) / 2) / (np.ptp(usual, axis=0) + 1e-12)
    ).clip(2, 98)
    points = []
    for (x, y), position, row, plain in zip(
        view, shown, _rows(findings, shown), findings.baseline["labels"], strict=True
    ):
        label, outlier = int(model.labels_[position]), bool(model.outliers_[position])
        head = f"cluster {label}, confidence {model.confidence_[position]:.2f}" + ", outlier" * outlier
        details = "\n".join([head, *(f"{name}: {value}" for name, value in row.items())])
        points.append(
            {
                "x": round(x, 1),
                "y": round(100 - y, 1),
                "cluster": label,
                "plain": int(plain),
                "outlier": outlier,
                "details": details,
            }
        )
    return points
