"""One open result: what the page sees of it now, and the steps that the user has taken."""

import itertools
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd

from deepclust.errors import DeepclustError, InputError, counted
from deepclust.explorer.cells import RowCells
from deepclust.explorer.draft import Draft
from deepclust.io.cells.words import unique_names
from deepclust.io.escaping import for_spreadsheets
from deepclust.report.maps import Map
from deepclust.report.views.clusters import clusters_view, profile_view, table_view
from deepclust.report.views.colourings import FIXED, by_measure
from deepclust.report.views.packing import packed
from deepclust.report.views.rows import points_view, row_cards
from deepclust.report.views.timeline import has_timeline, timeline_view
from deepclust.report.wording import restating
from deepclust.results.contrasting import Overview, contrast
from deepclust.results.editing import Move
from deepclust.results.history import History, Step
from deepclust.results.labels import names_of
from deepclust.results.records import Summary
from deepclust.results.result import Result
from deepclust.rows import sample
from deepclust.runs.editing import OpenedResult
from deepclust.storage.fingerprint import fingerprint

MAX_POINTS = 200_000
PICTURE_SIDE = 224
View = dict[str, Any]


class Session:
    """A result, with the steps of its draft taken.

    Attributes
    ----------
    revision
        It rises with every change, so that a second tab can be told that it is behind.
    """

    def __init__(self, opened: OpenedResult) -> None:
        self._opened = opened
        self._dataset = replace(opened.stream.sample, name=opened.record["data"])
        self._draft = Draft(opened.folder, fingerprint(opened.record.get("finished"), opened.fingerprint))
        self._history = History(opened.model, self._dataset, *self._draft.read())
        self._original = Result(opened.model, self._dataset, opened.model.training_batch)
        self._result = self._original
        self._shown = sample(len(self._dataset.rows), MAX_POINTS, seed=0)
        self._overview: Overview | None = None
        self._saved_steps: list[Step] = []
        self._warning = ""
        self.revision = 0

    @property
    def result(self) -> Result:
        """What the model after the steps makes of the rows."""
        model = self._history.model
        if model is not self._result.model:
            self._result = Result(model, self._dataset, model.training_batch)
            self._result.reasons = self._original.reasons  # No step changes which rows are outliers.
            self._overview = None
        return self._result

    @cached_property
    def _cells(self) -> RowCells:
        return RowCells(self._original)

    @cached_property
    def start(self) -> View:
        """What no step changes: the map, the ways to colour it, and the verdict."""
        original, record = self._original, self._opened.record
        points = points_view(original, Map(original), self._shown, original.worst_outliers)
        if self._opened.stream.is_sampled:
            whole = counted(self._opened.stream.count, original.kind.unit)
            points["note"] = (
                f"You see a sample, {len(self._shown):,} of {whole}. Saving labels them all. {points['note']}"
            )
        return {
            "points": points,
            "colourNames": [*FIXED, *self._cells.measures],
            "hasTimeline": has_timeline(original),
            "structure": record.get("structure"),
            "verdict": " ".join([record.get("verdict", ""), *restating(cast(Summary, record))]),
        }

    def state(self) -> View:
        """Return the clusters as they are now, and what can be undone and saved."""
        history = self._history
        return {
            "clusters": clusters_view(self.result, self._shown),
            "revision": self.revision,
            "canUndo": history.position > 0,
            "canRedo": history.position < len(history.steps),
            "isSaved": history.steps[: history.position] == self._saved_steps,
            "saveName": self._free_name(),
            "warning": self._warning,
        }

    def cards(self, rows: np.ndarray) -> list[View]:
        """Return the cards of some rows."""
        return row_cards(self.result, rows, self._cells.of(rows), PICTURE_SIDE)

    def search(self, query: str) -> View:
        """Return the rows that have every word of a query."""
        return dict(packed(self._cells.search(query), "int32"))

    def colouring(self, position: int) -> View:
        """Return one of the ways to colour the map, by its position among their names."""
        if position < len(FIXED):
            return list(FIXED.values())[position](self.result, self._shown)
        read = list(self._cells.measures.values())[position - len(FIXED)]
        return by_measure(read().at(self._shown))

    def table(self, count: int) -> list[View]:
        """Return the table of clusters by columns, at the level that has so many."""
        result = self.result
        self._overview = self._overview or Overview(result)
        return table_view(result, self._overview, count)

    def timeline(self) -> View:
        """Return the recordings with their stretches."""
        return timeline_view(self.result)

    def contrast(self, rows: np.ndarray, others: np.ndarray | None) -> View:
        """Return what sets some rows apart from others, or from all the rest."""
        return profile_view(contrast(self.result, rows, others))

    def csv(self, rows: np.ndarray) -> str:
        """Return some rows with all their cells and their clusters. No text in it will run as a formula."""
        batch, labels = self.result.batch, self.result.batch.labels[rows]
        verdicts = {
            "cluster": labels,
            "name": names_of(self.result.model, labels),
            "confidence": batch.confidence[rows].round(4),
            "outlier": batch.outliers[rows].astype(int),
        }
        ids = pd.DataFrame({"id": self._dataset.row_ids[rows]})
        table = pd.concat(
            [ids, pd.DataFrame(verdicts), self._cells.frame.iloc[rows].reset_index(drop=True)], axis=1
        )
        return for_spreadsheets(table.set_axis(unique_names(table.columns), axis=1)).to_csv(index=False)

    def question(self) -> View:
        """Return the row to ask about next, the groups so far, and how well the answers have taught it."""
        guide = self._history.guide
        rows = np.array(guide.questions(1), int)
        named = self.result.model.given_names_.values()
        return {
            "card": next(iter(self.cards(rows)), None),
            "groups": list(dict.fromkeys([*guide.answers.values(), *named])),
            "nAnswers": len(guide.answers),
            "accuracy": guide.accuracy,
        }

    def take(self, step: Step) -> str:
        """Take a step, and return what the user should know of how it went."""
        before = self.result.batch.labels
        self._history.add(step)
        self._changed()
        return _how_moved(step, before, self.result.batch.labels) if isinstance(step, Move) else ""

    def undo(self) -> None:
        """Go back a step."""
        self._history.undo()
        self._changed()

    def redo(self) -> None:
        """Take the step that was last undone."""
        self._history.redo()
        self._changed()

    def _changed(self) -> None:
        self.revision += 1
        self._warning = ""
        try:
            self._draft.write(self._history.steps, self._history.position)
        except OSError as error:
            self._warning = (
                f"The draft cannot be written to {self._draft.path.parent}: {error.strerror}. "
                "Your changes will be lost if the explorer stops."
            )

    def _free_name(self) -> str:
        folder = self._opened.folder
        names = (f"{folder.name}-edited{f'-{count}' if count > 1 else ''}" for count in itertools.count(1))
        return next(name for name in names if not folder.with_name(name).exists())

    def save(self, name: str) -> Path:
        """Write a new result of this name beside the original, and return its folder."""
        original = self._opened.folder
        if name in ("", "..") or Path(name).name != name or "\0" in name:
            raise InputError("Give a name for a new folder, with no slash. It is made beside the original.")
        folder = original.with_name(name)
        if folder.exists() and not _is_failed_save(folder):
            raise InputError(f"{folder} exists. Choose another name.")
        self._opened.check_source()
        outcome = self._opened.write(folder, lambda: self._history.model)
        if outcome.join_error:
            raise DeepclustError(f"The result is saved in {folder}, but {outcome.join_error}")
        self._saved_steps = self._history.steps[: self._history.position]
        self._draft.delete()
        return folder


def _is_failed_save(folder: Path) -> bool:
    return folder.is_dir() and {path.name for path in folder.iterdir()} <= {"result.json", "run.log"}


def _how_moved(move: Move, before: np.ndarray, after: np.ndarray) -> str:
    """Say how many rows moved. The model draws a boundary, which may not follow the selection exactly."""
    has_moved = before != after
    is_chosen = np.isin(np.arange(len(before)), move.rows) & (before != move.into)
    sentences = [f"Moved {counted(int((has_moved & is_chosen).sum()), 'row')}."]
    if n_stayed := int((is_chosen & ~has_moved).sum()):
        sentences.append(f"{n_stayed:,} stayed, as the model cannot tell them from their neighbours.")
    if n_followed := int((has_moved & ~is_chosen).sum()):
        sentences.append(f"{n_followed:,} much like them followed.")
    return " ".join(sentences)
