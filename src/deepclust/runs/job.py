"""One job: fit a model on a data set, and fill its folder."""

import os
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from deepclust.engine.plan import SLOTS
from deepclust.errors import DeepclustError
from deepclust.io.checksums import source_fingerprint
from deepclust.io.dataset import Dataset
from deepclust.io.joins import Join
from deepclust.kinds.streams import Stream
from deepclust.pipeline import DeepClustering
from deepclust.progress import watcher, watching
from deepclust.report.explanation import Explanation
from deepclust.results.records import BranchRecord, ClusterRecord, Record, Summary, is_finished, read_result
from deepclust.results.result import Result
from deepclust.results.summary import scores
from deepclust.runs.destinations import OUTPUTS, claimed, pictured_runs, written_files
from deepclust.runs.labelling import label_all, numbered_by_size
from deepclust.runs.outputs import write_model, write_report
from deepclust.runs.tracking import Relay, Tracker, log, logging_to
from deepclust.storage.archive import versions
from deepclust.storage.files import remove, replacing_files, write_json
from deepclust.storage.fingerprint import fingerprint, own_code
from deepclust.training.trainer import Hardware, Trainer

MAX_NOTES = 20
FINGERPRINT_LENGTH = 12
UNFINISHED = ".unfinished-stages"
"""The user's data stays out of the shared cache. A stopped run's checkpoints wait here, in its folder."""

Tracking = Callable[[Path, dict[str, Any]], AbstractContextManager[Tracker]]
"""Opens a tracker for the run that has this folder and these settings."""


def no_tracking(folder: Path, settings: dict[str, Any]) -> AbstractContextManager[Tracker]:
    """Return a tracker that records nothing."""
    return nullcontext(Tracker())


def plain_fit(model: DeepClustering, dataset: Dataset) -> DeepClustering:
    """Fit a model on a data set's rows, with the groups that are known of them."""
    return model.fit(dataset.rows, known=dataset.known)


@dataclass(frozen=True)
class Outcome:
    """How a job ended.

    Attributes
    ----------
    record
        What result.json has.
    clusters, tree, error
        The clusters and the levels as the report has them, or why the job failed. Unlike the record, they may
        quote rare cells.
    join_error
        Why the joined file could not be written, if that alone failed.
    was_done
        Whether a sweep had done the job already.
    unit
        What a row is called.
    """

    record: Record
    clusters: list[ClusterRecord] = field(default_factory=list)
    tree: list[BranchRecord] = field(default_factory=list)
    error: str | None = None
    join_error: str | None = None
    was_done: bool = False
    unit: str = "row"


