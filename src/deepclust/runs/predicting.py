"""Labelling a file or a folder with a saved model."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from deepclust.describing.drift import Drift
from deepclust.errors import InputError
from deepclust.io.formats import is_text_name
from deepclust.io.joins import Join, check_joined_name
from deepclust.kinds.files import reading
from deepclust.pipeline import DeepClustering
from deepclust.progress import watcher
from deepclust.results.drift import drift_of
from deepclust.results.result import Counts
from deepclust.runs.destinations import check_labels_file
from deepclust.runs.labelling import label_all
from deepclust.runs.sources import open_for, options_for
from deepclust.storage.files import replacing


def predict_file(
    model: DeepClustering,
    source: Path,
    out: Path,
    changes: Mapping[str, Any] | None = None,
    *,
    join: bool = False,
    overwrite: bool = False,
) -> tuple[Counts, Drift]:
    """Write the labels to `out`. Return their counts, and how the rows differ from the training data.

    `changes` has the `ReadOptions` in which this file differs from the training file.
    """
    check_labels_file(out, [source], overwrite=overwrite)
    options = options_for(model, changes or {})
    if join:
        with reading(source):
            check_joined_name(source, options, out)
    elif not is_text_name(out):
        raise InputError(
            f"The labels are written as CSV, so --out should end in .csv or .tsv, and not in {out.suffix}. "
            "--join writes the input's format."
        )
    suffix = out.suffix.lower()
    with replacing(out) as temporary:
        stream = open_for(model, source, options)
        joiner = Join(source, options) if join else None
        for note in stream.sample.remarks:
            watcher().note(note)
        watcher().stage("predict")
        labelled = label_all(
            model, stream, temporary, by_line=join, separator="\t" if suffix == ".tsv" else ","
        )
        if joiner:
            joiner.write(labelled.by_line, temporary, suffix)
        check_labels_file(out, [], overwrite=overwrite)  # Another run may have written it meanwhile.
    counts = labelled.counts
    return counts, drift_of(model, stream.sample, counts.sizes, counts.n_outliers, counts.n_rows)
