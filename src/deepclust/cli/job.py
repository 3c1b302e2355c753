"""One job: fit a model on a data set, and fill its folder."""

import logging
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from deepclust.cli.config import build, build_model
from deepclust.cli.destinations import OUTPUTS
from deepclust.cli.terminal import Display
from deepclust.cli.tracking import Tracker, tracking
from deepclust.data.dataset import Dataset
from deepclust.data.files import Layout
from deepclust.errors import DeepclustError
from deepclust.evaluation.summary import summarise
from deepclust.evaluation.sweeps import Result, read_result
from deepclust.pipeline import DeepClustering
from deepclust.progress import watching
from deepclust.report.labels import write_labels
from deepclust.stages.fitted import Assignment
from deepclust.storage.archive import versions
from deepclust.storage.files import remove, write_json
from deepclust.storage.fingerprint import fingerprint, own_code

log = logging.getLogger("deepclust")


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
    settings : everything that decides the result.
    about : how the job was asked for, which a sweep's table labels it by.
    sweep : the name of the sweep that it belongs to. Such a job is not run again once it has finished.
    workers : how many jobs share this machine.
    """

    folder: Path
    settings: dict[str, Any]
    load: Callable[[], Dataset]
    about: dict[str, Any] = field(default_factory=dict)
    logger: dict[str, Any] | None = None
    cache_dir: str | None = None
    report: bool = True
    sweep: str | None = None
    workers: int = 1

    def run(self) -> Result:
        """Do the job, and return its record. A failure is recorded, not raised."""
        self.folder.mkdir(parents=True, exist_ok=True)
        self._start, earlier = time.perf_counter(), read_result(self.folder) or {}
        data = self.settings["data"]
        self._record = {**self.about, "data": data.get("name") or data.get("path"), "settings": self.settings}
        with (
            _logging_to(self.folder / "run.log"),
            _Watcher(bars=self.workers == 1, quiet=bool(self.sweep)) as display,
            watching(display),
        ):
            try:
                return self._attempt(display, earlier)
            except Exception as error:
                log.exception("The job failed.")
                cause = (
                    str(error)
                    if isinstance(error, DeepclustError)
                    else f"{type(error).__name__}: {error} (see {self.folder / 'run.log'})"
                )
                result = self._ended({"status": f"failed: {cause}", "error": cause})
                if (
                    self.sweep or "metrics" not in earlier
                ):  # A lone run's mistake leaves an earlier result whole.
                    write_json(self.folder / "result.json", result)
                return result

    def _attempt(self, display: _Watcher, earlier: Result) -> Result:
        try:
            display.stage("read")
            dataset = self.load()
            model = build_model(self.settings, dataset.n_classes, self.cache_dir)
        except Exception:
            with self._tracking():  # A job refused this early is still a run of the sweep, closed as failed.
                raise
        self._record |= {
            "data": self._record["data"]
            if self.sweep and self.settings["data"].get("path")
            else dataset.name,
            "data_fingerprint": fingerprint(dataset.rows, dataset.labels)[:12],
            "code_fingerprint": fingerprint(
                own_code(), versions(), [model.encoder, model.manifold, model.clusterer]
            )[:12],
        }
        same = all(
            earlier.get(key) == self._record[key]
            for key in ("settings", "data_fingerprint", "code_fingerprint")
        )
        if (
            self.sweep
            and same
            and "metrics" in earlier
            and (self.folder / ("report.html" if self.report else "labels.csv")).exists()
        ):
            return earlier | {"skipped": True}
        if self.sweep:
            write_json(self.folder / "result.json", self._ended({"status": "unfinished"}))
        for note in dataset.notes[:20]:
            display.note(note)
        if len(dataset.notes) > 20:
            display.note(f"The report lists {len(dataset.notes) - 20:,} more.")
        if self.workers > 1 and model.trainer.threads is None:
            model.trainer.threads = max(joblib.cpu_count() // self.workers, 1)
        with self._tracking() as display.tracker, model.trainer.check().thread_budget():
            result = self._fit_and_write(model, dataset, display)
            summary = {key: result[key] for key in ("status", "n_clusters", "has_structure")} | result[
                "metrics"
            ]
            display.tracker.finish(
                summary | {"seconds": result["seconds"]["total"]}, sorted(self.folder.glob("figures/*.png"))
            )
        return result

    def _fit_and_write(self, model: DeepClustering, dataset: Dataset, display: Display) -> Result:
        seconds = {"read": time.perf_counter() - self._start}
        model.fit(dataset.rows)
        display.stage("report")
        fitted_at, values = time.perf_counter(), model.prepared(dataset.rows)
        result = summarise(model, values, dataset.labels, self.settings["seed"] or 0)
        result |= {"columns": model.preparer_.describe(), "notes": dataset.notes}
        layout = {key: value for key, value in self.settings["data"].items() if key in Layout().get_params()}
        model.reading_ = {"layout": layout, "channels": dataset.channels}
        # Everything is written aside first, so that a failure here leaves no half of a result.
        with tempfile.TemporaryDirectory(dir=self.folder, prefix=".new-") as name:
            aside = Path(name)
            assignment = Assignment(
                labels=model.labels_,
                probabilities=model.probabilities_,
                confidence=model.confidence_,
                outliers=model.outliers_,
            )
            write_labels(aside / "labels.csv", dataset, assignment)
            model.save(aside / "model")
            if self.report:
                _write_report(model, dataset, values, self._record | result, aside)
            remove(self.folder / "result.json")
            for output in OUTPUTS:
                remove(self.folder / output)
                if (aside / output).exists():
                    (aside / output).rename(self.folder / output)
        result = self._ended(result, seconds | model.seconds_ | {"report": time.perf_counter() - fitted_at})
        write_json(self.folder / "result.json", result)
        return result

    def _tracking(self) -> Any:
        return tracking(build(self.logger), self.folder, self.settings | self.about, self.sweep)

    def _ended(self, outcome: Result, seconds: dict[str, float] | None = None) -> Result:
        seconds = {"total": time.perf_counter() - self._start, **(seconds or {})}
        rounded = {name: round(value, 3) for name, value in seconds.items()}
        return (
            outcome | {"seconds": rounded} | self._record | {"versions": versions(), "finished": time.time()}
        )


def _write_report(
    model: DeepClustering, dataset: Dataset, values: np.ndarray, result: Result, folder: Path
) -> None:
    from deepclust.report.findings import Findings
    from deepclust.report.page import write_report

    heatmap = None
    if model.kind_ == "series" and model.stages_.finetune is not None:
        heatmap = model.heatmap(dataset.rows)
        np.save(folder / "heatmap.npy", heatmap[dataset.input_order])
    write_report(Findings(model, dataset, values, heatmap), result, folder)


@contextmanager
def _logging_to(path: Path) -> Iterator[None]:
    """Send our messages, and the libraries' warnings, to the job's log instead of the terminal."""
    handler = logging.FileHandler(path, encoding="utf-8")
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    log.setLevel(logging.INFO)
    logging.root.addHandler(handler)
    logging.captureWarnings(True)
    try:
        yield
    finally:
        logging.captureWarnings(False)
        logging.root.removeHandler(handler)
        handler.close()
