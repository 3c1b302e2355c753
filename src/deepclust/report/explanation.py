"""All that is known of a result, as tables, figures and a page."""

import copy
import html
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from deepclust.describing.drift import Drift
from deepclust.drawing import Figure, styled
from deepclust.errors import InputError, counted, suggest
from deepclust.io.cells.words import find_column
from deepclust.io.dataset import Dataset
from deepclust.io.frames import named_frame
from deepclust.pipeline import DeepClustering
from deepclust.report.wording import changes, remarks
from deepclust.results.contrasting import contrast
from deepclust.results.labels import NAME_POSITION, label_table, names_of
from deepclust.results.records import Summary
from deepclust.results.result import Result
from deepclust.results.summary import branch_records, cluster_records, summarise
from deepclust.storage.files import replacing

CLUSTER_COLUMNS = [
    "name",
    "size",
    "share",
    "description",
    "rule",
    "precision",
    "recall",
    "confidence",
    "typical",
]
N_TYPICAL_IDS = 3


def explain(model: DeepClustering, X: Any, *, describe: Any = None) -> "Explanation":
    """Return what a fitted model makes of some rows: all that the command line's report has.

    Parameters
    ----------
    model : DeepClustering
        A fitted or a loaded model.
    X
        The rows that it was fitted on, or new ones. A `Dataset`, such as `windows` returns, brings its IDs,
        times and true labels along.
    describe : optional
        Columns to profile the clusters by, which the model need not use: the names of some of `X`'s, or a
        Series, a DataFrame or a dict with a value for each row.

    Returns
    -------
    Explanation
    """
    dataset = X if isinstance(X, Dataset) else model.preparer_.dataset(X)
    batch = model.batch(dataset.rows)
    has_index = (
        isinstance(X, pd.DataFrame | pd.Series) and len(X) == len(batch.labels) and dataset.ids is None
    )
    index = X.index if has_index else None
    if index is not None and dataset.spans is None:
        dataset = replace(dataset, ids=index.to_flat_index().to_numpy())
    dataset = replace(dataset, rows=model.preparer_.rows(dataset.rows))
    if describe is not None:
        dataset = replace(dataset, extras=_extras(describe, X, index, len(batch.labels)))
    # With a copy, a later `fit` of the same estimator cannot change what is said here.
    return Explanation(Result(copy.copy(model), dataset, batch), index=index)


def _extras(describe: Any, X: Any, index: pd.Index | None, n_rows: int) -> pd.DataFrame:
    """Return the columns to describe by, with their rows in the order of `X`'s."""
    names = [describe] if isinstance(describe, str) else describe
    if isinstance(names, list | tuple) and len(names) != n_rows:
        frame = named_frame(X)
        if frame is None:
            raise InputError("X has no named columns. Give `describe` the values, as {'name': values}.")
        describe, index = frame[[find_column(name, frame.columns) for name in names]], None
    extras = pd.DataFrame(describe).rename(columns=str)
    if len(extras) != n_rows:
        raise InputError(f"`describe` has {len(extras):,} rows, and X has {n_rows:,}.")
    if index is None or not isinstance(describe, pd.DataFrame | pd.Series):
        return extras
    has_same_index = index.is_unique and extras.index.is_unique and extras.index.isin(index).all()
    return extras.loc[index] if has_same_index else extras


