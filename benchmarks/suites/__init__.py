"""A suite takes the `Options`, and yields a `Run` for each thing that it measures."""

from collections.abc import Callable, Iterator

from benchmarks.records import Options, Run
from benchmarks.suites import (
    accuracy,
    deep,
    diagnostics,
    explorer,
    guided,
    recordings,
    refits,
    scale,
    speed,
    sweeps,
    vectors,
)

SUITES: dict[str, Callable[[Options], Iterator[Run]]] = {
    "tables": accuracy.tables,
    "tables-2": accuracy.more_tables,
    "clubench": accuracy.clubench,
    "shapes": accuracy.shapes,
    "images": accuracy.images,
    "ucr": accuracy.ucr,
    "digits": accuracy.digits,
    "text": accuracy.text,
    "levels": accuracy.levels,
    "recordings": recordings.recordings,
    "search": accuracy.search,
    "agreement": accuracy.agreement,
    "vectors": vectors.vectors,
    "precision": vectors.precision,
    "guided": guided.guided,
    "verdict": diagnostics.verdict,
    "confidence": diagnostics.confidence,
    "outliers": diagnostics.outliers,
    "refits": refits.refits,
    "sweeps": sweeps.sweeps,
    "deep": deep.deep,
    "step": deep.step,
    "speed": speed.speed,
    "explorer": explorer.explorer,
    "scale": scale.scale,
}