@dataclass(kw_only=True)
class Job:
    """What to run and where.

    Attributes
    ----------
    settings
        Everything that decides the result, as result.json is to have it.
    data, start
        The data, or what reads it; and when the work began.
    model_for, fit
        What gives the model for that data, and what makes a fitted one of it and the data.
    keeps_numbers
        Whether the clusters' numbers come from an earlier model, and so must not be sorted by size.
    source, source_fingerprint
        The user's file that was read. Its cells are kept out of result.json's errors and from the tracker.
    join
        What writes that file's rows with their labels.
    about
        How the job was asked for, which a sweep's table labels it by.
    in_sweep
        A sweep's job is not run again once it has finished.
    """

    folder: Path
    settings: dict[str, Any]
    data: Stream | Callable[[], Dataset]
    model_for: Callable[[Dataset], DeepClustering]
    fit: Callable[[DeepClustering, Dataset], DeepClustering] = plain_fit
    keeps_numbers: bool = False
    start: float = field(default_factory=time.perf_counter)
    source: Path | None = None
    source_fingerprint: str | None = None
    join: Join | None = None
    about: dict[str, Any] = field(default_factory=dict)
    tracking: Tracking = no_tracking
    report: bool = True
    in_sweep: bool = False

    @property
    def joined_name(self) -> str | None:
        """The name of the joined file, if there is to be one."""
        return f"joined{self.join.suffix}" if self.join else None

    def run_alone(self, *, overwrite: bool) -> Outcome:
        """Claim the folder, do the job, and clear up. A failure is raised as `DeepclustError`."""
        with claimed(self.folder, overwrite=overwrite, joined=self.joined_name):
            replaced_runs = pictured_runs(self.folder) if is_finished(read_result(self.folder)) else set()
            outcome = self.run()
            remove(self.folder / UNFINISHED)
            if outcome.error is not None:
                raise DeepclustError(outcome.error)
            for path in replaced_runs:
                remove(path)
        return outcome

    def run(self) -> Outcome:
        """Do the job, in a folder that the caller holds. A failure is recorded, and not raised."""
        earlier = read_result(self.folder) or {}
        data = self.settings["data"]
        self._origin = {**self.about, "data": data.get("name") or data.get("path"), "settings": self.settings}
        if self.source:  # For `deepclust edit`. One of the two still leads there if a folder is moved.
            absolute = self.source.resolve()
            self._origin["source"] = [str(absolute), os.path.relpath(absolute, self.folder.resolve())]
        relay = Relay(watcher())
        with logging_to(self.folder / "run.log"), watching(relay):
            try:
                return self._attempt(relay, earlier)
            except Exception as error:
                return self._failed(error, earlier)

    def _attempt(self, relay: Relay, earlier: Record) -> Outcome:
        try:
            stream = self._read()
            model = self.model_for(stream.sample)
        except Exception:
            with self._tracker():  # A job refused this early is still a run of the sweep, closed as failed.
                raise
        self._identify(stream.sample, model)
        if self.in_sweep:
            if self._is_done(earlier):
                return Outcome(earlier, was_done=True)
            write_json(self.folder / "result.json", self._record({"status": "unfinished"}))
        _tell_notes(stream.sample)

        seconds = {"read": time.perf_counter() - self.start}
        threads = Hardware((model.trainer or Trainer()).check(), uses_torch=False)
        with self._tracker() as relay.tracker, threads.confined():
            model = self.fit(model, stream.sample)
            result = Result(model, replace(stream.sample, name=self._origin["data"]), model.training_batch)
            with model.hardware.confined(), replacing_files(self.folder, written_files(earlier)) as staging:
                outcome, figures = self._write(result, stream, staging, seconds)
            self._track(relay.tracker, outcome.record, figures)
        return outcome

    def _read(self) -> Stream:
        """Return the data, and record the fingerprint of the user's file as it is before it is read."""
        if isinstance(self.data, Stream):
            if self.source_fingerprint:
                self._origin["source_fingerprint"] = self.source_fingerprint
            return self.data
        watcher().stage("read")
        path = self.settings["data"].get("path")
        if path and (source := Path(str(path)).expanduser()).exists():
            self._origin["source_fingerprint"] = source_fingerprint(source)
        return Stream.of(self.data())

    def _identify(self, dataset: Dataset, model: DeepClustering) -> None:
        """Record which data and which code, a user's own stages included, the result comes from."""
        if not (self.in_sweep and self.settings["data"].get("path")):  # A sweep's files may share a name.
            self._origin["data"] = dataset.name
        stages = [getattr(model, name) for name in ("kind", "prepare", *SLOTS)]
        content = [dataset.rows, dataset.labels]
        if dataset.test:
            content += [dataset.test.rows, dataset.test.labels]
        self._origin["data_fingerprint"] = fingerprint(*content)[:FINGERPRINT_LENGTH]
        self._origin["code_fingerprint"] = fingerprint(own_code(), versions(), stages)[:FINGERPRINT_LENGTH]

    def _is_done(self, earlier: Record) -> bool:
        keys = ("settings", "data_fingerprint", "code_fingerprint")
        is_written = (self.folder / ("report.html" if self.report else "labels.csv")).exists()
        return (
            is_written and is_finished(earlier) and all(earlier.get(key) == self._origin[key] for key in keys)
        )

    def _write(
        self, result: Result, stream: Stream, folder: Path, seconds: dict[str, float]
    ) -> tuple[Outcome, list[str]]:
        """Write every file. Return the outcome, and the names of the figures that a tracker may have."""
        began = time.perf_counter()
        if stream.is_sampled:
            watcher().stage("label")
        labelled = label_all(
            result.model, stream, folder / "labels.csv", known=result, by_line=bool(self.join)
        )
        if stream.is_sampled:
            model = result.model
            if not self.keeps_numbers:
                model, labelled = numbered_by_size(model, labelled, folder / "labels.csv")
            result = Result(model, result.dataset, model.training_batch, whole_file=labelled.counts)
            seconds = seconds | {"label": time.perf_counter() - began}
            began = time.perf_counter()

        watcher().stage("report")
        explanation = Explanation(result)
        summary = explanation.summary
        if result.dataset.test:
            summary = _with_test_part(summary, result.model, result.dataset.test, folder)
        clusters = explanation.full_summary["clusters"]
        write_model(result, self.settings["data"], folder)
        if self.report:
            write_report(explanation, folder)
        join_error = self._write_joined(labelled.by_line, folder)
        seconds = seconds | result.model.seconds_ | {"report": time.perf_counter() - began}
        files = [name for name in OUTPUTS if (folder / name).exists() or name == "result.json"]
        record = self._record({**summary, "files": files}, seconds)
        write_json(folder / "result.json", record)
        tree = explanation.full_summary.get("tree", [])
        outcome = Outcome(record, clusters, tree, join_error=join_error, unit=explanation.result.kind.unit)
        return outcome, self._figures_to_track(explanation)

    def _write_joined(self, labels: pd.DataFrame | None, folder: Path) -> str | None:
        """Write the joined file, if one was asked for. A failure costs only that file, and is returned."""
        if not (self.join and self.joined_name):
            return None
        try:
            self.join.write(labels, folder / self.joined_name)
        except Exception as error:  # Such as a full disk, or an input that has gone.
            log.exception("The join failed.")
            remove(folder / self.joined_name)
            return f"{self.joined_name} could not be written: {str(error) or type(error).__name__}"
        return None

    def _figures_to_track(self, explanation: Explanation) -> list[str]:
        if not self.report:
            return []
        from deepclust.report.page import shareable_figures  # Matplotlib is slow to import.

        allowed = shareable_figures(explanation.result) if self.source else explanation.pictures
        return sorted(name for name in explanation.pictures if name in allowed)

    def _tracker(self) -> AbstractContextManager[Tracker]:
        return self.tracking(self.folder, self.settings | self.about)

    def _track(self, tracker: Tracker, record: Record, figures: list[str]) -> None:
        summary = {key: record[key] for key in ("status", "n_clusters", "structure", "has_structure")}
        summary |= record["metrics"] | {"seconds": record["seconds"]["total"]}
        tracker.finish(summary, [self.folder / "figures" / f"{name}.png" for name in figures])

    def _failed(self, error: Exception, earlier: Record) -> Outcome:
        log.exception("The job failed.")
        cause = str(error)
        if not isinstance(error, DeepclustError):
            cause = f"{type(error).__name__}: {error} (see {self.folder / 'run.log'})"
        saved_cause = "see run.log" if self.source else cause  # A message may quote a cell.
        record = self._record({"status": f"failed: {saved_cause}", "error": saved_cause})
        if self.in_sweep or not is_finished(earlier):  # A lone run's mistake leaves an earlier result whole.
            write_json(self.folder / "result.json", record)
        return Outcome(record, error=cause)

    def _record(self, summary: Record, seconds: dict[str, float] | None = None) -> Record:
        """Return all of result.json: what was found, how long that took, and where it came from."""
        seconds = {"total": time.perf_counter() - self.start, **(seconds or {})}
        timing = {"seconds": {name: round(value, 3) for name, value in seconds.items()}}
        return summary | timing | self._origin | {"versions": versions(), "finished": time.time()}


def _with_test_part(summary: Summary, model: DeepClustering, test: Dataset, folder: Path) -> Summary:
    """Label the test part in test_labels.csv, and return the summary with its scores in the first place."""
    tested = Result.of(model, test, check=False)
    label_all(model, Stream.of(test), folder / "test_labels.csv", known=tested)
    return summary | {
        "metrics": scores(tested),
        "train_metrics": summary["metrics"],
        "n_test_rows": len(test.rows),
    }


def _tell_notes(dataset: Dataset) -> None:
    remarks = dataset.remarks
    for note in remarks[:MAX_NOTES]:
        watcher().note(note)
    if len(remarks) > MAX_NOTES:
        watcher().note(f"The report lists {len(remarks) - MAX_NOTES:,} more.")
    if dataset.known is not None and pd.isna(dataset.known).all():
        watcher().note("The column of known groups is empty, so nothing guides the clusters.")
    if dataset.labels is not None and dataset.n_classes < 2:
        watcher().note("The true labels have fewer than two classes, so nothing is scored against them.")