def _is_report_or_empty(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(1_000)
    return not start or b"<title>Clusters in " in start


class Explanation:
    """What a model makes of some rows. `explain` builds it, and it shows itself in a notebook.

    Parameters
    ----------
    result : Result
        The model, the rows, and what it says about them.
    index : pandas.Index, optional
        The index for `rows`.
    """

    def __init__(self, result: Result, *, index: pd.Index | None = None) -> None:
        self.result = result
        self._index = index

    @cached_property
    def summary(self) -> Summary:
        """What result.json has: the verdict, the scores, the clusters, and how the input was read.

        It quotes no text, and no value that fewer than five rows have.
        """
        return summarise(self.result)

    @cached_property
    def full_summary(self) -> Summary:
        """The `summary` as the report has it, with typical texts and rare values."""
        full = self.summary.copy()
        full["clusters"] = cluster_records(self.result, shareable=False)
        if "tree" in full:
            full["tree"] = branch_records(self.result, shareable=False)
        return full

    @cached_property
    def clusters(self) -> pd.DataFrame:
        """A line for each cluster, by its number.

        It has the `name`, `size`, `share`, `description`, `rule`, the rule's `precision` and `recall`, the
        median `confidence`, the IDs of `typical` rows, `keywords` for texts, and each column to `describe`.
        """
        numbers = pd.Index(self.result.model.stages_.numbering.in_use, name="cluster")
        records = [self.full_summary["clusters"][number] for number in numbers]
        ids = self.result.dataset.row_ids
        columns = [*CLUSTER_COLUMNS, "keywords"] if self.result.keywords else CLUSTER_COLUMNS
        table = pd.DataFrame(records, numbers).reindex(columns=columns)
        table["share"] = table["size"] / self.summary["n_rows"]
        table["typical"] = [
            ids[self.result.typical.get(number, [])][:N_TYPICAL_IDS].tolist() for number in numbers
        ]
        described = [
            {name: told["text"] for name, told in each.get("described", {}).items()} for each in records
        ]
        extras = pd.DataFrame(described, numbers)
        return table.join(
            extras.rename(columns=lambda name: f"{name} (described)" if name in table else name)
        )

    @cached_property
    def rows(self) -> pd.DataFrame:
        """A line for each row, in order and with a frame's own index, so that ``X.join(found.rows)`` works.

        It has the `cluster`, `confidence`, `outlier` flag, the cluster's `name`, an outlier's `reason`, a
        window's `start` and `end`, and the cluster at each level, as in `level_11`.
        """
        model, dataset = self.result.model, self.result.dataset
        table = label_table(model, dataset, self.result.verdicts)
        if "name" not in table:
            table.insert(NAME_POSITION, "name", names_of(model, table["cluster"]))
        if self._index is not None:
            return table.drop(columns="id").set_axis(self._index)
        return table.drop(columns="id") if dataset.ids is None else table

    @cached_property
    def drift(self) -> Drift:
        """How these rows differ from those that the model was fitted on."""
        return self.result.drift

    def contrast(self, rows: Any, others: Any = None) -> pd.DataFrame:
        """Return the columns that set some rows apart most, with their values `here` and `elsewhere`.

        Parameters
        ----------
        rows, others : array of int or bool
            Positions, or a flag for each row, such as ``found.rows["cluster"] == 2``. By default the
            others are all the rest.

        Returns
        -------
        pandas.DataFrame
            Its `attrs["description"]` says the same in words. For texts, that has the keywords.
        """
        positions = np.arange(self.result.counts.n_rows)
        rest = None if others is None else positions[np.asarray(others)]
        profile = contrast(self.result, positions[np.asarray(rows)], rest)
        table = pd.DataFrame(map(vars, profile.traits), columns=["column", "here", "elsewhere"])
        table.attrs["description"] = profile.description
        return table.set_index("column")

    def plot(self, figure: str = "map") -> Figure:
        """Return one of the report's figures.

        Parameters
        ----------
        figure : str
            "map", or where they apply "timeline", "typical", "heatmap", "cluster_counts", "confusion",
            "spaces", "losses", "reconstructions" or "walk".

        Returns
        -------
        matplotlib.figure.Figure
        """
        from deepclust.report.page import DRAWINGS

        if figure not in DRAWINGS:
            raise InputError(f"There is no figure {figure!r}. {suggest(figure, list(DRAWINGS))}")
        with styled():
            if (drawn := DRAWINGS[figure](self.result)) is None:
                raise InputError(f"The figure {figure!r} does not apply to this model and these rows.")
        return drawn

    @cached_property
    def pictures(self) -> dict[str, bytes]:
        """Each figure that applies, as a PNG."""
        from deepclust.report.page import pictures  # Matplotlib is slow to import.

        return pictures(self.result)

    def to_html(self) -> str:
        """Return the report."""
        from deepclust.report.page import render

        return render(self.result, self.full_summary, self.pictures)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the report, as one file that opens offline.

        Parameters
        ----------
        path : str or Path
            The file, such as "report.html". An earlier report there is replaced, and any other file is
            refused.
        """
        if (path := Path(path)).is_dir():
            raise InputError(f"{path} is a folder. Give a file's name, such as {path / 'report.html'}.")
        if path.suffix.lower() not in ("", ".html", ".htm"):
            raise InputError(
                f"The report is a web page, so its name should end in .html, and not in {path.suffix}."
            )
        if path.is_file() and not _is_report_or_empty(path):
            raise InputError(f"{path} exists, and is not an earlier report. Choose another name.")
        with replacing(path) as temporary:
            temporary.write_text(self.to_html(), encoding="utf-8", errors="replace")

    def __repr__(self) -> str:
        lines = [
            f"{self.result.title(number)}, {counted(each['size'], 'row')}: {each.get('description', '')}"
            for number, each in enumerate(self.full_summary["clusters"])
            if each["size"]
        ]
        head = "{n_rows:,} rows in {n_clusters} clusters, {n_outliers:,} flagged as outliers. {verdict}"
        return "\n".join(
            [head.format_map(self.summary), *remarks(self.summary), *changes(self.summary), *lines]
        )

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 46rem; border: 1px solid #dde2e8; background: #fff"
        page = html.escape(self.to_html())
        return f'<iframe title="Clusters" sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'
