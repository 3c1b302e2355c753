"""One job: fit a model on a data set, and fill its folder."""

import logging
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import joblib
import pandas as pd

from deepclust.cli.config import MODEL_KEYS, build, build_model
from deepclust.cli.destinations import OUTPUTS, written_files
from deepclust.cli.labelling import label_all
from deepclust.cli.outputs import write_model, write_page
from deepclust.cli.terminal import Display, console, plain
from deepclust.cli.tracking import Tracker, tracking
from deepclust.errors import DeepclustError
from deepclust.experiments.sweeps import Result, read_result
from deepclust.io.checksums import source_fingerprint
from deepclust.io.dataset import Dataset
from deepclust.io.joins import Join
from deepclust.kinds.streams import Stream
from deepclust.pipeline import DeepClustering
from deepclust.progress import watching
from deepclust.report.explanation import Explanation
from deepclust.storage.archive import versions
from deepclust.storage.files import remove, replacing_files, write_json
from deepclust.storage.fingerprint import fingerprint, own_code
from deepclust.training.trainer import Trainer

log = logging.getLogger("deepclust")
MOST_NOTES = 20
KEPT = (
    "id",
    "time",
    "labels",
    "ignore",
    "describe",
    "window",
    "stride",
    "text",
    "series_rows",
    "sheet",
    "header",
)
"""What a model keeps of its file's layout. Each column keeps its own spelling."""


class _Watcher(Display):
    """The terminal's display, copied to the job's log and to W&B."""

    tracker = Tracker()

    def stage(self, name: str) -> None:
        log.info("Stage: %s", name)
        super().stage(name)

    def note(self, text: str) -> None:
        log.info("%s", text)
        super().note(text)

    def curve(self, phase: str, step: int, values: Mapping[str, float]) -> None:
        self.tracker.curve(phase, step, values)
        super().curve(phase, step, values)


@dataclass(kw_only=True)
class Job:
    """What to run and where.

    Attributes
    ----------
    settings
        Everything that decides the result.
    load, start
        The data, or what reads it; and when the work began.
    earlier, revise
        A model, and what makes a fitted one of it and the rows, in the place of `settings`.
    source, source_fingerprint
        The user's file that was read. Its cells are kept out of result.json's errors and out of W&B.
    join, join_failure
        What writes its rows with their labels, and why that failed if it did.
    about
        How the job was asked for, which a sweep's table labels it by.
    sweep
        The name of the sweep that it belongs to. Such a job is not run again once it has finished.
    workers
        How many jobs share this machine.
    """

    folder: Path
    settings: dict[str, Any]
    load: Stream | Callable[[], Dataset]
    start: float = field(default_factory=time.perf_counter)
    earlier: DeepClustering | None = None
    revise: Callable[[DeepClustering, Any], DeepClustering] = DeepClustering.fit
    source: Path | None = None
    source_fingerprint: str | None = None
    join: Join | None = None
    join_failure: str | None = None
    about: dict[str, Any] = field(default_factory=dict)
    logger: dict[str, Any] | None = None
    cache_dir: str | None = None
    report: bool = True
    sweep: str | None = None
    workers: int = 1

    @property
    def joined_name(self) -> str | None:
        """The name of the joined file, if there is to be one."""
        return f"joined{self.join.suffix}" if self.join else None

    def run(self) -> Result:
        """Do the job, in a folder that the caller holds. Return its record, which also tells of a failure.

        That record is for the terminal, and may quote rare cells. The one in result.json does not.
        """
        earlier = read_result(self.folder) or {}
        data = self.settings["data"]
        self._record = {**self.about, "data": data.get("name") or data.get("path"), "settings": self.settings}
        if self.source:  # For `deepclust edit`. One of the two still leads there if a folder is moved.
            whole = self.source.resolve()
            self._record["source"] = [str(whole), os.path.relpath(whole, self.folder.resolve())]
        display = _Watcher(bars=self.workers == 1, quiet=bool(self.sweep))
        with _logging_to(self.folder / "run.log"), display, watching(display):
            try:
                return self._attempt(display, earlier)
            except Exception as error:
                return self._failed(error, earlier)

    def _attempt(self, display: _Watcher, earlier: Result) -> Result:
        try:
            if callable(self.load):
                display.stage("read")
            self._identify_source()
            stream = Stream.of(self.load()) if callable(self.load) else self.load
            dataset = stream.sample
            classes = dataset.n_classes * dataset.counts_classes
            model = self.earlier or build_model(self.settings, classes, self.cache_dir)
        except Exception:
            with self._tracking():  # A job refused this early is still a run of the sweep, closed as failed.
                raise
        self._identify(dataset, model)
        if self.sweep and self._is_done(earlier):
            return earlier | {"skipped": True}
        if self.sweep:
            write_json(self.folder / "result.json", self._ended({"status": "unfinished"}))
        remarks = dataset.remarks
        for note in remarks[:MOST_NOTES]:
            display.note(note)
        if len(remarks) > MOST_NOTES:
            display.note(f"The report lists {len(remarks) - MOST_NOTES:,} more.")
        if dataset.labels is not None and dataset.n_classes < 2:
            display.note("The true labels have fewer than two classes, so nothing is scored against them.")
        trainer = model.trainer or Trainer()
        if self.workers > 1 and trainer.threads is None:
            trainer.threads = max(joblib.cpu_count() // self.workers, 1)
        with self._tracking() as display.tracker, trainer.check().confined():
            result, figures = self._fit_and_write(model, stream, display, written_files(earlier))
            summary = {key: result[key] for key in ("status", "n_clusters", "structure", "has_structure")}
            summary |= result["metrics"] | {"seconds": result["seconds"]["total"]}
            display.tracker.finish(summary, [self.folder / "figures" / f"{name}.png" for name in figures])
        return result

    def _identify_source(self) -> None:
        """Record the fingerprint of the user's file, as it is before it is read."""
        path = self.settings["data"].get("path")
        if self.source_fingerprint:
            self._record["source_fingerprint"] = self.source_fingerprint
        elif path and (source := Path(str(path)).expanduser()).exists():
            self._record["source_fingerprint"] = source_fingerprint(source)

    def _identify(self, dataset: Dataset, model: DeepClustering) -> None:
        """Record which data and which code, a user's own stages included, the result comes from."""
        if not (self.sweep and self.settings["data"].get("path")):  # A sweep's files may share a name.
            self._record["data"] = dataset.name
        stages = [getattr(model, name) for name in MODEL_KEYS]
        self._record["data_fingerprint"] = fingerprint(dataset.rows, dataset.labels)[:12]
        self._record["code_fingerprint"] = fingerprint(own_code(), versions(), stages)[:12]

    def _is_done(self, earlier: Result) -> bool:
        keys = ("settings", "data_fingerprint", "code_fingerprint")
        written = (self.folder / ("report.html" if self.report else "labels.csv")).exists()
        return written and "metrics" in earlier and all(earlier.get(key) == self._record[key] for key in keys)

    def _fit_and_write(
        self, model: DeepClustering, stream: Stream, display: Display, replaced: list[str]
    ) -> tuple[Result, list[str]]:
        """Return the record, and the names of the figures that W&B may have."""
        dataset, seconds = stream.sample, {"read": time.perf_counter() - self.start}
        model, fitted_at = self.revise(model, dataset.rows), time.perf_counter()
        options = {key: value for key, value in self.settings["data"].items() if key in KEPT}
        model.reading_ = {"options": options, "channels": dataset.channels, "parsers": dataset.parsers}
        with replacing_files(self.folder, replaced) as aside:
            if stream.is_sampled:
                display.stage("label")
            totals = label_all(
                model, stream, aside / "labels.csv", holds_sample=True, by_line=bool(self.join)
            )
            if self.earlier is None:
                totals.sort(model, aside / "labels.csv")
            if stream.is_sampled:
                seconds["label"], fitted_at = time.perf_counter() - fitted_at, time.perf_counter()
            display.stage("report")
            found = Explanation(model, dataset)
            for summary in (found.summary, found.full_summary):
                summary["data"] = self._record["data"]
                if stream.is_sampled:
                    summary |= totals.in_place_of(summary)
            write_model(model, dataset, aside)
            if self.report:
                write_page(found, aside)
            self._write_joined(totals.by_line, aside)
            seconds |= model.seconds_ | {"report": time.perf_counter() - fitted_at}
            files = [name for name in OUTPUTS if (aside / name).exists() or name == "result.json"]
            result = self._ended(found.summary | {"files": files}, seconds)
            write_json(aside / "result.json", result)
        figures = sorted(found.pictures) if self.report else []
        if self.source:
            figures = [name for name in figures if name in found.findings.shareable_figures]
        return result | {"clusters": found.full_summary["clusters"]}, figures

    def _write_joined(self, labels: pd.DataFrame | None, folder: Path) -> None:
        """Write the joined file, if one was asked for. A failure costs only that file."""
        if not (self.join and self.joined_name):
            return
        try:
            self.join.write(labels, folder / self.joined_name)
        except Exception as error:  # Such as a full disk, or an input that has gone.
            log.exception("The join failed.")
            remove(folder / self.joined_name)
            self.join_failure = str(error) or type(error).__name__

    def _failed(self, error: Exception, earlier: Result) -> Result:
        log.exception("The job failed.")
        cause = str(error)
        if not isinstance(error, DeepclustError):
            cause = f"{type(error).__name__}: {error} (see {self.folder / 'run.log'})"
        saved_cause = "see run.log" if self.source else cause  # A message may quote a cell.
        result = self._ended({"status": f"failed: {saved_cause}", "error": saved_cause})
        if self.sweep or "metrics" not in earlier:  # A lone run's mistake leaves an earlier result whole.
            write_json(self.folder / "result.json", result)
        return result | {"error": cause}

    def _tracking(self) -> Any:
        return tracking(build(self.logger), self.folder, self.settings | self.about, self.sweep)

    def _ended(self, outcome: Result, seconds: dict[str, float] | None = None) -> Result:
        seconds = {"total": time.perf_counter() - self.start, **(seconds or {})}
        timing = {"seconds": {name: round(value, 3) for name, value in seconds.items()}}
        return outcome | timing | self._record | {"versions": versions(), "finished": time.time()}


class _Log(logging.FileHandler):
    """The job's log. One that cannot be written costs a line on the terminal, not the run."""

    def emit(self, record: logging.LogRecord) -> None:
        try:
            with Path(self.baseFilename).open("a", encoding="utf-8", errors="backslashreplace") as file:
                print(self.format(record), file=file)
        except OSError as error:
            self.setLevel(logging.CRITICAL + 1)
            console.print(
                plain(f"Going on without {self.baseFilename}, which cannot be written: {error.strerror}.")
            )


@contextmanager
def _logging_to(path: Path) -> Iterator[None]:
    """Send our messages, and the libraries' warnings, to the job's log instead of the terminal."""
    handler = _Log(path, delay=True)
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    log.setLevel(logging.INFO)
    logging.root.addHandler(handler)
    logging.captureWarnings(True)
    try:
        yield
    finally:
        logging.captureWarnings(False)
        logging.root.removeHandler(handler)
